//! Several ATen calls, written as one expression: `div(input, add(abs(input), 1))`.
//!
//! A name is a parameter or a constant, `x[0]` is an item of a tuple, and a function is a helper or else an operator of `aten`.

use super::expansion::{Expanded, Expansion, Miss, named};
use super::overloads::resolve;
use super::parameters::Parameters;
use crate::ir::{Arg, ArgKind};
use crate::syntax::literal;

/// A function that a formula may call, and that is no operator.
pub(super) type Helper = (&'static str, fn(&mut Expansion<'_>, &[Arg]) -> Expanded);

#[derive(Debug)]
pub(super) enum Formula {
    Word(&'static str),
    List(Vec<Formula>),
    Item(Box<Formula>, usize),
    Keyword(&'static str, Box<Formula>),
    Call(&'static str, Vec<Formula>),
}

impl Formula {
    pub(super) fn parse(mut text: &'static str) -> Option<Formula> {
        Formula::take(&mut text).filter(|_| text.is_empty())
    }

    fn take(text: &mut &'static str) -> Option<Formula> {
        let whole: &'static str = text.trim_start();
        let (word, rest) = whole.split_at(
            whole
                .find(['(', ')', '[', ']', ',', '='])
                .unwrap_or(whole.len()),
        );
        *text = rest;
        let formula = if skip(text, '=') {
            Formula::Keyword(word, Formula::take(text)?.into())
        } else if skip(text, '(') {
            Formula::Call(word, Formula::take_until(text, ')')?)
        } else if word.is_empty() && skip(text, '[') {
            Formula::List(Formula::take_until(text, ']')?)
        } else {
            Some(Formula::Word(word)).filter(|_| !word.is_empty())?
        };
        if !skip(text, '[') {
            return Some(formula);
        }
        let (index, rest) = text.split_once(']')?;
        *text = rest;
        Some(Formula::Item(formula.into(), index.parse().ok()?))
    }

    fn take_until(text: &mut &'static str, close: char) -> Option<Vec<Formula>> {
        let mut items = Vec::new();
        while !skip(text, close) {
            items.push(Formula::take(text)?);
            skip(text, ',');
        }
        Some(items)
    }

    /// Adds its calls as steps.
    pub(super) fn evaluate(
        &self,
        call: &mut Expansion<'_>,
        given: &Parameters,
        helpers: &[Helper],
    ) -> Expanded {
        match self {
            Formula::Word(word) => Ok(match given.find(word) {
                Some(arg) => arg.clone(),
                None if word.parse::<f64>().is_ok() => literal::number(word).into(),
                None => literal::constant(word).ok_or(Miss::NoRule)?.into(),
            }),
            Formula::List(items) => {
                let items = items.iter().map(|item| item.evaluate(call, given, helpers));
                Ok(items.collect::<Result<Vec<_>, _>>()?.into())
            }
            Formula::Item(tuple, index) => {
                let tuple = tuple.evaluate(call, given, helpers)?;
                call.item(&tuple, *index)
            }
            Formula::Keyword(_, value) => value.evaluate(call, given, helpers),
            Formula::Call(name, operands) => {
                let (mut args, mut keywords) = (Vec::new(), Vec::new());
                for operand in operands {
                    match (operand, operand.evaluate(call, given, helpers)?) {
                        (Formula::Keyword(name, _), value) => keywords.push((*name, value)),
                        (_, value) => args.push(value),
                    }
                }
                match helpers.iter().find(|helper| helper.0 == *name) {
                    Some((_, helper)) => helper(call, &args),
                    // The first of its operands that is not `None`.
                    None if *name == "or" => Ok(args
                        .into_iter()
                        .find(|arg| arg.kind != ArgKind::None)
                        .into()),
                    None => resolve(call, name, args, named(keywords)),
                }
            }
        }
    }

    /// Visits this formula and each one within it.
    #[cfg(test)]
    pub(super) fn walk(&self, visit: &mut dyn FnMut(&Formula)) {
        visit(self);
        match self {
            Formula::Word(_) => {}
            Formula::Item(inner, _) | Formula::Keyword(_, inner) => inner.walk(visit),
            Formula::List(items) | Formula::Call(_, items) => {
                items.iter().for_each(|item| item.walk(visit))
            }
        }
    }
}

fn skip(text: &mut &'static str, mark: char) -> bool {
    text.strip_prefix(mark).map(|rest| *text = rest).is_some()
}

impl Parameters {
    pub(super) fn evaluate(&self, call: &mut Expansion<'_>, formula: &'static str) -> Expanded {
        Formula::parse(formula)
            .ok_or(Miss::NoRule)?
            .evaluate(call, self, &[])
    }

    /// Evaluates `formula`, and gives its result a name that later ones can use.
    pub(super) fn assign(
        &mut self,
        call: &mut Expansion<'_>,
        name: &'static str,
        formula: &'static str,
    ) -> Result<(), Miss> {
        let value = self.evaluate(call, formula)?;
        self.set(name, value);
        Ok(())
    }
}
