//! Lowers the expressions of a rule, with Python's precedence.

use std::iter::Peekable;

use pest::iterators::Pairs;

use super::tree::{Callee, Expression, Operation};
use super::{Reader, Rule, Token, fault, global, next};
use crate::base::diag::{Code, Diagnostic, Span};
use crate::base::limits;
use crate::ir::{Arg, ArgKind, Keyword, Name, PythonOperator};
use crate::syntax::literal;

type Lowered = Result<Expression, Diagnostic>;
type Tokens<'t> = Peekable<Pairs<'t, Rule>>;

/// How tightly `not`, a comparison and a sign bind, among the levels of [`precedence`].
const NOT: u8 = 3;
const COMPARISON: u8 = 4;
const SIGN: u8 = 11;

fn precedence(infix: &str) -> u8 {
    match infix {
        "or" => 1,
        "and" => 2,
        "|" => 5,
        "^" => 6,
        "&" => 7,
        "<<" | ">>" => 8,
        "+" | "-" => 9,
        "*" | "/" | "//" | "%" | "@" => 10,
        "**" => 12,
        _ => COMPARISON,
    }
}

fn too_deep(span: Span) -> Diagnostic {
    let message = format!("an expression has more than {} levels", limits::RULE_DEPTH);
    Diagnostic::new(Code::LimitExceeded, message)
        .label(span, "the limit is passed here")
        .with_help("give some of its parts names")
}

fn made(operation: Operation, span: Span) -> Lowered {
    let expression = Expression::new(operation, span);
    if expression.depth > limits::RULE_DEPTH {
        return Err(too_deep(span));
    }
    Ok(expression)
}

fn function_call(path: &str, args: Vec<Expression>) -> Operation {
    Operation::Call {
        callee: Callee::Function(path.into()),
        args,
        keywords: Vec::new(),
    }
}

fn as_literal(expression: &Expression) -> Option<Arg> {
    match &*expression.operation {
        Operation::Literal(kind) => Some(kind.clone().into()),
        _ => None,
    }
}

fn binary(symbol: &str, left: Expression, right: Expression) -> Lowered {
    let span = left.span.to(right.span);
    let operation = match (symbol, PythonOperator::from_symbol(symbol, 2)) {
        (_, Some(operator)) => Operation::Operator(operator, vec![left, right]),
        ("and", _) => Operation::And(left, right),
        ("or", _) => Operation::Or(left, right),
        _ if symbol.starts_with("is") => Operation::Is(left, right),
        _ => Operation::In(left, right),
    };
    match made(operation, span)? {
        plain if symbol.contains("not") => made(Operation::Not(plain), span),
        plain => Ok(plain),
    }
}

fn unary(symbol: &str, span: Span, operand: Expression) -> Lowered {
    let span = span.to(operand.span);
    let operation = match (PythonOperator::from_symbol(symbol, 1), &*operand.operation) {
        (None, _) => Operation::Not(operand),
        (Some(PythonOperator::Neg), Operation::Literal(ArgKind::Float(value))) => {
            Operation::Literal(ArgKind::Float(-value))
        }
        (Some(PythonOperator::Neg), Operation::Literal(ArgKind::Int(value @ 0..))) => {
            Operation::Literal(ArgKind::Int(-value))
        }
        (Some(PythonOperator::Neg), Operation::Literal(ArgKind::BigInt(digits)))
            if !digits.starts_with('-') =>
        {
            Operation::Literal(literal::number(&format!("-{digits}")))
        }
        (Some(operator), _) => Operation::Operator(operator, vec![operand]),
    };
    made(operation, span)
}

impl Reader<'_> {
    pub(super) fn expression(&mut self, token: Token<'_>) -> Lowered {
        let span = self.span(&token);
        if self.depth == limits::RULE_DEPTH {
            return Err(too_deep(span));
        }
        self.depth += 1;
        let (rule, mut parts) = (token.as_rule(), token.into_inner().peekable());
        let lowered = match rule {
            Rule::chain => self.chain(&mut parts, 0),
            Rule::starred => made(Operation::Starred(self.expression(next(&mut parts))?), span),
            _ => {
                let value = self.chain(&mut next(&mut parts).into_inner().peekable(), 0)?;
                match parts.next().zip(parts.next()) {
                    Some((condition, other)) => {
                        let parts = [self.expression(condition)?, value, self.expression(other)?];
                        made(Operation::Conditional(parts), span)
                    }
                    None => Ok(value),
                }
            }
        };
        self.depth -= 1;
        lowered
    }

    /// The operands that are joined by operators of the level `least` or a higher one.
    fn chain(&mut self, tokens: &mut Tokens<'_>, least: u8) -> Lowered {
        let head = next(tokens);
        let span = self.span(&head);
        if self.depth == limits::RULE_DEPTH {
            return Err(too_deep(span));
        }
        self.depth += 1;
        let mut left = match (head.as_rule(), head.as_str()) {
            (Rule::prefix, symbol) => {
                let level = if symbol == "not" { NOT } else { SIGN };
                unary(symbol, span, self.chain(tokens, level)?)?
            }
            _ => self.operand(head, tokens)?,
        };
        let mut compared = None;
        while let Some(infix) = tokens.next_if(|infix| precedence(infix.as_str()) >= least) {
            let (symbol, level) = (infix.as_str(), precedence(infix.as_str()));
            let right = self.chain(tokens, if symbol == "**" { SIGN } else { level + 1 })?;
            let middle = compared.take().filter(|_| level == COMPARISON);
            compared = Some(right.clone()).filter(|_| level == COMPARISON);
            left = match middle {
                Some(middle) => binary("and", left, binary(symbol, middle, right)?)?,
                None => binary(symbol, left, right)?,
            };
        }
        self.depth -= 1;
        Ok(left)
    }

    /// An atom, with the calls, subscripts and attributes that follow it.
    fn operand(&mut self, head: Token<'_>, tokens: &mut Tokens<'_>) -> Lowered {
        let (start, text) = (self.span(&head), head.as_str());
        let is_call = |token: &Token<'_>| token.as_rule() == Rule::call;
        let mut value = match tokens.next_if(|token| is_call(token) && self.scope.is_helper(text)) {
            Some(call) => self.call(Callee::Helper(text.into()), None, start, call)?,
            None => self.atom(head)?,
        };
        while let Some(trailer) = tokens.next_if(|token| token.as_rule() != Rule::infix) {
            let (span, operation) = (start.to(self.span(&trailer)), value.operation.clone());
            value = match (trailer.as_rule(), &*operation) {
                (Rule::attribute, owner) => {
                    let name = next(&mut trailer.into_inner()).as_str();
                    let member = match owner {
                        Operation::Literal(ArgKind::Global(path))
                            if path.matches('.').count() < limits::RULE_DEPTH =>
                        {
                            Operation::Literal(global(&format!("{path}.{name}")))
                        }
                        _ => Operation::Attribute(value, name.into()),
                    };
                    made(member, span)?
                }
                (Rule::subscript, _) => {
                    made(Operation::Subscript(value, self.subscript(trailer)?), span)?
                }
                (_, Operation::Literal(ArgKind::Global(path))) => {
                    self.call(Callee::Function(path.clone().into()), None, start, trailer)?
                }
                (_, Operation::Attribute(owner, name)) => {
                    let method = Callee::Method(name.clone());
                    self.call(method, Some(owner.clone()), start, trailer)?
                }
                _ => return Err(fault(value.span, "this is no function", "it is called")),
            };
        }
        Ok(value)
    }

    fn atom(&mut self, token: Token<'_>) -> Lowered {
        let (span, rule, text) = (self.span(&token), token.as_rule(), token.as_str());
        let operation = match (rule, token.into_inner().next()) {
            (Rule::name, _) => self.scope.resolve(text, span)?,
            (Rule::constant, _) => Operation::Literal(literal::number(text)),
            (Rule::string, _) => Operation::Literal(ArgKind::Str(literal::string(text).into())),
            (Rule::list, None) => Operation::List(Vec::new()),
            (_, None) => Operation::Tuple(Vec::new()),
            (Rule::list, Some(items)) => self.sequence(items, Operation::List)?,
            (_, Some(items)) => return self.items(items).map(|own| Expression { span, ..own }),
        };
        made(operation, span)
    }

    /// A tuple, unless there is neither a comma nor a clause.
    pub(super) fn items(&mut self, token: Token<'_>) -> Lowered {
        let (span, mut parts) = (self.span(&token), token.clone().into_inner());
        if parts.len() == 1 {
            return self.expression(next(&mut parts));
        }
        made(self.sequence(token, Operation::Tuple)?, span)
    }

    fn sequence(
        &mut self,
        items: Token<'_>,
        make: fn(Vec<Expression>) -> Operation,
    ) -> Result<Operation, Diagnostic> {
        let parts = items.into_inner();
        let parts = Vec::from_iter(parts.filter(|part| part.as_rule() != Rule::comma));
        if let [item, clause] = &parts[..]
            && clause.as_rule() == Rule::clause
        {
            return self.comprehension(item.clone(), clause.clone());
        }
        let items = parts.into_iter().map(|item| self.expression(item));
        items.collect::<Result<_, _>>().map(make)
    }

    fn comprehension(
        &mut self,
        item: Token<'_>,
        clause: Token<'_>,
    ) -> Result<Operation, Diagnostic> {
        let mut parts = clause.into_inner();
        let variables = self.variables(next(&mut parts), None)?;
        let source = self.expression(next(&mut parts))?;
        let outer = self.scope.locals.len();
        self.scope.define(variables.all());
        let filter = parts.next().map(|own| self.expression(own)).transpose()?;
        let item = self.expression(item)?;
        self.scope.locals.truncate(outer);
        Ok(Operation::Comprehension {
            item,
            variables,
            source,
            filter,
        })
    }

    fn call(
        &mut self,
        callee: Callee,
        receiver: Option<Expression>,
        start: Span,
        call: Token<'_>,
    ) -> Lowered {
        let span = start.to(self.span(&call));
        let mut args = Vec::from_iter(receiver);
        let mut keywords: Vec<(Name, Span, Expression)> = Vec::new();
        let mut tokens = call.into_inner().peekable();
        while let Some(token) = tokens.next() {
            let place = self.span(&token);
            if token.as_rule() == Rule::named {
                let mut parts = token.into_inner();
                let name = next(&mut parts);
                if keywords.iter().any(|(own, ..)| &**own == name.as_str()) {
                    let message = format!("the keyword `{}` is given twice", name.as_str());
                    return Err(fault(place, message, "given again here"));
                }
                let value = self.expression(next(&mut parts))?;
                keywords.push((name.as_str().into(), self.span(&name), value));
            } else if !keywords.is_empty() {
                let message = "a positional argument follows a keyword";
                return Err(fault(place, message, "this has no keyword"));
            } else if let Some(clause) = tokens.next_if(|own| own.as_rule() == Rule::clause) {
                let whole = place.to(self.span(&clause));
                args.push(made(self.comprehension(token, clause)?, whole)?);
            } else {
                args.push(self.expression(token)?);
            }
        }
        let constructed = || {
            let Callee::Function(path) = &callee else {
                return None;
            };
            let args = args.iter().map(as_literal).collect::<Option<Vec<_>>>()?;
            let keywords = keywords.iter().map(|&(ref name, name_span, ref value)| {
                as_literal(value).map(|value| (name.clone(), Keyword { name_span, value }))
            });
            literal::constructed(path, &args, &keywords.collect::<Option<_>>()?)
        };
        let operation = match constructed() {
            Some(constant) => Operation::Literal(constant),
            None => Operation::Call {
                callee,
                args,
                keywords,
            },
        };
        made(operation, span)
    }

    fn subscript(&mut self, token: Token<'_>) -> Lowered {
        let (span, mut parts) = (self.span(&token), token.into_inner());
        if parts.len() == 1 {
            return self.index(next(&mut parts));
        }
        let indices = parts.filter(|part| part.as_rule() == Rule::index);
        let indices = indices.map(|index| self.index(index));
        made(Operation::Tuple(indices.collect::<Result<_, _>>()?), span)
    }

    /// `a:b` is a call of `slice`, as FX prints it.
    fn index(&mut self, token: Token<'_>) -> Lowered {
        let span = self.span(&token);
        let constant = |kind| Expression::new(Operation::Literal(kind), span);
        let (mut bounds, mut colons) = (vec![constant(ArgKind::None); 3], 0);
        for part in token.into_inner() {
            match part.as_rule() {
                Rule::colon => colons += 1,
                Rule::ellipsis => bounds[0] = constant(global("Ellipsis")),
                _ => bounds[colons] = self.expression(part)?,
            }
        }
        match colons {
            0 => Ok(bounds.swap_remove(0)),
            _ => made(function_call("slice", bounds), span),
        }
    }
}
