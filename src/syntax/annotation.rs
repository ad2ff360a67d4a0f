//! Reads the text of an annotation as a claim about a value.

use std::iter::Peekable;

use pest::Parser;
use pest::error::InputLocation;
use pest::iterators::{Pair, Pairs};

use super::recover;
use crate::base::diag::{Code, Diagnostic, Span};
use crate::base::limits;
use crate::base::wording::{self, count};
use crate::ir::meta::{DType, Device, Dims, Storage, TensorType, Value};
use crate::ir::sym::{Condition, Dim, Relation};
use crate::ir::{Annotation, split_subclass};
use crate::source::begins_like_a_type;

#[derive(pest_derive::Parser)]
#[grammar = "../grammar/python.pest"]
#[grammar = "../grammar/annotation.pest"]
struct Claims;

/// Reads an annotation as it is written at `span`, with or without quotes.
pub(crate) fn parse_annotation(source: &str, span: Span) -> Result<Annotation, Diagnostic> {
    let mut annotation = Annotation {
        source: source.into(),
        claim: Value::Unknown,
    };
    if begins_like_a_type(annotation.text().trim_start()) {
        annotation.claim =
            claim(annotation.text()).map_err(|(finding, label)| finding.label(span, label))?;
    } else if let Some((_, ty, _)) =
        split_subclass(annotation.text()).filter(|parts| begins_like_a_type(parts.1))
    {
        // A subclass may print anything, and lays out its data as it likes.
        if let Ok(Value::Tensor(tensor)) = claim(ty) {
            annotation.claim = TensorType {
                strides: None,
                ..tensor
            }
            .into();
        }
    }
    Ok(annotation)
}

/// Reads an integer expression, such as `64*s0`.
pub(crate) fn parse_size(text: &str) -> Option<Dim> {
    match claim(&format!("Sym({text})")) {
        Ok(Value::Int(size)) => Some(size),
        _ => None,
    }
}

/// A finding, and the label for the annotation that it is about.
type Fault = (Diagnostic, String);

fn fault(code: Code, message: String, label: impl Into<String>) -> Fault {
    (Diagnostic::new(code, message), label.into())
}

fn claim(text: &str) -> Result<Value, Fault> {
    let mut depths = text.bytes().scan(0usize, |depth, byte| {
        *depth = (*depth + usize::from(byte == b'(')).saturating_sub(usize::from(byte == b')'));
        Some(*depth)
    });
    if depths.any(|depth| depth > limits::BRACKET_DEPTH) {
        return Err((recover::too_deep(), "within this annotation".into()));
    }
    let parsed = Claims::parse(Rule::claim, text).map_err(|error| {
        let (InputLocation::Pos(offset) | InputLocation::Span((offset, _))) = error.location;
        let label = match &text[offset..] {
            "" => "it ends too soon".into(),
            rest => format!("it cannot be read from `{}` on", wording::clip(rest, 20)),
        };
        fault(
            Code::InvalidAnnotation,
            format!("`{}` is not a type", wording::clip(text, 60)),
            label,
        )
    })?;
    let parts: Vec<Pair<Rule>> = parsed.flat_map(Pair::into_inner).collect();
    match &parts[..] {
        [expression] => match evaluate(expression.clone()) {
            Some(Dim::OVERFLOW) => Err(overflow(text)),
            Some(value) => Ok(Value::Int(value)),
            None => Ok(not_an_integer(expression)),
        },
        [dtype, sizes, rest @ ..] => tensor(text, dtype.as_str(), sizes, rest).map(Value::Tensor),
        [] => Ok(Value::Unknown),
    }
}

fn tensor(
    text: &str,
    dtype: &str,
    sizes: &Pair<'_, Rule>,
    rest: &[Pair<'_, Rule>],
) -> Result<TensorType, Fault> {
    let invalid = |message: String, label: &str| fault(Code::InvalidAnnotation, message, label);
    let part = |rule: Rule| rest.iter().find(|part| part.as_rule() == rule);
    let dims = |list: &Pair<'_, Rule>| -> Dims { list.clone().into_inner().map(size).collect() };

    let dtype = DType::from_short_name(dtype).ok_or_else(|| {
        let (finding, label) = invalid(
            format!("there is no dtype called `{dtype}`"),
            "unknown dtype",
        );
        let near = wording::nearest(dtype, DType::ALL.iter().map(|dtype| dtype.short_name()));
        match DType::from_torch_name(dtype)
            .map(DType::short_name)
            .or(near)
        {
            Some(meant) => (finding.with_help(format!("did you mean `{meant}`?")), label),
            None => (finding, label),
        }
    })?;
    let device = part(Rule::device).map(Pair::as_str).map(|name| {
        Device::parse(name)
            .ok_or_else(|| invalid(format!("`{name}` is not a device"), "unknown device"))
    });
    let ty = TensorType::new(
        dtype,
        dims(sizes),
        part(Rule::sizes).map(dims),
        device.transpose()?,
    );
    let strides = ty.strides.as_deref().unwrap_or(&ty.shape);

    if ty.rank() > limits::RANK {
        let message = format!(
            "a tensor has {} dimensions, and the limit is {}",
            ty.rank(),
            limits::RANK
        );
        Err(fault(Code::LimitExceeded, message, "too many dimensions"))
    } else if strides.len() != ty.rank() {
        let message = format!(
            "`{ty}` has {} but {}",
            count(ty.rank(), "size"),
            count(strides.len(), "stride")
        );
        Err(invalid(message, "each size needs one stride"))
    } else if ty.overflows() {
        Err(overflow(text))
    } else if ty
        .shape
        .iter()
        .chain(strides)
        .any(|dim| dim.less_than(0).is_yes())
    {
        Err(invalid(
            format!("`{ty}` has a negative size or stride"),
            "no tensor has this type",
        ))
    } else {
        Ok(TensorType {
            storage: Storage::Unknown,
            offset: Dim::UNKNOWN,
            ..ty
        })
    }
}

fn overflow(text: &str) -> Fault {
    fault(
        Code::SizeOverflow,
        format!("`{}` is too large to exist", wording::clip(text, 100)),
        "this overflows 64 bits",
    )
}

/// A size is an integer even where fxi cannot follow how it is computed.
fn size(pair: Pair<'_, Rule>) -> Dim {
    match pair.as_rule() {
        Rule::integer => integer(pair.as_str()),
        _ => evaluate(pair.clone())
            .unwrap_or_else(|| Dim::opaque(&format!("({})", pair.as_str().trim_end()))),
    }
}

fn integer(digits: &str) -> Dim {
    digits.parse::<i64>().map_or(Dim::OVERFLOW, Dim::from)
}

type Tokens<'a> = Peekable<Pairs<'a, Rule>>;

/// The value of an integer expression, or `None` for a float or a condition.
fn evaluate(expression: Pair<'_, Rule>) -> Option<Dim> {
    let mut tokens = expression.into_inner().peekable();
    sum(&mut tokens).filter(|_| tokens.peek().is_none())
}

fn not_an_integer(expression: &Pair<'_, Rule>) -> Value {
    let text = expression.as_str().trim_end();
    let mentions = |marks: &[&str]| marks.iter().any(|mark| text.contains(mark));
    match condition(expression.clone()) {
        Some(condition) => Value::Condition(condition),
        None if mentions(&["<", ">", "&", "|", "~", "Eq(", "Ne("]) => Value::Opaque(text.into()),
        None if mentions(&["Float", "TrueDiv", "zf", "zuf", "."]) => Value::Float(text.into()),
        None => Value::Opaque(text.into()),
    }
}

/// `a >= b`, `Eq(a, b)` or `True`.
fn condition(expression: Pair<'_, Rule>) -> Option<Condition> {
    let mut tokens = expression.into_inner().peekable();
    let condition = match tokens.peek()?.as_str() {
        truth @ ("True" | "False") => tokens
            .next()
            .map(|_| Condition::constant(truth == "True"))?,
        name @ ("Eq" | "Ne") => {
            let sides: Vec<Dim> = tokens
                .nth(1)?
                .into_inner()
                .map(evaluate)
                .collect::<Option<_>>()?;
            let [left, right] = sides.try_into().ok()?;
            Condition::new(
                left,
                if name == "Eq" {
                    Relation::Eq
                } else {
                    Relation::Ne
                },
                right,
            )
        }
        _ => Condition::new(
            sum(&mut tokens)?,
            Relation::from_symbol(tokens.next()?.as_str())?,
            sum(&mut tokens)?,
        ),
    };
    tokens.peek().is_none().then_some(condition)
}

fn sum(tokens: &mut Tokens<'_>) -> Option<Dim> {
    let mut sum = product(tokens)?;
    while let Some(operator) = tokens.next_if(|token| matches!(token.as_str(), "+" | "-")) {
        sum = if operator.as_str() == "+" {
            sum + product(tokens)?
        } else {
            sum - product(tokens)?
        };
    }
    Some(sum)
}

fn product(tokens: &mut Tokens<'_>) -> Option<Dim> {
    let mut product = factor(tokens)?;
    while let Some(operator) = tokens.next_if(|token| matches!(token.as_str(), "*" | "//" | "%")) {
        product = match (operator.as_str(), factor(tokens)?) {
            ("*", next) => product * next,
            ("//", next) => product.floor_div(next),
            (_, next) => product.modulo(next),
        };
    }
    Some(product)
}

fn factor(tokens: &mut Tokens<'_>) -> Option<Dim> {
    let mut negative = false;
    while let Some(sign) =
        tokens.next_if(|token| token.as_rule() == Rule::sign && token.as_str() != "~")
    {
        negative ^= sign.as_str() == "-";
    }
    // The least integer has no positive counterpart.
    let is_least = negative
        && tokens
            .peek()
            .is_some_and(|next| next.as_str().parse() == Ok(i64::MIN.unsigned_abs()));
    let mut value = operand(tokens)?;
    if is_least && tokens.peek().is_none_or(|next| next.as_str() != "**") {
        return Some(i64::MIN.into());
    }
    if tokens.next_if(|token| token.as_str() == "**").is_some() {
        value = value.power(operand(tokens)?)?;
    }
    Some(if negative { -value } else { value })
}

fn operand(tokens: &mut Tokens<'_>) -> Option<Dim> {
    let token = tokens.next()?;
    let text = token.as_str();
    match (
        token.as_rule(),
        tokens.next_if(|next| next.as_rule() == Rule::arguments),
    ) {
        (Rule::constant, _) => text
            .bytes()
            .all(|byte| byte.is_ascii_digit())
            .then(|| integer(text)),
        (Rule::expression, _) => evaluate(token),
        (Rule::unknown, _) => Some(Dim::UNKNOWN),
        (Rule::name, Some(arguments)) => function(text, arguments),
        (Rule::name, None) => {
            let is_float = ["zf", "zuf"].iter().any(|prefix| text.starts_with(prefix));
            (!is_float && !matches!(text, "True" | "False" | "oo" | "nan"))
                .then(|| Dim::symbol(text))
        }
        _ => None,
    }
}

fn function(name: &str, arguments: Pair<'_, Rule>) -> Option<Dim> {
    let opaque = || Dim::opaque(&format!("{name}{}", arguments.as_str()));
    let values: Option<Vec<Dim>> = arguments.clone().into_inner().map(evaluate).collect();
    match (name, values.as_deref()) {
        ("Max" | "max", Some(values)) => values.iter().copied().reduce(Dim::max),
        ("Min" | "min", Some(values)) => values.iter().copied().reduce(Dim::min),
        ("Mod" | "PythonMod", Some(&[a, b])) => Some(a.modulo(b)),
        ("FloorDiv" | "CleanDiv", Some(&[a, b])) => Some(a.floor_div(b)),
        ("CeilDiv", Some(&[a, b])) if b.at_least(0).is_yes() => Some(a.ceil_div(b)),
        ("PowByNatural", Some(&[a, b])) => Some(a.power(b).unwrap_or_else(opaque)),
        ("floor" | "ceiling" | "CeilDiv" | "ModularIndexing", _) => Some(opaque()),
        _ => (name.ends_with("ToInt") || name.ends_with("Indicator")).then(opaque),
    }
}
