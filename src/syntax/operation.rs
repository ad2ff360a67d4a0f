//! Lowers what stands to the right of `=` into a node's target and arguments.

use smallvec::SmallVec;

use super::argument::TRAILERS;
use super::grammar::{Rule, Token, Tokens};
use super::lowering::Lowering;
use crate::base::diag::{Code, Diagnostic, Span};
use crate::ir::{Arg, Node, PythonOperator, Target};

impl<'a> Lowering<'_, 'a> {
    /// The node called `name` that performs the operation in `tokens`.
    pub(super) fn operation(
        &mut self,
        name: &str,
        tokens: &mut Tokens<'_>,
    ) -> Result<Node, Diagnostic> {
        let head = tokens.next().ok_or_else(|| self.malformed())?;
        let start = self.span(&head);
        if head.as_rule() == Rule::unary {
            let target = Target::Operator(self.operator(&head, 1)?);
            let args = vec![self.next_argument(tokens)?];
            return Ok(spanning(name, target, start, args));
        }
        let mut trailers: SmallVec<[Token; 2]> =
            std::iter::from_fn(|| tokens.accept(TRAILERS)).collect();
        let whole = trailers
            .last()
            .map_or(start, |last| start.to(self.span(last)));
        if let Some(symbol) = tokens.accept(&[Rule::binary]) {
            if !trailers.is_empty() {
                return Err(self.nested(whole));
            }
            let left = Arg {
                kind: self.atom(head)?,
                span: start,
            };
            let target = Target::Operator(self.operator(&symbol, 2)?);
            let args = vec![left, self.next_argument(tokens)?];
            return Ok(spanning(name, target, start, args));
        }

        let path = if head.as_rule() == Rule::path {
            self.text(&head)
        } else {
            ""
        };
        // `getattr(self.blocks, "0").weight` is how FX spells a member whose name is no identifier.
        let through_getattr = path == "getattr"
            && self
                .source(whole)
                .trim_start_matches("getattr(")
                .starts_with("self");
        if path.starts_with("self.") || through_getattr {
            return self.module_member(name, start, &mut trailers, through_getattr);
        }
        let trailer = trailers.pop();
        if !trailers.is_empty() {
            return Err(self.nested(whole));
        }
        self.access(name, head, path, trailer, [start, whole])
    }

    /// A call of a submodule, or a read of an attribute of `self`.
    fn module_member(
        &mut self,
        name: &str,
        start: Span,
        trailers: &mut SmallVec<[Token<'_>; 2]>,
        through_getattr: bool,
    ) -> Result<Node, Diagnostic> {
        let last = trailers[usize::from(through_getattr).min(trailers.len())..].last();
        let call = last
            .is_some_and(|last| last.as_rule() == Rule::call)
            .then(|| trailers.pop())
            .flatten();
        let span = trailers
            .last()
            .map_or(start, |last| start.to(self.span(last)));
        let member = self.shared.name(self.source(span));
        match call {
            Some(call) => self.call(name, Target::Module(member), span, call, None),
            None => Ok(Node {
                target_span: span,
                ..Node::new(name, Target::Attribute(member), [])
            }),
        }
    }

    /// A value by itself, or with one call or subscript. `path` is the text of `head`, if that is a path.
    fn access(
        &mut self,
        name: &str,
        head: Token<'_>,
        path: &'a str,
        trailer: Option<Token<'_>>,
        [start, whole]: [Span; 2],
    ) -> Result<Node, Diagnostic> {
        let member = self.is_local(path).then(|| path.split_once('.')).flatten();
        let receiver = |this: &mut Self, local| {
            let span = Span::new(start.range().start..start.range().start + str::len(local));
            Arg {
                kind: this.reference(local, span),
                span,
            }
        };
        match (trailer, member) {
            (None, Some((local, attribute))) => {
                let target = Target::GetAttr(self.shared.name(attribute));
                Ok(spanning(name, target, start, vec![receiver(self, local)]))
            }
            (None, None) => {
                let kind = self.atom(head)?;
                let args = vec![Arg { kind, span: start }];
                Ok(spanning(name, Target::Alias, start, args))
            }
            (Some(call), Some((local, method))) if call.as_rule() == Rule::call => {
                let (target, receiver) = (
                    Target::Method(self.shared.name(method)),
                    receiver(self, local),
                );
                self.call(name, target, start, call, Some(receiver))
            }
            (Some(call), None) if call.as_rule() == Rule::call && self.is_local(path) => {
                let (target, receiver) = (
                    Target::Method(self.shared.name("__call__")),
                    receiver(self, path),
                );
                self.call(name, target, start, call, Some(receiver))
            }
            (Some(call), None) if call.as_rule() == Rule::call && !path.is_empty() => {
                let target = Target::Function(self.shared.name(path));
                self.call(name, target, start, call, None)
            }
            (Some(index), None) if index.as_rule() == Rule::subscript => {
                let container = Arg {
                    kind: self.atom(head)?,
                    span: start,
                };
                let args = [container, self.next_argument(&mut Tokens::inside(index))?];
                Ok(Node {
                    target_span: whole,
                    ..Node::new(name, Target::GetItem, args)
                })
            }
            _ => Err(self.nested(whole)),
        }
    }

    fn call(
        &mut self,
        name: &str,
        target: Target,
        span: Span,
        call: Token<'_>,
        receiver: Option<Arg>,
    ) -> Result<Node, Diagnostic> {
        let (args, keywords) = self.call_arguments(call, receiver)?;
        Ok(Node {
            keywords,
            target_span: span,
            ..Node::new(name, target, args)
        })
    }

    pub(super) fn operator(
        &self,
        symbol: &Token<'_>,
        operands: usize,
    ) -> Result<PythonOperator, Diagnostic> {
        PythonOperator::from_symbol(symbol.as_str(), operands).ok_or_else(|| self.malformed())
    }

    pub(super) fn nested(&self, span: Span) -> Diagnostic {
        Diagnostic::new(
            Code::SyntaxError,
            "a line of a graph holds one operation, and this has more",
        )
        .label(span, "this needs a line of its own")
        .with_help("give each intermediate result a name")
    }
}

/// A node whose target reaches from `start` to the end of its last argument.
fn spanning(name: &str, target: Target, start: Span, args: Vec<Arg>) -> Node {
    let target_span = args.last().map_or(start, |last| start.to(last.span));
    Node {
        target_span,
        ..Node::new(name, target, args)
    }
}
