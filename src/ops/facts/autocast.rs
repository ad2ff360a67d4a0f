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

facts! {
    "aten._addmm_activation" | "aten._convolution" | "aten._cudnn_rnn" | "aten._native_multi_head_attention"
    | "aten._scaled_dot_product_flash_attention" | "aten._thnn_fused_gru_cell" | "aten._thnn_fused_lstm_cell"
    | "aten.addbmm" | "aten.addmm" | "aten.addmv" | "aten.addr" | "aten.baddbmm" | "aten.bmm" | "aten.chain_matmul"
    | "aten.conv1d" | "aten.conv2d" | "aten.conv3d" | "aten.conv_tbc" | "aten.conv_transpose1d"
    | "aten.conv_transpose2d" | "aten.conv_transpose3d" | "aten.convolution" | "aten.cudnn_convolution"
    | "aten.cudnn_convolution_transpose" | "aten.einsum" | "aten.gru_cell" | "aten.linalg_multi_dot"
    | "aten.linalg_vecdot" | "aten.linear" | "aten.lstm_cell" | "aten.matmul" | "aten.mkldnn_rnn_layer" | "aten.mm"
    | "aten.mv" | "aten.prelu" | "aten.rnn_relu_cell" | "aten.rnn_tanh_cell" | "aten.scaled_dot_product_attention"
        => Fact::Autocast(AutocastFact::Kernel(Precision::Low)),
    "aten.addcdiv" | "aten.addcmul" | "aten.atan2" | "aten.bilinear" | "aten.cat" | "aten.cross" | "aten.dot"
    | "aten.index_copy" | "aten.index_put" | "aten.scatter_add" | "aten.stack" | "aten.tensordot" | "aten.vdot"
        => Fact::Autocast(AutocastFact::Kernel(Precision::Widest)),

    "aten.conv1d.padding" | "aten.conv2d.padding" | "aten.conv3d.padding" | "aten.linalg_matmul"
        => Fact::Autocast(AutocastFact::On(AutocastList::Gpu, Precision::Low)),
    "aten.arctan2" | "aten.grid_sampler" | "aten.inner"
        => Fact::Autocast(AutocastFact::On(AutocastList::Gpu, Precision::Widest)),
    "aten.cumprod" | "aten.cumsum" | "aten.linalg_matrix_norm" | "aten.linalg_norm" | "aten.linalg_vector_norm"
    | "aten.log_softmax" | "aten.prod" | "aten.softmax" | "aten.special_log_softmax" | "aten.special_softmax"
    | "aten.sum"
        => Fact::Autocast(AutocastFact::On(AutocastList::Gpu, Precision::FullResult)),
    "aten._upsample_bicubic2d_aa" | "aten._upsample_bilinear2d_aa" | "aten._upsample_nearest_exact1d"
    | "aten._upsample_nearest_exact2d" | "aten._upsample_nearest_exact3d" | "aten.arccos" | "aten.arcsin"
    | "aten.cross_entropy_loss" | "aten.nll_loss_nd" | "aten.pairwise_distance" | "aten.special_erfinv"
    | "aten.special_expm1" | "aten.special_log1p" | "aten.special_logsumexp" | "aten.square"
    | "aten.upsample_bicubic2d" | "aten.upsample_bilinear2d" | "aten.upsample_linear1d" | "aten.upsample_nearest1d"
    | "aten.upsample_nearest2d" | "aten.upsample_nearest3d" | "aten.upsample_trilinear3d"
        => Fact::Autocast(AutocastFact::On(AutocastList::Gpu, Precision::Full)),
    "aten._upsample_bicubic2d_aa" | "aten._upsample_bilinear2d_aa" | "aten._upsample_nearest_exact1d"
    | "aten._upsample_nearest_exact2d" | "aten._upsample_nearest_exact3d" | "aten.linalg_matrix_norm"
    | "aten.linalg_norm" | "aten.linalg_vector_norm" | "aten.rms_norm" | "aten.upsample_bicubic2d"
    | "aten.upsample_bilinear2d" | "aten.upsample_linear1d" | "aten.upsample_nearest1d" | "aten.upsample_nearest2d"
    | "aten.upsample_nearest3d" | "aten.upsample_trilinear3d"
        => Fact::Autocast(AutocastFact::NotAlways(AutocastList::Gpu)),
    "aten.corrcoef" | "aten.cov" | "aten.cumulative_trapezoid" | "aten.linalg_matrix_power" | "aten.matrix_power"
    | "aten.sum_to_size" | "aten.trapezoid" | "aten.trapz"
        => Fact::Autocast(AutocastFact::On(AutocastList::Gpu, Precision::Mixed)),

    "aten.chain_matmul" | "aten.einsum" | "aten.inner" | "aten.linalg_matmul" | "aten.linalg_multi_dot"
    | "aten.tensordot"
        => Fact::Autocast(AutocastFact::On(AutocastList::Cpu, Precision::Low)),
    "aten.corrcoef" | "aten.cov" | "aten.linalg_matrix_power" | "aten.linalg_pinv" | "aten.linalg_polar"
    | "aten.matrix_power"
        => Fact::Autocast(AutocastFact::On(AutocastList::Cpu, Precision::Mixed)),
    "aten.nll_loss_nd" => Fact::Autocast(AutocastFact::On(AutocastList::Cpu, Precision::Full)),
    "aten.conv1d.padding" | "aten.conv2d.padding" | "aten.conv3d.padding" | "aten.einsum" | "aten.inner"
    | "aten.linalg_vecdot" | "aten.prelu" | "aten.tensordot"
        => Fact::Autocast(AutocastFact::NotAlways(AutocastList::Cpu)),
}

impl Operator {
    /// How the operator reads its operands in a region of autocast. `None` if it reads them as they are.
    pub(crate) fn autocast(&self, list: AutocastList) -> Option<Precision> {
        if self.schema.outs().next().is_some() {
            return None;
        }
        let has_kernel = self.has_tag(if list == AutocastList::Cpu { "autocast_cpu" } else { "autocast_cuda" });
        let mut precision = has_kernel.then_some(Precision::Full);
        for fact in self.own_facts() {
            match *fact {
                Fact::Autocast(AutocastFact::On(own, stated)) if own == list => return Some(stated),
                Fact::Autocast(AutocastFact::Kernel(stated)) if has_kernel => precision = Some(stated),
                _ => {}
            }
        }
        precision
    }

    /// Whether [`Operator::autocast`] holds for every call, in every supported version of PyTorch.
    pub(crate) fn is_always_autocast(&self, list: AutocastList) -> bool {
        !self
            .own_facts()
            .iter()
            .any(|fact| matches!(*fact, Fact::Autocast(AutocastFact::NotAlways(own)) if own == list))
    }
}
