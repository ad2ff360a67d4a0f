//! The tree of calls and the collectives' totals, as text or as JSON.

use serde::Serialize;

use super::{Calls, Entry};
use crate::base::wording::{commas, inert, list};
use crate::engines::cost::Step;
use crate::engines::cost::exchanges::Exchange;
use crate::engines::distributed::dtensor::{annotated, written};
use crate::infer::Site;
use crate::ir::meta::Value;
use crate::ir::units;
use crate::ir::units::Size;
use crate::output::costed::{Costed, NodeReport};
use crate::output::figures::{Figure, Figures, shape_of, short_path};
use crate::output::traffic::{TrafficReport, traffic_tables};

fn type_of(value: &Value) -> String {
    match value {
        Value::Tensor(tensor) => shape_of(tensor),
        Value::Tuple(items) => format!(
            "({})",
            commas(&items.iter().map(type_of).collect::<Vec<_>>())
        ),
        other => other.to_string(),
    }
}

/// A node's type, with its placements if it is a DTensor.
fn placed_type(site: Site<'_>) -> String {
    let own = type_of(site.value());
    written(annotated(site).node()).map_or(own.clone(), |placements| {
        format!("DTensor({own}, {placements})")
    })
}

/// The types of the tensors that a call reads, and of its result.
fn types(entry: &Entry<'_>, step: &Step<'_>) -> (Vec<String>, String) {
    if let Entry::Collective(
        _,
        Exchange {
            collective,
            implied: Some(result),
            ..
        },
    ) = entry
    {
        return (
            collective
                .inputs
                .iter()
                .flatten()
                .map(ToString::to_string)
                .collect(),
            result.to_string(),
        );
    }
    let operands = step
        .site
        .node()
        .operands()
        .into_iter()
        .map(|id| Site::new(step.site.graph, step.site.inference, id));
    let tensors =
        operands.filter(|operand| matches!(operand.value(), Value::Tensor(_) | Value::Tuple(_)));
    (tensors.map(placed_type).collect(), placed_type(step.site))
}

fn signature(entry: &Entry<'_>, step: &Step<'_>) -> String {
    let (inputs, output) = types(entry, step);
    let rounds = if step.rounds.is(1) {
        String::new()
    } else {
        format!("  {} times", step.rounds)
    };
    format!(
        "{}{}-> {output}{rounds}",
        inputs.join(", "),
        if inputs.is_empty() { "" } else { " " }
    )
}

pub(crate) fn text(calls: &Calls<'_>) -> String {
    let line = |(depth, entry): &(usize, Entry<'_>)| {
        let text = match entry {
            Entry::Heading(line) if calls.by_line => short_path(line),
            Entry::Heading(path) => path.clone(),
            Entry::Operator(step) => format!("{}  {}", step.site.callee(), signature(entry, step)),
            Entry::Collective(step, exchange) => {
                format!(
                    "{}  {}  {}",
                    exchange.collective.name(),
                    signature(entry, step),
                    details(exchange)
                )
            }
        };
        format!("{}{}\n", "  ".repeat(*depth), inert(&text))
    };
    let tables = traffic_tables(&calls.traffic, usize::MAX)
        .into_iter()
        .map(|table| format!("\n{table}"));
    calls.entries.iter().map(line).chain(tables).collect()
}

/// "sum, group 0, 320 B in, 480 B sent". The bytes of the inputs are left out where just those are sent.
fn details(
    Exchange {
        collective, sent, ..
    }: &Exchange,
) -> String {
    let mut parts: Vec<String> = collective
        .reduction
        .iter()
        .map(ToString::to_string)
        .collect();
    parts.extend(
        collective
            .source
            .map(|source| format!("{} {source}", collective.root_word())),
    );
    parts.extend(
        collective
            .splits
            .iter()
            .map(|[sent, received]| format!("sends {}, receives {}", list(sent), list(received))),
    );
    let peers = collective.transfers.iter();
    parts.extend(peers.filter_map(|own| {
        Some(format!(
            "{} {}",
            if own.sends { "to" } else { "from" },
            own.peer?
        ))
    }));
    parts.push(format!("group {}", collective.group_label()));
    let inputs = units::bytes(collective.bytes());
    parts.push(match *sent {
        sent if sent == collective.bytes() => inputs,
        sent if sent.is_known() => format!("{inputs} in, {} sent", units::bytes(sent)),
        _ => format!("{inputs} in"),
    });
    parts.join(", ")
}

#[derive(Serialize)]
#[serde(untagged)]
pub(crate) enum GraphReport {
    Listed {
        calls: Vec<EntryReport>,
        derived_scopes: bool,
        collectives: Box<TrafficReport>,
    },
    /// The plan does not fit the graph.
    Refused { error: String },
}

#[derive(Serialize)]
pub(crate) struct EntryReport {
    #[serde(flatten)]
    content: EntryContent,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    children: Vec<EntryReport>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "lowercase")]
enum EntryContent {
    Source { name: String },
    Module { name: String },
    Operator(Box<CallReport>),
    Collective(Box<CollectiveReport>),
}

#[derive(Serialize)]
struct CallReport {
    #[serde(flatten)]
    node: NodeReport,
    inputs: Vec<String>,
    output: String,
    #[serde(flatten)]
    times: Figure,
}

#[derive(Serialize)]
struct CollectiveReport {
    #[serde(flatten)]
    call: CallReport,
    kind: &'static str,
    group: Option<String>,
    group_size: Option<i64>,
    reduction: Option<String>,
    dtype: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    input_split_sizes: Option<Vec<Size>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    output_split_sizes: Option<Vec<Size>>,
    #[serde(flatten)]
    bytes: Figures,
}

impl GraphReport {
    pub(crate) fn new(costed: Costed<'_>, calls: &Calls<'_>) -> GraphReport {
        // Going backwards, an entry's children are what has gathered one level below it.
        let mut levels: Vec<Vec<EntryReport>> = Vec::new();
        let in_order =
            |level: Option<Vec<EntryReport>>| level.into_iter().flatten().rev().collect();
        for (depth, entry) in calls.entries.iter().rev() {
            levels.resize_with(depth + 2, Vec::new);
            let children = in_order(levels.pop());
            levels[*depth].push(EntryReport {
                content: EntryContent::new(costed, entry, calls.by_line),
                children,
            });
        }
        GraphReport::Listed {
            calls: in_order(levels.pop()),
            derived_scopes: calls.has_derived_scopes,
            collectives: TrafficReport::new(&calls.traffic).into(),
        }
    }
}

impl EntryContent {
    fn new(costed: Costed<'_>, entry: &Entry<'_>, by_line: bool) -> EntryContent {
        let call = |step: &Step<'_>| {
            let (inputs, output) = types(entry, step);
            CallReport {
                node: costed.node(step.site, step.phase),
                inputs,
                output,
                times: Figure("times", step.rounds),
            }
        };
        match entry {
            Entry::Heading(name) if by_line => EntryContent::Source { name: name.clone() },
            Entry::Heading(name) => EntryContent::Module { name: name.clone() },
            Entry::Operator(step) => EntryContent::Operator(call(step).into()),
            Entry::Collective(
                step,
                Exchange {
                    collective, sent, ..
                },
            ) => {
                let splits = |side: usize| {
                    Some(
                        collective.splits.as_ref()?[side]
                            .iter()
                            .map(|&size| size.into())
                            .collect(),
                    )
                };
                EntryContent::Collective(Box::new(CollectiveReport {
                    call: call(step),
                    kind: collective.name(),
                    group: collective.group.as_deref().map(Into::into),
                    group_size: collective.group_size,
                    reduction: collective.reduction.as_deref().map(Into::into),
                    dtype: collective
                        .inputs
                        .iter()
                        .flatten()
                        .next()
                        .map(|input| input.dtype.to_string()),
                    input_split_sizes: splits(0),
                    output_split_sizes: splits(1),
                    bytes: Figures(vec![
                        Figure("bytes", collective.bytes()),
                        Figure("sent_bytes", *sent),
                    ]),
                }))
            }
        }
    }
}
