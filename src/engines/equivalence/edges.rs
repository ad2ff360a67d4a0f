//! The edges that the types alone show: aliasing, layout and precision.

use std::sync::Arc;

use super::findings::{EdgeFound, EdgeKind, Place, Side};
use super::matching::Window;
use super::pairing::{Pairing, Port, Version};
use super::program::{Interface, Kind, Program, StepId};
use crate::base::wording::list;
use crate::engines::eval::{returned, value_name};
use crate::infer::Site;
use crate::ir::meta::{DType, StorageId, TensorType, Value};
use crate::ir::names::uncompiled;
use crate::ir::{NodeId, Target};
use crate::ops::facts::effects::Copying;

/// A result as its caller gets it.
struct Returned<'a> {
    ty: &'a TensorType,
    place: Place,
}

/// Each result of a stage, with the node that gives it.
fn results(version: Version<'_>, stage: usize) -> Vec<Option<Returned<'_>>> {
    fn leaves<'a>(value: &'a Value, place: &Place, all: &mut Vec<Option<Returned<'a>>>) {
        match value {
            Value::Tuple(items) => items.iter().for_each(|item| leaves(item, place, all)),
            _ => all.push(value.as_tensor().map(|ty| Returned {
                ty,
                place: place.clone(),
            })),
        }
    }
    let (typed, mut all, calls) = (version.stage(stage), Vec::new(), Arc::<[_]>::from([]));
    for id in returned(typed.graph) {
        match id {
            Some(node) => leaves(
                typed.inference.value(node),
                &Place {
                    stage,
                    calls: calls.clone(),
                    node,
                },
                &mut all,
            ),
            None => all.push(None),
        }
    }
    all
}

/// What each block of memory is called: after an input, an attribute, or the first result in it.
fn owners(
    version: Version<'_>,
    side: Side,
    pairing: &Pairing,
    a: Version<'_>,
) -> rustc_hash::FxHashMap<(usize, StorageId), String> {
    let storage = |stage: usize, id: NodeId| {
        Some((
            stage,
            version
                .stage(stage)
                .inference
                .value(id)
                .as_tensor()?
                .storage()?,
        ))
    };
    let inputs = pairing.inputs.iter().filter_map(|pair| {
        let at = pair[side as usize];
        Some((
            storage(at.stage, at.node)?,
            format!("the input `{}`", a.name(pair[0])),
        ))
    });
    let graph = version.forward.graph;
    let attributes = graph
        .nodes()
        .filter(|(_, node)| node.target != Target::Input)
        .filter_map(|(id, node)| {
            let name = uncompiled(value_name(graph, node)?);
            Some((storage(0, id)?, format!("the attribute `{name}`")))
        });
    inputs.chain(attributes).collect()
}

pub(super) fn of_results(
    versions: [Version<'_>; 2],
    pairing: &Pairing,
    program: &Program<'_>,
) -> Vec<EdgeFound> {
    let returned = versions.map(|version| [0, 1].map(|stage| results(version, stage)));
    let mut owners =
        Side::BOTH.map(|side| owners(versions[side as usize], side, pairing, versions[0]));
    let strides_differ = |[a, b]: [&TensorType; 2]| {
        let strides = a
            .strides()
            .zip(b.strides())
            .filter(|_| a.rank() == b.rank() && !a.numel().is(0));
        let differs = |((&ours, &theirs), size): ((_, _), &crate::ir::sym::Dim)| {
            !size.is(1)
                && program
                    .symbols
                    .size(Side::A, ours)
                    .differs(program.symbols.size(Side::B, theirs))
        };
        strides.is_some_and(|(ours, theirs)| ours.iter().zip(theirs).zip(a.shape()).any(differs))
    };
    // Results that lie otherwise because the inputs do say nothing of the graphs.
    let mut inputs = pairing
        .input_types(versions)
        .into_iter()
        .filter_map(|[a, b]| a.as_tensor().zip(b.as_tensor()));
    let is_laid_out_alike = !inputs.any(|pair| strides_differ(pair.into()));

    let mut edges = Vec::new();
    for result in pairing.results.iter().filter(|result| result.is_seen) {
        let at = |side: usize| match result.ports[side] {
            Port::Output { stage, index } => returned[side][stage].get(index)?.as_ref(),
            Port::Written(_) => None,
        };
        let Some(both) = at(0).zip(at(1)).map(<[_; 2]>::from) else {
            continue;
        };
        let name = &result.name;
        let mut edge = |kind, message, adds_sharing| {
            let at = both.map(|it| it.place.clone());
            edges.push(EdgeFound {
                kind,
                message,
                at,
                witness: None,
                adds_sharing,
            });
        };
        let shared = [0, 1].map(|side| {
            let key = (both[side].place.stage, both[side].ty.storage()?);
            let known = owners[side].get(&key).cloned();
            owners[side].entry(key).or_insert_with(|| name.clone());
            Some(known)
        });
        match shared {
            [Some(ours), Some(theirs)] if ours != theirs => {
                let [a, b] = [&ours, &theirs].map(|it| {
                    it.as_ref().map_or("has its own memory".into(), |it| {
                        format!("shares memory with {it}")
                    })
                });
                edge(
                    EdgeKind::Aliasing,
                    format!("{name} {a} in A, and {b} in B"),
                    theirs.is_some(),
                );
            }
            _ => {}
        }
        if is_laid_out_alike
            && both[0].ty.shape().len() == both[1].ty.rank()
            && strides_differ(both.map(|it| it.ty))
        {
            let [a, b] = both.map(|it| list(it.ty.strides().unwrap_or_default()).to_string());
            edge(
                EdgeKind::Layout,
                format!("{name} has the strides {a} in A, and {b} in B"),
                false,
            );
        }
    }
    edges
}

/// Inputs that one side transposes or reshapes in place.
pub(super) fn of_inputs(program: &Program<'_>, interface: &Interface) -> Vec<EdgeFound> {
    let edge = |(name, steps): &(crate::ir::Name, [StepId; 2])| {
        let [a, b] = steps.map(|id| {
            let ty = program.value(id).as_tensor()?;
            Some(format!(
                "{}{}",
                list(ty.shape()),
                list(ty.strides().unwrap_or_default())
            ))
        });
        let (a, b) = a.zip(b).filter(|(a, b)| a != b)?;
        let place = |side: usize| match steps[side].index() >= interface.first_of_b {
            true if side == 1 => program.place(steps[side]),
            _ if side == 0 => program.place(steps[side]),
            _ => Some(&interface.ends[side]),
        };
        Some(EdgeFound {
            kind: EdgeKind::Layout,
            message: format!("the input `{name}` is left as {a} by A, and as {b} by B"),
            at: [place(0)?.clone(), place(1)?.clone()],
            witness: None,
            adds_sharing: false,
        })
    };
    interface.reshaped.iter().filter_map(edge).collect()
}

/// The bits of a float's significand, or `None` for any other value.
fn digits(value: &Value) -> Option<(u32, DType)> {
    let dtype = value.as_tensor()?.dtype;
    let bits = match dtype.real() {
        DType::F64 => 53,
        DType::F32 => 24,
        DType::F16 => 11,
        DType::BF16 => 8,
        other => other.is_float().then_some(3)?,
    };
    Some((bits, dtype))
}

/// For a conversion between floats: the digits before it and after.
fn conversion(site: Site<'_>) -> Option<[(u32, DType); 2]> {
    site.operator?
        .copies()
        .filter(|&copying| copying == Copying::Conversion)?;
    Some([digits(site.value_of(site.at(0)?))?, digits(site.value())?])
}

/// The message, and the side and the step that it is about, if one side of a window keeps fewer digits on the way.
pub(super) fn of_precision(
    program: &Program<'_>,
    window: &Window,
) -> Option<(String, usize, StepId)> {
    let result = window
        .roots
        .iter()
        .filter_map(|pair| digits(program.value(pair[0])))
        .map(|it| it.0)
        .min();
    let sites = |side: usize| window.own[side].iter().map(|&id| program.site(id));
    // A cast back to where a value came from loses nothing.
    let narrowing = |site: Site<'_>| {
        let is_drawn = |operand: Site<'_>| matches!(program.kind(operand.id), Kind::Draw { .. });
        let [from, to] = conversion(site).filter(|_| !site.operands().any(is_drawn))?;
        let origin = site
            .operands()
            .next()
            .and_then(conversion)
            .map_or(from.0, |[before, _]| before.0.min(from.0));
        (to.0 < origin && result.is_none_or(|result| to.0 < result)).then_some((to.0, site.id))
    };
    let narrowest = [0, 1].map(|side| sites(side).filter_map(narrowing).min());
    let dtype = |id: StepId| digits(program.value(id)).map(|it| it.1);
    match narrowest.map(|it| it.map_or(u32::MAX, |(bits, _)| bits)) {
        [ours, theirs] if ours < theirs => {
            let (_, id) = narrowest[0]?;
            return Some((format!("B drops a cast to {}", dtype(id)?), 0, id));
        }
        [ours, theirs] if theirs < ours => {
            let (_, id) = narrowest[1]?;
            return Some((format!("B adds a cast to {}", dtype(id)?), 1, id));
        }
        _ => {}
    }
    // Where A widens first, each result that B keeps narrow on the way is a cast that A lacks.
    let computes = |site: &Site<'_>| {
        site.operator
            .is_some_and(|it| !it.returns_view() && it.copies().is_none())
            && site.operands().next().is_some()
    };
    let narrow = |side: usize| {
        Vec::from_iter(
            sites(side)
                .filter(computes)
                .filter(|it| digits(it.value()).map(|it| it.0) == result),
        )
    };
    let widens = |side: usize| {
        sites(side)
            .filter_map(conversion)
            .any(|[from, to]| Some(from.0) == result && to.0 > from.0)
    };
    let theirs = narrow(1);
    let first = theirs
        .first()
        .filter(|_| widens(0) && !widens(1) && theirs.len() > narrow(0).len() + 1)?;
    Some((
        format!(
            "B keeps in {} what A computes in a wider dtype",
            dtype(first.id)?
        ),
        1,
        first.id,
    ))
}
