//! Which values the operands of a call may hold, and what becomes of them.

#[derive(Clone, Copy, Debug)]
pub(crate) enum ValuesFact {}

facts! {}
