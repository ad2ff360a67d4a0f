//! Respells an operator that does not exist.

use std::cell::RefCell;

use super::{Edit, Fix, Places};
use crate::base::arrange::Arrange;
use crate::base::wording::distance_if_near;
use crate::infer::Site;
use crate::ir::sym::Dim;
use crate::ops::{Call, Context, Operator, Stop};
use crate::source::Source;

/// How many spellings are offered.
const OFFERED: usize = 5;

/// A fix for each operator that fits every call of the unknown one.
///
/// Only the one nearest overload of the same operator is safe. Another operator is another function, however near its
/// name: `sqr` is not `sqrt`, and the dump may come from a PyTorch that has both.
pub(super) fn respell(at: Site<'_>, places: &Places<'_>, source: &Source) -> Vec<Fix> {
    let Some(written) = at.node().target.overload() else {
        return Vec::new();
    };
    let calls: Vec<Site> = places
        .all()
        .filter(|other| other.node().target == at.node().target)
        .collect();
    let mut candidates: Vec<(Option<usize>, &str)> = spellings(written)
        .filter(|&(_, name)| {
            Operator::find(name).is_some_and(|operator| calls.iter().all(|&at| fits(operator, at)))
        })
        .collect();
    candidates.arrange_by(|&(distance, name)| (distance.is_none(), distance, name));
    let is_clear = candidates.first().is_some_and(|&(nearest, name)| {
        parts(name)[1] == parts(written)[1]
            && nearest.is_some()
            && candidates
                .get(1)
                .is_none_or(|&(second, _)| second != nearest)
    });

    let fix = |(rank, &(_, name)): (usize, &(Option<usize>, &str))| {
        let edit = |call: &Site<'_>| {
            let span = call.node().target_span;
            Edit {
                span,
                text: source.text()[span.range()].replacen(written, name, 1),
            }
        };
        let calls_too = if calls.len() > 1 {
            format!(" in all {} calls", calls.len())
        } else {
            String::new()
        };
        Fix {
            title: format!("Change to `{name}`{calls_too}"),
            edits: calls.iter().map(edit).collect(),
            is_safe: is_clear && rank == 0,
            readers: Vec::new(),
        }
    };
    candidates
        .iter()
        .take(OFFERED)
        .enumerate()
        .map(fix)
        .collect()
}

/// The namespace, the operator and the overload.
fn parts(name: &str) -> [&str; 3] {
    let mut parts = name.splitn(3, '.');
    std::array::from_fn(|_| parts.next().unwrap_or_default())
}

/// The names that differ from `written` in one part, each with its distance. The other overloads of an operator
/// that exists are listed however far they are, with no distance.
fn spellings(written: &str) -> impl Iterator<Item = (Option<usize>, &'static str)> {
    let [namespace, packet, overload] = parts(written);
    let exists = Operator::names(&format!("{namespace}.{packet}."))
        .next()
        .is_some();
    Operator::names("").filter_map(move |name| match parts(name) {
        [own_namespace, ..] if own_namespace != namespace => None,
        [_, own, other] if exists => {
            (own == packet).then(|| (distance_if_near(overload, other), name))
        }
        // No slip turns a call into one that writes in place, or back.
        [_, other, _] if other.ends_with('_') != packet.ends_with('_') => None,
        [_, other, own] if own == overload => Some((Some(distance_if_near(packet, other)?), name)),
        // A call of the packet, `aten.rellu(x)`, can only be respelt as a call of an overload.
        [_, other, "default"] if overload.is_empty() => {
            Some((Some(distance_if_near(packet, other)?), name))
        }
        _ => None,
    })
}

/// Whether the arguments fit the operator, and its result the annotation.
fn fits(operator: &'static Operator, at: Site<'_>) -> bool {
    let effects = RefCell::default();
    let context = Context {
        graph: at.graph,
        values: at.inference,
        fresh_size: &|| Dim::UNKNOWN,
        notes: &effects,
        most_results: crate::base::limits::RESULTS,
    };
    // After a wrong annotation of an operand, the call's own is no evidence.
    let is_stale = |id| at.graph[id].claim().contradicts(at.inference.value(id));
    let agrees = |call: Call<'_>| match call.result() {
        Ok(value) => {
            !at.node().claim().contradicts(&value) || at.node().operands().into_iter().any(is_stale)
        }
        Err(stop) => matches!(stop, Stop::Unknown),
    };
    !operator.has_tag("script_only") && Call::bind(operator, at.node(), context).is_ok_and(agrees)
}
