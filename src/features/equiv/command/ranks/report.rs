//! Whether the ranks compute what the single graph does, and what they do wrong.

use serde::Serialize;

use crate::base::wording::{clip, commas, inert, many};
use crate::engines::equivalence::Grade;
use crate::engines::equivalence::sharding::{At, Outcome};
use crate::features::equiv::equivalence::verdict_of;
use crate::features::equiv::report::{Files, GraphFile, Located, witness};
use crate::features::ranks::graphs::Graphs;
use crate::ir::OrderedMap;

/// Past so many, the results that differ are only counted.
const LISTED: usize = 5;

pub(super) struct Report<'a> {
    pub(super) outcome: &'a Outcome,
    pub(super) graphs: &'a Graphs,
    pub(super) explains: bool,
}

#[derive(Serialize)]
pub(super) struct Fields<'a> {
    verdict: Grade,
    reason: Option<String>,
    /// None are looked for.
    edges: [(); 0],
    runs: usize,
    ranks: usize,
    placements: OrderedMap<&'a str, String>,
    differing: &'a [String],
    fault: Option<FaultFields<'a>>,
    parting: Option<PartingFields>,
    witness: Option<String>,
    notes: &'a [String],
}

#[derive(Serialize)]
struct FaultFields<'a> {
    message: &'a str,
    nodes: Vec<OnRank>,
}

#[derive(Serialize)]
struct PartingFields {
    a: Option<OnRank>,
    b: Option<OnRank>,
}

#[derive(Serialize)]
struct OnRank {
    #[serde(flatten)]
    located: Located,
    rank: Option<usize>,
}

fn locate(graphs: &Graphs, at: &At) -> OnRank {
    let (file, typed) = graphs.home(at);
    let file = GraphFile {
        path: &file.path,
        source: &file.source,
        typed,
    };
    let [located, _] = Files([[file; 2]; 2]).locate(&[at.place.clone(), at.place.clone()]);
    OnRank {
        located,
        rank: at.rank,
    }
}

impl Report<'_> {
    fn reason(&self) -> Option<String> {
        let Outcome {
            findings, doubt, ..
        } = self.outcome;
        (findings.grade == Grade::Unknown)
            .then(|| doubt.clone().unwrap_or_else(|| witness::doubt(findings)))
    }

    /// The results that differ, and the inputs on which they do.
    fn witness(&self) -> Option<String> {
        let findings = &self.outcome.findings;
        let own = findings.witness.as_ref()?;
        let verdicts = own
            .mismatches
            .iter()
            .map(|it| verdict_of(&findings.results[it.result].0, it).to_string());
        let mut lines = Vec::from_iter(verdicts.take(LISTED));
        lines.extend(
            (own.mismatches.len() > LISTED)
                .then(|| format!("and {} more", own.mismatches.len() - LISTED)),
        );
        lines.push(format!(
            "  with {}{}",
            witness::inputs(own),
            if own.is_shrunk {
                ", at smaller sizes"
            } else {
                ""
            }
        ));
        Some(
            lines
                .iter()
                .map(|line| format!("{}\n", inert(line)))
                .collect(),
        )
    }

    pub(super) fn fields(&self) -> Fields<'_> {
        let (outcome, graphs) = (self.outcome, self.graphs);
        let [a, b] = outcome
            .parting
            .each_ref()
            .map(|at| at.as_ref().map(|at| locate(graphs, at)));
        Fields {
            verdict: outcome.findings.grade,
            reason: self.reason(),
            edges: [],
            runs: outcome.findings.runs,
            ranks: graphs.ranks[0].len(),
            placements: outcome
                .placements
                .iter()
                .map(|(name, own, _)| (&**name, own.to_string()))
                .collect(),
            differing: &outcome.differing,
            fault: outcome.fault.as_ref().map(|fault| FaultFields {
                message: &fault.message,
                nodes: fault.places.iter().map(|at| locate(graphs, at)).collect(),
            }),
            parting: (a.is_some() || b.is_some()).then_some(PartingFields { a, b }),
            witness: self.witness(),
            notes: &outcome.findings.notes,
        }
    }

    pub(super) fn text(&self) -> String {
        let outcome = self.outcome;
        let placement = |(name, own, is_stated): &(String, _, bool)| {
            format!(
                "{}: {own}{}\n",
                inert(name),
                if *is_stated { "" } else { " (inferred)" }
            )
        };
        let mut parts = Vec::from_iter(
            self.explains
                .then(|| outcome.placements.iter().map(placement).collect::<String>()),
        );
        let parting = self.graphs.lines(outcome.parting.iter().flatten());
        parts.extend(match (&outcome.fault, outcome.findings.grade) {
            (Some(fault), _) => Some(format!(
                "{}\n{}",
                inert(&fault.message),
                self.graphs.lines(&fault.places)
            )),
            _ if parting.is_empty() => None,
            (None, Grade::Differs) => Some(format!("The graphs part at:\n{parting}")),
            (None, _) => Some(format!("The verdict stops at:\n{parting}")),
        });
        parts.extend(self.witness());
        parts.join("\n")
    }

    pub(super) fn summary(&self) -> String {
        let (outcome, ranks) = (self.outcome, many(self.graphs.ranks[0].len(), "rank"));
        let values = many(outcome.results, "value");
        let unproved = outcome
            .findings
            .changes
            .iter()
            .filter(|it| it.grade != Grade::Proved)
            .count();
        let summary = match outcome.findings.grade {
            Grade::Proved => {
                format!("Proved: the graphs of {ranks} compute the single graph's {values}.")
            }
            Grade::Tested if unproved == 0 => format!(
                "Tested: the graphs of {ranks} compute the single graph's {values}, at one size."
            ),
            Grade::Tested => format!(
                "Tested: no difference in {values} on {ranks}. {} had no proof, and ran on many inputs.",
                many(unproved, "change")
            ),
            Grade::Unknown => format!("Unknown: {}.", self.reason().unwrap_or_default()),
            Grade::Differs => {
                let names = commas(&outcome.differing).to_string();
                format!(
                    "Differs: the ranks and the single graph disagree in {} of {values}: {}.",
                    outcome.differing.len(),
                    clip(&names, 200)
                )
            }
        };
        inert(&summary).into()
    }
}
