//! How AOTAutograd's graphs stand to the traced function: what they take besides its inputs, and return besides its
//! results.

use rustc_hash::FxHashSet;

use crate::engines::equivalence::pairing::{Version, own_outputs};
use crate::engines::eval::returned;
use crate::infer::Typed;
use crate::load::compilations::Stage;
use crate::source::remarks::{AotMetadata, Mutation};

/// A graph takes the tokens and then the inputs. It returns the tokens, the new values of some inputs, the results, and
/// tensors of which results are views. What it saves, or the gradients, come last.
#[derive(Debug, Default)]
pub(super) struct Convention {
    pub(super) tokens: usize,
    /// The place of each input that has a new value, unless only its shape or strides are new.
    pub(super) written: Vec<Option<usize>>,
    /// For each result: whether the caller gets that very tensor. AOTAutograd makes a view again.
    pub(super) results: Vec<bool>,
    pub(super) bases: usize,
}

impl Convention {
    pub(super) fn printed(metadata: &AotMetadata) -> Convention {
        let metadata = metadata.inner.as_deref().unwrap_or(metadata);
        let inputs = metadata
            .inputs
            .iter()
            .enumerate()
            .filter(|(_, input)| input.mutation == Mutation::Returned);
        Convention {
            tokens: metadata.tokens,
            written: inputs
                .map(|(place, input)| input.mutates_data.then_some(place))
                .collect(),
            results: metadata
                .outputs
                .iter()
                .map(|output| !output.is_made_again)
                .collect(),
            bases: metadata.intermediate_bases,
        }
    }

    /// For a log without the metadata. An input that only Dynamo's graph writes to has become a result.
    pub(super) fn inferred<'a>(graph: &dyn Fn(Stage) -> Option<Typed<'a>>) -> Convention {
        use Stage::{
            Backward, Dynamo, Forward, Inference, Joint, PostGradBackward, PostGradForward,
            PostGradInference,
        };
        let first = |stages: &[Stage]| stages.iter().find_map(|&stage| graph(stage));
        let count = |typed: Typed<'_>| Version::from(typed).output_count(0);
        let (whole, forward) = (
            first(&[Inference, PostGradInference]),
            first(&[Forward, PostGradForward]),
        );
        let own = match (
            whole,
            graph(Joint),
            forward.zip(first(&[Backward, PostGradBackward])),
        ) {
            (Some(whole), ..) => Some(count(whole)),
            (_, Some(joint), _) => {
                let inputs = joint.graph.inputs().into_iter();
                count(joint).checked_sub(inputs.filter(|&id| !joint.graph[id].is_tangent()).count())
            }
            (.., both) => {
                both.and_then(|(forward, backward)| own_outputs(forward.graph, backward.graph))
            }
        };
        let Some((dynamo, later)) = graph(Dynamo).zip(whole.or(graph(Joint)).or(forward)) else {
            return Convention {
                results: vec![true; own.unwrap_or(0)],
                ..Convention::default()
            };
        };
        let (mut written, kept) = (written_inputs(dynamo), written_inputs(later));
        written.retain(|place| !kept.contains(place));
        if own.is_some_and(|own| own < written.len() + count(dynamo)) {
            written.clear();
        }
        // Dynamo's graph shows which results are views.
        let mut storages = FxHashSet::from_iter(
            dynamo
                .graph
                .inputs()
                .into_iter()
                .filter_map(|id| dynamo.inference.value(id).as_tensor()?.storage()),
        );
        let is_own = |id: Option<_>| {
            id.and_then(|id| dynamo.inference.value(id).as_tensor()?.storage())
                .is_some_and(|it| storages.insert(it))
        };
        let mut results = Vec::from_iter(returned(dynamo.graph).into_iter().map(is_own));
        results.resize(count(dynamo), false);
        Convention {
            tokens: 0,
            bases: own.map_or(0, |own| own.saturating_sub(written.len() + results.len())),
            written: written.into_iter().map(Some).collect(),
            results,
        }
    }

    pub(super) fn first_result(&self) -> usize {
        self.tokens + self.written.len()
    }

    /// How many outputs come before the saved values or the gradients.
    pub(super) fn own_outputs(&self) -> usize {
        self.first_result() + self.results.len() + self.bases
    }
}

/// Their places, in order.
fn written_inputs(typed: Typed<'_>) -> Vec<usize> {
    let storage = |id| typed.inference.value(id).as_tensor()?.storage();
    let written = FxHashSet::from_iter(
        typed
            .sites()
            .flat_map(|site| site.effects().writes)
            .filter_map(storage),
    );
    let inputs = typed.graph.inputs().into_iter().enumerate();
    inputs
        .filter(|&(_, id)| storage(id).is_some_and(|it| written.contains(&it)))
        .map(|(place, _)| place)
        .collect()
}
