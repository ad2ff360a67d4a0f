//! Rewrites the ATen calls within `vmap`, which are written for one item, to work on the whole batch.
//!
//! A batched tensor gets one leading dimension for each level of `vmap` that it is in, the outermost first.

use rustc_hash::FxHashMap;

use crate::infer::{Inference, infer};
use crate::ir::meta::TensorType;
use crate::ir::names::Names;
use crate::ir::{Arg, ArgKind, Graph, Node, NodeId, Target};
use crate::ops::Operator;

/// How an operator is made to work on a batch.
#[derive(Clone, Copy)]
enum Batching {
    /// Its operands broadcast.
    Broadcasts,
    /// Its operands broadcast, if each has at least two dimensions.
    Matrices,
    /// Its first operand may have any leading dimensions.
    AnyLeading,
    /// It works along the dimensions that it is given, and leaves the others alone.
    AlongDims,
    /// It is this overload, along every dimension.
    AllDimsOf(&'static str),
}

/// The overloads that are not covered by the tags `pointwise` and `reduction`.
const BATCHING: &[(&[&str], Batching)] = &[
    (
        &[
            "aten.__and__.Tensor",
            "aten.__or__.Tensor",
            "aten.floor_divide.default",
            "aten.multiply.Tensor",
        ],
        Batching::Broadcasts,
    ),
    (&["aten.matmul.default"], Batching::Matrices),
    (
        &[
            "aten.alias.default",
            "aten.contiguous.default",
            "aten.detach.default",
            "aten.layer_norm.default",
            "aten.linear.default",
            "aten.ones_like.default",
            "aten.to.device",
            "aten.to.dtype",
            "aten.zeros_like.default",
        ],
        Batching::AnyLeading,
    ),
    (
        &[
            "aten.chunk.default",
            "aten.cumsum.default",
            "aten.log_softmax.int",
            "aten.select.int",
            "aten.slice.Tensor",
            "aten.softmax.int",
            "aten.split.Tensor",
            "aten.squeeze.dim",
            "aten.sym_size.int",
            "aten.transpose.int",
            "aten.unsqueeze.default",
        ],
        Batching::AlongDims,
    ),
    (&["aten.mean.default"], Batching::AllDimsOf("aten.mean.dim")),
    (
        &["aten.sum.default"],
        Batching::AllDimsOf("aten.sum.dim_IntList"),
    ),
];

impl Batching {
    fn of(operator: &Operator) -> Option<Batching> {
        let stated = BATCHING
            .iter()
            .find(|(names, _)| names.contains(&operator.name))
            .map(|&(_, batching)| batching);
        let tagged = [
            ("pointwise", Batching::Broadcasts),
            ("reduction", Batching::AlongDims),
        ];
        // Whether the items share their random draws is a setting of `vmap`.
        let is_plain =
            operator.schema.outs().next().is_none() && !operator.has_tag("nondeterministic_seeded");
        stated.or(tagged
            .into_iter()
            .find(|(tag, _)| is_plain && operator.has_tag(tag))
            .map(|(_, batching)| batching))
    }
}

/// `None` if the graph has no `vmap`, or has a call within one that fxi cannot rewrite.
pub(super) fn without_vmap(graph: &Graph, names: &mut Names) -> Option<Graph> {
    graph
        .nodes()
        .find(|(_, node)| function_name(node) == Some("_add_batch_dim"))?;
    let mut batcher = Batcher {
        items: infer(graph),
        graph: graph.clone(),
        names,
        levels: FxHashMap::default(),
    };
    for (id, node) in graph.nodes() {
        batcher.visit(id, node)?;
    }
    Some(batcher.graph)
}

fn function_name(node: &Node) -> Option<&str> {
    let Target::Function(path) = &node.target else {
        return None;
    };
    path.rsplit('.').next()
}

fn call_of(overload: &str) -> Target {
    Target::Function(format!("torch.ops.{overload}").into())
}

/// A dimension of an item, as a dimension of its batch. One that is counted from the end stays as it is.
fn shifted(dim: &Arg, leading: usize) -> Option<Arg> {
    match dim.items() {
        Some(dims) => dims
            .iter()
            .map(|dim| shifted(dim, leading))
            .collect::<Option<Vec<_>>>()
            .map(Arg::from),
        None => dim.as_int().map(|dim| {
            if dim < 0 {
                dim
            } else {
                dim.saturating_add(leading as i64)
            }
            .into()
        }),
    }
}

struct Batcher<'a> {
    /// The types of single items.
    items: Inference,
    graph: Graph,
    names: &'a mut Names,
    /// For each batched value, its levels in rising order.
    levels: FxHashMap<NodeId, Vec<i64>>,
}

impl Batcher<'_> {
    fn levels_of(&self, id: NodeId) -> Vec<i64> {
        self.levels.get(&id).cloned().unwrap_or_default()
    }

    fn item(&self, id: NodeId) -> Option<&TensorType> {
        self.items.value(id).as_tensor()
    }

    fn visit(&mut self, id: NodeId, node: &Node) -> Option<()> {
        let mut levels: Vec<i64> = node
            .operands()
            .into_iter()
            .flat_map(|id| self.levels_of(id))
            .collect();
        levels.sort_unstable();
        levels.dedup();
        match (&node.target, function_name(node)) {
            (_, Some("_add_batch_dim")) => self.enter(id, node, &mut levels)?,
            (_, Some("_remove_batch_dim")) => self.leave(id, node, &mut levels)?,
            _ if levels.is_empty() => {}
            (Target::Alias, _) if node.args.first()?.as_node().is_some() => {}
            (Target::GetItem, _) if self.item(node.args.first()?.as_node()?).is_none() => {}
            (target, _) => {
                self.batch(id, node, Operator::find(target.overload()?)?, &mut levels)?
            }
        }
        if !levels.is_empty() {
            self.graph.node_mut(id).annotation = None;
            self.levels.insert(id, levels);
        }
        Some(())
    }

    fn replace<const N: usize>(&mut self, id: NodeId, overload: &str, args: [Arg; N]) {
        let node = self.graph.node_mut(id);
        (node.target, node.args) = (call_of(overload), args.into());
    }

    /// Adds a call before the node `id`.
    fn step<const N: usize>(&mut self, id: NodeId, overload: &str, args: [Arg; N]) -> NodeId {
        let name = self.names.unique(&format!("{}_step", self.graph[id].name));
        let node = Node {
            comment: self.graph[id].comment.clone(),
            ..Node::new(name, call_of(overload), args)
        };
        self.graph.insert(node, Some(id))
    }

    /// `_add_batch_dim(tensor, dim, level)`
    fn enter(&mut self, id: NodeId, node: &Node, levels: &mut Vec<i64>) -> Option<()> {
        let [tensor, dim, level] = &node.args[..] else {
            return None;
        };
        let level = level.as_int().filter(|level| levels.last() < Some(level))?;
        self.replace(
            id,
            "aten.movedim.int",
            [
                tensor.clone(),
                shifted(dim, levels.len())?,
                (levels.len() as i64).into(),
            ],
        );
        levels.push(level);
        Some(())
    }

    /// `_remove_batch_dim(tensor, level, size, dim)`. A tensor that is the same for every item is repeated.
    fn leave(&mut self, id: NodeId, node: &Node, levels: &mut Vec<i64>) -> Option<()> {
        let [tensor, level, size, dim] = &node.args[..] else {
            return None;
        };
        let (mut batch, level) = (tensor.as_node()?, level.as_int()?);
        if levels.pop_if(|last| *last == level).is_none() {
            let mut sizes = vec![Arg::from(-1); levels.len() + self.item(batch)?.rank()];
            sizes.insert(levels.len(), size.clone());
            batch = self.step(
                id,
                "aten.unsqueeze.default",
                [batch.into(), (levels.len() as i64).into()],
            );
            batch = self.step(id, "aten.expand.default", [batch.into(), sizes.into()]);
        }
        self.replace(
            id,
            "aten.movedim.int",
            [
                batch.into(),
                (levels.len() as i64).into(),
                shifted(dim, levels.len())?,
            ],
        );
        Some(())
    }

    fn batch(
        &mut self,
        id: NodeId,
        node: &Node,
        operator: &Operator,
        levels: &mut Vec<i64>,
    ) -> Option<()> {
        let operands = node.operands();
        let first = node.args.first()?.as_node()?;
        let is_only_first = operands
            .iter()
            .all(|&operand| operand == first || !self.levels.contains_key(&operand));
        match Batching::of(operator)? {
            Batching::Broadcasts => self.align(id, node, levels),
            Batching::Matrices => {
                operands
                    .iter()
                    .all(|&id| self.item(id).is_some_and(|item| item.rank() >= 2))
                    .then_some(())?;
                self.align(id, node, levels)
            }
            Batching::AnyLeading => is_only_first.then_some(()),
            Batching::AlongDims if is_only_first => {
                self.shift_dims(id, operator, levels.len(), self.item(first)?.rank())?;
                // A size is the same for every item.
                if self.items.value(id).is_scalar() {
                    levels.clear();
                }
                Some(())
            }
            Batching::AllDimsOf(overload) if is_only_first => {
                let node = self.graph.node_mut(id);
                (node.target, node.args) = (
                    call_of(overload),
                    [first.into(), ArgKind::None.into()].into(),
                );
                self.shift_dims(
                    id,
                    Operator::find(overload)?,
                    levels.len(),
                    self.item(first)?.rank(),
                )
            }
            Batching::AlongDims | Batching::AllDimsOf(_) => None,
        }
    }

    /// Gives each batched operand every level, and the rank of the result. The others broadcast as they are.
    fn align(&mut self, id: NodeId, node: &Node, levels: &[i64]) -> Option<()> {
        let (result, mut aligned) = (self.item(id)?.clone(), FxHashMap::default());
        let operands = node.operands();
        for &operand in &operands {
            let own = self.levels_of(operand);
            if own.is_empty() || aligned.contains_key(&operand) {
                continue;
            }
            let item = self.item(operand)?;
            // A tensor of rank 0 counts for less in type promotion than its batch would.
            let is_rival = |other: &TensorType| {
                other.dtype != item.dtype && other.dtype.category() == item.dtype.category()
            };
            if item.rank() == 0
                && operands
                    .iter()
                    .filter_map(|&id| self.item(id))
                    .any(is_rival)
            {
                return None;
            }
            let missing = (0..levels.len()).filter(|&place| !own.contains(&levels[place]));
            let places: Vec<usize> = missing
                .chain((item.rank()..result.rank()).map(|_| levels.len()))
                .collect();
            let widened = places.into_iter().fold(operand, |tensor, place| {
                self.step(
                    id,
                    "aten.unsqueeze.default",
                    [tensor.into(), (place as i64).into()],
                )
            });
            aligned.insert(operand, widened);
        }
        self.graph
            .node_mut(id)
            .map_operands(|operand| aligned.get(&operand).copied().unwrap_or(operand));
        Some(())
    }

    /// Makes the call's dimensions skip the leading ones. Fails if it names none.
    fn shift_dims(
        &mut self,
        id: NodeId,
        operator: &Operator,
        leading: usize,
        rank: usize,
    ) -> Option<()> {
        let (node, mut is_shifted) = (self.graph.node_mut(id), false);
        for (index, parameter) in operator.schema.parameters.iter().enumerate() {
            if !matches!(parameter.name, "dim" | "dim0" | "dim1") {
                continue;
            }
            let by_keyword = node
                .keywords
                .get_mut(parameter.name)
                .map(|keyword| &mut keyword.value);
            let dim = node.args.get_mut(index).or(by_keyword)?;
            if parameter.ty.list.is_some()
                && (dim.kind == ArgKind::None || dim.items() == Some(&[]))
            {
                *dim = Vec::from_iter(0..rank as i64).into();
            }
            *dim = shifted(dim, leading)?;
            is_shifted = true;
        }
        // A tensor of rank 0 lets a call name a dimension that it does not have.
        (is_shifted && (rank > 0 || operator.name == "aten.unsqueeze.default")).then_some(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_overload_of_the_table_has_a_rule() {
        for &(names, batching) in BATCHING {
            let stand_in = if let Batching::AllDimsOf(overload) = batching {
                Some(overload)
            } else {
                None
            };
            for name in names.iter().copied().chain(stand_in) {
                assert!(
                    Operator::find(name).is_some_and(Operator::has_rule),
                    "{name}"
                );
            }
        }
    }
}
