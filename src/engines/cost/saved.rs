//! Which results of a forward graph its backward takes.

use rustc_hash::FxHashMap;

use super::{Cost, Part, Role};
use crate::infer::Site;
use crate::infer::typed::site::results;
use crate::ir::meta::{DType, Dims};
use crate::ir::{Arg, NodeId};

/// The inputs of a backward graph, paired with the results of its forward.
#[derive(Default)]
pub(crate) struct Saved {
    /// By the backward's input.
    pub(super) sources: FxHashMap<NodeId, NodeId>,
    /// The results that the backward does not take, which are the user's.
    pub(super) returned: Vec<NodeId>,
}

impl Cost<'_> {
    /// Whether there is a backward, and it does not start from the gradient of one number.
    pub(crate) fn lacks_loss(&self) -> bool {
        let mut tangents = self
            .storages
            .iter()
            .filter(|own| own.role == Role::Gradient && own.maker.node().is_tangent());
        self.has_backward
            && !tangents.any(|own| own.tensor.is_some_and(|tensor| tensor.numel().is(1)))
    }
}

impl Saved {
    /// An input is the result of its name. A pass may have renamed that, so failing it, it is one of its type.
    pub(crate) fn pair(forward: Part<'_, '_>, backward: Part<'_, '_>) -> Saved {
        let site = |id| Site::new(forward.graph, forward.inference, id);
        let outputs: Vec<Site<'_>> = results(forward.graph)
            .iter()
            .filter_map(Arg::as_node)
            .map(site)
            .collect();
        let inputs = Site::all(backward.graph, backward.inference)
            .filter(|input| input.node().target.is_input());
        let mut inputs = Vec::from_iter(inputs.filter(|input| !input.node().is_tangent()));
        let (mut saved, mut is_taken) = (Saved::default(), vec![false; outputs.len()]);

        let mut by_name: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
        outputs
            .iter()
            .enumerate()
            .for_each(|(place, own)| by_name.entry(own.node().name()).or_default().push(place));
        inputs.retain(|&input| {
            let places = by_name.get_mut(input.node().name());
            let place =
                places.and_then(|places| places.pop_if(|&mut place| may_be(input, outputs[place])));
            place
                .inspect(|&place| saved.take(input, outputs[place], &mut is_taken[place]))
                .is_none()
        });

        let mut by_type: FxHashMap<Option<(DType, Dims)>, Vec<usize>> = FxHashMap::default();
        for place in (0..outputs.len()).filter(|&place| !is_taken[place]) {
            by_type
                .entry(type_of(outputs[place]))
                .or_default()
                .push(place);
        }
        // The seed and the offset of functionalised random operators come from the runtime.
        inputs.retain(|input| {
            input.value().as_tensor().is_some() && !input.node().name().starts_with("bwd_")
        });
        inputs.retain(|&input| {
            let place = [type_of(input), None]
                .iter()
                .find_map(|key| by_type.get_mut(key)?.pop());
            place
                .inspect(|&place| saved.take(input, outputs[place], &mut is_taken[place]))
                .is_none()
        });

        saved.returned = outputs
            .iter()
            .zip(is_taken)
            .filter(|(_, is_taken)| !is_taken)
            .map(|(own, _)| own.id)
            .collect();
        saved
    }

    fn take(&mut self, input: Site<'_>, output: Site<'_>, is_taken: &mut bool) {
        self.sources.insert(input.id, output.id);
        *is_taken = true;
    }
}

fn type_of(site: Site<'_>) -> Option<(DType, Dims)> {
    site.value()
        .as_tensor()
        .map(|tensor| (tensor.dtype, tensor.shape.clone()))
}

fn may_be(input: Site<'_>, output: Site<'_>) -> bool {
    let tensors = input.value().as_tensor().zip(output.value().as_tensor());
    tensors
        .is_none_or(|(own, given)| own.dtype == given.dtype && given.could_have_shape(own.shape()))
}
