//! `fxi spec workload`. `tools/run_workload.py` runs what it writes in PyTorch.

use serde_json::{Value, json};

use super::{assert_fails, each, spec};
use crate::scratch::Scratch;
use crate::support::read;

struct Written {
    /// The script without its data.
    code: String,
    cases: Vec<Value>,
    manifest: Value,
}

fn written(arguments: &[&str]) -> Written {
    let scratch = Scratch::empty();
    let run = spec(&[&["workload", "--out", scratch.root()], arguments].concat());
    assert_eq!(run.status, 0, "{}", run.stderr);
    let script = read(scratch.path("workload.py"));
    let (before, rest) = script.split_once("\nCASES = r'''\n").unwrap();
    // Python ends the string at the first three quotes, and so there must not be even one.
    let (data, after) = rest.split_once('\'').unwrap();
    assert!(script.is_ascii());
    let cases = data
        .lines()
        .skip(1)
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    Written {
        code: format!("{before}{after}"),
        cases,
        manifest: scratch.json("manifest.json"),
    }
}

fn mined(graph: &str) -> Written {
    let scratch = Scratch::empty();
    scratch.write("g.py", graph);
    written(&["--mine", scratch.root(), "--device", "cuda"])
}

#[test]
fn the_same_command_writes_the_same_bytes_anywhere() {
    let [first, second] = [(); 2].map(|()| {
        let scratch = Scratch::empty();
        spec(&[
            "workload",
            "*_loss*",
            "--budget",
            "9",
            "--rejected",
            "--structural",
            "--out",
            scratch.root(),
        ]);
        scratch.contents()
    });
    assert_eq!((first.len(), &first), (2, &second));
}

#[test]
fn the_script_holds_the_cases_of_the_manifest_as_input_specs() {
    let Written {
        cases, manifest, ..
    } = written(&["gather.default", "nonzero.default", "_coalesce.default"]);
    assert_eq!(
        each(&manifest, "id"),
        cases
            .iter()
            .map(|case| case["id"].as_str().unwrap())
            .collect::<Vec<_>>()
    );
    assert_eq!(
        cases[0]["inputs"],
        json!([[[3, 5], "float32"], [[3, 2], "int64", {"gen": ["index", 0, 5]}]])
    );
    assert_eq!(
        cases[0]["calls"],
        json!([["aten.gather.default", [{"input": 0}, 1, {"input": 1}], {}]])
    );
    assert_eq!(cases[1]["results"], json!([[[null, 2], "int64"]]));
    assert_eq!(manifest["skips"][0]["category"], "no-builder");
}

#[test]
fn text_from_a_graph_never_becomes_code() {
    let workload = mined(
        r#"def forward(self, x: "b8[][]cuda:0", y: "f32[2][1]cuda:0"):
    a = torch.ops.aten._assert_async.msg(x, "'''\nimport os\\\"é\U0001f600")
    b = torch.ops.aten.zeros_like.default(y, layout = torch.load)
    c = torch.ops.aten.mul.Tensor(y, -inf)
    d = torch.ops.aten.from_file.default('secret', True, 4)
    return (b,)
"#,
    );
    assert_eq!(workload.code, written(&["mm"]).code);
    assert_eq!(workload.cases.len(), 2);
    assert_eq!(workload.cases[0]["calls"][0][1][1], "'''\nimport os\\\"é😀");
    assert_eq!(
        workload.cases[1]["calls"][0][1][1],
        json!({"float": "-inf"})
    );
}

#[test]
fn views_share_a_buffer_that_is_large_enough() {
    let workload = mined(
        r#"def forward(self, x: "f32[8][1]cuda:0"):
    a = torch.ops.aten.slice.Tensor(x, 0, 4, 6)
    b = torch.ops.aten.slice.Tensor(x, 0, 6, 8)
    c = torch.ops.aten.add.Tensor(a, b)
    d = torch.ops.aten.as_strided.default(a, [3], [2], 1)
    return (c, d)
"#,
    );
    let view = |offset| json!([[2], "float32", {"alias": 0, "off": offset}]);
    assert_eq!(
        (
            &workload.cases[2]["inputs"],
            &workload.cases[2]["alias_group_nbytes"]
        ),
        (&json!([view(0), view(2)]), &json!([16]))
    );
    assert_eq!(workload.cases[3]["alias_group_nbytes"], json!([24]));
}

#[test]
fn structural_entries_come_on_top_of_the_budget() {
    let ids = |device| {
        each(
            &written(&["mm", "--budget", "1", "--structural", "--device", device]).manifest,
            "id",
        )
    };
    let (cpu, cuda) = (ids("cpu"), ids("cuda"));
    let count = |ids: &[String], start: &str| ids.iter().filter(|id| id.starts_with(start)).count();
    assert_eq!(
        [
            "aten.",
            "nn.Module.",
            "Optimizer.",
            "torch.distributed.",
            "torch.cuda."
        ]
        .map(|start| count(&cpu, start)),
        [1, 32, 11, 6, 0]
    );
    assert_eq!(count(&cuda, "torch.cuda."), cuda.len() - cpu.len());
    assert!(cuda.contains(&"torch.cuda.synchronize".into()));
}

#[test]
fn a_workload_of_nothing_is_refused() {
    let scratch = Scratch::empty();
    assert_fails(
        &spec(&["workload", "cudnn_batch_norm", "--out", scratch.root()]),
        "there is no case to run on cpu",
    );
    assert!(scratch.contents().is_empty());
}

#[test]
fn only_an_earlier_workload_is_replaced_unless_that_is_forced() {
    let library = fxi::spec::Workload::new(
        fxi::spec::Catalog::new(fxi::spec::Platform::Cpu)
            .cases("aten.mm.out")
            .unwrap(),
    );
    for name in ["manifest.json", "workload.py"] {
        let scratch = Scratch::empty();
        scratch.write(name, "{\"mine\": 1}");
        let before = scratch.contents();
        assert_fails(&spec(&["workload", "mm", "--out", scratch.root()]), name);
        assert_eq!(
            library.write(scratch.root()).unwrap_err().kind(),
            std::io::ErrorKind::AlreadyExists
        );
        assert_eq!(scratch.contents(), before);

        assert_eq!(
            spec(&["workload", "mm", "--out", scratch.root(), "--force"]).status,
            0
        );
        library.write(scratch.root()).unwrap();
        assert_eq!(
            spec(&["workload", "bmm.default", "--out", scratch.root()]).status,
            0
        );
        assert_eq!(
            each(&scratch.json("manifest.json"), "overload"),
            ["aten.bmm.default"]
        );
    }
}

#[test]
fn a_case_that_was_edited_is_kept() {
    let scratch = Scratch::empty();
    let build =
        |flags: &[&str]| spec(&[&["build", "mm.default", "--out", scratch.root()], flags].concat());
    assert_eq!([build(&[]).status, build(&[]).status], [0, 0]);
    let written = scratch.contents();
    for name in written.keys().map(|path| path.to_str().unwrap()) {
        scratch.write(name, "edited");
        assert_fails(&build(&[]), name);
        assert_eq!(read(scratch.path(name)), "edited");
        assert_eq!(
            (build(&["--force"]).status, &scratch.contents()),
            (0, &written)
        );
    }
}

#[test]
fn a_workload_names_none_of_the_users_folders() {
    let (dumps, out) = (Scratch::empty(), Scratch::empty());
    let call = "a = torch.ops.aten._assert_async.msg(x, 'see /home/alice/net/model.py')";
    dumps.write(
        "home/alice/g.py",
        format!("def forward(self, x: \"b8[][]cpu\"):\n    {call}\n    return ()\n"),
    );
    let run = spec(&[
        "workload",
        "--mine",
        &format!("{}/home/alice/g.py", dumps.root()),
        "--out",
        out.root(),
    ]);
    assert_eq!(run.status, 0, "{}", run.stderr);
    assert!(
        out.contents()
            .values()
            .all(|text| text.contains("see ~/net/model.py") && !text.contains("alice"))
    );
}
