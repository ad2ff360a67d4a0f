//! What it takes to write a result into a tensor that exists.

use crate::diag::wording::{count, list};
use crate::diag::{Code, Diagnostic};
use crate::meta::promote::can_cast;
use crate::meta::{Storage, TensorType, Value};
use crate::ops::given::{Given, Tensor};
use crate::ops::read::List;
use crate::ops::schema::Base;
use crate::ops::{Blame, Call, Operator, Outcome, Stop};
use crate::sym::Dim;

/// PyTorch lets these write to a tensor that overlaps itself, with at most a warning.
const MAY_OVERLAP: [&str; 8] = [
    "aten.index_put",
    "aten.masked_fill",
    "aten.index_fill",
    "aten.fill",
    "aten.tril",
    "aten.triu",
    "aten.threshold",
    "aten.baddbmm",
];

/// These compute in the dtype of `out`, or convert to it whatever it is.
const TAKE_ANY_OUT: [&str; 6] = ["aten.sum", "aten.nansum", "aten.prod", "aten.cumsum", "aten.cumprod", "aten.mean"];

pub(super) fn in_place(call: &Call<'_>, base: &Operator, result: &Value) -> Outcome<Value> {
    let (target, result) = (call.at::<Tensor>(0)?, result.as_tensor().ok_or(Stop::Unknown)?);
    if !target.could_have_shape(result.shape()) {
        let (own, needed) = (list(target.shape()), list(result.shape()));
        return Diagnostic::new(
            Code::ShapeMismatch,
            format!("cannot write a result of shape {needed} into {target} {own}"),
        )
        .blame(&target, format!("{target} has shape {own}"))
        .with_help("an in-place call cannot change the shape of its first operand")
        .fail();
    }
    castable(result, target)?;
    if !MAY_OVERLAP.contains(&base.packet()) {
        unshared(call, target)?;
    }
    Ok(target.value.clone().into())
}

pub(super) fn out(call: &Call<'_>, base: &Operator, result: Value) -> Outcome<Value> {
    let into = |target: Tensor<'_>, result: &Value| match result {
        Value::Tensor(result) => write(call, base, target, result).map(Value::from),
        _ => Err(Stop::Unknown),
    };
    let one = |index: usize, result: &Value| match result {
        Value::Tuple(results) => {
            let targets = call.at::<Given<List<Tensor>>>(index)?;
            if targets.len() != results.len() {
                return targets.invalid(
                    format_args!("hold {}", count(results.len(), "tensor")),
                    format_args!("a list of {}", targets.len()),
                );
            }
            Ok(Value::Tuple(
                targets
                    .iter()
                    .zip(results.iter())
                    .map(|(&target, result)| into(target, result))
                    .collect::<Outcome<_>>()?,
            ))
        }
        _ => into(call.at(index)?, result),
    };
    let outs: Vec<usize> = call.operator.schema.outs().map(|(index, _)| index).collect();
    let written = match (&outs[..], &result) {
        (&[only], _) => one(only, &result)?,
        (_, Value::Tuple(results)) => Value::Tuple(
            outs.iter().zip(results.iter()).map(|(&index, result)| one(index, result)).collect::<Outcome<_>>()?,
        ),
        _ => return Err(Stop::Unknown),
    };
    Ok(if call.operator.schema.results.is_empty() { Value::None } else { written })
}

/// What `target` is once it holds `result`.
fn write(call: &Call<'_>, base: &Operator, target: Tensor<'_>, result: &TensorType) -> Outcome<TensorType> {
    // A factory makes its result wherever `out` is, and in its dtype.
    let has_operands = base.schema.parameters.iter().any(|parameter| parameter.ty.base == Base::Tensor);
    let is_generated = call.operator.has_tag("generated");
    if is_generated && has_operands && result.dtype != target.dtype {
        return target.reject(
            Code::DtypeMismatch,
            format!("{target} must be {}, like the result, but is {}", result.dtype, target.dtype),
            format!("this is {}", target.dtype),
        );
    }
    if has_operands && !TAKE_ANY_OUT.contains(&base.packet()) {
        castable(result, target)?;
    }
    if let Some((made, held)) = result
        .device
        .zip(target.device)
        .filter(|(made, held)| result.rank() > 0 && has_operands && made.unify(*held).is_none())
    {
        return target.reject(
            Code::DeviceMismatch,
            format!("{target} is on {held}, and the result on {made}"),
            format!("this is on {held}"),
        );
    }
    if target.could_have_shape(result.shape()) {
        if base.has_tag("pointwise") || is_generated {
            unshared(call, target)?;
        }
        return Ok(target.value.clone());
    }
    if target.is_empty().is_no() {
        let message = format!("{target} {} is resized to {}", list(target.shape()), list(result.shape()));
        call.warn(
            Diagnostic::new(Code::ResizedOutput, message).blame(&target, "this has another shape than the result"),
        );
    }
    // Kernels differ in how they lay out what they resize. They agree on a contiguous result.
    let strides = if is_generated {
        target.new_contiguous(result.shape()).strides
    } else {
        result.strides.clone().filter(|_| base.has_tag("pointwise") || result.is_contiguous().is_yes())
    };
    let storage = target.storage().map_or(Storage::Unknown, |id| Storage::Known { id, bytes: None });
    Ok(TensorType { storage, ..target.viewed(result.shape.clone(), strides) })
}

fn castable(result: &TensorType, target: Tensor<'_>) -> Outcome<()> {
    if can_cast(result.dtype, target.dtype) {
        return Ok(());
    }
    Diagnostic::new(
        Code::DtypeMismatch,
        format!("cannot write a result of dtype {} into {target}, which is {}", result.dtype, target.dtype),
    )
    .blame(&target, format!("this is {}", target.dtype))
    .with_help(
        "a write may narrow a dtype, but not turn complex into real, float into integer, or integer into boolean",
    )
    .fail()
}

/// Requires that no write to `target` changes an element that is yet to be read.
fn unshared(call: &Call<'_>, target: Tensor<'_>) -> Outcome<()> {
    target.writable()?;
    let bytes = |tensor: &TensorType| {
        [tensor.offset, tensor.offset + tensor.numel()].map(|end: Dim| end * tensor.dtype.item_size())
    };
    let parameters = call.operator.schema.parameters.iter().enumerate();
    let operands = parameters.filter(|(_, parameter)| {
        parameter.ty.base == Base::Tensor && parameter.ty.list.is_none() && !parameter.ty.written
    });
    for other in operands.filter_map(|(index, _)| call.at::<Tensor>(index).ok()) {
        if other.storage().is_none()
            || other.storage() != target.storage()
            || !(other.is_dense() & target.is_dense()).is_yes()
        {
            continue;
        }
        let ([start, end], [other_start, other_end]) = (bytes(&target), bytes(&other));
        let overlap = start.less_than(other_end) & other_start.less_than(end) & !other.is_empty() & !target.is_empty();
        let strides_differ = || {
            other.rank() != target.rank()
                || other
                    .strides()
                    .into_iter()
                    .flatten()
                    .zip(target.strides().into_iter().flatten())
                    .any(|(a, &b)| a.differs(b))
        };
        if overlap.is_yes() && (start.differs(other_start) || end.differs(other_end) || strides_differ()) {
            return Diagnostic::new(
                Code::OverlappingWrite,
                format!("cannot write to {target} while reading {other}, which partly overlaps it"),
            )
            .blame(&target, "this is written")
            .blame(&other, "this is another view of the same memory")
            .with_help(format!("clone {other} first"))
            .fail();
        }
    }
    Ok(())
}
