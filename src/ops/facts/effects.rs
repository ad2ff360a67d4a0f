//! What a call does besides giving its result.

#[derive(Clone, Copy, Debug)]
pub(crate) enum EffectFact {}

facts! {}
