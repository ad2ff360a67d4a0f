//! What the page shows. `page/types.d.ts` describes the same objects for its scripts.

use rustc_hash::FxHashSet;
use serde::Serialize;

use super::comparison::{Comparison, ComparisonData};
use super::drawing::{Drawer, Drawing};
use super::{Address, Subject, View};
use crate::base::diag::Diagnostic;
use crate::infer::Typed;
use crate::ir::Graph;
use crate::load::backward::takes_tangents;
use crate::load::check::Counts;
use crate::output::nodes::line_of;
use crate::output::summary::summary;

#[derive(Serialize)]
pub(super) struct PageData {
    paths: Vec<String>,
    sides: Vec<&'static str>,
    summary: String,
    graphs: Vec<GraphData>,
    findings: Vec<Finding>,
    comparisons: Vec<ComparisonData>,
}

#[derive(Serialize)]
struct Finding {
    severity: String,
    code: &'static str,
    message: String,
    help: String,
    file: usize,
    line: usize,
    graph: Option<usize>,
    node: Option<usize>,
}

#[derive(Serialize)]
struct GraphData {
    title: String,
    file: usize,
    /// The graph that a subgraph is nested in.
    parent: Option<usize>,
    #[serde(flatten)]
    drawing: Drawing,
}

pub(super) fn page(view: &View<'_>, comparisons: &[Comparison<'_>]) -> PageData {
    let drawn = view.graphs.iter().map(|(nodes, subject)| GraphData {
        title: nodes.typed.graph.name().into(),
        file: 0,
        parent: None,
        drawing: Drawer {
            view,
            subject,
            nodes,
        }
        .draw(),
    });
    let mut graphs = Vec::from_iter(drawn);
    let (mut findings, mut counts) = (Vec::new(), Counts::default());
    for (file, subject) in view.subjects.iter().enumerate() {
        let first = subject.file.checked.selected.unwrap_or(1);
        for (number, (graph, inference)) in (first..).zip(&subject.copies) {
            if let Some(top) = view.number(Typed::new(graph, inference)) {
                graphs[top].title = view.redaction.text(&title(number, graph));
                graphs[top].file = file;
            }
        }
        let placed = view.findings(subject).into_iter();
        findings.extend(placed.map(|(found, at)| finding(view, (file, subject), found, at)));
        counts += subject.file.checked.counts();
    }
    for (parent, (nodes, _)) in view.graphs.iter().enumerate() {
        let number = |inner: &Graph| view.number(nodes.typed.subgraph(inner.name())?);
        for inner in nodes.typed.graph.subgraphs().filter_map(number) {
            (graphs[inner].parent, graphs[inner].file) = (Some(parent), graphs[parent].file);
        }
    }
    let files = FxHashSet::from_iter(view.subjects.iter().map(|own| (own.side, own.file.path)));
    PageData {
        paths: view.subjects.iter().map(|own| view.path(own)).collect(),
        sides: view.subjects.iter().map(|own| own.side).collect(),
        summary: summary(files.len(), 0, counts),
        graphs,
        findings,
        comparisons: comparisons.iter().map(|own| own.data(view)).collect(),
    }
}

/// `#5 inductor_post_grad_graph · backward · frame 0/0 · rank 1`, as far as the dump says.
fn title(number: usize, graph: &Graph) -> String {
    // The other stages have the direction in their names, or only one direction.
    let has_two =
        |stage: &&str| stage.ends_with("post_grad_graph") || stage.starts_with("fx_graph_");
    let direction = graph
        .stage()
        .filter(has_two)
        .map(|_| match takes_tangents(graph) {
            true => "backward".into(),
            false => "forward".into(),
        });
    let parts = [
        Some(format!(
            "#{number} {}",
            graph.stage().unwrap_or(graph.name())
        )),
        direction,
        graph.compile_id().map(|id| format!("frame {id}")),
        graph.rank().map(|rank| format!("rank {rank}")),
    ];
    Vec::from_iter(parts.into_iter().flatten()).join(" · ")
}

fn finding(
    view: &View<'_>,
    (file, subject): (usize, &Subject<'_>),
    finding: &Diagnostic,
    at: Option<Address>,
) -> Finding {
    Finding {
        severity: finding.severity().to_string(),
        code: finding.code().name(),
        message: view.redaction.text(finding.message()),
        help: view.redaction.text(finding.help()),
        file,
        line: line_of(subject.file, finding.span()),
        graph: at.map(|(graph, _)| graph),
        node: at.map(|(_, node)| node),
    }
}
