//! Results with several valid types, earlier operators, and numbers that do not fit.

use fxi::{Code, Status};

use crate::support::{check, check_calls, graph_of_call, read, source};

/// What item `index` of a call's result is once it is annotated `claim`, or the code of the finding against that.
fn item_annotated(call: &str, index: usize, claim: &str) -> String {
    let item = format!("item: \"{claim}\" = out[{index}]\n        return (item,)");
    let checked = fxi::check(&source(
        &graph_of_call(call).replace("return (out,)", &item),
    ));
    let (graph, inference) = checked.graphs().next().unwrap();
    let id = graph.find("item").unwrap();
    match checked.diagnostics().first() {
        Some(finding) => finding.code().to_string(),
        None if inference.status(id) != Status::Inferred => "unverified".into(),
        None => inference
            .value(id)
            .to_string()
            .split_inclusive(']')
            .next()
            .unwrap()
            .to_owned(),
    }
}

#[track_caller]
fn item_is_one_of(call: &str, index: usize, valid: &[&str], invalid: &[&str]) {
    valid
        .iter()
        .for_each(|claim| assert_eq!(&item_annotated(call, index, claim), claim, "{call}"));
    invalid.iter().for_each(|claim| {
        assert_eq!(
            item_annotated(call, index, claim),
            "annotation-mismatch",
            "{claim}"
        )
    });
}

#[test]
fn what_pytorch_printed_on_each_device_has_no_finding() {
    let checked = fxi::check(&source(&read("tests/printed.txt")));
    assert!(checked.graphs().count() > 40);
    let findings = checked
        .diagnostics()
        .iter()
        .filter(|finding| finding.code() != Code::NoRule);
    assert_eq!(
        findings
            .map(|finding| finding.message())
            .collect::<Vec<_>>(),
        [""; 0]
    );
}

#[test]
fn saved_statistics_have_the_kernels_dtype_or_the_fake_tensors_and_no_other() {
    let on = |device| {
        format!(
            "aten.native_layer_norm.default(<bf16[2, 6]{device}>, [6], <f32[6]{device}>, None, 1e-05)"
        )
    };
    item_is_one_of(
        &on("cpu"),
        1,
        &["f32[2, 1]", "bf16[2, 1]"],
        &["f16[2, 1]", "bf16[2, 6]", "bf16[2]"],
    );
    item_is_one_of(&on("cpu"), 0, &["bf16[2, 6]"], &["f32[2, 6]", "bf16[2, 1]"]);
    item_is_one_of(&on("cuda:0"), 2, &["f32[2, 1]"], &["bf16[2, 1]"]);
}

#[test]
fn earlier_versions_give_a_layer_norms_gradients_the_dtype_of_its_input() {
    let call = "aten.native_layer_norm_backward.default(<bf16[2, 6]>, <bf16[2, 6]>, [6], <f32[2, 1]>, <f32[2, 1]>, \
        <f32[6]>, <f32[6]>, [True, True, True])";
    item_is_one_of(call, 2, &["f32[6]", "bf16[6]"], &["f16[6]", "bf16[2, 6]"]);
    item_is_one_of(call, 0, &["bf16[2, 6]"], &["f32[2, 6]"]);
}

#[test]
fn without_an_annotation_the_kernels_type_is_the_answer() {
    check_calls(
        "aten.native_layer_norm.default(<bf16[2, 6]cpu>, [6], <f32[6]cpu>, None, 1e-05) -> (bf16[2, 6][6, 1]cpu, f32[2, 1][1, 1]cpu, f32[2, 1][1, 1]cpu)
         aten._fft_r2c.default(<bf16[8][1]cuda:0>, [0], 0, True) -> c64[5][1]cuda:0",
    );
}

#[test]
fn inference_goes_on_with_the_annotated_type() {
    check(
        "def forward(self, x: 'bf16[2, 6]cpu', w: 'f32[6]cpu'):
            norm = torch.ops.aten.native_layer_norm.default(x, [6], w, None, 1e-05)
            mean: 'bf16[2, 1]cpu' = norm[1]
            right: 'bf16[2, 1]cpu' = torch.ops.aten.neg.default(mean)
            wrong: 'f32[2, 1]cpu' = torch.ops.aten.neg.default(mean)  # error: [annotation-mismatch]
            return (right, wrong)",
    );
}

#[test]
fn half_precision_may_be_widened_before_a_fake_result_is_laid_out_or_converted() {
    check(
        "def forward(self, a: 'bf16[2, 2][0, 0]cpu', b: 'bf16[2, 2][1, 2]cpu', i: 'i64[2]cpu', v: 'f32[]cpu'):
            real: 'bf16[2, 2][1, 2]cpu' = torch.ops.aten.mul.Tensor(a, b)
            fake: 'bf16[2, 2][2, 1]cpu' = torch.ops.aten.mul.Tensor(a, b)
            gradient: 'f32[2, 2]cpu' = torch.ops.aten._softmax_backward_data.default(real, fake, 1, torch.float32)
            fill = torch.ops.aten.expand.default(v, [2, 2])
            filled: 'bf16[2, 2]cpu' = torch.ops.aten.index_put.default(b, [i], fill)
            put = torch.ops.aten.index_put.default(b, [i], gradient)  # error: [dtype-mismatch]
            return (filled, put)",
    );
}

#[test]
fn a_fake_group_norm_is_contiguous_where_the_kernel_keeps_channels_last() {
    check(
        "def forward(self, x: 'f32[2, 4, 3, 3][36, 1, 12, 4]cpu', s: 'f32[2, 2]cpu'):
            y: 'f32[2, 4, 3, 3][36, 9, 3, 1]cpu' = torch.ops.aten.group_norm.default(x, 2)
            back = torch.ops.aten.native_group_norm_backward.default(x, x, s, s, None, 2, 4, 9, 2, [True, False, False])
            gradient: 'f32[2, 4, 3, 3][36, 9, 3, 1]cpu' = back[0]
            return (y, gradient)",
    );
}

#[test]
fn a_variant_is_found_inside_the_result_of_a_wrapper() {
    check(
        "def forward(self, q: 'f16[2, 4, 10, 8]cuda:0'):
            saved = torch.ops.higher_order.run_and_save_rng_state(torch.ops.aten._scaled_dot_product_flash_attention.default, q, q, q)
            results = saved[1]
            seed: 'i64[]cuda:0' = results[6]
            offset: 'i32[]cuda:0' = results[7]  # error: [annotation-mismatch]
            return (seed, offset)",
    );
}

#[test]
fn attention_has_the_side_results_of_each_version_and_device() {
    let call = |kernel, rest| {
        format!(
            "aten._scaled_dot_product_{kernel}_attention.default({}{rest})",
            ["<f16[2, 4, 10, 8]cuda:0>"; 3].join(", ")
        )
    };
    item_is_one_of(
        &call("flash", ""),
        6,
        &["u64[2]", "i64[]"],
        &["i64[2]", "u64[]"],
    );
    item_is_one_of(
        &call("flash", ""),
        1,
        &["f32[2, 4, 10]", "f32[2, 4, 16]"],
        &["f32[2, 4, 32]", "f16[2, 4, 10]"],
    );
    item_is_one_of(
        &call("efficient", ", None, True"),
        1,
        &["f32[2, 4, 32]", "f32[2, 4, 10]"],
        &["f32[2, 4, 16]"],
    );
    item_is_one_of(
        &call("cudnn", ", None, True"),
        1,
        &["f32[2, 4, 10, 1]", "f32[2, 4, 10]"],
        &["f32[2, 4, 10, 8]"],
    );
    // The signatures of PyTorch 2.0 and 2.4.
    item_is_one_of(
        &call("efficient", ", True"),
        1,
        &["f32[2, 4, 32]"],
        &["f32[2, 4, 16]"],
    );
    item_is_one_of(
        &call("cudnn", ", 0.0, True"),
        0,
        &["f16[2, 4, 10, 8]"],
        &["f32[2, 4, 10, 8]"],
    );
}

#[test]
fn the_scaled_product_of_earlier_versions_also_gives_its_maximum() {
    let call = "aten._scaled_mm.default(<f8e4m3fn[16, 32]cuda:0>, <f8e4m3fn[32, 48]cuda:0>, out_dtype = torch.bfloat16, \
        scale_a = <f32[]cuda:0>, scale_b = <f32[]cuda:0>)";
    item_is_one_of(call, 0, &["bf16[16, 48]"], &["f32[16, 48]"]);
    item_is_one_of(call, 1, &["f32[]"], &["bf16[]"]);
}

#[test]
fn operators_keep_their_earlier_names_and_arguments() {
    check_calls(
        "prims._low_memory_max_pool2d_with_offsets.default(<f32[1, 1, 4, 4][16, 16, 4, 1]>, [2, 2], [2, 2], [0, 0], [1, 1], False) -> (f32[1, 1, 2, 2][4, 4, 2, 1], i8[1, 1, 2, 2][4, 4, 2, 1])
         prims._low_memory_max_pool2d_offsets_to_indices.default(<i8[3, 2, 2][4, 2, 1]>, 2, 4, [2, 2], [0, 0]) -> i64[3, 2, 2][4, 2, 1]
         prims._low_memory_max_pool2d_offsets_to_indices.default(<i8[3, 2, 2][4, 2, 1]>, 2) -> argument-mismatch
         prims.philox_seed_like.default(<f32[3]cuda:0>) -> i32[][]cuda:0
         aten.cholesky.default(<f32[3, 4]>) -> shape-mismatch
         inductor.accumulate_grad_.default(<f32[3]>, <f32[3]>) -> None",
    );
}

#[test]
fn only_pytorchs_own_kernels_refuse_an_empty_transposed_convolution() {
    let call = |dtype: &str, device: &str, padding| {
        let operands = format!("<{dtype}[3, 6, 2, 2]{device}>, <{dtype}[6, 5, 2, 2]{device}>");
        format!(
            "aten.convolution.default({operands}, None, [2, 2], [{padding}, {padding}], [1, 1], True, [0, 0], 1)"
        )
    };
    let shape = |call: String| {
        crate::support::result_of(&call).map(|value| value.as_tensor().unwrap().numel().as_int())
    };
    assert_eq!(
        [
            shape(call("f32", "cpu", 2)),
            shape(call("f64", "cuda:0", 2))
        ],
        [Ok(Some(0)); 2]
    );
    assert_eq!(
        [
            shape(call("f64", "cpu", 2)),
            shape(call("f32", "cuda:0", 3))
        ],
        [Err(Code::InvalidValue); 2]
    );
}

#[test]
fn a_number_must_fit_the_dtype_that_the_kernel_computes_in() {
    check_calls(
        "aten.clamp.default(<f32[2][1]cpu>, -1e+40, 1e+40) -> invalid-value
         aten.clamp_.default(<i8[2][1]cpu>, 0, 300) -> invalid-value
         aten.clamp.default(<i8[2][1]cpu>, 0, 300.0) -> f32[2][1]cpu
         aten.clamp.default(<f32[0][1]cpu>, -1e+40, 1e+40) -> f32[0][1]cpu
         aten.clamp_min.default(<f16[2][1]cpu>, 70000.0) -> invalid-value
         aten.clamp_min.default(<f16[2][1]cuda:0>, 70000.0) -> f16[2][1]cuda:0
         aten.leaky_relu.default(<f16[2][1]cpu>, 70000.0) -> f16[2][1]cpu
         aten.leaky_relu.default(<f16[2][1]cpu>, 1e+40) -> invalid-value
         aten.add.Tensor(<f32[2][1]cpu>, 1e+40) -> f32[2][1]cpu
         aten.add.Tensor(<f32[2][1]cpu>, 1, alpha = 1e+40) -> invalid-value
         aten.constant_pad_nd.default(<f16[2][1]cpu>, [1, 1], -1000000000.0) -> invalid-value
         aten.constant_pad_nd.default(<f16[2][1]cpu>, [0, 0], -1000000000.0) -> f16[2][1]cpu",
    );
}
