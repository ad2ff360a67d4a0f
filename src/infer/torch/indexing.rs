//! `x[index]` and `x[index] = value`. Integers, slices and `None` make a view, which tensors and lists then index.

use super::expansion::{Expanded, Expansion, Miss, UNKNOWN, named};
use super::literals;
use super::overloads::resolve;
use crate::base::diag::{Code, Diagnostic};
use crate::base::wording::count;
use crate::ir::meta::{DType, TensorType, Value};
use crate::ir::{Arg, ArgKind};
use crate::ops::Blame;

enum Index {
    Integer(Arg),
    /// Start, stop and step.
    Slice([Arg; 3]),
    NewAxis,
    Ellipsis,
    /// With the number of dimensions that it takes: for a mask, all that it has.
    Tensor(Arg, usize),
}

impl Index {
    fn read(call: &mut Expansion<'_>, arg: &Arg) -> Result<Index, Miss> {
        let none = || Arg::from(ArgKind::None);
        let arg = match &arg.kind {
            ArgKind::None => return Ok(Index::NewAxis),
            ArgKind::Global(name) if &**name == "Ellipsis" => return Ok(Index::Ellipsis),
            ArgKind::Object(slice) if &*slice.constructor == "slice" => {
                return Ok(Index::Slice(match &slice.args[..] {
                    [stop] => [none(), stop.clone(), none()],
                    [start, stop] => [start.clone(), stop.clone(), none()],
                    [start, stop, step] => [start.clone(), stop.clone(), step.clone()],
                    _ => return Err(Miss::NoRule),
                }));
            }
            ArgKind::List(_) | ArgKind::Tuple(_) => literals::indices(call, arg)?,
            _ => arg.clone(),
        };
        match call.value(&arg) {
            Value::Int(_) => Ok(Index::Integer(arg)),
            Value::Tensor(mask) if matches!(mask.dtype, DType::Bool | DType::U8) => {
                if mask.rank() == 0 {
                    Err(UNKNOWN)
                } else {
                    Ok(Index::Tensor(arg, mask.rank()))
                }
            }
            Value::Tensor(index) if index.rank() == 0 && index.dtype.is_integral() => {
                Ok(Index::Integer(arg))
            }
            Value::Tensor(_) => Ok(Index::Tensor(arg, 1)),
            _ => Err(if call.is_unknown(&arg) {
                UNKNOWN
            } else {
                Miss::NoRule
            }),
        }
    }

    fn dimensions(&self) -> usize {
        match *self {
            Index::Integer(_) | Index::Slice(_) => 1,
            Index::NewAxis | Index::Ellipsis => 0,
            Index::Tensor(_, dimensions) => dimensions,
        }
    }
}

/// The view, and the list of tensors that index it, which is empty if there are none.
fn view(call: &mut Expansion<'_>) -> Result<(Arg, Vec<Arg>), Miss> {
    let ((input, tensor), written) = (
        call.tensor_at(0)?,
        call.args.get(1).ok_or(Miss::NoRule)?.clone(),
    );
    let is_number = |item: &Arg| {
        matches!(call.value(item), Value::Int(_)) || matches!(item.kind, ArgKind::Bool(_))
    };
    // A list of anything but numbers is read as a tuple.
    let items = match &written.kind {
        ArgKind::Tuple(items) => items,
        ArgKind::List(items) if !items.iter().all(is_number) && items.len() < 32 => items,
        _ => std::slice::from_ref(&written),
    };
    let indices = items
        .iter()
        .map(|item| Index::read(call, item))
        .collect::<Result<Vec<_>, _>>()?;
    let taken: usize = indices.iter().map(Index::dimensions).sum();
    let Some(skipped) = tensor.rank().checked_sub(taken) else {
        return Err(too_many_indices(call, &input, &tensor, &written, taken).into());
    };
    if indices
        .iter()
        .filter(|index| matches!(index, Index::Ellipsis))
        .count()
        > 1
    {
        return Err(Miss::NoRule);
    }
    apply_indices(call, &input, indices, skipped)
}

fn too_many_indices(
    call: &Expansion<'_>,
    input: &Arg,
    tensor: &TensorType,
    written: &Arg,
    taken: usize,
) -> Diagnostic {
    let (graph, has) = (call.context().graph, count(tensor.rank(), "dimension"));
    let message = format!(
        "`{}` has {has}, but the index takes {taken}",
        input.repr(graph)
    );
    let finding =
        Diagnostic::new(Code::RankMismatch, message).label(written.span, "too many indices");
    let finding = input.as_node().into_iter().fold(finding, |finding, id| {
        finding.definition(&graph[id], &tensor.clone().into())
    });
    finding.with_help("an integer or a slice takes one dimension, and a mask as many as it has")
}

/// Takes a view for each index that is no tensor, and lists the others. An ellipsis passes `skipped` dimensions.
fn apply_indices(
    call: &mut Expansion<'_>,
    input: &Arg,
    indices: Vec<Index>,
    skipped: usize,
) -> Result<(Arg, Vec<Arg>), Miss> {
    let (mut view, mut axis, mut original, mut tensors, mut covered) =
        (input.clone(), 0, 0, Vec::new(), 0);
    for index in indices {
        let dim = Arg::from(axis as i64);
        let (before, after) = match index {
            Index::Integer(position) => {
                // A fault is best told of the tensor as the user knows it.
                let plainly = |call: &mut Expansion<'_>| {
                    call.step(
                        "aten.select.int",
                        [input.clone(), (original as i64).into(), position.clone()],
                    )
                };
                view = call
                    .step("aten.select.int", [view, dim, position.clone()])
                    .or_else(|miss| plainly(call).and(Err(miss)))?;
                (1, 0)
            }
            Index::Slice(bounds) if bounds.iter().all(|bound| bound.kind == ArgKind::None) => {
                (1, 1)
            }
            Index::Slice([start, stop, step]) => {
                let step = if step.kind == ArgKind::None {
                    1.into()
                } else {
                    step
                };
                view = call.step("aten.slice.Tensor", [view, dim, start, stop, step])?;
                (1, 1)
            }
            Index::NewAxis => {
                view = call.step("aten.unsqueeze.default", [view, dim])?;
                (0, 1)
            }
            Index::Ellipsis => (skipped, skipped),
            Index::Tensor(index, dimensions) => {
                tensors.extend(
                    (covered..axis)
                        .map(|_| Arg::from(ArgKind::None))
                        .chain([index]),
                );
                covered = axis + dimensions;
                (dimensions, dimensions)
            }
        };
        (original, axis) = (original + before, axis + after);
    }
    Ok((view, tensors))
}

pub(super) fn get(call: &mut Expansion<'_>) -> Expanded {
    match view(call)? {
        (view, tensors) if !tensors.is_empty() => {
            call.step("aten.index.Tensor", [view, tensors.into()])
        }
        (view, _) if view == call.args[0] => call.step("aten.alias.default", [view]),
        (view, _) => Ok(view),
    }
}

/// FX gives the node the name of the tensor that was written to.
pub(super) fn set(call: &mut Expansion<'_>) -> Expanded {
    let (view, tensors) = view(call)?;
    let (mut value, written) = (
        call.args.get(2).ok_or(Miss::NoRule)?.clone(),
        call.tensor(&view)?,
    );
    if call.is_unknown(&value) {
        return Err(UNKNOWN);
    }
    let Some(source) = call.as_tensor(&value).cloned() else {
        if tensors.is_empty() {
            resolve(call, "fill_", vec![view, value], named([]))?;
        } else {
            let options = named([
                ("dtype", written.dtype.into()),
                ("device", written.device.into()),
            ]);
            let number = resolve(call, "scalar_tensor", vec![value], options)?;
            call.step("aten.index_put_.default", [view, tensors.into(), number])?;
        }
        return Ok(call.args[0].clone());
    };
    // Leading dimensions of size 1 are dropped, so the value may have more than its place.
    for _ in source.shape().iter().take_while(|size| size.is(1)) {
        value = call
            .step("aten.squeeze.dim", [value, 0.into()])
            .map(|squeezed| Arg {
                span: call.args[2].span,
                ..squeezed
            })?;
    }
    match tensors.is_empty() {
        true => call.step("aten.copy_.default", [view, value])?,
        false => call.step("aten.index_put_.default", [view, tensors.into(), value])?,
    };
    Ok(call.args[0].clone())
}
