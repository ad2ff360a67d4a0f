//! Sorting, and what is picked from a sorted row. The order is stable, and NaN is the largest value.

use std::cmp::Ordering;

use crate::engines::eval::kernels::prelude::*;

kernels! {
    "msort" => |call| sorted(call, false, usize::MAX)[0].clone(),
    "sort" => |call| sorted(call, call.flag("descending"), usize::MAX),
    "argsort" => |call| sorted(call, call.flag("descending"), usize::MAX)[1].clone(),
    "topk" => |call| sorted(call, call.flag("largest"), call.size("k")),
    "kthvalue" => |call| sorted(call, false, call.size("k")).map(|all| all.narrow(call.axis("dim", &all), call.size("k") - 1, 1)),
    "median" => |call| median(call, false),
    "nanmedian" => |call| median(call, true),
    "_unique" | "_unique2" => unique,
}

fn ascending<T: Native>(a: T, b: T) -> Ordering {
    a.partial_cmp(&b)
        .unwrap_or_else(|| a.is_nan().cmp(&b.is_nan()))
}

/// The first `count` values of each row along `axis`, and their indices.
pub(super) fn first_in_order(x: &Array, axis: usize, descending: bool, count: usize) -> [Array; 2] {
    let (rows, length) = (x.move_axis(axis, x.rank() - 1), x.shape[axis]);
    let shape = rows.shape_with(x.rank() - 1, count.min(length));
    let (mut indices, count) = (
        memory::zeros::<i64>(shape.iter().product()),
        count.min(length).max(1),
    );
    by_lane!(x.dtype, T => {
        let values = rows.values::<T>();
        let _pairs = memory::reserve::<(T, i64)>(length);
        each_chunk(&mut indices, count, 1024 / length.max(1), |row, indices| {
            order_row(&values[row * length..][..length], descending, indices);
        });
    });
    let indices = Array::from_vec(indices, &shape).move_axis(x.rank() - 1, axis);
    [
        x.fetch(&x.addresses_along(axis, &indices, &indices.shape)),
        indices,
    ]
}

fn order_row<T: Native>(row: &[T], descending: bool, indices: &mut [i64]) {
    let mut pairs: Vec<(T, i64)> = row.iter().copied().zip(0..).collect();
    let order = |a: &(T, i64), b: &(T, i64)| {
        if descending {
            ascending(b.0, a.0)
        } else {
            ascending(a.0, b.0)
        }
        .then(a.1.cmp(&b.1))
    };
    if indices.len() < pairs.len() {
        pairs.select_nth_unstable_by(indices.len(), order);
    }
    pairs[..indices.len()].sort_unstable_by(order);
    indices
        .iter_mut()
        .zip(pairs)
        .for_each(|(index, pair)| *index = pair.1);
}

fn sorted(call: &Call<'_>, descending: bool, count: usize) -> [Array; 2] {
    let x = call.tensor(0).at_least_1d();
    first_in_order(&x, call.axis("dim", &x), descending, count)
}

/// The lower of the two middle values. For `median`, a row with a NaN gives its first NaN.
fn median(call: &Call<'_>, skips_nan: bool) -> Datum {
    let has_axis = call.maybe("dim").is_some();
    let x = if has_axis {
        call.tensor(0).at_least_1d()
    } else {
        call.tensor(0).flat()
    };
    let axis = call.axis("dim", &x);
    if x.numel() == 0 {
        return Array::number(f64::NAN, DType::F32).into();
    }
    let numbers = x.is_nan().not().sum(&[axis]);
    let middle = (&numbers - 1.0).maximum(0.0) / 2.0;
    let place = if skips_nan {
        middle
    } else {
        middle.unless(numbers.lt(x.shape[axis] as f64), &numbers)
    };
    let picked = first_in_order(&x, axis, false, usize::MAX)
        .map(|all| all.fetch(&all.addresses_along(axis, &place, &place.shape)));
    if has_axis {
        picked.into()
    } else {
        picked[0].clone().into()
    }
}

fn unique(call: &Call<'_>) -> [Array; 3] {
    let x = call.tensor(0);
    let ([values, order], length) = (first_in_order(&x.flat(), 0, false, usize::MAX), x.numel());
    let changes = values
        .narrow(0, 1.min(length), length.max(1) - 1)
        .ne(values.narrow(0, 0, length.max(1) - 1))
        .values::<i64>();
    let (mut starts, mut inverse) = (Vec::new(), memory::zeros::<i64>(length));
    for (place, &origin) in order.values::<i64>().iter().enumerate() {
        starts.extend((place == 0 || changes[place - 1] == 1).then_some(place as i64));
        inverse[origin as usize] = starts.len() as i64 - 1;
    }
    let counts = starts
        .iter()
        .zip(starts.iter().skip(1).copied().chain([length as i64]))
        .map(|(start, end)| end - start);
    let counts = Array::vector(counts.filter(|_| call.flag("return_counts")));
    let wants_inverse = call.result_at(1).is_some_and(|ty| !ty.is_empty().is_yes());
    [
        values.take(0, &Array::vector(starts)),
        if wants_inverse {
            Array::from_vec(inverse, &x.shape)
        } else {
            counts.narrow(0, 0, 0)
        },
        counts,
    ]
}
