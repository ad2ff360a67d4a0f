//! Higher-order operators that call an ordinary operator.

use super::{HigherOrder, Invocation};
use crate::ir::meta::{DType, Device, Storage, TensorType, Value};
use crate::ir::sym::Dim;
use crate::ir::{Arg, Node};
use crate::ops::{Call, Operator, Outcome, Stop};

pub(super) fn evaluate(call: &Invocation<'_>, wrapper: HigherOrder) -> Outcome<Value> {
    let (name, first) = HigherOrder::wrapped_by(call.node).ok_or(Stop::Unknown)?;
    let operator = call.setting.config.operator(name).ok_or(Stop::Unknown)?;
    let result = || {
        let (args, target_span) = (
            call.node.args[first..].into(),
            call.node.args[first - 1].span,
        );
        let mut inner = Node {
            args,
            target_span,
            ..call.node.clone()
        };
        inner
            .keywords
            .retain(|name, _| Some(&**name) != wrapper.own_keyword());
        result_of(call, operator, &inner)
    };
    match wrapper {
        HigherOrder::AutoFunctionalized => Ok(auto_functionalized(call, operator, result()?)),
        HigherOrder::AutoFunctionalizedV2 => auto_functionalized_v2(call, operator),
        // The next token comes first.
        HigherOrder::WithEffects => Ok(Value::tuple(
            std::iter::once(copy(call, call.arg(0)?)).chain(spread(operator, result()?)),
        )),
        HigherOrder::RunAndSaveRngState => {
            result().map(|result| Value::tuple([generator_state(&result), result]))
        }
        _ => result(),
    }
}

fn result_of(call: &Invocation<'_>, operator: &'static Operator, inner: &Node) -> Outcome<Value> {
    match Call::bind(operator, inner, call.context)?.result() {
        Err(Stop::Unknown) => Ok(unknown_results(operator)),
        result => result,
    }
}

/// The state of the generator that `drawn` comes from, as bytes in the host's memory.
fn generator_state(drawn: &Value) -> Value {
    let device = results_device(drawn);
    let bytes = match device {
        // A Mersenne twister with its cached normal samples.
        Some(device) if device.is_cpu() => Dim::from(5056),
        // Philox's seed and offset.
        Some(device) if device.is_cuda() => Dim::from(16),
        _ => Dim::UNKNOWN,
    };
    TensorType::contiguous(DType::U8, &[bytes], Some(Device::CPU)).into()
}

fn results_device(value: &Value) -> Option<Device> {
    match value {
        Value::Tuple(items) => results_device(items.first()?),
        single => single.as_tensor()?.device,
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
fn auto_functionalized(call: &Invocation<'_>, operator: &Operator, result: Value) -> Value {
    let written = operator
        .schema
        .parameters
        .iter()
        .filter(|parameter| parameter.ty.written);
    let copies = written.map(|parameter| {
        call.node
            .keyword(parameter.name)
            .map_or(Value::None, |arg| copy(call, arg))
    });
    Value::tuple(spread(operator, result).into_iter().chain(copies))
}

/// The operator's results, then the new value of each base.
fn auto_functionalized_v2(call: &Invocation<'_>, operator: &'static Operator) -> Outcome<Value> {
    let bases = call
        .node
        .keyword("_all_bases")
        .and_then(Arg::items)
        .ok_or(Stop::Unknown)?;
    let result = match on_whole_bases(call.node, operator, bases) {
        Some(inner) => result_of(call, operator, &inner)?,
        None => unknown_results(operator),
    };
    Ok(Value::tuple(
        spread(operator, result)
            .into_iter()
            .chain(bases.iter().map(|base| copy(call, base))),
    ))
}

/// The wrapped call, if each tensor that it writes to is a whole base. For a view, keywords say how to make it again.
pub(in crate::infer) fn on_whole_bases(
    node: &Node,
    operator: &Operator,
    bases: &[Arg],
) -> Option<Node> {
    let mut inner = Node {
        args: Default::default(),
        target_span: node.args.first()?.span,
        ..node.clone()
    };
    inner.keywords.shift_remove("_all_bases");
    for parameter in operator
        .schema
        .parameters
        .iter()
        .filter(|parameter| parameter.ty.written)
    {
        let mut base = inner
            .keywords
            .shift_remove(&*format!("_{}_base_index", parameter.name))?;
        if let Some(index) = base.value.as_int() {
            base.value = bases.get(usize::try_from(index).ok()?)?.clone();
        }
        inner.keywords.insert(parameter.name.into(), base);
    }
    inner
        .keywords
        .keys()
        .all(|name| !name.starts_with('_') || operator.schema.position(name).is_some())
        .then_some(inner)
}
