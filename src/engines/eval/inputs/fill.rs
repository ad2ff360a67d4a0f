//! Lays out one generated tensor, and chooses its elements.

use serde_json::Value as Json;

use super::Generator;
use super::description::{Entry, Fill, real};
use crate::engines::eval::array::{Array, Sizes, extent, item_size, row_major, sizes};
use crate::engines::eval::random::Key;
use crate::engines::eval::{Data, Tensor};
use crate::ir::meta::{DType, TensorType};

/// Integers of rank 0 are drawn below this.
const SCALAR_BOUND: i64 = 100;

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
        let strides = ty.strides().map_or_else(|| Some(row_major(&shape)), sizes)?;
        Some(Layout { dtype: ty.dtype, shape, strides, offset: usize::try_from(ty.offset.as_int().unwrap_or(0)).ok()? })
    }

    pub(super) fn bytes(&self) -> u128 {
        (self.offset as u128 + extent(&self.shape, &self.strides) as u128) * item_size(self.dtype) as u128
    }

    /// What a contiguous copy takes, which is more than its buffer if it is expanded.
    pub(super) fn dense_bytes(&self) -> u128 {
        self.shape.iter().fold(item_size(self.dtype) as u128, |bytes, &size| bytes.saturating_mul(size as u128))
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
        static ZEROS: Fill = Fill::Offsets(0);
        let values = match (given, &entry.fill) {
            (Some(Data::Tensor(Tensor(array))), _) if array.dtype == layout.dtype && array.shape == layout.shape => {
                if entry.group.is_none() && layout.offset == array.offset && array.lies_as(&layout.strides) {
                    return given.cloned();
                }
                Some(array.clone())
            }
            // The run says what is wrong with it.
            (Some(other), _) => return Some(other.clone()),
            (None, Some(Fill::Exactly(values))) if values.len() == layout.shape.iter().product::<usize>() => {
                Some(literals(values).reshape(&layout.shape))
            }
            (None, _) if !self.fills_gaps => return None,
            (None, _) => None,
        };
        let mut array = buffer(if values.is_some() { Some(&ZEROS) } else { entry.fill.as_ref() }).view(
            &layout.shape,
            &layout.strides,
            layout.offset,
        );
        array.dtype = layout.dtype;
        values.into_iter().for_each(|values| array.write(&values));
        array.compute();
        Some(Tensor(array).into())
    }

    /// A vector of `length` elements.
    pub(super) fn buffer(&self, name: &str, layout: &Layout, length: usize, fill: Option<&Fill>) -> Array {
        let (key, dtype) = (Key::new(self.seed, name), layout.dtype);
        let between = |low, high| key.draw(dtype.real(), length, &move |stream| stream.between(low, high));
        let normal = |dtype, length| key.draw(dtype, length, &|stream| stream.normal());
        let values = match fill {
            _ if self.zeros && !dtype.is_float() => Array::full(0.0, dtype, &[length]),
            Some(&Fill::Between(low, high)) => between(low, high),
            Some(&Fill::Permutation(size)) => {
                Array::vector(key.permutation(size.clamp(1, length.max(1))).into_iter().cycle().take(length))
            }
            Some(&Fill::Offsets(last)) => Array::iota(length) * last as f64 / (length.max(2) - 1) as f64,
            Some(Fill::Constant(value)) => literals(std::slice::from_ref(value)).expand(&[length]),
            _ if dtype.is_complex() => Array::complex(
                dtype,
                [0, 1].map({
                    let parts = normal(dtype.real(), 2 * length);
                    move |part| parts.stepped(0, part, length, 2)
                }),
            ),
            _ if dtype == DType::F4E2M1FnX2 => between(0, 256),
            _ if dtype.is_float() => normal(if dtype.item_size() == 1 { DType::F16 } else { dtype }, length),
            None if dtype == DType::Bool => between(0, 2),
            _ => {
                let largest = layout.shape.iter().max().map_or(SCALAR_BOUND, |&size| size.max(1) as i64);
                between(0, largest.min(i64::MAX >> (64 - 8 * dtype.item_size())))
            }
        };
        values.to(dtype).laid_out(&[1], 0).compute().clone()
    }
}

/// Numbers of JSON as a vector. Integers stay exact.
fn literals(values: &[Json]) -> Array {
    match values.iter().map(Json::as_i64).collect::<Option<Vec<i64>>>() {
        Some(integers) => Array::vector(integers),
        None => Array::vector(values.iter().map(|value| real(value).unwrap_or(f64::NAN))),
    }
}
