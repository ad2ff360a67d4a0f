//! Operators that a user declares: a schema, and templates for the operands and the result.
//!
//! A template is an annotation whose dtype and sizes may be variables: `T[m, k]`. The operands'
//! templates bind them, as do the integer arguments by their names.

mod templates;

use std::sync::LazyLock;

use serde::Deserialize;

pub(super) use self::templates::Declaration;
use self::templates::{Shape, Template};
use super::Operator;
use super::facts::Fact;
use super::facts::collectives::{CollectiveFact, CollectiveKind};
use super::facts::cost::{CostFact, Flops, Intermediates};
use super::schema::{Base, Schema, Type};
use crate::base::wording::count;
use crate::base::{intern, limits};
use crate::ir::OrderedMap;
use crate::ir::meta::{DType, Value};
use crate::ir::sym::Dim;
use crate::ir::units;

/// One entry of `[operators]`, as it is written.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct DeclaredOperator {
    schema: String,
    #[serde(default)]
    inputs: OrderedMap<String, String>,
    result: Option<Results>,
    collective: Option<DeclaredCollective>,
    working_memory: Option<Amount>,
    /// The lines of a graph whose inputs are the schema's parameters.
    pub(crate) body: Option<String>,
}

/// The names are those of the schema's parameters.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct DeclaredCollective {
    kind: CollectiveKind,
    input: Option<String>,
    group: Option<String>,
    group_size: Option<String>,
}

#[derive(Debug, Deserialize)]
#[serde(
    untagged,
    expecting = "a number of bytes, or an amount such as \"64MiB\""
)]
enum Amount {
    Bytes(u32),
    Text(String),
}

/// What is wrong with a declaration.
#[derive(Debug, thiserror::Error)]
pub(crate) enum DeclarationError {
    #[error("`schema` is not a signature like `(Tensor x, int dim=0) -> Tensor`")]
    Schema,
    #[error("`{0}` has more than {most} items", most = limits::RANK)]
    LongList(&'static str),
    #[error("the schema has no {kind} called `{name}`")]
    NoParameter { kind: &'static str, name: String },
    #[error("the schema has {}, but `result` has {given}", count(.declared, "result"))]
    ResultCount { declared: usize, given: usize },
    #[error("`result` is for schemas whose results are single tensors")]
    ResultKind,
    #[error("`{name}` in `{template}` is neither a parameter of that kind nor bound by `inputs`")]
    Unbound { name: String, template: String },
    #[error("`{0}` is not a type like `T[m, k]` or `f32[2*n]`")]
    Template(String),
    #[error("`working_memory` is `{0}`, and not an amount such as 64MiB")]
    Amount(String),
}

#[derive(Debug, Deserialize)]
#[serde(untagged, expecting = "a type, or a list of types")]
enum Results {
    One(String),
    Several(Vec<String>),
}

/// The collectives of libraries that fxi knows without being told. A call may leave out `.default`.
pub(crate) fn built_in_declaration(name: &str) -> Option<&'static Operator> {
    static OPERATORS: LazyLock<Vec<&Operator>> = LazyLock::new(|| {
        let written: OrderedMap<String, DeclaredOperator> =
            toml::from_str(include_str!("../vllm.toml"))
                .expect("the built-in declarations are valid TOML");
        let declared = written.iter().map(|(name, written)| declare(name, written));
        declared
            .collect::<Result<_, _>>()
            .expect("the built-in declarations are valid")
    });
    let operators = name.starts_with("vllm.").then(|| &*OPERATORS)?;
    operators
        .iter()
        .copied()
        .find(|operator| name == operator.name || name == operator.packet())
}

/// The operator called `name`.
pub(crate) fn declare(
    name: &str,
    written: &DeclaredOperator,
) -> Result<&'static Operator, DeclarationError> {
    let schema = parse_schema(&written.schema)?;
    let (rule, facts) = (rule(&schema, written)?, facts(name, &schema, written)?);
    let operator = Operator::declare(intern::name(name), schema, rule);
    operator.facts.get_or_init(|| facts);
    Ok(operator)
}

fn parse_schema(text: &str) -> Result<Schema, DeclarationError> {
    // `torch.library` prints the name before the signature, and that may be pasted along.
    let words: Vec<&str> = text[text.find('(').unwrap_or(0)..]
        .split_whitespace()
        .collect();
    let spaced = words
        .join(" ")
        .replace(" ,", ",")
        .replace(", ", ",")
        .replace(',', ", ");
    let is_shallow = spaced.matches(['(', '[']).count() <= limits::BRACKET_DEPTH;
    let schema = is_shallow
        .then(|| Schema::parse(intern::name(&spaced)))
        .flatten()
        .ok_or(DeclarationError::Schema)?;
    match schema
        .parameters
        .iter()
        .find(|parameter| parameter.ty.list > Some(limits::RANK))
    {
        Some(long) => Err(DeclarationError::LongList(long.name)),
        None => Ok(schema),
    }
}

/// What the declaration states, and then what fxi knows of an operator of that name. Any other may cost anything.
fn facts(
    name: &str,
    schema: &Schema,
    written: &DeclaredOperator,
) -> Result<Vec<Fact>, DeclarationError> {
    let mut facts = Vec::new();
    let bytes = written.working_memory.as_ref().map(|amount| match amount {
        Amount::Bytes(bytes) => Ok(i64::from(*bytes)),
        Amount::Text(text) => {
            units::memory(text).map_err(|_| DeclarationError::Amount(text.clone()))
        }
    });
    facts.extend(
        bytes
            .transpose()?
            .map(|bytes| Fact::Cost(CostFact::Holds(Intermediates::AtMostBytes(bytes)))),
    );
    if let Some(DeclaredCollective {
        kind,
        input,
        group,
        group_size,
    }) = &written.collective
    {
        let parameter = |name: &Option<String>, fact: fn(&'static str) -> CollectiveFact| {
            let found = name.as_ref().map(|name| {
                let missing = || DeclarationError::NoParameter {
                    kind: "parameter",
                    name: name.clone(),
                };
                schema
                    .position(name)
                    .map(|index| fact(schema.parameters[index].name))
                    .ok_or_else(missing)
            });
            found.transpose()
        };
        let stated = [
            Some(CollectiveFact::Is(*kind)),
            parameter(input, CollectiveFact::Input)?,
            parameter(group, CollectiveFact::Group)?,
            parameter(group_size, CollectiveFact::GroupSize)?,
        ];
        facts.extend(stated.into_iter().flatten().map(Fact::Collective));
    } else if let Some(known) = Operator::find(name).or_else(|| built_in_declaration(name)) {
        facts.extend(known.facts());
    } else {
        facts.extend(
            [
                CostFact::Flops(Flops::Uncounted),
                CostFact::Holds(Intermediates::Unknown),
            ]
            .map(Fact::Cost),
        );
    }
    Ok(facts)
}

/// `None` if the declaration does not say what the results are.
fn rule(
    schema: &Schema,
    written: &DeclaredOperator,
) -> Result<Option<Declaration>, DeclarationError> {
    let find = |name: &str, bases: &[Base]| {
        schema
            .position(name)
            .filter(|&index| is_one_of(schema.parameters[index].ty, bases))
    };
    let tensor = |name: &str| {
        find(name, &[Base::Tensor]).ok_or_else(|| DeclarationError::NoParameter {
            kind: "tensor",
            name: name.into(),
        })
    };
    let inputs = written
        .inputs
        .iter()
        .map(|(name, text)| Ok((tensor(name)?, Template::parse(text)?)));
    let inputs: Vec<(usize, Template)> = inputs.collect::<Result<_, DeclarationError>>()?;
    let texts = match &written.result {
        None => &[][..],
        Some(Results::One(text)) => std::slice::from_ref(text),
        Some(Results::Several(texts)) => texts,
    };
    if written.result.is_some() && texts.len() != schema.results.len() {
        return Err(DeclarationError::ResultCount {
            declared: schema.results.len(),
            given: texts.len(),
        });
    }
    if !texts.is_empty()
        && !schema
            .results
            .iter()
            .all(|&result| is_one_of(result, &[Base::Tensor]))
    {
        return Err(DeclarationError::ResultKind);
    }
    let result = |text: &String| {
        if !text.contains('[') {
            return tensor(text).map(Shape::Like);
        }
        let template = Template::parse(text)?;
        let binds_size = |name| {
            find(name, &[Base::Int, Base::SymInt]).is_some()
                || inputs.iter().any(|(_, input)| {
                    input
                        .ty
                        .shape
                        .iter()
                        .any(|size| size.as_symbol() == Some(name))
                })
        };
        let binds_dtype = DType::from_short_name(&template.dtype).is_some()
            || find(&template.dtype, &[Base::Tensor, Base::ScalarType]).is_some()
            || inputs
                .iter()
                .any(|(_, input)| input.dtype == template.dtype);
        let unbound = Value::from(template.ty.clone())
            .dims()
            .into_iter()
            .flat_map(Dim::symbols)
            .find(|&name| !binds_size(name));
        match unbound.or((!binds_dtype).then_some(&template.dtype)) {
            Some(name) => Err(DeclarationError::Unbound {
                name: name.into(),
                template: text.clone(),
            }),
            None => Ok(Shape::Template(template.into())),
        }
    };
    let results: Vec<Shape> = texts.iter().map(result).collect::<Result<_, _>>()?;
    Ok((results.len() == schema.results.len()).then_some(Declaration { inputs, results }))
}

fn is_one_of(ty: Type, bases: &[Base]) -> bool {
    bases.contains(&ty.base) && ty.list.is_none()
}
