//! The functional form of one call of an operator.

use super::flatten::{Flattener, Followed, Held, Unfollowed};
use super::{Kind, StepId, Token};
use crate::infer::typed::{Typed, result_of};
use crate::ir::meta::{Device, TensorType, Value};
use crate::ir::sym::Dim;
use crate::ir::{Arg, ArgKind, Keyword, Node, Target};
use crate::ops::facts::values::Flow;
use crate::ops::{Form, Operator, counterpart};

/// These read a tensor in row-major order. Which of them is valid depends on strides, and `reshape` always is.
pub(crate) const RESHAPES: [&str; 5] = [
    "aten.view.default",
    "aten._unsafe_view.default",
    "aten._reshape_alias.default",
    "aten.reshape.default",
    "aten.view_copy.default",
];

/// These give one number everywhere, and read at most the type of a tensor.
pub(crate) const FILLS: [&str; 6] = [
    "aten.full",
    "aten.full_like",
    "aten.new_full",
    "aten.scalar_tensor",
    "aten.fill",
    "prims.full",
];

pub(crate) const EMPTIES: [&str; 6] = [
    "aten.empty",
    "aten.empty_like",
    "aten.empty_strided",
    "aten.empty_permuted",
    "aten.new_empty",
    "aten.new_empty_strided",
];

const FUNCTIONAL_BATCH_NORM: &str = "aten._native_batch_norm_legit_functional.default";

pub(super) fn named<'h>(
    operator: &Operator,
    arguments: &'h [Held],
    name: &str,
) -> Option<&'h Held> {
    arguments.get(operator.schema.position(name)?)
}

fn is_off(operator: &Operator, arguments: &[Held], name: &str) -> bool {
    let given = named(operator, arguments, name);
    matches!(
        given,
        Some(Held::Literal(Arg {
            kind: ArgKind::Bool(false) | ArgKind::Int(0) | ArgKind::Float(0.0),
            ..
        }))
    )
}

impl Flattener<'_, '_> {
    /// `arguments` has one for each parameter.
    pub(super) fn apply(
        &mut self,
        operator: &'static Operator,
        arguments: Vec<Held>,
        value: Value,
    ) -> Followed<Held> {
        let is_off = |name: &str| is_off(operator, &arguments, name);
        let written = Vec::from_iter(operator.written(is_off));
        let draws = operator.draws(is_off);
        if let Some((Form::ForEach, base)) = operator.form()
            && let Some(items) = self.for_each(operator, base, &arguments, &value)?
        {
            return Ok(items);
        }
        if !written.is_empty() {
            return self.writing(operator, arguments, &written, draws, value);
        }
        if let Some(drawn) = self.drawn(operator, &arguments, &value, draws)? {
            return Ok(drawn);
        }
        if draws || operator.acts_outside() {
            let kind = self.kind_of_call(draws, operator.acts_outside());
            let node = self.node_of(operator, &arguments)?;
            let call = self.step(node, Some(operator), value, kind);
            return Ok(self.results_of(call));
        }
        // In a program, such a call takes its first operand to be contiguous.
        if operator.reads_memory_order() {
            let own = arguments[0]
                .alias()
                .map(|alias| self.program.value(self.memory.first(alias)));
            let is_whole = |ty: &TensorType| ty.is_contiguous().is_yes() && ty.offset.is(0);
            own.and_then(Value::as_tensor)
                .filter(|ty| is_whole(ty))
                .ok_or(Unfollowed)?;
        }
        let call = self.pure(operator, &arguments, value)?;
        let is_check = operator.schema.results.is_empty()
            && operator.packet() != "aten._assert_tensor_metadata";
        self.checks.extend(is_check.then_some(call));
        Ok(self.results_of(call))
    }

    /// A step for a call with no effects, which reads no more than it needs.
    pub(super) fn pure(
        &mut self,
        operator: &'static Operator,
        arguments: &[Held],
        value: Value,
    ) -> Followed<StepId> {
        let plain = value
            .as_tensor()
            .filter(|_| self.program.symbols.is_plain(&value));
        let packet = operator.packet();
        if RESHAPES.contains(&operator.name) {
            let sizes = match plain {
                Some(ty) => self.program.sizes(ty.shape()),
                None => self.read(&arguments[1])?,
            };
            let args = vec![self.read(&arguments[0])?, sizes];
            return self.call("aten.reshape.default", args, value);
        }
        let Some(ty) = plain else {
            return self.as_it_is(operator, arguments, value);
        };
        let given = ["fill_value", "value", "s"]
            .iter()
            .find_map(|name| named(operator, arguments, name));
        match (operator.flow(), given) {
            (Some(Flow::Fills(number)), _) => self.full((number as i64).into(), ty),
            (_, Some(Held::Literal(number))) if FILLS.contains(&packet) => {
                self.full(number.clone(), ty)
            }
            (_, Some(source)) if packet == "aten.fill" => self.conformed(source, ty),
            _ if packet == "aten.copy" => self.conformed(&arguments[1], ty),
            _ if EMPTIES.contains(&packet) => {
                let mut key = Vec::new();
                Token::spell_type(&value, &mut key);
                let count = self.garbage.entry(key).or_default();
                let kind = Kind::Garbage(std::mem::replace(count, *count + 1));
                Ok(self
                    .program
                    .leaf(self.name.clone(), value, kind, Some(self.place.clone())))
            }
            _ => self.as_it_is(operator, arguments, value),
        }
    }

    fn as_it_is(
        &mut self,
        operator: &'static Operator,
        arguments: &[Held],
        value: Value,
    ) -> Followed<StepId> {
        let node = self.node_of(operator, arguments)?;
        Ok(self.step(node, Some(operator), value, Kind::Call))
    }

    fn node_of(&mut self, operator: &'static Operator, arguments: &[Held]) -> Followed<Node> {
        let target = Target::Function(["torch.ops.", operator.name].concat().into());
        let (mut node, mut positional) = (Node::new(self.name.clone(), target, []), Vec::new());
        for (parameter, held) in operator.schema.parameters.iter().zip(arguments) {
            let value = self.read(held)?;
            if !parameter.keyword_only {
                positional.push(value);
            } else if parameter.default.as_ref() != Some(&value) {
                let name_span = value.span;
                node.keywords
                    .insert(parameter.name.into(), Keyword { name_span, value });
            }
        }
        node.args = positional.into();
        Ok(node)
    }

    /// Calls an overload on its first arguments.
    pub(super) fn call(
        &mut self,
        overload: &str,
        args: Vec<Arg>,
        value: Value,
    ) -> Followed<StepId> {
        let operator = Operator::find(overload).ok_or(Unfollowed)?;
        self.as_it_is(
            operator,
            &Vec::from_iter(args.into_iter().map(Held::Literal)),
            value,
        )
    }

    pub(super) fn full(&mut self, number: Arg, ty: &TensorType) -> Followed<StepId> {
        let device: Option<Device> = ty.device;
        let args = vec![
            self.program.sizes(ty.shape()),
            number,
            ty.dtype.into(),
            Arg::NONE,
            device.into(),
        ];
        self.call("aten.full.default", args, ty.clone().into())
    }

    pub(super) fn reshaped(&mut self, step: StepId, shape: &[Dim]) -> Followed<StepId> {
        let ty = self
            .program
            .value(step)
            .as_tensor()
            .ok_or(Unfollowed)?
            .new_contiguous(shape);
        let sizes = self.program.sizes(shape);
        self.call("aten.reshape.default", vec![step.into(), sizes], ty.into())
    }

    /// `source` as it is once copied into a tensor of this type.
    pub(super) fn conformed(&mut self, source: &Held, ty: &TensorType) -> Followed<StepId> {
        let source = self.read(source)?;
        let tensor = |step: StepId| Some((step, self.program.value(step).as_tensor()?.clone()));
        let Some((mut step, own)) = source.as_node().and_then(tensor) else {
            return self.full(source, ty);
        };
        if own.shape() != ty.shape() {
            let kept = &own.shape()[own.rank().saturating_sub(ty.rank())..];
            if kept.len() < own.rank() {
                step = self.reshaped(step, kept)?;
            }
            let (sizes, value) = (
                self.program.sizes(ty.shape()),
                own.new_contiguous(ty.shape()),
            );
            step = self.call(
                "aten.expand.default",
                vec![step.into(), sizes],
                value.into(),
            )?;
        }
        // A step of its own keeps the place of the copy, and the strides of its result.
        self.call(
            "aten._to_copy.default",
            vec![step.into(), ty.dtype.into()],
            ty.clone().into(),
        )
    }

    /// The arguments of `base` for a call of one of its forms. `item` picks from the lists of a `_foreach_` call.
    fn arguments_for(
        own: &Operator,
        base: &Operator,
        arguments: &[Held],
        item: Option<usize>,
    ) -> Option<Vec<Held>> {
        let argument = |(index, parameter): (usize, &crate::ops::Parameter)| {
            let Some(place) = counterpart(own, base, index) else {
                return parameter.default.clone().map(Held::Literal);
            };
            let theirs = &own.schema.parameters[place];
            match item {
                Some(item) if theirs.ty.list.is_some() => {
                    arguments[place].items()?.into_iter().nth(item)
                }
                Some(_) if theirs.name == "scalars" => None,
                _ => Some(arguments[place].clone()),
            }
        };
        base.schema
            .parameters
            .iter()
            .enumerate()
            .map(argument)
            .collect()
    }

    fn for_each(
        &mut self,
        own: &Operator,
        base: &'static Operator,
        arguments: &[Held],
        value: &Value,
    ) -> Followed<Option<Held>> {
        let Some(count) = arguments
            .iter()
            .find_map(Held::items)
            .map(|items| items.len())
        else {
            return Ok(None);
        };
        let calls: Option<Vec<_>> = (0..count)
            .map(|item| Self::arguments_for(own, base, arguments, Some(item)))
            .collect();
        let (Some(calls), mut results) = (calls, Vec::new()) else {
            return Ok(None);
        };
        for (item, arguments) in calls.into_iter().enumerate() {
            let value = match (value, arguments[0].alias()) {
                (Value::Tuple(items), _) if item < items.len() => items[item].clone(),
                (Value::None, Some(alias)) => self.program.value(self.memory.first(alias)).clone(),
                _ => Value::Unknown,
            };
            results.push(self.apply(base, arguments, value)?);
        }
        Ok(Some(Held::Tuple(results)))
    }

    fn writing(
        &mut self,
        operator: &'static Operator,
        arguments: Vec<Held>,
        written: &[usize],
        draws: bool,
        value: Value,
    ) -> Followed<Held> {
        let targets = Vec::from_iter(written.iter().flat_map(|&place| arguments[place].aliases()));
        let returned = || match &operator.schema.results[..] {
            [] => Some(Held::NONE),
            [only] if only.written => Some(arguments[written[0]].clone()),
            _ => None,
        };
        if let ([target], Some(returned)) = (&targets[..], returned())
            && let Some(new) = self.overwritten(operator, &arguments, *target, &value)?
        {
            return self.write(*target, new).map(|()| returned);
        }
        if let Some(result) = self.batch_norm(operator, &arguments, &value)? {
            return Ok(result);
        }
        let results = &operator.schema.results;
        if operator.has_tag("inplace_view")
            || (returned().is_none() && results.iter().any(|it| it.alias.is_some()))
        {
            return Err(Unfollowed);
        }
        let (kind, returned) = (
            self.kind_of_call(draws, operator.acts_outside()),
            returned(),
        );
        let node = self.node_of(operator, &arguments)?;
        let call = self.step(node, Some(operator), value, kind);
        self.note_writes(call, targets)?;
        Ok(returned.unwrap_or_else(|| self.results_of(call)))
    }

    /// What an in-place or `out=` call leaves in its one target, by way of the functional operator.
    fn overwritten(
        &mut self,
        operator: &'static Operator,
        arguments: &[Held],
        target: super::memory::AliasId,
        value: &Value,
    ) -> Followed<Option<StepId>> {
        let own = self
            .program
            .value(self.memory.first(self.memory.latest(target)))
            .clone();
        let Some(ty) = own.as_tensor() else {
            return Ok(None);
        };
        if value
            .as_tensor()
            .is_some_and(|after| after.shape() != ty.shape())
        {
            return Err(Unfollowed);
        }
        if operator.packet() == "aten.copy_" && self.program.symbols.is_plain(&own) {
            return self.conformed(&arguments[1], ty).map(Some);
        }
        // In place, a dropout keeps other elements for the same numbers.
        if operator.packet().ends_with("dropout_")
            && operator.draws(|name| is_off(operator, arguments, name))
            && let Some(new) = self.drawn(operator, arguments, &own, true)?
        {
            return self.read(&new)?.as_node().ok_or(Unfollowed).map(Some);
        }
        let base = match operator.form() {
            Some((Form::InPlace | Form::Out, base)) => Some(base),
            _ => functional_twin(operator),
        };
        let Some((base, arguments)) = base
            .and_then(|base| Some((base, Self::arguments_for(operator, base, arguments, None)?)))
        else {
            return Ok(None);
        };
        let node = self.node_of(base, &arguments)?;
        let typed = Typed::new(&self.program.graph, &self.program.inference);
        let Some(result @ Value::Tensor(_)) = result_of(typed, base, &node, None) else {
            return Ok(None);
        };
        let is_alike = result
            .as_tensor()
            .is_some_and(|it| (it.dtype, it.shape()) == (ty.dtype, ty.shape()));
        let new = self.apply(base, arguments, result)?;
        match new.alias() {
            Some(alias) if is_alike => self.present(alias).map(Some),
            _ if self.program.symbols.is_plain(&own) => self.conformed(&new, ty).map(Some),
            _ => Err(Unfollowed),
        }
    }

    /// A batch norm that updates its statistics, as the operator that returns them.
    fn batch_norm(
        &mut self,
        operator: &Operator,
        arguments: &[Held],
        value: &Value,
    ) -> Followed<Option<Held>> {
        let Some(base) = Operator::find(FUNCTIONAL_BATCH_NORM)
            .filter(|_| operator.packet().contains("batch_norm"))
        else {
            return Ok(None);
        };
        let argument =
            |parameter: &crate::ops::Parameter| match named(operator, arguments, parameter.name) {
                None if parameter.name == "training" => Some(Held::Literal(true.into())),
                given => given.cloned(),
            };
        let arguments: Option<Vec<Held>> = base.schema.parameters.iter().map(argument).collect();
        let statistics = |all: &[Held]| {
            named(base, all, "running_mean")?
                .alias()
                .zip(named(base, all, "running_var")?.alias())
        };
        let is_short = !matches!(value, Value::Tuple(items) if items.len() != 3);
        let Some(((mean, variance), arguments)) = arguments
            .filter(|_| is_short)
            .and_then(|all| Some((statistics(&all)?, all)))
        else {
            return Ok(None);
        };
        let node = self.node_of(base, &arguments)?;
        let typed = Typed::new(&self.program.graph, &self.program.inference);
        let Some(result) = result_of(typed, base, &node, None) else {
            return Ok(None);
        };
        let call = self.step(node, Some(base), result, Kind::Call);
        let mut items = self
            .results_of(call)
            .items()
            .filter(|items| items.len() == 5)
            .ok_or(Unfollowed)?;
        for (target, new) in [mean, variance].into_iter().zip(items.split_off(3)) {
            let new = self.present(new.alias().ok_or(Unfollowed)?)?;
            self.write(target, new)?;
        }
        Ok(Some(if value.as_tensor().is_some() {
            items.remove(0)
        } else {
            Held::Tuple(items)
        }))
    }
}

/// For an in-place operator with a rule of its own, the overload that is the same call on a copy.
fn functional_twin(operator: &Operator) -> Option<&'static Operator> {
    let packet = operator.packet().strip_suffix('_')?;
    let signature = |it: &Operator| {
        Vec::from_iter(
            it.schema
                .parameters
                .iter()
                .map(|own| (own.name, own.ty.base, own.ty.list)),
        )
    };
    let packets = [format!("{packet}."), format!("{packet}_functional.")];
    let names = packets
        .iter()
        .flat_map(|packet| Vec::from_iter(Operator::names(packet)));
    names
        .filter_map(Operator::find)
        .find(|twin| signature(twin) == signature(operator))
}
