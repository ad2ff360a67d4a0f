//! What pointwise kernels have in common: their operands, their promotion and their layout.

use std::borrow::Cow;

use crate::ir::meta::elementwise::result_strides;
use crate::ops::rules::prelude::*;
use crate::ops::schema::Base;

/// The numbers that are operands. Others, such as `alpha` or `threshold`, only steer the kernel.
const NUMBER_OPERANDS: [&str; 5] = ["self", "other", "exponent", "x", "n"];

pub(super) fn operands<'a>(call: &Call<'a>) -> Outcome<List<Tensor<'a>>> {
    let mut operands = List::new();
    for (index, parameter) in call.operator.schema.parameters.iter().enumerate() {
        match parameter.ty.base {
            Base::Tensor if parameter.ty.optional => {
                operands.extend(call.at::<Option<Tensor>>(index)?)
            }
            Base::Tensor => operands.push(call.at(index)?),
            Base::Scalar if NUMBER_OPERANDS.contains(&parameter.name) => {
                operands.push(call.at(index)?)
            }
            _ => {}
        }
    }
    Ok(operands)
}

/// The result of a kernel that reads `operands` as `dtype`.
pub(in crate::ops::rules) fn elementwise(
    operands: &[Tensor<'_>],
    dtype: DType,
) -> Outcome<TensorType> {
    let (shape, device) = (broadcast(operands)?, common_device(operands)?);
    // An operand of another dtype is converted first, and its dense copy is what orders the result.
    let converted = |x: &Tensor<'_>| x.dtype != dtype && x.rank() > 0;
    let strides = if operands.iter().any(converted) {
        let read: Vec<Cow<TensorType>> = operands
            .iter()
            .map(|x| {
                if converted(x) {
                    Cow::Owned(x.new_like())
                } else {
                    Cow::Borrowed(x.value)
                }
            })
            .collect();
        result_strides(&shape, &read.iter().map(AsRef::as_ref).collect::<List<_>>())
    } else {
        result_strides(
            &shape,
            &operands.iter().map(|x| x.value).collect::<List<_>>(),
        )
    };
    Ok(TensorType::new(dtype, shape, strides, device))
}

/// Like [`elementwise`]. Fake tensors widen half precision first, so there an expanded operand's dense copy has a say in
/// the layout.
pub(super) fn computed(
    call: &Call<'_>,
    operands: &[Tensor<'_>],
    dtype: DType,
) -> Outcome<TensorType> {
    let is_expanded = |operand: &Tensor<'_>| {
        operand
            .strides()
            .is_some_and(|strides| strides.contains(&Dim::ZERO))
    };
    if dtype != widened_half(dtype) && operands.iter().any(is_expanded) {
        call.may_also_give(elementwise(operands, DType::F32)?.with_dtype(dtype));
    }
    elementwise(operands, dtype)
}

/// The result of a kernel that reads each operand in its own dtype.
pub(super) fn unconverted(operands: &[Tensor<'_>], dtype: DType) -> Outcome<TensorType> {
    let shape = broadcast(operands)?;
    let strides = result_strides(
        &shape,
        &operands.iter().map(|x| x.value).collect::<List<_>>(),
    );
    Ok(TensorType::new(
        dtype,
        shape,
        strides,
        common_device(operands)?,
    ))
}

/// The operands' common dtype, which must be one of `allowed`.
pub(super) fn allowed_dtype(operands: &[Tensor<'_>], allowed: Dtypes) -> Outcome<DType> {
    let dtype = common_dtype(operands)?;
    let culprit = operands
        .iter()
        .find(|operand| operand.dtype.category() == dtype.category())
        .unwrap_or(&operands[0]);
    culprit.leads_to(dtype, allowed)
}

/// The result has the operands' common dtype.
pub(super) fn promoting(call: &Call<'_>, allowed: Dtypes) -> Outcome<TensorType> {
    let operands = operands(call)?;
    computed(call, &operands, allowed_dtype(&operands, allowed)?)
}

/// Like [`promoting`], but integers give floats.
pub(super) fn floating(call: &Call<'_>, allowed: Dtypes) -> Outcome<TensorType> {
    let operands = operands(call)?;
    computed(
        call,
        &operands,
        allowed_dtype(&operands, allowed)?.floating(),
    )
}

pub(super) fn predicate(call: &Call<'_>, allowed: Dtypes) -> Outcome<TensorType> {
    let operands = operands(call)?;
    Ok(elementwise(&operands, allowed_dtype(&operands, allowed)?)?.with_dtype(DType::Bool))
}

/// A further step of a composite operator, on results that have no name of their own.
pub(super) fn step(like: Tensor<'_>, operands: &[&TensorType]) -> Outcome<TensorType> {
    let operands: List<Tensor<'_>> = operands.iter().map(|&operand| like.with(operand)).collect();
    promoted(&operands)
}

/// The result of a kernel that reads `operands` in their common dtype.
pub(in crate::ops::rules) fn promoted(operands: &[Tensor<'_>]) -> Outcome<TensorType> {
    elementwise(operands, common_dtype(operands)?)
}
