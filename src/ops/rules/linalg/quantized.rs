//! Products of narrow numbers.

use super::matmul::inner_sizes;
use crate::ops::rules::prelude::*;

rules! {
    "aten._int_mm.default" => int_mm,
    "aten._weight_int8pack_mm.default" => int8_weight_mm,
    "aten._scaled_mm.default" => scaled_mm,
    "aten._scaled_mm.default@2.4" => |call| scaled_product(call).map(with_maximum),
    "aten._scaled_mm_v2.default" => scaled_product,

    facts {
        "aten._int_mm" | "aten._scaled_mm" | "aten._scaled_mm_v2"
            => Fact::Cost(CostFact::Flops(Flops::Product { left: 0 })),
        "aten._weight_int8pack_mm" => Fact::Cost(CostFact::Flops(Flops::PackedLinear)),
        "aten._scaled_mm" => Fact::Kernel(KernelFact::OutMayBe(OutKind::Any)),
    }
}

/// The operands of a scaled product.
pub(super) const SCALED: Dtypes = Dtypes {
    contains: |dtype| dtype.is_float() && dtype.item_size() == 1,
    description: "an 8-bit or 4-bit float",
};
const SCALE: Dtypes = Dtypes {
    contains: |dtype| dtype == DType::F32 || dtype.item_size() == 1,
    description: "f32 or an 8-bit float",
};
const I8: Dtypes = Dtypes {
    contains: |dtype| dtype == DType::I8,
    description: "i8",
};
const BYTE: Dtypes = Dtypes {
    contains: |dtype| matches!(dtype, DType::I8 | DType::U8),
    description: "i8 or u8",
};

fn product(left: Tensor<'_>, right: Tensor<'_>, dtype: DType) -> Outcome<TensorType> {
    let ([rows, _], [_, columns]) = (left.dims()?, right.dims()?);
    inner_sizes(left, right)?;
    Ok(TensorType::contiguous(
        dtype,
        &[rows, columns],
        same_device([left, right])?,
    ))
}

/// cuBLAS works on whole tiles, so both sizes of the right matrix must be multiples of `tile`.
fn tiled(right: Tensor<'_>, tile: i64) -> Outcome<()> {
    if right.is_on_cuda() && right.shape.iter().any(|size| size.modulo(tile).differs(0)) {
        let message = format!(
            "on CUDA, both sizes of {right} {} must be multiples of {tile}",
            list(right.shape())
        );
        return right.reject(
            Code::ShapeMismatch,
            message,
            format!("{right} has shape {}", list(right.shape())),
        );
    }
    Ok(())
}

fn int_mm(call: &Call<'_>) -> Outcome<TensorType> {
    let (left, right) = (
        call.tensor("self")?.typed(BYTE)?,
        call.tensor("mat2")?.typed(I8)?,
    );
    let result = product(left, right, DType::I32)?;
    tiled(right, 8)?;
    Ok(result)
}

/// The weight has a row and a scale for each output, as in `linear`.
fn int8_weight_mm(call: &Call<'_>) -> Outcome<TensorType> {
    let (input, weight) = (
        call.tensor("self")?.typed(Dtypes::UP_TO_F32)?,
        call.tensor("mat2")?.typed(I8)?,
    );
    let ([rows, _], [outputs, _]) = (input.dims()?, weight.dims()?);
    same_size(
        (input, 1),
        (weight, 1),
        "the weight must have a column for each feature of the input",
    )?;
    let scales = call
        .tensor("scales")?
        .shaped(&[outputs], format_args!("the rows of {weight}"))?;
    if input.is_on_cpu() {
        same_dtype(input, &[scales])?;
        weight.packed()?;
    }
    Ok(TensorType::contiguous(
        input.dtype,
        &[rows, outputs],
        same_device([input, weight, scales])?,
    ))
}

fn scaled_product(call: &Call<'_>) -> Outcome<TensorType> {
    let (left, right) = (
        call.tensor("self")?.typed(SCALED)?,
        call.tensor("mat2")?.typed(SCALED)?,
    );
    if call
        .option::<List<i64>>("contraction_dim")?
        .is_some_and(|dims| !dims.is_empty())
    {
        return Err(Stop::Unknown);
    }
    let result = product(left, right, call.option("out_dtype")?.unwrap_or(left.dtype))?;
    tiled(right, 16)?;
    if let Some(bias) = call
        .optional::<&TensorType>("bias")?
        .filter(|bias| bias.numel().differs(result.shape[1]))
    {
        bias.shaped(&result.shape[1..], format_args!("the columns of {right}"))?;
    }
    Ok(result)
}

/// Up to PyTorch 2.4, a scaled product also gives its largest magnitude.
fn with_maximum(product: TensorType) -> Value {
    let maximum = product.new_contiguous(&[]).with_dtype(DType::F32);
    Value::tuple([product, maximum])
}

/// Scales for blocks come in layouts that depend on the GPU, so only those of the CPU are checked.
fn scaled_mm(call: &Call<'_>) -> Outcome<TensorType> {
    let result = scaled_product(call)?;
    // Up to PyTorch 2.4 the scales are keywords, which also fit today's signature.
    if call.is_keyword("scale_a") {
        call.may_also_give(with_maximum(result.clone()));
    }
    for (name, axis) in [("scale_a", 0), ("scale_b", 1)] {
        let scale = call
            .tensor(name)?
            .typed(Dtypes::FLOAT)?
            .typed_on_cpu(SCALE)?;
        if result.is_on_cpu() && scale.dtype == DType::F32 && scale.numel().differs(1) {
            scale.shaped(
                &scale.with(&result).shape_with(1 - axis, Dim::ONE),
                "the rows or columns that it scales",
            )?;
        }
    }
    Ok(result)
}
