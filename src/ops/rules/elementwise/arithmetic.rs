//! Sums, products, quotients, powers and bounds.

use super::kernel::{
    allowed_dtype, computed, elementwise, floating, operands, promoting, step, unconverted,
};
use crate::ir::meta::promote::can_cast;
use crate::ops::rules::prelude::*;

rules! {
    "aten.add.*" => |call| scaled(call, &operands(call)?),
    "aten.sub.*" | "aten.subtract.*" => |call| difference(call, &operands(call)?),
    "aten.rsub.*" => |call| difference(call, &operands(call)?.into_iter().rev().collect::<List<_>>()),
    "aten.mul.*" | "aten.multiply.*" => |call| promoting(call, Dtypes::ANY),
    "aten.div.*" | "aten.divide.*" | "aten.true_divide.*" => div,
    "aten.neg.*" | "aten.negative.*" => |call| promoting(call, Dtypes::NUMERIC),
    "aten.positive.*" => |call| Ok(call.tensor("self")?.typed(Dtypes::NUMERIC)?.value.clone()),
    "aten.floor_divide.*" | "aten.fmod.*" | "aten.remainder.*" | "aten.ceil.*" | "aten.floor.*" | "aten.trunc.*"
        | "aten.fix.*" | "aten.round.default" => |call| promoting(call, Dtypes::REAL_NUMERIC),
    "aten.round.decimals" | "aten.special_round.*" | "aten.frac.*" | "aten.hypot.*" | "aten.nextafter.*" => |call| promoting(call, Dtypes::FLOAT),
    "aten.gcd.*" | "aten.lcm.*" => |call| promoting(call, Dtypes::INTEGER),
    "aten.maximum.*" | "aten.minimum.*" | "aten.max.other" | "aten.min.other" | "aten.fmax.*" | "aten.fmin.*"
        | "aten.sign.*" => |call| promoting(call, Dtypes::REAL),
    "aten.sgn.*" => |call| promoting(call, Dtypes::ANY),
    "aten.clamp.*" | "aten.clip.*" | "aten.clamp_min.*" | "aten.clamp_max.*" => clamp,
    "aten.abs.*" | "aten.absolute.*" => abs,
    "aten.pow.Tensor_Tensor" => |call| promoting(call, Dtypes::NUMERIC),
    "aten.pow.Tensor_Scalar" => power_of_tensor,
    "aten.pow.Scalar" => |call| power_of_number(call, common_dtype(&operands(call)?)?),
    "aten.square.*" => |call| call.tensor("self").and_then(|x| elementwise(&[x], if x.dtype == DType::Bool { DType::I64 } else { x.dtype })),
    "aten.float_power.*" => float_power,
    "aten.addcmul.*" => |call| promoting(call, Dtypes::NUMERIC),
    "aten.addcdiv.*" => addcdiv,
    "aten.lerp.*" => lerp,
    "aten.ldexp.*" => ldexp,
    "aten.heaviside.*" => |call| same_dtype(call.tensor("self")?, &[call.tensor("values")?]).and_then(|_| promoting(call, Dtypes::REAL)),
    "prims.fma.default" => fma,

    facts {
        "aten.addcdiv" | "aten.addcmul" => Fact::Autocast(AutocastFact::Kernel(Precision::Widest)),
        "aten.square" => Fact::Autocast(AutocastFact::On(AutocastList::Gpu, Precision::Full)),
        "aten.ldexp" => Fact::Cost(CostFact::Holds(Intermediates::AtMostCopies(1))),
        "aten.float_power" => Fact::Cost(CostFact::Holds(Intermediates::AtMostCopies(4))),
        "aten.absolute" | "aten.clip" | "aten.divide" | "aten.fix" | "aten.multiply"
            | "aten.negative" | "aten.subtract" | "aten.true_divide" | "aten.square" | "aten.max"
            | "aten.min" | "aten.special_round"
            => Fact::Cost(CostFact::Holds(Intermediates::Nothing)),
        "aten.add" => Fact::Cost(CostFact::Folds(Folding::Adds)),
        "aten.sub" => Fact::Cost(CostFact::Folds(Folding::Subtracts)),
        "aten.mul" => Fact::Cost(CostFact::Folds(Folding::Multiplies)),
        "aten.ceil" | "aten.clamp.out" | "aten.clamp_max.out" | "aten.clamp_min.out"
            | "aten.clip.out" | "aten.fix" | "aten.float_power" | "aten.floor" | "aten.frac"
            | "aten.heaviside" | "aten.lerp.Tensor_out" | "aten.neg" | "aten.negative"
            | "aten.round" | "aten.sgn" | "aten.sign" | "aten.special_round" | "aten.trunc"
            => Fact::Kernel(KernelFact::DoesNotCastToOut),
        "aten.max.unary_out" | "aten.min.unary_out" => Fact::Kernel(KernelFact::CastsToOut),
        "aten.abs" | "aten.absolute" | "aten.float_power"
            => Fact::Kernel(KernelFact::KeepsDtypeInPlace),
        "aten.add" => Fact::Kernel(KernelFact::ConvertsNumbers(&["alpha"], NumberDtype::Own)),
        "aten.sub" | "aten.subtract" | "aten.rsub"
            => Fact::Kernel(KernelFact::ConvertsNumbers(&["alpha"], NumberDtype::OwnIfFloat)),
        "aten.clamp" | "aten.clip" | "aten.clamp_min" | "aten.clamp_max"
            => Fact::Kernel(KernelFact::ConvertsNumbers(&["min", "max"], NumberDtype::Own)),
        "aten.addcmul" | "aten.addcdiv"
            => Fact::Kernel(KernelFact::ConvertsNumbers(&["value"], NumberDtype::Widened)),
        "aten.lerp.Scalar"
            => Fact::Kernel(KernelFact::ConvertsNumbers(&["weight"], NumberDtype::Widened)),
        "aten.div" | "aten.divide" | "aten.true_divide" | "aten.floor_divide" | "aten.fmod"
            | "aten.remainder" => Fact::Values(ValuesFact::Needs("other", Domain::Divisor)),
        "aten.addcdiv" => Fact::Values(ValuesFact::Needs("tensor2", Domain::Divisor)),
        "aten.pow" | "aten.float_power" => Fact::Values(ValuesFact::Needs("self", Domain::Base)),
        "aten.max.default" | "aten.min.default"
            => Fact::Values(ValuesFact::Gives(Flow::Blends("self"))),
        "aten.maximum" | "aten.minimum"
            => Fact::Values(ValuesFact::Gives(Flow::Blends("self|other"))),
        "aten.lerp" => Fact::Values(ValuesFact::Gives(Flow::Blends("self|end"))),
        "aten.add" => Fact::Values(ValuesFact::Gives(Flow::Adds(1.0, 1.0))),
        "aten.sub" | "aten.subtract" => Fact::Values(ValuesFact::Gives(Flow::Adds(1.0, -1.0))),
        "aten.rsub" => Fact::Values(ValuesFact::Gives(Flow::SubtractsSelf)),
        "aten.neg" => Fact::Values(ValuesFact::Gives(Flow::Negates)),
        "aten.mul" | "aten.multiply" => Fact::Values(ValuesFact::Gives(Flow::Multiplies)),
        "aten.div" | "aten.divide" | "aten.true_divide"
            => Fact::Values(ValuesFact::Gives(Flow::Divides)),
        "aten.addcmul"
            => Fact::Values(ValuesFact::Gives(Flow::MultipliesAndAdds(["self", "tensor1",
                "tensor2"]))),
        "prims.fma" => Fact::Values(ValuesFact::Gives(Flow::MultipliesAndAdds(["c", "a", "b"]))),
        "aten.pow" | "aten.float_power" => Fact::Values(ValuesFact::Gives(Flow::Raises)),
    }
}

/// A sum whose second operand is multiplied by `alpha`.
fn scaled(call: &Call<'_>, operands: &[Tensor<'_>]) -> Outcome<TensorType> {
    let result = computed(call, operands, common_dtype(operands)?)?;
    // A symbolic float leaves the result as it is.
    if let Ok(Some(alpha)) = call.optional::<Number>("alpha") {
        let suits = match *alpha {
            Number::Bool(_) => result.dtype == DType::Bool,
            Number::Int(_) | Number::Unsigned(_) => true,
            other => can_cast(other.dtype(), result.dtype),
        };
        if !suits {
            return alpha.invalid(
                format_args!("suit a result of dtype {}", result.dtype),
                *alpha,
            );
        }
    }
    Ok(result)
}

pub(super) fn difference(call: &Call<'_>, operands: &[Tensor<'_>]) -> Outcome<TensorType> {
    operands
        .iter()
        .try_for_each(|operand| operand.typed(Dtypes::NUMERIC).map(drop))?;
    scaled(call, operands)
}

fn div(call: &Call<'_>) -> Outcome<TensorType> {
    match call.optional::<&str>("rounding_mode")? {
        Some(mode) => mode
            .one_of(&["trunc", "floor"])
            .and_then(|_| promoting(call, Dtypes::REAL_NUMERIC)),
        None => floating(call, Dtypes::ANY),
    }
}

pub(super) fn abs(call: &Call<'_>) -> Outcome<TensorType> {
    let input = call.at::<Tensor>(0)?.typed_on_cpu(Dtypes::NUMERIC)?;
    Ok(elementwise(&[input], input.dtype)?.with_dtype(input.dtype.real()))
}

/// Bounds that are numbers take part in promotion, but not in the kernel's iteration.
fn clamp(call: &Call<'_>) -> Outcome<TensorType> {
    let mut all: List<Tensor<'_>> = [call.tensor("self")?].into_iter().collect();
    all.extend(
        [call.optional("min")?, call.optional("max")?]
            .into_iter()
            .flatten(),
    );
    if all.len() == 1 {
        return call.reject(
            Code::InvalidValue,
            "at least one of `min` and `max` must be given".into(),
            "both are `None`",
        );
    }
    elementwise(&operands(call)?, allowed_dtype(&all, Dtypes::REAL)?)
}

fn power_of_tensor(call: &Call<'_>) -> Outcome<TensorType> {
    let base = call.tensor("self")?;
    if let Ok(exponent) = call.number("exponent")
        && base.dtype.is_integral()
        && matches!(*exponent, Number::Int(value) if value.less_than(0).is_yes())
    {
        return exponent.invalid("not be negative for an integer base", *exponent);
    }
    elementwise(&[base], common_dtype(&operands(call)?)?)
}

fn power_of_number(call: &Call<'_>, dtype: DType) -> Outcome<TensorType> {
    let exponent = call.tensor("exponent")?;
    Ok(copied(&exponent).with_dtype(dtype))
}

fn float_power(call: &Call<'_>) -> Outcome<TensorType> {
    let mut operands = operands(call)?;
    let dtype = if operands.iter().any(|operand| operand.dtype.is_complex()) {
        DType::C128
    } else {
        DType::F64
    };
    if operands[0].is_number() {
        return power_of_number(call, dtype);
    }
    operands.retain(|operand| !operand.is_number());
    elementwise(&operands, dtype)
}

fn addcdiv(call: &Call<'_>) -> Outcome<TensorType> {
    allowed_dtype(
        &[call.tensor("tensor1")?, call.tensor("tensor2")?],
        Dtypes::INEXACT,
    )?;
    promoting(call, Dtypes::ANY)
}

fn lerp(call: &Call<'_>) -> Outcome<TensorType> {
    let operands = operands(call)?;
    // Only a weight without dimensions is promoted.
    let exact: List<Tensor<'_>> = operands
        .iter()
        .enumerate()
        .filter(|(index, x)| *index < 2 || x.rank() > 0)
        .map(|(_, &x)| x)
        .collect();
    same_dtype(operands[0], &exact)?;
    if !operands[0].dtype.is_complex() {
        convertible(call, &["weight"], DType::F64)?;
    }
    promoting(call, Dtypes::INEXACT)
}

/// `self * 2**other`. An integer exponent has a kernel of its own, which keeps the layout of `self`.
fn ldexp(call: &Call<'_>) -> Outcome<TensorType> {
    let (input, exponent) = (call.tensor("self")?, call.tensor("other")?);
    let shape = broadcast(&[input, exponent])?;
    if exponent.dtype.is_integral() && input.dtype.is_float() {
        return if input.shape == shape {
            Ok(input.new_like())
        } else {
            unconverted(&[input, exponent], input.dtype)
        };
    }
    // The 2 is a number where that is precise enough, and else a tensor of the dtype of `self`.
    let power = match input.dtype.floating() {
        DType::F32 => copied(&exponent).with_dtype(exponent.dtype.floating()),
        _ => step(input, &[&input.new_contiguous(&[]), &exponent])?,
    };
    step(input, &[&input, &power])
}

/// `a * b + c`, typed and laid out as those two steps would be.
fn fma(call: &Call<'_>) -> Outcome<TensorType> {
    let (a, b, c) = (call.tensor("a")?, call.tensor("b")?, call.tensor("c")?);
    broadcast(&[a, b, c])?;
    let product = elementwise(&[a, b], common_dtype(&[a, b])?)?;
    let terms = [if a.is_number() { b } else { a }.with(&product), c];
    elementwise(&terms, common_dtype(&terms)?)
}
