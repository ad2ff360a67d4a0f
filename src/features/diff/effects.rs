//! Which nodes depend on each other's order although neither reads the other.

use rustc_hash::FxHashMap;

use super::outline::{Item, Outline};
use crate::ir::meta::{StorageId, TensorType};
use crate::ir::{Arg, ArgKind, Target};

/// Something that a call can change for the calls after it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum State {
    Storage(StorageId),
    /// The tensor of a node whose storage is not known.
    Tensor(usize),
    Generator,
    Network,
}

/// Each node, with the latest before it that has changed something that it reads.
pub(super) fn dependencies(outline: &Outline<'_>) -> Vec<(usize, usize)> {
    let state = |index: usize| {
        let storage = outline.items[index].site.value().as_tensor().and_then(TensorType::storage);
        storage.map_or(State::Tensor(index), State::Storage)
    };
    let (mut writers, mut dependencies) = (FxHashMap::<State, usize>::default(), Vec::new());
    for (index, item) in outline.items.iter().enumerate() {
        let mut written = Vec::from_iter(shared_state(item));
        for arg in written_arguments(item) {
            arg.for_each_leaf(&mut |leaf| written.extend(outline.index(leaf).map(state)));
        }
        // A view reads no element.
        let read = item.operands.iter().map(|&operand| state(operand)).filter(|&read| read != state(index));
        dependencies
            .extend(read.chain(written.iter().copied()).filter_map(|state| Some((index, *writers.get(&state)?))));
        writers.extend(written.into_iter().map(|state| (state, index)));
    }
    dependencies
}

fn shared_state(item: &Item<'_>) -> Option<State> {
    let (site, operator) = (item.site, item.site.operator?);
    let is = |name: &str, idle: ArgKind| site.arg(name).is_some_and(|arg| arg.kind == idle);
    if operator.name.starts_with("_c10d_functional") && !operator.name.contains("wait_tensor") {
        return Some(State::Network);
    }
    let draws_nothing = is("dropout_p", ArgKind::Float(0.0)) || is("train", ArgKind::Bool(false));
    (operator.has_tag("nondeterministic_seeded") && !draws_nothing).then_some(State::Generator)
}

/// By the schema, or else by Python's conventions.
fn written_arguments<'a>(item: &Item<'a>) -> Vec<&'a Arg> {
    let (site, node) = (item.site, item.site.node());
    if let Some(operator) = site.operator {
        let written = operator.schema.parameters.iter().filter(|parameter| parameter.ty.written);
        return written.filter_map(|parameter| site.arg(parameter.name)).collect();
    }
    let in_place = match &node.target {
        Target::SetItem | Target::InPlaceOperator(_) => true,
        Target::Method(name) | Target::Function(name) if name.ends_with('_') && !name.ends_with("__") => true,
        _ => node.keyword("inplace").is_some_and(|flag| flag.kind == ArgKind::Bool(true)),
    };
    node.args.first().filter(|_| in_place).into_iter().chain(node.keyword("out")).collect()
}
