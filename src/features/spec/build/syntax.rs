//! Parses a builder: the arguments of a call, with tensors written as their types.

use pest::Parser;
use pest::error::InputLocation;
use pest::iterators::Pair;

use crate::base::limits;
use crate::base::wording::{clip, count};
use crate::features::spec::case::Values;
use crate::features::spec::case::draft::{Input, Operand};
use crate::ir::meta::{DType, Device};
use crate::ir::{Arg, ArgKind};
use crate::syntax::literal;

#[derive(pest_derive::Parser)]
#[grammar = "../grammar/python.pest"]
#[grammar = "../grammar/builder.pest"]
struct Builders;

#[derive(Clone, Debug, Default)]
pub(super) struct Arguments {
    pub(super) positional: Vec<Expression>,
    pub(super) named: Vec<(String, Expression)>,
}

#[derive(Clone, Debug)]
pub(super) enum Expression {
    Literal(Operand),
    /// Its device stands only if it is pinned to the CPU.
    Tensor {
        input: Input,
        on_cpu: bool,
    },
    List(Vec<Expression>),
    Name(String),
    Call(String, Arguments),
    Item(Box<Expression>, usize),
}

/// How much of the text a message quotes.
const QUOTED: usize = 30;

#[derive(Debug, thiserror::Error)]
pub(super) enum SyntaxError {
    #[error("it has more than {} brackets and bindings", limits::BUILDER_PARTS)]
    TooLong,
    #[error("it ends too soon")]
    CutOff,
    #[error("it cannot be read from `{}` on", clip(.0, QUOTED))]
    Unreadable(String),
    #[error("`{0}` is given twice")]
    Repeated(String),
    #[error("a case cannot hold `{}`", clip(.0, QUOTED))]
    Literal(String),
    #[error("{} is too large", clip(.0, QUOTED))]
    Size(String),
    #[error("`{}` is not a dtype", clip(.0, QUOTED))]
    DType(String),
    #[error("`{}` is not a way to make values, as `index(0, 5)` is", clip(.0, QUOTED))]
    Generator(String),
    #[error("a tensor has more than {} dimensions", limits::RANK)]
    Rank,
    #[error("a tensor has {} but {}", count(.sizes, "size"), count(.strides, "stride"))]
    Strides { sizes: usize, strides: usize },
}

type Parsed<T> = Result<T, SyntaxError>;

impl Arguments {
    pub(super) fn parse(text: &str) -> Parsed<Arguments> {
        if text.matches(['[', '(', '=']).count() > limits::BUILDER_PARTS {
            return Err(SyntaxError::TooLong);
        }
        let mut pairs = Builders::parse(Rule::builder, text).map_err(|error| {
            let (InputLocation::Pos(at) | InputLocation::Span((at, _))) = error.location;
            match text[at..].trim() {
                "" => SyntaxError::CutOff,
                rest => SyntaxError::Unreadable(rest.into()),
            }
        })?;
        pairs.next().map_or(Ok(Arguments::default()), arguments)
    }

    pub(super) fn get(&self, name: &str) -> Option<&Expression> {
        self.named
            .iter()
            .find(|(own, _)| own == name)
            .map(|(_, expression)| expression)
    }
}

fn arguments(pair: Pair<'_, Rule>) -> Parsed<Arguments> {
    let mut parsed = Arguments::default();
    for argument in pair.into_inner() {
        if argument.as_rule() != Rule::binding {
            parsed.positional.push(expression(argument)?);
            continue;
        }
        let mut parts = argument.into_inner();
        let (Some(name), Some(value)) = (parts.next(), parts.next()) else {
            continue;
        };
        if parsed.get(name.as_str()).is_some() {
            return Err(SyntaxError::Repeated(name.as_str().into()));
        }
        parsed
            .named
            .push((name.as_str().into(), expression(value)?));
    }
    Ok(parsed)
}

fn constant(kind: ArgKind, text: &str) -> Parsed<Expression> {
    let operand = Operand::from_arg(&Arg::from(kind), &mut |_| None);
    operand
        .map(Expression::Literal)
        .ok_or_else(|| SyntaxError::Literal(text.into()))
}

fn expression(pair: Pair<'_, Rule>) -> Parsed<Expression> {
    let text = pair.as_str();
    match pair.as_rule() {
        Rule::number => constant(literal::number(text), text),
        Rule::string => constant(ArgKind::Str(literal::string(text).into()), text),
        Rule::list => pair
            .into_inner()
            .map(expression)
            .collect::<Parsed<_>>()
            .map(Expression::List),
        Rule::tensor => tensor(pair),
        _ => {
            let mut parts = pair.into_inner();
            let name = parts.next().map_or("", |path| path.as_str());
            let head = match (
                parts
                    .peek()
                    .filter(|part| part.as_rule() == Rule::arguments),
                literal::constant(name),
            ) {
                (Some(given), _) => Expression::Call(name.into(), arguments(given)?),
                (None, Some(kind)) if name != "self" => constant(kind, name)?,
                (None, _) if name.starts_with("torch.") => {
                    constant(ArgKind::Global(name.into()), name)?
                }
                (None, _) => Expression::Name(name.into()),
            };
            match parts.find(|part| part.as_rule() == Rule::size) {
                Some(item) => Ok(Expression::Item(head.into(), size(item)? as usize)),
                None => Ok(head),
            }
        }
    }
}

fn size(pair: Pair<'_, Rule>) -> Parsed<i64> {
    pair.as_str()
        .parse()
        .map_err(|_| SyntaxError::Size(pair.as_str().into()))
}

fn tensor(pair: Pair<'_, Rule>) -> Parsed<Expression> {
    let (mut dtype, mut lists, mut on_cpu, mut values) = (DType::F32, Vec::new(), false, None);
    for part in pair.into_inner() {
        let text = part.as_str().trim();
        match part.as_rule() {
            Rule::dtype => {
                dtype =
                    DType::from_short_name(text).ok_or_else(|| SyntaxError::DType(text.into()))?
            }
            Rule::sizes => lists.push(part.into_inner().map(size).collect::<Parsed<Vec<i64>>>()?),
            Rule::on_cpu => on_cpu = true,
            _ => {
                let unknown = || SyntaxError::Generator(text.into());
                values = Some(generator(&expression(part)?).ok_or_else(unknown)?);
            }
        }
    }
    let mut input = Input {
        values,
        ..Input::new(dtype, &lists[0], Device::CPU)
    };
    match lists.get(1) {
        _ if input.shape.len() > limits::RANK => {
            return Err(SyntaxError::Rank);
        }
        Some(strides) if strides.len() != input.shape.len() => {
            return Err(SyntaxError::Strides {
                sizes: input.shape.len(),
                strides: strides.len(),
            });
        }
        Some(strides) => input.strides.clone_from(strides),
        None => {}
    }
    Ok(Expression::Tensor { input, on_cpu })
}

fn generator(expression: &Expression) -> Option<Values> {
    let number = |item: &Expression| match item {
        Expression::Literal(Operand::Literal(Arg {
            kind: ArgKind::Float(value),
            ..
        })) => Some(*value),
        Expression::Literal(literal) => literal.as_int().map(|value| value as f64),
        _ => None,
    };
    let numbers = |items: &[Expression]| items.iter().map(number).collect::<Option<Vec<f64>>>();
    match expression {
        Expression::List(items) => numbers(items).map(Values::Data),
        Expression::Name(name) => Values::named(name, &[]),
        Expression::Call(name, given) if given.named.is_empty() => {
            Values::named(name, &numbers(&given.positional)?)
        }
        _ => None,
    }
}
