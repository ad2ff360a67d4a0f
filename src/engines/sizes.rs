//! The edits that make sizes smaller, in annotations and in arguments alike.
//!
//! Nothing here knows which sizes must stay equal or in proportion. It proposes the likely groups, and the shape
//! rules turn down the others before the symptom is tested.

use std::collections::BTreeSet;

use crate::ir::meta::{TensorType, Value};
use crate::ir::sym::Dim;
use crate::ir::{Arg, ArgKind, Graph, Node, NodeId, Target};
use crate::ops::Operator;

/// A size of 1 broadcasts and is specialised, which would make it another program.
const SMALLEST: i64 = 2;

/// Past this many nodes, only the edits that change a size everywhere are tried.
const FINE_EDIT_NODES: usize = 200;

/// The parameters of ATen whose integers are sizes, or places within a size.
const SIZE_PARAMETERS: &str = "size shape sizes normalized_shape split_size split_sizes input_size input_sizes \
    bias_sizes output_size start end length num_weights N C HxW groups k n m";

#[derive(Clone, Copy, Debug)]
pub(crate) struct Shrink {
    from: i64,
    to: i64,
    reach: Reach,
}

#[derive(Clone, Copy, Debug)]
enum Reach {
    /// Every multiple of the size, in proportion, as a `view` that merges dimensions needs.
    Multiples,
    Equal,
    /// The size and this one multiple.
    With(i64),
    /// One dimension of one input.
    Axis(NodeId, usize),
}

/// The sizes that could be smaller, the largest first.
pub(crate) fn of(graph: &Graph) -> Vec<i64> {
    let mut sizes = BTreeSet::new();
    for (_, node) in graph.nodes() {
        sizes.extend(
            shape(node)
                .iter()
                .filter(|_| !node.target.is_call())
                .filter_map(|size| size.as_int()),
        );
        for_each_literal(&mut node.clone(), &mut |size| _ = sizes.insert(*size));
    }
    sizes
        .into_iter()
        .rev()
        .filter(|&size| size > SMALLEST)
        .collect()
}

/// The ways to shrink one size, the boldest first.
pub(crate) fn shrinks(graph: &Graph, from: i64) -> Vec<Shrink> {
    let mut reaches = vec![Reach::Multiples, Reach::Equal];
    if graph.len() <= FINE_EDIT_NODES {
        reaches.extend(
            of(graph)
                .into_iter()
                .filter(|&size| size > from && size % from == 0)
                .map(Reach::With),
        );
        for id in graph.inputs() {
            let axes = shape(&graph[id])
                .iter()
                .enumerate()
                .filter(|(_, size)| size.is(from));
            reaches.extend(axes.map(|(axis, _)| Reach::Axis(id, axis)));
        }
    }
    let smaller = BTreeSet::from([SMALLEST, 3, 4, from / 2, from - from / 4]);
    let smaller = smaller
        .into_iter()
        .filter(|to| (SMALLEST..from).contains(to));
    smaller
        .flat_map(|to| reaches.iter().map(move |&reach| Shrink { from, to, reach }))
        .collect()
}

impl Shrink {
    /// The edits that change a size wherever it stands.
    #[cfg(feature = "eval")]
    pub(crate) fn everywhere(from: i64, to: i64) -> [Shrink; 2] {
        [Reach::Multiples, Reach::Equal].map(|reach| Shrink { from, to, reach })
    }

    pub(crate) fn apply(self, graph: &mut Graph) {
        for id in Vec::from_iter(graph.nodes().map(|(id, _)| id)) {
            let node = graph.node_mut(id);
            let resized = |(axis, size): (usize, &Dim)| match (self.reach, size.as_int()) {
                (Reach::Axis(own, own_axis), _) if (own, own_axis) == (id, axis) => self.to.into(),
                (_, Some(size)) => self.size(size).into(),
                _ => *size,
            };
            let smaller = Vec::from_iter(shape(node).iter().enumerate().map(resized));
            if let Some(tensor) = node
                .claim()
                .as_tensor()
                .filter(|tensor| tensor.shape() != smaller)
            {
                node.set_claim(with_shape(tensor, &smaller));
            }
            for_each_literal(node, &mut |size| *size = self.size(*size));
        }
        if !matches!(self.reach, Reach::Axis(..)) {
            graph
                .subgraphs
                .values_mut()
                .for_each(|subgraph| self.apply(subgraph));
        }
    }

    fn size(self, size: i64) -> i64 {
        let is_reached = match self.reach {
            // The end of a slice that goes all the way is no size.
            Reach::Multiples => size > 0 && size < i64::MAX && size % self.from == 0,
            Reach::Equal => size == self.from,
            Reach::With(multiple) => size == self.from || size == multiple,
            Reach::Axis(..) => false,
        };
        if is_reached {
            size / self.from * self.to
        } else {
            size
        }
    }
}

fn shape(node: &Node) -> &[Dim] {
    node.claim().as_tensor().map_or(&[], TensorType::shape)
}

/// Its dimensions lie in the same order, and those that were expanded still are.
fn with_shape(tensor: &TensorType, shape: &[Dim]) -> Value {
    let is_expanded = |axis: usize| tensor.strides().is_some_and(|strides| strides[axis].is(0));
    let stored = Vec::from_iter((0..shape.len()).map(|axis| {
        if is_expanded(axis) {
            Dim::ONE
        } else {
            shape[axis]
        }
    }));
    let strides = tensor.strides_in_order_for(&stored).map(|strides| {
        (0..shape.len())
            .map(|axis| {
                if is_expanded(axis) {
                    Dim::ZERO
                } else {
                    strides[axis]
                }
            })
            .collect()
    });
    TensorType::new(tensor.dtype, shape.into(), strides, tensor.device).into()
}

fn for_each_literal(node: &mut Node, visit: &mut impl FnMut(&mut i64)) {
    fn each(arg: &mut Arg, visit: &mut impl FnMut(&mut i64)) {
        match &mut arg.kind {
            ArgKind::Int(size) if *size < i64::MAX => visit(size),
            ArgKind::List(items) | ArgKind::Tuple(items) => {
                items.iter_mut().for_each(|item| each(item, visit))
            }
            _ => {}
        }
    }
    let is_size = |name: &str| {
        SIZE_PARAMETERS
            .split_whitespace()
            .any(|known| known == name)
    };
    let schema = node
        .target
        .overload()
        .and_then(Operator::find)
        .map(|operator| &operator.schema);
    for (position, arg) in node.args.iter_mut().enumerate() {
        let holds_sizes = match (schema, &node.target) {
            (Some(schema), _) => schema
                .parameters
                .get(position)
                .is_some_and(|parameter| is_size(parameter.name)),
            (None, Target::Method(name)) => {
                matches!(&**name, "view" | "reshape" | "expand" | "split")
            }
            // Of the Python API, nothing says which lists are shapes.
            (None, _) => arg.items().is_some(),
        };
        if holds_sizes {
            each(arg, visit);
        }
    }
    node.keywords
        .iter_mut()
        .filter(|(name, _)| is_size(name))
        .for_each(|(_, keyword)| each(&mut keyword.value, visit));
}
