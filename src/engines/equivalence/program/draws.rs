//! Random numbers as inputs. Draws pair by their order, whichever generator makes them.

use super::calls::named;
use super::flatten::{Flattener, Followed, Frame, Held, Unfollowed};
use super::{Kind, StepId};
use crate::infer::Site;
use crate::infer::higher_order::HigherOrder;
use crate::ir::meta::{DType, TensorType, Value};
use crate::ir::{Arg, ArgKind, Name, Node, OrderedMap, Target};
use crate::ops::Operator;

const SEEDS: &str = "prims.inductor_seeds";

#[derive(Default)]
pub(super) struct Draws {
    count: usize,
    /// Inductor's draws: the call that makes the seeds with a place among them, and the step.
    seeded: Vec<((StepId, i64), StepId)>,
    /// For each state of the generator that is saved: how many draws came before, and the seeds that were made with it.
    states: OrderedMap<Name, (usize, Option<Held>)>,
}

impl Draws {
    pub(super) fn next(&mut self) -> usize {
        self.count += 1;
        self.count - 1
    }
}

fn number(held: Option<&Held>) -> Option<f64> {
    match held? {
        Held::Literal(Arg {
            kind: ArgKind::Float(value),
            ..
        }) => Some(*value),
        Held::Literal(arg) => arg.as_int().map(|value| value as f64),
        _ => None,
    }
}

/// The state that an input stands for, if the partitioner added it so that the backward can draw the same again.
pub(super) fn state_of(input: &str) -> Option<Held> {
    let number = ["fwd_rng_state_", "bwd_rng_state_"]
        .iter()
        .find_map(|prefix| input.strip_prefix(prefix))?;
    Some(Held::Literal(format!("generator {number}").as_str().into()))
}

impl Held {
    pub(super) fn as_state(&self) -> Option<&Name> {
        match self {
            Held::Literal(Arg {
                kind: ArgKind::Str(name),
                ..
            }) => Some(name),
            _ => None,
        }
    }
}

impl Flattener<'_, '_> {
    /// Lowering drops a `manual_seed`, which has to keep its place.
    pub(super) fn reseeds(&mut self, frame: &Frame<'_, '_>) -> bool {
        let node = &frame.original.graph[self.place.node];
        let reseeds =
            matches!(&node.target, Target::Function(path) if path.ends_with(".manual_seed"));
        if reseeds && node.operands().is_empty() {
            let (kind, count) = (self.kind_of_call(false, true), self.draws.count as i64);
            let args = node.args.iter().cloned().chain([count.into()]);
            self.step(
                Node::new(node.name.clone(), node.target.clone(), Vec::from_iter(args)),
                None,
                Value::None,
                kind,
            );
        }
        reseeds
    }

    /// The result, if the call saves the generator's state or draws again from one that was saved.
    pub(super) fn with_state(
        &mut self,
        site: Site<'_>,
        held: &[Held],
        value: &Value,
    ) -> Followed<Option<Held>> {
        let (node, Some(operator)) = (site.node(), site.operator) else {
            return Ok(None);
        };
        let given = |arg: Option<&Arg>| held[arg?.as_node()?.index()].as_state().cloned();
        let (state, value, saves) = match (HigherOrder::of(&node.target), value) {
            (Some(HigherOrder::RunAndSaveRngState), Value::Tuple(items)) if items.len() == 2 => (
                Some(format!("state {}", self.draws.states.len()).into()),
                &items[1],
                true,
            ),
            (Some(HigherOrder::RunWithRngState), _) => (given(node.args.first()), value, false),
            (Some(HigherOrder::GraphsafeRunWithRngState), _) => {
                (given(node.keyword("rng_state")), value, false)
            }
            _ => return Ok(None),
        };
        let Some(state) = state else {
            return Ok(None);
        };
        let (now, earlier) = (self.draws.count, self.draws.states.get(&state).cloned());
        if let Some((_, Some(seeds))) = earlier {
            return Ok(Some(seeds));
        }
        self.draws.count = earlier.as_ref().map_or(now, |&(count, _)| count);
        let arguments = (0..operator.schema.parameters.len())
            .map(|index| self.held(site.at(index).ok_or(Unfollowed)?, held));
        let arguments = arguments.collect::<Followed<Vec<Held>>>()?;
        let result = self.apply(operator, arguments, value.clone())?;
        match earlier {
            Some(_) => self.draws.count = now,
            None => {
                _ = self.draws.states.insert(
                    state.clone(),
                    (now, (operator.packet() == SEEDS).then(|| result.clone())),
                )
            }
        }
        Ok(Some(if saves {
            Held::Tuple(vec![Held::Literal((&*state).into()), result])
        } else {
            result
        }))
    }

    /// The result, if the call is one of the usual draws, or makes the seeds for them.
    pub(super) fn drawn(
        &mut self,
        operator: &'static Operator,
        arguments: &[Held],
        value: &Value,
        draws: bool,
    ) -> Followed<Option<Held>> {
        let first = match value {
            Value::Tuple(items) => items.first().unwrap_or(value),
            _ => value,
        };
        let Some(ty) = first
            .as_tensor()
            .filter(|ty| self.program.symbols.is_plain(value) && !ty.dtype.is_complex())
        else {
            return Ok(None);
        };
        let given = |name| named(operator, arguments, name);
        if given("generator")
            .is_some_and(|it| !matches!(it, Held::Literal(arg) if arg.kind == ArgKind::None))
        {
            return Ok(None);
        }
        let range = given("low")
            .map_or(Some(0.0), |low| number(Some(low)))
            .zip(number(given("high")));
        let step = match operator.packet() {
            SEEDS => self.pure(operator, arguments, value.clone())?,
            "prims.inductor_random" if let Some(seed) = self.seed(given("seed")) => {
                let is_normal =
                    matches!(given("mode"), Some(Held::Literal(mode)) if *mode == "randn".into());
                let draw = self.seeded_draw(seed, ty, is_normal);
                self.in_dtype(draw, ty)?
            }
            "prims.inductor_randint"
                if let Some((seed, range)) = self.seed(given("seed")).zip(range) =>
            {
                let draw = self.seeded_draw(seed, ty, false);
                self.whole_within(draw, range, ty)?
            }
            _ if !draws => return Ok(None),
            packet @ ("aten.rand" | "aten.rand_like" | "aten.randn" | "aten.randn_like") => {
                let draw = self.draw(ty, packet.starts_with("aten.randn"));
                self.in_dtype(draw, ty)?
            }
            "aten.randint" | "aten.randint_like" if let Some(range) = range => {
                let draw = self.draw(ty, false);
                self.whole_within(draw, range, ty)?
            }
            "aten.bernoulli" => {
                let (draw, chance) = (
                    self.draw(ty, false),
                    self.read(given("p").unwrap_or(&arguments[0]))?,
                );
                let overload = if chance.as_node().is_some() {
                    "aten.lt.Tensor"
                } else {
                    "aten.lt.Scalar"
                };
                let mask = self.call(
                    overload,
                    vec![draw.into(), chance],
                    ty.clone().with_dtype(DType::Bool).into(),
                )?;
                self.in_dtype(mask, ty)?
            }
            "aten.dropout" | "aten.native_dropout"
                if let Some(rate) = number(given("p")).filter(|it| *it > 0.0 && *it < 1.0) =>
            {
                let [result, mask] = self
                    .dropout(&arguments[0], rate, ty)?
                    .map(|step| self.results_of(step));
                return Ok(Some(if first == value {
                    result
                } else {
                    Held::Tuple(vec![result, mask])
                }));
            }
            _ => return Ok(None),
        };
        Ok(Some(self.results_of(step)))
    }

    fn draw(&mut self, like: &TensorType, is_normal: bool) -> StepId {
        let ordinal = self.draws.next();
        let value = like
            .new_contiguous(like.shape())
            .with_dtype(DType::F32)
            .into();
        let name = format!("{}_draw", self.name).into();
        self.program.leaf(
            name,
            value,
            Kind::Draw { ordinal, is_normal },
            Some(self.place.clone()),
        )
    }

    fn seeded_draw(&mut self, seed: (StepId, i64), ty: &TensorType, is_normal: bool) -> StepId {
        let known = self
            .draws
            .seeded
            .iter()
            .find(|(own, _)| *own == seed)
            .map(|&(_, step)| step);
        let is_alike = |&step: &StepId| {
            self.program
                .value(step)
                .as_tensor()
                .is_some_and(|it| it.shape() == ty.shape())
        };
        let draw = known
            .filter(is_alike)
            .unwrap_or_else(|| self.draw(ty, is_normal));
        self.draws
            .seeded
            .extend(known.is_none().then_some((seed, draw)));
        draw
    }

    fn whole_within(
        &mut self,
        draw: StepId,
        (low, high): (f64, f64),
        ty: &TensorType,
    ) -> Followed<StepId> {
        let value = self.program.value(draw).clone();
        let scaled = self.call(
            "aten.mul.Tensor",
            vec![draw.into(), (high - low).into()],
            value.clone(),
        )?;
        let whole = self.call("aten.floor.default", vec![scaled.into()], value.clone())?;
        let shifted = self.call("aten.add.Tensor", vec![whole.into(), low.into()], value)?;
        self.in_dtype(shifted, ty)
    }

    fn in_dtype(&mut self, step: StepId, ty: &TensorType) -> Followed<StepId> {
        self.conformed(&Held::Literal(step.into()), ty)
    }

    fn dropout(&mut self, input: &Held, rate: f64, ty: &TensorType) -> Followed<[StepId; 2]> {
        let (draw, input) = (self.draw(ty, false), self.read(input)?);
        let mask = self.call(
            "aten.gt.Scalar",
            vec![draw.into(), rate.into()],
            ty.clone().with_dtype(DType::Bool).into(),
        )?;
        let kept = self.call(
            "aten.mul.Tensor",
            vec![mask.into(), input],
            ty.clone().into(),
        )?;
        let scale = 1.0 / (1.0 - rate);
        Ok([
            self.call(
                "aten.mul.Tensor",
                vec![kept.into(), scale.into()],
                ty.clone().into(),
            )?,
            mask,
        ])
    }

    /// Which seed it is, if the graph makes it.
    fn seed(&self, held: Option<&Held>) -> Option<(StepId, i64)> {
        let lookup = self.program.site(self.memory.step(held?.alias()?));
        let seeds = lookup.operand(lookup.arg("seeds")?)?;
        seeds.operator.filter(|it| it.packet() == SEEDS)?;
        Some((seeds.id, lookup.arg("index")?.as_int()?))
    }

    /// A seeded draw may be moved, since its seed keeps the place that it had.
    pub(super) fn order_seeded_draws(&mut self) -> Followed<()> {
        let mut seeded = std::mem::take(&mut self.draws.seeded);
        let ordinal = |&(_, step): &(_, StepId)| match self.program.kind(step) {
            Kind::Draw { ordinal, .. } => Ok(*ordinal),
            _ => Err(Unfollowed),
        };
        let ordinals = seeded
            .iter()
            .map(ordinal)
            .collect::<Followed<Vec<usize>>>()?;
        seeded.sort_unstable();
        for ((_, step), place) in seeded.into_iter().zip(ordinals) {
            if let Kind::Draw { ordinal, .. } = &mut self.program.steps[step.index()].kind {
                *ordinal = place;
            }
        }
        Ok(())
    }
}
