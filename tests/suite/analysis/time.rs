//! Predicted times, and the files of devices.

use serde_json::{Value, json};

use super::{assert_fails, cost_of, graph_text, run_with};
use crate::support::{corpus_graphs, fxi, graph_of_call, read};

const LARGE: &str = r#"x: "bf16[4096, 4096][4096, 1]cuda:0", w: "bf16[4096, 4096][4096, 1]cuda:0""#;

fn microseconds(report: &Value, field: &str) -> f64 {
    report["predicted"][field].as_f64().unwrap() * 1e6
}

fn of_call(call: &str) -> f64 {
    microseconds(&cost_of(&graph_of_call(call), "--device b200"), "seconds")
}

#[test]
fn a_time_is_the_sum_of_its_terms_with_the_constants_of_the_file() {
    let device = "like = 'h100'
        rates = { bandwidth = '1GB', flops32 = '1G' }
        [kernels]
        graph = { launch = 3 }
        pointwise = { launch = 5, read = 2 }
        regions = { written = 4, ramp = 0, arithmetic = 10 }";
    let graph = graph_of_call("aten.neg.default(<f32[1000][1]cuda:0>)");
    let files = [("g.py", &*graph), ("mine.toml", device)];
    let report = run_with(&files, "cost g.py --device mine.toml --format json").json();
    let report = &report["files"][0]["graphs"][0];
    let expected = 3.0 + 5.0 + 2.0 * 4.0 + 4.0 * 4.0 + 10.0;
    assert!(
        (microseconds(report, "seconds") - expected).abs() < 1e-6,
        "{report}"
    );
    assert_eq!(report["predicted"]["borrowed_from"], "b200");
}

#[test]
fn a_faulty_device_is_refused_with_its_field() {
    let table = [
        ("rates.bandwith = 1", "no field called `rates.bandwith`"),
        (
            "kernels.rows.lunch = 1",
            "no field called `kernels.rows.lunch`",
        ),
        ("rates.bandwidth = 0", "expected a positive amount"),
        ("rates.flops16 = nan", "expected a positive amount"),
        ("kernels.rows.launch = -1", "`kernels.rows.launch` must be"),
        ("like = 'tpu'", "`like` must be"),
        ("rates = ", "line 1"),
        ("", "d.toml is empty"),
    ];
    for (device, message) in table {
        let files = [
            ("g.py", &*graph_text(LARGE, "return (x,)")),
            ("d.toml", device),
        ];
        assert_fails(&run_with(&files, "cost g.py --device d.toml"), 2, message);
    }
}

#[test]
fn every_term_has_a_constant_and_no_prediction_is_below_the_bound() {
    let file: toml::Table = read("src/engines/cost/devices/b200.toml").parse().unwrap();
    let models = corpus_graphs()
        .into_iter()
        .filter(|path| path.starts_with("corpus/models"));
    let mut predicted = 0;
    for path in models {
        let path = path.to_str().unwrap();
        let report = fxi(&[
            "cost", path, "--fused", "--device", "b200", "--format", "json",
        ])
        .json();
        let graph = &report["files"][0]["graphs"][0];
        let Some(terms) = graph["predicted"]["terms"].as_object() else {
            continue;
        };
        for (kind, term) in terms.keys().map(|name| name.split_once('.').unwrap()) {
            assert!(file["kernels"][kind].get(term).is_some(), "{kind}.{term}");
        }
        let bound = &graph["fused_estimate"]["roofline_estimate"]["seconds"];
        assert!(microseconds(graph, "seconds") > bound.as_f64().unwrap() * 1e6);
        assert!(microseconds(graph, "low_seconds") < microseconds(graph, "high_seconds"));
        predicted += 1;
    }
    assert!(predicted >= 4);
}

#[test]
fn shape_layout_and_masks_change_the_time_of_the_same_work() {
    let product = |inner| {
        of_call(&format!(
            "aten.mm.default(<bf16[4096, {inner}]>, <bf16[{inner}, 4096]>)"
        ))
    };
    assert!(product(4095) > 2.0 * product(4096));

    let convolution = |strides| {
        of_call(&format!(
            "aten.conv2d.default(<bf16[64, 64, 56, 56]{strides}cuda:0>, <bf16[64, 64, 3, 3][576, 9, 3, 1]cuda:0>)"
        ))
    };
    assert!(convolution("[200704, 3136, 56, 1]") > 1.5 * convolution("[200704, 1, 3584, 64]"));

    let attention = |is_causal| {
        let operand = "<bf16[1, 32, 8192, 128]>";
        of_call(&format!(
            "aten.scaled_dot_product_attention.default({operand}, {operand}, {operand}, None, 0.0, {is_causal})"
        ))
    };
    assert!((0.5..0.6).contains(&(attention("True") / attention("False"))));
}

#[test]
fn a_collective_overlaps_with_the_kernels_before_its_wait() {
    let [start, work, wait] = [
        "gathered = c10d.all_gather_into_tensor.default(x, 2, '0')",
        "mm = aten.mm.default(w, w)",
        "waited = c10d.wait_tensor.default(gathered)",
    ];
    let report = |lines: [&str; 3]| {
        let body = lines.join("\n") + "\nreturn (mm, waited)";
        cost_of(&graph_text(LARGE, &body), "--device b200")
    };
    let (hidden, exposed) = (report([start, work, wait]), report([start, wait, work]));
    let on_link = 2.0 + 4096.0 * 4096.0 * 2.0 / 720e3;
    assert!((microseconds(&hidden, "communication_seconds") - on_link).abs() < 1e-6);
    assert_eq!(microseconds(&hidden, "exposed_communication_seconds"), 0.0);
    let saved = microseconds(&exposed, "seconds") - microseconds(&hidden, "seconds");
    assert!((saved - on_link).abs() < 1e-6);
}

#[test]
fn what_cannot_be_timed_is_said() {
    let body = "reduced = c10d.all_reduce.default(x, 'sum', '0')\ninverse = aten.linalg_inv.default(y)\nreturn (reduced, inverse)";
    let graph = graph_text(r#"x: "f32[8]", y: "f32[8, 8]""#, body);
    assert_eq!(
        cost_of(&graph, "--device h100")["predicted"]["untimed_calls"],
        2
    );
    let run = run_with(&[("g.py", &graph)], "cost g.py --device h100");
    assert_fails(&run, 0, "borrowed from b200");
    assert_fails(&run, 0, "without 2 calls");
    let symbolic = cost_of(
        &graph_of_call("aten.neg.default(<f32[s0]>)"),
        "--device b200",
    );
    assert_eq!(symbolic.get("predicted"), Some(&json!(null)));
}
