//! The tree of calls and the collectives' totals, as text or as JSON.

use serde_json::{Map, Value as Json, json};

use super::{Calls, Entry, Tally, Traffic};
use crate::base::units;
use crate::base::wording::{commas, count, inert, list};
use crate::engines::cost::Step;
use crate::engines::distributed::dtensor::{annotated, written};
use crate::features::cost::report::{Costed, fields, put, scope_name, shape_of, short_path};
use crate::infer::Site;
use crate::ir::OrderedMap;
use crate::ir::meta::Value;
use crate::output::table::table;

fn type_of(value: &Value) -> String {
    match value {
        Value::Tensor(tensor) => shape_of(tensor),
        Value::Tuple(items) => format!("({})", commas(&items.iter().map(type_of).collect::<Vec<_>>())),
        other => other.to_string(),
    }
}

/// A node's type, with its placements if it is a DTensor.
fn placed_type(site: Site<'_>) -> String {
    let own = type_of(site.value());
    written(annotated(site).node()).map_or(own.clone(), |placements| format!("DTensor({own}, {placements})"))
}

/// The types of the tensors that a call reads, and of its result.
fn types(entry: &Entry<'_>, step: &Step<'_>) -> (Vec<String>, String) {
    if let Entry::Implied(_, collective, result) = entry {
        return (collective.inputs.iter().flatten().map(ToString::to_string).collect(), result.to_string());
    }
    let operands =
        step.site.node().operands().into_iter().map(|id| Site::new(step.site.graph, step.site.inference, id));
    let tensors = operands.filter(|operand| matches!(operand.value(), Value::Tensor(_) | Value::Tuple(_)));
    (tensors.map(placed_type).collect(), placed_type(step.site))
}

fn signature(entry: &Entry<'_>, step: &Step<'_>) -> String {
    let (inputs, output) = types(entry, step);
    let rounds = if step.rounds.is(1) { String::new() } else { format!("  {} times", step.rounds) };
    format!("{}{}-> {output}{rounds}", inputs.join(", "), if inputs.is_empty() { "" } else { " " })
}

pub(crate) fn text(calls: &Calls<'_>) -> String {
    let line = |(depth, entry): &(usize, Entry<'_>)| {
        let text = match entry {
            Entry::Heading(line) if calls.by_line => short_path(line),
            Entry::Heading(path) => path.clone(),
            Entry::Operator(step) => format!("{}  {}", step.site.callee(), signature(entry, step)),
            Entry::Collective(step, collective) | Entry::Implied(step, collective, _) => {
                let reduction = collective.reduction.iter().map(|reduction| format!("{reduction}, "));
                let source = collective.source.map(|source| format!("from {source}, "));
                let splits = collective
                    .splits
                    .iter()
                    .map(|[sent, received]| format!("sends {}, receives {}, ", list(sent), list(received)));
                let peers = collective.transfers.iter().filter_map(|transfer| {
                    Some(format!("{} {}, ", if transfer.sends { "to" } else { "from" }, transfer.peer?))
                });
                let details: String = reduction.chain(source).chain(splits).chain(peers).collect();
                let (group, bytes) = (collective.group_label(), units::bytes(collective.bytes()));
                format!("{}  {}  {details}group {group}, {bytes}", collective.kind, signature(entry, step))
            }
        };
        format!("{}{}\n", "  ".repeat(*depth), inert(&text))
    };
    let tables = traffic_tables(&calls.traffic, usize::MAX).into_iter().map(|table| format!("\n{table}"));
    calls.entries.iter().map(line).chain(tables).collect()
}

/// "3 collectives, 1.50 KiB"
pub(crate) fn tally_text(tally: Tally) -> String {
    format!("{}, {}", count(tally.count, "collective"), units::bytes(tally.bytes))
}

/// By kind, by group and by scope, each with at most `top` rows.
pub(crate) fn traffic_tables(traffic: &Traffic, top: usize) -> Vec<String> {
    let place = |name: &str| match name {
        "" if traffic.scopes_are_lines => "(no line)".into(),
        line if traffic.scopes_are_lines => short_path(line),
        path => scope_name(path),
    };
    let list = |heading, tallies: &OrderedMap<String, Tally>, name: &dyn Fn(&str) -> String| {
        let mut rows: Vec<(&String, &Tally)> = tallies.iter().collect();
        if rows.len() > top {
            rows.sort_by_key(|(_, tally)| std::cmp::Reverse(crate::engines::cost::magnitude(tally.bytes)));
        }
        let row = |(key, tally): (&String, &Tally)| [name(key), tally.count.to_string(), units::bytes(tally.bytes)];
        table([heading, ">count", ">bytes"], rows.into_iter().take(top).map(row))
    };
    if traffic.by_kind.is_empty() || top == 0 {
        return Vec::new();
    }
    vec![
        list("collective", &traffic.by_kind, &str::to_owned),
        list("group", &traffic.by_group, &str::to_owned),
        list(if traffic.scopes_are_lines { "source line" } else { "scope" }, &traffic.by_scope, &place),
    ]
}

pub(crate) fn traffic_json(traffic: &Traffic) -> Json {
    let tally = |tally: &Tally| {
        let mut object = Map::new();
        put(&mut object, "count", tally.count);
        put(&mut object, "bytes", tally.bytes);
        object
    };
    let by = |tallies: &OrderedMap<String, Tally>| {
        tallies.iter().map(|(key, own)| (key.clone(), Json::from(tally(own)))).collect::<Json>()
    };
    let mut object = tally(&traffic.total);
    object.extend(fields([
        ("by_kind", by(&traffic.by_kind)),
        ("by_group", by(&traffic.by_group)),
        ("by_scope", by(&traffic.by_scope)),
        ("scopes_are_source_lines", traffic.scopes_are_lines.into()),
    ]));
    object.into()
}

pub(crate) fn json(costed: Costed<'_>, calls: &Calls<'_>) -> Json {
    let call = |kind: &str, entry: &Entry<'_>, step: &Step<'_>| {
        let (inputs, output) = types(entry, step);
        let mut object = fields([("type", kind.into())]);
        object.extend(costed.node_json(step.site, step.phase));
        object.extend(fields([("inputs", inputs.into()), ("output", output.into())]));
        put(&mut object, "times", step.rounds);
        object
    };
    // The entries that are still open, each with the children that it has so far.
    let mut open: Vec<(Map<String, Json>, Vec<Json>)> = vec![Default::default()];
    let close = |open: &mut Vec<(Map<String, Json>, Vec<Json>)>, depth: usize| {
        while open.len() > depth + 1
            && let Some((mut object, children)) = open.pop()
            && let Some((_, siblings)) = open.last_mut()
        {
            object.extend((!children.is_empty()).then(|| ("children".into(), children.into())));
            siblings.push(object.into());
        }
    };
    for (depth, entry) in &calls.entries {
        let object = match entry {
            Entry::Heading(name) => fields([
                ("type", if calls.by_line { "source" } else { "module" }.into()),
                ("name", name.as_str().into()),
            ]),
            Entry::Operator(step) => call("operator", entry, step),
            Entry::Collective(step, collective) | Entry::Implied(step, collective, _) => {
                let mut object = call("collective", entry, step);
                let sizes = |sizes: &[crate::ir::sym::Dim]| {
                    sizes.iter().map(|size| size.as_int().map_or(size.to_string().into(), Json::from)).collect::<Json>()
                };
                object.extend(fields([
                    ("kind", collective.kind.into()),
                    ("group", json!(collective.group.as_deref())),
                    ("group_size", json!(collective.group_size)),
                    ("reduction", json!(collective.reduction.as_deref())),
                    ("dtype", json!(collective.inputs.iter().flatten().next().map(|input| input.dtype.to_string()))),
                ]));
                let splits = collective
                    .splits
                    .iter()
                    .flat_map(|splits| ["input_split_sizes", "output_split_sizes"].into_iter().zip(splits));
                object.extend(splits.map(|(name, splits)| (name.into(), sizes(splits))));
                put(&mut object, "bytes", collective.bytes());
                object
            }
        };
        close(&mut open, *depth);
        open.push((object, Vec::new()));
    }
    close(&mut open, 0);
    json!({
        "calls": open.pop().map(|(_, children)| children),
        "derived_scopes": calls.has_derived_scopes,
        "collectives": traffic_json(&calls.traffic),
    })
}
