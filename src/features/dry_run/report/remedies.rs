//! What to add to a plan for the values that nothing supplies, in the plan's own notation.

use serde::Serialize;
use serde_json::Value as Json;

use crate::base::wording::{inert, inert_lines};
use crate::engines::plan::{Notation, Remedy, RuleInputs, Unresolved};
use crate::ir::OrderedMap;
use crate::output::costed::OriginReport;
use crate::output::json::to_text;

fn on_one_line(value: &impl Serialize, notation: Notation) -> String {
    inline(&serde_json::to_value(value).unwrap_or_default(), notation)
}

/// A value on one line. What the user must choose is left bare, so that it cannot be taken for a value.
fn inline(value: &Json, notation: Notation) -> String {
    let is_plain = |text: &str| {
        text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
            && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
    };
    let is_word =
        |text: &str| ["true", "false", "null", "nan", "inf"].contains(&&*text.to_lowercase());
    let entry = |(key, value): (&String, &Json)| {
        let key = if notation != Notation::Json && is_plain(key) && !is_word(key) {
            key.clone()
        } else {
            to_text(key)
        };
        let is_pattern = key.trim_matches('"') == "match";
        format!(
            "{key}{} {}",
            if notation == Notation::Toml {
                " ="
            } else {
                ":"
            },
            if is_pattern {
                value.to_string()
            } else {
                inline(value, notation)
            }
        )
    };
    match value {
        Json::Object(entries) => format!(
            "{{{}}}",
            entries.iter().map(entry).collect::<Vec<_>>().join(", ")
        ),
        Json::Array(items) => {
            format!(
                "[{}]",
                items
                    .iter()
                    .map(|item| inline(item, notation))
                    .collect::<Vec<_>>()
                    .join(", ")
            )
        }
        Json::String(text)
            if text.starts_with('<')
                || (notation == Notation::Yaml && is_plain(text) && !is_word(text)) =>
        {
            text.clone()
        }
        other => other.to_string(),
    }
}

#[derive(Serialize)]
struct RuleToPaste {
    r#match: String,
    handler: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    path: Option<&'static str>,
    inputs: RuleInputs,
}

/// The rule for one value, unless it is for `symbols`.
fn rule_for(value: &Unresolved) -> Option<RuleToPaste> {
    let Remedy::Rule { inputs, .. } = &value.remedy else {
        return None;
    };
    let (handler, path) = inputs.handler();
    Some(RuleToPaste {
        r#match: value.scope.clone(),
        handler,
        path,
        inputs: inputs.clone(),
    })
}

fn symbol_entries<'a>(
    values: impl Iterator<Item = &'a Unresolved>,
) -> OrderedMap<&'static str, &'static str> {
    let symbols = values
        .filter(|value| value.remedy == Remedy::Symbols)
        .flat_map(|value| &value.symbols);
    symbols.map(|&name| (name, "<size>")).collect()
}

/// What to add to the plan. Two rules for one handler and scope would tie, so their inputs are merged.
pub(crate) fn text(values: &[Unresolved], notation: Notation) -> String {
    let (mut new, mut additions) = (
        OrderedMap::<_, RuleToPaste>::default(),
        OrderedMap::<&str, RuleInputs>::default(),
    );
    for value in values {
        match (&value.remedy, rule_for(value)) {
            (
                Remedy::Rule {
                    existing: Some(rule),
                    inputs,
                    ..
                },
                _,
            ) => {
                additions
                    .entry(rule)
                    .and_modify(|own| own.merge(inputs))
                    .or_insert_with(|| inputs.clone());
            }
            (Remedy::Rule { inputs, .. }, Some(rule)) => {
                new.entry((rule.handler, &value.scope))
                    .and_modify(|own| own.inputs.merge(inputs))
                    .or_insert(rule);
            }
            _ => {}
        }
    }
    let symbols = Some(symbol_entries(values.iter()))
        .filter(|symbols| !symbols.is_empty())
        .map(|symbols| on_one_line(&symbols, notation));
    let rules: Vec<String> = new
        .values()
        .map(|rule| on_one_line(rule, notation))
        .collect();
    let pasted = plan_entries(symbols, rules, notation);
    let mut sections = Vec::from_iter((!pasted.is_empty()).then(|| {
        format!(
            "Add this to the plan, with a value for each <…>:\n\n{}",
            inert_lines(&pasted)
        )
    }));
    sections.extend(additions.iter().map(|(rule, inputs)| {
        format!(
            "Add this to the inputs of {rule}:\n\n{}\n",
            inert(&on_one_line(inputs, notation))
        )
    }));
    sections.join("\n")
}

/// The plan's `symbols` and `value_dependencies`, where there are any.
fn plan_entries(symbols: Option<String>, rules: Vec<String>, notation: Notation) -> String {
    let rules = Some(rules).filter(|rules| !rules.is_empty());
    let parts = match notation {
        Notation::Yaml => [
            symbols.map(|symbols| format!("symbols: {symbols}")),
            rules.map(|rules| {
                format!(
                    "value_dependencies:\n  rules:\n    - {}",
                    rules.join("\n    - ")
                )
            }),
        ],
        Notation::Toml => [
            symbols.map(|symbols| format!("symbols = {symbols}")),
            rules.map(|rules| {
                format!(
                    "value_dependencies.rules = [\n  {},\n]",
                    rules.join(",\n  ")
                )
            }),
        ],
        Notation::Json => [
            symbols.map(|symbols| format!("\"symbols\": {symbols}")),
            rules.map(|rules| {
                format!(
                    "\"value_dependencies\": {{\"rules\": [\n  {}\n]}}",
                    rules.join(",\n  ")
                )
            }),
        ],
    };
    parts
        .into_iter()
        .flatten()
        .collect::<Vec<_>>()
        .join(if notation == Notation::Json {
            ",\n"
        } else {
            "\n"
        })
}

#[derive(Serialize)]
pub(crate) struct UnresolvedReport<'a> {
    node: Option<&'a str>,
    operator: &'a str,
    scope: &'a str,
    phase: String,
    origin: Option<OriginReport>,
    symbols: &'a [&'static str],
    rule: Option<RuleToPaste>,
    existing_rule: Option<&'a str>,
}

impl<'a> UnresolvedReport<'a> {
    pub(crate) fn new(value: &'a Unresolved) -> UnresolvedReport<'a> {
        UnresolvedReport {
            node: value.finding.node(),
            operator: &value.operator,
            scope: &value.scope,
            phase: value.phase.to_string(),
            origin: value
                .finding
                .origin()
                .map(|origin| (&*origin.file, origin.line).into()),
            symbols: &value.symbols,
            rule: rule_for(value),
            existing_rule: if let Remedy::Rule { existing, .. } = &value.remedy {
                existing.as_deref()
            } else {
                None
            },
        }
    }
}
