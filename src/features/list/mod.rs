//! What a log holds: a row for each graph, and why its frames broke or were compiled again.

mod advice;
pub(crate) mod command;
mod frames;
pub(crate) mod report;

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use self::report::{Aspect, InputChange, ListedGraph, Recompilation};
use crate::ir::meta::Value;
use crate::ir::{Graph, OrderedMap, Target};
use crate::source::Source;

type Inputs = OrderedMap<String, Value>;

/// One stage of one frame, in one run: a log, or the folder above tlparse's folders.
type Series = (PathBuf, Option<u32>, String, Option<String>);

#[derive(Default)]
pub(crate) struct Catalog {
    latest: FxHashMap<Series, (String, Inputs)>,
}

impl Catalog {
    pub(crate) fn enter(
        &mut self,
        path: &Path,
        source: &Source,
        graph: &Graph,
        number: usize,
    ) -> ListedGraph {
        let run = if source.is_verbatim() {
            path.ancestors().nth(2).unwrap_or(path)
        } else {
            path
        };
        ListedGraph {
            number,
            line: source.position(graph.printing.extent.start).line,
            form: graph.printing.form.into(),
            stage: graph.stage().map(Into::into),
            name: None,
            repeats: false,
            compile_id: graph.compile_id().map(Into::into),
            rank: graph.rank(),
            inputs: graph.inputs().len(),
            nodes: size(graph),
            complete: graph.output().is_some() && !graph.printing.is_elided,
            recompiles: self.compare(run, graph),
        }
    }

    fn compare(&mut self, run: &Path, graph: &Graph) -> Option<Recompilation> {
        let (provenance, id) = (&graph.printing.provenance, graph.compile_id()?);
        let series = (
            run.into(),
            provenance.rank,
            provenance.frame()?.into(),
            provenance.stage.clone(),
        );
        let inputs: Inputs = graph
            .inputs()
            .into_iter()
            .map(|id| (graph[id].name().into(), graph[id].claim().clone()))
            .collect();
        let (earlier_id, earlier) = self.latest.insert(series, (id.into(), inputs.clone()))?;
        // A second attempt, or a second graph of one stage, is the same compilation.
        if earlier_id.split('_').next() == id.split('_').next() {
            return None;
        }
        let names = inputs
            .keys()
            .chain(earlier.keys().filter(|name| !inputs.contains_key(*name)));
        let changes = names.filter_map(|name| {
            let (before, after) = (earlier.get(name), inputs.get(name));
            let what = difference(name, before, after)?;
            let shown = |value: Option<&Value>| {
                value.filter(|value| value.is_known()).map(Value::to_string)
            };
            Some(InputChange {
                input: name.clone(),
                what,
                before: shown(before),
                after: shown(after),
            })
        });
        Some(Recompilation {
            compile_id: earlier_id,
            changes: changes.collect(),
        })
    }
}

fn size(graph: &Graph) -> usize {
    graph
        .nodes()
        .filter(|(_, node)| node.target != Target::Alias)
        .count()
        + graph.subgraphs().map(size).sum::<usize>()
}

fn difference(name: &str, before: Option<&Value>, after: Option<&Value>) -> Option<Aspect> {
    match (before, after) {
        // A size that becomes symbolic is also passed on its own, under the symbol's name.
        (None, Some(Value::Int(size))) | (Some(Value::Int(size)), None)
            if size.as_symbol() == Some(name) =>
        {
            None
        }
        (None, _) => Some(Aspect::Added),
        (_, None) => Some(Aspect::Removed),
        (Some(Value::Tensor(old)), Some(Value::Tensor(new))) => [
            (Aspect::Rank, old.rank() != new.rank()),
            (Aspect::Dtype, old.dtype != new.dtype),
            (Aspect::Size, old.shape != new.shape),
            (Aspect::Stride, old.strides != new.strides),
            (Aspect::Device, old.device != new.device),
        ]
        .into_iter()
        .find_map(|(what, differs)| differs.then_some(what)),
        _ => (before != after).then_some(Aspect::Value),
    }
}
