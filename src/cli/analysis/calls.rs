//! `fxi calls`

use std::io;
use std::path::PathBuf;

use super::flags::{FileConfigs, binding};
use crate::analysis::calls::{Calls, Tally};
use crate::analysis::dry_run::{Handlers, Plan, Program, Usage};
use crate::check::Checked;
use crate::cli::args::{Inputs, TextOrJson};
use crate::cli::batch::Batch;
use crate::cli::{Exit, complain, short_findings};
use crate::report::analysis::cost::file_json;
use crate::report::analysis::{Costed, calls as report};
use crate::report::summary::many;
use crate::report::{File, Format, Frame, inert, json};

#[derive(Debug, clap::Args)]
pub(in crate::cli) struct Arguments {
    #[command(flatten)]
    inputs: Inputs,

    /// Leave out the operators
    #[arg(long)]
    collectives: bool,

    /// Take scopes, symbols, the mesh and data-dependent values from the plan of a dry run
    #[arg(long, value_name = "FILE")]
    plan: Option<PathBuf>,

    /// The rank that the graphs run on
    #[arg(long, value_name = "N", requires = "plan", default_value = "0")]
    rank: usize,

    /// The sizes of the device mesh, for a DTensor's local shape: 2,4
    #[arg(long, value_name = "SIZES", value_delimiter = ',', value_parser = clap::value_parser!(i64).range(1..=65536))]
    mesh: Option<Vec<i64>>,

    /// Give a symbol a value: s0=16
    #[arg(long, value_name = "SYMBOL=VALUE", value_parser = binding)]
    bind: Vec<(String, i64)>,

    /// How to show the tree
    #[arg(long, default_value = "text")]
    pub(super) format: TextOrJson,
}

/// What a file has to say about the run as a whole.
#[derive(Default)]
struct Outcome {
    graphs: usize,
    tally: Tally,
    usage: Usage,
    /// Lines for standard error, and the status that they lead to.
    remarks: Vec<(String, Exit)>,
}

pub(super) fn run(arguments: &Arguments) -> io::Result<Exit> {
    let mut plan =
        arguments.plan.as_ref().map(|path| Plan::read(path, &Handlers::default())).transpose()?.unwrap_or_default();
    arguments.bind.iter().for_each(|(name, value)| plan.bind(name, *value));
    plan.mesh = arguments.mesh.clone().or(plan.mesh);
    let is_json = arguments.format == TextOrJson::Json;
    let frame = if is_json { json::files_frame() } else { Frame { separator: "\n", ..Frame::default() } };
    let batch = Batch { inputs: &arguments.inputs, frame, findings_aside: !is_json, sidecars: false };
    let configs = FileConfigs::new(&arguments.inputs.settings)?;
    let (mut all, mut exit) = (Outcome::default(), Exit::Clean);
    let tally = batch.run(
        |file| arguments.file(file, &plan, &configs.of(file)),
        |outcome| {
            all.graphs += outcome.graphs;
            all.tally += outcome.tally;
            all.usage.merge(&outcome.usage);
            for (remark, status) in outcome.remarks {
                remark.lines().for_each(complain);
                exit = exit.max(status);
            }
        },
    )?;
    // One rank's graphs need not use all of a plan, but a flag is meant for them.
    for error in all.usage.unused().iter().filter(|error| error.line == 0) {
        complain(&inert(&format!("error: {error}")));
        exit = Exit::Failed;
    }
    Ok(exit.max(
        batch.conclude(&tally, &format!("Listed {}: {}.", many(all.graphs, "graph"), report::tally_text(all.tally))),
    ))
}

impl Arguments {
    fn file(&self, file: &File<'_>, plan: &Plan, config: &crate::Config) -> (String, Outcome) {
        let mut outcome = Outcome { graphs: file.checked.counts().graphs, ..Outcome::default() };
        let is_alone = outcome.graphs == 1 && matches!(&self.inputs.paths[..], [only] if !only.is_dir());
        let (mut texts, mut objects) = (Vec::new(), Vec::new());
        for (number, (graph, inference)) in (1..).zip(file.checked.graphs()) {
            let rank = match plan.resolve(self.rank, &Program::new(graph, inference), config) {
                Ok(rank) => rank,
                Err(error) => {
                    let error = format!("error: {}", error.in_file(&self.plan.clone().unwrap_or_default()));
                    outcome.remarks.push((inert(&error).into(), Exit::Failed));
                    objects.push(serde_json::Value::Null);
                    continue;
                }
            };
            outcome.usage.merge(rank.usage());
            if !rank.faults.is_empty() {
                let mut found = Checked::default();
                found.add(rank.faults.iter().map(|(_, finding)| finding.clone()).collect());
                outcome.remarks.push((short_findings().file(&File { checked: &found, ..*file }), Exit::Faults));
            }
            let cost = rank.cost();
            let calls = Calls::new(&cost, &rank.mesh, self.collectives);
            outcome.tally += calls.traffic.total;
            let title = if outcome.graphs > 1 { format!("{}#{number}", file.path) } else { file.path_as_given() };
            let is_derived = !calls.by_line && cost.steps().iter().any(|step| step.scope.is_derived());
            let heading = match (is_alone, is_derived) {
                (true, false) => String::new(),
                (_, false) => format!("# {}\n", inert(&title)),
                (_, true) => {
                    format!("# {}, with scopes derived from the names of parameters and functions\n", inert(&title))
                }
            };
            match self.format {
                TextOrJson::Text => texts.push(heading + &report::text(&calls)),
                TextOrJson::Json => objects.push(report::json(Costed { cost: &cost, files: [file; 2] }, &calls)),
            }
        }
        (if self.format == TextOrJson::Json { file_json(file, objects) } else { texts.join("\n") }, outcome)
    }
}
