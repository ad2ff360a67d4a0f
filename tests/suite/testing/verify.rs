//! `fxi verify`

use serde_json::Value;

use super::file;
use crate::scratch::Scratch;
use crate::support::{CLEAN, fxi, fxi_with_input, read};

const MISCOMPILED: &str = "corpus/compare/run.log";
const TRAINING: &str = "corpus/dialects/log_train.log";

/// `1>2 proved` for each step.
fn steps(report: &Value) -> Vec<String> {
    let steps = report["files"][0]["steps"].as_array().unwrap().iter();
    steps
        .map(|step| {
            format!(
                "{}>{} {}",
                step["from"],
                step["to"],
                step["verdict"].as_str().unwrap()
            )
        })
        .collect()
}

fn verify(log: &str, flags: &[&str]) -> (i32, Value) {
    let run = fxi_with_input(&[&["verify", "-", "--format", "json"], flags].concat(), log);
    (run.status, run.json())
}

/// With `new` for the last `old`, and the number of its line.
fn spoiled(log: &str, old: &str, new: &str) -> (String, usize) {
    let (before, after) = log.rsplit_once(old).unwrap();
    (format!("{before}{new}{after}"), before.lines().count())
}

#[test]
fn a_miscompilation_of_pytorch_is_placed_and_its_command_reduces_it() {
    let run = fxi(&["verify", MISCOMPILED, "--format", "json"]);
    assert_eq!(
        (run.status, steps(&run.json())),
        (1, vec!["1>2 proved".into(), "2>3 differs".into()])
    );
    let step = &run.json()["files"][0]["steps"][1];
    assert!(
        read(MISCOMPILED)
            .lines()
            .nth(step["line"].as_u64().unwrap() as usize - 1)
            .unwrap()
            .contains("copy_.default(arg1_1, arg0_1)")
    );
    let words = Vec::from_iter(
        step["reduce"]
            .as_array()
            .unwrap()
            .iter()
            .map(|word| word.as_str().unwrap()),
    );
    assert!(
        fxi(&words[1..])
            .stdout
            .contains("A gives all 1.0 and B gives all 0.5")
    );

    for (format, mark) in [
        ("short", "error[miscompilation]"),
        ("github", "::error title=fxi (miscompilation)"),
        ("sarif", "\"miscompilation\""),
    ] {
        let run = fxi(&["verify", MISCOMPILED, "--format", format]);
        assert!(
            run.status == 1 && run.stdout.contains(mark),
            "{}",
            run.stdout
        );
    }
}

#[test]
fn every_step_of_a_training_run_is_proved_in_each_kind_of_log() {
    let (status, report) = verify(&read("corpus/dialects/trace_train.log"), &[]);
    assert_eq!(
        steps(&report),
        ["1>4 proved", "4>5 proved", "5>9 proved", "6>12 proved"]
    );
    assert_eq!(
        (status, &report["files"][0]["steps"][1]["to_backward"]),
        (0, &6.into())
    );

    let (status, report) = verify(&read(TRAINING), &[]);
    assert_eq!(steps(&report), ["1>2 proved", "2>4 proved", "3>5 proved"]);
    assert!(
        status == 0
            && report["files"][0]["missing"][0]
                .as_str()
                .unwrap()
                .contains("TORCH_LOGS=aot_joint_graph")
    );
}

#[test]
fn a_stage_that_is_not_logged_is_bridged_without_its_metadata() {
    let log = read(TRAINING);
    let kept = String::from_iter(
        log.split_inclusive('\n')
            .filter(|line| !line.contains("[__aot_graphs]")),
    );
    assert_eq!(steps(&verify(&kept, &[]).1), ["1>2 proved"]);
    let (wrong, line) = spoiled(&kept, "aten.relu.default", "aten.abs.default");
    assert_eq!(verify(&wrong, &[]).1["files"][0]["steps"][0]["line"], line);
}

#[test]
fn a_wrong_gradient_is_placed_in_the_backward() {
    let (log, line) = spoiled(&read(TRAINING), "aten.sum.dim_IntList", "aten.amax.default");
    let (status, report) = verify(&log, &[]);
    assert_eq!(steps(&report), ["1>2 proved", "2>4 proved", "3>5 differs"]);
    assert_eq!(
        (status, &report["files"][0]["steps"][2]["line"]),
        (1, &line.into())
    );
}

#[test]
fn edges_are_warnings_unless_they_add_aliasing_or_the_run_is_strict() {
    let log = |before: &str, after: &str| {
        let graph = |artifact: &str, title: &str, call: &str| {
            let lines = [
                "TRACED GRAPH",
                title,
                " class <lambda>(torch.nn.Module):",
                "    def forward(self, arg0_1: \"f32[4][1]cpu\"):",
                &format!("        y = torch.ops.aten.{call}"),
                "        return (y,)",
            ];
            lines
                .map(|line| {
                    format!("V1225 04:50:32.868000 1 torch/a.py:1] [0/0] [__{artifact}] {line}\n")
                })
                .concat()
        };
        graph("aot_graphs", " ===== Forward graph 0 =====", before)
            + &graph("post_grad_graphs", " ===== AFTER POST GRAD =====", after)
    };
    let signed = log("add.Tensor(arg0_1, 0.0)", "clone.default(arg0_1)");
    let statuses = [
        &[][..],
        &["--strict"],
        &["--strict", "--ignore", "signed-zero"],
    ]
    .map(|flags| verify(&signed, flags).0);
    assert_eq!(statuses, [0, 1, 0]);
    assert_eq!(
        verify(&signed, &[]).1["files"][0]["steps"][0]["edges"][0]["kind"],
        "signed-zero"
    );
    let calls = ["clone.default(arg0_1)", "alias.default(arg0_1)"];
    assert_eq!(
        [
            verify(&log(calls[0], calls[1]), &[]).0,
            verify(&log(calls[1], calls[0]), &[]).0
        ],
        [1, 0]
    );
}

#[test]
fn what_was_not_compared_never_passes() {
    let (scratch, log) = (Scratch::empty(), read(MISCOMPILED));
    let cut = file(&scratch, "cut.log", &log[..log.rfind("copy__1: ").unwrap()]);
    let run = fxi(&["verify", &cut]);
    assert!(
        run.status == 2 && run.stdout.contains("is cut off"),
        "{}",
        run.stdout
    );

    let run = fxi(&["verify", CLEAN]);
    assert!(run.status == 2 && run.stderr.contains("TORCH_LOGS="));
    assert_eq!(fxi(&["verify", "no-such.log"]).status, 2);

    let (status, report) = verify(
        &spoiled(&read(TRAINING), "aten.relu.default", "mine.op.default").0,
        &[],
    );
    assert_eq!((status, &steps(&report)[1][..]), (2, "2>4 unknown"));
}
