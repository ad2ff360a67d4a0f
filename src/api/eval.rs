//! Runs graphs on real numbers. Start at [`Runner`], and at [`Generator`] for inputs.
//!
//! ```
//! use fxi::DType;
//! use fxi::eval::{NamedData, Runner, Tensor};
//!
//! let source = fxi::Source::from_text(r#"
//! def forward(self, x: "f32[2, 2]"):
//!     mm = torch.ops.aten.mm.default(x, x)
//!     return (mm,)
//! "#)?;
//! let graph = &fxi::parse(&source).graphs[0];
//! let inputs = NamedData::from_iter([("x", Tensor::from_f64(DType::F32, &[2, 2], &[1.0, 2.0, 3.0, 4.0]))]);
//! let outcome = Runner::new().run(graph, &inputs)?;
//! assert_eq!(outcome.outputs()[0].as_tensor().unwrap().to_f64(), [7.0, 10.0, 15.0, 22.0]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Invariants:
//! - The shape rules decide each result's dtype, shape, strides and aliasing. Kernels give only values.
//! - What cannot run is reported before anything is computed.
//! - A run never changes the caller's inputs, and its results do not depend on the number of threads.

pub use crate::engines::eval::{
    Backend, Data, Error, Generator, NamedData, Outcome, Runner, Step, Tensor,
};
