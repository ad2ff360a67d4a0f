//! The stages of a compilation, and why a log may lack one.

use std::fmt::{self, Display};

use serde::Serialize;

/// In the order of the compiler's work.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Stage {
    Dynamo,
    Joint,
    Inference,
    Forward,
    Backward,
    PostGradInference,
    PostGradForward,
    PostGradBackward,
    /// Such as the graphs before and after the pre-grad passes.
    Other,
}

impl Stage {
    pub(super) const OF_INFERENCE: &[Stage] =
        &[Stage::Dynamo, Stage::Inference, Stage::PostGradInference];
    pub(super) const OF_TRAINING: &[Stage] = &[
        Stage::Dynamo,
        Stage::Joint,
        Stage::Forward,
        Stage::Backward,
        Stage::PostGradForward,
        Stage::PostGradBackward,
    ];

    /// What `TORCH_LOGS` calls the output that holds it.
    fn artifact(self) -> &'static str {
        match self {
            Stage::Dynamo => "graph_code",
            Stage::Joint => "aot_joint_graph",
            Stage::Inference | Stage::Forward | Stage::Backward => "aot_graphs",
            Stage::PostGradInference | Stage::PostGradForward | Stage::PostGradBackward => {
                "post_grad_graphs"
            }
            Stage::Other => "pre_grad_graphs",
        }
    }

    pub(super) fn is_logged_with(self, other: Stage) -> bool {
        self.artifact() == other.artifact()
    }
}

/// As in `run.log#0/0:post-grad-backward`.
impl Display for Stage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// A stage of which the log does not have the whole graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
pub(crate) struct Gap {
    pub(crate) stage: Stage,
    pub(crate) cause: Absence,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Absence {
    /// The log has this stage of no compilation.
    NotLogged,
    /// The log says that a cache had the result.
    Cached,
    /// Only the start of the graph is there.
    CutOff,
    /// Inductor compiles a backward when it first runs.
    NeverRun,
    /// Dynamo's graph was cut into parts, each of which is a compilation of its own.
    Split,
    /// Dynamo gave this attempt up, and began again.
    Restarted,
    /// The log does not tell why.
    Missing,
}

impl Gap {
    /// The setting that would print the graph, if there is one.
    pub(crate) fn setting(self) -> Option<String> {
        match self.cause {
            Absence::NotLogged => Some(format!("TORCH_LOGS={}", self.stage.artifact())),
            Absence::Cached | Absence::Missing => {
                Some("TORCHINDUCTOR_FORCE_DISABLE_CACHES=1".into())
            }
            Absence::Split => Some("torch._dynamo.config.optimize_ddp = False".into()),
            Absence::CutOff | Absence::NeverRun | Absence::Restarted => None,
        }
    }

    /// What follows the stage's name in a sentence: "is cut off".
    pub(crate) fn explanation(self) -> String {
        let setting = self.setting().unwrap_or_default();
        match self.cause {
            Absence::NotLogged if self.stage == Stage::Dynamo => {
                format!("is not logged; {setting} prints it")
            }
            Absence::NotLogged => {
                format!("is not logged; {setting} prints it, if the back end makes one")
            }
            Absence::Cached => format!("came from a cache; {setting} prints it"),
            Absence::CutOff => "is cut off; use the whole log".into(),
            Absence::NeverRun => {
                "is not in the log; it is compiled when the backward first runs".into()
            }
            Absence::Split => format!(
                "has no counterpart, since Dynamo's graph was split; under DDP, {setting} keeps it whole"
            ),
            Absence::Restarted => "was never made, since Dynamo began the frame again".into(),
            Absence::Missing => format!(
                "is missing, because the back end makes none, the log ends, or a cache had it; {setting} rules out the cache"
            ),
        }
    }
}

impl Display for Gap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the {} graph {}", self.stage, self.explanation())
    }
}
