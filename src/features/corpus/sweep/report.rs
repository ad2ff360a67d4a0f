//! A sweep's report: for a person, and as JUnit.

use std::collections::BTreeSet;

use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use crate::base::wording::{inert, many};
use crate::features::corpus::verdict::{Check, ModelReport, Reason, Report, Verdict};

fn explanation(reason: &Reason) -> String {
    reason
        .graph
        .as_ref()
        .map_or(reason.message.clone(), |graph| {
            format!("{graph}: {}", reason.message)
        })
}

/// A line for each failure of a model, and for each mismatch that is only spelling.
pub(crate) fn model_lines(model: &ModelReport) -> impl Iterator<Item = String> {
    model
        .reasons
        .iter()
        .filter(|reason| reason.verdict != Verdict::Skipped)
        .map(|reason| {
            let level = if reason.verdict == Verdict::Failed {
                "failed"
            } else {
                "note"
            };
            inert(&format!(
                "{level}: {}: {}: {}",
                model.model,
                reason.check.label(),
                explanation(reason)
            ))
            .into_owned()
                + "\n"
        })
}

pub(crate) fn text(report: &Report) -> String {
    let problems = [
        ("failed", &report.corpus.failures),
        ("warning", &report.corpus.warnings),
    ]
    .into_iter()
    .flat_map(|(level, problems)| {
        problems.iter().map(move |problem| {
            inert(&format!(
                "{level}: {}: {}",
                problem.subject, problem.message
            ))
            .into_owned()
                + "\n"
        })
    });
    report
        .models
        .iter()
        .flat_map(model_lines)
        .chain(problems)
        .collect()
}

fn total(models: &[ModelReport], field: fn(&ModelReport) -> usize) -> usize {
    models.iter().map(field).fold(0, usize::saturating_add)
}

/// What passed `check` without being shown to be right, if anything did.
pub(crate) fn unexamined(models: &[ModelReport]) -> Option<String> {
    let (warnings, unverified) = (
        total(models, |model| model.warnings),
        total(models, |model| model.unverified),
    );
    (warnings > 0 || unverified > 0).then(|| {
        format!(
            "{} and {}, which `fxi check` shows",
            many(warnings, "warning"),
            many(unverified, "unverified node")
        )
    })
}

pub(crate) fn summary(report: &Report) -> String {
    let Report { models, corpus, .. } = report;
    let mut text = format!(
        "Swept {}{}: {}, {} ({} with no hash), {}, {}.\n",
        many(models.len(), "model"),
        report
            .shard
            .map_or(String::new(), |shard| format!(" in shard {shard}")),
        many(total(models, |model| model.graphs), "graph"),
        many(total(models, |model| model.regions), "region"),
        total(models, |model| model.unhashed_regions),
        many(corpus.patterns, "pattern"),
        many(corpus.points, "point"),
    );
    let mut row = |heading: &str, counts: String, remark: Option<String>| {
        text += &format!(
            "  {heading:<15}{counts}{}\n",
            remark.map_or(String::new(), |remark| format!(" ({remark})"))
        );
    };
    row("check", tally(models, Check::Types), unexamined(models));
    let numeric = models
        .iter()
        .any(|model| model.d.is_some())
        .then_some((Check::Numbers, "D numbers"));
    let always = [
        (Check::Inputs, "A inputs"),
        (Check::Determinism, "B determinism"),
        (Check::Patterns, "C patterns"),
    ];
    for (check, heading) in always.into_iter().chain(numeric) {
        row(
            heading,
            tally(models, check),
            causes_of_skips(models, check),
        );
    }
    let problems = format!(
        "{}, {}",
        many(corpus.failures.len(), "failure"),
        many(corpus.warnings.len(), "warning")
    );
    row(
        "corpus",
        problems,
        report
            .defers_baseline()
            .then(|| "only --merge applies the baseline".into()),
    );
    text
}

fn tally(models: &[ModelReport], check: Check) -> String {
    let with = |verdict| {
        models
            .iter()
            .filter(|model| model.verdicts().contains(&(check, verdict)))
            .count()
    };
    format!(
        "{} ok, {} failed, {} skipped",
        with(Verdict::Ok),
        with(Verdict::Failed),
        with(Verdict::Skipped)
    )
}

fn causes_of_skips(models: &[ModelReport], check: Check) -> Option<String> {
    let reasons = models.iter().flat_map(|model| &model.reasons);
    let skips =
        reasons.filter(|reason| reason.verdict == Verdict::Skipped && reason.check == check);
    let causes: BTreeSet<&str> = skips.map(|reason| &*reason.message).collect();
    match causes.len() {
        0 => None,
        1..=3 => Some(inert(&Vec::from_iter(causes).join("; ")).into()),
        _ => Some("`--format json` says why".into()),
    }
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
            status
                .set_message(first)
                .set_description(messages.join("\n"));
        }
        let mut case = TestCase::new(name, status);
        case.set_classname(suite);
        case
    };
    let mut junit = quick_junit::Report::new("fxi sweep");
    for model in &report.models {
        let mut suite = TestSuite::new(&model.model);
        for (check, verdict) in model.verdicts() {
            let reasons = model
                .reasons
                .iter()
                .filter(|reason| reason.check == check && reason.verdict == verdict);
            suite.add_test_case(case(
                &model.model,
                &check.label().to_lowercase(),
                verdict,
                reasons.map(explanation).collect(),
            ));
        }
        junit.add_test_suite(suite);
    }
    let mut suite = TestSuite::new("corpus");
    let failures: Vec<String> = report
        .corpus
        .failures
        .iter()
        .map(|problem| format!("{}: {}", problem.subject, problem.message))
        .collect();
    suite.add_test_case(case(
        "corpus",
        "invariants",
        if failures.is_empty() {
            Verdict::Ok
        } else {
            Verdict::Failed
        },
        failures,
    ));
    junit.add_test_suite(suite);
    junit.to_string()
}
