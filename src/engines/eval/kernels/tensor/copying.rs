//! Copies, conversions, and copies of which one view is replaced.

use crate::engines::eval::array::row_major;
use crate::engines::eval::kernels::call::wrapped;
use crate::engines::eval::kernels::prelude::*;

kernels! {
    "clone" | "prims.clone" | "_to_copy" | "to" | "type_as" | "contiguous" | "lift_fresh_copy" | "_lazy_clone"
        | "prims.convert_element_type" | "prims.device_put" | "prims.copy_strided" | "prims.inductor_force_stride_order"
        | "reshape" | "reshape_as" | "flatten" | "ravel" | "prims.reshape" | "prims.collapse" | "view_copy.default"
        | "conj_physical" | "_conj_physical" | "prims.conj_physical" | "pin_memory" | "_pin_memory" =>
        |call| call.tensor(0),
    "copy_" | "prims.copy_to" => |call| call.tensor(1),
    "copy" => |call| replaced(call, call.tensor(0), "alias.default", &[], call.tensor(1)),
    "resize_" | "resize_as_" => |call| call.tensor(0).resized(&call.shape(), &row_major(&call.shape())),
    "prims.resize.default" => |call| call.tensor(0).resized(&call.sizes("shape"), &row_major(&call.sizes("shape"))),
    "slice_scatter" => |call| scatter(call, "slice.Tensor"),
    "select_scatter" => |call| scatter(call, "select.int"),
    "diagonal_scatter" => |call| scatter(call, "diagonal.default"),
    "as_strided_scatter" | "prims.as_strided_scatter" => |call| scatter(call, "as_strided.default"),
    "slice_backward" => |call| among_zeros(call, "slice.Tensor", 2),
    "select_backward" => |call| among_zeros(call, "select.int", 2),
    "diagonal_backward" => |call| among_zeros(call, "diagonal.default", 2),
    "diag_embed" => |call| among_zeros(call, "diagonal.default", 1),
    "diag" | "diagflat" => diag,
    "fill_diagonal_" => fill_diagonal,
    "unfold_backward" => unfold_backward,
    "tril" => |call| triangle(call, Array::le),
    "triu" => |call| triangle(call, Array::ge),
    "flip" | "prims.rev" => |call| flip(&call.tensor(0), &call.ints("dims")),
    "flipud" => |call| flip(&call.tensor(0), &[0]),
    "fliplr" => |call| flip(&call.tensor(0), &[1]),
    "rot90" => rot90,
    "roll" => roll,
    "fft_fftshift" => |call| fft_shift(call, 1),
    "fft_ifftshift" => |call| fft_shift(call, -1),
}

/// A copy of `base`, in which `values` are written to the view that an operator gives.
fn replaced(
    call: &Call<'_>,
    base: Array,
    view: &str,
    arguments: &[Datum],
    values: Array,
) -> Fallible<Array> {
    let repeats = base
        .shape
        .iter()
        .zip(&base.strides)
        .any(|(&size, &stride)| size > 1 && stride == 0);
    let copy = if repeats { call.blank() } else { base.copy() };
    if repeats {
        copy.write(&base);
    }
    let target = call.call(view, &[&[copy.clone().into()], arguments].concat())?;
    target.for_each_array(&mut |target| target.write(&values));
    Ok(copy)
}

fn scatter(call: &Call<'_>, view: &str) -> Fallible<Array> {
    replaced(
        call,
        call.tensor(0),
        view,
        &call.arguments[2..],
        call.tensor(1),
    )
}

/// The arguments from `first` on are the view's.
fn among_zeros(call: &Call<'_>, view: &str, first: usize) -> Fallible<Array> {
    let zeros =
        Array::full(0.0, call.dtype(), &call.shape()).laid_out(&row_major(&call.shape()), 0);
    replaced(call, zeros, view, &call.arguments[first..], call.tensor(0))
}

fn diag(call: &Call<'_>) -> Fallible<Datum> {
    match call.tensor(0) {
        matrix if call.shape().len() == 1 => {
            call.call("diagonal.default", &[matrix.into(), call.get(1).clone()])
        }
        vector => call.call(
            "diag_embed.default",
            &[vector.flat().into(), call.get(1).clone()],
        ),
    }
}

fn fill_diagonal(call: &Call<'_>) -> Array {
    let x = call.tensor(0);
    let place = |axis: usize| Array::iota(x.shape[axis]).along(axis, x.rank());
    // A tall matrix that wraps starts its diagonal again after one free row.
    let first = if call.flag("wrap") && x.rank() == 2 {
        place(0).zip_integers((x.shape[1] + 1) as f64, |a, b| a % b)
    } else {
        place(0)
    };
    let on_diagonal = (1..x.rank()).fold(Array::number(1.0, DType::Bool), |all, axis| {
        all & first.eq(place(axis))
    });
    x.unless(on_diagonal, call.tensor("fill_value").to(x.dtype))
}

fn unfold_backward(call: &Call<'_>) -> Fallible<Array> {
    let zeros = Array::blank(call.dtype(), &call.shape(), &row_major(&call.shape()), 0);
    let windows = call.call(
        "unfold.default",
        &[&[zeros.clone().into()], &call.arguments[2..]].concat(),
    )?;
    let windows = windows.to_array().unwrap_or(zeros.clone());
    let gradient = call.tensor(0);
    let mut sizes = gradient.shape.iter().rev().zip(windows.shape.iter().rev());
    if gradient.rank() > windows.rank() || sizes.any(|(own, wanted)| *own != 1 && own != wanted) {
        return Fault::raise("the gradient must have the shape of the windows");
    }
    Ok(zeros.scattered(
        &Array::addresses(&windows.shape, &windows.strides, 0),
        &gradient,
        Some(Fold::Sum),
    ))
}

fn triangle(call: &Call<'_>, keeps: fn(&Array, Array) -> Array) -> Array {
    let x = call.tensor(0);
    let distance =
        Array::iota(x.shape[x.rank() - 1]) - Array::iota(x.shape[x.rank() - 2]).unsqueeze(1);
    keeps(&distance, call.tensor("diagonal")).choose(x, 0.0)
}

fn flip(x: &Array, axes: &[i64]) -> Array {
    x.at_least_1d().flip(&Vec::from_iter(
        axes.iter().map(|&axis| wrapped(axis, x.rank())),
    ))
}

fn rot90(call: &Call<'_>) -> Array {
    let (x, axes) = (call.tensor(0), call.ints("dims"));
    let mut swapped = x.axes();
    swapped.swap(wrapped(axes[0], x.rank()), wrapped(axes[1], x.rank()));
    match call.int("k").rem_euclid(4) {
        0 => x,
        1 => flip(&x, &axes[1..]).permute(&swapped),
        2 => flip(&x, &axes),
        _ => flip(&x, &axes[..1]).permute(&swapped),
    }
}

fn rolled(x: Array, axis: usize, shift: i64) -> Array {
    let size = x.shape[axis];
    let shift = shift.rem_euclid(size.max(1) as i64) as usize;
    Array::concat(
        &[
            x.narrow(axis, size - shift, shift),
            x.narrow(axis, 0, size - shift),
        ],
        axis,
    )
}

fn roll(call: &Call<'_>) -> Array {
    let (x, shifts, axes) = (
        call.tensor(0).at_least_1d(),
        call.ints("shifts"),
        call.ints("dims"),
    );
    if axes.is_empty() {
        return rolled(x.flat(), 0, shifts[0]);
    }
    axes.iter().zip(shifts).fold(x, |x, (&axis, shift)| {
        rolled(x.clone(), wrapped(axis, x.rank()), shift)
    })
}

fn fft_shift(call: &Call<'_>, direction: i64) -> Array {
    let x = call.tensor(0);
    call.axes("dim", &x).into_iter().fold(x, |x, axis| {
        rolled(x.clone(), axis, direction * (x.shape[axis] / 2) as i64)
    })
}
