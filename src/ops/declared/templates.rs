//! The rule of a declared operator: the arguments bind the templates' variables, which give the results.

use rustc_hash::FxHashMap;

use super::DeclarationError;
use crate::base::diag::{Code, Span};
use crate::base::wording::list;
use crate::ir::meta::{DType, Device, Dims, TensorType, Value};
use crate::ir::sym::Dim;
use crate::ops::operand::Tensor;
use crate::ops::require::same_device;
use crate::ops::schema::{Base, Type};
use crate::ops::{Call, Outcome, Stop};
use crate::syntax::parse_annotation;

#[derive(Debug)]
pub(in crate::ops) struct Declaration {
    /// By parameter.
    pub(super) inputs: Vec<(usize, Template)>,
    pub(super) results: Vec<Shape>,
}

#[derive(Debug)]
pub(super) enum Shape {
    /// The type of the argument for this parameter.
    Like(usize),
    Template(Box<Template>),
}

#[derive(Debug)]
pub(super) struct Template {
    /// A dtype's name, or else a variable.
    pub(super) dtype: String,
    pub(super) ty: TensorType,
}

/// What the templates' variables stand for in one call.
#[derive(Default)]
struct Variables<'d> {
    sizes: FxHashMap<&'d str, Dim>,
    dtypes: FxHashMap<&'d str, DType>,
}

impl Template {
    pub(super) fn parse(text: &str) -> Result<Template, DeclarationError> {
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
    pub(in crate::ops) fn apply(&self, call: &Call<'_>) -> Outcome<Value> {
        let mut variables = Variables::default();
        let first = variables.bind_parameters(call)?;
        let mut operands = Vec::new();
        for (index, template) in &self.inputs {
            let Some(operand) = call.at::<Option<Tensor>>(*index)? else {
                continue;
            };
            variables.bind_operand(operand, template)?;
            operands.push((operand, template));
        }
        for (operand, template) in operands {
            operand.shaped(
                &variables.bound(template.ty.shape()),
                format_args!("its declaration, {}", list(template.ty.shape())),
            )?;
        }

        // An operator may take some operands on the CPU, and the first tells where it runs.
        let device = same_device(first)?;
        let result = |(shape, declared): (&Shape, &Type)| match shape {
            Shape::Like(index) => call.at::<Tensor>(*index).map(|model| {
                if declared.written {
                    model.value.clone()
                } else {
                    model.new_like()
                }
            }),
            Shape::Template(template) => variables.result(call, template, device),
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

impl<'d> Variables<'d> {
    /// Binds each parameter's name to its argument's size or dtype. Gives the first tensor.
    fn bind_parameters<'a>(&mut self, call: &Call<'a>) -> Outcome<Option<Tensor<'a>>> {
        let Variables { sizes, dtypes } = self;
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
        Ok(tensors.first().map(|&(_, tensor)| tensor))
    }

    fn bind_operand(&mut self, operand: Tensor<'_>, template: &'d Template) -> Outcome<()> {
        let Variables { sizes, dtypes } = self;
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
        Ok(())
    }

    fn bound(&self, dims: &[Dim]) -> Dims {
        let value = |name: &str| Some(self.sizes.get(name).copied().unwrap_or(Dim::UNKNOWN));
        dims.iter().map(|size| size.substitute(&value)).collect()
    }

    fn result(
        &self,
        call: &Call<'_>,
        Template { dtype, ty }: &Template,
        device: Option<Device>,
    ) -> Outcome<TensorType> {
        let bound = |dims: &[Dim]| self.bound(dims);
        let dtype = DType::from_short_name(dtype)
            .or_else(|| self.dtypes.get(&**dtype).copied())
            .ok_or(Stop::Unknown)?;
        let result = TensorType::contiguous(dtype, &bound(ty.shape()), ty.device.or(device));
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
}
