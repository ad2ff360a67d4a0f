//! The output of `fxi list`.

use std::fmt::{self, Display};

use indexmap::IndexMap;
use serde::Serialize;

use crate::base::wording::{grouped, inert};
use crate::command::stream_graphs::ReadFailure;
use crate::output::table::table;
use crate::source::Form;

/// How many changed inputs are shown for one recompilation.
const CHANGES_SHOWN: usize = 8;

#[derive(Default, Serialize)]
pub(crate) struct Listing {
    pub(crate) files: Vec<ListedFile>,
    pub(crate) failures: Vec<ReadFailure>,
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

impl Listing {
    pub(crate) fn text(&self) -> String {
        let rows = self
            .files
            .iter()
            .flat_map(|file| file.graphs.iter().map(|graph| graph.row(&file.path)));
        let mut text = table(
            [
                "graph",
                ">line",
                "stage",
                "compile id",
                ">rank",
                ">inputs",
                ">nodes",
                "",
            ],
            rows,
        );
        for ((rank, id), recompilation) in self.recompilations() {
            let on_rank = rank
                .map(|rank| format!(" on rank {rank}"))
                .unwrap_or_default();
            text += &format!(
                "\n{id} recompiles {}{on_rank}:\n{recompilation}",
                recompilation.compile_id
            );
        }
        text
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
            if graph.stage.as_deref() == Some("dynamo_output_graph") {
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
            or_dash(self.stage.clone()),
            or_dash(self.compile_id.clone()),
            or_dash(self.rank.map(|rank| rank.to_string())),
            grouped(self.inputs),
            grouped(self.nodes),
            if self.complete { "" } else { "incomplete" }.into(),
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
