//! Binds a call's arguments to a signature, as Python does.

use super::expansion::{Expanded, Expansion, Miss, UNKNOWN};
use crate::ir::{Arg, ArgKind};
use crate::syntax::literal;

/// A call's arguments, by the parameters of a function that is written in Python.
#[derive(Default)]
pub(super) struct Parameters(Vec<(&'static str, Arg)>);

impl Parameters {
    /// A call that does not fit may be of another version's signature, and has no rule.
    pub(super) fn bind(call: &Expansion<'_>, signature: &'static str) -> Result<Parameters, Miss> {
        let parameters = signature.split(", ").flat_map(|own| {
            if own == "LEGACY" {
                vec!["size_average=None", "reduce=None"]
            } else {
                vec![own]
            }
        });
        let (mut bound, mut keywords) = (Vec::new(), 0);
        for (index, parameter) in parameters.enumerate() {
            let (name, default) = parameter
                .split_once('=')
                .map_or((parameter, None), |(name, default)| (name, Some(default)));
            let by_keyword = call
                .keywords
                .get(name)
                .map(|keyword| &keyword.value)
                .inspect(|_| keywords += 1);
            let arg = match (call.args.get(index), by_keyword, default) {
                (Some(arg), None, _) | (None, Some(arg), _) => arg.clone(),
                (None, None, Some(text)) if text.starts_with('\'') => {
                    text.trim_matches('\'').into()
                }
                (None, None, Some(text)) => literal::constant(text)
                    .unwrap_or_else(|| literal::number(text))
                    .into(),
                _ => return Err(Miss::NoRule),
            };
            bound.push((name, arg));
        }
        let given = Parameters(bound);
        let fits = call.args.len() <= given.0.len() && keywords == call.keywords.len();
        if fits && given.is_none("size_average") && given.is_none("reduce") {
            Ok(given)
        } else {
            Err(Miss::NoRule)
        }
    }

    /// Gives a name to a value, in place of any that had it.
    pub(super) fn set(&mut self, name: &'static str, value: Arg) {
        self.0.retain(|(own, _)| *own != name);
        self.0.push((name, value));
    }

    pub(super) fn find(&self, name: &str) -> Option<&Arg> {
        self.0
            .iter()
            .find(|(own, _)| *own == name)
            .map(|(_, arg)| arg)
    }

    /// `None` for a parameter that the function does not have.
    pub(super) fn get(&self, name: &str) -> Arg {
        self.find(name).cloned().into()
    }

    pub(super) fn is_none(&self, name: &str) -> bool {
        self.get(name).kind == ArgKind::None
    }

    pub(super) fn or(&self, name: &str, fallback: impl Into<Arg>) -> Arg {
        if self.is_none(name) {
            fallback.into()
        } else {
            self.get(name)
        }
    }

    pub(super) fn flag(&self, name: &str) -> Result<bool, Miss> {
        match self.get(name).kind {
            ArgKind::Bool(value) => Ok(value),
            ArgKind::Int(value) => Ok(value != 0),
            ArgKind::None => Ok(false),
            _ => Err(UNKNOWN),
        }
    }

    pub(super) fn text(&self, name: &str) -> Result<String, Miss> {
        if let ArgKind::Str(text) = self.get(name).kind {
            Ok((*text).into())
        } else {
            Err(UNKNOWN)
        }
    }

    /// The position of a string among `a/b/c`, which is how ATen takes it.
    pub(super) fn choice(&self, name: &str, choices: &str) -> Expanded {
        let text = self.text(name)?;
        let position = choices
            .split('/')
            .position(|choice| choice == text)
            .ok_or(Miss::NoRule)?;
        Ok(Arg {
            span: self.get(name).span,
            ..(position as i64).into()
        })
    }
}
