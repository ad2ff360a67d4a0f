//! What a comparison of two subjects found, as the library gives it.

use std::fmt;

use super::report::witness;
use super::sampling::Sample;
use super::{Speedup, Subject};
use crate::base::wording::inert;
use crate::engines::equivalence::pairing::Version;
use crate::engines::equivalence::{EdgeKind, Findings, Grade, Mismatch, Place, bare};
use crate::engines::eval::{Data, NamedData, unravel};
use crate::features::count::Unmet;
use crate::features::same::{Comparison, Element, Rule, Verdict, Worst};
use crate::infer::{Typed, infer};
use crate::ir::{NodeId, print};

/// What a comparison of two subjects found. It is displayed as a line for each difference.
#[derive(Clone, Debug, Default)]
#[must_use]
#[non_exhaustive]
pub struct Equivalence {
    /// How far the two are known to compute the same.
    pub verdict: Grade,
    /// How they behave differently although they compute the same.
    pub edges: Vec<Edge>,
    /// Of each result and each input that is written to. If the inputs do not agree, it is of those.
    pub comparison: Comparison,
    /// How often B ran whole. A proof needs no run.
    pub runs: usize,
    /// The inputs of the last of those runs, under A's names. It is the first that differed.
    pub inputs: NamedData,
    /// Where a difference begins, or the first change that could not be judged.
    pub parting: Option<Parting>,
    /// The counts of B that are not as expected.
    pub unmet: Vec<Unmet>,
    /// How much faster B is, if that was asked.
    pub speedup: Option<Speedup>,
    /// What the verdict assumes, and what was not examined.
    pub notes: Vec<String>,
    pub(crate) findings: Findings,
    /// The parting's nodes.
    pub(crate) places: Option<[Place; 2]>,
}

/// A way in which B behaves unlike A on unusual inputs, or to a caller that looks beyond the values.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Edge {
    /// What is different.
    pub kind: EdgeKind,
    /// How it shows, in a sentence.
    pub message: String,
    /// The node of A, or the call of the subgraph that has it.
    pub a: NodeId,
    /// That of B.
    pub b: NodeId,
    /// Whether B's is in its backward graph.
    pub in_backward: bool,
}

/// The first pair of nodes that stand for one value, and do not have it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Parting {
    /// The node of A.
    pub a: NodeId,
    /// The node of B.
    pub b: NodeId,
    /// The names of the graphs or subgraphs that they are in, A's first.
    pub graphs: [String; 2],
    /// Whether they are in the backward graphs.
    pub in_backward: bool,
    /// How the changed nodes' values differ when they run alone.
    pub verdict: Verdict,
    /// If the nodes call subgraphs, as a `cond` does: where those part.
    pub inner: Option<Box<Parting>>,
    pub(crate) stages: [usize; 2],
}

impl Equivalence {
    pub(super) fn of_unpaired(verdicts: Vec<Verdict>) -> Equivalence {
        Equivalence {
            verdict: Grade::Differs,
            comparison: Comparison { verdicts },
            ..Equivalence::default()
        }
    }

    pub(crate) fn of(findings: Findings, versions: [Version<'_>; 2]) -> Equivalence {
        let edges = findings.edges.iter().map(|edge| Edge {
            kind: edge.kind,
            message: witness::edge_message(edge),
            a: edge.at[0].outermost(),
            b: edge.at[1].outermost(),
            in_backward: edge.at[1].stage > 0,
        });
        let mut found = Equivalence {
            verdict: findings.grade,
            edges: edges.collect(),
            comparison: Comparison {
                verdicts: verdicts(&findings),
            },
            runs: findings.runs,
            inputs: findings
                .witness
                .as_ref()
                .map(|it| it.inputs.clone())
                .unwrap_or_default(),
            notes: findings.notes.clone(),
            ..Equivalence::default()
        };
        if let Some(change) = findings.parting() {
            let alone = change.witness.as_ref().and_then(|it| it.mismatches.first());
            found.part_at(
                change.parting.clone(),
                alone.map(|it| verdict_of("", it)),
                versions,
            );
        }
        Equivalence { findings, ..found }
    }

    /// Without a verdict, the nodes' types stand for it.
    fn part_at(
        &mut self,
        places: [Place; 2],
        verdict: Option<Verdict>,
        versions: [Version<'_>; 2],
    ) {
        let stages = [0, 1].map(|side| versions[side].stage(places[side].stage));
        let types = [0, 1].map(|side| {
            bare(
                places[side]
                    .graph(stages[side])
                    .inference
                    .value(places[side].node),
            )
        });
        let verdict = verdict.unwrap_or_else(|| Verdict::new("", Rule::Unknown, false, types));
        self.parting = Some(Parting::new(&places, stages, 0, verdict));
        self.places = Some(places);
    }

    /// Whole runs are held to the user's tolerance, which may be stricter than rounding, or let dtypes differ.
    pub(super) fn add_sample(&mut self, sample: Sample, versions: [Version<'_>; 2]) {
        let changes = &self.findings.changes;
        if !sample.comparison.is_same() {
            let first = changes
                .iter()
                .find(|it| it.grade != Grade::Proved)
                .or(changes.first());
            match (sample.parting, first.filter(|_| self.parting.is_none())) {
                (Some((place, verdict)), _) => {
                    self.part_at([place.clone(), place], Some(verdict), versions)
                }
                (None, Some(change)) => self.part_at(change.parting.clone(), None, versions),
                (None, None) => {}
            }
            self.verdict = Grade::Differs;
        } else if self.verdict == Grade::Differs && changes.iter().all(|it| it.obstacle.is_none()) {
            (self.verdict, self.parting, self.places) = (Grade::Tested, None, None);
        }
        if self.verdict != Grade::Unknown {
            self.comparison = sample.comparison;
        }
        (self.runs, self.inputs) = (self.runs + sample.runs, sample.inputs);
        self.notes.extend(sample.notes);
    }

    /// Why the verdict is `Unknown`, in a clause.
    pub(crate) fn doubt(&self) -> Option<String> {
        (self.verdict == Grade::Unknown).then(|| witness::doubt(&self.findings))
    }
}

/// One for each result.
fn verdicts(findings: &Findings) -> Vec<Verdict> {
    let rule = if findings.grade == Grade::Unknown {
        Rule::Unknown
    } else {
        Rule::Close
    };
    let verdict = |(name, types): &(String, [String; 2])| {
        Verdict::new(name, rule, rule == Rule::Close, types.clone())
    };
    let mut verdicts = Vec::from_iter(findings.results.iter().map(verdict));
    for mismatch in findings.witness.iter().flat_map(|it| &it.mismatches) {
        verdicts[mismatch.result] = verdict_of(&findings.results[mismatch.result].0, mismatch);
    }
    for &result in &findings.retyped {
        let (name, types) = &findings.results[result];
        let [ours, theirs] = types
            .each_ref()
            .map(|it| it.find('[').map(|start| &it[start..]));
        let rule = match ours.zip(theirs) {
            Some((ours, theirs)) if ours == theirs => Rule::Dtype,
            Some(_) => Rule::Shape,
            None => Rule::Structure,
        };
        verdicts[result] = Verdict::new(name, rule, false, types.clone());
    }
    verdicts
}

pub(super) fn verdict_of(name: &str, mismatch: &Mismatch) -> Verdict {
    let [ours, theirs] = mismatch
        .values
        .each_ref()
        .map(|it| it.as_ref().ok().and_then(Data::to_tensor));
    let types = [&ours, &theirs].map(|it| {
        it.as_ref()
            .map_or("no tensor".into(), |it| bare(&it.ty().into()))
    });
    let Some(((ours, theirs), place)) = ours.zip(theirs).zip(mismatch.element) else {
        return Verdict::new(name, Rule::Shape, false, types);
    };
    let rule = if ours.dtype().is_integral() {
        Rule::Equal
    } else {
        Rule::Close
    };
    let [reference, result] = [&ours, &theirs].map(|it| Element::all(it)[place]);
    let index = unravel(place, ours.shape());
    Verdict {
        elements: ours.numel(),
        differing: mismatch.differing,
        worst: Some(Worst {
            index,
            reference,
            result,
        }),
        ..Verdict::new(name, rule, false, types)
    }
}

impl Parting {
    fn new(places: &[Place; 2], graphs: [Typed<'_>; 2], depth: usize, verdict: Verdict) -> Parting {
        let calls = places.each_ref().map(|place| place.calls.get(depth));
        let node = |side: usize| calls[side].map_or(places[side].node, |&(call, _)| call);
        let within = |side: usize| graphs[side].subgraph(&calls[side]?.1);
        let inner = within(0).zip(within(1));
        Parting {
            a: node(0),
            b: node(1),
            graphs: graphs.map(|typed| typed.graph.name().into()),
            in_backward: places[1].stage > 0,
            inner: inner
                .map(|inner| Parting::new(places, inner.into(), depth + 1, verdict.clone()).into()),
            verdict,
            stages: places.each_ref().map(|place| place.stage),
        }
    }

    /// Each side's node as it is printed.
    pub(super) fn lines(&self, subjects: [&Subject<'_>; 2]) -> [String; 2] {
        [(0, "A", self.a), (1, "B", self.b)].map(|(side, label, node)| {
            let graph = subjects[side]
                .graphs()
                .nth(self.stages[side])
                .unwrap_or(subjects[side].forward);
            format!(
                "  {label}: {}\n",
                inert(&print::line(graph, &infer(graph), node).to_string())
            )
        })
    }
}

impl fmt::Display for Equivalence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.doubt() {
            Some(doubt) => writeln!(f, "unknown: {doubt}")?,
            None => self.comparison.fmt(f)?,
        }
        for edge in &self.edges {
            writeln!(f, "edge [{}]: {}", edge.kind.name(), edge.message)?;
        }
        self.unmet
            .iter()
            .try_for_each(|unmet| writeln!(f, "{unmet}"))
    }
}
