//! PyTorch's Python API, as Dynamo and `symbolic_trace` record it: functions, methods, operators and indexing.
//!
//! Nothing here works out a tensor's type. Each call is expanded into the ATen calls that it makes,
//! and their rules do that. A call that fxi cannot expand has no rule, and is never an error.

mod adapters;
mod expansion;
mod functional;
mod indexing;
mod literals;
mod lowered;
mod methods;
mod operators;
mod overloads;
mod transforms;

pub(super) use expansion::Steps;

use self::expansion::{Expanded, Expansion, Miss};
use super::autocast::Autocast;
use super::{Setting, claim};
use crate::base::diag::Code;
use crate::ir::meta::{DType, Value};
use crate::ir::{Node, Target};
use crate::ops::{Context, Outcome, Stop};

/// What a Python-level call comes to.
pub(super) struct Evaluated {
    pub(super) value: Value,
    pub(super) steps: Steps,
    /// Whether the annotation had to supply what the dump leaves out, such as the default dtype.
    pub(super) is_trusted: bool,
}

/// `None` if there is no rule.
pub(super) fn evaluate(node: &Node, context: Context<'_>, setting: &Setting) -> Option<Outcome<Evaluated>> {
    let mut expansion = Expansion::new(node, context, setting);
    let mut outcome = expand(&mut expansion);
    // A dump does not show an autocast region that was entered outside the compiled function.
    if let Some(dtype) = node.claim().as_tensor().map(|tensor| tensor.dtype).filter(|dtype| Autocast::converts(*dtype))
    {
        let is_about_dtypes = match &outcome {
            Ok(result) => claim::compare(node.claim(), &expansion.value(result)) == Some(claim::Mismatch::Dtype),
            Err(Miss::Stopped(Stop::Rejected(finding))) => finding.code() == Code::DtypeMismatch,
            Err(miss) => matches!(miss, Miss::Stopped(Stop::Unknown)),
        };
        if is_about_dtypes && expansion.may_be_autocast {
            expansion = Expansion::new(node, context, setting).with_floats_as(dtype);
            outcome = expand(&mut expansion);
        }
    }
    match outcome {
        Ok(result) => Some(Ok(expansion.finish(result))),
        Err(Miss::Stopped(stop)) => Some(Err(stop)),
        Err(Miss::NoRule) => None,
    }
}

fn expand(call: &mut Expansion<'_>) -> Expanded {
    match &call.node.target {
        Target::Function(name) => function(call, name),
        Target::Method(name) => methods::call(call, name),
        Target::GetAttr(name) => methods::attribute(call, name),
        &Target::Operator(operator) => operators::apply(call, operator, false),
        &Target::InPlaceOperator(operator) => operators::apply(call, operator, true),
        Target::GetItem => indexing::get(call),
        Target::SetItem => indexing::set(call),
        _ => Err(Miss::NoRule),
    }
}

fn function(call: &mut Expansion<'_>, path: &str) -> Expanded {
    // FX flattens the names of functions that it imports: `_operator_abs`.
    if let Some(name) = ["operator.", "_operator.", "_operator_"].iter().find_map(|module| path.strip_prefix(module)) {
        return operators::by_name(call, name).unwrap_or(Err(Miss::NoRule));
    }
    if let Some(packet) = path.strip_prefix("torch.ops.") {
        return overloads::packet(call, packet);
    }
    if let Some((dtype, device)) = methods::tensor_class(path) {
        return literals::of_class(call, dtype, device);
    }
    let (module, name) = path.rsplit_once('.').ok_or(Miss::NoRule)?;
    if let Some(result) = transforms::apply(call, module, name) {
        return result;
    }
    match module {
        "torch.nn.functional" => functional::call(call, name),
        "torch.Tensor" | "torch._C.TensorBase" | "torch._C._TensorBase" | "torch._tensor" => methods::call(call, name),
        "torch" | "torch.functional" => {
            let own = adapters::of_torch(call, name).or_else(|| literals::of_torch(call, name));
            own.unwrap_or_else(|| overloads::forward(call, name))
        }
        "torch._C._nn" | "torch._VF" | "torch._C._VariableFunctions" | "torch._C._VariableFunctionsClass" => {
            overloads::forward(call, name)
        }
        "torch._C._linalg" | "torch._C._special" | "torch._C._fft" => overloads::forward(call, name),
        "torch.linalg" | "torch.special" | "torch.fft" => {
            overloads::forward(call, &format!("{}_{name}", &module["torch.".len()..]))
        }
        _ => Err(Miss::NoRule),
    }
}

/// The dtype for which one of Python's own types stands.
fn builtin_dtype(name: &str) -> Option<DType> {
    [("bool", DType::Bool), ("int", DType::I64), ("float", DType::F64), ("complex", DType::C128)]
        .into_iter()
        .find_map(|(own, dtype)| (own == name).then_some(dtype))
}
