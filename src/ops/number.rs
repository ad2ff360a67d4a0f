//! Python numbers as operands.

use std::fmt;
use std::sync::LazyLock;

use crate::ir::meta::{Category, DType, Device, TensorType};
use crate::ir::sym::Dim;

/// The value of a `Scalar` argument.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Number {
    Bool(bool),
    Int(Dim),
    /// Past `i64::MAX`.
    Unsigned(u64),
    Float(f64),
    Complex(f64, f64),
}

impl Number {
    /// The dtype that the number has in promotion, and in a factory that is given none.
    pub(super) fn dtype(self) -> DType {
        match self {
            Number::Bool(_) => DType::Bool,
            Number::Int(_) => DType::I64,
            Number::Unsigned(_) => DType::U64,
            Number::Float(_) => DType::F32,
            Number::Complex(..) => DType::C64,
        }
    }

    /// The tensor that PyTorch wraps the number in.
    pub(super) fn wrapped(self) -> &'static TensorType {
        static WRAPPED: LazyLock<Vec<TensorType>> = LazyLock::new(|| {
            DType::ALL
                .iter()
                .map(|&dtype| TensorType::contiguous(dtype, &[], Some(Device::CPU)))
                .collect()
        });
        &WRAPPED[self.dtype() as usize]
    }

    /// The real part, unless it is symbolic.
    pub(super) fn real(self) -> Option<f64> {
        match self {
            Number::Bool(value) => Some(value.into()),
            Number::Int(value) => value.as_int().map(|value| value as f64),
            Number::Unsigned(value) => Some(value as f64),
            Number::Float(value) | Number::Complex(value, _) => Some(value),
        }
    }

    /// Whether PyTorch refuses to convert the number to `dtype`.
    pub(super) fn overflows(self, dtype: DType) -> bool {
        let Some(value) = self.real() else {
            return false;
        };
        if matches!(self, Number::Complex(_, imaginary) if imaginary != 0.0) && !dtype.is_complex()
        {
            return dtype != DType::Bool;
        }
        let largest = match dtype.real() {
            DType::F16 => 65504.0,
            DType::BF16 => f64::from(f32::from_bits(0x7f7f_0000)),
            DType::F32 => f64::from(f32::MAX),
            _ if dtype.category() == Category::Integer => {
                return self.overflows_integer(value, dtype);
            }
            _ => f64::MAX,
        };
        value.is_finite() && value.abs() > largest
    }

    fn overflows_integer(self, value: f64, dtype: DType) -> bool {
        let values = 2f64.powi(8 * dtype.item_size() as i32);
        let (least, most) = match (dtype, self) {
            (DType::I8 | DType::I16 | DType::I32 | DType::I64, _) => {
                (-values / 2.0, values / 2.0 - 1.0)
            }
            // A negative integer wraps around in an unsigned dtype, once.
            (_, Number::Int(_)) => (1.0 - values, values - 1.0),
            _ => (0.0, values - 1.0),
        };
        !(least..=most).contains(&value)
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Number::Bool(value) => f.write_str(if value { "True" } else { "False" }),
            Number::Int(value) => value.fmt(f),
            Number::Unsigned(value) => value.fmt(f),
            Number::Float(value) => write!(f, "{value:?}"),
            Number::Complex(real, imaginary) => write!(f, "({real}{imaginary:+}j)"),
        }
    }
}
