//! What scripts rely on. The snapshots may gain lines and words, and must never lose one.

use serde_json::Value;

use super::{REPORTS, available, errors, fxi_in, workplace};
use crate::support::fxi;

#[test]
fn json_is_one_object_whose_ok_goes_with_the_status() {
    let (scratch, mut fields) = (workplace(), String::new());
    for command in available(&REPORTS) {
        let output = fxi_in(&scratch, command).args(["--format", "json", "--quiet"]).output().unwrap();
        let report: Value = serde_json::from_slice(&output.stdout).expect(command);
        assert!(matches!(output.status.code(), Some(0 | 1)), "{command}: {}", errors(&output));
        assert_eq!((&report["schema"], &report["ok"]), (&1.into(), &output.status.success().into()), "{command}");
        assert!(!output.status.success() || errors(&output).is_empty(), "{command}: {}", errors(&output));
        let names = report.as_object().unwrap().keys().filter(|name| *name != "schema" && *name != "ok");
        fields += &format!("{command}: {}\n", Vec::from_iter(names.map(String::as_str)).join(" "));
    }
    if cfg!(feature = "eval") {
        insta::assert_snapshot!(fields);
    }
}

#[test]
fn a_missing_file_or_a_bad_flag_is_status_2_in_json_too() {
    for command in available(&REPORTS) {
        let needs_no_file = ["spec build", "spec coverage", "ops"].iter().any(|name| command.starts_with(name));
        for flags in [" --no-such-flag", ""].into_iter().take(if needs_no_file { 1 } else { 2 }) {
            let words = format!("{command}{flags} --format json");
            let output = fxi_in(&crate::scratch::Scratch::empty(), &words).output().unwrap();
            let report: Value = serde_json::from_slice(&output.stdout).expect(&words);
            assert_eq!(
                (output.status.code(), &report["schema"], &report["ok"]),
                (Some(2), &1.into(), &false.into()),
                "{words}"
            );
        }
    }
}

#[test]
#[cfg(feature = "eval")]
fn no_flag_is_lost() {
    let page = fxi(&["man"]).stdout.replace("\\-", "-").replace("\\fB", "").replace("\\fR", "").replace("\\fI", "");
    let mut flags = String::new();
    for (before, line) in page.lines().zip(page.lines().skip(1)) {
        match line.strip_prefix(".SH ") {
            Some(command) => flags += &format!("{}\n", command.trim_matches('"').to_lowercase()),
            None if before == ".TP" => flags += &format!("  {line}\n"),
            None => {}
        }
    }
    insta::assert_snapshot!(flags);
}
