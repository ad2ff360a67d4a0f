//! Which nodes must keep their order although neither reads the other's result. Start at [`Typed::orderings`].

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::Typed;
use super::effects::may_hold_tensors;
use crate::infer::Site;
use crate::ir::meta::{StorageId, TensorType};
use crate::ir::{NodeId, Target};

/// A value that may lie in more blocks than this counts as lying anywhere, which keeps the work linear.
const MOST_BLOCKS: usize = 16;

/// A block of memory, named by the first node that holds it.
pub(crate) type Block = NodeId;

/// The blocks that each node's value may lie in.
pub(crate) struct Memory {
    /// By node id. `None` for anywhere.
    blocks: Vec<Option<SmallVec<[Block; 2]>>>,
}

impl Memory {
    /// A result whose storage inference does not know may be new, or a view of what its call may alias.
    pub(crate) fn of(typed: Typed<'_>) -> Memory {
        let mut memory = Memory {
            blocks: vec![Some(SmallVec::new()); typed.graph.id_bound()],
        };
        let (mut holders, mut attributes) = (
            FxHashMap::<StorageId, NodeId>::default(),
            FxHashMap::default(),
        );
        for site in typed.sites().filter(|site| may_hold_tensors(site.value())) {
            let storage = site.value().as_tensor().and_then(TensorType::storage);
            let holder = storage.map(|storage| *holders.entry(storage).or_insert(site.id));
            let sources: SmallVec<[NodeId; 4]> = match (&site.node().target, holder) {
                (Target::Attribute(path), _) => {
                    [*attributes.entry(path).or_insert(site.id)][..].into()
                }
                (_, Some(holder)) if holder != site.id => [holder][..].into(),
                (Target::GetItem, Some(_)) => {
                    // The item of a split is a view that the tuple has brought along.
                    let mut viewed = site.operands().flat_map(|tuple| tuple.aliased_operands());
                    viewed
                        .find(|&id| {
                            typed
                                .site(id)
                                .value()
                                .as_tensor()
                                .is_some_and(|own| own.storage().is_none())
                        })
                        .into_iter()
                        .collect()
                }
                (_, Some(_)) => SmallVec::new(),
                (_, None) => site.aliased_operands(),
            };
            let is_view = holder.is_some_and(|holder| holder != site.id);
            let mut own = Some(SmallVec::from_iter((!is_view).then_some(site.id)));
            for source in sources {
                own = own.zip(memory.blocks[source.index()].as_ref()).and_then(
                    |(mut own, theirs)| {
                        own.extend(theirs.iter().copied());
                        own.sort_unstable();
                        own.dedup();
                        (own.len() <= MOST_BLOCKS).then_some(own)
                    },
                );
            }
            memory.blocks[site.id.index()] = own;
        }
        memory
    }

    /// `None` if the value may lie anywhere.
    pub(crate) fn blocks(&self, id: NodeId) -> Option<&[Block]> {
        self.blocks[id.index()].as_deref()
    }

    pub(crate) fn set_of(&self, nodes: impl Iterator<Item = NodeId>) -> FxHashSet<Block> {
        nodes
            .filter_map(|id| self.blocks(id))
            .flatten()
            .copied()
            .collect()
    }

    pub(crate) fn overlaps(&self, id: NodeId, set: &FxHashSet<Block>) -> bool {
        self.blocks(id)
            .is_none_or(|blocks| blocks.iter().any(|block| set.contains(block)))
    }
}

impl Site<'_> {
    /// The operands that the result may be a view of, for all that the call's schema says.
    fn aliased_operands(&self) -> SmallVec<[NodeId; 4]> {
        let mut operands = SmallVec::new();
        match self
            .operator
            .filter(|operator| self.higher_order().is_none() && !operator.hides_effects())
        {
            Some(operator) => {
                let aliased = operator.aliased().filter_map(|index| self.at(index));
                aliased
                    .for_each(|arg| arg.for_each_leaf(&mut |leaf| operands.extend(leaf.as_node())));
            }
            None if matches!(self.node().target, Target::Operator(_)) => {}
            None => operands.extend(self.operands().map(|operand| operand.id)),
        }
        operands
    }

    /// The operands whose elements the call reads. A view reads none.
    pub(crate) fn read_operands(&self) -> impl Iterator<Item = NodeId> {
        let storage = |site: Site<'_>| site.value().as_tensor()?.storage();
        let own = storage(*self).filter(|_| self.effects().writes.is_empty());
        self.operands()
            .filter(move |&operand| own.is_none() || storage(operand) != own)
            .map(|operand| operand.id)
    }
}

/// Something that a call can change for the calls after it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum State {
    Block(Block),
    /// Each use of a block reads this, and a use of memory that may lie anywhere changes it.
    AllMemory,
    Generator,
    Outside,
    Mode,
}

/// Two nodes that keep their order.
#[derive(Clone, Copy)]
pub(crate) struct Ordered {
    pub(crate) earlier: NodeId,
    pub(crate) later: NodeId,
    /// Whether the earlier one changes what the later one uses. If not, the later one changes what the earlier one read.
    pub(crate) follows_change: bool,
}

impl Typed<'_> {
    /// Enough pairs that any order which keeps them, and has each operand before its readers, computes the same.
    pub(crate) fn orderings(self) -> Vec<Ordered> {
        let calls = Vec::from_iter(self.sites().map(|site| (site, site.effects())));
        let memory = calls
            .iter()
            .any(|(_, effects)| !effects.writes.is_empty())
            .then(|| Memory::of(self));
        // By state: the node that last changed it, and those that have read it since.
        let mut uses = FxHashMap::<State, (Option<NodeId>, Vec<NodeId>)>::default();
        let mut pairs = Vec::new();
        for (site, effects) in calls {
            let mut touched: SmallVec<[(State, bool); 8]> = SmallVec::new();
            if let Some(memory) = &memory {
                let written = effects.writes.iter().map(|&id| (id, true));
                for (id, changes) in site.read_operands().map(|id| (id, false)).chain(written) {
                    let blocks = memory.blocks(id);
                    touched.extend(
                        blocks
                            .into_iter()
                            .flatten()
                            .map(|&block| (State::Block(block), changes)),
                    );
                    touched.push((State::AllMemory, blocks.is_none()));
                }
            }
            touched.extend(effects.draws.then_some((State::Generator, true)));
            touched.extend(effects.acts_outside.then_some((State::Outside, true)));
            touched.extend(
                site.node()
                    .target
                    .is_call()
                    .then_some((State::Mode, effects.switches_mode)),
            );

            let later = site.id;
            for (state, changes) in touched {
                let (writer, readers) = uses.entry(state).or_default();
                let pair = |earlier, follows_change| Ordered {
                    earlier,
                    later,
                    follows_change,
                };
                pairs.extend(
                    writer
                        .filter(|&writer| writer != later)
                        .map(|writer| pair(writer, true)),
                );
                if changes {
                    pairs.extend(
                        readers
                            .drain(..)
                            .filter(|&reader| reader != later)
                            .map(|reader| pair(reader, false)),
                    );
                    *writer = Some(later);
                } else if readers.last() != Some(&later) {
                    readers.push(later);
                }
            }
        }
        pairs
    }
}
