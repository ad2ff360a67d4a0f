//! What a line claims about its value.

use crate::meta::Value;

/// The type written after a name. Nodes with the same text share one annotation.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Annotation {
    /// As written, with its quotes if it has any.
    pub(crate) source: Box<str>,
    pub(crate) claim: Value,
}

impl Annotation {
    /// The annotation that PyTorch would print for `value`. Only tensors and symbols get one.
    pub(crate) fn of(value: &Value) -> Option<Annotation> {
        Annotation::fits(value).then(|| Annotation { source: format!("\"{value}\"").into(), claim: value.clone() })
    }

    pub(crate) fn fits(value: &Value) -> bool {
        value.as_tensor().is_some() || value.is_scalar()
    }

    /// The text, without its quotes.
    pub fn text(&self) -> &str {
        self.source.trim_matches(['"', '\''])
    }

    /// What the text says. It is unknown for a Python type, such as `torch.Tensor`.
    pub fn claim(&self) -> &Value {
        &self.claim
    }
}
