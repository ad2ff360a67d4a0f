//! Tells the changes that only say the same in other words, such as `view` for `reshape`.

use rustc_hash::FxHashMap;

use super::Change;
use crate::infer::typed::arguments::Meaning;
use crate::infer::typed::site::SiteKey;
use crate::infer::{Site, Typed};
use crate::ir::meta::{TensorType, Value};
use crate::ir::{Arg, ArgKind, NodeId, Target};

/// These keep the elements in their order, so the result's shape says all.
const RESHAPES: [&str; 7] = [
    "view",
    "_unsafe_view",
    "reshape",
    "squeeze",
    "unsqueeze",
    "flatten",
    "unflatten",
];

/// What a call does, whichever words it uses. Nodes are those of the old graph.
#[derive(PartialEq)]
enum Sense<'a> {
    /// With whether it is known to copy.
    Reshape(Option<NodeId>, bool),
    Permute(Option<NodeId>, Vec<i64>),
    Call(&'a str, Vec<Meaning<'a, Option<NodeId>>>),
}

/// `aten` are the two graphs in ATen calls, and `pairs` the nodes that correspond.
pub(super) fn mark_respellings(
    changes: &mut [Change<'_>],
    pairs: &[[Site<'_>; 2]],
    graphs: [Typed<'_>; 2],
    aten: [Typed<'_>; 2],
) {
    let old_ids: FxHashMap<SiteKey, NodeId> = pairs
        .iter()
        .flat_map(|pair| pair.map(|site| (site.key(), pair[0].id)))
        .collect();
    for change in changes {
        let (Some(old), Some(new)) = (change.old, change.new) else {
            continue;
        };
        let senses = [(0, old), (1, new)].map(|(side, site)| {
            // A node keeps its id when it is lowered. A step that leads up to it has a new one, and no counterpart.
            let lowered = match std::ptr::eq(site.graph, graphs[side].graph) {
                true if aten[side].graph.contains(site.id) => {
                    Site::new(aten[side].graph, aten[side].inference, site.id)
                }
                _ => site,
            };
            let old_id = |id| {
                site.graph
                    .contains(id)
                    .then(|| old_ids.get(&unaliased(site.with(id)).key()).copied())?
            };
            let is_paired = lowered
                .node()
                .operands()
                .into_iter()
                .all(|id| old_id(id).is_some());
            is_paired.then(|| sense(lowered, &old_id))?
        });
        let is_of_the_call =
            |what: &str| !["order", "subgraph"].contains(&what) && !what.starts_with("annotated");
        change.is_respelling = senses[0].is_some()
            && senses[0] == senses[1]
            && change.consequences.is_empty()
            && are_alike(old.value(), new.value())
            && change
                .details
                .iter()
                .all(|detail| is_of_the_call(&detail.what));
    }
}

fn unaliased(mut site: Site<'_>) -> Site<'_> {
    while site.node().target == Target::Alias
        && let Some(named) = site.operands().next()
    {
        site = named;
    }
    site
}

/// Symbols are compared by name, so graphs that name them differently have no respellings of dynamic sizes.
fn are_alike(old: &Value, new: &Value) -> bool {
    let placed = |own: &TensorType| {
        let strides = own
            .shape()
            .iter()
            .zip(own.strides()?)
            .filter(|(size, _)| !size.is(1));
        Some(Vec::from_iter(strides.map(|(_, &stride)| stride)))
    };
    match (old, new) {
        (Value::Tensor(old), Value::Tensor(new)) => {
            (old.dtype, old.shape()) == (new.dtype, new.shape())
                && old.shape().iter().all(|size| size.is_known())
                && placed(old)
                    .zip(placed(new))
                    .is_none_or(|(ours, theirs)| ours == theirs)
        }
        (Value::Tuple(old), Value::Tuple(new)) => {
            old.len() == new.len() && old.iter().zip(new.iter()).all(|(a, b)| are_alike(a, b))
        }
        _ => false,
    }
}

fn sense<'a>(site: Site<'a>, old_id: &impl Fn(NodeId) -> Option<NodeId>) -> Option<Sense<'a>> {
    // A wrapper may add an effect, or take a write away.
    let (packet, _) = site
        .operator
        .filter(|_| site.higher_order().is_none())?
        .name
        .rsplit_once('.')?;
    let (input, operand) = (
        site.tensor_at(0),
        site.at(0).and_then(Arg::as_node).and_then(old_id),
    );
    let rank = input.map(|tensor| tensor.rank() as i64);
    let axis = |arg: &Arg| Some(arg.as_int()?.rem_euclid(rank?.max(1)));
    let swapped = |a: i64, b: i64| {
        Some(Vec::from_iter((0..rank?).map(|own| {
            if own == a {
                b
            } else if own == b {
                a
            } else {
                own
            }
        })))
    };
    let order = match packet.strip_prefix("aten.").unwrap_or_default() {
        name if RESHAPES.contains(&name) && input?.dtype == site.value().as_tensor()?.dtype => {
            let storages = input?.storage().zip(site.value().as_tensor()?.storage());
            return Some(Sense::Reshape(
                operand,
                storages.is_some_and(|(own, result)| own != result),
            ));
        }
        "t" => swapped(0, rank? - 1),
        "transpose" => swapped(axis(site.at(1)?)?, axis(site.at(2)?)?),
        "permute" => site.at(1)?.items()?.iter().map(axis).collect(),
        _ => None,
    };
    if let Some(order) = order {
        return Some(Sense::Permute(operand, order));
    }
    // Only where the result has no more axes than the operand does an axis count within the operand's.
    let keeps_axes = site
        .value()
        .as_tensor()
        .is_some_and(|own| Some(own.rank() as i64) <= rank);
    let number = |arg: &'a Arg, is_axis: bool| match (&arg.kind, axis(arg)) {
        (ArgKind::Int(_), Some(axis)) if is_axis => Meaning::Int(axis),
        _ => Meaning::of(arg, old_id),
    };
    let arguments = site.arguments().into_iter().map(|(name, arg)| {
        let is_axis = keeps_axes && name == "dim";
        match arg.items() {
            Some(items) => {
                Meaning::Sequence(items.iter().map(|item| number(item, is_axis)).collect())
            }
            None => number(arg, is_axis),
        }
    });
    // `add.Tensor` takes a number as `add.Scalar` does.
    let name = site.operator?.name;
    let is_general = name.ends_with(".Tensor") || name.ends_with(".Scalar");
    Some(Sense::Call(
        if is_general { packet } else { name },
        arguments.collect(),
    ))
}
