//! The blocks that `fxi view` finds in a model's structure.

use proptest::prelude::*;
use serde_json::Value;

use super::forward;
use super::view::{data, leaves};
use crate::support::{fxi, fxi_with_input, seeded};

/// A model of residual MLPs with no comments and no telling names. Each stage is a width and a number of layers.
/// Only the first layer makes the scale that all use, as a compiler leaves it.
fn model(stages: &[(usize, usize)]) -> String {
    let (mut inputs, mut lines) = (vec!["h0: \"f32[2, 3]\"".to_owned()], Vec::new());
    let mut weight = |rows: usize, columns: usize| {
        inputs.push(format!("w{}: \"f32[{rows}, {columns}]\"", inputs.len()));
        format!("w{}", inputs.len() - 1)
    };
    let (mut n, mut before) = (0, 3);
    for &(width, layers) in stages {
        lines.push(format!(
            "h{} = aten.mm.default(h{n}, {})",
            n + 1,
            weight(before, width)
        ));
        (n, before) = (n + 1, width);
        for _ in 0..layers {
            lines.push(format!("a{n} = aten.tanh.default(h{n})"));
            lines.push(format!(
                "b{n} = aten.mm.default(a{n}, {})",
                weight(width, 100)
            ));
            lines.extend((n == 1).then(|| "scale = aten.full.default([], 0.5)".into()));
            lines.push(format!("c{n} = aten.mul.Tensor(b{n}, scale)"));
            lines.push(format!(
                "d{n} = aten.mm.default(c{n}, {})",
                weight(100, width)
            ));
            lines.push(format!("h{} = aten.add.Tensor(h{n}, d{n})", n + 1));
            n += 1;
        }
    }
    lines.push(format!("return (h{n},)"));
    forward(
        &inputs.join(", "),
        &Vec::from_iter(lines.iter().map(String::as_str)),
    )
}

fn repeats(graph: &Value) -> Vec<&Value> {
    let top = graph["folds"]["block"].as_array().unwrap().iter();
    top.filter(|member| member["repeat"] == "same").collect()
}

fn rounds(repeat: &Value) -> &[Value] {
    repeat["members"].as_array().unwrap()
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn each_stage_is_one_repeat_whose_rounds_hold_their_weights(layers in prop::collection::vec(2..9_usize, 1..4)) {
        let stages = Vec::from_iter((4..).zip(layers.iter().copied()));
        let graph = data(&fxi_with_input(&["view", "-"], model(&stages)).stdout)["graphs"][0].take();
        let found = repeats(&graph);
        prop_assert_eq!(Vec::from_iter(found.iter().map(|repeat| rounds(repeat).len())), layers);
        for round in found.into_iter().flat_map(rounds) {
            let names = leaves(&round["members"]).into_iter().map(|place| graph["nodes"][place]["name"].as_str().unwrap());
            let letters: String = names.filter(|&name| name != "scale").map(|name| &name[..1]).collect();
            prop_assert_eq!(letters, "awbcwdh");
        }
    }
}

#[test]
fn a_transformer_is_named_by_what_its_blocks_do_in_both_directions() {
    for (graph, label) in [("000", "attention + MLP"), ("001", "MLP + attention")] {
        let path = format!("corpus/models/tiny/train/transformer/full_graph_{graph}.py");
        let graph = data(&fxi(&["view", &path]).stdout)["graphs"][0].take();
        let found = repeats(&graph);
        assert_eq!(graph["fold"], "block");
        assert_eq!((found.len(), rounds(found[0]).len()), (1, 2));
        assert_eq!(found[0]["label"], label);
        let dot = fxi(&["view", &path, "--format", "dot"]).stdout;
        assert!(dot.contains(&format!("label=\"{label} × 2\"")));
    }
}

#[test]
fn layers_of_different_sizes_are_never_called_the_same() {
    let text = model(&[(4, 1), (5, 1), (6, 1), (7, 1)]);
    let graph = data(&fxi_with_input(&["view", "-"], text).stdout)["graphs"][0].take();
    let stages = &graph["folds"]["block"][0];
    assert!(repeats(&graph).is_empty());
    assert_eq!(
        (stages["repeat"].as_str(), rounds(stages).len()),
        (Some("resized"), 4)
    );
}

/// A residual stream with a branch for each letter: `a` is an attention, `m` an MLP, and `p` both side by side. The
/// calls that prepare the weights all come first.
fn transformer(branches: &str) -> Value {
    let (mut inputs, mut prepared) = (vec!["h0: \"f32[1, 1, 2, 4]\"".to_owned()], Vec::new());
    let mut linear = |name: String, operand: String, shape: &str| {
        inputs.push(format!("w{name}: \"f32[{shape}]\""));
        prepared.push(format!("n{name} = aten.neg.default(w{name})"));
        format!("{name} = aten.linear.default({operand}, n{name})")
    };
    let mut lines = Vec::new();
    for (n, branch) in branches.chars().enumerate() {
        if branch != 'm' {
            lines.push(linear(format!("q{n}"), format!("h{n}"), "8, 4"));
            lines.push(format!(
                "s{n} = aten.scaled_dot_product_attention.default(q{n}, q{n}, q{n})"
            ));
            lines.push(linear(format!("a{n}"), format!("s{n}"), "4, 8"));
        }
        if branch != 'a' {
            lines.push(linear(format!("u{n}"), format!("h{n}"), "16, 4"));
            lines.push(linear(format!("m{n}"), format!("u{n}"), "4, 16"));
        }
        lines.extend((branch == 'p').then(|| format!("p{n} = a{n} + m{n}")));
        lines.push(format!("h{} = h{n} + {branch}{n}", n + 1));
    }
    lines.push(format!("return (h{},)", branches.len()));
    let lines = Vec::from_iter(prepared.iter().chain(&lines).map(String::as_str));
    let run = fxi_with_input(&["view", "-"], forward(&inputs.join(", "), &lines));
    assert_eq!(run.status, 0, "{}", run.stderr);
    data(&run.stdout)["graphs"][0].take()
}

/// Each repeat with its count, and the number of nodes in its last round.
fn outline(graph: &Value) -> Vec<(&str, usize, usize)> {
    let describe = |repeat| {
        let (all, label) = (rounds(repeat), repeat["label"].as_str().unwrap());
        (
            label,
            all.len(),
            leaves(&all[all.len() - 1]["members"]).len(),
        )
    };
    repeats(graph).into_iter().map(describe).collect()
}

#[test]
fn a_decoder_takes_no_layer_from_its_encoder_and_each_holds_its_prepared_weights() {
    let graph = transformer(&("am".repeat(4) + &"aam".repeat(5)));
    assert_eq!(
        outline(&graph),
        [("attention + MLP", 4, 15), ("2 attention + MLP", 5, 23)]
    );
}

#[test]
fn an_mlp_beside_an_attention_is_named() {
    assert_eq!(
        outline(&transformer("ppp")),
        [("attention beside MLP", 3, 15)]
    );
}
