//! Lowers the values within a line into arguments.

use super::grammar::{Rule, Token, Tokens};
use super::literal;
use super::lowering::Lowering;
use crate::base::diag::{Code, Diagnostic};
use crate::ir::{Arg, ArgKind, Args, Keyword, Keywords, Object};

/// What may follow the first token of a value.
pub(super) const TRAILERS: &[Rule] = &[Rule::call, Rule::subscript, Rule::attribute];

impl<'a> Lowering<'_, 'a> {
    /// The value that the grammar guarantees to come next.
    pub(super) fn next_argument(&mut self, tokens: &mut Tokens<'_>) -> Result<Arg, Diagnostic> {
        let head = tokens.next().ok_or_else(|| self.malformed())?;
        self.argument(head, tokens)
    }

    /// The value that begins with `head`.
    pub(super) fn argument(
        &mut self,
        head: Token<'_>,
        rest: &mut Tokens<'_>,
    ) -> Result<Arg, Diagnostic> {
        let span = self.span(&head);
        let Some(trailer) = rest.accept(TRAILERS) else {
            return Ok(Arg {
                kind: self.atom(head)?,
                span,
            });
        };
        let span = span.to(self.span(&trailer));
        let constructor = head.as_str();
        let is_constructor = (head.as_rule(), trailer.as_rule()) == (Rule::path, Rule::call)
            && !constructor.starts_with("torch.ops.")
            && !self.is_local(constructor);
        if !is_constructor || rest.accept(TRAILERS).is_some() {
            return Err(self.nested(span));
        }
        let (args, keywords) = self.call_arguments(trailer, None)?;
        let kind = literal::constructed(constructor, &args, &keywords).unwrap_or_else(|| {
            ArgKind::Object(Box::new(Object {
                constructor: constructor.into(),
                args: args.into(),
                keywords,
            }))
        });
        Ok(Arg { kind, span })
    }

    /// A value with nothing after it.
    pub(super) fn atom(&mut self, token: Token<'_>) -> Result<ArgKind, Diagnostic> {
        Ok(match token.as_rule() {
            Rule::number => literal::number(token.as_str()),
            Rule::path | Rule::name => self.reference(self.text(&token), self.span(&token)),
            Rule::string => ArgKind::Str(literal::string(token.as_str()).into()),
            Rule::repr => {
                let class = token
                    .as_str()
                    .strip_prefix("<class '")
                    .and_then(|rest| rest.strip_suffix("'>"));
                class
                    .and_then(literal::constant)
                    .unwrap_or_else(|| ArgKind::Global(token.as_str().into()))
            }
            Rule::list => ArgKind::List(self.sequence(token)?),
            Rule::dict => {
                let items = self.sequence(token)?;
                ArgKind::Dict(items.as_chunks().0.into())
            }
            _ => self.parenthesized(token)?,
        })
    }

    /// A tuple, a lone value or a complex number, from parentheses or from after `return`.
    pub(super) fn parenthesized(&mut self, token: Token<'_>) -> Result<ArgKind, Diagnostic> {
        let (mut tokens, mut items, mut has_comma) = (Tokens::inside(token), Vec::new(), false);
        while let Some(head) = tokens.next() {
            match head.as_rule() {
                Rule::comma => has_comma = true,
                Rule::imaginary => {
                    let real = items
                        .first()
                        .and_then(literal::real_number)
                        .filter(|_| head.as_str().ends_with('j'));
                    let real = real.ok_or_else(|| self.nested(self.span(&head)))?;
                    let imaginary = head
                        .as_str()
                        .replace([' ', 'j'], "")
                        .parse()
                        .unwrap_or(f64::NAN);
                    return Ok(ArgKind::Complex(real, imaginary));
                }
                _ => items.push(self.argument(head, &mut tokens)?),
            }
        }
        Ok(items
            .pop_if(|_| !has_comma)
            .map_or_else(|| ArgKind::Tuple(items.into()), |lone| lone.kind))
    }

    fn sequence(&mut self, token: Token<'_>) -> Result<Box<[Arg]>, Diagnostic> {
        let mut tokens = Tokens::inside(token);
        let mut items = Vec::with_capacity(tokens.clone().count());
        while let Some(head) = tokens.next() {
            items.push(self.argument(head, &mut tokens)?);
        }
        Ok(items.into())
    }

    /// The arguments of a call, after `receiver` if it is a method's.
    pub(super) fn call_arguments(
        &mut self,
        call: Token<'_>,
        receiver: Option<Arg>,
    ) -> Result<(Args, Keywords), Diagnostic> {
        let mut tokens = Tokens::inside(call);
        let (mut args, mut keywords) = (Args::default(), Keywords::default());
        receiver.into_iter().for_each(|own| args.push(own));
        while let Some(head) = tokens.next() {
            let span = self.span(&head);
            let error = |message: String, label: &str| {
                Err(Diagnostic::new(Code::SyntaxError, message).label(span, label))
            };
            if head.as_rule() == Rule::equals {
                return error(
                    "a keyword must be a plain name".into(),
                    "this does not follow a name",
                );
            } else if tokens.accept(&[Rule::equals]).is_some() {
                let name = head.as_str();
                if head.as_rule() != Rule::path || name.contains('.') {
                    return error("a keyword must be a plain name".into(), "this is not one");
                }
                let keyword = Keyword {
                    name_span: span,
                    value: self.next_argument(&mut tokens)?,
                };
                if keywords.insert(name.into(), keyword).is_some() {
                    return error(
                        format!("the keyword `{name}` is given twice"),
                        "given again here",
                    );
                }
            } else if keywords.is_empty() {
                args.push(self.argument(head, &mut tokens)?);
            } else {
                return error(
                    "a positional argument follows a keyword".into(),
                    "this has no keyword",
                );
            }
        }
        Ok((args, keywords))
    }
}
