//! Questions about the values of arguments, whose answers may depend on a symbol.

use crate::infer::Inference;
use crate::ir::meta::Value;
use crate::ir::sym::{Condition, Dim, Relation, Truth};
use crate::ir::{Arg, ArgKind};

/// An integer, which may be symbolic. A flag counts as one, as it does in Python.
pub(super) fn integer(arg: &Arg, values: &Inference) -> Option<Dim> {
    match arg.kind {
        ArgKind::Int(value) => Some(value.into()),
        ArgKind::Bool(flag) => Some(i64::from(flag).into()),
        ArgKind::Node(id) => match values.value(id) {
            &Value::Int(size) => Some(size),
            _ => None,
        },
        _ => None,
    }
}

fn real(arg: &Arg, values: &Inference) -> Option<f64> {
    match arg.kind {
        ArgKind::Float(value) => Some(value),
        _ => integer(arg, values)?.as_int().map(|value| value as f64),
    }
}

/// `None` unless both are numbers.
pub(super) fn relate(a: &Arg, relation: Relation, b: &Arg, values: &Inference) -> Option<Truth> {
    if let Some((a, b)) = integer(a, values).zip(integer(b, values)) {
        return Some(Condition::new(a, relation, b).truth());
    }
    let (a, b) = real(a, values).zip(real(b, values))?;
    Some(Truth::from(match relation {
        Relation::Eq => a == b,
        Relation::Ne => a != b,
        Relation::Lt => a < b,
        Relation::Le => a <= b,
        Relation::Gt => a > b,
        Relation::Ge => a >= b,
    }))
}

/// Whether two arguments are the same node or equal literals. A list equals a tuple, and `2` equals `2.0`.
pub(super) fn equal(a: &Arg, b: &Arg, values: &Inference) -> Truth {
    let is_open = |arg: &Arg| {
        arg.as_node()
            .map(|id| values.value(id))
            .is_some_and(|value| value.is_scalar() || !value.is_known())
    };
    match (a.items(), b.items()) {
        _ if a == b => Truth::Yes,
        (Some(ours), Some(theirs)) if ours.len() == theirs.len() => {
            Truth::all(ours.iter().zip(theirs).map(|(a, b)| equal(a, b, values)))
        }
        _ => relate(a, Relation::Eq, b, values).unwrap_or(if is_open(a) || is_open(b) {
            Truth::Unknown
        } else {
            Truth::No
        }),
    }
}

/// Whether an argument is of the class with this name. `None` if no rule may name that class.
pub(super) fn is_instance(arg: &Arg, class: &str, values: &Inference) -> Option<Truth> {
    let value = arg.as_node().map(|id| values.value(id));
    let answer = match class {
        "object" => return Some(Truth::Yes),
        "torch.Tensor" | "Tensor" => matches!(value, Some(Value::Tensor(_))),
        "int" => matches!(
            (&arg.kind, value),
            (ArgKind::Int(_), _) | (_, Some(Value::Int(_)))
        ),
        "float" => matches!(
            (&arg.kind, value),
            (ArgKind::Float(_), _) | (_, Some(Value::Float(_)))
        ),
        "bool" => matches!(
            (&arg.kind, value),
            (ArgKind::Bool(_), _) | (_, Some(Value::Condition(_)))
        ),
        "list" | "tuple" => arg.items().is_some() || matches!(value, Some(Value::Tuple(_))),
        "torch.dtype" => matches!(arg.kind, ArgKind::DType(_)),
        _ => return None,
    };
    Some(match value {
        Some(Value::Unknown) => Truth::Unknown,
        _ => answer.into(),
    })
}
