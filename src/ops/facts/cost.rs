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
    /// Several indices for each element of a pooling's result.
    WindowIndices,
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

// These operators have no rule to stand beside.
facts! {
    "aten.mkldnn_linear" => Fact::Cost(CostFact::Flops(Flops::Linear)),
    "aten._weight_int4pack_mm" | "aten._weight_int4pack_mm_for_cpu"
        | "aten._weight_int4pack_mm_with_scales_and_zeros" | "aten._dyn_quant_matmul_4bit"
        | "aten._mixed_dtypes_linear" | "aten._wrapped_quantized_linear_prepacked"
        | "aten._sparse_semi_structured_linear" | "aten.fbgemm_linear_fp16_weight"
        | "aten.fbgemm_linear_fp16_weight_fp32_activation" | "aten.fbgemm_linear_int8_weight"
        | "aten.fbgemm_linear_int8_weight_fp32_activation"
        => Fact::Cost(CostFact::Flops(Flops::PackedLinear)),
    "aten.linear_backward" | "aten.mkldnn_linear_backward"
        => Fact::Cost(CostFact::Flops(Flops::LinearBackward)),
    "aten.convolution_overrideable" | "aten.cudnn_convolution" | "aten.cudnn_convolution_relu"
        | "aten.cudnn_convolution_add_relu" | "aten.miopen_convolution"
        | "aten.miopen_convolution_relu" | "aten.miopen_convolution_add_relu"
        | "aten.miopen_depthwise_convolution" | "aten.mkldnn_convolution" | "aten._mps_convolution"
        | "aten._nnpack_spatial_convolution" | "aten._conv_depthwise2d" | "aten.conv_depthwise3d"
        => Fact::Cost(CostFact::Flops(Flops::Convolution { is_transposed: false })),
    "aten.cudnn_convolution_transpose" | "aten.miopen_convolution_transpose"
        | "aten._mps_convolution_transpose"
        => Fact::Cost(CostFact::Flops(Flops::Convolution { is_transposed: true })),
    "aten.convolution_backward_overrideable" | "aten._slow_conv2d_backward"
        => Fact::Cost(CostFact::Flops(Flops::ConvolutionBackward)),
    "aten._scaled_dot_product_attention_math" | "aten._scaled_dot_product_attention_math_for_mps"
        | "aten._cudnn_attention_forward" | "aten._triton_scaled_dot_attention"
        | "aten._scaled_dot_product_fused_attention_overrideable"
        => Fact::Cost(CostFact::Flops(Flops::Attention { positions_first: false,
            is_backward: false })),
    "aten._cudnn_attention_backward"
        | "aten._scaled_dot_product_fused_attention_overrideable_backward"
        => Fact::Cost(CostFact::Flops(Flops::Attention { positions_first: false,
            is_backward: true })),
    "aten._flash_attention_forward" | "aten._flash_attention_forward_no_dropout_inplace"
        | "aten._efficient_attention_forward"
        => Fact::Cost(CostFact::Flops(Flops::Attention { positions_first: true,
            is_backward: false })),
    "aten._flash_attention_backward" | "aten._efficient_attention_backward"
        => Fact::Cost(CostFact::Flops(Flops::Attention { positions_first: true,
            is_backward: true })),
    "aten._triton_multi_head_attention" => Fact::Cost(CostFact::Flops(Flops::MultiHeadAttention)),
    "aten._lstm_mps"
        => Fact::Cost(CostFact::Flops(Flops::Recurrent { weights: &["params"], passes: 1 })),
    "aten._cudnn_rnn" | "aten.miopen_rnn"
        => Fact::Cost(CostFact::Flops(Flops::Recurrent { weights: &["weight"], passes: 1 })),
    "aten._cudnn_rnn_backward" | "aten.miopen_rnn_backward"
        => Fact::Cost(CostFact::Flops(Flops::Recurrent { weights: &["weight"], passes: 2 })),
    "aten.quantized_lstm_cell" | "aten.quantized_gru_cell" | "aten.quantized_rnn_tanh_cell"
        | "aten.quantized_rnn_relu_cell"
        => Fact::Cost(CostFact::Flops(Flops::Recurrent { weights: &["w_ih", "w_hh"], passes: 1 })),
    "aten.__upsample_bilinear" | "aten._cholesky_solve_helper" | "aten._compute_linear_combination"
        | "aten._convolution_double_backward" | "aten._cslt_sparse_mm"
        | "aten._cslt_sparse_mm_search" | "aten._cudnn_ctc_loss" | "aten._sparse_addmm"
        | "aten._sparse_mm" | "aten._sparse_mm_reduce_impl" | "aten._sparse_mm_reduce_impl_backward"
        | "aten._sparse_semi_structured_addmm" | "aten._sparse_semi_structured_mm"
        | "aten._sparse_sparse_matmul" | "aten.conv_tbc_backward" | "aten.hspmm"
        | "aten.lstm_mps_backward" | "aten.matmul_backward" | "aten.matrix_exp_backward"
        | "aten.miopen_ctc_loss" | "aten.mkldnn_linear_backward_input"
        | "aten.mkldnn_linear_backward_weights" | "aten.mps_convolution_backward"
        | "aten.mps_convolution_transpose_backward" | "aten.quantized_gru" | "aten.quantized_lstm"
        | "aten.smm" | "aten.sparse_sampled_addmm" | "aten.sspaddmm" | "inductor._mm_plus_mm"
        | "symm_mem._async_input_mm" | "symm_mem.fused_all_gather_matmul"
        | "symm_mem.fused_all_gather_scaled_matmul" | "symm_mem.fused_matmul_reduce_scatter"
        | "symm_mem.fused_scaled_matmul_reduce_scatter" | "torchvision._deform_conv2d_backward"
        => Fact::Cost(CostFact::Flops(Flops::Uncounted)),
    "aten.dim" => Fact::Cost(CostFact::AsksSizes),
    "aten.empty_quantized" | "aten._empty_affine_quantized"
        | "aten._empty_per_channel_affine_quantized"
        => Fact::Cost(CostFact::Touches(Touch::Nothing)),
    "aten._batch_norm_impl_index" | "aten.miopen_batch_norm"
        => Fact::Cost(CostFact::MaySaveStatistics),
    "aten._scaled_dot_product_attention_math"
        => Fact::Cost(CostFact::Holds(Intermediates::UnfusedAttention)),
    "aten._batch_norm_impl_index" => Fact::Cost(CostFact::Holds(Intermediates::ChannelStatistics)),
    "aten.allclose" => Fact::Cost(CostFact::Holds(Intermediates::AtMostCopies(12))),
    // Outside Inductor, these are written in Python.
    "prims._low_memory_max_pool_with_offsets" | "prims._low_memory_max_pool_offsets_to_indices"
        => Fact::Cost(CostFact::Holds(Intermediates::WindowIndices)),
    "prims.fma" => Fact::Cost(CostFact::Holds(Intermediates::AtMostCopies(1))),
    "prims.prepare_softmax_online" => Fact::Cost(CostFact::Holds(Intermediates::AtMostCopies(2))),
    // These have kernels, which call other operators on large tensors.
    "symm_mem.fused_all_gather_matmul" | "symm_mem.fused_all_gather_scaled_matmul"
        | "symm_mem.fused_matmul_reduce_scatter" | "symm_mem.fused_scaled_matmul_reduce_scatter"
        | "aten._scaled_dot_product_attention_math_for_mps"
        => Fact::Cost(CostFact::Holds(Intermediates::Unknown)),
    "aten._pad_enum" | "aten._pad_circular" | "aten._dim_arange" | "aten._add_batch_dim"
        | "aten._remove_batch_dim" => Fact::Cost(CostFact::Holds(Intermediates::Nothing)),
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
        self.schema
            .results
            .iter()
            .any(|result| result.alias.is_some())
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
            let writes = self
                .schema
                .parameters
                .iter()
                .any(|parameter| parameter.ty.written);
            let is_view = self.may_share_storage() && (!writes || self.has_tag("inplace_view"));
            let makes_tensor = self
                .schema
                .results
                .iter()
                .any(|result| result.base == Base::Tensor);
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
        let words = [
            "mm",
            "bmm",
            "addmm",
            "mv",
            "dot",
            "matmul",
            "attention",
            "convolution",
            "conv2d",
        ];
        let is_product = |name: &&str| name.split(['.', '_']).any(|word| words.contains(&word));
        let operators = Operator::names("")
            .filter(is_product)
            .filter_map(Operator::find);
        let cheap = operators
            .filter(|operator| operator.flops().is_none() && !operator.has_tag("script_only"));
        let cheap: Vec<&str> = cheap
            .map(|operator| operator.name)
            .filter(|name| !name.contains("reorder"))
            .collect();
        assert_eq!(cheap, [""; 0]);
    }
}
