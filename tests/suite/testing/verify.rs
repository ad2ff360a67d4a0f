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

/// A log with a graph for each artifact. Each is its inputs, and then its lines parted by `|`.
fn log_of(graphs: &[(&str, &str, &str)]) -> String {
    let graph = |&(artifact, inputs, body): &(&str, &str, &str)| {
        let title = match artifact {
            "graph_code" => "__compiled_fn_1",
            "aot_graphs" => "Forward graph 0",
            _ => "AFTER POST GRAD",
        };
        let body = body
            .replace("aten.", "torch.ops.aten.")
            .replace(" | ", "\n        ");
        let text = format!(
            "TRACED GRAPH\n ===== {title} =====\n class GraphModule(torch.nn.Module):\n    def forward(self, {inputs}):\n        {body}"
        );
        String::from_iter(text.lines().map(|line| {
            format!("V1225 04:50:32.868000 1 torch/a.py:1] [0/0] [__{artifact}] {line}\n")
        }))
    };
    graphs.iter().map(graph).collect()
}

#[test]
fn a_write_may_become_a_result() {
    let verdict = |factor: &str| {
        let later =
            format!("m = aten.mul.Tensor(x, {factor}) | y = aten.sin.default(m) | return (m, y)");
        let dynamo = (
            "graph_code",
            "x: 'f32[4]'",
            "m = x.mul_(2) | y = x.sin() | return (y,)",
        );
        steps(
            &verify(
                &log_of(&[dynamo, ("aot_graphs", "x: 'f32[4]'", &later)]),
                &[],
            )
            .1,
        )
        .concat()
    };
    assert_eq!([verdict("2"), verdict("3")], ["1>2 proved", "1>2 differs"]);
}

#[test]
fn a_guess_about_constants_or_weights_can_pass_a_step_and_never_fail_it() {
    let line = "# File: model.py:3 in forward, code: f(x)";
    let folded = |number: &str| {
        let dynamo = format!("{line} | c = torch.tensor(2.0) | y = x * c | return (y,)");
        let aot = format!(
            "{line} | c: 'f32[]' = self._tensor_constant0 | y = aten.mul.Tensor(x, c) | return (y,)"
        );
        let post = format!("{line} | y = aten.mul.Tensor(x, {number}) | return (y,)");
        let graphs = [
            ("graph_code", &dynamo),
            ("aot_graphs", &aot),
            ("post_grad_graphs", &post),
        ];
        steps(
            &verify(
                &log_of(&graphs.map(|(artifact, body)| (artifact, "x: 'f32[4]'", &**body))),
                &[],
            )
            .1,
        )
    };
    assert_eq!(folded("2.0"), ["1>2 tested", "2>3 tested"]);
    assert_eq!(folded("3.0"), ["1>2 tested", "2>3 unknown"]);

    let lifted = |operands: &str| {
        let dynamo = "m: 'f32[4]' = self.mean | w: 'f32[4]' = self.weight | d = x - m | y = d * w | return (y,)";
        let later = format!(
            "d = aten.sub.Tensor(x, {}) | y = aten.mul.Tensor(d, {}) | return (y,)",
            &operands[..1],
            &operands[1..]
        );
        let graphs = [
            ("graph_code", "x: 'f32[4]'", dynamo),
            (
                "aot_graphs",
                "p: 'f32[4]', b: 'f32[4]', x: 'f32[4]'",
                &later,
            ),
        ];
        steps(&verify(&log_of(&graphs), &[]).1).concat()
    };
    assert_eq!([lifted("bp"), lifted("pb")], ["1>2 proved", "1>2 unknown"]);
}

#[test]
fn a_declared_operator_is_followed_through_its_functional_wrapper() {
    let scratch = Scratch::empty();
    let config = file(
        &scratch,
        "fxi.toml",
        "[operators.\"my.op\"]\nschema = \"(Tensor x, Tensor(a!) o) -> ()\"\n",
    );
    let inputs = "x: 'f32[4]', o: 'f32[4]'";
    let wrapped = "t = torch.ops.higher_order.auto_functionalized_v2(torch.ops.my.op.default, x = x, _o_base_index = 0, _all_bases = [o]) \
        | n: 'f32[4]' = t[1] | y = aten.mul.Tensor(n, 2) | c = aten.copy_.default(o, n) | return (y,)";
    let verdict = |body: &str| {
        let log = log_of(&[
            ("aot_graphs", inputs, wrapped),
            ("post_grad_graphs", inputs, body),
        ]);
        steps(&verify(&log, &["--config", &config]).1).concat()
    };
    assert_eq!(
        verdict("n = torch.ops.my.op.default(x, o) | y = aten.mul.Tensor(o, 2) | return (y,)"),
        "1>2 proved"
    );
    assert_eq!(
        verdict("y = aten.mul.Tensor(o, 2) | n = torch.ops.my.op.default(x, o) | return (y,)"),
        "1>2 unknown"
    );
}

#[test]
fn edges_are_warnings_unless_they_add_aliasing_or_the_run_is_strict() {
    let log = |before: &str, after: &str| {
        let [before, after] = [before, after].map(|call| format!("y = aten.{call} | return (y,)"));
        log_of(&[
            ("aot_graphs", "arg0_1: 'f32[4][1]cpu'", &before),
            ("post_grad_graphs", "arg0_1: 'f32[4][1]cpu'", &after),
        ])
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
