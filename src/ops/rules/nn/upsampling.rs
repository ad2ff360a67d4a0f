//! Interpolation to another size, and its gradients. Operands are `[batch, channels, ...]`.

use super::image::{in_format_of, resized};
use crate::ops::rules::prelude::*;

rules! {
    "aten.upsample_nearest1d.default"
        | "aten._upsample_nearest_exact1d.default" => |call| forward(call, 1, PIXELS),
    "aten.upsample_linear1d.default" => |call| forward(call, 1, Dtypes::FLOAT),
    "aten.upsample_nearest2d.default"
        | "aten._upsample_nearest_exact2d.default"
        | "aten.upsample_bilinear2d.default"
        | "aten.upsample_bicubic2d.default" => |call| forward(call, 2, PIXELS),
    "aten._upsample_bilinear2d_aa.default"
        | "aten._upsample_bicubic2d_aa.default"
        | "aten._upsample_lanczos2d_aa.default" => |call| antialiased(call, forward(call, 2, PIXELS)?),
    "aten.upsample_nearest3d.default"
        | "aten._upsample_nearest_exact3d.default" => |call| forward(call, 3, PIXELS),
    "aten.upsample_trilinear3d.default" => |call| forward(call, 3, Dtypes::FLOAT),
    "aten.upsample_nearest1d.vec"
        | "aten._upsample_nearest_exact1d.vec" => |call| scaled(call, 1, PIXELS),
    "aten.upsample_linear1d.vec" => |call| scaled(call, 1, Dtypes::FLOAT),
    "aten.upsample_nearest2d.vec"
        | "aten._upsample_nearest_exact2d.vec"
        | "aten.upsample_bilinear2d.vec"
        | "aten.upsample_bicubic2d.vec" => |call| scaled(call, 2, PIXELS),
    "aten._upsample_bilinear2d_aa.vec"
        | "aten._upsample_bicubic2d_aa.vec"
        | "aten._upsample_lanczos2d_aa.vec" => |call| antialiased(call, scaled(call, 2, PIXELS)?),
    "aten.upsample_nearest3d.vec"
        | "aten._upsample_nearest_exact3d.vec" => |call| scaled(call, 3, PIXELS),
    "aten.upsample_trilinear3d.vec" => |call| scaled(call, 3, Dtypes::FLOAT),
    "aten.upsample_nearest1d_backward.default"
        | "aten._upsample_nearest_exact1d_backward.default"
        | "aten.upsample_linear1d_backward.default" => |call| backward(call, 1),
    "aten.upsample_nearest2d_backward.default"
        | "aten._upsample_nearest_exact2d_backward.default"
        | "aten.upsample_bilinear2d_backward.default" => |call| backward(call, 2),
    "aten.upsample_bicubic2d_backward.default" => |call| contiguous_backward(call, 2),
    "aten._upsample_bilinear2d_aa_backward.default" => |call| antialiased(call, backward(call, 2)?),
    "aten._upsample_bicubic2d_aa_backward.default"
        | "aten._upsample_lanczos2d_aa_backward.default" => |call| antialiased(call, contiguous_backward(call, 2)?),
    "aten.upsample_nearest3d_backward.default"
        | "aten._upsample_nearest_exact3d_backward.default" => |call| contiguous_backward(call, 3),
    "aten.upsample_trilinear3d_backward.default" => |call| backward(call, 3),

    facts {
        "aten._upsample_bicubic2d_aa" | "aten._upsample_bilinear2d_aa"
            | "aten._upsample_nearest_exact1d" | "aten._upsample_nearest_exact2d"
            | "aten._upsample_nearest_exact3d" | "aten.upsample_bicubic2d"
            | "aten.upsample_bilinear2d" | "aten.upsample_linear1d" | "aten.upsample_nearest1d"
            | "aten.upsample_nearest2d" | "aten.upsample_nearest3d" | "aten.upsample_trilinear3d"
            => Fact::Autocast(AutocastFact::On(AutocastList::Gpu, Precision::Full)),
        "aten._upsample_bicubic2d_aa" | "aten._upsample_bilinear2d_aa"
            | "aten._upsample_nearest_exact1d" | "aten._upsample_nearest_exact2d"
            | "aten._upsample_nearest_exact3d" | "aten.upsample_bicubic2d"
            | "aten.upsample_bilinear2d" | "aten.upsample_linear1d" | "aten.upsample_nearest1d"
            | "aten.upsample_nearest2d" | "aten.upsample_nearest3d" | "aten.upsample_trilinear3d"
            => Fact::Autocast(AutocastFact::NotAlways(AutocastList::Gpu)),
        "aten.upsample_bicubic2d" | "aten.upsample_bilinear2d" | "aten.upsample_linear1d"
            | "aten.upsample_nearest1d" | "aten.upsample_nearest2d" | "aten.upsample_nearest3d"
            | "aten.upsample_trilinear3d" | "aten._upsample_bicubic2d_aa"
            | "aten._upsample_bilinear2d_aa" | "aten._upsample_nearest_exact1d"
            | "aten._upsample_nearest_exact2d" | "aten._upsample_nearest_exact3d"
            => Fact::Cost(CostFact::Holds(Intermediates::Nothing)),
    }
}

const PIXELS: Dtypes = Dtypes {
    contains: |dtype| dtype.is_float() || dtype == DType::U8,
    description: "floating-point or u8",
};

fn interpolated(
    input: Tensor<'_>,
    sizes: Given<'_, Dims>,
    spatial: usize,
    allowed: Dtypes,
) -> Outcome<TensorType> {
    input
        .ranked(spatial + 2..=spatial + 2)?
        .filled_along(1..spatial + 2, "only the batch may be empty")?;
    let result = in_format_of(
        input,
        &resized(input, &sizes.with_length(spatial)?.each_at_least(1)?),
        spatial,
    );
    input.typed_unless_empty(&result, allowed)?;
    Ok(result)
}

fn forward(call: &Call<'_>, spatial: usize, allowed: Dtypes) -> Outcome<TensorType> {
    interpolated(
        call.tensor("self")?,
        call.sizes("output_size")?,
        spatial,
        allowed,
    )
}

/// The overloads that take either sizes or factors.
fn scaled(call: &Call<'_>, spatial: usize, allowed: Dtypes) -> Outcome<TensorType> {
    let input = call.tensor("input")?.ranked(spatial + 2..=spatial + 2)?;
    let sizes = match (
        call.optional::<Dims>("output_size")?,
        call.optional::<List<f64>>("scale_factors")?,
    ) {
        (Some(sizes), None) => sizes,
        (None, Some(factors)) => {
            let sizes: Dims = input.shape[2..]
                .iter()
                .zip(factors.iter())
                .map(|(&size, &by)| times(size, by))
                .collect();
            if factors.len() != spatial || sizes.iter().any(|size| size.less_than(1).is_yes()) {
                let requirement = format_args!(
                    "have {} and leave some of {input} {}",
                    count(spatial, "item"),
                    list(input.shape())
                );
                return factors.invalid(requirement, list(&factors));
            }
            factors.with(sizes)
        }
        _ => {
            let message = "exactly one of `output_size` and `scale_factors` must be given".into();
            return call.reject(Code::InvalidValue, message, "this needs one of them");
        }
    };
    interpolated(input, sizes, spatial, allowed)
}

/// The CPU cannot antialias in half precision, though it copies an image that keeps its size.
fn antialiased(call: &Call<'_>, result: TensorType) -> Outcome<TensorType> {
    let operand = call.at::<Tensor>(0)?;
    if operand.is_on_cpu() && operand.shape != result.shape {
        operand.typed_unless_empty(&result, Dtypes::NOT_HALF)?;
    }
    Ok(result)
}

/// A size times a factor, rounded down. A symbol is scaled only by a short binary fraction, whose products are exact.
fn times(size: Dim, factor: f64) -> Dim {
    let denominator = (0..7)
        .map(|power| 1i64 << power)
        .find(|&by| (factor * by as f64).fract() == 0.0);
    match (size.as_int(), denominator) {
        (Some(size), _) => ((size as f64 * factor) as i64).into(),
        (None, Some(by)) => (size * (factor * by as f64) as i64).floor_div(by),
        (None, None) => Dim::UNKNOWN,
    }
}

fn backward(call: &Call<'_>, spatial: usize) -> Outcome<TensorType> {
    let sizes = call
        .sizes("output_size")?
        .with_length(spatial)?
        .each_at_least(1)?;
    let shape = call.shape("input_size")?.with_length(spatial + 2)?;
    if shape[2..].iter().any(|size| size.is(0)) {
        return shape.invalid("have no spatial size of 0", list(&shape));
    }
    let incoming = call.tensor("grad_output")?.shaped(
        &[&shape[..2], &sizes].concat(),
        "the result of the interpolation",
    )?;
    let result = in_format_of(incoming, &shape, spatial);
    incoming.typed_unless_empty(
        &result,
        if incoming.is_on_cpu() {
            Dtypes::FLOAT
        } else {
            PIXELS
        },
    )?;
    Ok(result)
}

fn contiguous_backward(call: &Call<'_>, spatial: usize) -> Outcome<TensorType> {
    backward(call, spatial).map(|gradient| copied(&gradient))
}
