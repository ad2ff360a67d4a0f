//! The pointwise `prims`. They run as their ATen namesakes, but neither promote nor broadcast.

use super::arithmetic::{abs, difference};
use super::functions::{frexp, special};
use super::kernel::{floating, operands, predicate, promoting};
use super::logic::choose;
use crate::ops::rules::prelude::*;

rules! {
    "prims.acos.default" | "prims.acosh.default" | "prims.asin.default" | "prims.asinh.default"
        | "prims.atan.default" | "prims.atanh.default" | "prims.cos.default" | "prims.cosh.default"
        | "prims.sin.default" | "prims.sinh.default" | "prims.tan.default" | "prims.tanh.default"
        | "prims.exp.default" | "prims.exp2.default" | "prims.expm1.default" | "prims.log.default"
        | "prims.log10.default" | "prims.log1p.default" | "prims.log2.default" | "prims.reciprocal.default"
        | "prims.rsqrt.default" | "prims.sqrt.default" =>
        |call| strict(call, 0).and_then(|()| floating(call, Dtypes::ANY)),
    "prims.atan2.default" | "prims.bessel_i0.default" | "prims.bessel_i0e.default" | "prims.bessel_i1.default"
        | "prims.bessel_i1e.default" | "prims.cbrt.default" | "prims.digamma.default"
        | "prims.lgamma.default" | "prims.erf.default" | "prims.erf_inv.default" | "prims.erfc.default" =>
        |call| strict(call, 0).and_then(|()| floating(call, Dtypes::REAL)),
    "prims.add.default" | "prims.mul.default" | "prims.pow.default" =>
        |call| strict(call, 0).and_then(|()| promoting(call, Dtypes::ANY)),
    "prims.neg.default" => |call| strict(call, 0).and_then(|()| promoting(call, Dtypes::NUMERIC)),
    "prims.maximum.default" | "prims.minimum.default" | "prims.fmax.default" | "prims.fmin.default"
        | "prims.sign.default" => |call| strict(call, 0).and_then(|()| promoting(call, Dtypes::REAL)),
    "prims.ceil.default" | "prims.floor.default" | "prims.round.default" | "prims.trunc.default"
        | "prims.fmod.default" | "prims.remainder.default" =>
        |call| strict(call, 0).and_then(|()| promoting(call, Dtypes::REAL_NUMERIC)),
    "prims.hypot.default" | "prims.igamma.default" | "prims.igammac.default" | "prims.nextafter.default" =>
        |call| strict(call, 0).and_then(|()| promoting(call, Dtypes::FLOAT)),
    "prims.bitwise_and.default" | "prims.bitwise_or.default" | "prims.bitwise_xor.default"
        | "prims.bitwise_not.default" => |call| strict(call, 0).and_then(|()| promoting(call, Dtypes::INTEGRAL)),
    "prims.gcd.default" | "prims.shift_left.default" | "prims.shift_right_arithmetic.default" =>
        |call| strict(call, 0).and_then(|()| promoting(call, Dtypes::INTEGER)),
    "prims.eq.default" | "prims.ne.default" | "prims.isfinite.default" =>
        |call| strict(call, 0).and_then(|()| predicate(call, Dtypes::ANY)),
    "prims.lt.default" | "prims.le.default" | "prims.gt.default" | "prims.ge.default" | "prims.signbit.default" =>
        |call| strict(call, 0).and_then(|()| predicate(call, Dtypes::REAL)),
    "prims.abs.default" => abs,
    "prims.frexp.default" => frexp,
    "prims.where.default" => |call| strict(call, 1).and_then(|()| choose(call)),
    "prims.conj_physical.default" => |call| Ok(call.at::<Tensor>(0)?.typed(Dtypes::COMPLEX)?.new_like()),
    "prims.fill.default" => |call| Ok(call.at::<Tensor>(0)?.new_like()),
    "prims.bessel_j0.default" | "prims.bessel_j1.default" | "prims.spherical_bessel_j0.default"
        | "prims.erfcx.default" | "prims.ndtri.default" | "prims.zeta.default" =>
        |call| strict(call, 0).and_then(|()| special(call)),
    "prims.div.default" => div,
    "prims.sub.default" => |call| strict(call, 0).and_then(|()| difference(call, &operands(call)?)),
    "prims.inductor_cvt_e8m0_rceil.default" => |call| Ok(predicate(call, Dtypes::UP_TO_F32)?.with_dtype(DType::U8)),

    facts {
        "prims.fill" => Fact::Cost(CostFact::Touches(Touch::AllButFirst)),
        "prims.add" => Fact::Cost(CostFact::Folds(Folding::Adds)),
        "prims.sub" => Fact::Cost(CostFact::Folds(Folding::Subtracts)),
        "prims.mul" => Fact::Cost(CostFact::Folds(Folding::Multiplies)),
        "prims.eq" => Fact::Cost(CostFact::Folds(Folding::Compares(std::cmp::Ordering::is_eq))),
        "prims.ne" => Fact::Cost(CostFact::Folds(Folding::Compares(std::cmp::Ordering::is_ne))),
        "prims.lt" => Fact::Cost(CostFact::Folds(Folding::Compares(std::cmp::Ordering::is_lt))),
        "prims.le" => Fact::Cost(CostFact::Folds(Folding::Compares(std::cmp::Ordering::is_le))),
        "prims.gt" => Fact::Cost(CostFact::Folds(Folding::Compares(std::cmp::Ordering::is_gt))),
        "prims.ge" => Fact::Cost(CostFact::Folds(Folding::Compares(std::cmp::Ordering::is_ge))),
        "prims.shift_left" | "prims.shift_right_arithmetic"
            => Fact::Values(ValuesFact::Needs("other", Domain::Shift)),
        "prims.div" | "prims.fmod" | "prims.remainder"
            => Fact::Values(ValuesFact::Needs("other", Domain::Divisor)),
        "prims.ndtri" => Fact::Values(ValuesFact::Needs("self", Domain::PROBABILITY)),
        "prims.log" | "prims.log2" | "prims.log10" | "prims.log1p" | "prims.sqrt" | "prims.rsqrt"
            | "prims.lgamma" | "prims.digamma"
            => Fact::Values(ValuesFact::Needs("self|x", Domain::POSITIVE)),
        "prims.pow" => Fact::Values(ValuesFact::Needs("self", Domain::Base)),
        "prims.reciprocal" => Fact::Values(ValuesFact::Gives(Flow::Divides)),
        "prims.igamma" | "prims.igammac"
            => Fact::Values(ValuesFact::Needs("self|other", Domain::POSITIVE)),
        "prims.acos" | "prims.asin" | "prims.atanh" | "prims.erf_inv"
            => Fact::Values(ValuesFact::Needs("self", Domain::WITHIN_ONE)),
        "prims.acosh" | "prims.zeta"
            => Fact::Values(ValuesFact::Needs("self|other", Domain::Between(1.0, f64::INFINITY))),
        "prims.where" => Fact::Values(ValuesFact::Gives(Flow::Copies("self|other|a|b"))),
        "prims.add" => Fact::Values(ValuesFact::Gives(Flow::Adds(1.0, 1.0))),
        "prims.sub" => Fact::Values(ValuesFact::Gives(Flow::Adds(1.0, -1.0))),
        "prims.neg" => Fact::Values(ValuesFact::Gives(Flow::Negates)),
        "prims.mul" => Fact::Values(ValuesFact::Gives(Flow::Multiplies)),
        "prims.div" => Fact::Values(ValuesFact::Gives(Flow::Divides)),
        "prims.pow" => Fact::Values(ValuesFact::Gives(Flow::Raises)),
    }
}

/// Integers are divided with truncation, and booleans as floats.
fn div(call: &Call<'_>) -> Outcome<TensorType> {
    strict(call, 0)?;
    if operand(call)?.dtype == DType::Bool {
        floating(call, Dtypes::ANY)
    } else {
        promoting(call, Dtypes::ANY)
    }
}

/// Requires one shape, numbers and CPU scalars aside, and one dtype from operand `first` on.
fn strict(call: &Call<'_>, first: usize) -> Outcome<()> {
    let operands = operands(call)?;
    let mut shaped = operands
        .iter()
        .filter(|operand| operand.rank() > 0 || operand.is_on_cuda());
    if let Some(model) = shaped.next() {
        shaped.try_for_each(|other| {
            other
                .shaped(
                    model.shape(),
                    format_args!("{model}: `prims` do not broadcast"),
                )
                .map(drop)
        })?;
    }
    let tensors: List<Tensor<'_>> = operands[first..]
        .iter()
        .copied()
        .filter(|operand| !operand.is_number())
        .collect();
    tensors
        .first()
        .map_or(Ok(()), |&model| same_dtype(model, &tensors).map(drop))
}
