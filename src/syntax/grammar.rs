//! The parser that pest generates for statements, and the tokens that it yields.

use std::iter::Peekable;

use pest::iterators::{Pair, Pairs};

#[derive(pest_derive::Parser)]
#[grammar = "../grammar/python.pest"]
#[grammar = "../grammar/statement.pest"]
#[grammar = "../grammar/listing.pest"]
pub(super) struct Statements;

pub(super) type Token<'a> = Pair<'a, Rule>;

/// The tokens at one level of a statement.
pub(super) struct Tokens<'a>(Peekable<Pairs<'a, Rule>>);

impl<'a> Tokens<'a> {
    /// The tokens within the one rule that was parsed.
    pub(super) fn inside_first(mut parsed: Pairs<'a, Rule>) -> Self {
        parsed.next().map_or(Tokens(parsed.peekable()), Tokens::inside)
    }

    pub(super) fn inside(token: Token<'a>) -> Self {
        Tokens(token.into_inner().peekable())
    }

    /// Takes the next token if it is one of `rules`.
    pub(super) fn accept(&mut self, rules: &[Rule]) -> Option<Token<'a>> {
        self.0.next_if(|token| rules.contains(&token.as_rule()))
    }
}

impl<'a> Iterator for Tokens<'a> {
    type Item = Token<'a>;

    fn next(&mut self) -> Option<Token<'a>> {
        self.0.next()
    }
}
