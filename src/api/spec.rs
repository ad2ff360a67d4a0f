//! Op specs: a valid call of each operator, and a script that runs those calls in PyTorch. Start at [`Catalog`].
//!
//! A [`Case`] is a small graph: inputs, perhaps some set-up calls, and one call under test. It exists only if its
//! arguments bind to that very overload, the shape rule accepts them, and its inputs' [`Values`] are in range.
//!
//! ```
//! use fxi::spec::{Case, Catalog, Platform, Workload};
//! use fxi::{GraphBuilder, call};
//!
//! let mut catalog = Catalog::new(Platform::Cpu);
//! let built_in = catalog.cases("aten.mm.default").unwrap();
//! assert_eq!(built_in[0].to_string(), "aten.mm.default(f32[2, 3], f32[3, 5])");
//!
//! // A case of your own replaces the built-in one, and `aten.mm.out` follows it.
//! let mut g = GraphBuilder::new();
//! let (a, b) = (g.input("a", "bf16[64, 32]")?, g.input("b", "bf16[32, 8][1, 32]")?);
//! call!(g, aten.mm.default(a, b))?;
//! catalog.add(Case::new(g.graph())?);
//! let cases = catalog.cases("aten.mm.out").unwrap();
//! assert_eq!(cases[0].to_string(), "aten.mm.out(bf16[64, 32], bf16[32, 8][1, 32], out = bf16[64, 8])");
//!
//! assert!(Workload::new(cases).script().contains("aten.mm.out"));
//! # Ok::<(), fxi::Diagnostic>(())
//! ```

pub use crate::features::spec::{Case, Catalog, Platform, Skip, SkipCategory, Values, Workload};
