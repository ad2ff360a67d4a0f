//! The nodes that are plain Python: indexing a tuple, and arithmetic on numbers.

use super::{Datum, Fallible, Fault};
use crate::engines::eval::array::{Array, row_major, sizes};
use crate::infer::scalar_function::{RealFunction, Rounding, ScalarFunction};
use crate::ir::meta::{Device, Value};
use crate::ir::{ArgKind, PythonOperator, Target};

/// Python raises where a finite number has no finite result.
fn real(operands: &[Datum], function: impl Fn(f64) -> f64) -> Option<Datum> {
    let operand = operands.first()?.as_float()?;
    Some(function(operand))
        .filter(|result| result.is_finite() || !operand.is_finite())
        .map(Datum::Float)
}

fn whole(operands: &[Datum], round: impl Fn(f64) -> f64) -> Option<Datum> {
    match operands.first()? {
        integer @ Datum::Int(_) => Some(integer.clone()),
        other => other
            .as_float()
            .filter(|value| value.abs() < i64::MAX as f64)
            .map(|value| Datum::Int(round(value) as i64)),
    }
}

fn extreme(operands: &[Datum], wanted: PythonOperator) -> Option<Datum> {
    let [a, b] = operands else { return None };
    let chosen = if binary(wanted, b, a)?.is_true() {
        b
    } else {
        a
    };
    let is_real = operands
        .iter()
        .any(|operand| matches!(operand, Datum::Float(_)));
    if is_real {
        chosen.as_float().map(Datum::Float)
    } else {
        Some(chosen.clone())
    }
}

fn sum(operands: &[Datum]) -> Option<Datum> {
    operands
        .iter()
        .flat_map(Datum::items)
        .try_fold(Datum::Int(0), |sum, term| {
            binary(PythonOperator::Add, &sum, term)
        })
}

fn round(operands: &[Datum]) -> Option<Datum> {
    match *operands {
        [_] | [Datum::Int(_), Datum::Int(0..)] => whole(operands, f64::round_ties_even),
        // Printing rounds the exact value, as Python does. No float has more digits than this.
        [Datum::Float(value), Datum::Int(digits @ 0..)] => {
            format!("{value:.*}", digits.min(1074) as usize)
                .parse()
                .ok()
                .map(Datum::Float)
        }
        _ => None,
    }
}

fn function(function: ScalarFunction, operands: &[Datum]) -> Option<Datum> {
    let first = || operands.first();
    match function {
        ScalarFunction::Check => first()?.is_true().then_some(Datum::None),
        ScalarFunction::Max => extreme(operands, PythonOperator::Gt),
        ScalarFunction::Min => extreme(operands, PythonOperator::Lt),
        ScalarFunction::Sum => sum(operands),
        ScalarFunction::Len => Some(Datum::Int(first()?.items().len() as i64)),
        ScalarFunction::Not => Some(Datum::Bool(!first()?.is_true())),
        ScalarFunction::IfThenElse => operands
            .get(if first()?.is_true() { 1 } else { 2 })
            .cloned(),
        ScalarFunction::Float => real(operands, |value| value),
        ScalarFunction::Round(Rounding::Nearest) => round(operands),
        ScalarFunction::Round(rounding) => whole(operands, |value| rounding.apply(value)),
        ScalarFunction::Real(RealFunction::LOG) if operands.len() > 1 => binary(
            PythonOperator::TrueDiv,
            &real(operands, f64::ln)?,
            &real(&operands[1..], f64::ln)?,
        ),
        ScalarFunction::Real(function) => real(operands, |value| function.apply(value)),
        ScalarFunction::Pow => binary(
            PythonOperator::Pow,
            &real(operands, |value| value)?,
            operands.get(1)?,
        ),
    }
}

/// A value of which the type says all.
pub(super) fn constant(value: &Value) -> Option<Datum> {
    match value {
        Value::None => Some(Datum::None),
        Value::Int(value) => value.as_int().map(Datum::Int),
        Value::Condition(condition) => condition.truth().known().map(Datum::Bool),
        Value::Tuple(items) => items
            .iter()
            .map(constant)
            .collect::<Option<_>>()
            .map(Datum::List),
        _ => None,
    }
}

/// The questions about a tensor that Dynamo-level graphs ask, and `torch.tensor`.
pub(super) fn takes_tensors(target: &Target) -> bool {
    match target {
        Target::Method(name) | Target::GetAttr(name) => {
            ["size", "shape", "numel", "dtype", "device"].contains(&&**name)
        }
        Target::Function(name) => &**name == "torch.tensor",
        _ => false,
    }
}

fn about_tensor(target: &Target, operands: &[Datum], planned: &Value) -> Option<Datum> {
    fn elements(datum: &Datum) -> Option<Vec<Array>> {
        let Datum::List(items) = datum else {
            return Some(vec![datum.to_array()?.flat()]);
        };
        Some(
            items
                .iter()
                .map(elements)
                .collect::<Option<Vec<_>>>()?
                .concat(),
        )
    }
    let (Target::Method(name) | Target::GetAttr(name)) = target else {
        let (ty, pieces) = (planned.as_tensor()?, elements(operands.first()?)?);
        let shape = sizes(ty.shape())?;
        let whole = Array::blank(ty.dtype, &shape, &row_major(&shape), 0);
        whole.flat().write_pieces(&pieces, 0);
        return Some(whole.copy().labelled(ty.device).into());
    };
    let array = operands.first()?.as_array()?;
    let sizes = Datum::list(array.shape.iter().map(|&size| Datum::Int(size as i64)));
    match (&**name, operands.get(1)) {
        ("dtype", _) => Some(Datum::Literal(ArgKind::DType(array.dtype))),
        ("device", _) => Some(Datum::Literal(ArgKind::Device(
            array.label.unwrap_or(Device::CPU),
        ))),
        ("numel", _) => Some(Datum::Int(array.numel() as i64)),
        (_, Some(axis)) => evaluate(&Target::GetItem, &[sizes, axis.clone()], planned).ok(),
        (_, None) => constant(planned).or(Some(sizes)),
    }
}

pub(super) fn knows(target: &Target) -> bool {
    match target {
        _ if takes_tensors(target) => true,
        // The plan knows the length of a tensor.
        Target::Function(name) => {
            ScalarFunction::find(name).is_some_and(|found| found != ScalarFunction::Len)
        }
        _ => matches!(
            target,
            Target::GetItem | Target::Operator(_) | Target::InPlaceOperator(_)
        ),
    }
}

pub(super) fn evaluate(target: &Target, operands: &[Datum], planned: &Value) -> Fallible<Datum> {
    if takes_tensors(target) {
        return about_tensor(target, operands, planned)
            .map_or_else(|| Fault::unsupported("fxi does not follow this call"), Ok);
    }
    if operands.iter().any(|operand| operand.as_array().is_some()) {
        return Fault::unsupported(format!("fxi has no kernel for `{target}` on tensors"));
    }
    let result = match (target, operands) {
        (Target::GetItem, [Datum::List(items), Datum::Int(index)]) => {
            usize::try_from(if *index < 0 {
                index + items.len() as i64
            } else {
                *index
            })
            .ok()
            .and_then(|index| items.get(index).cloned())
        }
        (Target::GetItem, [Datum::List(_), _]) => constant(planned),
        (Target::Operator(PythonOperator::Add), [Datum::List(a), Datum::List(b)]) => {
            Some(Datum::List([&a[..], b].concat()))
        }
        (Target::Operator(PythonOperator::Neg), [value]) => {
            binary(PythonOperator::Mul, value, &Datum::Int(-1))
        }
        (Target::Operator(PythonOperator::Invert), [value]) => {
            value.as_int().map(|value| Datum::Int(!value))
        }
        (Target::Operator(_), [value]) => Some(value.clone()),
        (&Target::Operator(operator) | &Target::InPlaceOperator(operator), [a, b]) => {
            binary(operator, a, b)
        }
        (Target::Function(name), _) => {
            ScalarFunction::find(name).and_then(|found| function(found, operands))
        }
        _ => None,
    };
    result.map_or_else(
        || {
            let shown: Vec<String> = operands
                .iter()
                .map(|operand| {
                    operand
                        .as_float()
                        .map_or("…".into(), |value| value.to_string())
                })
                .collect();
            Fault::raise(format!(
                "Python raises for `{target}({})`",
                shown.join(", ")
            ))
        },
        Ok,
    )
}

/// `None` where Python raises, or where an integer passes 64 bits.
fn binary(operator: PythonOperator, a: &Datum, b: &Datum) -> Option<Datum> {
    use PythonOperator::*;
    let is_real = matches!(a, Datum::Float(_)) || matches!(b, Datum::Float(_));
    let (x, y) = (a.as_float()?, b.as_float()?);
    let order = if is_real {
        x.partial_cmp(&y)
    } else {
        Some(a.as_int().cmp(&b.as_int()))
    };
    Some(match (operator, a, b) {
        (Eq, ..) => Datum::Bool(order.is_some_and(|order| order.is_eq())),
        (Ne, ..) => Datum::Bool(order.is_none_or(|order| order.is_ne())),
        (Lt, ..) => Datum::Bool(order.is_some_and(|order| order.is_lt())),
        (Le, ..) => Datum::Bool(order.is_some_and(|order| order.is_le())),
        (Gt, ..) => Datum::Bool(order.is_some_and(|order| order.is_gt())),
        (Ge, ..) => Datum::Bool(order.is_some_and(|order| order.is_ge())),
        (And, &Datum::Bool(a), &Datum::Bool(b)) => Datum::Bool(a & b),
        (Or, &Datum::Bool(a), &Datum::Bool(b)) => Datum::Bool(a | b),
        (Xor, &Datum::Bool(a), &Datum::Bool(b)) => Datum::Bool(a ^ b),
        (TrueDiv | FloorDiv | Mod, ..) if y == 0.0 => return None,
        _ if is_real || operator == TrueDiv || (operator == Pow && y < 0.0) => {
            Datum::Float(match operator {
                Add => x + y,
                Sub => x - y,
                Mul => x * y,
                TrueDiv => x / y,
                FloorDiv => (x / y).floor(),
                Mod => x - y * (x / y).floor(),
                Pow => x.powf(y),
                _ => return None,
            })
        }
        _ => Datum::Int(integer(operator, a.as_int()?, b.as_int()?)?),
    })
}

fn integer(operator: PythonOperator, a: i64, b: i64) -> Option<i64> {
    use PythonOperator::*;
    let floor = || Some(a.checked_div(b)? - i64::from(a % b != 0 && (a < 0) != (b < 0)));
    match operator {
        Add => a.checked_add(b),
        Sub => a.checked_sub(b),
        Mul => a.checked_mul(b),
        FloorDiv => floor(),
        Mod => Some(a.wrapping_sub(floor()?.wrapping_mul(b))),
        Pow => a.checked_pow(b.try_into().ok()?),
        And => Some(a & b),
        Or => Some(a | b),
        Xor => Some(a ^ b),
        LShift => a.checked_mul(2i64.checked_pow(b.try_into().ok()?)?),
        RShift => Some(a >> u64::try_from(b).ok()?.min(63)),
        _ => None,
    }
}
