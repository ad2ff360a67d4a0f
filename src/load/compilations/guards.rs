//! Says what had changed when a guard failed, so that failures with other numbers are counted as one.

use std::fmt::{self, Display};

use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
pub(crate) struct Cause<'a> {
    pub(crate) what: Changed,
    /// The value, in the model's own names.
    pub(crate) subject: &'a str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Changed {
    Size,
    Rank,
    Stride,
    Dtype,
    /// The device, or a mode such as inference mode.
    DispatchKeys,
    RequiresGrad,
    GlobalState,
    /// A condition on symbolic sizes.
    SizeCondition,
    Length,
    Type,
    Identity,
    /// Whether it is `None`.
    Presence,
    Value,
    Other,
}

pub(super) fn cause_of(condition: &str) -> Cause<'_> {
    const MISMATCHES: [(&str, Changed); 6] = [
        ("' size mismatch", Changed::Size),
        ("' rank mismatch", Changed::Rank),
        ("' stride mismatch", Changed::Stride),
        ("' dtype mismatch", Changed::Dtype),
        ("' dispatch key set mismatch", Changed::DispatchKeys),
        ("' requires_grad mismatch", Changed::RequiresGrad),
    ];
    /// What stands before the subject, and after it.
    const FORMS: [(&str, &str, Changed); 8] = [
        ("expected type of '", "' to be", Changed::Type),
        ("___check_type_id(", ", ", Changed::Type),
        ("___check_obj_id(", ", ", Changed::Identity),
        ("len(", ") ==", Changed::Length),
        ("len(", ") !=", Changed::Length),
        ("", " is None", Changed::Presence),
        ("", " is not None", Changed::Presence),
        ("", " == ", Changed::Value),
    ];
    let between = |before: &str, after: &str, what: Changed| {
        let (subject, _) = condition.strip_prefix(before)?.split_once(after)?;
        Some(Cause { what, subject })
    };
    let of_sizes = || {
        let before = &condition[..condition.find(".size()[")?];
        let subject = before.rsplit([' ', '(', '*']).next()?;
        Some(Cause {
            what: Changed::SizeCondition,
            subject,
        })
    };
    let of_state = || {
        let subject = condition.strip_prefix("GLOBAL_STATE changed: ")?;
        Some(Cause {
            what: Changed::GlobalState,
            subject,
        })
    };
    (MISMATCHES
        .iter()
        .find_map(|&(after, what)| between("tensor '", after, what)))
    .or_else(of_state)
    .or_else(of_sizes)
    .or_else(|| {
        FORMS
            .iter()
            .find_map(|&(before, after, what)| between(before, after, what))
    })
    .unwrap_or(Cause {
        what: Changed::Other,
        subject: condition,
    })
}

impl Display for Cause<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let happened = match self.what {
            Changed::Size => "has another size",
            Changed::Rank => "has another rank",
            Changed::Stride => "has other strides",
            Changed::Dtype => "has another dtype",
            Changed::DispatchKeys => "has another device or mode",
            Changed::RequiresGrad => "has another `requires_grad`",
            Changed::GlobalState => "was switched",
            Changed::SizeCondition => "has a size that breaks a condition",
            Changed::Length => "has another length",
            Changed::Type => "has another type",
            Changed::Identity => "is another object",
            Changed::Presence => "is `None` in some calls only",
            Changed::Value => "has another value",
            Changed::Other => "failed",
        };
        write!(f, "`{}` {happened}", self.subject)
    }
}
