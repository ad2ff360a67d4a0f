//! Python's operators on tensors.

use super::expansion::{Expanded, Expansion, Miss, UNKNOWN};
use super::indexing;
use super::overloads::positional;
use super::parameters::Parameters;
use crate::ir::{ArgKind, PythonOperator};

/// By the name of its function or special method: `add`, `radd`, `iadd`.
pub(super) fn by_name(call: &mut Expansion<'_>, name: &str) -> Option<Expanded> {
    let prefixed = |prefix: char| PythonOperator::from_name(name.strip_prefix(prefix)?);
    Some(
        match (
            name,
            PythonOperator::from_name(name),
            prefixed('i'),
            prefixed('r'),
        ) {
            ("getitem", ..) => indexing::get(call),
            ("setitem", ..) => indexing::set(call),
            ("div", ..) => apply(call, PythonOperator::TrueDiv, false),
            ("rdiv" | "rtruediv", ..) => Parameters::bind(call, "tensor, other")
                .and_then(|given| given.evaluate(call, "mul(reciprocal(tensor), other)")),
            ("abs", ..) => call
                .tensor_at(0)
                .and_then(|(input, _)| positional(call, "abs", [input])),
            (_, Some(operator), ..) => apply(call, operator, false),
            (_, _, Some(operator), _) => apply(call, operator, true),
            (.., Some(operator)) => {
                call.args.reverse();
                apply(call, operator, false)
            }
            _ => return None,
        },
    )
}

pub(super) fn apply(
    call: &mut Expansion<'_>,
    operator: PythonOperator,
    in_place: bool,
) -> Expanded {
    use PythonOperator::*;
    if call.args.iter().any(|arg| call.is_unknown(arg)) {
        return Err(UNKNOWN);
    }
    if call.args.len() != operator.arity()
        || call.args.iter().all(|arg| call.as_tensor(arg).is_none())
    {
        return Err(Miss::NoRule);
    }
    let name = match operator {
        Pos => "positive",
        Invert => "bitwise_not",
        TrueDiv => "div",
        FloorDiv => "floor_divide",
        Mod => "remainder",
        And => "bitwise_and",
        Or => "bitwise_or",
        Xor => "bitwise_xor",
        LShift => "bitwise_left_shift",
        RShift => "bitwise_right_shift",
        _ => operator.name(),
    };
    let (left, right) = match call.args.clone()[..] {
        [ref left, ref right] if left.kind != ArgKind::None && right.kind != ArgKind::None => {
            (left.clone(), right.clone())
        }
        [ref only] => return positional(call, name, [only.clone()]),
        _ => return Err(Miss::NoRule),
    };
    if call.as_tensor(&left).is_some() {
        let suffix = if in_place && operator != MatMul {
            "_"
        } else {
            ""
        };
        return positional(call, &format!("{name}{suffix}"), [left, right]);
    }
    // A number on the left leaves the work to the tensor's reflected method.
    let mirrored = match operator {
        Add | Mul | Eq | Ne | And | Or | Xor => name,
        Sub => "rsub",
        Lt => "gt",
        Le => "ge",
        Gt => "lt",
        Ge => "le",
        TrueDiv => {
            let reciprocal = positional(call, "reciprocal", [right])?;
            return positional(call, "mul", [reciprocal, left]);
        }
        _ => return positional(call, name, [left, right]),
    };
    positional(call, mirrored, [right, left])
}
