//! Distances between rows.

use crate::engines::eval::kernels::elementwise::{power, sign};
use crate::engines::eval::kernels::prelude::*;
use crate::engines::eval::kernels::tensor::{norm, padded};

kernels! {
    "cdist" | "_cdist_forward" | "_euclidean_dist" => |call| lengths(call, &differences(&call.operand(0), &call.operand(1))),
    "pdist" | "_pdist_forward" => |call| {
        // Past two dimensions, PyTorch cuts the elements into more rows of that width, and takes their first pairs.
        let (x, width) = (call.operand(0), call.tensor(0).shape.get(1).map_or(1, |&width| width));
        let x = if x.numel() == 0 { rows(call) } else { x.reshape(&[x.numel() / width, width]) };
        let [first, second] = pairs(x.shape[0], call.shape().iter().product());
        lengths(call, &(x.take(0, &first) - x.take(0, &second)))
    },
    "pairwise_distance" => |call| lengths(call, &(call.operand(0) - call.operand(1) + call.float("eps")).at_least_1d()),
    "cosine_similarity" => |call| {
        let shape = (call.operand(0) + call.operand(1)).at_least_1d().shape;
        let [a, b] = [0, 1].map(|index: usize| call.operand(index).expand(&shape));
        let axes = call.axes("dim", &a);
        let unit = |x: Array| &x / norm(&x, 2.0, &axes).maximum(call.float("eps"));
        (unit(a) * unit(b)).sum(&axes)
    },
    "_cdist_backward" => |call| call.unless_empty(|| {
        let slopes = slopes(call, &differences(&call.operand("x1"), &call.operand("x2")));
        let sums = slopes.sum(&[slopes.rank() - 2]).select(slopes.rank() - 2, 0);
        if sums.numel() == call.shape().iter().product::<usize>() { sums } else { sums.summed_to(&call.shape()) }
    }),
    "_pdist_backward" => |call| {
        let (x, [first, second]) = (rows(call), pairs(call.shape()[0], usize::MAX));
        let slopes = slopes(call, &(x.take(0, &first) - x.take(0, &second)));
        slopes.summed_into(0, &first, x.shape[0]) - slopes.summed_into(0, &second, x.shape[0])
    },
}

fn differences(a: &Array, b: &Array) -> Array {
    a.unsqueeze(a.rank() - 1) - b.unsqueeze(b.rank() - 2)
}

fn rows(call: &Call<'_>) -> Array {
    let x = call.operand("self");
    x.around(1..x.rank()).select(2, 0)
}

fn pairs(rows: usize, most: usize) -> [Array; 2] {
    let _pairs = memory::reserve::<[i64; 2]>(most.min(rows.saturating_mul(rows) / 2));
    let pairs = (0..rows as i64)
        .flat_map(|first| (first + 1..rows as i64).map(move |second| (first, second)));
    <[Vec<i64>; 2]>::from(pairs.take(most).unzip::<_, _, Vec<_>, Vec<_>>()).map(Array::vector)
}

fn lengths(call: &Call<'_>, differences: &Array) -> Array {
    norm(
        differences,
        call.float_or("p", 2.0),
        &[differences.rank() - 1],
    )
}

/// The gradient of each difference.
fn slopes(call: &Call<'_>, differences: &Array) -> Array {
    // PyTorch reads both as flat memory, whatever their shapes.
    let shape = differences.shape_with(differences.rank() - 1, 1);
    let count: usize = shape.iter().product();
    let column = |x: Array| {
        padded(
            &x.flat(),
            &[[0, count.saturating_sub(x.numel())]],
            &Array::integer(0),
        )
        .narrow(0, 0, count)
        .reshape(&shape)
    };
    let (gradient, distance) = (column(call.operand(0)), column(call.operand("cdist|pdist")));
    let size = match call.float("p") {
        0.0 => differences * 0.0,
        f64::INFINITY => differences.abs().eq(distance).to(differences.dtype),
        order => power(&(differences.abs() / &distance), order - 1.0)
            .unless(differences.eq(0.0) | distance.eq(0.0), 0.0),
    };
    size * sign(differences) * gradient
}
