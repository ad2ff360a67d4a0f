//! Copies that move elements about: flips, rolls, triangles and diagonals.

use super::joining::joint_format;
use super::slicing::{diagonal_axes, diagonal_of};
use crate::ops::rules::prelude::*;

rules! {
    "aten.flip.default" => flip,
    "prims.rev.default" => |call| primitive(call, "dims", flip),
    "aten.flipud.default" => |call| Ok(call.tensor("self")?.ranked(1..)?.new_like()),
    "aten.fliplr.default" => |call| Ok(call.tensor("self")?.ranked(2..)?.new_like()),
    "aten.rot90.default" => rotate,
    "aten.roll.default" => roll,
    "aten.tril.default" | "aten.triu.default" => |call| Ok(copied(call.tensor("self")?.ranked(2..)?.value)),
    "aten.diag_embed.default" => diag_embed,
    "aten.diag.default" => diag,
    "aten.diagflat.default" => |call| Ok(square(call.tensor("self")?, *call.size("offset")?)),

    facts {
        "aten.diag" | "aten.fliplr" | "aten.flipud"
            => Fact::Cost(CostFact::Holds(Intermediates::Nothing)),
        "aten.tril" | "aten.triu" => Fact::Kernel(KernelFact::MayOverlapInPlace),
        "aten.flip" | "aten.roll" | "aten.tril" | "aten.triu"
            => Fact::Values(ValuesFact::Gives(Flow::Blends("self"))),
    }
}

fn flip(call: &Call<'_>) -> Outcome<TensorType> {
    let input = operand(call)?;
    input.axes(&call.ints("dims")?)?;
    Ok(input.new_like())
}

/// A quarter turn is a flip and a transposition.
fn rotate(call: &Call<'_>) -> Outcome<TensorType> {
    let input = call.tensor("self")?.ranked(2..)?;
    call.sizes("dims")?.with_length(2)?;
    let axes = input.axes(&call.ints("dims")?)?;
    Ok(match call.int("k")?.rem_euclid(4) {
        0 => copied(&input),
        2 => input.new_like(),
        _ => input.new_like().transposed(axes[0], axes[1]),
    })
}

/// Along each dimension in turn, the CPU cuts the tensor in two and joins the parts the other way round.
fn roll(call: &Call<'_>) -> Outcome<TensorType> {
    let (input, dims) = (call.tensor("self")?, call.ints("dims")?);
    let shifts = call.sizes("shifts")?.with_length(dims.len().max(1))?;
    if dims.is_empty() || input.is_empty().is_yes() {
        return Ok(copied(&input));
    }
    let mut result = input.ranked(1..)?.value.clone();
    for (&dim, &shift) in dims.iter().zip(shifts.iter()) {
        let axis = input.axis(dims.with(dim))?;
        let (size, cut) = (input.size(axis), (-shift).modulo(input.size(axis)));
        let parts =
            [cut, size - cut].map(|length| result.sliced(axis, Dim::ZERO, length, Dim::ONE));
        let is_decided = input.is_on_cpu() && cut.equals(0).known().is_some();
        let format = joint_format(parts.iter())
            .filter(|&format| format == MemoryFormat::Contiguous || is_decided);
        result = input.new_in(input.shape(), format);
    }
    Ok(result)
}

/// The side of the matrix whose diagonal `offset` has `length` elements.
fn side(length: Dim, offset: Dim) -> Dim {
    length + offset.max(-offset)
}

fn square(input: Tensor<'_>, offset: Dim) -> TensorType {
    input.new_contiguous(&[side(input.numel(), offset); 2])
}

fn diag_embed(call: &Call<'_>) -> Outcome<TensorType> {
    let input = call.tensor("self")?.ranked(1..)?;
    let [a, b] = diagonal_axes(call, input, input.rank() + 1)?;
    let last = input.rank() - 1;
    let mut shape = Dims::from_slice(&input.shape[..last]);
    for axis in [a.min(b), a.max(b)] {
        shape.insert(axis, side(input.shape[last], *call.size("offset")?));
    }
    Ok(input.new_contiguous(&shape))
}

/// Makes a matrix of a vector, and a vector of a matrix.
fn diag(call: &Call<'_>) -> Outcome<TensorType> {
    let (input, offset) = (call.tensor("self")?.ranked(1..=2)?, *call.size("diagonal")?);
    Ok(if input.rank() == 1 {
        square(input, offset)
    } else {
        copied(&diagonal_of(&input, [0, 1], offset))
    })
}
