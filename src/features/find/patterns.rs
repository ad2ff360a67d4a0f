//! `fxi find --pattern`: the matches of rules in each file, and the nearest miss of a rule that has none anywhere.

use std::sync::atomic::{AtomicUsize, Ordering};

use serde::Serialize;

use super::report::LONGEST_LINE;
use crate::base::diag::Diagnostic;
use crate::base::wording::{clip, commas, count, grouped, inert, many};
use crate::command::batch::Batch;
use crate::command::rule_file::RuleFile;
use crate::command::{Exit, complain};
use crate::config::Config;
use crate::engines::rules::{Match, Miss, Subject};
use crate::infer::Typed;
use crate::ir::{NodeId, OrderedMap, print};
use crate::output::File;
use crate::output::json::to_text;
use crate::output::nodes::line_of;

#[derive(Serialize)]
struct FileReport<'a> {
    path: String,
    matches: &'a [MatchReport],
}

#[derive(Serialize)]
struct MatchReport {
    #[serde(flatten)]
    place: Place,
    results: Vec<String>,
    bindings: OrderedMap<String, String>,
}

#[derive(Serialize)]
struct Place {
    rule: String,
    graph: usize,
    subgraph: Option<String>,
    line: usize,
    nodes: Vec<NodeReport>,
}

#[derive(Serialize)]
struct NodeReport {
    name: String,
    line: usize,
    code: String,
}

#[derive(Serialize)]
struct MissReport {
    path: String,
    #[serde(flatten)]
    place: Place,
    reason: String,
    /// The line of the file of rules that the reason is about.
    rule_line: Option<usize>,
    obstacles: usize,
    #[serde(skip)]
    miss: Miss,
}

#[derive(Serialize)]
struct Totals<'a> {
    rules: &'a [Tally],
}

#[derive(Serialize)]
struct Tally {
    rule: String,
    matches: usize,
    nearest_miss: Option<MissReport>,
}

struct Search<'a> {
    rules: &'a RuleFile,
    /// By rule: the fewest obstacles of any place so far, which is 0 once it has matched. A miss with more is of no interest.
    fewest: Vec<AtomicUsize>,
}

/// A graph or subgraph of a file.
#[derive(Clone, Copy)]
struct Within<'a> {
    file: &'a File<'a>,
    number: usize,
    typed: Typed<'a>,
    is_subgraph: bool,
}

impl Within<'_> {
    fn place(self, rule: &str, at: NodeId, nodes: &[NodeId]) -> Place {
        let (graph, inference) = (self.typed.graph, self.typed.inference);
        let node = |&id: &NodeId| NodeReport {
            name: graph[id].name().into(),
            line: line_of(self.file, graph[id].span()),
            code: print::line(graph, inference, id).to_string(),
        };
        Place {
            rule: rule.into(),
            graph: self.number,
            subgraph: self.is_subgraph.then(|| graph.name().into()),
            line: line_of(self.file, graph[at].span()),
            nodes: nodes.iter().map(node).collect(),
        }
    }

    fn report(self, found: &Match) -> MatchReport {
        let (graph, results) = (self.typed.graph, found.results());
        let bindings = found
            .bindings()
            .map(|(name, arg)| (name.into(), arg.repr(graph).to_string()));
        MatchReport {
            place: self.place(found.rule(), results[results.len() - 1], found.nodes()),
            results: results.iter().map(|&id| graph[id].name().into()).collect(),
            bindings: bindings.collect(),
        }
    }
}

impl Place {
    fn text(&self, path: &str, heading: &str) -> String {
        let width = self
            .nodes
            .last()
            .map_or(0, |node| node.line.to_string().len());
        let lines = self.nodes.iter().map(|node| {
            format!(
                "  {:>width$} | {}",
                node.line,
                clip(&node.code, LONGEST_LINE)
            )
        });
        let lines = [format!("{path}:{}: {heading}", self.line)]
            .into_iter()
            .chain(lines);
        lines.map(|line| format!("{}\n", inert(&line))).collect()
    }
}

impl Tally {
    fn add(&mut self, matches: usize, miss: Option<MissReport>) {
        self.matches += matches;
        let misses = self
            .nearest_miss
            .take()
            .into_iter()
            .chain(miss)
            .filter(|_| self.matches == 0);
        self.nearest_miss = misses.min_by_key(|own| own.miss.distance());
    }

    fn miss_text(&self) -> String {
        let Some(own) = &self.nearest_miss else {
            return format!("{} has no match, and nothing comes near it.\n", self.rule);
        };
        let more = match own.obstacles - 1 {
            0 => String::new(),
            more => format!(" (and {})", count(more, "more difference")),
        };
        own.place.text(
            &own.path,
            &format!("nearest miss of {}: {}{more}", self.rule, own.reason),
        )
    }
}

impl Search<'_> {
    fn tallies(&self) -> Vec<Tally> {
        let names = self
            .rules
            .rules
            .rules
            .iter()
            .map(|rule| rule.class.name.to_string());
        names
            .map(|rule| Tally {
                rule,
                matches: 0,
                nearest_miss: None,
            })
            .collect()
    }

    fn file(
        &self,
        file: &File<'_>,
        config: &Config,
    ) -> (Vec<MatchReport>, Vec<Tally>, Option<Diagnostic>) {
        let (mut matches, mut tallies, mut fault) = (Vec::new(), self.tallies(), None);
        for (number, top) in (file.checked.selected.unwrap_or(1)..).zip(file.checked.graphs()) {
            Subject::each(top.into(), config, |subject| {
                let typed = subject.written;
                let within = Within {
                    file,
                    number,
                    typed,
                    is_subgraph: !std::ptr::eq(typed.graph, top.0),
                };
                for ((rule, fewest), tally) in self
                    .rules
                    .rules
                    .rules
                    .iter()
                    .zip(&self.fewest)
                    .zip(&mut tallies)
                {
                    let found = rule
                        .matches(subject)
                        .map_err(|own| _ = fault.get_or_insert(own))
                        .unwrap_or_default();
                    if !found.is_empty() {
                        fewest.store(0, Ordering::Relaxed);
                    }
                    let most = Some(fewest.load(Ordering::Relaxed)).filter(|&most| most > 0);
                    let miss = most.and_then(|most| rule.nearest_miss(subject, most));
                    miss.iter()
                        .for_each(|own| _ = fewest.fetch_min(own.obstacles, Ordering::Relaxed));
                    tally.add(
                        found.len(),
                        miss.map(|miss| self.report_miss(within, &rule.class.name, miss)),
                    );
                    matches.extend(found.iter().map(|own| within.report(own)));
                }
            });
        }
        (matches, tallies, fault)
    }

    fn report_miss(&self, within: Within<'_>, rule: &str, miss: Miss) -> MissReport {
        MissReport {
            path: within.file.path.into(),
            place: within.place(rule, miss.node, &miss.nodes),
            reason: miss.reason.clone(),
            rule_line: self.rules.line_of(miss.span),
            obstacles: miss.obstacles,
            miss,
        }
    }
}

fn text(file: &File<'_>, matches: &[MatchReport]) -> String {
    let one = |found: &MatchReport| {
        let bindings = found
            .bindings
            .iter()
            .map(|(name, value)| format!("{name} = {}", clip(value, 80)));
        found.place.text(
            file.path,
            &format!("{}({})", found.place.rule, commas(bindings)),
        )
    };
    matches.iter().map(one).collect()
}

pub(super) fn run(batch: &Batch<'_>, rules: &RuleFile, is_json: bool) -> anyhow::Result<Exit> {
    let fewest = rules
        .rules
        .rules
        .iter()
        .map(|_| AtomicUsize::new(usize::MAX))
        .collect();
    let search = Search { rules, fewest };
    let render = |file: &File<'_>, config: &Config| {
        let (matches, tallies, fault) = search.file(file, config);
        let report = || {
            to_text(&FileReport {
                path: file.path_as_given(),
                matches: &matches,
            })
        };
        (
            if is_json {
                report()
            } else {
                text(file, &matches)
            },
            (tallies, fault),
        )
    };
    let (mut totals, mut files, mut first_fault) = (search.tallies(), 0, None);
    let tally = batch.run(render, |(tallies, fault)| {
        files += usize::from(tallies.iter().any(|own| own.matches > 0));
        totals
            .iter_mut()
            .zip(tallies)
            .for_each(|(total, own)| total.add(own.matches, own.nearest_miss));
        first_fault = first_fault.take().or(fault);
    })?;
    if let Some(fault) = first_fault {
        return Err(rules.refuse(fault));
    }
    if is_json {
        batch.sink.json(&Totals { rules: &totals })?;
    } else if tally.files > 0 {
        let unmatched = totals.iter().filter(|own| own.matches == 0);
        unmatched.for_each(|own| own.miss_text().lines().for_each(complain));
    }
    let matches: usize = totals.iter().map(|own| own.matches).sum();
    let noun = if matches == 1 { "match" } else { "matches" };
    let each = totals
        .iter()
        .map(|own| format!("{} of {}", grouped(own.matches), own.rule));
    let each = if totals.len() > 1 {
        format!(": {}", commas(each))
    } else {
        String::new()
    };
    let searched = many(tally.files, "file");
    let summary = match matches {
        0 => format!("Found no match in {searched}."),
        _ => format!(
            "Found {} {noun} in {} of {searched}{each}.",
            grouped(matches),
            grouped(files)
        ),
    };
    Ok(batch.conclude(&tally, &summary))
}
