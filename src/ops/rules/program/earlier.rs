//! Operators that only earlier versions of Inductor and FSDP have.

use crate::ops::rules::prelude::*;

rules! {
    "prims.philox_rand_like.default" => |call| Ok(call.tensor("input")?.typed(Dtypes::FLOAT)?.new_like()),
    "prims.philox_seed_like.default" => |call| Ok(call.tensor("other")?.new_contiguous(&[]).with_dtype(DType::I32)),
    "prims._low_memory_max_pool2d_offsets_to_indices.default" => offsets_to_indices,
    "fsdp.set_.default" | "inductor.accumulate_grad_.default@2.12" => |_| Ok(Value::None),
}

/// Several pointwise calls make the result, so only a contiguous operand settles its layout.
fn offsets_to_indices(call: &Call<'_>) -> Outcome<TensorType> {
    let offsets = call.tensor("self")?.ranked(2..)?;
    Ok(either_layout(copied(&offsets), &offsets.new_like()).with_dtype(DType::I64))
}
