//! What a graph costs, and whether its ranks agree.

use crate::config::Config;
use crate::diag::Diagnostic;
use crate::infer::Inference;
use crate::ir::Graph;

/// The advice on a top-level graph that `config` asks for.
pub(crate) fn advise(_graph: &Graph, _inference: &Inference, _config: &Config) -> Vec<Diagnostic> {
    Vec::new()
}
