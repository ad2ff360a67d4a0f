//! Advice on graphs that are valid but wasteful. Start at [`advise`].

mod copies;
mod precision;
mod unused;

use std::cmp::Reverse;

use crate::base::arrange::Arrange;
use crate::base::diag::{Code, Diagnostic};
use crate::base::wording::count;
use crate::config::Config;
use crate::engines::binding::restated;
use crate::engines::cost::{Cost, Step, cost, magnitude};
use crate::infer::{Inference, Site};
use crate::ir::meta::DType;
use crate::ir::sym::Dim;
use crate::ir::units;
use crate::ir::{Graph, OrderedMap};

/// Less than this many bytes or FLOPs are not worth a word.
const LEAST_STAKE: i64 = 1024;
/// For ranking: about how many FLOPs an accelerator does while it moves one byte.
const FLOPS_A_BYTE: i64 = 100;

/// One graph, or one subgraph, as the advisers see it.
struct Subject<'a> {
    graph: &'a Graph,
    inference: &'a Inference,
    /// Its own steps.
    steps: Vec<&'a Step<'a>>,
    /// What the top-level graph mostly multiplies in.
    usual_dtype: Option<DType>,
    is_top_level: bool,
}

#[derive(Clone, Copy)]
enum Stake {
    Bytes(Dim),
    Flops(Dim),
}

struct Remark<'a> {
    site: Site<'a>,
    stake: Stake,
    message: String,
    label: String,
}

type Adviser = for<'a> fn(&Subject<'a>) -> Vec<Remark<'a>>;

const ADVISERS: [(Code, Adviser); 8] = [
    (Code::DoublePrecision, precision::doubles),
    (Code::FullPrecisionProduct, precision::products),
    (Code::CastRoundTrip, precision::round_trips),
    (Code::DeviceCopy, copies::between_devices),
    (Code::HostSync, copies::synchronisations),
    (Code::NeedlessCopy, copies::needless),
    (Code::DeadNode, unused::dead_nodes),
    (Code::UnusedInput, unused::inputs),
];

/// The advice on a top-level graph that `config` asks for, with the most at stake first.
pub(crate) fn advise(graph: &Graph, inference: &Inference, config: &Config) -> Vec<Diagnostic> {
    let advisers = || ADVISERS.iter().filter(|(code, _)| config.reports(*code));
    let is_whole = || {
        graph.output().is_some()
            && !graph.printing.is_elided
            && graph
                .nodes()
                .all(|(id, _)| inference.status(id) != crate::infer::Status::Rejected)
    };
    if advisers().next().is_none() || !is_whole() {
        return Vec::new();
    }
    let lowered = crate::infer::typed::lowering::Lowered::new(graph, inference, config);
    let (graph, inference) = lowered.get();
    let cost = cost(graph, inference);
    let subjects = Subject::all(graph, inference, &cost);
    // A line of the model that runs in every layer is one thing to mend.
    let mut lines: OrderedMap<_, Vec<Remark<'_>>> = OrderedMap::default();
    for &(code, adviser) in advisers() {
        for remark in subjects.iter().flat_map(adviser) {
            let place = remark.site.traced_from();
            let alone = (place.is_none() && code != Code::UnusedInput).then(|| remark.site.key());
            lines.entry((code, place, alone)).or_default().push(remark);
        }
    }
    let mut findings: Vec<(i64, Diagnostic)> = lines
        .into_iter()
        .filter_map(|((code, ..), remarks)| finding(code, remarks))
        .collect();
    findings.arrange_by(|(weight, finding)| (Reverse(*weight), finding.span()));
    // Findings are shown in the order of the text, so each says where it ranks.
    let total = findings.len();
    let ranked = |(rank, (_, finding)): (usize, (i64, Diagnostic))| match total {
        1 => finding,
        _ => restated(
            &finding,
            format!("#{rank} of {total}: {}", finding.message()),
        ),
    };
    (1..).zip(findings).map(ranked).collect()
}

/// One finding for remarks of one kind on one line, and its weight.
fn finding(code: Code, remarks: Vec<Remark<'_>>) -> Option<(i64, Diagnostic)> {
    let figure = |remark: &Remark<'_>| match remark.stake {
        Stake::Bytes(figure) | Stake::Flops(figure) => figure,
    };
    let total: Dim = remarks.iter().map(figure).sum();
    let size = if total.is_known() {
        magnitude(total)
    } else {
        0
    };
    let first = remarks
        .iter()
        .min_by_key(|remark| Reverse(magnitude(figure(remark))))?;
    let (stake, weight) = match first.stake {
        _ if !total.is_known() => ("an unknown amount".into(), 0),
        Stake::Bytes(_) => (units::bytes(total), size),
        Stake::Flops(_) => (
            format!("{} FLOPs", units::flops(total)),
            size / FLOPS_A_BYTE,
        ),
    };
    // What these two cost is the wait, however little they move.
    if size < LEAST_STAKE && total.is_known() && !matches!(code, Code::HostSync | Code::DeviceCopy)
    {
        return None;
    }
    let others = if remarks.len() > 1 {
        format!(", with {} like it", count(remarks.len() - 1, "other"))
    } else {
        String::new()
    };
    let finding = Diagnostic::new(
        code,
        format!("{} ({stake} at stake{others})", first.message),
    );
    Some((
        weight,
        first
            .site
            .own(finding.label(first.site.node().span(), &first.label)),
    ))
}

impl<'a> Subject<'a> {
    /// The top-level graph, and each subgraph that it runs. One that runs many times is seen once.
    fn all(graph: &'a Graph, inference: &'a Inference, cost: &'a Cost<'a>) -> Vec<Subject<'a>> {
        let usual_dtype = precision::usual_dtype(cost);
        let new = |own: &'a Graph, inference| Subject {
            graph: own,
            inference,
            steps: Vec::new(),
            usual_dtype,
            is_top_level: std::ptr::eq(own, graph),
        };
        let mut subjects: OrderedMap<usize, Subject<'a>> = OrderedMap::default();
        subjects.insert(std::ptr::from_ref(graph).addr(), new(graph, inference));
        let mut seen = rustc_hash::FxHashSet::default();
        for step in cost.steps() {
            let subject = subjects
                .entry(step.site.key().0)
                .or_insert_with(|| new(step.site.graph, step.site.inference));
            if seen.insert(step.site.key()) {
                subject.steps.push(step);
            }
        }
        subjects.into_values().collect()
    }
}
