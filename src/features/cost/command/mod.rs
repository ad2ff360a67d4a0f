//! `fxi cost`

pub(crate) mod flags;

use std::collections::BTreeSet;
use std::io;

use self::flags::{Estimates, Timeline};
use super::report::Costed;
use super::report::totals::{self as report, Detail, Fit, Row, Totals};
use super::sizing::{Family, combinations};
use crate::base::wording::{clip, commas, many, nearest};
use crate::base::{limits, units};
use crate::command::bindings::{Choice, choice};
use crate::command::each_graph::{self, Conclusion, Reports, title};
use crate::command::flags::{Inputs, TextOrJson};
use crate::command::{Exit, Sink};
use crate::engines::binding::{Bound, Symbols, symbols_in};
use crate::engines::cost::{Cost, Key, cost};
use crate::infer::typed::lowering::Lowered;
use crate::output::File;

/// Count FLOPs, bytes moved and peak memory
#[derive(Debug, clap::Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    inputs: Inputs,

    /// Give a symbol a value, or several for a table: s0=8,16,32
    #[arg(long, value_name = "SYMBOL=VALUES", value_parser = choice)]
    bind: Vec<Choice>,

    /// Fail if the peak is higher; with one symbol left open, find its largest value that fits
    #[arg(long, value_name = "SIZE", value_parser = units::memory)]
    memory_limit: Option<i64>,

    /// The lists to show
    #[arg(long, value_name = "KEYS", value_delimiter = ',', default_value = "operator,scope,line,node")]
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
struct Outcome {
    graphs: usize,
    symbols: BTreeSet<&'static str>,
    over_limit: usize,
}

pub(crate) fn run(arguments: &Arguments, sink: &Sink) -> io::Result<Exit> {
    arguments.validate().map_err(io::Error::other)?;
    arguments.timeline.spare(&arguments.inputs.paths)?;
    let gather = |all: &mut Outcome, own: Outcome| {
        all.graphs += own.graphs;
        all.over_limit += own.over_limit;
        all.symbols.extend(own.symbols);
    };
    let report = |file: &File<'_>, config: &_| arguments.file(file, config);
    each_graph::run(&arguments.inputs, sink, arguments.format, report, gather, |all| arguments.conclude(&all))
}

impl Arguments {
    fn conclude(&self, all: &Outcome) -> Conclusion {
        let unknown = self.bind.iter().filter(|(name, _)| all.graphs > 0 && !all.symbols.contains(&**name));
        let failure = |(name, _): &Choice| {
            let hint = match nearest(name, all.symbols.iter().copied()) {
                Some(near) => format!("did you mean `{near}`?"),
                None if all.symbols.is_empty() => "there are no symbols".into(),
                None => format!("the symbols are {}", clip(&commas(&all.symbols).to_string(), 200)),
            };
            format!("no graph has a symbol called `{name}`: {hint}")
        };
        let over =
            if all.over_limit > 0 { format!(": {} over the memory limit", all.over_limit) } else { String::new() };
        Conclusion {
            summary: format!("Costed {}{over}.", many(all.graphs, "graph")),
            failures: unknown.map(failure).collect(),
            has_faults: all.over_limit > 0,
        }
    }

    fn validate(&self) -> Result<(), String> {
        let rows = self.bind.iter().fold(1_usize, |rows, (_, values)| rows.saturating_mul(values.len()));
        let mut seen = BTreeSet::new();
        if let Some((name, _)) = self.bind.iter().find(|(name, _)| !seen.insert(name)) {
            Err(format!("`{name}` is bound twice: for a table, write --bind {name}=8,16"))
        } else if rows > limits::BOUND_ROWS {
            Err(format!("--bind asks for a table of more than {} rows", limits::BOUND_ROWS))
        } else if self.timeline.writes_files()
            && (rows > 1 || !matches!(&self.inputs.paths[..], [only] if !only.is_dir()))
        {
            Err("a timeline is written for one graph at one size: name one file, and bind each symbol to one value"
                .into())
        } else {
            Ok(())
        }
    }

    fn file(&self, file: &File<'_>, config: &crate::Config) -> (Reports, Outcome) {
        let by = self
            .by
            .iter()
            .map(|&by| [Key::Operator, Key::Scope, Key::Line, Key::Node][by as usize])
            .collect::<Vec<_>>();
        let detail =
            Detail { by: &by, top: self.top, fused: self.estimates.fused, hardware: self.estimates.device.as_ref() };
        let mut outcome = Outcome { graphs: file.checked.counts().graphs, ..Outcome::default() };
        let mut reports = Reports::default();
        for (number, (graph, inference)) in (1..).zip(file.checked.graphs()) {
            let title = title(file, number);
            let lowered = Lowered::new(graph, inference, config);
            let (graph, inference) = lowered.get();
            let family = Family { graph, inference, config };
            let wants_symbols = !self.bind.is_empty() || self.memory_limit.is_some();
            let symbols = if wants_symbols { symbols_in(graph, inference) } else { BTreeSet::new() };
            let choices: Vec<Choice> =
                self.bind.iter().filter(|(name, _)| symbols.contains(&**name)).cloned().collect();
            outcome.symbols.extend(symbols);

            let fixed: Symbols = choices
                .iter()
                .filter_map(|(name, values)| Some((name.clone(), values[0])).filter(|_| values.len() == 1))
                .collect();
            let is_table = fixed.len() < choices.len();
            let bound = family.needs_binding(&fixed).then(|| family.at(&fixed));
            let own_cost =
                bound.as_ref().map_or_else(|| cost(graph, inference), |bound| cost(bound.graph(), bound.inference()));
            let mut row = |symbols: Symbols, bound: Option<&Bound>, cost: &Cost<'_>, limit: Option<i64>| {
                let earlier = reports.faults.len();
                reports.faults.extend(bound.into_iter().flat_map(Bound::diagnostics).cloned());
                let totals = (reports.faults.len() == earlier).then(|| Totals::new(cost, detail));
                let fit = limit
                    .zip(totals.as_ref())
                    .map(|(limit, totals)| (limit, fit(family, &symbols, cost, totals, limit)));
                Row { symbols, totals, fit }
            };
            let own = row(fixed, bound.as_ref(), &own_cost, self.memory_limit.filter(|_| !is_table));
            let sweep: Vec<Row> = (combinations(&choices).into_iter().filter(|_| is_table && own.totals.is_some()))
                .map(|symbols| {
                    let bound = family.at(&symbols);
                    row(symbols, Some(&bound), &cost(bound.graph(), bound.inference()), self.memory_limit)
                })
                .collect();
            let fits = || sweep.iter().chain([&own]).filter_map(|row| row.fit.as_ref());
            outcome.over_limit += usize::from(fits().any(|(_, fit)| fit.is_over()));
            if fits().any(|(_, fit)| matches!(fit, Fit::Within(None))) {
                let has_sizes = own_cost.storages().iter().all(|storage| storage.bytes.is_known());
                let cause = if has_sizes { "bind all of its symbols but one" } else { "its peak is unknown" };
                reports.failures.push(format!("cannot hold {title} against the memory limit: {cause}"));
            }

            let costed = Costed { cost: &own_cost, files: [file; 2] };
            match self.format {
                TextOrJson::Json => reports.objects.push(report::json(costed, &own, &sweep, detail)),
                TextOrJson::Text => reports
                    .texts
                    .push(report::text(&title, costed, &own, &sweep, detail) + &self.timeline.chart(costed)),
            }
            if outcome.graphs == 1 && own.totals.is_some() {
                reports
                    .failures
                    .extend(self.timeline.write(costed, &title, detail.hardware).err().map(|error| error.to_string()));
            }
        }
        if outcome.graphs > 1 && self.timeline.writes_files() {
            let (path, graphs) = (file.path, outcome.graphs);
            reports.failures.push(format!("a timeline is written for one graph, and {path} holds {graphs}"));
        }
        (reports, outcome)
    }
}

fn fit(family: Family<'_>, symbols: &Symbols, cost: &Cost<'_>, totals: &Totals, limit: i64) -> Fit {
    let sizes = || cost.storages().iter().map(|storage| storage.bytes);
    let open: BTreeSet<&str> = sizes().flat_map(|bytes| bytes.symbols()).collect();
    match (totals.peak.as_int(), open.first()) {
        (None, Some(symbol)) if open.len() == 1 && sizes().all(|bytes| bytes.is_known()) => {
            Fit::UpTo(symbol, family.largest_fitting(symbols, symbol, limit))
        }
        (peak, _) => Fit::Within(peak.map(|peak| peak <= limit)),
    }
}
