//! Tells a difference from rounding. Both sides also run in `f64`: a difference is real if it shows there too, and is
//! larger than what rounding did to either side.

use super::trials::Range;
use crate::engines::equivalence::EdgeKind;
use crate::engines::eval::Tensor;
use crate::ir::meta::DType;

/// The distance from 1 to the next number.
pub(super) fn epsilon(dtype: DType) -> f64 {
    match dtype.real() {
        DType::F64 => f64::EPSILON,
        DType::F32 => f32::EPSILON.into(),
        DType::F16 => 2f64.powi(-10),
        DType::BF16 => 2f64.powi(-7),
        _ => 0.25,
    }
}

pub(super) fn greatest(dtype: DType) -> f64 {
    match dtype.real() {
        DType::F64 => f64::MAX,
        DType::F32 | DType::BF16 => 3.38e38,
        DType::F16 => 65504.0,
        _ => 240.0,
    }
}

/// Below it, numbers lose digits.
fn least(dtype: DType) -> f64 {
    match dtype.real() {
        DType::F64 => f64::MIN_POSITIVE,
        DType::F32 | DType::BF16 => f32::MIN_POSITIVE.into(),
        DType::F16 => 2f64.powi(-23),
        _ => 2f64.powi(-6),
    }
}

/// What a mismatch is, from the least to the most grave.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Finding {
    Edge(EdgeKind),
    Difference,
}

/// What is known of the run, besides its results.
pub(super) struct Judge {
    pub(super) range: Range,
    /// The largest literal or input, where no wider run shows how much is rounded.
    pub(super) scale: f64,
    /// Whether only integers went in, so that no rounding of an input can explain anything.
    pub(super) is_exact: bool,
    /// Whether a NaN in place of an infinity counts. Among sums and products alone, any regrouping does that.
    pub(super) tells_nan_from_infinity: bool,
    /// Whether the sign of a zero counts. That of a long sum depends on the kernel.
    pub(super) tells_zeros_apart: bool,
}

/// The elements that show one finding.
pub(super) struct Shown {
    pub(super) finding: Finding,
    pub(super) worst: usize,
    pub(super) count: usize,
    excess: f64,
}

impl Judge {
    /// Both tensors have one type. `wide` has the results of the runs in `f64`, if those could be made.
    pub(super) fn compare(&self, own: [&Tensor; 2], wide: Option<[&Tensor; 2]>) -> Vec<Shown> {
        let (dtype, mut shown) = (own[0].dtype(), Vec::<Shown>::new());
        let wide = wide.filter(|wide| wide.iter().all(|it| it.shape() == own[0].shape()));
        let parts = if dtype.is_complex() { 2 } else { 1 };
        let mut note = |finding, place: usize, excess| match shown
            .iter_mut()
            .find(|it| it.finding == finding)
        {
            Some(known) if excess > known.excess => {
                (known.worst, known.excess, known.count) = (place / parts, excess, known.count + 1)
            }
            Some(known) => known.count += 1,
            None => shown.push(Shown {
                finding,
                worst: place / parts,
                count: 1,
                excess,
            }),
        };
        if dtype.is_integral() {
            let ([a, b], wide) = (
                own.map(Tensor::to_i64),
                wide.map(|it| it.map(Tensor::to_i64)),
            );
            for place in (0..a.len()).filter(|&place| a[place] != b[place]) {
                if self.is_exact || wide.as_ref().is_none_or(|[a, b]| a[place] != b[place]) {
                    note(self.of_values(), place, a[place].abs_diff(b[place]) as f64);
                }
            }
            return shown;
        }
        let [a, b] = own.map(Tensor::to_f64);
        let [wide_a, wide_b] =
            wide.map_or_else(|| [a.clone(), b.clone()], |it| it.map(Tensor::to_f64));
        let noise = |place: usize| {
            let errors = [a[place] - wide_a[place], b[place] - wide_b[place]];
            errors
                .into_iter()
                .filter(|it| it.is_finite())
                .map(f64::abs)
                .sum::<f64>()
        };
        let (usual_noise, usual_size) = (
            upper_quartile((0..a.len()).map(noise)),
            upper_quartile(wide_a.iter().map(|it| it.abs())),
        );
        // Without a wider run, the rounding within the graph is only guessed.
        let is_widest = wide.is_none() || dtype.real() == DType::F64;
        let share = if is_widest {
            epsilon(dtype).powf(0.55)
        } else {
            epsilon(dtype)
        };
        let floor = least(dtype)
            + if is_widest {
                500.0 * epsilon(dtype) * self.scale.min(1e6)
            } else {
                0.0
            };
        // In 16 bits, a few steps of rounding are already a visible share of the value.
        let margin = if !is_widest && epsilon(dtype) > 1e-4 {
            0.5
        } else {
            1.0
        };
        for place in 0..a.len() {
            let (own, wide) = ([a[place], b[place]], [wide_a[place], wide_b[place]]);
            let size = wide[0].abs().max(wide[1].abs());
            let allowed = floor
                + margin
                    * (share * (2.0 * size + usual_size) + 4.0 * noise(place).max(usual_noise));
            let distance = (own[0] - own[1]).abs().min((wide[0] - wide[1]).abs());
            match own.map(f64::is_finite) {
                [true, true] if distance > allowed => note(self.of_values(), place, distance),
                [true, true] => {
                    let is_flipped =
                        |[a, b]: [f64; 2]| a == 0.0 && b == 0.0 && a.to_bits() != b.to_bits();
                    if self.tells_zeros_apart
                        && is_flipped(own)
                        && is_flipped(wide)
                        && self.range != Range::NonFinite
                    {
                        note(Finding::Edge(EdgeKind::SignedZero), place, 0.0);
                    }
                }
                _ => self
                    .of_non_finite(own, wide, dtype)
                    .into_iter()
                    .for_each(|finding| note(finding, place, f64::MAX)),
            }
        }
        shown
    }

    /// A quick look, which spares the runs in `f64` where nothing but finite values differ.
    pub(super) fn may_show_edge(&self, own: [&Tensor; 2]) -> bool {
        if self.range != Range::NonFinite && self.range != Range::NegativeZero {
            let [a, b] = own.map(Tensor::to_f64);
            let is_plain = |(a, b): (&f64, &f64)| {
                a.to_bits() == b.to_bits() || (a.is_finite() && b.is_finite() && a != b)
            };
            return !a.iter().zip(&b).all(is_plain);
        }
        own[0] != own[1] && !self.compare(own, None).is_empty()
    }

    fn of_values(&self) -> Finding {
        match self.range {
            Range::NonFinite => Finding::Edge(EdgeKind::NonFinite),
            Range::NegativeZero => Finding::Edge(EdgeKind::SignedZero),
            _ => Finding::Difference,
        }
    }

    /// For two elements of which at least one is not finite.
    fn of_non_finite(&self, own: [f64; 2], wide: [f64; 2], dtype: DType) -> Option<Finding> {
        let disagree = |[a, b]: [f64; 2]| match (a.is_finite(), b.is_finite()) {
            (false, false) if a.is_nan() || b.is_nan() => {
                a.is_nan() != b.is_nan()
                    && self.tells_nan_from_infinity
                    && self.range != Range::Extreme
            }
            (false, false) => a != b,
            (ours, theirs) => ours != theirs,
        };
        // Next to the greatest number, rounding decides what overflows.
        let is_borderline = own
            .iter()
            .any(|it| it.is_finite() && it.abs() > greatest(dtype) / 4.0);
        let is_one_finite = own[0].is_finite() != own[1].is_finite();
        match self.range {
            _ if !disagree(own) || is_borderline => None,
            // Two overflows may end in either sign.
            Range::Extreme if !is_one_finite => None,
            Range::Ordinary | Range::Moderate | Range::Constants
                if disagree(wide) && is_one_finite =>
            {
                Some(Finding::Difference)
            }
            Range::NegativeZero => Some(Finding::Edge(EdgeKind::SignedZero)),
            _ => Some(Finding::Edge(EdgeKind::NonFinite)),
        }
    }
}

/// Of the finite values. A few that are wild, as after a comparison that rounding has flipped, do not move it.
fn upper_quartile(values: impl Iterator<Item = f64>) -> f64 {
    // The bits of numbers that are not negative have their order.
    let mut bits = Vec::from_iter(values.filter(|it| it.is_finite()).map(f64::to_bits));
    let place = bits.len() * 3 / 4;
    if bits.is_empty() {
        0.0
    } else {
        f64::from_bits(*bits.select_nth_unstable(place).1)
    }
}
