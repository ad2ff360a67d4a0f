//! Rewrites that are right, wrong, or right but for an edge.

use fxi::testing::{EdgeKind, Equiv, Grade, assert_equivalent, equiv};

use super::graph;

/// `inputs | A | B`, where each side leaves its result in `r`.
fn sides(case: &str) -> [fxi::Graph; 2] {
    let parts = Vec::from_iter(case.split(" | "));
    [parts[1], parts[2]].map(|body| graph(parts[0], &format!("{body}; return (r,)")))
}

#[track_caller]
fn all_are(wanted: Grade, edges: &[EdgeKind], cases: &[&str]) {
    let wrong = cases.iter().filter_map(|case| {
        let [a, b] = sides(case);
        let found = equiv(&a, &b).unwrap();
        let has_edges = edges
            .iter()
            .all(|kind| found.edges.iter().any(|edge| edge.kind == *kind))
            && edges.is_empty() == found.edges.is_empty();
        let is_right = if edges.is_empty() {
            found.verdict == wanted
        } else {
            found.verdict <= wanted
        };
        (!is_right || (!has_edges && wanted != Grade::Differs))
            .then(|| format!("{case}\n  {:?}\n{found}", found.verdict))
    });
    assert_eq!(String::from_iter(wrong), "");
}

#[test]
fn identities_are_proved() {
    all_are(
        Grade::Proved,
        &[],
        &[
            "x: 'f32[s0, 6]' | t = aten.t.default(x); u = aten.slice.Tensor(t, 0, 2, 4); v = aten.t.default(u); r = aten.exp.default(v) | u = aten.slice.Tensor(x, 1, 2, 4); r = aten.exp.default(u)",
            "x: 'f32[4, 6]', w: 'f32[6, 3]', b: 'f32[3]' | r = aten.addmm.default(b, x, w) | m = aten.mm.default(x, w); r = aten.add.Tensor(m, b)",
            "x: 'f32[4, 6]', v: 'f32[6, 3]', w: 'f32[3, 5]' | m = aten.mm.default(x, v); r = aten.mm.default(m, w) | m = aten.mm.default(v, w); r = aten.mm.default(x, m)",
            "x: 'f32[4, 6]' | r = aten.mean.dim(x, [1]) | s = aten.sum.dim_IntList(x, [-1]); r = aten.div.Tensor(s, 6)",
            "x: 'f32[4, 6]' | r = x.softmax(-1) | m = aten.amax.default(x, [1], True); d = aten.sub.Tensor(x, m); e = aten.exp.default(d); s = aten.sum.dim_IntList(e, [1], True); r = aten.div.Tensor(e, s)",
            "x: 'f32[4, 6]' | r = aten.cat.default([x, x], 1) | u = aten.unsqueeze.default(x, 1); e = aten.expand.default(u, [4, 2, 6]); r = aten.reshape.default(e, [4, 12])",
            "x: 'f32[4, 6]', y: 'f32[6]' | r = aten.clone.default(x); v = aten.select.int(r, 0, 1); w = aten.copy_.default(v, y) | r = aten.select_scatter.default(x, y, 0, 1)",
            "x: 'f32[4, 6]', v: 'f32[6, 3]', w: 'f32[6, 5]' | m = aten.mm.default(x, w); r = aten.tanh.default(m) | c = aten.cat.default([v, w], 1); m = aten.mm.default(x, c); t = aten.tanh.default(m); s = aten.slice.Tensor(t, 1, 3, 8); r = aten.contiguous.default(s)",
            "x: 'f32[100000, 100000]' | r = aten.rsqrt.default(x) | s = aten.sqrt.default(x); r = aten.reciprocal.default(s)",
        ],
    );
}

#[test]
fn the_gradients_of_one_attention_kernel_are_those_of_another() {
    let verdict = |is_causal: &str| {
        let inputs = ["q", "k", "v", "g"]
            .map(|name| format!("{name}: 'bf16[2, 4, 16, 8]'"))
            .join(", ");
        let side = |forward: &str, saved: &str, backward: &str| {
            let body = format!(
                "f = aten._scaled_dot_product_{forward}; out = f[0]; lse = f[1]; {saved}\
                 b = aten._scaled_dot_product_{backward}; dq = b[0]; dk = b[1]; dv = b[2]; return (out, dq, dk, dv)"
            );
            graph(&inputs, &body)
        };
        let a = side(
            "flash_attention.default(q, k, v, 0.0, True)",
            "seed = f[6]; skip = f[7]; ",
            "flash_attention_backward.default(g, q, k, v, out, lse, None, None, 16, 16, 0.0, True, seed, skip)",
        );
        let backward = format!(
            "flash_attention_for_cpu_backward.default(g, q, k, v, out, lse, 0.0, {is_causal})"
        );
        let b = side(
            "flash_attention_for_cpu.default(q, k, v, 0.0, True)",
            "",
            &backward,
        );
        equiv(&a, &b).unwrap().verdict
    };
    assert_eq!(
        [verdict("True"), verdict("False")],
        [Grade::Proved, Grade::Differs]
    );
}

#[test]
fn what_no_rule_covers_is_tested() {
    all_are(
        Grade::Tested,
        &[],
        &[
            "x: 'f32[4, 6]' | c = aten.neg.default(x); r = aten.cos.default(c) | r = aten.cos.default(x)",
            "x: 'f32[1000000, 512]' | n = aten.neg.default(x); c = aten.cos.default(n); r = aten.mean.dim(c, [1]) | c = aten.cos.default(x); s = aten.sum.dim_IntList(c, [1]); r = aten.div.Tensor(s, 512)",
            "x: 'i64[9]' | r = aten.remainder.Scalar(x, 2) | r = aten.bitwise_and.Scalar(x, 1)",
        ],
    );
}

#[test]
fn the_search_finds_what_ordinary_inputs_hide() {
    all_are(
        Grade::Differs,
        &[],
        &[
            "x: 'f32[8]' | r = aten.gt.Scalar(x, 0) | r = aten.ge.Scalar(x, 0)",
            "x: 'f32[8]' | r = aten.clamp_max.default(x, 50) | r = aten.clamp_max.default(x, 60)",
            "x: 'f32[8]' | r = aten.mul.Tensor(x, 1e-9) | r = aten.mul.Tensor(x, -1e-9)",
            "w: 'f32[8]', g: 'f32[8]' | r = aten.add.Tensor(w, g, alpha = -1e-05) | r = aten.add.Tensor(w, g, alpha = 1e-05)",
            "x: 'f32[8]' | r = aten.round.default(x) | h = aten.add.Tensor(x, 0.5); r = aten.floor.default(h)",
            "x: 'i64[8]' | r = aten.div.Tensor_mode(x, 3, rounding_mode = 'floor') | r = aten.div.Tensor_mode(x, 3, rounding_mode = 'trunc')",
            "x: 'i64[8]' | r = aten.add.Tensor(x, 1) | f = aten._to_copy.default(x, dtype = torch.float32); s = aten.add.Tensor(f, 1); r = aten._to_copy.default(s, dtype = torch.int64)",
            "x: 'f32[9]', i: 'i64[3]', v: 'f32[3]' | r = aten.index_put.default(x, [i], v, True) | o = aten.index.Tensor(x, [i]); n = aten.add.Tensor(o, v); r = aten.index_put.default(x, [i], n)",
            "x: 'f32[s0, s1]' | n = aten.sym_size.int(x, 0); r = aten.mul.Tensor(x, n) | n = aten.sym_size.int(x, 1); r = aten.mul.Tensor(x, n)",
            "x: 'f32[8]' | r = aten.zeros_like.default(x) | r = aten.empty_like.default(x)",
            "x: 'f32[4, 4]' | r = aten.sum.dim_IntList(x, [0]) | r = aten.sum.dim_IntList(x, [1])",
            "x: 'f32[8]' | r = aten.exp.default(x) | e = aten.exp.default(x); r = aten._to_copy.default(e, dtype = torch.float64)",
            "x: 'f32[8]' | r = aten.gt.Scalar(x, 0.1) | r = aten.ge.Scalar(x, 0.1)",
            "x: 'bf16[64]' | r = aten.mul.Tensor(x, 1.02) | r = aten.clone.default(x)",
            "x: 'f32[s0, 2]' | a = aten.slice.Tensor(x, 0, 0, 100); r = aten.sum.default(a) | r = aten.sum.default(x)",
            "x: 'f32[40960, 40960]' | r = aten.tril.default(x, 100) | r = aten.tril.default(x, 101)",
            "x: 'f32[70000, 70000]' | r = aten.relu.default(x) | r = aten.abs.default(x)",
        ],
    );
}

#[test]
fn dropout_pairs_with_each_form_that_the_compiler_gives_it() {
    let scaled = "k = aten.mul.Tensor(m, x); r = aten.mul.Tensor(k, 1.25)";
    let case = |inputs: &str, a: &str, mask: &str| format!("{inputs} | {a} | {mask}; {scaled}");
    let (plain, dropout) = ("x: 'f32[4, 6]'", "r = aten.dropout.default(x, 0.2, True)");
    all_are(
        Grade::Proved,
        &[],
        &[
            &case(
                plain,
                dropout,
                "u = aten.rand.default([4, 6]); m = aten.gt.Scalar(u, 0.2)",
            ),
            &case(
                "x: 'f32[4, 6][1, 4]'",
                dropout,
                "u = aten.rand.default([6, 4]); t = aten.t.default(u); m = aten.gt.Scalar(t, 0.2)",
            ),
            &case(
                plain,
                "c = aten.clone.default(x); r = aten.dropout_.default(c, 0.2, True)",
                "m = aten.bernoulli.p(x, 0.8)",
            ),
        ],
    );
    // The same numbers keep other elements here, and yet it is a dropout.
    all_are(
        Grade::Unknown,
        &[],
        &[&case(
            plain,
            dropout,
            "u = aten.rand.default([4, 6]); m = aten.lt.Scalar(u, 0.8)",
        )],
    );
    all_are(
        Grade::Differs,
        &[],
        &[
            &case(
                plain,
                "r = aten.dropout.default(x, 0.5, True)",
                "u = aten.rand.default([4, 6]); m = aten.gt.Scalar(u, 0.5)",
            ),
            &format!("{plain} | {dropout} | r = aten.clone.default(x)"),
        ],
    );
}

#[test]
fn a_wrong_node_that_repeats_another_is_still_the_parting() {
    let body = |second: &str| {
        format!(
            "d = aten.sub.Tensor(x, y); e = aten.sub.Tensor({second}); t = aten.t.default(e); s = aten.mm.default(d, t); r = aten.exp.default(s)"
        )
    };
    let [a, b] = sides(&format!(
        "x: 'f32[4, 4]', y: 'f32[4, 4]' | {} | {}",
        body("y, x"),
        body("x, y")
    ));
    assert_eq!(b[equiv(&a, &b).unwrap().parting.unwrap().b].name(), "e");
}

#[test]
fn a_difference_that_the_rest_hides_is_not_called_one() {
    all_are(
        Grade::Tested,
        &[],
        &[
            "x: 'f32[8]' | e = aten.sigmoid.default(x); r = aten.abs.default(e) | e = aten.sigmoid.default(x); r = aten.relu.default(e)",
        ],
    );
    let [a, b] = sides(
        "x: 'f32[4, 4]' | t = aten.t.default(x); m = aten.mm.default(x, t); d = aten.diagonal.default(m); r = aten.abs.default(d) | t = aten.t.default(x); m = aten.mm.default(x, t); d = aten.diagonal.default(m); r = aten.relu.default(d)",
    );
    let found = equiv(&a, &b).unwrap();
    assert!(
        found.verdict == Grade::Unknown && found.to_string().contains("differ when they run alone"),
        "{found}"
    );
}

#[test]
fn each_kind_of_edge_is_found_and_can_be_ignored() {
    let cases = [
        (
            EdgeKind::NonFinite,
            "x: 'f32[4, 6]' | r = x.softmax(-1) | e = aten.exp.default(x); s = aten.sum.dim_IntList(e, [1], True); r = aten.div.Tensor(e, s)",
        ),
        (
            EdgeKind::SignedZero,
            "x: 'f32[8]' | r = aten.add.Tensor(x, 0.0) | r = aten.clone.default(x)",
        ),
        (
            EdgeKind::Precision,
            "x: 'f32[8]' | h = aten._to_copy.default(x, dtype = torch.bfloat16); r = aten._to_copy.default(h, dtype = torch.float32) | r = aten.clone.default(x)",
        ),
        (
            EdgeKind::Aliasing,
            "x: 'f32[8]' | r = aten.clone.default(x) | r = aten.alias.default(x)",
        ),
        (
            EdgeKind::Layout,
            "x: 'f32[4, 6][1, 4]' | r = aten.clone.default(x) | r = aten.clone.default(x, memory_format = torch.contiguous_format)",
        ),
        (
            EdgeKind::Raises,
            "x: 'f32[8, 2]', i: 'i64[3]' | r = aten.embedding.default(x, i) | r = aten.index.Tensor(x, [i])",
        ),
    ];
    for (kind, case) in cases {
        all_are(Grade::Tested, &[kind], &[case]);
        let [a, b] = sides(case);
        assert!(
            !equiv(&a, &b).unwrap().holds()
                && Equiv::new().ignore(kind).compare(&a, &b).unwrap().holds(),
            "{case}"
        );
    }
}

#[test]
#[should_panic(expected = "B: r: \"f32[8]")]
fn a_failed_assertion_shows_the_nodes() {
    let [a, b] = sides("x: 'f32[8]' | r = aten.relu.default(x) | r = aten.abs.default(x)");
    assert_equivalent(&a, &a);
    assert_equivalent(&a, &b);
}
