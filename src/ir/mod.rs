//! The graph itself: nodes in an arena, in the order in which they run. Start at [`Graph`].
//!
//! The IR records what the text says, and nothing that is worked out from it. Annotations are
//! kept as claims; inferred types live beside the graph, in an [`Inference`](crate::Inference).

mod annotation;
mod arg;
mod arguments;
mod comment;
mod editing;
pub(crate) mod fingerprint;
mod graph;
pub(crate) mod meta;
pub(crate) mod names;
mod node;
mod operator;
pub(crate) mod print;
mod printing;
mod redacted;
mod repr;
pub(crate) mod sym;
pub(crate) mod units;

pub use annotation::Annotation;
pub(crate) use annotation::split_subclass;
pub use arg::{Arg, ArgKind, Object};
pub(crate) use arguments::{Args, Keyword, Keywords};
pub(crate) use comment::Comment;
pub use graph::Graph;
pub use node::{Node, NodeId, Target};
pub use operator::PythonOperator;
pub(crate) use printing::{Lifted, Printing, Store};

/// A short name takes no memory beside its own.
pub(crate) type Name = smol_str::SmolStr;

/// A map that keeps its order, so that nothing printed depends on hashing.
pub(crate) type OrderedMap<K, V> = indexmap::IndexMap<K, V, rustc_hash::FxBuildHasher>;
