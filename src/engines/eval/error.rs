//! Why a run gave no result.

use std::fmt;

use super::array::memory::{Budget, Interruption, attempt};
use crate::base::diag::{Code, Diagnostic};
use crate::ir::Node;

/// What kept a graph from running, or stopped it: one finding or more, each on its node where it has one.
///
/// [`Code::CannotRun`] means that fxi could not do the job. Any other code is a fault of the graph or its data.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    findings: Vec<Diagnostic>,
    is_in_backward: bool,
}

impl Error {
    /// The findings. There is at least one.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.findings
    }

    /// The code of the first finding.
    pub fn code(&self) -> Code {
        self.findings[0].code()
    }

    /// Whether the findings point into the backward graph of a training step.
    pub fn is_in_backward(&self) -> bool {
        self.is_in_backward
    }

    pub(super) fn in_backward(self) -> Error {
        Error {
            is_in_backward: true,
            ..self
        }
    }

    /// Fails with these findings, if there are any.
    pub(super) fn unless_empty(findings: Vec<Diagnostic>) -> Result<(), Error> {
        if findings.is_empty() {
            Ok(())
        } else {
            Err(Error {
                findings,
                is_in_backward: false,
            })
        }
    }
}

/// A finding that points at a node's operation, or else at its name.
pub(super) fn finding_on(node: &Node, code: Code, message: String, label: &str) -> Diagnostic {
    let span = if node.target.is_call() {
        node.target_span
    } else {
        node.span()
    };
    Diagnostic::new(code, message)
        .label(span, label)
        .with_node(Some(node.name()), node.origin())
}

pub(super) const LOWER_MEMORY: &str = "raise the limit with `--memory-limit`, or use smaller sizes";

/// Does `work` on tensors. It fails if the new ones take more than `limit` bytes at once, or more than the system has.
pub(crate) fn within_memory<T>(limit: u64, work: impl FnOnce() -> T) -> Result<T, Error> {
    attempt(|| Budget::new(limit).enter(work)).map_err(|cause| {
        Diagnostic::new(Code::CannotRun, format!("cannot go on: {cause}"))
            .with_help(cause.help())
            .into()
    })
}

impl Interruption {
    fn help(&self) -> &'static str {
        match self {
            Interruption::OverLimit { .. } => LOWER_MEMORY,
            Interruption::OutOfMemory(_) => "use smaller sizes, or a machine with more memory",
            Interruption::Device(_) => "it may be out of memory",
        }
    }

    pub(super) fn on(&self, node: &Node) -> Diagnostic {
        let message = format!("cannot run `{}`: {self}", node.name());
        finding_on(node, Code::CannotRun, message, "the run stops here").with_help(self.help())
    }
}

/// A size in the unit that suits it: `1.5 GiB`.
pub(super) fn in_units(bytes: u128) -> String {
    i64::try_from(bytes).map_or("more than 8 EiB".into(), |bytes| {
        crate::ir::units::bytes(bytes.into())
    })
}

impl From<Diagnostic> for Error {
    fn from(finding: Diagnostic) -> Error {
        Error {
            findings: vec![finding],
            is_in_backward: false,
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(
            &self
                .findings
                .iter()
                .map(Diagnostic::message)
                .collect::<Vec<_>>()
                .join("; "),
        )
    }
}

impl std::error::Error for Error {}
