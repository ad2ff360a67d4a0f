//! The pass that turns graphs into steps, and follows each storage from its maker to its last reader.

use std::cell::OnceCell;

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::flops::Counting;
use super::nested::{Body, Branches};
use super::traffic::{Touch, distinct_bytes};
use super::{Access, Block, Cost, Part, Phase, Role, Step};
use crate::analysis::Site;
use crate::analysis::site::{each_tensor, payload, results, spread};
use crate::ir::{Arg, NodeId, Target};
use crate::meta::{StorageId, TensorType, Value};
use crate::ops::Base;
use crate::sym::Dim;

/// The block of each tensor in a node's value, in order.
pub(super) type Held = SmallVec<[usize; 2]>;

/// Stands for the end of the timeline, until that is known.
const END: usize = usize::MAX;

pub(super) struct Walk<'a> {
    pub(super) cost: Cost<'a>,
    pub(super) branches: Branches,
    /// How often the loops around the current graph run it.
    pub(super) rounds: Dim,
    phase: Phase,
    /// The step at which the current phase began.
    start: usize,
    /// By the address of an operator's name.
    habits: FxHashMap<usize, Habits>,
}

#[derive(Clone, Copy)]
struct Habits {
    counting: Counting,
    touch: Touch,
    /// Whether the schema says that the result may be an operand, or a view of one.
    aliases: bool,
    writes: bool,
}

/// The state of one run of one graph.
pub(super) struct Frame<'a, 's> {
    pub(super) part: Part<'a, 's>,
    /// By node id.
    pub(super) held: Vec<Held>,
    storages: FxHashMap<StorageId, usize>,
    attributes: FxHashMap<&'a str, Held>,
    /// For a call whose results are not known: its step, at which those that are taken out of it appear.
    untyped_calls: FxHashMap<NodeId, usize>,
    /// Whether PyTorch printed the types, in which case a line without one makes no tensor.
    annotated: OnceCell<bool>,
    users: OnceCell<Vec<SmallVec<[NodeId; 4]>>>,
}

impl<'a> Walk<'a> {
    pub(super) fn new(branches: Branches) -> Walk<'a> {
        let (cost, habits) = (Cost::default(), FxHashMap::default());
        Walk { cost, branches, rounds: Dim::ONE, phase: Phase::Forward, start: 0, habits }
    }

    pub(super) fn run(forward: Part<'a, '_>, backward: Option<Part<'a, '_>>) -> Cost<'a> {
        let mut walk = Walk::new(Branches::default());
        walk.cost.steps.reserve(forward.graph.len());
        let frame = walk.graph(forward, &mut |_| None);
        walk.cost.by_node = vec![None; forward.graph.id_bound()];
        for (index, step) in
            walk.cost.steps.iter().enumerate().filter(|(_, step)| std::ptr::eq(step.site.graph, forward.graph))
        {
            walk.cost.by_node[step.site.id.index()] = Some(index as u32);
        }
        match backward {
            Some(backward) => walk.backward(&frame, backward),
            None => walk.keep(frame.returned(), Role::Output),
        }
        walk.finish()
    }

    /// A saved result is the backward's input of the same name. The others are the user's, who keeps them.
    fn backward(&mut self, forward: &Frame<'a, '_>, backward: Part<'a, '_>) {
        let graph = forward.part.graph;
        let mut returned: FxHashMap<&str, Vec<NodeId>> = FxHashMap::default();
        for id in results(graph).iter().filter_map(Arg::as_node) {
            returned.entry(graph[id].name()).or_default().push(id);
        }
        (self.phase, self.start) = (Phase::Backward, self.cost.steps.len());
        for block in self.cost.blocks.iter_mut().filter(|block| block.role == Role::Temporary) {
            block.role = Role::Activation;
        }
        for block in forward.returned() {
            self.cost.blocks[block].live.end = self.cost.blocks[block].live.end.max(self.start);
        }
        let mut saved =
            |site: Site<'a>| Some(forward.held[returned.get_mut(site.node().name())?.pop()?.index()].clone());
        let gradients = self.graph(backward, &mut saved).returned();
        self.keep(gradients, Role::Gradient);
        self.keep(
            returned.values().flatten().flat_map(|id| forward.held[id.index()].clone()).collect(),
            Role::Activation,
        );
    }

    /// Lets returned storages live to the end.
    pub(super) fn keep(&mut self, blocks: Held, role: Role) {
        for block in blocks {
            let block = &mut self.cost.blocks[block];
            block.live.end = END;
            block.role = if block.role == Role::Temporary { role } else { block.role };
        }
    }

    pub(super) fn finish(&mut self) -> Cost<'a> {
        let end = self.cost.steps.len();
        self.cost.blocks.iter_mut().for_each(|block| block.live.end = block.live.end.min(end));
        std::mem::take(&mut self.cost)
    }

    /// Walks one graph. `given` supplies the storages of those inputs that have none of their own.
    pub(super) fn graph<'s>(
        &mut self,
        part: Part<'a, 's>,
        given: &mut dyn FnMut(Site<'a>) -> Option<Held>,
    ) -> Frame<'a, 's> {
        let mut frame = Frame {
            part,
            held: vec![Held::new(); part.graph.id_bound()],
            storages: FxHashMap::default(),
            attributes: FxHashMap::default(),
            untyped_calls: FxHashMap::default(),
            annotated: OnceCell::new(),
            users: OnceCell::new(),
        };
        for site in Site::all(part.graph, part.inference) {
            let held = match &site.node().target {
                Target::Output => continue,
                Target::Alias => frame.held_by(site.at(0)),
                Target::Attribute(path) if frame.attributes.contains_key(&**path) => frame.attributes[&**path].clone(),
                Target::Attribute(path) => {
                    let held = self.input(&frame, site);
                    frame.attributes.insert(path, held.clone());
                    held
                }
                target if target.is_input() => given(site).unwrap_or_else(|| self.input(&frame, site)),
                _ => self.call(&mut frame, site),
            };
            let mut blocks = held.iter();
            each_tensor(site.value(), &mut |tensor| {
                frame.storages.extend(tensor.storage().zip(blocks.next().copied()))
            });
            frame.held[site.id.index()] = held;
        }
        frame
    }

    fn input(&mut self, frame: &Frame<'a, '_>, site: Site<'a>) -> Held {
        let is_gradient = self.phase == Phase::Backward && site.node().name().starts_with("tangents");
        let (role, mut held) = (if is_gradient { Role::Gradient } else { Role::Input }, Held::new());
        each_tensor(site.value(), &mut |tensor| held.push(self.block(site, Some(tensor), role, self.start..END)));
        if frame.hides_tensor(site) {
            held.push(self.block(site, None, role, self.start..END));
        }
        held
    }

    pub(super) fn block(
        &mut self,
        maker: Site<'a>,
        tensor: Option<&'a TensorType>,
        role: Role,
        live: std::ops::Range<usize>,
    ) -> usize {
        let bytes = tensor.map_or(Dim::UNKNOWN, |tensor| self.bytes_behind(tensor));
        self.cost.blocks.push(Block { bytes, maker, tensor, role, live, last_reader: None, phase: self.phase });
        self.cost.blocks.len() - 1
    }

    fn bytes_behind(&mut self, tensor: &TensorType) -> Dim {
        self.cost.estimated |= tensor.strides().is_none();
        let count = tensor.numel();
        // For a dense tensor the two agree, and the count makes the plainer formula.
        let is_count = tensor.strides().is_none() || (count.as_int().is_none() && tensor.is_dense().is_yes());
        (if is_count { count } else { tensor.extent() }) * tensor.dtype.item_size()
    }

    fn habits(&mut self, site: Site<'_>) -> Habits {
        let Some(operator) = site.operator else {
            let writes = matches!(site.node().target, Target::InPlaceOperator(_) | Target::SetItem);
            return Habits {
                counting: Counting::of_other(site),
                touch: Touch::of_other(site),
                aliases: writes,
                writes,
            };
        };
        *self.habits.entry(operator.name.as_ptr().addr()).or_insert_with(|| {
            let (schema, stem) = (&operator.schema, site.stem());
            let marked = schema.text.rsplit_once(") -> ").is_some_and(|(_, results)| results.contains("(a"));
            Habits {
                counting: Counting::of(operator, stem),
                touch: Touch::of(operator, stem),
                aliases: marked || matches!(stem, "_unsafe_view" | "wait_tensor" | "_wrap_tensor_autograd" | "irecv"),
                writes: schema.parameters.iter().any(|parameter| parameter.ty.written),
            }
        })
    }

    fn call(&mut self, frame: &mut Frame<'a, '_>, site: Site<'a>) -> Held {
        let first = self.cost.steps.len();
        let mut habits = self.habits(site);
        let nested = Body::of(site).and_then(|body| self.nested(frame, site, body));
        let (step, first_block) = (self.cost.steps.len(), self.cost.blocks.len());
        let (flops, held) = match nested {
            Some(outcome) => {
                habits.touch = Touch::Nothing;
                outcome
            }
            None => (habits.counting.flops(site), None),
        };
        let held = held.or_else(|| self.taken_out(frame, site)).unwrap_or_else(|| self.results(frame, site, habits));
        let is_view = !habits.writes
            && held.iter().all(|&block| block < first_block || self.cost.blocks[block].live.start < step)
            && (!held.is_empty() || site.node().target == Target::GetItem);
        let start = self.cost.accesses.len();
        self.read_operands(frame, site, if is_view { Touch::Nothing } else { habits.touch });
        if !is_view {
            self.write_results(frame, site, &held, habits);
        }
        let accesses = start..self.cost.accesses.len();
        self.cost.steps.push(Step {
            site,
            scope: frame.part.scopes.of(site.id).clone(),
            phase: self.phase,
            flops: flops.map(|flops| flops * self.rounds),
            bytes_moved: self.cost.accesses[accesses.clone()].iter().map(|access| access.bytes).sum::<Dim>()
                * self.rounds,
            rounds: self.rounds,
            first,
            accesses,
        });
        held
    }

    /// The storages of an item of a tuple, or `None` if the node is not that.
    fn taken_out(&mut self, frame: &mut Frame<'a, '_>, site: Site<'a>) -> Option<Held> {
        let [tuple, index] = &site.node().args[..] else { return None };
        let tuple = tuple.as_node().filter(|_| site.node().target == Target::GetItem)?;
        let items: &[Value] = match site.inference.value(tuple) {
            Value::Tuple(items) => items,
            _ if frame.untyped_calls.contains_key(&tuple) => &[],
            _ => return None,
        };
        let index = index
            .as_int()
            .and_then(|index| usize::try_from(if index < 0 { index + items.len() as i64 } else { index }).ok());
        let Some(index) = index.filter(|&index| items.get(index).is_some_and(Value::is_known)) else {
            // Only now is it seen what the call made.
            let (made, mut held) = (*frame.untyped_calls.get(&tuple)?, Held::new());
            let maker = self.cost.steps[made].site;
            each_tensor(site.value(), &mut |tensor| {
                held.push(self.block(maker, Some(tensor), Role::Temporary, made..made + 1))
            });
            if frame.hides_tensor(site) {
                held.push(self.block(maker, None, Role::Temporary, made..made + 1));
            }
            let written: Dim = held.iter().map(|&block| self.cost.blocks[block].bytes).sum();
            let step = &mut self.cost.steps[made];
            step.bytes_moved = step.bytes_moved + written * step.rounds;
            frame.held[tuple.index()].extend(held.iter().copied());
            return Some(held);
        };
        // Most tuples are flat, and a long one must not be counted through for each of its items.
        let all = &frame.held[tuple.index()];
        let count = |items: &[Value]| {
            let mut count = 0;
            items.iter().for_each(|item| each_tensor(item, &mut |_| count += 1));
            count
        };
        let is_flat = all.len() == items.len() && items.len() > 16;
        let start = if is_flat { index } else { count(&items[..index]) };
        let held = Held::from_slice(all.get(start..start + count(&items[index..=index]))?);
        // The item's annotation has the dump's own name for a size that depends on data.
        if let (&[block], Some(tensor)) = (&held[..], site.value().as_tensor())
            && self.cost.blocks[block].maker.key() == (site.key().0, tuple)
            && self.cost.blocks[block].bytes.as_int().is_none()
        {
            self.refine(block, tensor);
        }
        Some(held)
    }

    fn refine(&mut self, block: usize, tensor: &'a TensorType) {
        (self.cost.blocks[block].bytes, self.cost.blocks[block].tensor) = (self.bytes_behind(tensor), Some(tensor));
        let Some(step) = self.cost.steps.get_mut(self.cost.blocks[block].live.start) else { return };
        let accesses = &mut self.cost.accesses[step.accesses.clone()];
        if let Some(write) = accesses.iter_mut().find(|access| access.block == block && access.writes) {
            write.bytes = payload(tensor);
            step.bytes_moved = accesses.iter().map(|access| access.bytes).sum::<Dim>() * step.rounds;
        }
    }

    /// The storages of a call's results: new ones, unless inference or the schema says whose they are.
    fn results(&mut self, frame: &mut Frame<'a, '_>, site: Site<'a>, habits: Habits) -> Held {
        let step = self.cost.steps.len();
        let source = || site.arg("out").or(site.at(0)).filter(|_| habits.aliases);
        let mut held = Held::new();
        each_tensor(site.value(), &mut |tensor| {
            let shared = match tensor.storage() {
                Some(storage) => frame.storages.get(&storage).copied(),
                None => source().and_then(|source| {
                    let source = spread(source).get(held.len()).unwrap_or(source);
                    let may_copy = site.operator.is_some_and(|operator| {
                        operator.has_tag("maybe_aliasing_or_mutating")
                            || matches!(site.stem(), "reshape" | "contiguous" | "to")
                    });
                    self.cost.estimated |= may_copy;
                    // Code asks for `contiguous` where it expects a copy, and for `reshape` where it expects none.
                    let is_converted = site
                        .value_of(source)
                        .as_tensor()
                        .is_some_and(|own| (own.dtype, own.device) != (tensor.dtype, tensor.device));
                    let copies = may_copy && (is_converted || site.stem() == "contiguous");
                    frame.held_by(Some(source)).first().copied().filter(|_| !copies)
                }),
            };
            self.cost.estimated |=
                site.operator.is_none() && site.higher_order().is_none() && tensor.storage().is_none();
            let block = shared.unwrap_or_else(|| self.block(site, Some(tensor), Role::Temporary, step..step + 1));
            frame.storages.extend(tensor.storage().map(|storage| (storage, block)));
            held.push(block);
        });
        // A constant is often printed without a type, which its copy then shows.
        if let (Some(tensor), &[constant]) = (site.value().as_tensor(), &frame.held_by(site.at(0))[..])
            && self.cost.blocks[constant].tensor.is_none()
            && site.stem().starts_with("lift_fresh")
        {
            self.refine(constant, tensor);
        }
        match site.value() {
            Value::Unknown if source().is_some() => frame.held_by(source()),
            Value::Unknown if frame.hides_tensor(site) => {
                smallvec![self.block(site, None, Role::Temporary, step..step + 1)]
            }
            Value::Tuple(items) if items.iter().all(Value::is_known) => held,
            Value::Unknown | Value::Tuple(_) => {
                frame.untyped_calls.insert(site.id, step);
                held
            }
            _ => held,
        }
    }

    fn read_operands(&mut self, frame: &Frame<'a, '_>, site: Site<'a>, touch: Touch) {
        let (step, start) = (self.cost.steps.len(), self.cost.accesses.len());
        let (first, out) = (site.at(0).and_then(Arg::as_node), site.node().keyword("out").and_then(Arg::as_node));
        let mut previous = None;
        site.node().for_each_leaf(|arg| {
            let Some(id) = arg.as_node().filter(|&id| previous.replace(id) != Some(id)) else { return };
            let (held, tensor) = (&frame.held[id.index()], site.inference.value(id).as_tensor());
            // An item of a long tuple reads only itself, or taking them all out would take quadratic time.
            for &block in held.iter().filter(|_| held.len() <= 16 || site.node().target != Target::GetItem) {
                let own = &mut self.cost.blocks[block];
                (own.live.end, own.last_reader) = (own.live.end.max(step + 1), Some(step));
                let bytes = match touch {
                    _ if Some(id) == out => Dim::ZERO,
                    Touch::Nothing => Dim::ZERO,
                    _ => touch.read(
                        site,
                        Some(id) == first && self.cost.accesses.len() == start,
                        tensor.map_or(own.bytes, distinct_bytes),
                    ),
                };
                self.cost.accesses.push(Access { block, bytes, writes: false });
            }
        });
    }

    fn write_results(&mut self, frame: &Frame<'a, '_>, site: Site<'a>, held: &Held, habits: Habits) {
        // A call that returns nothing, such as `_foreach_add_`, writes to its first argument.
        let targets = site.at(0).filter(|_| held.is_empty() && habits.writes).map_or(&[][..], spread);
        let targets = targets.iter().map(|arg| (site.value_of(arg), frame.held_by(Some(arg))));
        for (value, blocks) in targets.chain([(site.value(), held.clone())]) {
            let mut sizes = SmallVec::<[Dim; 4]>::new();
            each_tensor(value, &mut |tensor| sizes.push(distinct_bytes(tensor)));
            for (index, block) in blocks.into_iter().enumerate() {
                let bytes = habits.touch.written(site, sizes.get(index).copied().unwrap_or(Dim::UNKNOWN));
                self.cost.accesses.push(Access { block, bytes, writes: true });
            }
        }
    }
}

impl Frame<'_, '_> {
    /// The storages of the nodes in an argument.
    pub(super) fn held_by(&self, arg: Option<&Arg>) -> Held {
        let mut held = Held::new();
        let mut add =
            |leaf: &Arg| held.extend(leaf.as_node().into_iter().flat_map(|id| self.held[id.index()].iter().copied()));
        arg.into_iter().for_each(|arg| arg.for_each_leaf(&mut add));
        held
    }

    pub(super) fn returned(&self) -> Held {
        let graph = self.part.graph;
        self.held_by(graph.output().and_then(|output| graph[output].args.first()))
    }

    /// Whether a node of which nothing is known may well be a tensor.
    fn hides_tensor(&self, site: Site<'_>) -> bool {
        let (graph, node) = (self.part.graph, site.node());
        let is_annotated = || graph.nodes().any(|(_, node)| node.target.is_call() && node.claim().is_known());
        let users =
            || self.users.get_or_init(|| graph.users())[site.id.index()].iter().map(|&user| &graph[user].target);
        let is_higher_order = |target: &Target| target.overload().is_some_and(|name| name.starts_with("higher_order."));
        match (node.annotation(), site.operator.filter(|_| site.higher_order().is_none())) {
            _ if site.value().is_known() => false,
            (Some(annotation), _) => annotation.text().contains("Tensor"),
            (_, Some(operator)) => {
                matches!(operator.schema.results[..], [only] if only.base == Base::Tensor && only.list.is_none())
            }
            _ if matches!(node.target, Target::Attribute(_)) => users().any(|user| !is_higher_order(user)),
            _ if *self.annotated.get_or_init(is_annotated) => false,
            _ => node.target.is_input() || users().any(|user| *user != Target::GetItem),
        }
    }
}
