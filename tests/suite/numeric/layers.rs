//! Kernels whose results PyTorch does not fix to the sign or the byte, held to other ways of computing the same.

use fxi::eval::NamedData;

use super::{assert_close, numbers, run, text};

/// The first half of the results equals the second.
#[track_caller]
fn assert_halves_agree(text: &str) {
    let results = numbers(&run(text, NamedData::new()).unwrap());
    let (ours, theirs) = results.split_at(results.len() / 2);
    assert!(!ours.is_empty() && ours.len() == theirs.len());
    ours.iter()
        .zip(theirs)
        .for_each(|(ours, theirs)| assert_close(ours, theirs, 1e-5));
}

#[test]
fn eigenvectors_and_eigenvalues_make_up_their_matrix() {
    let lines = [
        "t = aten.transpose.int(x, 1, 2)",
        "a = aten.add.Tensor(x, t)",
        "upper = aten.triu.default(a)",
        "eigh = aten._linalg_eigh.default(upper, 'U')",
        "values = eigh[0]",
        "vectors = eigh[1]",
        "row = aten.unsqueeze.default(values, 1)",
        "scaled = aten.mul.Tensor(vectors, row)",
        "back = aten.transpose.int(vectors, 1, 2)",
        "again = aten.bmm.default(scaled, back)",
        "sort = aten.sort.default(values)",
        "rising = sort[0]",
        "return (again, values, a, rising)",
    ];
    assert_halves_agree(&text("x: 'f32[2, 5, 5]'", &lines));
}

#[test]
fn onednns_layer_is_an_lstm_and_its_backward_gives_the_slope_of_its_results() {
    let layer = |name: &str, operands: &str| {
        format!(
            "{name} = aten.mkldnn_rnn_layer.default({operands}, True, [], 2, 2, 1, True, False, False, True)"
        )
    };
    let names = ["x", "wi", "wh", "bi", "bh", "h", "c"];
    let mut lines = vec![layer("layer", &names.join(", "))];
    lines.extend((0..4).map(|index| format!("r{index} = layer[{index}]")));
    lines.push(format!(
        "back = aten.mkldnn_rnn_layer_backward.default({}, r0, r1, r2, r0, None, None, True, 2, 2, 1, True, True, False, [], False, r3)",
        names.join(", ")
    ));
    // The loss is half the output's square, and each operand grows by one part in a thousand.
    for (index, name) in names.iter().enumerate() {
        lines.push(format!("grown{index} = aten.mul.Tensor({name}, 1.001)"));
        let mut operands = names.map(String::from);
        operands[index] = format!("grown{index}");
        lines.push(layer(&format!("moved{index}"), &operands.join(", ")));
        lines.extend([
            format!("y{index} = moved{index}[0]"),
            format!("g{index} = back[{index}]"),
        ]);
    }
    lines.extend([
        "flipped = aten.flip.default(x, [0])",
        "lstm = aten.lstm.input(flipped, [h, c], [wi, wh, bi, bh], True, 1, 0.0, False, False, False)",
        "steps = lstm[0]",
        "plain = aten.flip.default(steps, [0])",
    ].map(String::from));
    let triples = Vec::from_iter(
        names
            .iter()
            .enumerate()
            .map(|(index, name)| format!("{name}, g{index}, y{index}")),
    );
    lines.push(format!("return (r0, plain, {})", triples.join(", ")));
    let parameters = "x: 'f32[4, 2, 3]', wi: 'f32[8, 3]', wh: 'f32[8, 2]', bi: 'f32[8]', bh: 'f32[8]', h: 'f32[1, 2, 2]', c: 'f32[1, 2, 2]'";
    let graph = text(
        parameters,
        &Vec::from_iter(lines.iter().map(String::as_str)),
    );
    let results = numbers(&run(&graph, NamedData::new()).unwrap());
    assert_close(&results[0], &results[1], 1e-6);
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    for [operand, gradient, moved] in results[2..].as_chunks().0 {
        let measured = (dot(moved, moved) - dot(&results[0], &results[0])) / 2.0 / 0.001;
        assert_close(&[dot(operand, gradient)], &[measured], 5e-3);
    }
}

const FLEX: &str = r#"
class GraphModule(torch.nn.Module):
    def forward(self, q: "f32[2, 4, 5, 8]", k: "f32[2, 2, 5, 8]", v: "f32[2, 2, 5, 8]", g: "f32[2, 4, 5, 8]", bias: "f32[5, 5]"):
        score = self.score
        joint = self.joint
        mask = self.mask
        flex = torch.ops.higher_order.flex_attention(q, k, v, score, (5, 5, mask), 0.25, {}, (bias,), ())
        out = flex[0]
        lse = flex[1]
        back = torch.ops.higher_order.flex_attention_backward(q, k, v, out, lse, g, None, score, joint, (5, 5, mask), 0.25, {}, (bias,), ())
        dq = back[0]
        dk = back[1]
        dv = back[2]
        natural = torch.ops.aten.mul.Tensor(lse, 0.6931471805599453)
        plain = torch.ops.aten._scaled_dot_product_flash_attention_for_cpu.default(q, k, v, 0.0, True, attn_mask = bias, scale = 0.5)
        out_1 = plain[0]
        lse_1 = plain[1]
        back_1 = torch.ops.aten._scaled_dot_product_flash_attention_for_cpu_backward.default(g, q, k, v, out_1, lse_1, 0.0, True, attn_mask = bias, scale = 0.5)
        dq_1 = back_1[0]
        dk_1 = back_1[1]
        dv_1 = back_1[2]
        return (out, natural, dq, dk, dv, out_1, lse_1, dq_1, dk_1, dv_1)

    class score(torch.nn.Module):
        def forward(self, s: "f32[]", b: "i32[]", h: "i32[]", m: "i32[]", n: "i32[]", bias: "f32[5, 5]"):
            index = torch.ops.aten.index.Tensor(bias, [m, n])
            add = torch.ops.aten.add.Tensor(index, s, alpha = 2)
            return add

    class joint(torch.nn.Module):
        def forward(self, s: "f32[]", b: "i32[]", h: "i32[]", m: "i32[]", n: "i32[]", g: "f32[]", bias: "f32[5, 5]"):
            mul = torch.ops.aten.mul.Tensor(g, 2)
            return [mul, None, None, None, None, None]

    class mask(torch.nn.Module):
        def forward(self, b: "i32[]", h: "i32[]", m: "i32[]", n: "i32[]"):
            ge = torch.ops.aten.ge.Tensor(m, n)
            return ge
"#;

#[test]
fn flex_attention_with_a_bias_and_a_causal_mask_is_plain_attention() {
    assert_halves_agree(FLEX);
}

#[test]
fn a_score_function_that_would_mix_the_scores_is_refused() {
    let summing = FLEX.replace("add.Tensor(index, s, alpha = 2)", "sum.default(s)");
    let error = run(&summing, NamedData::new()).unwrap_err().to_string();
    assert!(
        error.contains("`score` does not work on single elements"),
        "{error}"
    );
}

#[test]
fn a_score_function_of_dynamos_may_index_what_it_captures() {
    assert_halves_agree(&FLEX.replace("torch.ops.aten.index.Tensor(bias, [m, n])", "bias[(m, n)]"));
}

/// This is how `flex_attention` makes its lists of blocks.
#[test]
fn each_item_of_a_vmap_indexes_its_own_tensor() {
    assert_halves_agree(&text(
        "x: 'f32[3, 4]', table: 'f32[4]'",
        &[
            "order = torch.argsort(x)",
            "first = order[(slice(None), slice(2))]",
            "row = torch._functorch.predispatch._add_batch_dim(x, 0, 1)",
            "at = torch._functorch.predispatch._add_batch_dim(first, 0, 1)",
            "marks = row.new_zeros(4)",
            "one = marks.new_ones(())",
            "marks[at] = one;  setitem = marks",
            "least = at[0]",
            "own = row[least]",
            "shared = table[least]",
            "a = torch._functorch.predispatch._remove_batch_dim(marks, 1, 3, 0)",
            "b = torch._functorch.predispatch._remove_batch_dim(own, 1, 3, 0)",
            "c = torch._functorch.predispatch._remove_batch_dim(shared, 1, 3, 0)",
            "zeros = torch.zeros_like(x)",
            "a_1 = zeros.scatter(1, first, 1.0)",
            "b_1 = x.amin(1)",
            "places = x.argmin(1)",
            "c_1 = table[places]",
            "return (a, b, c, a_1, b_1, c_1)",
        ],
    ));
}
