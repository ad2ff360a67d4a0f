//! Writes arguments as Python's `repr` does.

use std::fmt::{self, Display, Formatter, Write};

use super::{Arg, ArgKind, Graph, Keywords};
use crate::base::wording::commas;

impl Arg {
    /// The argument as FX prints it, with the names of `graph`.
    pub(crate) fn repr<'a>(&'a self, graph: &'a Graph) -> impl Display + 'a {
        Repr(self, graph)
    }
}

#[derive(Clone, Copy)]
struct Repr<'a>(&'a Arg, &'a Graph);

impl Display for Repr<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Repr(arg, graph) = *self;
        let each = |item| Repr(item, graph);
        match &arg.kind {
            ArgKind::Node(id) => f.write_str(graph[*id].name()),
            ArgKind::Unresolved(text) | ArgKind::Global(text) | ArgKind::BigInt(text) => {
                f.write_str(text)
            }
            ArgKind::None => f.write_str("None"),
            ArgKind::Bool(value) => f.write_str(if *value { "True" } else { "False" }),
            ArgKind::Int(value) => value.fmt(f),
            ArgKind::Float(value) => f.write_str(&float(*value)),
            // `repr` loses the sign of a zero part and writes `infj`, so FX avoids it for those.
            &ArgKind::Complex(real, imaginary)
                if [real, imaginary]
                    .iter()
                    .any(|x| *x == 0.0 || !x.is_finite()) =>
            {
                write!(f, "complex({}, {})", float(real), float(imaginary))
            }
            &ArgKind::Complex(real, imaginary) => {
                let part = |value: f64| float(value).trim_end_matches(".0").to_owned();
                write!(
                    f,
                    "({}{}{}j)",
                    part(real),
                    if imaginary < 0.0 { "" } else { "+" },
                    part(imaginary)
                )
            }
            ArgKind::Str(text) => string(text, f),
            ArgKind::DType(dtype) => write!(f, "torch.{}", dtype.torch_name()),
            ArgKind::MemoryFormat(format) => write!(f, "torch.{}", format.torch_name()),
            ArgKind::Device(device) => match device.index() {
                Some(index) => write!(f, "device(type='{}', index={index})", device.kind()),
                None => write!(f, "device(type='{}')", device.kind()),
            },
            ArgKind::List(items) => write!(f, "[{}]", commas(items.iter().map(each))),
            ArgKind::Tuple(items) => {
                write!(
                    f,
                    "({}{})",
                    commas(items.iter().map(each)),
                    if items.len() == 1 { "," } else { "" }
                )
            }
            ArgKind::Dict(entries) => {
                let entries = entries
                    .iter()
                    .map(|[key, value]| format!("{}: {}", each(key), each(value)));
                write!(f, "{{{}}}", commas(entries))
            }
            ArgKind::Object(object) => {
                write!(
                    f,
                    "{}({})",
                    object.constructor,
                    arguments(&object.args, &object.keywords, "=", graph)
                )
            }
        }
    }
}

/// What stands between the parentheses of a call. FX pads `equals`, and the objects in it do not.
pub(super) fn arguments<'a>(
    args: &'a [Arg],
    keywords: &'a Keywords,
    equals: &'a str,
    graph: &'a Graph,
) -> impl Display + 'a {
    fmt::from_fn(move |f| {
        commas(args.iter().map(|arg| Repr(arg, graph))).fmt(f)?;
        for (index, (name, keyword)) in keywords.iter().enumerate() {
            let separator = if index + args.len() > 0 { ", " } else { "" };
            write!(
                f,
                "{separator}{name}{equals}{}",
                Repr(&keyword.value, graph)
            )?;
        }
        Ok(())
    })
}

/// Rust chooses the same digits and notation as Python, but writes the exponent differently.
fn float(value: f64) -> String {
    let text = format!("{value:?}");
    match text
        .split_once('e')
        .and_then(|(digits, exponent)| Some((digits, exponent.parse::<i32>().ok()?)))
    {
        Some((digits, exponent)) => format!("{digits}e{exponent:+03}"),
        None => text.to_lowercase(),
    }
}

fn string(text: &str, f: &mut Formatter<'_>) -> fmt::Result {
    let quote = if text.contains('\'') && !text.contains('"') {
        '"'
    } else {
        '\''
    };
    f.write_char(quote)?;
    for c in text.chars() {
        match c {
            '\n' => f.write_str("\\n")?,
            '\r' => f.write_str("\\r")?,
            '\t' => f.write_str("\\t")?,
            '\u{2028}' | '\u{2029}' | '\u{feff}' => write!(f, "\\u{:04x}", u32::from(c))?,
            _ if c == quote || c == '\\' => write!(f, "\\{c}")?,
            _ if c.is_control() => write!(f, "\\x{:02x}", u32::from(c))?,
            _ => f.write_char(c)?,
        }
    }
    f.write_char(quote)
}
