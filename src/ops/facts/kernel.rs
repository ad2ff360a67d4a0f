//! How PyTorch's kernel treats its operands, where no schema says so. These facts come from comparing with PyTorch.

use super::Fact;
use crate::ops::Operator;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum KernelFact {
    /// It computes in the dtype of `out`, or converts to it whatever it is.
    OutMayBe(OutKind),
    /// A pointwise kernel that, unlike the others, does not cast its result to the dtype of `out`.
    DoesNotCastToOut,
    /// A kernel that casts its result although it is not pointwise.
    CastsToOut,
    /// With an `out`, it takes operands whose dtypes it otherwise refuses.
    ConvertsOperandsToOut,
    /// Its bounds must suit the dtype of `out`, and not that of its operand.
    TakesRangeOfOut,
    /// Any `out` with the right number of elements keeps its shape.
    FillsAnyShape,
    /// `out` may get the layout of the result even if it has the right shape.
    RestridesOut,
    /// An `out` that is resized is contiguous, whatever the layout of the plain operator's result.
    ResizesToContiguous,
    /// An `out` that is resized may be laid out otherwise than the plain operator's result.
    ResizesItsOwnWay,
    /// The in-place form refuses to cast its result.
    KeepsDtypeInPlace,
    /// The in-place form resizes its operand as if that were an `out`.
    ResizesInPlace,
    /// The in-place form may write to a tensor that overlaps itself, with at most a warning.
    MayOverlapInPlace,
    /// Its first operand ends up as a view of another.
    BecomesViewOfSource,
    /// It does not check its operands. On a bad call it reads past a buffer, or crashes.
    TrustsOperands,
    /// Its library fails on a tensor with no elements or no dimensions.
    NeedsElements,
    /// It converts these arguments to the dtype of its result, and fails if one does not fit.
    ConvertsNumbers(&'static [&'static str], NumberDtype),
}

/// What the CPU converts a number to for a result in half precision. CUDA computes such a result in f32.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum NumberDtype {
    Own,
    /// For integers the kernel first negates or rounds the number, so its range is not held against it.
    OwnIfFloat,
    Widened,
}

/// The dtypes that a kernel can compute in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum OutKind {
    Any,
    Inexact,
    Real,
    RealNumeric,
    /// Boolean or u8.
    Mask,
    /// A float. A window of one element is just filled, so it may also be complex.
    Window,
}

/// The group that PyTorch's naming puts an overload in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Family {
    Out,
    Backward,
    ForEach,
    InPlace,
    Linalg,
    Sparse,
    Quantized,
    Nested,
    Other,
}

impl Operator {
    /// Whether this is stated of the overload itself. How a form writes does not follow from how its base does.
    pub(in crate::ops) fn kernel_is(&self, wanted: KernelFact) -> bool {
        self.own_facts()
            .iter()
            .any(|fact| matches!(fact, Fact::Kernel(fact) if *fact == wanted))
    }

    pub(in crate::ops) fn out_kind(&self) -> Option<OutKind> {
        self.own_facts().iter().find_map(|fact| match fact {
            Fact::Kernel(KernelFact::OutMayBe(kind)) => Some(*kind),
            _ => None,
        })
    }

    pub(in crate::ops) fn converted_numbers(
        &self,
    ) -> impl Iterator<Item = (&'static [&'static str], NumberDtype)> {
        self.own_facts().iter().filter_map(|fact| match *fact {
            Fact::Kernel(KernelFact::ConvertsNumbers(names, precision)) => Some((names, precision)),
            _ => None,
        })
    }

    /// Whether a bad call may crash where another kernel would raise. Gradients count on their forward call's checks,
    /// and the libraries outside ATen on their callers'.
    pub(crate) fn trusts_operands(&self) -> bool {
        self.is_backward()
            || !matches!(self.namespace(), "aten" | "prims" | "quantized_decomposed")
                && !self.is_declared()
            || self
                .facts()
                .any(|fact| matches!(fact, Fact::Kernel(KernelFact::TrustsOperands)))
    }

    pub(crate) fn needs_elements(&self) -> bool {
        self.facts()
            .any(|fact| matches!(fact, Fact::Kernel(KernelFact::NeedsElements)))
    }

    /// Whether it computes the gradients of another operator.
    pub(crate) fn is_backward(&self) -> bool {
        self.is_named_with(&["backward"])
    }

    pub(crate) fn family(&self) -> Family {
        let packet = self.packet();
        match () {
            () if self.schema.outs().next().is_some() => Family::Out,
            () if self.is_backward() => Family::Backward,
            () if self.is_named_with(&["foreach"]) => Family::ForEach,
            () if packet.ends_with('_') && !packet.ends_with("__") => Family::InPlace,
            () if self.is_named_with(&["linalg"]) => Family::Linalg,
            () if self.is_named_with(&["sparse"]) => Family::Sparse,
            () if self.is_named_with(&["quantize", "quantized", "dequantize", "quant"]) => {
                Family::Quantized
            }
            () if self.is_named_with(&["nested", "jagged"]) => Family::Nested,
            () => Family::Other,
        }
    }

    /// Whether one of `words` is a whole word of the name.
    fn is_named_with(&self, words: &[&str]) -> bool {
        self.packet()
            .split(['.', '_'])
            .any(|word| words.contains(&word))
    }
}
