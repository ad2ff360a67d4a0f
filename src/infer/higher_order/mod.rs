//! Higher-order operators: calls whose arguments are subgraphs or other operators.
//!
//! A subgraph is inferred once, at its first call. Its own annotations give its inputs' types, and
//! each caller's operands are held against them; where it has none, the first caller supplies them.

mod attention;
mod control_flow;
mod signature;
mod subgraph;
mod wrapped;

pub(super) use self::wrapped::on_whole_bases;

pub(crate) use signature::{Calls, HigherOrder};
pub(super) use subgraph::Subgraphs;

use super::Setting;
use crate::ir::meta::Value;
use crate::ir::{Arg, Node, Target};
use crate::ops::{Context, Outcome, Stop};

/// One call of a higher-order operator.
pub(super) struct Invocation<'a> {
    pub(super) node: &'a Node,
    pub(super) context: Context<'a>,
    pub(super) setting: &'a Setting,
    pub(super) subgraphs: &'a Subgraphs,
}

/// The operators that have a rule here, without their namespace, `higher_order`.
pub(crate) fn names() -> impl Iterator<Item = &'static str> {
    HigherOrder::ALL.iter().map(|operator| operator.name())
}

/// The node's value. `None` if there is no rule for it.
pub(super) fn evaluate(call: &Invocation<'_>) -> Option<Outcome<Value>> {
    if let Target::Module(path) = &call.node.target {
        return call.submodule(path);
    }
    let operator = HigherOrder::of(&call.node.target)?;
    Some(match (operator, operator.calls()) {
        (HigherOrder::AutogradFunctionApply, Calls::Once { body, operands }) => {
            autograd_function(call, body, operands)
        }
        (HigherOrder::WrapWithAutocast, Calls::Once { body, operands }) => {
            with_autocast(call, body, operands)
        }
        (HigherOrder::HintsWrapper, Calls::Once { body, operands }) => call
            .items(operands)
            .and_then(|operands| call.invoke(call.arg(body)?, &operands)),
        (_, Calls::Once { body, operands }) => call.once(body, operands),
        (
            _,
            Calls::Branch {
                predicate,
                branches,
                operands,
            },
        ) => control_flow::cond(call, predicate, branches, operands),
        (
            _,
            Calls::While {
                condition,
                body,
                carried,
                extra,
            },
        ) => {
            let last = control_flow::while_loop(call, condition, body, carried, extra);
            let stacks = operator == HigherOrder::WhileLoopStackOutput;
            if stacks {
                last.and_then(|last| control_flow::of_every_round(call, &last))
            } else {
                last
            }
        }
        (
            HigherOrder::AssociativeScan,
            Calls::EachSlice {
                body,
                sequences,
                extra,
                ..
            },
        ) => control_flow::associative_scan(call, body, sequences, extra),
        (
            _,
            Calls::EachSlice {
                body,
                carried,
                sequences,
                extra,
            },
        ) => control_flow::scan(call, body, carried, sequences, extra),
        (_, Calls::Operator { .. }) => wrapped::evaluate(call, operator),
        (HigherOrder::FlexAttentionBackward, Calls::Attention) => attention::backward(call),
        (_, Calls::Attention) => attention::forward(call),
    })
}

/// A value that is handed to a subgraph, with the argument that it comes from.
type Operand<'a> = (&'a Arg, Value);

impl<'a> Invocation<'a> {
    /// These operators have no schema, and their arguments change between versions, so one that is
    /// missing proves nothing.
    fn arg(&self, index: usize) -> Outcome<&'a Arg> {
        self.node.args.get(index).ok_or(Stop::Unknown)
    }

    fn operand(&self, arg: &'a Arg) -> Operand<'a> {
        (arg, arg.value(&|id| self.context.value(id).clone()))
    }

    /// The items of the list or tuple at `index`.
    fn items(&self, index: usize) -> Outcome<Vec<Operand<'a>>> {
        Ok(self
            .arg(index)?
            .items()
            .ok_or(Stop::Unknown)?
            .iter()
            .map(|item| self.operand(item))
            .collect())
    }

    /// The arguments from `index` on. Older versions of PyTorch pass them as one tuple.
    fn operands_from(&self, index: usize) -> Vec<Operand<'a>> {
        let rest = self.node.args.get(index..).unwrap_or_default();
        let rest = if let [only] = rest {
            only.items().unwrap_or(rest)
        } else {
            rest
        };
        rest.iter().map(|arg| self.operand(arg)).collect()
    }

    /// Calls the subgraph at `body` on the arguments from `operands` on. Keywords may be operands too.
    fn once(&self, body: usize, operands: usize) -> Outcome<Value> {
        let (body, operands) = (self.arg(body)?, self.operands_from(operands));
        if !self.node.keywords.is_empty() && self.arity(body)? != operands.len() {
            return Err(Stop::Unknown);
        }
        self.invoke(body, &operands)
    }
}

fn with_autocast(call: &Invocation<'_>, body: usize, operands: usize) -> Outcome<Value> {
    let mut setting = call.setting.clone();
    setting.autocast.enter(&call.node.args);
    Invocation {
        setting: &setting,
        ..*call
    }
    .once(body, operands)
}

/// The forward returns its results, and then what it saves for the backward.
fn autograd_function(call: &Invocation<'_>, forward: usize, operands: usize) -> Outcome<Value> {
    let (forward, operands) = (call.arg(forward)?, call.operands_from(operands));
    // Older versions also pass a context.
    if call.arity(forward)? != operands.len() {
        return Err(Stop::Unknown);
    }
    match call.invoke(forward, &operands)? {
        Value::Tuple(parts) if parts.len() == 2 => Ok(parts[0].clone()),
        _ => Err(Stop::Unknown),
    }
}
