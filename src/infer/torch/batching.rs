//! Rewrites the ATen calls within `vmap`, which are written for one item, to work on the whole batch.
//!
//! A batched tensor gets one leading dimension for each level of `vmap` that it is in, the outermost first.

use rustc_hash::FxHashMap;

use crate::infer::{Inference, infer};
use crate::ir::meta::{DType, TensorType};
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
    /// It makes a tensor of the sizes that are its second argument.
    Creates,
    /// Its second argument is a list of tensors that index the first. A third holds what is written there.
    Indexes,
}

/// The overloads that are not covered by the tags `pointwise` and `reduction`.
const BATCHING: &[(&[&str], Batching)] = &[
    (
        &[
            "aten.__and__.Tensor",
            "aten.__or__.Tensor",
            "aten.floor_divide.default",
            "aten.multiply.Tensor",
            "aten.where.Scalar",
            "aten.where.ScalarOther",
            "aten.where.ScalarSelf",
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
    (
        &[
            "aten.new_full.default",
            "aten.new_ones.default",
            "aten.new_zeros.default",
        ],
        Batching::Creates,
    ),
    (
        &["aten.index.Tensor", "aten.index_put_.default"],
        Batching::Indexes,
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
        sizes: FxHashMap::default(),
    };
    for (id, node) in graph.nodes() {
        batcher.visit(id, node)?;
    }
    Some(batcher.graph)
}

/// The operands of `x[index]`, if the index is a tensor of rank 0. That is a `select`, which takes only one index.
fn selected_by_tensor(node: &Node, types: &Inference) -> Option<(NodeId, NodeId)> {
    let [tensor, dim, index] = &node.args[..] else {
        return None;
    };
    let index = index
        .as_node()
        .filter(|&id| types.value(id).as_tensor().is_some())?;
    (node.target.overload() == Some("aten.select.int") && dim.as_int() == Some(0))
        .then_some((tensor.as_node()?, index))
}

/// Writes `x[i, j]` as one lookup, so that a subgraph of `flex_attention` can run on all positions at once.
pub(super) fn select_by_lookup(graph: &mut Graph) {
    let (types, mut lookups) = (
        infer(graph),
        FxHashMap::<NodeId, (NodeId, Vec<NodeId>)>::default(),
    );
    for id in Vec::from_iter(graph.nodes().map(|(id, _)| id)) {
        if let Some((tensor, index)) = selected_by_tensor(&graph[id], &types) {
            let (table, mut indices) = lookups
                .get(&tensor)
                .cloned()
                .unwrap_or((tensor, Vec::new()));
            indices.push(index);
            let node = graph.node_mut(id);
            (node.target, node.args) = (
                call_of("aten.index.Tensor"),
                [table.into(), indices.clone().into()].into(),
            );
            lookups.insert(id, (table, indices));
        }
    }
    graph.erase_unneeded(&|id| !lookups.contains_key(&id));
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
    /// The size of the batch at each level, if it is a number.
    sizes: FxHashMap<i64, Option<i64>>,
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
        let shape = self.item(tensor.as_node()?)?.shape();
        let size = shape.get(dim.as_int()?.checked_rem_euclid(shape.len() as i64)? as usize)?;
        self.sizes.insert(level, size.as_int());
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
        if !is_only_first && let Some((tensor, index)) = selected_by_tensor(node, &self.items) {
            self.replace(id, "aten.index.Tensor", [tensor.into(), vec![index].into()]);
            return self.index(id, levels);
        }
        match Batching::of(operator)? {
            Batching::Creates if is_only_first => {
                let leading = levels.iter().map(|level| self.sizes[level].map(Arg::from));
                let mut sizes = leading.collect::<Option<Vec<_>>>()?;
                let node = self.graph.node_mut(id);
                let by_keyword = node.keywords.get_mut("size").map(|own| &mut own.value);
                let given = node.args.get_mut(1).or(by_keyword)?;
                sizes.extend_from_slice(given.items()?);
                *given = sizes.into();
                Some(())
            }
            Batching::Indexes => self.index(id, levels),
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
            Batching::AlongDims | Batching::AllDimsOf(_) | Batching::Creates => None,
        }
    }

    /// Gives each batched operand every level, and the rank of the result. The others broadcast as they are.
    fn align(&mut self, id: NodeId, node: &Node, levels: &[i64]) -> Option<()> {
        let (result, mut aligned) = (self.item(id)?.clone(), FxHashMap::default());
        let operands = node.operands();
        for &operand in &operands {
            if !self.levels.contains_key(&operand) || aligned.contains_key(&operand) {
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
            aligned.insert(operand, self.widened(id, operand, levels, result.rank())?);
        }
        self.graph
            .node_mut(id)
            .map_operands(|operand| aligned.get(&operand).copied().unwrap_or(operand));
        Some(())
    }

    /// A batched operand of the node `id` with a dimension for each of `levels`, and then `rank` more.
    fn widened(
        &mut self,
        id: NodeId,
        operand: NodeId,
        levels: &[i64],
        rank: usize,
    ) -> Option<NodeId> {
        let own = self.levels_of(operand);
        if own.is_empty() {
            return Some(operand);
        }
        let missing = (0..levels.len()).filter(|&place| !own.contains(&levels[place]));
        let places = missing.chain((self.item(operand)?.rank()..rank).map(|_| levels.len()));
        Some(places.fold(operand, |tensor, place| {
            self.step(
                id,
                "aten.unsqueeze.default",
                [tensor.into(), (place as i64).into()],
            )
        }))
    }

    /// Each item indexes its own part of the batch, so the batch's dimensions are indexed by their own positions.
    fn index(&mut self, id: NodeId, levels: &[i64]) -> Option<()> {
        let mut args = self.graph[id].args.to_vec();
        let indexed = args.first()?.as_node()?;
        let given = args.get(1)?.items()?.iter().map(Arg::as_node);
        let given = given.collect::<Option<Vec<_>>>()?;
        let is_position = |ty: &&TensorType| matches!(ty.dtype, DType::I32 | DType::I64);
        let ranks = given
            .iter()
            .map(|&own| Some(self.item(own).filter(is_position)?.rank()));
        let rank = ranks.collect::<Option<Vec<_>>>()?.into_iter().max()?;
        let (own, mut indices) = (self.levels_of(indexed), Vec::new());
        for (place, level) in levels.iter().enumerate().filter(|(_, it)| own.contains(it)) {
            let mut shape = vec![1; levels.len() + rank];
            shape[place] = self.sizes[level]?;
            let positions = self.step(id, "aten.arange.default", [shape[place].into()]);
            indices.push(self.step(id, "aten.view.default", [positions.into(), shape.into()]));
        }
        for &index in &given {
            indices.push(self.widened(id, index, levels, rank)?);
        }
        args[1] = indices.into();
        if let Some(values) = args.get_mut(2) {
            let rest = self.item(indexed)?.rank().checked_sub(given.len())?;
            let written = values.as_node().filter(|_| own == levels)?;
            *values = self.widened(id, written, levels, rank + rest)?.into();
        }
        self.graph.node_mut(id).args = args.into();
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
