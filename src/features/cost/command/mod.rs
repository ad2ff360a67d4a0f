//! `fxi cost`

pub(crate) mod flags;

use std::collections::BTreeSet;

use anyhow::ensure;

use self::flags::{Estimates, Timeline};
use super::graph_cost::{Row, with_rows};
use super::report::json::GraphReport;
use super::report::totals::{self as report, Detail};
use super::sizing::{Answer, Family};
use crate::base::limits;
use crate::base::wording::{clip, commas, many, nearest};
use crate::command::bindings::{Choice, choice};
use crate::command::each_graph::{self, Conclusion, Reports, title};
use crate::command::flags::{Inputs, TextOrJson};
use crate::command::{Exit, Sink};
use crate::engines::binding::symbols_in;
use crate::engines::cost::{Cost, Key};
use crate::infer::typed::lowering::Lowered;
use crate::ir::units;
use crate::output::File;
use crate::output::costed::Costed;

/// Count FLOPs, bytes moved and peak memory
#[derive(Debug, clap::Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    inputs: Inputs,

    /// Give a symbol a value, or several for a table: s0=8,16,32
    #[arg(long, value_name = "SYMBOL=VALUES", value_parser = choice)]
    bind: Vec<Choice>,

    /// Fail if the peak can be higher; with one symbol left open, find its largest value that fits
    #[arg(long, value_name = "SIZE", value_parser = units::memory)]
    memory_limit: Option<i64>,

    /// The lists to show
    #[arg(
        long,
        value_name = "KEYS",
        value_delimiter = ',',
        default_value = "operator,scope,line,node"
    )]
    by: Vec<By>,

    /// The length of each list; 0 leaves the totals
    #[arg(long, value_name = "N", default_value = "5")]
    top: usize,

    /// How to show the cost
    #[arg(long, default_value = "text")]
    format: TextOrJson,

    #[command(flatten)]
    estimates: Estimates,

    #[command(flatten)]
    timeline: Timeline,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum By {
    Operator,
    Scope,
    Line,
    Node,
}

/// What a file's graphs have to say about the run as a whole.
#[derive(Default)]
struct Summary {
    graphs: usize,
    symbols: BTreeSet<&'static str>,
    over_limit: usize,
    /// Those of `over_limit` that are not sure to be.
    too_close: usize,
}

pub(crate) fn run(arguments: &Arguments, sink: &Sink) -> anyhow::Result<Exit> {
    arguments.validate()?;
    arguments.timeline.permit(&arguments.inputs.paths)?;
    let gather = |all: &mut Summary, own: Summary| {
        all.graphs += own.graphs;
        all.over_limit += own.over_limit;
        all.too_close += own.too_close;
        all.symbols.extend(own.symbols);
    };
    let report = |file: &File<'_>, config: &_| arguments.file(file, config);
    Ok(each_graph::run(
        &arguments.inputs,
        sink,
        arguments.format,
        report,
        gather,
        |all| arguments.conclude(&all),
    )?)
}

impl Arguments {
    fn conclude(&self, all: &Summary) -> Conclusion {
        let unknown = self
            .bind
            .iter()
            .filter(|(name, _)| all.graphs > 0 && !all.symbols.contains(&**name));
        let failure = |(name, _): &Choice| {
            let hint = match nearest(name, all.symbols.iter().copied()) {
                Some(near) => format!("did you mean `{near}`?"),
                None if all.symbols.is_empty() => "there are no symbols".into(),
                None => format!(
                    "the symbols are {}",
                    clip(&commas(&all.symbols).to_string(), 200)
                ),
            };
            format!("no graph has a symbol called `{name}`: {hint}")
        };
        let over = match (all.over_limit - all.too_close, all.too_close) {
            (0, 0) => String::new(),
            (over, 0) => format!(": {over} over the memory limit"),
            (0, close) => format!(": {close} too close to call"),
            (over, close) => format!(": {over} over the memory limit, {close} too close to call"),
        };
        Conclusion {
            summary: format!("Costed {}{over}.", many(all.graphs, "graph")),
            failures: unknown.map(failure).collect(),
            has_faults: all.over_limit > 0,
        }
    }

    fn validate(&self) -> anyhow::Result<()> {
        let rows = self.bind.iter().fold(1_usize, |rows, (_, values)| {
            rows.saturating_mul(values.len())
        });
        let mut seen = BTreeSet::new();
        for (name, _) in &self.bind {
            ensure!(
                seen.insert(name),
                "`{name}` is bound twice: for a table, write --bind {name}=8,16"
            );
        }
        ensure!(
            rows <= limits::BOUND_ROWS,
            "--bind asks for a table of more than {} rows",
            limits::BOUND_ROWS
        );
        let is_one_graph = rows == 1 && matches!(&self.inputs.paths[..], [only] if !only.is_dir());
        ensure!(
            is_one_graph || !self.timeline.writes_files(),
            "a timeline is written for one graph at one size: name one file, and bind each symbol to one value"
        );
        Ok(())
    }

    fn file(&self, file: &File<'_>, config: &crate::Config) -> (Reports<GraphReport>, Summary) {
        let by = self
            .by
            .iter()
            .map(|&by| [Key::Operator, Key::Scope, Key::Line, Key::Node][by as usize])
            .collect::<Vec<_>>();
        let detail = Detail {
            by: &by,
            top: self.top,
            fused: self.estimates.fused,
            machine: self.estimates.machine(),
        };
        let mut summary = Summary {
            graphs: file.checked.counts().graphs,
            ..Summary::default()
        };
        let mut reports = Reports::default();
        for (number, (graph, inference)) in (1..).zip(file.checked.graphs()) {
            let title = title(file, number);
            let lowered = Lowered::new(graph, inference, config);
            let (graph, inference) = lowered.get();
            let family = Family {
                graph,
                inference,
                config,
                machine: detail.machine,
            };
            let choices = self.choices_for(family, &mut summary);

            with_rows(
                family,
                &choices,
                self.memory_limit,
                detail,
                |cost: &Cost<'_>, own: &Row, sweep: &[Row]| {
                    note_rows(own, sweep, &title, &mut reports, &mut summary);

                    let costed = Costed {
                        cost,
                        files: [file; 2],
                    };
                    match self.format {
                        TextOrJson::Json => reports
                            .objects
                            .push(GraphReport::new(costed, own, sweep, detail)),
                        TextOrJson::Text => {
                            reports.texts.push(
                                report::text(&title, costed, own, sweep, detail)
                                    + &self.timeline.chart(costed),
                            );
                        }
                    }
                    if summary.graphs == 1 && own.totals.is_some() {
                        let unwritten = self
                            .timeline
                            .write(costed, &title, detail.machine.hardware)
                            .err();
                        reports
                            .failures
                            .extend(unwritten.map(|error| error.to_string()));
                    }
                },
            );
        }
        if summary.graphs > 1 && self.timeline.writes_files() {
            let (path, graphs) = (file.path, summary.graphs);
            reports.failures.push(format!(
                "a timeline is written for one graph, and {path} holds {graphs}"
            ));
        }
        (reports, summary)
    }

    /// The bindings that name a symbol of this graph. Adds its symbols to the summary.
    fn choices_for(&self, family: Family<'_>, summary: &mut Summary) -> Vec<Choice> {
        let wants_symbols = !self.bind.is_empty() || self.memory_limit.is_some();
        let symbols = if wants_symbols {
            symbols_in(family.graph, family.inference)
        } else {
            BTreeSet::new()
        };
        let choices: Vec<Choice> = self
            .bind
            .iter()
            .filter(|(name, _)| symbols.contains(&**name))
            .cloned()
            .collect();
        summary.symbols.extend(symbols);
        choices
    }
}

/// Notes the faults of a graph's rows, and how they stand to the memory limit.
fn note_rows(
    own: &Row,
    sweep: &[Row],
    title: &str,
    reports: &mut Reports<GraphReport>,
    summary: &mut Summary,
) {
    let rows = || std::iter::once(own).chain(sweep);
    let answers = || rows().filter_map(|row| row.answer.as_ref());
    let is_over = answers().any(Answer::is_over);
    let is_sure = |own: &Answer| own.is_over() && own.fit.verdict() != "too-close";
    summary.over_limit += usize::from(is_over);
    summary.too_close += usize::from(is_over && !answers().any(is_sure));
    reports
        .faults
        .extend(rows().flat_map(|row| row.faults.iter().cloned()));
    let doubt = answers().find_map(Answer::doubt);
    reports.failures.extend(
        doubt.map(|doubt| format!("cannot hold {title} against the memory limit: {doubt}")),
    );
}
