//! What a replacement comes to for one match.

use super::Rule;
use super::conditions::Bindings;
use super::evaluate::Halt;
use super::sketch::Sketch;
use crate::config::Config;
use crate::infer::{Inference, Typed, infer_with};
use crate::ir::meta::Value;
use crate::ir::{Arg, ArgKind, Graph, Node, NodeId, OrderedMap, Target};
use crate::syntax::rules::tree::Function;

/// A replacement as it is for one match: a typed graph that returns a tuple.
#[derive(Debug)]
pub(crate) struct Instance {
    pub(crate) graph: Graph,
    pub(crate) inference: Inference,
    /// The nodes of the matched graph that the inputs stand for, in order.
    pub(crate) operands: Vec<NodeId>,
}

impl Rule {
    /// A call with several results gives each of them.
    pub(super) fn instantiate(
        &self,
        replacement: &Function,
        bindings: &Bindings,
        typed: Typed<'_>,
        config: &Config,
    ) -> Result<Instance, Halt> {
        let mut evaluator = self.evaluator(bindings, typed, config)?;
        let (mut pending, mut results) = (vec![evaluator.run(replacement)?], Vec::new());
        while let Some(value) = pending.pop() {
            if value.items().is_some() || matches!(evaluator.sketch.value(&value), Value::Tuple(_))
            {
                pending.extend(evaluator.items(&value)?.into_iter().rev());
            } else {
                results.push(value);
            }
        }
        Ok(evaluator.sketch.finish(results))
    }
}

impl Sketch {
    /// The graph that returns `results`, without what they do not need.
    fn finish(mut self, results: Vec<Arg>) -> Instance {
        let tuple = ArgKind::Tuple(results.into()).into();
        let output = Node::new("output", Target::Output, [tuple]);
        let output = self.graph.insert(output, None);
        self.interpreter.step_alone(&self.graph, output);
        let is_root = |id| id == output || !self.typed().site(id).effects().is_none();
        for id in self.graph.unneeded(&is_root) {
            self.graph.erase(id);
        }
        self.inputs.retain(|_, own| self.graph.contains(*own));
        Instance {
            graph: self.graph,
            inference: self.interpreter.inference,
            operands: self.inputs.into_keys().collect(),
        }
    }
}

impl Instance {
    pub(crate) fn typed(&self) -> Typed<'_> {
        Typed::new(&self.graph, &self.inference)
    }

    /// Its nodes, without the inputs and the output.
    pub(super) fn calls(&self) -> impl Iterator<Item = (NodeId, &Node)> {
        self.graph
            .nodes()
            .filter(|(_, node)| !node.target.is_input() && node.target != Target::Output)
    }

    /// With ATen calls in place of those of the Python API.
    pub(crate) fn lowered(self, config: &Config) -> Instance {
        let Some(mut graph) = self.inference.lowered(&self.graph) else {
            return self;
        };
        let mut meant = OrderedMap::<NodeId, NodeId>::default();
        for id in Vec::from_iter(graph.nodes().map(|(id, _)| id)) {
            let node = graph.node_mut(id);
            node.map_operands(|operand| *meant.get(&operand).unwrap_or(&operand));
            if let (Target::Alias, Some(named)) =
                (&node.target, node.args.first().and_then(Arg::as_node))
            {
                meant.insert(id, named);
                graph.erase(id);
            }
        }
        Instance {
            inference: infer_with(&graph, config),
            graph,
            operands: self.operands,
        }
    }
}
