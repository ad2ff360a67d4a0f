//! Two ways to the same values: fused and one by one, fast and plain, fused attention and its steps.

use fxi::eval::{Generator, NamedData, Runner};
use proptest::prelude::*;

use super::{assert_close, numbers, run, text};
use crate::support::{graph, graph_of_call, seeded};

/// Each takes a tensor of 24 elements to another. `$` is the last value.
const STEPS: [&str; 13] = [
    "aten.reshape.default($, [4, 6])",
    "aten.reshape.default($, [3, 2, 4])",
    "aten.transpose.int($, 0, -1)",
    "aten.flip.default($, [0])",
    "aten.clone.default($, memory_format = torch.contiguous_format)",
    "aten.tanh.default($)",
    "aten.mul.Tensor($, $)",
    "aten.add_.Tensor($, 0.3)",
    "prims.convert_element_type.default($, torch.bfloat16)",
    "aten.roll.default($, [1], [-1])",
    "aten.tril.default($, 1)",
    "aten._softmax.default($, 0, False)",
    "aten.cumsum.default($, -1)",
];

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn fusing_never_changes_a_result(steps in prop::collection::vec((0..STEPS.len(), any::<bool>()), 1..9)) {
        let (mut lines, mut kept) = (vec!["v0 = aten.add.Tensor(x, row)".to_owned()], Vec::new());
        for (number, &(step, is_kept)) in steps.iter().enumerate() {
            lines.push(format!("v{} = {}", number + 1, STEPS[step].replace('$', &format!("v{number}"))));
            kept.extend(is_kept.then(|| format!("v{number}, ")));
        }
        lines.push(format!("part = aten.slice.Tensor(v{}, -1, 1, 9, 2)", steps.len()));
        lines.push(format!("return ({}part)", kept.concat()));
        let graph = graph(&text("x: 'f32[2, 3, 4][1, 8, 2]', row: 'f32[3, 1][1, 1]'", &Vec::from_iter(lines.iter().map(|line| &**line))));
        let inputs = Generator::new().inputs(&graph).unwrap();
        // An observer has each value computed as it is made.
        let outcomes = [Runner::new().run(&graph, &inputs), Runner::new().observe(&graph, &inputs, |_, _| {})];
        let [fused, apart] = outcomes.map(|outcome| numbers(&outcome.unwrap()).concat());
        assert_close(&fused, &apart, 1e-6);
    }

    #[test]
    fn the_fast_convolution_and_its_gradient_agree_with_the_plain_ones(
        [groups, inputs, stride, dilation, kernel] in [1..3usize, 1..4, 1..3, 1..3, 1..4],
        outputs in prop::sample::select(vec![1, 2, 17, 67]),
        padding in 0..3usize,
    ) {
        let geometry = format!("[{stride}, 1], [{padding}, 1], [{dilation}, 1], False, [0, 0], {groups}");
        let lines = [
            &*format!("y = aten.convolution.default(x, w, None, {geometry})"),
            &format!("back = aten.convolution_backward.default(y, x, w, None, {geometry}, [True, True, False])"),
            "return (y, back)",
        ];
        let types = format!("x: 'f32[2, {}, 6, 2]', w: 'f32[{}, {inputs}, {kernel}, 2]'", groups * inputs, groups * outputs);
        let graph = graph(&text(&types, &lines));
        let given = Generator::new().inputs(&graph).unwrap();
        let [fast, plain] = [false, true].map(|wide| numbers(&Runner::new().widened(wide).run(&graph, &given).unwrap()));
        fast.iter().zip(&plain).for_each(|(fast, plain)| assert_close(fast, plain, 1e-5));
    }
}

#[test]
fn work_that_is_split_among_threads_covers_each_element_once() {
    let lines = [
        "all = aten.arange.default(90000, dtype = torch.float64)",
        "cube = aten.view.default(all, [30, 1000, 3])",
        "joined = aten.cat.default([cube, cube], 1)",
        "outer = aten.sum.dim_IntList(joined, [0, 1])",
        "inner = aten.sum.dim_IntList(joined, [1, 2])",
        "return (outer, inner)",
    ];
    let results = numbers(&run(&text("", &lines), NamedData::new()).unwrap());
    let sum = |keep: &dyn Fn(u32) -> bool| {
        (0..90000)
            .filter(|&value| keep(value))
            .map(|value| 2.0 * f64::from(value))
            .sum::<f64>()
    };
    assert_eq!(
        results[0],
        [0, 1, 2].map(|last| sum(&|value| value % 3 == last))
    );
    assert_eq!(
        results[1],
        Vec::from_iter((0..30).map(|first| sum(&|value| value / 3000 == first)))
    );
}

#[test]
fn each_gpu_back_end_of_attention_and_its_gradient_agree_with_those_of_the_cpu() {
    let step = |forward: &str, backward: &str| {
        let lines = [
            &*format!("all = aten._scaled_dot_product_{forward}"),
            "out = all[0]",
            "sums = all[1]",
            "state = all[-1]",
            &format!("back = aten._scaled_dot_product_{backward}"),
            "dq = back[0]",
            "dk = back[1]",
            "dv = back[2]",
            "return (out, dq, dk, dv)",
        ];
        let types = ["g", "q", "k", "v"]
            .map(|name| format!("{name}: 'f16[2, 3, 5, 8]'"))
            .join(", ");
        numbers(
            &run(
                &text(&format!("{types}, seed: 'i64[]'"), &lines),
                NamedData::new(),
            )
            .unwrap(),
        )
        .concat()
    };
    let expected = step(
        "flash_attention_for_cpu.default(q, k, v, 0.0, True)",
        "flash_attention_for_cpu_backward.default(g, q, k, v, out, sums, 0.0, True)",
    );
    for (forward, backward) in [
        (
            "flash_attention.default(q, k, v, 0.0, True)",
            "flash_attention_backward.default(g, q, k, v, out, sums, None, None, 5, 5, 0.0, True, seed, seed)",
        ),
        (
            "cudnn_attention.default(q, k, v, None, True, 0.0, True)",
            "cudnn_attention_backward.default(g, q, k, v, out, sums, seed, seed, None, None, None, 5, 5, 0.0, True)",
        ),
        (
            "efficient_attention.default(q, k, v, None, True, 0.0, True)",
            "efficient_attention_backward.default(g, q, k, v, None, out, sums, seed, seed, 0.0, [True, True, True, False], True)",
        ),
    ] {
        assert_close(&step(forward, backward), &expected, 1e-6);
    }
}

#[test]
fn singular_values_and_vectors_multiply_back_to_their_matrix() {
    for shape in ["[2, 5, 3]", "[3, 4]"] {
        let lines = [
            "all = prims.svd.default(x, full_matrices = False)",
            "u = all[0]",
            "s = all[1]",
            "vh = all[2]",
            "diagonal = aten.diag_embed.default(s)",
            "product = aten.einsum.default('...ij,...jk,...kl', [u, diagonal, vh])",
            "return (product, x)",
        ];
        let results =
            numbers(&run(&text(&format!("x: 'f64{shape}'"), &lines), NamedData::new()).unwrap());
        assert_close(&results[0], &results[1], 1e-12);
    }
    assert!(
        run(
            &graph_of_call("prims.svd.default(<f64[0, 3]>, full_matrices = True)"),
            NamedData::new()
        )
        .is_ok()
    );
}
