//! Higher-order operators that call an ordinary operator.

use super::Site;
use crate::ir::{Arg, ArgKind, Node};
use crate::meta::{Storage, Value};
use crate::ops::{Call, Operator, Outcome, Stop};

fn operator_at(site: &Site<'_>, index: usize) -> Outcome<&'static Operator> {
    let ArgKind::Global(name) = &site.arg(index)?.kind else { return Err(Stop::Unknown) };
    site.setting.config.operator(name.trim_start_matches("torch.ops.")).ok_or(Stop::Unknown)
}

/// The result of the operator at `index`, called on the arguments after it and on the keywords.
pub(super) fn call_at(site: &Site<'_>, index: usize) -> Outcome<Value> {
    let operator = operator_at(site, index)?;
    let inner =
        Node { args: site.node.args[index + 1..].into(), target_span: site.arg(index)?.span, ..site.node.clone() };
    let call = Call::bind(operator, &inner, site.context)?;
    match call.result() {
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
fn copy(site: &Site<'_>, arg: &Arg) -> Value {
    let mut value = site.operand(arg).1;
    value.for_each_tensor(&mut |tensor| tensor.storage = Storage::New { tight: false });
    value
}

/// The operator's results, then the new value of each argument that it writes to.
pub(super) fn auto_functionalized(site: &Site<'_>) -> Outcome<Value> {
    let operator = operator_at(site, 0)?;
    let written = operator.schema.parameters.iter().filter(|parameter| parameter.ty.written);
    let copies = written.map(|parameter| site.node.keyword(parameter.name).map_or(Value::None, |arg| copy(site, arg)));
    Ok(Value::tuple(spread(operator, call_at(site, 0)?).into_iter().chain(copies)))
}

/// The operator's results, then the new value of each base. What it writes to are views of those,
/// in an encoding that fxi does not follow, so the results themselves are unknown.
pub(super) fn auto_functionalized_v2(site: &Site<'_>) -> Outcome<Value> {
    let (operator, bases) =
        (operator_at(site, 0)?, site.node.keyword("_all_bases").and_then(Arg::items).ok_or(Stop::Unknown)?);
    Ok(Value::tuple(
        spread(operator, unknown_results(operator)).into_iter().chain(bases.iter().map(|base| copy(site, base))),
    ))
}

/// The next token, then the operator's results.
pub(super) fn with_effects(site: &Site<'_>) -> Outcome<Value> {
    let results = spread(operator_at(site, 1)?, call_at(site, 1)?);
    Ok(Value::tuple(std::iter::once(copy(site, site.arg(0)?)).chain(results)))
}
