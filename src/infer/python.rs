//! The nodes that are plain Python: tuples, and arithmetic on numbers that may be symbolic.

use super::scalar_function::{RealFunction, ScalarFunction};
use crate::base::diag::{Code, Diagnostic};
use crate::base::wording::count;
use crate::ir::meta::Value;
use crate::ir::sym::{Condition, Dim, Relation};
use crate::ir::{Arg, ArgKind, Node, PythonOperator, Target};
use crate::ops::{Blame, Context, Outcome, Stop};

/// Symbolic floats and truths are only text, which would otherwise double with each line.
const LONGEST_TEXT: usize = 1024;

/// The node's value. `None` if there is no rule for it here.
pub(super) fn evaluate(node: &Node, context: &Context<'_>) -> Option<Outcome<Value>> {
    let value = |arg: &Arg| match arg.kind {
        ArgKind::Float(number) => float(number),
        ArgKind::Bool(truth) => Value::Condition(Condition::constant(truth)),
        _ => arg.value(&|id| context.value(id).clone()),
    };
    let operands: Vec<Value> = node.args.iter().take(3).map(value).collect();
    let result = match (&node.target, &operands[..]) {
        (Target::Alias, [value]) => value.clone(),
        (Target::GetItem, [Value::Tuple(items), Value::Int(index)]) => {
            return Some(item(node, items, index.as_int()?, context));
        }
        (Target::GetItem, [Value::Tuple(items), _]) => part(items, &node.args[1], &value)?,
        (
            Target::Operator(
                PythonOperator::FloorDiv | PythonOperator::Mod | PythonOperator::TrueDiv,
            ),
            [a, Value::Int(Dim::ZERO)],
        ) if a.is_scalar() => {
            let finding = Diagnostic::new(
                Code::InvalidValue,
                format!("`{}` divides by zero", node.name()),
            );
            return Some(finding.label(node.args[1].span, "this is 0").fail());
        }
        (&Target::Operator(operator), [a]) => unary(operator, a)?,
        (&(Target::Operator(operator) | Target::InPlaceOperator(operator)), [a, b]) => {
            binary(operator, a, b)?
        }
        (Target::Method(name), [Value::Tuple(sizes)]) if &**name == "numel" => {
            Value::Int(sizes.iter().map(integer).product())
        }
        (Target::Function(name), [sizes @ Value::Tuple(_)]) if &**name == "torch.Size" => {
            sizes.clone()
        }
        (Target::Function(path), _) => match (ScalarFunction::find(path)?, &operands[..]) {
            (ScalarFunction::Check, &[Value::Condition(condition), ..]) => {
                context.notes.borrow_mut().facts.push(condition);
                Value::None
            }
            (ScalarFunction::Check, _) => Value::None,
            (ScalarFunction::Sum, [Value::Tuple(terms)]) => {
                Value::Int(terms.iter().map(integer).sum())
            }
            (ScalarFunction::Sum, _) => {
                Value::Int(node.args.iter().map(|term| integer(&value(term))).sum())
            }
            (other, _) => match function(other, &operands) {
                None if operands.contains(&Value::Unknown) => return Some(Err(Stop::Unknown)),
                result => result?,
            },
        },
        _ => return None,
    };
    let is_too_long = matches!(&result, Value::Float(text) | Value::Opaque(text) if text.len() > LONGEST_TEXT)
        || matches!(&result, Value::Tuple(items) if items.len() > context.most_results);
    Some(if is_too_long {
        Err(Stop::Unknown)
    } else {
        Ok(result)
    })
}

fn float(number: f64) -> Value {
    Value::Float(format!("{number:?}").into())
}

fn integer(value: &Value) -> Dim {
    if let &Value::Int(value) = value {
        value
    } else {
        Dim::UNKNOWN
    }
}

fn concrete(value: &Value) -> Option<f64> {
    match value {
        Value::Int(value) => value.as_int().map(|value| value as f64),
        Value::Float(text) => text.parse().ok(),
        _ => None,
    }
}

/// A number or a truth as PyTorch writes it within a symbolic expression.
fn text(value: &Value) -> Option<String> {
    match value {
        Value::Int(value) if value.is_known() => Some(value.to_string()),
        Value::Condition(condition) => Some(condition.to_string()),
        Value::Float(text) | Value::Opaque(text) => Some(text.to_string()),
        _ => None,
    }
}

fn as_float(value: &Value) -> Option<String> {
    match (value, concrete(value)) {
        (_, Some(number)) => Some(format!("{number:?}")),
        (Value::Int(_), _) => Some(format!("ToFloat({})", text(value)?)),
        (Value::Float(text), _) if text.contains(' ') && !text.ends_with(')') => {
            Some(format!("({text})"))
        }
        _ => text(value),
    }
}

fn unary(operator: PythonOperator, operand: &Value) -> Option<Value> {
    Some(match (operator, operand) {
        (PythonOperator::Pos, Value::Int(_) | Value::Float(_)) => operand.clone(),
        (PythonOperator::Neg, &Value::Int(value)) => Value::Int(-value),
        (PythonOperator::Neg, Value::Float(_)) => {
            binary(PythonOperator::Mul, &float(-1.0), operand)?
        }
        _ => return None,
    })
}

fn binary(operator: PythonOperator, left: &Value, right: &Value) -> Option<Value> {
    use PythonOperator::*;
    let relation = Relation::from_symbol(operator.symbol());
    Some(match (operator, left, right) {
        (Add, Value::Tuple(a), Value::Tuple(b)) => Value::tuple(a.iter().chain(b.iter()).cloned()),
        _ if !left.is_scalar() || !right.is_scalar() => return None,
        (Add, &Value::Int(a), &Value::Int(b)) => Value::Int(a + b),
        (Sub, &Value::Int(a), &Value::Int(b)) => Value::Int(a - b),
        (Mul, &Value::Int(a), &Value::Int(b)) => Value::Int(a * b),
        (FloorDiv, &Value::Int(a), &Value::Int(b)) => Value::Int(a.floor_div(b)),
        (Mod, &Value::Int(a), &Value::Int(b)) => Value::Int(a.modulo(b)),
        (Pow, &Value::Int(a), &Value::Int(b)) if !b.less_than(0).is_yes() => {
            Value::Int(a.power(b).unwrap_or(Dim::UNKNOWN))
        }
        (LShift, &Value::Int(a), &Value::Int(b)) => Value::Int(a * Dim::from(2).power(b)?),
        (RShift, &Value::Int(a), &Value::Int(b)) => Value::Int(a.floor_div(Dim::from(2).power(b)?)),
        (_, &Value::Int(a), &Value::Int(b)) if relation.is_some() => {
            Value::Condition(Condition::new(a, relation?, b))
        }
        _ if relation.is_some() || matches!(operator, And | Or | Xor) => {
            if matches!((left, right), (Value::Int(_), Value::Int(_))) {
                return Some(Value::Int(Dim::UNKNOWN));
            }
            Value::Opaque(
                format!("({}) {} ({})", text(left)?, operator.symbol(), text(right)?).into(),
            )
        }
        (_, Value::Int(_) | Value::Float(_), Value::Int(_) | Value::Float(_)) => {
            real(operator, left, right)?
        }
        _ => return None,
    })
}

/// Arithmetic whose result is a float.
fn real(operator: PythonOperator, left: &Value, right: &Value) -> Option<Value> {
    use PythonOperator::*;
    if let Some((a, b)) = concrete(left).zip(concrete(right)) {
        let results = [
            (Add, a + b),
            (Sub, a - b),
            (Mul, a * b),
            (TrueDiv, a / b),
            (FloorDiv, (a / b).floor()),
            (Pow, a.powf(b)),
        ];
        return results
            .into_iter()
            .find(|result| result.0 == operator)
            .map(|result| float(result.1));
    }
    let (a, b) = (as_float(left)?, as_float(right)?);
    let expression = match (operator, left, right) {
        (TrueDiv, Value::Int(a), Value::Int(b)) => format!("IntTrueDiv({a}, {b})"),
        (TrueDiv, ..) => format!("FloatTrueDiv({a}, {b})"),
        (Pow, ..) => format!("FloatPow({a}, {b})"),
        (Mul, ..) if concrete(right).is_some() => format!("{b}*({a})"),
        (Add | Sub | Mul, ..) => format!("({a}) {} ({b})", operator.symbol()),
        _ => return None,
    };
    Some(Value::Float(expression.into()))
}

fn function(function: ScalarFunction, operands: &[Value]) -> Option<Value> {
    use ScalarFunction::*;
    Some(match (function, operands) {
        (Max, &[Value::Int(a), Value::Int(b)]) => Value::Int(a.max(b)),
        (Min, &[Value::Int(a), Value::Int(b)]) => Value::Int(a.min(b)),
        (Max | Min, [a, b]) if a.is_scalar() && b.is_scalar() => {
            let name = if function == Max { "max" } else { "min" };
            Value::Float(format!("{name}({}, {})", text(a)?, text(b)?).into())
        }
        (Len, [Value::Tuple(items)]) => Value::Int((items.len() as i64).into()),
        (Len, [Value::Tensor(tensor)]) => Value::Int(*tensor.shape().first()?),
        (Round(_), [whole @ Value::Int(_)]) => whole.clone(),
        (Round(rounding), [real @ Value::Float(_)]) => match concrete(real)
            .map(|number| rounding.apply(number))
        {
            Some(number) => (number.abs() < 1e18).then(|| Value::Int((number as i64).into()))?,
            None => Value::Int(Dim::opaque(&format!(
                "{}({})",
                rounding.symbolic_name(),
                text(real)?
            ))),
        },
        (Float, [number @ (Value::Int(_) | Value::Float(_))]) => {
            Value::Float(as_float(number)?.into())
        }
        (Real(real), [number @ (Value::Int(_) | Value::Float(_))]) => match concrete(number) {
            Some(number) => float(real.apply(number)),
            None => {
                Value::Float(format!("OpaqueUnaryFn_{}({})", real.name(), as_float(number)?).into())
            }
        },
        (Real(RealFunction::LOG), [number, base]) => {
            let log = |operand| self::function(function, std::slice::from_ref(operand));
            real(PythonOperator::TrueDiv, &log(number)?, &log(base)?)?
        }
        (Pow, [a, b]) if a.is_scalar() && b.is_scalar() => real(PythonOperator::Pow, a, b)?,
        (Not, [truth]) => Value::Opaque(format!("~({})", text(truth)?).into()),
        (IfThenElse, [_, Value::Int(_), Value::Int(_)]) => Value::Int(Dim::UNKNOWN),
        _ => return None,
    })
}

/// `sizes[1:-1]`
fn part(items: &[Value], index: &Arg, value: &dyn Fn(&Arg) -> Value) -> Option<Value> {
    let ArgKind::Object(slice) = &index.kind else {
        return None;
    };
    let (
        "slice",
        [
            start,
            stop,
            Arg {
                kind: ArgKind::None | ArgKind::Int(1),
                ..
            },
        ],
    ) = (&*slice.constructor, &slice.args[..])
    else {
        return None;
    };
    let length = items.len() as i64;
    let bound = |arg: &Arg, default: i64| match value(arg) {
        Value::None => Some(default as usize),
        other => integer(&other)
            .as_int()
            .map(|at| (if at < 0 { at + length } else { at }).clamp(0, length) as usize),
    };
    Some(Value::tuple(
        items
            .get(bound(start, 0)?..bound(stop, length)?)
            .unwrap_or_default()
            .iter()
            .cloned(),
    ))
}

fn item(node: &Node, items: &[Value], index: i64, context: &Context<'_>) -> Outcome<Value> {
    let position = usize::try_from(if index < 0 {
        index + items.len() as i64
    } else {
        index
    });
    position
        .ok()
        .and_then(|position| items.get(position).cloned())
        .ok_or_else(|| {
            let (tuple, has) = (
                &node.args[0],
                format!("has {}", count(items.len(), "result")),
            );
            let name = tuple.repr(context.graph);
            let finding = Diagnostic::new(
                Code::IndexOutOfRange,
                format!("index {index} is out of range for `{name}`, which {has}"),
            )
            .label(node.args[1].span, "out of range");
            tuple
                .as_node()
                .into_iter()
                .fold(finding, |finding, id| {
                    finding.label(context.graph[id].span(), format!("`{name}` {has}"))
                })
                .into()
        })
}
