//! The pass over the nodes: what each kind of node evaluates to, and how to go on after a fault.

use std::cell::RefCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::higher_order::{self, Invocation, Subgraphs};
use super::objects::Objects;
use super::repeats::{Lookup, Repeats};
use super::storage::Storages;
use super::typed::Callee;
use super::unbacked::Unbacked;
use super::variants::ItemClaims;
use super::{Inference, Setting, Status, claim, python, torch};
use crate::base::diag::{Code, Diagnostic};
use crate::base::limits;
use crate::ir::meta::Value;
use crate::ir::sym::{Dim, Facts};
use crate::ir::{ArgKind, Graph, Node, NodeId, Target};
use crate::ops::{Call, CallNotes, Context, Operator, Outcome, Stop, Values};

/// How many unknown operators get a suggestion. Each one costs a search through the whole table.
const SUGGESTIONS: usize = 20;

#[derive(Debug, Default)]
pub(crate) struct Interpreter {
    pub(crate) inference: Inference,
    /// For a node whose annotation was contradicted, and those that follow from it: the value
    /// that it would have if the annotation were right.
    as_annotated: FxHashMap<NodeId, Value>,

    without_rule: FxHashSet<Target>,
    storages: Storages,
    unbacked: Unbacked,
    facts: Facts,
    objects: Objects,
    subgraphs: Subgraphs,
    item_claims: ItemClaims,
    repeats: Repeats,
    /// Whether a rule has had more to say of the latest call than its result.
    had_notes: bool,
    setting: Setting,
    /// How many items the tuples so far have. Each is held, and one short line can ask for thousands.
    results: usize,
    /// The findings about annotations, by their place in the list, each with its node.
    contradicted: Vec<(usize, NodeId)>,
}

/// A call's result, and how it came about if it is one of the Python API.
struct Reading {
    value: Value,
    steps: Option<torch::Steps>,
    is_trusted: bool,
}

impl From<Value> for Reading {
    fn from(value: Value) -> Reading {
        Reading {
            value,
            steps: None,
            is_trusted: false,
        }
    }
}

/// The inferred values, with those operands replaced that one call sees differently.
struct Overlay<'a> {
    seen: FxHashMap<NodeId, Value>,
    inference: &'a Inference,
}

impl Values for Overlay<'_> {
    fn value(&self, node: NodeId) -> &Value {
        self.seen.get(&node).unwrap_or(self.inference.value(node))
    }
}

impl Interpreter {
    /// Visits every node. `inputs` are the values of those inputs that have no annotation.
    pub(crate) fn run(graph: &Graph, setting: Setting, inputs: &[Value]) -> Interpreter {
        let (mut interpreter, mut inputs) = (
            Interpreter {
                setting,
                ..Interpreter::default()
            },
            inputs.iter(),
        );
        graph
            .printing
            .ranges
            .iter()
            .for_each(|&range| interpreter.facts.learn(range));
        for (id, node) in graph.nodes() {
            interpreter.step(graph, id);
            if let Some(given) = node
                .target
                .is_input()
                .then(|| inputs.next())
                .flatten()
                .filter(|_| !node.claim().is_known())
            {
                interpreter.inference.nodes[id.index()] =
                    Some((interpreter.storages.input(given.clone()), Status::Given));
            }
        }
        interpreter.excuse_final_types(graph);
        interpreter.inference.subgraphs = interpreter.subgraphs.finish(graph, &interpreter.setting);
        interpreter
    }

    /// Where a tensor's shape is changed in place, Dynamo annotates each of its names with the type that it ends up with.
    fn excuse_final_types(&mut self, graph: &Graph) {
        let is_final = |id: NodeId| {
            self.objects
                .current(id)
                .is_some_and(|last| self.compare(graph[id].claim(), last).is_none())
        };
        let excused: FxHashSet<usize> = self
            .contradicted
            .iter()
            .filter(|(_, id)| is_final(*id))
            .map(|(place, _)| *place)
            .collect();
        if !excused.is_empty() && !self.inference.expansions.is_empty() {
            let mut places = 0..;
            self.inference
                .diagnostics
                .retain(|_| places.next().is_some_and(|place| !excused.contains(&place)));
        }
    }

    /// Visits one node, whose operands have been visited.
    pub(crate) fn step(&mut self, graph: &Graph, id: NodeId) {
        self.inference.nodes.resize(graph.id_bound(), None);
        self.inference
            .callees
            .resize(graph.id_bound(), Callee::default());
        self.repeats.begin(id, graph.id_bound());
        let node = &graph[id];
        let operator = node
            .target
            .overload()
            .and_then(|name| self.setting.config.operator(name));
        let operator = operator.map(|operator| self.signature_called(graph, node, operator));
        self.inference.callees[id.index()] = Callee::resolve(node, operator, &self.setting.config);
        let settled = match node.target {
            Target::Input | Target::Attribute(_) => {
                Ok((self.storages.input(node.claim().clone()), Status::Given))
            }
            Target::GetItem | Target::Alias if graph.unpacks_input(node) => {
                Ok((self.storages.input(node.claim().clone()), Status::Given))
            }
            Target::InputArgs | Target::InputKwargs => Ok((Value::Unknown, Status::Given)),
            Target::Broken(_) => Err(Status::Rejected),
            _ => self.call_once(graph, id, operator),
        };
        self.inference.nodes[id.index()] =
            Some(settled.unwrap_or_else(|status| (node.claim().clone(), status)));
    }

    /// The operator, with the signature of an earlier version of PyTorch if only that fits the arguments.
    fn signature_called(
        &self,
        graph: &Graph,
        node: &Node,
        operator: &'static Operator,
    ) -> &'static Operator {
        if operator.signatures().nth(1).is_none() {
            return operator;
        }
        let values = &Overlay {
            seen: FxHashMap::default(),
            inference: &self.inference,
        };
        let context = Context {
            graph,
            values,
            fresh_size: &|| Dim::UNKNOWN,
            notes: &RefCell::default(),
            most_results: 0,
        };
        Call::bind(operator, node, context).map_or(operator, |call| call.operator())
    }

    /// Visits one node, and returns its findings without keeping them.
    pub(crate) fn step_alone(&mut self, graph: &Graph, id: NodeId) -> Vec<Diagnostic> {
        let earlier = self.inference.diagnostics.len();
        // The graph is being edited.
        self.inference.derived = Default::default();
        self.without_rule.remove(&graph[id].target);
        self.step(graph, id);
        self.inference.diagnostics.split_off(earlier)
    }

    /// Whether a call's result follows from its operands' types alone, and from nothing that earlier lines have set up.
    fn is_stateless(&self) -> bool {
        self.facts.is_empty()
            && self.objects.is_unchanged()
            && self.as_annotated.is_empty()
            && self.unbacked.is_unused()
            && self.setting.autocast.is_off()
    }

    /// As [`Interpreter::call`], which it spares a call that repeats an earlier one.
    fn call_once(
        &mut self,
        graph: &Graph,
        id: NodeId,
        operator: Option<&'static Operator>,
    ) -> Result<(Value, Status), Status> {
        let site = (id, &graph[id]);
        let keeps_operands =
            |operator: &&Operator| operator.schema.results.iter().all(|result| !result.written);
        let lookup = match operator
            .filter(keeps_operands)
            // A body has steps, which each of its calls needs.
            .filter(|operator| self.setting.config.body(operator).is_none())
            .filter(|_| self.is_stateless())
        {
            Some(operator) => {
                self.repeats
                    .look_up(site, operator, &self.inference, &mut self.storages)
            }
            None => Lookup::Unusual,
        };
        match lookup {
            Lookup::Seen(value) => return Ok((value, Status::Inferred)),
            Lookup::Unusual => return self.call(graph, id, operator),
            Lookup::New => {}
        }
        let first_new = self.storages.reserve(0);
        let (value, status) = self.call(graph, id, operator)?;
        let is_long = matches!(&value, Value::Tuple(items) if items.len() > limits::NODE_RESULTS);
        if status == Status::Inferred
            && !self.had_notes
            && !is_long
            && self.is_stateless()
            && !claim::has_gaps(&value)
        {
            let new_storages = self.storages.reserve(0).0.wrapping_sub(first_new.0);
            self.repeats.remember(site, &value, first_new, new_storages);
        }
        Ok((value, status))
    }

    /// The inferred value, or else the reason to trust the annotation.
    fn call(
        &mut self,
        graph: &Graph,
        id: NodeId,
        operator: Option<&'static Operator>,
    ) -> Result<(Value, Status), Status> {
        let node = &graph[id];
        let has_two_readings = self.survey_operands(graph, node)?;
        if node.target == Target::Output {
            return Ok((Value::Unknown, Status::Given));
        }
        if self.setting.autocast.follow(node) {
            return Ok((Value::Unknown, Status::Given));
        }
        let notes = RefCell::default();
        let inferred = self.evaluate(graph, id, operator, &notes, false);
        let other = has_two_readings
            .then(|| self.evaluate(graph, id, operator, &RefCell::default(), true))
            .flatten();
        let (
            Reading {
                mut value,
                steps,
                is_trusted,
            },
            other,
        ) = match (inferred, other) {
            (None, _) => return Err(self.no_rule(node)),
            (Some(Ok(reading)), other) => {
                (reading, other.and_then(Result::ok).map(|other| other.value))
            }
            (Some(Err(_)), Some(Ok(reading))) => (reading, None),
            (Some(Err(Stop::Unknown)), _) | (_, Some(Err(Stop::Unknown))) => {
                return Err(Status::UnknownOperands);
            }
            (Some(Err(Stop::Rejected(finding))), _) => return Err(self.reject(node, finding)),
        };
        self.apply(node, notes.into_inner())
            .map_err(|finding| self.reject(node, finding))?;
        if let Value::Tuple(items) = &value
            && items.len() > limits::NODE_RESULTS
        {
            self.results += items.len().saturating_sub(node.operands().len());
        }
        self.unbacked.adopt_names(&mut value, node.claim());
        self.storages
            .allocate(&mut value, node)
            .map_err(|finding| self.reject(node, finding))?;
        self.verify(graph, id, &value, other);
        let is_partial = claim::fill_gaps(&mut value, node.claim())
            && !self.item_claims.takes_known_items(graph, id, &value);
        let status = if is_partial || is_trusted {
            Status::UnknownOperands
        } else {
            Status::Inferred
        };
        let original = |operand| self.inference.value(operand);
        match steps {
            None => self.objects.record(id, node, operator, &value, original),
            Some(steps) => {
                if let Some(last) = steps.last_call(id) {
                    self.objects.record(
                        id,
                        &last,
                        last.target.overload().and_then(Operator::find),
                        &value,
                        original,
                    );
                }
                steps
                    .returned_operand()
                    .into_iter()
                    .for_each(|operand| self.objects.alias(id, operand));
                self.inference.expansions.insert(id, steps);
            }
        }
        Ok((value, status))
    }

    /// Takes in what a call has established. Fails if that cannot hold.
    fn apply(&mut self, node: &Node, notes: CallNotes) -> Result<(), Diagnostic> {
        self.had_notes = notes.reads_graph
            || !(notes.warnings.is_empty() && notes.facts.is_empty() && notes.variants.is_empty());
        notes
            .warnings
            .into_iter()
            .for_each(|warning| self.report(node, warning));
        for fact in notes.facts {
            if self.facts.refutes(fact) {
                let condition = node.args.first().map_or(node.target_span, |arg| arg.span);
                let message = format!("`{}` asserts what can never hold: {fact}", node.name());
                return Err(Diagnostic::new(Code::FailedAssertion, message)
                    .label(condition, "this is always false"));
            }
            self.facts.learn(fact);
        }
        Ok(())
    }

    /// Whether any operand has a second reading. Fails if one is not there to be read.
    fn survey_operands(&mut self, graph: &Graph, node: &Node) -> Result<bool, Status> {
        let (mut unresolved, mut missing, mut has_two_readings) = (false, None, false);
        node.for_each_leaf(|arg| match arg.kind {
            ArgKind::Unresolved(_) => unresolved = true,
            ArgKind::Node(operand) if self.inference.entry(operand).is_none() => {
                missing = Some(operand)
            }
            ArgKind::Node(operand) => {
                has_two_readings |=
                    !self.as_annotated.is_empty() && self.as_annotated.contains_key(&operand)
            }
            _ => {}
        });
        // The parser reports names. Only a rewrite can put a reader before its operand.
        if let Some(operand) = missing {
            let message = format!(
                "`{}` reads `{}` before it is defined",
                node.name(),
                graph[operand].name()
            );
            let finding =
                Diagnostic::new(Code::UndefinedName, message).label(node.span(), "read here");
            return Err(self.reject(
                node,
                finding.with_help("insert a replacement before the first user of what it replaces"),
            ));
        }
        if unresolved {
            Err(Status::Rejected)
        } else {
            Ok(has_two_readings)
        }
    }

    /// The result on one reading of the operands. `None` if there is no rule.
    fn evaluate(
        &self,
        graph: &Graph,
        id: NodeId,
        operator: Option<&'static Operator>,
        notes: &RefCell<CallNotes>,
        as_annotated: bool,
    ) -> Option<Outcome<Reading>> {
        let node = &graph[id];
        let stored = |id| {
            as_annotated
                .then(|| self.as_annotated.get(&id))
                .flatten()
                .unwrap_or(self.inference.value(id))
        };
        let is_plain = self.facts.is_empty() && self.objects.is_unchanged();
        let operands = if is_plain && !as_annotated {
            Vec::new()
        } else {
            node.operands()
        };
        let seen = operands
            .into_iter()
            .map(|id| (id, self.as_seen(id, stored(id))))
            .collect();
        let values = Overlay {
            seen,
            inference: &self.inference,
        };
        let allowed = limits::GRAPH_RESULTS + limits::NODE_RESULTS * graph.len();
        let most_results = allowed
            .saturating_sub(self.results)
            .clamp(limits::NODE_RESULTS, limits::RESULTS);
        let context = Context {
            graph,
            values: &values,
            fresh_size: &|| self.unbacked.fresh(graph),
            notes,
            most_results,
        };

        // Where autocast converts an operand, the call is expanded into the casts and the kernel.
        let operator =
            operator.filter(|operator| !torch::has_casts(operator, node, &context, &self.setting));
        let inlined = torch::bodies::evaluate(node, context, &self.setting);
        let plain = match operator.map(|operator| (operator, Call::bind(operator, node, context))) {
            _ if inlined.is_some() => None,
            Some((operator, Ok(call))) => Some(operator.has_rule().then(|| call.result())?),
            Some((_, Err(finding))) => Some(Err(finding.into())),
            None => python::evaluate(node, &context).or_else(|| {
                higher_order::evaluate(&Invocation {
                    node,
                    context,
                    setting: &self.setting,
                    subgraphs: &self.subgraphs,
                })
            }),
        };
        let expanded = |call: torch::Evaluated| Reading {
            value: call.value,
            steps: Some(call.steps),
            is_trusted: call.is_trusted,
        };
        let mut outcome = match plain {
            Some(outcome) => Some(outcome.map(Reading::from)),
            None => inlined
                .or_else(|| torch::evaluate(node, context, &self.setting))
                .map(|outcome| outcome.map(expanded)),
        };
        if let Some(Ok(Reading { value, .. })) = &mut outcome {
            self.item_claims
                .choose(graph, id, value, &notes.borrow().variants);
            if !self.facts.is_empty() {
                value.map_dims(&Facts::plain);
            }
        }
        outcome
    }

    /// An operand as a call sees it by now: after changes in place and assertions.
    fn as_seen(&self, id: NodeId, stored: &Value) -> Value {
        let mut value = self.objects.current(id).unwrap_or(stored).clone();
        value.map_dims(&|size| self.facts.narrow(size));
        value
    }

    /// How a claim is wrong, given what has been asserted.
    fn compare(&self, claimed: &Value, value: &Value) -> Option<claim::Mismatch> {
        if self.facts.is_empty() {
            return claim::compare(claimed, value);
        }
        let [claimed, value] = [claimed, value].map(|value| {
            let mut value = value.clone();
            value.map_dims(&|size| self.facts.resolve(size));
            value
        });
        claim::compare(&claimed, &value)
    }

    /// Holds the annotation against both readings, and keeps the second one while it is needed.
    fn verify(&mut self, graph: &Graph, id: NodeId, value: &Value, other: Option<Value>) {
        let (node, claimed) = (&graph[id], graph[id].claim());
        let Some(mismatch) = self.compare(claimed, value) else {
            // An annotation that rules out the second reading ends it.
            let other = other.filter(|other| {
                self.compare(claimed, other).is_none() && self.compare(other, value).is_some()
            });
            self.as_annotated.extend(other.map(|other| (id, other)));
            return;
        };
        // Only what is wrong on both readings is reported, so the milder complaint stands.
        let lesser = match other
            .as_ref()
            .map(|other| (self.compare(claimed, other), other))
        {
            Some((milder, other)) if milder < Some(mismatch) => {
                milder.map(|milder| (milder, other))
            }
            _ => Some((mismatch, value)),
        };
        if let Some((mismatch, value)) = lesser {
            let finding = claim::describe(
                mismatch,
                node,
                value,
                node.operands()
                    .into_iter()
                    .map(|id| (&graph[id], self.inference.value(id))),
            );
            self.contradicted
                .push((self.inference.diagnostics.len(), id));
            self.report(node, finding);
        }
        self.as_annotated.insert(
            id,
            claim::completed(claimed, other.as_ref().unwrap_or(value)),
        );
    }

    fn no_rule(&mut self, node: &Node) -> Status {
        let target = &node.target;
        if self.without_rule.insert(target.clone()) {
            let misspelt = target.overload().filter(|name| {
                let is_packet = || Operator::names(&format!("{name}.")).next().is_some();
                Operator::covers_namespace_of(name)
                    && Operator::find(name).is_none()
                    && !is_packet()
            });
            let finding = match misspelt {
                Some(name) => {
                    let finding = Diagnostic::new(
                        Code::UnknownOperator,
                        format!("there is no operator called `{name}`"),
                    );
                    let suggestion = (self.without_rule.len() <= SUGGESTIONS)
                        .then(|| Operator::suggestion(name))
                        .flatten();
                    suggestion.into_iter().fold(finding, Diagnostic::with_help)
                }
                None => Diagnostic::new(Code::NoRule, format!("fxi has no rule for `{target}`")),
            };
            self.report(
                node,
                finding.label(node.target_span, "its result is not verified"),
            );
        }
        Status::NoRule
    }

    fn reject(&mut self, node: &Node, finding: Diagnostic) -> Status {
        self.report(node, finding);
        Status::Rejected
    }

    fn report(&mut self, node: &Node, finding: Diagnostic) {
        self.inference
            .diagnostics
            .push(finding.with_node(Some(node.name()), node.origin()));
    }
}
