//! Numbers that a kernel converts to the dtype that it computes in, which fails if they do not fit.

use super::convertible;
use crate::ir::meta::{DType, TensorType};
use crate::ops::facts::kernel::NumberDtype;
use crate::ops::{Base, Call, Outcome};

/// Holds a call to its operator's [`NumberDtype`] facts. Only the CPU's and CUDA's kernels are known to check.
pub(crate) fn converted_numbers(call: &Call<'_>, result: &TensorType) -> Outcome<()> {
    for (names, precision) in call.operator.converted_numbers() {
        let checks = result
            .device
            .is_none_or(|device| device.is_cpu() || device.is_cuda());
        if !checks
            || result.dtype == DType::Bool
            || (precision == NumberDtype::OwnIfFloat && !result.dtype.is_float())
        {
            continue;
        }
        // The CPU fills a single element without a kernel.
        let is_own =
            precision != NumberDtype::Widened && result.is_on_cpu() && result.numel().differs(1);
        let dtype = match result.dtype {
            DType::F16 | DType::BF16 if !is_own => DType::F32,
            dtype => dtype,
        };
        match convertible(call, names, dtype) {
            Err(overflow) if runs(call, result) => return Err(overflow),
            _ => {}
        }
    }
    Ok(())
}

/// A kernel with nothing to do returns before it converts anything.
fn runs(call: &Call<'_>, result: &TensorType) -> bool {
    let parameters = call.operator.schema.parameters.iter().enumerate();
    let tensors = parameters.filter(|(_, parameter)| parameter.ty.base == Base::Tensor);
    let operands =
        tensors.filter_map(|(index, _)| call.at::<Option<&TensorType>>(index).ok().flatten());
    operands
        .chain([result])
        .all(|tensor| tensor.is_empty().is_no())
}
