//! The path of a GPU: on candle's CPU device, and with the feature `cuda` on the first GPU too.

use fxi::eval::{Backend, Generator, Outcome, Runner};

use super::{MODELS, assert_close, numbers, text};
use crate::support::{graph, read};

pub(super) fn runners() -> impl Iterator<Item = Runner> {
    let gpu = cfg!(feature = "cuda").then_some(Backend::Cuda(0));
    [Backend::Simulated]
        .into_iter()
        .chain(gpu)
        .map(|backend| Runner::new().backend(backend))
}

fn left_the_device(expected: &Outcome, outcome: &Outcome) -> Vec<String> {
    assert_eq!(expected.outputs().len(), outcome.outputs().len());
    for (ours, theirs) in numbers(outcome).iter().zip(numbers(expected)) {
        assert_close(ours, &theirs, 1e-3);
    }
    outcome
        .through_cpu
        .iter()
        .map(|(operator, _)| operator.clone())
        .collect()
}

/// The results are the CPU's, and only these operators went through it.
#[track_caller]
fn assert_through_cpu(text: &str, operators: &[&str]) {
    let graph = graph(text);
    let inputs = Generator::new().inputs(&graph).unwrap();
    let expected = Runner::new().run(&graph, &inputs).unwrap();
    for runner in runners() {
        assert_eq!(
            left_the_device(&expected, &runner.run(&graph, &inputs).unwrap()),
            operators
        );
    }
}

#[test]
fn what_candle_has_no_kernel_for_is_counted() {
    let lines = [
        "lgamma = aten.lgamma.default(x)",
        "relu = aten.relu.default(lgamma)",
        "return (relu,)",
    ];
    assert_through_cpu(&text("x: 'f32[4, 6]'", &lines), &["aten.lgamma.default"]);
}

#[test]
fn a_rotary_embedding_and_a_cache_stay_on_the_device() {
    let lines = [
        "places = aten.cumsum.default(mask, 1)",
        "column = aten.unsqueeze.default(places, 2)",
        "angles = aten.mul.Tensor(column, rates)",
        "both = aten.cat.default([angles, angles], -1)",
        "sin = aten.sin.default(both)",
        "cos = aten.cos.default(both)",
        "low = aten.slice.Tensor(q, 2, 0, 3)",
        "high = aten.slice.Tensor(q, 2, 3, 6)",
        "neg = aten.neg.default(high)",
        "turned = aten.cat.default([neg, low], 2)",
        "along = aten.mul.Tensor(q, cos)",
        "rotated = aten.addcmul.default(along, turned, sin)",
        "before = aten.clone.default(cache)",
        "slot = aten.slice.Tensor(cache, 1, 1, 10, 2)",
        "copy = aten.copy_.default(slot, rotated)",
        "return (rotated, cache, before)",
    ];
    assert_through_cpu(
        &text(
            "q: 'f32[2, 5, 6]', rates: 'f32[3]', mask: 'b8[2, 5]', cache: 'f32[2, 11, 6]'",
            &lines,
        ),
        &[],
    );
}

#[test]
fn integers_divide_and_wrap_on_the_device() {
    let lines = [
        "iota = aten.arange.start_step(-300, 300, 7)",
        "a = aten.unsqueeze.default(iota, 1)",
        "b = aten.arange.start_step(-7, 8, 2)",
        "floor = aten.div.Tensor_mode(a, b, rounding_mode = 'floor')",
        "trunc = aten.div.Tensor_mode(a, b, rounding_mode = 'trunc')",
        "remainder = aten.remainder.Tensor(a, b)",
        "fmod = aten.fmod.Tensor(a, b)",
        "small = prims.convert_element_type.default(a, torch.int8)",
        "byte = prims.convert_element_type.default(a, torch.uint8)",
        "size = aten.abs.default(small)",
        "sum_1 = aten.add.Tensor(size, x)",
        "return (floor, trunc, remainder, fmod, small, byte, sum_1)",
    ];
    assert_through_cpu(&text("x: 'i32[3]'", &lines), &[]);
}

#[test]
fn scatters_and_layers_stay_on_the_device() {
    let lines = [
        "rows = aten.embedding_dense_backward.default(g, tokens, 7, -1, False)",
        "put = aten.index_put.default(rows, [tokens], g, True)",
        "pool = aten.max_pool2d_with_indices.default(x, [3, 3], [2, 2], [1, 1])",
        "largest = pool[0]",
        "where = pool[1]",
        "back = aten.max_pool2d_with_indices_backward.default(largest, x, [3, 3], [2, 2], [1, 1], [1, 1], False, where)",
        "mean = aten.avg_pool2d.default(x, [3, 3], [2, 2], [1, 1])",
        "wide = aten.upsample_bilinear2d.default(mean, [5, 7], False)",
        "conv = aten.convolution.default(x, k, None, [2, 1], [1, 0], [1, 1], False, [0, 0], 1)",
        "grads = aten.convolution_backward.default(conv, x, k, [3], [2, 1], [1, 0], [1, 1], False, [0, 0], 1, [True, True, True])",
        "attention = aten.scaled_dot_product_attention.default(x, x, x, None, 0.0, True)",
        "return (put, where, back, wide, grads, attention)",
    ];
    assert_through_cpu(
        &text(
            "g: 'f32[2, 5, 3]', tokens: 'i64[2, 5]', x: 'f32[2, 2, 6, 7]', k: 'f32[3, 2, 3, 3]'",
            &lines,
        ),
        &[],
    );
}

#[test]
fn a_training_step_only_sends_its_random_numbers_to_the_device() {
    let draws = [
        "prims.inductor_seeds.default",
        "prims.inductor_random.default",
    ];
    for (model, drawn) in [("transformer", &draws[..]), ("convnet", &[])] {
        let [forward, backward] = [0, 1].map(|number| {
            graph(&read(format!(
                "{MODELS}/train/{model}/full_graph_00{number}.py"
            )))
        });
        let inputs = Generator::new().step_inputs(&forward, &backward).unwrap();
        let expected = Runner::new().train(&forward, &backward, &inputs).unwrap();
        for runner in runners() {
            let step = runner.train(&forward, &backward, &inputs).unwrap();
            assert_eq!(left_the_device(&expected.forward, &step.forward), drawn);
            assert_eq!(left_the_device(&expected.backward, &step.backward), [""; 0]);
        }
    }
}
