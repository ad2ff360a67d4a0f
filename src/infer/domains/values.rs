//! What the elements of an input are, where its type does not settle that.

use std::fmt;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::Value as Json;

use crate::base::wording::{commas, count};

/// How the elements of an input are made. Without one, floats are normal, booleans are random,
/// and integers lie from 0 to below the input's largest size.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Values {
    /// Integers from the first number up to, but not including, the second.
    Index(i64, i64),
    /// Floats between two bounds.
    Uniform(f64, f64),
    /// One value throughout.
    Constant(f64),
    /// Each integer below this once, in a random order that repeats if there are more elements.
    Permutation(i64),
    /// Integers below `size` that do not repeat along `axis`.
    Distinct {
        /// The bound.
        size: i64,
        /// The dimension along which they differ.
        axis: usize,
    },
    /// Integers that rise evenly from 0 to this.
    Offsets(i64),
    /// Rising along the last dimension.
    Sorted,
    /// Matrices of the form A·Aᵀ + n·I.
    PositiveDefinite,
    /// Matrices whose diagonal outweighs the rest, so that they are well conditioned.
    Invertible,
    /// These very values, in row-major order.
    Data(Vec<f64>),
}

/// A whole number is written as an integer, so that it can fill an integer tensor.
fn number(value: f64) -> Json {
    if value.fract() == 0.0 && value.abs() < 1e15 {
        (value as i64).into()
    } else {
        value.into()
    }
}

impl Values {
    /// Reads a generator as builders write it, such as `index(0, 5)`.
    pub(crate) fn named(name: &str, arguments: &[f64]) -> Option<Values> {
        let whole = arguments.iter().all(|argument| argument.fract() == 0.0);
        Some(match (name, arguments) {
            ("index", &[low, high]) if whole => Values::Index(low as i64, high as i64),
            ("uniform", &[low, high]) => Values::Uniform(low, high),
            ("const", &[value]) => Values::Constant(value),
            ("perm", &[size]) if whole => Values::Permutation(size as i64),
            ("distinct", &[size, axis]) if whole && axis >= 0.0 => Values::Distinct {
                size: size as i64,
                axis: axis as usize,
            },
            ("offsets", &[total]) if whole => Values::Offsets(total as i64),
            ("sorted", []) => Values::Sorted,
            ("positive_definite", []) => Values::PositiveDefinite,
            ("invertible", []) => Values::Invertible,
            _ => return None,
        })
    }

    /// The same for a tensor of integers.
    pub(super) fn whole(self) -> Values {
        let Values::Uniform(low, high) = self else {
            return self;
        };
        let (low, high) = (low.ceil() as i64, high.floor() as i64);
        if low < high {
            Values::Index(low, high.saturating_add(1))
        } else {
            Values::Constant(low as f64)
        }
    }

    /// The option of an input spec that says this: `gen` or `data`.
    pub(crate) fn option(&self) -> (&'static str, Vec<Json>) {
        let generator = match *self {
            Values::Index(low, high) => vec!["index".into(), low.into(), high.into()],
            Values::Uniform(low, high) => vec!["uniform".into(), number(low), number(high)],
            Values::Constant(value) => vec!["const".into(), number(value)],
            Values::Permutation(size) => vec!["perm".into(), size.into()],
            Values::Distinct { size, axis } => vec!["distinct".into(), size.into(), axis.into()],
            Values::Offsets(total) => vec!["offsets".into(), total.into()],
            Values::Sorted => vec!["sorted".into()],
            Values::PositiveDefinite => vec!["positive_definite".into()],
            Values::Invertible => vec!["invertible".into()],
            Values::Data(ref data) => return ("data", data.iter().copied().map(number).collect()),
        };
        ("gen", generator)
    }

    /// Why these values cannot fill a tensor of this shape, if they cannot.
    pub(crate) fn misfit(&self, shape: &[i64]) -> Option<String> {
        let elements = shape
            .iter()
            .fold(1i64, |product, &size| product.saturating_mul(size));
        let fits = match *self {
            Values::Data(ref data) if data.len() as i64 != elements => {
                return Some(format!(
                    "has {}, but gets {}",
                    count(elements, "element"),
                    count(data.len(), "value")
                ));
            }
            Values::Data(ref data) => data.iter().all(|value| value.is_finite()),
            Values::Index(low, high) => low < high || elements == 0,
            Values::Uniform(low, high) => low <= high && (high - low).is_finite(),
            Values::Constant(value) => value.is_finite(),
            Values::Permutation(size) => size > 0 || elements == 0,
            Values::Distinct { size, axis } => {
                shape.get(axis).is_some_and(|&length| length <= size)
            }
            Values::Offsets(total) => total >= 0,
            Values::Sorted => true,
            Values::PositiveDefinite => matches!(*shape, [.., rows, columns] if rows == columns),
            Values::Invertible => shape.len() >= 2,
        };
        (!fits).then(|| format!("cannot be filled with {self}"))
    }

    /// The largest value, for those kinds that can serve as indices.
    pub(crate) fn largest(&self) -> Option<f64> {
        match *self {
            Values::Index(_, size) | Values::Permutation(size) | Values::Distinct { size, .. } => {
                Some(size as f64 - 1.0)
            }
            Values::Uniform(_, value) | Values::Constant(value) => Some(value),
            Values::Offsets(total) => Some(total as f64),
            Values::Data(ref data) => data.iter().copied().reduce(f64::max),
            _ => None,
        }
    }

    /// Exact values for the generators that a corpus's sidecars do not have. They depend on the seed alone.
    pub(crate) fn spelled_out(&self, shape: &[i64], seed: u64) -> Option<Vec<f64>> {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let places = 0..shape.iter().product::<i64>();
        let from_end = |back: usize| shape.iter().rev().nth(back).copied().unwrap_or(1);
        let (rows, columns) = (from_end(1), from_end(0));
        let cell = |place: i64| (place / columns % rows, place % columns);
        let mut between =
            |low: f64, high: f64| low + (high - low) * f64::from(random.random_range(1..64)) / 64.0;
        Some(match *self {
            Values::Uniform(low, high) => places.map(|_| between(low, high)).collect(),
            Values::Sorted => places
                .map(|place| (place % columns - columns / 2) as f64)
                .collect(),
            Values::Distinct { size, axis } => {
                let step: i64 = shape[axis + 1..].iter().product();
                places
                    .map(|place| (size - 1 - place / step % shape[axis]) as f64)
                    .collect()
            }
            Values::Invertible => {
                let diagonal = |(row, column)| {
                    if row == column {
                        rows.max(columns) as f64 + 1.0
                    } else {
                        0.0
                    }
                };
                places
                    .map(|place| between(-1.0, 1.0) + diagonal(cell(place)))
                    .collect()
            }
            Values::PositiveDefinite => {
                let factor: Vec<f64> = places.clone().map(|_| between(-1.0, 1.0)).collect();
                let entry = |place: i64| {
                    let (row, column) = cell(place);
                    let line = |line: i64| {
                        &factor[(place - column + (line - row) * rows) as usize..][..rows as usize]
                    };
                    let product: f64 = line(row).iter().zip(line(column)).map(|(a, b)| a * b).sum();
                    product + if row == column { rows as f64 } else { 0.0 }
                };
                places.map(entry).collect()
            }
            _ => return None,
        })
    }
}

impl fmt::Display for Values {
    /// As builders write it: `index(0, 5)`, `sorted` or `[0, 2, 3]`.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (_, parts) = self.option();
        match (
            parts.first().and_then(Json::as_str),
            parts.get(1..).unwrap_or_default(),
        ) {
            (Some(name), []) => f.write_str(name),
            (Some(name), arguments) => write!(f, "{name}({})", commas(arguments)),
            (None, _) => write!(f, "[{}]", commas(&parts)),
        }
    }
}
