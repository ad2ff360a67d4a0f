//! Fills a call from its schema: tries a few small candidates for each argument, by type and name, until the
//! shape rule accepts a set of them.

use super::objection::Objection;
use crate::config::Config;
use crate::features::spec::case::draft::{Draft, DraftCall, Input, Operand};
use crate::ir::meta::DType::{self, Bool, C64, F32, F64, I64};
use crate::ops::{Base, Parameter};

/// What the tensors of a call start from, in the order in which they are tried.
const TENSORS: [(DType, &[i64]); 9] = [
    (F32, &[2, 3]),
    (I64, &[2, 3]),
    (C64, &[2, 3]),
    (F32, &[5]),
    (F32, &[3, 3]),
    (F32, &[2, 3, 4]),
    (F32, &[2, 3, 6, 8]),
    (I64, &[5]),
    (F32, &[]),
];

/// The most sets of arguments that are tried for each of those.
const ATTEMPTS: usize = 48;

/// Adds `step` to the draft, with an argument for each parameter that lacks one. Fails with the first objection.
pub(super) fn complete(
    draft: &Draft,
    step: DraftCall,
    config: &Config,
) -> Result<Draft, Objection> {
    let parameters = &step.operator.schema.parameters;
    // A factory's default is the CPU, whatever the case's device.
    let is_factory = !parameters
        .iter()
        .any(|parameter| parameter.ty.base == Base::Tensor);
    let needed = |parameter: &Parameter| {
        parameter.default.is_none() || (is_factory && parameter.ty.base == Base::Device)
    };
    let open: Vec<usize> = (0..parameters.len())
        .filter(|&at| step.args[at].is_none() && needed(&parameters[at]))
        .collect();
    let needs_tensors = open
        .iter()
        .any(|&at| parameters[at].ty.base == Base::Tensor && !parameters[at].ty.optional);

    // What a builder chose stands even if the rule cannot follow it. A mere guess does not.
    let is_chosen = !needs_tensors && step.args.iter().any(Option::is_some);

    let mut objection = None;
    for &(dtype, shape) in &TENSORS[..if needs_tensors { TENSORS.len() } else { 1 }] {
        let mut draft = draft.clone();
        let model = Input::new(dtype, shape, draft.device);
        let choices: Vec<Vec<Operand>> = open
            .iter()
            .map(|&at| candidates(&parameters[at], &model, &mut draft))
            .collect();
        let sets = choices
            .iter()
            .fold(1usize, |sets, choices| sets.saturating_mul(choices.len()));
        draft.steps.push(step.clone());
        for mut number in 0..sets.min(ATTEMPTS) {
            for (&at, choices) in open.iter().zip(&choices).rev() {
                draft.call_mut().args[at] = Some(choices[number % choices.len()].clone());
                number /= choices.len();
            }
            match draft.check(config) {
                Ok(typed) if typed.verified || !step.operator.has_rule() || is_chosen => {
                    return Ok(draft);
                }
                Ok(_) => {}
                Err(finding) => _ = objection.get_or_insert_with(|| finding.into()),
            }
        }
    }
    Err(objection.unwrap_or(Objection::NotInferred))
}

fn each<T: Into<crate::Arg>>(values: impl IntoIterator<Item = T>) -> Vec<Operand> {
    values.into_iter().map(Operand::literal).collect()
}

fn candidates(parameter: &Parameter, model: &Input, draft: &mut Draft) -> Vec<Operand> {
    let (name, ty) = (parameter.name, parameter.ty);
    match (ty.base, ty.list) {
        (Base::Tensor, _) if !ty.optional => tensors(parameter, model, draft),
        (Base::Int | Base::SymInt, Some(length)) => each(integer_lists(name, length)),
        (Base::Int | Base::SymInt, None) if !ty.optional || name == "to" => {
            each(integers(name).iter().copied())
        }
        (Base::Bool, Some(length)) => each([vec![true; length]]),
        (Base::Bool, None) => each([name.starts_with("train")
            || [
                "periodic",
                "stable",
                "forward",
                "update",
                "compute_log_sumexp",
            ]
            .contains(&name)]),
        (Base::Float, None) if !ty.optional => each([match name {
            "eps" | "epsilon" | "tol" | "rcond" => 1e-5,
            "momentum" | "exponential_average_factor" => 0.1,
            "dropout" | "dropout_p" => 0.0,
            _ => 0.5,
        }]),
        (Base::Scalar, None) => match name {
            "start" | "low" | "min" | "min_val" | "lower" => each([0]),
            "end" | "high" => each([5]),
            "weight" | "lambd" | "negative_slope" | "upper" => each([0.5]),
            _ => each([2]),
        },
        (Base::Str, None) => each(match name {
            "reduce" | "reduce_op" => vec!["sum", "add", "prod"],
            "rounding_mode" => vec!["floor"],
            "indexing" => vec!["ij"],
            _ => vec!["fxi"],
        }),
        (Base::ScalarType, None) => each([F32, F64, I64]),
        (Base::Device, None) => each([draft.device]),
        _ if ty.optional => vec![Operand::none()],
        _ => Vec::new(),
    }
}

fn tensors(parameter: &Parameter, model: &Input, draft: &mut Draft) -> Vec<Operand> {
    let mut new = |dtype: DType, shape: &[i64]| draft.add(Input::new(dtype, shape, model.device));
    let (dtype, shape) = (model.dtype, &model.shape[..]);
    match (parameter.name, parameter.ty.list) {
        (_, Some(_)) if parameter.ty.items_optional => vec![Operand::List(vec![new(I64, &[2])])],
        (_, Some(_)) => vec![Operand::List(vec![new(dtype, shape), new(dtype, shape)])],
        ("mask" | "condition" | "pred", _) => vec![new(Bool, shape)],
        ("index" | "indices", _) => vec![new(I64, shape), new(I64, &[2])],
        ("lr", _) => vec![new(dtype, &[])],
        ("self" | "input" | "a" | "A", _) => vec![new(dtype, shape)],
        _ => vec![new(dtype, shape), new(dtype, &[])],
    }
}

fn integers(name: &str) -> &'static [i64] {
    match name {
        "dim0" | "axis0" | "source" | "low" | "from" | "start" | "offset" | "storage_offset"
        | "quant_min" => &[0],
        "dim" | "dim1" | "dim2" | "dimension" | "axis" | "axis1" | "destination" => &[1, 0],
        "index" | "step" | "end" | "reduction" => &[1],
        "high" | "to" | "window_length" | "steps" | "col" | "m" => &[5],
        "quant_max" => &[255],
        "ignore_index" => &[-100],
        "padding_idx" => &[-1],
        "mode" | "interpolation_mode" | "padding_mode" | "normalization" | "zero_point" => &[0],
        _ => &[2, 1, 3],
    }
}

fn integer_lists(name: &str, length: usize) -> Vec<Vec<i64>> {
    let all = |value: i64| vec![value; length.max(1)];
    match name {
        "size" | "shape" | "sizes" => vec![vec![2, 3], vec![3]],
        "dim" | "dims" | "dimensions" => vec![vec![1], vec![0], vec![1, 0]],
        "permutation" | "physical_layout" => vec![vec![1, 0]],
        "stride" | "strides" if length == 0 => vec![vec![1, 2], vec![1]],
        "kernel_size" | "output_size" => vec![(2..).take(length.max(1)).collect()],
        "padding" | "output_padding" => vec![all(0)],
        "pad" | "repeats" | "split_size" | "split_sizes" => vec![vec![1, 2], vec![1, 1]],
        _ => vec![all(1), all(0)],
    }
}
