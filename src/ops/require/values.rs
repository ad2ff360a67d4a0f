//! The values of literal arguments.

use crate::base::diag::Code;
use crate::base::wording::{count, either, list};
use crate::ir::meta::{DType, Dims, MemoryFormat};
use crate::ir::sym::Dim;
use crate::ops::Outcome;
use crate::ops::number::Number;
use crate::ops::operand::Given;

impl Given<'_, Dim> {
    pub(crate) fn no_less_than(self, least: i64) -> Outcome<Dim> {
        if self.less_than(least).is_yes() {
            self.invalid(format_args!("be at least {least}"), *self)
        } else {
            Ok(*self)
        }
    }
}

impl Given<'_, Dims> {
    pub(crate) fn each_at_least(self, least: i64) -> Outcome<Self> {
        if self.iter().any(|item| item.less_than(least).is_yes()) {
            return self.invalid(format_args!("have no item below {least}"), list(&self));
        }
        Ok(self)
    }

    pub(crate) fn with_length(self, length: usize) -> Outcome<Self> {
        if self.len() == length {
            Ok(self)
        } else {
            self.invalid(format_args!("have {}", count(length, "item")), list(&self))
        }
    }

    /// One item for each of `length` dimensions. A single item serves for them all.
    pub(crate) fn for_each_of(self, length: usize) -> Outcome<Self> {
        match self[..] {
            [only] => Ok(self.with(Dims::from_elem(only, length))),
            _ => self.with_length(length),
        }
    }
}

impl<'a> Given<'_, &'a str> {
    pub(crate) fn one_of(self, options: &[&str]) -> Outcome<&'a str> {
        if options.contains(&self.value) {
            return Ok(self.value);
        }
        self.invalid(
            format_args!(
                "be {}",
                either(options.iter().map(|option| format!("'{option}'")))
            ),
            format_args!("'{}'", *self),
        )
    }
}

impl Given<'_, Number> {
    /// Requires that the number can be converted to `dtype`.
    pub(crate) fn fitting(self, dtype: DType) -> Outcome<Self> {
        if self.overflows(dtype) {
            self.invalid(format_args!("fit in {dtype}"), *self)
        } else {
            Ok(self)
        }
    }
}

impl Given<'_, MemoryFormat> {
    /// Requires a format that says how to lay out a tensor of this rank.
    pub(crate) fn for_rank(self, rank: usize) -> Outcome<MemoryFormat> {
        let name = format!("torch.{}", self.torch_name());
        match self.rank() {
            Some(needed) if needed != rank => {
                let message = format!(
                    "`{name}` is for tensors with {needed} dimensions, and this has {rank}"
                );
                self.reject(
                    Code::RankMismatch,
                    message,
                    format!("this needs {needed} dimensions"),
                )
            }
            _ if *self == MemoryFormat::Preserve => self.invalid("name a layout", name),
            _ => Ok(*self),
        }
    }
}
