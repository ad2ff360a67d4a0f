//! Writing and accumulating at indices along one axis.

use super::checked;
use crate::engines::eval::kernels::prelude::*;

kernels! {
    "scatter" | "scatter_reduce" => |call| scatter(call, call.text("reduce")),
    "scatter_add" => |call| scatter(call, "sum"),
    "index_add" => |call| by_slices(call, call.operand("source") * call.operand("alpha"), "sum"),
    "index_reduce" => |call| by_slices(call, call.tensor("source"), call.text("reduce")),
    "index_copy" => |call| by_slices(call, call.tensor("source"), ""),
    "index_fill" => |call| at_slices(call, call.tensor("value"), "", true),
    "put" => put,
    "segment_reduce" => segment_reduce,
}

/// `base` is contiguous. Without `includes_self`, its elements count only where nothing arrives.
fn reduce_at(
    base: &Array,
    addresses: &Array,
    values: &Array,
    reduction: &str,
    includes_self: bool,
) -> Array {
    let fold = match reduction {
        "sum" | "add" | "mean" => Fold::Sum,
        "prod" | "multiply" => Fold::Product,
        "amax" | "max" => Fold::Max,
        "amin" | "min" => Fold::Min,
        _ => return base.scattered(addresses, values, None),
    };
    let addresses = addresses - base.offset as f64;
    let mut start = base
        .to(if base.dtype.is_integral() {
            DType::I64
        } else {
            base.dtype.wide()
        })
        .laid_out(&base.strides, 0);
    if !includes_self {
        start = start.scattered(
            &addresses,
            &Array::number(fold.identity(), start.dtype),
            None,
        );
    }
    let totals = start
        .scattered(&addresses, values, Some(fold))
        .to(base.dtype);
    if reduction != "mean" {
        return totals;
    }
    let counts =
        Array::full(includes_self.into(), DType::I64, &base.shape).laid_out(&base.strides, 0);
    let counts = counts
        .scattered(&addresses, &Array::integer(1), Some(Fold::Sum))
        .maximum(1.0);
    if base.dtype.is_integral() {
        totals.to(DType::I64).zip_integers(counts, i64::div_euclid)
    } else {
        totals.wide() / counts
    }
}

fn scatter(call: &Call<'_>, reduction: &str) -> Fallible<Array> {
    let (base, index) = (
        call.tensor(0).at_least_1d().contiguous(),
        call.tensor("index").at_least_1d(),
    );
    if index.numel() == 0 {
        return Ok(base);
    }
    let axis = call.axis("dim", &base);
    let addresses = base.addresses_along(
        axis,
        &checked(&index, base.shape[axis], false)?,
        &index.shape,
    );
    let values = match call.maybe("src").map(|source| source.at_least_1d()) {
        Some(source) => source.view(&index.shape, &source.strides, source.offset),
        None => call.tensor("value").to(base.dtype),
    };
    Ok(reduce_at(
        &base,
        &addresses,
        &values,
        reduction,
        call.int_or("include_self", 1) != 0,
    ))
}

fn by_slices(call: &Call<'_>, values: Array, reduction: &str) -> Fallible<Array> {
    at_slices(call, values, reduction, false)
}

/// With `wraps`, negative indices count from the end.
fn at_slices(call: &Call<'_>, values: Array, reduction: &str, wraps: bool) -> Fallible<Array> {
    let base = call.tensor(0).at_least_1d().contiguous();
    let axis = call.axis("dim", &base);

    let index = checked(&call.tensor("index"), base.shape[axis], wraps)?.along(axis, base.rank());
    let addresses = base.addresses_along(axis, &index, &base.shape_with(axis, index.numel()));
    Ok(reduce_at(
        &base,
        &addresses,
        &values,
        reduction,
        call.int_or("include_self", 1) != 0,
    ))
}

fn put(call: &Call<'_>) -> Fallible<Array> {
    let base = call.tensor(0).contiguous();
    let addresses = checked(&call.tensor("index"), base.numel(), true)?.flat() + base.offset as f64;
    Ok(base.scattered(
        &addresses,
        &call.tensor("source").flat(),
        call.flag("accumulate").then_some(Fold::Sum),
    ))
}

fn segment_reduce(call: &Call<'_>) -> Fallible<Array> {
    let (data, reduction) = (call.tensor(0), call.text("reduce"));
    let axis = call.axis("axis", &data);
    let (rows, segments) = (
        data.to(DType::F64).around(axis..axis + 1),
        call.shape()[axis],
    );
    let fold = match reduction {
        "max" | "amax" => Fold::Max,
        "min" | "amin" => Fold::Min,
        "prod" => Fold::Product,
        _ => Fold::Sum,
    };
    let (given, are_offsets) = (
        call.maybe("offsets")
            .unwrap_or_else(|| call.tensor("lengths"))
            .values::<i64>(),
        call.maybe("offsets").is_some(),
    );
    let ([_, size, inner], values, mut result) = (
        [0, 1, 2].map(|axis| rows.shape[axis]),
        rows.values::<f64>(),
        Vec::new(),
    );
    for (outer, row) in given
        .chunks((segments + usize::from(are_offsets)).max(1))
        .enumerate()
    {
        let mut start = if are_offsets { row[0] } else { 0 };
        for &next in &row[usize::from(are_offsets)..] {
            let end = if are_offsets {
                next
            } else {
                start.saturating_add(next)
            };
            if start < 0 || end < start || end > size as i64 || outer >= rows.shape[0] {
                return Fault::raise(format!(
                    "the segment from {start} to {end} is not within the {size} rows of the data"
                ));
            }
            result.extend((0..inner).map(|column| {
                let items =
                    (start..end).map(|row| values[(outer * size + row as usize) * inner + column]);
                let total = items.fold(call.float_or("initial", fold.identity()), |a, b| {
                    fold.apply(a, b)
                });
                let is_mean =
                    reduction == "mean" && (end > start || call.maybe("initial").is_none());
                if is_mean {
                    total / (end - start) as f64
                } else {
                    total
                }
            }));
            start = end;
        }
    }
    Ok(Array::vector(result))
}
