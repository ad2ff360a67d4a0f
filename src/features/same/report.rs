//! Which values differ, and how.

use serde_json::{Value as Json, json};

use super::{Comparison, Rule, Verdict};
use crate::base::wording::{grouped, inert, many};
use crate::output::json::to_text;

/// A line for each difference, and for each value that passed although it is not close.
pub(crate) fn text(comparison: &Comparison) -> String {
    let shown = comparison.verdicts.iter().filter(|verdict| !verdict.passed || verdict.differing > 0);
    shown.map(|verdict| format!("{}\n", inert(&verdict.to_string()))).collect()
}

/// "Compared 3 values: 1 differs."
pub(crate) fn summary(comparison: &Comparison) -> String {
    let ignored = comparison.verdicts.iter().filter(|verdict| verdict.rule == Rule::Ignored).count();
    let verdict = match comparison.differences().count() {
        0 => "no difference".into(),
        1 => "1 differs".into(),
        several => format!("{} differ", grouped(several)),
    };
    let unseen = if ignored > 0 { format!(" ({} not looked at)", grouped(ignored)) } else { String::new() };
    format!("Compared {}{unseen}: {verdict}.{}", many(comparison.verdicts.len(), "value"), nan_hint(comparison))
}

pub(crate) fn nan_hint(comparison: &Comparison) -> &'static str {
    let only_nans =
        comparison.differences().all(|verdict| verdict.shared_nans > 0 && verdict.shared_nans == verdict.differing);
    if only_nans && !comparison.is_same() {
        " Only NaNs that both sides have fail, and --equal-nan passes those."
    } else {
        ""
    }
}

pub(crate) fn json(comparison: &Comparison) -> String {
    to_text(&json!({"values": verdicts_json(comparison)})) + "\n"
}

pub(crate) fn verdicts_json(comparison: &Comparison) -> Json {
    comparison.verdicts.iter().map(verdict_json).collect()
}

/// Elements are strings, because JSON has no NaN and no complex number.
pub(crate) fn verdict_json(verdict: &Verdict) -> Json {
    let worst = verdict.worst.as_ref().map(|worst| {
        json!({"index": worst.index, "reference": worst.reference.to_string(), "result": worst.result.to_string()})
    });
    json!({
        "path": verdict.path,
        "passed": verdict.passed,
        "rule": verdict.rule.name(),
        "reference": verdict.reference,
        "result": verdict.result,
        "elements": verdict.elements,
        "differing": verdict.differing,
        "shared_nans": verdict.shared_nans,
        "worst": worst,
        "iou": verdict.iou,
        "cosine": verdict.cosine.map(|cosine| json!({"similarity": cosine.similarity, "norm_ratio": cosine.norm_ratio})),
        "rmse": verdict.rmse.map(|rmse| json!({"reference": rmse.reference, "result": rmse.result, "multiplier": rmse.multiplier})),
    })
}
