//! The typed graph: what each call means, once inference has resolved it.

pub(crate) mod lowering;
pub(crate) mod positions;
pub(crate) mod site;
