//! Gives the inputs of a case the values that its calls need.

use super::Values;
use super::draft::{CheckedDraft, Draft, DraftCall, Operand};
use crate::base::diag::{Code, Diagnostic};
use crate::infer::Site;

/// Gives each input that has no values those that its calls need. Fails if given values cannot serve.
pub(super) fn constrain(draft: &mut Draft, typed: &CheckedDraft) -> Result<(), Diagnostic> {
    let invalid = |name: &str, problem: String| {
        Err(Diagnostic::new(
            Code::InvalidValue,
            format!("`{name}` {problem}"),
        ))
    };
    let inputs = typed.graph.inputs();
    for need in Site::all(&typed.graph, &typed.inference).flat_map(|site| site.needs()) {
        let Some(index) = inputs.iter().position(|&id| id == need.operand.id) else {
            continue;
        };
        match (&draft.inputs[index].values, need.values) {
            (None, values) => draft.inputs[index].values = Some(values),
            (
                Some(given),
                Values::Index(0, size) | Values::Permutation(size) | Values::Distinct { size, .. },
            ) if given
                .largest()
                .is_some_and(|largest| largest >= size as f64) =>
            {
                return invalid(
                    need.parameter,
                    format!("must be below {size}, but is {given}"),
                );
            }
            _ => {}
        }
    }
    for (parameter, operand) in draft.steps.iter().flat_map(DraftCall::given) {
        for item in operand.items() {
            if let &Operand::Input(index) = item
                && let input = &draft.inputs[index]
                && let Some(problem) = input
                    .values
                    .as_ref()
                    .and_then(|values| values.misfit(&input.shape))
            {
                return invalid(parameter.name, problem);
            }
        }
    }
    Ok(())
}
