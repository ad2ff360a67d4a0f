//! Dynamo-level calls that take many ATen calls give the values of their definitions.

use fxi::eval::NamedData;

use super::{assert_close, numbers, on_six, run, text};

#[test]
fn where_with_one_argument_gives_the_positions() {
    let lines = [
        "m = x.view(2, 3)",
        "big = m > 3",
        "at = torch.where(big)",
        "a = at[0]",
        "b = at[1]",
        "return (a, b)",
    ];
    assert_eq!(on_six(&lines), [[1.0, 1.0], [1.0, 2.0]]);
}

#[test]
fn vmap_applies_its_body_to_each_item() {
    let results = on_six(&[
        "m = x.view(2, 3)",
        "column = torch._C._functorch._add_batch_dim(m, 1, 1)",
        "row = torch._C._functorch._add_batch_dim(m, 0, 2)",
        "total = column.sum()",
        "scaled = row * total",
        "last = scaled[-1]",
        "inner = torch._C._functorch._remove_batch_dim(last, 2, 2, 0)",
        "table = torch._C._functorch._remove_batch_dim(inner, 1, 3, 1)",
        "repeated = torch._C._functorch._remove_batch_dim(x, 1, 2, 1)",
        "return (table, repeated)",
    ]);
    assert_eq!(results[0], [6.0, 10.0, 14.0, 15.0, 25.0, 35.0]);
    assert_eq!(
        results[1],
        [0.0, 0.0, 1.0, 1.0, 2.0, 2.0, 3.0, 3.0, 4.0, 4.0, 5.0, 5.0]
    );
}

#[test]
fn multi_head_attention_is_attention_between_its_projections() {
    let call = |name: &str, weights: &str| {
        format!(
            "{name} = torch.nn.functional.multi_head_attention_forward(x, x, x, 4, 2, w, b, None, None, False, 0.0, o, None, \
             need_weights = {weights}, attn_mask = later)"
        )
    };
    let lines = [
        "ones = torch.ones(3, 3, dtype = torch.bool)",
        "later = ones.triu(1)",
        &call("fused", "False, is_causal = True"),
        &call("stepwise", "True"),
        "packed = torch._C._nn.linear(x, w, b)",
        "split = packed.view(3, 5, 3, 2, 2)",
        "roles = split.permute(2, 1, 3, 0, 4)",
        "q = roles[0]",
        "k = roles[1]",
        "v = roles[2]",
        "heads = torch._C._nn.scaled_dot_product_attention(q, k, v, is_causal = True)",
        "ordered = heads.permute(2, 0, 1, 3)",
        "merged = ordered.reshape(3, 5, 4)",
        "by_hand = torch._C._nn.linear(merged, o)",
        "first = fused[0]",
        "second = stepwise[0]",
        "weights = stepwise[1]",
        "sums = weights.sum(-1)",
        "return (by_hand, first, second, sums)",
    ];
    let inputs = "x: 'f32[3, 5, 4]', w: 'f32[12, 4]', b: 'f32[12]', o: 'f32[4, 4]'";
    let results = numbers(&run(&text(inputs, &lines), NamedData::default()).unwrap());
    assert_close(&results[1], &results[0], 1e-5);
    assert_close(&results[2], &results[0], 1e-5);
    assert_close(&results[3], &[1.0; 15], 1e-5);
}

#[test]
fn the_nodes_of_compiled_autograd_give_derivatives() {
    let results = on_six(&[
        "cube = torch__dynamo_compiled_autograd_ops_PowBackward0([x], [True], 3, x)",
        "mean = torch__dynamo_compiled_autograd_ops_MeanBackward1([x], [True], [1], False, 12, [6, 2])",
        "a = cube[0]",
        "b = mean[0]",
        "return (a, b)",
    ]);
    assert_eq!(results[0], [0.0, 3.0, 24.0, 81.0, 192.0, 375.0]);
    assert_eq!(
        results[1],
        [0.0, 0.0, 0.5, 0.5, 1.0, 1.0, 1.5, 1.5, 2.0, 2.0, 2.5, 2.5]
    );
}
