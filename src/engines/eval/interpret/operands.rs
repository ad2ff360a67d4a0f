//! The tensors of one call: shows them to the operator's rule, and gives a kernel's values the types that it answers.

use std::cell::RefCell;

use super::{Datum, Fallible, Fault};
use crate::base::wording::list;
use crate::engines::eval::array::{Array, extent, item_size, row_major, sizes};
use crate::ir::meta::{DType, Storage, StorageId, TensorType, Value};
use crate::ir::sym::Dim;
use crate::ir::{Arg, ArgKind, Graph, Keyword, Node, NodeId, Target};
use crate::ops::{self, Operator};

/// A kernel may give its values in any shape with as many elements, or in one that broadcasts.
pub(super) fn shaped(values: &Array, shape: &[usize]) -> Fallible<Array> {
    let mut pairs = values
        .shape
        .iter()
        .rev()
        .zip(shape.iter().rev().chain(std::iter::repeat(&1)));
    match shape.iter().product::<usize>() {
        0 => Ok(Array::full(0.0, values.dtype, shape)),
        count if count == values.numel() => Ok(values.reshape(shape)),
        _ if pairs.all(|(&own, &size)| own == size || own == 1) => Ok(values.expand(shape)),
        _ => Fault::unsupported(format!(
            "values of shape {} do not fit its result {}",
            list(&values.shape),
            list(shape)
        )),
    }
}

/// The tensors among a call's arguments. A storage's id is the place of its first view here. Views with
/// other signs get another id, so that a view of either has the signs of the right one.
pub(super) struct Operands<'a>(Vec<&'a Array>);

struct Types(Vec<Value>);

impl ops::Values for Types {
    fn value(&self, node: NodeId) -> &Value {
        &self.0[node.index()]
    }
}

impl<'a> Operands<'a> {
    pub(super) fn new(arguments: &'a [Datum]) -> Operands<'a> {
        let mut arrays = Vec::new();
        arguments
            .iter()
            .for_each(|argument| argument.for_each_array(&mut |array| arrays.push(array)));
        Operands(arrays)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Rules read graphs, so this writes the call as one.
    pub(super) fn apply_rule(
        &self,
        operator: &'static Operator,
        arguments: &[Datum],
        retype: &dyn Fn(DType) -> DType,
    ) -> ops::Outcome<Value> {
        let (mut graph, mut types, mut ids) = (
            Graph::with_capacity("", self.0.len()),
            Types(Vec::new()),
            rustc_hash::FxHashMap::default(),
        );
        let mut node = Node::new("", Target::Alias, []);
        let mut positional = Vec::new();
        for (parameter, argument) in operator.schema.parameters.iter().zip(arguments) {
            let value = written(argument, &mut |array| {
                let id = StorageId(
                    *ids.entry((array.storage_key(), array.signs))
                        .or_insert(types.0.len() as u32),
                );
                let storage = Storage::Known {
                    id,
                    bytes: Some(array.storage_bytes() as i64),
                };
                types.0.push(
                    TensorType {
                        storage,
                        dtype: retype(array.dtype),
                        ..array.ty()
                    }
                    .into(),
                );
                graph.insert(Node::new(parameter.name, Target::Input, []), None)
            });
            match &parameter.default {
                _ if !parameter.keyword_only => positional.push(value),
                Some(default) if *default == value => {}
                _ => {
                    _ = node.keywords.insert(
                        parameter.name.into(),
                        Keyword {
                            name_span: value.span,
                            value,
                        },
                    )
                }
            }
        }
        node.args = positional.into();
        let effects = RefCell::default();
        let context = ops::Context {
            graph: &graph,
            values: &types,
            fresh_size: &|| Dim::UNKNOWN,
            notes: &effects,
            most_results: crate::base::limits::RESULTS,
        };
        ops::Call::bind(operator, &node, context)?.result()
    }

    /// Gives a kernel's values the types that the rule gives. A view needs no values.
    pub(super) fn conform(&self, values: Datum, ty: &Value) -> Fallible<Datum> {
        Ok(match (ty, values) {
            (Value::None, _) => Datum::None,
            (Value::Tuple(types), values) => {
                let mut values = if let Datum::List(items) = values {
                    items
                } else {
                    vec![values]
                }
                .into_iter();
                Datum::List(
                    types
                        .iter()
                        .map(|ty| self.conform(values.next().unwrap_or_default(), ty))
                        .collect::<Fallible<_>>()?,
                )
            }
            (Value::Tensor(ty), values) => self
                .tensor(values.to_array(), ty)?
                .labelled(ty.device)
                .into(),
            (Value::Int(value), Datum::None) => value.as_int().map_or(Datum::None, Datum::Int),
            (_, values) => values,
        })
    }

    fn tensor(&self, values: Option<Array>, ty: &TensorType) -> Fallible<Array> {
        let (shape, strides, offset) = (
            sizes(ty.shape()),
            ty.strides().and_then(sizes),
            sizes(&[ty.offset]),
        );
        if let (Some(id), Some(shape), Some(strides), Some(offset)) =
            (ty.storage(), &shape, &strides, &offset)
        {
            let view = self.0[id.0 as usize]
                .view(shape, strides, offset[0])
                .reinterpreted(ty.dtype);
            let reach = extent(shape, strides);
            if reach > 0
                && reach.saturating_add(offset[0]) > view.storage_bytes() / item_size(ty.dtype)
            {
                return Fault::raise("the view reaches past the end of its storage");
            }
            return Ok(view);
        }
        // What a kernel leaves out has no values that matter, like the state of a generator.
        let Some(values) = values.or_else(|| shape.as_ref().map(|_| Array::number(0.0, ty.dtype)))
        else {
            return Fault::unsupported("fxi cannot work out the shape of its result");
        };
        let values = shape
            .map_or(Ok(values.clone()), |shape| shaped(&values, &shape))?
            .to(ty.dtype);
        let strides = strides.filter(|strides| strides.len() == values.rank());
        let (strides, offset) = (
            strides.unwrap_or_else(|| row_major(&values.shape)),
            offset.map_or(0, |offset| offset[0]),
        );
        let keeps_storage = ty.storage != Storage::New { tight: true }
            && !values.signs.any()
            && values.offset == offset
            && values.strides == strides;
        Ok(if keeps_storage {
            values.copy()
        } else {
            values.laid_out(&strides, offset)
        })
    }
}

/// An argument as a graph would have it.
fn written(datum: &Datum, name: &mut dyn FnMut(&Array) -> NodeId) -> Arg {
    match datum {
        Datum::None | Datum::Subgraph(_) => ArgKind::None.into(),
        &Datum::Bool(value) => value.into(),
        &Datum::Int(value) => value.into(),
        &Datum::Float(value) => value.into(),
        Datum::Tensor(array) => name(array).into(),
        Datum::List(items) => {
            ArgKind::List(items.iter().map(|item| written(item, name)).collect()).into()
        }
        Datum::Literal(literal) => literal.clone().into(),
    }
}
