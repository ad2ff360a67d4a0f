//! Holds a backward graph to what its forward graph returns. Start at [`Returned`].
//!
//! A backward takes the tensors that the forward has saved, and then a tangent for each result that needs one. Strides
//! are not compared, because Inductor chooses those of saved tensors.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::diag::{Code, Diagnostic, Span};
use crate::infer::Inference;
use crate::ir::meta::{TensorType, Value};
use crate::ir::{Graph, Node};

/// Past so many, the two graphs have little to do with each other, and more findings would say nothing new.
const MOST_FINDINGS: usize = 20;

/// The results of a forward graph. It outlives the graph, so a log can be read in pieces.
pub(crate) struct Returned {
    results: Vec<Output>,
}

struct Output {
    name: String,
    /// The inferred type and the annotated one, where they are known. Fake tensors may make them differ.
    types: Vec<Value>,
}

/// What it says that a result and an input have one name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Names {
    /// They are one value, as in the graphs that the partitioner has just made.
    Binding,
    /// They probably are, but a pass may have renamed either.
    Hints,
}

impl Returned {
    /// `None` unless all of the graph's results are known.
    pub(crate) fn of(forward: &Graph, inference: &Inference) -> Option<Returned> {
        let (mut results, mut is_whole) = (Vec::new(), !forward.printing.is_elided);
        forward[forward.output()?].for_each_leaf(|leaf| match leaf.as_node() {
            Some(id) => {
                let types = [inference.value(id), forward[id].claim()]
                    .into_iter()
                    .filter(|value| value.is_known());
                results.push(Output {
                    name: forward[id].name().into(),
                    types: types.cloned().collect(),
                });
            }
            None => is_whole &= !matches!(leaf.kind(), crate::ir::ArgKind::Unresolved(_)),
        });
        is_whole.then_some(Returned { results })
    }

    /// Whether at least half of the tensors that `backward` was saved have their names here.
    pub(crate) fn seems_to_serve(&self, backward: &Graph) -> bool {
        let names: FxHashSet<&str> = self.results.iter().map(|result| &*result.name).collect();
        let saved = saved_tensors(backward);
        2 * saved
            .iter()
            .filter(|(input, _)| names.contains(input.name()))
            .count()
            >= saved.len()
    }

    /// The inputs of `backward` that these results provably cannot supply. `forward` is how messages name that graph.
    pub(crate) fn mismatches(
        &self,
        backward: &Graph,
        names: Names,
        forward: &str,
    ) -> Vec<Diagnostic> {
        let by_name: FxHashMap<&str, usize> = self
            .results
            .iter()
            .enumerate()
            .map(|(index, result)| (&*result.name, index))
            .collect();
        let namesake = |input: &Node| by_name.get(input.name()).copied();
        let (matched, others): (Vec<_>, Vec<_>) =
            saved_tensors(backward)
                .into_iter()
                .partition(|(input, taken)| {
                    namesake(input).is_some_and(|index| self.results[index].could_be(taken))
                });
        let spent: FxHashSet<usize> = matched
            .iter()
            .filter_map(|(input, _)| namesake(input))
            .collect();
        let spare = self
            .results
            .iter()
            .enumerate()
            .filter(|(index, _)| !spent.contains(index));
        let (spare, all) = (
            Supply::of(spare.map(|(_, result)| result)),
            Supply::of(self.results.iter()),
        );

        let of_saved = others.into_iter().filter_map(|(input, taken)| {
            let given = namesake(input).and_then(|index| self.results[index].types.first());
            let but = match given {
                Some(given) if names == Names::Binding || !spare.has(taken) => {
                    format!("saves it as {}", shown(given))
                }
                None if !spare.has(taken) => "saves no such tensor".into(),
                _ => return None,
            };
            Some(finding(input, &format!("{forward} {but}")))
        });
        let tangents =
            tensor_inputs(backward).filter(|(input, taken)| is_gradient(input) && !all.has(taken));
        let of_tangents = tangents
            .map(|(input, _)| finding(input, &format!("{forward} has no result of that type")));
        of_saved.chain(of_tangents).take(MOST_FINDINGS).collect()
    }
}

/// Whether a graph has the inputs by which a backward is known.
pub(crate) fn takes_tangents(graph: &Graph) -> bool {
    inputs(graph).any(Node::is_tangent)
}

fn inputs(graph: &Graph) -> impl Iterator<Item = &Node> {
    graph
        .nodes()
        .map(|(_, node)| node)
        .take_while(|node| node.target.is_input())
}

fn tensor_inputs(graph: &Graph) -> impl Iterator<Item = (&Node, &TensorType)> {
    inputs(graph).filter_map(|input| Some((input, input.claim().as_tensor()?)))
}

/// `tangents_token` only orders effects.
fn is_gradient(input: &Node) -> bool {
    input
        .name()
        .strip_prefix("tangents_")
        .is_some_and(|number| number.parse::<u32>().is_ok())
}

/// What follows the tangents, such as the states of generators, does not come from the forward.
fn saved_tensors(backward: &Graph) -> Vec<(&Node, &TensorType)> {
    tensor_inputs(backward)
        .take_while(|(input, _)| !input.is_tangent())
        .collect()
}

impl Output {
    fn could_be(&self, taken: &TensorType) -> bool {
        let fits = |given: &TensorType| {
            given.dtype == taken.dtype
                && given.rank() == taken.rank()
                && given
                    .shape()
                    .iter()
                    .zip(taken.shape())
                    .all(|(given, &taken)| !given.differs(taken))
                && given
                    .device
                    .zip(taken.device)
                    .is_none_or(|(given, taken)| given.unify(taken).is_some())
        };
        self.types.is_empty() || self.types.iter().filter_map(Value::as_tensor).any(fits)
    }
}

/// One result of each type, so that a search does not grow with the number of a model's layers.
struct Supply<'a>(Vec<&'a Output>);

impl<'a> Supply<'a> {
    fn of(results: impl Iterator<Item = &'a Output>) -> Self {
        let mut seen = FxHashSet::default();
        Supply(
            results
                .filter(|result| seen.insert(Vec::from_iter(result.types.iter().map(shown))))
                .collect(),
        )
    }

    fn has(&self, taken: &TensorType) -> bool {
        self.0.iter().any(|result| result.could_be(taken))
    }
}

/// Without strides.
fn shown(value: &Value) -> String {
    value.as_tensor().map_or_else(
        || value.to_string(),
        |tensor| {
            TensorType {
                strides: None,
                ..tensor.clone()
            }
            .to_string()
        },
    )
}

fn finding(input: &Node, but: &str) -> Diagnostic {
    let message = format!(
        "the backward takes `{}` as {}, but {but}",
        input.name(),
        shown(input.claim())
    );
    let span = if input.annotation_span == Span::NONE {
        input.span()
    } else {
        input.annotation_span
    };
    Diagnostic::new(Code::BackwardMismatch, message)
        .label(span, "the forward does not give this")
        .with_node(Some(input.name()), None)
}
