//! The inputs that a search tries, the most telling first.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::judge::epsilon;
use crate::engines::eval::Tensor;
use crate::ir::meta::DType;

/// What is done to the ordinary values of a tensor.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Fill {
    Ordinary,
    Times(f64),
    /// Multiples of this, from -3 to 3 times.
    Steps(f64),
    /// With this sign everywhere.
    Signed(f64),
    /// The graphs' own numbers, their neighbours and their multiples.
    Constants,
    /// Of every size from 1e-4 to 1e4.
    Spread,
    /// The same values in every input.
    Alike,
    All(f64),
    /// This in some places.
    Some(f64),
    /// This in the whole first row, and in a few other places.
    Row(f64),
    /// From 0 to below 1, as `rand` gives.
    Uniform,
    Repeated,
    /// Integers around the powers of two at which floats lose them.
    Large,
}

/// Which inputs a fill is for. The others are ordinary.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Aim {
    Floats,
    Integers,
    Masks,
    Everything,
    /// The float input with this place among those.
    One(usize),
    /// That one, while the other floats are positive.
    OneAmongPositive(usize),
}

/// What a mismatch on such inputs can mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Range {
    Ordinary,
    /// Finite, and far from overflowing.
    Moderate,
    /// Like that, and some are the very numbers that the graphs compare with.
    Constants,
    Extreme,
    NegativeZero,
    NonFinite,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Trial {
    pub(super) name: &'static str,
    pub(super) range: Range,
    aim: Aim,
    fill: Fill,
    /// Whether it can show an edge between graphs that are proved equal.
    finds_edges: bool,
}

/// How many inputs get trials of their own.
const SINGLED: usize = 6;

/// The fields of a [`Trial`].
type Row<Aimed> = (&'static str, Range, Aimed, Fill, bool);
type AtPlace = fn(usize) -> Aim;

#[rustfmt::skip]
const OF_ALL_INPUTS: &[Row<Aim>] = &[
    ("ordinary values", Range::Ordinary, Aim::Everything, Fill::Ordinary, true),
    ("whole numbers", Range::Moderate, Aim::Floats, Fill::Steps(1.0), true),
    ("small values", Range::Moderate, Aim::Floats, Fill::Times(1e-3), false),
    ("large values", Range::Extreme, Aim::Floats, Fill::Times(40.0), true),
    ("the graphs' own constants", Range::Constants, Aim::Floats, Fill::Constants, false),
    ("integers of both signs", Range::Moderate, Aim::Integers, Fill::Steps(1.0), true),
    ("repeated indices", Range::Moderate, Aim::Integers, Fill::Repeated, false),
    ("masks that are all true", Range::Moderate, Aim::Masks, Fill::All(1.0), true),
    ("masks that are all false", Range::Moderate, Aim::Masks, Fill::All(0.0), true),
    ("positive values", Range::Moderate, Aim::Floats, Fill::Signed(1.0), false),
    ("negative values", Range::Moderate, Aim::Floats, Fill::Signed(-1.0), true),
    ("halves", Range::Moderate, Aim::Floats, Fill::Steps(0.5), false),
    ("very large values", Range::Extreme, Aim::Floats, Fill::Times(1e3), true),
    ("tiny values", Range::Extreme, Aim::Floats, Fill::Times(1e-7), false),
    ("zeros", Range::Moderate, Aim::Floats, Fill::All(0.0), true),
    ("some zeros", Range::Moderate, Aim::Floats, Fill::Some(0.0), false),
    ("equal inputs", Range::Moderate, Aim::Floats, Fill::Alike, false),
    ("values of all sizes", Range::Extreme, Aim::Floats, Fill::Spread, false),
    ("the graphs' own constants", Range::Moderate, Aim::Integers, Fill::Constants, false),
    ("large integers", Range::Extreme, Aim::Integers, Fill::Large, true),
    ("zeros", Range::Moderate, Aim::Integers, Fill::All(0.0), false),
    ("whole numbers", Range::Moderate, Aim::Everything, Fill::Steps(1.0), false),
];

#[rustfmt::skip]
const OF_ONE_AMONG_SEVERAL: &[Row<AtPlace>] = &[
    ("one input of zeros", Range::Moderate, Aim::One, Fill::All(0.0), false),
    ("one large input", Range::Extreme, Aim::One, Fill::Times(1e3), false),
    ("one small input", Range::Moderate, Aim::One, Fill::Times(1e-4), false),
];

#[rustfmt::skip]
const OF_ONE_INPUT: &[Row<AtPlace>] = &[
    ("NaNs", Range::NonFinite, Aim::One, Fill::Some(f64::NAN), true),
    ("infinities", Range::NonFinite, Aim::One, Fill::Some(f64::INFINITY), true),
    ("a masked row", Range::NonFinite, Aim::One, Fill::Row(f64::NEG_INFINITY), true),
    ("negative zeros", Range::NegativeZero, Aim::OneAmongPositive, Fill::Some(-0.0), true),
    ("huge values", Range::Extreme, Aim::One, Fill::Times(1e20), true),
];

/// For graphs with inputs of these dtypes.
pub(super) fn trials(dtypes: &[DType], only_edges: bool) -> Vec<Trial> {
    let floats = dtypes.iter().filter(|dtype| !dtype.is_integral()).count();
    let singled = (0..floats.min(SINGLED)).map(|place| place * floats / floats.min(SINGLED));
    let mut rows = OF_ALL_INPUTS.to_vec();
    for table in [OF_ONE_AMONG_SEVERAL, OF_ONE_INPUT]
        .into_iter()
        .skip(usize::from(floats < 2))
    {
        for place in singled.clone() {
            rows.extend(
                table
                    .iter()
                    .map(|&(name, range, aim, fill, edges)| (name, range, aim(place), fill, edges)),
            );
        }
    }
    let mut all = Vec::from_iter(
        rows.into_iter()
            .map(|(name, range, aim, fill, finds_edges)| Trial {
                name,
                range,
                aim,
                fill,
                finds_edges,
            }),
    );
    let applies = |trial: &Trial| {
        trial.range == Range::Ordinary
            || (dtypes.iter()).any(|&it| trial.fill_for(it, 0) != Fill::Ordinary)
            || matches!(trial.aim, Aim::One(_))
    };
    all.retain(|trial| (trial.finds_edges || !only_edges) && applies(trial));
    all
}

impl Trial {
    /// `place` is that of a float among the float inputs.
    pub(super) fn fill_for(&self, dtype: DType, place: usize) -> Fill {
        let is_float = !dtype.is_integral();
        match self.aim {
            Aim::Floats if is_float => self.fill,
            Aim::Integers if !is_float && dtype != DType::Bool => self.fill,
            Aim::Masks if dtype == DType::Bool => self.fill,
            Aim::Everything => self.fill,
            Aim::One(own) | Aim::OneAmongPositive(own) if is_float && own == place => self.fill,
            Aim::OneAmongPositive(_) if is_float => Fill::Signed(1.0),
            _ => Fill::Ordinary,
        }
    }

    pub(super) fn hits_constants(&self) -> bool {
        self.fill == Fill::Constants
    }

    pub(super) fn has_large_integers(&self) -> bool {
        self.fill == Fill::Large
    }
}

impl Fill {
    /// `seeds` are one for the trial and one for the input.
    pub(super) fn apply(self, ordinary: &Tensor, constants: &[f64], seeds: [u64; 2]) -> Tensor {
        let own = if self == Fill::Alike { 0 } else { seeds[1] };
        let mut random = ChaCha8Rng::seed_from_u64(seeds[0]);
        random.set_stream(own);
        let (dtype, shape) = (ordinary.dtype(), ordinary.shape());
        match self {
            Fill::Ordinary => ordinary.clone(),
            _ if dtype.is_integral() => Tensor::from_i64(
                dtype,
                shape,
                &self.integers(ordinary, constants, &mut random),
            ),
            _ => Tensor::from_f64(dtype, shape, &self.floats(ordinary, constants, &mut random)),
        }
    }

    fn floats(self, ordinary: &Tensor, constants: &[f64], random: &mut ChaCha8Rng) -> Vec<f64> {
        let (mut values, dtype) = (ordinary.to_f64(), ordinary.dtype().real());
        // Far enough below the greatest number that a sum of a few cannot overflow.
        let most = super::judge::greatest(dtype) / 64.0;
        let row = ordinary
            .shape()
            .last()
            .copied()
            .filter(|_| ordinary.shape().len() > 1)
            .unwrap_or(1);
        let chosen = random.random_range(0..values.len().max(1));
        // Where one special value in a row or a column spoils all its results, most rows must have none.
        let is_rare = !matches!(self, Fill::Some(value) if value.is_finite());
        let chance = if is_rare {
            (0.25 / row as f64).min(2.0 / values.len().max(1) as f64)
        } else {
            0.5
        };
        for (place, value) in values.iter_mut().enumerate() {
            *value = match self {
                Fill::Times(scale) => (*value * scale.min(most / 2.0)).clamp(-most, most),
                Fill::Steps(step) => f64::from(random.random_range(-3..=3)) * step + 0.0,
                Fill::Signed(sign) => value.abs().max(1e-2) * sign,
                Fill::Constants => near_constant(constants, epsilon(dtype), random)
                    .clamp(-most * 64.0, most * 64.0),
                Fill::Spread => {
                    (*value * 10f64.powi(random.random_range(-4..=4))).clamp(-most, most)
                }
                Fill::Uniform => random.random::<f32>().into(),
                Fill::Alike => random.random_range(-2.0..2.0),
                Fill::All(number) => number,
                Fill::Row(number) if place < row => number,
                Fill::Some(number) | Fill::Row(number)
                    if place == chosen || random.random_bool(chance) =>
                {
                    number
                }
                _ => *value,
            };
        }
        values
    }

    fn integers(self, ordinary: &Tensor, constants: &[f64], random: &mut ChaCha8Rng) -> Vec<i64> {
        let (values, dtype) = (ordinary.to_i64(), ordinary.dtype());
        let (bits, is_signed) = (
            8 * dtype.item_size().min(8) as u32,
            dtype.short_name().starts_with('i'),
        );
        let value = |place: usize| match self {
            Fill::All(number) => number as i64,
            _ if dtype == DType::Bool => values[place],
            Fill::Repeated => values[place % 2 * (place / 4)],
            Fill::Steps(_) if is_signed => random.random_range(-3..=3),
            Fill::Steps(_) => random.random_range(0..=3),
            Fill::Constants => {
                (near_constant(constants, 0.0, random).clamp(-1e15, 1e15) as i64)
                    + random.random_range(-1..=1)
            }
            _ => {
                let size = random.random_range(bits / 3..bits - 1);
                let sign = if is_signed && random.random_bool(0.5) {
                    -1
                } else {
                    1
                };
                sign * random.random_range(1i64 << (size - 1)..1 << size)
            }
        };
        (0..values.len()).map(value).collect()
    }
}

fn near_constant(constants: &[f64], step: f64, random: &mut ChaCha8Rng) -> f64 {
    let constant = match random.random_range(0..constants.len() + 1) {
        0 => f64::from(random.random_range(0..=1)),
        place => constants[place - 1],
    };
    let sign = if random.random_bool(0.25) { -1.0 } else { 1.0 };
    let near = match random.random_range(0..10) {
        0 => constant * (1.0 + step),
        1 => constant * (1.0 - step),
        2 | 3 => constant * f64::from(random.random_range(2..=10)),
        4 => constant * random.random_range(0.5..1.5),
        5 if constant > 0.0 && step > 0.0 => constant.sqrt(),
        _ => constant,
    };
    near * sign + 0.0
}
