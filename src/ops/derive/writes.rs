//! What it takes to write a result into a tensor that exists.

use super::conventions::{self, OutDtype};
use crate::base::diag::{Code, Diagnostic};
use crate::base::wording::{count, list};
use crate::ir::meta::promote::can_cast;
use crate::ir::meta::{DType, Storage, TensorType, Value};
use crate::ir::sym::Dim;
use crate::ops::facts::kernel::KernelFact;
use crate::ops::operand::{Given, Tensor};
use crate::ops::read::List;
use crate::ops::rules::is_elementwise;
use crate::ops::schema::Base;
use crate::ops::{Blame, Call, Operator, Outcome, Stop};

pub(super) fn in_place(call: &Call<'_>, base: &Operator, result: &Value) -> Outcome<Value> {
    let (target, result) = (
        call.at::<Tensor>(0)?,
        result.as_tensor().ok_or(Stop::Unknown)?,
    );
    if !target.could_have_shape(result.shape()) {
        if base.kernel_is(KernelFact::ResizesInPlace) {
            return write(call, base, target, result).map(Value::from);
        }
        let (own, needed) = (list(target.shape()), list(result.shape()));
        return Diagnostic::new(
            Code::ShapeMismatch,
            format!("cannot write a result of shape {needed} into {target} {own}"),
        )
        .blame(&target, format!("{target} has shape {own}"))
        .with_help("an in-place call cannot change the shape of its first operand")
        .fail();
    }
    // A running total refuses to cast its result only if it is told a `dtype`.
    let keeps_dtype =
        call.option::<DType>("dtype")?.is_some() || base.kernel_is(KernelFact::KeepsDtypeInPlace);
    accepts(
        target,
        result,
        if keeps_dtype {
            OutDtype::Same
        } else {
            OutDtype::Castable
        },
    )?;
    // A result that is the operand itself, as in dropout outside training, is not written at all.
    if result != target.value
        && let Err(overlap) = unshared(call, target)
        && !base.kernel_is(KernelFact::MayOverlapInPlace)
    {
        return Err(overlap);
    }
    Ok(target.value.clone().into())
}

pub(super) fn out(call: &Call<'_>, base: &'static Operator) -> Outcome<Value> {
    let outs: Vec<usize> = call
        .operator
        .schema
        .outs()
        .map(|(index, _)| index)
        .collect();
    let result = call
        .as_call_of(base, None)
        .result()
        .map_err(|stop| match stop {
            Stop::Rejected(finding) if conventions::may_excuse(base, finding.code()) => {
                Stop::Unknown
            }
            stop => stop,
        })?;
    let into = |target: Tensor<'_>, result: &Value| match result {
        Value::Tensor(result) => write(call, base, target, result).map(Value::from),
        Value::Unknown => Ok(Value::Unknown),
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
    let written = match (&outs[..], &result) {
        (&[only], _) => one(only, &result)?,
        (_, Value::Tuple(results)) => Value::Tuple(
            outs.iter()
                .zip(results.iter())
                .map(|(&index, result)| one(index, result))
                .collect::<Outcome<_>>()?,
        ),
        _ => return Err(Stop::Unknown),
    };
    Ok(if call.operator.schema.results.is_empty() {
        Value::None
    } else {
        written
    })
}

/// What `target` is once it holds `result`.
fn write(
    call: &Call<'_>,
    base: &Operator,
    target: Tensor<'_>,
    result: &TensorType,
) -> Outcome<TensorType> {
    accepts(
        target,
        result,
        conventions::out_dtype(call.operator, base, result),
    )?;
    // A factory makes its result wherever `out` is.
    let is_placed = result.rank() > 0 && base.schema.position("device").is_none();
    if let Some((made, held)) = result
        .device
        .zip(target.device)
        .filter(|(made, held)| is_placed && made.unify(*held).is_none())
    {
        let message = format!("{target} is on {held}, and the result on {made}");
        return target.reject(Code::DeviceMismatch, message, format!("this is on {held}"));
    }
    let (is_generated, is_pointwise) = (
        conventions::is_generated(call.operator),
        is_elementwise(base),
    );
    let fits = target.shape == result.shape
        || (base.kernel_is(KernelFact::FillsAnyShape) && target.numel() == result.numel());
    if fits && (is_generated || !base.kernel_is(KernelFact::RestridesOut)) {
        if is_pointwise || is_generated {
            unshared(call, target)?
        } else {
            target.writable().map(drop)?
        }
        return Ok(target.value.clone());
    }
    if is_pointwise && !is_generated {
        target.writable()?;
    }
    let may_fit = target.could_have_shape(result.shape());
    if !may_fit && target.is_empty().is_no() {
        let message = format!(
            "{target} {} is resized to {}",
            list(target.shape()),
            list(result.shape())
        );
        call.warn(
            Diagnostic::new(Code::ResizedOutput, message)
                .blame(&target, "this has another shape than the result"),
        );
    }
    let resized = match is_generated || call.operator.kernel_is(KernelFact::ResizesToContiguous) {
        true => target.new_contiguous(result.shape()).strides,
        false => result
            .strides
            .clone()
            .filter(|_| result.rank() < 2 || !base.kernel_is(KernelFact::ResizesItsOwnWay)),
    };
    // Where it is open whether `out` is laid out anew, only a layout that both cases have is known.
    let is_sure = !may_fit
        || (fits && target.strides == result.strides)
        || (target.is_contiguous() & result.is_contiguous()).is_yes();
    let storage = target
        .storage()
        .map_or(Storage::Unknown, |id| Storage::Known { id, bytes: None });
    let written = TensorType {
        storage,
        ..target.viewed(result.shape.clone(), resized.filter(|_| is_sure))
    };
    target.with(&written).addressable()?;
    Ok(written)
}

fn accepts(target: Tensor<'_>, result: &TensorType, dtypes: OutDtype) -> Outcome<()> {
    let help = match dtypes {
        OutDtype::Among(_) if result.is_empty().is_yes() => return Ok(()),
        OutDtype::Among(allowed) => return target.typed(allowed).map(drop),
        _ if result.dtype == target.dtype => return Ok(()),
        OutDtype::Castable if can_cast(result.dtype, target.dtype) => return Ok(()),
        OutDtype::Castable => {
            "a write may narrow a dtype, but not turn complex into real, float into integer, or integer into boolean"
        }
        OutDtype::Same => "this operator does not cast its result",
    };
    Diagnostic::new(
        Code::DtypeMismatch,
        format!(
            "cannot write a result of dtype {} into {target}, which is {}",
            result.dtype, target.dtype
        ),
    )
    .blame(&target, format!("this is {}", target.dtype))
    .with_help(help)
    .fail()
}

/// Requires that no write to `target` changes an element that is yet to be read.
fn unshared(call: &Call<'_>, target: Tensor<'_>) -> Outcome<()> {
    target.writable()?;
    let bytes = |tensor: &TensorType| {
        [tensor.offset, tensor.offset + tensor.numel()]
            .map(|end: Dim| end * tensor.dtype.item_size())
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
        let overlap = start.less_than(other_end)
            & other_start.less_than(end)
            & !other.is_empty()
            & !target.is_empty();
        let strides_differ = || {
            other.rank() != target.rank()
                || other
                    .strides()
                    .into_iter()
                    .flatten()
                    .zip(target.strides().into_iter().flatten())
                    .any(|(a, &b)| a.differs(b))
        };
        if overlap.is_yes()
            && (start.differs(other_start) || end.differs(other_end) || strides_differ())
        {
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
