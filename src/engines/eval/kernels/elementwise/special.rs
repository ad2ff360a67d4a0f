//! Special functions of an `f64`, from their series, integrals and continued fractions.

use std::f64::consts::{FRAC_2_SQRT_PI, FRAC_PI_4, LN_2, PI, SQRT_2};

/// B₂, B₄ and so on.
const BERNOULLI: [f64; 7] = [
    1.0 / 6.0,
    -1.0 / 30.0,
    1.0 / 42.0,
    -1.0 / 30.0,
    5.0 / 66.0,
    -691.0 / 2730.0,
    7.0 / 6.0,
];

/// The most terms of a series or a continued fraction.
const TERMS: usize = 5000;

/// Sums a series whose first term is 1, given the ratio of term `k` to the one before.
fn series(ratio: impl Fn(f64) -> f64) -> f64 {
    let (mut sum, mut term) = (1.0, 1.0f64);
    for k in 1..TERMS {
        term *= ratio(k as f64);
        sum += term;
        if term.abs() <= 1e-17 * sum.abs() || term.is_nan() {
            break;
        }
    }
    sum
}

pub(crate) fn log_add_exp(a: f64, b: f64) -> f64 {
    if a == b {
        a + LN_2
    } else {
        a.max(b) + (-(a - b).abs()).exp().ln_1p()
    }
}

pub(super) fn erfcx(x: f64) -> f64 {
    if x > 20.0 {
        series(|k| (0.5 - k) / (x * x)) * FRAC_2_SQRT_PI / 2.0 / x
    } else {
        (x * x).exp() * libm::erfc(x)
    }
}

/// The `x` whose `erfc` is `tail`, for a tail of at most 1: Newton's method on the logarithm, which is concave.
fn erfcinv(tail: f64) -> f64 {
    let step = |x: f64| x + (erfcx(x).ln() - x * x - tail.ln()) * erfcx(x) / FRAC_2_SQRT_PI;
    if tail == 0.0 {
        f64::INFINITY
    } else {
        (0..8).fold((-tail.ln()).sqrt(), |x, _| step(x))
    }
}

pub(super) fn erfinv(y: f64) -> f64 {
    let step = |x: f64| x - (libm::erf(x) - y) * (x * x).exp() / FRAC_2_SQRT_PI;
    if y.abs() < 0.5 {
        (0..5).fold(y / FRAC_2_SQRT_PI, |x, _| step(x))
    } else {
        erfcinv(1.0 - y.abs()).copysign(y)
    }
}

pub(super) fn ndtri(p: f64) -> f64 {
    SQRT_2
        * if p < 0.25 {
            -erfcinv(2.0 * p)
        } else {
            erfinv(2.0 * p - 1.0)
        }
}

pub(super) fn log_ndtr(x: f64) -> f64 {
    let t = x / SQRT_2;
    if x < -1.0 {
        (erfcx(-t) / 2.0).ln() - t * t
    } else {
        (-libm::erfc(t) / 2.0).ln_1p()
    }
}

pub(super) fn digamma(x: f64) -> f64 {
    match x {
        0.0 => f64::INFINITY.copysign(-x),
        ..0.0 if x == x.floor() => f64::NAN,
        ..0.0 => digamma(1.0 - x) - PI / (PI * x.fract()).tan(),
        ..10.0 => digamma(x + 1.0) - 1.0 / x,
        _ => {
            x.ln()
                - 0.5 / x
                - (1..)
                    .zip(BERNOULLI)
                    .map(|(k, b)| b / f64::from(2 * k) / x.powi(2 * k))
                    .sum::<f64>()
        }
    }
}

pub(super) fn polygamma(x: f64, order: f64) -> f64 {
    match order {
        0.0 => digamma(x),
        1.0 if x < 0.5 => (PI / (PI * x).sin()).powi(2) - zeta(2.0, 1.0 - x),
        _ => -(-1f64).powf(order) * libm::tgamma(order + 1.0) * zeta(order + 1.0, x),
    }
}

/// Hurwitz's, by the Euler–Maclaurin formula.
pub(super) fn zeta(s: f64, q: f64) -> f64 {
    if s == 1.0 || (s > 1.0 && q <= 0.0 && q == q.floor()) {
        return f64::INFINITY;
    }
    if s < 1.0 || (q <= 0.0 && s != s.floor()) || q < -(TERMS as f64) {
        return f64::NAN;
    }
    let terms = 16 + (-q).max(0.0) as usize;
    let (head, a): (f64, _) = (
        (0..terms).map(|k| (q + k as f64).powf(-s)).sum(),
        q + terms as f64,
    );
    let (mut sum, mut factor) = (
        head + a.powf(1.0 - s) / (s - 1.0) + a.powf(-s) / 2.0,
        s * a.powf(-s - 1.0) / 2.0,
    );
    for (k, bernoulli) in (1..).map(f64::from).zip(BERNOULLI) {
        sum += bernoulli * factor;
        factor *= (s + 2.0 * k - 1.0) * (s + 2.0 * k) / ((2.0 * k + 1.0) * (2.0 * k + 2.0) * a * a);
    }
    sum
}

/// The regularised lower and upper functions.
pub(super) fn incomplete_gamma(a: f64, x: f64) -> [f64; 2] {
    let scale = (a * x.ln() - x - libm::lgamma(a)).exp();
    let lower = match (a, x) {
        (..0.0, _) | (_, ..0.0) | (0.0, 0.0) | (f64::INFINITY, f64::INFINITY) => f64::NAN,
        (0.0, _) | (_, f64::INFINITY) => 1.0,
        (_, 0.0) | (f64::INFINITY, _) => 0.0,
        _ if x < a + 1.0 => scale / a * series(|k| x / (a + k)),
        _ => {
            let depth = (100 + 10 * a.sqrt() as usize).min(TERMS);
            let tail = (1..depth)
                .rev()
                .map(|k| k as f64)
                .fold(0.0, |tail, k| k * (a - k) / (x + 2.0 * k + 1.0 - a + tail));
            let upper = scale / (x + 1.0 - a + tail);
            return [1.0 - upper, upper];
        }
    };
    [lower, 1.0 - lower]
}

/// `I(|x|) / exp(|x|)`, of order 0 or 1.
pub(super) fn scaled_bessel_i(order: f64, x: f64) -> f64 {
    let x = x.abs();
    if x < 30.0 {
        (x / 2.0).powf(order) * series(|k| x * x / (4.0 * k * (k + order))) * (-x).exp()
    } else {
        series(|k| ((2.0 * k - 1.0).powi(2) - 4.0 * order * order) / (8.0 * k * x))
            / (2.0 * PI * x).sqrt()
    }
}

/// `K(x) * exp(x)`: the trapezoid rule on its integral, which converges geometrically.
pub(super) fn scaled_bessel_k(order: f64, x: f64) -> f64 {
    if x <= 0.0 || !x.is_finite() {
        return if x == 0.0 {
            f64::INFINITY
        } else if x > 0.0 {
            0.0
        } else {
            f64::NAN
        };
    }
    let step = 0.25 / (1.0 + x).sqrt();
    let height = |t: f64| (-2.0 * x * (t / 2.0).sinh().powi(2)).exp() * (order * t).cosh();
    step * (0.5
        + (1..TERMS)
            .map(|k| height(k as f64 * step))
            .take_while(|&height| height > 1e-18)
            .sum::<f64>())
}

pub(super) fn airy_ai(x: f64) -> f64 {
    let (cube, zeta) = (x.powi(3), x.abs().powf(1.5) * 2.0 / 3.0);
    match x {
        _ if !x.is_finite() => f64::NAN,
        1.0.. => (x / 3.0).sqrt() / PI * scaled_bessel_k(1.0 / 3.0, zeta) * (-zeta).exp(),
        -7.0.. => {
            let (even, odd) = (
                series(|k| cube / (3.0 * k * (3.0 * k - 1.0))),
                series(|k| cube / (3.0 * k * (3.0 * k + 1.0))),
            );
            even / (9f64.cbrt() * libm::tgamma(2.0 / 3.0))
                - x * odd / (3f64.cbrt() * libm::tgamma(1.0 / 3.0))
        }
        _ => {
            let (mut sum, mut term) = (0.0, 1.0);
            for k in (0..24).map(f64::from) {
                sum += term * (zeta - FRAC_PI_4 - k * PI / 2.0).cos();
                term *= (6.0 * k + 1.0) * (6.0 * k + 5.0) / (72.0 * (k + 1.0) * zeta);
            }
            sum / (PI * (-x).sqrt()).sqrt()
        }
    }
}
