//! Says whether one thing is faster than another, or only seems so.

use std::fmt;
use std::time::Duration;

/// How much faster the second of two things is. It is displayed as `1.234x p=0.03`, as `1.234x SAME` if chance
/// would explain it, or as `ERROR` if the results were wrong.
///
/// ```
/// use fxi::testing::Speedup;
///
/// assert_eq!(Speedup::new(1.234, 0.03).to_string(), "1.234x p=0.03");
/// assert_eq!(Speedup::new(1.234, 0.03).threshold(0.01).to_string(), "1.234x SAME");
/// assert_eq!(Speedup::wrong().to_string(), "ERROR");
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Speedup {
    /// The ratio and the p-value.
    measured: Option<(f64, f64)>,
    threshold: f64,
}

impl Speedup {
    pub(crate) const DEFAULT_THRESHOLD: f64 = 0.1;

    /// From figures that were worked out elsewhere.
    pub fn new(ratio: f64, p_value: f64) -> Speedup {
        Speedup {
            measured: Some((ratio, p_value)),
            ..Speedup::wrong()
        }
    }

    /// For something whose results were wrong, so that its time means nothing.
    pub fn wrong() -> Speedup {
        Speedup {
            measured: None,
            threshold: Speedup::DEFAULT_THRESHOLD,
        }
    }

    /// The ratio of the medians, with the two-sided p-value of the Mann–Whitney test, which outliers do not sway.
    ///
    /// # Panics
    /// If either has no time.
    pub fn of(baseline: &[Duration], other: &[Duration]) -> Speedup {
        assert!(
            !baseline.is_empty() && !other.is_empty(),
            "a speed-up needs times on both sides"
        );
        let [baseline, other] = [baseline, other].map(|times| {
            let mut times = times.to_vec();
            times.sort();
            times
        });
        let median = |times: &[Duration]| {
            (times[times.len() / 2] + times[(times.len() - 1) / 2]).as_secs_f64()
        };
        // A tie is half a win.
        let wins = |time: &Duration| {
            other.partition_point(|own| own < time) + other.partition_point(|own| own <= time)
        };
        let wins = baseline.iter().map(wins).sum::<usize>() as f64 / 2.0;
        let (n, m) = (baseline.len() as f64, other.len() as f64);
        let z = ((wins - n * m / 2.0).abs() - 0.5).max(0.0) / (n * m * (n + m + 1.0) / 12.0).sqrt();
        Speedup::new(
            median(&baseline) / median(&other),
            libm::erfc(z / std::f64::consts::SQRT_2),
        )
    }

    /// The p-value above which the two count as the same. It is 0.1 at first.
    pub fn threshold(self, threshold: f64) -> Speedup {
        Speedup { threshold, ..self }
    }

    /// The baseline's time over the other's, unless the results were wrong.
    pub fn ratio(&self) -> Option<f64> {
        self.measured.map(|(ratio, _)| ratio)
    }

    /// How likely chance alone is to give such a difference.
    pub fn p_value(&self) -> Option<f64> {
        self.measured.map(|(_, p_value)| p_value)
    }
}

impl fmt::Display for Speedup {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.measured {
            None => f.write_str("ERROR"),
            Some((ratio, p_value)) if p_value > self.threshold => write!(f, "{ratio:.3}x SAME"),
            Some((ratio, p_value)) => write!(f, "{ratio:.3}x p={p_value:.2}"),
        }
    }
}
