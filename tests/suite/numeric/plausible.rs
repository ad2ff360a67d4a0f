//! Generated inputs suit what the graph does with them.

use fxi::eval::{Generator, Runner};

use super::{numbers, text};
use crate::support::graph;

/// The elements of each input, after a check that the graph has finite results on them for several seeds.
#[track_caller]
fn drawn(parameters: &str, lines: &[&str]) -> impl Fn(&str) -> Vec<f64> + use<> {
    let graph = graph(&text(parameters, lines));
    let mut sets = (0..4).map(|seed| Generator::new().seed(seed).inputs(&graph).unwrap());
    for inputs in sets.clone() {
        assert!(
            numbers(&Runner::new().find_nan(true).run(&graph, &inputs).unwrap())
                .concat()
                .iter()
                .all(|x| x.is_finite())
        );
    }
    let inputs = sets.next().unwrap();
    move |name| inputs.get(name).unwrap().as_tensor().unwrap().to_f64()
}

fn least(values: Vec<f64>) -> f64 {
    values.into_iter().fold(f64::INFINITY, f64::min)
}

#[track_caller]
fn assert_spread(values: Vec<f64>, expected: f64) {
    let spread =
        (values.iter().map(|value| value * value).sum::<f64>() / values.len() as f64).sqrt();
    assert!(
        (spread / expected - 1.0).abs() < 0.15,
        "{spread} is not {expected}"
    );
}

#[test]
fn a_variance_is_positive_whatever_it_is_called_and_nothing_else_loses_its_sign() {
    let of = drawn(
        "running_var: 'f32[64]', b: 'f16[64]', eps: 'f32[]'",
        &[
            "wide = prims.convert_element_type.default(b, torch.float32)",
            "row = aten.unsqueeze.default(wide, 0)",
            "square = aten.mul.Tensor(running_var, running_var)",
            "sum = aten.add.Tensor(row, square)",
            "safe = aten.add.Tensor(sum, eps)",
            "out = aten.rsqrt.default(safe)",
            "return out",
        ],
    );
    assert!(least(of("b")) > 0.0 && least(of("eps")) > 0.0 && least(of("running_var")) < 0.0);
}

#[test]
fn the_state_of_an_optimizer_is_positive_and_its_gradients_are_not() {
    let of = drawn(
        "g: 'f32[64]', v: 'f32[64]', step: 'f32[]'",
        &[
            "decayed = aten._foreach_mul.Scalar([v], 0.999)",
            "old = decayed[0]",
            "updated = aten._foreach_addcmul.Scalar([old], [g], [g], 0.001)",
            "new = updated[0]",
            "roots = aten._foreach_sqrt.default([new])",
            "root = roots[0]",
            "power = aten.pow.Scalar(0.999, step)",
            "correction = aten.rsub.Scalar(power, 1)",
            "scale = aten.sqrt.default(correction)",
            "return (root, scale)",
        ],
    );
    assert!(least(of("v")) > 0.0 && least(of("step")) > 0.0 && least(of("g")) < 0.0);
}

#[test]
fn bounds_from_several_uses_hold_together_in_a_dynamo_graph() {
    let of = drawn(
        "p: 'f32[64]', c: 'f32[64]', v: 'f32[64]', w: 'f32[64]'",
        &[
            "a = torch.log(p)",
            "q = 1 - p",
            "b = q.log()",
            "h = c * 4",
            "t = torch.acos(h)",
            "add_ = v.add_(w)",
            "r = v.sqrt()",
            "return (a, b, t, r)",
        ],
    );
    assert!(least(of("c")) < 0.0 && least(of("w")) > 0.0);
}

#[test]
fn weights_are_scaled_by_their_fan_in_and_data_are_not() {
    let of = drawn(
        "x: 'f32[8, 100]', w: 'f32[20, 100]', image: 'f32[1, 4, 12, 12]', k: 'f32[16, 4, 4, 4]', e: 'f32[25, 4, 9]'",
        &[
            "t = aten.t.default(w)",
            "mm = aten.mm.default(x, t)",
            "conv = aten.convolution.default(image, k, None, [1, 1], [0, 0], [1, 1], False, [0, 0], 1)",
            "heads = aten.view.default(x, [8, 25, 4])",
            "mixed = aten.einsum.default('bhd,hdo->bo', [heads, e])",
            "return (mm, conv, mixed)",
        ],
    );
    [
        ("x", 1.0),
        ("w", 0.1),
        ("image", 1.0),
        ("k", 0.125),
        ("e", 0.1),
    ]
    .into_iter()
    .for_each(|(name, spread)| assert_spread(of(name), spread));
}

#[test]
fn a_mask_of_either_sense_hides_some_scores_and_no_whole_row() {
    let of = drawn(
        "scores: 'f16[32, 4]', keep: 'i64[32, 4]', hide: 'b8[32, 4]'",
        &[
            "half = prims.convert_element_type.default(keep, torch.float16)",
            "inverted = aten.rsub.Scalar(half, 1.0)",
            "bias = aten.mul.Tensor(inverted, -65504.0)",
            "biased = aten.add.Tensor(scores, bias)",
            "hidden = aten.masked_fill.Scalar(biased, hide, -inf)",
            "out = aten._softmax.default(hidden, 1, False)",
            "return out",
        ],
    );
    for (name, kept) in [("keep", 1.0), ("hide", 0.0)] {
        assert!(
            of(name)
                .chunks(4)
                .all(|row| row[0] == kept && [0.0, 1.0].contains(&row[3]))
        );
        assert!(of(name).contains(&(1.0 - kept)));
    }
}

#[test]
fn positions_divisors_and_matrices_are_valid() {
    let of = drawn(
        "table: 'f32[5, 3]', pairs: 'i64[2, 40]', ordinals: 'i64[40]', labels: 'i64[40]', n: 'i64[40]', a: 'f32[4, 4]'",
        &[
            "halves = aten.unbind.int(pairs)",
            "ids = halves[0]",
            "rows = aten.embedding.default(table, ids)",
            "places = aten.sub.Tensor(ordinals, 1)",
            "more = aten.embedding.default(table, places)",
            "loss = aten.nll_loss_forward.default(rows, labels, None, 1, -100)",
            "ratio = aten.floor_divide.default(ids, n)",
            "factor = aten.linalg_cholesky.default(a)",
            "return (more, ratio, factor)",
        ],
    );
    assert!(of("pairs").contains(&4.0) && of("labels").contains(&2.0));
}

#[test]
fn what_a_subgraph_needs_is_asked_of_its_operands() {
    let graph = graph(
        r#"
class GraphModule(torch.nn.Module):
    def forward(self, x: "f32[64]", v: "f32[64]"):
        body = self.body
        both = torch.ops.higher_order.wrap(body, x, v)
        out = both[0]
        return (out,)

    class body(torch.nn.Module):
        def forward(self, a: "f32[64]", b: "f32[64]"):
            root = torch.ops.aten.sqrt.default(b)
            product = torch.ops.aten.mul.Tensor(a, root)
            return (product,)
"#,
    );
    let inputs = Generator::new().inputs(&graph).unwrap();
    let of = |name| least(inputs.get(name).unwrap().as_tensor().unwrap().to_f64());
    assert!(of("v") > 0.0 && of("x") < 0.0);
}
