//! What autocast does to a call's operands.
//!
//! The tags say which overloads have an autocast kernel. Most of those compute in `f32`, so only the others are stated
//! here, with the composites that have no kernel but call an operator that has one.

use super::Fact;
use crate::ops::Operator;

/// PyTorch has one list of operators for the CPU, and one that CUDA, ROCm and XPU share.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum AutocastList {
    Cpu,
    Gpu,
}

/// The dtype in which an operator reads its floating operands, other than those in `f64`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Precision {
    /// The region's.
    Low,
    /// `f32`.
    Full,
    /// Their own, but the parameter `dtype` is `f32` unless it is given.
    FullResult,
    /// `f32` if one of them is, and else the region's.
    Widest,
    /// Autocast acts on some of a composite's inner calls, which fxi does not follow.
    Mixed,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum AutocastFact {
    /// What its autocast kernels do, on the devices that have one.
    Kernel(Precision),
    /// What comes of a call on these devices, with or without a kernel.
    On(AutocastList, Precision),
    /// On these devices some supported version of PyTorch, or some path through the composite, converts nothing.
    NotAlways(AutocastList),
}

// These operators have no rule to stand beside.
facts! {
    "aten._cudnn_rnn" | "aten._thnn_fused_gru_cell" | "aten.cudnn_convolution"
        | "aten.cudnn_convolution_transpose"
        => Fact::Autocast(AutocastFact::Kernel(Precision::Low)),
}

impl Operator {
    /// How the operator reads its operands in a region of autocast. `None` if it reads them as they are.
    pub(crate) fn autocast(&self, list: AutocastList) -> Option<Precision> {
        if self.schema.outs().next().is_some() {
            return None;
        }
        let has_kernel = self.has_tag(if list == AutocastList::Cpu {
            "autocast_cpu"
        } else {
            "autocast_cuda"
        });
        let mut precision = has_kernel.then_some(Precision::Full);
        for fact in self.own_facts() {
            match *fact {
                Fact::Autocast(AutocastFact::On(own, stated)) if own == list => {
                    return Some(stated);
                }
                Fact::Autocast(AutocastFact::Kernel(stated)) if has_kernel => {
                    precision = Some(stated)
                }
                _ => {}
            }
        }
        precision
    }

    /// Whether [`Operator::autocast`] holds for every call, in every supported version of PyTorch.
    pub(crate) fn is_always_autocast(&self, list: AutocastList) -> bool {
        !self.own_facts().iter().any(
            |fact| matches!(*fact, Fact::Autocast(AutocastFact::NotAlways(own)) if own == list),
        )
    }
}
