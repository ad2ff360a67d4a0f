//! Op specs: building and mining cases, the workload, and the verdicts.

mod build;
mod compare;
mod mine;
mod user_files;
mod workload;

use serde_json::Value;

use crate::support::{Run, fxi};

fn spec(arguments: &[&str]) -> Run {
    fxi(&[&["spec"], arguments].concat())
}

/// One field of each of a report's cases.
fn each(report: &Value, field: &str) -> Vec<String> {
    let text = |value: &Value| {
        value
            .as_str()
            .map_or_else(|| value.to_string(), String::from)
    };
    report["cases"]
        .as_array()
        .unwrap()
        .iter()
        .map(|case| text(&case[field]))
        .collect()
}

#[track_caller]
fn assert_fails(run: &Run, message: &str) {
    assert_eq!(run.status, 2, "{}{}", run.stdout, run.stderr);
    assert!(run.stderr.contains(message), "{}", run.stderr);
}
