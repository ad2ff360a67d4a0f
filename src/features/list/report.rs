//! The output of `fxi list`.

use std::fmt::{self, Display};

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use super::frames::{ListedRun, some_of};
use crate::base::wording::{grouped, inert};
use crate::command::stream_graphs::ReadFailure;
use crate::load::compilations::{Log, Run};
use crate::output::table::table;
use crate::source::{Form, Provenance, without_attempt};

/// How many changed inputs are shown for one recompilation.
const CHANGES_SHOWN: usize = 8;

#[derive(Default, Serialize)]
pub(crate) struct Listing<'a> {
    pub(crate) files: Vec<ListedFile>,
    runs: Vec<ListedRun<'a>>,
    pub(crate) failures: Vec<ReadFailure>,
    /// By rank, the compile ids whose failed guards are known.
    #[serde(skip)]
    explained: FxHashSet<(Option<u32>, &'a str)>,
}

#[derive(Serialize)]
pub(crate) struct ListedFile {
    pub(crate) path: String,
    pub(crate) graphs: Vec<ListedGraph>,
}

#[derive(Serialize)]
pub(crate) struct ListedGraph {
    pub(crate) number: usize,
    pub(crate) line: usize,
    pub(crate) form: PrintedAs,
    pub(crate) stage: Option<String>,
    /// The stage and direction, as a selector names them.
    pub(crate) name: Option<String>,
    /// Whether it only prints an earlier graph again.
    pub(crate) repeats: bool,
    pub(crate) compile_id: Option<String>,
    pub(crate) rank: Option<u32>,
    pub(crate) inputs: usize,
    pub(crate) nodes: usize,
    pub(crate) complete: bool,
    pub(crate) recompiles: Option<Recompilation>,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum PrintedAs {
    Python,
    Graph,
    Table,
}

/// How a graph's inputs differ from those of the same frame's last compilation.
#[derive(Serialize)]
pub(crate) struct Recompilation {
    /// That of the last compilation.
    pub(crate) compile_id: String,
    pub(crate) changes: Vec<InputChange>,
}

#[derive(Serialize)]
pub(crate) struct InputChange {
    pub(crate) input: String,
    pub(crate) what: Aspect,
    pub(crate) before: Option<String>,
    pub(crate) after: Option<String>,
}

#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Aspect {
    Added,
    Removed,
    Rank,
    Dtype,
    Size,
    Stride,
    Device,
    Value,
}

impl From<Form> for PrintedAs {
    fn from(form: Form) -> Self {
        match form {
            Form::Python => PrintedAs::Python,
            Form::Listing => PrintedAs::Graph,
            Form::Table => PrintedAs::Table,
        }
    }
}

impl<'a> Listing<'a> {
    pub(crate) fn add(&mut self, log: &'a Log) {
        for story in log.stories() {
            let ids = story.frames.values().flat_map(|frame| &frame.explained);
            self.explained.extend(ids.map(|&id| (story.rank, id)));
            self.runs.push(ListedRun::new(log, &story));
        }
    }

    /// A graph's direction is known only once its whole compilation has been read.
    pub(crate) fn name_graphs(&mut self, runs: &[Run]) {
        let mut names = FxHashMap::default();
        for own in runs.iter().flat_map(Run::compilations) {
            for (graphs, repeats) in [(&own.graphs, false), (&own.reprints, true)] {
                let entries = graphs.iter().map(|graph| {
                    (
                        (graph.path.to_string_lossy(), graph.number),
                        (&graph.name, repeats),
                    )
                });
                names.extend(entries);
            }
        }
        for ListedFile { path, graphs } in &mut self.files {
            for graph in graphs {
                if let Some(&(name, repeats)) = names.get(&(path.clone().into(), graph.number)) {
                    (graph.name, graph.repeats) = (Some(name.clone()), repeats);
                }
            }
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.files.is_empty() && self.runs.is_empty()
    }

    pub(crate) fn text(&self) -> String {
        let headings = [
            "graph",
            ">line",
            "stage",
            "compile id",
            ">rank",
            ">inputs",
            ">nodes",
            "",
        ];
        let rows = (self.files.iter())
            .flat_map(|file| file.graphs.iter().map(|graph| graph.row(&file.path)));
        let mut paragraphs =
            Vec::from_iter((!self.files.is_empty()).then(|| table(headings, rows)));
        for alike in self
            .runs
            .chunk_by(|one, next| one.rank != next.rank && one.is_like(next))
        {
            let (own, ranks) = (
                alike[0].paragraphs(),
                IndexSet::from_iter(alike.iter().filter_map(|run| run.rank)),
            );
            if self.runs.len() > 1 && !own.is_empty() {
                let on_ranks = match ranks.len() {
                    0 => String::new(),
                    1 => format!(", on rank {}", ranks[0]),
                    _ => format!(", and alike on ranks {}", some_of(&ranks)),
                };
                paragraphs.push(format!("In {}{on_ranks}:\n", inert(&alike[0].path)));
            }
            paragraphs.extend(own);
        }
        for ((rank, id), recompilation) in self.recompilations() {
            if !self.explained.contains(&(rank, without_attempt(id))) {
                let on_rank = rank
                    .map(|rank| format!(" on rank {rank}"))
                    .unwrap_or_default();
                paragraphs.push(format!(
                    "{id} recompiles {}{on_rank}:\n{recompilation}",
                    recompilation.compile_id
                ));
            }
        }
        paragraphs.join("\n")
    }

    /// By rank and compile id. Each stage tells the same story, and Dynamo's tells it in the model's own names.
    fn recompilations(&self) -> IndexMap<(Option<u32>, &str), &Recompilation> {
        let mut stories = IndexMap::new();
        for graph in self.files.iter().flat_map(|file| &file.graphs) {
            let Some(own) = &graph.recompiles else {
                continue;
            };
            let told = stories
                .entry((graph.rank, graph.compile_id.as_deref().unwrap_or_default()))
                .or_insert(own);
            if graph.stage.as_deref() == Some(Provenance::DYNAMO) {
                *told = own;
            }
        }
        stories
    }
}

impl ListedGraph {
    fn row(&self, path: &str) -> [String; 8] {
        let or_dash = |text: Option<String>| text.unwrap_or("-".into());
        [
            format!("{path}#{}", self.number),
            self.line.to_string(),
            or_dash(self.name.clone().or(self.stage.clone())),
            or_dash(self.compile_id.clone()),
            or_dash(self.rank.map(|rank| rank.to_string())),
            grouped(self.inputs),
            grouped(self.nodes),
            match (self.complete, self.repeats) {
                (false, _) => "incomplete",
                (_, true) => "printed before",
                _ => "",
            }
            .into(),
        ]
    }
}

impl Display for Recompilation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for change in self.changes.iter().take(CHANGES_SHOWN) {
            writeln!(f, "  {}", inert(&change.to_string()))?;
        }
        match self.changes.len() {
            0 => writeln!(
                f,
                "  no input's printed type changed; TORCH_LOGS=recompiles names the guard that failed"
            ),
            all if all > CHANGES_SHOWN => writeln!(f, "  and {} more", all - CHANGES_SHOWN),
            _ => Ok(()),
        }
    }
}

impl Display for InputChange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (input, [before, after]) = (
            &self.input,
            [&self.before, &self.after].map(|ty| ty.as_deref().unwrap_or("unknown")),
        );
        match self.what {
            Aspect::Added => write!(f, "{input} is new: {after}"),
            Aspect::Removed => write!(f, "{input} is gone: {before}"),
            aspect => write!(
                f,
                "{input} has another {}: {before} -> {after}",
                format!("{aspect:?}").to_lowercase()
            ),
        }
    }
}
