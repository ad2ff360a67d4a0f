//! Which targets a user's name for an operator stands for.

use crate::base::wording::nearest;
use crate::ir::names::short_names;
use crate::ops::Operator;

/// The modules of the Python API, whose calls come to the ATen operator of the same name.
const PYTHON_API: [&str; 4] = ["torch.", "Tensor.", "operator.", "_operator."];

pub(super) struct Spelling(String);

impl Spelling {
    pub(super) fn new(text: &str) -> Spelling {
        Spelling(
            text.strip_prefix("torch.ops.")
                .unwrap_or(text)
                .replace("::", "."),
        )
    }

    /// Whether this is the target, or its packet, or the end of either.
    pub(super) fn names(&self, target: &str) -> bool {
        let is_overload =
            !is_python(target) && !target.starts_with("self.") && target.matches('.').count() == 2;
        short_names(target, is_overload).any(|name| name == self.0)
    }

    /// Whether the two are the same operator at different levels, as `torch.mm` and `aten.mm.default` are.
    pub(super) fn may_name(&self, target: &str) -> bool {
        let has_no_overload = |name: &str| is_python(name) || name.matches('.').count() < 2;
        (has_no_overload(&self.0) || has_no_overload(target))
            && aten_name(&self.0).is_some_and(|own| aten_name(target) == Some(own))
    }

    /// Why no graph could ever call this, if fxi can tell: the end of a sentence.
    pub(super) fn fault(&self) -> Option<String> {
        let full = if self.0.contains('.') {
            self.0.clone()
        } else {
            format!("aten.{}", self.0)
        };
        let exists = |name: &str| {
            Operator::find(name).is_some() || Operator::names(&format!("{name}.")).next().is_some()
        };
        if !Operator::covers_namespace_of(&full)
            || exists(&full)
            || exists(&format!("prims.{}", self.0))
        {
            return None;
        }
        let packets = || Operator::names("").filter_map(|name| Some(name.rsplit_once('.')?.0));
        let hint = match full.matches('.').count() {
            1 => nearest(&full, packets()).map(|near| format!("did you mean `{near}`?")),
            _ => Operator::suggestion(&full),
        };
        Some(format!(
            "which is no overload{}",
            hint.map_or(String::new(), |hint| format!(": {hint}"))
        ))
    }
}

fn is_python(name: &str) -> bool {
    PYTHON_API.iter().any(|module| name.starts_with(module))
}

fn aten_name(name: &str) -> Option<&str> {
    if is_python(name) {
        name.rsplit('.').next()
    } else {
        name.strip_prefix("aten.")?.split('.').next()
    }
}
