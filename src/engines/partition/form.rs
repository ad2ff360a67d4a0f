//! What regions with the same calls on the same types have in common, worked out once for a graph.

use std::sync::{Arc, OnceLock};

use super::numbering::{self, Order};
use super::{Canonical, Unhashed, pattern_hash, shape_hash, strict_hash};
use crate::infer::Typed;
use crate::ir::fingerprint::{ByFingerprint, Fingerprint};
use crate::ir::meta::StorageId;
use crate::ir::{NodeId, OrderedMap};

#[derive(Debug)]
pub(super) struct Form {
    pub(super) canonical: Canonical,
    pub(super) hashes: Result<(String, String), Unhashed>,
    order: Order,
    /// Worked out on first use: a sweep needs few of them.
    strict_hash: OnceLock<String>,
}

impl Form {
    fn new(typed: &Typed<'_>, nodes: &[NodeId]) -> Arc<Form> {
        let canonical = Canonical::new(typed, nodes);
        let order = numbering::order(&canonical.graph);
        let hashes = || {
            Ok((
                pattern_hash::hash(&canonical.graph, &order),
                shape_hash::hash(&canonical),
            ))
        };
        let hashes = canonical.unhashed.map_or_else(hashes, Err);
        Arc::new(Form {
            canonical,
            hashes,
            order,
            strict_hash: OnceLock::new(),
        })
    }

    pub(super) fn strict_hash(&self) -> &str {
        self.strict_hash
            .get_or_init(|| strict_hash::hash(&self.canonical, &self.order))
    }
}

/// The forms of one graph's regions.
pub(super) struct Forms<'a> {
    typed: Typed<'a>,
    known: ByFingerprint<Arc<Form>>,
    region: Fingerprint,
    /// By node id: the first node of the latest region that has or reads it, and its number there.
    numbers: Vec<Option<(NodeId, usize)>>,
}

impl<'a> Forms<'a> {
    pub(super) fn new(typed: Typed<'a>) -> Self {
        Forms {
            typed,
            known: Default::default(),
            region: Default::default(),
            numbers: vec![None; typed.graph.id_bound()],
        }
    }

    pub(super) fn of(&mut self, nodes: &[NodeId]) -> Arc<Form> {
        if self.describe(nodes).is_none() {
            return Form::new(&self.typed, nodes);
        }
        if let Some(known) = self.known.get(self.region.words()) {
            return known.clone();
        }
        let form = Form::new(&self.typed, nodes);
        self.known.insert(self.region.words().into(), form.clone());
        form
    }

    /// Takes down all that [`Canonical::new`] reads: the calls, their types and wiring, and which results leave.
    fn describe(&mut self, nodes: &[NodeId]) -> Option<()> {
        let Forms {
            typed,
            region,
            numbers,
            ..
        } = self;
        let (own, mut count, mut storages) = (
            nodes[0],
            nodes.len(),
            OrderedMap::<StorageId, ()>::default(),
        );
        nodes
            .iter()
            .enumerate()
            .for_each(|(number, id)| numbers[id.index()] = Some((own, number)));
        let add_value = |region: &mut Fingerprint, id: NodeId| {
            let claim = typed.graph[id].claim().as_tensor();
            let value = typed.inference.value(id);
            let printed =
                claim.filter(|claim| value.as_tensor().is_some_and(|ty| ty.shape == claim.shape));
            region.add_dims(printed.and_then(|claim| claim.strides.as_deref()));
            region.add_type(value)
        };
        region.clear();
        region.add(count);
        for &id in nodes {
            let (node, site) = (&typed.graph[id], typed.site(id));
            let is_inside = |user: &NodeId| {
                numbers[user.index()]
                    .is_some_and(|(region, number)| region == own && number < nodes.len())
            };
            region.add((
                typed.users()[id.index()].iter().all(is_inside),
                site.writes(),
            ));
            match site
                .operator
                .filter(|operator| node.target.overload() == Some(operator.name))
            {
                Some(operator) => region.add((true, std::ptr::from_ref(operator).addr())),
                None => region.add((false, &node.target)),
            }
            add_value(region, id)?;
            region.add_arguments(node, &mut |region, operand| {
                if let Some((_, number)) =
                    numbers[operand.index()].filter(|&(region, _)| region == own)
                {
                    region.add(number);
                    return Some(());
                }
                numbers[operand.index()] = Some((own, count));
                region.add(count);
                count += 1;
                let storage = typed
                    .inference
                    .value(operand)
                    .as_tensor()
                    .and_then(|ty| ty.storage());
                region.add(storage.map(|storage| storages.insert_full(storage, ()).0));
                add_value(region, operand)
            })?;
        }
        Some(())
    }
}
