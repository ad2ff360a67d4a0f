//! `flex_attention`. Its subgraphs change one score or mask at a time, and stand on their own annotations.

use super::Invocation;
use crate::base::diag::{Code, Diagnostic};
use crate::ir::meta::{DType, Dims, TensorType, Value, dense_strides};
use crate::ops::{Blame, Outcome, Stop};

/// The query, the key and the value, each `[batch, heads, positions, features]`.
fn operands(call: &Invocation<'_>) -> Outcome<[TensorType; 3]> {
    let tensor = |index| {
        call.operand(call.arg(index)?)
            .1
            .as_tensor()
            .cloned()
            .ok_or(Stop::Unknown)
    };
    let operands @ [query, key, value] = &[tensor(0)?, tensor(1)?, tensor(2)?];
    let (code, problem) = if operands.iter().any(|operand| operand.rank() != 4) {
        (
            Code::RankMismatch,
            "the query, the key and the value need 4 dimensions each",
        )
    } else if operands.iter().any(|operand| operand.dtype != query.dtype) {
        (
            Code::DtypeMismatch,
            "the query, the key and the value need one dtype",
        )
    } else if query.shape[3].differs(key.shape[3]) {
        (
            Code::ShapeMismatch,
            "queries and keys need the same number of features",
        )
    } else if key.shape[2].differs(value.shape[2]) {
        (Code::ShapeMismatch, "each key needs one value")
    } else if query.shape[1].modulo(key.shape[1]).differs(0) {
        (
            Code::ShapeMismatch,
            "the heads of the keys must divide those of the queries",
        )
    } else {
        return Ok(operands.clone());
    };
    let finding = Diagnostic::new(
        code,
        format!("cannot attend with {query}, {key} and {value}"),
    )
    .with_help(problem);
    call.node
        .args
        .iter()
        .zip(operands)
        .fold(finding, |finding, (arg, operand)| {
            finding.label(arg.span, format!("this is {operand}"))
        })
        .fail()
}

/// A dense tensor whose dimensions lie in memory in the order of `model`'s, with the features last.
fn ordered_like(model: &TensorType, shape: Dims) -> Value {
    let order = model.axes_by_stride(0..4).filter(|order| order[3] == 3);
    let strides = order.map(|order| dense_strides(&shape, order.into_iter().rev()));
    TensorType::new(model.dtype, shape, strides, model.device).into()
}

/// The result, then the log-sum-exp and the maximum of each query's scores.
pub(super) fn forward(call: &Invocation<'_>) -> Outcome<Value> {
    let [query, _, value] = operands(call)?;
    let statistics = Value::from(TensorType::contiguous(
        if query.dtype == DType::F64 {
            DType::F64
        } else {
            DType::F32
        },
        &query.shape[..3],
        query.device,
    ));
    let shape = [&query.shape[..3], &value.shape[3..]].concat();
    Ok(Value::tuple([
        ordered_like(&query, shape.into()),
        statistics.clone(),
        statistics,
    ]))
}

/// The three gradients, then those of the tensors that the score function captures.
pub(super) fn backward(call: &Invocation<'_>) -> Outcome<Value> {
    let gradients = operands(call)?.map(|operand| ordered_like(&operand, operand.shape.clone()));
    Ok(Value::tuple(gradients.into_iter().chain([Value::Unknown])))
}
