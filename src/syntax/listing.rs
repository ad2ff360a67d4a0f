//! Lowers the two forms that give each node a row: `print(graph)` and `print_tabular`.

use std::ops::Range;

use super::grammar::{Rule, Token, Tokens, Tree, is_whole};
use super::lowering::Lowering;
use super::shared::Shared;
use super::{literal, recover, targets};
use crate::base::diag::{Code, Diagnostic, Span};
use crate::ir::{Arg, ArgKind, Graph, Keyword, Keywords, Node, Object, Target};
use crate::source::{Form, begins_like_a_type};

/// How names and strings are told apart.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Words {
    /// Nodes are marked with `%`, and any other word is a string.
    Marked,
    /// Nodes go by their bare names.
    Bare,
}

/// `None` if no row follows the heading.
pub(super) fn parse(shared: &mut Shared<'_>, form: Form, section: Range<usize>) -> Option<Graph> {
    let text = shared.text;
    let mut start = section.start;
    let mut lines = text[section].split_inclusive('\n').map(|line| {
        start += line.len();
        trimmed(text, start - line.len()..start)
    });
    let heading = lines.next()?;
    let columns: Vec<usize> = match form {
        Form::Table => columns(&text[lines.next()?]),
        _ => Vec::new(),
    };
    let rows: Vec<Range<usize>> = lines.filter(|line| !line.is_empty()).collect();
    let first = &text[rows.first()?.clone()];
    if !(columns.len() == 5
        || first.starts_with('%')
        || first.starts_with("return ")
        || recover::is_elision(first))
    {
        return None;
    }
    let mut lowering = Lowering::new(shared, super::module::DEFAULT_NAME, heading, rows.len());
    for row in rows {
        if lowering.graph.output().is_some() {
            break;
        }
        lowering.line = row.clone();
        let outcome = match recover::refusal(text, &row) {
            Some(finding) => Err(finding),
            None if form == Form::Table => lowering.table_row(&columns),
            None => lowering.listed_row(),
        };
        if let Err(finding) = outcome {
            let name = &text[row.clone()];
            let start = if form == Form::Table {
                name.char_indices()
                    .nth(columns[1])
                    .map_or(name.len(), |at| at.0)
            } else {
                usize::from(name.starts_with('%'))
            };
            lowering.line = row.start + start..row.end;
            lowering.salvage(finding, false);
        }
    }
    Some(lowering.finish())
}

fn trimmed(text: &str, range: Range<usize>) -> Range<usize> {
    let start = range.end - text[range.clone()].trim_start().len();
    start..start + text[start..range.end].trim_end().len()
}

/// Where each run of dashes starts.
fn columns(rule: &str) -> Vec<usize> {
    rule.match_indices('-')
        .map(|(at, _)| at)
        .filter(|&at| !rule[..at].ends_with('-'))
        .collect()
}

impl Lowering<'_, '_> {
    fn tree(&self, rule: Rule, code: &str) -> Result<Tree, Diagnostic> {
        Tree::parse(rule, code)
            .map_err(|error| recover::describe_error(&error, code, self.line.start))
    }

    fn listed_row(&mut self) -> Result<(), Diagnostic> {
        let row = Span::new(self.line.clone());
        let tree = self.tree(Rule::row, self.source(row))?;
        let mut tokens = tree.tokens(self.source(row));
        let Some(name) = tokens.accept(&[Rule::name]) else {
            let result = self.shown(tokens.next().ok_or_else(|| self.malformed())?, Words::Bare)?;
            self.push(Node {
                name_span: row,
                target_span: row,
                ..Node::new("output", Target::Output, [result])
            });
            return Ok(());
        };
        let strings: Vec<Token> = std::iter::from_fn(|| tokens.accept(&[Rule::string])).collect();
        let claim = strings
            .iter()
            .find(|string| begins_like_a_type(&string.as_str()[1..]));
        let (Some(opcode), Some(target)) = (tokens.next(), tokens.next()) else {
            return Err(self.malformed());
        };
        let within = self.span(&target).range();
        let target = Span::new(within.start + "[target=".len()..within.end - 1);

        let mut operands = tokens
            .filter(|token| token.as_rule() != Rule::EOI)
            .map(|token| self.shown(token, Words::Marked));
        let (args, keywords) = match (operands.next().transpose()?, operands.next().transpose()?) {
            (Some(default), None) => (ArgKind::Tuple([default].into()).into(), None),
            (args, keywords) => (args.unwrap_or(ArgKind::None.into()), keywords),
        };
        let node = self.listed_node(
            self.span(&name),
            opcode.as_str(),
            target,
            &args,
            keywords.as_ref(),
        )?;
        self.define(node, self.span(&name), claim.map(|claim| self.span(claim)));
        Ok(())
    }

    fn table_row(&mut self, columns: &[usize]) -> Result<(), Diagnostic> {
        let (text, row) = (self.shared.text, self.line.clone());
        let offset = |column: usize| {
            let found = columns
                .get(column)
                .and_then(|&nth| text[row.clone()].char_indices().nth(nth));
            found.map_or(row.end, |(at, _)| row.start + at)
        };
        let [opcode, name, target, args, keywords] =
            std::array::from_fn(|column| trimmed(text, offset(column)..offset(column + 1)));
        let mut cell = |range: Range<usize>| {
            self.line = range.clone();
            let arg = self
                .tree(Rule::cell, &text[range.clone()])
                .and_then(|tree| {
                    self.shown(
                        tree.tokens(&text[range])
                            .next()
                            .ok_or_else(|| self.malformed())?,
                        Words::Bare,
                    )
                });
            self.line = row.clone();
            arg
        };
        let (args, keywords, name) = (cell(args)?, cell(keywords)?, Span::new(name));
        if args.items().is_none() || !crate::ir::names::is_identifier(self.source(name)) {
            return Err(self.malformed());
        }
        match (&text[opcode], args.items()) {
            ("output", Some([result])) => {
                self.push(Node {
                    name_span: name,
                    target_span: name,
                    ..Node::new("output", Target::Output, [result.clone()])
                });
            }
            (opcode, _) => {
                let node =
                    self.listed_node(name, opcode, Span::new(target), &args, Some(&keywords))?;
                self.define(node, name, None);
            }
        }
        Ok(())
    }

    fn listed_node(
        &mut self,
        name: Span,
        opcode: &str,
        target_span: Span,
        args: &Arg,
        keywords: Option<&Arg>,
    ) -> Result<Node, Diagnostic> {
        let (name, mut args) = (self.source(name), args.items().unwrap_or_default().to_vec());
        let target =
            targets::read(opcode, self.source(target_span), name, &mut args).ok_or_else(|| {
                Diagnostic::new(
                    Code::SyntaxError,
                    "no node has this opcode, target and arguments",
                )
                .label(target_span, "not understood")
            })?;
        let mut node = Node {
            target_span,
            ..Node::new(name, target, args)
        };
        if let Some(ArgKind::Dict(entries)) = keywords.map(Arg::kind) {
            for [key, value] in entries {
                let ArgKind::Str(keyword) = key.kind() else {
                    return Err(self.malformed());
                };
                if !crate::ir::names::is_identifier(keyword) {
                    return Err(self.malformed());
                }
                node.keywords.insert(
                    keyword.clone().into(),
                    Keyword {
                        name_span: key.span,
                        value: value.clone(),
                    },
                );
            }
        }
        Ok(node)
    }

    fn shown(&mut self, token: Token<'_>, words: Words) -> Result<Arg, Diagnostic> {
        let (span, rule) = (self.span(&token), token.as_rule());
        let kind = match rule {
            Rule::string => ArgKind::Str(literal::string(token.as_str()).into()),
            Rule::key | Rule::empty => self.word(span, Words::Marked),
            Rule::word => self.word(span, words),
            Rule::shown_object => self.shown_object(token)?,
            Rule::shown_dict => {
                let items = Tokens::inside(token)
                    .map(|item| self.shown(item, words))
                    .collect::<Result<Vec<_>, _>>()?;
                ArgKind::Dict(items.as_chunks().0.into())
            }
            Rule::shown_list => ArgKind::List(self.shown_items(token, words)?.into()),
            _ => match Some(token.as_str())
                .filter(|text| text.ends_with("j)") && !text.contains(','))
                .and_then(super::parse_literal)
            {
                Some(Arg {
                    kind: complex @ ArgKind::Complex(..),
                    ..
                }) => complex,
                _ => ArgKind::Tuple(self.shown_items(token, words)?.into()),
            },
        };
        Ok(Arg { kind, span })
    }

    fn shown_items(&mut self, token: Token<'_>, words: Words) -> Result<Vec<Arg>, Diagnostic> {
        let (mut items, mut in_sentence) = (Vec::<Arg>::new(), false);
        for token in Tokens::inside(token).filter(|token| token.as_rule() != Rule::comma) {
            let (is_word, has_space) =
                (token.as_rule() == Rule::word, token.as_str().contains(' '));
            let item = self.shown(token, words)?;
            let is_text = is_word && matches!(item.kind, ArgKind::Str(_));
            // The commas of an unquoted sentence, such as an assertion's message, do not end it.
            match items.last_mut().filter(|_| in_sentence && is_text) {
                Some(sentence) => sentence.span = sentence.span.to(item.span),
                None => items.push(item),
            }
            in_sentence = is_text && (in_sentence || has_space);
        }
        for item in &mut items {
            if matches!(&item.kind, ArgKind::Str(text) if text.len() < item.span.range().len() && self.source(item.span).starts_with(&**text))
            {
                item.kind = ArgKind::Str(self.source(item.span).into());
            }
        }
        Ok(items)
    }

    fn shown_object(&mut self, token: Token<'_>) -> Result<ArgKind, Diagnostic> {
        let mut tokens = Tokens::inside(token);
        let constructor = tokens.next().ok_or_else(|| self.malformed())?.as_str();
        let (mut args, mut keywords) = (Vec::new(), Keywords::default());
        while let Some(token) = tokens.next() {
            if token.as_rule() == Rule::key {
                let value =
                    self.shown(tokens.next().ok_or_else(|| self.malformed())?, Words::Bare)?;
                keywords.insert(
                    token.as_str().into(),
                    Keyword {
                        name_span: self.span(&token),
                        value,
                    },
                );
            } else {
                args.push(self.shown(token, Words::Bare)?);
            }
        }
        let object = |args: Vec<Arg>, keywords| Object {
            constructor: constructor.into(),
            args: args.into(),
            keywords,
        };
        Ok(literal::constructed(constructor, &args, &keywords)
            .unwrap_or_else(|| ArgKind::Object(object(args, keywords).into())))
    }

    fn word(&mut self, span: Span, words: Words) -> ArgKind {
        let text = self.source(span).trim_end();
        match text
            .strip_prefix('%')
            .filter(|name| is_whole(Rule::name, name))
        {
            Some(name) => self.reference(name, span),
            None if is_whole(Rule::number, text) => literal::number(text),
            None if words == Words::Bare && is_whole(Rule::name, text) => {
                self.reference(text, span)
            }
            None if text.starts_with("torch.") && is_whole(Rule::path, text) => {
                self.reference(text, span)
            }
            None => literal::constant(text).unwrap_or_else(|| ArgKind::Str(text.into())),
        }
    }
}
