//! Makes the call of an in-place, `out=`, `_foreach_` or copying form from that of the overload it is a form of.

use crate::config::Config;
use crate::features::spec::case::draft::{Draft, DraftCall, Input, Operand};
use crate::ir::meta::{DType, Device, Value};
use crate::ops::{Base, Form, Operator, Parameter, counterpart};

/// The overload whose rule `operator` borrows.
pub(super) fn base(operator: &Operator, config: &Config) -> Option<&'static Operator> {
    config.operator(operator.base()?.name)
}

/// The drafts to try, best first.
pub(super) fn drafts(operator: &'static Operator, of_base: &Draft, config: &Config) -> Vec<Draft> {
    let is_for_each = matches!(operator.form(), Some((Form::ForEach, _)));
    // Lists whose items differ in shape show more, but not every operator allows them.
    let unequal: &[bool] = if is_for_each {
        &[true, false]
    } else {
        &[false]
    };
    unequal
        .iter()
        .filter_map(|&unequal| derive(operator, of_base.clone(), is_for_each, unequal, config))
        .collect()
}

fn derive(
    operator: &'static Operator,
    mut draft: Draft,
    is_for_each: bool,
    unequal: bool,
    config: &Config,
) -> Option<Draft> {
    let outs: Vec<usize> = operator.schema.outs().map(|(index, _)| index).collect();
    let result = if outs.is_empty() {
        Value::Unknown
    } else {
        draft.check(config).ok()?.results.pop()?
    };
    let base = draft.steps.pop()?;
    let mut step = DraftCall::new(operator);
    for (index, parameter) in operator.schema.parameters.iter().enumerate() {
        step.args[index] = match (outs.iter().position(|&out| out == index), &result) {
            (Some(out), Value::Tuple(results)) if outs.len() > 1 => {
                Some(buffer(results.get(out)?, &mut draft)?)
            }
            (Some(_), _) => Some(buffer(&result, &mut draft)?),
            (None, _) => match supplied(&base, operator, index) {
                Some(operand) if is_for_each => {
                    Some(for_each(parameter, operand, unequal, &mut draft))
                }
                // The base may do without a tensor, such as a tolerance, that this form needs.
                Some(Operand::Literal(_))
                    if parameter.ty.base == Base::Tensor
                        && !parameter.ty.optional
                        && !operator.has_tag("numbers_as_tensors") =>
                {
                    Some(draft.add(Input::new(DType::F32, &[], draft.device)))
                }
                operand => operand,
            },
        };
    }
    draft.steps.push(step);
    Some(draft)
}

/// What the base call has for a parameter of `operator`.
fn supplied(base: &DraftCall, operator: &Operator, index: usize) -> Option<Operand> {
    let (parameter, theirs) = (&operator.schema.parameters[index], &base.operator.schema);
    let source = counterpart(base.operator, operator, index)?;
    let default = || Operand::from_arg(theirs.parameters[source].default.as_ref()?, &mut |_| None);
    base.args[source]
        .clone()
        .or_else(|| parameter.default.is_none().then(default).flatten())
}

/// Where a result's size depends on data, the buffer is empty and the call resizes it.
fn buffer(result: &Value, draft: &mut Draft) -> Option<Operand> {
    match result {
        Value::Tuple(items) => items
            .iter()
            .map(|item| buffer(item, draft))
            .collect::<Option<_>>()
            .map(Operand::List),
        Value::Tensor(tensor) => {
            let shape = tensor
                .shape()
                .iter()
                .map(|size| size.as_int())
                .collect::<Option<Vec<i64>>>();
            Some(draft.add(Input::new(
                tensor.dtype,
                &shape.unwrap_or(vec![0]),
                tensor.device.unwrap_or(draft.device),
            )))
        }
        _ => None,
    }
}

/// Turns the operand for one item into that for two.
fn for_each(parameter: &Parameter, operand: Operand, unequal: bool, draft: &mut Draft) -> Operand {
    match (&operand, parameter.ty.list, parameter.ty.base) {
        (&Operand::Input(index), Some(_), _) => {
            let first = &draft.inputs[index];
            let grows = unequal && !first.shape.is_empty();
            let second = if grows {
                first.reshaped(&[&[4], &first.shape[..]].concat())
            } else {
                first.clone()
            };
            Operand::List(vec![operand, draft.add(second)])
        }
        (_, Some(_), _) => Operand::List(vec![operand.clone(), operand]),
        (&Operand::Input(index), None, _) => draft.add(draft.inputs[index].reshaped(&[])),
        // The scalars of `_foreach_addcmul` come in a tensor on the CPU, one for each item.
        (_, None, Base::Tensor) => draft.add(Input::new(DType::F32, &[2], Device::CPU)),
        _ => operand,
    }
}
