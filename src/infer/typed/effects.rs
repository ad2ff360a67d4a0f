//! What a call does besides giving its result. [`Site::effects`] is the one definition of that.

use smallvec::SmallVec;

use super::ordering::Memory;
use super::{Callee, Typed};
use crate::config::Config;
use crate::infer::higher_order::HigherOrder;
use crate::infer::torch::Steps;
use crate::infer::{Site, Status};
use crate::ir::meta::Value;
use crate::ir::{Arg, ArgKind, Node, NodeId, Target};
use crate::ops::Operator;

#[derive(Clone, Debug, Default)]
pub(crate) struct Effects {
    /// The operands whose memory it changes.
    pub(crate) writes: SmallVec<[NodeId; 2]>,
    /// Whether it advances the process's random generator.
    pub(crate) draws: bool,
    /// Whether it talks to other ranks, or prints.
    pub(crate) acts_outside: bool,
    /// Whether it changes how later calls work, as autocast, a gradient mode or a seed does.
    pub(crate) switches_mode: bool,
    /// Whether the other fields only say what it may do, since fxi does not know the call.
    pub(crate) is_assumed: bool,
}

/// What running a whole graph does, for the call that runs it.
#[derive(Clone, Debug, Default)]
pub(super) struct GraphEffects {
    writes_inputs: bool,
    /// With no writes.
    others: Effects,
}

impl Effects {
    /// Whether the call is there for its result alone.
    pub(crate) fn is_none(&self) -> bool {
        self.writes.is_empty() && !(self.draws || self.acts_outside || self.switches_mode)
    }

    fn add(&mut self, other: &Effects) {
        self.draws |= other.draws;
        self.acts_outside |= other.acts_outside;
        self.switches_mode |= other.switches_mode;
        self.is_assumed |= other.is_assumed;
    }

    fn write(&mut self, arg: &Arg) {
        arg.for_each_leaf(&mut |leaf| self.writes.extend(leaf.as_node()));
    }

    fn of_operator(operator: &Operator, callee: Callee, node: &Node) -> Effects {
        let is_off = |name: &str| {
            let given = callee.arg(node, name).map(Arg::kind);
            matches!(
                given,
                Some(ArgKind::Bool(false) | ArgKind::Int(0) | ArgKind::Float(0.0))
            )
        };
        let mut effects = Effects {
            draws: operator.draws(is_off),
            acts_outside: operator.acts_outside(),
            switches_mode: operator.switches_mode(),
            ..Effects::default()
        };
        operator
            .written(is_off)
            .filter_map(|index| callee.at(node, index))
            .for_each(|arg| effects.write(arg));
        effects
    }
}

impl Site<'_> {
    /// What the call does besides giving its result. One that fxi does not know may do anything to its operands.
    pub(crate) fn effects(&self) -> Effects {
        let node = self.node();
        if !node.target.is_call() {
            return if matches!(node.target, Target::Broken(_)) {
                self.unknown()
            } else {
                Effects::default()
            };
        }
        if let Some(operator) = self.operator {
            if operator.hides_effects() {
                return self.unknown();
            }
            let mut effects = Effects::of_operator(operator, self.callee_of_node(), node);
            // These wrappers have the operator write to copies.
            if let Some(HigherOrder::AutoFunctionalized | HigherOrder::AutoFunctionalizedV2) =
                HigherOrder::of(&node.target)
            {
                effects.writes.clear();
            }
            return effects;
        }
        match self.inference.expansions.get(&self.id) {
            Some(steps) => self.of_steps(steps),
            None => self
                .of_subgraphs()
                .or_else(|| self.by_convention())
                .unwrap_or_else(|| self.unknown()),
        }
    }

    /// Those of the ATen calls that a call of the Python API makes.
    fn of_steps(&self, steps: &Steps) -> Effects {
        let mut effects = Effects {
            switches_mode: steps.computes_nothing(),
            ..Effects::default()
        };
        for (_, step) in steps.graph.nodes() {
            let callee = Callee::of_step(step);
            let Some(operator) = callee.operator else {
                // These are the methods of a DTensor.
                effects.acts_outside |=
                    matches!(&step.target, Target::Method(name) if &**name != "to_local");
                continue;
            };
            let own = Effects::of_operator(operator, callee, step);
            effects.add(&own);
            effects.writes.extend(
                own.writes
                    .into_iter()
                    .filter_map(|written| viewed_operand(steps, written)),
            );
        }
        effects
    }

    /// `None` unless the dump prints every graph that the call runs.
    fn of_subgraphs(&self) -> Option<Effects> {
        let printed = |site: Site<'_>| {
            site.graph
                .subgraph_of(site.node())
                .map(|graph| graph.name.clone())
        };
        let is_unprinted = |site: &Site<'_>| {
            matches!(site.node().target, Target::Attribute(_))
                && !site.value().is_known()
                && printed(*site).is_none()
        };
        if self.higher_order().is_none() && printed(*self).is_none() {
            return None;
        }
        let bodies = Vec::from_iter(self.operands().chain([*self]).filter_map(printed));
        if bodies.is_empty() || self.operands().any(|operand| is_unprinted(&operand)) {
            return None;
        }
        let (mut effects, mut writes_inputs) = (Effects::default(), false);
        for body in bodies {
            let inner = self.typed().subgraph(&body)?.effects();
            effects.add(&inner.others);
            writes_inputs |= inner.writes_inputs;
        }
        if writes_inputs {
            effects.writes = self.possible_tensors();
        }
        Some(effects)
    }

    /// For a call of Python or of its API that was not expanded, as its operands' types are not known.
    fn by_convention(&self) -> Option<Effects> {
        let (node, mut effects) = (self.node(), Effects::default());
        let (module, name) = match &node.target {
            Target::Operator(_) | Target::GetItem | Target::GetAttr(_) => return Some(effects),
            Target::SetItem | Target::InPlaceOperator(_) => {
                effects.write(node.args.first()?);
                return Some(effects);
            }
            // Arithmetic on sizes, and the checks of an exported module.
            _ if self.higher_order().is_none()
                && self.inference.status(self.id) == Status::Inferred =>
            {
                return Some(effects);
            }
            Target::Method(name) => ("torch", &**name),
            Target::Function(path) => path.rsplit_once('.')?,
            _ => return None,
        };
        let is_pytorchs =
            module == "torch.ops.aten" || (module.starts_with("torch") && !module.contains(".ops"));
        let overloads =
            Vec::from_iter(Operator::names(&format!("aten.{name}.")).filter_map(Operator::find));
        if !is_pytorchs || overloads.is_empty() {
            return None;
        }
        effects.is_assumed = true;
        effects.draws = overloads.iter().any(|operator| operator.draws(|_| false));
        let in_place = overloads
            .iter()
            .any(|operator| operator.written(|_| false).any(|index| index == 0));
        // `inplace` may be given by position, and the statistics of a norm are at another place than in ATen.
        let mut flags = node.args.iter().chain(node.keywords().map(|(_, arg)| arg));
        let is_flagged =
            module == "torch.nn.functional" && flags.any(|arg| arg.kind == ArgKind::Bool(true));
        let updates = |operator: &&Operator| {
            operator
                .written(|_| false)
                .any(|index| !operator.schema.parameters[index].ty.written)
        };
        if overloads.iter().any(updates) {
            effects.writes = self.possible_tensors();
        }
        let first = node.args.first().filter(|_| in_place || is_flagged);
        first
            .into_iter()
            .chain(node.keyword("out"))
            .for_each(|arg| effects.write(arg));
        Some(effects)
    }

    /// A call that is handed no tensor and gives none is there to set something up.
    fn unknown(&self) -> Effects {
        let writes = self.possible_tensors();
        let is_handed_tensor = writes.iter().any(|&id| self.inference.value(id).is_known());
        let is_operator = self.node().target.overload().is_some();
        let switches_mode = !is_operator && !is_handed_tensor && self.value().as_tensor().is_none();
        Effects {
            writes,
            draws: true,
            acts_outside: true,
            switches_mode,
            is_assumed: true,
        }
    }

    fn possible_tensors(&self) -> SmallVec<[NodeId; 2]> {
        self.operands()
            .filter(|operand| may_hold_tensors(operand.value()))
            .map(|operand| operand.id)
            .collect()
    }
}

impl<'a> Typed<'a> {
    fn effects(self) -> &'a GraphEffects {
        self.inference.derived.effects.get_or_init(|| {
            let (memory, mut all) = (Memory::of(self), GraphEffects::default());
            let is_given = |site: &Site<'_>| {
                !site.node().target.is_call() && site.node().target != Target::Alias
            };
            let given = memory.set_of(self.sites().filter(is_given).map(|site| site.id));
            for effects in self.sites().map(|site| site.effects()) {
                all.others.add(&effects);
                all.writes_inputs |= effects.writes.iter().any(|&id| memory.overlaps(id, &given));
            }
            all
        })
    }
}

impl Callee {
    fn of_step(step: &Node) -> Callee {
        Callee::resolve(
            step,
            step.target.overload().and_then(Operator::find),
            &Config::default(),
        )
    }
}

pub(super) fn may_hold_tensors(value: &Value) -> bool {
    matches!(value, Value::Tensor(_) | Value::Tuple(_) | Value::Unknown)
}

/// The caller's operand that a step's result is a view of.
fn viewed_operand(steps: &Steps, mut id: NodeId) -> Option<NodeId> {
    loop {
        if let Some(&operand) = steps.operands.get(id.index()) {
            return Some(operand);
        }
        let (step, callee) = (&steps.graph[id], Callee::of_step(&steps.graph[id]));
        let source = callee
            .operator
            .map_or(Some(0), |operator| operator.aliased().next())?;
        id = callee.at(step, source)?.as_node()?;
    }
}
