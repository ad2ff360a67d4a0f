//! Which graphs of a compilation are held to which.

use crate::load::compilations::{Compilation, Stage};

/// The later graph is a forward with its backward if the earlier is the joint graph.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Step {
    pub(crate) from: Stage,
    pub(crate) to: Stage,
    pub(crate) backward: Option<Stage>,
}

/// Where the log lacks a stage, a step goes across the gap.
pub(crate) fn steps(compilation: &Compilation) -> Vec<Step> {
    use Stage::{
        Backward, Dynamo, Forward, Inference, Joint, PostGradBackward, PostGradForward,
        PostGradInference,
    };
    let present = |stages: &[Stage]| {
        Vec::from_iter(
            stages
                .iter()
                .copied()
                .filter(|&stage| compilation.graph(stage).is_some()),
        )
    };
    let forwards = present(&[
        Dynamo,
        Joint,
        Inference,
        Forward,
        PostGradInference,
        PostGradForward,
    ]);
    let backwards = present(&[Backward, PostGradBackward]);
    let step = |pair: &[Stage]| Step {
        from: pair[0],
        to: pair[1],
        backward: backwards.first().copied().filter(|_| pair[0] == Joint),
    };
    forwards
        .windows(2)
        .chain(backwards.windows(2))
        .map(step)
        .collect()
}

impl Compilation {
    /// Whether it has steps to verify, or should have. A frame between two breaks may make no graph at all.
    pub(crate) fn is_current(&self) -> bool {
        !(self.is_abandoned() || self.graphs.is_empty() && self.gaps.is_empty())
    }
}
