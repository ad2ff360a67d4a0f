//! Hands the single graph and the one that the ranks make to the comparison of two graphs.

use super::faults::{borders, diagnose};
use super::lift::Lifter;
use super::likeness::Likeness;
use super::tape::{Tape, sizes};
use super::verdict::Pair;
use crate::base::limits;
use crate::config::Config;
use crate::engines::equivalence::matching::Matching;
use crate::engines::equivalence::pairing::{Pairing, Version};
use crate::engines::equivalence::program::Program;
use crate::engines::equivalence::search::{Goal, Search, Source, Subjects};
use crate::engines::equivalence::{EdgeKind, Findings, Grade, Obstacle, Study, Unconfirmed};
use crate::engines::eval::{NamedData, Tensor};
use crate::infer::{Typed, infer_with};
use crate::ir::meta::DType;
use crate::ir::{Graph, Name, NodeId, Target};

/// Graphs up to so much work are run as they are, and larger ones are shrunk to the second.
const CHEAP: u64 = limits::RUN_WORK / 64;
const SHRUNK: u64 = limits::RUN_WORK / 1024;

pub(super) struct Trial {
    graphs: [Graph; 2],
    /// For each node of each graph: the node of the tape that it copies.
    pub(super) wholes: [Vec<NodeId>; 2],
    draws: bool,
}

/// The findings, the graphs that they are of, and the pairs that those return.
pub(super) fn tried<'a, 'p>(
    study: &Study<'_>,
    lifter: &Lifter<'_>,
    pairs: &'a [Pair<'p>],
) -> Option<(Findings, Trial, &'a [Pair<'p>])> {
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
    let sides = |pairs: &[Pair<'_>]| {
        [0, 1].map(|side| Vec::from_iter(pairs.iter().map(|it| it.nodes[side])))
    };
    let real = Trial::new(&lifter.whole, &kept, &sides(pairs));
    let fault = diagnose(lifter, &Vec::from_iter(pairs), None);
    // One wrong index of thousands is seldom drawn.
    if let Some((inputs, ends)) = borders(lifter, pairs)
        && let Some(found) = ends
            .iter()
            .find_map(|&index| real.refuted(study, &inputs, index))
    {
        return Some((found, real, pairs));
    }
    if real.is_cheap() {
        return Some((real.examined(study, fault.is_some())?, real, pairs));
    }
    let smaller = |trial: &Trial, pairs| {
        trial.at_smaller_sizes(study, lifter, (&kept, &sides(pairs)), fault.is_some())
    };
    if let Some(found) = smaller(&real, pairs) {
        return Some((found, real, pairs));
    }
    // Far past a fault the ranks' offsets are back in the graph, so the first result that it reaches is tried alone.
    let mut later = Vec::from_iter(
        pairs
            .chunks(1)
            .filter(|_| fault.is_some() && pairs.len() > 1),
    );
    later.sort_by_key(|only| only[0].copy);
    if let Some(only) = later
        .into_iter()
        .find(|only| diagnose(lifter, &[&only[0]], None).is_some())
    {
        let trial = Trial::new(&lifter.whole, &kept, &sides(only));
        if let Some(mut found) = smaller(&trial, only).filter(|it| it.witness.is_some()) {
            found.notes.push(format!(
                "only `{}` was run, so others may differ too",
                only[0].result.name
            ));
            return Some((found, trial, only));
        }
    }
    let mut findings = real.studied(study)?;
    // The study shrinks sizes by their values, and offsets that are written as numbers do not follow.
    let is_shrunk = findings.witness.as_ref().is_some_and(|it| it.is_shrunk);
    if is_shrunk && !lifter.unrelated.is_empty() && fault.is_none_or(|it| it.is_doubtful) {
        (findings.grade, findings.witness) = (Grade::Unknown, None);
        findings.unconfirmed = Some(Unconfirmed::Stopped(Obstacle::TooLarge));
    }
    Some((findings, real, pairs))
}

impl Trial {
    /// Past a fault little matches, so one run is far cheaper than a study.
    fn examined(&self, study: &Study<'_>, has_fault: bool) -> Option<Findings> {
        let refuted = has_fault.then(|| self.refuted(study, &[], 0)).flatten();
        refuted.or_else(|| self.studied(study))
    }

    /// `None` if the graphs are proved, or if smaller sizes settle nothing.
    fn at_smaller_sizes(
        &self,
        study: &Study<'_>,
        lifter: &Lifter<'_>,
        (kept, sides): (&[NodeId], &[Vec<NodeId>; 2]),
        has_fault: bool,
    ) -> Option<Findings> {
        let unproved = self.unproved(study).filter(|&count| count > 0)?;
        let likeness = Likeness::of(&lifter.whole, kept, sides, lifter.joined.ranks)?;
        let small = Trial::shrunk(&likeness, kept, sides).filter(Trial::is_cheap)?;
        // A proof that the smaller sizes lose rested on a number that stands for a size.
        (small.unproved(study)? <= unproved).then_some(())?;
        let mut found = small.examined(study, has_fault)?;
        match &mut found.witness {
            Some(witness) => witness.is_shrunk = true,
            None if found.grade.passes() && likeness.hides_nothing => {
                found.grade = Grade::Tested;
                found
                    .notes
                    .push("what has no proof was only run at smaller sizes".into());
            }
            None => return None,
        }
        Some(found)
    }

    /// Both graphs have all of `kept`, and each returns its side.
    fn new(tape: &Tape, kept: &[NodeId], sides: &[Vec<NodeId>; 2]) -> Trial {
        let [ours, theirs] = sides.each_ref().map(|results| tape.extract(kept, results));
        Trial {
            graphs: [ours.0, theirs.0],
            wholes: [ours.1, theirs.1],
            draws: kept
                .iter()
                .any(|&id| tape.graph[id].target != Target::Input),
        }
    }

    /// At the largest sizes that are quick to run, or else at the least. Its nodes are numbered as those at the real sizes are.
    fn shrunk(likeness: &Likeness<'_>, kept: &[NodeId], sides: &[Vec<NodeId>; 2]) -> Option<Trial> {
        let mut least = None;
        for (tape, copies) in [5, 3, 2].into_iter().filter_map(|most| likeness.at(most)) {
            let copied = |ids: &[NodeId]| Vec::from_iter(ids.iter().map(|id| copies[id]));
            let trial = Trial::new(&tape, &copied(kept), &sides.each_ref().map(|it| copied(it)));

            if least.insert(trial).work() <= SHRUNK {
                break;
            }
        }
        least
    }

    fn subjects(&self, given: NamedData) -> Subjects {
        let source = |id: NodeId| match given.get(self.graphs[0][id].name()) {
            Some(_) => Source::Fixed,
            None => Source::Any,
        };
        let sources = self.graphs[0].inputs().into_iter().map(source).collect();
        Subjects::new(self.graphs.clone(), sources, given, true)
    }

    fn work(&self) -> u64 {
        self.subjects(NamedData::new()).work
    }

    /// A verdict holds up to rounding, so it says nothing of a dtype that only the ranks round to.
    pub(super) fn narrowing(&self) -> Option<String> {
        let [ours, theirs] = self.graphs.each_ref().map(|graph| {
            let inference = crate::infer::infer(graph);
            let types = graph
                .nodes()
                .filter_map(|(id, _)| inference.value(id).as_tensor());
            let floats = types.map(|ty| ty.dtype).filter(|it| it.is_float());
            floats.min_by_key(|it| it.item_size())
        });
        (theirs?.item_size() < ours?.item_size()).then(|| {
            Some(format!(
                "the ranks round to {}, which the single graph never does",
                theirs?
            ))
        })?
    }

    fn is_cheap(&self) -> bool {
        self.work() <= CHEAP
    }

    /// The difference that one run shows, with `index` all over these inputs and ordinary values in the others.
    fn refuted(&self, study: &Study<'_>, inputs: &[Name], index: i64) -> Option<Findings> {
        // Only a study can pair random numbers.
        (!self.draws && index >= 0 && self.is_cheap()).then_some(())?;
        let (graph, mut given) = (&self.graphs[0], NamedData::new());
        for name in inputs {
            let shape = sizes(graph[graph.find(name)?].claim())?;
            let shape = Vec::from_iter(shape.into_iter().map(|it| it as usize));
            given.insert(
                &**name,
                Tensor::from_i64(DType::I64, &shape, &vec![index; shape.iter().product()]),
            );
        }
        let subjects = self.subjects(given);
        let search = Search {
            seed: study.seed,
            runner: study.runner,
            tolerance: study.tolerance,
        };
        let searched = search.run(&subjects, Goal::Ordinary);
        Some(Findings {
            grade: Grade::Differs,
            witness: Some(searched.difference?),
            runs: searched.runs,
            ..Findings::default()
        })
    }

    /// `None` if the types do not fit.
    fn paired<T>(
        &self,
        config: &Config,
        work: impl FnOnce([Version<'_>; 2], &Pairing) -> Option<T>,
    ) -> Option<T> {
        let inferences = self.graphs.each_ref().map(|it| infer_with(it, config));
        let versions =
            [0, 1].map(|side| Version::from(Typed::new(&self.graphs[side], &inferences[side])));
        versions.iter().all(|it| it.is_well_typed()).then_some(())?;
        work(versions, &Pairing::by_position(versions).ok()?)
    }

    /// How many stretches have no proof. Nothing is run for this.
    fn unproved(&self, study: &Study<'_>) -> Option<usize> {
        self.paired(study.config, |versions, pairing| {
            let (program, interface) = Program::new(versions, pairing, study.config)?;
            let windows = Matching::new(&program, &interface, &[]).windows;
            Some(windows.iter().filter(|it| !it.is_proved).count())
        })
    }

    fn studied(&self, study: &Study<'_>) -> Option<Findings> {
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
        let study = Study {
            config: &config,
            ..*study
        };
        self.paired(&config, |versions, pairing| {
            study.compare(versions, pairing)
        })
    }
}
