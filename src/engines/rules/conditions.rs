//! Holds a match to its rule's annotations and `assert`s, and runs the replacement on it.

use super::Rule;
use super::compare::{integer, is_instance};
use super::evaluate::{Evaluated, Evaluator};
use super::matcher::Attempt;
use super::obstacle::{Cause, Obstacle};
use crate::base::diag::Span;
use crate::config::Config;
use crate::infer::{Inference, Typed};
use crate::ir::meta::Value;
use crate::ir::sym::Dim;
use crate::ir::{Annotation, Arg, NodeId, OrderedMap};
use crate::syntax::rules::tree::Statement;

/// What a match gives the names of a rule, in terms of the matched graph.
#[derive(Clone, Debug, Default)]
pub(crate) struct Bindings {
    /// In the order of the pattern's parameters.
    pub(crate) parameters: Vec<Option<Arg>>,
    /// The sizes that annotations name.
    sizes: OrderedMap<&'static str, Size>,
}

#[derive(Clone, Debug)]
struct Size {
    value: Dim,
    /// The integer itself, or a tensor and its axis.
    source: (Arg, Option<usize>),
}

impl Bindings {
    /// Takes in the sizes that `annotation` names first.
    fn learn(&mut self, annotation: &Annotation, arg: &Arg, values: &Inference) {
        let tensor = arg.as_node().and_then(|id| values.value(id).as_tensor());
        let pairs: Vec<(Dim, Dim, Option<usize>)> = match (annotation.claim(), tensor) {
            (Value::Tensor(wanted), Some(found)) => {
                let sizes = wanted.shape.iter().zip(&found.shape).enumerate();
                sizes
                    .map(|(axis, (&wanted, &found))| (wanted, found, Some(axis)))
                    .collect()
            }
            (&Value::Int(wanted), _) => {
                Vec::from_iter(integer(arg, values).map(|found| (wanted, found, None)))
            }
            _ => Vec::new(),
        };
        for (wanted, value, axis) in pairs {
            if let Some(name) = wanted.as_symbol() {
                let source = (arg.clone(), axis);
                self.sizes.entry(name).or_insert(Size { value, source });
            }
        }
    }

    fn fits(&self, annotation: &Annotation, arg: &Arg, values: &Inference) -> bool {
        let same = |wanted: &Dim, found: &Dim| {
            let meant = wanted.substitute(&|name| self.sizes.get(name).map(|size| size.value));
            !wanted.is_known() || meant.equals(*found).is_yes()
        };
        let all_same = |wanted: &[Dim], found: &[Dim]| {
            wanted.len() == found.len() && wanted.iter().zip(found).all(|(a, b)| same(a, b))
        };
        let found = arg.as_node().map(|id| values.value(id));
        match (annotation.claim(), found) {
            (Value::Tensor(wanted), Some(Value::Tensor(found))) => {
                let is_laid_out =
                    |strides| found.strides().is_some_and(|own| all_same(strides, own));
                let is_on = |device: crate::ir::meta::Device| {
                    let own = found.device.map(|own| own.to_string());
                    found.device == Some(device)
                        || own.is_some_and(|own| own.starts_with(&format!("{device}:")))
                };
                wanted.dtype == found.dtype
                    && all_same(&wanted.shape, &found.shape)
                    && wanted.strides().is_none_or(is_laid_out)
                    && wanted.device.is_none_or(is_on)
            }
            (Value::Int(wanted), _) => {
                integer(arg, values).is_some_and(|found| same(wanted, &found))
            }
            (Value::Unknown, _) => {
                is_instance(arg, annotation.text(), values).is_some_and(|answer| answer.is_yes())
            }
            (wanted, found) => Some(wanted) == found,
        }
    }
}

impl Rule {
    /// The bindings of an attempt whose calls fit, if its conditions hold too.
    pub(super) fn admit<'a>(
        &self,
        attempt: &Attempt<'a>,
        typed: Typed<'a>,
    ) -> Result<Bindings, Obstacle<'a>> {
        let (pattern, values) = (&self.pattern, typed.inference);
        let root = attempt.calls[pattern.root.index()].expect("an attempt starts at the root");
        let parameters = &attempt.parameters[..self.class.pattern.parameters.len()];
        let mut bindings = Bindings {
            parameters: parameters.iter().map(|arg| arg.cloned()).collect(),
            sizes: OrderedMap::default(),
        };
        let matched = |id: NodeId| {
            attempt.parameters[id.index()]
                .cloned()
                .or(attempt.calls[id.index()].map(Arg::from))
        };
        let annotated = pattern
            .annotated
            .iter()
            .filter_map(|(variable, id)| Some((variable.annotation.as_ref()?, matched(*id)?)));
        let annotated = Vec::from_iter(annotated);
        for ((annotation, _), arg) in &annotated {
            bindings.learn(annotation, arg, values);
        }
        if let Some((&(_, span), arg)) = annotated
            .into_iter()
            .find(|((annotation, _), arg)| !bindings.fits(annotation, arg, values))
        {
            return Err(Obstacle {
                node: root,
                span,
                cause: Cause::Annotation(arg),
            });
        }
        let statements = &self.class.pattern.statements;
        if !attempt.deferred.is_empty()
            || statements
                .iter()
                .any(|line| matches!(line, Statement::Assert(_)))
        {
            let halted = |halt| Obstacle {
                node: root,
                span: Span::NONE,
                cause: Cause::Condition(halt),
            };
            self.run_pattern(attempt, &bindings, typed)
                .map_err(halted)?
                .map_or(Ok(()), Err)?;
        }
        Ok(bindings)
    }

    /// Runs the pattern's lines. Gives the first argument that lacks the value of its expression.
    fn run_pattern<'a>(
        &self,
        attempt: &Attempt<'a>,
        bindings: &Bindings,
        typed: Typed<'a>,
    ) -> Evaluated<Option<Obstacle<'a>>> {
        let (pattern, function) = (&self.pattern, &self.class.pattern);
        let mut evaluator = self.evaluator(bindings, typed, &Config::default())?;
        for (part, node) in pattern.parts.iter().zip(&attempt.calls) {
            if let Some((part, node)) = part.as_ref().zip(*node) {
                let span = part.expression.span;
                let value = evaluator.sketch.import(typed, &node.into(), span);
                evaluator.matched.insert(span, value);
            }
        }
        for number in 0..=function.statements.len() {
            for goal in &attempt.deferred {
                let part = goal.wanted.as_node().and_then(|id| pattern.part(id));
                let Some(part) = part.filter(|part| part.statement == number) else {
                    continue;
                };
                let wanted = evaluator.evaluate(&part.expression);
                let found = evaluator.sketch.import(typed, goal.found, Span::NONE);
                if !goal.reading.equal(&wanted?, &found, evaluator.values()) {
                    return Ok(Some(goal.obstacle()));
                }
            }
            if let Some(statement) = function.statements.get(number) {
                evaluator.execute(statement)?;
            }
        }
        Ok(None)
    }

    pub(super) fn evaluator(
        &self,
        bindings: &Bindings,
        typed: Typed<'_>,
        config: &Config,
    ) -> Evaluated<Evaluator<'_>> {
        let mut evaluator = Evaluator::new(&self.helpers, config);
        for (&name, size) in &bindings.sizes {
            let (source, span) = (
                evaluator.sketch.import(typed, &size.source.0, Span::NONE),
                Span::NONE,
            );
            let value = match size.source.1 {
                Some(axis) => evaluator.size(&source, axis, span)?.into(),
                None => source,
            };
            evaluator.locals.insert(name.into(), value);
        }
        for (parameter, arg) in self
            .class
            .pattern
            .parameters
            .iter()
            .zip(&bindings.parameters)
        {
            if let Some(arg) = arg {
                let value = evaluator.sketch.import(typed, arg, parameter.span);
                evaluator.locals.insert(parameter.name.clone(), value);
            }
        }
        Ok(evaluator)
    }
}
