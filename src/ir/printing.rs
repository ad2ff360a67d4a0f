//! What a dump says of a graph besides its nodes.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use super::sym::Condition;
use crate::source::{Form, Provenance, Weights};

#[derive(Clone, Debug, Default)]
pub(crate) struct Printing {
    /// The text from the graph's first line to its last, subgraphs included.
    pub(crate) extent: Range<usize>,
    pub(crate) form: Form,
    /// Whether someone has left lines out, as by `...`. Those may have defined any name.
    pub(crate) is_elided: bool,
    pub(crate) provenance: Provenance,
    /// From an exported program's signature.
    pub(crate) lifted: Vec<Lifted>,
    /// From an exported program's range constraints.
    pub(crate) ranges: Vec<Condition>,
    pub(crate) store: Store,
}

/// Where the values of a graph's constants and parameters are kept, if they are.
#[derive(Clone, Debug, Default)]
#[cfg_attr(
    not(feature = "eval"),
    expect(dead_code, reason = "only the evaluator reads values")
)]
pub(crate) enum Store {
    #[default]
    None,
    Archive(Arc<Weights>),
    /// Perhaps in a file beside this dump, of whose graphs this one has that number.
    Beside {
        dump: Arc<Path>,
        number: usize,
    },
}

/// An input that stands for a parameter, buffer or constant of the model.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Lifted {
    pub(crate) input: String,
    /// Its place in the model: `layers.0.weight`.
    pub(crate) path: String,
    pub(crate) is_parameter: bool,
}
