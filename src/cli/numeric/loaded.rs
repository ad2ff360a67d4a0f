//! A file with one graph that is to be run, and how its failures are shown.

use std::io;
use std::path::Path;

use crate::check::Checked;
use crate::cli::args::{Settings, TextOrJson};
use crate::cli::configs::Configs;
use crate::cli::inputs::Input;
use crate::cli::{Exit, complain, has_color, print};
use crate::diag::{Code, Diagnostic, Severity};
use crate::eval::Error;
use crate::infer::Inference;
use crate::ir::Graph;
use crate::report::{File, Format, Full, numeric};
use crate::source::Source;

pub(in crate::cli) struct Loaded {
    pub(in crate::cli) path: String,
    pub(in crate::cli) source: Source,
    pub(in crate::cli) checked: Checked,
}

/// `paths` are those of up to two graphs, and then of their backwards.
pub(in crate::cli) fn refuse_clashes(paths: [Option<&Path>; 4], settings: &Settings) -> io::Result<()> {
    if paths.iter().flatten().filter(|path| Input::named(path).path() == Path::new("-")).count() > 1 {
        return Err(io::Error::other("only one graph can come from standard input"));
    }
    if paths[2].is_some() && !settings.input_types.is_empty() {
        return Err(io::Error::other("--input cannot retype what a backward takes; give a symbol a value with --bind"));
    }
    Ok(())
}

impl Loaded {
    /// The file, or the status to end with once the reason that it cannot run has been shown.
    pub(in crate::cli) fn read(
        path: &Path,
        settings: &Settings,
        format: TextOrJson,
    ) -> io::Result<Result<Loaded, Exit>> {
        let input = Input::named(path);
        let (source, checked) = input.check(&Configs::new(settings)?.of_input(&input)?, false).unwrap_or_default();
        let loaded = Loaded { path: input.path().to_string_lossy().into(), source, checked };
        // PyTorch does not read annotations, so a graph runs although they are wrong.
        let stops =
            |finding: &&Diagnostic| finding.severity() == Severity::Error && finding.code() != Code::AnnotationMismatch;
        let errors = Vec::from_iter(loaded.checked.diagnostics().iter().filter(stops).cloned());
        match loaded.checked.counts().graphs {
            several @ 2.. => {
                Err(io::Error::other(format!("{} holds {several} graphs; pick one with PATH#N", loaded.path)))
            }
            0 => loaded.fail(&errors, format).map(|_| Err(Exit::Failed)),
            _ if errors.is_empty() => Ok(Ok(loaded)),
            _ => loaded.fail(&errors, format).map(Err),
        }
    }

    /// A graph, and its backward if there is one.
    pub(in crate::cli) fn read_step(
        forward: &Path,
        backward: Option<&Path>,
        settings: &Settings,
        format: TextOrJson,
    ) -> io::Result<Result<(Loaded, Option<Loaded>), Exit>> {
        refuse_clashes([Some(forward), None, backward, None], settings)?;
        let first = Loaded::read(forward, settings, format)?;
        let second = backward.filter(|_| first.is_ok()).map(|path| Loaded::read(path, settings, format)).transpose()?;
        Ok(first.and_then(|first| Ok((first, second.transpose()?))))
    }

    /// Shows an error in the graph that it is about.
    pub(in crate::cli) fn fail_step(
        &self,
        backward: Option<&Loaded>,
        error: &Error,
        format: TextOrJson,
    ) -> io::Result<Exit> {
        backward.filter(|_| error.is_in_backward()).unwrap_or(self).fail(error.diagnostics(), format)
    }

    pub(in crate::cli) fn typed(&self) -> (&Graph, &Inference) {
        self.checked.graphs().next().expect("a file without a graph is refused")
    }

    pub(in crate::cli) fn graph(&self) -> &Graph {
        self.typed().0
    }

    /// Shows findings about this graph, and gives the status that they call for.
    pub(in crate::cli) fn fail(&self, findings: &[Diagnostic], format: TextOrJson) -> io::Result<Exit> {
        let mut checked = Checked::default();
        checked.selected = self.checked.selected;
        checked.add(findings.into());
        let file = File { path: &self.path, source: &self.source, checked: &checked };
        match format {
            TextOrJson::Json => _ = print(&numeric::failure_json(&file))?,
            TextOrJson::Text => complain(Full { color: has_color(io::stderr()) }.file(&file).trim_end()),
        }
        Ok(if findings.iter().all(|finding| finding.code() == Code::CannotRun) { Exit::Failed } else { Exit::Faults })
    }
}
