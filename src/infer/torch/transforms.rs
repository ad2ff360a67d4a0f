//! The calls with which Dynamo records modes, `torch.func` transforms and DTensors. They compute nothing themselves.

use super::expansion::{Expanded, Expansion, Miss, UNKNOWN};
use super::overloads::positional;
use crate::ir::meta::{Storage, TensorType, Value};
use crate::ir::sym::Dim;
use crate::ir::{Arg, ArgKind};

/// These change some state of the process that no type depends on.
const WITHOUT_RESULT: &[&str] = &[
    "_set_grad_enabled",
    "_log_api_usage_once",
    "lazy_load_decompositions",
    "_vmap_increment_nesting",
    "_vmap_decrement_nesting",
    "_grad_increment_nesting",
    "_grad_decrement_nesting",
    "_jvp_increment_nesting",
    "_jvp_decrement_nesting",
    "_saved_tensors_hooks_disable",
    "_saved_tensors_hooks_enable",
    "set_inplace_requires_grad_allowed",
    "_set_fwd_grad_enabled",
    "_enter_dual_level",
    "_exit_dual_level",
    "_enter_inference_mode",
    "_exit_inference_mode",
    "_set_deterministic_algorithms",
    "_record_function_exit",
    "_record_function_enter_new",
    "manual_seed",
    "_assert",
    "_check_is_size",
    "_check",
    "_sdpa_kernel",
    "_backend_from_string",
    "FunctionCtx",
    "_maybe_load_decompositions",
    "autocast_increment_nesting",
    "autocast_decrement_nesting",
    "clear_autocast_cache",
    "set_autocast_cache_enabled",
];

/// These wrap or unwrap their first argument.
const WRAPPING: &[&str] = &[
    "_wrap_for_grad",
    "_unwrap_for_grad",
    "_set_tensor_requires_grad",
    "_make_dual",
];

/// `None` if the function is none of these.
pub(super) fn apply(call: &mut Expansion<'_>, module: &str, name: &str) -> Option<Expanded> {
    let is_among = |names: &[&str]| module.starts_with("torch") && names.contains(&name);
    Some(match name {
        _ if is_among(WITHOUT_RESULT) || name.starts_with("_set_sdp_") => Ok(ArgKind::None.into()),
        _ if is_among(WRAPPING) => call
            .tensor_at(0)
            .and_then(|(_, tensor)| call.as_itself(tensor)),
        "_get_data_attr" => call
            .tensor_at(0)
            .and_then(|(input, _)| positional(call, "detach", [input])),
        "_unpack_dual" => call.tensor_at(0).and_then(|(_, primal)| {
            call.as_itself(Value::tuple([primal.clone(), without_layout(primal)]))
        }),
        "_autograd_grad" => gradients(call),
        "_add_batch_dim" | "_remove_batch_dim" => {
            batch_dimension(call, name == "_remove_batch_dim")
        }
        _ => return None,
    })
}

/// `torch.func.grad` leaves the backward pass to autograd. Each gradient has the type of its input, in any layout.
fn gradients(call: &mut Expansion<'_>) -> Expanded {
    let inputs = call.args.get(1).and_then(Arg::items).ok_or(Miss::NoRule)?;
    let gradients = inputs
        .iter()
        .map(|input| call.tensor(input).map(without_layout))
        .collect::<Result<Vec<_>, _>>()?;
    call.as_itself(Value::tuple(gradients))
}

/// Within `vmap` a tensor is one item of its batch. Where the batch lies in memory is for each operator to choose.
fn batch_dimension(call: &mut Expansion<'_>, restores: bool) -> Expanded {
    let mut tensor = call.tensor_at(0)?.1;
    let dim = call.int(
        call.args
            .get(if restores { 3 } else { 1 })
            .ok_or(Miss::NoRule)?,
    )?;
    let rank = (tensor.rank() + usize::from(restores)) as i64;
    let axis = (-rank..rank)
        .contains(&dim)
        .then(|| dim.rem_euclid(rank) as usize)
        .ok_or(Miss::NoRule)?;
    match call.args.get(2).map(|size| call.value(size)) {
        Some(Value::Int(size)) if restores && !size.less_than(0).is_yes() => {
            tensor.shape.insert(axis, size)
        }
        _ if restores => return Err(UNKNOWN),
        _ => _ = tensor.shape.remove(axis),
    }
    call.as_itself(without_layout(tensor))
}

pub(super) fn without_layout(tensor: TensorType) -> TensorType {
    TensorType {
        strides: None,
        offset: Dim::UNKNOWN,
        storage: Storage::Unknown,
        ..tensor
    }
}

/// A DTensor's type is that of the whole tensor. A rank's own part depends on the mesh, which a dump does not show.
pub(super) fn of_dtensor(
    call: &mut Expansion<'_>,
    method: &str,
    mut tensor: TensorType,
) -> Expanded {
    if method == "to_local" {
        tensor.shape.fill(Dim::UNKNOWN);
    }
    call.as_itself(without_layout(tensor))
}
