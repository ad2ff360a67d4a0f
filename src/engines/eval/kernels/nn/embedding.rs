//! Bags of embeddings, and the gradients of embeddings.

use crate::engines::eval::kernels::prelude::*;
use crate::engines::eval::kernels::tensor::checked;

/// PyTorch's numbers for how a bag is reduced. 0 is the sum.
const MEAN: i64 = 1;
const MAX: i64 = 2;

kernels! {
    "embedding_dense_backward" | "embedding_backward" => |call| into_rows(call, call.operand(0)),
    "_embedding_bag" | "_embedding_bag_forward_only" | "embedding_bag" => bags,
    "_embedding_bag_backward" | "_embedding_bag_dense_backward" => bags_backward,
    "_embedding_bag_per_sample_weights_backward" => |call| {
        let (weight, gradient) = (call.operand("weight"), call.operand(0));
        let rows = weight.take(0, &checked(&call.tensor("indices"), weight.shape[0], false)?);
        let own = gradient.take(0, &bag_of_each(call, gradient.shape[0])?);
        Ok(counted(call).choose((rows * own).sum(&[1]), 0.0))
    },
}

/// A column that says which indices are not the padding.
fn counted(call: &Call<'_>) -> Array {
    call.tensor("indices")
        .flat()
        .to(DType::I64)
        .ne(Array::integer(call.int_or("padding_idx", -1)))
        .unsqueeze(1)
}

/// Adds a row of `gradients` to the row that each index names.
fn into_rows(call: &Call<'_>, gradients: Array) -> Fallible<Array> {
    let (rows, counted) = (call.shape()[0], counted(call));
    let indices = checked(
        &counted.flat().choose(call.tensor("indices").flat(), 0.0),
        rows,
        false,
    )?;
    let sums = counted
        .choose(gradients.reshape(&[indices.numel(), call.shape()[1]]), 0.0)
        .summed_into(0, &indices, rows);
    let uses = || {
        counted
            .to(sums.dtype)
            .summed_into(0, &indices, rows)
            .maximum(1.0)
    };
    Ok(if call.flag("scale_grad_by_freq") {
        &sums / uses()
    } else {
        sums
    })
}

fn bag_of_each(call: &Call<'_>, bags: usize) -> Fallible<Array> {
    let count = call.tensor("indices").numel();
    let Some(offsets) = call.maybe("offsets").map(|offsets| offsets.values::<i64>()) else {
        return checked(
            &call.tensor("offset2bag").flat().narrow(0, 0, count),
            bags,
            false,
        );
    };
    if !offsets.is_sorted()
        || offsets.first().is_some_and(|&first| first != 0)
        || offsets.last().is_some_and(|&last| last > count as i64)
    {
        return Fault::raise(format!("the offsets must rise from 0 to at most {count}"));
    }
    let starts = &offsets[..bags.min(offsets.len())];
    checked(
        &Array::vector(
            (0..count as i64)
                .map(|index| starts.partition_point(|&start| start <= index) as i64 - 1),
        ),
        bags,
        false,
    )
}

/// The bags, the bag of each index, the size of each bag, and which row each maximum is from.
fn bags(call: &Call<'_>) -> Fallible<[Option<Array>; 4]> {
    let (weight, counted, bags) = (call.operand("weight"), counted(call), call.shape()[0]);
    if bags == 0 {
        return Ok([None, None, None, None]);
    }
    let (indices, bag) = (
        checked(&call.tensor("indices").flat(), weight.shape[0], false)?,
        bag_of_each(call, bags)?,
    );
    let rows = call
        .optional("per_sample_weights")
        .into_iter()
        .fold(weight.take(0, &indices), |rows, scale| {
            rows * scale.flat().unsqueeze(1)
        });
    let sizes = counted.to(DType::I64).summed_into(0, &bag, bags);
    let (values, sources) = if call.int("mode") == MAX {
        let fold = |values: Array, fold: Fold| {
            let start = Array::full(fold.identity(), values.dtype, &call.shape()).contiguous();
            start.scattered(
                &start.addresses_along(0, &bag.unsqueeze(1), &rows.shape),
                &values,
                Some(fold),
            )
        };
        let largest = fold(counted.choose(&rows, f64::NEG_INFINITY), Fold::Max);
        let places = Array::iota(indices.numel()).unsqueeze(1);
        let first = fold(
            (rows.eq(largest.take(0, &bag)) & &counted).choose(places, indices.numel() as f64),
            Fold::Min,
        );
        let sources = Array::concat(&[indices.clone(), Array::vector([0i64])], 0);
        (
            sizes.gt(0.0).choose(largest, 0.0),
            sources.take(0, &first.minimum(indices.numel() as f64)),
        )
    } else {
        let sums = counted.choose(&rows, 0.0).summed_into(0, &bag, bags);
        (
            if call.int("mode") == MEAN {
                sums / sizes.maximum(1.0)
            } else {
                sums
            },
            sizes.clone(),
        )
    };
    // PyTorch leaves these empty, or makes them longer, on some of its paths.
    let fitted = |index: usize, values: Array| {
        let length = call
            .result_at(index)
            .and_then(|ty| ty.numel().as_int())
            .map_or(values.numel(), |length| length as usize);
        let flat = values.flat().narrow(0, 0, length.min(values.numel()));
        Some(crate::engines::eval::kernels::tensor::padded(
            &flat,
            &[[0, length - flat.numel()]],
            &Array::integer(0),
        ))
    };
    Ok([
        Some(values),
        fitted(1, bag),
        fitted(2, sizes),
        fitted(3, sources),
    ])
}

fn bags_backward(call: &Call<'_>) -> Fallible<Array> {
    let gradient = call.operand(0);
    let bags = gradient.shape[0];
    let sizes = || {
        call.tensor("bag_size")
            .flat()
            .narrow(0, 0, bags)
            .unsqueeze(1)
    };
    if call.int("mode") != 0 && call.tensor("bag_size").numel() < bags {
        return Fault::raise("`bag_size` is shorter than the bags");
    }
    if call.int("mode") == MAX {
        let zeros = Array::full(0.0, gradient.dtype, &call.shape()).contiguous();
        let sources = checked(
            &sizes().gt(0.0).choose(call.tensor("maximum_indices"), 0.0),
            call.shape()[0],
            false,
        )?;
        return Ok(zeros.scattered(
            &zeros.addresses_along(0, &sources, &gradient.shape),
            &sizes().gt(0.0).choose(gradient, 0.0),
            Some(Fold::Sum),
        ));
    }
    let gradient = if call.int("mode") == MEAN {
        gradient / sizes().maximum(1.0)
    } else {
        gradient
    };
    let rows = gradient.take(0, &bag_of_each(call, bags)?);
    into_rows(
        call,
        call.optional("per_sample_weights")
            .into_iter()
            .fold(rows, |rows, scale| rows * scale.flat().unsqueeze(1)),
    )
}
