//! Reading the files of many ranks.

use std::io;
use std::path::PathBuf;

use crate::base::arrange::Arrange;
use crate::base::diag::Code;
use crate::command::configs::Configs;
use crate::command::flags::Settings;
use crate::command::inputs::{self, Input};
use crate::config::Config;
use crate::load::check::Checked;
use crate::output::File;
use crate::output::across_files::FileFindings;
use crate::source::Source;

/// The files behind `paths`. A folder or a shell lists `rank10` before `rank2`, so such a list is put in the order of its numbers.
pub(crate) fn discover(settings: &Settings, paths: &[PathBuf]) -> io::Result<Vec<(Config, Input)>> {
    let mut inputs = inputs::discover(paths);
    let name = |input: &Input| input.path().to_string_lossy().into_owned();
    let shape = |input: &Input| name(input).replace(|c: char| c.is_ascii_digit(), "");
    let is_alphabetical =
        |key: fn(String) -> String| inputs.is_sorted_by_key(|input| key(name(input)));
    // Some locales pass over punctuation when they sort.
    let is_listed = is_alphabetical(|name| name)
        || is_alphabetical(|name| name.replace(|c: char| !c.is_alphanumeric(), ""));
    if matches!(paths, [folder] if folder.is_dir())
        || (is_listed
            && inputs
                .windows(2)
                .all(|pair| shape(&pair[0]) == shape(&pair[1])))
    {
        inputs.arrange_by(|input| {
            let name = name(input).into_bytes();
            let parts = name.chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
            parts
                .map(|part| {
                    (
                        if part[0].is_ascii_digit() {
                            part.len()
                        } else {
                            0
                        },
                        part.to_vec(),
                    )
                })
                .collect::<Vec<_>>()
        });
    }
    let mut inputs = Configs::attach(settings, inputs)?;
    // That fxi lacks a rule would be said once for every rank, and is for `fxi check` to say.
    inputs
        .iter_mut()
        .filter(|(config, _)| config.select.is_none())
        .for_each(|(config, _)| config.ignore.push(Code::NoRule));
    Ok(inputs)
}

/// A file with its graphs.
pub(crate) struct RankFile {
    pub(crate) path: String,
    pub(crate) source: Source,
    pub(crate) checked: Checked,
    pub(crate) config: Config,
}

impl RankFile {
    /// `None` if the file is passed over.
    pub(crate) fn read((config, input): &(Config, Input)) -> Option<RankFile> {
        let (source, checked) = input.check(config, false)?;
        Some(RankFile {
            path: input.path().to_string_lossy().into_owned(),
            source,
            checked,
            config: config.clone(),
        })
    }

    pub(crate) fn file(&self) -> File<'_> {
        File {
            path: &self.path,
            source: &self.source,
            checked: &self.checked,
        }
    }

    /// The text is copied, which leaves behind the spare room of the buffer that it was read into.
    pub(crate) fn findings(&self) -> FileFindings {
        FileFindings::new(self.path.clone(), self.source.clone(), &self.checked)
    }

    /// The file's one graph.
    pub(crate) fn graph(&self) -> Result<(&crate::Graph, &crate::Inference), NotOneGraph> {
        let (path, mut graphs) = (self.path.clone(), self.checked.graphs());
        let reason = || {
            self.checked
                .diagnostics()
                .first()
                .map_or("no graph", |finding| finding.message())
                .into()
        };
        match (graphs.next(), graphs.count()) {
            (Some(graph), 0) => Ok(graph),
            (Some(_), more) => Err(NotOneGraph::Several {
                path,
                graphs: more + 1,
            }),
            (None, _) => Err(NotOneGraph::Unread {
                path,
                reason: reason(),
            }),
        }
    }
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum NotOneGraph {
    #[error("{path} holds {graphs} graphs: choose one, as in {path}#1")]
    Several { path: String, graphs: usize },
    #[error("{path}: {reason}")]
    Unread { path: String, reason: String },
}
