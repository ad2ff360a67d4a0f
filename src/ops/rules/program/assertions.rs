//! Assertions, and other calls that are there for their effect. What one asserts holds on later lines.

use crate::ir::ArgKind;
use crate::ir::sym::{Condition, Relation};
use crate::ops::read::Raw;
use crate::ops::rules::prelude::*;

rules! {
    "aten._assert_scalar.default" => assert_scalar,
    "aten.sym_constrain_range.default" => |call| constrain(call, None),
    "aten.sym_constrain_range_for_size.default" => |call| constrain(call, Some(Dim::ZERO)),
    "aten._assert_async.default" | "aten._assert_async.msg" => assert_tensor,
    "aten._assert_tensor_metadata.default" => assert_metadata,
    "aten._print.default" | "prims._sink_tokens.default" => |_| Ok(Value::None),
    "aten._functional_assert_scalar.default" => |call| assert_scalar(call).and_then(|_| next_token(call)),
    "aten._functional_assert_async.msg" => |call| assert_tensor(call).and_then(|_| next_token(call)),
    "aten._functional_sym_constrain_range.default" => |call| constrain(call, None).and_then(|_| next_token(call)),
    "aten._functional_sym_constrain_range_for_size.default"
        => |call| constrain(call, Some(Dim::ZERO)).and_then(|_| next_token(call)),
    "prims._make_token.default" => |_| Ok(TensorType::contiguous(DType::F32, &[Dim::ZERO], Some(Device::CPU))),

    facts {
        "aten._assert_tensor_metadata" => Fact::Cost(CostFact::AsksSizes),
        "aten._assert_scalar" => Fact::Cost(CostFact::Folds(Folding::Asserts)),
        "aten.sym_constrain_range" | "aten.sym_constrain_range_for_size"
            => Fact::Cost(CostFact::Folds(Folding::ConstrainsRange)),
        "aten._print" => Fact::Effect(EffectFact::Prints),
        "aten._assert_async" => Fact::Values(ValuesFact::Needs("self", Domain::Constant(1.0))),
    }
}

fn assert_scalar(call: &Call<'_>) -> Outcome<Value> {
    match *call.get::<Raw>("self")? {
        Raw::Computed(&Value::Condition(condition)) => call.establish(condition),
        Raw::Computed(&Value::Int(value)) => {
            call.establish(Condition::new(value, Relation::Ne, Dim::ZERO))
        }
        Raw::Literal(&ArgKind::Bool(truth)) => call.establish(Condition::constant(truth)),
        Raw::Literal(&ArgKind::Int(value)) => call.establish(Condition::constant(value != 0)),
        _ => {}
    }
    Ok(Value::None)
}

fn constrain(call: &Call<'_>, least: Option<Dim>) -> Outcome<Value> {
    let size = *call.size("size")?;
    for (relation, bound) in [
        (Relation::Ge, call.option("min")?.or(least)),
        (Relation::Le, call.option("max")?),
    ] {
        bound
            .into_iter()
            .for_each(|bound| call.establish(Condition::new(size, relation, bound)));
    }
    Ok(Value::None)
}

fn assert_tensor(call: &Call<'_>) -> Outcome<Value> {
    let condition = call.tensor("self")?;
    if condition.numel().differs(1) {
        let message = format!(
            "{condition} {} must have one element to be true or false",
            list(condition.shape())
        );
        return condition.reject(
            Code::ShapeMismatch,
            message,
            format!("this has {}", condition.numel()),
        );
    }
    Ok(Value::None)
}

fn assert_metadata(call: &Call<'_>) -> Outcome<Value> {
    let input = call.tensor("a")?;
    let differ = |own: &[Dim], asserted: &[Dim]| {
        own.len() != asserted.len() || own.iter().zip(asserted).any(|(a, &b)| a.differs(b))
    };
    let failures = [
        call.optional::<Dims>("size")?
            .filter(|size| differ(input.shape(), size))
            .map(|size| size.with(list(&size).to_string())),
        call.optional::<Dims>("stride")?
            .filter(|strides| input.strides().is_some_and(|own| differ(own, strides)))
            .map(|strides| strides.with(list(&strides).to_string())),
        call.optional::<DType>("dtype")?
            .filter(|dtype| **dtype != input.dtype)
            .map(|dtype| dtype.with((*dtype).to_string())),
        call.optional::<Device>("device")?
            .filter(|device| input.device.is_some_and(|own| own.kind() != device.kind()))
            .map(|device| device.with((*device).to_string())),
    ];
    match failures.into_iter().flatten().next() {
        None => Ok(Value::None),
        Some(asserted) => Diagnostic::new(
            Code::FailedAssertion,
            format!(
                "{input} is asserted to have {asserted} {}, but is {}",
                *asserted, *input
            ),
        )
        .blame(&asserted, "asserted here")
        .blame(&input, format!("this is {}", *input))
        .fail(),
    }
}

/// The functional forms hand a token on, so that they are not taken for dead code.
fn next_token(call: &Call<'_>) -> Outcome<TensorType> {
    Ok(call.tensor("dep_token")?.new_like())
}
