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
//! | search a graph for a pattern | [`Rules`], [`rules!`] |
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

mod api;
mod base;
mod builder;
mod cli;
mod command;
mod config;
mod engines;
mod features;
mod infer;
mod ir;
mod load;
mod lsp;
mod ops;
mod output;
mod source;
mod syntax;

#[cfg(feature = "eval")]
pub use api::eval;
pub use api::{analysis, spec, testing};
pub use base::diag::{Code, Diagnostic, Label, Origin, Severity, Span};
pub use builder::GraphBuilder;
#[doc(hidden)]
pub use cli::main;
pub use config::Config;
pub use engines::partition::{Accounting, Partitioning, Region, Unhashed, partition};
pub use engines::rules::{Match, Rules};
pub use infer::{Inference, Status, infer, infer_with};
pub use ir::meta::{DType, Device, MemoryFormat, StorageId, TensorType, Value};
pub use ir::sym::{Condition, Dim};
pub use ir::{Annotation, Arg, ArgKind, Graph, Node, NodeId, Object, PythonOperator, Target};
pub use load::check::{Checked, Counts, check, check_with};
pub use source::{Position, Source};
pub use syntax::{Parsed, parse};
