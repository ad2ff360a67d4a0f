//! The two graphs of a search, at sizes that can be run.

use std::sync::Arc;

use super::judge::Judge;
use super::trials::Range;
use crate::base::diag::Severity;
use crate::engines::equivalence::excerpt::Sizes;
use crate::engines::eval::{NamedData, Tensor};
use crate::infer::typed::site::{each_tensor, spread};
use crate::infer::{Inference, Site, Typed, infer};
use crate::ir::meta::{DType, TensorType};
use crate::ir::{ArgKind, Graph};
use crate::ops::Base;
use crate::ops::facts::values::{Contraction, ValuesFact};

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
    pub(super) inferences: [Inference; 2],
    /// By input.
    pub(super) sources: Vec<Source>,
    pub(super) given: NamedData,
    /// About how many elements one run of both computes.
    pub(crate) work: u64,
    pub(crate) is_shrunk: bool,
    /// The numbers that are written in them.
    pub(super) constants: Vec<f64>,
    pub(super) has_functions: bool,
}

/// Values for symbols, in the order in which they are tried: distinct and odd at first, and then such as models divide.
///
/// Second come those at which one symbol of `bounded` is past its bound.
pub(crate) fn sizes_to_try(
    symbols: &[&'static str],
    fixed: &Sizes,
    bounded: &[(&'static str, i64)],
) -> Vec<Sizes> {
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
    let choice = |choose: &dyn Fn(usize) -> i64| {
        let value = |(place, &name): (usize, &&'static str)| {
            (name, fixed.get(name).copied().unwrap_or(choose(place)))
        };
        Sizes::from_iter(symbols.iter().enumerate().map(value))
    };
    let mut all = Vec::from(choices.map(|choose| choice(&choose)));
    // A guard that the graph does not print may leave a symbol only one value.
    all.extend(
        (2..=32)
            .chain([56, 96, 112, 224, 256, 384, 512])
            .map(|size| choice(&|_| size)),
    );
    let past = |&(name, bound): &(&'static str, i64)| {
        let mut sizes = all[0].clone();
        sizes.insert(
            name,
            fixed.get(name).copied().unwrap_or(bound.saturating_add(3)),
        );
        sizes
    };
    let past = Vec::from_iter(bounded.iter().map(past));
    all.splice(1..1, past);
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

    pub(super) fn sites(&self) -> impl Iterator<Item = Site<'_>> {
        self.sites_of(0).chain(self.sites_of(1))
    }

    pub(super) fn sites_of(&self, side: usize) -> impl Iterator<Item = Site<'_>> {
        Typed::new(&self.graphs[side], &self.inferences[side])
            .with_subgraphs()
            .flat_map(Typed::sites)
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

    /// For the runs in `f64`, if an input holds a constant as its own dtype rounds that: graphs that take `f64`, and the
    /// inputs with the constant itself. A tie is then a tie there too.
    pub(super) fn with_exact_ties(&self, inputs: &NamedData) -> Option<([Graph; 2], NamedData)> {
        let (mut graphs, mut exact) = (None, inputs.clone());
        let varied = self
            .sources
            .iter()
            .zip(inputs.iter())
            .filter(|(source, _)| **source == Source::Any);
        for (name, tensor) in varied.filter_map(|(_, (name, data))| {
            Some((name, data.as_tensor().filter(|it| it.dtype().is_float())?))
        }) {
            let rounded =
                Tensor::from_f64(tensor.dtype(), &[self.constants.len()], &self.constants).to_f64();
            let inexact = Vec::from_iter(
                rounded
                    .into_iter()
                    .zip(self.constants.iter().copied())
                    .filter(|(near, own)| near != own && *near != 0.0),
            );
            let values = if inexact.is_empty() {
                Vec::new()
            } else {
                tensor.to_f64()
            };
            let own = |value: f64| {
                inexact
                    .iter()
                    .find(|(near, _)| *near == value)
                    .map(|&(_, own)| own)
            };
            if values.iter().any(|&value| own(value).is_some()) {
                let wide = Tensor::from_f64(
                    DType::F64,
                    tensor.shape(),
                    &Vec::from_iter(values.iter().map(|&it| own(it).unwrap_or(it))),
                );
                for graph in graphs.get_or_insert_with(|| <[Graph; 2]>::clone(&self.graphs)) {
                    graph
                        .node_mut(graph.find(name)?)
                        .set_claim(wide.ty().into());
                }
                exact.insert(name, wide);
            }
        }
        Some((graphs?, exact))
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
pub(super) fn numbers(site: Site<'_>) -> Vec<f64> {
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
