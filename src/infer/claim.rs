//! Holds annotations against inferred values.

use crate::base::diag::{Code, Diagnostic};
use crate::base::wording::{count, list};
use crate::ir::Node;
use crate::ir::meta::{TensorType, Value};
use crate::ir::sym::Dim;
use crate::ops::Blame;

/// How many operands' definitions a finding shows.
const OPERANDS_SHOWN: usize = 3;

/// The gravest way in which a claim is proven wrong, mildest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Mismatch {
    Strides,
    Device,
    Dtype,
    Shape,
    /// Another integer, or another kind of value altogether.
    Value,
}

pub(super) fn compare(claimed: &Value, inferred: &Value) -> Option<Mismatch> {
    match (claimed, inferred) {
        (Value::Tensor(claimed), Value::Tensor(inferred)) => compare_tensors(claimed, inferred),
        (Value::Unknown, _) | (_, Value::Unknown) | (Value::None, Value::None) => None,
        (&Value::Int(claimed), &Value::Int(inferred)) => {
            claimed.differs(inferred).then_some(Mismatch::Value)
        }
        (Value::Condition(claimed), Value::Condition(inferred)) => {
            claimed.contradicts(inferred).then_some(Mismatch::Value)
        }
        (claimed, inferred) if claimed.is_scalar() && inferred.is_scalar() => None,
        (Value::Tuple(claimed), Value::Tuple(inferred)) if claimed.len() == inferred.len() => {
            claimed
                .iter()
                .zip(inferred.iter())
                .filter_map(|(claimed, inferred)| compare(claimed, inferred))
                .max()
        }
        _ => Some(Mismatch::Value),
    }
}

fn compare_tensors(claimed: &TensorType, inferred: &TensorType) -> Option<Mismatch> {
    if !claimed.could_have_shape(inferred.shape()) {
        return Some(Mismatch::Shape);
    }
    if claimed.dtype != inferred.dtype {
        return Some(Mismatch::Dtype);
    }
    if claimed
        .device
        .zip(inferred.device)
        .is_some_and(|(a, b)| a.unify(b).is_none())
    {
        return Some(Mismatch::Device);
    }
    let (ours, theirs) = (inferred.strides()?, claimed.strides()?);
    let differs = |axis: usize| ours[axis].differs(theirs[axis]) && inferred.shape[axis].differs(1);
    ((0..ours.len()).any(differs) && !inferred.is_empty().is_yes()).then_some(Mismatch::Strides)
}

pub(super) fn describe<'a>(
    mismatch: Mismatch,
    node: &Node,
    inferred: &Value,
    operands: impl Iterator<Item = (&'a Node, &'a Value)>,
) -> Diagnostic {
    let (name, claimed) = (node.name(), node.claim());
    let (is, annotated) = match (mismatch, inferred, claimed) {
        (Mismatch::Shape, Value::Tensor(a), Value::Tensor(b)) => (
            format!("has shape {}", list(a.shape())),
            list(b.shape()).to_string(),
        ),
        (Mismatch::Dtype, Value::Tensor(a), Value::Tensor(b)) => {
            (format!("is {}", a.dtype), b.dtype.to_string())
        }
        (
            Mismatch::Device,
            Value::Tensor(TensorType {
                device: Some(a), ..
            }),
            Value::Tensor(TensorType {
                device: Some(b), ..
            }),
        ) => (format!("is on {a}"), b.to_string()),
        (Mismatch::Strides, Value::Tensor(a), Value::Tensor(b)) => (
            format!("has strides {}", list(a.strides().unwrap_or_default())),
            list(b.strides().unwrap_or_default()).to_string(),
        ),
        (_, Value::Tuple(items), _) => (
            format!("is a tuple of {}", count(items.len(), "result")),
            claimed.to_string(),
        ),
        _ => (format!("is {inferred}"), claimed.to_string()),
    };
    let code = if mismatch == Mismatch::Strides {
        Code::StrideMismatch
    } else {
        Code::AnnotationMismatch
    };
    let finding = Diagnostic::new(code, format!("`{name}` {is}, but is annotated {annotated}"))
        .label(node.annotation_span, format!("annotated {annotated}"))
        .label(node.target_span, format!("this gives {inferred}"));
    operands
        .take(OPERANDS_SHOWN)
        .fold(finding, |finding, (operand, value)| {
            finding.definition(operand, value)
        })
}

/// The claim, with what it leaves out taken from `inferred`.
pub(super) fn completed(claimed: &Value, inferred: &Value) -> Value {
    let (Value::Tensor(claimed), Value::Tensor(inferred)) = (claimed, inferred) else {
        return claimed.clone();
    };
    let kept_strides = || {
        inferred
            .strides
            .clone()
            .filter(|_| claimed.shape == inferred.shape)
    };
    Value::Tensor(TensorType {
        strides: claimed.strides.clone().or_else(kept_strides),
        device: claimed.device.or(inferred.device),
        ..claimed.clone()
    })
}

fn all_known(dims: &[Dim]) -> bool {
    dims.iter().all(|dim| dim.is_known())
}

/// Whether the value, or one of its sizes, could not be inferred.
pub(super) fn has_gaps(value: &Value) -> bool {
    match value {
        Value::Unknown | Value::Int(Dim::UNKNOWN) => true,
        Value::Tensor(tensor) => !all_known(&tensor.shape),
        Value::Tuple(items) => items.iter().any(has_gaps),
        _ => false,
    }
}

/// Takes from the claim the sizes that could not be inferred, and says whether there were any.
pub(super) fn fill_gaps(value: &mut Value, claimed: &Value) -> bool {
    let mut has_gaps = matches!(value, Value::Unknown | Value::Int(Dim::UNKNOWN));
    value.for_each_tensor(&mut |tensor| {
        tensor.strides.take_if(|strides| !all_known(strides));
        has_gaps |= !all_known(&tensor.shape);
    });
    match (value, claimed) {
        _ if !has_gaps => {}
        (Value::Tensor(tensor), Value::Tensor(claimed)) if tensor.rank() == claimed.rank() => {
            tensor
                .shape
                .iter_mut()
                .zip(&claimed.shape)
                .filter(|(size, _)| !size.is_known())
                .for_each(|(size, &said)| *size = said);
        }
        (value @ (Value::Unknown | Value::Int(_)), _) => *value = claimed.clone(),
        _ => {}
    }
    has_gaps
}

impl Value {
    /// Whether this claim is proven wrong by `inferred`.
    pub(crate) fn contradicts(&self, inferred: &Value) -> bool {
        compare(self, inferred).is_some()
    }
}
