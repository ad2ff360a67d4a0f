//! Writes a window out as two graphs that take the same inputs.

use rustc_hash::FxHashMap;

use super::matching::{Matching, Window};
use super::program::{Kind, Program, StepId, Token, sizes_of, spell_call};
use crate::ir::meta::{MemoryFormat, TensorType, Value};
use crate::ir::names::Names;
use crate::ir::sym::Dim;
use crate::ir::{Arg, ArgKind, Graph, Keyword, Name, Node, NodeId, Target};

/// A window's steps in an order in which they can run.
pub(super) struct Excerpt<'m> {
    pub(super) program: &'m Program<'m>,
    pub(super) inputs: Vec<StepId>,
    pub(super) steps: [Vec<StepId>; 2],
    pub(super) roots: Vec<[StepId; 2]>,
    /// For each side, what stands for each step that is read.
    stand_ins: [FxHashMap<StepId, StepId>; 2],
}

/// A value for each symbol.
pub(super) type Sizes = FxHashMap<&'static str, i64>;

impl<'m> Excerpt<'m> {
    pub(super) fn of(matching: &'m Matching<'m>, window: &Window) -> Excerpt<'m> {
        Excerpt::resolved(matching, &window.roots, &|_, id| {
            matching.resolve(window, id)
        })
        .expect("steps read only earlier ones")
    }

    /// `resolve` gives the step that a side takes for one, and whether it runs it. `None` if a step then needs itself.
    pub(super) fn resolved(
        matching: &'m Matching<'m>,
        roots: &[[StepId; 2]],
        resolve: &dyn Fn(usize, StepId) -> (StepId, bool),
    ) -> Option<Excerpt<'m>> {
        let mut excerpt = Excerpt {
            program: matching.program,
            inputs: Vec::new(),
            steps: Default::default(),
            roots: roots.into(),
            stand_ins: Default::default(),
        };
        let mut inputs = rustc_hash::FxHashSet::default();
        for side in 0..2 {
            let mut is_done = FxHashMap::<StepId, bool>::default();
            let mut pending = Vec::from_iter(roots.iter().rev().map(|pair| (pair[side], false)));
            while let Some((read, is_ready)) = pending.pop() {
                let (id, runs) = resolve(side, read);
                excerpt.stand_ins[side].insert(read, id);
                match is_done.get(&id) {
                    _ if !runs => excerpt.inputs.extend(inputs.insert(id).then_some(id)),
                    Some(false) if is_ready => {
                        is_done.insert(id, true);
                        excerpt.steps[side].push(id);
                    }
                    Some(false) => return None,
                    Some(true) => {}
                    None => {
                        is_done.insert(id, false);
                        pending.push((read, true));
                        pending.extend(matching.operands(id).iter().rev().map(|&it| (it, false)));
                    }
                }
            }
            // Draws and calls that act outside keep their order.
            if excerpt.steps[side]
                .iter()
                .any(|&id| excerpt.ordinal(id).is_some())
                && excerpt.reads_forwards(side, matching)
            {
                excerpt.steps[side].sort_unstable();
            }
        }
        Some(excerpt)
    }

    fn reads_forwards(&self, side: usize, matching: &Matching<'_>) -> bool {
        let is_earlier = |id: StepId| {
            matching
                .operands(id)
                .iter()
                .all(|it| self.stand_ins[side][it] < id)
        };
        self.steps[side].iter().all(|&id| is_earlier(id))
    }

    fn ordinal(&self, id: StepId) -> Option<&Kind> {
        Some(self.program.kind(id))
            .filter(|kind| matches!(kind, Kind::Random(_) | Kind::Ordered(_)))
    }

    /// Whether both sides draw and act at the same places, so that running them alone gives each the same numbers.
    pub(super) fn is_in_step(&self) -> bool {
        let ordinals = |side: usize| self.steps[side].iter().filter_map(|&id| self.ordinal(id));
        ordinals(0).eq(ordinals(1))
    }

    /// The place among the draws of the last one that a side reads.
    pub(super) fn last_draw(&self, side: usize) -> Option<usize> {
        let ordinal = |&id: &StepId| match *self.program.kind(id) {
            Kind::Draw { ordinal, .. } => Some(ordinal),
            _ => None,
        };
        self.stand_ins[side].values().filter_map(ordinal).max()
    }

    pub(super) fn all_steps(&self) -> impl Iterator<Item = StepId> {
        self.steps.iter().flatten().copied()
    }

    /// The same for two windows that only differ in their names and their places.
    pub(super) fn key(&self) -> Vec<Token> {
        let (mut key, mut places) = (Vec::new(), FxHashMap::default());
        for &id in &self.inputs {
            places.insert(id, places.len());
            Token::spell_type(self.program.value(id), &mut key);
            key.push(Token::Word(match self.program.kind(id) {
                Kind::Draw {
                    is_normal: false, ..
                } => "uniform",
                Kind::Draw { .. } => "normal",
                _ => "input",
            }));
        }
        for (side, steps) in self.steps.iter().enumerate() {
            let mut places = places.clone();
            for &id in steps {
                let identity = self.program.identity(id);
                key.extend(identity.into_iter().filter(|_| self.ordinal(id).is_none()));
                spell_call(self.program.site(id), &mut key, &mut |operand, key| {
                    key.push(Token::Place(places[&self.stand_ins[side][&operand]]));
                });
                places.insert(id, places.len());
            }
            key.push(Token::Word("returns"));
            key.extend(
                self.roots
                    .iter()
                    .map(|pair| Token::Place(places[&self.stand_ins[side][&pair[side]]])),
            );
        }
        key
    }

    /// Those of the inputs' types, in order, each once.
    pub(super) fn symbols(&self) -> Vec<&'static str> {
        let sizes = self
            .inputs
            .iter()
            .flat_map(|&id| sizes_of(self.program.value(id)));
        let symbols: indexmap::IndexSet<&'static str> =
            sizes.flat_map(|size| size.symbols()).collect();
        symbols.into_iter().collect()
    }

    /// A few symbols with a number at which a size stops following them, as in `Min(s0, 512)`.
    pub(super) fn bounded(&self) -> Vec<(&'static str, i64)> {
        const MOST: usize = 4;
        let sizes = self
            .inputs
            .iter()
            .copied()
            .chain(self.all_steps())
            .flat_map(|id| sizes_of(self.program.value(id)));
        let sizes: indexmap::IndexSet<Dim> = sizes
            .copied()
            .filter(|size| size.as_int().is_none() && size.as_symbol().is_none())
            .collect();
        let mut bounded = indexmap::IndexSet::new();
        for (size, text) in sizes
            .iter()
            .map(|size| (size, size.to_string()))
            .filter(|(_, text)| text.contains("Min(") || text.contains("Max("))
        {
            let numbers = text
                .split(|c: char| !c.is_alphanumeric())
                .filter_map(|word| word.parse::<i64>().ok());
            let bound = numbers.filter(|number| (3..1 << 20).contains(number)).max();
            bounded.extend(
                size.symbols()
                    .into_iter()
                    .filter_map(|name| Some((name, bound?))),
            );
        }
        bounded.into_iter().take(MOST).collect()
    }

    /// The inputs that take a value, which a size does not, each with a name of its own.
    pub(super) fn named_inputs(&self) -> Vec<(StepId, Name)> {
        let mut inputs = self.inputs.clone();
        inputs.retain(|&id| !matches!(self.program.value(id), Value::Int(size) if size.is_known()));
        // Whatever the user can give keeps its name.
        let is_given =
            |id: StepId| matches!(self.program.kind(id), Kind::Input | Kind::Constant { .. });
        let (mut names, mut given) = (Names::default(), rustc_hash::FxHashSet::default());
        let own = Vec::from_iter(inputs.iter().map(|&id| {
            let name = &self.program.node(id).name;
            (is_given(id) && given.insert(name))
                .then(|| names.reserve(name.clone()))
                .map(|()| name.clone())
        }));
        let named = |(id, own): (StepId, Option<Name>)| {
            (
                id,
                own.unwrap_or_else(|| names.unique(self.program.node(id).name())),
            )
        };
        inputs.into_iter().zip(own).map(named).collect()
    }

    pub(super) fn graphs(&self, inputs: &[(StepId, Name)], sizes: &Sizes) -> [Graph; 2] {
        [0, 1].map(|side| {
            let mut writer = Writer {
                excerpt: self,
                side,
                sizes,
                graph: Graph::with_capacity(
                    "GraphModule",
                    self.steps[side].len() + inputs.len() + 1,
                ),
                names: Names::default(),
                nodes: FxHashMap::default(),
                copies: FxHashMap::default(),
            };
            inputs.iter().for_each(|(id, name)| writer.input(*id, name));
            self.steps[side].iter().for_each(|&id| writer.step(id));
            let results = self
                .roots
                .iter()
                .map(|pair| writer.arg(pair[side]))
                .collect();
            let results = Arg::from(ArgKind::Tuple(results));
            writer
                .graph
                .insert(Node::new("output", Target::Output, [results]), None);
            writer.graph
        })
    }
}

struct Writer<'w> {
    excerpt: &'w Excerpt<'w>,
    side: usize,
    sizes: &'w Sizes,
    graph: Graph,
    names: Names,
    nodes: FxHashMap<StepId, NodeId>,
    /// For a call that writes: the copies that it was handed.
    copies: FxHashMap<StepId, Vec<NodeId>>,
}

impl Writer<'_> {
    fn bound(&self, size: Dim) -> Dim {
        size.substitute(&|name| self.sizes.get(name).map(|&value| value.into()))
    }

    fn input(&mut self, id: StepId, name: &Name) {
        let mut value = self.excerpt.program.value(id).clone();
        value.map_dims(&|size| self.bound(size));
        let is_given = *self.excerpt.program.kind(id) == Kind::Input;
        value.for_each_tensor(&mut |ty: &mut TensorType| {
            let has_strides = ty
                .strides()
                .is_some_and(|it| it.iter().all(|stride| stride.as_int().is_some()));
            if !(is_given && has_strides) {
                *ty = ty.new_contiguous(ty.shape());
            }
        });
        let mut node = Node::new(name.clone(), Target::Input, []);
        node.set_claim(value);
        self.names.reserve(name.clone());
        self.nodes.insert(id, self.graph.insert(node, None));
    }

    fn arg(&self, read: StepId) -> Arg {
        let id = self.excerpt.stand_ins[self.side][&read];
        match (self.nodes.get(&id), self.excerpt.program.value(id)) {
            (Some(&node), _) => node.into(),
            (_, &Value::Int(size)) => self.bound(size).as_int().into(),
            _ => Arg::NONE,
        }
    }

    fn substitute(&self, arg: &mut Arg) {
        match &mut arg.kind {
            ArgKind::Node(id) => *arg = self.arg(*id),
            _ => arg
                .parts_mut()
                .into_iter()
                .for_each(|part| self.substitute(part)),
        }
    }

    fn add(&mut self, mut node: Node) -> NodeId {
        node.name = self.names.unique(&node.name);
        self.graph.insert(node, None)
    }

    /// A contiguous copy in place of each node in `arg`.
    fn copy(&mut self, arg: &mut Arg) -> Vec<NodeId> {
        let mut copies = Vec::new();
        arg.map_nodes(&mut |id| {
            let mut node = Node::new(
                "copy",
                Target::Function("torch.ops.aten.clone.default".into()),
                [id.into()],
            );
            let value = Arg::from(MemoryFormat::Contiguous);
            let name_span = value.span;
            node.keywords
                .insert("memory_format".into(), Keyword { name_span, value });
            *copies.push_mut(self.add(node))
        });
        copies
    }

    fn step(&mut self, id: StepId) {
        let program = self.excerpt.program;
        let (site, mut node) = (program.site(id), program.node(id).clone());
        if let (Kind::Written(place), Some(call)) =
            (program.kind(id), node.args.first().and_then(Arg::as_node))
            && let Some(&copy) = self
                .copies
                .get(&self.excerpt.stand_ins[self.side][&call])
                .and_then(|it| it.get(*place))
        {
            self.nodes.insert(id, copy);
            return;
        }
        if let Some(body) = program.body(id) {
            let mut graph = Graph::clone(&body.graph);
            graph.name = self.names.unique(&graph.name);
            node.target = Target::Attribute(format!("self.{}", graph.name).into());
            node.name = format!("{}_body", graph.name).into();
            self.graph.subgraphs.insert(graph.name.clone(), graph);
        }
        for arg in (node.args.iter_mut()).chain(node.keywords.values_mut().map(|it| &mut it.value))
        {
            self.substitute(arg);
        }
        if let Some(operator) = site.operator.filter(|_| site.higher_order().is_none()) {
            let mut copies = Vec::new();
            let is_off = |name: &str| {
                site.arg(name)
                    .is_some_and(|arg| arg.kind == ArgKind::Bool(false))
            };
            for place in operator.written(is_off) {
                let named = node
                    .keywords
                    .get_mut(operator.schema.parameters[place].name);
                let arg = named.map(|it| &mut it.value).or(node.args.get_mut(place));
                copies.extend(arg.into_iter().flat_map(|arg| self.copy(arg)));
            }
            self.copies.insert(id, copies);
            if operator.reads_memory_order() {
                self.copy(&mut node.args[0]);
            }
        }
        let added = self.add(node);
        self.nodes.insert(id, added);
    }
}
