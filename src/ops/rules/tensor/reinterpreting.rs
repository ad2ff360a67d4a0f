//! Views that read the same memory as it is, or as another dtype.

use crate::ops::rules::prelude::*;

rules! {
    "aten.alias.default" | "aten.detach.default" | "aten.lift_fresh.default" | "aten.lift.default"
        | "aten.data.default" | "aten.conj.default" | "aten._neg_view.default" | "prims.view_of.default"
        => |call| Ok(operand(call)?.value.clone()),
    "aten._conj.default" | "prims.conj.default" => |call| Ok(operand(call)?.typed(Dtypes::COMPLEX)?.value.clone()),
    "aten.resolve_conj.default" => |call| resolve(call, Dtypes::COMPLEX),
    "aten.resolve_neg.default" => |call| resolve(call, Dtypes::INEXACT),
    "aten.view_as_real.default" => view_as_real,
    "aten.view_as_complex.default" => view_as_complex,
    "aten.real.default" => real,
    "prims.real.default" => |call| part(call, Dim::ZERO),
    "aten.imag.default" | "prims.imag.default" => |call| part(call, Dim::ONE),
    "aten.view.dtype" | "prims.view_of_dtype.default" => view_as_dtype,

    facts {
        "aten.lift_fresh" => Fact::Cost(CostFact::LiftsConstant),
        "aten.data" => Fact::Cost(CostFact::Holds(Intermediates::Nothing)),
        "aten.view" | "aten.alias" | "aten.detach"
            => Fact::Cost(CostFact::Folds(Folding::KeepsElements)),
        "aten.view.dtype" | "prims.view_of_dtype"
            => Fact::Values(ValuesFact::Gives(Flow::Reinterprets)),
        "aten._neg_view" => Fact::Values(ValuesFact::Gives(Flow::Negates)),
    }
}

/// Copies a tensor that is lazily conjugated or negated. Dumps do not show that, but only `lazy` dtypes can be.
fn resolve(call: &Call<'_>, lazy: Dtypes) -> Outcome<TensorType> {
    let input = call.tensor("self")?;
    Ok(if (lazy.contains)(input.dtype) {
        itself_or(&input, input.new_like())
    } else {
        input.value.clone()
    })
}

fn view_as_real(call: &Call<'_>) -> Outcome<TensorType> {
    Ok(as_pairs(call.tensor("self")?.typed(Dtypes::COMPLEX)?.value))
}

fn view_as_complex(call: &Call<'_>) -> Outcome<TensorType> {
    let input = call
        .tensor("self")?
        .typed(Dtypes::COMPLEX_PART)?
        .ranked(1..)?;
    let last = input.rank() - 1;
    input.shaped(
        &input.shape_with(last, 2.into()),
        "pairs of a real and an imaginary part",
    )?;
    if let Some(strides) = input.strides()
        && (strides[last].differs(1)
            || (0..last)
                .any(|axis| input.shape[axis].differs(1) && strides[axis].modulo(2).differs(0)))
    {
        let message = format!("cannot view {input} {} as complex numbers", *input);
        return input.reject(
            Code::LayoutMismatch,
            message,
            "the last stride must be 1, and the others even",
        );
    }
    let strides = input.strides().map(|strides| {
        strides[..last]
            .iter()
            .map(|stride| stride.floor_div(2))
            .collect()
    });
    let dtype = input.dtype.complex().ok_or(Stop::Unknown)?;
    Ok(TensorType {
        dtype,
        offset: input.offset.floor_div(2),
        ..input.viewed(input.shape[..last].into(), strides)
    })
}

fn part(call: &Call<'_>, index: Dim) -> Outcome<TensorType> {
    view_as_real(call).map(|pairs| pairs.selected(pairs.rank() - 1, index))
}

fn real(call: &Call<'_>) -> Outcome<TensorType> {
    let input = call.tensor("self")?;
    if input.dtype.is_complex() {
        part(call, Dim::ZERO)
    } else {
        Ok(input.value.clone())
    }
}

/// If the elements change size, the last dimension makes up for it.
fn view_as_dtype(call: &Call<'_>) -> Outcome<TensorType> {
    let (input, dtype) = (operand(call)?, *call.get::<DType>("dtype")?);
    let (old, new) = (input.dtype.item_size(), dtype.item_size());
    if old == new {
        return Ok(input.value.clone().with_dtype(dtype));
    }
    let last = input.ranked(1..)?.rank() - 1;
    let (group, parts) = ((new / old).max(1), (old / new).max(1));
    let (rescale, uneven) = (
        |dim: Dim| dim.floor_div(group) * parts,
        |dim: &Dim| dim.modulo(group).differs(0),
    );
    let message = || format!("cannot view {input} {} as {dtype}", *input);
    if uneven(&input.shape[last]) {
        return input.reject(
            Code::ShapeMismatch,
            message(),
            format!("the last size must be a multiple of {group}"),
        );
    }
    if input
        .strides()
        .is_some_and(|strides| strides[last].differs(1) || strides[..last].iter().any(uneven))
    {
        let label =
            "the last stride must be 1, and the others must span whole elements of the new dtype";
        return input.reject(Code::LayoutMismatch, message(), label);
    }
    let strides = input.strides().map(|own| {
        own[..last]
            .iter()
            .copied()
            .map(rescale)
            .chain([Dim::ONE])
            .collect()
    });
    let view = input.viewed(input.shape_with(last, rescale(input.shape[last])), strides);
    Ok(TensorType {
        dtype,
        offset: rescale(input.offset),
        ..view
    })
}
