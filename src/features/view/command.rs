//! `fxi view`, and the flag with which other commands write its page.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};

use super::comparison::Comparison;
use super::data::page;
use super::dot::dot;
use super::html::html;
use super::sizes::sizes;
use super::{Drawn, Fold, Subject, TooLarge, View};
use crate::base::atomic;
use crate::base::wording::{inert, many};
use crate::command::bindings::binding;
use crate::command::configs::Configs;
use crate::command::flags::Settings;
use crate::command::inputs::Input;
use crate::command::outputs::{Kind, Overwrite};
use crate::command::sharing::Sharing;
use crate::command::{Exit, Sink, complain, short_findings, summarize};
use crate::load::sidecar::Sidecar;
use crate::output::{File, Format};

/// Draw a graph, as an HTML page that works offline or as DOT
#[derive(Debug, clap::Args)]
pub(crate) struct Arguments {
    /// A file, or - for standard input
    graph: PathBuf,

    /// The file to write [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    out: Option<PathBuf>,

    #[command(flatten)]
    sharing: Sharing,

    #[command(flatten)]
    overwrite: Overwrite,

    /// What to write [default: dot if FILE ends in .dot or .gv, else html]
    #[arg(long)]
    format: Option<Output>,

    /// How to group the nodes [default: the first of these that suits the graph]
    #[arg(long, value_name = "BY")]
    fold: Option<By>,

    /// Draw the memory with this value of a symbol [default: its sidecar's hint, or 16]
    #[arg(long, value_name = "SYMBOL=VALUE", value_parser = binding)]
    bind: Vec<(String, i64)>,

    #[command(flatten)]
    settings: Settings,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
enum Output {
    Html,
    Dot,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum By {
    /// The model's blocks, found from its structure
    Block,
    /// The model's modules
    Scope,
    /// The lines of the model's source
    Line,
    /// The regions of `fxi partition`
    Region,
    /// No groups
    None,
}

impl From<By> for Fold {
    fn from(by: By) -> Fold {
        match by {
            By::Block => Fold::Block,
            By::Scope => Fold::Scope,
            By::Line => Fold::Line,
            By::Region => Fold::Region,
            By::None => Fold::None,
        }
    }
}

impl Arguments {
    /// What to draw, if it can be written where it is to go.
    fn permitted_output(&self) -> anyhow::Result<Output> {
        let is_dot = |out: &PathBuf| {
            out.extension()
                .is_some_and(|end| end == "dot" || end == "gv")
        };
        let output = self.format.unwrap_or(if self.out.iter().any(is_dot) {
            Output::Dot
        } else {
            Output::Html
        });
        let kind = if output == Output::Dot {
            Kind::Dot
        } else {
            Kind::Page
        };
        let read = self.settings.file.config.iter().chain([&self.graph]);
        self.overwrite
            .permit(self.out.iter().map(|out| (out, kind)), read)?;
        if self.out.is_none() && output == Output::Html && io::stdout().is_terminal() {
            bail!("a page is of no use in a terminal: name a file, as in --out graph.html");
        }
        Ok(output)
    }
}

pub(crate) fn run(arguments: &Arguments, sink: &Sink) -> anyhow::Result<Exit> {
    let output = arguments.permitted_output()?;
    let input = Input::named(&arguments.graph);
    let config = Configs::new(&arguments.settings)?.of_input(&input)?;
    let (source, checked) = input.check(&config, false).unwrap_or_default();
    let (file, counts) = (
        File {
            path: &arguments.graph.to_string_lossy(),
            source: &source,
            checked: &checked,
        },
        checked.counts(),
    );
    short_findings().file(&file).lines().for_each(complain);
    if counts.graphs == 0 {
        return Ok(Exit::Failed);
    }

    let sidecar = Sidecar::beside(input.path()).ok().flatten();
    let symbols = sizes(&checked, sidecar.as_ref(), &arguments.bind)?;
    let redaction = arguments.sharing.redaction();
    TooLarge::refuse([&file])?;
    let drawn = Drawn {
        file,
        config: &config,
        side: "",
    };
    let subjects = [Subject::new(&drawn, symbols, &redaction)];
    let view = View::new(&subjects, arguments.fold.map(Fold::from), &redaction);
    let text = if output == Output::Dot {
        dot(&view)
    } else {
        html(&page(&view, &[]))
    };
    match &arguments.out {
        Some(out) => atomic::write(out, &text)?,
        None => _ = sink.text(&text)?,
    }
    if let Some(out) = &arguments.out {
        summarize(&inert(&format!(
            "Drew {} in {}.",
            many(counts.nodes, "node"),
            out.display()
        )));
    }
    Ok(if counts.errors > 0 {
        Exit::Faults
    } else {
        Exit::Clean
    })
}

/// The flags of a command that compares graphs.
#[derive(Debug, clap::Args)]
pub(crate) struct SideBySide {
    /// Also write a page that shows the graphs side by side
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,

    #[command(flatten)]
    sharing: Sharing,
}

impl SideBySide {
    /// The page, if one is asked for, as [`Overwrite::permit`] takes it.
    pub(crate) fn output(&self) -> Option<(&Path, Kind<'static>)> {
        Some((self.html.as_deref()?, Kind::Page))
    }

    /// Writes the page, if one is asked for. The graphs of the comparisons are those of `files`.
    pub(crate) fn write<'a>(
        &self,
        files: &[Drawn<'_>],
        comparisons: impl FnOnce() -> Vec<Comparison<'a>>,
    ) -> anyhow::Result<()> {
        let Some(out) = &self.html else {
            return Ok(());
        };
        let (redaction, mut subjects) = (self.sharing.redaction(), Vec::new());
        TooLarge::refuse(files.iter().map(|drawn| &drawn.file)).context("cannot draw the page")?;
        for drawn @ Drawn { file, .. } in files {
            let sidecar = Sidecar::beside(Input::named(Path::new(file.path)).path());
            let symbols = sizes(file.checked, sidecar.ok().flatten().as_ref(), &[])?;
            subjects.push(Subject::new(drawn, symbols, &redaction));
        }
        let view = View::new(&subjects, None, &redaction);
        Ok(atomic::write(out, &html(&page(&view, &comparisons())))?)
    }
}
