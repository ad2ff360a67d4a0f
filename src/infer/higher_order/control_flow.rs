//! Branches and loops.

use super::{Invocation, Operand};
use crate::base::diag::{Code, Diagnostic};
use crate::base::wording::count;
use crate::infer::claim::{self, Mismatch};
use crate::ir::Arg;
use crate::ir::meta::{DType, Dims, MemoryFormat, TensorType, Value, dense_strides};
use crate::ir::sym::Dim;
use crate::ops::{Blame, Outcome, Stop};

/// What a body returns, one by one. Of an unknown value not even the number is known.
fn results(value: &Value) -> Outcome<&[Value]> {
    match value {
        Value::Unknown => Err(Stop::Unknown),
        Value::Tuple(items) => Ok(items),
        single => Ok(std::slice::from_ref(single)),
    }
}

pub(super) fn cond(
    call: &Invocation<'_>,
    predicate: usize,
    branches: [usize; 2],
    operands: usize,
) -> Outcome<Value> {
    let (arg, predicate) = call.operand(call.arg(predicate)?);
    if predicate
        .as_tensor()
        .is_some_and(|tensor| tensor.numel().differs(1))
    {
        return call
            .mismatch(format!(
                "a predicate must have one element, but this is {predicate}"
            ))
            .label(arg.span, "the predicate")
            .fail();
    }
    let (branches, operands) = (
        [call.arg(branches[0])?, call.arg(branches[1])?],
        call.items(operands)?,
    );
    let (taken, other) = (
        call.invoke(branches[0], &operands)?,
        call.invoke(branches[1], &operands)?,
    );
    either(call, &taken, &other).ok_or_else(|| {
        let finding = call.mismatch(format!(
            "the branches return {taken} and {other}, which differ in more than sizes"
        ));
        finding
            .label(branches[0].span, format!("returns {taken}"))
            .label(branches[1].span, format!("returns {other}"))
            .into()
    })
}

/// A type that covers both. Sizes that differ become a symbol.
fn either(call: &Invocation<'_>, a: &Value, b: &Value) -> Option<Value> {
    let size = |a: Dim, b: Dim| {
        if a == b {
            a
        } else {
            (call.context.fresh_size)()
        }
    };
    Some(match (a, b) {
        (Value::Tuple(a), Value::Tuple(b)) if a.len() == b.len() => Value::Tuple(
            a.iter()
                .zip(b.iter())
                .map(|(a, b)| either(call, a, b))
                .collect::<Option<_>>()?,
        ),
        (Value::Tensor(a), Value::Tensor(b)) if a.dtype == b.dtype && a.rank() == b.rank() => {
            let device = match a.device.zip(b.device) {
                Some((a, b)) => Some(a.unify(b)?),
                None => a.device.or(b.device),
            };
            let shape: Dims = a
                .shape
                .iter()
                .zip(&b.shape)
                .map(|(&a, &b)| size(a, b))
                .collect();
            let order = a.axes_by_stride(0..a.rank()).filter(|order| {
                Some(order) == b.axes_by_stride(0..b.rank()).as_ref()
                    && (a.is_dense() & b.is_dense()).is_yes()
            });
            let strides = if a.strides == b.strides && a.shape == b.shape {
                a.strides.clone()
            } else {
                order.map(|order| dense_strides(&shape, order.into_iter().rev()))
            };
            TensorType {
                shape,
                strides,
                device,
                ..a.clone()
            }
            .into()
        }
        (&Value::Int(a), &Value::Int(b)) => Value::Int(size(a, b)),
        (Value::None, Value::None) => Value::None,
        _ if !a.is_known() || !b.is_known() || (a.is_scalar() && b.is_scalar()) => Value::Unknown,
        _ => return None,
    })
}

/// Requires that what `body` hands to its next round has the types that it began with.
fn carries(
    call: &Invocation<'_>,
    body: &Arg,
    initial: &[Operand<'_>],
    next: &[Value],
) -> Outcome<()> {
    if initial.len() != next.len() {
        let message = format!(
            "the loop carries {}, but its body returns {}",
            count(initial.len(), "value"),
            next.len()
        );
        return call.mismatch(message).label(body.span, "the body").fail();
    }
    let differs = |(_, before): &Operand<'_>, after: &Value| {
        !before.is_scalar() && claim::compare(before, after) > Some(Mismatch::Strides)
    };
    match initial
        .iter()
        .zip(next)
        .find(|(before, after)| differs(before, after))
    {
        Some(((arg, before), after)) => call
            .mismatch(format!(
                "the loop carries {before}, but its body turns that into {after}"
            ))
            .label(arg.span, format!("this is {before}"))
            .label(body.span, format!("returns {after} for it"))
            .fail(),
        None => Ok(()),
    }
}

pub(super) fn while_loop(
    call: &Invocation<'_>,
    test: usize,
    body: usize,
    carried: usize,
    extra: usize,
) -> Outcome<Value> {
    let (test, body, carried) = (call.arg(test)?, call.arg(body)?, call.items(carried)?);
    // An integer that is carried changes from round to round.
    let varying = |value: &Value| {
        if value.is_scalar() {
            Value::Int((call.context.fresh_size)())
        } else {
            value.clone()
        }
    };
    let operands: Vec<Operand> = carried
        .iter()
        .map(|(arg, value)| (*arg, varying(value)))
        .chain(call.items(extra)?)
        .collect();
    let verdict = call.invoke(test, &operands)?;
    if results(&verdict)
        .unwrap_or_default()
        .iter()
        .filter_map(Value::as_tensor)
        .any(|tensor| tensor.dtype != DType::Bool || tensor.numel().differs(1))
    {
        return call
            .mismatch(format!(
                "a loop's condition must be one boolean, but is {verdict}"
            ))
            .label(test.span, "the condition")
            .fail();
    }
    let next = call.invoke(body, &operands)?;
    carries(call, body, &carried, results(&next)?)?;
    Ok(Value::tuple(results(&next)?.iter().map(varying)))
}

/// The carried tensors of all rounds, stacked. How many rounds there are depends on data.
pub(super) fn of_every_round(call: &Invocation<'_>, last: &Value) -> Outcome<Value> {
    let rounds = (call.context.fresh_size)();
    Ok(Value::tuple(results(last)?.iter().map(|item| {
        if item.is_scalar() {
            item.clone()
        } else {
            stacked(item, rounds)
        }
    })))
}

/// One slice of each sequence, and how many slices there are.
fn slices<'a>(call: &Invocation<'a>, index: usize) -> Outcome<(Vec<Operand<'a>>, Dim)> {
    let mut length = None;
    let mut slice = |(arg, value): Operand<'a>| {
        let sequence = value.as_tensor().ok_or(Stop::Unknown)?;
        match sequence.shape.first() {
            Some(&size) if !length.get_or_insert(size).differs(size) => {
                let slice = sequence.selected(0, Dim::ZERO);
                if slice.overflows() {
                    return Diagnostic::new(
                        Code::SizeOverflow,
                        format!("a slice of {value} is too large to exist"),
                    )
                    .label(arg.span, "a slice of this overflows 64 bits")
                    .fail();
                }
                Ok((arg, slice.into()))
            }
            _ => call
                .mismatch(format!(
                    "the sequences need one size in their first dimension, but one is {value}"
                ))
                .label(arg.span, format!("this is {value}"))
                .fail(),
        }
    };
    let slices = call
        .items(index)?
        .into_iter()
        .map(&mut slice)
        .collect::<Outcome<_>>()?;
    Ok((slices, length.ok_or(Stop::Unknown)?))
}

fn stacked(item: &Value, length: Dim) -> Value {
    match item {
        // Stacking keeps a channels-last layout, so only a contiguous item has a sure result.
        Value::Tensor(item) => {
            let format = Some(MemoryFormat::Contiguous).filter(|_| item.is_contiguous().is_yes());
            item.new_in(&[&[length], item.shape()].concat(), format)
                .into()
        }
        Value::None => Value::None,
        _ => Value::Unknown,
    }
}

/// The body takes the carried values and a slice of each sequence, and returns the carried values and its results.
pub(super) fn scan(
    call: &Invocation<'_>,
    body: usize,
    carried: Option<usize>,
    sequences: usize,
    extra: usize,
) -> Outcome<Value> {
    let (body, (slices, length)) = (call.arg(body)?, slices(call, sequences)?);
    let carried = carried.map_or(Ok(Vec::new()), |index| call.items(index))?;
    let returned = call.invoke(
        body,
        &[carried.clone(), slices, call.items(extra)?].concat(),
    )?;
    let (next, items) = results(&returned)?.split_at(carried.len().min(results(&returned)?.len()));
    carries(call, body, &carried, next)?;
    Ok(Value::tuple(
        next.iter()
            .cloned()
            .chain(items.iter().map(|item| stacked(item, length))),
    ))
}

pub(super) fn associative_scan(
    call: &Invocation<'_>,
    body: usize,
    sequences: usize,
    extra: usize,
) -> Outcome<Value> {
    let (body, (slices, length)) = (call.arg(body)?, slices(call, sequences)?);
    let combined = call.invoke(
        body,
        &[
            slices.clone(),
            slices.clone(),
            call.items(extra).unwrap_or_default(),
        ]
        .concat(),
    )?;
    carries(call, body, &slices, results(&combined)?)?;
    Ok(Value::tuple(
        results(&combined)?.iter().map(|item| stacked(item, length)),
    ))
}
