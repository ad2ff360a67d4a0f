//! An argument as a rule sees it: its value, and enough about where it came from to blame it.

use std::fmt::{self, Display};
use std::ops::Deref;

use super::schema::Parameter;
use crate::base::diag::{Code, Diagnostic, Span};
use crate::ir::Node;
use crate::ir::meta::{TensorType, Value};

/// Why a rule gives no result.
#[derive(Debug)]
pub(crate) enum Stop {
    /// PyTorch would raise.
    Rejected(Diagnostic),
    /// Too little is known of the arguments.
    Unknown,
}

impl Stop {
    /// Adds a second argument to a rejection.
    pub(super) fn also<T>(self, argument: &Given<'_, T>, label: impl Into<String>) -> Stop {
        match self {
            Stop::Rejected(finding) => finding.blame(argument, label).into(),
            Stop::Unknown => Stop::Unknown,
        }
    }
}

impl From<Diagnostic> for Stop {
    fn from(finding: Diagnostic) -> Stop {
        Stop::Rejected(finding)
    }
}

pub(crate) type Outcome<T> = Result<T, Stop>;

/// Where an argument came from.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Argument<'a> {
    pub(super) parameter: &'static Parameter,
    /// For a default, the place of the operator's name.
    pub(super) span: Span,
    /// The node that is read and its value, unless the argument is a literal.
    pub(super) source: Option<(&'a Node, &'a Value)>,
}

/// An argument's value, with its [`Argument`]. It is displayed as its name in backquotes: the
/// node's if it is one, and else the parameter's.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Given<'a, T> {
    pub(super) value: T,
    pub(super) site: Argument<'a>,
}

pub(crate) type Tensor<'a> = Given<'a, &'a TensorType>;

impl<'a, T> Given<'a, T> {
    /// Another value that is blamed on the same argument, such as an item of this list.
    pub(super) fn with<U>(&self, value: U) -> Given<'a, U> {
        Given {
            value,
            site: self.site,
        }
    }

    /// A finding about this argument alone.
    pub(super) fn reject<R>(
        &self,
        code: Code,
        message: String,
        label: impl Into<String>,
    ) -> Outcome<R> {
        Diagnostic::new(code, message).blame(self, label).fail()
    }

    /// Rejects a literal: "`step` must be at least 1, but is 0".
    pub(super) fn invalid<R>(&self, requirement: impl Display, found: impl Display) -> Outcome<R> {
        let message = format!(
            "`{}` must {requirement}, but is {found}",
            self.site.parameter.name
        );
        self.reject(Code::InvalidValue, message, format!("this is {found}"))
    }
}

impl<T> Deref for Given<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T> Display for Given<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "`{}`",
            self.site
                .source
                .map_or(self.site.parameter.name, |(node, _)| node.name())
        )
    }
}

/// Builds a finding from a rule's arguments.
pub(crate) trait Blame: Sized {
    /// Points at an argument, and at the line that defines it.
    fn blame<T>(self, argument: &Given<'_, T>, label: impl Into<String>) -> Self;

    /// Points at the line that defines a value.
    fn definition(self, node: &Node, value: &Value) -> Self;

    fn fail<T>(self) -> Outcome<T>;
}

impl Blame for Diagnostic {
    fn blame<T>(self, argument: &Given<'_, T>, label: impl Into<String>) -> Self {
        let finding = self.label(argument.site.span, label);
        match argument.site.source {
            Some((node, value)) => finding.definition(node, value),
            None => finding,
        }
    }

    fn definition(self, node: &Node, value: &Value) -> Self {
        self.label(node.span(), format!("`{}` is {value}", node.name()))
    }

    fn fail<T>(self) -> Outcome<T> {
        Err(Stop::Rejected(self))
    }
}
