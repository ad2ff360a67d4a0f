//! What scripts rely on. The snapshots may gain lines and words, and must never lose one.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::{REPORTS, available, errors, fxi_in, workplace};
use crate::support::fxi;

/// How the paths end of objects whose keys are data, such as the names of operators.
const MAPS: &str = ".values .targets .namespaces .sources .dtypes .operators .patterns \
    .ops.fusible_in_partition .ops.fusible_unpartitioned .ops.non_fusible";

/// For the path of each object in `value`, its members as `name:type`.
fn gather_fields(path: &str, value: &Value, fields: &mut BTreeMap<String, BTreeSet<String>>) {
    match value {
        Value::Array(items) => items
            .iter()
            .for_each(|item| gather_fields(&format!("{path}[]"), item, fields)),
        Value::Object(members) => {
            for (name, member) in members {
                let name = if MAPS.split(' ').any(|map| path.ends_with(map)) {
                    "*"
                } else {
                    name
                };
                fields
                    .entry(path.into())
                    .or_default()
                    .insert(format!("{name}:{}", type_of(member)));
                gather_fields(&format!("{path}.{name}"), member, fields);
            }
        }
        _ => {}
    }
}

fn type_of(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "bool",
        Value::Number(_) => "number",
        Value::String(_) => "text",
        Value::Array(_) => "list",
        Value::Object(_) => "object",
    }
}

#[test]
fn json_is_one_object_whose_ok_goes_with_the_status() {
    let (scratch, mut fields) = (workplace(), String::new());
    for command in available(&REPORTS) {
        let output = fxi_in(&scratch, command)
            .args(["--format", "json", "--quiet"])
            .output()
            .unwrap();
        let report: Value = serde_json::from_slice(&output.stdout).expect(command);
        assert!(
            matches!(output.status.code(), Some(0 | 1)),
            "{command}: {}",
            errors(&output)
        );
        assert_eq!(
            (&report["schema"], &report["ok"]),
            (&1.into(), &output.status.success().into()),
            "{command}"
        );
        assert!(
            !output.status.success() || errors(&output).is_empty(),
            "{command}: {}",
            errors(&output)
        );
        let mut own = BTreeMap::new();
        gather_fields("", &report, &mut own);
        fields += &format!("{command}\n");
        for (path, members) in own {
            fields += &format!("  ${path}: {}\n", Vec::from_iter(members).join(" "));
        }
    }
    if cfg!(feature = "eval") {
        insta::assert_snapshot!(fields);
    }
}

#[test]
fn a_missing_file_or_a_bad_flag_is_status_2_in_json_too() {
    for command in available(&REPORTS) {
        let needs_no_file = ["spec build", "spec coverage", "ops"]
            .iter()
            .any(|name| command.starts_with(name));
        for flags in [" --no-such-flag", ""]
            .into_iter()
            .take(if needs_no_file { 1 } else { 2 })
        {
            let words = format!("{command}{flags} --format json");
            let output = fxi_in(&crate::scratch::Scratch::empty(), &words)
                .output()
                .unwrap();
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
    let page = fxi(&["man"])
        .stdout
        .replace("\\-", "-")
        .replace("\\fB", "")
        .replace("\\fR", "")
        .replace("\\fI", "");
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
