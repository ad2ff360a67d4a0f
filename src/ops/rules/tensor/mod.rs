//! Views, copies, factories, indexing, reductions and sorting.

mod copying;
mod factory;
mod indexing;
mod joining;
mod random;
mod reduction;
mod reshaping;
mod scatter;
mod slicing;
mod sorting;

pub(super) const FAMILIES: &[super::Family] = &[
    copying::RULES,
    factory::RULES,
    indexing::RULES,
    joining::RULES,
    random::RULES,
    reduction::RULES,
    reshaping::RULES,
    scatter::RULES,
    slicing::RULES,
    sorting::RULES,
];
