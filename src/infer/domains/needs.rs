//! The values that one call needs beyond what its shapes say: indices in range, domains, definite matrices.

use super::Values;
use crate::infer::Site;
use crate::infer::typed::site::spread;
use crate::ir::ArgKind;
use crate::ir::meta::{Category, DType, TensorType};
use crate::ops::facts::values::{Domain, Extent};

/// The most elements that are written out one by one, as offsets that must rise to a total are.
const LISTED: i64 = 1 << 16;

/// A symbolic size is at least this.
const SMALLEST_SIZE: i64 = 2;

/// What one operand of a call must hold.
pub(crate) struct Need<'a> {
    pub(crate) parameter: &'static str,
    pub(crate) operand: Site<'a>,
    pub(crate) domain: Domain,
    /// Typical values of that domain.
    pub(crate) values: Values,
}

/// Floats well inside of two bounds, of which one may be infinite. They are positive where they can be.
pub(super) fn inside(low: f64, high: f64) -> Values {
    match (low.is_finite(), high.is_finite()) {
        (true, true) => Values::Uniform(low + (high - low) * 0.05, high - (high - low) * 0.05),
        (false, true) if high > 0.0 => inside(0.0, high.min(2.5)),
        (false, true) => Values::Uniform(high * 2.5 - 2.5, high - 0.5),
        _ => Values::Uniform(low.max(0.0) + 0.5, low.max(0.0) * 1.5 + 2.5),
    }
}

impl<'a> Site<'a> {
    /// Each operand that may not hold just any values.
    pub(crate) fn needs(&self) -> Vec<Need<'a>> {
        let Some(operator) = self.operator else {
            return Vec::new();
        };
        let mut needs = Vec::new();
        for (place, parameter) in operator.schema.parameters.iter().enumerate() {
            let items = self.at(place).map_or(&[][..], spread).iter().enumerate();
            for (position, operand) in
                items.filter_map(|(position, item)| Some((position, self.operand(item)?)))
            {
                let tensor = operand.value().as_tensor();
                let of_integers = |domain| {
                    let tensor =
                        tensor.filter(|tensor| tensor.dtype.category() == Category::Integer)?;
                    self.integers(domain, position, tensor)
                };
                needs.extend(operator.domains(place).find_map(|domain| {
                    let values = of_integers(domain).or_else(|| self.numbers(domain, tensor))?;
                    let values = if tensor.is_some_and(|ty| ty.dtype.is_integral()) {
                        values.whole()
                    } else {
                        values
                    };
                    Some(Need {
                        parameter: parameter.name,
                        operand,
                        domain,
                        values,
                    })
                }));
            }
        }
        needs
    }

    /// `position` is the operand's place in its list.
    fn integers(&self, domain: Domain, position: usize, operand: &TensorType) -> Option<Values> {
        let (shape, below) = (shape_of(operand), |size: i64| Values::Index(0, size));
        Some(match domain {
            Domain::Position(extent) => below(self.measure(extent)?),
            Domain::WrittenPosition(extent) => Values::Permutation(self.measure(extent)?),
            Domain::DistinctAlong => {
                let size = self.measure(Extent::Along("self", "dim"))?;
                let axis = self.integer("dim")?.rem_euclid(shape.len().max(1) as i64) as usize;
                let fits = shape.get(axis).is_some_and(|&length| length <= size);
                if fits {
                    Values::Distinct { size, axis }
                } else {
                    below(size)
                }
            }
            // In a list of indices, bytes are a mask.
            Domain::Indices | Domain::WrittenIndices if operand.dtype != DType::U8 => {
                let size = self.measure(Extent::Size("self", self.indexed_axis(position)?))?;
                let accumulates = self
                    .arg("accumulate")
                    .is_some_and(|flag| flag.kind == ArgKind::Bool(true));
                if domain == Domain::Indices || accumulates {
                    below(size)
                } else {
                    Values::Permutation(size)
                }
            }
            Domain::WindowOffset => below(self.measure(Extent::Product("kernel_size"))?),
            Domain::Label(extent) => Values::Index(1, self.measure(extent)?),
            Domain::Offsets(extent) => Values::Offsets(self.measure(extent)?),
            Domain::Lengths(extent) => {
                shares(self.measure(extent)?, &shape, |start, end| end - start)?
            }
            Domain::BatchSizes => self.batch_sizes(*shape.first()?)?,
            Domain::GroupEnds => {
                let total = match (
                    self.tensor_named("self")?.rank(),
                    self.tensor_named("mat2")?.rank(),
                ) {
                    (2, 2) => Extent::Size("self", 1),
                    (2, _) => Extent::Size("self", 0),
                    _ => Extent::Size("mat2", 1),
                };
                shares(self.measure(total)?, &shape, |_, end| end)?
            }
            Domain::Length(extent) => Values::Constant(self.measure(extent)? as f64),
            Domain::Repeats => match self.integer("output_size") {
                Some(total) if shape.iter().any(|&size| size > 1) => {
                    shares(total, &shape, |start, end| end - start)?
                }
                Some(total) => {
                    let repeated =
                        Extent::First(&[Extent::Along("self", "dim"), Extent::Elements("self")]);
                    Values::Constant(total.checked_div(self.measure(repeated).unwrap_or(1))? as f64)
                }
                None => Values::Index(1, 4),
            },
            Domain::Pivots => Values::Index(1, shape.last()?.saturating_add(1)),
            Domain::Shift => below(operand.dtype.item_size() * 8),
            Domain::Divisor => Values::Index(1, 5),
            Domain::Integer(value) => Values::Constant(value as f64),
            _ => return None,
        })
    }

    /// Each step takes the whole batch, as far as that leaves a row for each later step.
    fn batch_sizes(&self, steps: i64) -> Option<Values> {
        let state = self
            .value_of(spread(self.arg("hx")?).first()?)
            .as_tensor()?;
        let (batch, mut left) = (
            *shape_of(state).get(1)?,
            self.measure(Extent::Size("data", 0))?,
        );
        let size = |later: i64| {
            let rows = batch.min(left - later);
            left -= rows;
            rows as f64
        };
        (steps <= LISTED).then(|| Values::Data((0..steps).rev().map(size).collect()))
    }

    /// The domains that do not depend on the dtype. A Python number has no `operand`.
    fn numbers(&self, domain: Domain, operand: Option<&TensorType>) -> Option<Values> {
        let elements = |name| self.measure(Extent::Elements(name));
        Some(match domain {
            Domain::Constant(value) => Values::Constant(value),
            Domain::Between(low, high) => inside(low, high),
            Domain::Base => inside(0.0, f64::INFINITY),
            Domain::AboveOrder => {
                let order = self.integer("p")? as f64;
                Values::Uniform(order, order + 2.0)
            }
            Domain::SourceMask if elements("source")? < elements("self")? => Values::Constant(0.0),
            Domain::Sign if !operand?.is_empty().is_yes() => Values::Constant(1.0),
            Domain::Sorted => Values::Sorted,
            Domain::PositiveDefinite => Values::PositiveDefinite,
            Domain::Invertible => Values::Invertible,
            _ => return None,
        })
    }

    pub(super) fn measure(&self, extent: Extent) -> Option<i64> {
        let shape = |names| self.tensor_named(names).map(shape_of);
        match extent {
            Extent::Number(number) => Some(number),
            Extent::Count(name) => self.integer(name).filter(|&count| count > 0),
            Extent::Product(name) => product(self.integer_list(name)?),
            Extent::Elements(names) => product(shape(names)?),
            Extent::Size(names, axis) => {
                // A tensor of rank 0 is indexed as if it had one element.
                let shape = Some(shape(names)?)
                    .filter(|shape| !shape.is_empty())
                    .unwrap_or(vec![1]);
                shape
                    .get(
                        usize::try_from(if axis < 0 {
                            axis + shape.len() as i64
                        } else {
                            axis
                        })
                        .ok()?,
                    )
                    .copied()
            }
            Extent::Along(names, axis) => self.measure(Extent::Size(names, self.integer(axis)?)),
            Extent::Plane(axes) => product(
                (-axes..0)
                    .map(|axis| self.measure(Extent::Size("self", axis)))
                    .collect::<Option<_>>()?,
            ),
            Extent::First(extents) => extents.iter().find_map(|&extent| self.measure(extent)),
        }
    }

    pub(super) fn tensor_named(&self, names: &'static str) -> Option<&'a TensorType> {
        self.tensor_at(self.operator?.places(names).next()?)
    }

    fn integer(&self, name: &str) -> Option<i64> {
        self.size(self.arg(name)?).as_int()
    }

    pub(super) fn integer_list(&self, name: &str) -> Option<Vec<i64>> {
        let list = self.arg(name)?;
        // In a stored pattern a list of sizes is an input.
        let sizes = match list.as_node() {
            Some(_) => self.value_of(list).dims(),
            None => spread(list).iter().map(|item| self.size(item)).collect(),
        };
        sizes.into_iter().map(|size| size.as_int()).collect()
    }

    /// The dimension that an item of `indices` applies to. A mask takes as many as it has.
    fn indexed_axis(&self, position: usize) -> Option<i64> {
        let width = |item| match self.value_of(item).as_tensor() {
            Some(mask) if matches!(mask.dtype, DType::Bool | DType::U8) => mask.rank() as i64,
            _ => 1,
        };
        Some(
            spread(self.arg("indices")?)
                .iter()
                .take(position)
                .map(width)
                .sum(),
        )
    }
}

pub(super) fn shape_of(tensor: &TensorType) -> Vec<i64> {
    tensor
        .shape()
        .iter()
        .map(|size| size.as_int().unwrap_or(SMALLEST_SIZE))
        .collect()
}

fn product(sizes: Vec<i64>) -> Option<i64> {
    sizes.into_iter().try_fold(1, i64::checked_mul)
}

/// Cuts `total` into even shares along the last dimension, and describes each by its start and end.
fn shares(total: i64, shape: &[i64], describe: fn(i128, i128) -> i128) -> Option<Values> {
    let elements = product(shape.into()).filter(|&elements| elements <= LISTED)?;
    let parts = i128::from(*shape.last()?);
    let bound = |part: i128| i128::from(total) * part / parts;
    let share = |place: i128| describe(bound(place % parts), bound(place % parts + 1)) as f64;
    Some(Values::Data((0..elements.into()).map(share).collect()))
}
