//! An operator's signature, parsed from the generated table on first use.

use pest::Parser;
use pest::iterators::Pair;

use crate::ir::{Arg, ArgKind};
use crate::syntax::literal;

#[derive(pest_derive::Parser)]
#[grammar = "../grammar/python.pest"]
#[grammar = "../grammar/schema.pest"]
struct Signatures;

#[derive(Debug)]
pub(crate) struct Schema {
    /// As PyTorch prints it: `(Tensor self, Tensor mat2) -> Tensor`.
    pub(crate) text: &'static str,
    pub(crate) parameters: Vec<Parameter>,
    pub(crate) results: Vec<Type>,
    /// Whether it ends in `...`, and so takes any further arguments.
    pub(crate) variadic: bool,
}

#[derive(Debug)]
pub(crate) struct Parameter {
    pub(crate) name: &'static str,
    pub(crate) ty: Type,
    pub(crate) default: Option<Arg>,
    pub(crate) keyword_only: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Type {
    pub(crate) base: Base,
    /// For a list, the length that its schema states, or 0. A lone number stands for that many.
    pub(crate) list: Option<usize>,
    pub(crate) optional: bool,
    /// `Tensor?[]`
    pub(crate) items_optional: bool,
    /// `Tensor(a!)`: the operator writes to it.
    pub(crate) written: bool,
    /// The `a` of `Tensor(a)`. A result may share the memory of the parameter with the same letter.
    pub(crate) alias: Option<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Base {
    Tensor,
    Int,
    SymInt,
    Float,
    Bool,
    Scalar,
    Str,
    ScalarType,
    Layout,
    Device,
    MemoryFormat,
    /// A type that graphs do not spell out, such as `Generator`. Anything is accepted for it.
    Other,
}

impl Schema {
    pub(crate) fn parse(text: &'static str) -> Option<Schema> {
        let mut schema = Schema {
            text,
            parameters: Vec::new(),
            results: Vec::new(),
            variadic: false,
        };
        let mut keyword_only = false;
        for item in Signatures::parse(Rule::signature, text).ok()? {
            match item.as_rule() {
                Rule::keywords_follow => keyword_only = true,
                Rule::variadic => schema.variadic = true,
                Rule::parameter => schema.parameters.push(Parameter {
                    keyword_only,
                    ..parameter(item)
                }),
                Rule::result => schema.results.push(parameter(item).ty),
                _ => {}
            }
        }
        Some(schema)
    }

    /// The parameters that results are written into, such as `out`.
    pub(crate) fn outs(&self) -> impl Iterator<Item = (usize, &Parameter)> {
        self.parameters
            .iter()
            .enumerate()
            .filter(|(_, parameter)| parameter.keyword_only && parameter.ty.written)
    }

    pub(crate) fn position(&self, name: &str) -> Option<usize> {
        self.parameters
            .iter()
            .position(|parameter| parameter.name == name)
    }
}

fn parameter(item: Pair<'static, Rule>) -> Parameter {
    let ty = Type {
        base: Base::Other,
        list: None,
        optional: false,
        items_optional: false,
        written: false,
        alias: None,
    };
    let mut parameter = Parameter {
        name: "",
        ty,
        default: None,
        keyword_only: false,
    };
    for part in item.into_inner() {
        let (ty, text) = (&mut parameter.ty, part.as_str());
        match part.as_rule() {
            _ if !parameter.name.is_empty() => parameter.default = Some(default(part)),
            Rule::name => parameter.name = text,
            Rule::path => ty.base = base(text),
            Rule::details => {
                ty.written |= text.contains('!');
                ty.alias = text
                    .as_bytes()
                    .get(1)
                    .copied()
                    .filter(|_| ty.base == Base::Tensor);
            }
            Rule::optional => ty.optional = true,
            Rule::repeated => {
                ty.items_optional = std::mem::take(&mut ty.optional);
                ty.list = Some(text.trim_matches(['[', ']']).parse().unwrap_or(0));
            }
            _ => {}
        }
    }
    parameter
}

fn base(name: &str) -> Base {
    match name {
        "Tensor" => Base::Tensor,
        "int" => Base::Int,
        "SymInt" => Base::SymInt,
        "float" => Base::Float,
        "bool" => Base::Bool,
        "Scalar" => Base::Scalar,
        "str" => Base::Str,
        "ScalarType" => Base::ScalarType,
        "Layout" => Base::Layout,
        "Device" => Base::Device,
        "MemoryFormat" => Base::MemoryFormat,
        _ => Base::Other,
    }
}

fn default(value: Pair<'static, Rule>) -> Arg {
    let text = value.as_str();
    Arg::from(match value.as_rule() {
        Rule::number => literal::number(text),
        Rule::string => ArgKind::Str(literal::string(text).into()),
        Rule::list => ArgKind::List(value.into_inner().map(default).collect()),
        _ => literal::constant(text).unwrap_or_else(|| ArgKind::Global(text.into())),
    })
}
