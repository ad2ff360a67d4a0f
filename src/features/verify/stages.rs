//! Reads the graphs of a compilation, with what the log says of them.

use std::collections::BTreeSet;
use std::io;

use rustc_hash::FxHashMap;

use super::convention::Convention;
use super::steps::{Step, steps};
use super::{Unverifiable, literals};
use crate::base::arrange::Arrange;
use crate::base::limits;
use crate::config::Config;
use crate::engines::equivalence::pairing::Version;
use crate::engines::eval::{NamedData, Stored};
use crate::features::equiv::report::{Files, GraphFile};
use crate::infer::Typed;
use crate::load::check::Checked;
use crate::load::compilations::{Compilation, Printed, Run, Stage};
use crate::output::File;
use crate::source::Source;

/// The graphs of one compilation, read and typed.
pub(crate) struct Stages<'c> {
    compilation: &'c Compilation,
    graphs: FxHashMap<Stage, Loaded<'c>>,
    pub(super) convention: Convention,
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
    pub(super) fn typed(&self) -> Option<Typed<'_>> {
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

    /// Each graph as a file of its own, in the order of the log.
    pub(super) fn in_order(&self) -> impl Iterator<Item = File<'_>> {
        let mut graphs = Vec::from_iter(self.graphs.values());
        graphs.arrange_by(|graph| (graph.printed.number, graph.path.as_str()));
        graphs.into_iter().map(|graph| File {
            path: &graph.path,
            source: &graph.source,
            checked: &graph.checked,
        })
    }

    /// Frees what only comparing needs.
    pub(super) fn forget_weights(&mut self) {
        for graph in self.graphs.values_mut() {
            graph.stored = NamedData::new();
        }
    }

    /// By side, and then forward and backward.
    pub(crate) fn of(&self, step: Step) -> [[&Loaded<'c>; 2]; 2] {
        [[step.from; 2], [step.to, step.backward.unwrap_or(step.to)]]
            .map(|side| side.map(|stage| &self.graphs[&stage]))
    }

    pub(super) fn files(&self, step: Step) -> Result<Files<'_>, Unverifiable> {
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
    pub(super) fn constants(
        &self,
        graphs: [&Loaded<'_>; 2],
        assumed: &mut BTreeSet<String>,
    ) -> NamedData {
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
    pub(super) fn subclass(&self) -> Option<String> {
        let metadata = self.compilation.metadata.as_ref()?;
        metadata.subclass.as_ref().map(|name| format!("`{name}`"))
    }
}
