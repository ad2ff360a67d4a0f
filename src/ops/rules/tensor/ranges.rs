//! Tensors whose elements follow a formula: ranges, windows and the positions in a triangle.

use super::factory::{create, of_dtype};
use crate::ops::rules::prelude::*;

rules! {
    "aten.arange.default" | "aten.arange.start" | "aten.arange.start_step" => arange,
    "prims.iota.default" => iota,
    "aten.linspace.default" | "aten.linspace.Tensor_Tensor" | "aten.linspace.Tensor_Scalar"
        | "aten.linspace.Scalar_Tensor" | "aten.logspace.default" | "aten.logspace.Tensor_Tensor"
        | "aten.logspace.Tensor_Scalar" | "aten.logspace.Scalar_Tensor" => linspace,
    "aten.tril_indices.default" => |call| triangle_indices(call, true),
    "aten.triu_indices.default" => |call| triangle_indices(call, false),
    "aten.bartlett_window.default" | "aten.bartlett_window.periodic" | "aten.blackman_window.default"
        | "aten.blackman_window.periodic" | "aten.hann_window.default" | "aten.hann_window.periodic"
        | "aten.hamming_window.default" | "aten.hamming_window.periodic" | "aten.hamming_window.periodic_alpha"
        | "aten.hamming_window.periodic_alpha_beta" | "aten.kaiser_window.default" | "aten.kaiser_window.periodic"
        | "aten.kaiser_window.beta" => window,

    facts {
        "aten.bartlett_window" | "aten.blackman_window" | "aten.hamming_window" | "aten.hann_window"
            | "aten.kaiser_window" => Fact::Kernel(KernelFact::OutMayBe(OutKind::Window)),
        "aten.arange" | "aten.tril_indices" | "aten.triu_indices"
            => Fact::Kernel(KernelFact::OutMayBe(OutKind::RealNumeric)),
        "aten.linspace" | "aten.logspace" => Fact::Kernel(KernelFact::OutMayBe(OutKind::Any)),
        "aten.arange" | "aten.linspace" | "aten.logspace"
            => Fact::Kernel(KernelFact::FillsAnyShape),
    }
}

fn arange(call: &Call<'_>) -> Outcome<TensorType> {
    let end = call.number("end")?;
    let or = |name, default| {
        Ok::<_, Stop>(
            call.optional(name)?
                .unwrap_or(end.with(Number::Int(default))),
        )
    };
    let bounds = [or("start", Dim::ZERO)?, end, or("step", Dim::ONE)?];
    let [start, _, step] = bounds;
    of_dtype(call, Dtypes::REAL_NUMERIC)?;
    if let Some(bound) = bounds
        .iter()
        .find(|bound| bound.real().is_some_and(|value| !value.is_finite()))
    {
        return bound.invalid("be finite", **bound);
    }
    let default = if bounds.iter().all(|bound| bound.dtype().is_integral()) {
        DType::I64
    } else {
        DType::F32
    };
    if step.real() == Some(0.0) {
        return step.invalid("not be 0", *step);
    }
    let (backwards, length) = match bounds.map(|bound| (*bound, bound.real())) {
        [
            (Number::Int(start), _),
            (Number::Int(end), _),
            (Number::Int(step), _),
        ] => {
            let (span, step) = match step.less_than(0).known() {
                Some(true) => (start - end, -step),
                Some(false) => (end - start, step),
                None => (Dim::UNKNOWN, Dim::ONE),
            };
            (
                span.less_than(0).is_yes(),
                if span.is_known() {
                    span.ceil_div(step)
                } else {
                    Dim::UNKNOWN
                },
            )
        }
        [(_, Some(start)), (_, Some(end)), (_, Some(step))] => {
            let steps = (end - start) / step;
            (steps < 0.0, Dim::from(steps.ceil() as i64))
        }
        _ => (false, Dim::UNKNOWN),
    };
    if backwards {
        return end.invalid(
            format_args!("be reachable from {} in steps of {}", *start, *step),
            *end,
        );
    }
    create(call, &[length], default)
}

fn iota(call: &Call<'_>) -> Outcome<TensorType> {
    let (length, step, dtype) = (
        call.size("length")?.no_less_than(0)?,
        call.size("step")?,
        call.get::<DType>("dtype")?,
    );
    if step.is(0) {
        return step.invalid("not be 0", 0);
    }
    create(call, &[length], dtype.leads_to(*dtype, Dtypes::INTEGER)?)
}

fn linspace(call: &Call<'_>) -> Outcome<TensorType> {
    let steps = call.size("steps")?.no_less_than(0)?;
    let ends = [
        call.tensor("start")?.ranked(0..=0)?,
        call.tensor("end")?.ranked(0..=0)?,
    ];
    let complex = ends.iter().any(|end| end.dtype.is_complex());
    if complex {
        of_dtype(call, Dtypes::COMPLEX)?;
    } else if steps.greater_than(1).is_yes() {
        of_dtype(call, Dtypes::NUMERIC)?;
    }
    create(
        call,
        &[steps],
        if complex { DType::C64 } else { DType::F32 },
    )
}

fn triangle_indices(call: &Call<'_>, lower: bool) -> Outcome<TensorType> {
    let (rows, columns) = (
        call.size("row")?.no_less_than(0)?,
        call.size("col")?.no_less_than(0)?,
    );
    of_dtype(call, Dtypes::REAL_NUMERIC)?;
    // The upper triangle is the lower one of the transpose.
    let offset = *call.size("offset")?;
    let (rows, columns, offset) = if lower {
        (rows, columns, offset)
    } else {
        (columns, rows, -offset)
    };
    let offset = offset.min(columns).max(-rows);
    // A triangle that starts at the left edge, less what of it lies above and to the right of the matrix.
    let triangle = |side: Dim| (side.max(0) * (side.max(0) + 1)).floor_div(2);
    let number = triangle(rows + offset) - triangle(offset) - triangle(rows + offset - columns);
    create(
        call,
        &[
            2.into(),
            if number.is_known() {
                number
            } else {
                Dim::UNKNOWN
            },
        ],
        DType::I64,
    )
}

fn window(call: &Call<'_>) -> Outcome<TensorType> {
    let length = call.size("window_length")?.no_less_than(0)?;
    of_dtype(
        call,
        if length.greater_than(1).is_yes() {
            Dtypes::FLOAT
        } else {
            Dtypes::INEXACT
        },
    )?;
    create(call, &[length], DType::F32)
}
