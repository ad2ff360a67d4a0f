//! One model: its graphs as they are on disk, with their regions, and its manifest.

use std::collections::BTreeSet;
use std::io;

use serde::Deserialize;

use super::graph_file::GraphFile;
use super::layout::MANIFEST;
use super::verdict::{ModelReport, Verdict};
use super::{Corpus, ModelKey};
use crate::config::Config;
use crate::engines::partition::{Partitioning, Region, partition};
use crate::load::check::Counts;
use crate::load::sidecar;
use crate::load::sidecar::document::{self, Malformed};

pub(super) struct Model {
    pub(super) key: ModelKey,
    /// The one that governs its folder.
    pub(super) config: Config,
    pub(super) graphs: Vec<Partitioned>,
}

/// A `full_graph_NNN.py` and its regions.
pub(super) struct Partitioned {
    pub(super) file: GraphFile,
    /// `None` if the file holds no graph.
    pub(super) partitioning: Option<Partitioning>,
}

#[derive(Deserialize)]
pub(super) struct Manifest {
    pub(super) patterns: BTreeSet<String>,
    #[serde(default)]
    pub(super) graphs: BTreeSet<String>,
}

impl Manifest {
    pub(super) fn read(corpus: &Corpus, key: &ModelKey) -> Result<Option<Manifest>, Malformed> {
        document::read(&corpus.model_folder(key).join(MANIFEST))
            .map_err(|malformed| malformed.within(&corpus.root))
    }
}

impl Partitioned {
    pub(super) fn new(file: GraphFile) -> Partitioned {
        Partitioned {
            partitioning: file
                .graph()
                .map(|(graph, inference)| partition(graph, inference)),
            file,
        }
    }

    pub(super) fn regions(&self) -> &[Region] {
        self.partitioning
            .as_ref()
            .map_or(&[], Partitioning::regions)
    }
}

impl Model {
    pub(super) fn read(corpus: &Corpus, key: &ModelKey, config: &Config) -> io::Result<Model> {
        let folder = corpus.model_folder(key);
        let read = |name: &String| Partitioned::new(GraphFile::read(&folder.join(name), config));
        let graphs = corpus.graph_names(key)?.iter().map(read).collect();
        Ok(Model {
            key: key.clone(),
            config: config.clone(),
            graphs,
        })
    }

    pub(super) fn files(&self) -> impl Iterator<Item = &GraphFile> {
        self.graphs.iter().map(|graph| &graph.file)
    }

    pub(super) fn regions(&self) -> impl Iterator<Item = &Region> {
        self.graphs.iter().flat_map(Partitioned::regions)
    }

    pub(super) fn counts(&self) -> Counts {
        let mut counts = Counts::default();
        self.files()
            .for_each(|file| counts += file.checked.counts());
        counts
    }

    /// Writes to each graph's sidecar the first failure that concerns it. The corpus must be locked.
    pub(super) fn stamp(&self, report: &ModelReport) -> io::Result<()> {
        let with = |verdict| {
            report
                .reasons
                .iter()
                .filter(move |reason| reason.verdict == verdict)
        };
        let notes: Vec<String> = with(Verdict::Ok)
            .map(|reason| reason.message.clone())
            .collect();
        self.files().try_for_each(|file| {
            let name = file.name();
            let own = with(Verdict::Failed)
                .filter(|reason| reason.graph.as_ref().is_none_or(|graph| *graph == name));
            let first = own.min_by_key(|reason| reason.check);
            let failure =
                first.map(|reason| format!("{}: {}", reason.check.label(), reason.message));
            sidecar::stamp(&file.path, failure.as_deref(), &notes)
        })
    }
}
