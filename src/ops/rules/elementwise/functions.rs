//! Mathematical functions. Nearly all turn integers into floats.

use super::kernel::{allowed_dtype, elementwise, floating, operands, promoting};
use crate::ops::rules::prelude::*;

rules! {
    "aten.acos.*" | "aten.acosh.*" | "aten.asin.*" | "aten.asinh.*" | "aten.atan.*" | "aten.atanh.*"
        | "aten.arccos.*" | "aten.arccosh.*" | "aten.arcsin.*" | "aten.arcsinh.*" | "aten.arctan.*"
        | "aten.arctanh.*" | "aten.cos.*" | "aten.cosh.*" | "aten.sin.*" | "aten.sinh.*" | "aten.tan.*"
        | "aten.tanh.*" | "aten.sinc.*" | "aten.exp.*" | "aten.exp2.*" | "aten.expm1.*" | "aten.log.*"
        | "aten.log10.*" | "aten.log1p.*" | "aten.log2.*" | "aten.reciprocal.*" | "aten.rsqrt.*" | "aten.sqrt.*"
        | "aten.sigmoid.*" | "aten.special_exp2.*" | "aten.special_expm1.*" | "aten.special_log1p.*"
        | "aten.special_expit.*" | "aten.special_sinc.*" => |call| floating(call, Dtypes::ANY),
    "aten.special_airy_ai.*" | "aten.special_bessel_j0.*" | "aten.special_bessel_j1.*" | "aten.special_bessel_y0.*"
        | "aten.special_bessel_y1.*" | "aten.special_erfcx.*" | "aten.special_log_ndtr.*" | "aten.special_ndtri.*"
        | "aten.special_modified_bessel_i0.*" | "aten.special_modified_bessel_i1.*"
        | "aten.special_modified_bessel_k0.*" | "aten.special_modified_bessel_k1.*"
        | "aten.special_scaled_modified_bessel_k0.*" | "aten.special_scaled_modified_bessel_k1.*"
        | "aten.special_spherical_bessel_j0.*" | "aten.special_zeta.*" | "aten.special_hermite_polynomial_h.*"
        | "aten.special_hermite_polynomial_he.*" | "aten.special_laguerre_polynomial_l.*"
        | "aten.special_legendre_polynomial_p.*" | "aten.special_chebyshev_polynomial_t.*"
        | "aten.special_chebyshev_polynomial_u.*" | "aten.special_chebyshev_polynomial_v.*"
        | "aten.special_chebyshev_polynomial_w.*" | "aten.special_shifted_chebyshev_polynomial_t.*"
        | "aten.special_shifted_chebyshev_polynomial_u.*" | "aten.special_shifted_chebyshev_polynomial_v.*"
        | "aten.special_shifted_chebyshev_polynomial_w.*" => special,
    "aten.atan2.*" | "aten.arctan2.*" | "aten.copysign.*" | "aten.erf.*" | "aten.erfc.*" | "aten.erfinv.*"
        | "aten.digamma.*" | "aten.lgamma.*" | "aten.i0.*" | "aten.logit.*" | "aten.xlogy.*"
        | "aten.special_digamma.*" | "aten.special_psi.*" | "aten.special_entr.*" | "aten.special_erf.*"
        | "aten.special_erfc.*" | "aten.special_erfinv.*" | "aten.special_gammaln.*" | "aten.special_i0.*"
        | "aten.special_i0e.*" | "aten.special_i1.*" | "aten.special_i1e.*" | "aten.special_logit.*"
        | "aten.special_ndtr.*" | "aten.special_xlog1py.*" | "aten.special_xlogy.*" =>
        |call| floating(call, Dtypes::REAL),
    "aten.igamma.*" | "aten.igammac.*" | "aten.special_gammainc.*" | "aten.special_gammaincc.*" =>
        |call| promoting(call, Dtypes::FLOAT),
    "aten.logaddexp.*" | "aten.logaddexp2.*" => |call| promoting(call, Dtypes::INEXACT),
    "aten.polygamma.*" | "aten.special_polygamma.*" =>
        |call| call.size("n")?.no_less_than(0).and_then(|_| floating(call, Dtypes::REAL)),
    "aten.mvlgamma.*" | "aten.special_multigammaln.*" => mvlgamma,
    "aten.deg2rad.*" | "aten.rad2deg.*" =>
        |call| call.tensor("self")?.typed(Dtypes::REAL).map(|x| x.new_like().with_dtype(x.dtype.floating())),
    "aten.nan_to_num.*" | "aten._conj_physical.*" => |call| Ok(call.tensor("self")?.new_like()),
    "aten.conj_physical.*" =>
        |call| call.tensor("self").map(|x| if x.dtype.is_complex() { x.new_like() } else { x.value.clone() }),
    "aten.angle.*" => angle,
    "aten.complex.*" | "aten.polar.*" => complex,
    "aten.frexp.Tensor" => frexp,

    facts {
        "aten.atan2" => Fact::Autocast(AutocastFact::Kernel(Precision::Widest)),
        "aten.arctan2" => Fact::Autocast(AutocastFact::On(AutocastList::Gpu, Precision::Widest)),
        "aten.arccos" | "aten.arcsin" | "aten.special_erfinv" | "aten.special_expm1"
            | "aten.special_log1p"
            => Fact::Autocast(AutocastFact::On(AutocastList::Gpu, Precision::Full)),
        "aten.special_ndtr" => Fact::Cost(CostFact::Holds(Intermediates::AtMostCopies(3))),
        "aten.mvlgamma" => Fact::Cost(CostFact::Holds(Intermediates::Unknown)),
        "aten.arccos" | "aten.arccosh" | "aten.arcsin" | "aten.arcsinh" | "aten.arctan"
            | "aten.arctan2" | "aten.arctanh" | "aten.conj_physical" | "aten.special_digamma"
            | "aten.special_erf" | "aten.special_erfc" | "aten.special_erfinv" | "aten.special_exp2"
            | "aten.special_expit" | "aten.special_expm1" | "aten.special_gammainc"
            | "aten.special_gammaincc" | "aten.special_gammaln" | "aten.special_i0"
            | "aten.special_log1p" | "aten.special_logit" | "aten.special_polygamma"
            | "aten.special_psi" | "aten.special_sinc" | "aten.special_xlogy"
            => Fact::Cost(CostFact::Holds(Intermediates::Nothing)),
        "aten.complex" | "aten.conj_physical" | "aten.frexp" | "aten.nan_to_num" | "aten.polar"
            => Fact::Kernel(KernelFact::DoesNotCastToOut),
        "aten.conj_physical" => Fact::Kernel(KernelFact::ResizesItsOwnWay),
        "aten.nan_to_num" => Fact::Kernel(KernelFact::MayOverlapInPlace),
        "aten.logit" | "aten.special_logit" | "aten.special_ndtri"
            => Fact::Values(ValuesFact::Needs("self", Domain::PROBABILITY)),
        "aten.log" | "aten.log2" | "aten.log10" | "aten.log1p" | "aten.special_log1p" | "aten.sqrt"
            | "aten.rsqrt" | "aten.lgamma" | "aten.special_gammaln" | "aten.digamma"
            | "aten.special_digamma" | "aten.special_psi" | "aten.polygamma"
            | "aten.special_polygamma" | "aten.special_entr" | "aten.special_bessel_y0"
            | "aten.special_bessel_y1" | "aten.special_modified_bessel_k0"
            | "aten.special_modified_bessel_k1" | "aten.special_scaled_modified_bessel_k0"
            | "aten.special_scaled_modified_bessel_k1"
            => Fact::Values(ValuesFact::Needs("self|x", Domain::POSITIVE)),
        "aten.reciprocal" => Fact::Values(ValuesFact::Gives(Flow::Divides)),
        "aten.igamma" | "aten.igammac" | "aten.special_gammainc" | "aten.special_gammaincc"
            => Fact::Values(ValuesFact::Needs("self|other", Domain::POSITIVE)),
        "aten.xlogy" | "aten.special_xlogy" | "aten.special_xlog1py"
            => Fact::Values(ValuesFact::Needs("other", Domain::POSITIVE)),
        "aten.polar" => Fact::Values(ValuesFact::Needs("abs", Domain::POSITIVE)),
        "aten.acos" | "aten.arccos" | "aten.asin" | "aten.arcsin" | "aten.atanh" | "aten.arctanh"
            | "aten.erfinv" | "aten.special_erfinv"
            => Fact::Values(ValuesFact::Needs("self", Domain::WITHIN_ONE)),
        "aten.acosh" | "aten.arccosh" | "aten.special_zeta"
            => Fact::Values(ValuesFact::Needs("self|other", Domain::Between(1.0, f64::INFINITY))),
        "aten.mvlgamma" | "aten.special_multigammaln"
            => Fact::Values(ValuesFact::Needs("self", Domain::AboveOrder)),
    }
}

/// The CPU has no kernels for these in half precision.
pub(super) fn special(call: &Call<'_>) -> Outcome<TensorType> {
    let result = floating(call, Dtypes::REAL)?;
    if result.is_on_cpu() {
        allowed_dtype(&operands(call)?, Dtypes::NOT_HALF)?;
    }
    Ok(result)
}

fn mvlgamma(call: &Call<'_>) -> Outcome<TensorType> {
    call.size("p")?.no_less_than(1)?;
    let input = call.tensor("self")?.typed(Dtypes::REAL_NUMERIC)?;
    Ok(copied(&input).with_dtype(input.dtype.floating()))
}

fn angle(call: &Call<'_>) -> Outcome<TensorType> {
    let input = call.tensor("self")?;
    if input.dtype.is_complex() {
        Ok(copied(&input).with_dtype(input.dtype.real()))
    } else {
        floating(call, Dtypes::ANY)
    }
}

fn complex(call: &Call<'_>) -> Outcome<TensorType> {
    let parts = operands(call)?;
    let dtype = same_dtype(
        parts[0]
            .typed(Dtypes::FLOAT)?
            .typed_on_cpu(Dtypes::COMPLEX_PART)?,
        &parts,
    )?;
    Ok(elementwise(&parts, dtype)?.with_dtype(dtype.complex().ok_or(Stop::Unknown)?))
}

/// The mantissas and the exponents.
pub(super) fn frexp(call: &Call<'_>) -> Outcome<Value> {
    let mantissas = call.at::<Tensor>(0)?.typed(Dtypes::FLOAT)?.new_like();
    Ok(Value::tuple([
        mantissas.clone(),
        mantissas.with_dtype(DType::I32),
    ]))
}
