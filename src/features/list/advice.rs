//! What to change in a model, for each cause of a graph break or a recompilation.

use crate::load::compilations::{Cause, Changed, Limit};
use crate::source::remarks::{GraphBreak, Guard};

/// How many of PyTorch's own hints are shown.
const HINTS: usize = 2;

/// fxi's advice for the commonest breaks, and else the hints in the log that ask something of the model.
pub(super) fn for_break(own: &GraphBreak) -> Vec<String> {
    const KNOWN: [(&[&str], &str); 5] = [
        (
            &[
                "Data-dependent branching",
                "generic_jump",
                "data dependent jump",
            ],
            "compute both sides and choose with `torch.where`, or use `torch.cond`",
        ),
        (
            &["Tensor.item", "Tensor.tolist", "_local_scalar_dense"],
            "keep the value as a tensor, or set `torch._dynamo.config.capture_scalar_outputs = True`",
        ),
        (
            &["Dynamic shape operator", "dynamic shape operator"],
            "mask with `torch.where` so that shapes do not depend on data, or set \
             `torch._dynamo.config.capture_dynamic_output_shape_ops = True`",
        ),
        (
            &[
                "`print`",
                "builtin: print",
                "BuiltinVariable(print)",
                "logging.Logger",
                "Logger not supported",
            ],
            "move the call out of the compiled function, or put it under `if not torch.compiler.is_compiling():`",
        ),
        (
            &["_dynamo.graph_break", "compiler.disable"],
            "the model asks for this break; remove that call or decorator if it is no longer needed",
        ),
    ];
    const IDLE: [&str; 5] = [
        "report an issue",
        "file an issue",
        "is fundamental",
        "difficult to debug",
        "tracing rules",
    ];
    let says = |words: &&str| {
        own.reason.contains(words) || own.explanation.iter().any(|text| text.contains(words))
    };
    if let Some((_, advice)) = KNOWN.iter().find(|(signs, _)| signs.iter().any(says)) {
        return vec![(*advice).into()];
    }
    let hints = own
        .hints
        .iter()
        .filter(|hint| !IDLE.iter().any(|words| hint.contains(words)));
    let hints = Vec::from_iter(hints.take(HINTS).cloned());
    if hints.is_empty() {
        return vec![
            "move this line out of the compiled function, or make it a `torch.library.custom_op`"
                .into(),
        ];
    }
    hints
}

pub(super) fn for_guard(cause: Cause<'_>, guard: &Guard) -> Vec<String> {
    let advice = match cause.what {
        Changed::Size => {
            let index = guard
                .condition
                .split_once("at index ")
                .and_then(|(_, rest)| rest.split('.').next());
            return vec![format!(
                "call `torch._dynamo.mark_dynamic(tensor, {})` on it before the first call, or pad it to one size",
                index.unwrap_or("dim")
            )];
        }
        Changed::Rank => {
            "give it one number of dimensions before the call, as with `unsqueeze` or `flatten`"
        }
        Changed::Stride => "call `.contiguous()` on it before the call",
        Changed::Dtype => "cast it to one dtype before the call",
        Changed::DispatchKeys => {
            "keep it on one device, and make it always or never under `torch.inference_mode()`"
        }
        Changed::RequiresGrad => {
            "give it the same `requires_grad` in every call, as with `.detach()`"
        }
        Changed::GlobalState => {
            "expect one compilation for each mode, such as training and evaluation, and warm each up"
        }
        Changed::SizeCondition => {
            "sizes 0 and 1, and each side of a branch on a size, are compiled apart; pad or bucket the sizes, or use \
             `torch._dynamo.decorators.mark_unbacked`"
        }
        Changed::Length => {
            "keep its length fixed, or stack its items into one tensor before the call"
        }
        Changed::Type => "pass the same type in every call",
        Changed::Identity => "make the object once and pass that one, as with a lambda or a config",
        Changed::Presence => "always pass it, or never",
        Changed::Value => {
            "if it is a number, keep it in a tensor; else read it outside the compiled function"
        }
        Changed::Other => "keep what this guard reads the same from call to call",
    };
    std::iter::once(advice.into())
        .chain(guard.hint.clone())
        .collect()
}

pub(super) fn for_limit(limit: &Limit<'_>) -> Vec<String> {
    vec![format!(
        "mend its failed guards, or raise `torch._dynamo.config.{}` if so many variants are meant",
        limit.setting
    )]
}
