//! Comparing ranks.

mod collectives;
mod numbering;

use super::{graph_text, run_with};
use crate::support::Run;

const INPUTS: &str = r#"x: "f32[4, 6][6, 1]cpu", y: "f32[2, 6][6, 1]cpu", h: "f16[4, 6][6, 1]cpu", d: "f32[u0, 6][6, 1]cpu""#;
const SUM: &str = "all_reduce.default(x, 'sum', '0')";

fn rank_text(calls: &[&str]) -> String {
    let body: String = calls
        .iter()
        .enumerate()
        .map(|(index, call)| format!("c{index} = c10d.{call}\n"))
        .collect();
    graph_text(INPUTS, &format!("{body}return (x,)"))
}

fn compare_texts(texts: &[String], flags: &str) -> Run {
    let names: Vec<String> = (0..texts.len()).map(|rank| format!("r{rank}.py")).collect();
    let files: Vec<(&str, &str)> = names
        .iter()
        .zip(texts)
        .map(|(name, text)| (&**name, &**text))
        .collect();
    run_with(&files, format!("ranks {} {flags}", names.join(" ")).trim())
}

fn compare(ranks: &[&[&str]], flags: &str) -> Run {
    compare_texts(
        &ranks
            .iter()
            .map(|calls| rank_text(calls))
            .collect::<Vec<_>>(),
        flags,
    )
}

/// Each finding as `rank:line code`.
fn found(ranks: &[&[&str]], flags: &str) -> Vec<String> {
    let report = compare(ranks, &format!("--format json {flags}")).json();
    let files = report["files"].as_array().unwrap().iter().enumerate();
    let each = files.flat_map(|(rank, file)| {
        file["diagnostics"]
            .as_array()
            .unwrap()
            .iter()
            .map(move |finding| (rank, finding))
    });
    each.map(|(rank, finding)| {
        format!(
            "{rank}:{} {}",
            finding["line"],
            finding["code"].as_str().unwrap()
        )
    })
    .collect()
}
