//! Tensors of different sizes in one buffer: padded and packed sequences, and flat buckets of gradients.

use super::joining::cat;
use super::reshaping::{ravelled, view};
use crate::ops::rules::prelude::*;

rules! {
    "aten.pad_sequence.default" => pad,
    "aten._pack_padded_sequence.default" => pack,
    "aten._pad_packed_sequence.default" => unpack,
    "aten.flatten_dense_tensors.default" => flatten,
    "aten.unflatten_dense_tensors.default" => unflatten,
}

fn pad(call: &Call<'_>) -> Outcome<TensorType> {
    let sequences = some_tensors(call)?;
    let first = sequences[0].ranked(1..)?;
    call.get::<&str>("padding_side")?
        .one_of(&["left", "right"])?;
    let mut longest = first.shape[0];
    for sequence in &sequences {
        let steps = sequence.ranked(1..)?.shape[0];
        sequence.broadcasts_to(
            &first.shape_with(0, steps),
            format_args!("{first}, but for its length"),
        )?;
        longest = longest.max(steps);
    }
    let mut shape = [
        &[longest, (sequences.len() as i64).into()],
        &first.shape[1..],
    ]
    .concat();
    shape.swap(0, call.flag("batch_first")?.into());
    Ok(first.new_contiguous(&shape))
}

/// The steps that are not padding, and the size of the batch at each step.
fn pack(call: &Call<'_>) -> Outcome<Value> {
    let (input, lengths) = (
        call.tensor("input")?.ranked(2..)?,
        call.tensor("lengths")?.typed(Dtypes::I64)?,
    );
    input.filled_along(0..input.rank(), "there is nothing to pack")?;
    lengths.shaped(
        &[input.size(usize::from(!call.flag("batch_first")?))],
        format_args!("the batch of {input}"),
    )?;
    let shape = [&[call.data_dependent_size()], &input.shape[2..]].concat();
    let format = (!(4..=5).contains(&shape.len())).then_some(MemoryFormat::Contiguous);
    Ok(Value::tuple([
        input.new_in(&shape, format),
        lengths.new_contiguous(&[call.data_dependent_size()]),
    ]))
}

/// The padded batch, which has its steps outermost in memory, and the length of each sequence.
fn unpack(call: &Call<'_>) -> Outcome<Value> {
    let (data, sizes) = (
        call.tensor("data")?.ranked(1..)?,
        call.tensor("batch_sizes")?.typed(Dtypes::I64)?,
    );
    let ([steps], total) = (
        sizes.filled_along([0], "a sequence needs a step")?.dims()?,
        call.size("total_length")?,
    );
    let steps = match total.greater_than(0).known() {
        Some(true) if total.less_than(steps).is_yes() => {
            return total.invalid(
                format_args!("be at least the longest length, {steps}"),
                *total,
            );
        }
        Some(true) => *total,
        Some(false) => steps,
        None => Dim::UNKNOWN,
    };
    let batch = call.data_dependent_size();
    let padded = data.new_contiguous(&[&[steps, batch], &data.shape[1..]].concat());
    Ok(Value::tuple([
        padded.transposed(0, call.flag("batch_first")?.into()),
        sizes.new_contiguous(&[batch]),
    ]))
}

fn flatten(call: &Call<'_>) -> Outcome<TensorType> {
    let tensors = some_tensors(call)?;
    let flats: Vec<TensorType> = tensors.iter().map(|tensor| ravelled(tensor)).collect();
    let parts: List<Tensor<'_>> = tensors
        .iter()
        .zip(&flats)
        .map(|(tensor, flat)| tensor.with(flat))
        .collect();
    if let [only] = parts[..] {
        Ok(only.value.clone())
    } else {
        cat(&parts, tensors[0].with(0))
    }
}

/// Consecutive parts of `flat`, each in the shape of one of `tensors`. An empty one is a new vector.
fn unflatten(call: &Call<'_>) -> Outcome<Value> {
    let (flat, mut start) = (call.tensor("flat")?, Dim::ZERO);
    let part = |model: &Tensor<'_>| {
        if model.is_empty().is_yes() {
            return Ok(flat.new_contiguous(&[Dim::ZERO]));
        }
        let end = within_size(flat.ranked(1..)?, 0, model.with(start + model.numel()), 0)?;
        let part = flat.sliced(
            0,
            std::mem::replace(&mut start, end),
            model.numel(),
            Dim::ONE,
        );
        view(flat.with(&part), &model.with(model.shape.clone()))
    };
    call.tensors("tensors")?
        .iter()
        .map(part)
        .collect::<Outcome<Vec<_>>>()
        .map(Value::tuple)
}
