//! Operators in which the data decides how many elements are read or returned.

use crate::ops::rules::prelude::*;

rules! {
    "aten.nonzero.default" | "aten.argwhere.default" => nonzero,
    "aten.nonzero_numpy.default" | "aten.where.default" => nonzero_by_dimension,
    "aten.nonzero_static.default" => nonzero_static,
    "aten.masked_select.default" => |call| Ok(masked(call)?.new_contiguous(&[call.data_dependent_size()])),
    "aten.masked_scatter.default" => masked_scatter,
    "aten.masked_scatter_backward.default" => |call| Ok(masked(call)?.new_contiguous(&call.shape("sizes")?)),
    "aten.repeat_interleave.Tensor" => |call| Ok(repeats(call)?.ranked(1..=1)?.new_contiguous(&[total(call)?])),
    "aten.repeat_interleave.self_Tensor" => repeat_each,
    "aten.repeat_interleave.self_int" => repeat_all,
    "aten.one_hot.default" => one_hot,
    "aten.bincount.default" => bincount,
    "aten._unique.default" => |call| Ok(Value::tuple(unique(call, None)?.into_iter().take(2))),
    "aten._unique2.default" | "aten.unique_dim.default" | "aten.unique_dim_consecutive.default"
        => |call| unique(call, call.optional("dim")?).map(Value::tuple),
    "aten.unique_consecutive.default" => unique_consecutive,

    facts {
        "aten.repeat_interleave.self_int"
            => Fact::Cost(CostFact::Holds(Intermediates::AtMostCopies(1))),
        "aten.repeat_interleave.self_Tensor"
            => Fact::Cost(CostFact::Holds(Intermediates::AtMostCopies(2))),
        "aten.one_hot" | "aten.argwhere" | "aten.nonzero_numpy"
            => Fact::Cost(CostFact::Holds(Intermediates::Nothing)),
        "aten.nonzero" | "aten.argwhere" | "aten.nonzero_numpy" | "aten._unique" | "aten._unique2"
            => Fact::Cost(CostFact::Selects(Selection::Rows)),
        "aten.unique_dim" | "aten.unique_consecutive" | "aten.unique_dim_consecutive"
            => Fact::Cost(CostFact::Selects(Selection::Elements)),
        "aten.masked_select" => Fact::Cost(CostFact::Selects(Selection::Masked)),
        "aten.nonzero" => Fact::Cost(CostFact::Folds(Folding::CountsNonzero)),
        "aten.one_hot" => Fact::Effect(EffectFact::SeldomWaitsForData),
        "aten.one_hot"
            => Fact::Values(ValuesFact::Needs("self",
                Domain::Position(Extent::Count("num_classes")))),
        "aten.repeat_interleave" => Fact::Values(ValuesFact::Needs("repeats", Domain::Repeats)),
        "aten.masked_scatter" => Fact::Values(ValuesFact::Needs("mask", Domain::SourceMask)),
    }
}

/// The positions are stored one dimension after another.
fn nonzero(call: &Call<'_>) -> Outcome<TensorType> {
    let input = call.tensor("self")?;
    let shape = [Dim::from(input.rank() as i64), call.data_dependent_size()];
    Ok(TensorType::contiguous(DType::I64, &shape, input.device).transposed(0, 1))
}

/// A tensor of rank 0 counts as a vector.
fn nonzero_by_dimension(call: &Call<'_>) -> Outcome<Value> {
    let input = operand(call)?;
    let positions = TensorType::contiguous(DType::I64, &[call.data_dependent_size()], input.device);
    Ok(Value::tuple(vec![positions; input.rank().max(1)]))
}

fn nonzero_static(call: &Call<'_>) -> Outcome<TensorType> {
    let input = call.tensor("self")?;
    let shape = [
        call.size("size")?.no_less_than(0)?,
        Dim::from(input.rank() as i64),
    ];
    Ok(input
        .new_in(
            &shape,
            input.is_on_cpu().then_some(MemoryFormat::Contiguous),
        )
        .with_dtype(DType::I64))
}

/// A contiguous copy of the operand, broadcast with `mask`.
fn masked(call: &Call<'_>) -> Outcome<TensorType> {
    let operands = [operand(call)?, call.tensor("mask")?.typed(Dtypes::BOOL)?];
    Ok(TensorType::contiguous(
        operands[0].dtype,
        &broadcast(&operands)?,
        common_device(&operands)?,
    ))
}

fn masked_scatter(call: &Call<'_>) -> Outcome<TensorType> {
    same_kind(call.tensor("self")?, &[call.tensor("source")?])?;
    masked(call)
}

fn repeats<'a>(call: &Call<'a>) -> Outcome<Tensor<'a>> {
    let repeats = call.tensor("repeats")?;
    repeats.typed_unless_empty(&repeats, Dtypes::INTEGER)
}

/// The sum of the tensor `repeats`.
fn total(call: &Call<'_>) -> Outcome<Dim> {
    if repeats(call)?.is_empty().is_yes() {
        return Ok(Dim::ZERO);
    }
    call.optional::<Dim>("output_size")?.map_or_else(
        || Ok(call.data_dependent_size()),
        |size| size.no_less_than(0),
    )
}

/// The shape of `self`, flattened if there is no `dim`, and the dimension that is repeated.
fn repeated(call: &Call<'_>) -> Outcome<(Dims, usize)> {
    let input = call.tensor("self")?;
    match call.optional("dim")? {
        Some(dim) => Ok((input.shape.clone(), input.ranked(1..)?.axis(dim)?)),
        None => Ok(([input.numel()][..].into(), 0)),
    }
}

fn repeat_each(call: &Call<'_>) -> Outcome<TensorType> {
    let (input, (mut shape, axis)) = (call.tensor("self")?, repeated(call)?);
    repeats(call)?.broadcasts_to(
        &[shape[axis]],
        format_args!("the repeated dimension of {input}"),
    )?;
    shape[axis] = if shape[axis].is(0) {
        Dim::ZERO
    } else {
        total(call)?
    };
    Ok(input.new_contiguous(&shape))
}

fn repeat_all(call: &Call<'_>) -> Outcome<TensorType> {
    let (mut shape, axis) = repeated(call)?;
    shape[axis] = shape[axis] * call.size("repeats")?.no_less_than(0)?;
    match call.optional::<Dim>("output_size")? {
        Some(size) if size.differs(shape[axis]) => {
            size.invalid(format_args!("be {}", shape[axis]), *size)
        }
        _ => Ok(call.tensor("self")?.new_contiguous(&shape)),
    }
}

/// With -1 classes, the largest element decides.
fn one_hot(call: &Call<'_>) -> Outcome<TensorType> {
    let (input, classes) = (
        call.tensor("self")?.typed(Dtypes::I64)?,
        call.size("num_classes")?,
    );
    let is_open = classes.is(-1) && !input.is_empty().is_yes();
    let classes = if is_open {
        call.data_dependent_size()
    } else {
        classes.no_less_than(1)?
    };
    Ok(input.new_contiguous(
        &input
            .shape
            .iter()
            .copied()
            .chain([classes])
            .collect::<Dims>(),
    ))
}

fn bincount(call: &Call<'_>) -> Outcome<TensorType> {
    let (input, least) = (
        call.tensor("self")?.ranked(1..=1)?.typed(Dtypes::INTEGER)?,
        call.size("minlength")?,
    );
    let least = least.no_less_than(0)?;
    if input.is_empty().is_yes() {
        return Ok(TensorType::contiguous(DType::I64, &[least], input.device));
    }
    let dtype = match call.optional::<&TensorType>("weights")? {
        Some(weights) if weights.shaped(input.shape(), input)?.dtype == DType::F32 => DType::F32,
        Some(_) => DType::F64,
        None => DType::I64,
    };
    Ok(TensorType::contiguous(
        dtype,
        &[call.data_dependent_size()],
        input.device,
    ))
}

/// The distinct elements or slices, which of them each one of the input is, and how often each occurs.
fn unique(call: &Call<'_>, dim: Option<Given<'_, i64>>) -> Outcome<[TensorType; 3]> {
    let (input, distinct) = (call.tensor("self")?, call.data_dependent_size());
    input.typed_unless_empty(&input, Dtypes::REAL)?;
    let (values, inverse, is_always_full) = match dim {
        None => (
            input.new_contiguous(&[distinct]),
            input.shape(),
            Some(false),
        ),
        Some(dim) => {
            let axis = input.ranked(1..)?.axis(dim)?;
            input.filled_along(
                (0..input.rank()).filter(|&other| other != axis),
                "empty slices cannot be compared",
            )?;
            // The slices are stacked along the first dimension, which is then moved back.
            let stacked = [&[distinct], &input.shape[..axis], &input.shape[axis + 1..]].concat();
            let values = input
                .new_contiguous(&stacked)
                .picked((1..=axis).chain([0]).chain(axis + 1..input.rank()));
            (
                values,
                &input.shape[axis..=axis],
                input.device.map(Device::is_cpu),
            )
        }
    };
    // A result that is not asked for is empty, except that the CPU always computes both for slices.
    let extra = |name, shape: &[Dim]| -> Outcome<TensorType> {
        let shape = match is_always_full {
            _ if call.flag(name)? => shape,
            Some(true) => shape,
            Some(false) => &[Dim::ZERO],
            None => &[Dim::UNKNOWN],
        };
        Ok(TensorType::contiguous(DType::I64, shape, input.device))
    };
    Ok([
        values,
        extra("return_inverse", inverse)?,
        extra("return_counts", &[distinct])?,
    ])
}

/// Along the only dimension of a vector, the slices are just its elements.
fn unique_consecutive(call: &Call<'_>) -> Outcome<Value> {
    let (input, dim) = (call.tensor("self")?, call.optional::<i64>("dim")?);
    let is_vector = input.rank() == 1;
    let results = unique(call, dim.filter(|dim| !(is_vector && **dim == 0)))?;
    if let Some(dim) = dim.filter(|_| input.rank() > 0) {
        let axis = input.axis(dim)?;
        let distinct = results[0].shape[axis];
        // The fake result is contiguous, and with a `dim` of -1 it repeats the input's sizes at its end.
        let after = if *dim == -1 {
            input.shape()
        } else {
            &input.shape[axis + 1..]
        };
        call.items_may_also_be(
            [0],
            input.new_contiguous(&[&input.shape[..axis], &[distinct], after].concat()),
        );
        // It also treats a vector as slices.
        if is_vector && !input.is_on_cuda() {
            call.items_may_also_be([1], copied(&input).with_dtype(DType::I64));
            call.items_may_also_be(
                [2],
                input.new_contiguous(&[distinct]).with_dtype(DType::I64),
            );
        }
    }
    Ok(Value::tuple(results))
}
