//! A sweep's report: for a person, and as JUnit.

use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use crate::base::wording::{inert, many};
use crate::features::corpus::verdict::{ModelReport, Reason, Report, Verdict};

fn explanation(reason: &Reason) -> String {
    reason.graph.as_ref().map_or(reason.message.clone(), |graph| format!("{graph}: {}", reason.message))
}

/// A line for each failure of a model, and for each mismatch that is only spelling.
pub(crate) fn model_lines(model: &ModelReport) -> impl Iterator<Item = String> {
    model.reasons.iter().filter(|reason| reason.verdict != Verdict::Skipped).map(|reason| {
        let level = if reason.verdict == Verdict::Failed { "failed" } else { "note" };
        inert(&format!("{level}: {}: {}: {}", model.model, reason.label(), explanation(reason))).into_owned() + "\n"
    })
}

pub(crate) fn text(report: &Report) -> String {
    let problems = [("failed", &report.corpus.failures), ("warning", &report.corpus.warnings)].into_iter().flat_map(
        |(level, problems)| {
            problems.iter().map(move |problem| {
                inert(&format!("{level}: {}: {}", problem.subject, problem.message)).into_owned() + "\n"
            })
        },
    );
    report.models.iter().flat_map(model_lines).chain(problems).collect()
}

pub(crate) fn summary(report: &Report) -> String {
    let total = |field: fn(&ModelReport) -> usize| report.models.iter().map(field).fold(0, usize::saturating_add);
    let mut text = format!(
        "Swept {}{}: {}, {} ({} with no hash), {}, {}.\n",
        many(report.models.len(), "model"),
        report.shard.map_or(String::new(), |shard| format!(" in shard {shard}")),
        many(total(|model| model.graphs), "graph"),
        many(total(|model| model.regions), "region"),
        total(|model| model.unhashed_regions),
        many(report.corpus.patterns, "pattern"),
        many(report.corpus.points, "point"),
    );
    let numeric = report.models.iter().any(|model| model.d.is_some()).then_some("D numbers");
    for (index, name) in ["check", "A inputs", "B determinism", "C patterns"].into_iter().chain(numeric).enumerate() {
        let has = |model: &ModelReport, verdict| model.verdicts().get(index).is_some_and(|own| own.1 == verdict);
        let with = |verdict| report.models.iter().filter(|model| has(model, verdict)).count();
        text += &format!(
            "  {name:<15}{} ok, {} failed, {} skipped",
            with(Verdict::Ok),
            with(Verdict::Failed),
            with(Verdict::Skipped)
        );
        let skips = report
            .models
            .iter()
            .flat_map(|model| &model.reasons)
            .filter(|reason| reason.verdict == Verdict::Skipped && name.starts_with(&reason.label()));
        let causes: std::collections::BTreeSet<&str> = skips.map(|reason| &*reason.message).collect();
        text += &if causes.is_empty() {
            "\n".into()
        } else if causes.len() > 3 {
            " (`--format json` says why)\n".into()
        } else {
            format!(" ({})\n", inert(&Vec::from_iter(causes).join("; ")))
        };
    }
    text + &format!(
        "  {:<15}{}, {}",
        "corpus",
        many(report.corpus.failures.len(), "failure"),
        many(report.corpus.warnings.len(), "warning")
    )
}

/// A suite for each model with a case for each check, and one for the corpus invariants.
pub(crate) fn junit(report: &Report) -> Result<String, quick_junit::SerializeError> {
    let case = |suite: &str, name: &str, verdict, messages: Vec<String>| {
        let mut status = match verdict {
            Verdict::Ok => TestCaseStatus::success(),
            Verdict::Failed => TestCaseStatus::non_success(NonSuccessKind::Failure),
            Verdict::Skipped => TestCaseStatus::skipped(),
        };
        if let Some(first) = messages.first() {
            status.set_message(first).set_description(messages.join("\n"));
        }
        let mut case = TestCase::new(name, status);
        case.set_classname(suite);
        case
    };
    let mut junit = quick_junit::Report::new("fxi sweep");
    for model in &report.models {
        let mut suite = TestSuite::new(&model.model);
        for (check, verdict) in model.verdicts() {
            let reasons = model.reasons.iter().filter(|reason| reason.check == check && reason.verdict == verdict);
            suite.add_test_case(case(&model.model, check, verdict, reasons.map(explanation).collect()));
        }
        junit.add_test_suite(suite);
    }
    let mut suite = TestSuite::new("corpus");
    let failures: Vec<String> =
        report.corpus.failures.iter().map(|problem| format!("{}: {}", problem.subject, problem.message)).collect();
    suite.add_test_case(case(
        "corpus",
        "invariants",
        if failures.is_empty() { Verdict::Ok } else { Verdict::Failed },
        failures,
    ));
    junit.add_test_suite(suite);
    junit.to_string()
}
