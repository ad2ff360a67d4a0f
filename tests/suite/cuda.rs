//! What only CUDA does. The expected layouts are those that PyTorch's fake CUDA tensors have.

use crate::support::check_calls;

#[test]
fn convolution_is_channels_last_if_either_operand_is_and_cudnn_can() {
    let call = |dtype: &str, input: &str, weight: &str, result: &str| {
        let operands =
            format!("<{dtype}[2, 3, 8, 8]{input}cuda:0>, <{dtype}[4, 3, 3, 3]{weight}cuda:0>");
        format!(
            "aten.convolution.default({operands}, None, [1], [0], [1], False, [0], 1) -> {dtype}[2, 4, 6, 6]{result}cuda:0"
        )
    };
    check_calls(&call(
        "bf16",
        "[192, 64, 8, 1]",
        "[27, 9, 3, 1]",
        "[144, 36, 6, 1]",
    ));
    check_calls(&call(
        "bf16",
        "[192, 1, 24, 3]",
        "[27, 9, 3, 1]",
        "[144, 1, 24, 4]",
    ));
    check_calls(&call(
        "bf16",
        "[192, 64, 8, 1]",
        "[27, 1, 9, 3]",
        "[144, 1, 24, 4]",
    ));
    check_calls(&call(
        "f64",
        "[192, 1, 24, 3]",
        "[27, 1, 9, 3]",
        "[144, 36, 6, 1]",
    ));
    check_calls(&call("bf16", "", "[27, 9, 3, 1]", ""));
}

#[test]
fn each_attention_kernel_has_its_own_layouts() {
    let table = "
        flash_attention.default(Q, Q, Q) -> (PACKED, f32[2, 4, 10][40, 10, 1]cuda:0, None, None, Sym(10), Sym(10), u64[2][1]cuda:0, u64[][]cuda:0, bf16[0][1]cuda:0)
        cudnn_attention.default(Q, Q, Q, None, True) -> (PACKED, f32[2, 4, 10, 1][40, 10, 1, 1]cuda:0, None, None, Sym(10), Sym(10), SEED, SEED, None)
        efficient_attention.default(K, K, K, None, True) -> (PACKED, f32[2, 4, 32][128, 32, 1]cuda:0, SEED, SEED)
        flash_attention_backward.default(K, Q, K, K, K, None, None, None, 10, 10, 0.0, False, None, None) -> (PACKED, PLAIN, PLAIN)
        cudnn_attention_backward.default(K, Q, K, Q, K, None, None, None, None, None, None, 10, 10, 0.0, False) -> (PACKED, PLAIN, PACKED)
        efficient_attention_backward.default(K, K, K, K, <bf16[2, 4, 10, 10][0, 160, 16, 1]cuda:0>, K, None, None, None, 0.0, [True, True, True, True]) -> (PACKED, PACKED, PACKED, bf16[2, 4, 10, 10][640, 160, 16, 1]cuda:0)
        flash_attention.default(Q, <bf16[2, 4, 10, 16]cuda:0>, Q) -> shape-mismatch
        flash_attention.default(Q, <bf16[2, 3, 10, 8]cuda:0>, <bf16[2, 3, 10, 8]cuda:0>) -> shape-mismatch
        cudnn_attention.default(Q, Q, Q, <bf16[2, 4, 10, 9]cuda:0>, True) -> shape-mismatch
        cudnn_attention.default(Q, Q, <f16[2, 4, 10, 8]cuda:0>, None, True) -> dtype-mismatch";
    let table = table
        .replace("\n        ", "\naten._scaled_dot_product_")
        .replace("PACKED", "bf16[2, 4, 10, 8][320, 8, 32, 1]cuda:0")
        .replace("SEED", "i64[][]cuda:0")
        .replace('K', "<PLAIN>")
        .replace("PLAIN", "bf16[2, 4, 10, 8][320, 80, 8, 1]cuda:0")
        .replace('Q', "<bf16[2, 4, 10, 8][960, 8, 96, 1]cuda:0>");
    check_calls(&table);
}

#[test]
fn only_a_cpu_scalar_may_join_a_cuda_tensor() {
    check_calls(
        "aten.mul.Tensor(<f64[][]cpu>, <f16[4][1]cuda:1>) -> f16[4][1]cuda:1
         aten.mul.Tensor(<f32[1][1]cpu>, <f32[4][1]cuda:0>) -> device-mismatch
         aten.mul.Tensor(<f32[][]cuda:0>, <f32[4][1]cuda:1>) -> device-mismatch
         aten.mul.Tensor(<f32[4][1]cuda>, <f32[4][1]cuda:1>) -> f32[4][1]cuda:1
         aten.mm.default(<f32[2, 2]cpu>, <f32[2, 2]cuda:0>) -> device-mismatch
         aten.index.Tensor(<f32[5][1]cuda:0>, [<i64[2][1]cpu>]) -> f32[2][1]cuda:0
         aten.index.Tensor(<f32[5][1]cpu>, [<i64[2][1]cuda:0>]) -> device-mismatch
         aten.copy_.default(<f32[5][1]cuda:0>, <i64[5][1]cpu>) -> f32[5][1]cuda:0",
    );
}

#[test]
fn kernels_exist_for_other_dtypes_than_on_the_cpu() {
    check_calls(
        "aten.histc.default(<i32[9][1]cuda:0>, 4, 0, 3) -> i32[4][1]cuda:0
         aten.histc.default(<i32[9][1]cpu>, 4, 0, 3) -> dtype-mismatch
         aten.mm.default(<i64[2, 2]cpu>, <i64[2, 2]cpu>) -> i64[2, 2][2, 1]cpu
         aten.mm.default(<i64[2, 2]cuda:0>, <i64[2, 2]cuda:0>) -> dtype-mismatch",
    );
}
