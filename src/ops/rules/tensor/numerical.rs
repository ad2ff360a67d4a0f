//! Numerical methods that PyTorch composes from other operators: integrals, gradients, covariances and powers.

use crate::ir::meta::promote::promote;
use crate::ops::read::Raw;
use crate::ops::rules::prelude::*;

rules! {
    "aten.trapezoid.dx" | "aten.trapezoid.x" | "aten.trapz.dx" | "aten.trapz.x" => integral,
    "aten.cumulative_trapezoid.dx" | "aten.cumulative_trapezoid.x" => trapezoids,
    "aten.gradient.*" => gradient,
    "aten.cov.default" | "aten.corrcoef.default" => covariance,
    "aten.vander.default" => |call| powers(call, call.tensor("x")?.ranked(1..=1)?, 0),
    "aten.linalg_vander.default" => |call| powers(call, call.tensor("x")?.typed(Dtypes::NUMERIC)?.typed(Dtypes::NOT_HALF)?, 2),

    facts {
        "aten.corrcoef" | "aten.cov" | "aten.cumulative_trapezoid" | "aten.trapezoid" | "aten.trapz"
            => Fact::Autocast(AutocastFact::On(AutocastList::Gpu, Precision::Mixed)),
        "aten.corrcoef" | "aten.cov"
            => Fact::Autocast(AutocastFact::On(AutocastList::Cpu, Precision::Mixed)),
        "aten.corrcoef" | "aten.cov" => Fact::Cost(CostFact::Flops(Flops::Uncounted)),
    }
}

/// The areas between neighbouring samples.
fn trapezoids(call: &Call<'_>) -> Outcome<TensorType> {
    let heights = call.tensor("y")?.ranked(1..)?.typed(Dtypes::NUMERIC)?;
    let axis = heights.axis(call.int("dim")?)?;
    let between =
        |samples: Tensor<'_>, axis| samples.shape_with(axis, (samples.size(axis) - 1).max(0));
    let Some(places) = call.optional::<&TensorType>("x")? else {
        return Ok(heights
            .new_contiguous(&between(heights, axis))
            .with_dtype(heights.dtype.floating()));
    };
    let mut shape = Dims::from_elem(Dim::ONE, heights.rank().saturating_sub(places.rank()));
    shape.extend_from_slice(places.typed(Dtypes::NUMERIC)?.shape());
    if places.rank() == 1 {
        same_size((heights, axis), (places, 0), "each sample needs one place")?;
        shape.swap(axis, heights.rank() - 1);
    }
    let spread = places.new_contiguous(&shape);
    let (sums, widths) = (between(heights, axis), between(places.with(&spread), axis));
    let shape = broadcast_shapes([heights.with(&sums[..]), places.with(&widths[..])].into_iter())?;
    let dtype = common_dtype(&[heights, places.with(&spread)])?.floating();
    Ok(TensorType::contiguous(
        dtype,
        &shape,
        same_device([heights, places])?,
    ))
}

fn integral(call: &Call<'_>) -> Outcome<TensorType> {
    let heights = call.tensor("y")?.ranked(1..)?;
    let axis = heights.axis(call.int("dim")?)?;
    // With no samples PyTorch returns zeros, before it looks at anything else.
    let areas = if heights.size(axis).is(0) {
        heights.value.clone()
    } else {
        trapezoids(call)?
    };
    Ok(copied(
        &areas.picked((0..areas.rank()).filter(|&other| other != axis)),
    ))
}

/// One result for each dimension. `spacing` is a step for all, or else steps or coordinates for each.
fn gradient(call: &Call<'_>) -> Outcome<Value> {
    const SIGNED: Dtypes = Dtypes {
        contains: |dtype| !matches!(dtype, DType::U8 | DType::Bool),
        description: "signed",
    };
    let (input, order) = (call.tensor("self")?.typed(SIGNED)?, call.int("edge_order")?);
    if !(1..=2).contains(&*order) {
        return order.invalid("be 1 or 2", *order);
    }
    let axes = call
        .optional("dim")?
        .map_or(Ok((0..input.rank()).collect()), |dims| {
            input.ranked(1..)?.axes(&dims)
        })?;
    let spacing = call
        .optional::<Raw>("spacing")?
        .filter(|spacing| spacing.site.parameter.ty.list.is_some());
    let steps = spacing.map(|_| call.tensors("spacing")).transpose()?;
    if let Some(steps) = steps.as_ref().filter(|steps| steps.len() != axes.len()) {
        return steps.invalid(
            format_args!("have {}", count(axes.len(), "item")),
            format_args!("a list of {}", steps.len()),
        );
    }
    let result = |(index, &axis): (usize, &usize)| {
        within_size(input, axis, order.with(Dim::from(*order + 1)), 0)?;
        let mut dtype = input.dtype.floating();
        if let Some(coordinates) = steps
            .as_ref()
            .map(|steps| steps[index])
            .filter(|step| !step.is_number())
        {
            same_size(
                (input, axis),
                (coordinates.ranked(1..=1)?, 0),
                "each sample needs one coordinate",
            )?;
            same_device([input, coordinates])?;
            dtype = promote(dtype, coordinates.dtype.floating()).ok_or(Stop::Unknown)?;
        }
        // The interior and the two edges are concatenated, so only a contiguous input has a sure layout.
        let format = input
            .suggested_format()
            .filter(|_| !(4..=5).contains(&input.rank()) || input.is_contiguous().is_yes());
        Ok(input.new_in(input.shape(), format).with_dtype(dtype))
    };
    axes.iter()
        .enumerate()
        .map(result)
        .collect::<Outcome<Vec<_>>>()
        .map(Value::tuple)
}

/// Rows are variables, and columns are observations. A single variable gives a single number.
fn covariance(call: &Call<'_>) -> Outcome<TensorType> {
    let input = call.tensor("self")?.ranked(..=2)?.typed(Dtypes::NUMERIC)?;
    let observations = input.size(input.rank().saturating_sub(1));
    for (name, allowed) in [("fweights", Dtypes::INTEGER), ("aweights", Dtypes::FLOAT)] {
        if let Some(weights) = call.optional::<&TensorType>(name)? {
            holding(
                weights.ranked(..=1)?.typed(allowed)?,
                observations,
                "observations",
            )?;
        }
    }
    let variables = if input.rank() == 2 {
        input.shape[0]
    } else {
        Dim::ONE
    };
    let shape: &[Dim] = if variables.equals(1).known().ok_or(Stop::Unknown)? {
        &[]
    } else {
        &[variables; 2]
    };
    let operands: List<Tensor<'_>> = [input]
        .into_iter()
        .chain(present(call, &["aweights"])?)
        .collect();
    Ok(input
        .new_contiguous(shape)
        .with_dtype(common_dtype(&operands)?.floating()))
}

/// A new last dimension holds `N` powers of each element, of which there must be at least `fewest`.
fn powers(call: &Call<'_>, bases: Tensor<'_>, fewest: i64) -> Outcome<TensorType> {
    let last = bases.rank().saturating_sub(1);
    let number = call
        .optional::<Dim>("N")?
        .unwrap_or(bases.with(bases.size(last)))
        .no_less_than(fewest)?;
    let dtype = if bases.dtype.is_integral() {
        DType::I64
    } else {
        bases.dtype
    };
    Ok(bases
        .new_contiguous(&[&bases.shape[..last], &[bases.size(last), number]].concat())
        .with_dtype(dtype))
}
