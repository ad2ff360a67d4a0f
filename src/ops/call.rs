//! One call of an operator, as its rule sees it.

use std::cell::RefCell;

use super::bind::{self, Bound};
use super::derive::counterpart;
use super::number::Number;
use super::operand::{Given, Tensor};
use super::read::{List, Raw, Read};
use super::registry::Rule;
use super::require::converted_numbers;
use super::variants::{Variant, Variants};
use super::{Operator, Outcome, Parameter, Stop};
use crate::base::diag::{Code, Diagnostic};
use crate::ir::meta::{Dims, Value};
use crate::ir::sym::{Condition, Dim};
use crate::ir::{Arg, Graph, Node, NodeId};

/// What a call may ask of the graph around it.
#[derive(Clone, Copy)]
pub(crate) struct Context<'a> {
    pub(crate) graph: &'a Graph,
    pub(crate) values: &'a dyn Values,
    /// Makes a symbol for a size that depends on data.
    pub(crate) fresh_size: &'a dyn Fn() -> Dim,
    pub(crate) notes: &'a RefCell<CallNotes>,
    /// A call that would have more results than this has unknown ones.
    pub(crate) most_results: usize,
}

/// The values of a graph's nodes.
pub(crate) trait Values {
    fn value(&self, node: NodeId) -> &Value;
}

/// What a rule has to say besides its result.
#[derive(Debug, Default)]
pub(crate) struct CallNotes {
    pub(crate) warnings: Vec<Diagnostic>,
    /// What holds from here on, or else the call would have raised.
    pub(crate) facts: Vec<Condition>,
    /// For each rule that has run and whose result has several valid types, those types.
    pub(crate) variants: Vec<Variants>,
    /// Whether the rule has looked at more of the graph than the call and the types of its operands.
    pub(crate) reads_graph: bool,
    /// Those of the rule that is running.
    pub(super) offered: Vec<Variant>,
}

impl<'a> Context<'a> {
    pub(crate) fn value(&self, node: NodeId) -> &'a Value {
        self.values.value(node)
    }
}

/// A node whose arguments fit its operator's schema.
pub(crate) struct Call<'a> {
    pub(super) operator: &'static Operator,
    node: &'a Node,
    bound: Bound<'a>,
    pub(super) context: Context<'a>,
    /// Within a `_foreach_` call: which item of each list is the argument.
    item: Option<usize>,
}

impl<'a> Call<'a> {
    pub(crate) fn bind(
        operator: &'static Operator,
        node: &'a Node,
        context: Context<'a>,
    ) -> Result<Call<'a>, Diagnostic> {
        let call = |operator| {
            Ok(Call {
                operator,
                node,
                bound: bind::bind(operator, node, &context)?,
                context,
                item: None,
            })
        };
        call(operator).or_else(|finding| {
            operator
                .signatures()
                .skip(1)
                .find_map(|earlier| call(earlier).ok())
                .ok_or(finding)
        })
    }

    /// The operator that was bound, or the earlier signature of it that the arguments fit.
    pub(crate) fn operator(&self) -> &'static Operator {
        self.operator
    }

    /// For each parameter, the argument that was written for it.
    pub(crate) fn arguments(&self) -> impl Iterator<Item = (&'static Parameter, Option<&'a Arg>)> {
        self.operator
            .schema
            .parameters
            .iter()
            .zip(self.bound.iter().copied())
    }

    /// Applies the operator's rule.
    pub(crate) fn result(&self) -> Outcome<Value> {
        match self.operator.rule().ok_or(Stop::Unknown)? {
            Rule::Written(function) => {
                let result = function(self);
                self.close_variants(result.as_ref().ok());
                if let Ok(Value::Tensor(result)) = &result {
                    converted_numbers(self, result)?;
                }
                result
            }
            Rule::Derived(form, base) => form.apply(self, base),
            Rule::Declared(declaration) => declaration.apply(self),
        }
    }

    /// The same arguments as a call of a related overload.
    pub(super) fn as_call_of(&self, other: &'static Operator, item: Option<usize>) -> Call<'a> {
        let sources = (0..other.schema.parameters.len())
            .map(|index| counterpart(self.operator, other, index));
        let bound = sources
            .map(|source| {
                self.bound[source?].or(self.operator.schema.parameters[source?].default.as_ref())
            })
            .collect();
        Call {
            operator: other,
            node: self.node,
            bound,
            context: self.context,
            item: item.or(self.item),
        }
    }

    fn raw(&self, index: usize) -> Option<Given<'a, Raw<'a>>> {
        let parameter = &self.operator.schema.parameters[index];
        let arg = self.bound[index].or(parameter.default.as_ref())?;
        let raw = self.context.raw(arg, parameter, self.node.target_span);
        Some(
            self.item
                .filter(|_| parameter.ty.list.is_none())
                .map_or(raw, |index| raw.item(index, &self.context)),
        )
    }

    /// The argument for the parameter at `index`, or its default.
    pub(super) fn at<T: Read<'a>>(&self, index: usize) -> Outcome<T> {
        T::read(self.raw(index).ok_or(Stop::Unknown)?, &self.context)
    }

    /// The argument for a parameter, or its default.
    pub(super) fn get<T: Read<'a>>(&self, name: &str) -> Outcome<Given<'a, T>> {
        let index = self.operator.schema.position(name);
        debug_assert!(
            index.is_some(),
            "{} has no parameter `{name}`",
            self.operator.name
        );
        self.at(index.ok_or(Stop::Unknown)?)
    }

    /// `None` if the argument is `None`, or if this overload has no such parameter.
    pub(super) fn optional<T: Read<'a>>(&self, name: &str) -> Outcome<Option<Given<'a, T>>> {
        self.operator
            .schema
            .position(name)
            .map_or(Ok(None), |index| self.at(index))
    }

    /// The value of [`Call::optional`], for an argument that is never blamed.
    pub(super) fn option<T: Read<'a>>(&self, name: &str) -> Outcome<Option<T>> {
        Ok(self.optional(name)?.map(|given| given.value))
    }

    pub(super) fn tensor(&self, name: &str) -> Outcome<Tensor<'a>> {
        self.get(name)
    }

    pub(super) fn tensors(&self, name: &str) -> Outcome<Given<'a, List<Tensor<'a>>>> {
        self.get(name)
    }

    /// An integer that the rule must know, such as a `dim`.
    pub(super) fn int(&self, name: &str) -> Outcome<Given<'a, i64>> {
        self.get(name)
    }

    pub(super) fn ints(&self, name: &str) -> Outcome<Given<'a, List<i64>>> {
        self.get(name)
    }

    /// An integer that may be symbolic or unknown.
    pub(super) fn size(&self, name: &str) -> Outcome<Given<'a, Dim>> {
        self.get(name)
    }

    pub(super) fn sizes(&self, name: &str) -> Outcome<Given<'a, Dims>> {
        self.get(name)
    }

    /// Sizes for a new tensor, so none may be negative.
    pub(super) fn shape(&self, name: &str) -> Outcome<Given<'a, Dims>> {
        self.sizes(name)?.each_at_least(0)
    }

    pub(super) fn number(&self, name: &str) -> Outcome<Given<'a, Number>> {
        self.get(name)
    }

    pub(super) fn is_made_by(&self, operand: &Tensor<'_>, overload: &str) -> bool {
        self.context.notes.borrow_mut().reads_graph = true;
        operand
            .site
            .source
            .is_some_and(|(node, _)| node.target.overload() == Some(overload))
    }

    pub(super) fn is_keyword(&self, name: &str) -> bool {
        self.node.keywords().any(|(keyword, _)| keyword == name)
    }

    /// False if this overload has no such parameter.
    pub(super) fn flag(&self, name: &str) -> Outcome<bool> {
        Ok(self.option(name)?.unwrap_or(false))
    }

    /// Which of `length` gradients are asked for.
    pub(super) fn mask(&self, name: &str, length: usize) -> Outcome<List<bool>> {
        let mask = self.get::<List<bool>>(name)?;
        if mask.len() != length {
            return mask.invalid(
                format_args!("have {length} items"),
                format_args!("a list of {}", mask.len()),
            );
        }
        Ok(mask.value)
    }

    /// A size that only the data can tell, such as how many elements of a mask are true.
    pub(super) fn data_dependent_size(&self) -> Dim {
        (self.context.fresh_size)()
    }

    pub(super) fn most_results(&self) -> usize {
        self.context.most_results
    }

    pub(super) fn warn(&self, warning: Diagnostic) {
        self.context.notes.borrow_mut().warnings.push(warning);
    }

    pub(super) fn establish(&self, fact: Condition) {
        self.context.notes.borrow_mut().facts.push(fact);
    }

    /// A finding about the call as a whole.
    pub(super) fn reject<T>(&self, code: Code, message: String, label: &str) -> Outcome<T> {
        Err(Diagnostic::new(code, message)
            .label(self.node.target_span, label)
            .into())
    }
}
