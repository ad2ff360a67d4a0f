//! What a graph costs, whether it fits, and whether its ranks agree.
//!
//! | To | Start at |
//! |---|---|
//! | count FLOPs, bytes moved and live memory | [`cost()`] |
//! | give symbols values | [`bind`] |
//! | find the module that a node belongs to | [`Scopes`] |

pub(crate) mod binding;
pub(crate) mod cost;
mod folding;
mod scope;
mod site;
pub(crate) mod sizing;
pub(crate) mod units;

pub use binding::{Bound, bind};
pub use cost::{Block, Cost, Peak, Phase, Role, Step, cost};
pub use scope::{Scope, Scopes};
pub use site::Site;

use crate::config::Config;
use crate::diag::Diagnostic;
use crate::infer::Inference;
use crate::ir::Graph;

/// The advice on a top-level graph that `config` asks for.
pub(crate) fn advise(_graph: &Graph, _inference: &Inference, _config: &Config) -> Vec<Diagnostic> {
    Vec::new()
}
