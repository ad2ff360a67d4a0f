//! A typed graph that only grows.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::engines::equivalence::program::{Token, spell};
use crate::infer::typed::result_of;
use crate::infer::{Inference, Site, Typed};
use crate::ir::meta::{DType, TensorType, Value};
use crate::ir::names::Names;
use crate::ir::sym::Dim;
use crate::ir::{Arg, ArgKind, Graph, Keyword, Name, Node, NodeId, Target};
use crate::ops::Operator;

pub(super) struct Tape {
    pub(super) graph: Graph,
    inference: Inference,
    /// If equal calls are one node: each call.
    calls: Option<FxHashMap<Vec<Token>, NodeId>>,
    /// What new nodes are called.
    pub(super) name: Name,
}

/// `None` unless it is a tensor whose sizes are numbers.
pub(super) fn sizes(value: &Value) -> Option<Vec<i64>> {
    value
        .as_tensor()?
        .shape()
        .iter()
        .map(|size| size.as_int())
        .collect()
}

pub(super) fn resized(ty: &TensorType, shape: &[i64]) -> TensorType {
    ty.new_contiguous(&Vec::from_iter(shape.iter().map(|&size| Dim::from(size))))
}

/// A call with its first arguments in the order of the schema.
fn call_of(overload: &str, name: Name, args: Vec<Arg>) -> (Node, &'static Operator) {
    let operator = Operator::find(overload).expect("the overloads that sharding calls are ATen's");
    let target = Target::Function(["torch.ops.", overload].concat().into());
    let (mut node, mut positional) = (Node::new(name, target, []), Vec::new());
    for (parameter, value) in operator.schema.parameters.iter().zip(args) {
        if !parameter.keyword_only {
            positional.push(value);
        } else if value.kind != ArgKind::None {
            let name_span = value.span;
            node.keywords
                .insert(parameter.name.into(), Keyword { name_span, value });
        }
    }
    node.args = positional.into();
    (node, operator)
}

impl Tape {
    pub(super) fn new(shares_calls: bool) -> Tape {
        Tape {
            graph: Graph::with_capacity("", 0),
            inference: Inference::default(),
            calls: shares_calls.then(FxHashMap::default),
            name: "value".into(),
        }
    }

    pub(super) fn len(&self) -> usize {
        self.graph.id_bound()
    }

    pub(super) fn site(&self, id: NodeId) -> Site<'_> {
        Site::new(&self.graph, &self.inference, id)
    }

    pub(super) fn value(&self, id: NodeId) -> &Value {
        self.inference.value(id)
    }

    pub(super) fn packet(&self, id: NodeId) -> &'static str {
        self.site(id).operator.map_or("", Operator::packet)
    }

    pub(super) fn sizes(&self, id: NodeId) -> Option<Vec<i64>> {
        sizes(self.value(id))
    }

    /// Of a node that is known to be a tensor of fixed sizes.
    pub(super) fn shape(&self, id: NodeId) -> Vec<i64> {
        self.sizes(id)
            .expect("only tensors of fixed sizes are rearranged")
    }

    pub(super) fn ty(&self, id: NodeId) -> &TensorType {
        self.value(id)
            .as_tensor()
            .expect("only tensors are rearranged")
    }

    /// The node that the argument at `index` names.
    pub(super) fn operand(&self, id: NodeId, index: usize) -> Option<NodeId> {
        self.site(id).at(index)?.as_node()
    }

    /// A node that is like no other.
    pub(super) fn fresh(
        &mut self,
        node: Node,
        operator: Option<&'static Operator>,
        mut value: Value,
    ) -> NodeId {
        value.for_each_tensor(&mut |ty: &mut TensorType| *ty = ty.new_contiguous(ty.shape()));
        let id = self.graph.insert(node, None);
        self.inference.adopt(id, &self.graph[id], operator, value);
        id
    }

    pub(super) fn input(&mut self, name: &str, value: Value) -> NodeId {
        self.fresh(Node::new(name, Target::Input, []), None, value)
    }

    pub(super) fn push(
        &mut self,
        mut node: Node,
        operator: Option<&'static Operator>,
        value: Value,
    ) -> NodeId {
        (node.name, node.annotation) = (self.name.clone(), None);
        let Some(calls) = &self.calls else {
            return self.fresh(node, operator, value);
        };
        let mut key = vec![
            Token::Target(node.target.clone()),
            Token::List(node.args.len()),
        ];
        key.extend(node.keywords.keys().cloned().map(Token::Text));
        for arg in node
            .args
            .iter()
            .chain(node.keywords.values().map(|it| &it.value))
        {
            spell(arg, &mut key, &mut |id, key| key.push(Token::Step(id)));
        }
        // A rule may know less of a call than a dump's annotation does.
        let is_as_known = |known: &&NodeId| self.sizes(**known) == sizes(&value);
        if let Some(&known) = calls.get(&key).filter(is_as_known) {
            return known;
        }
        let id = self.fresh(node, operator, value);
        self.calls.get_or_insert_default().insert(key, id);
        id
    }

    /// `None` if the operator's rule refuses the call.
    pub(super) fn typed(&mut self, node: Node, operator: &'static Operator) -> Option<NodeId> {
        let value = result_of(
            Typed::new(&self.graph, &self.inference),
            operator,
            &node,
            None,
        )?;
        Some(self.push(node, Some(operator), value))
    }

    pub(super) fn call(&mut self, overload: &str, args: Vec<Arg>) -> Option<NodeId> {
        let (node, operator) = call_of(overload, self.name.clone(), args);
        self.typed(node, operator)
    }

    pub(super) fn call_as(
        &mut self,
        overload: &str,
        args: Vec<Arg>,
        value: impl Into<Value>,
    ) -> NodeId {
        let (node, operator) = call_of(overload, self.name.clone(), args);
        self.push(node, Some(operator), value.into())
    }

    fn rearranged(
        &mut self,
        overload: &str,
        id: NodeId,
        further: Vec<Arg>,
        shape: &[i64],
    ) -> NodeId {
        let ty = resized(self.ty(id), shape);
        self.call_as(overload, [vec![id.into()], further].concat(), ty)
    }

    pub(super) fn draw(&mut self, like: &TensorType, is_normal: bool) -> NodeId {
        let overload = if is_normal {
            "aten.randn.default"
        } else {
            "aten.rand.default"
        };
        let shape = Vec::from_iter(like.shape().iter().map(|size| size.as_int()));
        let args = vec![
            shape.into(),
            like.dtype.into(),
            Arg::NONE,
            like.device.into(),
        ];
        let (node, operator) = call_of(overload, self.name.clone(), args);
        self.fresh(node, Some(operator), like.clone().into())
    }

    pub(super) fn item(&mut self, tuple: NodeId, index: usize) -> NodeId {
        let value = match self.value(tuple) {
            Value::Tuple(items) => items.get(index).cloned(),
            _ => None,
        };
        let node = Node::new("", Target::GetItem, [tuple.into(), Arg::from(index as i64)]);
        self.push(node, None, value.unwrap_or(Value::Unknown))
    }

    pub(super) fn full(&mut self, like: &TensorType, shape: &[i64], number: Arg) -> NodeId {
        let args = vec![
            shape.to_vec().into(),
            number,
            like.dtype.into(),
            Arg::NONE,
            like.device.into(),
        ];
        self.call_as("aten.full.default", args, resized(like, shape))
    }

    /// 0, 1 and so on, below `count`.
    pub(super) fn counting(&mut self, like: &TensorType, count: i64) -> NodeId {
        let args = vec![
            count.into(),
            like.dtype.into(),
            Arg::NONE,
            like.device.into(),
        ];
        self.call_as("aten.arange.default", args, resized(like, &[count]))
    }

    pub(super) fn cast(&mut self, id: NodeId, dtype: DType) -> NodeId {
        let ty = self.ty(id).clone();
        match ty.dtype == dtype {
            true => id,
            false => self.call_as(
                "aten._to_copy.default",
                vec![id.into(), dtype.into()],
                ty.with_dtype(dtype),
            ),
        }
    }

    pub(super) fn reshape(&mut self, mut id: NodeId, shape: &[i64]) -> NodeId {
        if self.calls.is_some() && self.packet(id) == "aten.reshape" {
            id = self
                .operand(id, 0)
                .filter(|&it| self.sizes(it).is_some())
                .unwrap_or(id);
        }
        match self.sizes(id).is_some_and(|own| own == shape) {
            true => id,
            false => self.rearranged(
                "aten.reshape.default",
                id,
                vec![shape.to_vec().into()],
                shape,
            ),
        }
    }

    pub(super) fn expand(&mut self, id: NodeId, shape: &[i64]) -> NodeId {
        match self.shape(id) == shape {
            true => id,
            false => self.rearranged(
                "aten.expand.default",
                id,
                vec![shape.to_vec().into()],
                shape,
            ),
        }
    }

    pub(super) fn permute(&mut self, id: NodeId, order: &[usize]) -> NodeId {
        if order.is_sorted() {
            return id;
        }
        let own = self.shape(id);
        let (dims, shape): (Vec<i64>, Vec<i64>) =
            order.iter().map(|&dim| (dim as i64, own[dim])).unzip();
        self.rearranged("aten.permute.default", id, vec![dims.into()], &shape)
    }

    pub(super) fn slice(&mut self, id: NodeId, dim: usize, range: Range<i64>) -> NodeId {
        let mut shape = self.shape(id);
        if std::mem::replace(&mut shape[dim], range.end - range.start) == shape[dim] {
            return id;
        }
        let bounds = [dim as i64, range.start, range.end].map(Arg::from);
        self.rearranged("aten.slice.Tensor", id, bounds.into(), &shape)
    }

    /// A slice. If it is one of several equal parts it names no size, and so stays that part when the graph is shrunk.
    pub(super) fn chunk(&mut self, id: NodeId, dim: usize, range: Range<i64>) -> NodeId {
        let (mut shape, length) = (self.shape(id), range.end - range.start);
        let size = std::mem::replace(&mut shape[dim], length);
        let is_even = length > 0 && size % length == 0 && range.start % length == 0;
        if !is_even || !(2..=MOST_CHUNKS).contains(&(size / length)) {
            return self.slice(id, dim, range);
        }
        let parts = Value::tuple(vec![resized(self.ty(id), &shape); (size / length) as usize]);
        let args = vec![id.into(), (size / length).into(), (dim as i64).into()];
        let all = self.call_as("aten.chunk.default", args, parts);
        self.item(all, (range.start / length) as usize)
    }

    /// The pieces have one dtype, and the same sizes in the other dimensions.
    pub(super) fn cat(&mut self, pieces: &[NodeId], dim: usize) -> NodeId {
        if let &[only] = pieces {
            return only;
        }
        let mut shape = self.shape(pieces[0]);
        shape[dim] = pieces.iter().map(|&piece| self.shape(piece)[dim]).sum();
        let ty = resized(self.ty(pieces[0]), &shape);
        self.call_as(
            "aten.cat.default",
            vec![pieces.to_vec().into(), (dim as i64).into()],
            ty,
        )
    }

    /// The nodes that `roots` need, in order.
    pub(super) fn needed(&self, roots: impl IntoIterator<Item = NodeId>) -> Vec<NodeId> {
        let (mut is_seen, mut pending) = (vec![false; self.len()], Vec::from_iter(roots));
        while let Some(id) = pending.pop() {
            if !std::mem::replace(&mut is_seen[id.index()], true) {
                pending.extend(self.graph[id].operands());
            }
        }
        self.graph
            .nodes()
            .map(|(id, _)| id)
            .filter(|id| is_seen[id.index()])
            .collect()
    }

    /// A graph that has all of `kept` and returns `results`, and for each of its nodes the one that it copies.
    pub(super) fn extract(&self, kept: &[NodeId], results: &[NodeId]) -> (Graph, Vec<NodeId>) {
        let mut order = self.needed(kept.iter().chain(results).copied());
        order.sort_by_key(|&id| self.graph[id].target != Target::Input);
        let mut graph = Graph::with_capacity("GraphModule", order.len() + 1);
        let (mut copies, mut names) = (FxHashMap::default(), Names::default());
        for &id in &order {
            let mut node = self.graph[id].clone();
            node.map_operands(|operand| copies[&operand]);
            node.name = names.unique(&node.name);
            // Only a rule could say more, and a size that data decides has no name that all ranks share.
            let has_rule = self
                .site(id)
                .operator
                .is_none_or(|it| it.has_rule() && !it.is_declared());
            if node.target == Target::Input || !has_rule {
                node.set_claim(self.value(id).clone());
            }
            copies.insert(id, graph.insert(node, None));
        }
        let results = ArgKind::Tuple(results.iter().map(|id| copies[id].into()).collect());
        graph.insert(Node::new("output", Target::Output, [results.into()]), None);
        (graph, order)
    }
}

/// A type is kept for each part, so more parts than this are sliced.
const MOST_CHUNKS: i64 = 128;
