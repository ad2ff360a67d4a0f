//! The calls with which compiled autograd records a backward pass: one for each node of autograd's graph, and those that
//! its engine makes between them.

use super::expansion::{Expanded, Expansion, Miss, UNKNOWN};
use super::methods::{Conversion, convert};
use super::overloads::positional;
use super::parameters::Parameters;
use super::{backward_nodes, transforms};
use crate::ir::meta::{DType, TensorType, Value};
use crate::ir::{Arg, ArgKind};

/// `None` if the function is none of these.
pub(super) fn apply(call: &mut Expansion<'_>, path: &str) -> Option<Expanded> {
    let path = path.starts_with("torch").then(|| path.replace('.', "_"))?;
    // Hooks and Python's own backward functions are still opaque here. Dynamo traces into them in the next graph.
    if path.starts_with("torch__dynamo_external_utils_") {
        return Some(Err(UNKNOWN));
    }
    Some(
        match path.strip_prefix("torch__dynamo_compiled_autograd_")? {
            "call_aot_bwd_prologue" => backward_inputs(call),
            "ops_validate_outputs" => validate(call),
            "ops_AccumulateGrad" => accumulate(call),
            name => name
                .strip_prefix("ops_")
                .ok_or(UNKNOWN)
                .and_then(|node| backward_nodes::apply(call, node)),
        },
    )
}

pub(super) fn tuple(items: Vec<Arg>) -> Arg {
    ArgKind::Tuple(items.into()).into()
}

pub(super) fn items(arg: &Arg) -> Result<&[Arg], Miss> {
    arg.items().ok_or(UNKNOWN)
}

pub(super) fn is_absent(call: &Expansion<'_>, gradient: &Arg) -> bool {
    call.value(gradient) == Value::None
}

/// By its number in PyTorch's enum.
pub(super) fn numbered_dtype(number: &Arg) -> Result<DType, Miss> {
    use DType::*;
    let first = [U8, I8, I16, I32, I64, F16, F32, F64, C32, C64, C128, Bool];
    match number.as_int() {
        Some(15) => Ok(BF16),
        number => number
            .and_then(|number| first.get(usize::try_from(number).ok()?).copied())
            .ok_or(UNKNOWN),
    }
}

/// Gives a gradient the device and the dtype of `TensorOptions`, which are printed as a tuple.
pub(super) fn with_options(call: &mut Expansion<'_>, gradient: Arg, options: &Arg) -> Expanded {
    let [
        _,
        _,
        Arg {
            kind: ArgKind::Device(device),
            ..
        },
        dtype,
        ..,
    ] = items(options)?
    else {
        return Err(UNKNOWN);
    };
    let conversion = Conversion {
        dtype: Some(numbered_dtype(dtype)?),
        device: Some(*device),
        ..Conversion::default()
    };
    convert(call, gradient, conversion)
}

/// Sums a gradient over the dimensions along which its tensor was broadcast.
pub(super) fn summed_to(call: &mut Expansion<'_>, gradient: Arg, sizes: &Arg) -> Expanded {
    let (own, wanted) = (call.tensor(&gradient)?, call.value(sizes).dims());
    let is_broadcast = own
        .shape()
        .iter()
        .zip(&wanted)
        .any(|(own, wanted)| wanted.is(1) && !own.is(1));
    if own.could_have_shape(&wanted) && !is_broadcast {
        return Ok(gradient);
    }
    positional(call, "sum_to_size", [gradient, sizes.clone()])
}

/// Makes each gradient fit the tensor that it is for, which is described by its options and its sizes.
fn validate(call: &mut Expansion<'_>) -> Expanded {
    let given = Parameters::bind(call, "gradients, tensors")?;
    let (gradients, tensors) = (given.get("gradients"), given.get("tensors"));
    if items(&gradients)?.len() != items(&tensors)?.len() {
        return Err(Miss::NoRule);
    }
    let fitted = items(&gradients)?
        .iter()
        .zip(items(&tensors)?)
        .map(|(gradient, tensor)| match tensor.items() {
            Some([options, sizes, ..]) if !is_absent(call, gradient) => {
                let summed = summed_to(call, gradient.clone(), sizes)?;
                with_options(call, summed, options)
            }
            _ => Ok(gradient.clone()),
        });
    Ok(tuple(fitted.collect::<Result<_, _>>()?))
}

/// A parameter's first gradient is laid out as the parameter is, and later ones are added to it in place.
fn accumulate(call: &mut Expansion<'_>) -> Expanded {
    let mut given = Parameters::bind(call, "gradients, parameter, earlier, has_hooks")?;
    let gradient = items(&given.get("gradients"))?
        .first()
        .ok_or(Miss::NoRule)?
        .clone();
    let formula = match (
        is_absent(call, &gradient),
        is_absent(call, &given.get("earlier")),
    ) {
        (true, _) => "earlier",
        (false, true) => "copy_(empty_like(parameter), gradient)",
        (false, false) => "add_(earlier, gradient)",
    };
    given.set("gradient", gradient);
    Ok(tuple(vec![given.evaluate(call, formula)?]))
}

/// The inputs of a backward graph of AOTAutograd: the saved sizes, the saved tensors and the tangents.
fn backward_inputs(call: &mut Expansion<'_>) -> Expanded {
    let values = |list: &Arg| {
        Ok::<_, Miss>(
            items(list)?
                .iter()
                .map(|item| call.value(item))
                .collect::<Vec<_>>(),
        )
    };
    let (tensors, sizes, objects, gradients) = match &call.args[..] {
        [tensors, sizes, objects, gradients] if objects.items().is_some() => {
            (tensors, sizes, values(objects)?, values(gradients)?)
        }
        [tensors, sizes, gradients @ ..] => (
            tensors,
            sizes,
            Vec::new(),
            values(&gradients.to_vec().into())?,
        ),
        _ => return Err(Miss::NoRule),
    };
    // The dump shows neither which of the gradients the graph takes, nor in which layout it was traced to take them.
    let tangent = |gradient: &Value| {
        gradient
            .as_tensor()
            .cloned()
            .map(transforms::without_layout)
    };
    let first: Option<TensorType> = gradients.first().and_then(tangent);
    let common = first.filter(|first| {
        gradients
            .iter()
            .all(|gradient| tangent(gradient).as_ref() == Some(first))
    });
    let tangents = vec![common.map_or(Value::Unknown, Value::from); gradients.len()];
    let inputs = [values(sizes)?, values(tensors)?, objects, tangents].concat();
    call.as_itself(Value::tuple(inputs))
}
