//! Says of each graph, as it goes by, which compilation it belongs to. Start at [`Grouping`].
//!
//! The stages of a forward come in order, so each joins the latest compilation with its compile id that has room for
//! it. A backward may come much later, and joins the one forward that can be its own. If several can, it joins none.

use std::hash::{Hash, Hasher};

use rustc_hash::{FxHashMap, FxHasher};

use crate::ir::Graph;
use crate::load::backward::takes_tangents;
use crate::source::{Form, Provenance, Source, without_attempt};

/// How many of a process's latest compilations a backward may belong to.
const WAITING: usize = 4096;

/// What prints a graph. The forward and the backward of one step have the same.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(in crate::load) enum Step {
    Dynamo,
    Joint,
    Aot,
    /// Between AOTAutograd and the end of the post-grad passes.
    Inductor(String),
    PostGrad,
    Other(String),
}

/// What grouping needs to know of a graph.
#[derive(Clone, Debug)]
pub(in crate::load) struct Sighting {
    pub(super) provenance: Provenance,
    pub(in crate::load) step: Step,
    pub(in crate::load) is_backward: bool,
    pub(super) takes_primals: bool,
    /// A hash of the inputs' names and shapes.
    inputs: u64,
    /// A hash of the statements.
    body: u64,
}

#[derive(Default)]
pub(in crate::load) struct Grouping {
    pub(super) groups: Vec<Group>,
    latest: FxHashMap<(Process, Option<String>), usize>,
    /// The groups among which a backward looks for its forward.
    pools: FxHashMap<Process, Vec<usize>>,
}

/// A rank, and what tells its process from others.
type Process = (Option<u32>, (u64, Option<u64>));

#[derive(Default)]
pub(super) struct Group {
    sightings: Vec<Sighting>,
    /// The group that holds the Dynamo graph from which this one stems.
    pub(super) dynamo: Option<usize>,
    /// Whether its Dynamo graph has other parts than the one in this group.
    pub(super) is_split: bool,
}

#[derive(Clone, Copy)]
pub(in crate::load) struct Placed {
    pub(in crate::load) group: usize,
    /// Whether the group already has this very graph.
    pub(in crate::load) is_reprint: bool,
}

impl Sighting {
    /// `None` if nothing says which stage the graph is.
    pub(in crate::load) fn of(source: &Source, graph: &Graph) -> Option<Sighting> {
        let stage = graph.stage()?;
        let step = match stage {
            _ if graph.printing.form != Form::Python => Step::Other(stage.into()),
            Provenance::DYNAMO => Step::Dynamo,
            Provenance::JOINT => Step::Joint,
            Provenance::FORWARD | Provenance::BACKWARD | "fx_graph_readable" => Step::Aot,
            Provenance::POST_GRAD | "fx_graph_transformed" => Step::PostGrad,
            "fx_graph_runnable" | "before_post_grad_graph" => Step::Inductor(stage.into()),
            _ => Step::Other(stage.into()),
        };
        let is_backward = match step {
            Step::Aot if stage != "fx_graph_readable" => stage == Provenance::BACKWARD,
            Step::Aot | Step::Inductor(_) | Step::PostGrad => takes_tangents(graph),
            _ => false,
        };
        let (mut inputs, mut body, mut takes_primals) =
            (FxHasher::default(), FxHasher::default(), false);
        for (_, input) in graph.nodes().take_while(|(_, node)| node.target.is_input()) {
            // Inductor chooses the strides of saved tensors.
            let shape = input
                .annotation()
                .and_then(|written| written.text().split(']').next());
            (input.name(), shape).hash(&mut inputs);
            takes_primals |= input.name().starts_with("primals_");
        }
        let lines = source.text()[graph.printing.extent.clone()]
            .lines()
            .map(str::trim);
        lines
            .filter(|line| {
                !line.is_empty() && !line.starts_with('#') && !line.starts_with("class ")
            })
            .for_each(|line| line.hash(&mut body));
        Some(Sighting {
            provenance: graph.printing.provenance.clone(),
            step,
            is_backward,
            takes_primals,
            inputs: inputs.finish(),
            body: body.finish(),
        })
    }

    fn process(&self) -> Process {
        (self.provenance.rank, self.provenance.process)
    }

    /// Up to PyTorch 2.4 a header names the thread, and autograd has threads of its own.
    fn pool(&self) -> Process {
        match self.provenance.process.1 {
            Some(id) if id > u32::MAX.into() => (self.provenance.rank, (0, None)),
            _ => self.process(),
        }
    }

    fn is_main(&self) -> bool {
        !matches!(self.step, Step::Inductor(_) | Step::Other(_))
    }

    fn frame(&self) -> Option<&str> {
        self.provenance.compile_id.as_deref().map(without_attempt)
    }
}

fn agree<T: PartialEq>(one: Option<T>, other: Option<T>) -> bool {
    one.zip(other).is_none_or(|(one, other)| one == other)
}

impl Group {
    fn get(&self, step: &Step, is_backward: bool) -> Option<&Sighting> {
        let mut sightings = self.sightings.iter().rev();
        sightings.find(|own| own.step == *step && own.is_backward == is_backward)
    }

    fn may_own(&self, new: &Sighting) -> bool {
        let aot_id = self.sightings.iter().find_map(|own| own.provenance.aot_id);
        agree(self.sightings[0].frame(), new.frame())
            && (!new.is_main() || agree(aot_id, new.provenance.aot_id))
    }

    fn has_gone_past(&self, step: &Step) -> bool {
        let mut main = self
            .sightings
            .iter()
            .filter(|own| own.is_main() && !own.is_backward);
        main.any(|own| own.step > *step)
    }

    fn has_printed(&self, new: &Sighting) -> bool {
        let is_same = self
            .get(&new.step, new.is_backward)
            .is_some_and(|own| own.body == new.body);
        is_same && self.may_own(new) && (new.is_backward || !self.has_gone_past(&new.step))
    }

    fn has_room_for(&self, new: &Sighting) -> bool {
        match new.step {
            // Nothing else bounds how many of these a group has, and each is searched.
            Step::Other(_) => self.sightings.len() < 64,
            Step::Dynamo => false,
            _ => {
                self.get(&new.step, false).is_none()
                    && !self.has_gone_past(&new.step)
                    && self.may_own(new)
            }
        }
    }
}

impl Grouping {
    /// Takes the graphs in the order in which they were printed.
    pub(in crate::load) fn place(&mut self, new: &Sighting) -> Placed {
        let key = (new.process(), new.provenance.compile_id.clone());
        let latest = self.latest.get(&key).copied();
        let found = match new.is_backward {
            true => self.forward_of(new),
            false => latest.filter(|&index| self.groups[index].has_room_for(new)),
        };
        let reprinted = || match new.is_backward {
            true => self
                .pool_of(new)
                .find(|&index| self.groups[index].has_printed(new)),
            false => latest.filter(|&index| self.groups[index].has_printed(new)),
        };
        if (found.is_none() || !new.is_main() && !new.is_backward)
            && let Some(group) = reprinted()
        {
            return Placed {
                group,
                is_reprint: true,
            };
        }
        let group = found.unwrap_or_else(|| {
            let (index, dynamo) = (self.groups.len(), self.dynamo_graph_of(new, latest));
            self.groups.push(Group {
                dynamo,
                ..Group::default()
            });
            self.pools.entry(new.pool()).or_default().push(index);
            if !new.is_backward {
                self.latest.insert(key, index);
            }
            index
        });
        self.groups[group].sightings.push(new.clone());
        Placed {
            group,
            is_reprint: false,
        }
    }

    /// For a graph that begins a group. If it has the compile id of the latest one, it is a further part of that.
    fn dynamo_graph_of(&mut self, new: &Sighting, latest: Option<usize>) -> Option<usize> {
        let latest = &self.groups[match new.step {
            Step::Dynamo => return Some(self.groups.len()),
            _ => latest.filter(|_| new.is_main() && !new.is_backward && new.frame().is_some())?,
        }];
        let is_a_part = new.step != Step::PostGrad || latest.get(&Step::Aot, false).is_none();
        let dynamo = latest.dynamo.filter(|_| is_a_part)?;
        self.groups[dynamo].is_split = true;
        Some(dynamo)
    }

    /// The latest first.
    fn pool_of(&self, new: &Sighting) -> impl Iterator<Item = usize> {
        let pool = self.pools.get(&new.pool()).into_iter().flatten();
        pool.rev().take(WAITING).copied()
    }

    fn forward_of(&self, backward: &Sighting) -> Option<usize> {
        let step = &backward.step;
        let pool = self
            .pool_of(backward)
            .map(|index| (index, &self.groups[index]));
        let mut own = pool.filter(|(_, group)| group.may_own(backward)).peekable();
        let newest = own.peek().and_then(|(_, group)| group.dynamo);
        if *step == Step::Aot {
            // The partitioner prints its two graphs together.
            let found = own.find(|(_, group)| group.sightings[0].process() == backward.process());
            return found
                .filter(|(_, group)| group.get(step, true).is_none())
                .map(|(index, _)| index);
        }
        let takes_the_same = |group: &Group| {
            group
                .get(&Step::Aot, true)
                .map(|aot| aot.inputs == backward.inputs)
        };
        let mut candidates = Vec::from_iter(own.filter(|(_, group)| {
            let is_awaited = match takes_the_same(group) {
                Some(is_same) => is_same || backward.frame().is_some(),
                None => group.get(step, false).is_some() && group.get(&Step::Aot, false).is_none(),
            };
            is_awaited && group.get(step, true).is_none()
        }));
        let preferences: [&dyn Fn(&Group) -> bool; 4] = [
            &|group| takes_the_same(group) == Some(true),
            &|group| group.sightings[0].process() == backward.process(),
            &|group| group.get(step, false).is_some(),
            &|group| backward.frame().is_some() && group.dynamo == newest,
        ];
        for is_preferred in preferences {
            if candidates.iter().any(|(_, group)| is_preferred(group)) {
                candidates.retain(|(_, group)| is_preferred(group));
            }
        }
        // Backwards run in the reverse order of their forwards, and among equal graphs a wrong choice does no harm.
        let body = |group: &Group| {
            group
                .get(&Step::Aot, true)
                .or(group.get(step, false))
                .map(|own| own.body)
        };
        let &(index, latest) = candidates.first()?;
        candidates
            .iter()
            .all(|(_, group)| body(group) == body(latest))
            .then_some(index)
    }
}
