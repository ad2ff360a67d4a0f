//! The verdicts on a run: for a person, as JSON and as JUnit.

use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};
use serde::Serialize;

use super::{largest_first, provenance};
use crate::base::wording::{grouped, inert, many};
use crate::features::spec::SkipCategory;
use crate::features::spec::compare::{Comparison, Judged, Verdict};
use crate::features::spec::enum_names::ByName;
use crate::features::spec::sample::Draw;
use crate::features::spec::skip::family;
use crate::output::table::table;

const EXAMPLES: usize = 2;
const NOTHING_PASSED: &str = "nothing passed, so the run shows nothing";

fn word(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Pass => "pass",
        Verdict::Fail => "fail",
        Verdict::Skip(_) => "skip",
    }
}

fn category(case: &Judged) -> Option<SkipCategory> {
    if let Verdict::Skip(category) = case.verdict {
        Some(category)
    } else {
        None
    }
}

fn skips(comparison: &Comparison) -> Vec<(SkipCategory, Vec<&Judged>)> {
    largest_first(
        comparison
            .cases
            .iter()
            .filter_map(|case| Some((category(case)?, case))),
    )
}

/// Only the skips for want of a builder have families.
fn families<'a>(
    category: SkipCategory,
    cases: &[&'a Judged],
) -> Vec<(&'static str, Vec<&'a Judged>)> {
    let cases = cases.iter().filter(|_| category == SkipCategory::NoBuilder);
    largest_first(cases.map(|&case| (family(&case.overload), case)))
}

fn examples<'a>(cases: &[&'a Judged]) -> Vec<&'a str> {
    cases.iter().take(EXAMPLES).map(|case| &*case.id).collect()
}

/// A line for each failure, or with `all` for each case, and then the skips by category.
pub(crate) fn text(comparison: &Comparison, all: bool) -> String {
    let line = |case: &Judged| {
        let category = category(case).map_or(String::new(), |category| format!("{category}: "));
        inert(&format!(
            "{}: {}: {category}{}",
            word(case.verdict),
            case.id,
            case.reason
        ))
        .into_owned()
            + "\n"
    };
    let lines: String = comparison
        .cases
        .iter()
        .filter(|case| all || case.verdict == Verdict::Fail)
        .map(line)
        .collect();
    let mut rows = Vec::new();
    for (category, cases) in skips(comparison) {
        let families = families(category, &cases);
        let shown = if families.is_empty() {
            examples(&cases)
        } else {
            Vec::new()
        };
        rows.push([category.to_string(), grouped(cases.len()), shown.join(", ")]);
        rows.extend(families.iter().map(|(name, cases)| {
            [
                format!("  {name}"),
                grouped(cases.len()),
                examples(cases).join(", "),
            ]
        }));
    }
    match (rows.is_empty(), lines.is_empty()) {
        (true, _) => lines,
        (false, no_lines) => {
            lines
                + if no_lines { "" } else { "\n" }
                + &table(["skipped as", ">cases", "such as"], rows)
        }
    }
}

/// Passed, failed and skipped.
fn counts(comparison: &Comparison) -> [usize; 3] {
    let [passed, failed] = [Verdict::Pass, Verdict::Fail].map(|verdict| comparison.count(verdict));
    [passed, failed, comparison.cases.len() - passed - failed]
}

pub(crate) fn summary(comparison: &Comparison) -> String {
    let mut text: String = comparison
        .notes
        .iter()
        .map(|note| format!("warning: {note}\n"))
        .collect();
    let [passed, failed, skipped] = counts(comparison).map(grouped);
    text += &format!(
        "Compared {}: {passed} passed, {failed} failed, {skipped} skipped.\n",
        many(comparison.cases.len(), "case")
    );
    if let Some(hook) = comparison.hook {
        let (forward, backward) = (
            grouped(hook.forward),
            many(hook.backward, "backward marker"),
        );
        text += &format!(
            "C++ hook: {} ({forward} forward and {backward}).\n",
            hook.reach()
        );
    }
    text += &provenance(&comparison.draw);
    if let [0, 0, _] = counts(comparison) {
        text += &format!("error: {NOTHING_PASSED}\n");
    }
    text
}

#[derive(Serialize)]
pub(crate) struct Report<'a> {
    passed: usize,
    failed: usize,
    skipped: usize,
    pooled: bool,
    warnings: &'a [String],
    hook: Option<HookReport>,
    skips: Vec<SkipGroup<'a>>,
    sample: &'a Draw,
    cases: Vec<CaseVerdict<'a>>,
}

#[derive(Serialize)]
struct HookReport {
    reach: &'static str,
    forward: usize,
    backward: usize,
}

#[derive(Serialize)]
struct SkipGroup<'a> {
    category: ByName<SkipCategory>,
    cases: usize,
    families: Vec<Family<'a>>,
}

#[derive(Serialize)]
struct Family<'a> {
    family: &'static str,
    cases: usize,
    examples: Vec<&'a str>,
}

#[derive(Serialize)]
struct CaseVerdict<'a> {
    id: &'a str,
    overload: &'a str,
    verdict: &'static str,
    category: Option<ByName<SkipCategory>>,
    reason: &'a str,
}

impl<'a> Report<'a> {
    pub(crate) fn new(comparison: &'a Comparison) -> Self {
        let case = |case: &'a Judged| CaseVerdict {
            id: &case.id,
            overload: &case.overload,
            verdict: word(case.verdict),
            category: category(case).map(ByName),
            reason: &case.reason,
        };
        let family = |(family, cases): (_, Vec<&'a Judged>)| Family {
            family,
            cases: cases.len(),
            examples: examples(&cases),
        };
        let group = |(category, cases): (_, Vec<&'a Judged>)| SkipGroup {
            category: ByName(category),
            cases: cases.len(),
            families: families(category, &cases).into_iter().map(family).collect(),
        };
        let [passed, failed, skipped] = counts(comparison);
        Report {
            passed,
            failed,
            skipped,
            pooled: comparison.pooled,
            warnings: &comparison.notes,
            hook: comparison.hook.map(|hook| HookReport {
                reach: hook.reach(),
                forward: hook.forward,
                backward: hook.backward,
            }),
            skips: skips(comparison).into_iter().map(group).collect(),
            sample: &comparison.draw,
            cases: comparison.cases.iter().map(case).collect(),
        }
    }
}

pub(crate) fn junit(comparison: &Comparison) -> Result<String, quick_junit::SerializeError> {
    let mut suite = TestSuite::new("op specs");
    for case in &comparison.cases {
        let mut status = match case.verdict {
            Verdict::Pass => TestCaseStatus::success(),
            Verdict::Fail => TestCaseStatus::non_success(NonSuccessKind::Failure),
            Verdict::Skip(_) => TestCaseStatus::skipped(),
        };
        status.set_message(&*inert(&case.reason));
        category(case)
            .into_iter()
            .for_each(|category| _ = status.set_type(category.to_string()));
        let mut test = TestCase::new(&*inert(&case.id), status);
        test.set_classname(&*inert(&case.overload));
        suite.add_test_case(test);
    }
    if let [0, 0, _] = counts(comparison) {
        let mut status = TestCaseStatus::non_success(NonSuccessKind::Failure);
        status.set_message(NOTHING_PASSED);
        suite.add_test_case(TestCase::new("the run", status));
    }
    for line in provenance(&comparison.draw)
        .lines()
        .chain(comparison.notes.iter().map(String::as_str))
    {
        suite.add_property(("sample", line));
    }
    let mut report = quick_junit::Report::new("fxi spec compare");
    report.add_test_suite(suite);
    report.to_string()
}
