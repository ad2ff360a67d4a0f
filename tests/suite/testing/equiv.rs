use std::time::Duration;

use fxi::Graph;
use fxi::eval::{NamedData, Tensor};
use fxi::testing::{Equiv, Expected, Grade, Rule, Same, Side, Speedup, Subject, equiv};

use super::{AFTER, BEFORE, file, graph, path, text};
use crate::scratch::Scratch;
use crate::support::{self, CLEAN, fxi, read};

const X: &str = "x: 'f32[4, 6]'";

/// The names of the nodes at which two graphs that differ part.
fn parting(a: &Graph, b: &Graph) -> Option<(String, String)> {
    let found = equiv(a, b).unwrap();
    assert!(!found.holds());
    found
        .parting
        .map(|parting| (a[parting.a].name().into(), b[parting.b].name().into()))
}

#[test]
fn a_real_miscompilation_is_told_apart_and_can_be_repeated() {
    let scratch = Scratch::empty();
    let saved = path(&scratch, "it's.safetensors");
    let run = fxi(&["equiv", BEFORE, AFTER, "--save", &saved, "--time"]);
    assert_eq!(run.status, 1);
    assert!(
        run.stdout.contains("corpus/compare/after.py:8: copy__1")
            && run.stdout.ends_with("\nERROR\n")
    );
    assert!(
        run.stderr
            .contains(r"it'\''s.safetensors' --time --seed 1337"),
        "{}",
        run.stderr
    );
    let again = fxi(&[
        "equiv", BEFORE, AFTER, "--inputs", &saved, "--seed", "5", "--time",
    ]);
    assert_eq!(again.stdout.lines().next(), run.stdout.lines().next());

    let json = fxi(&["equiv", BEFORE, AFTER, "--format", "json"]).json();
    assert_eq!(
        (&json["ok"], &json["parting"]["a"]["line"]),
        (&false.into(), &12.into())
    );
    let same = fxi(&[
        "equiv",
        BEFORE,
        "--device-b",
        "cpu",
        "--time=3",
        "--format",
        "json",
    ])
    .json();
    assert_eq!(
        (
            &same["ok"],
            &same["runs"],
            same["speedup"]["ratio"].is_number()
        ),
        (&true.into(), &4.into(), true)
    );
}

#[test]
fn inputs_pair_by_position_and_must_agree() {
    let a = graph(
        "x: 'f32[4]', y: 'f32[4]'",
        "z = aten.sub.Tensor(x, y); return (z,)",
    );
    assert!(
        equiv(
            &a,
            &graph(
                "y: 'f32[4][2]cuda:0', x: 'f32[s0]'",
                "z = aten.sub.Tensor(y, x); return z"
            )
        )
        .unwrap()
        .holds()
    );
    let others = [
        ("x: 'f32[4]'", Rule::Structure),
        ("x: 'f32[4]', y: 'f32[5]'", Rule::Shape),
        ("x: 'f32[4]', y: 'f64[4]'", Rule::Dtype),
    ];
    for (inputs, rule) in others {
        let found = equiv(&a, &graph(inputs, "return (x,)")).unwrap();
        assert_eq!(
            (found.holds(), found.runs, found.comparison.verdicts[0].rule),
            (false, 0, rule)
        );
    }
    let dynamic = graph(
        "x: 'f32[s0]', y: 'f32[s0]'",
        "z = aten.sub.Tensor(x, y); return (z,)",
    );
    assert!(equiv(&dynamic, &a).unwrap().holds());
}

#[test]
fn an_input_that_only_one_side_mutates_is_compared() {
    let pure = graph(X, "y = aten.relu.default(x); return (y,)");
    let in_place = graph("z: 'f32[4, 6]'", "y = aten.relu_.default(z); return (y,)");
    assert!(
        equiv(&pure, &in_place)
            .unwrap()
            .to_string()
            .starts_with("mutated x fails")
    );
    assert!(
        equiv(&in_place, &pure)
            .unwrap()
            .to_string()
            .starts_with("mutated z fails")
    );
}

#[test]
fn signatures_that_do_not_pair_are_both_shown() {
    let scratch = Scratch::empty();
    let (a, b) = (
        file(&scratch, "a.py", text(X, "return (x,)")),
        file(
            &scratch,
            "b.py",
            text("n: 'i64[3]', m: 'b8[]'", "return (n, m)"),
        ),
    );
    let run = fxi(&["equiv", &a, &b]);
    assert_eq!(run.status, 1);
    assert!(
        run.stdout.ends_with(
            "A: (x: f32[4, 6]) -> (f32[4, 6])\nB: (n: i64[3], m: b8[]) -> (i64[3], b8[])\n"
        ),
        "{}",
        run.stdout
    );
}

#[test]
fn the_parting_survives_renumbering_and_passes_over_harmless_rewrites() {
    let a = graph(
        X,
        "mul = aten.mul.Tensor(x, 1); mul_1 = aten.mul.Tensor(mul, 2); sin = aten.sin.default(mul_1); \
        mul_2 = aten.mul.Tensor(sin, 3); cos = aten.cos.default(mul_2); return (cos,)",
    );
    let b = graph(
        X,
        "mul = aten.mul.Tensor(x, 2); sin = aten.sin.default(mul); \
        mul_1 = aten.mul.Tensor(sin, 4); cos = aten.cos.default(mul_1); return (cos,)",
    );
    assert_eq!(parting(&a, &b), Some(("mul_2".into(), "mul_1".into())));

    let scaled = |[first, second, last]: [&str; 3]| {
        graph(
            X,
            &format!(
                "p = aten.mul.Tensor(x, {first}); q = aten.mul.Tensor(p, {second}); r = aten.{last}.default(q); return (r,)"
            ),
        )
    };
    assert_eq!(
        parting(&scaled(["2", "4", "sin"]), &scaled(["4", "2", "cos"])),
        Some(("r".into(), "r".into()))
    );
}

#[test]
fn the_parting_is_followed_into_the_subgraph_that_makes_it() {
    const LOOP: &str = r#"
class GraphModule(torch.nn.Module):
    def forward(self, x: "f32[4]"):
        test = self.test
        body = self.body
        zero = torch.ops.aten.zeros.default([])
        loop = torch.ops.higher_order.while_loop(test, body, (zero, x), ())
        return loop

    class test(torch.nn.Module):
        def forward(self, i, x):
            lt = torch.ops.aten.lt.Scalar(i, 5)
            return lt

    class body(torch.nn.Module):
        def forward(self, i, x):
            add = torch.ops.aten.add.Tensor(i, 1)
            step = torch.ops.aten.clamp_max.default(i, 9)
            sum = torch.ops.aten.add.Tensor(x, step)
            return (add, sum)
"#;
    let a = support::graph(LOOP);
    // The first change shows only in the fourth round, and the second in the sixth.
    for (from, to, subgraph, node) in [
        ("(i, 9)", "(i, 2)", "renamed", "step"),
        ("(i, 5)", "(i, 6)", "test", "lt"),
    ] {
        let b = support::graph(&LOOP.replace(from, to).replace("body", "renamed"));
        let parting = equiv(&a, &b).unwrap().parting.unwrap();
        let inner = parting.inner.unwrap();
        let within = b
            .subgraphs()
            .find(|graph| graph.name() == inner.graphs[1])
            .unwrap();
        assert_eq!(
            [b[parting.b].name(), within.name(), within[inner.b].name()],
            ["loop", subgraph, node]
        );
    }

    let scratch = Scratch::empty();
    let (a, b) = (
        file(&scratch, "a.py", LOOP),
        LOOP.replace("(i, 9)", "(i, 2)"),
    );
    let run = support::fxi_with_input(&["equiv", &a, "-"], &*b);
    assert!(
        run.stdout.contains("Their subgraphs part at `step`")
            && run.stdout.contains("  -:18: step"),
        "{}",
        run.stdout
    );
    let json = support::fxi_with_input(&["equiv", &a, "-", "--format", "json"], b).json();
    assert_eq!(
        json["parting"]["inner"]["b"],
        serde_json::json!({"path": "-", "line": 18, "graph": "body", "node": "step"})
    );
}

#[test]
fn a_running_variance_is_drawn_positive_and_a_changed_epsilon_is_found() {
    let (a, b) = (
        support::graph(&read(CLEAN)),
        support::graph(&read(CLEAN).replacen("1e-05", "0.1", 1)),
    );
    let found = equiv(&a, &a).unwrap();
    assert!(found.holds() && found.notes.is_empty());
    assert_eq!(parting(&a, &b), Some(("add".into(), "add".into())));
}

#[test]
fn nans_on_both_sides_show_nothing() {
    let of = |function: &str| {
        graph(
            X,
            &format!(
                "s = aten.sin.default(x); h = aten.mul.Tensor(s, 0.5); y = aten.acosh.default(h); z = aten.{function}.default(y); return (z,)"
            ),
        )
    };
    assert_eq!(
        equiv(&of("exp"), &of("exp")).unwrap().verdict,
        Grade::Proved
    );
    assert_eq!(
        equiv(&of("exp"), &of("cos")).unwrap().verdict,
        Grade::Unknown
    );
}

#[test]
fn an_explicit_tolerance_holds_in_both_directions() {
    let scaled = |factor: &str| graph(X, &format!("y = aten.mul.Tensor(x, {factor}); return (y,)"));
    let (a, near) = (scaled("2.0"), scaled("2.002"));
    let within = |tol, b: &Graph| {
        Equiv::new()
            .same(Same::new().tol(tol))
            .compare(&a, b)
            .unwrap()
            .verdict
    };
    assert_eq!(
        [
            equiv(&a, &near).unwrap().verdict,
            within(1e-2, &near),
            within(1e-4, &near)
        ],
        [Grade::Differs, Grade::Tested, Grade::Differs]
    );

    let rounded = graph(
        X,
        "s = aten.add.Tensor(x, 500); d = aten.sub.Tensor(s, 500); y = aten.mul.Tensor(d, 2.0); return (y,)",
    );
    assert_eq!(
        [equiv(&a, &rounded).unwrap().verdict, within(1e-7, &rounded)],
        [Grade::Proved, Grade::Differs]
    );
}

#[test]
fn fp64_passes_a_result_that_only_rounds_better() {
    let inputs = "x: 'bf16[256]'";
    let a = graph(
        inputs,
        "y = aten.add.Tensor(x, 64); z = aten.sub.Tensor(y, 64); return (z,)",
    );
    let (better, wrong) = (
        graph(inputs, "z = aten.clone.default(x); return (z,)"),
        graph(inputs, "z = aten.neg.default(x); return (z,)"),
    );
    let verdict = |fp64, b: &Graph| {
        Equiv::new()
            .same(Same::new())
            .fp64(fp64)
            .compare(&a, b)
            .unwrap()
            .verdict
    };
    assert_eq!(
        [
            verdict(false, &better),
            verdict(true, &better),
            verdict(true, &wrong)
        ],
        [Grade::Differs, Grade::Proved, Grade::Differs]
    );
}

#[test]
fn random_operators_start_afresh_and_counts_are_those_of_b() {
    let a = graph(X, "y = aten.rand_like.default(x); return (y,)");
    let b = graph(
        X,
        "c = aten.clone.default(x); y = aten.rand_like.default(c); return (y,)",
    );
    let holds = |ops: usize| {
        Equiv::new()
            .expect(Expected::new().frames(1).ops(ops))
            .compare(&a, &b)
            .unwrap()
            .holds()
    };
    assert_eq!((holds(2), holds(1)), (true, false));
}

#[test]
fn attributes_pair_by_name_without_the_wrapper() {
    let with = |name: &str| {
        graph(
            X,
            &format!("w: 'f32[6]' = self.{name}; y = aten.add.Tensor(x, w); return (y,)"),
        )
    };
    assert!(
        equiv(&with("bias"), &with("_orig_mod.bias"))
            .unwrap()
            .holds()
    );
    let found = equiv(&with("bias"), &with("other")).unwrap();
    assert!(
        found.verdict == Grade::Unknown
            && found
                .to_string()
                .contains("does not print the constant `bias`")
    );

    let (a, b) = (with("_tensor_constant0"), with("_tensor_constant1"));
    let holding = |graph, name: &str, value: f64| {
        let tensor = Tensor::from_f64(fxi::DType::F32, &[6], &[value; 6]);
        Subject::from(graph).constants(NamedData::from_iter([(name, tensor)]))
    };
    let against = |other| {
        equiv(holding(&a, "_tensor_constant0", 1.0), other)
            .unwrap()
            .verdict
    };
    assert_eq!(
        against(holding(&b, "_tensor_constant1", 1.0)),
        Grade::Tested
    );
    assert_eq!(
        against(holding(&b, "_tensor_constant1", 2.0)),
        Grade::Differs
    );
    assert_eq!(
        against(holding(&a, "_tensor_constant0", 2.0)),
        Grade::Differs
    );
}

#[test]
fn a_training_step_compares_gradients_and_not_what_is_saved() {
    let backward =
        |saved: &str, body: &str| graph(&format!("{saved}, tangents_1: 'f32[4, 6]'"), body);
    let saves_input = graph(X, "y = aten.exp.default(x); return (y, x)");
    let saves_result = graph("p: 'f32[4, 6]'", "e = aten.exp.default(p); return (e, e)");
    let recomputes = backward(
        X,
        "e = aten.exp.default(x); g = aten.mul.Tensor(tangents_1, e); return (g,)",
    );
    let against = |backward: &Graph| {
        equiv(
            Subject::from(&saves_input).backward(&recomputes),
            Subject::from(&saves_result).backward(backward),
        )
    };
    let found = against(&backward(
        "e: 'f32[4, 6]'",
        "g = aten.mul.Tensor(tangents_1, e); return (g,)",
    ))
    .unwrap();
    assert!(found.holds());
    assert_eq!(
        Vec::from_iter(
            found
                .comparison
                .verdicts
                .iter()
                .map(|verdict| &*verdict.path)
        ),
        ["output_0", "grad_x"]
    );
    let wrong = against(&backward(
        "e: 'f32[4, 6]'",
        "g = aten.add.Tensor(tangents_1, e); return (g,)",
    ))
    .unwrap();
    assert!(wrong.inputs.get("x").is_some() && wrong.inputs.get("tangents_1").is_some());
    assert!(wrong.to_string().starts_with("grad_x fails") && wrong.parting.unwrap().in_backward);
    for (saved, message) in [
        ("e: 'f16[4, 6]'", "must be f16[4, 6]"),
        ("lost: 'f32[4, 6]'", "the forward does not return"),
    ] {
        let error = against(&backward(saved, "return (tangents_1,)")).unwrap_err();
        assert!(
            error.side == Side::B
                && error.error.is_in_backward()
                && error.to_string().contains(message),
            "{error}"
        );
    }

    let absent = backward(X, "return (None,)");
    let zeros = backward(X, "z = aten.zeros_like.default(x); return (z,)");
    let step = |backward| Subject::from(&saves_input).backward(backward);
    assert!(equiv(step(&absent), step(&zeros)).unwrap().holds());
    assert!(!equiv(step(&absent), step(&recomputes)).unwrap().holds());
}

#[test]
fn what_cannot_run_passes_only_where_it_is_unchanged() {
    let body = "y: 'f32[4, 6]' = torch.ops.mine.op.default(x); return (y,)";
    assert_eq!(
        equiv(&graph(X, body), &graph(X, body)).unwrap().verdict,
        Grade::Proved
    );
    let scratch = Scratch::empty();
    let (custom, plain) = (
        file(&scratch, "a.py", text(X, body)),
        file(
            &scratch,
            "b.py",
            text(X, "y = aten.relu.default(x); return (y,)"),
        ),
    );
    for pair in [[&custom, &plain], [&plain, &custom]] {
        let run = fxi(&["equiv", pair[0], pair[1], "--format", "json"]);
        assert_eq!((run.status, &run.json()["verdict"]), (2, &"unknown".into()));
    }
    assert_eq!(fxi(&["equiv", &plain]).status, 2);
    assert_eq!(fxi(&["equiv", &plain, &custom, "--save", &plain]).status, 2);
    assert!(NamedData::load(&plain).is_err());
}

#[test]
fn a_speed_up_needs_more_than_chance() {
    let times = |milliseconds: &[u64]| {
        Vec::from_iter(milliseconds.iter().copied().map(Duration::from_millis))
    };
    let (slow, fast) = (times(&[20, 21, 22, 23, 24]), times(&[10, 11, 12, 9, 13]));
    assert_eq!(Speedup::of(&slow, &fast).to_string(), "2.000x p=0.01");
    assert_eq!(Speedup::of(&fast, &slow).to_string(), "0.500x p=0.01");
    assert_eq!(Speedup::of(&slow, &slow).to_string(), "1.000x SAME");
    assert_eq!(
        [0.1, 0.11].map(|p| Speedup::new(1.234, p).to_string()),
        ["1.234x p=0.10", "1.234x SAME"]
    );
}
