//! One node with its types, read by the names of its operator's schema.

use std::fmt::{self, Display};

use super::Typed;
use super::callee::Callee;
use crate::base::diag::Diagnostic;
use crate::infer::Inference;
use crate::infer::higher_order::HigherOrder;
use crate::ir::meta::{TensorType, Value};
use crate::ir::sym::Dim;
use crate::ir::{Arg, ArgKind, Graph, Node, NodeId};
use crate::ops::Operator;

/// A node of a graph or of one of its subgraphs, with what is known of its value.
#[derive(Clone, Copy)]
pub struct Site<'a> {
    pub(crate) graph: &'a Graph,
    pub(crate) inference: &'a Inference,
    pub(crate) id: NodeId,
    pub(crate) operator: Option<&'static Operator>,
}

/// Tells the nodes of a graph and its subgraphs apart, for as long as the graph stays where it is.
pub(crate) type SiteKey = (usize, NodeId);

impl<'a> Site<'a> {
    pub(crate) fn new(graph: &'a Graph, inference: &'a Inference, id: NodeId) -> Site<'a> {
        let operator = inference
            .callees
            .get(id.index())
            .and_then(|callee| callee.operator);
        Site {
            graph,
            inference,
            id,
            operator,
        }
    }

    pub(crate) fn typed(&self) -> Typed<'a> {
        Typed::new(self.graph, self.inference)
    }

    /// Another node of the same graph.
    pub(crate) fn with(self, id: NodeId) -> Self {
        Site::new(self.graph, self.inference, id)
    }

    /// The nodes that this one reads, in the order in which they are written, with repeats.
    pub(crate) fn operands(&self) -> impl Iterator<Item = Site<'a>> + use<'a> {
        let own = *self;
        self.node()
            .operands()
            .into_iter()
            .map(move |id| own.with(id))
    }

    /// The nodes that read this one, in order, each once. The last is where its value's life ends.
    pub(crate) fn users(
        &self,
    ) -> impl DoubleEndedIterator<Item = Site<'a>> + ExactSizeIterator + use<'a> {
        let own = *self;
        self.typed().users()[self.id.index()]
            .iter()
            .map(move |&id| own.with(id))
    }

    pub(super) fn callee_of_node(&self) -> Callee {
        self.inference
            .callees
            .get(self.id.index())
            .copied()
            .unwrap_or_default()
    }

    /// The nodes of one graph, in order.
    pub(crate) fn all(
        graph: &'a Graph,
        inference: &'a Inference,
    ) -> impl Iterator<Item = Site<'a>> {
        graph
            .nodes()
            .map(move |(id, _)| Site::new(graph, inference, id))
    }

    /// The node.
    pub fn node(&self) -> &'a Node {
        &self.graph[self.id]
    }

    /// What is known of the node's result.
    pub fn value(&self) -> &'a Value {
        self.inference.value(self.id)
    }

    /// The node that an argument of this one names.
    pub fn operand(&self, arg: &Arg) -> Option<Site<'a>> {
        Some(Site::new(self.graph, self.inference, arg.as_node()?))
    }

    /// The argument for the parameter with this name in the operator's schema, or its default.
    pub fn arg(&self, name: &str) -> Option<&'a Arg> {
        self.at(self.operator?.schema.position(name)?)
    }

    /// What is called: `aten.mm.default`. A wrapper such as `with_effects` is looked through.
    pub fn callee(&self) -> impl Display + use<'a> {
        let (node, operator) = (self.node(), self.operator);
        fmt::from_fn(move |f| {
            match operator
                .map(|operator| operator.name)
                .or(HigherOrder::wrapped_by(node).map(|(name, _)| name))
            {
                Some(name) => f.write_str(name),
                None => node.target.fmt(f),
            }
        })
    }

    pub(crate) fn key(&self) -> SiteKey {
        (std::ptr::from_ref(self.graph).addr(), self.id)
    }

    /// Whether the schema says that the call writes to an argument.
    pub(crate) fn writes(&self) -> bool {
        self.operator.is_some_and(|operator| {
            operator
                .schema
                .parameters
                .iter()
                .any(|parameter| parameter.ty.written)
        })
    }

    /// The file and the line of the model that the node was traced from.
    pub(crate) fn traced_from(&self) -> Option<(&'a str, u32)> {
        self.node().comment.as_ref()?.place()
    }

    /// The name of the higher-order operator, if one is called: `cond`.
    pub(crate) fn higher_order(&self) -> Option<&'a str> {
        self.node().target.overload()?.strip_prefix("higher_order.")
    }

    /// The argument for the parameter at `index`, or its default.
    pub(crate) fn at(&self, index: usize) -> Option<&'a Arg> {
        self.callee_of_node().at(self.node(), index)
    }

    pub(crate) fn value_of(&self, arg: &Arg) -> &'a Value {
        arg.as_node()
            .map_or(&Value::Unknown, |id| self.inference.value(id))
    }

    pub(crate) fn tensor_at(&self, index: usize) -> Option<&'a TensorType> {
        self.value_of(self.at(index)?).as_tensor()
    }

    /// An integer argument, which may be symbolic or unknown.
    pub(crate) fn size(&self, arg: &Arg) -> Dim {
        match (arg.as_int(), self.value_of(arg)) {
            (Some(literal), _) => literal.into(),
            (_, &Value::Int(size)) => size,
            _ => Dim::UNKNOWN,
        }
    }

    pub(crate) fn sizes(&self, name: &str) -> Option<Vec<Dim>> {
        Some(
            self.arg(name)?
                .items()?
                .iter()
                .map(|item| self.size(item))
                .collect(),
        )
    }

    pub(crate) fn text(&self, name: &str) -> Option<&'a str> {
        match &self.arg(name)?.kind {
            ArgKind::Str(text) => Some(text),
            _ => None,
        }
    }

    /// The subgraph that an argument names, with its values.
    pub(crate) fn subgraph(&self, arg: &Arg) -> Option<(&'a Graph, &'a Inference)> {
        let read = Some(&self.graph[arg.as_node()?]).filter(|node| !node.target.is_call())?;
        let graph = self.graph.subgraph_of(read)?;
        Some((graph, self.inference.subgraph(graph.name())?))
    }

    /// Makes a finding be about this node.
    pub(crate) fn own(&self, finding: Diagnostic) -> Diagnostic {
        finding.with_node(Some(self.node().name()), self.node().origin())
    }
}

impl fmt::Debug for Site<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.node().name(), self.value())
    }
}

/// Visits a tensor, or each one in a tuple.
pub(crate) fn each_tensor<'a>(value: &'a Value, visit: &mut impl FnMut(&'a TensorType)) {
    match value {
        Value::Tensor(tensor) => visit(tensor),
        Value::Tuple(items) => items.iter().for_each(|item| each_tensor(item, visit)),
        _ => {}
    }
}

/// The bytes of a tensor's elements, however they are laid out.
pub(crate) fn payload(tensor: &TensorType) -> Dim {
    tensor.numel() * tensor.dtype.item_size()
}

/// The items of a list or a tuple, or else the argument alone.
pub(crate) fn spread(arg: &Arg) -> &[Arg] {
    arg.items().unwrap_or(std::slice::from_ref(arg))
}

/// What a graph returns.
pub(crate) fn results(graph: &Graph) -> &[Arg] {
    graph
        .output()
        .and_then(|output| graph[output].args.first())
        .map_or(&[], spread)
}
