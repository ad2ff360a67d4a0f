//! Operators that broadcast their operands and work on each element alone.

use std::borrow::Cow;

use crate::meta::elementwise::result_strides;
use crate::meta::promote::can_cast;
use crate::ops::rules::prelude::*;
use crate::ops::schema::Base;

rules! {
    "aten.add.Tensor" | "aten.add.Scalar" => add,
    "aten.sub.Tensor" | "aten.sub.Scalar" => sub,
    "aten.mul.Tensor" | "aten.mul.Scalar" => |call| promoting(call, Dtypes::ANY),
    "aten.div.Tensor" | "aten.div.Scalar" | "aten.div.Tensor_mode" | "aten.div.Scalar_mode" => div,
    "aten.neg.default" => |call| promoting(call, Dtypes::NUMERIC),
    "aten.relu.default" | "aten.fmod.Scalar" | "aten.fmod.Tensor" => |call| promoting(call, Dtypes::REAL_NUMERIC),
    "aten.maximum.default" | "aten.minimum.default" => |call| promoting(call, Dtypes::REAL),
    "aten.clamp_min.default" | "aten.clamp_max.default" => clamp,
    "aten.bitwise_and.Tensor" | "aten.bitwise_or.Tensor" => |call| promoting(call, Dtypes::INTEGRAL),
    "aten.cos.default" | "aten.exp.default" | "aten.expm1.default" | "aten.log.default" | "aten.reciprocal.default"
        | "aten.rsqrt.default" | "aten.sigmoid.default" | "aten.sin.default" | "aten.sqrt.default"
        | "aten.tanh.default" => |call| floating(call, Dtypes::ANY),
    "aten.erf.default" => |call| floating(call, Dtypes::REAL),
    "aten.eq.Tensor" | "aten.eq.Scalar" | "aten.ne.Tensor" | "aten.ne.Scalar"
        | "aten.logical_not.default" => |call| predicate(call, Dtypes::ANY),
    "aten.lt.Tensor" | "aten.lt.Scalar" | "aten.le.Tensor" | "aten.le.Scalar" | "aten.gt.Tensor" | "aten.gt.Scalar"
        | "aten.ge.Tensor" | "aten.ge.Scalar" => |call| predicate(call, Dtypes::REAL),
    "aten.abs.default" => abs,
    "aten.pow.Tensor_Scalar" => power_of_tensor,
    "aten.pow.Scalar" => power_of_number,
    "aten.where.self" => choose,
    "aten.glu.default" => glu,
    "prims.fma.default" => fma,
}

/// Every tensor and number of the call, but for `alpha`, which only scales.
fn operands<'a>(call: &Call<'a>) -> Outcome<List<Tensor<'a>>> {
    let parameters = call.operator.schema.parameters.iter().enumerate();
    let operands = parameters.filter(|(_, p)| matches!(p.ty.base, Base::Tensor | Base::Scalar) && !p.keyword_only);
    operands.map(|(index, _)| call.at(index)).collect()
}

/// The result of a kernel that reads `operands` as `dtype`.
pub(in crate::ops::rules) fn elementwise(operands: &[Tensor<'_>], dtype: DType) -> Outcome<TensorType> {
    let (shape, device) = (broadcast(operands)?, common_device(operands)?);
    // An operand of another dtype is converted first, and its dense copy is what orders the result.
    let converted = |x: &Tensor<'_>| x.dtype != dtype && x.rank() > 1;
    let strides = if operands.iter().any(converted) {
        let read: Vec<Cow<TensorType>> = operands
            .iter()
            .map(|x| if converted(x) { Cow::Owned(x.new_like()) } else { Cow::Borrowed(x.value) })
            .collect();
        result_strides(&shape, &read.iter().map(AsRef::as_ref).collect::<List<_>>())
    } else {
        result_strides(&shape, &operands.iter().map(|x| x.value).collect::<List<_>>())
    };
    Ok(TensorType::new(dtype, shape, strides, device))
}

/// The operands' common dtype, which must be one of `allowed`.
fn allowed_dtype(operands: &[Tensor<'_>], allowed: Dtypes) -> Outcome<DType> {
    let dtype = common_dtype(operands)?;
    let culprit = operands.iter().find(|operand| operand.dtype.category() == dtype.category()).unwrap_or(&operands[0]);
    culprit.leads_to(dtype, allowed)
}

fn promoting(call: &Call<'_>, allowed: Dtypes) -> Outcome<TensorType> {
    let operands = operands(call)?;
    elementwise(&operands, allowed_dtype(&operands, allowed)?)
}

/// Integers give floats.
fn floating(call: &Call<'_>, allowed: Dtypes) -> Outcome<TensorType> {
    let operands = operands(call)?;
    elementwise(&operands, allowed_dtype(&operands, allowed)?.floating())
}

fn predicate(call: &Call<'_>, allowed: Dtypes) -> Outcome<TensorType> {
    Ok(promoting(call, allowed)?.with_dtype(DType::Bool))
}

fn add(call: &Call<'_>) -> Outcome<TensorType> {
    let result = promoting(call, Dtypes::ANY)?;
    // A symbolic float leaves the result as it is.
    if let Ok(alpha) = call.number("alpha") {
        let suits = match *alpha {
            Number::Bool(_) => result.dtype == DType::Bool,
            Number::Int(_) | Number::Unsigned(_) => true,
            other => can_cast(other.dtype(), result.dtype),
        };
        if !suits {
            return alpha.invalid(format_args!("suit a result of dtype {}", result.dtype), *alpha);
        }
    }
    Ok(result)
}

fn sub(call: &Call<'_>) -> Outcome<TensorType> {
    operands(call)?.into_iter().try_for_each(|operand| operand.typed(Dtypes::NUMERIC).map(drop))?;
    add(call)
}

fn div(call: &Call<'_>) -> Outcome<TensorType> {
    match call.optional::<&str>("rounding_mode")? {
        Some(mode) => mode.one_of(&["trunc", "floor"]).and_then(|_| promoting(call, Dtypes::REAL_NUMERIC)),
        None => floating(call, Dtypes::ANY),
    }
}

fn abs(call: &Call<'_>) -> Outcome<TensorType> {
    let input = call.tensor("self")?.typed_on_cpu(Dtypes::NUMERIC)?;
    Ok(elementwise(&[input], input.dtype)?.with_dtype(input.dtype.real()))
}

/// The bound takes part in promotion, but not in the kernel's iteration.
fn clamp(call: &Call<'_>) -> Outcome<TensorType> {
    let dtype = allowed_dtype(&operands(call)?, Dtypes::REAL)?;
    elementwise(&[call.tensor("self")?], dtype)
}

fn power_of_tensor(call: &Call<'_>) -> Outcome<TensorType> {
    let (base, exponent) = (call.tensor("self")?, call.number("exponent")?);
    if base.dtype.is_integral() && matches!(*exponent, Number::Int(value) if value.less_than(0).is_yes()) {
        return exponent.invalid("not be negative for an integer base", *exponent);
    }
    elementwise(&[base], common_dtype(&operands(call)?)?)
}

fn power_of_number(call: &Call<'_>) -> Outcome<TensorType> {
    let exponent = call.tensor("exponent")?;
    Ok(exponent.new_contiguous(exponent.shape()).with_dtype(common_dtype(&operands(call)?)?))
}

fn choose(call: &Call<'_>) -> Outcome<TensorType> {
    let (condition, chosen, other) = (call.tensor("condition")?, call.tensor("self")?, call.tensor("other")?);
    // `u8` is deprecated as a mask, but still works.
    if condition.dtype != DType::U8 {
        condition.typed(Dtypes::BOOL)?;
    }
    let dtype = common_dtype(&[chosen, other])?;
    let mask =
        if condition.dtype == DType::U8 { condition.new_like() } else { condition.value.clone() }.with_dtype(dtype);
    elementwise(&[condition.with(&mask), chosen, other], dtype)
}

/// The first half along `dim`, gated by the second.
fn glu(call: &Call<'_>) -> Outcome<TensorType> {
    let input = call.tensor("self")?.ranked(1..)?.typed(Dtypes::FLOAT)?;
    let axis = input.axis(call.int("dim")?)?;
    let size = input.size(axis);
    if size.modulo(2).differs(0) {
        let message = format!("`glu` cannot halve dimension {axis} of {input}, which has size {size}");
        return input.reject(Code::ShapeMismatch, message, format!("{size} is odd"));
    }
    let half = input.sliced(axis, Dim::ZERO, size.floor_div(2), Dim::ONE);
    elementwise(&[input.with(&half)], input.dtype)
}

/// `a * b + c`, typed and laid out as those two steps would be.
fn fma(call: &Call<'_>) -> Outcome<TensorType> {
    let (a, b, c) = (call.tensor("a")?, call.tensor("b")?, call.tensor("c")?);
    broadcast(&[a, b, c])?;
    let product = elementwise(&[a, b], common_dtype(&[a, b])?)?;
    let terms = [if a.is_number() { b } else { a }.with(&product), c];
    elementwise(&terms, common_dtype(&terms)?)
}
