//! Goes through a graph node by node. Start at [`Interpreter`]; [`plan`] comes first.

mod datum;
mod frame;
mod higher_order;
mod invoke;
mod non_finite;
mod operands;
mod placement;
pub(super) mod plan;
mod python;

use std::time::Instant;

pub(super) use self::datum::Datum;
use self::frame::Frame;
pub(super) use self::invoke::{Context, Fallible, Fault};
pub(super) use self::placement::Placement;
use self::plan::Plan;
use super::array::Array;
use super::data::Copier;
use super::error::finding_on;
use super::inputs::Bound;
use super::{Data, Error, Runner, Timing};
use crate::base::diag::{Code, Diagnostic};
use crate::infer::Inference;
use crate::ir::meta::DType;
use crate::ir::{Graph, Node, NodeId, OrderedMap, Target};
use crate::ops::Operator;

/// Is shown each value of one graph or subgraph.
pub(super) struct Observer<'a> {
    /// The prefix of its [`Scope`].
    pub(super) scope: &'a str,
    pub(super) show: &'a mut dyn FnMut(NodeId, &Data),
}

pub(super) struct Interpreter<'a> {
    runner: &'a Runner,
    context: Context,
    bound: Bound,
    placement: Option<Placement>,
    observer: Option<Observer<'a>>,
    timings: OrderedMap<Target, Timing>,
}

/// A graph that is being run, and the path by which the attributes of a subgraph are found.
#[derive(Clone, Copy)]
struct Scope<'a> {
    graph: &'a Graph,
    inference: &'a Inference,
    prefix: &'a str,
}

impl<'a> Interpreter<'a> {
    pub(super) fn new(
        runner: &'a Runner,
        mut bound: Bound,
        placement: Option<Placement>,
        observer: Option<Observer<'a>>,
    ) -> Interpreter<'a> {
        if runner.widened {
            let widen = |array: &Array| array.to(widened(array.dtype)).labelled(array.label);
            bound.values_mut().for_each(|datum| *datum = datum.mapped(&mut { widen }));
        }
        Interpreter {
            runner,
            context: Context::new(runner),
            bound,
            placement,
            observer,
            timings: OrderedMap::default(),
        }
    }

    pub(super) fn run(&mut self, plan: &Plan) -> Result<Datum, Error> {
        let Plan { graph, inference } = plan;
        let parameters = graph.nodes().filter(|(_, node)| node.target == Target::Input);
        let inputs = parameters.map(|(_, node)| self.bound[node.name()].clone()).collect();
        self.run_scope(Scope { graph, inference, prefix: "" }, inputs)
    }

    pub(super) fn mutated(&self) -> impl Iterator<Item = (&str, &Array)> {
        self.bound
            .iter()
            .filter_map(|(name, datum)| Some((&**name, datum.as_array().filter(|array| array.writes() > 0)?)))
    }

    /// The operators that had to leave the GPU. Fails if the GPU has.
    pub(super) fn through_cpu(&mut self) -> Result<Vec<(String, usize)>, Error> {
        self.placement
            .as_mut()
            .map_or(Ok(Vec::new()), |placement| placement.check().map(|()| placement.through_cpu.drain(..).collect()))
    }

    pub(super) fn timings(self) -> Vec<Timing> {
        let named = |(target, timing): (Target, Timing)| Timing { operator: target.to_string(), ..timing };
        self.timings.into_iter().map(named).collect()
    }

    fn run_scope(&mut self, scope: Scope<'_>, inputs: Vec<Datum>) -> Result<Datum, Error> {
        let (mut frame, mut inputs) = (Frame::new(scope.graph), inputs.into_iter());
        for (id, node) in scope.graph.nodes() {
            // An item has been looked at within its tuple.
            let finds_nan = self.runner.find_nan && node.target != Target::GetItem;
            let had_infinity = finds_nan && non_finite::reads_infinity(node, &|arg| frame.datum(arg));
            self.placement.iter_mut().try_for_each(Placement::check)?;
            let start = self.runner.timed.then(Instant::now);
            let value = match &node.target {
                Target::Input => inputs.next().unwrap_or_default(),
                Target::Output => return Ok(node.args.first().map_or(Datum::None, |arg| frame.datum(arg))),
                _ if let Some(item) = frame.item(node) => item,
                _ => self.evaluate(scope, id, &mut frame)?,
            };
            if scope.prefix.is_empty() && !self.runner.widened {
                plan::hold(node, &value, scope.inference.value(id))?;
            }
            self.placement.iter_mut().try_for_each(|placement| placement.settle(node, &value))?;
            if self.runner.timed || !self.runner.fuses {
                value.for_each_array(&mut |array| _ = array.compute());
            }
            if let Some(start) = start.filter(|_| node.target.is_call() && higher_order::rule(&node.target).is_none()) {
                let timing = self.timings.entry(node.target.clone()).or_default();
                (timing.calls, timing.time) = (timing.calls + 1, timing.time + start.elapsed());
            }
            if finds_nan {
                non_finite::check(scope.graph, node, &value, had_infinity, &|arg| frame.datum(arg))?;
            }
            if let Some(observer) = self.observer.as_mut().filter(|observer| observer.scope == scope.prefix) {
                (observer.show)(id, &value.to_data(&mut Copier::default()));
            }
            frame.store(id, node, value);
        }
        Ok(Datum::None)
    }

    fn evaluate(&mut self, scope: Scope<'_>, id: NodeId, frame: &mut Frame) -> Result<Datum, Error> {
        let node = &scope.graph[id];
        let on_node = |fault: Fault| Error::from(fault.on(node));
        if let Some(operator) = node.target.overload().and_then(Operator::find) {
            let arguments = invoke::arguments(
                operator,
                |index| node.args.get(index),
                |name| node.keyword(name),
                |arg| frame.datum(arg),
            );
            let result = self.context.invoke(operator, arguments).map_err(on_node)?;
            if let [only] = &operator.schema.results[..]
                && let Some(index) =
                    operator.schema.parameters.iter().position(|parameter| only.written && parameter.ty.written)
            {
                frame.note_alias(
                    id,
                    node.args.get(index).or(node.keyword(operator.schema.parameters[index].name)),
                    &result,
                );
            }
            return Ok(result);
        }
        let operands: Vec<Datum> = node.args.iter().map(|arg| frame.datum(arg)).collect();
        match &node.target {
            Target::Attribute(path) => {
                let name = path.trim_start_matches("self.");
                Ok(self
                    .bound
                    .get(&format!("{}{name}", scope.prefix))
                    .cloned()
                    .unwrap_or_else(|| Datum::Subgraph(name.into())))
            }
            Target::Alias => {
                frame.note_alias(id, node.args.first(), &operands[0]);
                Ok(operands[0].clone())
            }
            target => match higher_order::rule(target) {
                Some(rule) => {
                    let keywords = node.keywords().map(|(name, arg)| (name, frame.datum(arg))).collect();
                    rule(&mut higher_order::Site { interpreter: self, scope, node, operands, keywords })
                }
                None if python::knows(target) => {
                    python::evaluate(target, &operands, scope.inference.value(id)).map_err(on_node)
                }
                None => Ok(python::constant(scope.inference.value(id)).unwrap_or_default()),
            },
        }
    }
}

pub(super) fn is_higher_order(overload: &str) -> bool {
    higher_order::rule(&Target::Function(format!("torch.ops.{overload}").into())).is_some()
}

/// What a dtype becomes in a widened run.
pub(super) fn widened(dtype: DType) -> DType {
    match dtype {
        _ if dtype.is_complex() => DType::C128,
        _ if dtype.is_float() => DType::F64,
        _ => dtype,
    }
}

impl Fault {
    fn on(self, node: &Node) -> Diagnostic {
        let (message, label) = match self.code {
            Code::CannotRun => (format!("cannot run `{}`: {}", node.name(), self.problem), "this cannot run"),
            _ => (format!("`{}` fails: {}", node.name(), self.problem), "it fails here"),
        };
        finding_on(node, self.code, message, label)
    }
}
