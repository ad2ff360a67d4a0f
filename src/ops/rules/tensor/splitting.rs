//! Operators that cut a tensor into a list of views.

use super::slicing::between;
use crate::ops::rules::prelude::*;

rules! {
    "aten.split.Tensor" | "aten.unsafe_split.Tensor" => split,
    "aten.split.sizes" | "aten.split_with_sizes.default" | "aten.unsafe_split_with_sizes.default" => split_with_sizes,
    "aten.chunk.default" | "aten.unsafe_chunk.default" => chunk,
    "aten.tensor_split.sections" | "aten.tensor_split.indices" => tensor_split,
    "aten.tensor_split.tensor_indices_or_sections" => split_at_tensor,
    "aten.hsplit.int" | "aten.hsplit.array"
        => |call| split_evenly(call, usize::from(call.tensor("self")?.rank() > 1), 1),
    "aten.vsplit.int" | "aten.vsplit.array" => |call| split_evenly(call, 0, 2),
    "aten.dsplit.int" | "aten.dsplit.array" => |call| split_evenly(call, 2, 3),
    "aten.unbind.int" => unbind,

    facts {
        "aten.unsafe_chunk" => Fact::Cost(CostFact::Holds(Intermediates::Nothing)),
        "aten.split_copy" => Fact::Kernel(KernelFact::OutMayBe(OutKind::Any)),
        "aten.unsafe_split" | "aten.unsafe_split_with_sizes" | "aten.unsafe_chunk"
            => Fact::Values(ValuesFact::Gives(Flow::Copies("self|a"))),
    }
}

fn input_and_axis<'a>(call: &Call<'a>) -> Outcome<(Tensor<'a>, usize)> {
    let input = call.tensor("self")?.ranked(1..)?;
    Ok((input, input.axis(call.int("dim")?)?))
}

/// Consecutive parts with these lengths.
fn pieces(input: Tensor<'_>, axis: usize, lengths: impl Iterator<Item = Dim>) -> Value {
    Value::tuple(lengths.scan(Dim::ZERO, |start, length| {
        Some(input.sliced(
            axis,
            std::mem::replace(start, *start + length),
            length,
            Dim::ONE,
        ))
    }))
}

/// `number` parts of `length` elements, of which the last takes what is left.
fn equal_pieces(
    call: &Call<'_>,
    input: Tensor<'_>,
    axis: usize,
    length: Dim,
    number: Dim,
) -> Outcome<Value> {
    let (number, size) = (result_count(call, number)?, input.size(axis));
    Ok(pieces(
        input,
        axis,
        (0..number).map(|piece| {
            if piece + 1 < number {
                length
            } else {
                size - length * piece
            }
        }),
    ))
}

fn split(call: &Call<'_>) -> Outcome<Value> {
    let (input, axis) = input_and_axis(call)?;
    let size = input.size(axis);
    let length = call
        .size("split_size")?
        .no_less_than(size.differs(0).into())?;
    equal_pieces(
        call,
        input,
        axis,
        length,
        if size.is(0) {
            Dim::ONE
        } else {
            size.ceil_div(length)
        },
    )
}

/// Rounding the length up may leave fewer parts than were asked for.
fn chunk(call: &Call<'_>) -> Outcome<Value> {
    let (input, axis) = input_and_axis(call)?;
    let (size, chunks) = (input.size(axis), call.size("chunks")?.no_less_than(1)?);
    let length = size.ceil_div(chunks);
    let is_exact = (length * chunks).equals(size).is_yes();
    equal_pieces(
        call,
        input,
        axis,
        length,
        if is_exact {
            chunks
        } else {
            size.ceil_div(length)
        },
    )
}

fn split_with_sizes(call: &Call<'_>) -> Outcome<Value> {
    let (input, axis) = input_and_axis(call)?;
    let lengths = call.at::<Given<Dims>>(1)?.each_at_least(0)?;
    let (total, size) = (lengths.iter().copied().sum::<Dim>(), input.size(axis));
    if total.differs(size) {
        let has = format!("has size {size} in dimension {axis}");
        return Diagnostic::new(
            Code::ShapeMismatch,
            format!("cannot split {input}, which {has}, into {}", list(&lengths)),
        )
        .blame(&lengths, format!("these add up to {total}"))
        .blame(&input, format!("{input} {has}"))
        .with_help("the parts must cover the dimension exactly")
        .fail();
    }
    Ok(pieces(input, axis, lengths.iter().copied()))
}

fn tensor_split(call: &Call<'_>) -> Outcome<Value> {
    let (input, axis) = input_and_axis(call)?;
    split_along(call, input, axis)
}

/// A vector of cuts tells the number of parts, but not their sizes. A lone number tells neither.
fn split_at_tensor(call: &Call<'_>) -> Outcome<Value> {
    let (input, axis) = input_and_axis(call)?;
    let cuts = call
        .tensor("tensor_indices_or_sections")?
        .ranked(..=1)?
        .typed(Dtypes::I64)?;
    let number = result_count(call, *cuts.shape.first().ok_or(Stop::Unknown)? + 1)?;
    Ok(Value::tuple((0..number).map(|_| {
        input.sliced(axis, Dim::UNKNOWN, call.data_dependent_size(), Dim::ONE)
    })))
}

/// Cuts at `indices`, or into `sections` of which the first ones are one longer if they must be.
fn split_along(call: &Call<'_>, input: Tensor<'_>, axis: usize) -> Outcome<Value> {
    if let Some(indices) = call.option::<Dims>("indices")? {
        let cuts = || indices.iter().copied().map(Some);
        let bounds = [None].into_iter().chain(cuts()).zip(cuts().chain([None]));
        return Ok(Value::tuple(
            bounds.map(|(start, end)| between(&input, axis, start, end, Dim::ONE)),
        ));
    }
    let sections = result_count(call, call.size("sections")?.no_less_than(1)?)?;
    Ok(pieces(
        input,
        axis,
        (0..sections).map(|piece| (input.size(axis) + (sections - 1 - piece)).floor_div(sections)),
    ))
}

fn split_evenly(call: &Call<'_>, axis: usize, least_rank: usize) -> Outcome<Value> {
    let input = call.tensor("self")?.ranked(least_rank..)?;
    if let Some(sections) = call.optional::<Dim>("sections")?
        && input
            .size(axis)
            .modulo(sections.no_less_than(1)?)
            .differs(0)
    {
        let size = input.size(axis);
        return sections.invalid(
            format_args!("divide {size}, the size of dimension {axis} of {input}"),
            *sections,
        );
    }
    split_along(call, input, axis)
}

fn unbind(call: &Call<'_>) -> Outcome<Value> {
    let (input, axis) = input_and_axis(call)?;
    Ok(Value::tuple(
        (0..result_count(call, input.size(axis))?).map(|index| input.selected(axis, index.into())),
    ))
}

/// How many results a call has. Too many, or a symbolic number, leave them unknown.
fn result_count(call: &Call<'_>, count: Dim) -> Outcome<i64> {
    count
        .as_int()
        .filter(|&count| count <= call.most_results() as i64)
        .ok_or(Stop::Unknown)
}
