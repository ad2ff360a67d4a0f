//! A file with one graph that is to be run, and how its failures are shown.

use std::io;
use std::path::Path;

use anyhow::bail;

use crate::base::diag::{Code, Diagnostic, Severity};
use crate::command::configs::Configs;
use crate::command::flags::Settings;
use crate::command::inputs::Input;
use crate::command::{Exit, Sink, complain, has_color};
use crate::engines::eval::{Error, NamedData};
use crate::features::run::report;
use crate::infer::Inference;
use crate::ir::{Graph, Store};
use crate::load::check::Checked;
use crate::output::{File, Format, Full};
use crate::source::Source;

pub(crate) struct Loaded {
    pub(crate) path: String,
    pub(crate) source: Source,
    pub(crate) checked: Checked,
}

/// `paths` are those of up to two graphs, and then of their backwards.
pub(crate) fn refuse_clashes(paths: [Option<&Path>; 4], settings: &Settings) -> anyhow::Result<()> {
    if paths
        .iter()
        .flatten()
        .filter(|path| Input::named(path).path() == Path::new("-"))
        .count()
        > 1
    {
        bail!("only one graph can come from standard input");
    }
    if paths[2].is_some() && !settings.input_types.is_empty() {
        bail!("--input cannot retype what a backward takes; give a symbol a value with --bind");
    }
    Ok(())
}

impl Loaded {
    /// The file, or the status to end with once the reason that it cannot run has been shown.
    pub(crate) fn read(
        path: &Path,
        settings: &Settings,
        sink: &Sink,
    ) -> anyhow::Result<Result<Loaded, Exit>> {
        let input = Input::named(path);
        let (source, checked) = input
            .check(&Configs::new(settings)?.of_input(&input)?, false)
            .unwrap_or_default();
        let loaded = Loaded {
            path: input.path().to_string_lossy().into(),
            source,
            checked,
        };
        // PyTorch does not read annotations, so a graph runs although they are wrong.
        let stops = |finding: &&Diagnostic| {
            finding.severity() == Severity::Error && finding.code() != Code::AnnotationMismatch
        };
        let errors = Vec::from_iter(loaded.checked.diagnostics().iter().filter(stops).cloned());
        match loaded.checked.counts().graphs {
            several @ 2.. => bail!(
                "{} holds {several} graphs; pick one with PATH#N",
                loaded.path
            ),
            0 => loaded.fail(&errors, sink).map(|_| Err(Exit::Failed)),
            _ if errors.is_empty() => Ok(Ok(loaded)),
            _ => loaded.fail(&errors, sink).map(Err),
        }
    }

    /// A graph, and its backward if there is one.
    pub(crate) fn read_step(
        forward: &Path,
        backward: Option<&Path>,
        settings: &Settings,
        sink: &Sink,
    ) -> anyhow::Result<Result<(Loaded, Option<Loaded>), Exit>> {
        refuse_clashes([Some(forward), None, backward, None], settings)?;
        let first = Loaded::read(forward, settings, sink)?;
        let second = backward
            .filter(|_| first.is_ok())
            .map(|path| Loaded::read(path, settings, sink))
            .transpose()?;
        Ok(first.and_then(|first| Ok((first, second.transpose()?))))
    }

    /// Shows an error in the graph that it is about.
    pub(crate) fn fail_step(
        &self,
        backward: Option<&Loaded>,
        error: &Error,
        sink: &Sink,
    ) -> anyhow::Result<Exit> {
        backward
            .filter(|_| error.is_in_backward())
            .unwrap_or(self)
            .fail(error.diagnostics(), sink)
    }

    /// Two archives may hold different weights, so one that was not read must not pass for an input that they share.
    pub(crate) fn refuse_unread_weights(&self, given: &NamedData) -> anyhow::Result<()> {
        if let Store::Archive(weights) = &self.graph().printing.store
            && let Some((name, reason)) = weights
                .left_out
                .iter()
                .find(|(name, _)| given.get(name).is_none())
        {
            bail!(
                "{} has no value for `{name}`, since {reason}; give the weights with --inputs, \
                 or compare the graphs alone, which `fxi split` writes",
                self.path
            );
        }
        Ok(())
    }

    pub(crate) fn typed(&self) -> (&Graph, &Inference) {
        self.checked
            .graphs()
            .next()
            .expect("a file without a graph is refused")
    }

    pub(crate) fn graph(&self) -> &Graph {
        self.typed().0
    }

    /// Shows findings about this graph, and gives the status that they call for.
    pub(crate) fn fail(&self, findings: &[Diagnostic], sink: &Sink) -> anyhow::Result<Exit> {
        let mut checked = Checked::default();
        checked.selected = self.checked.selected;
        checked.add(findings.into());
        let file = File {
            path: &self.path,
            source: &self.source,
            checked: &checked,
        };
        match sink.wants_json() {
            true => _ = sink.json(&report::Failure::new(&file))?,
            false => complain(
                Full {
                    color: has_color(io::stderr()),
                }
                .file(&file)
                .trim_end(),
            ),
        }
        Ok(
            if findings
                .iter()
                .all(|finding| finding.code() == Code::CannotRun)
            {
                Exit::Failed
            } else {
                Exit::Faults
            },
        )
    }
}
