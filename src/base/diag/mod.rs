//! Findings as data. Nothing here knows how they are shown.

mod code;
mod span;

use std::fmt;

pub use code::Code;
pub use span::Span;

/// How much a finding matters. Only errors change the exit status.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Severity {
    /// Proven wrong.
    Error,
    /// Worth a look, or not checked.
    Warning,
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Severity::Error => "error",
            Severity::Warning => "warning",
        })
    }
}

/// A place that a finding points at, and what it says about it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Label {
    /// The place.
    pub span: Span,
    /// What is there.
    pub message: String,
}

/// The line of the user's model that a node was traced from, as a `# File:` comment gives it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Origin {
    /// The model's source file.
    pub file: String,
    /// The line in that file.
    pub line: u32,
    /// The enclosing function. Old versions of PyTorch do not print it.
    pub function: Option<String>,
    /// The text of the line.
    pub code: Option<String>,
}

/// One finding.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    code: Code,
    severity: Severity,
    message: String,
    labels: Vec<Label>,
    help: Option<String>,
    node: Option<String>,
    origin: Option<Origin>,
}

/// Messages quote the input, which can be as long as the file.
fn bounded(text: impl Into<String>) -> String {
    const LONGEST_MESSAGE: usize = 400;
    super::wording::clip(&text.into(), LONGEST_MESSAGE).into_owned()
}

impl Diagnostic {
    pub(crate) fn new(code: Code, message: impl Into<String>) -> Self {
        let message = bounded(message);
        Self(Box::new(Details {
            code,
            severity: code.severity(),
            message,
            labels: Vec::new(),
            help: None,
            node: None,
            origin: None,
        }))
    }

    /// Points at a place. The first label is where the fault is; a place is labelled once.
    pub(crate) fn label(mut self, span: Span, message: impl Into<String>) -> Self {
        if span != Span::NONE && self.0.labels.iter().all(|label| label.span != span) {
            self.0.labels.push(Label {
                span,
                message: bounded(message),
            });
        }
        self
    }

    pub(crate) fn with_help(mut self, help: impl Into<String>) -> Self {
        self.0.help = Some(bounded(help));
        self
    }

    #[cfg(feature = "eval")]
    pub(crate) fn with_severity(mut self, severity: Severity) -> Self {
        self.0.severity = severity;
        self
    }

    pub(crate) fn with_node(mut self, name: Option<&str>, origin: Option<Origin>) -> Self {
        self.0.node = name.map(bounded);
        self.0.origin = origin;
        self
    }

    /// The kind of finding.
    pub fn code(&self) -> Code {
        self.0.code
    }

    /// How much it matters.
    pub fn severity(&self) -> Severity {
        self.0.severity
    }

    /// What is wrong, in one line that stands without the labels.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// Where the fault is, or [`Span::NONE`] if it has no place in a text.
    pub fn span(&self) -> Span {
        self.0.labels.first().map_or(Span::NONE, |label| label.span)
    }

    /// The places involved, the fault's own first.
    pub fn labels(&self) -> &[Label] {
        &self.0.labels
    }

    /// The rule that was broken, or what to do about it.
    pub fn help(&self) -> &str {
        self.0.help.as_deref().unwrap_or(self.0.code.advice())
    }

    /// The name of the node that the finding is on.
    pub fn node(&self) -> Option<&str> {
        self.0.node.as_deref()
    }

    /// The line of the user's model behind that node, where the dump names one.
    pub fn origin(&self) -> Option<&Origin> {
        self.0.origin.as_ref()
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}[{}]: {}",
            self.severity(),
            self.code(),
            self.message()
        )
    }
}

impl std::error::Error for Diagnostic {}
