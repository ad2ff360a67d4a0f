//! Goes through a graph node by node. Start at [`Interpreter`]; [`plan`] comes first.

mod datum;
mod flex_attention;
mod frame;
mod higher_order;
mod invoke;
mod non_finite;
mod obstacles;
mod operands;
mod peak;
pub(super) mod plan;
mod python;
mod residence;

use std::time::Instant;

pub(super) use self::datum::Datum;
use self::frame::Frame;
pub(super) use self::invoke::{Context, Fallible, Fault};
pub(crate) use self::non_finite::Harmless;
use self::non_finite::Tracker;
use self::plan::Plan;
pub(super) use self::residence::Residence;
use super::array::Array;
use super::array::memory::attempt;
use super::data::Copier;
use super::error::finding_on;
use super::inputs::Bound;
use super::{Data, Error, Runner, Timing};
use crate::base::diag::{Code, Diagnostic};
use crate::infer::higher_order::HigherOrder;
use crate::infer::{Inference, Site};
use crate::ir::meta::DType;
use crate::ir::{Graph, Node, NodeId, OrderedMap, Target};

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
    residence: Option<Residence>,
    observer: Option<Observer<'a>>,
    timings: OrderedMap<Target, Timing>,
    tracker: Option<Tracker>,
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
        residence: Option<Residence>,
        observer: Option<Observer<'a>>,
    ) -> Interpreter<'a> {
        if runner.widened {
            let widen = |array: &Array| array.to(widened(array.dtype)).labelled(array.label);
            bound
                .values_mut()
                .for_each(|datum| *datum = datum.mapped(&mut { widen }));
        }
        Interpreter {
            runner,
            context: Context::new(runner),
            bound,
            residence,
            observer,
            timings: OrderedMap::default(),
            tracker: runner.find_nan.then(Tracker::default),
        }
    }

    pub(super) fn run(&mut self, plan: &Plan) -> Result<Datum, Error> {
        let Plan { graph, inference } = plan;
        let parameters = graph
            .nodes()
            .filter(|(_, node)| node.target == Target::Input);
        let inputs = parameters
            .map(|(_, node)| self.bound[node.name()].clone())
            .collect();
        self.run_scope(
            Scope {
                graph,
                inference,
                prefix: "",
            },
            inputs,
        )
    }

    pub(super) fn mutated(&self) -> impl Iterator<Item = (&str, &Array)> {
        self.bound.iter().filter_map(|(name, datum)| {
            Some((
                &**name,
                datum.as_array().filter(|array| array.writes() > 0)?,
            ))
        })
    }

    /// If NaNs are looked for: fails on where those of `result` and of the written inputs began.
    pub(super) fn judge(&self, result: &Datum) -> Result<Option<Harmless>, Error> {
        let Some(tracker) = &self.tracker else {
            return Ok(None);
        };
        let outputs = result
            .leaves()
            .into_iter()
            .enumerate()
            .map(|(index, datum)| (format!("output_{index}"), datum));
        let written = self
            .mutated()
            .map(|(name, _)| (name.to_owned(), &self.bound[name]));
        tracker
            .judge(&Vec::from_iter(outputs.chain(written)))
            .map(Some)
    }

    /// The operators that had to leave the GPU.
    pub(super) fn through_cpu(&mut self) -> Vec<(String, usize)> {
        self.residence
            .iter_mut()
            .flat_map(|residence| residence.through_cpu.drain(..))
            .collect()
    }

    pub(super) fn timings(self) -> Vec<Timing> {
        let named = |(target, timing): (Target, Timing)| Timing {
            operator: target.to_string(),
            ..timing
        };
        self.timings.into_iter().map(named).collect()
    }

    fn run_scope(&mut self, scope: Scope<'_>, inputs: Vec<Datum>) -> Result<Datum, Error> {
        let (mut frame, mut inputs) = (Frame::new(scope.graph), inputs.into_iter());
        for site in Site::all(scope.graph, scope.inference) {
            let node = site.node();
            if node.target == Target::Output {
                if let Some(tracker) = self.tracker.as_mut().filter(|_| !scope.prefix.is_empty()) {
                    tracker.leave(tracker.reads(site, &|arg| frame.datum(arg)));
                }
                return Ok(node
                    .args
                    .first()
                    .map_or(Datum::None, |arg| frame.datum(arg)));
            }
            let input = (node.target == Target::Input).then(|| inputs.next().unwrap_or_default());
            attempt(|| self.run_node(scope, site, input, &mut frame))
                .map_err(|cause| cause.on(node))??;
        }
        Ok(Datum::None)
    }

    fn run_node(
        &mut self,
        scope: Scope<'_>,
        site: Site<'_>,
        input: Option<Datum>,
        frame: &mut Frame,
    ) -> Result<(), Error> {
        let node = site.node();
        // An item has been looked at within its tuple, and the input of a subgraph by its caller.
        let is_seen =
            node.target == Target::GetItem || (input.is_some() && !scope.prefix.is_empty());
        let reads = self
            .tracker
            .as_ref()
            .filter(|_| !is_seen)
            .map(|tracker| tracker.reads(site, &|arg| frame.datum(arg)));
        self.residence.iter_mut().for_each(Residence::begin_call);
        let start = self.runner.timed.then(Instant::now);
        let value = match input.or_else(|| frame.item(node)) {
            Some(value) => value,
            None => self.evaluate(scope, site, frame)?,
        };
        if scope.prefix.is_empty() && !self.runner.widened {
            plan::hold(site, &value)?;
        }
        self.residence
            .iter_mut()
            .for_each(|residence| residence.settle(node, &value));
        if self.runner.timed || !self.runner.fuses {
            value.for_each_array(&mut |array| _ = array.compute());
        }
        if let Some(start) =
            start.filter(|_| node.target.is_call() && HigherOrder::of(&node.target).is_none())
        {
            let timing = self.timings.entry(node.target.clone()).or_default();
            (timing.calls, timing.time) = (timing.calls + 1, timing.time + start.elapsed());
        }
        if let Some((tracker, reads)) = self.tracker.as_mut().zip(reads) {
            tracker.follow(site, reads, &value, &|arg| frame.datum(arg));
        }
        if let Some(observer) = self
            .observer
            .as_mut()
            .filter(|observer| observer.scope == scope.prefix)
        {
            (observer.show)(site.id, &value.to_data(&mut Copier::default()));
        }
        frame.store(site.id, node, value);
        Ok(())
    }

    fn evaluate(
        &mut self,
        scope: Scope<'_>,
        site: Site<'_>,
        frame: &mut Frame,
    ) -> Result<Datum, Error> {
        let (id, node, nesting) = (site.id, site.node(), HigherOrder::of(&site.node().target));
        let on_node = |fault: Fault| Error::from(fault.on(node));
        if let Some(operator) = site.operator.filter(|_| nesting.is_none()) {
            let arguments = invoke::arguments(
                operator,
                |index| node.args.get(index),
                |name| node.keyword(name),
                |arg| frame.datum(arg),
            );
            let result = self.context.invoke(operator, arguments).map_err(on_node)?;
            if matches!(&operator.schema.results[..], [only] if only.written) {
                frame.note_alias(
                    id,
                    operator.aliased().next().and_then(|index| site.at(index)),
                    &result,
                );
            }
            return Ok(result);
        }
        let operands: Vec<Datum> = node.args.iter().map(|arg| frame.datum(arg)).collect();
        match &node.target {
            Target::Attribute(_) => {
                let name = node.target.member().unwrap_or_default();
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
            target => match nesting {
                Some(operator) => {
                    let keywords = node
                        .keywords()
                        .map(|(name, arg)| (name, frame.datum(arg)))
                        .collect();
                    higher_order::NestedCall {
                        interpreter: self,
                        scope,
                        site,
                        operands,
                        keywords,
                    }
                    .run(operator)
                }
                None if python::knows(target) => {
                    python::evaluate(target, &operands, site.value()).map_err(on_node)
                }
                None => Ok(python::constant(site.value()).unwrap_or_default()),
            },
        }
    }
}

pub(super) fn is_higher_order(overload: &str) -> bool {
    HigherOrder::find(overload).is_some_and(higher_order::can_run)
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
            Code::CannotRun => (
                format!("cannot run `{}`: {}", node.name(), self.problem),
                "this cannot run",
            ),
            _ => (
                format!("`{}` fails: {}", node.name(), self.problem),
                "it fails here",
            ),
        };
        finding_on(node, self.code, message, label)
    }
}
