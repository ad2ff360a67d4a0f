//! What keeps a pattern from matching at a place, and how to say it.

use super::Rule;
use super::border::Subject;
use super::evaluate::Halt;
use crate::base::diag::Span;
use crate::base::wording::clip;
use crate::ir::{Arg, NodeId, Target};

/// The most of an argument or of a rule's text that is quoted.
const LONGEST_QUOTE: usize = 80;

#[derive(Clone, Debug)]
pub(super) struct Obstacle<'a> {
    /// The node of the graph that is at fault.
    pub(super) node: NodeId,
    /// The part of the rule that it does not fit, if there is one.
    pub(super) span: Span,
    pub(super) cause: Cause<'a>,
}

#[derive(Clone, Debug)]
pub(super) enum Cause<'a> {
    /// The node is another call than the pattern's.
    Operator,
    /// It gives a parameter another argument. If the pattern's has no span, it is a default.
    Argument {
        parameter: &'a str,
        wanted: &'a Arg,
        found: &'a Arg,
    },
    /// A name of the pattern would stand for two arguments.
    Repeated {
        first: &'a Arg,
        found: &'a Arg,
    },
    /// What a name stands for does not fit its annotation.
    Annotation(Arg),
    Condition(Halt),
    /// It is within the match, and this node outside reads it.
    Read(NodeId),
    /// It is within the match, and a parameter stands for it too.
    Operand,
    /// It is outside the match, reads one of its results, and leads back into it.
    Between,
    /// It must stay before this node, which the match would take it past.
    Effect(NodeId),
    /// It is only one step of a call of the Python API.
    Partial,
}

impl Obstacle<'_> {
    pub(super) fn other_node(&self) -> Option<NodeId> {
        match self.cause {
            Cause::Read(other) | Cause::Effect(other) => Some(other),
            _ => None,
        }
    }

    /// A clause, and the part of the rule that it is about.
    pub(super) fn explain(&self, rule: &Rule, subject: &Subject<'_>) -> (String, Span) {
        let (graph, span) = (subject.typed.graph, self.span);
        let name = |id: NodeId| match &graph[subject.as_written(id)] {
            node if node.target == Target::Output => "the `return`".into(),
            node => format!("`{}`", node.name()),
        };
        let code = |text: &str| {
            format!(
                "`{}`",
                clip(
                    &Vec::from_iter(text.split_whitespace()).join(" "),
                    LONGEST_QUOTE
                )
            )
        };
        let quote = |span: Span| code(&rule.text[span.range()]);
        let given = |arg: &Arg| {
            arg.as_node()
                .map_or_else(|| code(&arg.repr(graph).to_string()), name)
        };
        let own = name(self.node);
        let reason = match &self.cause {
            Cause::Operator => {
                let site = subject.typed.site(self.node);
                match rule
                    .pattern
                    .graph
                    .nodes()
                    .any(|(_, part)| part.span() == span && part.target == site.node().target)
                {
                    true => format!("{own} has other arguments than {}", quote(span)),
                    false => format!(
                        "{own} calls `{}`, where the pattern has {}",
                        site.callee(),
                        quote(span)
                    ),
                }
            }
            Cause::Argument {
                parameter,
                wanted,
                found,
            } => {
                let place = if parameter.is_empty() || *parameter == "self" {
                    String::new()
                } else {
                    format!(" for `{parameter}`")
                };
                let wanted = if span == Span::NONE {
                    format!("leaves it at {}", given(wanted))
                } else {
                    format!("has {}", quote(span))
                };
                format!(
                    "{own} takes {}{place}, where the pattern {wanted}",
                    given(found)
                )
            }
            Cause::Repeated { first, found } => {
                format!(
                    "{} stands for {}, but {own} takes {} in its place",
                    quote(span),
                    given(first),
                    given(found)
                )
            }
            Cause::Annotation(arg) => {
                match arg.as_node().map(|id| subject.typed.inference.value(id)) {
                    Some(value) if value.is_known() => format!(
                        "{} is {value}, where the pattern has {}",
                        given(arg),
                        quote(span)
                    ),
                    Some(_) => format!(
                        "the type of {} is not known, and the pattern has {}",
                        given(arg),
                        quote(span)
                    ),
                    None => format!("{} is not {}", given(arg), quote(span)),
                }
            }
            &Cause::Condition(Halt::Unmet(span)) => {
                return (format!("{} is false", quote(span)), span);
            }
            &Cause::Condition(Halt::Undecided(span)) => {
                return (
                    format!(
                        "{} depends on a size or a type that is not known",
                        quote(span)
                    ),
                    span,
                );
            }
            Cause::Condition(Halt::Fault(fault)) => {
                return (
                    format!("{} fails: {}", quote(fault.span()), fault.message()),
                    fault.span(),
                );
            }
            Cause::Read(reader) => format!(
                "{own} is also read by {}, and the pattern does not return it",
                name(*reader)
            ),
            Cause::Operand => format!("{own} would be both a parameter and a part of the match"),
            Cause::Between => {
                format!("{own} is outside the match, but lies on a path between two of its calls")
            }
            Cause::Effect(later) => format!(
                "{own} must stay before {}, which is between it and the end of the match, since one of them has an effect",
                name(*later)
            ),
            Cause::Partial => format!("the match would take only a part of what {own} does"),
        };
        (reason, span)
    }
}
