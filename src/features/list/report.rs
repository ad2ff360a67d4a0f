//! The output of `fxi list`.

use std::fmt::Write;

use serde_json::{Value as Json, json};

use super::{Change, Entry};
use crate::base::wording::{grouped, inert};
use crate::output::table::table;
use crate::source::Form;

/// How many changed inputs are shown for one recompilation.
const CHANGES_SHOWN: usize = 8;

pub(crate) type Listed = (String, Vec<Entry>);

pub(crate) fn text(files: &[Listed]) -> String {
    let entries = || files.iter().flat_map(|(path, entries)| entries.iter().map(move |entry| (path, entry)));
    let row = |(path, entry): (&String, &Entry)| {
        let or_dash = |text: Option<String>| text.unwrap_or("-".into());
        [
            format!("{path}#{}", entry.number),
            entry.line.to_string(),
            or_dash(entry.provenance.stage.clone()),
            or_dash(entry.provenance.compile_id.clone()),
            or_dash(entry.provenance.rank.map(|rank| rank.to_string())),
            grouped(entry.inputs),
            grouped(entry.nodes),
            if entry.is_complete { "" } else { "incomplete" }.into(),
        ]
    };
    let mut text =
        table(["graph", ">line", "stage", "compile id", ">rank", ">inputs", ">nodes", ""], entries().map(row));

    // Each stage tells the same story, and Dynamo's tells it in the model's own names.
    let mut stories = indexmap::IndexMap::new();
    for (_, entry) in entries().filter(|(_, entry)| entry.recompilation.is_some()) {
        let told = stories.entry((entry.provenance.rank, &entry.provenance.compile_id)).or_insert(entry);
        if entry.provenance.stage.as_deref() == Some("dynamo_output_graph") {
            *told = entry;
        }
    }
    for ((rank, id), recompilation) in
        stories.iter().filter_map(|(key, entry)| Some((key, entry.recompilation.as_ref()?)))
    {
        let on_rank = rank.map(|rank| format!(" on rank {rank}")).unwrap_or_default();
        let _ = writeln!(text, "\n{} recompiles {}{on_rank}:", id.as_deref().unwrap_or_default(), recompilation.after);
        for Change { input, what, before, after } in recompilation.changes.iter().take(CHANGES_SHOWN) {
            let line = match *what {
                "added" => format!("{input} is new: {after}"),
                "removed" => format!("{input} is gone: {before}"),
                _ => format!("{input} has another {what}: {before} -> {after}"),
            };
            let _ = writeln!(text, "  {}", inert(&line));
        }
        match recompilation.changes.len() {
            0 => {
                text.push_str("  no input's printed type changed; TORCH_LOGS=recompiles names the guard that failed\n")
            }
            all if all > CHANGES_SHOWN => _ = writeln!(text, "  and {} more", all - CHANGES_SHOWN),
            _ => {}
        }
    }
    text
}

pub(crate) fn json(files: &[Listed]) -> Vec<Json> {
    let known = |value: &crate::ir::meta::Value| value.is_known().then(|| value.to_string());
    let change = |change: &Change| json!({"input": change.input, "what": change.what, "before": known(&change.before), "after": known(&change.after)});
    let graph = |entry: &Entry| {
        json!({
            "number": entry.number,
            "line": entry.line,
            "form": match entry.form { Form::Python => "python", Form::Listing => "graph", Form::Table => "table" },
            "stage": entry.provenance.stage,
            "compile_id": entry.provenance.compile_id,
            "rank": entry.provenance.rank,
            "inputs": entry.inputs,
            "nodes": entry.nodes,
            "complete": entry.is_complete,
            "recompiles": entry.recompilation.as_ref().map(|own| json!({"compile_id": own.after, "changes": Json::from_iter(own.changes.iter().map(change))})),
        })
    };
    files
        .iter()
        .map(|(path, entries)| json!({"path": path, "graphs": Json::from_iter(entries.iter().map(graph))}))
        .collect()
}
