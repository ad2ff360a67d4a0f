//! Lowers the header and the statements of a `forward` into nodes.

use rustc_hash::FxHashSet;

use super::grammar::{Forest, Rule, Token, Tokens, Tree};
use super::lines::Line;
use super::lowering::Lowering;
use super::recover;
use crate::base::diag::{Code, Diagnostic, Span};
use crate::ir::{Arg, ArgKind, Node, Target};

impl Lowering<'_, '_> {
    /// `place` is the line's own in `forest`.
    pub(super) fn read(&mut self, line: &Line, rule: Rule, (forest, place): (&Forest, usize)) {
        let text = self.shared.text;
        self.line = line.range.clone();
        let (code, start) = (line.code(text), line.range.start);
        let mut lower = |tokens: Tokens<'_>| match rule {
            Rule::header => self.parameters(tokens),
            _ => self.statements(tokens),
        };
        let outcome = match (line.defect, forest.tokens(place, &code)) {
            (Some(defect), _) => Err(recover::describe_defect(defect, text, &line.range)),
            (None, Some(tokens)) => lower(tokens),
            (None, None) => match Tree::parse(rule, &code) {
                Ok(tree) => lower(tree.tokens(&code)),
                Err(error) => Err(recover::describe_error(&error, &code, start)),
            },
        };
        if let Err(finding) = outcome {
            self.salvage(finding, rule == Rule::header);
        }
    }

    fn parameters(&mut self, tokens: Tokens<'_>) -> Result<(), Diagnostic> {
        for parameter in tokens.filter(|token| token.as_rule() == Rule::parameter) {
            let mut tokens = Tokens::inside(parameter);
            let target = match tokens.accept(&[Rule::stars]).map(|stars| stars.as_str()) {
                None => Target::Input,
                Some("*") => Target::InputArgs,
                Some(_) => Target::InputKwargs,
            };
            let name = tokens.next().ok_or_else(|| self.malformed())?;
            let annotation = self.annotation_span(&mut tokens);
            let default = tokens
                .accept(&[Rule::equals])
                .map(|_| self.next_argument(&mut tokens))
                .transpose()?;
            if self.scope.knows(name.as_str()) {
                let finding = Diagnostic::new(
                    Code::SyntaxError,
                    format!("two inputs are called `{}`", name.as_str()),
                );
                return Err(finding
                    .label(self.span(&name), "the second one")
                    .with_help("give each input its own name"));
            }
            if name.as_str() != "self" {
                self.define(
                    Node::new(name.as_str(), target, Vec::from_iter(default)),
                    self.span(&name),
                    annotation,
                );
            }
        }
        Ok(())
    }

    fn statements(&mut self, mut tokens: Tokens<'_>) -> Result<(), Diagnostic> {
        while let Some(first) = tokens.next() {
            match first.as_rule() {
                Rule::name => self.named_statement(first, &mut tokens)?,
                Rule::release => self.release(&first),
                Rule::output => self.output(first)?,
                _ => {}
            }
        }
        Ok(())
    }

    fn named_statement(
        &mut self,
        name: Token<'_>,
        tokens: &mut Tokens<'_>,
    ) -> Result<(), Diagnostic> {
        let annotation = self.annotation_span(tokens);
        let node = match tokens.accept(&[Rule::equals, Rule::update, Rule::store, Rule::unpacking])
        {
            // Joint graphs declare their inputs this way.
            None => {
                let parameter = self
                    .scope
                    .get(name.as_str())
                    .filter(|&id| self.graph[id].target == Target::Input);
                if let Some((id, span)) = parameter.zip(annotation) {
                    self.annotate(id, span);
                    return Ok(());
                }
                Node::new(name.as_str(), Target::Input, [])
            }
            Some(token) if token.as_rule() == Rule::equals => {
                self.operation(name.as_str(), tokens)?
            }
            Some(token) if token.as_rule() == Rule::unpacking => {
                return self.unpack_inputs((name, annotation), token);
            }
            Some(token) => return self.mutation(name, token, tokens),
        };
        self.define(node, self.span(&name), annotation);
        Ok(())
    }

    /// `x += 1;  y = x` and `x[0] = 1;  y = x` are each the one node `y`.
    fn mutation(
        &mut self,
        subject: Token<'_>,
        change: Token<'_>,
        tokens: &mut Tokens<'_>,
    ) -> Result<(), Diagnostic> {
        let (mut name_span, mut annotation) = (self.span(&subject), None);
        let target_span = name_span.to(self.span(&change));
        let mut args = vec![Arg {
            kind: self.atom(subject)?,
            span: name_span,
        }];
        let mut parts = Tokens::inside(change);
        let first = parts.next().ok_or_else(|| self.malformed())?;
        let target = if first.as_rule() == Rule::binary {
            Target::InPlaceOperator(self.operator(&first, 2)?)
        } else {
            args.push(self.next_argument(&mut Tokens::inside(first))?);
            Target::SetItem
        };
        args.push(self.next_argument(&mut parts)?);
        if let Some(name) = tokens.accept(&[Rule::name]) {
            (name_span, annotation) = (self.span(&name), self.annotation_span(tokens));
            let renamed = tokens
                .accept(&[Rule::equals])
                .and_then(|_| tokens.accept(&[Rule::path]));
            if renamed.is_none_or(|value| value.as_str() != subject.as_str()) {
                return Err(self.nested(target_span));
            }
        }
        self.define(
            Node {
                target_span,
                ..Node::new(self.source(name_span), target, args)
            },
            name_span,
            annotation,
        );
        Ok(())
    }

    /// `a, b, = fx_pytree.tree_flatten_spec([params], ...)` names the real inputs: the leaves of the parameters.
    fn unpack_inputs<'t>(
        &mut self,
        first: (Token<'t>, Option<Span>),
        rest: Token<'t>,
    ) -> Result<(), Diagnostic> {
        let mut tokens = Tokens::inside(rest);
        let others = std::iter::from_fn(|| {
            Some((
                tokens.accept(&[Rule::name])?,
                self.annotation_span(&mut tokens),
            ))
        });
        let names: Vec<(Token, Option<Span>)> = std::iter::once(first).chain(others).collect();
        let flattening = self.next_argument(&mut tokens);
        let Ok(Arg {
            kind: ArgKind::Object(call),
            ..
        }) = flattening
        else {
            return Err(self.unpacked());
        };
        if !call.constructor.ends_with("tree_flatten_spec") {
            return Err(self.unpacked());
        }
        let mut containers = Vec::new();
        call.args
            .iter()
            .for_each(|arg| arg.for_each_leaf(&mut |leaf| containers.extend(leaf.as_node())));
        // A parameter that is a plain tensor is its own leaf.
        let leaves: FxHashSet<&str> = names.iter().map(|(name, _)| name.as_str()).collect();
        for id in containers {
            if self.graph.contains(id)
                && self.graph[id].target.is_input()
                && !leaves.contains(self.graph[id].name())
            {
                self.scope
                    .release(self.graph[id].name(), Span::new(self.line.clone()));
                self.graph.erase(id);
            }
        }
        for (name, annotation) in names {
            match (self.scope.get(name.as_str()), annotation) {
                (None, _) => {
                    _ = self.define(
                        Node::new(name.as_str(), Target::Input, []),
                        self.span(&name),
                        annotation,
                    )
                }
                (Some(id), Some(span)) => self.annotate(id, span),
                (Some(_), None) => {}
            }
        }
        Ok(())
    }

    fn unpacked(&self) -> Diagnostic {
        Diagnostic::new(
            Code::SyntaxError,
            "a line of a graph defines one name, and this has several",
        )
        .label(Span::new(self.line.clone()), "results are unpacked here")
        .with_help(
            "name the whole result, then take each item on its own line: `getitem = result[0]`",
        )
    }

    fn release(&mut self, clause: &Token<'_>) {
        let (text, offset) = (clause.as_str(), self.span(clause).range().start);
        let is_padding = |at: usize| matches!(text.as_bytes()[at], b' ' | b'(' | b')');
        let mut start = 0;
        for equals in memchr::memchr_iter(b'=', text.as_bytes()) {
            let mut name = std::mem::replace(&mut start, equals + 1)..equals;
            // The grammar has seen a name between them.
            while is_padding(name.start) {
                name.start += 1;
            }
            while is_padding(name.end - 1) {
                name.end -= 1;
            }
            let span = Span::new(offset + name.start..offset + name.end);
            self.scope.release(&text[name], span);
        }
    }

    fn output(&mut self, statement: Token<'_>) -> Result<(), Diagnostic> {
        let span = self.span(&statement);
        let is_bare = statement.as_str().trim_end() == "return";
        let result = match self.parenthesized(statement)? {
            _ if is_bare => ArgKind::None.into(),
            ArgKind::Object(call)
                if call.constructor.ends_with("tree_unflatten") && !call.args.is_empty() =>
            {
                call.args[0].clone()
            }
            kind => Arg { kind, span },
        };
        self.push(Node {
            name_span: span,
            target_span: span,
            ..Node::new("output", Target::Output, [result])
        });
        Ok(())
    }

    fn annotation_span(&self, tokens: &mut Tokens<'_>) -> Option<Span> {
        tokens
            .accept(&[Rule::string, Rule::annotation])
            .map(|token| self.span(&token))
    }
}
