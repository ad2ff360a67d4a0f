//! The schema of the call that the cursor is in.

use gen_lsp_types as lsp;

use super::{Answer, Client};
use crate::base::arrange::Arrange;
use crate::config::Config;
use crate::load::positions::Places;
use crate::lsp::document::Analysis;
use crate::lsp::names::{Token, is_assignment, is_word, run_around, tokens};
use crate::ops::Operator;

/// A call whose closing bracket is still to come.
pub(super) struct OpenCall<'a> {
    /// What follows `torch.ops.`
    callee: &'a str,
    /// The arguments up to the cursor. The last is the one being typed.
    pub(super) arguments: Vec<&'a str>,
}

impl<'a> OpenCall<'a> {
    /// It reads the text alone, because a line that is being typed seldom parses.
    pub(super) fn at(analysis: &Analysis<'a>, offset: usize) -> Option<OpenCall<'a>> {
        let (text, holder) = (
            analysis.source.text(),
            Places::new(analysis.checked).at(offset)?,
        );
        // For each open bracket, where its items start.
        let mut open: Vec<Vec<usize>> = Vec::new();
        for (token, range) in tokens(text, holder.node().extent().range().start..offset) {
            match token {
                Token::Open => open.push(vec![range.end]),
                Token::Close => _ = open.pop(),
                Token::Comma => open
                    .last_mut()
                    .into_iter()
                    .for_each(|starts| starts.push(range.end)),
                Token::Word | Token::Prose => {}
            }
        }
        let starts = open
            .first()
            .filter(|starts| text[..starts[0]].ends_with('('))?;
        let callee = &text[run_around(text, starts[0] - 1, |c| is_word(c) || c == '.')];
        let ends = starts[1..].iter().map(|next| next - 1).chain([offset]);
        let arguments = starts
            .iter()
            .zip(ends)
            .map(|(&start, end)| text[start..end].trim_start())
            .collect();
        Some(OpenCall {
            callee: callee.strip_prefix("torch.ops.")?,
            arguments,
        })
    }

    /// The overload that is called, or all of them if the call names none.
    pub(super) fn overloads(&self, config: &Config) -> Vec<&'static Operator> {
        match config.operator(self.callee) {
            Some(operator) => vec![operator],
            None => operators(config, &format!("{}.", self.callee)),
        }
    }

    /// The index of the parameter that the cursor is at, if there is one.
    fn parameter(&self, operator: &Operator) -> Option<usize> {
        let (schema, index) = (&operator.schema, self.arguments.len() - 1);
        let is_free = |name: &str| {
            !self
                .arguments
                .iter()
                .any(|&argument| keyword(argument) == Some(name))
        };
        match keyword(self.arguments[index]) {
            Some(name) => schema.position(name),
            None => {
                let positional = self.arguments[..index]
                    .iter()
                    .filter(|argument| keyword(argument).is_none())
                    .count();
                (positional..schema.parameters.len())
                    .find(|&index| is_free(schema.parameters[index].name))
            }
        }
    }
}

pub(super) fn keyword(argument: &str) -> Option<&str> {
    let (word, rest) = argument.split_at(run_around(argument, 0, is_word).end);
    is_assignment(rest.trim_start()).then_some(word)
}

/// The operators that a graph can call whose names begin with `prefix`, the user's own included.
pub(super) fn operators(config: &Config, prefix: &str) -> Vec<&'static Operator> {
    let declared = config
        .declared()
        .filter(|operator| operator.name.starts_with(prefix));
    let mut found: Vec<&Operator> = declared
        .chain(Operator::names(prefix).filter_map(Operator::find))
        .collect();
    found.retain(|operator| !operator.has_tag("script_only"));
    found.arrange_by(|operator| operator.name);
    found.dedup_by_key(|operator| operator.name);
    found
}

pub(in crate::lsp) fn help(
    analysis: &Analysis<'_>,
    client: &Client,
    at: lsp::TextDocumentPositionParams,
) -> Answer<Option<lsp::SignatureHelp>> {
    let Some(call) = OpenCall::at(analysis, analysis.offset(at.position)) else {
        return Ok(None);
    };
    let overloads = call.overloads(analysis.config);
    let active = overloads
        .iter()
        .position(|operator| call.parameter(operator).is_some())
        .unwrap_or(0);
    let signatures: Vec<_> = overloads
        .iter()
        .map(|operator| signature(operator, call.parameter(operator), client))
        .collect();
    let active_parameter = signatures
        .get(active)
        .map(|signature| signature.active_parameter);
    Ok(active_parameter.map(|active_parameter| lsp::SignatureHelp {
        signatures,
        active_signature: Some(active as u32),
        active_parameter,
    }))
}

fn signature(
    operator: &Operator,
    active: Option<usize>,
    client: &Client,
) -> lsp::SignatureInformation {
    let text = operator.schema.text;
    let parameter = |text: &str| lsp::ParameterInformation {
        label: lsp::ParameterInformationLabel::String(text.into()),
        documentation: None,
    };
    let active = active.map(|index| lsp::ActiveParameter::Int(index as u32));
    let active = active.or(client
        .takes_no_parameter
        .then_some(lsp::ActiveParameter::Null));
    lsp::SignatureInformation {
        label: format!("{}{text}", operator.name),
        documentation: None,
        // Without a valid index, an older client marks the first parameter. So it is given none to mark.
        parameters: active.map(|_| parameters(text).into_iter().map(parameter).collect()),
        active_parameter: active,
    }
}

/// Each parameter as a schema writes it.
fn parameters(schema: &str) -> Vec<&str> {
    let (mut parameters, mut depth, mut start) = (Vec::new(), 0, 1);
    for (token, range) in tokens(schema, 0..schema.len()) {
        depth += i32::from(token == Token::Open) - i32::from(token == Token::Close);
        if (token, depth) == (Token::Comma, 1) || depth == 0 {
            parameters.push(schema[std::mem::replace(&mut start, range.end)..range.start].trim());
        }
        if depth == 0 {
            break;
        }
    }
    parameters.retain(|parameter| !matches!(*parameter, "" | "*" | "..."));
    parameters
}
