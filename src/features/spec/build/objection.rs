//! Why a builder, or the search over a schema, gives no valid call.

use crate::base::diag::Diagnostic;
use crate::base::wording::{count, nearest};
use crate::ops::Operator;

#[derive(Debug, thiserror::Error)]
pub(crate) enum Objection {
    /// The message of the finding that the call gets.
    #[error("{0}")]
    Rejected(String),
    #[error("no candidate gives a result that the rule can infer")]
    NotInferred,
    #[error("no candidate fits: {0}")]
    NoCandidate(Box<Objection>),
    #[error("it has no shape rule, and no builder")]
    NoRule,

    #[error("`{0}` is defined by itself")]
    Circular(String),
    #[error("nothing is called `{0}`")]
    Unbound(String),
    #[error("no operator takes a list of lists")]
    NestedList,
    #[error("only the result of a call has items")]
    NoItems,
    #[error("`like` takes one tensor")]
    LikeWhat,
    #[error("`like` needs a tensor whose sizes are known")]
    LikeUnknown,
    #[error("`forward()` needs an operator with `_backward` in its name")]
    NoBackward,
    #[error("there is no overload called `{0}`")]
    NoOverload(String),
    #[error("`{overload}` takes {}", count(.parameters, "argument"))]
    TooManyArguments {
        overload: &'static str,
        parameters: usize,
    },
    /// `overload` is `None` if there are several.
    #[error("{} parameter called `{name}`{}", lacking(*.overload), hint(*.near))]
    NoParameter {
        name: String,
        overload: Option<&'static str>,
        near: Option<&'static str>,
    },

    #[error("the builder gives no valid call of `{overload}`: {cause}")]
    NoCall {
        overload: &'static str,
        cause: Box<Objection>,
    },
    #[error("only forms of other overloads match, and those must be named in full")]
    OnlyForms,
    #[error("{0}, or else {1}")]
    Either(Box<Objection>, Box<Objection>),
}

impl Objection {
    /// To a binding that none of these overloads takes.
    pub(super) fn no_parameter(name: &str, operators: &[&'static Operator]) -> Objection {
        let known = operators
            .iter()
            .flat_map(|operator| &operator.schema.parameters)
            .map(|parameter| parameter.name);
        let overload = if let [only] = operators {
            Some(only.name)
        } else {
            None
        };
        Objection::NoParameter {
            name: name.into(),
            overload,
            near: nearest(name, known),
        }
    }
}

impl From<Diagnostic> for Objection {
    fn from(finding: Diagnostic) -> Objection {
        Objection::Rejected(finding.message().into())
    }
}

fn lacking(overload: Option<&str>) -> String {
    overload.map_or("none of the overloads has a".into(), |overload| {
        format!("`{overload}` has no")
    })
}

fn hint(near: Option<&str>) -> String {
    near.map_or(String::new(), |near| format!(": did you mean `{near}`?"))
}
