//! Elementary functions of an `f32`, without branches or calls, so that loops over them vectorise.
//! Each is within a few units in the last place.

use std::f32::consts::{FRAC_1_SQRT_2, FRAC_2_SQRT_PI, LN_2, LOG2_E};

/// The coefficients run from the highest power down.
#[inline(always)]
fn polynomial<const N: usize>(x: f32, coefficients: [f32; N]) -> f32 {
    let mut sum = coefficients[0];
    for &coefficient in &coefficients[1..] {
        sum = sum.mul_add(x, coefficient);
    }
    sum
}

#[inline(always)]
pub(super) fn exp(x: f32) -> f32 {
    /// Adding this leaves a whole number in the low bits.
    const ROUNDER: f32 = 12_582_912.0;
    const LN_2_ERROR: f32 = (std::f64::consts::LN_2 - LN_2 as f64) as f32;
    // Arithmetic that ends in a subnormal number is slow, and masked scores are far below this.
    let vanishes = x < -104.0;
    let x = if vanishes {
        0.0
    } else if x > 89.0 {
        89.0
    } else {
        x
    };
    let shifted = x.mul_add(LOG2_E, ROUNDER);
    let (twos, exponent) = (
        shifted - ROUNDER,
        (shifted.to_bits() as i32).wrapping_sub(ROUNDER.to_bits() as i32),
    );
    let rest = twos.mul_add(-LN_2_ERROR, twos.mul_add(-LN_2, x));
    let series = polynomial(
        rest,
        [
            1.0 / 5040.0,
            1.0 / 720.0,
            1.0 / 120.0,
            1.0 / 24.0,
            1.0 / 6.0,
            0.5,
            1.0,
            1.0,
        ],
    );
    // Two factors, because the ends of the range are past one exponent's.
    let power = |exponent: i32| f32::from_bits((exponent.wrapping_add(127) as u32) << 23);
    if vanishes {
        0.0
    } else {
        series * power(exponent >> 1) * power(exponent.wrapping_sub(exponent >> 1))
    }
}

#[inline(always)]
pub(super) fn log(x: f32) -> f32 {
    let is_subnormal = x < f32::MIN_POSITIVE;
    let bits = (if is_subnormal { x * 8_388_608.0 } else { x }).to_bits() as i32;
    let exponent = bits.wrapping_sub(FRAC_1_SQRT_2.to_bits() as i32) >> 23;
    let mantissa = f32::from_bits(bits.wrapping_sub(exponent << 23) as u32);
    let ratio = (mantissa - 1.0) / (mantissa + 1.0);
    let series = ratio * polynomial(ratio * ratio, [2.0 / 9.0, 2.0 / 7.0, 0.4, 2.0 / 3.0, 2.0]);
    let finite = (exponent as f32 - if is_subnormal { 23.0 } else { 0.0 }).mul_add(LN_2, series);
    let special = if x == 0.0 {
        f32::NEG_INFINITY
    } else if x < 0.0 {
        f32::NAN
    } else {
        x
    };
    if (x > 0.0) & (x < f32::INFINITY) {
        finite
    } else {
        special
    }
}

#[inline(always)]
pub(super) fn tanh(x: f32) -> f32 {
    let series = [
        21844.0 / 6_081_075.0,
        -1382.0 / 155_925.0,
        62.0 / 2835.0,
        -17.0 / 315.0,
        2.0 / 15.0,
        -1.0 / 3.0,
        1.0,
    ];
    let (near, far) = (
        x * polynomial(x * x, series),
        1.0 - 2.0 / (exp(2.0 * x.abs()) + 1.0),
    );
    if x.abs() < 0.45 {
        near
    } else {
        far.copysign(x)
    }
}

/// The series near 0, and elsewhere formula 7.1.26 of Abramowitz and Stegun.
#[inline(always)]
pub(super) fn erf(x: f32) -> f32 {
    let series = [
        -1.0 / 75600.0,
        1.0 / 9360.0,
        -1.0 / 1320.0,
        1.0 / 216.0,
        -1.0 / 42.0,
        0.1,
        -1.0 / 3.0,
        1.0,
    ];
    let near = FRAC_2_SQRT_PI * x * polynomial(x * x, series);
    let magnitude = if x.abs() > 5.0 { 5.0 } else { x.abs() };
    let t = 1.0 / magnitude.mul_add(0.327_591_1, 1.0);
    let tail = t * polynomial(
        t,
        [
            1.061_405_4,
            -1.453_152_1,
            1.421_413_8,
            -0.284_496_72,
            0.254_829_6,
        ],
    );
    if magnitude < 0.75 {
        near
    } else {
        tail.mul_add(-exp(-magnitude * magnitude), 1.0).copysign(x)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_function_is_near_its_exact_value_over_the_whole_range() {
        let check = |name: &str, ours: fn(f32) -> f32, exact: fn(f64) -> f64| {
            let special = [0.0, -0.0, 1.0, f32::INFINITY, f32::NEG_INFINITY];
            for x in (0..=u32::MAX)
                .step_by(40_009)
                .map(f32::from_bits)
                .chain(special)
            {
                let (got, wanted) = (ours(x), exact(x.into()) as f32);
                let is_near = (got - wanted).abs() <= 6e-7 * wanted.abs() + 3e-45;
                assert!(
                    is_near || got == wanted || (got.is_nan() && wanted.is_nan()),
                    "{name}({x}) is {got}"
                );
            }
        };
        check("exp", exp, f64::exp);
        check("log", log, f64::ln);
        check("tanh", tanh, f64::tanh);
        check("erf", erf, libm::erf);
    }
}
