//! Decides what takes the place of each match.

use std::cell::LazyCell;

use rustc_hash::FxHashSet;

use super::exposure::{Exposure, is_returned};
use super::window;
use crate::base::diag::{Code, Diagnostic, Span};
use crate::base::wording::count;
use crate::config::Config;
use crate::engines::rules::border::{Region, Subject};
use crate::engines::rules::evaluate::Halt;
use crate::engines::rules::{Instance, Match, Rule};
use crate::infer::Typed;
use crate::infer::typed::site::results;
use crate::ir::meta::Value;
use crate::ir::{Graph, Name, NodeId, Target};

pub(super) struct Splice {
    pub(super) region: Region,
    /// The last result. The new nodes go before it.
    pub(super) root: NodeId,
    pub(super) named: (Name, Span),
    pub(super) instance: Instance,
    pub(super) replaced: Vec<Replaced>,
    pub(super) window: [Graph; 2],
    /// Whether the rest of the graph cannot tell, so that the window says it all.
    pub(super) is_hidden: bool,
}

/// A result of the match that is read.
pub(super) struct Replaced {
    /// The node of the match, and the place within it if it is a tuple.
    pub(super) source: (NodeId, Option<usize>),
    /// The nodes that hold it: that one, or the items that are taken from it.
    pub(super) old: Vec<NodeId>,
    /// In the instance.
    pub(super) new: NodeId,
}

/// A built-in rule is left out where it does not fit. Of a user's rule, that is a fault.
pub(super) fn splices(
    rule: &Rule,
    subject: &Subject<'_>,
    is_built_in: bool,
    config: &Config,
) -> Result<Vec<Splice>, Diagnostic> {
    let (mut splices, mut taken) = (Vec::new(), FxHashSet::default());
    let exposure = LazyCell::new(|| Exposure::of(subject.written));
    for found in rule.matches(subject)? {
        let touched = [&found.region.nodes[..], &found.region.overtaken].concat();
        let root = found
            .results
            .iter()
            .copied()
            .max_by_key(|&id| subject.place(id));
        let Some(root) = root.filter(|_| touched.iter().all(|id| !taken.contains(id))) else {
            continue;
        };
        let fault = match splice(rule, subject, found, root, config) {
            Ok(mut splice) => {
                splice.is_hidden = exposure.hides(subject.written, &splice);
                // A backward graph takes what is returned by its name.
                let is_operand = |own: &Replaced| splice.instance.graph[own.new].target.is_input();
                let renames = is_returned(subject.written.site(root))
                    && splice.replaced.iter().any(is_operand);
                if is_built_in && (renames || !splice.is_hidden) {
                    continue;
                }
                taken.extend(touched);
                taken.extend(splice.replaced.iter().flat_map(|own| &own.old));
                splices.push(splice);
                continue;
            }
            Err(Halt::Fault(fault)) if !is_built_in => fault,
            Err(Halt::Undecided(span)) if !is_built_in => {
                let finding = Diagnostic::new(
                    Code::InvalidValue,
                    "the replacement depends on a size or a type that is not known",
                );
                finding
                    .label(span, "this cannot be decided")
                    .with_help("ask for it with an `assert` in the pattern")
            }
            _ => continue,
        };
        return Err(fault.with_node(Some(subject.written.graph[root].name()), None));
    }
    Ok(splices)
}

fn splice(
    rule: &Rule,
    subject: &Subject<'_>,
    found: Match,
    root: NodeId,
    config: &Config,
) -> Result<Splice, Halt> {
    let (typed, span) = (subject.written, rule.result_span());
    let replacement = rule.class.replacement.as_ref().ok_or(Halt::Unmet(span))?;
    let mut instance = rule.instantiate(replacement, &found.bindings, subject.typed, config)?;
    // A graph of ATen calls stays one.
    if typed.graph[root].target.overload().is_some()
        || std::ptr::eq(typed.graph, subject.typed.graph)
    {
        instance = instance.lowered(config);
    }
    let misfit = |code, message: String| {
        Diagnostic::new(code, message)
            .label(span, "the replacement returns this")
            .label(rule.class.pattern.result.span, "in place of this")
    };
    let sources = found
        .results
        .iter()
        .flat_map(|&id| match typed.inference.value(id) {
            Value::Tuple(items) => Vec::from_iter(
                items
                    .iter()
                    .enumerate()
                    .map(|(place, value)| ((id, Some(place)), value)),
            ),
            value => vec![((id, None), value)],
        });
    let (sources, returned) = (Vec::from_iter(sources), results(&instance.graph));
    if sources.len() != returned.len() {
        let message = format!(
            "the replacement gives {}, and the pattern {}",
            count(returned.len(), "value"),
            sources.len()
        );
        return Err(misfit(Code::ArgumentMismatch, message)
            .with_help("return one value for each of the pattern's")
            .into());
    }
    let mut replaced = Vec::new();
    for ((source, wanted), new) in sources.into_iter().zip(returned) {
        let whole = || {
            misfit(
                Code::InvalidValue,
                format!(
                    "`{}` is read as a whole tuple",
                    typed.graph[source.0].name()
                ),
            )
        };
        let old = holders(typed, source)
            .ok_or_else(|| whole().with_help("only the items of a tuple can be replaced"))?;
        let given = new.as_node().map(|id| (id, instance.inference.value(id)));
        match given.map_or(Some(Code::InvalidValue), |(_, given)| {
            difference(given, wanted)
        }) {
            _ if old.is_empty() => {}
            None => replaced.extend(given.map(|(new, _)| Replaced { source, old, new })),
            Some(code) => {
                let given = given.map_or("a literal".into(), |(_, value)| value.to_string());
                let finding = misfit(
                    code,
                    format!("the replacement gives {given} in place of {wanted}"),
                );
                return Err(finding.with_help("convert its result, or narrow the pattern with an annotation or an `assert`").into());
            }
        }
    }
    let (window, last) = (
        window::graphs(typed, &found, &instance, &replaced),
        &typed.graph[root],
    );
    let named = (last.name.clone(), last.name_span);
    Ok(Splice {
        region: found.region,
        root,
        named,
        instance,
        replaced,
        window,
        is_hidden: false,
    })
}

/// `None` for a tuple that is read in another way than by its items.
fn holders(typed: Typed<'_>, (id, place): (NodeId, Option<usize>)) -> Option<Vec<NodeId>> {
    let (Some(place), Value::Tuple(items)) = (place, typed.inference.value(id)) else {
        return Some(vec![id]);
    };
    let mut holders = Vec::new();
    for reader in typed.site(id).users() {
        let index = reader
            .node()
            .args
            .get(1)
            .filter(|_| reader.node().target == Target::GetItem)?
            .as_int()?;
        holders.extend((index.rem_euclid(items.len() as i64) == place as i64).then_some(reader.id));
    }
    Some(holders)
}

/// What is not known of either is left to the comparison.
fn difference(given: &Value, wanted: &Value) -> Option<Code> {
    match (given, wanted) {
        (Value::Tensor(given), Value::Tensor(wanted)) => {
            let moves = given
                .device
                .zip(wanted.device)
                .is_some_and(|(ours, theirs)| ours != theirs);
            [
                (given.dtype != wanted.dtype, Code::DtypeMismatch),
                (!given.could_have_shape(wanted.shape()), Code::ShapeMismatch),
                (moves, Code::DeviceMismatch),
            ]
            .into_iter()
            .find_map(|(differs, code)| differs.then_some(code))
        }
        (Value::Tensor(_), other) | (other, Value::Tensor(_)) => {
            other.is_known().then_some(Code::InvalidValue)
        }
        _ => None,
    }
}
