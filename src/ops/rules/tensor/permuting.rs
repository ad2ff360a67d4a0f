//! Views that reorder dimensions, or add or drop ones of size 1.

use crate::ops::rules::prelude::*;

rules! {
    "aten.permute.default" => permute,
    "prims.transpose.default" => |call| primitive(call, "permutation", permute),
    "aten.transpose.int" | "aten.swapaxes.default" | "aten.swapdims.default" => transpose,
    "aten.t.default" => |call| Ok(reversed(call.tensor("self")?.ranked(..=2)?)),
    "aten.numpy_T.default" => |call| call.tensor("self").map(reversed),
    "aten.mT.default" | "aten.mH.default" | "aten.adjoint.default" => transpose_matrices,
    "aten.matrix_H.default" => |call| call.tensor("self")?.ranked(..=2).and_then(|_| transpose_matrices(call)),
    "aten.movedim.int" | "aten.movedim.intlist" | "aten.moveaxis.int" | "aten.moveaxis.intlist" => movedim,
    "aten.unsqueeze.default" => unsqueeze,
    "aten.squeeze.default" | "aten.squeeze.dim" | "aten.squeeze.dims" => squeeze,
    "prims.squeeze.default" => |call| primitive(call, "dimensions", squeeze_exactly),
    "aten.atleast_1d.default" => |call| Ok(with_rank(call.tensor("self")?.value, 1)),
    "aten.atleast_2d.default" => |call| Ok(with_rank(call.tensor("self")?.value, 2)),
    "aten.atleast_3d.default" => |call| Ok(with_rank(call.tensor("self")?.value, 3)),
    "aten.atleast_1d.Sequence" => |call| each_with_rank(call, 1),
    "aten.atleast_2d.Sequence" => |call| each_with_rank(call, 2),
    "aten.atleast_3d.Sequence" => |call| each_with_rank(call, 3),

    facts {
        "aten.atleast_1d" | "aten.atleast_2d" | "aten.atleast_3d"
            => Fact::Cost(CostFact::Holds(Intermediates::Nothing)),
        "aten.permute" | "aten.t" | "aten.squeeze" | "aten.unsqueeze"
            => Fact::Cost(CostFact::Folds(Folding::KeepsElements)),
    }
}

fn permute(call: &Call<'_>) -> Outcome<TensorType> {
    let (input, dims) = (operand(call)?, call.at::<Given<List<i64>>>(1)?);
    if dims.len() != input.rank() {
        let has = format!("has {}", count(input.rank(), "dimension"));
        return Diagnostic::new(
            Code::RankMismatch,
            format!(
                "{} is not a permutation for {input}, which {has}",
                list(&dims)
            ),
        )
        .blame(
            &dims,
            format!("this names {}", count(dims.len(), "dimension")),
        )
        .blame(&input, format!("{input} {has}"))
        .with_help("name each dimension exactly once")
        .fail();
    }
    Ok(input.picked(input.axes(&dims)?.iter().copied()))
}

fn transpose(call: &Call<'_>) -> Outcome<TensorType> {
    let input = call.tensor("self")?;
    Ok(input.transposed(input.axis(call.at(1)?)?, input.axis(call.at(2)?)?))
}

fn reversed(input: Tensor<'_>) -> TensorType {
    input.picked((0..input.rank()).rev())
}

/// A tensor of rank 0 is its own transpose, but a vector has none.
fn transpose_matrices(call: &Call<'_>) -> Outcome<TensorType> {
    let input = call.tensor("self")?;
    match input.rank() {
        0 => Ok(input.value.clone()),
        rank => Ok(input.ranked(2..)?.transposed(rank - 2, rank - 1)),
    }
}

/// The dimensions that are not named keep their order.
fn movedim(call: &Call<'_>) -> Outcome<TensorType> {
    let input = call.tensor("self")?;
    let (sources, destinations) = (
        input.axes(&call.ints("source")?)?,
        input.axes(&call.ints("destination")?)?,
    );
    call.sizes("destination")?.with_length(sources.len())?;
    let mut others = (0..input.rank()).filter(|axis| !sources.contains(axis));
    let moved_to = |place| {
        destinations
            .iter()
            .position(|&axis| axis == place)
            .map(|index| sources[index])
    };
    let order: Axes = (0..input.rank())
        .filter_map(|place| moved_to(place).or_else(|| others.next()))
        .collect();
    Ok(input.picked(order.iter().copied()))
}

fn unsqueeze(call: &Call<'_>) -> Outcome<TensorType> {
    let input = call.tensor("self")?;
    Ok(input.unsqueezed(input.axis_among(call.int("dim")?, input.rank() + 1)?))
}

/// Drops those of the named dimensions that have size 1. PyTorch keeps a symbolic one.
fn squeeze(call: &Call<'_>) -> Outcome<TensorType> {
    let input = call.tensor("self")?;
    let axes = match call.optional("dim")? {
        Some(dims) => input.axes(&dims)?,
        None => (0..input.rank()).collect(),
    };
    if axes
        .iter()
        .any(|&axis| input.size(axis).equals(1).known().is_none())
    {
        return Err(Stop::Unknown);
    }
    Ok(input.picked(
        (0..input.rank()).filter(|axis| !(axes.contains(axis) && input.shape[*axis].is(1))),
    ))
}

/// Each dimension that is named must have size 1.
fn squeeze_exactly(call: &Call<'_>) -> Outcome<TensorType> {
    let input = operand(call)?;
    let axes = input.axes(&call.ints("dimensions")?)?;
    for &axis in &axes {
        input.ranked(1..)?.shaped(
            &input.shape_with(axis, Dim::ONE),
            "a size of 1 in each dimension that is dropped",
        )?;
    }
    Ok(input.picked((0..input.rank()).filter(|axis| !axes.contains(axis))))
}

/// Adds dimensions up to `rank`: the first two in front, and a third at the end.
pub(super) fn with_rank(input: &TensorType, rank: usize) -> TensorType {
    (input.rank()..rank).fold(input.clone(), |view, has| {
        view.unsqueezed(if has == 2 { 2 } else { 0 })
    })
}

fn each_with_rank(call: &Call<'_>, rank: usize) -> Outcome<Value> {
    Ok(Value::tuple(
        call.tensors("tensors")?
            .iter()
            .map(|tensor| with_rank(tensor, rank)),
    ))
}
