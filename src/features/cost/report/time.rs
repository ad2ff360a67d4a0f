//! A predicted time, with what it rests on.

use serde::Serialize;

use crate::base::wording::count;
use crate::engines::cost::{Hardware, Prediction};
use crate::ir::OrderedMap;
use crate::ir::units::seconds;

#[derive(Clone, Serialize)]
pub(crate) struct Predicted {
    device: String,
    seconds: f64,
    low_seconds: f64,
    high_seconds: f64,
    communication_seconds: f64,
    exposed_communication_seconds: f64,
    borrowed_from: Option<String>,
    untimed_calls: usize,
    #[serde(skip_serializing_if = "OrderedMap::is_empty")]
    terms: OrderedMap<String, f64>,
}

impl Predicted {
    pub(crate) fn of(prediction: Prediction, hardware: &Hardware) -> Predicted {
        let terms = prediction.terms.into_iter();
        Predicted {
            device: hardware.name.clone(),
            seconds: prediction.seconds,
            low_seconds: prediction.seconds * hardware.fit.low,
            high_seconds: prediction.seconds * hardware.fit.high,
            communication_seconds: prediction.communication,
            exposed_communication_seconds: prediction.exposed,
            borrowed_from: hardware.borrows_from().map(Into::into),
            untimed_calls: prediction.untimed,
            terms: terms
                .map(|((kind, term), nominal)| (format!("{kind}.{term}"), nominal))
                .collect(),
        }
    }

    /// "1.25 ms", or "at least 1.25 ms"
    pub(crate) fn total(&self) -> String {
        let lacking = if self.untimed_calls > 0 {
            "at least "
        } else {
            ""
        };
        format!("{lacking}{}", seconds(self.seconds))
    }

    pub(crate) fn lines(&self, is_fused: bool) -> Vec<(&'static str, String)> {
        let [low, high, busy, exposed] = [
            self.low_seconds,
            self.high_seconds,
            self.communication_seconds,
            self.exposed_communication_seconds,
        ]
        .map(seconds);
        let kernels = if is_fused {
            "fused"
        } else {
            "with a kernel for each call"
        };
        let headline = format!(
            "{} on {} ({low} to {high}), {kernels}",
            self.total(),
            self.device
        );
        let remarks = [
            (self.communication_seconds > 0.0)
                .then(|| format!("collectives take {busy} at nominal rates, of which the device waits {exposed}")),
            (self.untimed_calls > 0).then(|| {
                format!("without {} whose FLOPs or whose group's size is not known", count(self.untimed_calls, "call"))
            }),
            (self.borrowed_from.as_ref())
                .map(|other| format!("the efficiencies and the range are borrowed from {other}, and the error here is not known")),
        ];
        let remarks = remarks.into_iter().flatten().map(|remark| ("", remark));
        std::iter::once(("Predicted time", headline))
            .chain(remarks)
            .collect()
    }
}
