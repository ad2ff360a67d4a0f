//! Builds the program of two versions, and says which of its steps have to agree.

mod alone;

pub(crate) use self::alone::Alone;
use rustc_hash::{FxHashMap, FxHashSet};

use super::flatten::{Attributes, Flattener, Followed, Frame, Held, Unfollowed, attribute_name};
use super::generator::state_of;
use super::memory::AliasId;
use super::{Kind, Program, Step, StepId, Symbols};
use crate::config::Config;
use crate::engines::equivalence::pairing::{At, Pairing, Port, Version};
use crate::engines::equivalence::{Place, Side};
use crate::engines::eval::returned;
use crate::infer::Typed;
use crate::infer::typed::lowering::Lowered;
use crate::ir::meta::Value;
use crate::ir::sym::Dim;
use crate::ir::{Arg, ArgKind, Name, Node, NodeId, Target};

pub(crate) struct Interface {
    pub(crate) outputs: Vec<Outputs>,
    /// The first step that is B's own.
    pub(crate) first_of_b: usize,
    pub(crate) effects: [Vec<StepId>; 2],
    pub(crate) checks: [Vec<StepId>; 2],
    /// For each pair of inputs whose shape or strides a side changes in place: its name, and what each leaves.
    pub(crate) reshaped: Vec<(Name, [StepId; 2])>,
    /// The inputs that are sizes, by A's names.
    pub(crate) size_inputs: Vec<(Name, Dim)>,
    /// The `return` of each forward.
    pub(crate) ends: [Place; 2],
    /// A step that gives `None`.
    pub(crate) nothing: StepId,
}

/// Two values that must be equal.
pub(crate) struct Outputs {
    pub(crate) name: String,
    pub(crate) steps: [StepId; 2],
    /// The `return`, or the last write.
    pub(crate) places: [Place; 2],
}

/// A value with the node that gives it.
type Given = (Arg, Place);

/// What one side leaves.
struct Left {
    /// By stage.
    outputs: Vec<Vec<Given>>,
    /// By pair of inputs: its value afterwards, the last write, and the tensor that it has become.
    inputs: Vec<(Arg, Option<Place>, Option<StepId>)>,
    written_attributes: Vec<(Name, Given)>,
    effects: Vec<StepId>,
    checks: Vec<StepId>,
}

impl<'a> Program<'a> {
    /// `None` if a graph has no end, or a backward takes what its forward does not give.
    pub(crate) fn new(
        versions: [Version<'a>; 2],
        pairing: &Pairing,
        config: &Config,
    ) -> Option<(Program<'a>, Interface)> {
        let lowered = versions.map(|it| {
            Vec::from_iter(
                it.stages()
                    .map(|it| Lowered::new(it.graph, it.inference, config)),
            )
        });
        let frames = Side::BOTH.map(|side| {
            let stages = versions[side as usize]
                .stages()
                .zip(&lowered[side as usize])
                .enumerate();
            Vec::from_iter(stages.map(|(stage, (original, lowered))| Frame {
                lowered: lowered.get().into(),
                original,
                stage,
                calls: [].into(),
            }))
        });
        // A side whose writes cannot be followed becomes one call.
        let mut is_followed = [true; 2];
        loop {
            match Program::attempt(versions, &frames, pairing, is_followed) {
                Ok(built) => return Some(built),
                Err(side) if is_followed[side as usize] => is_followed[side as usize] = false,
                Err(_) => return None,
            }
        }
    }

    fn attempt(
        versions: [Version<'a>; 2],
        frames: &[Vec<Frame<'_, 'a>>; 2],
        pairing: &Pairing,
        is_followed: [bool; 2],
    ) -> Result<(Program<'a>, Interface), Side> {
        let types = pairing.input_types(versions);
        let mut program = Program::empty(Symbols::of_inputs(&types));
        let none = Node::new("nothing", Target::Alias, [Arg::NONE]);
        let nothing = program.push(
            none,
            None,
            Value::None,
            Step {
                kind: Kind::Call,
                place: None,
            },
        );
        let (mut inputs, mut size_inputs) = (Vec::new(), Vec::new());
        for (&[at, _], [ours, theirs]) in pairing.inputs.iter().zip(types) {
            let value = match ours.is_known() {
                true => program.symbols.value(Side::A, ours),
                false => program.symbols.value(Side::B, theirs),
            };
            let frame = &frames[0][at.stage];
            let name = frame.original.graph[at.node].name.clone();
            inputs.push(match value {
                Value::Int(size) if size.is_known() => {
                    program.size(size_inputs.push_mut((name, size)).1)
                }
                Value::None => Arg::NONE,
                _ => program
                    .leaf(name, value, Kind::Input, Some(frame.place(at.node)))
                    .into(),
            });
        }
        let [ours, theirs] = frames.each_ref().map(|frames| attributes(frames));
        let mut attributes = Attributes {
            steps: FxHashMap::default(),
            of_both: ours
                .into_iter()
                .filter(|name| theirs.contains(name) && !pairing.apart.contains(name))
                .collect(),
            apart: pairing.apart.iter().cloned().collect(),
            drawn: FxHashMap::default(),
        };
        let mut flatten = |side: Side, program: &mut Program<'a>| {
            let frames = &frames[side as usize];
            let start = frames[0].place(frames[0].lowered.graph.output().ok_or(side)?);
            let flattener = Flattener::new(program, side, &mut attributes, start);
            flattener
                .version(frames, pairing, &inputs, is_followed[side as usize])
                .map_err(|_| side)
        };
        let a = flatten(Side::A, &mut program)?;
        let first_of_b = program.len();
        let b = flatten(Side::B, &mut program)?;
        let ends = frames
            .each_ref()
            .map(|it| it[0].place(it[0].lowered.graph.output().expect("it was flattened")));
        let mut interface = Interface {
            outputs: Vec::new(),
            first_of_b,
            effects: [a.effects.clone(), b.effects.clone()],
            checks: [a.checks.clone(), b.checks.clone()],
            reshaped: Vec::new(),
            size_inputs,
            ends: ends.clone(),
            nothing,
        };
        let mut compared = interface
            .pair([&a, &b], pairing, &inputs, &ends, &program)
            .ok_or(Side::B)?;
        compared.extend(written_attributes([&a, &b], &attributes, &ends));
        for (name, sides, is_gradient) in compared {
            let mut flattener =
                Flattener::new(&mut program, Side::B, &mut attributes, sides[1].1.clone());
            interface.outputs.extend(
                flattener
                    .outputs(name, sides, is_gradient)
                    .map_err(|_| Side::B)?,
            );
        }
        Ok((program, interface))
    }
}

type Compared = (String, [Given; 2], bool);

impl Interface {
    fn pair(
        &mut self,
        sides: [&Left; 2],
        pairing: &Pairing,
        inputs: &[Arg],
        ends: &[Place; 2],
        program: &Program<'_>,
    ) -> Option<Vec<Compared>> {
        let at = |side: usize, port: Port| match port {
            Port::Output { stage, index } => sides[side].outputs.get(stage)?.get(index).cloned(),
            Port::Written(pair) => {
                let (value, place, _) = sides[side].inputs.get(pair)?;
                Some((value.clone(), place.clone().unwrap_or(ends[side].clone())))
            }
        };
        let mut compared = Vec::new();
        for result in &pairing.results {
            let both = [at(0, result.ports[0])?, at(1, result.ports[1])?];
            compared.push((result.name.clone(), both, result.is_gradient));
        }
        for (pair, input) in inputs.iter().enumerate() {
            let Some(input) = input.as_node() else {
                continue;
            };
            let (name, left) = (
                &program.node(input).name,
                sides.map(|side| &side.inputs[pair]),
            );
            let is_listed = |ports: &[Port; 2]| ports.contains(&Port::Written(pair));
            if left.iter().any(|it| it.1.is_some())
                && !pairing.results.iter().any(|it| is_listed(&it.ports))
            {
                let both = [at(0, Port::Written(pair))?, at(1, Port::Written(pair))?];
                compared.push((format!("mutated {name}"), both, false));
            }
            if left.iter().any(|it| it.2.is_some()) {
                self.reshaped
                    .push((name.clone(), left.map(|it| it.2.unwrap_or(input))));
            }
        }
        Some(compared)
    }
}

fn written_attributes(
    sides: [&Left; 2],
    attributes: &Attributes,
    ends: &[Place; 2],
) -> Vec<Compared> {
    let mut names = Vec::from_iter(
        sides
            .iter()
            .flat_map(|side| &side.written_attributes)
            .map(|(name, _)| name),
    );
    names.sort();
    names.dedup();
    let compared = |name: &Name| {
        let both = [0, 1].map(|side| {
            let own = sides[side]
                .written_attributes
                .iter()
                .find(|(own, _)| own == name);
            own.map_or(
                (attributes.steps[name].into(), ends[side].clone()),
                |(_, given)| given.clone(),
            )
        });
        (format!("mutated {name}"), both, false)
    };
    names.into_iter().map(compared).collect()
}

fn attributes(frames: &[Frame<'_, '_>]) -> FxHashSet<Name> {
    fn gather(typed: Typed<'_>, prefix: &str, names: &mut FxHashSet<Name>) {
        let own = typed
            .graph
            .nodes()
            .filter_map(|(_, node)| attribute_name(typed.graph, node));
        names.extend(own.map(|name| format!("{prefix}{name}").into()));
        for (name, inner) in typed
            .graph
            .subgraphs
            .keys()
            .filter_map(|it| Some((it, typed.subgraph(it)?)))
        {
            gather(inner, &format!("{prefix}{name}."), names);
        }
    }
    let mut names = FxHashSet::default();
    frames
        .iter()
        .for_each(|frame| gather(frame.lowered, "", &mut names));
    names
}

impl<'a> Flattener<'_, 'a> {
    fn version(
        mut self,
        frames: &[Frame<'_, 'a>],
        pairing: &Pairing,
        inputs: &[Arg],
        is_followed: bool,
    ) -> Followed<Left> {
        let held = |input: &Arg| match input
            .as_node()
            .filter(|&it| self.program.kind(it) == &Kind::Input)
        {
            Some(step) => self.results_of(step),
            None => Held::Literal(input.clone()),
        };
        let inputs = Vec::from_iter(inputs.iter().map(held));
        let paired = pairing.inputs.iter().map(|pair| pair[self.side as usize]);
        let paired: FxHashMap<At, &Held> = paired.zip(&inputs).collect();
        // A backward takes what its forward returns or takes under the same name.
        let (mut saved, mut results) = (FxHashMap::<Name, Held>::default(), Vec::new());
        // Saved states of the generator get new names, and keep their order.
        let mut states = Vec::<Held>::new().into_iter();
        for frame in frames {
            let graph = frame.original.graph;
            let given = |node| match (
                paired.get(&At {
                    stage: frame.stage,
                    node,
                }),
                frame.stage,
            ) {
                (Some(&own), _) => Ok(own.clone()),
                _ if let Some(state) = state_of(graph[node].name()) => Ok(state),
                _ if graph[node].name().starts_with("rng_state_output") => {
                    states.next().ok_or(Unfollowed)
                }
                (None, 0) => Ok(self.unpaired(frame, node)),
                (None, _) => {
                    let wanted = self
                        .program
                        .symbols
                        .value(self.side, frame.original.inference.value(node));
                    saved
                        .get(&graph[node].name)
                        .filter(|it| self.has_type(it, &wanted))
                        .cloned()
                        .ok_or(Unfollowed)
                }
            };
            let given = graph
                .inputs()
                .into_iter()
                .map(given)
                .collect::<Followed<Vec<Held>>>()?;
            let output = frame.lowered.graph.output().ok_or(Unfollowed)?;
            let mut leaves = Vec::new();
            if is_followed {
                self.graph(frame, given.clone())?
                    .swap_remove(output.index())
                    .leaves(&mut leaves);
            } else {
                Held::Tuple(self.unfollowed(frame, &given)?).leaves(&mut leaves);
            }
            states = Vec::from_iter(leaves.iter().filter(|it| it.as_state().is_some()).cloned())
                .into_iter();
            let named = graph.inputs().into_iter().map(Some).zip(given);
            let named = named.chain(returned(graph).into_iter().zip(leaves.clone()));
            saved.extend(named.filter_map(|(id, held)| Some((graph[id?].name.clone(), held))));
            self.place = frame.place(output);
            let read = leaves
                .iter()
                .map(|leaf| Ok((self.read(leaf)?, self.place.clone())));
            results.push(read.collect::<Followed<_>>()?);
        }
        self.order_seeded_draws()?;
        let mut written_attributes = Vec::new();
        for (name, alias) in std::mem::take(&mut self.read_attributes) {
            if let (value, Some(place), _) = self.left_in(alias)? {
                written_attributes.push((name, (value, place)));
            }
        }
        let left = |input: &Held| {
            input
                .alias()
                .map_or(Ok((Arg::NONE, None, None)), |it| self.left_in(it))
        };
        Ok(Left {
            inputs: inputs.iter().map(left).collect::<Followed<_>>()?,
            outputs: results,
            written_attributes,
            effects: self.effects,
            checks: self.checks,
        })
    }

    fn unpaired(&mut self, frame: &Frame<'_, 'a>, input: NodeId) -> Held {
        let site = frame.original.site(input);
        self.place = frame.place(input);
        self.named_attribute(
            site.node().name.clone(),
            self.program.symbols.value(self.side, site.value()),
        )
    }

    /// Whether a saved value can be what a backward says that it takes.
    fn has_type(&self, saved: &Held, wanted: &Value) -> bool {
        let own = saved.alias().map(|alias| {
            self.program
                .value(self.memory.step(self.memory.latest(alias)))
        });
        let both = own.and_then(Value::as_tensor).zip(wanted.as_tensor());
        both.is_none_or(|(own, wanted)| {
            own.dtype == wanted.dtype && own.could_have_shape(wanted.shape())
        })
    }

    fn left_in(&mut self, alias: AliasId) -> Followed<(Arg, Option<Place>, Option<StepId>)> {
        let became = Some(self.memory.latest(alias)).filter(|&latest| latest != alias);
        let value = self.present(alias)?.into();
        Ok((
            value,
            self.memory.written_at(alias).cloned(),
            became.map(|it| self.memory.first(it)),
        ))
    }

    /// `None` if both are the same literal. A gradient that is absent is zeros.
    fn outputs(
        &mut self,
        name: String,
        [ours, theirs]: [Given; 2],
        is_gradient: bool,
    ) -> Followed<Option<Outputs>> {
        if ours.0 == theirs.0 && ours.0.as_node().is_none() {
            return Ok(None);
        }
        let mut step = |own: &Arg, other: &Arg| {
            let like = other
                .as_node()
                .and_then(|it| self.program.value(it).as_tensor().cloned());
            match (own.as_node(), like) {
                (Some(step), _) => Ok(step),
                (_, Some(ty)) if is_gradient && own.kind == ArgKind::None => {
                    self.full(0.into(), &ty)
                }
                _ => {
                    let node = Node::new("literal", Target::Alias, [own.clone()]);
                    Ok(self.step(node, None, own.value(&|_| Value::Unknown), Kind::Call))
                }
            }
        };
        let steps = [step(&ours.0, &theirs.0)?, step(&theirs.0, &ours.0)?];
        let places = [ours.1, theirs.1];
        Ok(Some(Outputs {
            name,
            steps,
            places,
        }))
    }
}
