//! Memory as a device sees it, and the three answers.

use serde_json::{Value, json};

use super::{assert_fails, cost_of, graph_text, run_with};
use crate::support::{fxi, graph_of_call, read};

const MIB: i64 = 1 << 20;

fn figures(report: &Value) -> Value {
    let fields = [
        "peak_live_bytes",
        "peak_allocated_bytes",
        "peak_reserved_bytes",
        "overhead_bytes",
    ];
    fields
        .map(|field| report[field].clone())
        .into_iter()
        .collect()
}

#[test]
fn a_device_rounds_and_has_a_workspace_and_a_context() {
    let product = |device| {
        let operand = format!("<f32[10, 10][10, 1]{device}>");
        graph_of_call(&format!("aten.mm.default({operand}, {operand})"))
    };
    let (allocated, reserved) = (3 * 512 + 32 * MIB, 34 * MIB);
    assert_eq!(
        figures(&cost_of(&product("cuda:0"), "")),
        json!([1200, allocated, reserved, null])
    );
    assert_eq!(
        figures(&cost_of(&product("cpu"), "")),
        json!([1200, null, null, null])
    );
    assert_eq!(
        figures(&cost_of(&product("cpu"), "--device h100")),
        json!([1200, allocated, reserved, 1024 * MIB])
    );
}

#[test]
fn only_what_fits_with_its_segments_and_its_context_has_status_0() {
    let graph = graph_of_call("aten.neg.default(<u8[11534336][1]cuda:0>)");
    let need = 24 * MIB + 24 * MIB / 50;
    for (limit, flags, status, verdict) in [
        (22 * MIB - 1, "", 1, "over"),
        (22 * MIB, "", 1, "too-close"),
        (need - 1, "", 1, "too-close"),
        (need, "", 0, "fits"),
        (need, " --device h100", 1, "too-close"),
        (need + 1024 * MIB, " --device h100", 0, "fits"),
    ] {
        let run = run_with(
            &[("g.py", &graph)],
            &format!("cost g.py --format json --memory-limit {limit}{flags}"),
        );
        assert_eq!(
            (run.status, &run.json()["files"][0]["graphs"][0]["verdict"]),
            (status, &json!(verdict)),
            "{limit}"
        );
    }
}

#[test]
fn expandable_segments_reuse_what_growing_tensors_leave() {
    let body = "a = aten.repeat.default(x, [2])\nb = aten.neg.default(a)\nsum = aten.sum.default(b)
                c = aten.repeat.default(x, [4])\nreturn (sum, c)";
    let graph = graph_text(r#"x: "u8[20971520][1]cuda:0""#, body);
    let reserved = |flags| cost_of(&graph, flags)["peak_reserved_bytes"].clone();
    assert_eq!(
        [reserved(""), reserved("--expandable-segments")],
        [182 * MIB, 102 * MIB]
    );
}

#[test]
fn no_graph_fits_below_the_peak_of_pytorchs_own_allocator() {
    for line in read("tests/fixtures/allocator_peaks.txt").lines().skip(1) {
        let (peak, arguments) = line.split_once(' ').unwrap();
        let limit = format!("--memory-limit={}", peak.parse::<i64>().unwrap() - 1);
        let words = Vec::from_iter(
            ["cost", "--top=0", &limit]
                .into_iter()
                .chain(arguments.split(' ')),
        );
        assert_eq!(fxi(&words).status, 1, "{line}");
    }
}

#[test]
fn a_snapshot_is_replayed_with_the_blocks_that_were_there_before() {
    let event = |action, mebibyte: i64, size: i64| json!({"action": action, "addr": mebibyte * MIB, "size": size, "stream": 0, "frames": []});
    let block = |size: i64, state| json!({"size": size * MIB, "requested_size": size * MIB, "state": state});
    let snapshot = json!({
        "segments": [
            {"device": 1, "address": 0, "total_size": 20 * MIB, "blocks": [block(4, "active_allocated"), block(16, "inactive")]},
            {"device": 1, "address": 200 * MIB, "total_size": 50 * MIB, "blocks": [block(50, "active_allocated")]},
        ],
        "device_traces": [[], [
            event("segment_alloc", 100, 30 * MIB),
            event("alloc", 100, 29 * MIB),
            event("free_requested", 100, 29 * MIB),
            event("free_completed", 100, 29 * MIB),
            event("segment_free", 100, 30 * MIB),
            event("segment_alloc", 200, 50 * MIB),
            event("alloc", 200, 50 * MIB),
        ]],
    });
    let replay =
        |text: &str| run_with(&[("s.json", text)], "dry-run --replay s.json --format json");
    assert_eq!(
        replay(&format!("\u{feff}{snapshot}\r\n")).json()["replays"],
        json!([{"device": 1, "requests": 2, "earlier_blocks": 1, "expandable_segments": false, "peak_live_bytes": 54 * MIB,
            "recorded_reserved_bytes": 70 * MIB, "peak_allocated_bytes": 54 * MIB, "peak_reserved_bytes": 70 * MIB}])
    );
    assert_fails(
        &replay(r#"{"device_traces": [[]]}"#),
        2,
        "_record_memory_history",
    );
    assert_fails(
        &replay(r#"{"traceEvents": []}"#),
        2,
        "not the JSON of a snapshot",
    );
}
