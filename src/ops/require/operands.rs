//! The dtypes and devices of operands.

use crate::base::diag::{Code, Diagnostic};
use crate::ir::meta::promote::{self, Strength};
use crate::ir::meta::{Category, DType, Device, TensorType};
use crate::ops::operand::{Given, Tensor};
use crate::ops::{Blame, Outcome};

/// A set of dtypes that an operator takes.
#[derive(Clone, Copy)]
pub(crate) struct Dtypes {
    pub(crate) contains: fn(DType) -> bool,
    /// Completes "must be ...".
    pub(crate) description: &'static str,
}

macro_rules! dtype_sets {
    ($($name:ident $description:literal |$dtype:pat_param| $test:expr;)+) => {
        impl Dtypes {
            $(pub(crate) const $name: Dtypes = Dtypes { contains: |$dtype| $test, description: $description };)+
        }
    };
}

dtype_sets! {
    ANY "of any dtype" |_| true;
    BOOL "boolean" |dtype| dtype == DType::Bool;
    NUMERIC "numeric, not boolean" |dtype| dtype != DType::Bool;
    INTEGRAL "integer or boolean" |dtype| dtype.is_integral();
    INTEGER "integer" |dtype| dtype.category() == Category::Integer;
    REAL "real, not complex" |dtype| !dtype.is_complex();
    REAL_NUMERIC "integer or floating-point" |dtype| !dtype.is_complex() && dtype != DType::Bool;
    FLOAT "floating-point" |dtype| dtype.is_float();
    INEXACT "floating-point or complex" |dtype| !dtype.is_integral();
    COMPLEX "complex" |dtype| dtype.is_complex();
    HALF "f16 or bf16" |dtype| matches!(dtype, DType::F16 | DType::BF16);
    INDEX "i64 or i32" |dtype| matches!(dtype, DType::I64 | DType::I32);
    NOT_HALF "neither f16 nor bf16" |dtype| !matches!(dtype, DType::F16 | DType::BF16);
    UP_TO_F32 "f16, bf16 or f32" |dtype| matches!(dtype, DType::F16 | DType::BF16 | DType::F32);
    F32_OR_F64 "f32 or f64" |dtype| matches!(dtype, DType::F32 | DType::F64);
    COMPLEX_PART "f16, f32 or f64" |dtype| matches!(dtype, DType::F16 | DType::F32 | DType::F64);
    LAPACK "f32, f64, c64 or c128" |dtype| matches!(dtype, DType::F32 | DType::F64 | DType::C64 | DType::C128);
    F32 "f32" |dtype| dtype == DType::F32;
    I64 "i64" |dtype| dtype == DType::I64;
    I32 "i32" |dtype| dtype == DType::I32;
}

impl<T> Given<'_, T> {
    /// Requires `dtype`, which this argument has or leads to, to be one of `allowed`.
    pub(crate) fn leads_to(&self, dtype: DType, allowed: Dtypes) -> Outcome<DType> {
        if (allowed.contains)(dtype) {
            return Ok(dtype);
        }
        let message = format!(
            "{self} must be {} here, but is {dtype}",
            allowed.description
        );
        self.reject(Code::DtypeMismatch, message, format!("this is {dtype}"))
    }
}

impl Tensor<'_> {
    /// Requires one of these dtypes.
    pub(crate) fn typed(self, allowed: Dtypes) -> Outcome<Self> {
        self.leads_to(self.dtype, allowed).map(|_| self)
    }

    /// Like [`Tensor::typed`], for a kernel that only the CPU is known to lack for other dtypes.
    pub(crate) fn typed_on_cpu(self, allowed: Dtypes) -> Outcome<Self> {
        self.typed(if self.is_on_cpu() {
            allowed
        } else {
            Dtypes::ANY
        })
    }

    /// Like [`Tensor::typed`], for a kernel that is not even looked up if `result` is empty.
    pub(crate) fn typed_unless_empty(self, result: &TensorType, allowed: Dtypes) -> Outcome<Self> {
        self.typed(if result.is_empty().is_yes() || self.is_empty().is_yes() {
            Dtypes::ANY
        } else {
            allowed
        })
    }

    fn strength(self) -> Strength {
        match self.rank() {
            0 if self.is_number() => Strength::Number,
            0 => Strength::ZeroDimensional,
            _ => Strength::Dimensioned,
        }
    }
}

fn dtype_conflict(a: Tensor<'_>, b: Tensor<'_>, problem: &str) -> Diagnostic {
    Diagnostic::new(
        Code::DtypeMismatch,
        format!("{a} is {} and {b} is {}, {problem}", a.dtype, b.dtype),
    )
    .blame(&b, format!("this is {}", b.dtype))
    .blame(&a, format!("this is {}", a.dtype))
}

/// Requires the operands after `first` to have its dtype.
pub(crate) fn same_dtype(first: Tensor<'_>, others: &[Tensor<'_>]) -> Outcome<DType> {
    match others.iter().find(|other| other.dtype != first.dtype) {
        None => Ok(first.dtype),
        Some(&other) => dtype_conflict(first, other, "but they must have one dtype")
            .with_help("this operator does not promote: cast one of them with `prims.convert_element_type`")
            .fail(),
    }
}

/// The dtype that the operands promote to. There must be at least one.
pub(crate) fn common_dtype(operands: &[Tensor<'_>]) -> Outcome<DType> {
    let promoted = |operands: &[Tensor<'_>]| {
        promote::result_type(operands.iter().map(|x| (x.dtype, x.strength())))
    };
    promoted(operands).ok_or_else(|| {
        let other = operands
            .iter()
            .find(|&&other| promoted(&[operands[0], other]).is_none());
        dtype_conflict(
            operands[0],
            *other.unwrap_or(&operands[operands.len() - 1]),
            "which have no common dtype",
        )
        .into()
    })
}

/// Requires one device. It is known if any operand's is.
pub(crate) fn same_device<'a>(
    operands: impl IntoIterator<Item = Tensor<'a>>,
) -> Outcome<Option<Device>> {
    let mut located = operands
        .into_iter()
        .filter_map(|operand| Some((operand, operand.device?)));
    let Some((first, device)) = located.next() else {
        return Ok(None);
    };
    located
        .try_fold(device, |ours, (other, theirs)| {
            ours.unify(theirs).ok_or_else(|| {
                Diagnostic::new(
                    Code::DeviceMismatch,
                    format!("{first} is on {ours} and {other} is on {theirs}"),
                )
                .blame(&other, format!("this is on {theirs}"))
                .blame(&first, format!("this is on {ours}"))
                .into()
            })
        })
        .map(Some)
}

/// Like [`same_device`], but a CPU tensor of rank 0 goes with any device.
pub(crate) fn common_device(operands: &[Tensor<'_>]) -> Outcome<Option<Device>> {
    let mut placed = operands
        .iter()
        .copied()
        .filter(|operand| operand.rank() > 0 || !operand.is_on_cpu())
        .peekable();
    if placed.peek().is_none() {
        Ok(Some(Device::CPU))
    } else {
        same_device(placed)
    }
}

/// Requires one dtype and one device.
pub(crate) fn same_kind(
    first: Tensor<'_>,
    others: &[Tensor<'_>],
) -> Outcome<(DType, Option<Device>)> {
    Ok((
        same_dtype(first, others)?,
        same_device(std::iter::once(first).chain(others.iter().copied()))?,
    ))
}

/// Requires the dtype and device of `first`, unless it is empty and no kernel reads the others.
pub(crate) fn same_kind_if_read(first: Tensor<'_>, others: &[Tensor<'_>]) -> Outcome<()> {
    if first.is_empty().is_yes() {
        Ok(())
    } else {
        same_kind(first, others).map(drop)
    }
}
