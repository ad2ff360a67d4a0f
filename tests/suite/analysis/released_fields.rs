//! Scripts rely on the fields of version 0.1. The fixture has, for some commands, each field that it printed.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::support::{fxi, read};

fn gather(value: &Value, path: &str, fields: &mut BTreeSet<String>) {
    let kind = match value {
        Value::Object(own) => {
            return own
                .iter()
                .for_each(|(key, own)| gather(own, &format!("{path}/{key}"), fields));
        }
        Value::Array(items) => {
            return items
                .iter()
                .for_each(|item| gather(item, &format!("{path}/*"), fields));
        }
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(_) => "number",
        Value::String(_) => "string",
    };
    fields.insert(format!("{path}: {kind}"));
}

#[test]
fn no_released_field_is_lost_or_retyped() {
    for block in read("tests/fixtures/released_fields.txt").split("\n\n") {
        let (command, released) = block.split_once('\n').unwrap();
        let mut fields = BTreeSet::new();
        gather(
            &fxi(&command
                .split(' ')
                .chain(["--format", "json"])
                .collect::<Vec<_>>())
            .json(),
            "",
            &mut fields,
        );
        let lost: Vec<&str> = released
            .lines()
            .filter(|field| !fields.contains(*field))
            .collect();
        assert_eq!(lost, [""; 0], "{command}");
    }
}
