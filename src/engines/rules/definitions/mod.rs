//! What composite operators are made of, as rules whose pattern is one call. Start at [`definition`].
//!
//! - A definition holds over the real numbers, so a cast between floats means nothing in it. It keeps integers exact.
//! - A parameter takes only tensors of floats, unless it is annotated. No operand may be empty.
//! - It may call composite operators, and its own with simpler arguments.
//! - Only a pattern spells out `torch.ops`, which is how the file for an operator is found without parsing the others.
//! - `cases.txt` has the calls on which each is held to the evaluator.

#[cfg(test)]
mod tests;

use std::ops::ControlFlow;
use std::sync::{LazyLock, OnceLock};

use rustc_hash::FxHashMap;

use super::conditions::Bindings;
use super::evaluate::Halt;
use super::matcher::Matcher;
use super::{Instance, Rule, Rules};
use crate::base::diag::Span;
use crate::config::Config;
use crate::infer::typed::site::{each_tensor, results};
use crate::infer::{Inference, Site};
use crate::ir::meta::{DType, TensorType, Value};
use crate::ir::{Arg, ArgKind, Graph, NodeId};
use crate::ops::Operator;

const COMMON: &str = include_str!("common.py");

const FILES: [&str; 11] = [
    include_str!("activations.py"),
    include_str!("arithmetic.py"),
    include_str!("attention.py"),
    include_str!("batch_norm.py"),
    include_str!("indexing.py"),
    include_str!("losses.py"),
    include_str!("norms.py"),
    include_str!("products.py"),
    include_str!("reductions.py"),
    include_str!("softmax.py"),
    include_str!("windows.py"),
];

/// One call as a small typed graph of other ATen calls, none of which has an effect.
#[derive(Debug)]
pub(crate) struct Definition {
    pub(crate) rule: &'static str,
    /// It returns a tuple with a value for each result of the call, or `None` for one that it does not define.
    pub(crate) graph: Graph,
    pub(crate) inference: Inference,
    /// The caller's nodes that the graph's inputs stand for, in order.
    pub(crate) operands: Vec<NodeId>,
}

fn file(number: usize) -> &'static [Rule] {
    static PARSED: [OnceLock<Rules>; FILES.len()] = [const { OnceLock::new() }; FILES.len()];
    let parse =
        || Rules::read(&[COMMON, FILES[number]].concat()).expect("the tests parse each file");
    &PARSED[number].get_or_init(parse).rules
}

fn rule_for(operator: &Operator) -> Option<&'static Rule> {
    static HOMES: LazyLock<FxHashMap<&str, (usize, usize)>> = LazyLock::new(|| {
        let named = |(number, text): (usize, &'static str)| {
            let calls = text.split("torch.ops.").skip(1).enumerate();
            calls.filter_map(move |(place, call)| Some((call.split_once('(')?.0, (number, place))))
        };
        FILES.into_iter().enumerate().flat_map(named).collect()
    });
    HOMES
        .get(operator.name)
        .map(|&(number, place)| &file(number)[place])
}

/// The call in terms of others, if it has no effect and meets its rule's conditions.
pub(crate) fn definition(site: Site<'_>) -> Option<Definition> {
    let operator = site.operator.filter(|_| site.higher_order().is_none())?;
    apply(rule_for(operator)?, site).ok()
}

fn apply(rule: &'static Rule, site: Site<'_>) -> Result<Definition, Halt> {
    let (typed, config, unmet) = (site.typed(), Config::default(), || Halt::Unmet(Span::NONE));
    let matcher = Matcher {
        pattern: &rule.pattern,
        typed,
        written: site.graph,
        tolerance: 0,
    };
    let admitted = matcher.attempts(site.id, |attempt| match rule.admit(&attempt, typed) {
        Ok(bindings) => ControlFlow::Break(bindings),
        Err(_) => ControlFlow::Continue(()),
    })?;
    let bindings = admitted
        .filter(|bindings| is_ordinary(rule, bindings, site))
        .ok_or_else(unmet)?;
    let replacement = rule.class.replacement.as_ref().ok_or_else(unmet)?;
    let instance = rule.instantiate(replacement, &bindings, typed, &config)?;
    let Instance {
        mut graph,
        inference,
        operands,
    } = instance.lowered(&config);
    let (mut returned, wanted) = (results(&graph).to_vec(), result_types(site.value()));
    returned.resize(wanted.len(), ArgKind::None.into());
    let fits = |(own, wanted): (&Arg, &Value)| {
        let own = own.as_node().map(|id| inference.value(id).as_tensor());
        own.is_none_or(|own| {
            own.zip(wanted.as_tensor())
                .is_some_and(|(own, wanted)| is_alike(own, wanted))
        })
    };
    if !returned.iter().zip(wanted).all(fits) {
        return Err(unmet());
    }
    let output = graph.output().ok_or_else(unmet)?;
    graph.node_mut(output).args = [ArgKind::Tuple(returned.into()).into()].into();
    Ok(Definition {
        rule: &rule.class.name,
        graph,
        inference,
        operands,
    })
}

/// The 8-bit floats round too coarsely to stand for real numbers.
fn is_real(dtype: DType) -> bool {
    dtype.is_float() && dtype.item_size() > 1
}

/// The conditions that all definitions share.
fn is_ordinary(rule: &Rule, bindings: &Bindings, site: Site<'_>) -> bool {
    let mut holds = site.effects().is_none();
    for (parameter, arg) in rule
        .class
        .pattern
        .parameters
        .iter()
        .zip(&bindings.parameters)
    {
        let takes = |tensor: &TensorType| {
            let is_whole = !tensor.dtype.is_float() && !tensor.dtype.is_complex();
            let is_taken = is_real(tensor.dtype) || (is_whole && parameter.annotation.is_some());
            is_taken && tensor.is_empty().is_no()
        };
        let mut check =
            |leaf: &Arg| each_tensor(site.value_of(leaf), &mut |tensor| holds &= takes(tensor));
        arg.iter().for_each(|arg| arg.for_each_leaf(&mut check));
    }
    holds
}

fn result_types(value: &Value) -> &[Value] {
    match value {
        Value::Tuple(items) => items,
        only => std::slice::from_ref(only),
    }
}

fn is_alike(ours: &TensorType, theirs: &TensorType) -> bool {
    let mut sizes = ours.shape.iter().zip(&theirs.shape);
    (ours.dtype == theirs.dtype || (is_real(ours.dtype) && is_real(theirs.dtype)))
        && ours.rank() == theirs.rank()
        && sizes.all(|(ours, theirs)| ours.equals(*theirs).is_yes())
}
