//! What to add to a plan for the values that nothing supplies, in the plan's own notation.

use serde_json::{Map, Value as Json, json};

use crate::base::wording::{inert, inert_lines};
use crate::features::cost::report::{fields, origin_json};
use crate::features::dry_run::{Notation, Remedy, Unresolved};
use crate::ir::OrderedMap;

/// A value on one line. What the user must choose is left bare, so that it cannot be taken for a value.
fn inline(value: &Json, notation: Notation) -> String {
    let is_plain = |text: &str| {
        text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
            && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
    };
    let is_word = |text: &str| ["true", "false", "null", "nan", "inf"].contains(&&*text.to_lowercase());
    let entry = |(key, value): (&String, &Json)| {
        let key = if notation != Notation::Json && is_plain(key) && !is_word(key) {
            key.clone()
        } else {
            json!(key).to_string()
        };
        let is_pattern = key.trim_matches('"') == "match";
        format!(
            "{key}{} {}",
            if notation == Notation::Toml { " =" } else { ":" },
            if is_pattern { value.to_string() } else { inline(value, notation) }
        )
    };
    match value {
        Json::Object(entries) => format!("{{{}}}", entries.iter().map(entry).collect::<Vec<_>>().join(", ")),
        Json::Array(items) => {
            format!("[{}]", items.iter().map(|item| inline(item, notation)).collect::<Vec<_>>().join(", "))
        }
        Json::String(text)
            if text.starts_with('<') || (notation == Notation::Yaml && is_plain(text) && !is_word(text)) =>
        {
            text.clone()
        }
        other => other.to_string(),
    }
}

/// The rule for one value, unless it is for `symbols`.
fn rule_for(value: &Unresolved) -> Option<Json> {
    let Remedy::Rule { handler, path, inputs, .. } = &value.remedy else { return None };
    let mut rule = fields([("match", value.scope.as_str().into()), ("handler", (*handler).into())]);
    rule.extend(path.map(|path| ("path".into(), path.into())));
    rule.insert("inputs".into(), inputs.clone());
    Some(rule.into())
}

fn symbol_entries<'a>(values: impl Iterator<Item = &'a Unresolved>) -> Map<String, Json> {
    let symbols = values.filter(|value| value.remedy == Remedy::Symbols).flat_map(|value| &value.symbols);
    symbols.map(|&name| (name.into(), "<size>".into())).collect()
}

/// Adds the lists and maps of `more` to those of `inputs`.
fn merge(inputs: &mut Json, more: &Json) {
    for (key, more) in more.as_object().into_iter().flatten() {
        match (&mut inputs[key], more) {
            (Json::Array(items), Json::Array(more)) => items.extend(more.iter().cloned()),
            (Json::Object(entries), Json::Object(more)) => entries.extend(more.clone()),
            _ => {}
        }
    }
}

/// What to add to the plan. Two rules for one handler and scope would tie, so their inputs are merged.
pub(crate) fn text(values: &[Unresolved], notation: Notation) -> String {
    let (mut new, mut additions) = (OrderedMap::<_, Json>::default(), OrderedMap::<&str, Json>::default());
    for value in values {
        match (&value.remedy, rule_for(value)) {
            (Remedy::Rule { existing: Some(rule), inputs, .. }, _) => {
                additions.entry(rule).and_modify(|own| merge(own, inputs)).or_insert_with(|| inputs.clone());
            }
            (Remedy::Rule { handler, inputs, .. }, Some(rule)) => {
                new.entry((handler, &value.scope)).and_modify(|own| merge(&mut own["inputs"], inputs)).or_insert(rule);
            }
            _ => {}
        }
    }
    let symbols = Some(symbol_entries(values.iter()))
        .filter(|symbols| !symbols.is_empty())
        .map(|symbols| inline(&symbols.into(), notation));
    let rules: Vec<String> = new.values().map(|rule| inline(rule, notation)).collect();
    let rules = Some(rules).filter(|rules| !rules.is_empty());
    let parts = match notation {
        Notation::Yaml => [
            symbols.map(|symbols| format!("symbols: {symbols}")),
            rules.map(|rules| format!("value_dependencies:\n  rules:\n    - {}", rules.join("\n    - "))),
        ],
        Notation::Toml => [
            symbols.map(|symbols| format!("symbols = {symbols}")),
            rules.map(|rules| format!("value_dependencies.rules = [\n  {},\n]", rules.join(",\n  "))),
        ],
        Notation::Json => [
            symbols.map(|symbols| format!("\"symbols\": {symbols}")),
            rules.map(|rules| format!("\"value_dependencies\": {{\"rules\": [\n  {}\n]}}", rules.join(",\n  "))),
        ],
    };
    let pasted =
        parts.into_iter().flatten().collect::<Vec<_>>().join(if notation == Notation::Json { ",\n" } else { "\n" });
    let mut sections = Vec::from_iter(
        (!pasted.is_empty())
            .then(|| format!("Add this to the plan, with a value for each <…>:\n\n{}", inert_lines(&pasted))),
    );
    sections.extend(
        additions.iter().map(|(rule, inputs)| {
            format!("Add this to the inputs of {rule}:\n\n{}\n", inert(&inline(inputs, notation)))
        }),
    );
    sections.join("\n")
}

pub(crate) fn json(value: &Unresolved) -> Json {
    let existing = if let Remedy::Rule { existing, .. } = &value.remedy { existing.as_deref() } else { None };
    json!({
        "node": value.finding.node(),
        "operator": value.operator,
        "scope": value.scope,
        "phase": value.phase.to_string(),
        "origin": origin_json(value.finding.origin().map(|origin| (&*origin.file, origin.line))),
        "symbols": value.symbols,
        "rule": rule_for(value),
        "existing_rule": existing,
    })
}
