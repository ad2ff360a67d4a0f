//! The two graphs of a search, at sizes that can be run.

use std::sync::Arc;

use super::judge::Judge;
use super::trials::Range;
use crate::base::diag::Severity;
use crate::engines::equivalence::excerpt::Sizes;
use crate::engines::eval::{Data, NamedData};
use crate::engines::sizes::{self, Shrink};
use crate::infer::typed::site::{each_tensor, spread};
use crate::infer::{Inference, Site, Typed, infer};
use crate::ir::meta::TensorType;
use crate::ir::{ArgKind, Graph};
use crate::ops::Base;
use crate::ops::facts::values::{Contraction, ValuesFact};

/// A table stays longer than any sequence whose positions index it. No other size is a multiple of this.
const TABLE_ROWS: i64 = 23;

/// Where the values of an input come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Source {
    Any,
    Uniform,
    /// As they are given, or as they are first drawn.
    Fixed,
}

#[derive(Clone)]
pub(crate) struct Subjects {
    /// Both take the same inputs.
    pub(super) graphs: Arc<[Graph; 2]>,
    inferences: [Inference; 2],
    /// By input.
    pub(super) sources: Vec<Source>,
    pub(super) given: NamedData,
    /// About how many elements one run of both computes.
    pub(crate) work: u64,
    pub(crate) is_shrunk: bool,
    /// The numbers that are written in them.
    pub(super) constants: Vec<f64>,
    has_functions: bool,
}

/// Values for symbols, in the order in which they are tried: distinct and odd at first, and then such as models divide.
pub(crate) fn sizes_to_try(symbols: &[&'static str], fixed: &Sizes) -> Vec<Sizes> {
    const ODD: [i64; 8] = [5, 7, 3, 11, 13, 9, 17, 19];
    let choices: [fn(usize) -> i64; 7] = [
        |place| ODD[place % ODD.len()],
        |place| 2 * ODD[(place + 2) % ODD.len()] - 2 * i64::from(place == 0),
        |place| 8 * (place as i64 + 1),
        |_| 16,
        |place| if place == 0 { 2 } else { 32 * place as i64 },
        |place| if place == 0 { 2 } else { 64 },
        |_| 128,
    ];
    let choice = |choose: fn(usize) -> i64| {
        let value = |(place, &name): (usize, &&'static str)| {
            (name, fixed.get(name).copied().unwrap_or(choose(place)))
        };
        Sizes::from_iter(symbols.iter().enumerate().map(value))
    };
    let mut all = Vec::from(choices.map(choice));
    all.dedup();
    all
}

impl Subjects {
    pub(crate) fn new(
        graphs: [Graph; 2],
        sources: Vec<Source>,
        given: NamedData,
        has_functions: bool,
    ) -> Subjects {
        let mut subjects = Subjects {
            inferences: graphs.each_ref().map(infer),
            graphs: graphs.into(),
            sources,
            given,
            work: 0,
            is_shrunk: false,
            constants: Vec::new(),
            has_functions,
        };
        subjects.work = subjects.sites().map(work).fold(0, u64::saturating_add);
        let mut constants = Vec::from_iter(
            subjects
                .sites()
                .flat_map(numbers)
                .filter(|it| it.is_finite())
                .map(f64::to_bits),
        );
        constants.sort_unstable();
        constants.dedup();
        subjects.constants = constants.into_iter().map(f64::from_bits).collect();
        subjects
    }

    fn sites(&self) -> impl Iterator<Item = Site<'_>> {
        let typed = self.graphs.iter().zip(&self.inferences).map(Typed::from);
        typed.flat_map(Typed::with_subgraphs).flat_map(Typed::sites)
    }

    pub(crate) fn is_well_typed(&self) -> bool {
        let mut findings = self.inferences.iter().flat_map(Inference::diagnostics);
        findings.all(|finding| finding.severity() != Severity::Error)
    }

    pub(super) fn has_bodies(&self) -> bool {
        self.graphs.iter().any(|graph| !graph.subgraphs.is_empty())
    }

    pub(super) fn judge(&self, inputs: &NamedData, range: Range) -> Judge {
        let tensors = || inputs.iter().filter_map(|(_, data)| data.as_tensor());
        let sums = |site: Site<'_>| {
            site.operator.is_some_and(|it| it.has_tag("reduction")) || contraction(site).is_some()
        };
        Judge {
            range,
            scale: 0.0,
            is_exact: tensors().all(|it| it.dtype().is_integral()),
            tells_nan_from_infinity: self.has_functions
                && self.sites().all(|site| contraction(site).is_none()),
            tells_zeros_apart: !self.sites().any(sums),
        }
    }

    /// The largest literal or input.
    pub(super) fn scale(&self, inputs: &NamedData) -> f64 {
        let ranges = inputs
            .iter()
            .filter_map(|(_, data)| Some(data.as_tensor()?.statistics()));
        let numbers = ranges
            .flat_map(|it| [it.min, it.max])
            .flatten()
            .chain(self.constants.iter().copied());
        numbers
            .filter(|it| it.is_finite())
            .fold(0.0, |most, it| it.abs().max(most))
    }

    /// With smaller sizes, until a run is no more than `work` or `tries` have failed. `None` if no size could shrink.
    ///
    /// Numbers that stand for sizes stay as they are, so the result is another pair of graphs, and only a likeness.
    pub(crate) fn shrunk(&self, work: u64, mut tries: usize) -> Option<Subjects> {
        let reads_memory = |site: Site<'_>| {
            site.operator
                .is_some_and(crate::engines::equivalence::program::reads_memory_order)
        };
        if self.has_bodies() || self.sites().any(reads_memory) {
            return None;
        }
        let (mut best, mut below, mut turn) = (None::<Subjects>, i64::MAX, 0);
        let positions = self.positions();
        loop {
            let own = best.as_ref().unwrap_or(self);
            let sizes = own.graphs.iter().flat_map(sizes::of);
            let Some(from) = sizes
                .filter(|&size| size < below)
                .max()
                .filter(|_| own.work > work && tries > 0)
            else {
                return best;
            };
            // Sizes that differed should still differ.
            let wanted = match work {
                0 => [2, 3, 4, 8],
                _ if own.tables().any(|rows| rows == from) => [TABLE_ROWS; 4],
                _ => [[5, 3, 7, 6][turn % 4], 4, 2, 8],
            };
            let keeps_positions =
                |to: &i64| *to < from && !positions.iter().any(|it| (*to..from).contains(it));
            let shrinks = wanted
                .into_iter()
                .filter(keeps_positions)
                .flat_map(|to| Shrink::everywhere(from, to));
            let smaller = shrinks
                .take(tries)
                .inspect(|_| tries -= 1)
                .find_map(|shrink| own.after(shrink));
            (best, below, turn) = (smaller.or(best), from, turn + 1);
        }
    }

    /// The numbers of rows that indices are looked up in.
    fn tables(&self) -> impl Iterator<Item = i64> {
        let lookups = self.sites().filter(|site| {
            site.operator
                .is_some_and(|it| it.packet() == "aten.embedding")
        });
        lookups.filter_map(|site| site.tensor_at(0)?.shape().first()?.as_int())
    }

    /// The integers that may be compared with a position, where the graphs count positions.
    fn positions(&self) -> Vec<i64> {
        let counts = |site: Site<'_>| {
            site.operator
                .is_some_and(|it| matches!(it.packet(), "prims.iota" | "aten.arange"))
        };
        let whole = self
            .constants
            .iter()
            .filter(|it| it.fract() == 0.0)
            .map(|it| it.abs() as i64);
        if self.sites().any(counts) {
            whole.collect()
        } else {
            Vec::new()
        }
    }

    fn after(&self, shrink: Shrink) -> Option<Subjects> {
        let mut graphs = <[Graph; 2]>::clone(&self.graphs);
        graphs.iter_mut().for_each(|graph| shrink.apply(graph));
        let is_resized = |(name, _): (&str, &Data)| {
            graphs[0]
                .find(name)
                .is_some_and(|id| graphs[0][id].claim() != self.graphs[0][id].claim())
        };
        if self.given.iter().any(is_resized) {
            return None;
        }
        let smaller = Subjects {
            is_shrunk: true,
            ..Subjects::new(
                graphs,
                self.sources.clone(),
                self.given.clone(),
                self.has_functions,
            )
        };
        // A size that falls to 1 or 0 would broadcast, or hide what lay there.
        let kinds = |site: Site<'_>| {
            let mut kinds = Vec::new();
            each_tensor(site.value(), &mut |ty| {
                kinds.extend(ty.shape().iter().map(|it| it.as_int().map(|it| it.min(2))))
            });
            kinds
        };
        let is_alike = self
            .sites()
            .zip(smaller.sites())
            .all(|(before, after)| kinds(before) == kinds(after));
        (smaller.is_well_typed()
            && is_alike
            && smaller.result_shapes_agree()
            && smaller.work < self.work)
            .then_some(smaller)
    }

    fn result_shapes_agree(&self) -> bool {
        let shapes = |side: usize| {
            let results = crate::engines::eval::returned(&self.graphs[side]).into_iter();
            results.map(move |id| {
                self.inferences[side]
                    .value(id?)
                    .as_tensor()
                    .map(TensorType::shape)
            })
        };
        shapes(0).eq(shapes(1))
    }
}

fn contraction(site: Site<'_>) -> Option<Contraction> {
    site.operator?.values_facts().find_map(|fact| match fact {
        ValuesFact::Contracts(contraction) => Some(contraction),
        _ => None,
    })
}

fn work(site: Site<'_>) -> u64 {
    /// How many products take as long as one element of a pointwise call.
    const PRODUCTS: u64 = 32;
    let count = |ty: &TensorType| ty.numel().as_int().map_or(64, i64::unsigned_abs);
    let mut elements = 0u64;
    each_tensor(site.value(), &mut |ty| {
        elements = elements.saturating_add(count(ty))
    });
    let size = |ty: &TensorType, axis: usize| ty.shape().get(axis)?.as_int().map(i64::unsigned_abs);
    let terms = match (contraction(site), site.operator) {
        (_, Some(operator)) if operator.returns_view() => return 0,
        (Some(Contraction::Matrices { left, .. }), Some(operator)) => {
            let left = operator
                .places(left)
                .find_map(|place| site.tensor_at(place));
            left.and_then(|ty| size(ty, ty.rank().checked_sub(1)?))
        }
        _ => site
            .arg("weight")
            .and_then(|it| site.value_of(it).as_tensor())
            .and_then(|ty| count(ty).checked_div(size(ty, 0)?)),
    };
    let attended = site
        .arg("key")
        .and_then(|it| site.value_of(it).as_tensor())
        .and_then(|ty| size(ty, ty.rank().checked_sub(2)?));
    elements.saturating_mul(1 + terms.or(attended).unwrap_or(0) / PRODUCTS)
}

/// The literals that a call computes with.
fn numbers(site: Site<'_>) -> Vec<f64> {
    let parameters = site
        .operator
        .map_or(&[][..], |operator| &operator.schema.parameters);
    let values = parameters
        .iter()
        .enumerate()
        .filter(|(_, it)| matches!(it.ty.base, Base::Tensor | Base::Scalar | Base::Float));
    let given = values.filter_map(|(index, it)| {
        site.at(index)
            .filter(|arg| it.default.as_ref() != Some(arg))
    });
    let number = |arg: &crate::ir::Arg| match arg.kind {
        ArgKind::Int(value) => Some(value as f64),
        ArgKind::Float(value) => Some(value),
        _ => None,
    };
    given.flat_map(spread).filter_map(number).collect()
}
