//! Sampling an image at the points of a grid, making such grids, and the gradients of both.

use crate::ops::rules::prelude::*;

rules! {
    "aten.grid_sampler.default" => |call| sample(call, call.tensor("input")?.ranked(4..=5)?.rank() - 2),
    "aten.grid_sampler_2d.default" => |call| sample(call, 2),
    "aten.grid_sampler_3d.default" => |call| sample(call, 3),
    "aten.grid_sampler_2d_backward.default" => |call| sample_backward(call, 2),
    "aten.grid_sampler_3d_backward.default" => |call| sample_backward(call, 3),
    "aten.affine_grid_generator.default" => affine_grid,
    "aten.affine_grid_generator_backward.default" => affine_grid_backward,

    facts {
        "aten.grid_sampler"
            => Fact::Autocast(AutocastFact::On(AutocastList::Gpu, Precision::Widest)),
        "aten.grid_sampler" => Fact::Cost(CostFact::Holds(Intermediates::Nothing)),
    }
}

/// The input is `[batch, channels, ...]`, and the grid `[batch, ..., coordinates]`.
fn sample(call: &Call<'_>, spatial: usize) -> Outcome<TensorType> {
    let rank = spatial + 2;
    let (input, grid) = (
        call.tensor("input")?.ranked(rank..=rank)?,
        call.tensor("grid")?.ranked(rank..=rank)?,
    );
    let batch = same_size((input, 0), (grid, 0), "each image needs one grid")?;
    grid.shaped(
        &grid.shape_with(rank - 1, (spatial as i64).into()),
        "the number of coordinates, in its last dimension",
    )?;
    input.filled_along(2..rank, "there is nothing to sample")?;
    let mode = call.size("interpolation_mode")?;
    if spatial == 3 && mode.is(2) {
        return mode.invalid("not be bicubic in three dimensions", *mode);
    }
    let shape = [&[batch, input.shape[1]], &grid.shape[1..rank - 1]].concat();
    let result = TensorType::contiguous(input.dtype, &shape, same_device([input, grid])?);
    if !result.is_empty().is_yes() {
        same_dtype(input.typed(Dtypes::FLOAT)?, &[grid])?;
    }
    Ok(result)
}

fn sample_backward(call: &Call<'_>, spatial: usize) -> Outcome<Value> {
    let (result, input, grid) = (
        sample(call, spatial)?,
        call.tensor("input")?,
        call.tensor("grid")?,
    );
    same_kind(
        input,
        &[call
            .tensor("grad_output")?
            .shaped(result.shape(), "the result of the sampling")?],
    )?;
    // The grid's gradient is computed whether or not it is asked for.
    let for_input = call.mask("output_mask", 2)?[0].then(|| copied(&input));
    Ok(Value::tuple([for_input, Some(copied(&grid))]))
}

/// The shapes of the matrices and of the grid, for images of `size`.
fn affine_shapes(call: &Call<'_>) -> Outcome<([Dim; 3], Vec<Dim>)> {
    let size = call.sizes("size")?;
    if !(4..=5).contains(&size.len()) {
        return size.invalid("have 4 or 5 items", list(&size));
    }
    let coordinates = Dim::from(size.len() as i64 - 2);
    let grid = size
        .with::<Dims>([&size[..1], &size[2..], &[coordinates]].concat().into())
        .each_at_least(0)?;
    Ok(([size[0], coordinates, coordinates + 1], grid.to_vec()))
}

fn affine_grid(call: &Call<'_>) -> Outcome<TensorType> {
    let (matrices, grid) = affine_shapes(call)?;
    let theta = call.tensor("theta")?.typed(Dtypes::NUMERIC)?;
    Ok(theta
        .shaped(&matrices, "one affine matrix for each image of `size`")?
        .new_contiguous(&grid))
}

fn affine_grid_backward(call: &Call<'_>) -> Outcome<TensorType> {
    let ([batch, rows, columns], grid) = affine_shapes(call)?;
    let incoming = call
        .tensor("grad")?
        .typed(Dtypes::NUMERIC)?
        .shaped(&grid, "the grid for `size`")?;
    Ok(incoming
        .new_contiguous(&[batch, columns, rows])
        .transposed(1, 2))
}
