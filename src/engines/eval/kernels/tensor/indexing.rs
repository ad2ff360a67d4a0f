//! Reading elements at indices that are tensors, and Python's advanced indexing.

use crate::base::wording::count;
use crate::engines::eval::array::broadcast;
use crate::engines::eval::kernels::prelude::*;

kernels! {
    "index.Tensor" | "_unsafe_index" => |call| Ok(call.tensor(0).fetch(&addresses(call, &call.tensor(0), false)?)),
    "_unsafe_masked_index" => masked_index,
    "index_put" | "_unsafe_index_put" | "_index_put_impl" | "prims._unsafe_index_put_" =>
        |call| put(call, call.tensor("values"), call.flag("accumulate"), false),
    "_unsafe_masked_index_put_accumulate" => |call| put(call, call.tensor("mask").choose(call.tensor("values"), 0.0), true, true),
    "index_select" => |call| take(call, call.axis("dim", &call.tensor(0)), "index"),
    "embedding" => |call| take(call, 0, "indices"),
    "gather" => |call| gather(call.tensor(0), call.int("dim"), call.tensor("index"), false),
    "take_along_dim" => take_along,
    "take" => |call| gather(call.tensor(0).flat(), 0, call.tensor("index").flat(), true),
    "nonzero" | "argwhere" => |call| nonzero(call, &call.tensor(0)),
    "nonzero_numpy" | "where.default" => |call| Datum::list(coordinates(&call.tensor(0).at_least_1d()).1),
    "nonzero_static" => nonzero_static,
    "masked_select" => |call| selected(&call.tensor(0), &call.tensor("mask")),
    "masked_scatter" => masked_scatter,
    "masked_scatter_backward" => |call| {
        let taken = selected(&call.tensor(0), &call.tensor("mask"));
        super::padded(&taken, &[[0, call.shape().iter().product::<usize>().saturating_sub(taken.numel())]], &Array::integer(0))
    },
    "repeat_interleave" => repeat_interleave,
    "one_hot" => one_hot,
}

/// `index` as `i64`, once each is known to be within `size`. With `wraps`, negative ones count from the end.
pub(crate) fn checked(index: &Array, size: usize, wraps: bool) -> Fallible<Array> {
    let index = index.to(DType::I64).shared();
    if index.numel() == 0 {
        return Ok(index);
    }
    let [low, high] = [Fold::Min, Fold::Max].map(|fold| index.total(fold).item::<i64>());
    if high >= size as i64 || low < if wraps { -(size as i64) } else { 0 } {
        let culprit = if high >= size as i64 { high } else { low };
        return Fault::raise(format!(
            "index {culprit} is out of range for a dimension of {}",
            count(size, "element")
        ));
    }
    Ok(if low < 0 {
        index.lt(0.0).choose(&index + size as f64, &index)
    } else {
        index
    })
}

/// The row-major positions of the elements that are not zero.
fn positions(mask: &Array) -> Array {
    Array::vector(
        (0i64..)
            .zip(mask.to(DType::Bool).bytes().iter())
            .filter(|pair| *pair.1 != 0)
            .map(|pair| pair.0),
    )
}

/// For each axis, the indices of the elements that are not zero.
fn coordinates(mask: &Array) -> (usize, Vec<Array>) {
    let (positions, strides) = (
        positions(mask),
        crate::engines::eval::array::row_major(&mask.shape),
    );
    let along = |axis: usize| {
        (&positions / strides[axis] as f64)
            .zip_integers(mask.shape[axis].max(1) as f64, |a, b| a % b)
    };
    (positions.numel(), (0..mask.rank()).map(along).collect())
}

fn nonzero(call: &Call<'_>, x: &Array) -> Fallible<Array> {
    let (found, coordinates) = coordinates(x);
    call.context.room_for(DType::I64, found * x.rank())?;
    let table = Array::blank(DType::I64, &[found, x.rank()], &[1, found], 0);
    coordinates
        .iter()
        .enumerate()
        .for_each(|(axis, indices)| table.select(1, axis).write(indices));
    Ok(table)
}

fn nonzero_static(call: &Call<'_>) -> Fallible<Array> {
    let (table, size) = (nonzero(call, &call.tensor(0))?, call.size("size"));
    let kept = table.shape[0].min(size);
    Ok(super::padded(
        &table.narrow(0, 0, kept),
        &[[0, size - kept], [0, 0]],
        &call.tensor("fill_value"),
    ))
}

fn selected(x: &Array, mask: &Array) -> Array {
    let shape = broadcast([&x.shape, &mask.shape]);
    x.expand(&shape)
        .flat()
        .take(0, &positions(&mask.expand(&shape)))
}

fn masked_scatter(call: &Call<'_>) -> Fallible<Array> {
    let (places, source) = (
        positions(&call.tensor("mask").expand(&call.shape())),
        call.tensor("source").flat(),
    );
    if source.numel() < places.numel() {
        return Fault::raise(format!(
            "the mask takes {}, but the source has {}",
            count(places.numel(), "element"),
            source.numel()
        ));
    }
    let whole = call.tensor(0).expand(&call.shape()).contiguous();
    Ok(whole.scattered(
        &(&places + whole.offset as f64),
        &source.narrow(0, 0, places.numel()),
        None,
    ))
}

/// The addresses in `base` of `base[indices]`. With `clamps`, an index out of range stands for the nearest one.
pub(super) fn addresses(call: &Call<'_>, base: &Array, clamps: bool) -> Fallible<Array> {
    let mut indices: Vec<Option<Array>> = Vec::new();
    let (mut base, mut shape) = (base.clone(), Sizes::new());
    for index in call.get("indices").items().iter().map(Datum::as_array) {
        match index {
            Some(mask) if matches!(mask.dtype, DType::Bool | DType::U8) => {
                if mask.rank() == 0 {
                    base = base.unsqueeze(indices.len());
                }
                indices.extend(coordinates(&mask.at_least_1d()).1.into_iter().map(Some));
            }
            other => indices.push(other.cloned()),
        }
    }
    for index in indices.iter().flatten() {
        let mut pairs = shape.iter().rev().zip(index.shape.iter().rev());
        if pairs.any(|(&a, &b)| a != b && a != 1 && b != 1) {
            return Fault::raise("its masks select numbers of elements that do not broadcast");
        }
        shape = broadcast([&shape, &index.shape]);
    }
    let indexed = Vec::from_iter((0..indices.len()).filter(|&axis| indices[axis].is_some()));
    let kept = || (0..base.rank()).filter(|axis| !indexed.contains(axis));
    // The indices' own axes take the place of the indexed ones if those are adjacent, and else come first.
    let place = indexed
        .first()
        .copied()
        .filter(|first| indexed.last() == Some(&(first + indexed.len() - 1)))
        .unwrap_or(0);
    let (mut sizes, mut strides): (Sizes, Sizes) = kept()
        .map(|axis| (base.shape[axis], base.strides[axis]))
        .unzip();
    let after = sizes.len() - place;
    sizes.insert_from_slice(place, &shape);
    strides.insert_many(place, shape.iter().map(|_| 0));
    call.context.room_for(
        base.dtype,
        sizes
            .iter()
            .fold(1, |count: usize, &size| count.saturating_mul(size)),
    )?;

    let mut offsets = Array::integer(0);
    for (axis, index) in indices
        .iter()
        .enumerate()
        .filter_map(|(axis, index)| Some((axis, index.as_ref()?)))
    {
        let size = base.shape[axis];
        let index = if clamps {
            index
                .to(DType::I64)
                .maximum(-(size as f64))
                .minimum(size as f64 - 1.0)
        } else {
            index.clone()
        };
        // With no element to reach, PyTorch only refuses to index an empty axis.
        let index = if sizes.contains(&0) && (size > 0 || shape.contains(&0)) {
            index.to(DType::I64)
        } else {
            checked(&index, size, true)?
        };
        offsets = offsets + index * base.strides[axis] as f64;
    }
    Ok(Array::addresses(&sizes, &strides, base.offset)
        + (0..after).fold(offsets, |offsets, _| offsets.unsqueeze(offsets.rank())))
}

fn masked_index(call: &Call<'_>) -> Fallible<Array> {
    let (x, fill) = (call.tensor(0), call.tensor("fill").to(call.dtype()));
    Ok(if x.numel() == 0 {
        fill
    } else {
        call.tensor("mask")
            .choose(x.fetch(&addresses(call, &x, true)?), fill)
    })
}

fn put(call: &Call<'_>, values: Array, accumulates: bool, clamps: bool) -> Fallible<Array> {
    let base = call.tensor(0).contiguous();
    if clamps && base.numel() == 0 {
        return Ok(base);
    }
    let addresses = addresses(call, &base, clamps)?;
    let mut pairs = values
        .shape
        .iter()
        .rev()
        .zip(addresses.shape.iter().rev().chain(std::iter::repeat(&1)));
    if pairs.any(|(&given, &wanted)| given != wanted && given != 1) {
        return Fault::raise(format!(
            "values of shape {:?} do not fit the {:?} that its mask selects",
            values.shape, addresses.shape
        ));
    }
    Ok(base.scattered(&addresses, &values, accumulates.then_some(Fold::Sum)))
}

fn take(call: &Call<'_>, axis: usize, index: &str) -> Fallible<Array> {
    let x = call.tensor(0).at_least_1d();
    Ok(x.take(axis, &checked(&call.tensor(index), x.shape[axis], false)?))
}

fn gather(x: Array, axis: i64, index: Array, wraps: bool) -> Fallible<Array> {
    let (x, index) = (x.at_least_1d(), index.at_least_1d());
    let axis = crate::engines::eval::kernels::call::wrapped(axis, x.rank());
    if index.numel() == 0 {
        return Ok(index);
    }
    Ok(x.fetch(&x.addresses_along(axis, &checked(&index, x.shape[axis], wraps)?, &index.shape)))
}

fn take_along(call: &Call<'_>) -> Fallible<Array> {
    let (x, index) = (call.tensor(0), call.tensor("indices"));
    let Some(axis) = call.get("dim").as_int().map(|_| call.axis("dim", &x)) else {
        return gather(x.flat(), 0, index.flat(), false);
    };
    let (index, x) = (index.expand(&call.shape()).at_least_1d(), x.at_least_1d());
    gather(
        x.expand(&index.shape_with(axis, x.shape[axis])),
        axis as i64,
        index,
        true,
    )
}

/// What `repeat_interleave` repeats, and along which axis.
fn repeated(call: &Call<'_>) -> Option<(Array, usize)> {
    let x = call.maybe("self")?;
    let x = if call.maybe("dim").is_some() {
        x.at_least_1d()
    } else {
        x.flat()
    };
    let axis = call.axis("dim", &x);
    Some((x, axis))
}

/// How often each slice is repeated, and the sum of that.
pub(super) fn repeats(call: &Call<'_>) -> Fallible<(Array, usize)> {
    let given = call.tensor("repeats").flat();
    let repeats = repeated(call).map_or(given.clone(), |(x, axis)| given.expand(&[x.shape[axis]]));
    let Some(total) = repeats
        .values::<i64>()
        .iter()
        .try_fold(0usize, |total, &times| {
            total.checked_add(times.try_into().ok()?)
        })
    else {
        return Fault::raise("a number of repeats is negative");
    };
    if call.int_or("output_size", total as i64) != total as i64 {
        return Fault::raise(format!(
            "the repeats add up to {total}, and not to `output_size`"
        ));
    }
    Ok((repeats, total))
}

fn repeat_interleave(call: &Call<'_>) -> Fallible<Array> {
    let ((repeats, total), x) = (repeats(call)?, repeated(call));
    let slice = x
        .as_ref()
        .map_or(1, |(x, axis)| x.numel() / x.shape[*axis].max(1));
    call.context
        .room_for(DType::I64, total.saturating_mul(slice.max(1)))?;
    let index = Array::vector(
        (0i64..)
            .zip(repeats.values::<i64>().iter())
            .flat_map(|(index, &times)| std::iter::repeat_n(index, times as usize)),
    );
    Ok(x.map_or(index.clone(), |(x, axis)| x.take(axis, &index)))
}

fn one_hot(call: &Call<'_>) -> Fallible<Array> {
    let x = call.tensor(0);
    let classes = usize::try_from(call.int("num_classes"))
        .unwrap_or_else(|_| x.total(Fold::Max).item::<i64>().max(0) as usize + 1);
    call.context
        .room_for(DType::I64, x.numel().saturating_mul(classes))?;
    Ok(checked(&x, classes, false)?
        .unsqueeze(x.rank())
        .eq(Array::iota(classes)))
}
