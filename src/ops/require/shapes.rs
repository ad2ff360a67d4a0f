//! Sizes that must agree or broadcast.

use std::fmt::Display;

use crate::base::diag::{Code, Diagnostic};
use crate::base::wording::list;
use crate::ir::meta::Dims;
use crate::ir::meta::elementwise::broadcast_size;
use crate::ir::sym::Dim;
use crate::ops::operand::{Given, Tensor};
use crate::ops::{Blame, Outcome};

/// Requires one size of each tensor to be equal. `why` becomes the help line.
pub(crate) fn same_size(
    (a, axis_a): (Tensor<'_>, usize),
    (b, axis_b): (Tensor<'_>, usize),
    why: &str,
) -> Outcome<Dim> {
    let (size_a, size_b) = (a.size(axis_a), b.size(axis_b));
    if !size_a.differs(size_b) {
        return Ok(if size_a.is_known() { size_a } else { size_b });
    }
    let (shape_a, shape_b) = (list(a.shape()), list(b.shape()));
    Diagnostic::new(
        Code::ShapeMismatch,
        format!("{a} {shape_a} and {b} {shape_b} do not fit: {size_a} against {size_b}"),
    )
    .blame(&b, format!("{b} has size {size_b} in dimension {axis_b}"))
    .blame(&a, format!("{a} has size {size_a} in dimension {axis_a}"))
    .with_help(why)
    .fail()
}

/// The shape that the operands broadcast to.
pub(crate) fn broadcast(operands: &[Tensor<'_>]) -> Outcome<Dims> {
    broadcast_shapes(
        operands
            .iter()
            .map(|operand| operand.with(operand.value.shape())),
    )
}

pub(crate) fn broadcast_shapes<'a>(
    shapes: impl Iterator<Item = Given<'a, &'a [Dim]>> + Clone,
) -> Outcome<Dims> {
    let mut result = Dims::from_elem(
        Dim::ONE,
        shapes.clone().map(|shape| shape.len()).max().unwrap_or(0),
    );
    for shape in shapes.clone() {
        for (back, (so_far, &size)) in result.iter_mut().rev().zip(shape.iter().rev()).enumerate() {
            *so_far = broadcast_size(*so_far, size).ok_or_else(|| {
                let earlier = shapes
                    .clone()
                    .find(|other| other.iter().rev().nth(back) == Some(so_far))
                    .unwrap_or(shape);
                not_broadcastable(earlier, shape, (*so_far, size), back + 1)
            })?;
        }
    }
    Ok(result)
}

fn not_broadcastable(
    a: Given<'_, &[Dim]>,
    b: Given<'_, &[Dim]>,
    (size_a, size_b): (Dim, Dim),
    back: usize,
) -> Diagnostic {
    Diagnostic::new(
        Code::ShapeMismatch,
        format!("cannot broadcast {a} {} with {b} {}", list(&a), list(&b)),
    )
    .blame(&b, format!("{b} has size {size_b} in dimension -{back}"))
    .blame(&a, format!("{a} has size {size_a} in dimension -{back}"))
    .with_help("counting from the last dimension, sizes must be equal or 1")
}

impl Tensor<'_> {
    /// Requires exactly this shape, which is that of `what`.
    pub(crate) fn shaped(self, shape: &[Dim], what: impl Display) -> Outcome<Self> {
        if shape.contains(&Dim::OVERFLOW) {
            let message =
                format!("{self} must have the shape of {what}, which is too large to exist");
            return self.reject(
                Code::SizeOverflow,
                message,
                "the shape that this needs overflows 64 bits",
            );
        } else if self.could_have_shape(shape) {
            return Ok(self);
        }
        let (own, wanted) = (list(self.shape()), list(shape));
        let code = if self.rank() == shape.len() {
            Code::ShapeMismatch
        } else {
            Code::RankMismatch
        };
        Diagnostic::new(
            code,
            format!("{self} must have shape {wanted}, but has {own}"),
        )
        .blame(&self, format!("{self} has shape {own}"))
        .with_help(format!("it must match {what}"))
        .fail()
    }

    /// Requires that broadcasting this tensor alone gives `shape`, which is that of `what`.
    pub(crate) fn broadcasts_to(self, shape: &[Dim], what: impl Display) -> Outcome<Self> {
        let mut pairs = self.shape.iter().rev().zip(shape.iter().rev());
        if self.rank() <= shape.len()
            && !pairs.any(|(own, &wanted)| own.differs(1) && own.differs(wanted))
        {
            return Ok(self);
        }
        Diagnostic::new(
            Code::ShapeMismatch,
            format!(
                "cannot broadcast {self} {} to {}",
                list(self.shape()),
                list(shape)
            ),
        )
        .blame(&self, format!("{self} has shape {}", list(self.shape())))
        .with_help(format!(
            "counting from the last dimension, each size must be 1 or that of {what}"
        ))
        .fail()
    }

    /// Requires that none of these dimensions has size 0.
    pub(crate) fn filled_along(
        self,
        axes: impl IntoIterator<Item = usize>,
        why: &str,
    ) -> Outcome<Self> {
        match axes.into_iter().find(|&axis| self.size(axis).is(0)) {
            None => Ok(self),
            Some(axis) => Diagnostic::new(
                Code::ShapeMismatch,
                format!("{self} {} is empty in dimension {axis}", list(self.shape())),
            )
            .blame(&self, format!("{self} has size 0 in dimension {axis}"))
            .with_help(why)
            .fail(),
        }
    }

    /// Requires that the last byte of a view has an address of 64 bits.
    pub(crate) fn addressable(self) -> Outcome<Self> {
        if (self.offset + self.extent()) * self.dtype.item_size() == Dim::OVERFLOW {
            return self.reject(
                Code::SizeOverflow,
                format!("the view {} is too large to exist", *self),
                "this overflows 64 bits",
            );
        }
        Ok(self)
    }

    /// Requires a contiguous tensor.
    pub(crate) fn packed(self) -> Outcome<Self> {
        if self.is_contiguous().is_no() {
            let message = format!("{self} must be contiguous here, but is {}", *self);
            return self.reject(Code::LayoutMismatch, message, "this is not contiguous");
        }
        Ok(self)
    }

    /// Requires that the tensor can be written to.
    pub(crate) fn writable(self) -> Outcome<Self> {
        if self.overlaps_itself().is_yes() {
            let message = format!(
                "cannot write to {self}, because several of its elements share one location"
            );
            return self.reject(
                Code::OverlappingWrite,
                message,
                format!("{self} has a stride of 0"),
            );
        }
        Ok(self)
    }
}
