//! The operators that need a GPU, a process group or a compiled program, so that `conformance.txt` has no answer of
//! PyTorch for them.

use crate::support::{check, check_calls};

/// Their names, whatever the overload, or their namespaces.
pub const UNCOMPARED: [&str; 15] = [
    "c10d",
    "c10d_functional",
    "_dtensor",
    "fsdp",
    "inductor",
    "profiler",
    "streams",
    "aten._pin_memory",
    "aten.pin_memory",
    "aten.batch_norm_stats",
    "aten.batch_norm_gather_stats",
    "aten.batch_norm_gather_stats_with_counts",
    "aten.batch_norm_elemt",
    "aten.batch_norm_backward_reduce",
    "aten.batch_norm_backward_elemt",
];

pub const VALID: &str = "\
    aten.pin_memory.default(<f32[2, 3][8, 2]cpu>) -> f32[2, 3][8, 2]cpu
    c10d.allreduce_.default([<f32[2, 3]>], None, None, None, False) -> ((f32[2, 3],), unknown)
    c10d.reduce_scatter_.default([<f32[3]>], [[<f32[3]>, <f32[3]>]], None, None) -> ((f32[3],), unknown)
    c10d._allgather_base_.default(<f32[4]>, <f32[2]>, None) -> (f32[4], unknown)
    c10d_functional.all_gather_into_tensor.default(<f32[2, 3]>, '', [0, 1], 2) -> f32[4, 3][3, 1]
    c10d_functional.reduce_scatter_tensor_coalesced.default([<f32[4]>], 'sum', '', [0, 1], 2) -> (f32[2][1],)
    _dtensor.shard_dim_alltoall.default(<f32[2, 3, 4]>, 0, 2, '0') -> f32[?, 3, ?]
    fsdp.all_gather_copy_in.default([<bf16[3]>], <bf16[6][1]>, [3], 3, 1) -> (bf16[3][1], bf16[6][1])
    inductor.resize_storage_bytes_.default(<f32[3]>, 0) -> None
    streams.wait_event.default(0, 1) -> None
    aten._pin_memory.default(<i64[2, 3][1, 2]>) -> i64[2, 3][1, 2]cpu
    aten._pin_memory.out(<f32[3][1]cpu>, out = <f32[3][1]cpu>) -> f32[3][1]cpu
    aten.batch_norm_stats.default(<bf16[s0, 3, 4]cuda:0>, 1e-05) -> (f32[3][1]cuda:0, f32[3][1]cuda:0)
    aten.batch_norm_stats.out(<f64[2, 3]>, 1e-05, out0 = <f64[3]>, out1 = <f64[3]>) -> (f64[3], f64[3])
    aten.batch_norm_gather_stats.default(<f16[2, 3]>, <f32[8, 3]>, <f32[8, 3]>, None, None, 0.1, 1e-05, 2) -> (f32[3][1], f32[3][1])
    aten.batch_norm_gather_stats_with_counts.default(<f16[2, 3]>, <f32[8, 3]>, <f32[8, 3]>, <f16[3]>, <f16[3]>, 0.1, 1e-05, <f16[8]>) -> (f32[3][1], f32[3][1])
    aten.batch_norm_elemt.default(<f16[2, 3, 4, 5][60, 1, 15, 3]>, <f32[3]>, None, <f32[3]>, <f32[3]>, 1e-05) -> f16[2, 3, 4, 5][60, 1, 15, 3]
    aten.batch_norm_backward_reduce.default(<f16[2, 3]>, <f16[2, 3]>, <f32[3]>, <f32[3]>, <f16[3]>, True, True, False) -> (f32[3][1], f32[3][1], f16[3][1], unknown)
    aten.batch_norm_backward_elemt.default(<f32[2, 3, 4, 5][60, 1, 15, 3]>, <f32[2, 3, 4, 5][60, 1, 15, 3]>, <f32[3]>, <f32[3]>, None, <f32[3]>, <f32[3]>, <i32[8]>) -> f32[2, 3, 4, 5][60, 1, 15, 3]
    aten.batch_norm_backward_elemt.default(<f32[2, 3, 4]>, <f32[2, 3, 4][12, 4, 1]>, <f32[3]>, <f32[3]>, None, <f32[3]>, <f32[3]>, <i32[8]>) -> f32[2, 3, 4][12, 4, 1]
    aten.batch_norm_backward_elemt.default(<f32[2, 3, 4, 5]>, <f32[2, 3, 4, 5][60, 1, 15, 3]>, <f32[3]>, <f32[3]>, None, <f32[3]>, <f32[3]>, <i32[8]>) -> f32[2, 3, 4, 5]";

#[test]
fn valid_calls_have_the_types_that_the_kernels_allocate() {
    check_calls(VALID);
}

#[test]
fn only_the_cpus_memory_is_pinned_and_statistics_are_for_each_channel() {
    check_calls(
        "aten.pin_memory.default(<f32[3]cuda:0>) -> device-mismatch
         aten.batch_norm_stats.default(<f32[3]>, 1e-05) -> rank-mismatch
         aten.batch_norm_stats.default(<i64[2, 3]>, 1e-05) -> dtype-mismatch
         aten.batch_norm_gather_stats.default(<f32[2, 3]>, <f32[3]>, <f32[3]>, None, None, 0.1, 1e-05, 2) -> rank-mismatch
         aten.batch_norm_elemt.default(<f32[2, 3]>, None, None, <f32[2]>, <f32[3]>, 1e-05) -> shape-mismatch
         aten.batch_norm_backward_reduce.default(<f32[2, 4]>, <f32[2, 3]>, <f32[3]>, <f32[3]>, None, True, False, False) -> shape-mismatch",
    );
    check(
        "def forward(self, x: 'f32[3]cuda:0'):\n y = x.pin_memory()  # error: [device-mismatch]\n return y",
    );
}
