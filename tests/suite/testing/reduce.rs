use fxi::testing::{Reducer, count};
use fxi::{Code, Graph};

use super::{file, graph, path, text};
use crate::scratch::Scratch;
use crate::support::{self, BROKEN, CLEAN, fxi, read, source};

fn calls(graph: &Graph, overloads: &[&str]) -> bool {
    overloads
        .iter()
        .all(|overload| count([graph]).calls_of(overload) > 0)
}

#[test]
fn every_candidate_is_well_typed() {
    let (original, wanted) = (
        support::graph(&read(CLEAN)),
        ["aten.convolution.default", "aten.addmm.default"],
    );
    let reduced = Reducer::new().reduce(&original, |candidate| {
        assert_eq!(
            fxi::check(&source(&candidate.to_string())).diagnostics(),
            [],
            "{candidate}"
        );
        calls(candidate, &wanted)
    });
    let reduced = reduced.unwrap();
    assert!(reduced.is_complete && reduced.tests < 100 && calls(&reduced.graph, &wanted));
    assert_eq!(count([&reduced.graph]).ops(), 2);
}

#[test]
fn the_middle_of_a_chain_goes_and_sizes_shrink_in_proportion() {
    let original = graph(
        "x: 'f32[8, 128, 768]', w: 'f32[768, 50]'",
        "v = aten.view.default(x, [1024, 768]); r = aten.relu.default(v); s = aten.sin.default(r); \
         m = aten.mm.default(s, w); t = aten.tanh.default(m); return (t,)",
    );
    let is_chained = |graph: &Graph| {
        let first_operand = |&id: &fxi::NodeId| graph[id].operands().first().copied();
        std::iter::successors(graph.find("m"), first_operand).any(|id| graph[id].name() == "x")
    };
    let reduced = Reducer::new()
        .reduce(&original, is_chained)
        .unwrap()
        .graph
        .to_string();
    assert!(
        reduced.contains(r#"x: "f32[2, 2, 2]", w: "f32[2, 2]""#),
        "{reduced}"
    );
    assert!(
        reduced.contains("view.default(x, [4, 2])") && reduced.contains("mm.default(v, w)"),
        "{reduced}"
    );

    let kept = Reducer::new()
        .keep_sizes(true)
        .reduce(&original, is_chained)
        .unwrap();
    assert!(kept.graph.to_string().contains("[1024, 768]"));
    let stopped = Reducer::new()
        .max_tests(2)
        .reduce(&original, is_chained)
        .unwrap();
    assert_eq!((stopped.tests, stopped.is_complete), (2, false));
    assert!(Reducer::new().reduce(&original, |_| false).is_err());
}

#[test]
fn a_finding_stays_on_its_node_and_the_others_go() {
    let faulty = text(
        "x: 'f32[64, 32]'",
        "r = aten.relu.default(x); bad: 'f32[64, 32]' = aten.mm.default(r, r); pair = aten.max.dim(bad, 0); \
         top = pair[0]; s: 'f16[32]' = aten.sin.default(top); return (s,)",
    );
    let checked = fxi::check(&source(&faulty));
    let kept = [
        (Code::ShapeMismatch, "r: \"f32[2, 3]\""),
        (Code::AnnotationMismatch, "top: \"f32[2][1]\""),
    ];
    assert_eq!(checked.diagnostics().len(), 2);
    for (finding, (code, input)) in checked.diagnostics().iter().zip(kept) {
        let reduced = Reducer::new()
            .reduce_finding(checked.graphs().next().unwrap().0, finding)
            .unwrap()
            .graph;
        let again = fxi::check(&source(&reduced.to_string()));
        assert_eq!(
            Vec::from_iter(
                again
                    .diagnostics()
                    .iter()
                    .map(|own| (own.code(), own.node()))
            ),
            [(code, finding.node())]
        );
        assert!(
            count([&reduced]).ops() == 1 && reduced.to_string().contains(input),
            "{reduced}"
        );
    }
}

#[test]
fn a_subgraph_can_take_the_place_of_its_parent() {
    let original = support::graph(&read("corpus/dialects/hop_cond_post_grad.py"));
    let reduced = Reducer::new()
        .reduce(&original, |graph| graph.to_string().contains("aten.sin."))
        .unwrap()
        .graph;
    assert_eq!(
        (count([&reduced]).ops(), reduced.subgraphs().count()),
        (1, 0)
    );
}

#[test]
fn the_command_writes_a_file_that_still_has_the_finding() {
    let scratch = Scratch::empty();
    let out = path(&scratch, "small.py");
    for flags in [
        &[][..],
        &["--repro"],
        &["--code", "shape-mismatch", "--node", "mm"],
    ] {
        let run = fxi(&[&["reduce", BROKEN, "-o", &out], flags].concat());
        assert_eq!((run.status, &*run.stdout), (0, ""));
        assert_eq!(
            fxi(&["check", &out, "--format", "json"]).json()["files"][0]["diagnostics"][0]["node"],
            "mm"
        );
    }
    assert_eq!(
        fxi(&["reduce", BROKEN, "--format", "json"]).json()["calls"],
        1
    );
    let refusals = [
        (&[CLEAN][..], "finds no error"),
        (
            &[BROKEN, "--code", "dtype-mismatch"],
            "finds no dtype-mismatch",
        ),
        (&[&out, "-o", &out], "is an input"),
        (&["corpus/dialects/log_train.log"], "pick one with PATH#N"),
        (
            &[BROKEN, "--", "no-such-program"],
            "cannot run `no-such-program`",
        ),
    ];
    for (arguments, message) in refusals {
        let run = fxi(&[&["reduce"], arguments].concat());
        assert!(
            run.status == 2 && run.stderr.contains(message),
            "{}",
            run.stderr
        );
    }
}

#[test]
fn a_command_must_end_as_it_does_on_the_original_and_otherwise_on_nothing() {
    let scratch = Scratch::empty();
    let body =
        "a = aten.sin.default(x); b = aten.cos.default(a); c = aten.relu.default(b); return (c,)";
    let original = file(&scratch, "g.py", text("x: 'f32[64]'", body));
    let program = env!("CARGO_BIN_EXE_fxi");
    let reduce = |words: &[&str]| fxi(&[&["reduce", &original], words].concat());

    let by_status = reduce(&[
        "--",
        program,
        "count",
        "{}",
        "--expect",
        "aten.cos.default=0",
    ]);
    assert!(
        by_status.stdout.contains("(self, a: \"f32[2][1]\")")
            && by_status.stdout.ends_with("ends with status 1\n")
    );
    let by_output = reduce(&["--match", "aten.relu", "--", program, "count"]);
    assert!(
        by_output.stdout.contains("(self, b: \"f32[2][1]\")"),
        "{}",
        by_output.stdout
    );
    assert!(
        reduce(&["--", program, "count"])
            .stderr
            .contains("on an empty graph too")
    );
    assert!(
        reduce(&["--match", "aten.mm", "--", program, "count"])
            .stderr
            .contains("does not print `aten.mm`")
    );
}

#[cfg(unix)]
#[test]
fn a_command_that_hangs_is_stopped() {
    let script = "if grep -q aten.mm \"$0\"; then exec sleep 60; fi";
    let run = fxi(&[
        "reduce",
        BROKEN,
        "--timeout",
        "1",
        "--max-tests",
        "1",
        "--",
        "sh",
        "-c",
        script,
    ]);
    assert!(
        run.stdout.ends_with("# the command runs for over 1 s\n")
            && run.stderr.contains("--max-tests")
    );
}

#[cfg(feature = "eval")]
#[test]
fn a_nan_or_a_fault_shows_again_in_the_result() {
    use fxi::DType;
    use fxi::eval::{NamedData, Tensor};

    let scratch = Scratch::empty();
    let (out, needed) = (
        path(&scratch, "small.py"),
        path(&scratch, "small.safetensors"),
    );
    let stop = |flags: &[&str]| {
        fxi(&[&["run", &out, "--find-nan", "--format", "json"], flags].concat()).json()["diagnostics"][0]["node"]
            .clone()
    };
    assert_eq!(
        fxi(&["reduce", "corpus/compare/overflow.py", "--nan", "-o", &out]).status,
        0
    );
    assert_eq!(
        (stop(&[]), scratch.path("small.safetensors").exists()),
        ("exp".into(), false)
    );

    // Only these values make a zero, so the result has to bring its own.
    let body = "a = aten.sub.Tensor(x, 3); b = aten.neg.default(a); c = aten.reciprocal.default(b); return (c,)";
    let (original, given) = (
        file(&scratch, "g.py", text("x: 'f32[64]'", body)),
        path(&scratch, "given.safetensors"),
    );
    NamedData::from_iter([(
        "x",
        Tensor::from_i64(DType::F32, &[64], &Vec::from_iter(0..64)),
    )])
    .save(&given)
    .unwrap();
    assert!(
        fxi(&["reduce", &original, "--nan"])
            .stderr
            .contains("runs to its end")
    );
    assert_eq!(
        fxi(&["reduce", &original, "--nan", "--inputs", &given, "-o", &out]).status,
        0
    );
    assert!(
        read(&out).contains("(self, b: \"f32[4][1]\")"),
        "{}",
        read(&out)
    );
    assert_eq!(stop(&["--inputs", &needed]), "c");

    let body = "z = aten.zeros_like.default(x); n = aten.neg.default(x); q = aten.floor_divide.default(n, z); return (q,)";
    let original = file(&scratch, "h.py", text("x: 'i64[64]'", body));
    assert_eq!(fxi(&["reduce", &original, "--fault", "-o", &out]).status, 0);
    assert_eq!(stop(&[]), "q");
}

#[test]
fn autocast_that_was_entered_outside_stays_in_the_result() {
    let text = r#"class GraphModule(torch.nn.Module):
    def forward(self, x: "f32[8, 6][6, 1]cpu", w: "f32[4, 6][6, 1]cpu"):
        relu: "f32[8, 6][6, 1]cpu" = torch.relu(x)
        linear: "bf16[8, 4][4, 1]cpu" = torch._C._nn.linear(relu, w, None)
        neg: "bf16[8, 4][4, 1]cpu" = torch.neg(linear)
        return (neg,)
"#;
    let keeps_product = |smaller: &fxi::Graph| {
        smaller
            .nodes()
            .any(|(_, node)| node.name() == "linear" && node.target().is_call())
    };
    let reduced = fxi::testing::Reducer::new()
        .reduce(&crate::support::graph(text), keeps_product)
        .unwrap()
        .graph
        .to_string();
    assert!(
        reduced.matches("._enter_autocast(").count() == 1
            && reduced.contains("linear: \"bf16[2, 2]"),
        "{reduced}"
    );
    let repro = crate::support::fxi_with_input(&["extract", "-", "--nodes", "linear"], text).stdout;
    assert_eq!(
        repro
            .matches("._enter_autocast('cpu', torch.bfloat16")
            .count(),
        1,
        "{repro}"
    );
}
