//! Holds each stage of a compilation to the one before it. Start at [`Verifier::compilation`].

pub(crate) mod command;
mod convention;
mod joint;
mod literals;
mod pairing;
pub(crate) mod report;
pub(crate) mod steps;

use std::collections::BTreeSet;
use std::io;
use std::sync::{Mutex, PoisonError};

use md5::{Digest, Md5};
use rustc_hash::FxHashMap;

use self::convention::Convention;
pub(crate) use self::pairing::Unverifiable;
use self::report::{StepReport, Verified};
use self::steps::{Step, steps};
use crate::base::limits;
use crate::base::wording::commas;
use crate::config::Config;
use crate::engines::equivalence::pairing::{Pairing, Version};
use crate::engines::equivalence::{Findings, Solved, Study};
use crate::engines::eval::{NamedData, Runner, Stored};
use crate::features::equiv::Equivalence;
use crate::features::equiv::report::{Files, GraphFile};
use crate::infer::Typed;
use crate::load::check::Checked;
use crate::load::compilations::{Compilation, Printed, Run, Stage};
use crate::source::Source;

pub(crate) struct Verifier<'v> {
    pub(crate) config: &'v Config,
    pub(crate) seed: u64,
    /// Whether every edge is an error.
    pub(crate) is_strict: bool,
    pub(crate) explains: bool,
    pub(crate) known: &'v Known,
}

/// What has been compared. Ranks and recompilations repeat whole steps, and layers repeat stretches.
#[derive(Default)]
pub(crate) struct Known {
    stretches: Solved,
    /// By a digest of the graphs, their pairing and the configuration.
    steps: Mutex<FxHashMap<[u8; 16], Findings>>,
}

/// The graphs of one compilation, read and typed.
pub(crate) struct Stages<'c> {
    compilation: &'c Compilation,
    graphs: FxHashMap<Stage, Loaded<'c>>,
    convention: Convention,
}

pub(crate) struct Loaded<'c> {
    pub(crate) printed: &'c Printed,
    pub(crate) path: String,
    pub(crate) source: Source,
    checked: Checked,
    /// The values of its constants, where they are kept beside the log.
    stored: NamedData,
}

impl Loaded<'_> {
    fn typed(&self) -> Option<Typed<'_>> {
        self.checked.graphs().next().map(Typed::from)
    }
}

impl<'c> Stages<'c> {
    pub(crate) fn load(
        run: &Run,
        compilation: &'c Compilation,
        config: &Config,
    ) -> io::Result<Stages<'c>> {
        let (mut graphs, mut room) = (FxHashMap::default(), limits::RUN_BYTES);
        let used = steps(compilation)
            .into_iter()
            .flat_map(|step| [step.from, step.to].into_iter().chain(step.backward));
        for printed in used.filter_map(|stage| compilation.graph(stage)) {
            if let std::collections::hash_map::Entry::Vacant(slot) = graphs.entry(printed.stage) {
                let ((source, checked), path) = (
                    run.load(printed, config)?,
                    printed.path.to_string_lossy().into(),
                );
                let stored = checked
                    .graphs()
                    .next()
                    .map(|(graph, _)| Stored::of(graph, &mut room))
                    .transpose()?;
                let stored = stored.unwrap_or_default().values;
                slot.insert(Loaded {
                    printed,
                    path,
                    source,
                    checked,
                    stored,
                });
            }
        }
        let convention = match &compilation.metadata {
            Some(metadata) => Convention::printed(metadata),
            None => Convention::inferred(&|stage| graphs.get(&stage)?.typed()),
        };
        Ok(Stages {
            compilation,
            graphs,
            convention,
        })
    }

    /// By side, and then forward and backward.
    pub(crate) fn of(&self, step: Step) -> [[&Loaded<'c>; 2]; 2] {
        [[step.from; 2], [step.to, step.backward.unwrap_or(step.to)]]
            .map(|side| side.map(|stage| &self.graphs[&stage]))
    }

    fn files(&self, step: Step) -> Result<Files<'_>, Unverifiable> {
        fn file<'a>(loaded: &'a Loaded<'_>) -> Result<GraphFile<'a>, Unverifiable> {
            let is_read = !loaded
                .checked
                .diagnostics()
                .iter()
                .any(crate::load::check::is_about_reading);
            let typed = loaded
                .typed()
                .filter(|&it| is_read && Version::from(it).is_well_typed());
            let typed = typed.ok_or(Unverifiable::IllTyped(loaded.printed.number))?;
            Ok(GraphFile {
                path: &loaded.path,
                source: &loaded.source,
                typed,
            })
        }
        let [[earlier, _], [later, backward]] = self.of(step);
        Ok(Files([
            [file(earlier)?; 2],
            [file(later)?, file(backward)?],
        ]))
    }

    /// The values that the constants of some graphs have. The names of those that only Dynamo's graph tells go to `assumed`.
    fn constants(&self, graphs: [&Loaded<'_>; 2], assumed: &mut BTreeSet<String>) -> NamedData {
        let (mut all, dynamo) = (
            NamedData::new(),
            self.graphs.get(&Stage::Dynamo).and_then(Loaded::typed),
        );
        for graph in graphs {
            let written = dynamo
                .zip(graph.typed())
                .map(|(dynamo, later)| literals::constants(dynamo, later))
                .unwrap_or_default();
            assumed.extend(
                written
                    .iter()
                    .filter(|(name, _)| graph.stored.get(name).is_none())
                    .map(|(name, _)| name.into()),
            );
            all.merge(&written);
            all.merge(&graph.stored);
        }
        all
    }

    /// The name of a tensor subclass among the traced function's inputs and results.
    fn subclass(&self) -> Option<String> {
        let metadata = self.compilation.metadata.as_ref()?;
        metadata.subclass.as_ref().map(|name| format!("`{name}`"))
    }
}

impl Verifier<'_> {
    pub(crate) fn compilation(&self, run: &Run, compilation: &Compilation) -> io::Result<Verified> {
        let stages = Stages::load(run, compilation, self.config)?;
        let report = |step| StepReport::new(self, stages.of(step), step, self.step(&stages, step));
        Ok(Verified::new(
            compilation,
            steps(compilation).into_iter().map(report).collect(),
        ))
    }

    pub(crate) fn step<'s>(
        &self,
        stages: &'s Stages<'_>,
        step: Step,
    ) -> Result<(Equivalence, Files<'s>), Unverifiable> {
        if let Some(name) = stages.subclass().filter(|_| step.from == Stage::Dynamo) {
            return Err(Unverifiable::Subclass(name));
        }
        let files = stages.files(step)?;
        let [[earlier, _], [later, backward]] = files.0.map(|side| side.map(|file| file.typed));
        let joint = match (step.from, step.to, step.backward) {
            (Stage::Joint, _, None) => Some((0, earlier)),
            (_, Stage::Joint, _) => Some((1, later)),
            _ => None,
        };
        let halved = joint.map(|(side, typed)| {
            (
                side,
                joint::forward_of(typed, stages.convention.own_outputs()),
            )
        });
        let mut versions = [
            earlier.into(),
            Version {
                forward: later,
                backward: step.backward.map(|_| backward),
            },
        ];
        if let Some((side, graph)) = &halved {
            versions[*side].forward = Typed::new(graph, versions[*side].forward.inference);
        }
        let mut pairing = pairing::pair(step, versions, &stages.convention)?;
        let mut assumed = BTreeSet::new();
        let given = pairing.add_constants(
            stages
                .of(step)
                .map(|side| stages.constants(side, &mut assumed))
                .each_ref(),
        );
        let study = Study {
            seed: self.seed,
            runner: &Runner::new().seed(self.seed),
            config: self.config,
            given: &given,
            symbols: &[],
            tolerance: None,
            solved: &self.known.stretches,
        };
        let (key, steps) = (digest(&study, versions, &pairing), || {
            self.known
                .steps
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
        });
        let known = steps().get(&key).cloned();
        let findings = known
            .or_else(|| study.compare(versions, &pairing))
            .ok_or(Unverifiable::Unsaved)?;
        steps().entry(key).or_insert_with(|| findings.clone());
        let mut found = Equivalence::of(findings, versions);
        let note = || {
            format!(
                "these constants are taken to hold what Dynamo's graph writes on their lines of the model: {}",
                commas(&assumed)
            )
        };
        found.notes.extend((!assumed.is_empty()).then(note));
        Ok((found, files))
    }
}

/// Of all that a comparison depends on, but for the seed.
fn digest(study: &Study<'_>, versions: [Version<'_>; 2], pairing: &Pairing) -> [u8; 16] {
    let mut digest = Md5::new_with_prefix(format!("{pairing:?} {:?}", study.config));
    for typed in versions.into_iter().flat_map(Version::stages) {
        digest.update(format!("{} {}", typed.graph.id_bound(), typed.graph));
    }
    for (name, tensor) in study
        .given
        .iter()
        .filter_map(|(name, data)| Some((name, data.to_tensor()?)))
    {
        digest.update(name);
        match tensor.dtype().is_integral() {
            true => tensor
                .to_i64()
                .iter()
                .for_each(|it| digest.update(it.to_le_bytes())),
            false => tensor
                .to_f64()
                .iter()
                .for_each(|it| digest.update(it.to_le_bytes())),
        }
    }
    digest.finalize().into()
}
