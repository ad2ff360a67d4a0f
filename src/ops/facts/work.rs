//! What makes a call slower than its bytes suggest. `engines/cost/time` has a rate for each kind.

use super::Fact;
use crate::ops::Operator;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Work {
    /// It makes a random number for each element.
    Draws,
    /// Each element comes from one of several places, which takes a branch.
    Joins,
    /// It reads a window around each element.
    Slides,
    /// It adds to places that data chooses.
    Accumulates,
    /// A reduction that keeps a running mean and variance.
    Variance,
    /// Attention by a kernel that comes with PyTorch, where cuDNN's is not used.
    BundledAttention,
}

facts! {
    "prims.inductor_random" | "prims.inductor_randint" | "aten.rand" | "aten.rand_like"
        | "aten.randn" | "aten.randn_like" | "aten.randint" | "aten.bernoulli" | "aten.uniform"
        | "aten.normal" | "aten.dropout" | "aten.native_dropout" => Fact::Work(Work::Draws),
    "aten.cat" | "aten.stack" | "aten.constant_pad_nd" | "aten.slice_scatter"
        | "aten.select_scatter" | "aten.as_strided_scatter" => Fact::Work(Work::Joins),
    "prims._low_memory_max_pool_with_offsets" | "aten.max_pool2d" | "aten.max_pool2d_with_indices"
        | "aten.max_pool2d_with_indices_backward" | "aten.avg_pool2d" | "aten.avg_pool2d_backward"
        | "aten._adaptive_avg_pool2d" | "aten._adaptive_avg_pool2d_backward"
        => Fact::Work(Work::Slides),
    "aten.scatter_add" | "aten.scatter_reduce" | "aten.index_add" | "aten.index_put"
        | "aten._unsafe_index_put" | "aten._unsafe_masked_index_put_accumulate"
        | "aten.embedding_dense_backward" => Fact::Work(Work::Accumulates),
    "aten.var" | "aten.var_mean" | "aten.std" | "aten.std_mean" => Fact::Work(Work::Variance),
    "aten._scaled_dot_product_flash_attention" | "aten._scaled_dot_product_flash_attention_backward"
        | "aten._scaled_dot_product_efficient_attention"
        | "aten._scaled_dot_product_efficient_attention_backward" | "aten._flash_attention_forward"
        | "aten._flash_attention_backward" | "aten._efficient_attention_forward"
        | "aten._efficient_attention_backward" => Fact::Work(Work::BundledAttention),
}

impl Operator {
    pub(crate) fn work(&self) -> Option<Work> {
        self.facts().find_map(|fact| match fact {
            Fact::Work(work) => Some(work),
            _ => None,
        })
    }
}
