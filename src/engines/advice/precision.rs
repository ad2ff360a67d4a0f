//! Dtypes that cost more than the rest of the graph suggests is wanted.

use rustc_hash::FxHashMap;

use super::{Remark, Stake, Subject};
use crate::engines::cost::{Cost, Step, magnitude};
use crate::infer::Site;
use crate::infer::typed::site::each_tensor;
use crate::ir::meta::{DType, Value};
use crate::ir::sym::Dim;
use crate::ir::{NodeId, OrderedMap};
use crate::ops::Operator;
use crate::ops::facts::effects::Copying;

fn is_double(value: &Value) -> bool {
    let mut found = false;
    each_tensor(value, &mut |tensor| {
        found |= tensor.dtype.real() == DType::F64
    });
    found
}

/// Each call at which `f64` enters, with all that is then moved in it.
pub(super) fn doubles<'a>(subject: &Subject<'a>) -> Vec<Remark<'a>> {
    let mut entries: Vec<(Site<'a>, Dim)> = Vec::new();
    let mut origins: FxHashMap<NodeId, usize> = FxHashMap::default();
    for step in subject
        .steps
        .iter()
        .filter(|step| is_double(step.site.value()))
    {
        let mut operands = step.site.node().operands();
        operands.retain(|&id| is_double(subject.inference.value(id)));
        if operands.is_empty() {
            entries.push((step.site, Dim::ZERO));
        }
        // What follows from an input in `f64` is meant to be so.
        let origin = if operands.is_empty() {
            Some(entries.len() - 1)
        } else {
            operands.iter().find_map(|id| origins.get(id).copied())
        };
        if let Some(origin) = origin {
            origins.insert(step.site.id, origin);
            entries[origin].1 = entries[origin].1 + step.bytes_moved;
        }
    }
    let remark = |(site, bytes): (Site<'a>, Dim)| Remark {
        site,
        stake: Stake::Bytes(bytes),
        message: format!("`{}` brings in double precision", site.node().name()),
        label: format!("this is {}", site.value()),
    };
    entries.into_iter().map(remark).collect()
}

/// The dtype that a call multiplies in, and its FLOPs.
fn product(step: &Step<'_>) -> Option<(DType, Dim)> {
    Some((
        step.site.tensor_at(1)?.dtype,
        step.flops
            .filter(|flops| flops.is_known() && !flops.is(0))?,
    ))
}

/// The dtype that most of the FLOPs are in.
pub(super) fn usual_dtype(cost: &Cost<'_>) -> Option<DType> {
    let mut totals: OrderedMap<DType, i64> = OrderedMap::default();
    for (dtype, flops) in cost.steps().iter().filter_map(product) {
        let total = totals.entry(dtype).or_default();
        *total = total.saturating_add(magnitude(flops));
    }
    totals
        .iter()
        .max_by_key(|&(dtype, total)| (*total, -dtype.item_size()))
        .map(|(&dtype, _)| dtype)
}

/// Products in `f32`, where most of the FLOPs are in a narrower dtype.
pub(super) fn products<'a>(subject: &Subject<'a>) -> Vec<Remark<'a>> {
    let is_narrow = |dtype: &DType| dtype.is_float() && dtype.item_size() < 4;
    let Some(usual) = subject.usual_dtype.filter(is_narrow) else {
        return Vec::new();
    };
    let remark = |step: &&Step<'a>| {
        let (_, flops) = product(step).filter(|(dtype, _)| *dtype == DType::F32)?;
        let message = format!(
            "`{}` multiplies in f32, in a graph that works in {usual}",
            step.site.node().name()
        );
        Some(Remark {
            site: step.site,
            stake: Stake::Flops(flops),
            message,
            label: "its operands are f32".into(),
        })
    };
    subject.steps.iter().filter_map(remark).collect()
}

/// The operand of a call that changes nothing but the dtype, and the dtypes before and after.
fn cast(site: Site<'_>) -> Option<(Site<'_>, DType, DType)> {
    let operand = site.operand(
        site.at(0)
            .filter(|_| site.operator.and_then(Operator::copies) == Some(Copying::Conversion))?,
    )?;
    let (before, after) = (operand.value().as_tensor()?, site.value().as_tensor()?);
    Some((operand, before.dtype, after.dtype))
        .filter(|_| before.dtype != after.dtype && before.device == after.device)
}

/// A cast to a wider dtype and straight back, which gives the very same values. The other way round it rounds, which may be meant.
pub(super) fn round_trips<'a>(subject: &Subject<'a>) -> Vec<Remark<'a>> {
    let remark = |step: &&Step<'a>| {
        let (middle, wide, last) = cast(step.site)?;
        let (origin, first, _) = cast(middle)?;
        let is_exact = first == DType::Bool
            || (wide.category() == first.category() && wide.item_size() > first.item_size());
        let (name, origin) = (step.site.node().name(), origin.node().name());
        (first == last && is_exact).then(|| Remark {
            site: step.site,
            stake: Stake::Bytes(step.bytes_moved * if middle.users().count() == 1 { 2 } else { 1 }),
            message: format!("`{name}` is `{origin}` again, cast to {wide} and back"),
            label: format!("this undoes `{}`", middle.node().name()),
        })
    };
    subject.steps.iter().filter_map(remark).collect()
}
