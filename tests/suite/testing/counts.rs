use fxi::testing::count;

use super::{AFTER, BEFORE, graph};
use crate::support::{fxi, fxi_with_input, read, source};

#[test]
fn getitems_and_arithmetic_count_and_attributes_do_not() {
    let body = "w = self.w; y = x; n = s * 2; pair = aten.max.dim(y, 0); top = pair[0]; r = top.relu(); m = self.layer(r); return (m, n, w)";
    let count = count([&graph("s: 'Sym(s0)', x: 'f32[s0]'", body)]);
    assert_eq!(
        (count.frames(), count.ops(), count.subgraphs()),
        (1, 5, None)
    );
    for target in [
        "operator.mul",
        "torch.ops.aten.max.dim",
        "operator.getitem",
        "Tensor.relu",
        "self.layer",
    ] {
        assert_eq!(count.calls_of(target), 1, "{target}");
    }
}

#[test]
fn a_cond_is_one_op_and_its_branches_are_counted_apart() {
    let of =
        |name: &str| count(&fxi::parse(&source(&read(format!("corpus/dialects/{name}")))).graphs);
    let flat = of("hop_cond_post_grad.py");
    assert_eq!(
        (
            flat.ops(),
            flat.calls_of("higher_order.cond"),
            flat.calls_of("aten.sin.default")
        ),
        (4, 1, 0)
    );
    assert_eq!(
        flat.subgraphs()
            .map(|nested| (nested.frames(), nested.ops())),
        Some((2, 4))
    );
    assert_eq!(
        of("hop_cond_nested_export.txt")
            .subgraphs()
            .unwrap()
            .frames(),
        4
    );
}

#[test]
fn a_training_step_is_two_frames() {
    assert_eq!(
        fxi(&[
            "count",
            "corpus/models/tiny/train/convnet",
            "--expect-frames",
            "2"
        ])
        .status,
        0
    );
}

#[test]
fn an_expectation_that_fails_gives_both_numbers() {
    let holds = [
        "--expect-frames",
        "2",
        "--expect-ops",
        "8",
        "--expect",
        "aten.copy_.default=4",
    ];
    assert_eq!(
        fxi(&[&["count", BEFORE, AFTER], &holds[..]].concat()).status,
        0
    );
    let run = fxi(&[&["count", AFTER], &holds[..]].concat());
    assert_eq!(run.status, 1);
    for line in [
        "2 frames, found 1",
        "8 ops, found 3",
        "4 calls of aten.copy_.default, found 2",
    ] {
        assert!(run.stderr.contains(line), "{}", run.stderr);
    }
    let json = fxi(&[
        "count",
        BEFORE,
        AFTER,
        "--expect-ops",
        "7",
        "--format",
        "json",
    ])
    .json();
    assert_eq!(
        json["unmet"],
        serde_json::json!([{"what": "ops", "expected": 7, "found": 8}])
    );
    assert_eq!(
        (
            &json["files"][1]["ops"],
            &json["targets"]["aten.mul.Tensor"]
        ),
        (&3.into(), &2.into())
    );
}

#[test]
fn a_misspelt_operator_or_a_missing_file_is_never_a_pass() {
    let run = fxi(&["count", AFTER, "--expect", "rellu=0"]);
    assert_eq!(run.status, 2);
    assert!(run.stderr.contains("`aten.relu`"), "{}", run.stderr);
    let run = fxi(&["count", AFTER, "--expect", "aten.rellu.default=0"]);
    assert!(
        run.stderr
            .ends_with("which is no overload: did you mean `aten.relu.default`?\n"),
        "{}",
        run.stderr
    );
    let missing = fxi(&[
        "count",
        "no/such/file",
        "--expect-ops",
        "0",
        "--format",
        "json",
    ]);
    assert_eq!((missing.status, &missing.json()["schema"]), (2, &1.into()));
}

#[test]
fn an_operator_is_not_absent_under_any_spelling_of_it() {
    let status = |call: &str, expected: &str| {
        let text =
            format!("def forward(self, t, x: 'f32[2, 2]'):\n    y = {call}\n    return (y,)");
        fxi_with_input(&["count", "-", "--expect", expected], text).status
    };
    let calls = [
        "torch.ops.aten.addmm.default(x, x, x)",
        "torch.ops.aten.addmm(x, x, x)",
        "torch.addmm(x, x, x)",
        "x.addmm(x, x)",
        "torch.ops.higher_order.with_effects(t, torch.ops.aten.addmm.default, x, x, x)",
    ];
    for call in calls {
        for name in [
            "addmm",
            "aten.addmm",
            "aten::addmm",
            "torch.addmm",
            "torch.ops.aten.addmm.default",
        ] {
            assert_eq!(
                status(call, &format!("{name}=0")),
                1,
                "{name} beside {call}"
            );
        }
        assert_eq!(
            (
                status(call, "addmm=1"),
                status(call, "mm=0"),
                status(call, "aten.add.Tensor=0")
            ),
            (0, 0, 0),
            "{call}"
        );
    }
    assert_eq!(status(calls[0], "aten.addmm.out=0"), 0);
    assert_eq!(
        fxi(&[
            "count",
            "corpus/dialects/hop_cond_post_grad.py",
            "--expect",
            "aten.sin.default=0"
        ])
        .status,
        1
    );
}
