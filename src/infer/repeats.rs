//! The calls of a graph that have been inferred without a remark. A model repeats its layers, and a call with the same
//! operator, literals, operand types and annotation needs neither its rule nor its checks again.

use std::sync::Arc;

use smallvec::SmallVec;

use super::Inference;
use super::storage::Storages;
use crate::ir::fingerprint::{ByFingerprint, Fingerprint};
use crate::ir::meta::{Storage, StorageId, Value};
use crate::ir::{Annotation, Node, NodeId};
use crate::ops::Operator;

/// A call with more distinct storages, such as a long `cat`, is not looked up.
const STORAGES: usize = 16;

#[derive(Debug, Default)]
pub(super) struct Repeats {
    results: ByFingerprint<Known>,
    types: Types,
    /// The call that was looked up last, and the distinct storages of its operands.
    call: Fingerprint,
    storages: SmallVec<[StorageId; STORAGES]>,
}

#[derive(Debug)]
struct Known {
    /// Its storages are numbered by their places among the operands', and then the new ones follow.
    value: Value,
    ty: Option<u32>,
    new_storages: u32,
    /// The fingerprint has its address, which no other annotation may get.
    _annotation: Option<Arc<Annotation>>,
}

/// A number for each distinct type.
#[derive(Debug, Default)]
struct Types {
    numbers: ByFingerprint<u32>,
    /// By node id, once it has been asked for.
    of_nodes: Vec<Option<u32>>,
    scratch: Fingerprint,
}

/// What a lookup finds.
#[allow(
    clippy::large_enum_variant,
    reason = "a box would be an allocation for each node"
)]
pub(super) enum Lookup {
    Seen(Value),
    /// [`Repeats::remember`] may follow.
    New,
    Unusual,
}

impl Types {
    fn number(&mut self, value: &Value) -> Option<u32> {
        self.scratch.clear();
        self.scratch.add_type(value)?;
        let (words, next) = (self.scratch.words(), self.numbers.len() as u32);
        self.numbers
            .get(words)
            .copied()
            .or_else(|| self.numbers.insert(words.into(), next).or(Some(next)))
    }

    fn of_node(&mut self, id: NodeId, value: &Value) -> Option<u32> {
        if self.of_nodes[id.index()].is_none() {
            self.of_nodes[id.index()] = self.number(value);
        }
        self.of_nodes[id.index()]
    }
}

fn renumber(value: &mut Value, new: impl Fn(StorageId) -> StorageId) {
    value.for_each_tensor(&mut |tensor| {
        if let Storage::Known { id, .. } = &mut tensor.storage {
            *id = new(*id);
        }
    });
}

impl Repeats {
    /// Comes before each visit of a node, which in a graph that is being edited may not be the first.
    pub(super) fn begin(&mut self, id: NodeId, id_bound: usize) {
        self.types.of_nodes.resize(id_bound, None);
        self.types.of_nodes[id.index()] = None;
    }

    pub(super) fn look_up(
        &mut self,
        (id, node): (NodeId, &Node),
        operator: &'static Operator,
        inference: &Inference,
        storages: &mut Storages,
    ) -> Lookup {
        if self.describe(node, operator, inference).is_none() {
            return Lookup::Unusual;
        }
        let Some(known) = self.results.get(self.call.words()) else {
            return Lookup::New;
        };
        let (mut value, given) = (known.value.clone(), &self.storages);
        let first_new = storages.reserve(known.new_storages);
        renumber(&mut value, |StorageId(place)| {
            match place.checked_sub(given.len() as u32) {
                Some(later) => StorageId(first_new.0.wrapping_add(later)),
                None => given[place as usize],
            }
        });
        self.types.of_nodes[id.index()] = known.ty;
        Lookup::Seen(value)
    }

    /// Keeps the result of the call that was just found to be new. Its own storages are `first_new` and those after it.
    pub(super) fn remember(
        &mut self,
        (id, node): (NodeId, &Node),
        result: &Value,
        first_new: StorageId,
        new_storages: u32,
    ) {
        let (mut value, given) = (result.clone(), &self.storages);
        renumber(&mut value, |storage| {
            let later = || {
                storage
                    .0
                    .wrapping_sub(first_new.0)
                    .wrapping_add(given.len() as u32)
            };
            StorageId(
                given
                    .iter()
                    .position(|&own| own == storage)
                    .map_or_else(later, |place| place as u32),
            )
        });
        let known = Known {
            value,
            ty: self.types.of_node(id, result),
            new_storages,
            _annotation: node.annotation.clone(),
        };
        self.results.insert(self.call.words().into(), known);
    }

    fn describe(
        &mut self,
        node: &Node,
        operator: &'static Operator,
        inference: &Inference,
    ) -> Option<()> {
        let Repeats {
            call,
            storages,
            types,
            ..
        } = self;
        call.clear();
        storages.clear();
        call.add((
            std::ptr::from_ref(operator).addr(),
            node.annotation
                .as_ref()
                .map_or(0, |own| Arc::as_ptr(own).addr()),
        ));
        call.add_arguments(node, &mut |call, operand| {
            let (value, _) = inference
                .entry(operand)
                .filter(|(value, _)| !matches!(value, Value::Tuple(_)))?;
            call.add(types.of_node(operand, value)?);
            if let Some(storage) = value.as_tensor().and_then(|tensor| tensor.storage()) {
                let place = storages.iter().position(|&own| own == storage);
                call.add(place.unwrap_or(storages.len()));
                storages.extend(place.is_none().then_some(storage));
            }
            (storages.len() < STORAGES).then_some(())
        })
    }
}
