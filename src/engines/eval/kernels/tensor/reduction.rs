//! Sums, extremes, moments, norms, and their running forms.

use crate::engines::eval::kernels::elementwise::{log_add_exp, power};
use crate::engines::eval::kernels::prelude::*;

kernels! {
    "sum" | "prims.sum" => |call| over(call, call.tensor(0).to(call.dtype()), Array::sum),
    "nansum" => |call| over(call, without_nan(call), Array::sum),
    "prod" | "prims.prod" => |call| fold(call, Fold::Product),
    "mean" => |call| over(call, call.unrounded(0), Array::mean),
    "nanmean" => |call| over(call, without_nan(call), Array::sum) / over(call, call.tensor(0).is_nan().not(), Array::sum),
    "amax" | "max.default" | "prims.amax" => |call| fold(call, Fold::Max),
    "amin" | "min.default" | "prims.amin" => |call| fold(call, Fold::Min),
    "aminmax" | "_aminmax" => |call| [fold(call, Fold::Min), fold(call, Fold::Max)],
    "any" | "_is_any_true" => |call| truths(call, Fold::Max),
    "all" | "_is_all_true" => |call| truths(call, Fold::Min),
    "count_nonzero" => |call| over(call, call.tensor(0).ne(0.0), Array::sum),
    "max.dim" => |call| extreme(call, Fold::Max),
    "min.dim" => |call| extreme(call, Fold::Min),
    "argmax" => |call| extreme(call, Fold::Max)[1].clone(),
    "argmin" => |call| extreme(call, Fold::Min)[1].clone(),
    "var" | "prims.var" => |call| variance(call)[0].clone(),
    "var_mean" => variance,
    "std" => |call| variance(call)[0].sqrt(),
    "std_mean" => |call| {
        let [variance, mean] = variance(call);
        [variance.sqrt(), mean]
    },
    "logsumexp" | "special_logsumexp" => |call| over(call, call.operand(0), log_sum_exp),
    "prims.prepare_softmax_online" => |call| {
        let largest = fold(call, Fold::Max);
        [largest.clone(), over(call, (call.operand(0) - largest).to(call.dtype()).to(call.dtype().floating()).exp(), Array::sum)]
    },
    "linalg_vector_norm" | "norm" => |call| over(call, call.operand(0), |x, axes| norm(x, call.float_or("ord|p", 2.0), axes)),
    "dist" => |call| over(call, call.operand(0) - call.operand(1), |x, axes| norm(x, call.float("p"), axes)),
    "_foreach_powsum" => |call| {
        let powers = |x: Array| power(&x.to(x.dtype.floating().wide()).abs(), call.float("ord")).total(Fold::Sum);
        Datum::list(call.tensors(0).into_iter().map(powers))
    },
    "renorm" => renorm,
    "embedding_renorm_" => renorm_rows,
    "trace" => |call| {
        let x = call.tensor(0);
        x.view(&[x.shape[0].min(x.shape[1])], &[x.strides[0] + x.strides[1]], x.offset).total(Fold::Sum)
    },
    "sum_to_size" => |call| call.tensor(0).summed_to(&call.shape()),
    "prims.xor_sum.default" => xor_sum,
    "cumsum" => |call| on_device(call, Fold::Sum).unwrap_or_else(|| running(call, |a, b| a + b, i64::wrapping_add)),
    "cumprod" => |call| on_device(call, Fold::Product).unwrap_or_else(|| running(call, |a, b| a * b, i64::wrapping_mul)),
    "logcumsumexp" | "_logcumsumexp" => |call| running(call, log_add_exp, i64::max),
    "cummax" => |call| running_extreme(call, Fold::Max),
    "cummin" => |call| running_extreme(call, Fold::Min),
    "diff" => diff,
}

fn over(call: &Call<'_>, x: Array, reduce: impl Fn(&Array, &[usize]) -> Array) -> Array {
    // For some operators an empty list is no axis, and for most it is all. The rule knows which.
    let is_empty = matches!(call.get("dim|dims"), Datum::List(axes) if axes.is_empty());
    let is_none = is_empty && call.shape() == x.shape;
    reduce(
        &x,
        &if is_none {
            Sizes::new()
        } else {
            call.axes("dim|dims", &x)
        },
    )
}

fn fold(call: &Call<'_>, fold: Fold) -> Array {
    over(call, call.tensor(0).to(call.dtype()), |x, axes| {
        x.reduce(fold, axes)
    })
}

fn without_nan(call: &Call<'_>) -> Array {
    call.tensor(0)
        .unless(call.tensor(0).is_nan(), 0.0)
        .to(call.dtype())
}

fn truths(call: &Call<'_>, fold: Fold) -> Array {
    let x = call.tensor(0).to(DType::Bool);
    if x.numel() == 0 {
        Array::integer((fold == Fold::Min).into())
    } else {
        over(call, x, |x, axes| x.reduce(fold, axes))
    }
}

/// The value, and the first index that has it.
fn extreme(call: &Call<'_>, fold: Fold) -> [Array; 2] {
    let x = if call.maybe("dim").is_some() {
        call.tensor(0).at_least_1d()
    } else {
        call.tensor(0).flat()
    }
    .shared();
    let axis = call.axis("dim", &x);
    let (best, size) = (x.reduce(fold, &[axis]), x.shape[axis]);
    let index = Array::iota(size)
        .to(if size < 1 << 24 {
            DType::F32
        } else {
            DType::I64
        })
        .along(axis, x.rank());
    let candidates = (x.eq(&best) | x.is_nan()).choose(index, size as f64);
    [best, candidates.reduce(Fold::Min, &[axis])]
}

/// The mean, and the sum of the squared distances from it.
pub(crate) fn moments(x: &Array, axes: &[usize]) -> [Array; 2] {
    let mean = x.mean(axes).compute().clone();
    [mean.clone(), (x - mean).square().sum(axes)]
}

fn variance(call: &Call<'_>) -> [Array; 2] {
    let x = call.tensor(0).shared().wide();
    let axes = call.axes("dim|dims", &x);
    let [mean, squares] = moments(&x, &axes);
    [
        squares / (x.count(&axes) as f64 - call.float_or("correction|unbiased", 1.0)).max(0.0),
        mean,
    ]
}

fn log_sum_exp(x: &Array, axes: &[usize]) -> Array {
    let largest = x.reduce(Fold::Max, axes);
    let shift = largest.unless(largest.abs().eq(f64::INFINITY), 0.0);
    (x - &shift).exp().sum(axes).log() + shift
}

pub(crate) fn norm(x: &Array, order: f64, axes: &[usize]) -> Array {
    match order {
        0.0 => x.ne(0.0).sum(axes).to(x.dtype),
        f64::INFINITY => x.abs().reduce(Fold::Max, axes).maximum(0.0),
        f64::NEG_INFINITY => x.abs().reduce(Fold::Min, axes),
        _ => power(&power(&x.abs(), order).sum(axes), 1.0 / order),
    }
}

fn renorm(call: &Call<'_>) -> Array {
    let (x, limit) = (call.operand(0), call.float("maxnorm"));
    let others = Vec::from_iter((0..x.rank()).filter(|&axis| axis != call.axis("dim", &x)));
    let norms = norm(&x, call.float("p"), &others);
    x * norms
        .gt(limit)
        .choose((&norms + 1e-7).reciprocal() * limit, 1.0)
}

/// Only the rows that `indices` names are held to the limit.
fn renorm_rows(call: &Call<'_>) -> Fallible<Array> {
    let (x, limit) = (call.operand(0), call.float("max_norm"));
    let rows = super::checked(&call.tensor("indices").flat(), x.shape[0], true)?;
    let uses = Array::full(1.0, DType::I64, &rows.shape).summed_into(0, &rows, x.shape[0]);
    let norms = norm(&x, call.float("norm_type"), &[1]);
    Ok(x * (norms.gt(limit) & uses.unsqueeze(1).gt(0.0))
        .choose((&norms + 1e-7).reciprocal() * limit, 1.0))
}

fn xor_sum(call: &Call<'_>) -> Array {
    let x = call.tensor(0);
    let bit = |place: i64| {
        over(
            call,
            x.to(DType::I64)
                .zip_integers(place as f64, |a, b| a >> b & 1),
            Array::sum,
        )
    };
    let bits = (0..8 * x.dtype.item_size())
        .map(|place| bit(place).zip_integers(place as f64, |a, b| (a & 1) << b));
    let (total, axes) = (
        bits.fold(Array::integer(0), |total, bit| total + bit),
        call.axes("dims", &x),
    );
    total
        .reshape(&Vec::from_iter(
            (0..x.rank())
                .filter(|axis| !axes.contains(axis))
                .map(|axis| x.shape[axis]),
        ))
        .to(x.dtype)
}

/// Changes each row along `axis` in place.
pub(super) fn each_row<T: Native>(
    x: &Array,
    axis: usize,
    change: &(dyn Fn(&mut [T]) + Sync),
) -> Array {
    let rows = x.move_axis(axis, x.rank() - 1);
    let (mut values, length) = (rows.values::<T>().copied(), x.shape[axis].max(1));
    each_chunk(&mut values, length, 4096 / length, |_, row| change(row));
    Array::from_vec(values, &rows.shape).move_axis(x.rank() - 1, axis)
}

fn on_device(call: &Call<'_>, fold: Fold) -> Option<Array> {
    let x = call.tensor(0).to(call.dtype()).at_least_1d();
    x.running_on_device(fold, call.axis("dim", &x))
}

fn running(call: &Call<'_>, real: fn(f64, f64) -> f64, whole: fn(i64, i64) -> i64) -> Array {
    fn scan<T: Native>(x: &Array, axis: usize, step: fn(T, T) -> T) -> Array {
        each_row(x, axis, &|row| {
            (1..row.len()).for_each(|index| row[index] = step(row[index - 1], row[index]))
        })
    }
    let x = call.tensor(0).to(call.dtype()).at_least_1d();
    if x.dtype.is_integral() {
        scan(&x, call.axis("dim", &x), whole)
    } else {
        scan(&x, call.axis("dim", &x), real)
    }
}

/// The index is that of the last element that ties.
fn running_extreme(call: &Call<'_>, fold: Fold) -> [Array; 2] {
    let x = call.tensor(0).at_least_1d();
    let axis = call.axis("dim", &x);
    let best = by_lane!(x.dtype, T => each_row::<T>(&x, axis, &|row| {
        (1..row.len()).for_each(|index| row[index] = fold.apply(row[index - 1], row[index]));
    }));
    let ties =
        (x.eq(&best) | x.is_nan()).choose(Array::iota(x.shape[axis]).along(axis, x.rank()), 0.0);
    [
        best,
        each_row::<i64>(&ties, axis, &|row| {
            (1..row.len()).for_each(|index| row[index] = row[index].max(row[index - 1]))
        }),
    ]
}

fn diff(call: &Call<'_>) -> Array {
    let (axis, order) = (call.axis("dim", &call.tensor(0)), call.size("n"));
    if order == 0 {
        return call.tensor(0);
    }
    let pieces = ["prepend", "self", "append"]
        .into_iter()
        .filter_map(|name| Some(call.maybe(name)?.to(call.dtype())));
    let whole = Array::concat(&Vec::from_iter(pieces), axis);
    (0..order.min(whole.shape[axis])).fold(whole, |x, _| {
        x.narrow(axis, 1, x.shape[axis] - 1) - x.narrow(axis, 0, x.shape[axis] - 1)
    })
}
