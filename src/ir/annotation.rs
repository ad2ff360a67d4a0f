//! What a line claims about its value.

use super::meta::Value;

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
        Annotation::fits(value).then(|| Annotation {
            source: format!("\"{value}\"").into(),
            claim: value.clone(),
        })
    }

    pub(crate) fn fits(value: &Value) -> bool {
        value.as_tensor().is_some() || value.is_scalar()
    }

    /// The text, without its quotes.
    pub fn text(&self) -> &str {
        self.source.trim_matches(['"', '\''])
    }

    /// The name of a tensor subclass and what follows the type: `("DTensor", "S(0)R")` for `DTensor(f32[8], S(0)R)`.
    pub(crate) fn subclass(&self) -> Option<(&str, &str)> {
        split_subclass(self.text()).map(|(name, _, details)| (name, details))
    }

    /// What the text says. It is unknown for a Python type, such as `torch.Tensor`.
    pub fn claim(&self) -> &Value {
        &self.claim
    }
}

/// The name, the tensor's type and the details in `Name(type, details)`.
pub(crate) fn split_subclass(text: &str) -> Option<(&str, &str, &str)> {
    let (name, inside) = text.strip_suffix(')')?.split_once('(')?;
    if name == "Sym" || !super::names::is_identifier(name) {
        return None;
    }
    let mut depth = 0i32;
    let comma = inside.find(|c| {
        depth += i32::from(c == '[') - i32::from(c == ']');
        c == ',' && depth == 0
    });
    let (ty, details) = inside.split_at(comma.unwrap_or(inside.len()));
    Some((name, ty, details.trim_start_matches([',', ' '])))
}
