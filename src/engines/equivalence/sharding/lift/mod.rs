//! Says of each value of each rank which part of a whole tensor it is. Start at [`Lifter::of`].
//!
//! The whole tensors are nodes of one graph in which equal calls are one node, so ranks that do their shares of one
//! computation meet in it, and the graph that they make reads like the single one.
//!
//! Invariant: a form is exact. Where no fact applies, the call is made on the rank's own elements, which are cut out of
//! the whole tensors. So a guess can lose a proof, and never make one.

mod joining;
mod ladder;
mod lookup;
mod mapped;
mod marks;
mod placed;
mod sums;
mod views;

use std::collections::hash_map::Entry;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use self::ladder::Ladder;
use self::sums::{Share, Term};
use super::facts::mapping;
use super::joined::Joined;
use super::region::{Axis, extents};
use super::tape::{Tape, resized};
use crate::ir::meta::Value;
use crate::ir::{NodeId, Target};

/// Elements of a node of the whole graph.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Part {
    pub(super) node: NodeId,
    pub(super) axes: Vec<Axis>,
}

#[derive(Clone, Debug)]
enum Form {
    /// One term, unless some are partial.
    Sum(Vec<Term>),
    Items(Vec<Form>),
    /// It is no tensor of fixed sizes, or nothing relates it to other ranks.
    Own,
}

/// Something that ranks seldom mean to do. The nodes are those of the joined graph.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Remark {
    /// `reader` takes a partial result, which `source` began, as if it were whole. No reader means the `return`.
    ReadsPartial {
        reader: Option<NodeId>,
        value: NodeId,
        source: NodeId,
    },
    /// `adder` puts a whole tensor on top of each rank's partial sum, which a collective then sums, or which none does.
    AddsWhole {
        adder: NodeId,
        addend: NodeId,
        source: NodeId,
        collective: Option<NodeId>,
    },
    SumsWhole {
        collective: NodeId,
        value: NodeId,
    },
    /// A mask keeps a range of `indices` that is not as long as the rank's part of a table.
    Miscounts {
        reader: NodeId,
        indices: NodeId,
        range: std::ops::Range<i64>,
        rows: i64,
    },
    /// A `cat` puts one shard beside itself.
    Repeats {
        cat: NodeId,
        value: NodeId,
    },
    /// Two operands hold different indices of a dimension that runs through both.
    Misaligned {
        reader: NodeId,
        operands: [NodeId; 2],
        ranges: [std::ops::Range<i64>; 2],
        dim: usize,
    },
}

pub(super) struct Lifter<'j> {
    pub(super) joined: &'j mut Joined,
    pub(super) whole: Tape,
    forms: Vec<Option<Form>>,
    /// For a node of the joined graph: the node of the whole one that has just its value.
    locals: FxHashMap<NodeId, NodeId>,
    /// The node at hand.
    current: NodeId,
    depth: usize,
    trails: IndexSet<Vec<i64>, FxBuildHasher>,
    ladders: FxHashMap<NodeId, Option<Ladder>>,
    /// The shapes of the single graph, which choose among the readings of a reshape.
    shapes: FxHashSet<Vec<i64>>,
    /// The whole tensors in which an exchange has left the rank's number in a place of its own.
    exchanged: FxHashSet<NodeId>,
    /// The indices that the single graph looks up with no mask, each with the size of its table.
    bare_lookups: FxHashSet<(NodeId, i64)>,
    /// For the rows of a masked lookup: how many the whole table has.
    extents: FxHashMap<std::ops::Range<i64>, i64>,
    /// Whether the ranks take a maximum together, as a softmax over sharded classes does. Losses are then spelt out as they do.
    shards_classes: bool,
    /// The single graph's draws, by their places.
    pub(super) draws: FxHashMap<usize, NodeId>,
    /// For a rank's draw: the tensor that it masks.
    masked: FxHashMap<NodeId, NodeId>,
    /// For the single graph and for the ranks: the node of the joined graph that first gave each whole one.
    pub(super) sources: [FxHashMap<NodeId, NodeId>; 2],
    pub(super) remarks: Vec<Remark>,
    /// The nodes at which a rank's value could no longer be related to the others'.
    pub(super) unrelated: Vec<NodeId>,
    /// A rank's draw that is no part of one of the single graph.
    pub(super) stray_draw: Option<NodeId>,
    pub(super) assumes_indices: bool,
}

impl<'j> Lifter<'j> {
    /// The nodes come in order, and those of the single graph first. `None` if there are none.
    pub(super) fn of(joined: &'j mut Joined, nodes: &[NodeId]) -> Option<Lifter<'j>> {
        joined.find_shares(nodes);
        let mut lifter = Lifter {
            current: *nodes.first()?,
            masked: masked(joined, nodes),
            shards_classes: (joined.reductions.keys())
                .any(|&id| joined.tape.packet(id) == "aten.maximum"),
            extents: FxHashMap::default(),
            joined,
            whole: Tape::new(true),
            forms: Vec::new(),
            locals: FxHashMap::default(),
            depth: 0,
            trails: IndexSet::default(),
            ladders: FxHashMap::default(),
            shapes: FxHashSet::default(),
            exchanged: FxHashSet::default(),
            bare_lookups: FxHashSet::default(),
            draws: FxHashMap::default(),
            sources: Default::default(),
            remarks: Vec::new(),
            unrelated: Vec::new(),
            stray_draw: None,
            assumes_indices: false,
        };
        lifter.lift(nodes);
        Some(lifter)
    }

    /// The node of the whole graph that has just the value of a result.
    pub(super) fn result_of(&mut self, id: NodeId) -> NodeId {
        self.whole.name = self.joined.tape.graph[id].name.clone();
        let node = self.local(id);
        self.credit(vec![node], id);
        node
    }

    /// Makes a node of the joined graph the source of these whole ones and of their operands, unless they have one.
    fn credit(&mut self, mut made: Vec<NodeId>, id: NodeId) {
        let side = usize::from(self.joined.origin(id).is_none_or(|at| at.rank.is_some()));
        while let Some(node) = made.pop() {
            if let Entry::Vacant(source) = self.sources[side].entry(node) {
                source.insert(id);
                made.extend(self.whole.graph[node].operands());
            }
        }
    }

    fn lift(&mut self, nodes: &[NodeId]) {
        for &id in nodes {
            let (at, name) = (
                self.joined.origin(id).cloned(),
                self.joined.tape.graph[id].name.clone(),
            );
            let is_single = at
                .as_ref()
                .map_or(self.joined.tape.graph[id].target == Target::Input, |at| {
                    at.rank.is_none()
                });
            self.joined.enter(at, &name);
            (self.whole.name, self.current) = (name, id);
            let form = self.form(id);
            if is_single {
                self.shapes.extend(self.joined.tape.sizes(id));
            }
            let mut made = Vec::new();
            if let Form::Sum(terms) = &form {
                made.extend(terms.iter().map(|term| term.part.node));
            }
            made.extend(self.locals.get(&id));
            self.credit(made, id);
        }
    }

    fn known(&self, id: NodeId) -> Option<&Form> {
        self.forms.get(id.index())?.as_ref()
    }

    fn set(&mut self, id: NodeId, form: Form) {
        self.forms
            .resize(self.forms.len().max(id.index() + 1), None);
        self.forms[id.index()] = Some(form);
    }

    /// Only the nodes of definitions are ever asked for before their turn, so this recurses little.
    fn form(&mut self, id: NodeId) -> Form {
        if let Some(form) = self.known(id) {
            return form.clone();
        }
        for operand in self.joined.tape.graph[id].operands() {
            if self.known(operand).is_none() {
                self.form(operand);
            }
        }
        let form = self.related(id).unwrap_or_else(|| self.literal_form(id));
        self.set(id, form.clone());
        if self.joined.origin(id).is_some_and(|at| at.rank.is_none()) {
            self.note_lookup(id);
        }
        form
    }

    fn related(&mut self, id: NodeId) -> Option<Form> {
        let tape = &self.joined.tape;
        let (node, packet) = (&tape.graph[id], tape.packet(id));
        if node.target == Target::GetItem {
            let index = usize::try_from(node.args.get(1)?.as_int()?).ok()?;
            let Form::Items(items) = self.known(node.args[0].as_node()?)? else {
                return None;
            };
            return items
                .get(index)
                .filter(|item| !matches!(item, Form::Own))
                .cloned();
        }
        if let Some(&ordinal) = self.joined.draws.get(&id) {
            return self.drawn(id, ordinal);
        }
        let is_fixed = |id: NodeId| tape.sizes(id).is_some_and(|shape| !shape.contains(&0));
        let is_tuple = matches!(tape.value(id), Value::Tuple(_));
        let operands = node.operands();
        if operands
            .iter()
            .any(|&it| tape.sizes(it).is_some() && !is_fixed(it))
            && is_fixed(id)
        {
            return self.empty_sum(id);
        }
        ((is_fixed(id) || is_tuple) && operands.iter().all(|&it| is_fixed(it))).then_some(())?;
        let special = match packet {
            "aten.full" => self.filled(id),
            "aten.cat" => self.concatenated(id),
            "aten.slice" | "aten.reshape" | "aten.permute" | "aten.unsqueeze" | "aten.expand" => {
                self.viewed(id)
            }
            "aten.add" | "aten.sub" | "aten.maximum" | "aten.minimum" => self.combined(id),
            "aten.where" => self.masked_lookup(id),
            "aten.mul" | "aten.div" => self.rescaled(id).or_else(|| self.masked_lookup(id)),
            "aten.mean" => self.averaged(id),
            "aten.arange" | "prims.iota" => self.counted(id),
            "aten.embedding_dense_backward" => self.masked_rows(id),
            "aten.index_put" => self.marked(id),
            "aten._log_softmax_backward_data" if self.shards_classes => self.entropy_gradient(id),
            _ => None,
        };
        special.or_else(|| self.by_facts(id))
    }

    /// By the operator's mapping, or else by its definition, or else with the dimensions cut out that stand in the way.
    fn by_facts(&mut self, id: NodeId) -> Option<Form> {
        /// Definitions call others, and may call their own operator with simpler arguments.
        const DEEPEST: usize = 8;
        let mut mapping = mapping(self.joined.tape.site(id));
        if let Some(mapping) = &mut mapping {
            mapping.linear.extend(self.linear_branch(id));
            if let Some(form) = self.mapped(id, mapping, mapping.is_pointwise) {
                return Some(form);
            }
        }
        let operands = self.joined.tape.graph[id].operands();
        let is_loss = self.shards_classes && self.joined.tape.packet(id) == "aten.nll_loss_forward";
        if (is_loss || !operands.iter().all(|&it| self.is_whole(it)))
            && self.depth < DEEPEST
            && let Some(results) = self.joined.defined(id)
        {
            self.depth += 1;
            let mut forms = Vec::from_iter(
                results
                    .into_iter()
                    .map(|it| it.map_or(Form::Own, |it| self.form(it))),
            );
            self.depth -= 1;
            return match self.joined.tape.value(id) {
                Value::Tuple(_) => Some(Form::Items(forms)),
                _ => forms.pop().filter(|form| !matches!(form, Form::Own)),
            };
        }
        self.mapped(id, &mapping?, true)
    }

    fn is_whole(&self, id: NodeId) -> bool {
        match self.known(id) {
            Some(Form::Sum(terms)) => terms
                .iter()
                .all(|it| it.share.is_none() && it.part.axes.iter().all(Axis::is_whole)),
            Some(Form::Items(_)) => false,
            _ => true,
        }
    }

    fn literal_form(&mut self, id: NodeId) -> Form {
        let tape = &self.joined.tape;
        if !tape.graph[id]
            .operands()
            .into_iter()
            .all(|it| self.is_whole(it))
            && tape.graph[id].target != Target::GetItem
        {
            self.unrelated.push(self.current);
        }
        for operand in self.joined.tape.graph[id].operands() {
            self.note_partial(Some(self.current), operand);
        }
        let node = self.literal(id);
        match self.whole.sizes(node) {
            Some(shape) => Part {
                node,
                axes: shape.into_iter().map(Axis::whole).collect(),
            }
            .into(),
            None => Form::Own,
        }
    }

    /// The node of the whole graph that has just this value.
    fn local(&mut self, id: NodeId) -> NodeId {
        match self.cut_out(id) {
            Some(node) => node,
            None => self.literal(id),
        }
    }

    /// `None` if the value has to be computed from its operands.
    fn cut_out(&mut self, id: NodeId) -> Option<NodeId> {
        if let Some(&node) = self.locals.get(&id) {
            return Some(node);
        }
        let part = self.unscaled(id)?;
        let node = self.exact(part).node;
        self.locals.insert(id, node);
        Some(node)
    }

    /// Makes the very call, on the rank's own operands.
    fn literal(&mut self, id: NodeId) -> NodeId {
        let mut pending = vec![id];
        while let Some(&next) = pending.last() {
            let waiting = pending.len();
            for operand in self.joined.tape.graph[next].operands() {
                pending.extend(self.cut_out(operand).is_none().then_some(operand));
            }
            if pending.len() == waiting {
                let site = self.joined.tape.site(next);
                let (mut node, value) = (site.node().clone(), site.value().clone());
                node.map_operands(|operand| self.locals[&operand]);
                let made = match node.target {
                    Target::Input => self.whole.fresh(node, None, value),
                    _ if self.joined.draws.contains_key(&next) => {
                        self.whole.fresh(node, site.operator, value)
                    }
                    _ => self.whole.push(node, site.operator, value),
                };
                self.locals.insert(next, made);
                pending.pop();
            }
        }
        self.locals[&id]
    }

    fn terms(&mut self, id: NodeId) -> Vec<Term> {
        match self.form(id) {
            Form::Sum(terms) => terms,
            _ => vec![self.settled(id).into()],
        }
    }

    /// The value as a part of a whole tensor, for a reader that can make nothing of a partial result.
    fn settled(&mut self, id: NodeId) -> Part {
        self.form(id);
        if let Some(part) = self.unscaled(id) {
            return part;
        }
        self.note_partial(Some(self.current), id);
        let axes = self
            .joined
            .tape
            .shape(id)
            .into_iter()
            .map(Axis::whole)
            .collect();
        Part {
            node: self.local(id),
            axes,
        }
    }

    fn share_of(&self, id: NodeId) -> Option<&Share> {
        match self.known(id)? {
            Form::Sum(terms) => terms.iter().find_map(|term| term.share.as_ref()),
            _ => None,
        }
    }

    pub(super) fn is_partial_sum(&self, id: NodeId) -> bool {
        matches!(self.known(id), Some(Form::Sum(terms)) if terms.iter().all(|it| it.share.is_some() && it.is_summed()))
    }

    pub(super) fn note_partial(&mut self, reader: Option<NodeId>, value: NodeId) {
        let (Some(share), Some(Form::Sum(terms))) = (self.share_of(value), self.known(value))
        else {
            return;
        };
        let (source, added) = (
            share.source,
            terms.iter().filter_map(|term| term.added).min(),
        );
        self.remarks
            .extend(added.map(|[adder, addend]| Remark::AddsWhole {
                adder,
                addend,
                source,
                collective: None,
            }));
        self.remarks.push(Remark::ReadsPartial {
            reader,
            value,
            source,
        });
    }

    fn filled(&mut self, id: NodeId) -> Option<Form> {
        let tape = &self.joined.tape;
        let (shape, number) = (
            tape.shape(id),
            tape.site(id)
                .at(1)
                .filter(|it| it.as_node().is_none())?
                .clone(),
        );
        let node = self.whole.full(tape.ty(id), &vec![1; shape.len()], number);
        Some(
            Part {
                node,
                axes: shape.into_iter().map(Axis::repeated).collect(),
            }
            .into(),
        )
    }

    /// Ranks that count on from each other hold parts of one range.
    fn counted(&mut self, id: NodeId) -> Option<Form> {
        let own = self.joined.as_range(id)?;
        let all = self.joined.windows.get(&id).unwrap_or(&own).clone();
        let node = self.whole.counting(self.joined.tape.ty(id), all.end);
        let axes = vec![Axis::whole(all.end)];
        Some(self.sliced(Part { node, axes }, 0, own, all).into())
    }

    /// A rank whose shard is empty adds nothing to a sum.
    fn empty_sum(&mut self, id: NodeId) -> Option<Form> {
        let tape = &mut self.joined.tape;
        matches!(
            tape.packet(id),
            "aten.sum" | "aten.mm" | "aten.bmm" | "aten.embedding_dense_backward"
        )
        .then_some(())?;
        let zeros = tape.full(&tape.ty(id).clone(), &tape.shape(id), 0.into());
        self.filled(zeros)
    }

    /// A rank's draw is taken to be its part of the single graph's, and to lie as the tensor that it masks does.
    fn drawn(&mut self, id: NodeId, ordinal: usize) -> Option<Form> {
        let shape = self.joined.tape.shape(id);
        if self.joined.origin(id)?.rank.is_none() {
            let node = self.literal(id);
            self.draws.insert(ordinal, node);
            return Some(
                Part {
                    node,
                    axes: shape.into_iter().map(Axis::whole).collect(),
                }
                .into(),
            );
        }
        let found = self.draws.get(&ordinal).copied().and_then(|node| {
            (self.whole.packet(node) == self.joined.tape.packet(id)).then_some(())?;
            let wanted = self.whole.shape(node);
            if wanted == shape {
                return Some(Part {
                    node,
                    axes: shape.into_iter().map(Axis::whole).collect(),
                });
            }
            let Form::Sum(terms) = self.known(*self.masked.get(&id)?)? else {
                return None;
            };
            let axes = terms
                .iter()
                .map(|term| &term.part.axes)
                .find(|axes| extents(axes) == wanted)?
                .clone();
            axes.iter()
                .all(|axis| axis.repeats == 1)
                .then_some(Part { node, axes })
        });
        if found.is_none() {
            self.stray_draw.get_or_insert(id);
        }
        found.map(Form::from)
    }

    /// A node of the joined graph that stands for this form, and for no call.
    fn standing_for(&mut self, part: Part) -> NodeId {
        let shape = Vec::from_iter(part.axes.iter().map(Axis::len));
        let id = self
            .joined
            .tape
            .input("part", resized(self.whole.ty(part.node), &shape).into());
        self.set(id, part.into());
        id
    }
}

/// For each draw: the first tensor of its shape that it meets, if that comes before it.
fn masked(joined: &Joined, nodes: &[NodeId]) -> FxHashMap<NodeId, NodeId> {
    let mut drawn: FxHashMap<NodeId, NodeId> =
        joined.draws.keys().map(|&draw| (draw, draw)).collect();
    let mut masked = FxHashMap::default();
    for &id in nodes.iter().filter(|_| !joined.draws.is_empty()) {
        let operands = joined.tape.graph[id].operands();
        let Some(draw) = operands
            .iter()
            .find_map(|operand| drawn.get(operand).copied())
        else {
            continue;
        };
        let is_other = |&it: &NodeId| it < draw && joined.tape.sizes(it) == joined.tape.sizes(draw);
        match operands.into_iter().find(is_other) {
            Some(other) => _ = masked.entry(draw).or_insert(other),
            None => _ = drawn.insert(id, draw),
        }
    }
    masked
}

impl From<Part> for Form {
    fn from(part: Part) -> Form {
        Form::Sum(vec![part.into()])
    }
}

impl Form {
    fn as_part(&self) -> Option<&Part> {
        match self {
            Form::Sum(terms)
                if terms.len() == 1 && terms[0].share.is_none() && terms[0].times == 1.0 =>
            {
                Some(&terms[0].part)
            }
            _ => None,
        }
    }
}
