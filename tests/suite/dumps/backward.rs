//! `check` holds a backward to its forward.

use super::{TRAIN_LOG, dialect};
use crate::limits;
use crate::support::{fxi_with_input, read};

const POST_GRAD: [&str; 2] = ["AFTER POST GRAD"; 2];
const PARTITIONED: [&str; 2] = ["Forward graph 0", "Backward graph 0"];

fn logged(origin: &str, title: &str, inputs: &str, results: &str) -> String {
    let (rank, id) = origin.split_once(' ').unwrap();
    let text = format!(
        " ===== {title} =====\n x.py class GraphModule(torch.nn.Module):\n    def forward(self, {inputs}):\n        return ({results},)"
    );
    text.lines()
        .map(|line| format!("[rank{rank}]:V0101 00:00:00.000000 7 torch/x.py:1] [{id}] {line}\n"))
        .collect()
}

fn forward(origin: &str, title: &str) -> String {
    logged(
        origin,
        title,
        "out: 'f32[4]cpu', a: 'f32[s0, 8][8, 1]cpu', b: 'i64[3]cpu'",
        "out, a, b",
    )
}

fn mismatches(log: String) -> Vec<String> {
    let report = fxi_with_input(&["check", "-", "--format", "json"], log).json();
    let all = report["files"][0]["diagnostics"].as_array().unwrap().iter();
    all.filter(|found| found["code"] == "backward-mismatch")
        .map(|found| found["node"].as_str().unwrap().into())
        .collect()
}

#[test]
fn only_a_proven_difference_is_an_error() {
    let cases = [
        (
            "a: 'f32[s0, 8][1, s0]', b: 'i64[3]', tangents_1: 'f32[4]'",
            None,
        ),
        (
            "n: 'Sym(s0)', b: 'i64[u0]', a: 'f32[16, 8]', tangents_1: 'f32[4]', bwd_rng_state_0: 'u8[16]'",
            None,
        ),
        (
            "renamed: 'f32[s0, 8]', b: 'i64[3]', tangents_1: 'f32[4]', tangents_token: 'f32[0]'",
            None,
        ),
        (
            "a: 'bf16[s0, 8]', b: 'i64[3]', tangents_1: 'f32[4]'",
            Some("a"),
        ),
        (
            "a: 'f32[s0, 9]', b: 'i64[3]', tangents_1: 'f32[4]'",
            Some("a"),
        ),
        (
            "a: 'f32[s0, 8]', b: 'i64[3]cuda:0', tangents_1: 'f32[4]'",
            Some("b"),
        ),
        (
            "a: 'f32[s0, 8]', b: 'i64[3]', lost: 'i64[3]', tangents_1: 'f32[4]'",
            Some("lost"),
        ),
        (
            "a: 'f32[s0, 8]', b: 'i64[3]', tangents_1: 'f32[5]'",
            Some("tangents_1"),
        ),
    ];
    for ([first, second], (inputs, wrong)) in [PARTITIONED, POST_GRAD]
        .into_iter()
        .flat_map(|t| cases.map(|c| (t, c)))
    {
        let log = forward("0 0/0", first) + &logged("0 0/0", second, inputs, "None");
        assert_eq!(mismatches(log), Vec::from_iter(wrong), "{first}: {inputs}");
    }
}

#[test]
fn a_backward_is_held_only_to_its_own_forward() {
    let backward =
        |origin, title| logged(origin, title, "a: 'f16[2]', tangents_1: 'f32[4]'", "None");
    let strangers = [
        forward("0 0/0", PARTITIONED[0]) + &backward("1 0/0", PARTITIONED[1]),
        forward("0 0/0", PARTITIONED[0]) + &backward("0 0/1", PARTITIONED[1]),
        forward("0 0/0", PARTITIONED[0]) + &backward("0 0/0", "Backward graph 1"),
        forward("0 0/0", PARTITIONED[0]) + &backward("0 0/0", POST_GRAD[1]),
        forward("0 0/0", POST_GRAD[0])
            + &forward("0 0/0", POST_GRAD[0]).replace("s0", "s1")
            + &backward("0 0/0", POST_GRAD[1]).repeat(2),
    ];
    for log in strangers {
        assert_eq!(mismatches(log.clone()), [""; 0], "{log}");
    }
    let padding = format!("{}\n", "x".repeat(1 << 16)).repeat(1 + (limits::WHOLE_BYTES >> 16));
    let forwards = ["0 0/0", "1 0/0", "0 1/0"]
        .map(|origin| forward(origin, POST_GRAD[0]))
        .concat();
    let backwards = ["0 1/0", "1 0/0", "0 0/0"]
        .map(|origin| backward(origin, POST_GRAD[1]))
        .concat();
    assert_eq!(mismatches(forwards + &padding + &backwards), ["a"; 3]);
}

#[test]
fn every_stage_of_a_real_log_is_held() {
    for (log, pairs) in [(read(TRAIN_LOG), 2), (dialect("trace_train.log"), 3)] {
        assert_eq!(
            mismatches(log.replace("tangents_1: \"f32[", "tangents_1: \"f64[")),
            vec!["tangents_1"; pairs]
        );
    }
}
