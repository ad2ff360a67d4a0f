//! Elementary and special functions.

use std::f64::consts::{LN_2, PI, SQRT_2};

use super::special;
use crate::engines::eval::kernels::prelude::*;

kernels! {
    "exp" | "prims.exp" => |call| call.operand(0).exp(),
    "log" | "prims.log" => |call| call.operand(0).log(),
    "tanh" | "prims.tanh" => |call| call.operand(0).tanh(),
    "erf" | "special_erf" | "prims.erf" => |call| call.operand(0).erf(),
    "sqrt" | "prims.sqrt" => |call| call.operand(0).sqrt(),
    "rsqrt" | "prims.rsqrt" => |call| call.operand(0).sqrt().reciprocal(),
    "reciprocal" | "prims.reciprocal" => |call| call.operand(0).reciprocal(),
    "sin" | "prims.sin" => |call| call.operand(0).sin(),
    "cos" | "prims.cos" => |call| call.operand(0).cos(),
    "tan" | "prims.tan" => |call| call.operand(0).map(f64::tan),
    "sinh" | "prims.sinh" => |call| call.operand(0).map(f64::sinh),
    "cosh" | "prims.cosh" => |call| call.operand(0).map(f64::cosh),
    "asin" | "arcsin" | "prims.asin" => |call| call.operand(0).map(f64::asin),
    "acos" | "arccos" | "prims.acos" => |call| call.operand(0).map(f64::acos),
    "atan" | "arctan" | "prims.atan" => |call| call.operand(0).map(f64::atan),
    "asinh" | "arcsinh" | "prims.asinh" => |call| call.operand(0).map(libm::asinh),
    "acosh" | "arccosh" | "prims.acosh" => |call| call.operand(0).map(|x| if x < 1.0 { f64::NAN } else { libm::acosh(x) }),
    "atanh" | "arctanh" | "prims.atanh" => |call| call.operand(0).map(libm::atanh),
    "exp2" | "special_exp2" | "prims.exp2" => |call| call.operand(0).map(f64::exp2),
    "expm1" | "special_expm1" | "prims.expm1" => |call| call.operand(0).map(f64::exp_m1),
    "log2" | "prims.log2" => |call| call.operand(0).map(f64::log2),
    "log10" | "prims.log10" => |call| call.operand(0).map(f64::log10),
    "log1p" | "special_log1p" | "prims.log1p" => |call| call.operand(0).map(f64::ln_1p),
    "prims.cbrt" => |call| call.operand(0).map(f64::cbrt),
    "sinc" | "special_sinc" => |call| (call.operand(0) * PI).map(sine_over_angle),
    "deg2rad" => |call| call.operand(0) * (PI / 180.0),
    "rad2deg" => |call| call.operand(0) * (180.0 / PI),
    "angle" => |call| call.operand(0).map(|x| if x < 0.0 { PI } else if x.is_nan() { x } else { 0.0 }),
    "atan2" | "arctan2" | "prims.atan2" => |call| binary(call, f64::atan2),
    "hypot" | "prims.hypot" => |call| binary(call, f64::hypot),
    "copysign" => |call| binary(call, f64::copysign),
    "xlogy" | "special_xlogy" => |call| binary(call, |x, y| if x == 0.0 && !y.is_nan() { 0.0 } else { x * y.ln() }),
    "special_xlog1py" => |call| binary(call, |x, y| if x == 0.0 && !y.is_nan() { 0.0 } else { x * y.ln_1p() }),
    "logaddexp" => |call| binary(call, special::log_add_exp),
    "logaddexp2" => |call| binary(call, |a, b| special::log_add_exp(a * LN_2, b * LN_2) / LN_2),
    "logit" | "special_logit" => logit,
    "nan_to_num" => nan_to_num,
    "frexp" | "prims.frexp" => |call| [|x| libm::frexp(x).0, |x| libm::frexp(x).1.into()].map(|part| call.operand(0).map(part)),
    "complex" => |call| Array::complex(call.dtype(), [call.tensor(0), call.tensor(1)]),
    "polar" => |call| Array::complex(call.dtype(), [Array::cos, Array::sin].map(|part| call.tensor(0) * part(&call.tensor(1)))),

    "erfc" | "special_erfc" | "prims.erfc" => |call| call.operand(0).map(libm::erfc),
    "erfinv" | "special_erfinv" | "prims.erf_inv" => |call| call.operand(0).map(special::erfinv),
    "special_erfcx" | "prims.erfcx" => |call| call.operand(0).map(special::erfcx),
    "special_ndtr" => |call| call.operand(0).map(|x| libm::erfc(-x / SQRT_2) / 2.0),
    "special_log_ndtr" => |call| call.operand(0).map(special::log_ndtr),
    "special_ndtri" | "prims.ndtri" => |call| call.operand(0).map(special::ndtri),
    "special_entr" => |call| call.operand(0).map(|x| if x < 0.0 { f64::NEG_INFINITY } else if x == 0.0 { 0.0 } else { -x * x.ln() }),
    "lgamma" | "special_gammaln" | "prims.lgamma" => |call| call.operand(0).map(libm::lgamma),
    "mvlgamma" | "special_multigammaln" => multivariate_lgamma,
    "digamma" | "special_digamma" | "special_psi" | "prims.digamma" => |call| call.operand(0).map(special::digamma),
    "polygamma" | "special_polygamma" | "polygamma_" => |call| call.operand("self").zip(call.float("n"), special::polygamma),
    "special_zeta" | "prims.zeta" => |call| binary(call, special::zeta),
    "igamma" | "special_gammainc" | "prims.igamma" => |call| binary(call, |a, x| special::incomplete_gamma(a, x)[0]),
    "igammac" | "special_gammaincc" | "prims.igammac" => |call| binary(call, |a, x| special::incomplete_gamma(a, x)[1]),
    "i0" | "special_i0" | "special_modified_bessel_i0" | "prims.bessel_i0" =>
        |call| call.operand(0).map(|x| special::scaled_bessel_i(0.0, x) * x.abs().exp()),
    "special_i1" | "special_modified_bessel_i1" | "prims.bessel_i1" =>
        |call| call.operand(0).map(|x| special::scaled_bessel_i(1.0, x).copysign(x) * x.abs().exp()),
    "special_i0e" | "prims.bessel_i0e" => |call| call.operand(0).map(|x| special::scaled_bessel_i(0.0, x)),
    "special_i1e" | "prims.bessel_i1e" => |call| call.operand(0).map(|x| special::scaled_bessel_i(1.0, x).copysign(x)),
    "special_modified_bessel_k0" => |call| call.operand(0).map(|x| special::scaled_bessel_k(0.0, x) * (-x).exp()),
    "special_modified_bessel_k1" => |call| call.operand(0).map(|x| special::scaled_bessel_k(1.0, x) * (-x).exp()),
    "special_scaled_modified_bessel_k0" => |call| call.operand(0).map(|x| special::scaled_bessel_k(0.0, x)),
    "special_scaled_modified_bessel_k1" => |call| call.operand(0).map(|x| special::scaled_bessel_k(1.0, x)),
    "special_bessel_j0" | "prims.bessel_j0" => |call| call.operand(0).map(libm::j0),
    "special_bessel_j1" | "prims.bessel_j1" => |call| call.operand(0).map(libm::j1),
    "special_bessel_y0" => |call| call.operand(0).map(libm::y0),
    "special_bessel_y1" => |call| call.operand(0).map(libm::y1),
    "special_spherical_bessel_j0" | "prims.spherical_bessel_j0" =>
        |call| call.operand(0).map(|x| if x.is_infinite() { 0.0 } else { sine_over_angle(x) }),
    "special_airy_ai" => |call| call.operand(0).map(special::airy_ai),
}

fn binary(call: &Call<'_>, function: fn(f64, f64) -> f64) -> Array {
    call.operand(0).zip(call.operand(1), function)
}

fn sine_over_angle(x: f64) -> f64 {
    if x == 0.0 { 1.0 } else { x.sin() / x }
}

fn logit(call: &Call<'_>) -> Array {
    let (x, eps) = (call.operand(0), call.float_or("eps", -1.0));
    let x = if eps < 0.0 {
        x
    } else {
        x.unless(x.gt(1.0 - eps), 1.0 - eps).unless(x.lt(eps), eps)
    };
    (&x / x.taken_from(1.0)).log()
}

pub(crate) fn largest(dtype: DType) -> f64 {
    match dtype {
        DType::F16 => 65504.0,
        DType::BF16 => f32::from_bits(0x7f7f_0000).into(),
        DType::F32 => f32::MAX.into(),
        _ => f64::MAX,
    }
}

fn nan_to_num(call: &Call<'_>) -> Array {
    let (x, largest) = (call.operand(0), largest(call.dtype()));
    if x.dtype.is_integral() {
        return x;
    }
    x.unless(x.is_nan(), call.float("nan"))
        .unless(x.eq(f64::INFINITY), call.float_or("posinf", largest))
        .unless(x.eq(f64::NEG_INFINITY), call.float_or("neginf", -largest))
}

fn multivariate_lgamma(call: &Call<'_>) -> Fallible<Array> {
    let (x, order) = (call.operand(0), call.size("p"));
    call.context
        .room_for(x.dtype, x.numel().saturating_mul(order))?;
    let terms = (x.unsqueeze(x.rank()) - Array::iota(order).to(x.dtype) * 0.5).map(libm::lgamma);
    Ok(terms.sum(&[x.rank()]) + order as f64 * (order as f64 - 1.0) / 4.0 * PI.ln())
}
