//! Products of matrices and vectors of fixed rank, as BLAS has them.

use crate::ops::rules::elementwise::elementwise;
use crate::ops::rules::prelude::*;

rules! {
    "aten.mm.default" | "aten.mm.dtype" => |call| widened(call, product(call.tensor("self")?, call.tensor("mat2")?, 2)?),
    "aten.bmm.default" | "aten.bmm.dtype" => |call| widened(call, product(call.tensor("self")?, call.tensor("mat2")?, 3)?),
    "aten.addmm.default" | "aten.addmm.dtype" | "aten._addmm_activation.default" => addmm,
    "aten.baddbmm.default" => |call| added(call, batch_product(call)?),
    "aten.addbmm.default" => addbmm,
    "aten.mv.default" => |call| matrix_times_vector(call.tensor("self")?, call.tensor("vec")?),
    "aten.addmv.default" => |call| added(call, matrix_times_vector(call.tensor("mat")?, call.tensor("vec")?)?),
    "aten.dot.default" => |call| dot(call.tensor("self")?, call.tensor("tensor")?),
    "aten.vdot.default" => |call| dot(call.tensor("self")?, call.tensor("other")?),
    "aten.outer.default" | "aten.ger.default" => outer,
    "aten.addr.default" => addr,

    facts {
        "aten._addmm_activation" | "aten.addbmm" | "aten.addmm" | "aten.addmv" | "aten.addr"
            | "aten.baddbmm" | "aten.bmm" | "aten.mm" | "aten.mv"
            => Fact::Autocast(AutocastFact::Kernel(Precision::Low)),
        "aten.dot" | "aten.vdot" => Fact::Autocast(AutocastFact::Kernel(Precision::Widest)),
        "aten.mm" | "aten.bmm" | "aten.mv" | "aten.dot" | "aten.vdot" | "aten._foreach_mm"
            => Fact::Cost(CostFact::Flops(Flops::Product { left: 0 })),
        "aten.addmm" | "aten.baddbmm" | "aten.addbmm" | "aten.addmv" | "aten._addmm_activation"
            => Fact::Cost(CostFact::Flops(Flops::Product { left: 1 })),
        "aten.addr" => Fact::Cost(CostFact::Flops(Flops::OuterProduct)),
        "aten.outer" | "aten.ger" => Fact::Cost(CostFact::Holds(Intermediates::Nothing)),
        "aten.addr" | "aten.ger" | "aten.outer" => Fact::Kernel(KernelFact::CastsToOut),
        "aten.addbmm" => Fact::Kernel(KernelFact::ConvertsOperandsToOut),
        "aten.addbmm" => Fact::Kernel(KernelFact::ResizesInPlace),
        "aten.addmv" | "aten.baddbmm" => Fact::Kernel(KernelFact::MayOverlapInPlace),
        "aten.addmv" => Fact::Kernel(KernelFact::ConvertsNumbers(&["alpha"], NumberDtype::Own)),
        "aten.addmv" => Fact::Kernel(KernelFact::ConvertsNumbers(&["beta"], NumberDtype::Own)),
        "aten.addmm" | "aten.addbmm" | "aten._addmm_activation"
            => Fact::Kernel(KernelFact::ConvertsNumbers(&["alpha", "beta"], NumberDtype::Widened)),
        "aten.mm" | "aten.bmm" | "aten.mv"
            => Fact::Values(ValuesFact::Contracts(Contraction::Matrices { left: "self",
                right: "mat2|other|vec", bias: "bias" })),
        "aten.addmm" | "aten._addmm_activation" | "aten.baddbmm" | "aten.addbmm" | "aten.addmv"
            => Fact::Values(ValuesFact::Contracts(Contraction::Matrices { left: "mat1|batch1|mat",
                right: "mat2|batch2|vec", bias: "self" })),
    }
}

/// `[n, k]` times `[k, m]` is a contiguous `[n, m]`. With a `rank` of 3, both have a batch in front.
fn product(left: Tensor<'_>, right: Tensor<'_>, rank: usize) -> Outcome<TensorType> {
    let (left, right) = (left.ranked(rank..=rank)?, right.ranked(rank..=rank)?);
    inner_sizes(left, right)?;
    if rank == 3 {
        same_size(
            (left, 0),
            (right, 0),
            "both operands must hold the same number of matrices",
        )?;
    }
    multiplied(
        left,
        right,
        &left.shape_with(rank - 1, right.shape[rank - 1]),
    )
}

/// The contiguous result of a kernel that multiplies and sums.
pub(super) fn multiplied(
    left: Tensor<'_>,
    right: Tensor<'_>,
    shape: &[Dim],
) -> Outcome<TensorType> {
    let (dtype, device) = same_kind(left, &[right])?;
    let result = TensorType::contiguous(dtype, shape, device);
    left.typed_unless_empty(
        &result,
        if left.is_on_cuda() {
            Dtypes::INEXACT
        } else {
            Dtypes::NUMERIC
        },
    )?;
    Ok(result)
}

/// A product pairs each column on the left with a row on the right. Neither may have rank 0.
pub(super) fn inner_sizes(left: Tensor<'_>, right: Tensor<'_>) -> Outcome<()> {
    let (columns, rows) = (
        left.shape[left.rank() - 1],
        right.shape[right.rank().saturating_sub(2)],
    );
    if !columns.differs(rows) {
        return Ok(());
    }
    let help = if right.shape[right.rank() - 1] == columns {
        format!(
            "the left matrix needs as many columns as the right one has rows: is a transpose of {right} missing?"
        )
    } else {
        "the left matrix needs as many columns as the right one has rows".into()
    };
    let message = format!(
        "cannot multiply {left} {} by {right} {}",
        list(left.shape()),
        list(right.shape())
    );
    Diagnostic::new(Code::ShapeMismatch, message)
        .blame(&right, format!("{right} has {}", count(rows, "row")))
        .blame(&left, format!("{left} has {}", count(columns, "column")))
        .with_help(help)
        .fail()
}

/// Applies `out_dtype`, with which a GPU returns its f32 accumulator unrounded.
fn widened(call: &Call<'_>, product: TensorType) -> Outcome<TensorType> {
    let Some(requested) = call.optional::<DType>("out_dtype")? else {
        return Ok(product);
    };
    let is_half = (Dtypes::HALF.contains)(product.dtype);
    if *requested != product.dtype && !(is_half && *requested == DType::F32) {
        let or_wider = if is_half { " or f32" } else { "" };
        return requested.invalid(
            format_args!("be the operands' {}{or_wider}", product.dtype),
            *requested,
        );
    }
    Ok(product.with_dtype(*requested))
}

/// Adds `self` to a product, which keeps its shape and its layout.
fn added(call: &Call<'_>, product: TensorType) -> Outcome<TensorType> {
    let addend = call.tensor("self")?;
    let factor = ["mat1", "batch1", "mat"]
        .iter()
        .find_map(|name| call.optional(name).transpose());
    let factor: Tensor<'_> = factor.ok_or(Stop::Unknown)??;
    let result = widened(call, product)?;
    if addend.dtype != result.dtype {
        same_dtype(factor, &[addend])?;
    }
    same_device([factor, addend])?;
    if !result.dtype.is_complex() && (result.is_empty() | factor.is_empty()).is_no() {
        convertible(call, &["alpha", "beta"], DType::F64)?;
    }
    addend.broadcasts_to(result.shape(), "the product")?;
    Ok(result)
}

fn addmm(call: &Call<'_>) -> Outcome<TensorType> {
    added(
        call,
        product(call.tensor("mat1")?, call.tensor("mat2")?, 2)?,
    )
}

fn batch_product(call: &Call<'_>) -> Outcome<TensorType> {
    product(call.tensor("batch1")?, call.tensor("batch2")?, 3)
}

fn addbmm(call: &Call<'_>) -> Outcome<TensorType> {
    let products = batch_product(call)?;
    added(call, products.new_contiguous(&products.shape[1..]))
}

fn matrix_times_vector(matrix: Tensor<'_>, vector: Tensor<'_>) -> Outcome<TensorType> {
    inner_sizes(matrix.ranked(2..=2)?, vector.ranked(1..=1)?)?;
    multiplied(matrix, vector, &matrix.shape[..1])
}

fn dot(left: Tensor<'_>, right: Tensor<'_>) -> Outcome<TensorType> {
    same_size(
        (left.ranked(1..=1)?, 0),
        (right.ranked(1..=1)?, 0),
        "the vectors must have one length",
    )?;
    multiplied(left.typed(Dtypes::NUMERIC)?, right, &[])
}

fn outer(call: &Call<'_>) -> Outcome<TensorType> {
    let (column, row) = (call.tensor("self")?, call.tensor("vec2")?);
    let shape = [column.dims::<1>()?[0], row.dims::<1>()?[0]];
    Ok(TensorType::contiguous(
        common_dtype(&[column, row])?,
        &shape,
        same_device([column, row])?,
    ))
}

/// Unlike the other sums with a product, this one is pointwise: it promotes, and follows the layout of `self`.
fn addr(call: &Call<'_>) -> Outcome<TensorType> {
    let (addend, column, row) = (
        call.tensor("self")?,
        call.tensor("vec1")?,
        call.tensor("vec2")?,
    );
    let shape = [column.dims::<1>()?[0], row.dims::<1>()?[0]];
    let expanded = addend
        .broadcasts_to(&shape, "the product")?
        .expanded(shape[..].into());
    let upright = column.unsqueezed(1);
    let operands = [addend.with(&expanded), column.with(&upright), row];
    let dtype = common_dtype(&operands)?;
    for factor in [call.number("beta")?, call.number("alpha")?] {
        let fits = match *factor {
            Number::Bool(_) => dtype == DType::Bool,
            _ => !dtype.is_integral() || factor.dtype().is_integral(),
        };
        if !fits {
            return factor.invalid(
                format_args!("be a number of the same kind as {dtype}"),
                *factor,
            );
        }
        factor.fitting(dtype)?;
    }
    elementwise(&operands, dtype)
}
