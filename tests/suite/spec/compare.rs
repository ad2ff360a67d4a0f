//! `fxi spec compare`, on a real torch.profiler trace and on made-up GPU runs.
//!
//! The fixture is from `python tools/run_workload.py --keep DIR aten.add.Scalar aten.add.Tensor aten.add_.Tensor
//! aten.mm.default aten.view.default aten._coalesce.default`, less the fields of the trace that name the machine.

use std::io::Write;

use serde_json::{Value, json};

use super::{assert_fails, each, spec};
use crate::scratch::Scratch;
use crate::support::{Run, read};

const FIXTURE: &str = "tests/fixtures/spec";
/// The fixture's cases, by their place in its manifest.
const ADD_SCALAR: usize = 0;
const ADD: usize = 1;
const MM: usize = 3;
const VIEW: usize = 4;

struct Bench {
    scratch: Scratch,
    ids: Vec<String>,
}

impl Bench {
    fn new() -> Bench {
        let scratch = Scratch::empty();
        for name in ["manifest.json", "results.jsonl", "trace.json"] {
            scratch.write(name, read(format!("{FIXTURE}/{name}")));
        }
        Bench {
            ids: each(&scratch.json("manifest.json"), "id"),
            scratch,
        }
    }

    fn run(&self, flags: &[&str]) -> Run {
        let (trace, markers) = (
            self.scratch.path("trace.json"),
            self.scratch.path("markers"),
        );
        let mut arguments = vec![
            "compare",
            self.scratch.root(),
            "--truth",
            trace.to_str().unwrap(),
        ];
        arguments.extend(
            markers
                .exists()
                .then(|| ["--markers", markers.to_str().unwrap()])
                .into_iter()
                .flatten(),
        );
        spec(&[&arguments, flags].concat())
    }

    fn report(&self) -> Value {
        self.run(&["--format", "json"]).json()
    }

    /// Each case's verdict, or the category of its skip.
    fn verdicts(&self) -> String {
        let report = self.report();
        let pairs = each(&report, "verdict")
            .into_iter()
            .zip(each(&report, "category"));
        pairs
            .map(|(verdict, category)| if verdict == "skip" { category } else { verdict })
            .collect::<Vec<_>>()
            .join(" ")
    }

    fn drop_events(&self, unwanted: impl Fn(&str) -> bool) {
        self.scratch.edit("trace.json", |trace| {
            trace["traceEvents"]
                .as_array_mut()
                .unwrap()
                .retain(|event| !unwanted(event["name"].as_str().unwrap()));
        });
    }

    /// A trace in which each case calls its operator, which launches the kernel `k<case>`.
    fn on_gpu(&self) {
        let mut events = Vec::new();
        for (case, id) in self.ids.iter().enumerate() {
            let event = |cat: &str, name: &str, depth: usize| {
                let (start, args) = (case * 100 + depth, json!({"correlation": case}));
                json!({"ph": "X", "cat": cat, "name": name, "pid": 1, "tid": 1, "ts": start, "dur": 50 - 2 * depth, "args": args})
            };
            let mut kernel = event("kernel", &format!("k{case}"), 0);
            // A kernel runs later, on the device's own timeline.
            (kernel["pid"], kernel["ts"]) = (json!(0), json!(9000));
            let operator = format!("aten::{}", id.split('.').nth(1).unwrap());
            events.extend([
                kernel,
                event("cuda_runtime", "cudaLaunchKernel", 2),
                event("cpu_op", &operator, 1),
            ]);
            events.push(event("user_annotation", &format!("fxi:{id}"), 0));
        }
        self.scratch
            .write("trace.json", json!({"traceEvents": events}).to_string());
    }

    /// Marker files with a range for each case, and in it a `Function` and perhaps its kernel.
    fn roctx(&self, markers: &[(usize, &str, &str)]) -> [String; 2] {
        let mut rows =
            "Domain,Function,Process_Id,Thread_Id,Correlation_Id,Start_Timestamp,End_Timestamp\n"
                .to_owned();
        let mut counters = "Correlation_Id,Process_Id,Kernel_Name,Counter_Name\n".to_owned();
        let time =
            |case: usize, offset: u64| 1_700_000_000_000_000_000 + case as u64 * 100 + offset;
        for (case, id) in self.ids.iter().enumerate() {
            rows += &format!(
                "MARKER_CORE_API,fxi:{id},7,7,{},{},{}\n",
                100 + case,
                time(case, 0),
                time(case, 50)
            );
        }
        for (number, &(case, function, kernel)) in markers.iter().enumerate() {
            rows += &format!(
                "MARKER_CORE_API,\"{function}\",7,8,{number},{},{}\n",
                time(case, 1),
                time(case, 9)
            );
            counters += &format!(
                "{number},7,\"{kernel}\",SQ_WAVES\n{number},99,of another process,SQ_WAVES\n"
            );
        }
        self.scratch
            .write("markers/run/7_marker_api_trace.csv", &rows);
        self.scratch
            .write("markers/run/7_counter_collection.csv", &counters);
        [rows, counters]
    }
}

fn gzipped(text: &str) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn a_real_trace_passes_and_fails_once_a_marker_is_taken_out() {
    let bench = Bench::new();
    assert_eq!(
        (bench.run(&[]).status, &*bench.verdicts()),
        (0, "pass pass pass pass pass no-builder")
    );
    bench.drop_events(|name| name == "aten::mm");
    let run = bench.run(&[]);
    assert_eq!(
        (run.status, &*bench.verdicts()),
        (1, "pass pass pass fail pass no-builder")
    );
    insta::assert_snapshot!(run.stdout + &run.stderr);
    let junit = bench.run(&["--format", "junit"]).stdout;
    assert!(
        junit.contains(r#"tests="6""#)
            && junit.contains(r#"<failure message="no marker matches"/>"#),
        "{junit}"
    );
}

#[test]
fn a_case_never_passes_on_the_evidence_of_another() {
    // `add.Scalar` calls `add.Tensor` inside its own range.
    let bench = Bench::new();
    bench.scratch.edit("trace.json", |trace| {
        let events = trace["traceEvents"].as_array_mut().unwrap();
        let own = events
            .iter()
            .rposition(|event| event["name"] == "aten::add.Tensor")
            .unwrap();
        events[own]["name"] = json!("aten::add_");
    });
    assert_eq!(bench.verdicts(), "pass fail pass pass pass no-builder");
    bench.drop_events(|name| name.starts_with("fxi:"));
    assert_eq!(
        (&*bench.verdicts(), &bench.report()["pooled"]),
        ("pass pass pass pass pass no-builder", &json!(true))
    );
    assert!(
        bench
            .run(&[])
            .stderr
            .contains("warning: the trace has no `fxi:` ranges")
    );
    bench.drop_events(|name| name == "aten::add.Scalar");
    assert_eq!(bench.verdicts(), "fail pass pass pass pass no-builder");
}

#[test]
fn saved_results_name_what_crashed_raised_or_was_wrong() {
    let bench = Bench::new();
    let head = read(format!("{FIXTURE}/results.jsonl"))
        .lines()
        .next()
        .unwrap()
        .to_owned();
    let save = |statuses: &[&str]| {
        let lines = statuses
            .iter()
            .zip(&bench.ids)
            .map(|(status, id)| format!("\n{}", json!({"id": id, "status": status})));
        bench
            .scratch
            .write("results.jsonl", head.clone() + &lines.collect::<String>());
    };
    save(&["raised", "wrong", "device-dead", "started"]);
    assert_eq!(
        bench.verdicts(),
        "runtime-error fail fail fail not-run no-builder"
    );
    assert!(
        bench
            .run(&[])
            .stdout
            .contains(&format!("fail: {}: it never ended", bench.ids[MM]))
    );

    save(&["raised"]);
    let run = bench.run(&["--format", "junit"]);
    assert!(
        run.status == 1
            && run.stderr.contains("nothing passed")
            && run.stdout.contains(r#"failures="1""#)
    );

    bench.scratch.write("results.jsonl", r#"{"workload": "0"}"#);
    assert_fails(
        &bench.run(&[]),
        "results.jsonl: line 1: these results are of another workload",
    );
}

#[test]
fn markers_are_held_against_the_kernels_of_the_truth() {
    let bench = Bench::new();
    bench.on_gpu();
    assert_eq!(bench.verdicts(), "pass pass pass pass pass no-builder");
    bench.roctx(&[
        (
            ADD_SCALAR,
            "torch.ops.aten.add/aten::copy_:#1@net.py:9/#1@aten.nested:0",
            "k0",
        ),
        (ADD, "aten::add:#1@aten:0", ""),
        (
            MM,
            "nn.Module.Linear.forward/aten::mm:#1@a/b.py:9",
            "gemm<a, b>",
        ),
        (VIEW, "aten::view", ""),
    ]);
    let report = bench.report();
    assert_eq!(
        each(&report, "reason")[..5],
        [
            "a marker matches, with a kernel of the truth",
            "its marker has no kernels, but the truth has {k1}",
            "no marker matches",
            "its marker has {gemm<a, b>}, but the truth has {k3}",
            "a marker matches, and a view needs no kernel",
        ]
    );
    assert_eq!(bench.verdicts(), "pass fail fail fail pass no-builder");
    assert_eq!(
        report["hook"],
        json!({"reach": "forward-only", "forward": 2, "backward": 0})
    );

    bench.scratch.edit("trace.json", |trace| {
        let events = trace["traceEvents"].as_array_mut().unwrap();
        events
            .retain(|event| event["args"]["correlation"] != 2 || event["cat"] == "user_annotation");
    });
    bench.drop_events(|name| name == "aten::mm");
    bench.roctx(&[(ADD, "aten::add:#1@autograd.bwd:0", "k1")]);
    assert_eq!(
        (&*bench.verdicts(), &bench.report()["hook"]["reach"]),
        ("fail pass no-kernel fail fail no-builder", &json!("full"))
    );
}

#[test]
fn a_kernel_that_the_trace_has_lost_is_never_taken_for_none() {
    let bench = Bench::new();
    let damaged = |from: &str, to: &str| {
        bench.on_gpu();
        bench.scratch.write(
            "trace.json",
            read(bench.scratch.path("trace.json")).replacen(from, to, 1),
        );
        bench.run(&["--all"])
    };
    assert_fails(
        &damaged(r#""kernel""#, r#""kernal""#),
        "the event `k0` belongs to the launch of a kernel",
    );
    assert_fails(
        &damaged("cuda_runtime", "cuda_runtine"),
        "no profiler writes its category `cuda_runtine`",
    );
    let run = damaged(r#""ph":"X""#, r#""ph":"?""#);
    assert!(
        run.status == 1
            && run
                .stdout
                .contains("the launch of a kernel, but not the kernel"),
        "{}",
        run.stdout
    );
    let run = damaged(
        r#""ph":"X","cat":"cuda_runtime""#,
        r#""cat":"cuda_runtime""#,
    );
    assert!(
        run.stderr.contains("no launch for 1 kernel") && !run.stdout.contains("no kernel ran"),
        "{}",
        run.stdout
    );
    assert!(
        damaged("cpu_op", "cpu_ops")
            .stderr
            .contains("passed over 1 event of the category `cpu_ops`")
    );
}

#[test]
fn markers_do_not_pass_on_a_truth_that_lacks_their_case() {
    let bench = Bench::new();
    bench.roctx(&[(ADD, "aten::add", "k1"), (MM, "aten::mm", "k3")]);
    assert!(bench.run(&[]).stderr.contains("only markers are judged"));
    bench.on_gpu();
    bench.drop_events(|name| name.starts_with("fxi:aten.mm"));
    assert_eq!(bench.verdicts(), "fail pass fail not-run fail no-builder");
}

#[test]
fn counter_files_may_be_packed_and_name_the_process_in_another_way_or_not_at_all() {
    const COUNTERS: &str = "markers/run/7_counter_collection.csv";
    let bench = Bench::new();
    bench.on_gpu();
    let [rows, counters] = bench.roctx(&[(ADD, "aten::add", "k1")]);
    let expected = bench.report();
    assert_eq!(
        expected["cases"][ADD]["reason"],
        "a marker matches, with a kernel of the truth"
    );
    bench
        .scratch
        .write(COUNTERS, counters.replace("Process_Id", "PID"));
    assert_eq!(bench.report(), expected);

    // Another process uses the same correlation id, in a run of its own.
    let other = format!(
        "{}\nMARKER_CORE_API,aten::mm,8,8,0,1,2\n",
        rows.lines().next().unwrap()
    );
    bench
        .scratch
        .write("markers/run/8_marker_api_trace.csv", &other);
    std::fs::remove_file(bench.scratch.path(COUNTERS)).unwrap();
    let unnamed = "Correlation_ID,Kernel_Name\n0,k1\n55,of no marker\n";
    bench
        .scratch
        .write(&format!("{COUNTERS}.gz"), gzipped(unnamed));
    assert_eq!(bench.report(), expected);
    bench
        .scratch
        .write("markers/run/all_counter_collection.csv", unnamed);
    assert_fails(
        &bench.run(&[]),
        "line 2: the row names no process, and several processes have a marker",
    );
}

#[test]
fn structural_entries_match_by_class_or_else_are_a_gap() {
    let bench = Bench::new();
    let names = [
        "nn.Module.Linear.__call__",
        "nn.Module.GRU.__call__",
        "Optimizer.step",
        "Optimizer.Adam.step",
        "torch.compile",
    ];
    bench.scratch.edit("manifest.json", |manifest| {
        for (case, name) in names.iter().enumerate() {
            (
                manifest["cases"][case]["overload"],
                manifest["cases"][case]["source"],
            ) = (json!(name), json!("structural"));
        }
    });
    let functions = [
        "nn.Module.Linear.forward/aten::addmm",
        "nn.Module.MyGRU.forward",
        "Optimizer.step#SGD.step",
        "torch.optim.AdamW.step",
        "torch.compile",
    ];
    bench.roctx(
        &functions
            .iter()
            .enumerate()
            .map(|(case, &function)| (case, function, ""))
            .collect::<Vec<_>>(),
    );
    assert_eq!(
        bench.verdicts(),
        "pass structural-gap pass structural-gap pass no-builder"
    );
}

#[test]
fn a_csv_that_a_spreadsheet_saved_again_reads_the_same() {
    let bench = Bench::new();
    bench.on_gpu();
    let files = bench.roctx(&[
        (ADD, "aten::add", "k1"),
        (MM, "aten::mm:#1@a;b.py:1", "other"),
    ]);
    let expected = bench.report();
    assert_eq!(
        (&expected["passed"], &expected["failed"]),
        (&json!(1), &json!(4))
    );
    let saved = |text: &str, separator: &str| {
        let (header, rows) = text.split_once('\n').unwrap();
        let reversed = |line: &str| line.rsplit(',').collect::<Vec<_>>().join(separator) + "\r\n";
        format!(
            "\u{feff}Title\r\n{}{}{separator}\r\n",
            reversed(&header.to_uppercase()),
            rows.lines().map(reversed).collect::<String>()
        )
    };
    for separator in [";", "\t"] {
        bench.scratch.write(
            "markers/run/7_marker_api_trace.csv",
            saved(&files[0], separator),
        );
        let utf16: Vec<u8> = saved(&files[1], separator)
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect();
        bench
            .scratch
            .write("markers/run/7_counter_collection.csv", utf16);
        assert_eq!(bench.report(), expected);
    }
}

#[test]
fn a_damaged_csv_is_an_error_that_names_it() {
    let bench = Bench::new();
    let [rows, _] = bench.roctx(&[]);
    for (text, message) in [
        (
            rows.replace("Thread_Id", "Thread"),
            "there is no column `Thread_Id`",
        ),
        (
            rows.replace("1700000000000000100", "1.7E+18"),
            "line 3: `Start_Timestamp` is `1.7E+18`: a spreadsheet has rounded it",
        ),
        (rows[..rows.len() - 25].into(), "line 6: the row is cut off"),
        (rows[..rows.len() - 5].into(), "line 6: the marker ends at"),
        (String::new(), "the file is empty"),
    ] {
        bench
            .scratch
            .write("markers/run/7_marker_api_trace.csv", text);
        assert_fails(
            &bench.run(&[]),
            &format!("7_marker_api_trace.csv: {message}"),
        );
    }
    std::fs::remove_file(bench.scratch.path("markers/run/7_marker_api_trace.csv")).unwrap();
    assert_fails(
        &bench.run(&[]),
        "no file in it is named `*marker_api_trace.csv`",
    );
}

#[test]
fn a_gzipped_trace_reads_the_same_and_a_cut_off_one_is_an_error() {
    let bench = Bench::new();
    let (expected, text) = (bench.report(), read(format!("{FIXTURE}/trace.json")));
    let gzipped = gzipped(&text);
    bench.scratch.write("trace.json", &gzipped);
    assert_eq!(bench.report(), expected);
    for (whole, part) in [
        (&gzipped[..], "its gzip stream"),
        (text.as_bytes(), "the trace"),
    ] {
        bench.scratch.write("trace.json", &whole[..whole.len() / 2]);
        assert_fails(&bench.run(&[]), &format!("trace.json: {part} is cut off"));
    }
    bench.scratch.write("trace.json", "{}");
    assert_fails(
        &bench.run(&[]),
        "trace.json: it is not a torch.profiler trace",
    );
    bench.scratch.write("manifest.json", text);
    assert_fails(&bench.run(&[]), "manifest.json: it is not a manifest");
}

#[test]
fn a_trace_and_a_csv_that_another_program_wrote_again_keep_their_kernels() {
    let bench = Bench::new();
    bench.on_gpu();
    let [rows, counters] = bench.roctx(&[(ADD, "aten::add", "k1"), (MM, "aten::mm", "k 3")]);
    bench.scratch.write(
        "trace.json",
        read(bench.scratch.path("trace.json")).replace("k3", "k 3"),
    );
    let expected = bench.report();
    assert_eq!(
        [ADD, MM].map(|case| &expected["cases"][case]["reason"]),
        ["a marker matches, with a kernel of the truth"; 2]
    );
    bench.scratch.edit("trace.json", |trace| {
        for event in trace["traceEvents"].as_array_mut().unwrap() {
            let id = event["args"]["correlation"].as_f64().unwrap();
            event["args"]["correlation"] = if event["cat"] == "kernel" {
                json!(id)
            } else {
                json!(id.to_string())
            };
            event["cat"] = json!(event["cat"].as_str().unwrap().replace("kernel", "Kernel"));
        }
    });
    bench.scratch.write(
        "markers/run/7_marker_api_trace.csv",
        rows.replace("1700000000000000101", "1.700000000000000101E+18"),
    );
    bench.scratch.write(
        "markers/run/7_counter_collection.csv",
        counters.replace("k 3", "k\u{a0}3"),
    );
    assert_eq!(bench.report(), expected);
}

#[test]
fn a_trace_of_gpu_cases_without_kernels_gets_a_warning() {
    let bench = Bench::new();
    bench.scratch.edit("manifest.json", |manifest| {
        manifest["sample"]["device"] = json!("cuda")
    });
    assert!(
        bench
            .run(&[])
            .stderr
            .contains("warning: the cases are for a GPU, but the trace ties no kernel")
    );
    bench.on_gpu();
    assert_eq!(bench.report()["warnings"], json!([]));
}
