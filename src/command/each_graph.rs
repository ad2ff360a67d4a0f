//! What `fxi cost` and `fxi calls` share: a report on each graph of each file.

use std::io;

use serde::Serialize;

use super::batch::Batch;
use super::flags::{Inputs, TextOrJson};
use super::{Exit, Sink, complain, short_findings};
use crate::base::diag::Diagnostic;
use crate::base::wording::inert;
use crate::config::Config;
use crate::ir::OrderedMap;
use crate::load::check::Checked;
use crate::output::{File, Format, json};

/// What a command makes of one file.
pub(crate) struct Reports<G> {
    /// One for each graph, in whichever format is asked for.
    pub(crate) texts: Vec<String>,
    pub(crate) objects: Vec<G>,
    /// What the values of symbols break.
    pub(crate) faults: Vec<Diagnostic>,
    /// Why a part of the job could not be done.
    pub(crate) failures: Vec<String>,
}

impl<G> Default for Reports<G> {
    fn default() -> Self {
        Reports {
            texts: Vec::new(),
            objects: Vec::new(),
            faults: Vec::new(),
            failures: Vec::new(),
        }
    }
}

#[derive(Serialize)]
struct FileReport<'a, G> {
    path: String,
    graphs: Vec<G>,
    #[serde(flatten)]
    findings: json::Findings<'a>,
}

/// What is said once all files have been read.
pub(crate) struct Conclusion {
    pub(crate) summary: String,
    pub(crate) failures: Vec<String>,
    pub(crate) has_faults: bool,
}

/// Prints the reports on each file. `gather` adds what else `report` gives to a total, which `conclude` sums up.
pub(crate) fn run<G: Serialize, T: Default + Send>(
    inputs: &Inputs,
    sink: &Sink,
    format: TextOrJson,
    report: impl Fn(&File<'_>, &Config) -> (Reports<G>, T) + Sync,
    gather: impl Fn(&mut T, T),
    conclude: impl FnOnce(T) -> Conclusion,
) -> io::Result<Exit> {
    let is_json = format == TextOrJson::Json;
    let batch = Batch::of_reports(inputs, sink, is_json);
    let render = |file: &File<'_>, config: &Config| {
        let (mut reports, own) = report(file, config);
        let (has_faults, failures) = (
            !reports.faults.is_empty(),
            std::mem::take(&mut reports.failures),
        );
        let (output, remarks) = printed(file, reports, is_json);
        (output, (remarks, has_faults, failures, own))
    };
    let (mut total, mut any_faults, mut failures) = (T::default(), false, Vec::new());
    let tally = batch.run(render, |(remarks, has_faults, own_failures, own)| {
        remarks.lines().for_each(complain);
        any_faults |= has_faults;
        failures.extend(own_failures);
        gather(&mut total, own);
    })?;
    let conclusion = conclude(total);
    // A fault of the plan is met again in each graph.
    let failures: OrderedMap<String, ()> = failures
        .into_iter()
        .chain(conclusion.failures)
        .map(|own| (own, ()))
        .collect();
    failures
        .keys()
        .for_each(|failure| complain(&inert(&format!("error: {failure}"))));
    let exit = match (failures.is_empty(), any_faults || conclusion.has_faults) {
        (false, _) => Exit::Failed,
        (_, true) => Exit::Faults,
        _ => Exit::Clean,
    };
    Ok(exit.max(batch.conclude(&tally, &conclusion.summary)))
}

/// A file's output, and the findings to print beside it.
fn printed<G: Serialize>(file: &File<'_>, reports: Reports<G>, is_json: bool) -> (String, String) {
    let Reports {
        texts,
        objects,
        faults,
        ..
    } = reports;
    let has_faults = !faults.is_empty();
    let mut found = if is_json && has_faults {
        file.checked.clone()
    } else {
        Checked::default()
    };
    found.add(faults);
    let with_faults = File {
        checked: &found,
        ..*file
    };
    match is_json {
        true => {
            let findings = json::Findings::new(if has_faults { &with_faults } else { file });
            (
                json::to_text(&FileReport {
                    path: file.path_as_given(),
                    graphs: objects,
                    findings,
                }),
                String::new(),
            )
        }
        false => (texts.join("\n"), short_findings().file(&with_faults)),
    }
}

/// What the graph with this number is called: `run.log#3`, or the path of a file that holds no other.
pub(crate) fn title(file: &File<'_>, number: usize) -> String {
    if file.checked.counts().graphs > 1 {
        format!("{}#{number}", file.path)
    } else {
        file.path_as_given()
    }
}
