//! Drafts the plan of a whole step from a log, and marks what the log cannot tell.

use std::collections::BTreeSet;
use std::io;
use std::path::Path;

use anyhow::ensure;
use serde::Serialize;

use crate::base::wording::{commas, inert, many};
use crate::command::flags::TextOrJson;
use crate::command::stream_graphs::read_run;
use crate::command::{Exit, Sink, summarize};
use crate::config::Config;
use crate::engines::binding::symbols_in;
use crate::infer::{Inference, Site};
use crate::ir::Graph;
use crate::ir::sym::Dim;
use crate::load::compilations::{Absence, Compilation, Printed, Run, Stage};
use crate::output::json::to_text;

/// The stages that can stand for a piece, the best first, each with that of its backward.
const STAGES: [(Stage, Option<Stage>); 4] = [
    (Stage::Forward, Some(Stage::Backward)),
    (Stage::Inference, None),
    (Stage::PostGradForward, Some(Stage::PostGradBackward)),
    (Stage::PostGradInference, None),
];

#[derive(Serialize)]
struct DraftReport {
    plan: String,
}

#[derive(Default)]
struct Draft {
    pieces: Vec<String>,
    missing: Vec<String>,
    symbols: BTreeSet<&'static str>,
    trains: bool,
}

pub(super) fn run(path: &Path, format: TextOrJson, sink: &Sink) -> anyhow::Result<Exit> {
    let (run, failures) = read_run(path);
    let mut draft = Draft::default();
    let stories = run.logs.iter().flat_map(|log| log.stories());
    // The other ranks are taken to do the same.
    if let Some(story) = stories
        .into_iter()
        .find(|story| !story.compilations.is_empty())
    {
        for compilation in story.compilations.iter().filter(|own| !own.is_abandoned()) {
            let number = compilation
                .frame_id()
                .and_then(|id| Some(id.rsplit_once('/')?.0));
            let function = number.and_then(|number| story.frames.get(number)?.function);
            draft.add(&run, compilation, function.map(|own| &*own.name))?;
        }
        let uncompiled = story.limits.iter().map(|own| own.frame.unwrap_or("?"));
        draft
            .missing
            .extend(uncompiled.map(|frame| {
                format!("frame {frame} was compiled too often, and then ran eagerly")
            }));
    }
    if draft.pieces.is_empty() && !failures.is_empty() {
        return Ok(Exit::Failed);
    }
    ensure!(
        !draft.pieces.is_empty(),
        "{} holds no graph of AOTAutograd or Inductor: log a step with TORCH_LOGS=aot_graphs and TORCHINDUCTOR_FORCE_DISABLE_CACHES=1",
        path.display()
    );
    draft.missing.extend(
        (!failures.is_empty()).then(|| "some graphs of the log could not be read".to_string()),
    );
    let plan = draft.text();
    match format {
        TextOrJson::Json => sink.json(&DraftReport { plan })?,
        TextOrJson::Text => sink.text(&plan)?,
    };
    summarize(&format!(
        "Drafted {}. Replace each `unknown`, and settle what is under `missing`.",
        many(draft.pieces.len(), "piece")
    ));
    Ok(if failures.is_empty() {
        Exit::Clean
    } else {
        Exit::Failed
    })
}

fn selector(graph: &Printed) -> String {
    to_text(&format!("{}#{}", graph.path.display(), graph.number))
}

/// The list of a forward's parameters and buffers, if AOTAutograd's metadata is in the log.
fn parameters_of(
    compilation: &Compilation,
    graph: &Graph,
    inference: &Inference,
) -> Option<String> {
    let outer = compilation.metadata.as_ref()?;
    let metadata = outer.inner.as_deref().unwrap_or(outer);
    let inputs = Site::all(graph, inference).filter(|site| site.node().target.is_input());
    let inputs = Vec::from_iter(inputs.skip(metadata.tokens));
    let places = metadata.static_inputs.as_ref()?;
    let fixed = places.iter().filter_map(|&place| inputs.get(place));
    let tensors = fixed.filter(|site| site.value().as_tensor().is_some());
    let names = Vec::from_iter(tensors.map(|site| site.node().name()));
    (inputs.len() == metadata.inputs.len()).then(|| format!("[{}]", commas(&names)))
}

impl Draft {
    fn add(
        &mut self,
        run: &Run,
        compilation: &Compilation,
        function: Option<&str>,
    ) -> io::Result<()> {
        let name = format!("piece_{}", self.pieces.len() + 1);
        let id = compilation.frame_id().unwrap_or("?");
        let found = STAGES
            .iter()
            .find_map(|&(forward, backward)| Some((compilation.graph(forward)?, backward)));
        let Some((forward, backward)) = found else {
            // Its parts follow as compilations of their own.
            if compilation
                .gaps
                .iter()
                .all(|gap| gap.cause != Absence::Split)
            {
                self.missing
                    .push(format!("the log has no forward graph of compilation {id}"));
            }
            return Ok(());
        };
        let again = if id.ends_with("/0") || id == "?" {
            ""
        } else {
            "; it compiles its frame again, so delete whichever the step does not run"
        };
        let of = function.map_or(String::new(), |function| format!(" of `{function}`"));
        let mut lines = vec![
            format!(
                "    - name: {name}  # {}",
                inert(&format!("compilation {id}{of}{again}"))
            ),
            format!("graph: {}", selector(forward)),
        ];
        match backward.map(|stage| compilation.graph(stage)) {
            Some(Some(graph)) => lines.push(format!("backward: {}", selector(graph))),
            Some(None) => self
                .missing
                .push(format!("the log has no backward of {name}")),
            None => {}
        }
        self.trains |= backward.is_some();

        let (_, checked) = run.load(forward, &Config::default())?;
        let mut parameters = None;
        for (graph, inference) in checked.graphs() {
            self.symbols.extend(
                symbols_in(graph, inference)
                    .into_iter()
                    .filter(|name| Dim::is_backed(name)),
            );
            parameters = parameters_of(compilation, graph, inference);
        }
        lines.push(format!(
            "parameters: {}",
            parameters
                .as_deref()
                .unwrap_or("unknown  # the names of the inputs that are weights")
        ));
        lines.push(
            "repeat: unknown  # how often one forward runs it, each time with other parameters"
                .into(),
        );
        self.pieces.push(lines.join("\n      ") + "\n");
        Ok(())
    }

    fn text(&self) -> String {
        let mut text = String::from(
            "# Paths are relative to this file. The step cannot fit while anything is `unknown` or `missing`.\n# memory_limit: 80GiB\n",
        );
        if !self.symbols.is_empty() {
            let entries = Vec::from_iter(self.symbols.iter().map(|name| format!("{name}: <size>")));
            text += &format!("symbols: {{{}}}\n", commas(&entries));
        }
        text += &format!("step:\n  pieces:\n{}", self.pieces.concat());
        text += "  parameters:\n    shards: unknown  # the ranks that FSDP spreads a parameter over, or 1\n";
        text += "    dtype: unknown  # that of the stored parameters, such as f32\n";
        if self.trains {
            text += "  optimizer: unknown  # such as {kind: adamw, implementation: foreach}\n";
            text += "  micro_batches: unknown  # the forwards and backwards in one step of the optimizer\n";
        }
        text += "  missing:\n    - \"code that was not compiled: add a piece for each part of it, and delete this line\"\n";
        text.extend(
            self.missing
                .iter()
                .map(|gap| format!("    - {}\n", to_text(gap))),
        );
        text
    }
}
