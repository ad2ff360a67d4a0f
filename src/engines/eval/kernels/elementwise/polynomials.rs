//! Orthogonal polynomials, by their three-term recurrences.

use crate::base::limits;
use crate::engines::eval::kernels::prelude::*;

kernels! {
    "special_chebyshev_polynomial_t" => |call| of(call, |x, n| chebyshev(x, n, x)),
    "special_shifted_chebyshev_polynomial_t" => |call| shifted(call, |x, n| chebyshev(x, n, x)),
    "special_chebyshev_polynomial_u" => |call| of(call, |x, n| chebyshev(x, n, 2.0 * x)),
    "special_shifted_chebyshev_polynomial_u" => |call| shifted(call, |x, n| chebyshev(x, n, 2.0 * x)),
    "special_chebyshev_polynomial_v" => |call| of(call, |x, n| chebyshev(x, n, 2.0 * x - 1.0)),
    "special_shifted_chebyshev_polynomial_v" => |call| shifted(call, |x, n| chebyshev(x, n, 2.0 * x - 1.0)),
    "special_chebyshev_polynomial_w" => |call| of(call, |x, n| chebyshev(x, n, 2.0 * x + 1.0)),
    "special_shifted_chebyshev_polynomial_w" => |call| shifted(call, |x, n| chebyshev(x, n, 2.0 * x + 1.0)),
    "special_hermite_polynomial_h" => |call| of(call, |x, n| recur(n, 2.0 * x, |k, last, before| 2.0 * (x * last - k * before))),
    "special_hermite_polynomial_he" => |call| of(call, |x, n| recur(n, x, |k, last, before| x * last - k * before)),
    "special_laguerre_polynomial_l" => |call| of(call, |x, n| {
        recur(n, 1.0 - x, |k, last, before| ((2.0 * k + 1.0 - x) * last - k * before) / (k + 1.0))
    }),
    "special_legendre_polynomial_p" =>
        |call| of(call, |x, n| recur(n, x, |k, last, before| ((2.0 * k + 1.0) * x * last - k * before) / (k + 1.0))),
}

fn of(call: &Call<'_>, polynomial: fn(f64, f64) -> f64) -> Fallible<Array> {
    at(&call.operand(0), call.operand(1), polynomial)
}

fn shifted(call: &Call<'_>, polynomial: fn(f64, f64) -> f64) -> Fallible<Array> {
    at(&(call.operand(0) * 2.0 - 1.0), call.operand(1), polynomial)
}

fn at(x: &Array, degrees: Array, polynomial: fn(f64, f64) -> f64) -> Fallible<Array> {
    if degrees.ge(limits::POLYNOMIAL_DEGREE + 1.0).any() {
        return Fault::unsupported(format!(
            "a degree is past the limit of {}",
            limits::POLYNOMIAL_DEGREE
        ));
    }
    Ok(x.zip(degrees, polynomial))
}

fn chebyshev(x: f64, degree: f64, first: f64) -> f64 {
    recur(degree, first, |_, last, before| 2.0 * x * last - before)
}

fn recur(degree: f64, first: f64, next: impl Fn(f64, f64, f64) -> f64) -> f64 {
    match degree.trunc() {
        0.0 => 1.0,
        1.0..=limits::POLYNOMIAL_DEGREE => {
            (1..degree as u32)
                .fold((first, 1.0), |(last, before), k| {
                    (next(k.into(), last, before), last)
                })
                .0
        }
        _ => 0.0,
    }
}
