//! The values of Python's literals and of PyTorch's constants. The grammar has checked their form.

use crate::ir::meta::{DType, Device, MemoryFormat};
use crate::ir::{Arg, ArgKind, Keywords};

pub(crate) fn number(text: &str) -> ArgKind {
    let float = |text: &str| text.parse().unwrap_or(f64::NAN);
    if let Ok(value) = text.parse() {
        ArgKind::Int(value)
    } else if let Some(imaginary) = text.strip_suffix('j') {
        ArgKind::Complex(0.0, float(imaginary))
    } else if text
        .bytes()
        .all(|byte| byte.is_ascii_digit() || byte == b'-')
    {
        ArgKind::BigInt(text.into())
    } else {
        ArgKind::Float(float(text))
    }
}

/// The text of a quoted string, with its escapes resolved.
pub(crate) fn string(quoted: &str) -> String {
    let mut rest = &quoted[1..quoted.len() - 1];
    let mut text = String::with_capacity(rest.len());
    while let Some((plain, escape)) = rest.split_once('\\') {
        let code = |digits: usize| {
            let value = u32::from_str_radix(escape.get(1..=digits)?, 16).ok()?;
            Some((
                char::from_u32(value).unwrap_or(char::REPLACEMENT_CHARACTER),
                1 + digits,
            ))
        };
        let resolved = match escape.chars().next() {
            Some(quoted @ ('\\' | '\'' | '"')) => Some((quoted, 1)),
            Some('n') => Some(('\n', 1)),
            Some('r') => Some(('\r', 1)),
            Some('t') => Some(('\t', 1)),
            Some('x') => code(2),
            Some('u') => code(4),
            Some('U') => code(8),
            _ => None,
        };
        let (character, length) = resolved.unwrap_or(('\\', 0));
        text.push_str(plain);
        text.push(character);
        rest = &escape[length..];
    }
    text + rest
}

/// The constant that a name stands for in generated code, unless it could be a node's.
pub(crate) fn constant(name: &str) -> Option<ArgKind> {
    Some(match name {
        "None" => ArgKind::None,
        "True" => ArgKind::Bool(true),
        "False" => ArgKind::Bool(false),
        "inf" | "math.inf" | "torch.inf" => ArgKind::Float(f64::INFINITY),
        "nan" | "math.nan" | "torch.nan" => ArgKind::Float(f64::NAN),
        "Ellipsis" | "self" | "int" | "float" | "bool" | "complex" => ArgKind::Global(name.into()),
        _ => {
            let member = name.strip_prefix("torch.")?;
            let format = || {
                MemoryFormat::ALL
                    .into_iter()
                    .find(|format| format.torch_name() == member)
            };
            DType::from_torch_name(member)
                .map(ArgKind::DType)
                .or_else(|| format().map(ArgKind::MemoryFormat))?
        }
    })
}

/// The constant that a call such as `device(type='cpu')` or `torch.Size([2])` makes.
pub(super) fn constructed(constructor: &str, args: &[Arg], keywords: &Keywords) -> Option<ArgKind> {
    let argument = |index: usize, name: &str| {
        args.get(index)
            .or(keywords.get(name).map(|k| &k.value))
            .map(Arg::kind)
    };
    match (constructor, args) {
        ("device" | "torch.device", _) => match (argument(0, "type")?, argument(1, "index")) {
            (ArgKind::Str(text), None) => Device::parse(text),
            (ArgKind::Str(kind), Some(&ArgKind::Int(index))) => {
                Device::new(kind, Some(index.try_into().ok()?))
            }
            _ => None,
        }
        .map(ArgKind::Device),
        ("complex", [real, imaginary]) => Some(ArgKind::Complex(
            real_number(real)?,
            real_number(imaginary)?,
        )),
        (
            "float",
            [
                Arg {
                    kind: ArgKind::Str(text),
                    ..
                },
            ],
        ) => text.parse().ok().map(ArgKind::Float),
        ("torch.Size", [sizes]) => Some(ArgKind::Tuple(sizes.items()?.into())),
        _ => None,
    }
}

pub(crate) fn real_number(arg: &Arg) -> Option<f64> {
    match arg.kind {
        ArgKind::Int(value) => Some(value as f64),
        ArgKind::Float(value) => Some(value),
        _ => None,
    }
}
