//! Both graphs in one functional form: a list of steps that write to nothing. Start at [`Program::new`].
//!
//! A write makes a new value of the whole tensor. Random numbers and uninitialised memory are inputs. A call that acts
//! outside the graph carries its place among such calls. No step's value depends on how its operands lie in memory.

mod calls;
mod draws;
mod dropout;
mod flatten;
mod generator;
mod interface;
mod memory;
mod nested;
mod symbols;
mod tokens;
mod wrappers;

use std::sync::Arc;

use rustc_hash::FxHashMap;

pub(super) use self::interface::{Alone, Interface};
pub(super) use self::symbols::{Symbols, sizes_of};
pub(super) use self::tokens::{Token, spell, spell_call};
use super::Place;
use crate::infer::{Inference, Site, Typed};
use crate::ir::meta::Value;
use crate::ir::sym::Dim;
use crate::ir::{Arg, Graph, Name, Node, NodeId, Target};
use crate::ops::Operator;

pub(super) type StepId = NodeId;

pub(super) struct Program<'a> {
    graph: Graph,
    inference: Inference,
    steps: Vec<Step>,
    sizes: FxHashMap<Dim, StepId>,
    bodies: FxHashMap<StepId, Body<'a>>,
    pub(super) symbols: Symbols,
}

pub(super) struct Step {
    pub(super) kind: Kind,
    /// The node that it comes from. A size has none.
    pub(super) place: Option<Place>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// A parameter, or a weight that is read from the module.
    Input,
    /// A tensor that the dump names and does not print.
    Constant {
        is_shared: bool,
    },
    Size(Dim),
    /// The numbers of the draw at this place in its graph.
    Draw {
        ordinal: usize,
        is_normal: bool,
        /// Whether the call leaves it open which number goes where, or which numbers keep an element.
        is_implied: bool,
    },
    /// What `empty` holds, the how-manieth of its type.
    Garbage(usize),
    Body,
    Call,
    /// A call that draws in some other way, with its place among the draws.
    Random(usize),
    /// A call that acts outside the graph, or may, with its place among those.
    Ordered(usize),
    /// What a call leaves in the operand with this place among those that it writes to. Its argument is the call.
    Written(usize),
}

/// A subgraph that stays one, such as the body of a loop.
#[derive(Clone)]
pub(super) struct Body<'a> {
    pub(super) graph: Arc<Graph>,
    spelling: Arc<[Token]>,
    /// As it was written, unless it stands for a whole graph whose writes were not followed.
    pub(super) original: Option<Typed<'a>>,
}

impl Kind {
    /// Whether its value comes from outside.
    pub(super) fn is_free(&self) -> bool {
        matches!(
            self,
            Kind::Input | Kind::Constant { .. } | Kind::Draw { .. } | Kind::Garbage(_)
        )
    }
}

impl<'a> Program<'a> {
    fn empty(symbols: Symbols) -> Program<'a> {
        Program {
            graph: Graph::with_capacity("", 0),
            inference: Inference::default(),
            steps: Vec::new(),
            sizes: FxHashMap::default(),
            bodies: FxHashMap::default(),
            symbols,
        }
    }

    pub(super) fn len(&self) -> usize {
        self.steps.len()
    }

    /// In order. A step comes after those that it reads.
    pub(super) fn ids(&self) -> impl Iterator<Item = StepId> {
        self.graph.nodes().map(|(id, _)| id)
    }

    pub(super) fn site(&self, id: StepId) -> Site<'_> {
        Site::new(&self.graph, &self.inference, id)
    }

    pub(super) fn node(&self, id: StepId) -> &Node {
        &self.graph[id]
    }

    pub(super) fn value(&self, id: StepId) -> &Value {
        self.inference.value(id)
    }

    pub(super) fn kind(&self, id: StepId) -> &Kind {
        &self.steps[id.index()].kind
    }

    pub(super) fn place(&self, id: StepId) -> Option<&Place> {
        self.steps[id.index()].place.as_ref()
    }

    pub(super) fn body(&self, id: StepId) -> Option<&Body<'a>> {
        self.bodies.get(&id)
    }

    /// What tells a step apart besides its call. It is empty for a function of the operands alone.
    pub(super) fn identity(&self, id: StepId) -> Vec<Token> {
        let numbered = |word, number| vec![Token::Word(word), Token::Place(number)];
        let mut tokens = match *self.kind(id) {
            Kind::Call => return Vec::new(),
            Kind::Input | Kind::Constant { .. } => return vec![Token::Step(id)],
            Kind::Size(size) => return vec![Token::Size(size)],
            Kind::Body => return self.bodies[&id].spelling.to_vec(),
            Kind::Random(ordinal) => return numbered("random", ordinal),
            Kind::Ordered(ordinal) => return numbered("ordered", ordinal),
            Kind::Written(place) => return numbered("written", place),
            Kind::Draw {
                ordinal, is_normal, ..
            } => numbered(if is_normal { "normal" } else { "uniform" }, ordinal),
            Kind::Garbage(ordinal) => numbered("garbage", ordinal),
        };
        Token::spell_type(self.value(id), &mut tokens);
        tokens
    }

    fn push(
        &mut self,
        node: Node,
        operator: Option<&'static Operator>,
        value: Value,
        step: Step,
    ) -> StepId {
        let id = self.graph.insert(node, None);
        self.inference.adopt(id, &self.graph[id], operator, value);
        self.steps.push(step);
        id
    }

    fn leaf(&mut self, name: Name, value: Value, kind: Kind, place: Option<Place>) -> StepId {
        self.push(
            Node::new(name, Target::Input, []),
            None,
            value,
            Step { kind, place },
        )
    }

    /// A literal, or the one step that stands for this expression.
    fn size(&mut self, size: Dim) -> Arg {
        if let Some(number) = size.as_int() {
            return number.into();
        }
        if !self.sizes.contains_key(&size) {
            let id = self.leaf("size".into(), Value::Int(size), Kind::Size(size), None);
            self.sizes.insert(size, id);
        }
        self.sizes[&size].into()
    }

    fn sizes(&mut self, sizes: &[Dim]) -> Arg {
        Vec::from_iter(sizes.iter().map(|&size| self.size(size))).into()
    }
}
