//! Matrix products.

use crate::ops::rules::prelude::*;

rules! {
    "aten.mm.default" => |call| product(call.tensor("self")?, call.tensor("mat2")?, 2),
    "aten.bmm.default" => |call| product(call.tensor("self")?, call.tensor("mat2")?, 3),
    "aten.addmm.default" => addmm,
    "aten._grouped_mm.default" => grouped_mm,
}

/// `[n, k]` times `[k, m]` is a contiguous `[n, m]`. With a `rank` of 3, both have a batch in front.
fn product(left: Tensor<'_>, right: Tensor<'_>, rank: usize) -> Outcome<TensorType> {
    let (left, right) = (left.ranked(rank..=rank)?, right.ranked(rank..=rank)?);
    inner_sizes(left, right)?;
    if rank == 3 {
        same_size((left, 0), (right, 0), "both operands must hold the same number of matrices")?;
    }
    let (dtype, device) = same_kind(left, &[right])?;
    let result = TensorType::contiguous(dtype, &left.shape_with(rank - 1, right.shape[rank - 1]), device);
    left.typed_unless_empty(&result, if left.is_on_cuda() { Dtypes::INEXACT } else { Dtypes::NUMERIC })?;
    Ok(result)
}

/// A product pairs each column on the left with a row on the right.
fn inner_sizes(left: Tensor<'_>, right: Tensor<'_>) -> Outcome<()> {
    let (columns, rows) = (left.shape[left.rank() - 1], right.shape[right.rank() - 2]);
    if !columns.differs(rows) {
        return Ok(());
    }
    let help = if right.shape[right.rank() - 1] == columns {
        format!("the left matrix needs as many columns as the right one has rows: is a transpose of {right} missing?")
    } else {
        "the left matrix needs as many columns as the right one has rows".into()
    };
    let message = format!("cannot multiply {left} {} by {right} {}", list(left.shape()), list(right.shape()));
    Diagnostic::new(Code::ShapeMismatch, message)
        .blame(&right, format!("{right} has {}", count(rows, "row")))
        .blame(&left, format!("{left} has {}", count(columns, "column")))
        .with_help(help)
        .fail()
}

fn addmm(call: &Call<'_>) -> Outcome<TensorType> {
    let (addend, left) = (call.tensor("self")?, call.tensor("mat1")?);
    let result = product(left, call.tensor("mat2")?, 2)?;
    same_kind(left, &[addend])?;
    addend.broadcasts_to(result.shape(), "the product")?;
    Ok(result)
}

/// A 3-D operand has a matrix for each group. A 2-D one is cut into groups at `offs`.
fn grouped_mm(call: &Call<'_>) -> Outcome<TensorType> {
    const GROUPS: &str = "every operand must have the same number of groups";
    let (left, right) =
        (call.tensor("self")?.ranked(2..=3)?.typed(Dtypes::FLOAT)?, call.tensor("mat2")?.ranked(2..=3)?);
    let (dtype, device) = same_kind(left, &[right])?;
    if left.rank() + right.rank() > 4 {
        inner_sizes(left, right)?;
    }
    let (rows, columns) = (left.shape[left.rank() - 2], right.shape[right.rank() - 1]);
    let shape: Dims = match (left.rank(), right.rank(), call.optional::<&TensorType>("offs")?) {
        (3, 3, None) => [same_size((left, 0), (right, 0), GROUPS)?, rows, columns][..].into(),
        (3, 3, Some(offsets)) => return offsets.invalid("be `None` when both operands have 3 dimensions", offsets),
        (_, _, None) => {
            return call.reject(Code::ArgumentMismatch, "a 2-D operand needs `offs`".into(), "`offs` is missing");
        }
        (2, 2, Some(offsets)) => [offsets.typed(Dtypes::I32)?.dims::<1>()?[0], rows, columns][..].into(),
        (rank, _, Some(offsets)) => {
            same_size(
                (if rank == 3 { left } else { right }, 0),
                (offsets.typed(Dtypes::I32)?.ranked(1..=1)?, 0),
                GROUPS,
            )?;
            [rows, columns][..].into()
        }
    };
    if let Some(bias) = call.optional::<&TensorType>("bias")? {
        return bias.invalid("be `None`", bias);
    }
    if let Some(requested) = call.optional::<DType>("out_dtype")?.filter(|requested| **requested != dtype) {
        return requested.invalid(format_args!("be the operands' {dtype}"), *requested);
    }
    let alignment = 16 / dtype.item_size();
    aligned(left, alignment)?;
    aligned(right, alignment)?;

    // Each row of the result starts on a 16-byte boundary.
    let mut result = TensorType::contiguous(dtype, &shape, device);
    let mut padded = shape;
    padded[result.rank() - 1] = columns.ceil_div(alignment) * alignment;
    result.strides = MemoryFormat::Contiguous.strides(&padded);
    Ok(result)
}

/// Requires rows or columns that are contiguous, and that start `alignment` elements apart.
fn aligned(matrix: Tensor<'_>, alignment: i64) -> Outcome<()> {
    let (Some([.., row, column]), [.., rows, columns]) = (matrix.strides(), matrix.shape()) else { return Ok(()) };
    let fits = |unit: &Dim, other: &Dim, size: &Dim| {
        unit.equals(1) & other.at_least(size.max(1)) & other.modulo(alignment).equals(0)
    };
    if (fits(column, row, columns) | fits(row, column, rows)).is_no() {
        let message =
            format!("the rows or columns of {matrix} {} must be contiguous, and a multiple of 16 bytes apart", *matrix);
        return matrix.reject(Code::LayoutMismatch, message, format!("the last strides are {row} and {column}"));
    }
    Ok(())
}
