//! `fxi reduce --nan` and `--fault`

use std::path::PathBuf;

use anyhow::anyhow;

use super::{SYMPTOM, refusal};
use crate::command::outputs::is_stream;
use crate::command::summarize;
use crate::engines::eval::Error;
use crate::features::reduce::{Reducer, Reduction};
use crate::features::run::command::flags::{Drawing, Machine, warn_of_unused};
use crate::features::run::report as numeric;
use crate::ir::Graph;
use crate::output::shell::quoted;

#[derive(Debug, clap::Args)]
#[group(skip)]
pub(crate) struct Arguments {
    /// Keep the first NaN or infinity that a run makes
    #[arg(long, group = "symptom", conflicts_with = "node", help_heading = SYMPTOM)]
    nan: bool,

    /// Keep the fault that stops a run, such as an index that is out of range
    #[arg(long, group = "symptom", conflicts_with = "node", help_heading = SYMPTOM)]
    fault: bool,

    /// Take inputs by name from this safetensors file, which may be repeated, and generate the rest
    #[arg(long, value_name = "FILE", help_heading = "Inputs")]
    pub(super) inputs: Vec<PathBuf>,

    /// Where to write the result's inputs, if generated ones do not show it [default: beside --out]
    #[arg(long, value_name = "FILE", help_heading = "Inputs")]
    save: Option<PathBuf>,

    #[command(flatten)]
    pub(super) drawing: Drawing,

    #[command(flatten)]
    machine: Machine,
}

impl Arguments {
    /// Where the result's inputs go, if it turns out to need them.
    pub(super) fn saved_to(&self, all: &super::Arguments) -> Option<PathBuf> {
        let out = all.out.as_ref().filter(|out| !is_stream(out));
        let beside = out
            .filter(|_| self.nan || self.fault)
            .map(|out| out.with_extension("safetensors"));
        let is_run = self.nan || self.fault || all.other.is_some();
        self.save.clone().or(beside).filter(|_| is_run)
    }

    /// The result and how to repeat it, or `None` if the symptom is not one of a run.
    pub(crate) fn reduce(
        &self,
        reducer: &Reducer,
        graph: &Graph,
        all: &super::Arguments,
    ) -> anyhow::Result<Option<(Reduction, Vec<String>)>> {
        if !self.nan && !self.fault {
            let is_idle = self.inputs.is_empty() && self.save.is_none();
            return if is_idle {
                Ok(None)
            } else {
                Err(anyhow!(
                    "--inputs and --save need --nan, --fault or a second graph"
                ))
            };
        }
        let save = self.saved_to(all);
        let runner = self.machine.runner(&self.drawing).find_nan(self.nan);
        let failure = |error: Error| refusal(error.diagnostics()[0].clone());
        let (given, generator) = (
            self.drawing.load_all(&self.inputs)?,
            self.drawing.generator(&all.graph, graph, &all.settings)?,
        );
        let inputs = generator
            .given(given.clone())
            .inputs(graph)
            .map_err(failure)?;
        warn_of_unused(&given, &inputs);
        // What is written beside the graph does not describe a smaller one.
        let (plain, seed) = (self.drawing.plain(), self.drawing.seed);
        let (reduction, needed) = reducer
            .reduce_run(graph, &inputs, &runner, &plain)
            .map_err(failure)?;

        let mut repeat = format!(
            "to repeat it: fxi run THIS_FILE --seed {seed}{}",
            if self.nan { " --find-nan" } else { "" }
        );
        let has_symbols = reduction
            .graph
            .nodes()
            .flat_map(|(_, node)| node.claim().dims())
            .any(|size| size.as_int().is_none());
        match (needed, &save) {
            (None, _) if has_symbols => repeat += ", with the same --bind",
            (None, _) => {}
            (Some(needed), Some(path)) => {
                needed.save(path)?;
                summarize(&numeric::saved(&needed, "input", path));
                let path = path.to_string_lossy();
                repeat += &format!(" --inputs {}", quoted(&all.sharing.redaction().path(&path)));
            }
            (Some(_), None) => {
                repeat = "generated inputs do not show it: reduce with --save to keep those that do"
                    .into()
            }
        }
        Ok(Some((reduction, vec![repeat])))
    }
}
