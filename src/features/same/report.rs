//! Which values differ, and how.

use serde::Serialize;

use super::{Comparison, Rule, Verdict};
use crate::base::wording::{grouped, inert, many};

/// A line for each difference, and for each value that passed although it is not close.
pub(crate) fn text(comparison: &Comparison) -> String {
    let shown = comparison
        .verdicts
        .iter()
        .filter(|verdict| !verdict.passed || verdict.differing > 0);
    shown
        .map(|verdict| format!("{}\n", inert(&verdict.to_string())))
        .collect()
}

/// "Compared 3 values: 1 differs."
pub(crate) fn summary(comparison: &Comparison) -> String {
    let ignored = comparison
        .verdicts
        .iter()
        .filter(|verdict| verdict.rule == Rule::Ignored)
        .count();
    let verdict = match comparison.differences().count() {
        0 => "no difference".into(),
        1 => "1 differs".into(),
        several => format!("{} differ", grouped(several)),
    };
    let unseen = if ignored > 0 {
        format!(" ({} not looked at)", grouped(ignored))
    } else {
        String::new()
    };
    format!(
        "Compared {}{unseen}: {verdict}.{}",
        many(comparison.verdicts.len(), "value"),
        nan_hint(comparison)
    )
}

fn nan_hint(comparison: &Comparison) -> &'static str {
    let only_nans = comparison
        .differences()
        .all(|verdict| verdict.shared_nans > 0 && verdict.shared_nans == verdict.differing);
    if only_nans && !comparison.is_same() {
        " Only NaNs that both sides have fail, and --equal-nan passes those."
    } else {
        ""
    }
}

#[derive(Serialize)]
pub(crate) struct Compared<'a> {
    values: Vec<VerdictFields<'a>>,
}

impl<'a> Compared<'a> {
    pub(crate) fn new(comparison: &'a Comparison) -> Compared<'a> {
        Compared {
            values: comparison.verdicts.iter().map(VerdictFields::new).collect(),
        }
    }
}

#[derive(Serialize)]
pub(crate) struct VerdictFields<'a> {
    path: &'a str,
    passed: bool,
    rule: &'static str,
    reference: &'a str,
    result: &'a str,
    elements: usize,
    differing: usize,
    shared_nans: usize,
    worst: Option<WorstFields<'a>>,
    iou: Option<f64>,
    cosine: Option<CosineFields>,
    rmse: Option<RmseFields>,
}

/// Elements are strings, because JSON has no NaN and no complex number.
#[derive(Serialize)]
struct WorstFields<'a> {
    index: &'a [usize],
    reference: String,
    result: String,
}

#[derive(Serialize)]
struct CosineFields {
    similarity: f64,
    norm_ratio: f64,
}

#[derive(Serialize)]
struct RmseFields {
    reference: f64,
    result: f64,
    multiplier: f64,
}

impl<'a> VerdictFields<'a> {
    pub(crate) fn new(verdict: &'a Verdict) -> VerdictFields<'a> {
        VerdictFields {
            path: &verdict.path,
            passed: verdict.passed,
            rule: verdict.rule.name(),
            reference: &verdict.reference,
            result: &verdict.result,
            elements: verdict.elements,
            differing: verdict.differing,
            shared_nans: verdict.shared_nans,
            worst: verdict.worst.as_ref().map(|worst| WorstFields {
                index: &worst.index,
                reference: worst.reference.to_string(),
                result: worst.result.to_string(),
            }),
            iou: verdict.iou,
            cosine: (verdict.cosine).map(|own| CosineFields {
                similarity: own.similarity,
                norm_ratio: own.norm_ratio,
            }),
            rmse: (verdict.rmse).map(|own| RmseFields {
                reference: own.reference,
                result: own.result,
                multiplier: own.multiplier,
            }),
        }
    }
}
