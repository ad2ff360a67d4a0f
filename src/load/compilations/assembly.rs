//! Makes the compilations of one log from its graphs and its remarks.

use std::path::Path;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Absence, Compilation, Gap, Grouping, Log, Printed, Sighting, Stage, Step};
use crate::base::arrange::Arrange;
use crate::source::remarks::{AotMetadata, Remark, Said};
use crate::source::without_attempt;

/// What has been read of one log.
#[derive(Default)]
pub(super) struct Gathered {
    /// Whether its graphs are files of their own.
    pub(super) is_folder: bool,
    pub(super) entries: Vec<Entry>,
    pub(super) unstaged: Vec<Printed>,
    pub(super) remarks: Vec<Remark>,
}

pub(super) struct Entry {
    pub(super) sighting: Sighting,
    pub(super) printed: Printed,
}

/// A rank, a process and a compile id: what a remark and its compilation have in common.
type Key = (Option<u32>, Option<u64>, Option<String>);

#[derive(Default)]
struct Draft {
    compilation: Compilation,
    process: Option<u64>,
    aot_id: Option<u64>,
    is_training: bool,
    is_cached: bool,
    is_split: bool,
}

impl Gathered {
    pub(super) fn assemble(mut self, path: Arc<Path>) -> Log {
        if self.is_folder {
            let order = |Entry { sighting, .. }: &Entry| {
                let (provenance, step) = (&sighting.provenance, sighting.step.clone());
                (
                    provenance.file_order,
                    provenance.compile_id.clone(),
                    step,
                    sighting.is_backward,
                )
            };
            self.entries.arrange_by(order);
            // Such a folder is of one rank, which only its name may tell.
            let rank = self
                .entries
                .first()
                .and_then(|first| first.sighting.provenance.rank);
            self.remarks
                .iter_mut()
                .for_each(|remark| remark.rank = rank);
        }
        let mut drafts = drafts(self.entries);
        let is_metadata = |remark: &Remark| matches!(remark.said, Said::Metadata(..));
        let (metadata, remarks): (Vec<_>, Vec<_>) = self.remarks.into_iter().partition(is_metadata);
        attach_metadata(&mut drafts, metadata);
        attach_remarks(&mut drafts, &remarks);
        find_gaps(&mut drafts);
        Log {
            path,
            compilations: drafts.into_iter().map(|draft| draft.compilation).collect(),
            unstaged: self.unstaged,
            remarks,
        }
    }
}

fn drafts(entries: Vec<Entry>) -> Vec<Draft> {
    let (mut grouping, mut members) = (Grouping::default(), Vec::<Vec<(Entry, bool)>>::new());
    for entry in entries {
        let placed = grouping.place(&entry.sighting);
        members.resize_with(grouping.groups.len(), Vec::new);
        members[placed.group].push((entry, placed.is_reprint));
    }
    let mut drafts = Vec::new();
    for (group, members) in grouping.groups.iter().zip(members) {
        let is_split = group
            .dynamo
            .is_some_and(|dynamo| grouping.groups[dynamo].is_split);
        // The first part is no more the counterpart of Dynamo's graph than the others are.
        let (whole, part): (Vec<_>, Vec<_>) = (members.into_iter())
            .partition(|(entry, _)| is_split && entry.sighting.step == Step::Dynamo);
        let both = [whole, part]
            .into_iter()
            .filter(|members| !members.is_empty());
        drafts.extend(both.map(|members| Draft::of(members, is_split)));
    }
    drafts
}

impl Draft {
    fn of(members: Vec<(Entry, bool)>, is_split: bool) -> Draft {
        let sightings = || members.iter().map(|(entry, _)| &entry.sighting);
        let first = &members[0].0.sighting.provenance;
        let mut draft = Draft {
            compilation: Compilation {
                rank: first.rank,
                compile_id: first.compile_id.clone(),
                ..Compilation::default()
            },
            process: first.process.1,
            aot_id: sightings()
                .filter(|own| own.step <= Step::Aot)
                .find_map(|own| own.provenance.aot_id),
            is_training: sightings()
                .any(|own| own.takes_primals || own.is_backward || own.step == Step::Joint),
            is_cached: sightings().any(|own| own.provenance.is_cached),
            is_split,
        };
        for (Entry { sighting, printed }, is_reprint) in members {
            let (stage, name) = draft.name(&sighting);
            let own = &mut draft.compilation;
            own.has_generated_code |= sighting.provenance.file_order.is_some()
                && printed.path.with_file_name("output_code.py").exists();
            let list = if is_reprint {
                &mut own.reprints
            } else {
                &mut own.graphs
            };
            list.push(Printed {
                stage,
                name,
                ..printed
            });
        }
        draft
    }

    fn name(&self, sighting: &Sighting) -> (Stage, String) {
        let (aot, post_grad) = match (sighting.is_backward, self.is_training) {
            (true, _) => (Stage::Backward, Stage::PostGradBackward),
            (_, true) => (Stage::Forward, Stage::PostGradForward),
            _ => (Stage::Inference, Stage::PostGradInference),
        };
        let short = |name: &str| {
            name.trim_start_matches("fx_graph_")
                .trim_end_matches("_graph")
                .replace('_', "-")
        };
        let stage = match &sighting.step {
            Step::Dynamo => Stage::Dynamo,
            Step::Joint => Stage::Joint,
            Step::Aot => aot,
            Step::PostGrad => post_grad,
            Step::Inductor(name) => return (Stage::Other, format!("{}-{aot}", short(name))),
            Step::Other(name) => return (Stage::Other, short(name)),
        };
        (stage, stage.to_string())
    }

    fn key(&self) -> Key {
        (
            self.compilation.rank,
            self.process,
            self.compilation.compile_id.clone(),
        )
    }

    fn has(&self, stage: Stage) -> bool {
        self.compilation
            .graphs
            .iter()
            .any(|graph| graph.stage == stage)
    }
}

fn key_of(remark: &Remark) -> Key {
    (remark.rank, remark.process, remark.compile_id.clone())
}

/// Where several compilations have one key, the metadata goes to them in order, and only if each has its own.
fn attach_metadata(drafts: &mut [Draft], remarks: Vec<Remark>) {
    let mut by_key: FxHashMap<_, (Vec<&mut Draft>, Vec<AotMetadata>)> = FxHashMap::default();
    for draft in drafts
        .iter_mut()
        .filter(|draft| draft.has(Stage::Forward) || draft.has(Stage::Inference))
    {
        by_key
            .entry((draft.key(), draft.aot_id))
            .or_default()
            .0
            .push(draft);
    }
    for remark in remarks {
        let key = key_of(&remark);
        if let Said::Metadata(aot_id, metadata) = remark.said {
            by_key.entry((key, aot_id)).or_default().1.push(*metadata);
        }
    }
    for (drafts, metadata) in by_key
        .into_values()
        .filter(|(drafts, all)| drafts.len() == all.len())
    {
        for (draft, own) in drafts.into_iter().zip(metadata) {
            draft.compilation.metadata = Some(own);
        }
    }
}

fn attach_remarks(drafts: &mut [Draft], remarks: &[Remark]) {
    let keys = |is_wanted: fn(&Said) -> bool| {
        FxHashSet::from_iter(
            remarks
                .iter()
                .filter(|remark| is_wanted(&remark.said))
                .map(key_of),
        )
    };
    let cached = keys(|said| matches!(said, Said::CacheHit));
    let generated = keys(|said| matches!(said, Said::GeneratedCode));
    for draft in drafts {
        draft.is_cached |= cached.contains(&draft.key());
        draft.compilation.has_generated_code |= generated.contains(&draft.key());
    }
}

fn find_gaps(drafts: &mut [Draft]) {
    let graphs = drafts.iter().flat_map(|draft| &draft.compilation.graphs);
    let logged = FxHashSet::from_iter(graphs.map(|graph| graph.stage));
    // Going backwards: the compile id of each frame's next compilation.
    let mut next: FxHashMap<Key, Option<String>> = FxHashMap::default();
    for draft in drafts.iter_mut().rev().filter(|draft| {
        draft
            .compilation
            .graphs
            .iter()
            .any(|graph| graph.stage != Stage::Other)
    }) {
        let (rank, process, id) = draft.key();
        let frame = id.as_deref().map(|id| without_attempt(id).into());
        let is_restarted = next
            .insert((rank, process, frame), id.clone())
            .is_some_and(|later| later > id);
        let stages = if draft.is_training {
            Stage::OF_TRAINING
        } else {
            Stage::OF_INFERENCE
        };
        let gap = |&stage: &Stage| {
            let is_logged = logged.iter().any(|other| other.is_logged_with(stage));
            let cause = match () {
                () if draft.compilation.graph(stage).is_some() => return None,
                () if draft.has(stage) => Absence::CutOff,
                () if draft.is_split && (stage == Stage::Dynamo || draft.has(Stage::Dynamo)) => {
                    Absence::Split
                }
                () if is_restarted && (is_logged || stage != Stage::Dynamo) => Absence::Restarted,
                () if draft.is_cached && stage > Stage::Backward => Absence::Cached,
                () if stage == Stage::PostGradBackward && draft.has(Stage::PostGradForward) => {
                    Absence::NeverRun
                }
                () if !is_logged => Absence::NotLogged,
                // Inductor prints its graph only when it compiles it.
                () if draft.compilation.has_generated_code && stage != Stage::Dynamo => {
                    Absence::Cached
                }
                () => Absence::Missing,
            };
            Some(Gap { stage, cause })
        };
        draft.compilation.gaps = stages.iter().filter_map(gap).collect();
    }
}
