//! `fxi calls`

use std::io;
use std::path::PathBuf;

use super::Calls;
use super::report::{self, GraphReport};
use crate::base::wording::{inert, many};
use crate::command::bindings::binding;
use crate::command::each_graph::{self, Conclusion, Reports, title};
use crate::command::flags::{Inputs, TextOrJson};
use crate::command::{Exit, Sink};
use crate::engines::cost::exchanges::{Tally, exchanges};
use crate::engines::plan::{Handlers, Plan, Program, Usage};
use crate::output::File;
use crate::output::costed::Costed;
use crate::output::traffic::tally_text;

/// Show the tree of modules, operators and collectives
#[derive(Debug, clap::Args)]
pub(crate) struct Arguments {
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
    format: TextOrJson,
}

/// What a file has to say about the run as a whole.
#[derive(Default)]
struct Summary {
    graphs: usize,
    tally: Tally,
    usage: Usage,
}

pub(crate) fn run(arguments: &Arguments, sink: &Sink) -> io::Result<Exit> {
    let mut plan = arguments
        .plan
        .as_ref()
        .map(|path| Plan::read(path, &Handlers::default()))
        .transpose()?
        .unwrap_or_default();
    arguments
        .bind
        .iter()
        .for_each(|(name, value)| plan.bind(name, *value));
    plan.mesh = arguments.mesh.clone().or(plan.mesh);
    let gather = |all: &mut Summary, own: Summary| {
        all.graphs += own.graphs;
        all.tally += own.tally;
        all.usage.merge(&own.usage);
    };
    let conclude = |all: Summary| Conclusion {
        summary: format!(
            "Listed {}: {}.",
            many(all.graphs, "graph"),
            tally_text(all.tally)
        ),
        // One rank's graphs need not use all of a plan, but a flag is meant for them.
        failures: all
            .usage
            .unused()
            .iter()
            .filter(|error| error.line == 0)
            .map(ToString::to_string)
            .collect(),
        has_faults: false,
    };
    each_graph::run(
        &arguments.inputs,
        sink,
        arguments.format,
        |file, config| arguments.file(file, &plan, config),
        gather,
        conclude,
    )
}

impl Arguments {
    fn file(
        &self,
        file: &File<'_>,
        plan: &Plan,
        config: &crate::Config,
    ) -> (Reports<GraphReport>, Summary) {
        let mut summary = Summary {
            graphs: file.checked.counts().graphs,
            ..Summary::default()
        };
        let is_alone =
            summary.graphs == 1 && matches!(&self.inputs.paths[..], [only] if !only.is_dir());
        let mut reports = Reports::default();
        for (number, (graph, inference)) in (1..).zip(file.checked.graphs()) {
            let rank = match plan.resolve(self.rank, &Program::new(graph, inference), config) {
                Ok(rank) => rank,
                Err(error) => {
                    let error = error.in_file(&self.plan.clone().unwrap_or_default());
                    reports.objects.push(GraphReport::Refused {
                        error: error.clone(),
                    });
                    reports.failures.push(error);
                    continue;
                }
            };
            summary.usage.merge(&rank.usage);
            reports
                .faults
                .extend(rank.faults.iter().map(|(_, finding)| finding.clone()));
            let cost = rank.cost();
            let exchanges = exchanges(&cost, &rank.mesh, |group| plan.place_in(group, self.rank));
            let calls = Calls::new(&cost, &exchanges, self.collectives);
            summary.tally += calls.traffic.total;
            let title = title(file, number);
            let heading = match (is_alone, calls.has_derived_scopes) {
                (true, false) => String::new(),
                (_, false) => format!("# {}\n", inert(&title)),
                (_, true) => {
                    format!(
                        "# {}, with scopes derived from the names of parameters and functions\n",
                        inert(&title)
                    )
                }
            };
            match self.format {
                TextOrJson::Text => reports.texts.push(heading + &report::text(&calls)),
                TextOrJson::Json => reports.objects.push(GraphReport::new(
                    Costed {
                        cost: &cost,
                        files: [file; 2],
                    },
                    &calls,
                )),
            }
        }
        (reports, summary)
    }
}
