//! Views that keep every element, and rearrange or reinterpret the dimensions.

use crate::meta::Storage;
use crate::meta::view::Reshaping;
use crate::ops::rules::prelude::*;

rules! {
    "aten.view.default" | "aten._unsafe_view.default" => view,
    "aten.reshape.default" => reshape,
    "aten.permute.default" => permute,
    "aten.transpose.int" => transpose,
    "aten.t.default" => transpose_matrix,
    "aten.unsqueeze.default" => unsqueeze,
    "aten.squeeze.default" | "aten.squeeze.dim" | "aten.squeeze.dims" => squeeze,
    "aten.expand.default" => expand,
    "aten.view_as_real.default" => view_as_real,
    "aten.view_as_complex.default" => view_as_complex,
    "aten.alias.default" | "aten.detach.default" => |call| Ok(call.tensor("self")?.value.clone()),
}

/// The shape that `sizes` asks of `input`, with a -1 worked out.
fn resolve(input: Tensor<'_>, sizes: &Given<'_, Dims>) -> Outcome<Dims> {
    let mut shape = sizes.clone().each_at_least(-1)?.value;
    let (elements, stated) = (input.numel(), shape.iter().copied().filter(|size| !size.is(-1)).product::<Dim>());
    let mut open = shape.iter_mut().filter(|size| size.is(-1));
    let (fits, label) = match (open.next(), open.next()) {
        (Some(_), Some(_)) => return sizes.invalid("have at most one -1", list(sizes)),
        (Some(_), None) if stated.is(0) => return sizes.invalid("not have both 0 and -1", list(sizes)),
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
            format!("cannot give {input} {} the shape {}", list(input.shape()), list(sizes)),
        )
        .blame(sizes, format!("this needs {label}{}", count(stated, "element")))
        .blame(&input, format!("{input} has {elements}"))
        .with_help("a new shape must keep the number of elements")
        .fail();
    }
    Ok(shape)
}

fn view(call: &Call<'_>) -> Outcome<TensorType> {
    let (input, sizes) = (call.tensor("self")?, call.sizes("size")?);
    let shape = resolve(input, &sizes)?;
    match input.reshaping(&shape) {
        Reshaping::View(strides) => Ok(input.viewed(shape, Some(strides))),
        Reshaping::Undecided => Ok(input.viewed(shape, None)),
        Reshaping::Blocked(axis) => {
            Diagnostic::new(Code::LayoutMismatch, format!("cannot view {input} {} as {}", *input, list(&shape)))
                .blame(&input, format!("dimensions {} and {axis} of {input} are not adjacent in memory", axis - 1))
                .blame(&sizes, "this shape merges them")
                .with_help(
                    "use `aten.reshape`, which copies when it must, or clone the operand to a contiguous layout first",
                )
                .fail()
        }
    }
}

/// A view if the strides allow one, and else a contiguous copy.
fn reshape(call: &Call<'_>) -> Outcome<TensorType> {
    let input = call.tensor("self")?;
    let shape = resolve(input, &call.sizes("shape")?)?;
    Ok(match input.reshaping(&shape) {
        Reshaping::View(strides) => input.viewed(shape, Some(strides)),
        Reshaping::Blocked(_) => input.new_contiguous(&shape),
        Reshaping::Undecided => {
            TensorType { storage: Storage::Unknown, offset: Dim::UNKNOWN, ..input.viewed(shape, None) }
        }
    })
}

fn permute(call: &Call<'_>) -> Outcome<TensorType> {
    let (input, dims) = (call.tensor("self")?, call.ints("dims")?);
    if dims.len() != input.rank() {
        let has = format!("has {}", count(input.rank(), "dimension"));
        return Diagnostic::new(
            Code::RankMismatch,
            format!("{} is not a permutation for {input}, which {has}", list(&dims)),
        )
        .blame(&dims, format!("this names {}", count(dims.len(), "dimension")))
        .blame(&input, format!("{input} {has}"))
        .with_help("name each dimension exactly once")
        .fail();
    }
    Ok(input.picked(input.axes(&dims)?.iter().copied()))
}

fn transpose(call: &Call<'_>) -> Outcome<TensorType> {
    let input = call.tensor("self")?;
    Ok(input.transposed(input.axis(call.int("dim0")?)?, input.axis(call.int("dim1")?)?))
}

fn transpose_matrix(call: &Call<'_>) -> Outcome<TensorType> {
    let input = call.tensor("self")?.ranked(..=2)?;
    Ok(input.picked((0..input.rank()).rev()))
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
    if axes.iter().any(|&axis| input.size(axis).equals(1).known().is_none()) {
        return Err(Stop::Unknown);
    }
    Ok(input.picked((0..input.rank()).filter(|axis| !(axes.contains(axis) && input.shape[*axis].is(1)))))
}

fn expand(call: &Call<'_>) -> Outcome<TensorType> {
    let (input, sizes) = (call.tensor("self")?, call.sizes("size")?.each_at_least(-1)?);
    let Some(added) = sizes.len().checked_sub(input.rank()) else {
        let message = format!("cannot expand {input} {} to fewer dimensions, {}", list(input.shape()), list(&sizes));
        return Diagnostic::new(Code::RankMismatch, message)
            .blame(&sizes, format!("this has {}", count(sizes.len(), "size")))
            .blame(&input, format!("{input} has {}", count(input.rank(), "dimension")))
            .fail();
    };
    if sizes[..added].iter().any(|size| size.is(-1)) {
        return sizes.invalid("not have -1 for a new dimension", list(&sizes));
    }
    let shape: Dims = sizes
        .iter()
        .enumerate()
        .map(|(axis, &size)| if size.is(-1) { input.shape[axis - added] } else { size })
        .collect();
    input
        .broadcasts_to(&shape, sizes.with(()))
        .map_err(|stop| stop.also(&sizes, "only a size of 1 can be expanded"))?;
    Ok(input.expanded(shape))
}

fn view_as_real(call: &Call<'_>) -> Outcome<TensorType> {
    let input = call.tensor("self")?.typed(Dtypes::COMPLEX)?;
    let shape = input.shape.iter().copied().chain([Dim::from(2)]).collect();
    let strides = input.strides().map(|strides| strides.iter().map(|&stride| stride * 2).chain([Dim::ONE]).collect());
    Ok(TensorType { dtype: input.dtype.real(), offset: input.offset * 2, ..input.viewed(shape, strides) })
}

fn view_as_complex(call: &Call<'_>) -> Outcome<TensorType> {
    const PARTS: Dtypes = Dtypes {
        contains: |dtype| matches!(dtype, DType::F16 | DType::F32 | DType::F64),
        description: "f16, f32 or f64",
    };
    let input = call.tensor("self")?.typed(PARTS)?.ranked(1..)?;
    let last = input.rank() - 1;
    input.shaped(&input.shape_with(last, 2.into()), "pairs of a real and an imaginary part")?;
    if let Some(strides) = input.strides()
        && (strides[last].differs(1)
            || (0..last).any(|axis| input.shape[axis].differs(1) && strides[axis].modulo(2).differs(0)))
    {
        let message = format!("cannot view {input} {} as complex numbers", *input);
        return input.reject(Code::LayoutMismatch, message, "the last stride must be 1, and the others even");
    }
    let strides = input.strides().map(|strides| strides[..last].iter().map(|stride| stride.floor_div(2)).collect());
    let dtype = input.dtype.complex().ok_or(Stop::Unknown)?;
    Ok(TensorType { dtype, offset: input.offset.floor_div(2), ..input.viewed(input.shape[..last].into(), strides) })
}
