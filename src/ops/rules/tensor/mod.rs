//! Views, copies, factories, indexing, reductions and sorting.

mod copying;
mod data_dependent;
mod factory;
mod indexing;
mod joining;
mod norms;
mod numerical;
mod packing;
mod permuting;
mod random;
mod ranges;
mod rearranging;
mod reduction;
mod reinterpreting;
mod reshaping;
mod scans;
mod scatter;
mod searching;
mod seeded;
mod slicing;
mod sorting;
mod splitting;

pub(super) use joining::constant_pad;
pub(super) use norms::matrix_order;
pub(super) use reshaping::reshaped;

pub(super) const FAMILIES: &[super::Family] = &[
    copying::RULES,
    data_dependent::RULES,
    factory::RULES,
    indexing::RULES,
    joining::RULES,
    norms::RULES,
    numerical::RULES,
    packing::RULES,
    permuting::RULES,
    random::RULES,
    ranges::RULES,
    rearranging::RULES,
    reduction::RULES,
    reinterpreting::RULES,
    reshaping::RULES,
    scans::RULES,
    scatter::RULES,
    searching::RULES,
    seeded::RULES,
    slicing::RULES,
    sorting::RULES,
    splitting::RULES,
];
