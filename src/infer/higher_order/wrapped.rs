//! Higher-order operators that call an ordinary operator.

use super::Invocation;
use crate::ir::meta::{Storage, Value};
use crate::ir::{Arg, ArgKind, Node};
use crate::ops::{Call, Operator, Outcome, Stop};

fn operator_at(call: &Invocation<'_>, index: usize) -> Outcome<&'static Operator> {
    let ArgKind::Global(name) = &call.arg(index)?.kind else { return Err(Stop::Unknown) };
    call.setting.config.operator(name.trim_start_matches("torch.ops.")).ok_or(Stop::Unknown)
}

/// The result of the operator at `index`, called on the arguments after it and on the keywords.
pub(super) fn call_at(call: &Invocation<'_>, index: usize) -> Outcome<Value> {
    let operator = operator_at(call, index)?;
    let inner =
        Node { args: call.node.args[index + 1..].into(), target_span: call.arg(index)?.span, ..call.node.clone() };
    let bound = Call::bind(operator, &inner, call.context)?;
    match bound.result() {
        Err(Stop::Unknown) => Ok(unknown_results(operator)),
        result => result,
    }
}

fn unknown_results(operator: &Operator) -> Value {
    match operator.schema.results.len() {
        0 => Value::None,
        1 => Value::Unknown,
        several => Value::tuple(vec![Value::Unknown; several]),
    }
}

/// The operator's results, each in a place of its own, or `None` in place of none.
fn spread(operator: &Operator, result: Value) -> Vec<Value> {
    match result {
        Value::Tuple(items) if operator.schema.results.len() > 1 => items.to_vec(),
        single => vec![single],
    }
}

/// The copy that is written to in place of `arg`.
fn copy(call: &Invocation<'_>, arg: &Arg) -> Value {
    let mut value = call.operand(arg).1;
    value.for_each_tensor(&mut |tensor| tensor.storage = Storage::New { tight: false });
    value
}

/// The operator's results, then the new value of each argument that it writes to.
pub(super) fn auto_functionalized(call: &Invocation<'_>) -> Outcome<Value> {
    let operator = operator_at(call, 0)?;
    let written = operator.schema.parameters.iter().filter(|parameter| parameter.ty.written);
    let copies = written.map(|parameter| call.node.keyword(parameter.name).map_or(Value::None, |arg| copy(call, arg)));
    Ok(Value::tuple(spread(operator, call_at(call, 0)?).into_iter().chain(copies)))
}

/// The operator's results, then the new value of each base. What it writes to are views of those,
/// in an encoding that fxi does not follow, so the results themselves are unknown.
pub(super) fn auto_functionalized_v2(call: &Invocation<'_>) -> Outcome<Value> {
    let (operator, bases) =
        (operator_at(call, 0)?, call.node.keyword("_all_bases").and_then(Arg::items).ok_or(Stop::Unknown)?);
    Ok(Value::tuple(
        spread(operator, unknown_results(operator)).into_iter().chain(bases.iter().map(|base| copy(call, base))),
    ))
}

/// The next token, then the operator's results.
pub(super) fn with_effects(call: &Invocation<'_>) -> Outcome<Value> {
    let results = spread(operator_at(call, 1)?, call_at(call, 1)?);
    Ok(Value::tuple(std::iter::once(copy(call, call.arg(0)?)).chain(results)))
}
