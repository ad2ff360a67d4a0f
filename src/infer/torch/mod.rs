//! PyTorch's Python API, as Dynamo and `symbolic_trace` record it: functions, methods, operators and indexing.
//!
//! Nothing here works out a tensor's type. Each call is expanded into the ATen calls that it makes,
//! and their rules do that. A call that fxi cannot expand has no rule, and is never an error.

mod adapters;
mod backward_nodes;
mod batching;
pub(super) mod bodies;
mod compiled_autograd;
mod expansion;
mod formula;
mod functional;
mod indexing;
mod layers;
mod literals;
mod lowered;
mod methods;
mod multi_head_attention;
mod operators;
mod overloads;
mod parameters;
mod transforms;

pub(super) use expansion::Steps;
pub(crate) use functional::wrapped_call;

use self::expansion::{Expanded, Expansion, Miss};
use super::Setting;
use super::claim::{self, Mismatch};
use crate::ir::meta::{DType, Value};
use crate::ir::{Node, Target};
use crate::ops::{Context, Operator, Outcome};

/// What a Python-level call comes to.
pub(super) struct Evaluated {
    pub(super) value: Value,
    pub(super) steps: Steps,
    /// Whether the annotation had to supply what the dump leaves out, such as the default dtype.
    pub(super) is_trusted: bool,
}

/// `None` if there is no rule.
pub(super) fn evaluate(
    node: &Node,
    context: Context<'_>,
    setting: &Setting,
) -> Option<Outcome<Evaluated>> {
    let mut expansion = Expansion::new(node, context, setting);
    let mut outcome = expand(&mut expansion);
    let fits = |expansion: &Expansion<'_>, outcome: &Expanded| {
        outcome.as_ref().is_ok_and(|result| {
            claim::compare(node.claim(), &expansion.value(result)) < Some(Mismatch::Dtype)
        })
    };
    if expansion.has_unsure_casts && !fits(&expansion, &outcome) {
        let mut plain = Expansion::new(node, context, setting).without_unsure_casts();
        let other = expand(&mut plain);
        if fits(&plain, &other) {
            (expansion, outcome) = (plain, other);
        }
    }
    match outcome {
        Ok(result) => Some(Ok(expansion.finish(result))),
        Err(Miss::Stopped(stop)) => Some(Err(stop)),
        Err(Miss::NoRule) => None,
    }
}

/// Whether autocast changes an operand of this ATen call. Then it needs an expansion too, in which the casts are steps.
pub(super) fn has_casts(
    operator: &Operator,
    node: &Node,
    context: &Context<'_>,
    setting: &Setting,
) -> bool {
    !setting.autocast.is_off() && {
        let tensors: Vec<_> = node
            .operands()
            .into_iter()
            .filter_map(|id| context.value(id).as_tensor())
            .collect();
        operator.has_rule() && setting.autocast.casts(operator, &tensors).is_some()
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
    if let Some(name) = ["operator.", "_operator.", "_operator_"]
        .iter()
        .find_map(|module| path.strip_prefix(module))
    {
        return operators::by_name(call, name).unwrap_or(Err(Miss::NoRule));
    }
    if let Some(packet) = path.strip_prefix("torch.ops.") {
        return match Operator::find(packet) {
            Some(overload) => call.run(
                overload,
                call.draft(overload, call.args.clone(), call.keywords.clone()),
            ),
            None => overloads::packet(call, packet),
        };
    }
    if let Some(result) = compiled_autograd::apply(call, path) {
        return result;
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
        "torch.Tensor" | "torch._C.TensorBase" | "torch._C._TensorBase" | "torch._tensor" => {
            methods::call(call, name)
        }
        "torch" | "torch.functional" => {
            let own = adapters::of_torch(call, name).or_else(|| literals::of_torch(call, name));
            own.unwrap_or_else(|| overloads::forward(call, name))
        }
        "torch._C._nn" if name == "pad" => layers::pad(call),
        "torch._C._nn"
        | "torch._VF"
        | "torch._C._VariableFunctions"
        | "torch._C._VariableFunctionsClass" => overloads::forward(call, name),
        "torch._C._linalg" | "torch._C._special" | "torch._C._fft" => {
            overloads::forward(call, name)
        }
        "torch.linalg" | "torch.special" | "torch.fft" => {
            overloads::forward(call, &format!("{}_{name}", &module["torch.".len()..]))
        }
        _ => Err(Miss::NoRule),
    }
}

/// The dtype for which one of Python's own types stands.
fn builtin_dtype(name: &str) -> Option<DType> {
    [
        ("bool", DType::Bool),
        ("int", DType::I64),
        ("float", DType::F64),
        ("complex", DType::C128),
    ]
    .into_iter()
    .find_map(|(own, dtype)| (own == name).then_some(dtype))
}
