//! `quantized_decomposed`, in which a quantized tensor is a plain one beside its scales and zero points.

use crate::ops::rules::elementwise::elementwise;
use crate::ops::rules::prelude::*;

rules! {
    "quantized_decomposed.quantize_per_tensor.*" => |call| per_tensor(call, quantized(call, Dtypes::UP_TO_F32)?),
    "quantized_decomposed.dequantize_per_tensor.*" => |call| per_tensor(call, restored(call)?.floating()),
    "quantized_decomposed.quantize_per_channel.default" => |call| per_channel(call, quantized(call, Dtypes::UP_TO_F32)?),
    "quantized_decomposed.dequantize_per_channel.default" => |call| per_channel(call, restored(call)?),
    "quantized_decomposed.quantize_per_token.default" => |call| per_token(call, quantized(call, Dtypes::REAL)?),
    "quantized_decomposed.dequantize_per_token.default" => |call| per_token(call, *call.get("output_dtype")?),
    "quantized_decomposed.quantize_per_channel_group.default" => |call| per_group(call, *call.get("dtype")?),
    "quantized_decomposed.dequantize_per_channel_group.default" => |call| per_group(call, *call.get("output_dtype")?),
    "quantized_decomposed.choose_qparams.tensor" | "quantized_decomposed.choose_qparams_symmetric.tensor"
        => |call| Ok(parameters(call.tensor("input")?.typed(Dtypes::UP_TO_F32)?, &[Dim::ONE])),
    "quantized_decomposed.choose_qparams_per_token_asymmetric.default"
        | "quantized_decomposed._choose_qparams_per_token_asymmetric_impl.default" => token_parameters,
}

const STORED: Dtypes = Dtypes {
    contains: |dtype| {
        matches!(
            dtype,
            DType::U8
                | DType::I8
                | DType::U16
                | DType::I16
                | DType::I32
                | DType::F8E4M3Fn
                | DType::F8E5M2
        )
    },
    description: "u8, i8, u16, i16, i32, f8e4m3fn or f8e5m2",
};

/// The dtype to quantize to, which must hold the whole range.
fn quantized(call: &Call<'_>, inputs: Dtypes) -> Outcome<DType> {
    call.tensor("input")?.typed(inputs)?;
    let dtype = call.get::<DType>("dtype")?;
    convertible(
        call,
        &["quant_min", "quant_max"],
        dtype.leads_to(*dtype, STORED)?,
    )?;
    if matches!(*dtype, DType::U8 | DType::U16) {
        not_negative(call, "quant_min")?;
    }
    Ok(*dtype)
}

/// The dtype to dequantize to. `dtype` repeats that of the input.
fn restored(call: &Call<'_>) -> Outcome<DType> {
    let (input, stated) = (
        call.tensor("input")?.typed(STORED)?,
        call.get::<DType>("dtype")?,
    );
    if *stated != input.dtype {
        return stated.invalid(
            format_args!("be {}, the dtype of {input}", input.dtype),
            *stated,
        );
    }
    Ok(call.option("out_dtype")?.unwrap_or(DType::F32))
}

fn per_tensor(call: &Call<'_>, dtype: DType) -> Outcome<TensorType> {
    for parameter in ["scale", "zero_point", "quant_min", "quant_max"]
        .into_iter()
        .filter_map(|name| call.tensor(name).ok())
    {
        holding(
            parameter.typed(Dtypes::REAL)?,
            Dim::ONE,
            "parameters for a whole tensor",
        )?;
    }
    let input = call.tensor("input")?;
    Ok(elementwise(&[input], input.dtype)?.with_dtype(dtype))
}

/// The channels are swapped to the front, where they meet their parameters, and back again.
fn per_channel(call: &Call<'_>, dtype: DType) -> Outcome<TensorType> {
    let input = call.tensor("input")?.ranked(1..)?;
    let axis = input.axis(call.int("axis")?)?;
    let scales = call.tensor("scales")?.ranked(1..)?;
    let column: Dims = (0..input.rank())
        .map(|other| {
            if other == 0 {
                scales.shape[0]
            } else {
                Dim::ONE
            }
        })
        .collect();
    for parameter in present(call, &["scales", "zero_points"])? {
        holding(parameter, scales.shape[0], "scales")?;
    }
    if input.shape[axis].differs(1) && scales.shape[0].differs(1) {
        same_size((input, axis), (scales, 0), "each channel needs one scale")?;
    }
    // A half-precision input is widened first.
    let read = if input.dtype.is_float() && input.dtype != DType::F32 {
        input.new_like()
    } else {
        input.value.clone()
    };
    let operands = [read.transposed(0, axis), scales.new_contiguous(&column)];
    let result = elementwise(
        &[input.with(&operands[0]), scales.with(&operands[1])],
        input.dtype,
    )?;
    Ok(result.transposed(0, axis).with_dtype(dtype))
}

fn per_token(call: &Call<'_>, dtype: DType) -> Outcome<TensorType> {
    elementwise(&present(call, &["input", "scales", "zero_points"])?, dtype)
}

/// Each row is cut into groups of `group_size`, unless it is shorter and has one scale.
fn per_group(call: &Call<'_>, dtype: DType) -> Outcome<TensorType> {
    let (input, size) = (
        call.tensor("input")?.ranked(2..=2)?,
        call.size("group_size")?,
    );
    if size.no_less_than(2)?.greater_than(input.shape[1]).is_no() {
        let groups = divided(input, 1, *size, &size)? * input.shape[0];
        for parameter in present(call, &["scales", "zero_points"])?
            .into_iter()
            .filter(|x| x.numel().differs(1))
        {
            holding(parameter, groups, "groups")?;
        }
    }
    Ok(input
        .new_in(
            input.shape(),
            input
                .is_contiguous()
                .is_yes()
                .then_some(MemoryFormat::Contiguous),
        )
        .with_dtype(dtype))
}

/// Scales and zero points of this shape.
fn parameters(input: Tensor<'_>, shape: &[Dim]) -> Value {
    Value::tuple(
        [DType::F64, DType::I64].map(|dtype| TensorType::contiguous(dtype, shape, input.device)),
    )
}

fn token_parameters(call: &Call<'_>) -> Outcome<Value> {
    let input = call.tensor("input")?.typed(Dtypes::REAL_NUMERIC)?;
    let last = input.rank().saturating_sub(1);
    Ok(parameters(
        input,
        &input
            .filled_along([last], "a token needs an element")?
            .shape_with(last, Dim::ONE),
    ))
}
