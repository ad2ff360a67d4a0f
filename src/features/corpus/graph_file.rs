//! A file of a corpus that must hold one graph, loaded as `fxi check` loads it.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::layout::name_of;
use crate::base::diag::Severity;
use crate::base::wording::count;
use crate::config::Config;
use crate::infer::Inference;
use crate::ir::Graph;
use crate::load::Dump;
use crate::load::check::Checked;
use crate::source::Source;

pub(super) struct GraphFile {
    pub(super) path: PathBuf,
    pub(super) source: Source,
    pub(super) checked: Checked,
}

impl GraphFile {
    pub(super) fn read(path: &Path, config: &Config) -> GraphFile {
        GraphFile::load(File::open(path), path, config)
    }

    /// As if the file at `path` held `text`, so that the files beside it still give its inputs their types.
    pub(super) fn with_text(text: &str, path: &Path, config: &Config) -> GraphFile {
        GraphFile::load(Ok(text.as_bytes()), path, config)
    }

    fn load(reader: io::Result<impl Read>, path: &Path, config: &Config) -> GraphFile {
        let loaded = reader.and_then(|reader| {
            Dump {
                reader: Box::new(reader),
                path: Some(path),
                selected: None,
            }
            .check(config)
        });
        let (source, checked) =
            loaded.unwrap_or_else(|error| (Source::default(), Checked::unreadable(&error)));
        GraphFile {
            path: path.into(),
            source,
            checked,
        }
    }

    pub(super) fn name(&self) -> String {
        name_of(&self.path)
    }

    pub(super) fn graph(&self) -> Option<(&Graph, &Inference)> {
        self.checked.graphs().next()
    }

    /// The file's first error, or else that it holds several graphs.
    pub(super) fn fault(&self) -> Option<String> {
        let graphs = self.checked.counts().graphs;
        self.first_error().or_else(|| {
            (graphs > 1).then(|| format!("the file holds {graphs} graphs, and must hold one"))
        })
    }

    pub(super) fn first_error(&self) -> Option<String> {
        let error = self
            .checked
            .diagnostics()
            .iter()
            .find(|finding| finding.severity() == Severity::Error)?;
        let more = match self.checked.counts().errors - 1 {
            0 => String::new(),
            others => format!(" (and {})", count(others, "more error")),
        };
        Some(format!(
            "line {}: {}{more}",
            self.source.position(error.span().range().start).line,
            error.message()
        ))
    }
}
