//! Lays out one generated tensor, and chooses its elements.

use serde_json::Value as Json;

use super::Generator;
use super::description::{Entry, Fill, real};
use crate::engines::eval::array::{Array, Sizes, extent, item_size, row_major, sizes};
use crate::engines::eval::random::{Key, Stream};
use crate::engines::eval::{Data, Tensor};
use crate::infer::domains::Values;
use crate::infer::domains::plausible::Role;
use crate::ir::meta::{DType, TensorType};

/// Integers of rank 0 are drawn below this.
const SCALAR_BOUND: i64 = 100;

/// The most elements of a tensor that is built whole, as a positive definite matrix is.
const SPELLED_OUT: usize = 1 << 20;

/// One tensor that is to be made.
pub(super) struct Layout {
    pub(super) dtype: DType,
    pub(super) shape: Sizes,
    pub(super) strides: Sizes,
    pub(super) offset: usize,
}

impl Layout {
    pub(super) fn of(ty: &TensorType) -> Option<Layout> {
        let shape = sizes(ty.shape())?;
        let strides = ty
            .strides()
            .map_or_else(|| Some(row_major(&shape)), sizes)?;
        Some(Layout {
            dtype: ty.dtype,
            shape,
            strides,
            offset: usize::try_from(ty.offset.as_int().unwrap_or(0)).ok()?,
        })
    }

    pub(super) fn bytes(&self) -> u128 {
        (self.offset as u128 + extent(&self.shape, &self.strides) as u128)
            * item_size(self.dtype) as u128
    }

    /// What a contiguous copy takes, which is more than its buffer if it is expanded.
    pub(super) fn dense_bytes(&self) -> u128 {
        self.shape
            .iter()
            .fold(item_size(self.dtype) as u128, |bytes, &size| {
                bytes.saturating_mul(size as u128)
            })
    }
}

impl Generator {
    /// `None` if it is left out.
    pub(super) fn tensor<'a>(
        &self,
        layout: &Layout,
        entry: &'a Entry,
        given: Option<&Data>,
        buffer: &mut dyn FnMut(Option<&'a Fill>) -> Array,
    ) -> Option<Data> {
        static ZEROS: Fill = Fill::Drawn(Values::Constant(0.0));
        let values = match (given, &entry.fill) {
            (Some(Data::Tensor(Tensor(array))), _)
                if array.dtype == layout.dtype && array.shape == layout.shape =>
            {
                if entry.group.is_none()
                    && layout.offset == array.offset
                    && array.lies_as(&layout.strides)
                {
                    return given.cloned();
                }
                Some(array.clone())
            }
            // The run says what is wrong with it.
            (Some(other), _) => return Some(other.clone()),
            (None, Some(Fill::Exactly(values)))
                if values.len() == layout.shape.iter().product::<usize>() =>
            {
                Some(literals(values).reshape(&layout.shape))
            }
            (None, _) if !self.fills_gaps => return None,
            (None, _) => None,
        };
        let mut array = buffer(if values.is_some() {
            Some(&ZEROS)
        } else {
            entry.fill.as_ref()
        })
        .view(&layout.shape, &layout.strides, layout.offset);
        array.dtype = layout.dtype;
        values.into_iter().for_each(|values| array.write(&values));
        array.compute();
        Some(Tensor(array).into())
    }

    /// A vector of `length` elements.
    pub(super) fn buffer(
        &self,
        name: &str,
        layout: &Layout,
        length: usize,
        fill: Option<&Fill>,
    ) -> Array {
        let (key, dtype) = (Key::new(self.seed, name), layout.dtype);
        let chosen = match fill {
            _ if self.zeros && !dtype.is_float() => Some(Array::full(0.0, dtype, &[length])),
            Some(Fill::Drawn(values)) => layout.drawn(key, length, values),
            Some(Fill::For(role)) => layout.drawn_for(key, length, role),
            Some(Fill::Constant(value)) => {
                Some(literals(std::slice::from_ref(value)).expand(&[length]))
            }
            _ => None,
        };
        let values = chosen.unwrap_or_else(|| layout.drawn_freely(key, length));
        values.to(dtype).laid_out(&[1], 0).compute().clone()
    }
}

impl Layout {
    fn drawn_freely(&self, key: Key, length: usize) -> Array {
        let dtype = self.dtype;
        let between = |low, high| {
            key.draw(dtype.real(), length, &move |stream| {
                stream.between(low, high)
            })
        };
        let normal = |dtype, length| key.draw(dtype, length, &|stream| stream.normal());
        match dtype {
            _ if dtype.is_complex() => {
                let parts = normal(dtype.real(), 2 * length);
                Array::complex(dtype, [0, 1].map(|part| parts.stepped(0, part, length, 2)))
            }
            DType::F4E2M1FnX2 => between(0, 256),
            _ if dtype.is_float() => normal(
                if dtype.item_size() == 1 {
                    DType::F16
                } else {
                    dtype
                },
                length,
            ),
            DType::Bool => between(0, 2),
            _ => {
                let largest = self
                    .shape
                    .iter()
                    .max()
                    .map_or(SCALAR_BOUND, |&size| size.max(1) as i64);
                between(0, largest.min(i64::MAX >> (64 - 8 * dtype.item_size())))
            }
        }
    }

    /// `None` if the values do not suit this tensor.
    fn drawn(&self, key: Key, length: usize, values: &Values) -> Option<Array> {
        let dtype = self.dtype.real();
        Some(match *values {
            Values::Index(low, high) => {
                key.draw(dtype, length, &move |stream| stream.between(low, high))
            }
            Values::Uniform(low, high) => key.draw(dtype, length, &move |stream| {
                low + (high - low) * stream.uniform(24)
            }),
            Values::Constant(value) => Array::full(value, dtype, &[length]),
            Values::Permutation(size) => Array::vector(
                key.permutation((size as usize).clamp(1, length.max(1)))
                    .into_iter()
                    .cycle()
                    .take(length),
            ),
            Values::Offsets(last) => Array::iota(length) * last as f64 / (length.max(2) - 1) as f64,
            _ => {
                let shape = Vec::from_iter(self.shape.iter().map(|&size| size as i64));
                let is_small = (1..=SPELLED_OUT).contains(&self.shape.iter().product());
                let elements = match values {
                    _ if !is_small || values.misfit(&shape).is_some() => return None,
                    Values::Data(elements) => elements.clone(),
                    _ => values.spelled_out(&shape, key.stream(0).between(0, i64::MAX) as u64)?,
                };
                self.placed(length, &Array::from_vec(elements, &self.shape))
            }
        })
    }

    fn drawn_for(&self, key: Key, length: usize, role: &Role) -> Option<Array> {
        // The narrowest floats come with a scale of their own.
        let is_real = self.dtype.is_float() && self.dtype.item_size() > 1;
        match *role {
            Role::Weight(fan_in) if is_real => Some(key.draw(self.dtype, length, &|stream| {
                stream.normal() / (fan_in as f64).sqrt()
            })),
            Role::Divisor if is_real => Some(key.draw(self.dtype, length, &|stream| {
                let value = 4.0 * stream.uniform(24) - 2.0;
                value + 0.5f64.copysign(value)
            })),
            // Each row is a sequence that is padded at its end, by less than half.
            Role::Mask(keeps) => {
                let (width, rows) = self
                    .shape
                    .split_last()
                    .map_or((1, &[][..]), |(&width, rows)| (width, rows));
                let draw =
                    |stream: &mut Stream| stream.between(width as i64 / 2 + 1, width as i64 + 1);
                let lengths = key
                    .draw(DType::I64, rows.iter().product(), &draw)
                    .reshape(&[rows, &[1]].concat());
                let is_kept = Array::iota(width).lt(lengths).reshape(&self.shape);
                Some(self.placed(length, &if keeps { is_kept } else { is_kept.not() }))
            }
            _ if self.dtype.is_complex() => None,
            _ => self.drawn(key, length, &role.values(self.dtype)?),
        }
    }

    /// A buffer in which this layout finds `elements`.
    fn placed(&self, length: usize, elements: &Array) -> Array {
        let buffer = Array::blank(self.dtype, &[length], &[1], 0);
        buffer
            .view(&self.shape, &self.strides, self.offset)
            .write(elements);
        buffer
    }
}

/// Numbers of JSON as a vector. Integers stay exact.
fn literals(values: &[Json]) -> Array {
    match values
        .iter()
        .map(Json::as_i64)
        .collect::<Option<Vec<i64>>>()
    {
        Some(integers) => Array::vector(integers),
        None => Array::vector(values.iter().map(|value| real(value).unwrap_or(f64::NAN))),
    }
}
