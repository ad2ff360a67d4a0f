//! How kernels treat a tensor that they write to, as far as it follows from their facts and their tags.

use crate::base::diag::Code;
use crate::ir::meta::{DType, TensorType};
use crate::ops::Operator;
use crate::ops::facts::kernel::{KernelFact, OutKind};
use crate::ops::require::Dtypes;
use crate::ops::rules::is_elementwise;

/// Which dtypes `out` may have.
pub(super) enum OutDtype {
    /// That of the result.
    Same,
    /// Any that the result can be cast to.
    Castable,
    /// Any of these: the kernel computes in it, or converts to it whatever it is.
    Among(Dtypes),
}

const MASK: Dtypes = Dtypes {
    contains: |dtype| matches!(dtype, DType::Bool | DType::U8),
    description: "boolean or u8",
};

pub(super) fn out_dtype(form: &Operator, base: &Operator, result: &TensorType) -> OutDtype {
    // A generated form can hand the dtype of `out` only to a `dtype` parameter that it lacks itself.
    let can_compute = !is_generated(form)
        || (base.schema.position("dtype").is_some() && form.schema.position("dtype").is_none());
    if let Some(kind) = form.out_kind().filter(|_| can_compute) {
        return OutDtype::Among(match kind {
            OutKind::Any => Dtypes::ANY,
            OutKind::Window if result.numel().greater_than(1).is_yes() => Dtypes::FLOAT,
            OutKind::Window | OutKind::Inexact => Dtypes::INEXACT,
            OutKind::Real => Dtypes::REAL,
            OutKind::RealNumeric => Dtypes::REAL_NUMERIC,
            OutKind::Mask => MASK,
        });
    }
    let casts = match is_elementwise(base) {
        true => !form.kernel_is(KernelFact::DoesNotCastToOut),
        false => form.kernel_is(KernelFact::CastsToOut),
    };
    if casts && !is_generated(form) {
        OutDtype::Castable
    } else {
        OutDtype::Same
    }
}

/// Whether the `out` form may take what the plain operator refuses with `code`, since it works in the dtype of `out`.
pub(super) fn may_excuse(base: &Operator, code: Code) -> bool {
    match code {
        Code::DtypeMismatch => base.kernel_is(KernelFact::ConvertsOperandsToOut),
        Code::InvalidValue => base.kernel_is(KernelFact::TakesRangeOfOut),
        _ => false,
    }
}

/// A form that PyTorch generates calls the plain operator, and copies the result into `out`.
pub(super) fn is_generated(form: &Operator) -> bool {
    form.has_tag("generated")
}
