//! Higher-order operators: calls whose arguments are subgraphs or other operators.
//!
//! A subgraph is inferred once, at its first call. Its own annotations give its inputs' types, and
//! each caller's operands are held against them; where it has none, the first caller supplies them.

mod attention;
mod control_flow;
mod subgraph;
mod wrapped;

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

type Rule = fn(&Invocation<'_>) -> Outcome<Value>;

const RULES: &[(&str, Rule)] = &[
    ("associative_scan", control_flow::associative_scan),
    ("auto_functionalized", wrapped::auto_functionalized),
    ("auto_functionalized_v2", wrapped::auto_functionalized_v2),
    ("autograd_function_apply", autograd_function),
    ("cond", control_flow::cond),
    ("flex_attention", attention::forward),
    ("flex_attention_backward", attention::backward),
    ("hints_wrapper", |call| call.invoke(call.arg(0)?, &call.items(1)?)),
    ("invoke_quant", |call| call.wrap(0)),
    ("invoke_subgraph", |call| call.invoke(call.arg(0)?, &call.operands_from(2))),
    ("map_impl", control_flow::map),
    ("run_and_save_rng_state", |call| Ok(Value::tuple([Value::Unknown, wrapped::call_at(call, 0)?]))),
    ("run_with_rng_state", |call| wrapped::call_at(call, 1)),
    ("scan", control_flow::scan),
    ("tag_activation_checkpoint", |call| call.wrap(0)),
    ("while_loop", control_flow::while_loop),
    ("with_effects", wrapped::with_effects),
    ("wrap", |call| call.wrap(0)),
    ("wrap_activation_checkpoint", |call| call.wrap(0)),
    ("wrap_with_autocast", with_autocast),
    ("wrap_with_set_grad_enabled", |call| call.wrap(1)),
];

/// The operators that have a rule here, without their namespace, `higher_order`.
pub(crate) fn names() -> impl Iterator<Item = &'static str> {
    RULES.iter().map(|&(name, _)| name)
}

/// The node's value. `None` if there is no rule for it.
pub(super) fn evaluate(call: &Invocation<'_>) -> Option<Outcome<Value>> {
    if let Target::Module(path) = &call.node.target {
        return call.submodule(path);
    }
    let name = call.node.target.overload()?.strip_prefix("higher_order.")?;
    RULES.iter().find(|rule| rule.0 == name).map(|(_, rule)| rule(call))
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
        Ok(self.arg(index)?.items().ok_or(Stop::Unknown)?.iter().map(|item| self.operand(item)).collect())
    }

    /// The arguments from `index` on. Older versions of PyTorch pass them as one tuple.
    fn operands_from(&self, index: usize) -> Vec<Operand<'a>> {
        let rest = self.node.args.get(index..).unwrap_or_default();
        let rest = if let [only] = rest { only.items().unwrap_or(rest) } else { rest };
        rest.iter().map(|arg| self.operand(arg)).collect()
    }

    /// Calls the subgraph at `index` on the arguments after it. Keywords may be operands too.
    fn wrap(&self, index: usize) -> Outcome<Value> {
        let (body, operands) = (self.arg(index)?, self.operands_from(index + 1));
        if !self.node.keywords.is_empty() && self.arity(body)? != operands.len() {
            return Err(Stop::Unknown);
        }
        self.invoke(body, &operands)
    }
}

fn with_autocast(call: &Invocation<'_>) -> Outcome<Value> {
    let mut setting = call.setting.clone();
    setting.autocast.enter(&call.node.args);
    Invocation { setting: &setting, ..*call }.wrap(4)
}

/// The forward returns its results, and then what it saves for the backward.
fn autograd_function(call: &Invocation<'_>) -> Outcome<Value> {
    let (forward, operands) = (call.arg(0)?, call.operands_from(2));
    // Older versions also pass a context.
    if call.arity(forward)? != operands.len() {
        return Err(Stop::Unknown);
    }
    match call.invoke(forward, &operands)? {
        Value::Tuple(parts) if parts.len() == 2 => Ok(parts[0].clone()),
        _ => Err(Stop::Unknown),
    }
}
