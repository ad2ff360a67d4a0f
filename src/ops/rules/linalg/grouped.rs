//! Products of groups of matrices, as in a mixture of experts.

use super::matmul::inner_sizes;
use super::quantized::SCALED;
use crate::ops::rules::prelude::*;

rules! {
    "aten._grouped_mm.default" => grouped_mm,
    "aten._scaled_grouped_mm.default" | "aten._scaled_grouped_mm_v2.default" => scaled_grouped_mm,

    facts {
        "aten._grouped_mm" | "aten._scaled_grouped_mm" | "aten._scaled_grouped_mm_v2"
            => Fact::Cost(CostFact::Flops(Flops::GroupedProduct)),
        "aten._grouped_mm" | "aten._scaled_grouped_mm" | "aten._scaled_grouped_mm_v2"
            => Fact::Values(ValuesFact::Needs("offs", Domain::GroupEnds)),
        "aten._grouped_mm"
            => Fact::Values(ValuesFact::Contracts(Contraction::Matrices { left: "self",
                right: "mat2|other|vec", bias: "bias" })),
    }
}

fn grouped_mm(call: &Call<'_>) -> Outcome<TensorType> {
    let (left, right) = (
        call.tensor("self")?.typed(Dtypes::UP_TO_F32)?,
        call.tensor("mat2")?,
    );
    let dtype = same_dtype(left, &[right])?;
    let result = grouped(call, left, right, dtype)?;
    aligned(left, 16 / dtype.item_size())?;
    aligned(right, 16 / dtype.item_size())?;
    Ok(result)
}

fn scaled_grouped_mm(call: &Call<'_>) -> Outcome<TensorType> {
    grouped(
        call,
        call.tensor("self")?.typed(SCALED)?,
        call.tensor("mat2")?.typed(SCALED)?,
        DType::BF16,
    )
}

/// A 3-D operand has a matrix for each group. A 2-D one is cut into groups at `offs`.
fn grouped(
    call: &Call<'_>,
    left: Tensor<'_>,
    right: Tensor<'_>,
    dtype: DType,
) -> Outcome<TensorType> {
    const GROUPS: &str = "every operand must have the same number of groups";
    let device = same_device([left.ranked(2..=3)?, right.ranked(2..=3)?])?;
    if left.rank() + right.rank() > 4 {
        inner_sizes(left, right)?;
    }
    let (rows, columns) = (left.shape[left.rank() - 2], right.shape[right.rank() - 1]);
    let shape: Dims = match (
        left.rank(),
        right.rank(),
        call.optional::<&TensorType>("offs")?,
    ) {
        (3, 3, None) => [same_size((left, 0), (right, 0), GROUPS)?, rows, columns][..].into(),
        (3, 3, Some(offsets)) => {
            return offsets.invalid("be `None` when both operands have 3 dimensions", offsets);
        }
        (_, _, None) => {
            return call.reject(
                Code::ArgumentMismatch,
                "a 2-D operand needs `offs`".into(),
                "`offs` is missing",
            );
        }
        (2, 2, Some(offsets)) => {
            [offsets.typed(Dtypes::I32)?.dims::<1>()?[0], rows, columns][..].into()
        }
        (rank, _, Some(offsets)) => {
            same_size(
                (if rank == 3 { left } else { right }, 0),
                (offsets.typed(Dtypes::I32)?.ranked(1..=1)?, 0),
                GROUPS,
            )?;
            [rows, columns][..].into()
        }
    };
    call.optional::<&TensorType>("offs")?
        .map(Tensor::packed)
        .transpose()?;
    if let Some(bias) = call.optional::<&TensorType>("bias")? {
        return bias.invalid("be `None`", bias);
    }
    if let Some(requested) = call
        .optional::<DType>("out_dtype")?
        .filter(|requested| **requested != dtype)
    {
        return requested.invalid(format_args!("be {dtype}"), *requested);
    }

    // Each row of the result starts on a 16-byte boundary.
    let alignment = 16 / dtype.item_size();
    let mut result = TensorType::contiguous(dtype, &shape, device);
    let mut padded = shape;
    padded[result.rank() - 1] = columns.ceil_div(alignment) * alignment;
    result.strides = MemoryFormat::Contiguous.strides(&padded);
    Ok(result)
}

/// Requires rows or columns that are contiguous, and that start `alignment` elements apart.
fn aligned(matrix: Tensor<'_>, alignment: i64) -> Outcome<()> {
    let (Some([.., row, column]), [.., rows, columns]) = (matrix.strides(), matrix.shape()) else {
        return Ok(());
    };
    let fits = |unit: &Dim, other: &Dim, size: &Dim| {
        unit.equals(1) & other.at_least(size.max(1)) & other.modulo(alignment).equals(0)
    };
    if (fits(column, row, columns) | fits(row, column, rows)).is_no() {
        let message = format!(
            "the rows or columns of {matrix} {} must be contiguous, and a multiple of 16 bytes apart",
            *matrix
        );
        return matrix.reject(
            Code::LayoutMismatch,
            message,
            format!("the last strides are {row} and {column}"),
        );
    }
    Ok(())
}
