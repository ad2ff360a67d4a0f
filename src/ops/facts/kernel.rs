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
    ConvertsNumbers(&'static [&'static str], Precision),
}

/// What the CPU converts a number to for a result in half precision. CUDA computes such a result in f32.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Precision {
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

facts! {
    "aten.bartlett_window" | "aten.blackman_window" | "aten.hamming_window" | "aten.hann_window"
        | "aten.kaiser_window" => Fact::Kernel(KernelFact::OutMayBe(OutKind::Window)),
    "aten.rand" | "aten.randn" | "aten.rand_like" | "aten.randn_like" | "aten.normal" | "aten.fft_fftfreq"
        | "aten.fft_rfftfreq" | "aten.mean" | "aten.nanmean" | "aten.special_logsumexp"
        => Fact::Kernel(KernelFact::OutMayBe(OutKind::Inexact)),
    "aten.arange" | "aten.randperm" | "aten.tril_indices" | "aten.triu_indices"
        => Fact::Kernel(KernelFact::OutMayBe(OutKind::RealNumeric)),
    "aten.randint" | "aten.randint_like" | "aten.bernoulli" => Fact::Kernel(KernelFact::OutMayBe(OutKind::Real)),
    "aten.any" | "aten.all" => Fact::Kernel(KernelFact::OutMayBe(OutKind::Mask)),
    "aten.empty_like" | "aten.full_like" | "aten.ones_like" | "aten.zeros_like" | "aten.new_empty"
        | "aten.new_empty_strided" | "aten.new_full" | "aten.new_ones" | "aten.new_zeros" | "aten.empty"
        | "aten.empty_permuted" | "aten.empty_strided" | "aten.zeros" | "aten.ones" | "aten.full" | "aten.eye"
        | "aten.scalar_tensor" | "aten._efficientzerotensor" | "aten.linspace" | "aten.logspace" | "aten._to_copy"
        | "aten.sum" | "aten.nansum" | "aten.prod" | "aten.cumsum" | "aten.cumprod" | "aten._logcumsumexp"
        | "aten.logsumexp" | "aten._fft_c2c" | "aten._fft_c2r" | "aten._fft_r2c" | "aten._scaled_mm" | "aten.col2im"
        | "aten.im2col" | "aten.split_copy" | "aten._batch_norm_with_update"
        => Fact::Kernel(KernelFact::OutMayBe(OutKind::Any)),
    "aten.bitwise_not" | "aten.ceil" | "aten.clamp.out" | "aten.clamp_max.out" | "aten.clamp_min.out"
        | "aten.clip.out" | "aten.complex" | "aten.conj_physical" | "aten.elu" | "aten.fix" | "aten.float_power"
        | "aten.floor" | "aten.frac" | "aten.frexp" | "aten.gelu" | "aten.hardshrink" | "aten.hardsigmoid"
        | "aten.hardswish" | "aten.hardtanh" | "aten.heaviside" | "aten.isneginf" | "aten.isposinf"
        | "aten.leaky_relu" | "aten.lerp.Tensor_out" | "aten.mish" | "aten.nan_to_num" | "aten.neg" | "aten.negative"
        | "aten.polar" | "aten.round" | "aten.sgn" | "aten.sign" | "aten.signbit" | "aten.silu" | "aten.softplus"
        | "aten.softshrink" | "aten.special_round" | "aten.trunc" | "aten.where"
        => Fact::Kernel(KernelFact::DoesNotCastToOut),
    "aten._chunk_cat" | "aten.cat" | "aten.concat" | "aten.concatenate" | "aten._stack" | "aten.column_stack"
        | "aten.dstack" | "aten.hstack" | "aten.row_stack" | "aten.stack" | "aten.vstack" | "aten.addr"
        | "aten.cholesky_inverse" | "aten.cholesky_solve" | "aten.diff" | "aten.fft_fft" | "aten.fft_fft2"
        | "aten.fft_fftfreq" | "aten.fft_fftn" | "aten.fft_hfft" | "aten.fft_hfft2" | "aten.fft_hfftn"
        | "aten.fft_ifft" | "aten.fft_ifft2" | "aten.fft_ifftn" | "aten.fft_ihfft" | "aten.fft_ihfft2"
        | "aten.fft_ihfftn" | "aten.fft_irfft" | "aten.fft_irfft2" | "aten.fft_irfftn" | "aten.fft_rfft"
        | "aten.fft_rfft2" | "aten.fft_rfftfreq" | "aten.fft_rfftn" | "aten.geqrf" | "aten.ger" | "aten.huber_loss"
        | "aten.inner" | "aten.kron" | "aten.linalg_cond" | "aten.linalg_eig" | "aten.linalg_eigvals"
        | "aten.linalg_householder_product" | "aten.linalg_lstsq" | "aten.linalg_matrix_rank" | "aten.linalg_pinv"
        | "aten.linalg_tensorinv" | "aten.linalg_tensorsolve" | "aten.linalg_matrix_power" | "aten.matrix_power"
        | "aten.max.unary_out" | "aten.min.unary_out" | "aten.mse_loss" | "aten.mse_loss_backward" | "aten.orgqr"
        | "aten.outer" | "aten.reflection_pad2d_backward" | "aten.replication_pad2d_backward" | "aten.smooth_l1_loss"
        | "aten.smooth_l1_loss_backward" | "aten.soft_margin_loss_backward" | "aten.std" | "aten.var"
        => Fact::Kernel(KernelFact::CastsToOut),
    "aten.addbmm" | "aten.bernoulli" | "aten.huber_loss" | "aten.mse_loss_backward" | "aten.normal" | "aten.rand_like"
        | "aten.randint_like" | "aten.randn_like" | "aten.reflection_pad2d_backward"
        | "aten.replication_pad2d_backward" | "aten.smooth_l1_loss_backward" | "aten.soft_margin_loss_backward"
        => Fact::Kernel(KernelFact::ConvertsOperandsToOut),
    "aten.randint_like" => Fact::Kernel(KernelFact::TakesRangeOfOut),
    "aten.arange" | "aten.linspace" | "aten.logspace" | "aten.fft_fftfreq" | "aten.fft_rfftfreq"
        => Fact::Kernel(KernelFact::FillsAnyShape),
    "aten._slow_conv2d_forward" | "aten.thnn_conv2d" | "aten.adaptive_avg_pool2d" | "aten.max_pool3d_with_indices"
        | "aten.max_pool3d_with_indices_backward" | "aten.max_unpool2d" | "aten.reflection_pad2d"
        | "aten.reflection_pad2d_backward" | "aten.reflection_pad3d" | "aten.reflection_pad3d_backward"
        | "aten.replication_pad2d" | "aten.replication_pad2d_backward" | "aten.replication_pad3d"
        | "aten.replication_pad3d_backward" => Fact::Kernel(KernelFact::RestridesOut),
    "aten.stack" | "aten._stack" => Fact::Kernel(KernelFact::ResizesToContiguous),
    "aten.fft_fft" | "aten.fft_fft2" | "aten.fft_fftfreq" | "aten.fft_fftn" | "aten.fft_hfft" | "aten.fft_hfft2"
        | "aten.fft_hfftn" | "aten.fft_ifft" | "aten.fft_ifft2" | "aten.fft_ifftn" | "aten.fft_ihfft"
        | "aten.fft_ihfft2" | "aten.fft_ihfftn" | "aten.fft_irfft" | "aten.fft_irfft2" | "aten.fft_irfftn"
        | "aten.fft_rfft" | "aten.fft_rfft2" | "aten.fft_rfftfreq" | "aten.fft_rfftn" | "aten._fft_c2c"
        | "aten._fft_c2r" | "aten._fft_r2c" | "aten._ctc_loss_backward" | "aten.huber_loss_backward"
        | "aten.mse_loss_backward" | "aten.multi_margin_loss_backward" | "aten.multilabel_margin_loss_backward"
        | "aten.nll_loss_backward" | "aten.smooth_l1_loss_backward" | "aten.soft_margin_loss_backward"
        | "aten.nanquantile" | "aten.quantile" | "aten.cholesky_inverse" | "aten.cholesky_solve"
        | "aten.conj_physical" | "aten.geqrf" | "aten.kron" | "aten.linalg_eig" | "aten.linalg_lstsq"
        | "aten.linalg_tensorinv" | "aten.linalg_householder_product" | "aten.log_sigmoid_backward"
        | "aten._batch_norm_no_update" | "aten._batch_norm_with_update" | "aten._native_batch_norm_legit"
        | "aten._native_batch_norm_legit_no_training" | "aten.batch_norm_backward_reduce" | "aten.batch_norm_elemt"
        | "aten.batch_norm_gather_stats" | "aten.batch_norm_gather_stats_with_counts" | "aten.batch_norm_stats"
        | "aten.batch_norm_update_stats" | "aten.cudnn_batch_norm" | "aten.cudnn_batch_norm_backward"
        | "aten.native_batch_norm" | "aten.native_batch_norm_backward" | "aten.orgqr" | "aten.ormqr"
        => Fact::Kernel(KernelFact::ResizesItsOwnWay),
    "aten.abs" | "aten.absolute" | "aten.float_power" => Fact::Kernel(KernelFact::KeepsDtypeInPlace),
    "aten.addbmm" => Fact::Kernel(KernelFact::ResizesInPlace),
    "aten._index_put_impl" | "aten.addmv" | "aten.baddbmm" | "aten.fill" | "aten.index_fill" | "aten.index_put"
        | "aten.masked_fill" | "aten.nan_to_num" | "aten.threshold" | "aten.tril" | "aten.triu"
        => Fact::Kernel(KernelFact::MayOverlapInPlace),
    "aten.set_.source_Tensor" | "aten.set_.source_Tensor_storage_offset"
        => Fact::Kernel(KernelFact::BecomesViewOfSource),
    "aten._fused_adagrad" | "aten._fused_adam" | "aten._fused_adamw" | "aten._fused_sgd" | "aten._fused_adam_"
        | "aten._fused_adamw_" | "aten._fused_adagrad_" | "aten._fused_sgd_" | "aten._slow_conv2d_forward"
        | "aten.slow_conv3d" | "aten.slow_conv3d_forward" | "aten.slow_conv_dilated2d" | "aten.slow_conv_dilated3d"
        | "aten.slow_conv_transpose2d" | "aten.slow_conv_transpose3d" | "aten._batch_norm_no_update"
        | "aten._batch_norm_with_update" | "aten._batch_norm_with_update_functional" | "aten._native_batch_norm_legit"
        | "aten._native_batch_norm_legit_functional" | "aten._native_batch_norm_legit_no_training" | "aten.batch_norm"
        | "aten.batch_norm_elemt" | "aten.batch_norm_gather_stats" | "aten.batch_norm_gather_stats_with_counts"
        | "aten.batch_norm_stats" | "aten.batch_norm_update_stats" | "aten.cudnn_batch_norm"
        | "aten.native_batch_norm" | "aten._weight_norm" | "aten._weight_norm_interface" | "aten._fft_c2r"
        | "prims.fft_c2r" | "aten._thnn_fused_lstm_cell" | "aten.lstm" | "aten.lstm_cell" | "aten.mkldnn_rnn_layer"
        | "aten._unsafe_index" | "aten._unsafe_index_put" | "aten._unsafe_masked_index"
        | "aten._unsafe_masked_index_put_accumulate" | "aten._unsafe_view" | "prims._unsafe_index_put_"
        => Fact::Kernel(KernelFact::TrustsOperands),
    "aten._fft_c2c" | "aten._fft_c2r" | "aten._fft_r2c" | "aten.fft_fft" | "aten.fft_fft2" | "aten.fft_fftfreq"
        | "aten.fft_fftn" | "aten.fft_fftshift" | "aten.fft_hfft" | "aten.fft_hfft2" | "aten.fft_hfftn"
        | "aten.fft_ifft" | "aten.fft_ifft2" | "aten.fft_ifftn" | "aten.fft_ifftshift" | "aten.fft_ihfft"
        | "aten.fft_ihfft2" | "aten.fft_ihfftn" | "aten.fft_irfft" | "aten.fft_irfft2" | "aten.fft_irfftn"
        | "aten.fft_rfft" | "aten.fft_rfft2" | "aten.fft_rfftfreq" | "aten.fft_rfftn" | "prims.fft_c2c"
        | "prims.fft_c2r" | "prims.fft_r2c" | "aten._reshape_alias" | "aten._reshape_alias_copy" | "aten.gru"
        | "aten.gru_cell" | "aten.mkldnn_rnn_layer" | "aten.rnn_relu" | "aten.rnn_relu_cell" | "aten.rnn_tanh"
        | "aten.rnn_tanh_cell" => Fact::Kernel(KernelFact::NeedsElements),
    "aten.add" | "aten.index_add" | "aten.addmv"
        => Fact::Kernel(KernelFact::ConvertsNumbers(&["alpha"], Precision::Own)),
    "aten.addmv"
        => Fact::Kernel(KernelFact::ConvertsNumbers(&["beta"], Precision::Own)),
    "aten.sub" | "aten.subtract" | "aten.rsub"
        => Fact::Kernel(KernelFact::ConvertsNumbers(&["alpha"], Precision::OwnIfFloat)),
    "aten.clamp" | "aten.clip" | "aten.clamp_min" | "aten.clamp_max"
        => Fact::Kernel(KernelFact::ConvertsNumbers(&["min", "max"], Precision::Own)),
    "aten.hardtanh"
        => Fact::Kernel(KernelFact::ConvertsNumbers(&["min_val", "max_val"], Precision::OwnIfFloat)),
    "aten.fill.Scalar" | "aten.fill_.Scalar" | "aten.index_fill.int_Scalar" | "aten.scatter.value"
        | "aten.scatter.value_reduce" | "aten.threshold"
        => Fact::Kernel(KernelFact::ConvertsNumbers(&["value"], Precision::Own)),
    "aten._unsafe_masked_index"
        => Fact::Kernel(KernelFact::ConvertsNumbers(&["fill"], Precision::Own)),
    "aten.hardshrink" | "aten.hardshrink_backward"
        => Fact::Kernel(KernelFact::ConvertsNumbers(&["lambd"], Precision::Own)),
    "aten.addmm" | "aten.addbmm" | "aten._addmm_activation"
        => Fact::Kernel(KernelFact::ConvertsNumbers(&["alpha", "beta"], Precision::Widened)),
    "aten.addcmul" | "aten.addcdiv"
        => Fact::Kernel(KernelFact::ConvertsNumbers(&["value"], Precision::Widened)),
    "aten.celu" | "aten.elu" | "aten.elu_backward"
        => Fact::Kernel(KernelFact::ConvertsNumbers(&["alpha", "scale", "input_scale"], Precision::Widened)),
    "aten.hardtanh_backward"
        => Fact::Kernel(KernelFact::ConvertsNumbers(&["min_val", "max_val"], Precision::Widened)),
    "aten.leaky_relu" | "aten.leaky_relu_backward"
        => Fact::Kernel(KernelFact::ConvertsNumbers(&["negative_slope"], Precision::Widened)),
    "aten.lerp.Scalar"
        => Fact::Kernel(KernelFact::ConvertsNumbers(&["weight"], Precision::Widened)),
    "aten.softplus" | "aten.softplus_backward" | "aten.threshold" | "aten.threshold_backward"
        => Fact::Kernel(KernelFact::ConvertsNumbers(&["beta", "threshold"], Precision::Widened)),
    "aten.multi_margin_loss" | "aten.multi_margin_loss_backward"
        => Fact::Kernel(KernelFact::ConvertsNumbers(&["margin"], Precision::Widened)),
}

impl Operator {
    /// Whether this is stated of the overload itself. How a form writes does not follow from how its base does.
    pub(in crate::ops) fn kernel_is(&self, wanted: KernelFact) -> bool {
        self.own_facts().iter().any(|fact| matches!(fact, Fact::Kernel(fact) if *fact == wanted))
    }

    pub(in crate::ops) fn out_kind(&self) -> Option<OutKind> {
        self.own_facts().iter().find_map(|fact| match fact {
            Fact::Kernel(KernelFact::OutMayBe(kind)) => Some(*kind),
            _ => None,
        })
    }

    pub(in crate::ops) fn converted_numbers(&self) -> impl Iterator<Item = (&'static [&'static str], Precision)> {
        self.own_facts().iter().filter_map(|fact| match *fact {
            Fact::Kernel(KernelFact::ConvertsNumbers(names, precision)) => Some((names, precision)),
            _ => None,
        })
    }

    /// Whether a bad call may crash where another kernel would raise. Gradients count on their forward call's checks,
    /// and the libraries outside ATen on their callers'.
    pub(crate) fn trusts_operands(&self) -> bool {
        self.is_backward()
            || !matches!(self.namespace(), "aten" | "prims" | "quantized_decomposed") && !self.is_declared()
            || self.facts().any(|fact| matches!(fact, Fact::Kernel(KernelFact::TrustsOperands)))
    }

    pub(crate) fn needs_elements(&self) -> bool {
        self.facts().any(|fact| matches!(fact, Fact::Kernel(KernelFact::NeedsElements)))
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
            () if self.is_named_with(&["quantize", "quantized", "dequantize", "quant"]) => Family::Quantized,
            () if self.is_named_with(&["nested", "jagged"]) => Family::Nested,
            () => Family::Other,
        }
    }

    /// Whether one of `words` is a whole word of the name.
    fn is_named_with(&self, words: &[&str]) -> bool {
        self.packet().split(['.', '_']).any(|word| words.contains(&word))
    }
}
