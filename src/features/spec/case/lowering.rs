//! Writes a draft out as a graph.

use std::sync::Arc;

use super::draft::{Draft, DraftCall, Input, Operand};
use crate::base::diag::Span;
use crate::ir::names::Names;
use crate::ir::{Annotation, Arg, Graph, Keyword, Node, NodeId, Target};

impl Draft {
    /// Each input's name: that of the first parameter that takes it.
    pub(crate) fn input_names(&self, names: &mut Names) -> Vec<Arc<str>> {
        let mut wanted = vec!["unused"; self.inputs.len()];
        for (parameter, operand) in self
            .steps
            .iter()
            .flat_map(DraftCall::given)
            .collect::<Vec<_>>()
            .into_iter()
            .rev()
        {
            for item in operand.items() {
                if let &Operand::Input(index) = item {
                    wanted[index] = if parameter.name == "self" {
                        "x"
                    } else {
                        parameter.name
                    };
                }
            }
        }
        wanted
            .into_iter()
            .map(|name| names.unique(name).into())
            .collect()
    }

    /// The graph, without an output, and the node of each step.
    pub(crate) fn lower(&self, names: &mut Names) -> (Graph, Vec<NodeId>) {
        let mut graph = Graph::with_capacity("GraphModule", self.inputs.len() + self.steps.len());
        let input = |(input, name): (&Input, Arc<str>)| {
            let annotation = Annotation::of(&input.ty().into()).map(Arc::new);
            graph.insert(
                Node {
                    annotation,
                    ..Node::new(name, Target::Input, [])
                },
                None,
            )
        };
        let inputs: Vec<NodeId> = self
            .inputs
            .iter()
            .zip(self.input_names(names))
            .map(input)
            .collect();
        let mut lowering = Lowering {
            graph,
            names,
            inputs,
            steps: Vec::new(),
        };
        for step in &self.steps {
            let (mut args, mut keywords) = (Vec::new(), crate::ir::Keywords::default());
            for (keyword, operand) in step.written() {
                let value = lowering.arg(operand);
                match keyword {
                    Some(name) => {
                        _ = keywords.insert(
                            name.into(),
                            Keyword {
                                name_span: Span::NONE,
                                value,
                            },
                        )
                    }
                    None => args.push(value),
                }
            }
            let name = lowering
                .names
                .unique(step.operator.name.split('.').nth(1).unwrap_or_default());
            let target = Target::Function(format!("torch.ops.{}", step.operator.name).into());
            let id = lowering.graph.insert(
                Node {
                    keywords,
                    ..Node::new(name, target, args)
                },
                None,
            );
            lowering.steps.push(id);
        }
        (lowering.graph, lowering.steps)
    }
}

struct Lowering<'a> {
    graph: Graph,
    names: &'a mut Names,
    inputs: Vec<NodeId>,
    steps: Vec<NodeId>,
}

impl Lowering<'_> {
    fn arg(&mut self, operand: &Operand) -> Arg {
        match *operand {
            Operand::Literal(ref literal) => literal.clone(),
            Operand::Input(index) => self.inputs[index].into(),
            Operand::Result(step, None) => self.steps[step].into(),
            Operand::Result(step, Some(item)) => {
                add_item(&mut self.graph, self.names, self.steps[step], item).into()
            }
            Operand::List(ref items) => items
                .iter()
                .map(|item| self.arg(item))
                .collect::<Vec<_>>()
                .into(),
        }
    }
}

/// Adds `tuple[item]` at the end of a graph.
pub(super) fn add_item(graph: &mut Graph, names: &mut Names, tuple: NodeId, item: usize) -> NodeId {
    graph.insert(
        Node::new(
            names.unique("getitem"),
            Target::GetItem,
            [tuple.into(), (item as i64).into()],
        ),
        None,
    )
}
