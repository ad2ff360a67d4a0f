//! The pass that turns graphs into steps, and follows each storage from its maker to its last reader.

use rustc_hash::FxHashMap;

use super::flops::Counting;
use super::frame::{Frame, Held};
use super::nested::{Body, Branches};
use super::traffic::Touch;
use super::{Cost, Part, Phase, Role, Step, Storage};
use crate::engines::distributed::dtensor::is_method;
use crate::infer::Site;
use crate::infer::typed::site::{each_tensor, results};
use crate::ir::meta::TensorType;
use crate::ir::sym::Dim;
use crate::ir::{Arg, NodeId, Target};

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
pub(super) struct Habits {
    counting: Counting,
    pub(super) touch: Touch,
    /// Whether the schema says that the result may be an operand, or a view of one.
    pub(super) aliases: bool,
    pub(super) writes: bool,
    /// Whether it takes in a constant.
    pub(super) lifts: bool,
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
        for storage in self.cost.storages.iter_mut().filter(|storage| storage.role == Role::Temporary) {
            storage.role = Role::Activation;
        }
        for storage in forward.returned() {
            self.cost.storages[storage].live.end = self.cost.storages[storage].live.end.max(self.start);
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
    pub(super) fn keep(&mut self, storages: Held, role: Role) {
        for storage in storages {
            let storage = &mut self.cost.storages[storage];
            storage.live.end = END;
            storage.role = if storage.role == Role::Temporary { role } else { storage.role };
        }
    }

    pub(super) fn finish(&mut self) -> Cost<'a> {
        let end = self.cost.steps.len();
        self.cost.storages.iter_mut().for_each(|storage| storage.live.end = storage.live.end.min(end));
        std::mem::take(&mut self.cost)
    }

    /// Walks one graph. `given` supplies the storages of those inputs that have none of their own.
    pub(super) fn graph<'s>(
        &mut self,
        part: Part<'a, 's>,
        given: &mut dyn FnMut(Site<'a>) -> Option<Held>,
    ) -> Frame<'a, 's> {
        let mut frame = Frame::new(part);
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
            let mut storages = held.iter();
            each_tensor(site.value(), &mut |tensor| frame.by_id.extend(tensor.storage().zip(storages.next().copied())));
            frame.held[site.id.index()] = held;
        }
        frame
    }

    fn input(&mut self, frame: &Frame<'a, '_>, site: Site<'a>) -> Held {
        let is_gradient = self.phase == Phase::Backward && site.node().name().starts_with("tangents");
        let (role, mut held) = (if is_gradient { Role::Gradient } else { Role::Input }, Held::new());
        each_tensor(site.value(), &mut |tensor| held.push(self.allocate(site, Some(tensor), role, self.start..END)));
        if frame.hides_tensor(site) {
            held.push(self.allocate(site, None, role, self.start..END));
        }
        held
    }

    pub(super) fn allocate(
        &mut self,
        maker: Site<'a>,
        tensor: Option<&'a TensorType>,
        role: Role,
        live: std::ops::Range<usize>,
    ) -> usize {
        let bytes = tensor.map_or(Dim::UNKNOWN, |tensor| self.bytes_behind(tensor));
        self.cost.storages.push(Storage { bytes, maker, tensor, role, live, last_reader: None, phase: self.phase });
        self.cost.storages.len() - 1
    }

    pub(super) fn bytes_behind(&mut self, tensor: &TensorType) -> Dim {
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
                aliases: writes || ["to_local", "from_local"].iter().any(|name| is_method(site.node(), name)),
                writes,
                lifts: false,
            };
        };
        *self.habits.entry(operator.name.as_ptr().addr()).or_insert_with(|| {
            let (schema, stem) = (&operator.schema, site.stem());
            let marked = schema.text.rsplit_once(") -> ").is_some_and(|(_, results)| results.contains("(a"));
            Habits {
                counting: Counting::of(operator, stem),
                touch: Touch::of(operator, stem),
                aliases: marked || matches!(stem, "_unsafe_view" | "wait_tensor" | "_wrap_tensor_autograd" | "irecv"),
                writes: site.writes(),
                lifts: stem.starts_with("lift_fresh"),
            }
        })
    }

    fn call(&mut self, frame: &mut Frame<'a, '_>, site: Site<'a>) -> Held {
        let first = self.cost.steps.len();
        let mut habits = self.habits(site);
        let nested = Body::of(site).and_then(|body| self.nested(frame, site, body));
        let (step, first_storage) = (self.cost.steps.len(), self.cost.storages.len());
        let (flops, held) = match nested {
            Some(outcome) => {
                habits.touch = Touch::Nothing;
                outcome
            }
            None => (habits.counting.flops(site), None),
        };
        let held = held.or_else(|| self.taken_out(frame, site)).unwrap_or_else(|| self.results(frame, site, habits));
        let is_view = !habits.writes
            && held.iter().all(|&storage| storage < first_storage || self.cost.storages[storage].live.start < step)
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
}
