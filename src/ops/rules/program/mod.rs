//! What graphs do besides computing: assertions, sizes as values, changes of metadata, and communication.

mod assertions;
mod collectives;
mod earlier;
mod metadata;
mod runtime;
mod symbolic;

pub(super) const FAMILIES: &[super::Family] = &[
    assertions::RULES,
    collectives::RULES,
    earlier::RULES,
    metadata::RULES,
    runtime::RULES,
    symbolic::RULES,
];
