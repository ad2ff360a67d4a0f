//! The nodes that are plain Python: tuple indexing, and arithmetic on symbolic integers.

use crate::diag::wording::count;
use crate::diag::{Code, Diagnostic};
use crate::ir::{Arg, ArgKind, Node, PythonOperator, Target};
use crate::meta::Value;
use crate::ops::{Blame, Context, Outcome, Stop};
use crate::sym::{Condition, Dim, Relation};

/// The node's value. `None` if there is no rule for it.
pub(super) fn evaluate(node: &Node, context: &Context<'_>) -> Option<Outcome<Value>> {
    let value = |arg: &Arg| match arg.kind {
        ArgKind::Node(id) => context.value(id).clone(),
        ArgKind::Int(value) => Value::Int(value.into()),
        _ => Value::None,
    };
    let operands: Vec<Value> = node.args.iter().take(3).map(value).collect();
    let integer = |result: Dim| Some(Ok(Value::Int(result)));
    match (&node.target, &operands[..]) {
        (Target::Alias, [value]) if node.args[0].as_node().is_some() => Some(Ok(value.clone())),
        (Target::GetItem | Target::Operator(_), [Value::Unknown, ..] | [Value::Int(_), Value::Unknown]) => {
            Some(Err(Stop::Unknown))
        }
        (Target::GetItem, [Value::Tuple(items), Value::Int(index)]) => {
            Some(item(node, items, index.as_int()?, context))
        }
        (Target::Operator(PythonOperator::Neg), &[Value::Int(a)]) => integer(-a),
        (Target::Operator(PythonOperator::Pos), &[Value::Int(a)]) => integer(a),
        (&Target::Operator(operator), &[Value::Int(a), Value::Int(b)]) => match operator {
            PythonOperator::Add => integer(a + b),
            PythonOperator::Sub => integer(a - b),
            PythonOperator::Mul => integer(a * b),
            PythonOperator::FloorDiv | PythonOperator::Mod if b.is(0) => {
                let finding = Diagnostic::new(Code::InvalidValue, format!("`{}` divides by zero", node.name()));
                Some(finding.label(node.args[1].span, "this is 0").fail())
            }
            PythonOperator::FloorDiv => integer(a.floor_div(b)),
            PythonOperator::Mod => integer(a.modulo(b)),
            PythonOperator::Pow => integer(a.power(b)?),
            _ => Some(Ok(Value::Condition(Condition::new(a, Relation::from_symbol(operator.symbol())?, b)))),
        },
        (Target::Function(name), &[Value::Condition(condition), ..]) if &**name == "torch._check" => {
            context.effects.borrow_mut().facts.push(condition);
            Some(Ok(Value::None))
        }
        (Target::Function(name), _) if &**name == "torch.sym_sum" => {
            let term = |item| if let Value::Int(term) = value(item) { term } else { Dim::UNKNOWN };
            integer(node.args.first()?.items()?.iter().map(term).sum())
        }
        (Target::Function(name), &[Value::Int(a), Value::Int(b)]) => match &**name {
            "torch.sym_max" => integer(a.max(b)),
            "torch.sym_min" => integer(a.min(b)),
            _ => None,
        },
        _ => None,
    }
}

fn item(node: &Node, items: &[Value], index: i64, context: &Context<'_>) -> Outcome<Value> {
    let position = usize::try_from(if index < 0 { index + items.len() as i64 } else { index });
    position.ok().and_then(|position| items.get(position).cloned()).ok_or_else(|| {
        let (tuple, has) = (&node.args[0], format!("has {}", count(items.len(), "result")));
        let name = tuple.repr(context.graph);
        let finding =
            Diagnostic::new(Code::IndexOutOfRange, format!("index {index} is out of range for `{name}`, which {has}"))
                .label(node.args[1].span, "out of range");
        tuple
            .as_node()
            .into_iter()
            .fold(finding, |finding, id| finding.label(context.graph[id].span(), format!("`{name}` {has}")))
            .into()
    })
}
