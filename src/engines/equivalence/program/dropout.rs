//! Dropout as a draw and arithmetic, in the forms that the compiler gives it.

use super::StepId;
use super::calls::named;
use super::draws::number;
use super::flatten::{Flattener, Followed, Held, Unfollowed};
use crate::engines::rules::definition;
use crate::infer::Typed;
use crate::ir::Target;
use crate::ir::meta::{DType, TensorType, Value};
use crate::ir::sym::Dim;
use crate::ops::Operator;

impl Flattener<'_, '_> {
    /// The result, if the call is a dropout or an attention with one. `ty` is that of its first result.
    pub(super) fn dropped(
        &mut self,
        operator: &'static Operator,
        arguments: &[Held],
        value: &Value,
        ty: &TensorType,
    ) -> Followed<Option<Held>> {
        let rate = ["p", "dropout_p"]
            .into_iter()
            .find_map(|name| number(named(operator, arguments, name)));
        let Some(rate) = rate.filter(|it| *it > 0.0 && *it < 1.0) else {
            return Ok(None);
        };
        let [result, mask] = match operator.packet() {
            "aten.dropout" | "aten.native_dropout" => self.dropout(&arguments[0], rate, ty)?,
            "aten.dropout_" => self.by_bernoulli(&arguments[0], rate, ty, ty.shape())?,
            "aten.feature_dropout" | "aten.feature_dropout_" if ty.rank() >= 2 => {
                let channels = ty
                    .shape()
                    .iter()
                    .enumerate()
                    .map(|(axis, &size)| if axis < 2 { size } else { Dim::ONE });
                self.by_bernoulli(&arguments[0], rate, ty, &Vec::from_iter(channels))?
            }
            "aten.scaled_dot_product_attention" => {
                return self.attention(operator, arguments, value, rate);
            }
            _ => return Ok(None),
        };
        let result = self.results_of(result);
        Ok(Some(if value.as_tensor().is_some() {
            result
        } else {
            Held::Tuple(vec![result, self.results_of(mask)])
        }))
    }

    fn dropout(&mut self, input: &Held, rate: f64, ty: &TensorType) -> Followed<[StepId; 2]> {
        let draw = self.draw_in_memory_order(ty, false, true)?;
        let mask = self.call(
            "aten.gt.Scalar",
            vec![draw.into(), rate.into()],
            ty.clone().with_dtype(DType::Bool).into(),
        )?;
        self.masked(input, mask, rate, ty)
    }

    fn by_bernoulli(
        &mut self,
        input: &Held,
        rate: f64,
        ty: &TensorType,
        shape: &[Dim],
    ) -> Followed<[StepId; 2]> {
        let mask = ty.new_contiguous(shape).with_dtype(DType::Bool);
        let draw = self.new_draw(&mask, false, true);
        let mask = self.call(
            "aten.lt.Scalar",
            vec![draw.into(), (1.0 - rate).into()],
            mask.into(),
        )?;
        self.masked(input, mask, rate, ty)
    }

    fn masked(
        &mut self,
        input: &Held,
        mask: StepId,
        rate: f64,
        ty: &TensorType,
    ) -> Followed<[StepId; 2]> {
        let (input, scale) = (self.read(input)?, 1.0 / (1.0 - rate));
        let kept = self.call(
            "aten.mul.Tensor",
            vec![mask.into(), input],
            ty.clone().into(),
        )?;
        Ok([
            self.call(
                "aten.mul.Tensor",
                vec![kept.into(), scale.into()],
                ty.clone().into(),
            )?,
            mask,
        ])
    }

    /// The definition of attention, with a dropout after its softmax.
    fn attention(
        &mut self,
        operator: &'static Operator,
        arguments: &[Held],
        value: &Value,
        rate: f64,
    ) -> Followed<Option<Held>> {
        let mut arguments = arguments.to_vec();
        arguments[operator.schema.position("dropout_p").ok_or(Unfollowed)?] =
            Held::Literal(0.0.into());
        let plain = self.pure(operator, &arguments, value.clone())?;
        let Some(defined) = definition(self.program.site(plain)) else {
            return Ok(None);
        };
        let (mut held, mut operands) = (
            vec![Held::NONE; defined.graph.id_bound()],
            defined.operands.iter(),
        );
        for site in Typed::new(&defined.graph, &defined.inference).sites() {
            let value = site.value();
            held[site.id.index()] = match (&site.node().target, site.operator, value) {
                (Target::Input, ..) => Held::Literal((*operands.next().ok_or(Unfollowed)?).into()),
                (Target::Output, ..) => break,
                (_, _, &Value::Int(size)) => Held::Literal(self.program.size(size)),
                (_, Some(own), Value::Tensor(ty)) => {
                    let given = self.arguments(site, own, &held)?;
                    let step = Held::Literal(self.pure(own, &given, value.clone())?.into());
                    match own.packet() {
                        "aten._safe_softmax" => Held::Literal(
                            self.dropout(&step, rate, &ty.new_contiguous(ty.shape()))?[0].into(),
                        ),
                        _ => step,
                    }
                }
                _ => return Err(Unfollowed),
            };
        }
        let result = crate::infer::typed::site::results(&defined.graph)
            .first()
            .ok_or(Unfollowed)?;
        let result = self.held(result, &held)?;
        let result = self.conformed(&result, value.as_tensor().ok_or(Unfollowed)?)?;
        Ok(Some(self.results_of(result)))
    }
}
