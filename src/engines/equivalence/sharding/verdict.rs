//! Compares the two graphs that lifting leaves.

use super::dealing::Input;
use super::faults::{Fault, diagnose};
use super::joined::Joined;
use super::lift::Lifter;
use super::results::Compared;
use super::{At, Placements, Stop};
use crate::base::wording::{clip, commas};
use crate::engines::equivalence::pairing::{Pairing, Version};
use crate::engines::equivalence::{EdgeKind, Findings, Grade, Study};
use crate::infer::{Typed, infer_with};
use crate::ir::{NodeId, Target};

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
    nodes: [NodeId; 2],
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
    outcome.findings.grade = Grade::Proved;
    if !pairs.is_empty() {
        outcome.study(study, &lifter, &pairs)?;
    }
    outcome
        .findings
        .notes
        .extend(assumptions(&lifter, results.is_empty()));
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

impl Outcome {
    fn study(
        &mut self,
        study: &Study<'_>,
        lifter: &Lifter<'_>,
        pairs: &[Pair<'_>],
    ) -> Result<(), Stop> {
        const EDGES: [EdgeKind; 6] = [
            EdgeKind::NonFinite,
            EdgeKind::SignedZero,
            EdgeKind::Precision,
            EdgeKind::Aliasing,
            EdgeKind::Layout,
            EdgeKind::Raises,
        ];
        let mut config = study.config.clone();
        config.ignore.extend(EDGES.map(EdgeKind::code));
        let inputs = lifter
            .whole
            .graph
            .nodes()
            .filter(|(_, node)| node.target == Target::Input);
        let kept = Vec::from_iter(
            inputs
                .map(|(id, _)| id)
                .chain(lifter.draws.values().copied()),
        );
        let graphs = [0, 1].map(|side| {
            lifter.whole.extract(
                &kept,
                &Vec::from_iter(pairs.iter().map(|pair| pair.nodes[side])),
            )
        });
        let inferences = graphs
            .each_ref()
            .map(|(graph, _)| infer_with(graph, &config));
        let versions =
            [0, 1].map(|side| Version::from(Typed::new(&graphs[side].0, &inferences[side])));
        let pairing = Pairing::by_position(versions)
            .ok()
            .filter(|_| versions.iter().all(|it| it.is_well_typed()));
        let findings = pairing.and_then(|pairing| {
            Study {
                config: &config,
                ..*study
            }
            .compare(versions, &pairing)
        });
        self.findings = findings.ok_or_else(|| {
            Stop::Unknown(
                None,
                "the ranks do not make one graph whose types fit".into(),
            )
        })?;
        for ((name, _), pair) in self.findings.results.iter_mut().zip(pairs) {
            *name = match pair.number {
                Some(rank) if pair.result.placements.0.len() == 1 => {
                    format!("{} on rank {rank}", pair.result.name)
                }
                _ => pair.result.name.clone(),
            };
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
            let node = graphs[side]
                .1
                .get(self.findings.parting()?.parting[side].node.index())?;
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
        // Offsets and counts that are written as numbers do not shrink with the sizes.
        if self
            .findings
            .witness
            .as_ref()
            .is_some_and(|it| it.is_shrunk)
            && self.fault.is_none()
            && !lifter.unrelated.is_empty()
        {
            (self.findings.grade, self.findings.witness, self.differing) =
                (Grade::Unknown, None, Vec::new());
            self.parting[1] = lifter.joined.origin(lifter.unrelated[0]).cloned();
            self.doubt = Some("a rank's value could not be related to the single graph's, and the graphs are too large to run as they are".into());
        }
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
