//! What collectives and DTensors mean.

pub(crate) mod collective;
pub(crate) mod dtensor;
pub(crate) mod groups;
