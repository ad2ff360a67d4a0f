//! Reads a file of rules: classes with a `pattern` and a `replacement`, and the functions that they share.
//! Start at [`parse_rules`].
//!
//! Reading stops at the first fault, since a rule that is half read must not be applied.

mod expression;
mod names;
pub(crate) mod tree;

use std::iter::Peekable;
use std::sync::Arc;

use pest::Parser;
use pest::iterators::Pair;

use self::names::Scope;
use self::tree::{Class, Function, Operation, RuleFile, Statement, Variable, Variables};
use super::lines::{self, Line};
use super::{parse_annotation, recover};
use crate::base::diag::{Code, Diagnostic, Span};
use crate::base::limits;
use crate::ir::{ArgKind, Name};

#[derive(pest_derive::Parser)]
#[grammar = "../grammar/python.pest"]
#[grammar = "../grammar/rule.pest"]
struct Grammar;

type Token<'a> = Pair<'a, Rule>;

struct Reader<'a> {
    text: &'a str,
    lines: Peekable<std::vec::IntoIter<Line>>,
    /// Where the line that is being lowered starts.
    offset: usize,
    /// How deep the lowering is within an expression.
    depth: usize,
    scope: Scope,
    file: RuleFile,
}

pub(crate) fn parse_rules(text: &str) -> Result<RuleFile, Diagnostic> {
    if text.len() > limits::RULE_BYTES {
        let message = format!("rules may take up to {} MiB", limits::RULE_BYTES >> 20);
        return Err(Diagnostic::new(Code::LimitExceeded, message));
    }
    let says_something = |line: &Line| {
        let code = &text[line.range.clone()];
        line.defect.is_some() || !(code.starts_with('@') || lines::is_docstring(code))
    };
    let lines = Vec::from_iter(lines::split(text).filter(says_something));
    let outermost = lines.first().map_or(0, |first| first.indent);
    let top = lines.iter().filter(|line| line.indent == outermost);
    let mut reader = Reader {
        text,
        scope: Scope::new(top.map(|line| &text[line.range.clone()])),
        lines: lines.into_iter().peekable(),
        offset: 0,
        depth: 0,
        file: RuleFile::default(),
    };
    while let Some(line) = reader.lines.next() {
        reader.read(&line, |reader, token| reader.top_level(token, line.indent))?;
    }
    Ok(reader.file)
}

fn fault(span: Span, message: impl Into<String>, label: &str) -> Diagnostic {
    Diagnostic::new(Code::SyntaxError, message).label(span, label)
}

/// A token within another, which the grammar guarantees.
fn next<'t>(tokens: &mut impl Iterator<Item = Token<'t>>) -> Token<'t> {
    tokens.next().expect("the grammar has a token here")
}

impl Reader<'_> {
    fn span(&self, token: &Token<'_>) -> Span {
        let start = self.offset + token.as_span().start();
        Span::new(start..start + token.as_str().trim_end().len())
    }

    /// Hands each statement of the line to `take`.
    fn read(
        &mut self,
        line: &Line,
        mut take: impl FnMut(&mut Self, Token<'_>) -> Result<(), Diagnostic>,
    ) -> Result<(), Diagnostic> {
        if let Some(defect) = line.defect {
            return Err(recover::describe_defect(defect, self.text, &line.range));
        }
        let code = line.code(self.text);
        let tokens = Grammar::parse(Rule::line, &code).map_err(|error| {
            let (word, start) = (
                code.split([' ', ':', '(']).next().unwrap_or_default(),
                line.range.start,
            );
            if ["if", "for", "while", "with", "try"].contains(&word) {
                let finding = fault(
                    Span::new(start..start + word.len()),
                    format!("a rule has no `{word}` statement"),
                    "here",
                );
                return finding
                    .with_help("use an `assert`, `a if condition else b`, or a comprehension");
            }
            let finding = recover::describe_stop(&error.location, &code, start);
            finding.with_help("a rule's lines are assignments, `assert`s and one `return`")
        })?;
        for (place, token) in tokens.enumerate() {
            // FX releases names after a semicolon, which means nothing in a rule.
            let is_release = place > 0 && token.as_str().replace(' ', "").ends_with("=None");
            if token.as_rule() != Rule::EOI && !is_release {
                self.offset = line.range.start;
                take(self, token)?;
            }
        }
        Ok(())
    }

    fn top_level(&mut self, token: Token<'_>, indent: usize) -> Result<(), Diagnostic> {
        let span = self.span(&token);
        match token.as_rule() {
            Rule::import => self.scope.import(token),
            Rule::class => self.class(token, indent)?,
            Rule::function => {
                let (name, function) = self.function(token, indent, Vec::new())?;
                self.file.helpers.insert(name, function);
            }
            Rule::assignment => match self.assignment(token)? {
                (Variables::One(Variable { name, .. }), result) => {
                    if let Operation::Literal(literal) = &*result.operation {
                        self.scope.alias(name, literal.clone());
                        return Ok(());
                    }
                    let constant = Function {
                        parameters: Vec::new(),
                        statements: Vec::new(),
                        result,
                    };
                    self.scope.constant(name.clone());
                    self.file.helpers.insert(name, constant);
                }
                _ => return Err(fault(span, "a constant has one name", "this has several")),
            },
            _ => return Err(fault(span, "this line is in no function", "here")),
        }
        Ok(())
    }

    fn class(&mut self, header: Token<'_>, indent: usize) -> Result<(), Diagnostic> {
        let name = next(&mut header.into_inner());
        let (span, name) = (self.span(&name), Name::from(name.as_str()));
        let (mut pattern, mut replacement) = (None::<Function>, None);
        while let Some(line) = self.lines.next_if(|line| line.indent > indent) {
            self.read(&line, |reader, token| {
                let whole = reader.span(&token);
                let method = (token.as_rule() == Rule::function)
                    .then(|| next(&mut token.clone().into_inner()).as_str());
                let sizes = pattern.iter().flat_map(Function::variables);
                let sizes = sizes.flat_map(Variable::symbols).collect();
                let slot = match method {
                    Some("pattern") if pattern.is_none() => &mut pattern,
                    Some("replacement") if replacement.is_none() => &mut replacement,
                    _ => {
                        let message = "a rule has one `pattern`, one `replacement` and no more";
                        return Err(fault(whole, message, "this is neither, or comes again"));
                    }
                };
                *slot = Some(reader.function(token, line.indent, sizes)?.1);
                Ok(())
            })?;
        }
        if self.file.classes.iter().any(|other| other.name == name) {
            let message = format!("two rules are called `{name}`");
            return Err(fault(span, message, "this is the second"));
        }
        let lacking = || fault(span, format!("`{name}` has no `pattern`"), "in this class");
        let pattern = pattern.ok_or_else(lacking)?;
        self.file.classes.push(Class {
            name,
            span,
            pattern,
            replacement,
        });
        Ok(())
    }

    /// `sizes` are the names that the annotations of the pattern bind.
    fn function(
        &mut self,
        header: Token<'_>,
        indent: usize,
        sizes: Vec<&str>,
    ) -> Result<(Name, Function), Diagnostic> {
        let mut tokens = header.into_inner();
        let name = next(&mut tokens);
        let (span, mut parameters) = (self.span(&name), Vec::<Variable>::new());
        self.scope.locals.clear();
        for parameter in tokens {
            let mut parts = parameter.into_inner();
            if let Some(default) = parts
                .clone()
                .find(|part| part.as_rule() == Rule::expression)
            {
                let finding = fault(
                    self.span(&default),
                    "a parameter in a rule has no default",
                    "remove this",
                );
                return Err(finding.with_help("to match only this value, write it in the call"));
            }
            let parameter = self.variable(&next(&mut parts), parts.next())?;
            if !self.scope.locals.insert(parameter.name.clone()) {
                let message = format!("two parameters are called `{}`", parameter.name);
                return Err(fault(parameter.span, message, "this is the second"));
            }
            parameters.push(parameter);
        }
        if parameters.first().is_some_and(|own| &*own.name == "self") {
            self.scope.locals.swap_remove(&parameters.remove(0).name);
        }
        self.scope.locals.extend(sizes.into_iter().map(Name::from));
        self.scope.define(&parameters);

        let (mut statements, mut result) = (Vec::new(), None);
        while let Some(line) = self.lines.next_if(|line| line.indent > indent) {
            self.read(&line, |reader, token| {
                let whole = reader.span(&token);
                let inner = || next(&mut token.clone().into_inner());
                match token.as_rule() {
                    _ if result.is_some() => {
                        return Err(fault(
                            whole,
                            "a line follows `return`",
                            "it is never reached",
                        ));
                    }
                    Rule::result => result = Some(reader.items(inner())?),
                    Rule::assertion => {
                        statements.push(Statement::Assert(reader.expression(inner())?))
                    }
                    Rule::assignment => {
                        let (variables, value) = reader.assignment(token)?;
                        reader.scope.define(variables.all());
                        statements.push(Statement::Assign(variables, value));
                    }
                    _ => return Err(fault(whole, "this cannot stand in a function", "here")),
                }
                Ok(())
            })?;
        }
        self.scope.locals.clear();
        let name = name.as_str();
        let lacking = || {
            fault(
                span,
                format!("`{name}` returns nothing"),
                "it has no `return`",
            )
        };
        let function = Function {
            parameters,
            statements,
            result: result.ok_or_else(lacking)?,
        };
        Ok((name.into(), function))
    }

    fn assignment(
        &mut self,
        token: Token<'_>,
    ) -> Result<(Variables, tree::Expression), Diagnostic> {
        let (whole, mut tokens) = (self.span(&token), token.into_inner().peekable());
        let names = next(&mut tokens);
        let annotation = tokens.next_if(|token| token.as_rule() == Rule::annotation);
        let value = next(&mut tokens);
        if value.as_rule() != Rule::items {
            return Err(fault(whole, "a line has one `=`", "this has more"));
        }
        Ok((self.variables(names, annotation)?, self.items(value)?))
    }

    fn variables(
        &self,
        names: Token<'_>,
        annotation: Option<Token<'_>>,
    ) -> Result<Variables, Diagnostic> {
        let tokens = Vec::from_iter(names.into_inner());
        if let [only] = &tokens[..] {
            return self.variable(only, annotation).map(Variables::One);
        }
        let names = tokens.iter().filter(|token| token.as_rule() == Rule::name);
        let variables = names.map(|name| self.variable(name, None));
        variables.collect::<Result<_, _>>().map(Variables::Unpacked)
    }

    fn variable(
        &self,
        name: &Token<'_>,
        annotation: Option<Token<'_>>,
    ) -> Result<Variable, Diagnostic> {
        let annotation = annotation.map(|written| {
            let span = self.span(&written);
            parse_annotation(written.as_str(), span).map(|parsed| (Arc::new(parsed), span))
        });
        Ok(Variable {
            name: name.as_str().into(),
            span: self.span(name),
            annotation: annotation.transpose()?,
        })
    }
}

/// The constant that a global's full name stands for, or else the global itself.
fn global(path: &str) -> ArgKind {
    match path {
        "math.pi" | "torch.pi" => ArgKind::Float(std::f64::consts::PI),
        "math.e" | "torch.e" => ArgKind::Float(std::f64::consts::E),
        _ => super::literal::constant(path).unwrap_or_else(|| ArgKind::Global(path.into())),
    }
}
