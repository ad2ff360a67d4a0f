//! The small graph that a rule's calls are added to, as they are evaluated.

use crate::base::diag::{Code, Diagnostic, Severity, Span};
use crate::config::Config;
use crate::infer::{Interpreter, Typed};
use crate::ir::meta::Value;
use crate::ir::names::Names;
use crate::ir::{Arg, ArgKind, Graph, Node, NodeId, OrderedMap, Target};

pub(super) struct Sketch {
    pub(super) graph: Graph,
    pub(super) interpreter: Interpreter,
    names: Names,
    /// Each input, by the node that it stands for.
    pub(super) inputs: OrderedMap<NodeId, NodeId>,
    last_input: Option<NodeId>,
}

/// The literal that a value is known to be.
pub(super) fn literal_of(value: &Value) -> Option<ArgKind> {
    match value {
        Value::Int(size) => size.as_int().map(ArgKind::Int),
        Value::Float(text) => text.parse().ok().map(ArgKind::Float),
        Value::Condition(condition) => condition.truth().known().map(ArgKind::Bool),
        _ => None,
    }
}

/// What FX would call a node with this target.
pub(super) fn name_for(target: &Target) -> &str {
    match target {
        Target::Function(path) => match target.overload() {
            Some(overload) => overload.split('.').nth(1).unwrap_or(overload),
            None => path.rsplit('.').next().unwrap_or(path),
        },
        Target::Method(name) | Target::GetAttr(name) => name,
        Target::Operator(operator) => operator.name(),
        _ => "getitem",
    }
}

impl Sketch {
    pub(super) fn new(config: &Config) -> Sketch {
        let graph = Graph::with_capacity("GraphModule", 16);
        Sketch {
            interpreter: Interpreter::explain(&graph, config),
            graph,
            names: Names::default(),
            inputs: OrderedMap::default(),
            last_input: None,
        }
    }

    pub(super) fn typed(&self) -> Typed<'_> {
        Typed::new(&self.graph, &self.interpreter.inference)
    }

    /// Unknown for a literal.
    pub(super) fn value(&self, arg: &Arg) -> &Value {
        let inference = &self.interpreter.inference;
        arg.as_node()
            .map_or(&Value::Unknown, |id| inference.value(id))
    }

    /// An argument of the graph `outer` in terms of this one. `span` is where the rule names it.
    pub(super) fn import(&mut self, outer: Typed<'_>, arg: &Arg, span: Span) -> Arg {
        let mut all = |items: &[Arg]| {
            let items = items.iter().map(|item| self.import(outer, item, span));
            items.collect()
        };
        let kind = match &arg.kind {
            ArgKind::List(items) => ArgKind::List(all(items)),
            ArgKind::Tuple(items) => ArgKind::Tuple(all(items)),
            &ArgKind::Node(id) => match outer.inference.value(id) {
                Value::None => ArgKind::None,
                value => {
                    literal_of(value).unwrap_or_else(|| ArgKind::Node(self.input(outer, id, span)))
                }
            },
            _ => {
                let mut own = arg.clone();
                own.map_nodes(&mut |id| self.input(outer, id, span));
                own.kind
            }
        };
        Arg { kind, span }
    }

    fn input(&mut self, outer: Typed<'_>, id: NodeId, name_span: Span) -> NodeId {
        if let Some(&own) = self.inputs.get(&id) {
            return own;
        }
        let name = self.names.unique(outer.graph[id].name());
        let mut node = Node {
            name_span,
            ..Node::new(name, Target::Input, [])
        };
        node.set_claim(outer.inference.value(id).clone());
        let first = self.graph.nodes().next().map(|(first, _)| first);
        let next = self.last_input.map_or(first, |last| self.graph.next(last));
        let own = self.graph.insert(node, next);
        self.interpreter.step_alone(&self.graph, own);
        self.inputs.insert(id, own);
        self.last_input = Some(own);
        own
    }

    /// Adds a call and gives its node, or else the literal that it is known to give.
    pub(super) fn add(&mut self, mut node: Node, span: Span) -> Result<ArgKind, Diagnostic> {
        let is_known = |id: &NodeId| self.interpreter.inference.value(*id).is_known();
        let needs_rule = node.target.overload().is_none() && node.operands().iter().all(is_known);
        (node.name_span, node.target_span) = (span, span);
        node.name = self.names.unique(name_for(&node.target));
        let id = self.graph.insert(node, None);
        let is_fault = |finding: &Diagnostic| match finding.code() {
            Code::UnknownOperator => true,
            Code::NoRule => needs_rule,
            _ => finding.severity() == Severity::Error,
        };
        let findings = self.interpreter.step_alone(&self.graph, id);
        if let Some(fault) = findings.into_iter().find(is_fault) {
            return Err(fault.with_node(None, None));
        }
        Ok(match literal_of(self.interpreter.inference.value(id)) {
            Some(literal) => {
                self.graph.erase(id);
                literal
            }
            None => ArgKind::Node(id),
        })
    }
}
