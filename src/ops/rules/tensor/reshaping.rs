//! Views that keep every element, and merge, split or broadcast dimensions.

use crate::base::limits;
use crate::ir::meta::Storage;
use crate::ir::meta::view::Reshaping;
use crate::ops::rules::prelude::*;

rules! {
    "aten.view.default" | "aten._unsafe_view.default" => |call| view(call.tensor("self")?, &call.sizes("size")?),
    "aten.view_as.default" => |call| view(call.tensor("self")?, &other_shape(call)?),
    "aten.reshape.default" => |call| reshape(call.tensor("self")?, &call.sizes("shape")?),
    "aten.reshape_as.default" => |call| reshape(call.tensor("self")?, &other_shape(call)?),
    "prims.reshape.default" => |call| Ok(copied(&reshape(operand(call)?, &call.shape("shape")?)?)),
    "aten.flatten.using_ints" => flatten,
    "aten.ravel.default" => |call| Ok(ravelled(call.tensor("self")?.value)),
    "aten.unflatten.int" => unflatten,
    "prims.collapse_view.default" => |call| view(operand(call)?, &collapsed(call)?),
    "prims.collapse.default" => |call| Ok(operand(call)?.new_contiguous(&collapsed(call)?)),
    "prims.split_dim.default" => |call| primitive(call, "dim", split_dim),
    "aten.expand.default" | "aten.broadcast_to.default" => |call| expand(call.tensor("self")?, call.sizes("size")?),
    "aten.expand_as.default" => |call| expand(call.tensor("self")?, other_shape(call)?),
    "aten.broadcast_tensors.default" => broadcast_tensors,
    "prims.broadcast_in_dim.default" => broadcast_in_dim,
    "aten.meshgrid.default" | "aten.meshgrid.indexing" => meshgrid,
    "aten.view_copy.default" | "aten._reshape_copy.default"
        => |call| Ok(copied(&reshape(call.tensor("self")?, &call.sizes("size")?)?)),

    facts {
        "aten._unsafe_view" => Fact::Cost(CostFact::SharesOperand),
        "aten.reshape" | "aten.reshape_as" | "aten.flatten" | "aten.ravel"
            => Fact::Cost(CostFact::MayCopy),
        "aten.broadcast_tensors" | "aten.meshgrid"
            => Fact::Cost(CostFact::Holds(Intermediates::Nothing)),
        "aten.reshape" | "aten.expand" => Fact::Cost(CostFact::Folds(Folding::KeepsElements)),
        "aten._unsafe_view" => Fact::Kernel(KernelFact::TrustsOperands),
        "aten._unsafe_view" | "prims.reshape"
            => Fact::Values(ValuesFact::Gives(Flow::Copies("self|a"))),
    }
}

/// The shape that `sizes` asks of `input`, with a -1 worked out.
fn resolve(input: Tensor<'_>, sizes: &Given<'_, Dims>) -> Outcome<Dims> {
    let mut shape = sizes.clone().each_at_least(-1)?.value;
    let (elements, stated) = (
        input.numel(),
        shape
            .iter()
            .copied()
            .filter(|size| !size.is(-1))
            .product::<Dim>(),
    );
    let mut open = shape.iter_mut().filter(|size| size.is(-1));
    let (fits, label) = match (open.next(), open.next()) {
        (Some(_), Some(_)) => return sizes.invalid("have at most one -1", list(sizes)),
        (Some(_), None) if stated.is(0) => {
            return sizes.invalid("not have both 0 and -1", list(sizes));
        }
        (Some(size), None) => {
            *size = elements.floor_div(stated);
            (!elements.modulo(stated).differs(0), "a multiple of ")
        }
        (None, _) => (!elements.differs(stated), ""),
    };
    if stated == Dim::OVERFLOW {
        return sizes.reject(
            Code::SizeOverflow,
            format!("the shape {} is too large to exist", list(sizes)),
            "this overflows 64 bits",
        );
    }
    if !fits {
        return Diagnostic::new(
            Code::ShapeMismatch,
            format!(
                "cannot give {input} {} the shape {}",
                list(input.shape()),
                list(sizes)
            ),
        )
        .blame(
            sizes,
            format!("this needs {label}{}", count(stated, "element")),
        )
        .blame(&input, format!("{input} has {elements}"))
        .with_help("a new shape must keep the number of elements")
        .fail();
    }
    Ok(shape)
}

fn other_shape<'a>(call: &Call<'a>) -> Outcome<Given<'a, Dims>> {
    call.tensor("other")
        .map(|other| other.with(other.shape.clone()))
}

pub(super) fn view(input: Tensor<'_>, sizes: &Given<'_, Dims>) -> Outcome<TensorType> {
    let shape = resolve(input, sizes)?;
    match input.reshaping(&shape) {
        Reshaping::View(strides) => Ok(input.viewed(shape, Some(strides))),
        Reshaping::Undecided => Ok(input.viewed(shape, None)),
        Reshaping::Blocked(axis) => {
            Diagnostic::new(Code::LayoutMismatch, format!("cannot view {input} {} as {}", *input, list(&shape)))
                .blame(&input, format!("dimensions {} and {axis} of {input} are not adjacent in memory", axis - 1))
                .blame(sizes, "this shape merges them")
                .with_help(
                    "use `aten.reshape`, which copies when it must, or clone the operand to a contiguous layout first",
                )
                .fail()
        }
    }
}

fn reshape(input: Tensor<'_>, sizes: &Given<'_, Dims>) -> Outcome<TensorType> {
    Ok(reshaped(&input, resolve(input, sizes)?))
}

/// A view if the strides allow one, and else a contiguous copy.
pub(in crate::ops::rules) fn reshaped(input: &TensorType, shape: Dims) -> TensorType {
    match input.reshaping(&shape) {
        Reshaping::View(strides) => input.viewed(shape, Some(strides)),
        Reshaping::Blocked(_) => input.new_contiguous(&shape),
        Reshaping::Undecided => TensorType {
            storage: Storage::Unknown,
            offset: Dim::UNKNOWN,
            ..input.viewed(shape, None)
        },
    }
}

/// The shape of `input` with the dimensions from `start` to `end` merged into one.
fn merged(input: Tensor<'_>, start: Given<'_, i64>, end: Given<'_, i64>) -> Outcome<Dims> {
    let (first, last) = (input.axis(start)?, input.axis(end)?);
    if last < first {
        return end.invalid(format_args!("not come before dimension {first}"), *end);
    }
    let size = (first..=last).map(|axis| input.size(axis)).product();
    Ok(input.shape[..first]
        .iter()
        .chain([&size])
        .chain(input.shape.iter().skip(last + 1))
        .copied()
        .collect())
}

fn flatten(call: &Call<'_>) -> Outcome<TensorType> {
    let input = call.tensor("self")?;
    let shape = merged(input, call.int("start_dim")?, call.int("end_dim")?)?;
    Ok(if shape.len() == input.rank() {
        input.value.clone()
    } else {
        reshaped(&input, shape)
    })
}

fn collapsed<'a>(call: &Call<'a>) -> Outcome<Given<'a, Dims>> {
    call.size("start")?.no_less_than(0)?;
    call.size("end")?.no_less_than(0)?;
    let end = call.int("end")?;
    Ok(end.with(merged(operand(call)?, call.int("start")?, end)?))
}

/// A contiguous vector of all the elements.
pub(super) fn ravelled(input: &TensorType) -> TensorType {
    contiguous_in(input, MemoryFormat::Contiguous)
        .viewed([input.numel()][..].into(), Some([Dim::ONE][..].into()))
}

/// A view in which `sizes` take the place of the dimension `dim`.
fn split_up(call: &Call<'_>, sizes: &Given<'_, Dims>) -> Outcome<TensorType> {
    let input = operand(call)?.ranked(1..)?;
    let axis = input.axis(call.int("dim")?)?;
    let parts = resolve(input.with(&input.picked(axis..=axis)), sizes)?;
    view(
        input,
        &sizes.with(
            [&input.shape[..axis], &parts, &input.shape[axis + 1..]]
                .concat()
                .into(),
        ),
    )
}

fn unflatten(call: &Call<'_>) -> Outcome<TensorType> {
    let sizes = call.sizes("sizes")?;
    if sizes.is_empty() {
        sizes.invalid("hold at least one size", "[]")
    } else {
        split_up(call, &sizes)
    }
}

fn split_dim(call: &Call<'_>) -> Outcome<TensorType> {
    let outer = call.size("outer_length")?;
    split_up(
        call,
        &outer.with([outer.no_less_than(1)?, Dim::from(-1)][..].into()),
    )
}

fn expand(input: Tensor<'_>, sizes: Given<'_, Dims>) -> Outcome<TensorType> {
    let sizes = sizes.each_at_least(-1)?;
    let Some(added) = sizes.len().checked_sub(input.rank()) else {
        let message = format!(
            "cannot expand {input} {} to fewer dimensions, {}",
            list(input.shape()),
            list(&sizes)
        );
        return Diagnostic::new(Code::RankMismatch, message)
            .blame(&sizes, format!("this has {}", count(sizes.len(), "size")))
            .blame(
                &input,
                format!("{input} has {}", count(input.rank(), "dimension")),
            )
            .fail();
    };
    if sizes[..added].iter().any(|size| size.is(-1)) {
        return sizes.invalid("not have -1 for a new dimension", list(&sizes));
    }
    let shape: Dims = sizes
        .iter()
        .enumerate()
        .map(|(axis, &size)| {
            if size.is(-1) {
                input.shape[axis - added]
            } else {
                size
            }
        })
        .collect();
    input
        .broadcasts_to(&shape, sizes.with(()))
        .map_err(|stop| stop.also(&sizes, "only a size of 1 can be expanded"))?;
    Ok(input.expanded(shape))
}

fn broadcast_tensors(call: &Call<'_>) -> Outcome<Value> {
    let tensors = call.tensors("tensors")?;
    let shape = broadcast(&tensors)?;
    Ok(Value::tuple(
        tensors.iter().map(|tensor| tensor.expanded(shape.clone())),
    ))
}

/// `broadcast_dimensions` says which dimensions of the result are the operand's own.
fn broadcast_in_dim(call: &Call<'_>) -> Outcome<TensorType> {
    let (input, shape, kept) = (
        operand(call)?,
        call.shape("shape")?,
        call.ints("broadcast_dimensions")?,
    );
    call.shape("broadcast_dimensions")?
        .with_length(input.rank())?;
    if !kept.is_sorted_by(|a, b| a < b)
        || kept.last().is_some_and(|&last| last >= shape.len() as i64)
    {
        return kept.invalid(
            format_args!("list dimensions of {} in ascending order", list(&shape)),
            list(&kept),
        );
    }
    let added = (0..shape.len()).filter(|&axis| kept.binary_search(&(axis as i64)).is_err());
    let spread = added.fold(input.value.clone(), |view, axis| view.unsqueezed(axis));
    expand(input.with(&spread), shape)
}

fn meshgrid(call: &Call<'_>) -> Outcome<Value> {
    let tensors = some_tensors(call)?;
    same_kind(tensors[0], &tensors)?;
    let mut shape = tensors
        .iter()
        .map(|tensor| Ok(tensor.ranked(..=1)?.numel()))
        .collect::<Outcome<Dims>>()?;
    let indexing = call
        .optional::<&str>("indexing")?
        .map_or(Ok("ij"), |given| given.one_of(&["ij", "xy"]))?;
    if shape.len() > limits::RANK {
        return Err(Stop::Unknown);
    }
    let mut axes: Axes = (0..shape.len()).collect();
    if indexing == "xy" && shape.len() > 1 {
        shape.swap(0, 1);
        axes.swap(0, 1);
    }
    Ok(Value::tuple(tensors.iter().zip(axes).map(
        |(tensor, own)| {
            let step = tensor
                .strides()
                .map(|strides| strides.first().copied().unwrap_or(Dim::ONE));
            let strides = step.map(|step| {
                (0..shape.len())
                    .map(|axis| if axis == own { step } else { Dim::ZERO })
                    .collect()
            });
            tensor.viewed(shape.clone(), strides)
        },
    )))
}
