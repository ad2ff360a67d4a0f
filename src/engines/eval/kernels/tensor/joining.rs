//! Joining, repeating and padding.

use crate::engines::eval::array::{fastest_first, packed};
use crate::engines::eval::kernels::call::wrapped;
use crate::engines::eval::kernels::prelude::*;

kernels! {
    "cat" | "concat" | "concatenate" | "prims.cat" => |call| join(call, call.int("dim"), |piece| piece),
    "stack" | "_stack" => |call| join(call, call.int("dim"), |piece| piece.unsqueeze(wrapped(call.int("dim"), piece.rank() + 1))),
    "hstack" => |call| join(call, (call.shape().len() > 1).into(), |piece| piece.at_least_1d()),
    "vstack" | "row_stack" => |call| join(call, 0, matrix),
    "dstack" => |call| join(call, 2, |piece| if piece.rank() < 3 { matrix(piece).unsqueeze(2) } else { piece }),
    "column_stack" => |call| join(call, 1, |piece| if piece.rank() < 2 { piece.flat().unsqueeze(1) } else { piece }),
    "_chunk_cat" => chunk_cat,
    "block_diag" => block_diag,
    "repeat" | "tile" => repeat,
    "constant_pad_nd" => |call| pad(call, &call.tensor("value")),
    "pad" => any_pad,
    "reflection_pad1d" | "reflection_pad2d" | "reflection_pad3d" => |call| extend(call, reflect),
    "replication_pad1d" | "replication_pad2d" | "replication_pad3d" => |call| extend(call, replicate),
    "reflection_pad1d_backward" | "reflection_pad2d_backward" | "reflection_pad3d_backward" => |call| fold_back(call, reflect),
    "replication_pad1d_backward" | "replication_pad2d_backward" | "replication_pad3d_backward" =>
        |call| fold_back(call, replicate),
}

fn join(call: &Call<'_>, axis: i64, prepare: impl Fn(Array) -> Array) -> Array {
    let whole = call.blank();
    whole.write_pieces(
        &Vec::from_iter(call.tensors(0).into_iter().map(prepare)),
        wrapped(axis, whole.rank()),
    );
    whole
}

fn matrix(piece: Array) -> Array {
    if piece.rank() < 2 {
        piece.flat().unsqueeze(0)
    } else {
        piece
    }
}

fn chunk_cat(call: &Call<'_>) -> Array {
    let (axis, chunks) = (call.shape().len() - 2, call.size("num_chunks"));
    join(call, -1, |piece| {
        let (mut margins, size) = (vec![[0; 2]; piece.rank()], piece.shape[axis]);
        margins[axis][1] = size.next_multiple_of(chunks) - size;
        let piece = padded(&piece, &margins, &Array::integer(0));
        piece.reshape(
            &[
                &piece.shape[..axis],
                &[
                    chunks,
                    piece.shape[axis..].iter().product::<usize>() / chunks,
                ],
            ]
            .concat(),
        )
    })
}

fn block_diag(call: &Call<'_>) -> Array {
    let (whole, mut row, mut column) = (call.blank(), 0, 0);
    for block in call.tensors(0).into_iter().map(matrix) {
        whole
            .narrow(0, row, block.shape[0])
            .narrow(1, column, block.shape[1])
            .write(&block);
        (row, column) = (row + block.shape[0], column + block.shape[1]);
    }
    whole
}

/// Each axis gets another before it, along which the elements repeat.
fn repeat(call: &Call<'_>) -> Array {
    let (x, shape) = (call.tensor(0), call.shape());
    let x = (x.rank()..shape.len()).fold(x, |x, _| x.unsqueeze(0));
    let axes = || {
        (0..shape.len()).map(|axis| {
            (
                shape[axis] / x.shape[axis].max(1),
                x.shape[axis],
                x.strides[axis],
            )
        })
    };
    let sizes: Sizes = axes().flat_map(|(times, size, _)| [times, size]).collect();
    x.view(
        &sizes,
        &axes()
            .flat_map(|(_, _, stride)| [0, stride])
            .collect::<Sizes>(),
        x.offset,
    )
}

/// `x` with margins of `value` before and after each of its last axes. Its axes keep their order in memory.
pub(crate) fn padded(x: &Array, margins: &[[usize; 2]], value: &Array) -> Array {
    if margins.iter().all(|&margin| margin == [0, 0]) {
        return x.clone();
    }
    let (mut shape, first) = (x.shape.clone(), x.rank() - margins.len());
    shape[first..]
        .iter_mut()
        .zip(margins)
        .for_each(|(size, [before, after])| *size += before + after);
    let whole = Array::blank(
        x.dtype,
        &shape,
        &packed(&shape, fastest_first(&x.strides)),
        0,
    );
    fill_around(&whole, x, margins, value);
    whole
}

fn fill_around(whole: &Array, x: &Array, margins: &[[usize; 2]], value: &Array) {
    let (mut inner, is_zero) = (
        whole.clone(),
        value
            .parts()
            .iter()
            .all(|part| part.item::<f64>().to_bits() == 0),
    );
    for (axis, &[before, after]) in (x.rank() - margins.len()..).zip(margins) {
        if !is_zero {
            inner.narrow(axis, 0, before).write(value);
            inner
                .narrow(axis, before + x.shape[axis], after)
                .write(value);
        }
        inner = inner.narrow(axis, before, x.shape[axis]);
    }
    inner.write(x);
}

/// From the last axis back: each padded axis, and what is added before it and after it.
fn margins(call: &Call<'_>, rank: usize) -> Vec<(usize, i64, i64)> {
    (0..rank)
        .rev()
        .zip(call.ints("pad|padding").chunks_exact(2))
        .map(|(axis, pair)| (axis, pair[0], pair[1]))
        .collect()
}

/// A negative margin cuts.
fn pad(call: &Call<'_>, value: &Array) -> Array {
    let (mut x, whole) = (call.tensor(0), call.blank());
    let mut added = vec![[0; 2]; x.rank()];
    for (axis, before, after) in margins(call, x.rank()) {
        let [front, back] = [before, after].map(|margin| margin.min(0).unsigned_abs() as usize);
        x = x.narrow(
            axis,
            front.min(x.shape[axis]),
            x.shape[axis].saturating_sub(front + back),
        );
        let before = (before.max(0) as usize).min(whole.shape[axis] - x.shape[axis]);
        added[axis] = [before, whole.shape[axis] - x.shape[axis] - before];
    }
    fill_around(&whole, &x, &added, value);
    whole
}

fn any_pad(call: &Call<'_>) -> Array {
    match call.text("mode") {
        "reflect" => extend(call, reflect),
        "replicate" => extend(call, replicate),
        "circular" => extend(call, i64::rem_euclid),
        _ => pad(call, &call.maybe("value").unwrap_or(Array::integer(0))),
    }
}

/// Where a position outside of `0..size` takes its value from.
type Border = fn(i64, i64) -> i64;

fn reflect(position: i64, size: i64) -> i64 {
    replicate(size - 1 - (size - 1 - position.abs()).abs(), size)
}

fn replicate(position: i64, size: i64) -> i64 {
    position.min(size - 1).max(0)
}

fn sources(border: Border, size: usize, before: i64, after: i64) -> Array {
    Array::vector(
        (-before..size as i64 + after).map(|position| border(position, size.max(1) as i64)),
    )
}

fn extend(call: &Call<'_>, border: Border) -> Array {
    let x = call.tensor(0);
    margins(call, x.rank())
        .into_iter()
        .fold(x, |x, (axis, before, after)| {
            x.take(axis, &sources(border, x.shape[axis], before, after))
        })
}

fn fold_back(call: &Call<'_>, border: Border) -> Array {
    let shape = call.shape();
    margins(call, shape.len()).into_iter().fold(
        call.operand(0),
        |gradient, (axis, before, after)| {
            gradient.summed_into(
                axis,
                &sources(border, shape[axis], before, after),
                shape[axis],
            )
        },
    )
}
