//! What the opcode and target of a row mean, in `print(graph)` and `print_tabular`.

use crate::ir::names::is_identifier;
use crate::ir::{Arg, ArgKind, PythonOperator, Target};

/// The target as Python code would spell it. It may take its name out of `args`.
pub(super) fn read(opcode: &str, target: &str, node: &str, args: &mut Vec<Arg>) -> Option<Target> {
    Some(match opcode {
        "placeholder" if target.starts_with("**") => Target::InputKwargs,
        "placeholder" if target.starts_with('*') => Target::InputArgs,
        "placeholder" => Target::Input,
        "get_attr" => Target::Attribute(member(target).into()),
        "call_module" => Target::Module(member(target).into()),
        "call_method" if !args.is_empty() && is_identifier(target) => Target::Method(target.into()),
        "call_function" => function(&full_name(target, node), args),
        _ => return None,
    })
}

fn member(path: &str) -> String {
    path.split('.')
        .fold("self".into(), |owner, name| match is_identifier(name) {
            true => format!("{owner}.{name}"),
            false => format!("getattr({owner}, \"{}\")", name.escape_default()),
        })
}

/// A table shows a function's `repr`, which does not name its module.
fn full_name(target: &str, node: &str) -> String {
    const NAMESPACES: [&str; 3] = ["aten.", "prims.", "_c10d_functional."];
    const MATH: [&str; 4] = ["sqrt", "floor", "ceil", "trunc"];
    const OPERATORS: [&str; 3] = ["getitem", "setitem", "abs"];
    const TORCH: [&str; 7] = [
        "einsum",
        "split",
        "meshgrid",
        "norm",
        "broadcast_tensors",
        "cdist",
        "tensordot",
    ];
    let words: Vec<&str> = target.trim_matches(['<', '>']).split(' ').collect();
    let name = match words[..] {
        ["EdgeOpOverload:" | "BackendOpOverload:", name, ..] => {
            format!("exir_ops.edge.{}", name.trim_end_matches([':', '>']))
        }
        ["built-in", "function", "getattr"] => "builtins.getattr".into(),
        ["built-in", "function", name] if MATH.contains(&name) => format!("math.{name}"),
        ["built-in", "function", name] if OPERATORS.contains(&name) || operator(name).is_some() => {
            format!("operator.{name}")
        }
        ["built-in", "function", name] => format!("torch._C._nn.{name}"),
        ["built-in", "method", name, ..] => format!("torch.{name}"),
        ["function", name, ..] if TORCH.contains(&name) || name.starts_with("sym_") => {
            format!("torch.{name}")
        }
        // The pooling functions are closures, and only the node's name tells which.
        ["function", name, ..] if name.contains('<') => {
            format!(
                "torch.nn.functional.{}",
                node.trim_end_matches(|c: char| c.is_ascii_digit())
                    .trim_end_matches('_')
            )
        }
        ["function", name, ..] => format!("torch.nn.functional.{name}"),
        [name] if NAMESPACES.iter().any(|space| name.starts_with(space)) => {
            format!("torch.ops.{name}")
        }
        _ => target.into(),
    };
    let part = |part: &str| {
        let part = part.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        if is_identifier(&part) {
            part
        } else {
            format!("_{part}")
        }
    };
    name.split('.').map(part).collect::<Vec<_>>().join(".")
}

/// The operator with this function's name, and whether the function is its in-place form.
fn operator(name: &str) -> Option<(PythonOperator, bool)> {
    let in_place =
        || PythonOperator::from_name(name.strip_prefix('i')?).map(|operator| (operator, true));
    PythonOperator::from_name(name)
        .map(|operator| (operator, false))
        .or_else(in_place)
}

fn function(name: &str, args: &mut Vec<Arg>) -> Target {
    let short = name
        .trim_start_matches('_')
        .strip_prefix("operator.")
        .unwrap_or_default();
    match (name, short, operator(short), &mut args[..]) {
        (_, "getitem", _, [_, _]) => Target::GetItem,
        (_, "setitem", _, [_, _, _]) => Target::SetItem,
        (_, _, Some((operator, true)), [_, _]) if operator.arity() == 2 => {
            Target::InPlaceOperator(operator)
        }
        (_, _, Some((operator, false)), operands) if operands.len() == operator.arity() => {
            Target::Operator(operator)
        }
        (
            "builtins.getattr",
            ..,
            [
                _,
                Arg {
                    kind: ArgKind::Str(attribute),
                    ..
                },
            ],
        ) if is_identifier(attribute) => {
            let target = Target::GetAttr(attribute.clone());
            args.pop();
            target
        }
        // A process group is named by a string of digits, which has lost its quotes.
        (.., [_, .., group]) if name.starts_with("torch.ops._c10d_functional.") => {
            if let Some(number) = group.as_int() {
                group.kind = ArgKind::Str(number.to_string().into());
            }
            Target::Function(name.into())
        }
        _ => Target::Function(name.into()),
    }
}
