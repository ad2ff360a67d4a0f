//! The steps that compare two tensors.

use super::{Cosine, Element, Rmse, Rule, Same, Verdict, Worst};
use crate::base::wording::list;
use crate::engines::eval::{Tensor, unravel};
use crate::ir::meta::DType;

/// The tolerance between a result and the `f64` reference, where the reference itself has overflowed.
const RESCUE_TOL: f64 = 0.04;
const LEAST_COSINE: f64 = 0.99;
const LEAST_NORM: f64 = 1e-6;

/// A real and an imaginary part.
type Number = [f64; 2];

struct Floats {
    values: Vec<f64>,
    is_complex: bool,
}

impl Floats {
    fn of(tensor: &Tensor) -> Floats {
        Floats {
            values: tensor.to_f64(),
            is_complex: tensor.dtype().is_complex(),
        }
    }

    fn at(&self, index: usize) -> Number {
        if self.is_complex {
            [self.values[2 * index], self.values[2 * index + 1]]
        } else {
            [self.values[index], 0.0]
        }
    }

    fn element(&self, index: usize) -> Element {
        let [real, imaginary] = self.at(index);
        if self.is_complex {
            Element::Complex(real, imaginary)
        } else {
            Element::Real(real)
        }
    }

    fn is_finite(&self) -> bool {
        self.values.iter().all(|value| value.is_finite())
    }
}

fn is_finite(number: Number) -> bool {
    number.iter().all(|part| part.is_finite())
}

fn is_nan(number: Number) -> bool {
    number.iter().any(|part| part.is_nan())
}

fn modulus([real, imaginary]: Number) -> f64 {
    if imaginary == 0.0 {
        real.abs()
    } else {
        real.hypot(imaginary)
    }
}

fn distance(a: Number, b: Number) -> f64 {
    modulus([a[0] - b[0], a[1] - b[1]])
}

fn is_close(reference: Number, result: Number, tol: f64) -> bool {
    reference == result
        || (is_finite(reference)
            && is_finite(result)
            && distance(reference, result) <= tol + tol * modulus(result))
}

/// The Euclidean norm. It scales first, because squares overflow long before the values do.
fn norm(sizes: impl Iterator<Item = f64> + Clone) -> f64 {
    match sizes.clone().fold(0.0, f64::max) {
        largest if largest == 0.0 || largest.is_infinite() => largest,
        largest => {
            largest
                * sizes
                    .map(|size| (size / largest).powi(2))
                    .sum::<f64>()
                    .sqrt()
        }
    }
}

impl Same {
    /// Completes `verdict`, which has the path and the types.
    pub(super) fn tensors(
        &self,
        verdict: Verdict,
        ours: &Tensor,
        theirs: &Tensor,
        fp64: Option<&Tensor>,
    ) -> Verdict {
        let (own, dtype) = (ours.dtype(), theirs.dtype());
        if ours.shape() != theirs.shape() {
            verdict.decided(Rule::Shape, false)
        } else if own != dtype && (self.exact_dtype || own.category() != dtype.category()) {
            verdict.decided(Rule::Dtype, false)
        } else if dtype.is_integral() && self.ignore_non_fp {
            verdict.decided(Rule::Ignored, true)
        } else if dtype.is_integral() {
            self.integers(verdict, ours, theirs)
        } else {
            self.floats(verdict, &ours.to_dtype(dtype), theirs, fp64)
        }
    }

    fn integers(&self, mut verdict: Verdict, reference: &Tensor, result: &Tensor) -> Verdict {
        let exact = |tensor: &Tensor| {
            let is_unsigned = tensor.dtype() == DType::U64;
            tensor.to_i64().into_iter().map(move |bits| {
                if is_unsigned {
                    i128::from(bits as u64)
                } else {
                    bits.into()
                }
            })
        };
        let (mut largest, mut in_both) = (0, 0usize);
        verdict.elements = result.numel();
        for (place, (ours, theirs)) in exact(reference).zip(exact(result)).enumerate() {
            verdict.differing += usize::from(ours != theirs);
            in_both += usize::from(ours != 0 && theirs != 0);
            if ours.abs_diff(theirs) > largest {
                largest = ours.abs_diff(theirs);
                let index = unravel(place, result.shape());
                verdict.worst = Some(Worst {
                    index,
                    reference: Element::Int(ours),
                    result: Element::Int(theirs),
                });
            }
        }
        match self
            .iou
            .filter(|_| result.dtype() == DType::Bool && largest > 0)
        {
            Some(threshold) => {
                let iou = in_both as f64 / (in_both + verdict.differing) as f64;
                Verdict {
                    iou: Some(iou),
                    ..verdict.decided(Rule::Iou, iou >= threshold)
                }
            }
            None => verdict.decided(Rule::Equal, largest == 0),
        }
    }

    fn floats(
        &self,
        mut verdict: Verdict,
        reference: &Tensor,
        result: &Tensor,
        fp64: Option<&Tensor>,
    ) -> Verdict {
        verdict.elements = result.numel();
        // Most tensors pass, and that needs no copies in `f64`.
        if !result.dtype().is_complex() && reference.is_near(result, self.tol) {
            return verdict.decided(Rule::Close, true);
        }
        let (ours, theirs, places) = (Floats::of(reference), Floats::of(result), 0..result.numel());
        let is_nan_in_both = |place: usize| is_nan(ours.at(place)) && is_nan(theirs.at(place));
        let failing = places.clone().filter(|&place| {
            !(is_close(ours.at(place), theirs.at(place), self.tol)
                || (self.equal_nan && is_nan_in_both(place)))
        });
        let badness = |place: usize| match distance(ours.at(place), theirs.at(place))
            / (1.0 + modulus(theirs.at(place)))
        {
            // A true difference says more than a NaN that both have.
            _ if is_nan_in_both(place) => -1.0,
            badness if badness.is_nan() => f64::INFINITY,
            badness => badness,
        };
        verdict.shared_nans = places
            .clone()
            .filter(|&place| is_nan_in_both(place))
            .count();
        let Some(worst) = failing
            .clone()
            .rev()
            .max_by(|&a, &b| badness(a).total_cmp(&badness(b)))
        else {
            return verdict.decided(Rule::Close, true);
        };
        verdict.differing = failing.clone().count();
        let index = unravel(worst, result.shape());
        verdict.worst = Some(Worst {
            index,
            reference: ours.element(worst),
            result: theirs.element(worst),
        });

        if let Some(other) = fp64.filter(|fp64| fp64.shape() != result.shape()) {
            let reference = format!("an fp64 reference of shape {}", list(other.shape()));
            return Verdict::new(
                &verdict.path,
                Rule::Shape,
                false,
                [reference, verdict.result],
            );
        }
        self.beyond_tolerance(
            verdict,
            [&ours, &theirs],
            fp64.map(Floats::of),
            failing,
            result,
        )
    }

    /// Tries the rules that may still pass a result whose `failing` elements are not close.
    fn beyond_tolerance(
        &self,
        verdict: Verdict,
        [ours, theirs]: [&Floats; 2],
        exact: Option<Floats>,
        mut failing: impl Iterator<Item = usize>,
        result: &Tensor,
    ) -> Verdict {
        let places = 0..result.numel();
        if let Some(exact) = exact
            .as_ref()
            .filter(|exact| !ours.is_finite() && theirs.is_finite() && exact.is_finite())
        {
            let is_better = places
                .clone()
                .all(|place| is_close(exact.at(place), theirs.at(place), RESCUE_TOL));
            return verdict.decided(Rule::NonFinite, is_better);
        }
        let exact = exact.filter(|_| !self.cosine);
        let is_usable = |&place: &usize| {
            [ours, theirs]
                .into_iter()
                .chain(&exact)
                .all(|side| is_finite(side.at(place)))
        };
        if !failing.all(|place| is_usable(&place)) {
            return verdict.decided(Rule::NonFinite, false);
        }
        let finite = places.filter(is_usable);
        if self.cosine {
            let cosine = cosine(ours, theirs, finite);
            return Verdict {
                cosine: Some(cosine),
                ..verdict.decided(Rule::Cosine, cosine.similarity >= LEAST_COSINE)
            };
        }
        let Some(exact) = &exact else {
            return verdict.decided(Rule::Close, false);
        };
        let root = (finite.clone().count() as f64).sqrt();
        let error = |side: &Floats| {
            norm(
                finite
                    .clone()
                    .map(|place| distance(exact.at(place), side.at(place)) / root),
            )
        };
        let rmse = Rmse {
            reference: error(ours),
            result: error(theirs),
            multiplier: self.multiplier(result),
        };
        let passed = rmse.result.is_finite()
            && rmse.result <= rmse.multiplier * rmse.reference + self.tol / 10.0;
        Verdict {
            rmse: Some(rmse),
            ..verdict.decided(Rule::Rmse, passed)
        }
    }

    /// The RMSE of few or narrow values is noisy.
    fn multiplier(&self, result: &Tensor) -> f64 {
        match result.numel() {
            _ if self.force_max_multiplier => 10.0,
            ..=10 if self.larger_multiplier_for_small => 10.0,
            ..=500 if self.larger_multiplier_for_small => 8.0,
            ..1000 => 3.0,
            _ if matches!(result.dtype(), DType::F16 | DType::BF16) => 3.0,
            _ if matches!(result.shape(), [_, _, 1, 1]) || self.tol >= 0.02 => 3.0,
            _ => 2.0,
        }
    }
}

fn cosine(ours: &Floats, theirs: &Floats, places: impl Iterator<Item = usize> + Clone) -> Cosine {
    let [own, other] = [ours, theirs]
        .map(|side| norm(places.clone().map(|place| modulus(side.at(place)))).max(LEAST_NORM));
    let parts = places.flat_map(|place| ours.at(place).into_iter().zip(theirs.at(place)));
    Cosine {
        similarity: parts.map(|(a, b)| (a / own) * (b / other)).sum(),
        norm_ratio: other / own,
    }
}

impl Element {
    /// Those of a tensor, in row-major order.
    pub(crate) fn all(tensor: &Tensor) -> Vec<Element> {
        if tensor.dtype().is_integral() {
            return tensor
                .to_i64()
                .into_iter()
                .map(|it| Element::Int(it.into()))
                .collect();
        }
        let floats = Floats::of(tensor);
        (0..tensor.numel())
            .map(|index| floats.element(index))
            .collect()
    }
}
