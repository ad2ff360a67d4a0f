//! Random numbers as inputs. Draws pair by their order, whichever generator makes them.

use super::calls::named;
use super::flatten::{Flattener, Followed, Held, Unfollowed};
use super::{Kind, StepId};
use crate::ir::meta::{DType, TensorType, Value};
use crate::ir::sym::Dim;
use crate::ir::{Arg, ArgKind, Name, OrderedMap};
use crate::ops::Operator;

pub(super) const SEEDS: &str = "prims.inductor_seeds";

#[derive(Default)]
pub(super) struct Draws {
    pub(super) count: usize,
    /// Inductor's draws: the call that makes the seeds with a place among them, and the step.
    seeded: Vec<((StepId, i64), StepId)>,
    /// For each state of the generator that is saved: how many draws came before, and the seeds that were made with it.
    pub(super) states: OrderedMap<Name, (usize, Option<Held>)>,
}

impl Draws {
    pub(super) fn next(&mut self) -> usize {
        self.count += 1;
        self.count - 1
    }
}

pub(super) fn number(held: Option<&Held>) -> Option<f64> {
    match held? {
        Held::Literal(Arg {
            kind: ArgKind::Float(value),
            ..
        }) => Some(*value),
        Held::Literal(arg) => arg.as_int().map(|value| value as f64),
        _ => None,
    }
}

impl Flattener<'_, '_> {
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
                let draw = self.draw_in_memory_order(
                    ty,
                    packet.starts_with("aten.randn"),
                    packet.ends_with("_like"),
                )?;
                self.in_dtype(draw, ty)?
            }
            "aten.randint" | "aten.randint_like" if let Some(range) = range => {
                let draw = self.new_draw(ty, false, true);
                self.whole_within(draw, range, ty)?
            }
            "aten.bernoulli" => {
                let (draw, chance) = (
                    self.new_draw(ty, false, true),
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
            _ => return self.dropped(operator, arguments, value, ty),
        };
        Ok(Some(self.results_of(step)))
    }

    /// The numbers fill a tensor in the order in which its elements lie.
    pub(super) fn draw_in_memory_order(
        &mut self,
        ty: &TensorType,
        is_normal: bool,
        is_implied: bool,
    ) -> Followed<StepId> {
        let is_ordered = ty.is_contiguous().is_yes();
        let order = ty
            .axes_by_stride(0..ty.rank())
            .filter(|_| !is_ordered)
            .map_or(Vec::from_iter(0..ty.rank()), Vec::from_iter);
        let shape = Vec::from_iter(order.iter().map(|&axis| ty.shape()[axis]));
        // The same numbers may fill another shape on the other side.
        let theirs = self
            .attributes
            .drawn
            .get(&self.draws.count)
            .filter(|it| it.iter().copied().product::<Dim>() == ty.numel());
        let drawn = theirs.unwrap_or(&shape).clone();
        self.attributes
            .drawn
            .insert(self.draws.count, shape.clone());
        let mut draw = self.new_draw(&ty.new_contiguous(&drawn), is_normal, is_implied);
        if drawn != shape {
            draw = self.reshaped(draw, &shape)?;
        }
        if order.is_sorted() {
            return Ok(draw);
        }
        let back = Vec::from_iter(
            (0..ty.rank()).filter_map(|axis| Some(order.iter().position(|&it| it == axis)? as i64)),
        );
        self.call(
            "aten.permute.default",
            vec![draw.into(), back.into()],
            ty.clone().with_dtype(DType::F32).into(),
        )
    }

    fn draw(&mut self, like: &TensorType, is_normal: bool) -> StepId {
        self.new_draw(like, is_normal, false)
    }

    pub(super) fn new_draw(
        &mut self,
        like: &TensorType,
        is_normal: bool,
        is_implied: bool,
    ) -> StepId {
        let ordinal = self.draws.next();
        let value = like
            .new_contiguous(like.shape())
            .with_dtype(DType::F32)
            .into();
        let name = format!("{}_draw", self.name).into();
        self.program.leaf(
            name,
            value,
            Kind::Draw {
                ordinal,
                is_normal,
                is_implied,
            },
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
