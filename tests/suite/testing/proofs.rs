//! No two random graphs that the evaluator tells apart are ever proved equal.

use fxi::eval::{Generator, Runner};
use fxi::testing::{Grade, Same, equiv};
use proptest::prelude::*;

use super::graph;

/// Each takes and gives `[4, 4]`, so any can stand for any other. Neighbours are often the same function, or nearly.
const CALLS: [&str; 35] = [
    "@ = aten.add.Tensor(A, B)",
    "@ = aten.add.Tensor(B, A)",
    "@ = aten.sub.Tensor(A, B)",
    "@ = aten.add.Tensor(A, B, alpha = -1)",
    "@ = aten.rsub.Tensor(A, B)",
    "@ = aten.mul.Tensor(A, B)",
    "@ = aten.pow.Tensor_Scalar(A, 2)",
    "@ = aten.mm.default(A, B)",
    "@_a = aten.t.default(A); @_b = aten.t.default(B); @_m = aten.mm.default(@_b, @_a); @ = aten.t.default(@_m)",
    "@ = aten.mm.default(B, A)",
    "@_c = aten.cat.default([B, A], 1); @_m = aten.mm.default(B, @_c); @ = aten.slice.Tensor(@_m, 1, 4, 8)",
    "@_c = aten.cat.default([B, A], 1); @_m = aten.mm.default(B, @_c); @ = aten.slice.Tensor(@_m, 1, 3, 7)",
    "@_c = aten.cat.default([A, B], 0); @_m = aten.mm.default(@_c, A); @ = aten.slice.Tensor(@_m, 0, 4, 8)",
    "@_c = aten.cat.default([A, B], 0); @_m = aten.mm.default(@_c, A); @ = aten.slice.Tensor(@_m, 0, 0, 8, 2)",
    "@_c = aten.cat.default([A, B], 1); @_d = aten.cat.default([B, A], 0); @ = aten.mm.default(@_c, @_d)",
    "@ = aten.addmm.default(A, A, B, beta = 0)",
    "@ = aten.t.default(A)",
    "@_v = aten.reshape.default(A, [2, 2, 4]); @_p = aten.permute.default(@_v, [2, 0, 1]); @ = aten.reshape.default(@_p, [4, 4])",
    "@_v = aten.reshape.default(A, [2, 2, 4]); @_p = aten.permute.default(@_v, [1, 0, 2]); @ = aten.reshape.default(@_p, [4, 4])",
    "@_l = aten.slice.Tensor(A, 1, 0, 2); @_r = aten.slice.Tensor(B, 1, 2, 4); @ = aten.cat.default([@_l, @_r], 1)",
    "@_r = aten.slice.Tensor(B, 1, 2, 4); @ = aten.slice_scatter.default(A, @_r, 1, 2, 4)",
    "@ = aten.clone.default(A); @_v = aten.slice.Tensor(@, 1, 2, 4); @_r = aten.slice.Tensor(B, 1, 2, 4); @_w = aten.copy_.default(@_v, @_r)",
    "@ = aten.clone.default(A); @_v = aten.slice.Tensor(@, 1, 0, 4, 2); @_w = aten.mul_.Tensor(@_v, 2)",
    "@_l = aten.slice.Tensor(A, 1, 0, 2); @ = aten.cat.default([@_l, @_l], 1)",
    "@_l = aten.slice.Tensor(A, 0, 0, 2); @ = aten.cat.default([@_l, @_l], 0)",
    "@_s = aten.sum.dim_IntList(A, [0], True); @ = aten.expand.default(@_s, [4, 4])",
    "@_s = aten.sum.dim_IntList(A, [1]); @ = aten.expand.default(@_s, [4, 4])",
    "@_s = aten.mean.dim(A, [1], True); @_m = aten.mul.Tensor(@_s, 4); @ = aten.expand.default(@_m, [4, 4])",
    "@_s = aten.amax.default(A, [1], True); @ = aten.sub.Tensor(B, @_s)",
    "@_n = aten.neg.default(A); @_s = aten.amax.default(@_n, [1], True); @ = aten.add.Tensor(B, @_s)",
    "@ = aten._softmax.default(A, 1, False)",
    "@ = aten._softmax.default(A, 0, False)",
    "@_c = aten.gt.Tensor(A, B); @ = aten.where.self(@_c, A, B)",
    "@ = aten.maximum.default(A, B)",
    "@ = aten.tanh.default(A)",
];

type Step = (usize, usize, usize);

fn program(steps: &[Step]) -> fxi::Graph {
    let name = |place: usize| {
        ["x", "y"]
            .get(place)
            .map_or(format!("n{place}"), |it| it.to_string())
    };
    let line = |(index, &(call, a, b)): (usize, &Step)| {
        // The first operand is one of the last two values, so that most steps reach the result.
        let [a, b] = [index + a % 2, b % (index + 2)].map(name);
        CALLS[call % CALLS.len()]
            .replace('A', &a)
            .replace('B', &b)
            .replace('@', &name(index + 2))
            + "; "
    };
    let body = String::from_iter(steps.iter().enumerate().map(line));
    graph(
        "x: 'f64[4, 4]', y: 'f64[4, 4]'",
        &format!(
            "{body}r = aten.clone.default({}); return (r,)",
            name(steps.len() + 1)
        ),
    )
}

#[test]
fn a_verdict_agrees_with_the_evaluator() {
    let steps = prop::collection::vec((0..CALLS.len(), 0..2usize, 0..8usize), 1..5);
    let counts = std::cell::Cell::new([0; 4]);
    let check = |(steps, place, shift, other): (Vec<Step>, usize, usize, usize)| {
        let mut changed = steps.clone();
        let step = &mut changed[place % steps.len()];
        *step = (step.0 + shift, step.1, step.2 + other / 2);
        let (a, b) = (program(&steps), program(&changed));
        let agree = (0..3).all(|seed| {
            let inputs = Generator::new().seed(seed).inputs(&a).unwrap();
            let [ours, theirs] =
                [&a, &b].map(|graph| Runner::new().run(graph, &inputs).unwrap().named_outputs());
            Same::new().tol(1e-9).compare(&ours, &theirs).is_same()
        });
        let verdict = equiv(&a, &b).unwrap().verdict;
        prop_assert!(agree || verdict == Grade::Differs, "{verdict:?}\n{a}\n{b}");
        let mut all = counts.get();
        all[verdict as usize] += 1;
        counts.set(all);
        Ok(())
    };
    let mut runner = proptest::test_runner::TestRunner::new(crate::support::seeded(120));
    runner
        .run(&(steps, 0..4usize, 0..3usize, 0..3usize), check)
        .unwrap();
    let [proved, .., differs] = counts.get();
    assert!(proved > 20 && differs > 20, "{:?}", counts.get());
}
