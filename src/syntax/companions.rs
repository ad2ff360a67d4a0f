//! The Python around a graph that tells the types of its inputs. It is read as text, and what is
//! not understood is passed over.

use logos::Logos;
use rustc_hash::FxHashMap;

use super::lines::{self, Lexeme};
use super::{constants, parse_annotation, parse_literal, parse_size};
use crate::base::diag::Span;
use crate::ir::ArgKind;
use crate::ir::meta::{DType, Device, MemoryFormat, TensorType, Value};

/// The arguments of the first call or bracket in a text, as they are written.
pub(super) struct Arguments<'a> {
    pieces: Vec<&'a str>,
    /// What follows the closing bracket.
    pub(super) rest: &'a str,
}

impl<'a> Arguments<'a> {
    pub(super) fn of(code: &'a str) -> Self {
        let (mut pieces, mut depth, mut start, mut rest) = (Vec::new(), 0, 0, "");
        for (lexeme, span) in Lexeme::lexer(code.as_bytes()).spanned() {
            match lexeme {
                Ok(Lexeme::Open) if depth == 0 => (depth, start) = (1, span.end),
                Ok(Lexeme::Open) => depth += 1,
                Ok(Lexeme::Close) if depth <= 1 => {
                    pieces.push(&code[start..span.start]);
                    rest = code[span.end..].trim();
                    break;
                }
                Ok(Lexeme::Close) => depth -= 1,
                Ok(Lexeme::Other) if depth == 1 => {
                    for comma in span.filter(|&at| code.as_bytes()[at] == b',') {
                        pieces.push(&code[std::mem::replace(&mut start, comma + 1)..comma]);
                    }
                }
                _ => {}
            }
        }
        Arguments {
            pieces: pieces
                .into_iter()
                .map(str::trim)
                .filter(|piece| !piece.is_empty())
                .collect(),
            rest,
        }
    }

    pub(super) fn at(&self, index: usize) -> Option<&'a str> {
        let is_keyword = |piece: &str| {
            piece
                .split_once('=')
                .is_some_and(|(name, _)| !name.contains('('))
        };
        self.pieces
            .get(index)
            .copied()
            .filter(|piece| !is_keyword(piece))
    }

    pub(super) fn named(&self, keyword: &str) -> Option<&'a str> {
        self.pieces.iter().find_map(|piece| {
            Some(
                piece
                    .strip_prefix(keyword)?
                    .trim_start()
                    .strip_prefix('=')?
                    .trim_start(),
            )
        })
    }
}

fn unquoted(text: &str) -> &str {
    text.trim_matches(['"', '\'', '(', ')', ' '])
}

pub(super) fn dtype(text: &str) -> Option<DType> {
    DType::from_torch_name(unquoted(text).strip_prefix("torch.")?)
}

pub(super) fn device(text: &str) -> Option<Device> {
    match parse_literal(text)?.kind {
        ArgKind::Device(device) => Some(device),
        ArgKind::Str(name) => Device::parse(&name),
        _ => None,
    }
}

/// Goes through an annotation, so that the sizes are read and vetted as any others.
pub(super) fn tensor(
    dtype: DType,
    shape: &str,
    strides: Option<&str>,
    device: Option<Device>,
) -> Option<TensorType> {
    let list = |sizes: &str| format!("[{}]", Arguments::of(sizes).pieces.join(", "));
    let text = format!(
        "{dtype}{}{}",
        list(shape),
        strides.map(list).unwrap_or_default()
    );
    Some(TensorType {
        device,
        ..parse_annotation(&text, Span::NONE)
            .ok()?
            .claim
            .as_tensor()?
            .clone()
    })
}

fn contiguous_by_default(tensor: TensorType) -> Value {
    let strides = tensor
        .strides
        .clone()
        .or_else(|| MemoryFormat::Contiguous.strides(tensor.shape()));
    TensorType { strides, ..tensor }.into()
}

/// The inputs that the statements of `def load_args(reader)` make.
pub(super) fn loaded_arguments(statements: impl Iterator<Item = impl AsRef<str>>) -> Vec<Value> {
    let (mut values, mut devices) = (Vec::new(), FxHashMap::default());
    for statement in statements {
        let Some((buffer, call)) = statement.as_ref().split_once("reader.") else {
            continue;
        };
        let arguments = Arguments::of(call);
        let value = match call.split('(').next() {
            Some("storage") => {
                let place = arguments.named("device").map_or(Some(Device::CPU), device);
                devices.insert(buffer.trim_end_matches([' ', '=']).to_owned(), place);
                continue;
            }
            Some("tensor") => (|| {
                let dtype = arguments.named("dtype").map_or(Some(DType::F32), dtype)?;
                let strides = arguments.at(2).or(arguments.named("stride"));
                tensor(
                    dtype,
                    arguments.at(1)?,
                    strides,
                    *devices.get(arguments.at(0)?)?,
                )
                .map(contiguous_by_default)
            })(),
            Some("symint") => arguments
                .named("expr")
                .map(|text| text.trim_matches(['"', '\'']))
                .or(arguments.at(0))
                .and_then(parse_size)
                .map(Value::Int),
            _ => None,
        };
        values.push(value.unwrap_or_default());
    }
    values
}

/// The inputs of an early minifier repro: `args = [((2, 3), (3, 1), torch.float32, 'cuda')]`.
pub(super) fn listed_arguments(statement: &str) -> Vec<Value> {
    let input = |entry: &str| {
        let parts = Arguments::of(entry);
        tensor(
            dtype(parts.at(2)?)?,
            parts.at(0)?,
            parts.at(1),
            device(parts.at(3)?),
        )
        .map(Value::from)
    };
    Arguments::of(statement)
        .pieces
        .into_iter()
        .map(|entry| input(entry).unwrap_or_default())
        .collect()
}

/// What a line of `__init__` gives a member.
pub(super) enum Member {
    Tensor(Value),
    /// An instance of the class with this name.
    Instance(String),
}

/// Reads `self.body = body_0()` and `self.register_buffer('w', torch.randn([4], dtype=torch.float32).cuda())`.
pub(super) fn member(statement: &str) -> Option<(String, Member)> {
    let (name, made) = match statement.strip_prefix("self.")? {
        call if call.starts_with("register_buffer(") || call.starts_with("register_parameter(") => {
            let arguments = Arguments::of(call);
            (unquoted(arguments.at(0)?), arguments.at(1)?)
        }
        assignment => assignment.split_once(" = ")?,
    };
    if let Some(class) = made
        .strip_suffix("()")
        .filter(|class| crate::ir::names::is_identifier(class))
    {
        return Some((name.into(), Member::Instance(class.into())));
    }
    Some((
        name.into(),
        Member::Tensor(constants::made_by(made)?.into()),
    ))
}

/// By name, the types in GraphNet's `weight_meta.py` or `input_meta.py`, which has a class for each.
pub(crate) fn parse_tensor_classes(text: &str) -> Vec<(String, Value)> {
    let mut classes: Vec<[Option<String>; 4]> = Vec::new();
    for line in lines::split(text) {
        let written = &text[line.range.clone()];
        let field = ["name =", "shape =", "dtype =", "device ="]
            .iter()
            .position(|start| written.starts_with(start));
        match (classes.last_mut(), field) {
            _ if written.starts_with("class ") => classes.push(Default::default()),
            (Some(class), Some(field)) => {
                class[field] = line
                    .code(text)
                    .split_once('=')
                    .map(|(_, value)| value.trim().into())
            }
            _ => {}
        }
    }
    let described = |[name, shape, element, place]: [Option<String>; 4]| {
        let tensor = tensor(
            dtype(&element?)?,
            &shape?,
            None,
            place.and_then(|place| Device::parse(unquoted(&place))),
        )?;
        Some((unquoted(&name?).into(), tensor.into()))
    };
    classes.into_iter().filter_map(described).collect()
}
