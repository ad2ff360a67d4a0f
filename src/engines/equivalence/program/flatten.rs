//! Goes through one graph, and adds its steps to the program.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::draws::Draws;
use super::memory::{AliasId, Memory};
use super::{Kind, Program, Step, StepId, Token};
use crate::base::limits;
use crate::engines::equivalence::pairing::apart;
use crate::engines::equivalence::{Place, Side};
use crate::engines::eval::value_name;
use crate::infer::{Site, Status, Typed, switches_autocast};
use crate::ir::meta::Value;
use crate::ir::names::uncompiled;
use crate::ir::{Arg, Graph, Name, Node, NodeId, OrderedMap, Target};
use crate::ops::Operator;

/// What a node stands for.
#[derive(Clone, Debug)]
pub(super) enum Held {
    /// It may name steps whose values no write can change, such as sizes.
    Literal(Arg),
    Tensor(AliasId),
    Tuple(Vec<Held>),
}

/// A write, or a use of strides, that has no functional form here.
#[derive(Debug)]
pub(super) struct Unfollowed;

pub(super) type Followed<T> = Result<T, Unfollowed>;

/// What the two sides share besides their inputs: the tensors that they read from their modules, and their draws.
pub(super) struct Attributes {
    pub(super) steps: FxHashMap<Name, StepId>,
    pub(super) of_both: FxHashSet<Name>,
    pub(super) apart: FxHashSet<Name>,
    /// The shape of each draw so far, by its place among the draws.
    pub(super) drawn: FxHashMap<usize, Vec<crate::ir::sym::Dim>>,
}

/// A graph or a subgraph, in ATen calls and as it was written.
#[derive(Clone)]
pub(super) struct Frame<'l, 'a> {
    pub(super) lowered: Typed<'l>,
    pub(super) original: Typed<'a>,
    pub(super) stage: usize,
    pub(super) calls: Arc<[(NodeId, Name)]>,
}

pub(super) struct Flattener<'p, 'a> {
    pub(super) program: &'p mut Program<'a>,
    pub(super) side: Side,
    pub(super) memory: Memory,
    pub(super) draws: Draws,
    pub(super) attributes: &'p mut Attributes,
    pub(super) read_attributes: OrderedMap<Name, AliasId>,
    pub(super) garbage: FxHashMap<Vec<Token>, usize>,
    /// The calls that act outside the graph, in order.
    pub(super) effects: Vec<StepId>,
    /// The calls that are only there to raise.
    pub(super) checks: Vec<StepId>,
    /// The node at hand.
    pub(super) place: Place,
    pub(super) name: Name,
    nested_nodes: usize,
}

impl Held {
    pub(super) const NONE: Held = Held::Literal(Arg::NONE);

    pub(super) fn leaves(self, all: &mut Vec<Held>) {
        match self.items() {
            Some(items) => items.into_iter().for_each(|item| item.leaves(all)),
            None => all.push(self),
        }
    }

    pub(super) fn items(&self) -> Option<Vec<Held>> {
        match self {
            Held::Tuple(items) => Some(items.clone()),
            Held::Literal(arg) => Some(arg.items()?.iter().cloned().map(Held::Literal).collect()),
            Held::Tensor(_) => None,
        }
    }

    pub(super) fn alias(&self) -> Option<AliasId> {
        match *self {
            Held::Tensor(alias) => Some(alias),
            _ => None,
        }
    }

    pub(super) fn aliases(&self) -> Vec<AliasId> {
        match self {
            Held::Tuple(items) => items.iter().flat_map(Held::aliases).collect(),
            other => other.alias().into_iter().collect(),
        }
    }
}

impl Frame<'_, '_> {
    /// The steps that lowering adds belong to the node that they lead up to.
    pub(super) fn place(&self, id: NodeId) -> Place {
        let (lowered, original) = (self.lowered.graph, self.original.graph);
        let is_written =
            |&id: &NodeId| original.contains(id) && original[id].name == lowered[id].name;
        let own = std::iter::successors(Some(id), |&id| lowered.next(id)).find(is_written);
        Place {
            stage: self.stage,
            calls: self.calls.clone(),
            node: own.or(original.output()).unwrap_or(id),
        }
    }
}

/// The name under which an attribute pairs with the other graph's.
pub(super) fn attribute_name(graph: &Graph, node: &Node) -> Option<Name> {
    let name = value_name(graph, node).filter(|_| node.target != Target::Input)?;
    Some(uncompiled(name).into())
}

/// Whether the compiler made the attribute up. It then holds one value, where a weight may hold any.
fn is_generated(name: &str) -> bool {
    let last = name.rsplit('.').next().unwrap_or(name);
    [
        "_tensor_constant",
        "_frozen_param",
        "_param_constant",
        "lifted_tensor",
        "_FX_CONST_FOLDED",
    ]
    .iter()
    .any(|prefix| last.starts_with(prefix))
}

impl<'p, 'a> Flattener<'p, 'a> {
    pub(super) fn new(
        program: &'p mut Program<'a>,
        side: Side,
        attributes: &'p mut Attributes,
        place: Place,
    ) -> Self {
        Flattener {
            program,
            side,
            memory: Memory::default(),
            draws: Draws::default(),
            attributes,
            read_attributes: OrderedMap::default(),
            garbage: FxHashMap::default(),
            effects: Vec::new(),
            checks: Vec::new(),
            place,
            name: "".into(),
            nested_nodes: 0,
        }
    }

    /// What each node stands for. That of the output is what the graph returns.
    pub(super) fn graph(
        &mut self,
        frame: &Frame<'_, 'a>,
        inputs: Vec<Held>,
    ) -> Followed<Vec<Held>> {
        let graph = frame.lowered.graph;
        self.nested_nodes += if frame.calls.is_empty() {
            0
        } else {
            graph.len()
        };
        if self.nested_nodes > limits::NESTED_NODES {
            return Err(Unfollowed);
        }
        let (mut held, mut inputs) = (vec![Held::NONE; graph.id_bound()], inputs.into_iter());
        for site in frame.lowered.sites() {
            (self.place, self.name) = (frame.place(site.id), site.node().name.clone());
            held[site.id.index()] = match &site.node().target {
                Target::Input => inputs.next().ok_or(Unfollowed)?,
                Target::InputArgs | Target::InputKwargs | Target::Broken(_) => {
                    return Err(Unfollowed);
                }
                _ => self.node(frame, site, &held)?,
            };
        }
        Ok(held)
    }

    fn node(&mut self, frame: &Frame<'_, 'a>, site: Site<'_>, held: &[Held]) -> Followed<Held> {
        let (node, value) = (
            site.node(),
            self.program.symbols.value(self.side, site.value()),
        );
        let is_inferred = site.inference.status(site.id) == Status::Inferred;
        if self.reseeds(frame) || switches_autocast(node) {
            return Ok(Held::NONE);
        }
        if let Some(result) = self.with_state(site, held, &value)? {
            return Ok(result);
        }
        if let Some(result) = self.unwrapped(site, held, &value)? {
            return Ok(result);
        }
        match (&node.target, &node.args[..], &value) {
            (Target::Alias | Target::Output, args, _) => {
                return args
                    .first()
                    .map_or(Ok(Held::NONE), |arg| self.held(arg, held));
            }
            (Target::Attribute(_), ..) => return Ok(self.attribute(frame, site, value)),
            (_, _, &Value::Int(size)) if is_inferred && self.program.symbols.is_plain(&value) => {
                return Ok(Held::Literal(self.program.size(size)));
            }
            (Target::GetItem, [tuple, index], _) => {
                let items = tuple
                    .as_node()
                    .and_then(|tuple| match &held[tuple.index()] {
                        Held::Tuple(items) => Some(items),
                        _ => None,
                    });
                if let Some((items, index)) = items.zip(index.as_int()) {
                    let place = if index < 0 {
                        index + items.len() as i64
                    } else {
                        index
                    };
                    return items.get(place as usize).cloned().ok_or(Unfollowed);
                }
            }
            _ => {}
        }
        if let Some(result) = self.inlined(frame, site, held)? {
            return Ok(result);
        }
        match site.operator {
            Some(operator)
                if site.higher_order().is_none()
                    && !operator.schema.variadic
                    && !operator.hides_effects() =>
            {
                let arguments = self.arguments(site, operator, held)?;
                match self.aliasing(site, operator, &arguments, &value)? {
                    Some(view) => Ok(view),
                    None => self.apply(operator, arguments, value),
                }
            }
            _ => self.as_written(site, held, value),
        }
    }

    /// One for each parameter.
    pub(super) fn arguments(
        &mut self,
        site: Site<'_>,
        operator: &Operator,
        held: &[Held],
    ) -> Followed<Vec<Held>> {
        let parameters = 0..operator.schema.parameters.len();
        parameters
            .map(|index| self.held(site.at(index).ok_or(Unfollowed)?, held))
            .collect()
    }

    fn attribute(&mut self, frame: &Frame<'_, 'a>, site: Site<'_>, value: Value) -> Held {
        let Some(name) = attribute_name(site.graph, site.node()) else {
            return self.body(frame, site);
        };
        let path = frame.calls.iter().map(|(_, name)| format!("{name}."));
        let name: Name = path.chain([name.to_string()]).collect::<String>().into();
        self.named_attribute(name, value)
    }

    pub(super) fn named_attribute(&mut self, mut name: Name, value: Value) -> Held {
        if self.side == Side::B && self.attributes.apart.contains(&name) {
            name = apart(&name).into();
        }
        if let Some(alias) = self.read_attributes.get(&name) {
            return Held::Tensor(*alias);
        }
        let types = |value: &Value| {
            let mut tokens = Vec::new();
            Token::spell_type(value, &mut tokens);
            tokens
        };
        let known = self.attributes.steps.get(&name).copied();
        let step = known
            .filter(|&step| types(self.program.value(step)) == types(&value))
            .unwrap_or_else(|| {
                let is_shared = known.is_none() && self.attributes.of_both.contains(&name);
                let kind = match is_shared && !is_generated(&name) {
                    true => Kind::Input,
                    false => Kind::Constant { is_shared },
                };
                self.program
                    .leaf(name.clone(), value, kind, Some(self.place.clone()))
            });
        self.attributes.steps.entry(name.clone()).or_insert(step);
        let alias = self.memory.root(step);
        self.read_attributes.insert(name, alias);
        Held::Tensor(alias)
    }

    pub(super) fn held(&mut self, arg: &Arg, held: &[Held]) -> Followed<Held> {
        let mut reads_nodes = false;
        arg.for_each_leaf(&mut |leaf| reads_nodes |= leaf.as_node().is_some());
        Ok(match (arg.as_node(), arg.items()) {
            _ if !reads_nodes => Held::Literal(arg.clone()),
            (Some(id), _) => held[id.index()].clone(),
            (_, Some(items)) => Held::Tuple(
                items
                    .iter()
                    .map(|item| self.held(item, held))
                    .collect::<Followed<_>>()?,
            ),
            _ => Held::Literal(self.mapped(arg, held)?),
        })
    }

    /// An argument of any form, with the present value of each node in it.
    fn mapped(&mut self, arg: &Arg, held: &[Held]) -> Followed<Arg> {
        if let Some(id) = arg.as_node() {
            return self.read(&held[id.index()]);
        }
        let mut arg = arg.clone();
        for item in arg.parts_mut() {
            *item = self.mapped(item, held)?;
        }
        Ok(arg)
    }

    /// A call with no schema to go by: Python on numbers, a higher-order operator, or one that fxi does not know.
    fn as_written(&mut self, site: Site<'_>, held: &[Held], value: Value) -> Followed<Held> {
        let effects = site.effects();
        let is_idle = effects.writes.is_empty() && !(effects.draws || effects.acts_outside);
        if effects.switches_mode && is_idle && value == Value::None {
            return Ok(Held::NONE);
        }
        let mut node = site.node().clone();
        node.annotation = None;
        for arg in (node.args.iter_mut()).chain(node.keywords.values_mut().map(|it| &mut it.value))
        {
            *arg = self.mapped(arg, held)?;
        }
        // Only a schema says which operands a run must copy first.
        if !effects.writes.is_empty() && !effects.is_assumed {
            return Err(Unfollowed);
        }
        let kind = self.kind_of_call(
            effects.draws,
            effects.acts_outside || !effects.writes.is_empty(),
        );
        let call = self.step(node, site.operator, value, kind);
        let written = effects
            .writes
            .iter()
            .flat_map(|id| held[id.index()].aliases());
        self.note_writes(call, written.collect())?;
        let result = self.results_of(call);
        if site.operator.is_none() {
            let operands = site
                .operands()
                .flat_map(|operand| held[operand.id.index()].aliases());
            let may_alias = site.higher_order().is_none() && !effects.is_assumed;
            for operand in Vec::from_iter(operands.filter(|_| may_alias)) {
                (result.aliases().into_iter()).for_each(|own| self.memory.entangle(own, operand));
            }
        }
        Ok(result)
    }

    pub(super) fn kind_of_call(&mut self, draws: bool, acts_outside: bool) -> Kind {
        match (acts_outside, draws) {
            (true, _) => Kind::Ordered(self.effects.len()),
            (_, true) => Kind::Random(self.draws.next()),
            _ => Kind::Call,
        }
    }

    pub(super) fn step(
        &mut self,
        node: Node,
        operator: Option<&'static Operator>,
        value: Value,
        kind: Kind,
    ) -> StepId {
        let (is_effect, place) = (matches!(kind, Kind::Ordered(_)), Some(self.place.clone()));
        let id = self
            .program
            .push(node, operator, value, Step { kind, place });
        self.effects.extend(is_effect.then_some(id));
        id
    }

    pub(super) fn item(&mut self, tuple: StepId, index: usize, value: Value) -> StepId {
        let args = [tuple.into(), Arg::from(index as i64)];
        self.step(
            Node::new(self.name.clone(), Target::GetItem, args),
            None,
            value,
            Kind::Call,
        )
    }

    /// Each tensor that a call gives is new memory.
    pub(super) fn results_of(&mut self, call: StepId) -> Held {
        match self.program.value(call).clone() {
            Value::None => Held::NONE,
            Value::Tensor(_) | Value::Unknown => Held::Tensor(self.memory.root(call)),
            Value::Tuple(items) => {
                let item = |(index, value): (usize, &Value)| {
                    let item = self.item(call, index, value.clone());
                    self.results_of(item)
                };
                Held::Tuple(items.iter().enumerate().map(item).collect())
            }
            _ => Held::Literal(call.into()),
        }
    }
}
