//! Searching in sorted rows, and counting into bins.

use super::checked;
use super::sorting::first_in_order;
use crate::engines::eval::kernels::elementwise::promoted;
use crate::engines::eval::kernels::prelude::*;

kernels! {
    "searchsorted" => search_sorted,
    "bucketize" => |call| {
        let [values, boundaries] = promoted(call);
        search(&boundaries, &values, call.flag("right"))
    },
    "isin" => is_in,
    "histc" => histc,
    "bincount" => bincount,
}

/// For each value, how many items of its row of `sorted` come before it.
fn search(sorted: &Array, values: &Array, after_equals: bool) -> Array {
    let length = sorted.shape.last().copied().unwrap_or(1);
    let per_row = if sorted.rank() > 1 {
        values.shape[values.rank() - 1]
    } else {
        values.numel()
    };
    by_lane!(sorted.dtype, T => {
        let sorted = sorted.values::<T>();
        Array::vector(values.values::<T>().iter().enumerate().map(|(index, &value)| {
            let (row, mut low, mut high) = (&sorted[index / per_row * length..], 0, length);
            while low < high {
                let middle = low.midpoint(high);
                let is_past = if after_equals { row[middle] > value } else { row[middle] >= value };
                (low, high) = if is_past { (low, middle) } else { (middle + 1, high) };
            }
            low as i64
        }))
    })
}

fn search_sorted(call: &Call<'_>) -> Fallible<Array> {
    let [mut sorted, values] = promoted(call);
    if let Some(order) = call.maybe("sorter") {
        let last = sorted.rank() - 1;
        sorted = sorted.fetch(&sorted.addresses_along(
            last,
            &checked(&order, sorted.shape[last], false)?,
            &order.shape,
        ));
    }
    Ok(search(
        &sorted,
        &values,
        call.flag("right") || call.text("side") == "right",
    ))
}

fn is_in(call: &Call<'_>) -> Array {
    let [values, candidates] = promoted(call);
    let [sorted, _] = first_in_order(&candidates.flat(), 0, false, usize::MAX);
    let numbers = sorted.narrow(
        0,
        0,
        sorted.is_nan().not().total(Fold::Sum).item::<i64>() as usize,
    );
    search(&numbers, &values, true)
        .gt(search(&numbers, &values, false))
        .ne(call.tensor("invert"))
}

fn histc(call: &Call<'_>) -> Fallible<Array> {
    let (x, bins) = (call.tensor(0), call.size("bins"));
    let (mut low, mut high) = (call.float("min"), call.float("max"));
    if low == high && x.numel() > 0 {
        (low, high) = (x.total(Fold::Min).item(), x.total(Fold::Max).item());
    }
    if low == high {
        (low, high) = (low - 1.0, high + 1.0);
    }
    if !(high - low).is_finite() {
        return Fault::raise(format!("the range from {low} to {high} is not finite"));
    }
    let [low, high] = [low, high].map(|end| Array::number(end, x.dtype));
    let bin = ((&x - &low) * bins as f64 / (&high - &low))
        .to(DType::I64)
        .minimum(bins as f64 - 1.0)
        .maximum(0.0);
    Ok((x.ge(low) & x.le(high))
        .to(DType::I64)
        .flat()
        .summed_into(0, &bin, bins))
}

fn bincount(call: &Call<'_>) -> Fallible<Array> {
    let x = call.tensor(0).to(DType::I64);
    let bins = (x.total(Fold::Max).item::<i64>().saturating_add(1).max(0) as usize)
        .max(call.size("minlength"));
    call.context.room_for(DType::I64, bins)?;
    let weights = call
        .optional("weights")
        .unwrap_or(Array::full(1.0, DType::I64, &x.shape));
    Ok(weights.summed_into(0, &checked(&x, bins, false)?, bins))
}
