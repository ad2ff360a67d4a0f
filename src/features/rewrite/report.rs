//! What `fxi rewrite` says of its applications, and of one that it refuses.

use std::collections::BTreeSet;

use serde::Serialize;

use super::{Applied, Refusal, Rewritten};
use crate::base::wording::{clip, commas, grouped, many};
use crate::engines::equivalence::Grade;
use crate::features::equiv::report::witness;
use crate::infer::infer;
use crate::ir::{Graph, NodeId, OrderedMap, print};
use crate::output::File;
use crate::output::nodes::line_of;

/// The most of one line that is shown.
const LONGEST_LINE: usize = 400;

pub(super) fn heading(refusal: &Refusal) -> String {
    let subject = match &refusal.application {
        Some(own) => format!("`{}`, as it is applied at `{}`,", own.rule, own.node),
        None => format!("the whole graph after `{}`", refusal.rule),
    };
    match refusal.found.verdict {
        Grade::Differs if refusal.application.is_some() => format!("{subject} is unsound"),
        Grade::Differs => format!("{subject} computes something else"),
        Grade::Unknown if refusal.found.edges.is_empty() => {
            format!("{subject} could not be judged")
        }
        _ => format!("{subject} has {}", many(refusal.found.edges.len(), "edge")),
    }
}

/// The nodes on both sides, and what shows that they are not the same.
pub(super) fn evidence(refusal: &Refusal) -> String {
    let found = &refusal.found;
    let at = found
        .parting
        .iter()
        .map(|own| [own.a, own.b])
        .chain(found.edges.iter().map(|own| [own.a, own.b]))
        .next();
    let mut lines = Vec::new();
    for (side, graph) in refusal.graphs.iter().enumerate() {
        let shown = match refusal.application {
            Some(_) => graph
                .nodes()
                .filter(|(_, node)| !node.target.is_input())
                .map(|(id, _)| id)
                .collect(),
            None => Vec::from_iter(at.map(|ids| ids[side])),
        };
        lines.extend(code(graph, &shown, ["A", "B"][side]));
    }
    match (&found.findings.witness, found.verdict) {
        (Some(own), _) => {
            let first = found
                .comparison
                .differences()
                .next()
                .map(|verdict| &*verdict.path);
            let place = first
                .filter(|&path| path != "output_0")
                .map_or(String::new(), |path| format!(", in {path}"));
            lines.push(format!(
                "With {}{place}, {}.",
                witness::inputs(own),
                witness::outcome(own)
            ));
        }
        (None, Grade::Unknown) if found.findings.results.is_empty() => {
            lines.extend(found.notes.iter().cloned())
        }
        (None, Grade::Unknown) => lines.extend(found.doubt()),
        (None, _) => lines.extend(found.comparison.differences().map(ToString::to_string)),
    }
    lines.extend(
        found
            .edges
            .iter()
            .map(|edge| format!("edge [{}]: {}", edge.kind.name(), edge.message)),
    );
    lines.iter().map(|line| format!("  {line}\n")).collect()
}

fn code(graph: &Graph, nodes: &[NodeId], label: &str) -> Vec<String> {
    let inference = infer(graph);
    let line = |&id: &NodeId| {
        format!(
            "{label}: {}",
            clip(
                &print::line(graph, &inference, id).to_string(),
                LONGEST_LINE
            )
        )
    };
    nodes.iter().map(line).collect()
}

/// The flags with which the rewrite would go on.
pub(super) fn remedy(refusal: &Refusal) -> Option<String> {
    let kinds = BTreeSet::from_iter(refusal.found.edges.iter().map(|edge| edge.kind.name()));
    match refusal.found.verdict {
        Grade::Differs => None,
        _ if kinds.is_empty() => Some("--accept-unknown".into()),
        _ => Some(format!("--ignore {}", Vec::from_iter(kinds).join(","))),
    }
}

pub(super) fn summary(done: &Rewritten) -> String {
    let mut rules = OrderedMap::<&str, OrderedMap<Grade, usize>>::default();
    for own in &done.applications {
        *rules
            .entry(&own.rule)
            .or_default()
            .entry(own.verdict)
            .or_default() += 1;
    }
    let line = |(rule, verdicts): (&&str, &OrderedMap<Grade, usize>)| {
        let counts = verdicts
            .iter()
            .map(|(verdict, &count)| format!("{} {}", grouped(count), verdict.name()));
        format!("{rule}: {}\n", commas(counts))
    };
    let removed = (done.removed > 0).then(|| {
        format!(
            " and removed {} that were dead or repeated",
            many(done.removed, "node")
        )
    });
    let made = format!(
        "Made {}{}.",
        many(done.applications.len(), "replacement"),
        removed.unwrap_or_default()
    );
    String::from_iter(rules.iter().map(line))
        + &match done.verdict {
            _ if done.applications.is_empty() && done.removed == 0 => "Nothing was changed.".into(),
            Grade::Proved => format!("{made} The new graph is proved to compute the same."),
            Grade::Tested => {
                format!("{made} The new graph has no proof, but was tested to compute the same.")
            }
            _ => format!("{made} It is not known whether the new graph computes the same."),
        }
}

#[derive(Serialize)]
pub(super) struct Json<'a> {
    verdict: Grade,
    graph: Option<String>,
    applications: Vec<AppliedJson<'a>>,
    removed: usize,
    refusal: Option<RefusalJson<'a>>,
}

#[derive(Serialize)]
struct AppliedJson<'a> {
    rule: &'a str,
    node: &'a str,
    line: usize,
    verdict: Grade,
}

#[derive(Serialize)]
struct RefusalJson<'a> {
    rule: &'a str,
    application: Option<AppliedJson<'a>>,
    edges: Vec<&'static str>,
    message: String,
}

fn applied<'a>(own: &'a Applied, file: &File<'_>) -> AppliedJson<'a> {
    AppliedJson {
        rule: &own.rule,
        node: &own.node,
        line: line_of(file, own.span),
        verdict: own.verdict,
    }
}

impl<'a> Json<'a> {
    pub(super) fn of(done: &'a Rewritten, file: &File<'_>) -> Json<'a> {
        Json {
            verdict: done.verdict,
            graph: Some(done.graph.to_string()),
            applications: done
                .applications
                .iter()
                .map(|own| applied(own, file))
                .collect(),
            removed: done.removed,
            refusal: None,
        }
    }

    pub(super) fn of_refusal(refusal: &'a Refusal, file: &File<'_>) -> Json<'a> {
        let own = RefusalJson {
            rule: &refusal.rule,
            application: refusal.application.as_ref().map(|own| applied(own, file)),
            edges: refusal
                .found
                .edges
                .iter()
                .map(|edge| edge.kind.name())
                .collect(),
            message: refusal.to_string(),
        };
        Json {
            verdict: refusal.found.verdict,
            graph: None,
            applications: Vec::new(),
            removed: 0,
            refusal: Some(own),
        }
    }
}
