//! Applies a builder to an overload.
//!
//! Each parameter takes the binding of its name, in the call under test and in set-up calls alike, and the schema's
//! candidates fill the rest. A binding is worked out only when it is needed, so one builder serves a whole family.

use rustc_hash::{FxHashMap, FxHashSet};

use super::objection::Objection;
use super::search;
use super::syntax::{Arguments, Expression};
use crate::config::Config;
use crate::features::spec::case::draft::{Draft, DraftCall, Input, Operand};
use crate::features::spec::select::plain;
use crate::ops::Operator;

pub(super) struct Application<'a> {
    builder: &'a Arguments,
    operator: &'static Operator,
    config: &'a Config,
    draft: Draft,
    /// `None` while the binding is being worked out.
    bound: FxHashMap<&'a str, Option<Operand>>,
    /// Whether the bindings of plain values apply. Without them, only set-up calls do.
    with_values: bool,
}

type Built<T> = Result<T, Objection>;

impl<'a> Application<'a> {
    pub(super) fn new(
        builder: &'a Arguments,
        operator: &'static Operator,
        draft: Draft,
        config: &'a Config,
    ) -> Self {
        Application {
            builder,
            operator,
            config,
            draft,
            bound: FxHashMap::default(),
            with_values: true,
        }
    }

    /// The draft, and the bindings that went into it.
    pub(super) fn build(mut self) -> Built<(Draft, FxHashSet<&'a str>)> {
        self.call(
            self.operator,
            &Arguments {
                positional: self.builder.positional.clone(),
                named: Vec::new(),
            },
        )?;
        Ok((self.draft, self.bound.into_keys().collect()))
    }

    /// Keeps the draft's own call, but takes each tensor of saved state from the builder's set-up.
    /// `None` if the call has no such tensor.
    pub(super) fn restore_state(mut self) -> Option<Built<Draft>> {
        let mut call = self.draft.steps.pop()?;
        let (mut saved, parameters) = (Vec::new(), &call.operator.schema.parameters);
        for (index, (parameter, operand)) in parameters.iter().zip(&call.args).enumerate() {
            match operand {
                Some(Operand::Input(_)) if self.is_set_up(parameter.name) => saved.push(index),
                Some(operand) => _ = self.bound.insert(parameter.name, Some(operand.clone())),
                None => {}
            }
        }
        self.with_values = false;
        let mut restore = |&index: &usize| {
            self.name(parameters[index].name)
                .map(|state| call.args[index] = state)
        };
        let restored = (!saved.is_empty()).then(|| saved.iter().try_for_each(&mut restore))?;
        self.draft.steps.push(call);
        Some(restored.map(|()| self.draft))
    }

    fn is_set_up(&self, name: &str) -> bool {
        // A binding may name itself, so the chain is cut where it must have come round.
        let chain = std::iter::successors(self.builder.get(name), |expression| match expression {
            Expression::Name(name) => self.builder.get(name),
            Expression::Item(whole, _) => Some(whole),
            _ => None,
        });
        matches!(chain.take(2 * self.builder.named.len()).last(), Some(Expression::Call(name, _)) if name != "like")
    }

    fn name(&mut self, name: &str) -> Built<Option<Operand>> {
        if let Some(known) = self.bound.get(name) {
            return known
                .clone()
                .map(Some)
                .ok_or_else(|| Objection::Circular(name.into()));
        }
        let binding = self.builder.named.iter().find(|(own, _)| own == name);
        let applies = |expression| {
            self.with_values || self.is_set_up(name) || matches!(expression, &Expression::Name(_))
        };
        let Some((name, expression)) = binding.filter(|(_, expression)| applies(expression)) else {
            return Ok(None);
        };
        self.bound.insert(name, None);
        let operand = self.evaluate(expression)?;
        self.bound.insert(name, Some(operand.clone()));
        Ok(Some(operand))
    }

    fn evaluate(&mut self, expression: &Expression) -> Built<Operand> {
        Ok(match expression {
            Expression::Literal(literal) => literal.clone(),
            Expression::Tensor {
                input,
                on_cpu: true,
            } => self.draft.add(input.clone()),
            Expression::Tensor { input, .. } => self.draft.add(Input {
                device: self.draft.device,
                ..input.clone()
            }),
            Expression::List(items) => {
                let items: Vec<Operand> = items
                    .iter()
                    .map(|item| self.evaluate(item))
                    .collect::<Built<_>>()?;
                if items.iter().any(|item| matches!(item, Operand::List(_))) {
                    return Err(Objection::NestedList);
                }
                Operand::List(items)
            }
            Expression::Name(name) if name == "device" => Operand::literal(self.draft.device),
            Expression::Name(name) => self
                .name(name)?
                .ok_or_else(|| Objection::Unbound(name.clone()))?,
            Expression::Item(whole, item) => match self.evaluate(whole)? {
                Operand::Result(step, None) => Operand::Result(step, Some(*item)),
                _ => return Err(Objection::NoItems),
            },
            Expression::Call(name, given) if name == "like" => self.like(given)?,
            Expression::Call(name, given) => self.call(self.callee(name)?, given)?,
        })
    }

    /// A new input with the type of a tensor, or of a call's first result.
    fn like(&mut self, given: &Arguments) -> Built<Operand> {
        let [model] = &given.positional[..] else {
            return Err(Objection::LikeWhat);
        };
        let model = self.evaluate(model)?;
        let results = self.draft.check(self.config)?.results;
        let input = self
            .draft
            .tensor(&model, &results)
            .and_then(|tensor| Input::of(&tensor, self.draft.device));
        let input = input.ok_or(Objection::LikeUnknown)?;
        Ok(self.draft.add(input.reshaped(&input.shape)))
    }

    fn callee(&self, name: &str) -> Built<&'static Operator> {
        let candidates = match self.operator.name.split_once("_backward") {
            Some((stem, rest)) if name == "forward" => {
                let overload = rest.rsplit('.').next().unwrap_or_default();
                vec![
                    format!("{stem}_forward.{overload}"),
                    format!("{stem}.{overload}"),
                    format!("{stem}.default"),
                ]
            }
            None if name == "forward" => {
                return Err(Objection::NoBackward);
            }
            _ => {
                let name = plain(name);
                vec![
                    format!("aten.{name}.default"),
                    format!("aten.{name}"),
                    format!("{name}.default"),
                    name,
                ]
            }
        };
        let found = candidates
            .iter()
            .find_map(|name| self.config.operator(name));
        found.ok_or_else(|| Objection::NoOverload(name.into()))
    }

    fn call(&mut self, operator: &'static Operator, given: &Arguments) -> Built<Operand> {
        let parameters = &operator.schema.parameters;
        if given.positional.len() > parameters.len() {
            return Err(Objection::TooManyArguments {
                overload: operator.name,
                parameters: parameters.len(),
            });
        }
        if let Some((name, _)) = given
            .named
            .iter()
            .find(|(name, _)| operator.schema.position(name).is_none())
        {
            return Err(Objection::no_parameter(name, &[operator]));
        }
        let mut step = DraftCall::new(operator);
        for (index, parameter) in parameters.iter().enumerate() {
            step.args[index] = match given.positional.get(index).or(given.get(parameter.name)) {
                Some(expression) => Some(self.evaluate(expression)?),
                None => self.name(parameter.name)?,
            };
        }
        self.draft = search::complete(&self.draft, step, self.config)?;
        Ok(Operand::Result(self.draft.steps.len() - 1, None))
    }
}
