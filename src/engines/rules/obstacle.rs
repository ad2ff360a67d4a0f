//! What keeps a pattern from matching at a place.

use super::evaluate::Halt;
use crate::base::diag::Span;
use crate::ir::{Arg, NodeId};

#[derive(Clone, Debug)]
pub(super) struct Obstacle<'a> {
    /// The node of the graph that is at fault.
    pub(super) node: NodeId,
    /// The part of the rule that it does not fit, if there is one.
    pub(super) span: Span,
    pub(super) cause: Cause<'a>,
}

#[derive(Clone, Debug)]
pub(super) enum Cause<'a> {
    /// The node is another call than the pattern's.
    Operator,
    /// It gives a parameter another argument. One with no span is a default, in the pattern too.
    Argument {
        parameter: &'a str,
        found: &'a Arg,
    },
    /// A name of the pattern would stand for two arguments.
    Repeated {
        first: &'a Arg,
        found: &'a Arg,
    },
    /// What a name stands for does not fit its annotation.
    Annotation(Arg),
    Condition(Halt),
}
