//! The pass that turns graphs into steps, and follows each storage from its maker to its last reader.

use rustc_hash::FxHashMap;

use super::frame::{Frame, Held};
use super::intermediates::working_memory;
use super::nested::{Branches, runs_triton_kernel};
use super::{Cost, Part, Phase, Role, Saved, Step, Storage, flops};
use crate::engines::binding::calls_of;
use crate::engines::distributed::dtensor::is_method;
use crate::infer::Site;
use crate::infer::typed::site::each_tensor;
use crate::ir::meta::TensorType;
use crate::ir::sym::Dim;
use crate::ir::{ArgKind, NodeId, Target};
use crate::ops::facts::cost::{Flops, Intermediates, Touch};
use crate::ops::{Base, Operator};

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
    traits: FxHashMap<usize, CallTraits>,
    /// The operands of each collective that is still running. It leaves this list when it is waited for.
    running: Vec<Held>,
    /// By the storage of a result, the place of its collective in `running`.
    awaited: FxHashMap<usize, usize>,
    /// For a view that may be a copy: its place among the possible storages, and the storage that it is taken to share.
    pub(super) possible_copies: Vec<(usize, usize)>,
}

/// What the walk needs to know of a call's operator, which is looked up once for all of its calls.
#[derive(Clone, Copy)]
pub(super) struct CallTraits {
    flops: Option<Flops>,
    intermediates: Intermediates,
    pub(super) touch: Touch,
    /// Whether the schema says that the result may be an operand, or a view of one.
    pub(super) aliases: bool,
    pub(super) writes: bool,
    /// Whether it takes in a constant.
    pub(super) lifts: bool,
}

impl<'a> Walk<'a> {
    pub(super) fn new(branches: Branches) -> Walk<'a> {
        Walk {
            cost: Cost::default(),
            branches,
            rounds: Dim::ONE,
            phase: Phase::Forward,
            start: 0,
            traits: FxHashMap::default(),
            running: Vec::new(),
            awaited: FxHashMap::default(),
            possible_copies: Vec::new(),
        }
    }

    pub(super) fn run(forward: Part<'a, '_>, backward: Option<Part<'a, '_>>) -> Cost<'a> {
        let mut walk = Walk::new(Branches::default());
        walk.cost.steps.reserve(forward.graph.len());
        let frame = walk.graph(forward, &mut |_| None);
        walk.cost.by_node = vec![None; forward.graph.id_bound()];
        for (index, step) in walk
            .cost
            .steps
            .iter()
            .enumerate()
            .filter(|(_, step)| std::ptr::eq(step.site.graph, forward.graph))
        {
            walk.cost.by_node[step.site.id.index()] = Some(index as u32);
        }
        match backward {
            Some(backward) => walk.backward(&frame, backward),
            None => walk.hand_out(&frame, result_nodes(forward), Phase::Forward, Role::Output),
        }
        walk.finish()
    }

    /// The results that are not saved for the backward are the user's, who keeps them.
    fn backward(&mut self, forward: &Frame<'a, '_>, backward: Part<'a, '_>) {
        let saved = Saved::pair(forward.part, backward);
        (self.phase, self.start) = (Phase::Backward, self.cost.steps.len());
        for storage in self
            .cost
            .storages
            .iter_mut()
            .filter(|storage| storage.role == Role::Temporary)
        {
            storage.role = Role::Activation;
        }
        for storage in forward.returned() {
            self.cost.storages[storage].live.end =
                self.cost.storages[storage].live.end.max(self.start);
        }
        let mut source =
            |input: Site<'a>| Some(forward.held[saved.sources.get(&input.id)?.index()].clone());
        let frame = self.graph(backward, &mut source);
        self.hand_out(
            &frame,
            result_nodes(backward),
            Phase::Backward,
            Role::Gradient,
        );
        self.hand_out(forward, saved.returned, Phase::Forward, Role::Activation);
        self.cost.has_backward = true;
    }

    fn hand_out(&mut self, frame: &Frame<'a, '_>, results: Vec<NodeId>, phase: Phase, role: Role) {
        for id in results {
            let (site, held) = (
                Site::new(frame.part.graph, frame.part.inference, id),
                &frame.held[id.index()],
            );
            self.cost.returned[phase as usize].extend(held.iter().map(|&storage| (site, storage)));
            self.keep(held.clone(), role);
        }
    }

    /// Lets returned storages live to the end.
    pub(super) fn keep(&mut self, storages: Held, role: Role) {
        for storage in storages {
            let storage = &mut self.cost.storages[storage];
            storage.live.end = END;
            storage.role = if storage.role == Role::Temporary {
                role
            } else {
                storage.role
            };
        }
    }

    pub(super) fn finish(&mut self) -> Cost<'a> {
        let end = self.cost.steps.len();
        self.running
            .drain(..)
            .flatten()
            .for_each(|operand| self.cost.storages[operand].live.end = END);
        self.cost
            .storages
            .iter_mut()
            .for_each(|storage| storage.live.end = storage.live.end.min(end));
        for (copy, source) in self.possible_copies.drain(..) {
            self.cost.possible[copy].live.end = self.cost.storages[source].live.end;
        }
        std::mem::take(&mut self.cost)
    }

    /// Walks one graph. `given` supplies the storages of those inputs that have none of their own.
    pub(super) fn graph<'s>(
        &mut self,
        part: Part<'a, 's>,
        given: &mut dyn FnMut(Site<'a>) -> Option<Held>,
    ) -> Frame<'a, 's> {
        let mut frame = Frame::new(part);
        self.cost.is_incomplete |= part.graph.printing.is_elided || part.graph.output().is_none();
        for site in Site::all(part.graph, part.inference) {
            self.cost.is_incomplete |= matches!(site.node().target, Target::Broken(_));
            let held = match &site.node().target {
                Target::Output => continue,
                Target::Alias => frame.held_by(site.at(0)),
                Target::Attribute(path) if frame.attributes.contains_key(&**path) => {
                    frame.attributes[&**path].clone()
                }
                Target::Attribute(path) => {
                    let held = self.input(&frame, site);
                    frame.attributes.insert(path, held.clone());
                    held
                }
                target if target.is_input() => {
                    given(site).unwrap_or_else(|| self.input(&frame, site))
                }
                _ => self.call(&mut frame, site),
            };
            let mut storages = held.iter();
            each_tensor(site.value(), &mut |tensor| {
                frame
                    .by_id
                    .extend(tensor.storage().zip(storages.next().copied()))
            });
            frame.held[site.id.index()] = held;
        }
        frame
    }

    fn input(&mut self, frame: &Frame<'a, '_>, site: Site<'a>) -> Held {
        let is_gradient = self.phase == Phase::Backward && site.node().is_tangent();
        let (role, mut held) = (
            if is_gradient {
                Role::Gradient
            } else {
                Role::Input
            },
            Held::new(),
        );
        each_tensor(site.value(), &mut |tensor| {
            held.push(self.allocate(site, Some(tensor), role, self.start..END))
        });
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
        let (phase, device) = (self.phase, tensor.and_then(TensorType::device));
        self.cost.storages.push(Storage {
            bytes,
            maker,
            tensor,
            role,
            live,
            last_reader: None,
            phase,
            device,
        });
        self.cost.storages.len() - 1
    }

    /// Memory that a call holds during its own step, on the device of its result or else of its operand.
    pub(super) fn passing_storage(&self, maker: Site<'a>, bytes: Dim) -> Storage<'a> {
        let (step, device) = (
            self.cost.steps.len(),
            maker
                .value()
                .as_tensor()
                .or(maker.tensor_at(0))
                .and_then(TensorType::device),
        );
        let (role, phase) = (Role::Temporary, self.phase);
        Storage {
            bytes,
            maker,
            tensor: None,
            role,
            live: step..step + 1,
            last_reader: Some(step),
            phase,
            device,
        }
    }

    pub(super) fn bytes_behind(&mut self, tensor: &TensorType) -> Dim {
        self.cost.estimated |= tensor.strides().is_none();
        let count = tensor.numel();
        // For a dense tensor the two agree, and the count makes the plainer formula.
        let is_count =
            tensor.strides().is_none() || (count.as_int().is_none() && tensor.is_dense().is_yes());
        (if is_count { count } else { tensor.extent() }) * tensor.dtype.item_size()
    }

    fn traits(&mut self, site: Site<'_>) -> CallTraits {
        let Some(operator) = site.operator else {
            return CallTraits::without_schema(site);
        };
        *self
            .traits
            .entry(operator.name.as_ptr().addr())
            .or_insert_with(|| CallTraits {
                flops: operator.flops(),
                intermediates: operator.intermediates(),
                touch: operator.touch(),
                aliases: operator.may_share_storage(),
                writes: site.writes(),
                lifts: operator.lifts_constant(),
            })
    }

    /// Counts what a call holds while it runs. Gives whether that is known.
    fn hold_intermediates(&mut self, site: Site<'a>, held: Intermediates) -> bool {
        if held == Intermediates::Nothing {
            return true;
        }
        let Some(memory) = working_memory(held, site).filter(|memory| memory.most.is_known())
        else {
            return false;
        };
        let [sure, possible] = [memory.least, memory.most - memory.least]
            .map(|bytes| (!bytes.is(0)).then(|| self.passing_storage(site, bytes)));
        self.cost.storages.extend(sure);
        self.cost.possible.extend(possible);
        true
    }

    /// A collective reads its operands until it is waited for.
    fn follow_collectives(
        &mut self,
        site: Site<'a>,
        operator: &Operator,
        operands: Held,
        results: &Held,
    ) {
        let step = self.cost.steps.len();
        if operator.waits_for_collective() {
            let finished = operands
                .iter()
                .filter_map(|result| self.awaited.remove(result));
            for operand in
                finished.flat_map(|collective| std::mem::take(&mut self.running[collective]))
            {
                let own = &mut self.cost.storages[operand];
                (own.live.end, own.last_reader) = (own.live.end.max(step + 1), Some(step));
            }
        } else if operator
            .communication()
            .is_some_and(|own| own.is_asynchronous)
            || site
                .arg("async_op")
                .is_some_and(|flag| flag.kind == ArgKind::Bool(true))
        {
            self.awaited
                .extend(results.iter().map(|&result| (result, self.running.len())));
            self.running.push(operands);
        }
    }

    fn call(&mut self, frame: &mut Frame<'a, '_>, site: Site<'a>) -> Held {
        let first = self.cost.steps.len();
        let mut traits = self.traits(site);
        let nested = calls_of(site).and_then(|calls| self.nested(frame, site, calls));
        let (step, first_storage) = (self.cost.steps.len(), self.cost.storages.len());
        let (flops, held) = match nested {
            Some(outcome) => {
                (traits.touch, traits.intermediates) = (Touch::Nothing, Intermediates::Nothing);
                outcome
            }
            None => (flops::count(traits.flops, site), None),
        };
        let held = held
            .or_else(|| self.taken_out(frame, site))
            .unwrap_or_else(|| self.results(frame, site, traits));
        let is_view = !traits.writes
            && held.iter().all(|&storage| {
                storage < first_storage || self.cost.storages[storage].live.start < step
            })
            && (!held.is_empty() || site.node().target == Target::GetItem);
        let start = self.cost.accesses.len();
        self.read_operands(
            frame,
            site,
            if is_view {
                Touch::Nothing
            } else {
                traits.touch
            },
        );
        let collectives = self.running.len();
        if let Some(operator) = site
            .operator
            .filter(|own| own.communicates() || own.waits_for_collective())
        {
            let operands = self.cost.accesses[start..]
                .iter()
                .map(|access| access.storage)
                .collect();
            self.follow_collectives(site, operator, operands, &held);
        }
        if !is_view {
            self.write_results(frame, site, &held, traits);
        }
        let is_unmeasured =
            !self.hold_intermediates(site, traits.intermediates) || has_hidden_results(site, &held);
        let accesses = start..self.cost.accesses.len();
        self.cost.steps.push(Step {
            site,
            scope: frame.part.scopes.of(site.id).clone(),
            phase: self.phase,
            flops: flops.map(|flops| flops * self.rounds),
            bytes_moved: self.cost.accesses[accesses.clone()]
                .iter()
                .map(|access| access.bytes)
                .sum::<Dim>()
                * self.rounds,
            rounds: self.rounds,
            is_unmeasured,
            is_awaited: self.running.len() > collectives,
            kernel: None,
            first,
            accesses,
        });
        held
    }
}

impl CallTraits {
    fn without_schema(site: Site<'_>) -> CallTraits {
        let writes = matches!(
            site.node().target,
            Target::InPlaceOperator(_) | Target::SetItem
        );
        let flops = flops::formula_without_schema(site);
        let intermediates = match flops {
            Some(Flops::Uncounted) if !runs_triton_kernel(site) => Intermediates::Unknown,
            Some(Flops::Product { .. }) => Intermediates::BatchedOperands,
            _ => Intermediates::Nothing,
        };
        let aliases = writes
            || ["to_local", "from_local"]
                .iter()
                .any(|name| is_method(site.node(), name));
        CallTraits {
            flops,
            intermediates,
            touch: Touch::without_schema(site),
            aliases,
            writes,
            lifts: false,
        }
    }
}

/// Whether a call returns several new tensors of which nothing is known, so that those that go unused are not counted.
fn has_hidden_results(site: Site<'_>, held: &Held) -> bool {
    let makes_tensors = |operator: &Operator| {
        !operator.communicates()
            && operator
                .schema
                .results
                .iter()
                .any(|result| result.base == Base::Tensor)
    };
    !site.value().is_known() && held.is_empty() && site.operator.is_some_and(makes_tensors)
}

fn result_nodes(part: Part<'_, '_>) -> Vec<NodeId> {
    let mut nodes = Vec::new();
    let returned = part
        .graph
        .output()
        .and_then(|output| part.graph[output].args.first());
    returned
        .into_iter()
        .for_each(|all| all.for_each_leaf(&mut |leaf| nodes.extend(leaf.as_node())));
    nodes
}
