//! The kernels of Fourier transforms. Their layout tells in which passes they took the dimensions.

use crate::ir::meta::dense_strides;
use crate::ops::rules::prelude::*;

rules! {
    "aten._fft_c2c.default" | "prims.fft_c2c.default" => c2c,
    "aten._fft_r2c.default" | "prims.fft_r2c.default" => r2c,
    "aten._fft_c2r.default" | "prims.fft_c2r.default" => c2r,

    facts {
        "aten._fft_c2c" | "aten._fft_c2r" | "aten._fft_r2c" | "prims.fft_c2c" | "prims.fft_c2r"
            | "prims.fft_r2c" => Fact::Cost(CostFact::Flops(Flops::Uncounted)),
        "aten._fft_c2c" | "aten._fft_c2r" | "aten._fft_r2c"
            => Fact::Kernel(KernelFact::OutMayBe(OutKind::Any)),
        "aten._fft_c2c" | "aten._fft_c2r" | "aten._fft_r2c"
            => Fact::Kernel(KernelFact::ResizesItsOwnWay),
        "aten._fft_c2r" | "prims.fft_c2r" => Fact::Kernel(KernelFact::TrustsOperands),
        "aten._fft_c2c" | "aten._fft_c2r" | "aten._fft_r2c" | "prims.fft_c2c" | "prims.fft_c2r"
            | "prims.fft_r2c" => Fact::Kernel(KernelFact::NeedsElements),
    }
}

/// cuFFT transforms at most this many dimensions in one pass.
const CUFFT_RANK: usize = 3;

#[derive(Clone, Copy, PartialEq)]
enum Library {
    Mkl,
    Cufft,
}

fn c2c(call: &Call<'_>) -> Outcome<TensorType> {
    let input = call.tensor("self")?.typed(Dtypes::COMPLEX)?;
    let axes = input.axes(&call.ints("dim")?)?;
    Ok(if input.rank() == 0 {
        input.new_like()
    } else {
        complex_to_complex(&input, &axes)
    })
}

fn r2c(call: &Call<'_>) -> Outcome<TensorType> {
    let input = call
        .tensor("self")?
        .typed(Dtypes::FLOAT)?
        .typed_on_cpu(Dtypes::LAPACK)?;
    let result = real_to_complex(&input, &some_axes(call, input)?, call.flag("onesided")?)?;
    if input.dtype != DType::BF16 {
        return Ok(result);
    }
    // Every kernel widens bf16. The primitive and the fake tensors of other devices do not.
    call.may_also_give(result.clone());
    Ok(result.with_dtype(DType::C64))
}

fn c2r(call: &Call<'_>) -> Outcome<TensorType> {
    let input = call
        .tensor("self")?
        .typed(Dtypes::COMPLEX)?
        .typed_on_cpu(Dtypes::LAPACK)?;
    let (axes, length) = (some_axes(call, input)?, call.size("last_dim_size")?);
    let (points, given) = (length.no_less_than(1)?, input.size(axes[axes.len() - 1]));
    if input.is_on_cpu()
        && given.differs(points)
        && given.differs(half(points))
        && points.differs(half(given))
    {
        return length.invalid(
            format_args!("be a length that {input}, with {given} frequencies, can stand for"),
            points,
        );
    }
    complex_to_real(&input, &axes, points)
}

/// How many frequencies a real signal of this length has.
pub(super) fn half(length: Dim) -> Dim {
    length.floor_div(Dim::from(2)) + 1
}

fn some_axes(call: &Call<'_>, input: Tensor<'_>) -> Outcome<Axes> {
    let dims = call.ints("dim")?;
    if dims.is_empty() {
        dims.invalid("name a dimension", "[]")
    } else {
        input.ranked(1..)?.axes(&dims)
    }
}

pub(super) fn complex_to_complex(input: &TensorType, axes: &[usize]) -> TensorType {
    if axes.is_empty() {
        return input.new_like();
    }
    let strides = on_device(input, |library| {
        passes(input.clone(), axes, library)?.strides
    });
    TensorType::new(input.dtype, input.shape.clone(), strides, input.device)
}

/// The last of `axes` is the one of which half is redundant.
pub(super) fn real_to_complex(
    input: &TensorType,
    axes: &[usize],
    onesided: bool,
) -> Outcome<TensorType> {
    let (&last, others) = axes.split_last().ok_or(Stop::Unknown)?;
    let mut shape = input.shape.clone();
    if onesided {
        shape[last] = half(shape[last]);
    }
    let strides = on_device(input, |library| match library {
        Library::Mkl => {
            pass(
                input,
                &[&input.axes_by_stride(others.iter().copied())?[..], &[last]].concat(),
                &shape,
            )?
            .strides
        }
        Library::Cufft if fits_one_plan(axes) => pass(input, axes, &shape)?.strides,
        Library::Cufft => passes(pass(input, &[last], &shape)?, others, library)?.strides,
    });
    Ok(TensorType::new(
        input.dtype.complex().ok_or(Stop::Unknown)?,
        shape,
        strides,
        input.device,
    ))
}

/// The last of `axes` gets `length` items.
pub(super) fn complex_to_real(
    input: &TensorType,
    axes: &[usize],
    length: Dim,
) -> Outcome<TensorType> {
    let (&last, others) = axes.split_last().ok_or(Stop::Unknown)?;
    let mut shape = input.shape.clone();
    shape[last] = length;
    let strides = on_device(input, |library| match library {
        // cuFFT may overwrite its input, so it is given a contiguous copy.
        Library::Cufft if fits_one_plan(axes) => pass(&copied(input), axes, &shape)?.strides,
        _ => pass(&passes(input.clone(), others, library)?, &[last], &shape)?.strides,
    });
    Ok(TensorType::new(
        input.dtype.real(),
        shape,
        strides,
        input.device,
    ))
}

/// If no device is stated, only strides that both libraries give are known. Other devices have libraries of their own.
fn on_device(input: &TensorType, strides: impl Fn(Library) -> Option<Dims>) -> Option<Dims> {
    if input.is_on_cuda() {
        return strides(Library::Cufft);
    }
    strides(Library::Mkl).filter(|mkl| {
        input.is_on_cpu()
            || (input.device.is_none() && strides(Library::Cufft).as_ref() == Some(mkl))
    })
}

fn fits_one_plan(axes: &[usize]) -> bool {
    axes.len() <= CUFFT_RANK && !axes.starts_with(&[0, 1])
}

/// Complex passes over `axes`, which start with the innermost ones.
fn passes(mut data: TensorType, axes: &[usize], library: Library) -> Option<TensorType> {
    let at_once = if library == Library::Cufft {
        CUFFT_RANK
    } else {
        axes.len()
    };
    let mut pending = Axes::from_slice(axes);
    while !pending.is_empty() {
        let sorted = data.axes_by_stride(pending.iter().copied())?;
        let (later, now) = sorted.split_at(sorted.len().saturating_sub(at_once));
        data = pass(&data, now, data.shape())?;
        pending = later.into();
    }
    Some(data)
}

/// One pass puts the transformed dimensions innermost, and keeps the order of the others.
fn pass(input: &TensorType, transformed: &[usize], shape: &[Dim]) -> Option<TensorType> {
    // Dimensions with equal strides stay as an in-place partition leaves them.
    let (mut axes, mut placed) = ((0..input.rank()).collect::<Axes>(), 0);
    while placed < axes.len() {
        if transformed.contains(&axes[placed]) {
            axes.swap_remove(placed);
        } else {
            placed += 1;
        }
    }
    let strides = dense_strides(
        shape,
        input
            .axes_by_stride(axes)?
            .iter()
            .chain(transformed)
            .rev()
            .copied(),
    );
    Some(input.viewed(shape.into(), Some(strides)))
}
