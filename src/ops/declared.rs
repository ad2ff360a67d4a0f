//! Operators that a user declares: a schema, and templates for the operands and the result.
//!
//! A template is an annotation whose dtype and sizes may be variables: `T[m, k]`. The operands'
//! templates bind them, as do the integer arguments by their names.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::facts::Fact;
use super::facts::collectives::{CollectiveFact, CollectiveKind};
use super::facts::cost::{CostFact, Flops, Intermediates};
use super::operand::Tensor;
use super::require::same_device;
use super::schema::{Base, Schema, Type};
use super::{Call, Operator, Outcome, Stop};
use crate::base::diag::{Code, Span};
use crate::base::wording::{count, list};
use crate::base::{intern, limits};
use crate::ir::OrderedMap;
use crate::ir::meta::{DType, Dims, TensorType, Value};
use crate::ir::sym::Dim;
use crate::ir::units;
use crate::syntax::parse_annotation;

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

#[derive(Debug)]
pub(super) struct Declaration {
    /// By parameter.
    inputs: Vec<(usize, Template)>,
    results: Vec<Shape>,
}

#[derive(Debug)]
enum Shape {
    /// The type of the argument for this parameter.
    Like(usize),
    Template(Box<Template>),
}

#[derive(Debug)]
struct Template {
    /// A dtype's name, or else a variable.
    dtype: String,
    ty: TensorType,
}

/// The collectives of libraries that fxi knows without being told. A call may leave out `.default`.
pub(crate) fn built_in_declaration(name: &str) -> Option<&'static Operator> {
    static OPERATORS: LazyLock<Vec<&Operator>> = LazyLock::new(|| {
        let written: OrderedMap<String, DeclaredOperator> =
            toml::from_str(include_str!("vllm.toml"))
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

impl Template {
    fn parse(text: &str) -> Result<Template, DeclarationError> {
        let invalid = || DeclarationError::Template(text.into());
        let (dtype, rest) = text.split_once('[').ok_or_else(invalid)?;
        match parse_annotation(&format!("b8[{rest}"), Span::NONE).map(|annotation| annotation.claim)
        {
            Ok(Value::Tensor(ty)) if !dtype.trim().is_empty() => Ok(Template {
                dtype: dtype.trim().into(),
                ty,
            }),
            _ => Err(invalid()),
        }
    }
}

impl Declaration {
    pub(super) fn apply(&self, call: &Call<'_>) -> Outcome<Value> {
        let (mut sizes, mut dtypes) = (
            FxHashMap::<&str, Dim>::default(),
            FxHashMap::<&str, DType>::default(),
        );
        let mut tensors = Vec::new();
        for (index, parameter) in call
            .operator
            .schema
            .parameters
            .iter()
            .enumerate()
            .filter(|(_, parameter)| parameter.ty.list.is_none())
        {
            match parameter.ty.base {
                Base::Int | Base::SymInt => sizes.extend(
                    call.at::<Option<Dim>>(index)?
                        .map(|size| (parameter.name, size)),
                ),
                Base::ScalarType => dtypes.extend(
                    call.at::<Option<DType>>(index)?
                        .map(|dtype| (parameter.name, dtype)),
                ),
                Base::Tensor => tensors.extend(
                    call.at::<Option<Tensor>>(index)
                        .ok()
                        .flatten()
                        .map(|tensor| (parameter.name, tensor)),
                ),
                _ => {}
            }
        }
        dtypes.extend(tensors.iter().map(|(name, tensor)| (*name, tensor.dtype)));
        let mut operands = Vec::new();
        for (index, template) in &self.inputs {
            let Some(operand) = call.at::<Option<Tensor>>(*index)? else {
                continue;
            };
            operand.ranked(template.ty.rank()..=template.ty.rank())?;
            for (name, &size) in template
                .ty
                .shape
                .iter()
                .zip(operand.shape())
                .filter_map(|(variable, size)| Some((variable.as_symbol()?, size)))
            {
                sizes.entry(name).or_insert(size);
            }
            let dtype = DType::from_short_name(&template.dtype)
                .unwrap_or_else(|| *dtypes.entry(&template.dtype).or_insert(operand.dtype));
            if operand.dtype != dtype {
                return operand.reject(
                    Code::DtypeMismatch,
                    format!("{operand} must be {dtype} here, but is {}", operand.dtype),
                    format!("it is declared `{}`", template.dtype),
                );
            }
            operands.push((operand, template));
        }
        let bound = |dims: &[Dim]| -> Dims {
            dims.iter()
                .map(|size| {
                    size.substitute(&|name| Some(sizes.get(name).copied().unwrap_or(Dim::UNKNOWN)))
                })
                .collect()
        };
        for (operand, template) in operands {
            operand.shaped(
                &bound(template.ty.shape()),
                format_args!("its declaration, {}", list(template.ty.shape())),
            )?;
        }

        // An operator may take some operands on the CPU, and the first tells where it runs.
        let device = same_device(tensors.first().map(|&(_, tensor)| tensor))?;
        let result = |(shape, declared): (&Shape, &Type)| match shape {
            Shape::Like(index) => call.at::<Tensor>(*index).map(|model| {
                if declared.written {
                    model.value.clone()
                } else {
                    model.new_like()
                }
            }),
            Shape::Template(template) => {
                let Template { dtype, ty } = &**template;
                let dtype = DType::from_short_name(dtype)
                    .or_else(|| dtypes.get(&**dtype).copied())
                    .ok_or(Stop::Unknown)?;
                let result =
                    TensorType::contiguous(dtype, &bound(ty.shape()), ty.device.or(device));
                if result.shape.iter().any(|size| size.less_than(0).is_yes()) {
                    let message = format!(
                        "the declared shape {} comes to {}",
                        list(ty.shape()),
                        list(result.shape())
                    );
                    return call.reject(Code::InvalidValue, message, "no size can be negative");
                }
                Ok(TensorType {
                    strides: ty.strides.as_deref().map(bound).or(result.strides.clone()),
                    ..result
                })
            }
        };
        let mut results: Vec<TensorType> = self
            .results
            .iter()
            .zip(&call.operator.schema.results)
            .map(result)
            .collect::<Outcome<_>>()?;
        Ok(if results.len() > 1 {
            Value::tuple(results)
        } else {
            results.pop().into()
        })
    }
}
