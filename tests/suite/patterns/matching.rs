use super::{graph_text, rules};
use crate::support::graph;

/// Each line is a rule, a graph, and the nodes of each match.
fn assert_matches(table: &str) {
    for line in table.trim().lines() {
        let [rule, body, wanted] = Vec::from_iter(line.split("=>").map(str::trim))[..] else {
            panic!("{line}")
        };
        let graph = graph(&graph_text(body));
        let found = rules(rule).find(&graph).unwrap();
        let names = |own: &fxi::Match| {
            Vec::from_iter(own.nodes().iter().map(|&id| graph[id].name())).join(" ")
        };
        assert_eq!(
            Vec::from_iter(found.iter().map(names)).join(", "),
            wanted,
            "{line}"
        );
    }
}

#[test]
fn keywords_defaults_and_axes_match_by_meaning() {
    assert_matches(
        "
a | return aten.sum.dim_IntList(a, [-1], keepdim=True) => s = aten.sum.dim_IntList(x, [1], True); return s => s
a | return aten.sum.dim_IntList(a, [-1], False) => s = aten.sum.dim_IntList(x, dim=[1]); return s => s
a | return aten.sum.dim_IntList(a, [-1]) => s = aten.sum.dim_IntList(x, [1], True); return s =>
a | return aten.sum.dim_IntList(a, [-1]) => s = aten.sum.dim_IntList(x, [0]); return s =>
a, b | return aten.add.Tensor(a, b) => s = aten.add.Tensor(x, y, alpha=2); return s =>
a | return aten.mul.Tensor(a, 2) => s = aten.mul.Scalar(x, 2.0); return s => s
a | return aten.view.default(a, [-1, 2]) => s = aten.reshape.default(x, [12, 2]); return s => s
a | return a.view(-1) => s = aten.view.default(x, [12, 2]); t = aten.view.default(x, [24]); return (s, t) => t
a | return aten.t.default(a) => s = aten.permute.default(x, [1, 0]); t = aten.permute.default(x, [0, 1]); return (s, t) => s
",
    );
}

#[test]
fn only_commutative_operands_change_places() {
    assert_matches(
        "
a, b | return a.relu() * b => r = aten.relu.default(x); s = aten.mul.Tensor(y, r); return s => r s
a, b | return a.relu() - b => r = aten.relu.default(x); s = aten.sub.Tensor(y, r); return s =>
a, b, c | return torch.add(a.relu(), b, alpha=c) => r = aten.relu.default(x); s = aten.add.Tensor(y, r, alpha=2); return s =>
a | return a * a => s = aten.mul.Tensor(x, y); t = aten.mul.Tensor(x, x); return (s, t) => t
",
    );
}

#[test]
fn calls_of_the_python_api_match_on_either_side() {
    assert_matches(
        "
a | return aten.mul.Tensor(a, aten.sigmoid.default(a)) => z = x; g = z.sigmoid(); s = g * z; return s => g s
a | return F.softmax(a / 2, dim=-1) => d = aten.div.Tensor(x, 2); s = aten._softmax.default(d, 1, False); return s => d s
a | return 1 - a => s = 1 - x; t = aten.sub.Tensor(1, x); u = x - 1; return (s, t, u) => s, t
a, b | return a @ b => s = aten.mm.default(x, w); return s => s
a | return a.half() => s = prims.convert_element_type.default(x, torch.float16); t = x.to(torch.float16); u = x.double(); return (s, t, u) => s, t
a | return F.leaky_relu(a, negative_slope=0.2) => s = aten.leaky_relu.default(x, 0.2); t = aten.leaky_relu.default(x); return (s, t) => s
a, b | return F.mse_loss(a, b, reduction='sum') => s = aten.mse_loss.default(x, y, 2); t = aten.mse_loss.default(x, y); return (s, t) => s
a | return a.relu() => s = torch.nn.functional.relu(x, inplace=True); return s =>
a | return a.view(a.size(0), 2, 3) => s = aten.view.default(x, [4, 2, 3]); return s => s
",
    );
}

#[test]
fn annotations_and_asserts_narrow_a_match() {
    assert_matches(
        "
a: 'f32[n, n]' | return a.relu() => s = aten.relu.default(x); t = aten.relu.default(w); return (s, t) => t
a: 'f16[m, n]' | return a.relu() => s = aten.relu.default(x); return s =>
a, c: float | return a * c => s = aten.mul.Tensor(x, y); t = aten.mul.Tensor(x, 0.5); return (s, t) => t
a, c | assert c % 2 == 0; return a ** c => s = aten.pow.Tensor_Scalar(x, 3); t = aten.pow.Tensor_Scalar(x, 4); return (s, t) => t
a | assert a.shape[0] < a.shape[1]; return a.relu() => s = aten.relu.default(x); t = aten.relu.default(w); return (s, t) => s
",
    );
}

#[test]
fn a_match_takes_no_value_that_others_read_and_crosses_no_effect() {
    assert_matches(
        "
a | return a.relu().neg() => r = aten.relu.default(x); s = aten.neg.default(r); return (r, s) =>
a | r = a.relu(); return r, r.neg() => r = aten.relu.default(x); s = aten.neg.default(r); return (r, s) => r s
a, b | return a.relu() + b => r = aten.relu.default(x); s = aten.add.Tensor(r, r); return s =>
a | return a.relu().neg() => r = aten.relu.default(x); c = aten.copy_.default(x, y); s = aten.neg.default(r); return s =>
a | return a.relu().neg() => v = aten.t.default(x); r = aten.relu.default(x); c = aten.zero_.default(v); s = aten.neg.default(r); return s =>
a | return a.relu().neg() => r = aten.relu.default(x); c = aten.zero_.default(y); s = aten.neg.default(r); return s => r s
a | return torch.rand_like(a).neg() => r = aten.rand_like.default(x); q = aten.rand_like.default(y); s = aten.neg.default(r); return (s, q) =>
a, b | r = a.relu(); return r, r + b => r = aten.relu.default(x); e = aten.exp.default(r); s = aten.add.Tensor(r, e); return s =>
a | return aten.max.dim(a, 1)[0].neg() => m = aten.max.dim(x, 1); v = m[0]; i = m[1]; s = aten.neg.default(v); return s => m v i s
a | return aten.max.dim(a, 1)[0].neg() => m = aten.max.dim(x, 1); v = m[0]; i = m[1]; s = aten.neg.default(v); return (s, i) =>
",
    );
}

#[test]
fn the_macro_reads_as_a_file_does() {
    let rules = fxi::rules! {
        Largest(a: "f32[m, n]", dim: int) {
            let (values, indices) = aten.max.dim(a, dim, true);
            assert!(n > m and dim == 1);
            (values, indices)
        }
        Square(a) { a ** 2 } => { a * a }
    };
    let graph = graph(&graph_text(
        "m = aten.max.dim(x, 1, True); v = m[0]; i = m[1]; s = v ** 2; return (s, i)",
    ));
    let found = rules.unwrap().find(&graph).unwrap();
    assert_eq!(
        Vec::from_iter(found.iter().map(|own| (own.rule(), own.nodes().len()))),
        [("Largest", 3), ("Square", 1)]
    );
    assert_eq!(found[0].bindings().nth(1), Some(("dim", &1.into())));
}
