//! Compares the two graphs that lifting leaves.

use super::dealing::{Input, ask};
use super::faults::{Fault, borders, diagnose};
use super::joined::Joined;
use super::lift::Lifter;

use super::placement::Placement;
use super::results::Compared;
use super::trial::tried;
use super::{At, Placements, Stop};
use crate::base::wording::{clip, commas};
use crate::engines::equivalence::{Findings, Grade, Study};
use crate::ir::NodeId;

#[derive(Default)]
pub(crate) struct Outcome {
    /// Of the single graph and the one that the ranks make. Its results are those that are not one and the same node.
    pub(crate) findings: Findings,
    /// Of each input and then each result: its name, its placements, and whether the user gave them.
    pub(crate) placements: Vec<(String, Placements, bool)>,
    pub(crate) results: usize,
    /// The names of the results that differ.
    pub(crate) differing: Vec<String>,
    /// The likely cause, unless the verdict passes.
    pub(crate) fault: Option<Fault>,
    /// Where the graphs part: in the single one, and on a rank.
    pub(crate) parting: [Option<At>; 2],
    /// Why the verdict is unknown, unless the findings say.
    pub(crate) doubt: Option<String>,
}

/// Two nodes of the whole graph that have to be equal.
pub(super) struct Pair<'p> {
    pub(super) result: &'p Compared,
    /// The ranks' value in the joined graph.
    pub(super) copy: NodeId,
    /// Which of the result's copies it is, if they are not all one.
    number: Option<usize>,
    pub(super) nodes: [NodeId; 2],
}

pub(super) fn decide(
    study: &Study<'_>,
    mut joined: Joined,
    inputs: &[Input],
    results: Vec<Compared>,
) -> Result<Outcome, Stop> {
    let stated = inputs
        .iter()
        .map(|it| (it.name.to_string(), it.placements.clone(), it.is_stated));
    let mut outcome = Outcome {
        placements: stated
            .chain(
                results
                    .iter()
                    .map(|it| (it.name.clone(), it.placements.clone(), it.is_stated)),
            )
            .collect(),
        results: results.len(),
        ..Outcome::default()
    };
    if let Some((result, why)) = results
        .iter()
        .find_map(|it| Some((it, it.values.as_ref().err()?)))
    {
        outcome.differing = results
            .iter()
            .filter(|it| it.values.is_err())
            .map(|it| it.name.clone())
            .collect();
        (outcome.findings.grade, outcome.parting) = (Grade::Differs, result.ends.clone());
        outcome.fault = Some(Fault {
            message: why.clone(),
            places: result.ends.iter().flatten().cloned().collect(),
            is_doubtful: false,
        });
        return Ok(outcome);
    }
    let values = results.iter().filter_map(|it| it.values.as_ref().ok());
    let mut roots = Vec::from_iter(
        values
            .flat_map(|(whole, copies)| [whole].into_iter().chain(copies))
            .copied(),
    );
    roots.extend(inputs.iter().map(|input| input.node));
    roots.extend(
        joined
            .draws
            .keys()
            .filter(|&&id| joined.origin(id).is_some_and(|at| at.rank.is_none())),
    );
    let needed = joined.tape.needed(roots);
    refuse_unprinted(&joined, &needed)?;
    let mut lifter = Lifter::of(&mut joined, &needed)
        .ok_or_else(|| Stop::Unknown(None, "the graphs have no tensors".into()))?;
    if let Some(draw) = lifter.stray_draw {
        let why = "a rank draws random numbers that are no part of one of the single graph's draws";
        return Err(Stop::Unknown(
            lifter.joined.origin(draw).cloned(),
            why.into(),
        ));
    }
    let pairs = pairs(&mut lifter, &results);
    let partial = left_partial(&lifter, &pairs);
    if partial.iter().any(|it| it.is_dtensor) {
        let flags = as_partial(partial.into_iter().filter(|it| it.is_dtensor));
        let why = format!(
            "the ranks return partial sums as DTensors, and the dumps do not show whether those know it; add {flags}, or give the placements that they have"
        );
        return Err(Stop::Invalid(None, why));
    }
    outcome.findings.grade = Grade::Proved;
    if !pairs.is_empty() {
        outcome.study(study, &lifter, &pairs)?;
    }
    let notes = &mut outcome.findings.notes;
    if !partial.is_empty() && !outcome.findings.grade.passes() {
        notes.push(format!(
            "if the ranks are meant to return partial sums, add {}",
            as_partial(partial)
        ));
    }
    notes.extend(assumptions(&lifter, results.is_empty()));
    Ok(outcome)
}

fn refuse_unprinted(joined: &Joined, needed: &[NodeId]) -> Result<(), Stop> {
    let unprinted = Vec::from_iter(
        needed
            .iter()
            .filter_map(|id| Some((*id, joined.unprinted.get(id)?))),
    );
    let Some(&(first, name)) = unprinted.first() else {
        return Ok(());
    };
    let names = commas(&std::collections::BTreeSet::from_iter(
        unprinted.iter().map(|it| it.1),
    ))
    .to_string();
    let why = format!(
        "the dumps do not print the value of {}; give a number, as in --constant '{name}=0', or a placement if every graph has that tensor",
        clip(&names, 200)
    );
    Err(Stop::Unknown(joined.origin(first).cloned(), why))
}

/// Those that are not one node already, each once.
fn pairs<'p>(lifter: &mut Lifter<'_>, results: &'p [Compared]) -> Vec<Pair<'p>> {
    let mut pairs = Vec::<Pair<'_>>::new();
    for (result, (whole, copies)) in results
        .iter()
        .filter_map(|it| Some((it, it.values.as_ref().ok()?)))
    {
        let first = pairs.len();
        let (ours, all) = (
            lifter.result_of(*whole),
            Vec::from_iter(copies.iter().map(|&copy| lifter.result_of(copy))),
        );
        let are_unlike = all.iter().any(|&node| node != all[0]);
        for (number, &copy) in copies.iter().enumerate() {
            lifter.note_partial(None, copy);
            let nodes = [ours, all[number]];
            if nodes[0] != nodes[1] && pairs[first..].iter().all(|known| known.nodes != nodes) {
                pairs.push(Pair {
                    result,
                    copy,
                    number: are_unlike.then_some(number),
                    nodes,
                });
            }
        }
    }
    pairs
}

/// The results that are partial, of those whose placements were only inferred.
fn left_partial<'p>(lifter: &Lifter<'_>, pairs: &[Pair<'p>]) -> Vec<&'p Compared> {
    let partial = pairs
        .iter()
        .filter(|it| !it.result.is_stated && lifter.is_partial_sum(it.copy));
    let mut results = Vec::from_iter(partial.map(|it| it.result));
    results.dedup_by_key(|it| &it.name);
    results
}

/// The flags that make these results partial. On a mesh, that is in the last dimension in which they are replicas.
fn as_partial<'c>(results: impl IntoIterator<Item = &'c Compared>) -> String {
    let flag = |result: &Compared| {
        let mut own = result.placements.clone();
        if let Some(last) = own.0.iter_mut().rfind(|it| **it == Placement::Replicate) {
            *last = Placement::Partial { is_mean: false };
        }
        ask(&result.name, &[own])
    };
    clip(
        &Vec::from_iter(results.into_iter().map(flag)).join(" "),
        600,
    )
    .to_string()
}

impl Outcome {
    fn study(
        &mut self,
        study: &Study<'_>,
        lifter: &Lifter<'_>,
        pairs: &[Pair<'_>],
    ) -> Result<(), Stop> {
        let unfit = || {
            Stop::Unknown(
                None,
                "the ranks do not make one graph whose types fit".into(),
            )
        };
        let (findings, trial, pairs) = tried(study, lifter, pairs).ok_or_else(unfit)?;
        self.findings = findings;
        let name = |pair: &Pair<'_>| match (&pair.result.name, pair.number) {
            (name, Some(rank)) if pair.result.placements.0.len() == 1 => {
                format!("{name} on rank {rank}")
            }
            (name, Some(copy)) => format!("{name} in copy {copy}"),
            (name, None) => name.clone(),
        };
        self.findings.results = pairs
            .iter()
            .map(|it| (name(it), Default::default()))
            .collect();
        self.findings.notes.extend(trial.narrowing());
        if self.findings.grade == Grade::Tested && borders(lifter, pairs).is_some() {
            self.findings.grade = Grade::Unknown;
            self.doubt =
                Some("a mask does not fit a rank's rows, and no run showed what that does".into());
        }
        if self.findings.grade.passes() {
            return Ok(());
        }
        let shown = self
            .findings
            .witness
            .iter()
            .flat_map(|it| &it.mismatches)
            .map(|it| it.result);
        let differing = Vec::from_iter(
            shown
                .chain(self.findings.retyped.iter().copied())
                .map(|place| &pairs[place]),
        );
        self.differing = differing
            .iter()
            .map(|pair| pair.result.name.clone())
            .collect();
        self.differing.dedup();
        let suspects = if differing.is_empty() {
            pairs.iter().collect()
        } else {
            differing
        };
        let origin = |side: usize| {
            let node =
                trial.wholes[side].get(self.findings.parting()?.parting[side].node.index())?;
            let at = lifter.joined.origin(*lifter.sources[side].get(node)?)?;
            (at.rank.is_some() == (side == 1)).then(|| at.clone())
        };
        self.parting = [0, 1].map(|side| origin(side).or(suspects[0].result.ends[side].clone()));
        self.fault = diagnose(lifter, &suspects, self.findings.witness.as_ref());
        self.parting[1] = self
            .fault
            .as_ref()
            .and_then(|it| it.places.first().cloned())
            .or(self.parting[1].take());
        Ok(())
    }
}

fn assumptions(lifter: &Lifter<'_>, is_empty: bool) -> Vec<String> {
    let notes = [
        (
            !lifter.draws.is_empty(),
            "each rank's random numbers, such as dropout masks, are taken to be its part of the single graph's",
        ),
        (
            lifter.assumes_indices,
            "indices into a sharded table are taken to lie between 0 and its size",
        ),
        (is_empty, "no graph returns or mutates a tensor"),
    ];
    notes
        .into_iter()
        .filter(|it| it.0)
        .map(|it| it.1.into())
        .collect()
}
