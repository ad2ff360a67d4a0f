//! Converts a bound argument to the type that a rule asks for.
//!
//! Binding has rejected what cannot be converted, so whatever does not fit here is merely unknown.

use smallvec::SmallVec;

use super::number::Number;
use super::operand::{Argument, Given, Tensor};
use super::schema::Parameter;
use super::{Context, Outcome, Stop};
use crate::base::diag::{Code, Span};
use crate::ir::meta::{DType, Device, MemoryFormat, TensorType, Value};
use crate::ir::sym::Dim;
use crate::ir::{Arg, ArgKind};

/// An argument before conversion: a literal, or a node's value.
#[derive(Clone, Copy)]
pub(super) enum Raw<'a> {
    Literal(&'a ArgKind),
    Computed(&'a Value),
}

impl<'a> Given<'a, Raw<'a>> {
    /// One item of a list. Anything else stands for each item.
    pub(super) fn item(self, index: usize, context: &Context<'a>) -> Self {
        match self.value {
            Raw::Literal(ArgKind::List(items) | ArgKind::Tuple(items)) if index < items.len() => {
                context.raw(&items[index], self.site.parameter, self.site.span)
            }
            Raw::Computed(Value::Tuple(items)) if index < items.len() => {
                self.with(Raw::Computed(&items[index]))
            }
            _ => self,
        }
    }

    pub(super) fn is_none(&self) -> bool {
        matches!(
            self.value,
            Raw::Literal(ArgKind::None) | Raw::Computed(Value::None)
        )
    }
}

impl<'a> Context<'a> {
    pub(super) fn raw(
        &self,
        arg: &'a Arg,
        parameter: &'static Parameter,
        fallback: Span,
    ) -> Given<'a, Raw<'a>> {
        let source = arg.as_node().map(|id| (&self.graph[id], self.value(id)));
        let span = if arg.span == Span::NONE {
            fallback
        } else {
            arg.span
        };
        let value = source.map_or(Raw::Literal(&arg.kind), |(_, value)| Raw::Computed(value));
        Given {
            value,
            site: Argument {
                parameter,
                span,
                source,
            },
        }
    }
}

pub(super) trait Read<'a>: Sized {
    fn read(raw: Given<'a, Raw<'a>>, context: &Context<'a>) -> Outcome<Self>;
}

impl<'a> Read<'a> for &'a TensorType {
    fn read(raw: Given<'a, Raw<'a>>, context: &Context<'a>) -> Outcome<Self> {
        match raw.value {
            Raw::Computed(Value::Tensor(tensor)) => Ok(tensor),
            _ if raw.is_none() => {
                let message = format!(
                    "`{}` must be a tensor, but is `None`",
                    raw.site.parameter.name
                );
                raw.reject(Code::ArgumentMismatch, message, "this is `None`")
            }
            // A symbolic number has no value, but promotes like any other of its kind.
            Raw::Computed(Value::Float(_)) => Ok(Number::Float(0.0).wrapped()),
            Raw::Computed(Value::Condition(_)) => Ok(Number::Bool(true).wrapped()),
            _ => Number::read(raw, context).map(Number::wrapped),
        }
    }
}

impl Tensor<'_> {
    /// Whether this is a Python number in a tensor's place.
    pub(super) fn is_number(&self) -> bool {
        !matches!(
            self.site.source,
            Some((_, Value::Tensor(_) | Value::Tuple(_)))
        )
    }
}

/// The argument as it is, for a rule that only counts items or looks for itself.
impl<'a> Read<'a> for Raw<'a> {
    fn read(raw: Given<'a, Raw<'a>>, _: &Context<'a>) -> Outcome<Self> {
        Ok(raw.value)
    }
}

impl<'a> Read<'a> for Number {
    fn read(raw: Given<'a, Raw<'a>>, _: &Context<'a>) -> Outcome<Self> {
        Ok(match raw.value {
            Raw::Literal(&ArgKind::Bool(value)) => Number::Bool(value),
            Raw::Literal(&ArgKind::Int(value)) => Number::Int(value.into()),
            Raw::Literal(ArgKind::BigInt(digits)) => {
                Number::Unsigned(digits.parse().or(Err(Stop::Unknown))?)
            }
            Raw::Literal(&ArgKind::Float(value)) => Number::Float(value),
            Raw::Literal(&ArgKind::Complex(real, imaginary)) => Number::Complex(real, imaginary),
            Raw::Computed(&Value::Int(value)) => Number::Int(value),
            _ => return Err(Stop::Unknown),
        })
    }
}

impl<'a> Read<'a> for Dim {
    fn read(raw: Given<'a, Raw<'a>>, _: &Context<'a>) -> Outcome<Self> {
        Ok(match raw.value {
            Raw::Literal(&ArgKind::Int(value)) => value.into(),
            Raw::Literal(&ArgKind::Bool(value)) => i64::from(value).into(),
            Raw::Computed(&Value::Int(value)) => value,
            _ => Dim::UNKNOWN,
        })
    }
}

impl<'a> Read<'a> for i64 {
    fn read(raw: Given<'a, Raw<'a>>, context: &Context<'a>) -> Outcome<Self> {
        Dim::read(raw, context)?.as_int().ok_or(Stop::Unknown)
    }
}

impl<'a> Read<'a> for f64 {
    fn read(raw: Given<'a, Raw<'a>>, context: &Context<'a>) -> Outcome<Self> {
        Number::read(raw, context)?.real().ok_or(Stop::Unknown)
    }
}

impl<'a> Read<'a> for bool {
    fn read(raw: Given<'a, Raw<'a>>, context: &Context<'a>) -> Outcome<Self> {
        Ok(!raw.is_none() && f64::read(raw, context)? != 0.0)
    }
}

impl<'a> Read<'a> for &'a str {
    fn read(raw: Given<'a, Raw<'a>>, _: &Context<'a>) -> Outcome<Self> {
        match raw.value {
            Raw::Literal(ArgKind::Str(text) | ArgKind::Global(text)) => Ok(text),
            _ => Err(Stop::Unknown),
        }
    }
}

impl<'a> Read<'a> for DType {
    fn read(raw: Given<'a, Raw<'a>>, _: &Context<'a>) -> Outcome<Self> {
        use DType::*;
        // The start of PyTorch's enum. Schemas give their defaults by number.
        const NUMBERED: [DType; 12] = [U8, I8, I16, I32, I64, F16, F32, F64, C32, C64, C128, Bool];
        match raw.value {
            Raw::Literal(&ArgKind::DType(dtype)) => Ok(dtype),
            Raw::Literal(&ArgKind::Int(number)) => numbered(&NUMBERED, number),
            _ => Err(Stop::Unknown),
        }
    }
}

impl<'a> Read<'a> for MemoryFormat {
    fn read(raw: Given<'a, Raw<'a>>, _: &Context<'a>) -> Outcome<Self> {
        match raw.value {
            Raw::Literal(&ArgKind::MemoryFormat(format)) => Ok(format),
            Raw::Literal(&ArgKind::Int(number)) => numbered(&MemoryFormat::ALL, number),
            _ => Err(Stop::Unknown),
        }
    }
}

fn numbered<T: Copy>(members: &[T], number: i64) -> Outcome<T> {
    usize::try_from(number)
        .ok()
        .and_then(|index| members.get(index).copied())
        .ok_or(Stop::Unknown)
}

impl<'a> Read<'a> for Device {
    fn read(raw: Given<'a, Raw<'a>>, _: &Context<'a>) -> Outcome<Self> {
        match raw.value {
            Raw::Literal(&ArgKind::Device(device)) => Ok(device),
            Raw::Literal(ArgKind::Str(text)) => Device::parse(text).map_or_else(
                || raw.invalid("name a device", format_args!("'{text}'")),
                Ok,
            ),
            _ => Err(Stop::Unknown),
        }
    }
}

/// An item that keeps its own place, so that it can be blamed alone.
impl<'a, T: Read<'a>> Read<'a> for Given<'a, T> {
    fn read(raw: Given<'a, Raw<'a>>, context: &Context<'a>) -> Outcome<Self> {
        Ok(raw.with(T::read(raw, context)?))
    }
}

impl<'a, T: Read<'a>> Read<'a> for Option<T> {
    fn read(raw: Given<'a, Raw<'a>>, context: &Context<'a>) -> Outcome<Self> {
        if raw.is_none() {
            Ok(None)
        } else {
            T::read(raw, context).map(Some)
        }
    }
}

pub(super) type List<T> = SmallVec<[T; 4]>;

impl<'a, T: Read<'a>> Read<'a> for List<T> {
    fn read(raw: Given<'a, Raw<'a>>, context: &Context<'a>) -> Outcome<Self> {
        let read = |item| T::read(item, context);
        match raw.value {
            Raw::Literal(ArgKind::List(items) | ArgKind::Tuple(items)) => items
                .iter()
                .map(|item| read(context.raw(item, raw.site.parameter, raw.site.span)))
                .collect(),
            Raw::Computed(Value::Tuple(items)) => items
                .iter()
                .map(|item| read(raw.with(Raw::Computed(item))))
                .collect(),
            // Where a schema says `int[2]`, a lone integer stands for both.
            Raw::Literal(ArgKind::Int(_) | ArgKind::Float(_)) | Raw::Computed(Value::Int(_)) => (0
                ..raw.site.parameter.ty.list.unwrap_or(1).max(1))
                .map(|_| read(raw))
                .collect(),
            _ => Err(Stop::Unknown),
        }
    }
}
