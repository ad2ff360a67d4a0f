//! Calling a subgraph.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use super::{Invocation, Operand};
use crate::base::diag::{Code, Diagnostic, Span};
use crate::base::wording::count;
use crate::infer::claim::{self, Mismatch};
use crate::infer::{Inference, Interpreter, Setting};
use crate::ir::meta::{Storage, Value};
use crate::ir::sym::Dim;
use crate::ir::{Arg, Graph, Name, OrderedMap, Target};
use crate::ops::{Blame, Outcome, Stop};

/// The subgraphs of one graph that have been inferred so far.
#[derive(Debug, Default)]
pub(in crate::infer) struct Subgraphs(RefCell<FxHashMap<Name, Inference>>);

impl Subgraphs {
    /// Every subgraph's inference, in order. One that nothing calls stands on its own annotations.
    pub(in crate::infer) fn finish(
        &mut self,
        graph: &Graph,
        setting: &Setting,
    ) -> OrderedMap<Name, Inference> {
        let mut inference = |subgraph: &Graph| {
            self.0
                .get_mut()
                .remove(&subgraph.name)
                .unwrap_or_else(|| Interpreter::run(subgraph, setting.clone(), &[]).inference)
        };
        graph
            .subgraphs()
            .map(|subgraph| (subgraph.name.clone(), inference(subgraph)))
            .collect()
    }
}

impl<'a> Invocation<'a> {
    /// The subgraph that an argument names. `gm.code` prints none.
    fn subgraph(&self, arg: &Arg) -> Outcome<&'a Graph> {
        let graph = self.context.graph;
        let read = arg
            .as_node()
            .map(|id| &graph[id])
            .filter(|node| matches!(node.target, Target::Attribute(_)));
        read.and_then(|node| graph.subgraph_of(node))
            .ok_or(Stop::Unknown)
    }

    pub(super) fn arity(&self, body: &Arg) -> Outcome<usize> {
        Ok(self.subgraph(body)?.inputs().len())
    }

    pub(super) fn mismatch(&self, message: String) -> Diagnostic {
        Diagnostic::new(Code::SubgraphMismatch, message)
            .label(self.node.target_span, "in this call")
    }

    /// What the subgraph `body` returns for these operands, in the caller's symbols.
    pub(super) fn invoke(&self, body: &Arg, operands: &[Operand<'_>]) -> Outcome<Value> {
        self.invoke_graph(self.subgraph(body)?, body.span, operands)
    }

    /// The result of `self.submod_0(...)`. `None` unless the dump has that submodule's graph.
    pub(super) fn submodule(&self, path: &str) -> Option<Outcome<Value>> {
        // An exported module checks its inputs with this.
        if path == "self._guards_fn" {
            return Some(Ok(Value::None));
        }
        let graph = self.context.graph.subgraph_of(self.node)?;
        let has_defaults = graph.inputs().iter().any(|&id| !graph[id].args.is_empty());
        let operands: Vec<Operand> = self.node.args.iter().map(|arg| self.operand(arg)).collect();
        (self.node.keywords.is_empty() && !has_defaults)
            .then(|| self.invoke_graph(graph, self.node.target_span, &operands))
    }

    fn invoke_graph(
        &self,
        graph: &Graph,
        named_at: Span,
        operands: &[Operand<'_>],
    ) -> Outcome<Value> {
        let (name, inputs) = (graph.name(), graph.inputs());
        if inputs.iter().any(|&id| graph[id].target != Target::Input) || graph.output().is_none() {
            return Err(Stop::Unknown);
        }
        if inputs.len() != operands.len() {
            let message = format!(
                "`{name}` takes {}, but gets {}",
                count(inputs.len(), "input"),
                operands.len()
            );
            return self
                .mismatch(message)
                .label(named_at, "this subgraph")
                .fail();
        }
        let given: Vec<Value> = operands.iter().map(|(_, value)| value.clone()).collect();
        let mut inferred = self.subgraphs.0.borrow_mut();
        let inference = inferred
            .entry(graph.name.clone())
            .or_insert_with(|| Interpreter::run(graph, self.setting.clone(), &given).inference);

        let (mut symbols, mut same_layouts) = (FxHashMap::default(), true);
        for (&input, (arg, value)) in inputs.iter().zip(operands) {
            let expected = inference.value(input);
            match claim::compare(expected, value) {
                None => {}
                Some(Mismatch::Strides) => same_layouts = false,
                // The types are those of the first caller, and say nothing about this one.
                Some(_) if !graph[input].claim().is_known() => return Err(Stop::Unknown),
                Some(_) => {
                    let message = format!(
                        "`{name}` takes `{}` as {expected}, but gets {value}",
                        graph[input].name()
                    );
                    let finding = Diagnostic::new(Code::SubgraphMismatch, message)
                        .label(arg.span, format!("this gives {value}"));
                    return finding.definition(&graph[input], expected).fail();
                }
            }
            for (symbol, size) in sizes(expected)
                .into_iter()
                .zip(sizes(value))
                .filter_map(|(own, size)| Some((own.as_symbol()?, size)))
            {
                symbols.entry(symbol).or_insert(size);
            }
        }
        let returned = graph
            .output()
            .and_then(|output| graph[output].args.first())
            .ok_or(Stop::Unknown)?;
        let mut result = returned.value(&|id| inference.value(id).clone());
        result.map_dims(&|size| size.substitute(&|symbol| symbols.get(symbol).copied()));
        // The subgraph numbers its storages for itself.
        result.for_each_tensor(&mut |tensor| {
            (tensor.storage, tensor.offset) = (Storage::Unknown, Dim::UNKNOWN);
            tensor.strides.take_if(|_| !same_layouts);
        });
        Ok(result)
    }
}

fn sizes(value: &Value) -> Vec<Dim> {
    value
        .as_tensor()
        .map_or_else(|| value.dims(), |tensor| tensor.shape().into())
}
