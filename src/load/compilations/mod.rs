//! Groups the graphs of a run into compilations. Start at [`Reader`], which makes a [`Run`].
//!
//! A run is whatever one path holds: `TORCH_LOGS` output, a `TORCH_TRACE` log, or the folder of tlparse or of
//! `TORCH_COMPILE_DEBUG`. It keeps the text of its graphs on a shelf, and [`Run::load`] types one at a time.

mod assembly;
mod grouping;
mod guards;
mod reader;
mod selector;
mod stage;
mod story;

use std::io;
use std::path::Path;
use std::sync::Arc;

pub(super) use grouping::{Grouping, Sighting, Step};
pub(crate) use guards::{Cause, Changed};
pub(crate) use reader::Reader;
pub(crate) use selector::{NotSelected, StageSelector};
pub(crate) use stage::{Absence, Gap, Stage};
pub(crate) use story::{Limit, Story};

use super::check::{Checked, check_parsed};
use super::parse_at;
use crate::config::Config;
use crate::source::remarks::{AotMetadata, Function, Remark};
use crate::source::{Shelf, Shelved, Source, without_attempt};

#[derive(Default)]
pub(crate) struct Run {
    pub(crate) logs: Vec<Log>,
    shelf: Shelf,
}

/// One log, or one folder of files that each hold a stage.
pub(crate) struct Log {
    pub(crate) path: Arc<Path>,
    /// In the order in which they began.
    pub(crate) compilations: Vec<Compilation>,
    /// The graphs of which nothing says what stage they are.
    pub(crate) unstaged: Vec<Printed>,
    /// All but AOTAutograd's metadata, which the compilations have.
    pub(crate) remarks: Vec<Remark>,
}

/// One graph's way through the compiler, on one rank.
#[derive(Default)]
pub(crate) struct Compilation {
    pub(crate) rank: Option<u32>,
    /// As the log has it, with the attempt: `0/0_1`.
    pub(crate) compile_id: Option<String>,
    /// In the order of the log. Only [`Stage::Other`] can be there twice.
    pub(crate) graphs: Vec<Printed>,
    /// Those that only repeat one of `graphs`.
    pub(crate) reprints: Vec<Printed>,
    pub(crate) gaps: Vec<Gap>,
    pub(crate) metadata: Option<AotMetadata>,
    /// Whether the log holds Inductor's generated code.
    pub(crate) has_generated_code: bool,
}

/// A graph in a file.
#[derive(Clone, Debug)]
pub(crate) struct Printed {
    pub(crate) stage: Stage,
    /// The stage and direction: `backward`, `post-grad-forward`, `before-pre-grad`.
    pub(crate) name: String,
    pub(crate) path: Arc<Path>,
    /// Within its file, as in `fxi list`.
    pub(crate) number: usize,
    pub(crate) is_complete: bool,
    /// The line of the model that its first call was traced from.
    first_call: Option<Function>,
    text: Option<Shelved>,
}

impl Run {
    pub(crate) fn compilations(&self) -> impl Iterator<Item = &Compilation> {
        self.logs.iter().flat_map(|log| &log.compilations)
    }

    /// One graph with its values and findings, as `PATH#N` gives it. Lines are those of its file.
    ///
    /// # Panics
    /// If the run was not read by [`Reader::keeping_text`].
    pub(crate) fn load(&self, graph: &Printed, config: &Config) -> io::Result<(Source, Checked)> {
        let source = self
            .shelf
            .get(graph.text.as_ref().expect("the text was kept"))?;
        let mut checked = check_parsed(
            &source,
            parse_at(&source, Some(&graph.path), graph.number),
            config,
        );
        checked.selected = (!source.is_verbatim()).then_some(graph.number);
        Ok((source, checked))
    }
}

impl Compilation {
    /// The frame and how often it had been compiled before: `0/1`.
    pub(crate) fn frame_id(&self) -> Option<&str> {
        self.compile_id.as_deref().map(without_attempt)
    }

    /// The graph of a stage, if the log has all of it.
    pub(crate) fn graph(&self, stage: Stage) -> Option<&Printed> {
        self.graphs
            .iter()
            .find(|graph| graph.stage == stage && graph.is_complete)
    }

    /// The line of the model that its first graph begins with.
    pub(crate) fn first_call(&self) -> Option<&Function> {
        self.graphs
            .iter()
            .find_map(|graph| graph.first_call.as_ref())
    }

    /// Whether Dynamo gave it up and began the frame again.
    pub(crate) fn is_abandoned(&self) -> bool {
        self.gaps.iter().any(|gap| gap.cause == Absence::Restarted)
    }
}
