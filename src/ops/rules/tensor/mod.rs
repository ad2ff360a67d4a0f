//! Views, copies, factories, indexing, reductions and sorting.

mod copying;
mod factory;
mod indexing;
mod joining;
mod norms;
mod ordering;
mod random;
mod ranges;
mod rearranging;
mod reduction;
mod reinterpreting;
mod reshaping;
mod sampling;
mod scans;
mod scatter;
mod searching;
mod selection;
mod shared;
mod slicing;
mod sorting;
mod splitting;

pub(super) use joining::constant_pad;

pub(super) const FAMILIES: &[super::Family] = &[
    copying::RULES,
    factory::RULES,
    indexing::RULES,
    joining::RULES,
    norms::RULES,
    ordering::RULES,
    random::RULES,
    ranges::RULES,
    rearranging::RULES,
    reduction::RULES,
    reinterpreting::RULES,
    reshaping::RULES,
    sampling::RULES,
    scans::RULES,
    scatter::RULES,
    searching::RULES,
    selection::RULES,
    slicing::RULES,
    sorting::RULES,
    splitting::RULES,
];
