//! Recorded calls with one size, number or shape changed, which may be refused but must not panic.

use std::collections::BTreeSet;
use std::ops::Range;
use std::panic::catch_unwind;

use fxi::eval::{Generator, NamedData, Runner};

use super::{numbers, run};
use crate::support::{graph_of_call, read, seeded, source};

const NUMBERS: [&str; 6] = [
    "0",
    "1",
    "-1",
    "7",
    "9223372036854775807",
    "-9223372036854775808",
];

/// The whole numbers of a call, in the types of its tensors too.
fn whole_numbers(call: &str) -> Vec<Range<usize>> {
    let is_word = |c: char| c.is_alphanumeric() || "._-:".contains(c);
    let ends = call.match_indices(|c| !is_word(c)).map(|(end, _)| end);
    let words = ends.scan(0, |start, end| Some(std::mem::replace(start, end + 1)..end));
    words
        .filter(|word| call[word.clone()].parse::<i64>().is_ok())
        .collect()
}

/// Each call that differs from `call` in one number, or in all that equal it.
fn changes(call: &str) -> impl Iterator<Item = String> {
    let places = whole_numbers(call);
    let equal = |to: &Range<usize>| {
        Vec::from_iter(
            places
                .iter()
                .filter(|it| call[(*it).clone()] == call[to.clone()])
                .cloned(),
        )
    };
    let choices = Vec::from_iter(
        places
            .iter()
            .flat_map(|place| [vec![place.clone()], equal(place)]),
    );
    choices.into_iter().flat_map(move |chosen| {
        NUMBERS.map(|number| {
            let mut changed = call.to_owned();
            chosen
                .iter()
                .rev()
                .for_each(|word| changed.replace_range(word.clone(), number));
            changed
        })
    })
}

/// Each call in which one tensor has its elements in another shape, which some kernels do not mind.
fn reshapes(call: &str) -> impl Iterator<Item = String> {
    call.match_indices('<').flat_map(move |(start, _)| {
        let (dtype, rest) = call[start..].split_once('[').unwrap();
        let ((sizes, _), (_, after)) =
            (rest.split_once(']').unwrap(), rest.split_once('>').unwrap());
        let sizes = Vec::from_iter(sizes.split(", ").flat_map(str::parse::<i64>));
        let others = [
            vec![sizes.iter().product()],
            sizes.iter().rev().copied().collect(),
            [&sizes[..], &[1]].concat(),
        ];
        others.map(|shape| format!("{}{dtype}{shape:?}cpu>{after}", &call[..start]))
    })
}

/// Whether the call reached its kernel and gave values.
fn runs(call: &str) -> bool {
    let graph = &fxi::parse(&source(&graph_of_call(call))).graphs[0];
    let inputs = Generator::new().memory_limit(1 << 24).inputs(graph);
    let outcome = inputs.and_then(|inputs| Runner::new().memory_limit(1 << 24).run(graph, &inputs));
    // Values are computed when they are read.
    outcome.map(|outcome| numbers(&outcome)).is_ok()
}

#[test]
fn a_changed_call_runs_or_is_refused() {
    let answers = read("tests/suite/numeric/answers.txt");
    let calls = answers
        .lines()
        .skip(1)
        .map(|line| line.split_once(" -> ").unwrap().0)
        .flat_map(|call| changes(call).chain(reshapes(call)));
    let calls = Vec::from_iter(BTreeSet::from_iter(calls));
    // They are evenly spread, so that enough cases take every one.
    let tried = Vec::from_iter(
        calls
            .iter()
            .step_by(calls.len().div_ceil(seeded(1500).cases as usize)),
    );
    let outcomes = Vec::from_iter(
        tried
            .iter()
            .map(|call| catch_unwind(|| runs(call)).map_err(|_| call)),
    );
    let panicked = Vec::from_iter(outcomes.iter().filter_map(|outcome| outcome.err()));
    assert!(panicked.is_empty(), "{panicked:#?}");
    let ran = outcomes
        .iter()
        .filter(|outcome| **outcome == Ok(true))
        .count();
    println!(
        "{} of {} calls were tried, and {ran} reached a kernel",
        tried.len(),
        calls.len()
    );
    assert!(ran > 300);
}

#[test]
fn spare_rows_of_a_saved_statistic_are_not_read() {
    let gradient = |rows: &str| {
        let text = format!(
            r#"def forward(self, g: "f32[2, 3]", x: "f32[2, 3]", saved: "f32[5]"):
    kept = torch.ops.aten.slice.Tensor(saved, 0, 0, {rows})
    all = torch.ops.aten.native_layer_norm_backward.default(g, x, [3], kept, kept, None, None, [True, False, False])
    first = all[0]
    return (first,)
"#
        );
        numbers(&run(&text, NamedData::new()).unwrap())
    };
    assert_eq!(gradient("5"), gradient("2"));
}

#[test]
fn an_operand_in_another_shape_is_read_as_pytorch_reads_it() {
    let result = |call: &str, shape: &str| {
        let text = format!(
            r#"def forward(self, x: "f32[3, 4]", w: "f32[4]", saved: "f32[3, 1]"):
    p = torch.ops.aten.sigmoid.default(x)
    row = p[0]
    rows = row.expand(3, 4)
    other = {shape}
    y = torch.ops.aten.{call}
    return y
"#
        );
        numbers(&run(&text, NamedData::new()).unwrap())
    };
    for (call, usual, unusual) in [
        (
            "native_layer_norm_backward.default(other, x, [4], saved, saved, w, w, [True, True, True])",
            "p",
            "p.view(6, 2)",
        ),
        (
            "_fused_rms_norm_backward.default(other, x, [4], saved, w, [True, True])",
            "p",
            "p.view(12)",
        ),
        (
            "binary_cross_entropy.default(p, other, None, 0)",
            "rows",
            "row.view(4, 1)",
        ),
        (
            "binary_cross_entropy_backward.default(x, p, other, None, 0)",
            "rows",
            "row.view(4, 1)",
        ),
    ] {
        assert_eq!(result(call, unusual), result(call, usual), "{call}");
    }
}

#[test]
fn trilinear_reads_no_further_than_its_last_operand_goes() {
    let product = |columns: &str| {
        let text = format!(
            r#"def forward(self, x: "f32[1, 7]", w: "f32[5, 3, 4]", y: "f32[1, 4]"):
    kept = torch.ops.aten.slice.Tensor(x, 1, 0, {columns})
    product = torch.ops.aten._trilinear.default(kept, w, y, [2, 3], [0], [1, 2], [1, 3])
    return (product,)
"#
        );
        numbers(&run(&text, NamedData::new()).unwrap())
    };
    assert_eq!(product("7"), product("5"));
}

#[test]
fn what_only_a_kernel_can_refuse_is_an_error() {
    for (call, problem) in [
        (
            "aten._fft_r2c.default(<f32[5, 0]>, [1], 2, True)",
            "at least one point",
        ),
        (
            "aten.unfold_backward.default(<f32[0, 3]>, [10], 0, 3, 2)",
            "the shape of the windows",
        ),
    ] {
        let error = run(&graph_of_call(call), NamedData::new())
            .unwrap_err()
            .to_string();
        assert!(error.contains(problem), "{error}");
    }
}

#[test]
fn batch_norm_on_no_named_device_has_an_empty_workspace() {
    for name in [
        "_batch_norm_with_update",
        "_batch_norm_with_update_functional",
    ] {
        let call = format!(
            "aten.{name}.default(<f32[3, 2]>, {}0.1, 1e-05)",
            "<f32[2]>, ".repeat(4)
        );
        let lengths = Vec::from_iter(
            numbers(&run(&graph_of_call(&call), NamedData::new()).unwrap())
                .iter()
                .map(Vec::len),
        );
        assert_eq!(lengths[..4], [6, 2, 2, 0]);
    }
}

#[test]
fn an_empty_operand_gives_zeros_and_a_step_that_is_never_taken_may_be_huge() {
    let result =
        |call: &str| numbers(&run(&graph_of_call(call), NamedData::new()).unwrap()).concat();
    assert_eq!(
        result(
            "aten._log_softmax_backward_data.default(<f64[2, 2]>, <f64[2, 0]>, 1, torch.float64)"
        ),
        [0.0; 4]
    );
    assert_eq!(
        result(
            "aten._cdist_backward.default(<f32[2, 0]>, <f32[2, 2]>, <f32[0, 9]>, 2.0, <f32[2, 0]>)"
        ),
        [0.0; 4]
    );
    let trilinear = "aten._trilinear.default(<u8[0, 3]>, <u8[5, 3, 4]>, <u8[0, 5]>, [0, 3], [0], [2, 3], [0, 2])";
    assert_eq!(result(trilinear), [0.0; 20]);
    for dtype in ["f32", "f64"] {
        let strided = |step: i64| {
            result(&format!(
                "aten.conv2d.default(<{dtype}[1, 2, 4, 4]>, <{dtype}[1, 2, 3, 3]>, None, [{step}, {step}])"
            ))
        };
        assert_eq!(strided(i64::MAX), strided(2));
    }
}
