//! Reads PyTorch FX graph dumps as a language: parses them, infers the dtype, shape, strides and
//! device of every node, and says what is wrong. Nothing is executed, and Python is not needed.
//!
//! | To | Start at |
//! |---|---|
//! | check a file, as `fxi check` does | [`check`] |
//! | load graphs and walk their nodes | [`parse`], [`Graph`] |
//! | get each node's type | [`infer`], [`Value`] |
//! | cut a graph into fusible regions | [`partition`] |
//! | build a graph, or rewrite one | [`GraphBuilder`], [`call!`] |
//!
//! ```
//! let source = fxi::Source::read("corpus/broken/missing_transpose.py")?;
//! let checked = fxi::check(&source);
//! for finding in checked.diagnostics() {
//!     let line = source.position(finding.span().range().start).line;
//!     println!("line {line}: {finding}");
//! }
//! assert_eq!(checked.counts().errors, 1);
//! # Ok::<(), std::io::Error>(())
//! ```

pub mod analysis;
mod atomic;
mod builder;
mod check;
mod cli;
mod config;
mod corpus;
mod diag;
mod diff;
#[cfg(feature = "eval")]
pub mod eval;
mod fix;
mod infer;
mod intern;
mod ir;
mod limits;
mod load;
mod lsp;
mod meta;
mod ops;
mod partition;
mod places;
mod report;
mod select;
mod source;
pub mod spec;
mod sym;
mod syntax;
pub mod testing;

pub use builder::GraphBuilder;
pub use check::{Checked, Counts, check, check_with};
#[doc(hidden)]
pub use cli::main;
pub use config::Config;
pub use diag::{Code, Diagnostic, Label, Origin, Severity, Span};
pub use infer::{Inference, Status, infer, infer_with};
pub use ir::{Annotation, Arg, ArgKind, Graph, Node, NodeId, Object, PythonOperator, Target};
pub use meta::{DType, Device, MemoryFormat, StorageId, TensorType, Value};
pub use partition::{Accounting, Partitioning, Region, Unhashed, partition};
pub use source::{Position, Source};
pub use sym::{Condition, Dim};
pub use syntax::{Parsed, parse};
