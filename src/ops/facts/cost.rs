//! What a call costs. The formulas that these facts name are in `engines/cost`.

use std::cmp::Ordering;

use super::Fact;
use crate::ops::{Base, Operator};

#[derive(Clone, Copy, Debug)]
pub(crate) enum CostFact {
    /// Without this, the work is in step with the bytes that are moved, and counts as no FLOPs.
    Flops(Flops),
    Touches(Touch),
    /// It reads the sizes of its operand, and none of its elements.
    AsksSizes,
    /// Its result is its operand's storage, though the schema does not say so.
    SharesOperand,
    /// It gives a view if it can, and code asks for it where it expects one.
    MayCopy,
    /// It gives a view if it can, and code asks for it where it expects a copy.
    UsuallyCopies,
    /// It gives its operand in another dtype or on another device.
    Converts,
    /// It takes in a constant, which a dump often prints without a type.
    LiftsConstant,
    /// On some devices it returns statistics for each channel, and on others empty tensors.
    MaySaveStatistics,
    Holds(Intermediates),
    Selects(Selection),
    Folds(Folding),
}

/// The formula for an operator's FLOPs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Flops {
    /// Of the operand at `left` and the next, which are vectors, matrices, batches of them, or lists of those.
    Product {
        left: usize,
    },
    OuterProduct,
    InnerProduct,
    VectorProducts,
    Linear,
    /// The weight is in a form of the kernel's own, so the result gives the number of features.
    PackedLinear,
    LinearBackward,
    GroupedProduct,
    Einsum,
    Tensordot,
    Bilinear,
    Trilinear,
    Chain,
    MatrixPower,
    Convolution {
        is_transposed: bool,
    },
    ConvolutionBackward,
    TimeFirstConvolution,
    Attention {
        positions_first: bool,
        is_backward: bool,
    },
    MultiHeadAttention,
    EncoderLayer,
    /// Each position is multiplied by each matrix among the parameters `weights`, `passes` times.
    Recurrent {
        weights: &'static [&'static str],
        passes: i64,
    },
    /// The work can outgrow the operands, and there is no formula.
    Uncounted,
}

/// How an operator touches its tensors.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Touch {
    /// Reads each operand, and writes each result.
    Everything,
    /// Touches no element: it asks for sizes, or only allocates.
    Nothing,
    /// Takes only the type of its first operand, or overwrites it.
    AllButFirst,
    /// Reads as much of its first operand as it returns.
    Gathers,
    /// Writes into its first operand as much as its last one holds.
    Scatters,
}

/// The tensors that an operator holds while it runs, besides its operands and results.
///
/// `tools/measure_composites.py` measures them in PyTorch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Intermediates {
    Nothing,
    /// Those of whichever implementation PyTorch picks.
    Attention,
    UnfusedAttention,
    CrossEntropy,
    /// A copy of each operand whose batch dimensions cannot be viewed as one.
    BatchedOperands,
    FlattenedInput,
    Einsum,
    /// At most a copy of each operand.
    OperandCopies,
    /// At most a copy of the first operand, and none if that is dense.
    ContiguousInput,
    DropoutMask,
    /// The operand in the dtype of the result.
    ConvertedOperand,
    /// An index for each element of the result.
    DroppedIndices,
    DroppedValues,
    RowStatistics,
    ChannelStatistics,
    /// A few numbers for each channel of each sample.
    SampleStatistics,
    MaskedIndexing,
    /// At most this many tensors of the shape that the operands and the result broadcast to.
    AtMostCopies(i64),
    /// At most this many bytes, on a user's word.
    AtMostBytes(i64),
    Unknown,
}

/// What bounds the size that data decides.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Selection {
    /// The result has at most a row for each element of the operand.
    Rows,
    /// The result has at most the elements of the operand.
    Elements,
    /// The result has at most the elements that the operand and the mask broadcast to.
    Masked,
    /// A mask among the indices selects at most its own elements.
    Indexed,
}

/// What a call makes of tensors whose elements are all one known number, or tells of a symbol.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Folding {
    ReadsScalar,
    CountsNonzero,
    Asserts,
    ConstrainsRange,
    Fills(i64),
    FillsWithArgument,
    KeepsElements,
    Sums,
    Adds,
    Subtracts,
    Multiplies,
    Negates,
    Compares(fn(Ordering) -> bool),
}

facts! {
    "aten.mm" | "aten.bmm" | "aten.matmul" | "aten.linalg_matmul" | "aten.mv" | "aten.dot" | "aten.vdot"
        | "aten._int_mm" | "aten._scaled_mm" | "aten._scaled_mm_v2" | "aten._foreach_mm"
        => Fact::Cost(CostFact::Flops(Flops::Product { left: 0 })),
    "aten.addmm" | "aten.baddbmm" | "aten.addbmm" | "aten.addmv" | "aten._addmm_activation"
        => Fact::Cost(CostFact::Flops(Flops::Product { left: 1 })),
    "aten.addr" => Fact::Cost(CostFact::Flops(Flops::OuterProduct)),
    "aten.inner" => Fact::Cost(CostFact::Flops(Flops::InnerProduct)),
    "aten.linalg_vecdot" => Fact::Cost(CostFact::Flops(Flops::VectorProducts)),
    "aten.linear" | "aten.mkldnn_linear" => Fact::Cost(CostFact::Flops(Flops::Linear)),
    "aten._weight_int4pack_mm" | "aten._weight_int4pack_mm_for_cpu" | "aten._weight_int4pack_mm_with_scales_and_zeros"
        | "aten._weight_int8pack_mm" | "aten._dyn_quant_matmul_4bit" | "aten._mixed_dtypes_linear"
        | "aten._wrapped_quantized_linear_prepacked" | "aten._sparse_semi_structured_linear"
        | "aten.fbgemm_linear_fp16_weight" | "aten.fbgemm_linear_fp16_weight_fp32_activation"
        | "aten.fbgemm_linear_int8_weight" | "aten.fbgemm_linear_int8_weight_fp32_activation"
        => Fact::Cost(CostFact::Flops(Flops::PackedLinear)),
    "aten.linear_backward" | "aten.mkldnn_linear_backward" => Fact::Cost(CostFact::Flops(Flops::LinearBackward)),
    "aten._grouped_mm" | "aten._scaled_grouped_mm" | "aten._scaled_grouped_mm_v2"
        => Fact::Cost(CostFact::Flops(Flops::GroupedProduct)),
    "aten.einsum" => Fact::Cost(CostFact::Flops(Flops::Einsum)),
    "aten.tensordot" => Fact::Cost(CostFact::Flops(Flops::Tensordot)),
    "aten.bilinear" => Fact::Cost(CostFact::Flops(Flops::Bilinear)),
    "aten._trilinear" => Fact::Cost(CostFact::Flops(Flops::Trilinear)),
    "aten.linalg_multi_dot" | "aten.chain_matmul" => Fact::Cost(CostFact::Flops(Flops::Chain)),
    "aten.linalg_matrix_power" | "aten.matrix_power" => Fact::Cost(CostFact::Flops(Flops::MatrixPower)),
    "aten.convolution" | "aten._convolution" | "aten.convolution_overrideable" | "aten._convolution_mode"
        | "aten.conv1d" | "aten.conv2d" | "aten.conv3d" | "aten.cudnn_convolution" | "aten.cudnn_convolution_relu"
        | "aten.cudnn_convolution_add_relu" | "aten.miopen_convolution" | "aten.miopen_convolution_relu"
        | "aten.miopen_convolution_add_relu" | "aten.miopen_depthwise_convolution" | "aten.mkldnn_convolution"
        | "aten._mps_convolution" | "aten._nnpack_spatial_convolution" | "aten._conv_depthwise2d"
        | "aten.conv_depthwise3d" | "aten._slow_conv2d_forward" | "aten.thnn_conv2d" | "aten.slow_conv3d"
        | "aten.slow_conv3d_forward" | "aten.slow_conv_dilated2d" | "aten.slow_conv_dilated3d"
        => Fact::Cost(CostFact::Flops(Flops::Convolution { is_transposed: false })),
    "aten.conv_transpose1d" | "aten.conv_transpose2d" | "aten.conv_transpose3d" | "aten.cudnn_convolution_transpose"
        | "aten.miopen_convolution_transpose" | "aten._mps_convolution_transpose" | "aten.slow_conv_transpose2d"
        | "aten.slow_conv_transpose3d" => Fact::Cost(CostFact::Flops(Flops::Convolution { is_transposed: true })),
    "aten.convolution_backward" | "aten.convolution_backward_overrideable" | "aten._slow_conv2d_backward"
        => Fact::Cost(CostFact::Flops(Flops::ConvolutionBackward)),
    "aten.conv_tbc" => Fact::Cost(CostFact::Flops(Flops::TimeFirstConvolution)),
    "aten.scaled_dot_product_attention" | "aten._scaled_dot_product_attention_math"
        | "aten._scaled_dot_product_attention_math_for_mps" | "aten._cudnn_attention_forward"
        | "aten._triton_scaled_dot_attention" | "aten._scaled_dot_product_cudnn_attention"
        | "aten._scaled_dot_product_efficient_attention" | "aten._scaled_dot_product_flash_attention"
        | "aten._scaled_dot_product_flash_attention_for_cpu" | "aten._scaled_dot_product_fused_attention_overrideable"
        => Fact::Cost(CostFact::Flops(Flops::Attention { positions_first: false, is_backward: false })),
    "aten._cudnn_attention_backward" | "aten._scaled_dot_product_cudnn_attention_backward"
        | "aten._scaled_dot_product_efficient_attention_backward"
        | "aten._scaled_dot_product_flash_attention_backward"
        | "aten._scaled_dot_product_flash_attention_for_cpu_backward"
        | "aten._scaled_dot_product_fused_attention_overrideable_backward"
        => Fact::Cost(CostFact::Flops(Flops::Attention { positions_first: false, is_backward: true })),
    "aten._flash_attention_forward" | "aten._flash_attention_forward_no_dropout_inplace"
        | "aten._efficient_attention_forward"
        => Fact::Cost(CostFact::Flops(Flops::Attention { positions_first: true, is_backward: false })),
    "aten._flash_attention_backward" | "aten._efficient_attention_backward"
        => Fact::Cost(CostFact::Flops(Flops::Attention { positions_first: true, is_backward: true })),
    "aten._native_multi_head_attention" | "aten._triton_multi_head_attention"
        => Fact::Cost(CostFact::Flops(Flops::MultiHeadAttention)),
    "aten._transformer_encoder_layer_fwd" => Fact::Cost(CostFact::Flops(Flops::EncoderLayer)),
    "aten.lstm" | "aten.gru" | "aten.rnn_tanh" | "aten.rnn_relu" | "aten._lstm_mps"
        => Fact::Cost(CostFact::Flops(Flops::Recurrent { weights: &["params"], passes: 1 })),
    "aten._cudnn_rnn" | "aten.miopen_rnn"
        => Fact::Cost(CostFact::Flops(Flops::Recurrent { weights: &["weight"], passes: 1 })),
    "aten._cudnn_rnn_backward" | "aten.miopen_rnn_backward"
        => Fact::Cost(CostFact::Flops(Flops::Recurrent { weights: &["weight"], passes: 2 })),
    "aten.lstm_cell" | "aten.gru_cell" | "aten.rnn_tanh_cell" | "aten.rnn_relu_cell" | "aten.quantized_lstm_cell"
        | "aten.quantized_gru_cell" | "aten.quantized_rnn_tanh_cell" | "aten.quantized_rnn_relu_cell"
        => Fact::Cost(CostFact::Flops(Flops::Recurrent { weights: &["w_ih", "w_hh"], passes: 1 })),
    "aten.mkldnn_rnn_layer"
        => Fact::Cost(CostFact::Flops(Flops::Recurrent { weights: &["weight0", "weight1"], passes: 1 })),
    "aten.mkldnn_rnn_layer_backward"
        => Fact::Cost(CostFact::Flops(Flops::Recurrent { weights: &["weight1", "weight2"], passes: 2 })),
    "aten.__upsample_bilinear" | "aten._cdist_backward" | "aten._cdist_forward" | "aten._cholesky_solve_helper"
        | "aten._compute_linear_combination" | "aten._convolution_double_backward" | "aten._cslt_sparse_mm"
        | "aten._cslt_sparse_mm_search" | "aten._ctc_loss" | "aten._ctc_loss_backward" | "aten._cudnn_ctc_loss"
        | "aten._euclidean_dist" | "aten._fft_c2c" | "aten._fft_c2r" | "aten._fft_r2c" | "aten._linalg_det"
        | "aten._linalg_eigh" | "aten._linalg_eigvals" | "aten._linalg_slogdet" | "aten._linalg_solve_ex"
        | "aten._linalg_svd" | "aten._lu_with_info" | "aten._pdist_backward" | "aten._pdist_forward"
        | "aten._sparse_addmm" | "aten._sparse_mm" | "aten._sparse_mm_reduce_impl"
        | "aten._sparse_mm_reduce_impl_backward" | "aten._sparse_semi_structured_addmm"
        | "aten._sparse_semi_structured_mm" | "aten._sparse_sparse_matmul" | "aten.cdist" | "aten.cholesky_inverse"
        | "aten.cholesky_solve" | "aten.conv_tbc_backward" | "aten.corrcoef" | "aten.cov" | "aten.ctc_loss"
        | "aten.det" | "aten.fft_fft" | "aten.fft_fft2" | "aten.fft_fftn" | "aten.fft_hfft" | "aten.fft_hfft2"
        | "aten.fft_hfftn" | "aten.fft_ifft" | "aten.fft_ifft2" | "aten.fft_ifftn" | "aten.fft_ihfft"
        | "aten.fft_ihfft2" | "aten.fft_ihfftn" | "aten.fft_irfft" | "aten.fft_irfft2" | "aten.fft_irfftn"
        | "aten.fft_rfft" | "aten.fft_rfft2" | "aten.fft_rfftn" | "aten.geqrf" | "aten.hspmm" | "aten.inverse"
        | "aten.istft" | "aten.linalg_cholesky" | "aten.linalg_cholesky_ex" | "aten.linalg_cond" | "aten.linalg_det"
        | "aten.linalg_eig" | "aten.linalg_eigh" | "aten.linalg_eigvals" | "aten.linalg_eigvalsh"
        | "aten.linalg_householder_product" | "aten.linalg_inv" | "aten.linalg_inv_ex" | "aten.linalg_ldl_factor"
        | "aten.linalg_ldl_factor_ex" | "aten.linalg_ldl_solve" | "aten.linalg_lstsq" | "aten.linalg_lu"
        | "aten.linalg_lu_factor" | "aten.linalg_lu_factor_ex" | "aten.linalg_lu_solve" | "aten.linalg_matrix_exp"
        | "aten.linalg_matrix_norm" | "aten.linalg_matrix_rank" | "aten.linalg_matrix_sqrth" | "aten.linalg_norm"
        | "aten.linalg_pinv" | "aten.linalg_polar" | "aten.linalg_qr" | "aten.linalg_slogdet" | "aten.linalg_solve"
        | "aten.linalg_solve_ex" | "aten.linalg_solve_triangular" | "aten.linalg_svd" | "aten.linalg_svdvals"
        | "aten.linalg_tensorinv" | "aten.linalg_tensorsolve" | "aten.logdet" | "aten.lstm_mps_backward"
        | "aten.lu_solve" | "aten.matmul_backward" | "aten.matrix_exp" | "aten.matrix_exp_backward"
        | "aten.miopen_ctc_loss" | "aten.mkldnn_linear_backward_input" | "aten.mkldnn_linear_backward_weights"
        | "aten.mps_convolution_backward" | "aten.mps_convolution_transpose_backward" | "aten.nuclear_norm"
        | "aten.orgqr" | "aten.ormqr" | "aten.pdist" | "aten.pinverse" | "aten.quantized_gru" | "aten.quantized_lstm"
        | "aten.slogdet" | "aten.smm" | "aten.sparse_sampled_addmm" | "aten.sspaddmm" | "aten.stft" | "aten.svd"
        | "aten.triangular_solve" | "prims.fft_c2c" | "prims.fft_c2r" | "prims.fft_r2c" | "prims.svd"
        | "inductor._mm_plus_mm" | "symm_mem._async_input_mm" | "symm_mem.fused_all_gather_matmul"
        | "symm_mem.fused_all_gather_scaled_matmul" | "symm_mem.fused_matmul_reduce_scatter"
        | "symm_mem.fused_scaled_matmul_reduce_scatter" | "torchvision.deform_conv2d"
        | "torchvision._deform_conv2d_backward" => Fact::Cost(CostFact::Flops(Flops::Uncounted)),

    "aten.sym_size" | "aten.sym_stride" | "aten.sym_numel" | "aten.sym_storage_offset" | "aten.sym_is_contiguous"
        | "aten.size" | "aten.stride" | "aten.numel" | "aten.dim" | "aten._assert_tensor_metadata"
        => Fact::Cost(CostFact::AsksSizes),
    "aten.empty" | "aten.empty_like" | "aten.empty_permuted" | "aten.empty_quantized" | "aten.empty_strided"
        | "aten.new_empty" | "aten.new_empty_strided" | "aten._empty_affine_quantized"
        | "aten._empty_per_channel_affine_quantized" | "prims.empty" | "prims.empty_permuted" | "prims.empty_strided"
        | "_c10d_functional.wait_tensor" | "c10d_functional.wait_tensor"
        => Fact::Cost(CostFact::Touches(Touch::Nothing)),
    "aten.copy" | "aten.copy_" | "aten.fill" | "aten.fill_" | "aten.zero" | "aten.zero_" | "prims.fill"
        | "aten.full_like" | "aten.ones_like" | "aten.zeros_like" | "aten.rand_like" | "aten.randn_like"
        | "aten.randint_like" | "prims.full_like" | "aten.new_full" | "aten.new_ones" | "aten.new_zeros"
        => Fact::Cost(CostFact::Touches(Touch::AllButFirst)),
    "aten.embedding" | "aten.index" | "aten._unsafe_index" | "aten._unsafe_masked_index" | "aten.index_select"
        | "aten.gather" | "aten.take" => Fact::Cost(CostFact::Touches(Touch::Gathers)),
    "aten.index_put_" | "aten.index_add_" | "aten.index_copy_" | "aten.scatter_" | "aten.scatter_add_"
        | "aten.scatter_reduce_" => Fact::Cost(CostFact::Touches(Touch::Scatters)),

    "aten._unsafe_view" | "_c10d_functional.wait_tensor" | "c10d_functional.wait_tensor"
        | "_c10d_functional._wrap_tensor_autograd" | "_c10d_functional.irecv" => Fact::Cost(CostFact::SharesOperand),
    "aten.reshape" | "aten.reshape_as" | "aten.flatten" | "aten.ravel" | "aten.to" => Fact::Cost(CostFact::MayCopy),
    "aten.contiguous" => Fact::Cost(CostFact::UsuallyCopies),
    "aten._to_copy" | "aten.to" | "prims.convert_element_type" => Fact::Cost(CostFact::Converts),
    "aten.lift_fresh" | "aten.lift_fresh_copy" => Fact::Cost(CostFact::LiftsConstant),
    "aten.native_batch_norm" | "aten._native_batch_norm_legit" | "aten._native_batch_norm_legit_functional"
        | "aten._native_batch_norm_legit_no_training" | "aten._batch_norm_impl_index" | "aten._batch_norm_no_update"
        | "aten._batch_norm_with_update" | "aten._batch_norm_with_update_functional" | "aten.cudnn_batch_norm"
        | "aten.miopen_batch_norm" => Fact::Cost(CostFact::MaySaveStatistics),

    "aten.scaled_dot_product_attention" => Fact::Cost(CostFact::Holds(Intermediates::Attention)),
    "aten._scaled_dot_product_attention_math" => Fact::Cost(CostFact::Holds(Intermediates::UnfusedAttention)),
    "aten.cross_entropy_loss" => Fact::Cost(CostFact::Holds(Intermediates::CrossEntropy)),
    "aten.matmul" | "aten.linalg_matmul" => Fact::Cost(CostFact::Holds(Intermediates::BatchedOperands)),
    "aten.linear" => Fact::Cost(CostFact::Holds(Intermediates::FlattenedInput)),
    "aten.einsum" => Fact::Cost(CostFact::Holds(Intermediates::Einsum)),
    "aten.tensordot" | "aten.inner" => Fact::Cost(CostFact::Holds(Intermediates::OperandCopies)),
    "aten.dropout" => Fact::Cost(CostFact::Holds(Intermediates::DropoutMask)),
    "aten.softmax" | "aten.log_softmax" | "aten.special_softmax" | "aten.special_log_softmax"
        => Fact::Cost(CostFact::Holds(Intermediates::ConvertedOperand)),
    "aten.max_pool2d" | "aten.max_pool3d" | "aten.msort"
        => Fact::Cost(CostFact::Holds(Intermediates::DroppedIndices)),
    "aten.argsort" => Fact::Cost(CostFact::Holds(Intermediates::DroppedValues)),
    "aten.layer_norm" => Fact::Cost(CostFact::Holds(Intermediates::RowStatistics)),
    "aten.batch_norm" | "aten._batch_norm_impl_index"
        => Fact::Cost(CostFact::Holds(Intermediates::ChannelStatistics)),
    "aten.group_norm" | "aten.instance_norm" | "aten.feature_dropout"
        => Fact::Cost(CostFact::Holds(Intermediates::SampleStatistics)),
    "aten.conv1d" | "aten.conv2d" | "aten.conv3d" | "aten.conv_transpose1d" | "aten.conv_transpose2d"
        | "aten.conv_transpose3d" | "aten.nll_loss_nd" => Fact::Cost(CostFact::Holds(Intermediates::ContiguousInput)),
    "aten.log_sigmoid" | "aten.rrelu" | "aten.isinf" | "aten.tile" | "aten.ldexp" | "aten.repeat_interleave.self_int"
        | "aten.where.ScalarSelf" | "aten.where.ScalarOther" | "aten._convolution_mode"
        => Fact::Cost(CostFact::Holds(Intermediates::AtMostCopies(1))),
    "aten.repeat_interleave.self_Tensor" | "aten._safe_softmax" | "aten.alpha_dropout" | "aten.feature_alpha_dropout"
        | "aten.l1_loss" | "aten.pairwise_distance" | "aten.isfinite" | "aten.cosine_embedding_loss"
        | "aten.logsumexp" | "aten.special_logsumexp" => Fact::Cost(CostFact::Holds(Intermediates::AtMostCopies(2))),
    "aten.max_pool1d" | "aten.binary_cross_entropy_with_logits" | "aten.kl_div" | "aten.triplet_margin_loss"
        | "aten.nanmean" | "aten.special_ndtr" | "aten._weight_norm"
        => Fact::Cost(CostFact::Holds(Intermediates::AtMostCopies(3))),
    "aten.margin_ranking_loss" | "aten.diff" | "aten.rms_norm" | "aten._fused_rms_norm" | "aten.float_power"
        => Fact::Cost(CostFact::Holds(Intermediates::AtMostCopies(4))),
    "aten.hinge_embedding_loss" | "aten.dist" | "aten.cosine_similarity"
        => Fact::Cost(CostFact::Holds(Intermediates::AtMostCopies(5))),
    "aten.poisson_nll_loss" => Fact::Cost(CostFact::Holds(Intermediates::AtMostCopies(8))),
    "aten.isclose" | "aten.allclose" => Fact::Cost(CostFact::Holds(Intermediates::AtMostCopies(12))),
    "aten._unsafe_masked_index" | "aten._unsafe_masked_index_put_accumulate"
        => Fact::Cost(CostFact::Holds(Intermediates::MaskedIndexing)),
    // These have kernels, which call other operators on large tensors.
    "symm_mem.fused_all_gather_matmul" | "symm_mem.fused_all_gather_scaled_matmul"
        | "symm_mem.fused_matmul_reduce_scatter" | "symm_mem.fused_scaled_matmul_reduce_scatter"
        | "aten._euclidean_dist" | "aten._cdist_forward" | "aten._trilinear" | "aten.mvlgamma"
        | "aten._native_multi_head_attention" | "aten._transformer_encoder_layer_fwd"
        | "aten._scaled_dot_product_attention_math_for_mps" => Fact::Cost(CostFact::Holds(Intermediates::Unknown)),
    // Composites that hand their operands to one kernel, and return all of its results.
    "aten.__and__" | "aten.__or__" | "aten.__xor__" | "aten.__iand__" | "aten.__ior__" | "aten.__ixor__"
        | "aten.absolute" | "aten.arccos" | "aten.arccosh" | "aten.arcsin" | "aten.arcsinh" | "aten.arctan"
        | "aten.arctan2" | "aten.arctanh" | "aten.clip" | "aten.divide" | "aten.fix" | "aten.greater"
        | "aten.greater_equal" | "aten.less" | "aten.less_equal" | "aten.multiply" | "aten.negative"
        | "aten.not_equal" | "aten.subtract" | "aten.true_divide" | "aten.square" | "aten.relu6" | "aten.selu"
        | "aten.prelu" | "aten.max" | "aten.min" | "aten.where.self" | "aten.where.Scalar" | "aten.where.default"
        | "aten.conj_physical" | "aten.special_digamma" | "aten.special_erf" | "aten.special_erfc"
        | "aten.special_erfinv" | "aten.special_exp2" | "aten.special_expit" | "aten.special_expm1"
        | "aten.special_gammainc" | "aten.special_gammaincc" | "aten.special_gammaln" | "aten.special_i0"
        | "aten.special_log1p" | "aten.special_logit" | "aten.special_polygamma" | "aten.special_psi"
        | "aten.special_round" | "aten.special_sinc" | "aten.special_xlogy" | "aten.adaptive_avg_pool1d"
        | "aten.adaptive_avg_pool2d" | "aten.adaptive_avg_pool3d" | "aten.adaptive_max_pool1d" | "aten.avg_pool1d"
        | "aten.max_pool1d_with_indices" | "aten.grid_sampler" | "aten.pad" | "aten._pad_enum" | "aten._pad_circular"
        | "aten.nll_loss" | "aten.nll_loss2d" | "aten.one_hot" | "aten.upsample_bicubic2d"
        | "aten.upsample_bilinear2d" | "aten.upsample_linear1d" | "aten.upsample_nearest1d"
        | "aten.upsample_nearest2d" | "aten.upsample_nearest3d" | "aten.upsample_trilinear3d"
        | "aten._upsample_bicubic2d_aa" | "aten._upsample_bilinear2d_aa" | "aten._upsample_nearest_exact1d"
        | "aten._upsample_nearest_exact2d" | "aten._upsample_nearest_exact3d" | "aten.argwhere" | "aten.nonzero_numpy"
        | "aten.atleast_1d" | "aten.atleast_2d" | "aten.atleast_3d" | "aten.broadcast_tensors" | "aten.meshgrid"
        | "aten.unsafe_chunk" | "aten.column_stack" | "aten.concat" | "aten.concatenate" | "aten.dstack"
        | "aten.hstack" | "aten.vstack" | "aten.row_stack" | "aten.cross" | "aten.diag" | "aten.fliplr"
        | "aten.flipud" | "aten.outer" | "aten.ger" | "aten.kron" | "aten.std" | "aten.std_mean" | "aten.var"
        | "aten.var_mean" | "aten.sum_to_size" | "aten.take_along_dim" | "aten.type_as" | "aten.data" | "aten.empty"
        | "aten.rand" | "aten.randn" | "aten.requires_grad_" | "aten._shape_as_tensor" | "aten._dim_arange"
        | "aten.fft_fftshift" | "aten.fft_ifftshift" | "aten._add_batch_dim" | "aten._remove_batch_dim"
        => Fact::Cost(CostFact::Holds(Intermediates::Nothing)),

    "aten.nonzero" | "aten.argwhere" | "aten.nonzero_numpy" | "aten.where.default" | "aten._unique" | "aten._unique2"
        => Fact::Cost(CostFact::Selects(Selection::Rows)),
    "aten.unique_dim" | "aten.unique_consecutive" | "aten.unique_dim_consecutive"
        => Fact::Cost(CostFact::Selects(Selection::Elements)),
    "aten.masked_select" => Fact::Cost(CostFact::Selects(Selection::Masked)),
    "aten.index" => Fact::Cost(CostFact::Selects(Selection::Indexed)),
    "aten._local_scalar_dense" | "aten.item" => Fact::Cost(CostFact::Folds(Folding::ReadsScalar)),
    "aten.nonzero" => Fact::Cost(CostFact::Folds(Folding::CountsNonzero)),
    "aten._assert_scalar" => Fact::Cost(CostFact::Folds(Folding::Asserts)),
    "aten.sym_constrain_range" | "aten.sym_constrain_range_for_size"
        => Fact::Cost(CostFact::Folds(Folding::ConstrainsRange)),
    "aten.zeros" | "aten.zeros_like" | "aten.new_zeros" => Fact::Cost(CostFact::Folds(Folding::Fills(0))),
    "aten.ones" | "aten.ones_like" | "aten.new_ones" => Fact::Cost(CostFact::Folds(Folding::Fills(1))),
    "aten.full" | "aten.full_like" | "aten.new_full" | "prims.full" | "prims.full_like"
        => Fact::Cost(CostFact::Folds(Folding::FillsWithArgument)),
    "aten.scalar_tensor" | "aten.view" | "aten.reshape" | "aten.expand" | "aten.permute" | "aten.t" | "aten.squeeze"
        | "aten.unsqueeze" | "aten.select" | "aten.slice" | "aten.clone" | "aten.alias" | "aten.detach"
        | "aten._to_copy" | "prims.convert_element_type" => Fact::Cost(CostFact::Folds(Folding::KeepsElements)),
    "aten.sum" | "prims.sum" => Fact::Cost(CostFact::Folds(Folding::Sums)),
    "aten.add" | "prims.add" => Fact::Cost(CostFact::Folds(Folding::Adds)),
    "aten.sub" | "prims.sub" => Fact::Cost(CostFact::Folds(Folding::Subtracts)),
    "aten.mul" | "prims.mul" => Fact::Cost(CostFact::Folds(Folding::Multiplies)),
    "aten.logical_not" => Fact::Cost(CostFact::Folds(Folding::Negates)),
    "aten.eq" | "prims.eq" => Fact::Cost(CostFact::Folds(Folding::Compares(std::cmp::Ordering::is_eq))),
    "aten.ne" | "prims.ne" => Fact::Cost(CostFact::Folds(Folding::Compares(std::cmp::Ordering::is_ne))),
    "aten.lt" | "prims.lt" => Fact::Cost(CostFact::Folds(Folding::Compares(std::cmp::Ordering::is_lt))),
    "aten.le" | "prims.le" => Fact::Cost(CostFact::Folds(Folding::Compares(std::cmp::Ordering::is_le))),
    "aten.gt" | "prims.gt" => Fact::Cost(CostFact::Folds(Folding::Compares(std::cmp::Ordering::is_gt))),
    "aten.ge" | "prims.ge" => Fact::Cost(CostFact::Folds(Folding::Compares(std::cmp::Ordering::is_ge))),
}

/// The first fact of an operator that matches a pattern.
macro_rules! stated {
    ($facts:expr, $pattern:pat => $answer:expr) => {
        $facts.find_map(|fact| match fact {
            Fact::Cost($pattern) => Some($answer),
            _ => None,
        })
    };
}

impl Operator {
    /// `None` if its work is in step with the bytes that it moves.
    pub(crate) fn flops(&self) -> Option<Flops> {
        stated!(self.facts(), CostFact::Flops(flops) => flops)
    }

    pub(crate) fn touch(&self) -> Touch {
        if self.asks_sizes() || self.has_tag("inplace_view") {
            return Touch::Nothing;
        }
        stated!(self.facts(), CostFact::Touches(touch) => touch).unwrap_or(Touch::Everything)
    }

    pub(crate) fn asks_sizes(&self) -> bool {
        stated!(self.facts(), CostFact::AsksSizes => ()).is_some()
    }

    /// Whether a result may be an operand, or a view of one.
    pub(crate) fn may_share_storage(&self) -> bool {
        self.schema.results.iter().any(|result| result.alias.is_some())
            || stated!(self.own_facts().iter(), CostFact::SharesOperand => ()).is_some()
    }

    /// Whether the layout or the dtype of its operand decides between a view and a copy.
    pub(crate) fn may_copy(&self) -> bool {
        self.has_tag("maybe_aliasing_or_mutating")
            || stated!(self.facts(), CostFact::MayCopy | CostFact::UsuallyCopies => ()).is_some()
    }

    pub(crate) fn usually_copies(&self) -> bool {
        stated!(self.facts(), CostFact::UsuallyCopies => ()).is_some()
    }

    pub(crate) fn converts(&self) -> bool {
        stated!(self.facts(), CostFact::Converts => ()).is_some()
    }

    pub(crate) fn lifts_constant(&self) -> bool {
        stated!(self.facts(), CostFact::LiftsConstant => ()).is_some()
    }

    pub(crate) fn may_save_statistics(&self) -> bool {
        stated!(self.facts(), CostFact::MaySaveStatistics => ()).is_some()
    }

    /// A kernel holds none, for its workspace is not modelled. A composite's are unknown until they are stated.
    pub(crate) fn intermediates(&self) -> Intermediates {
        stated!(self.facts(), CostFact::Holds(held) => held).unwrap_or_else(|| {
            let writes = self.schema.parameters.iter().any(|parameter| parameter.ty.written);
            let is_view = self.may_share_storage() && (!writes || self.has_tag("inplace_view"));
            let makes_tensor = self.schema.results.iter().any(|result| result.base == Base::Tensor);
            match self.has_tag("composite") && makes_tensor && !is_view {
                true => Intermediates::Unknown,
                false => Intermediates::Nothing,
            }
        })
    }

    pub(crate) fn selection(&self) -> Option<Selection> {
        stated!(self.facts(), CostFact::Selects(selection) => selection)
    }

    pub(crate) fn folding(&self) -> Option<Folding> {
        stated!(self.facts(), CostFact::Folds(folding) => folding)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// An operator counts as cheap unless a fact says otherwise, so a new product could slip by.
    #[test]
    fn no_operator_that_is_named_like_a_product_counts_as_cheap() {
        let words = ["mm", "bmm", "addmm", "mv", "dot", "matmul", "attention", "convolution", "conv2d"];
        let is_product = |name: &&str| name.split(['.', '_']).any(|word| words.contains(&word));
        let operators = Operator::names("").filter(is_product).filter_map(Operator::find);
        let cheap = operators.filter(|operator| operator.flops().is_none() && !operator.has_tag("script_only"));
        let cheap: Vec<&str> = cheap.map(|operator| operator.name).filter(|name| !name.contains("reorder")).collect();
        assert_eq!(cheap, [""; 0]);
    }
}
