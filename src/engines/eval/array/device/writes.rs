//! Writing to a part of a buffer on a device: to a view, or at addresses.

use std::sync::Arc;

use candle_core::{DType as Carrier, Tensor};

use super::resident::carrier;
use super::{Accelerator, decline_unless, unless_declined, within_reach};
use crate::engines::eval::array::buffer::Buffer;
use crate::engines::eval::array::gather::Combine;
use crate::engines::eval::array::program::Program;
use crate::engines::eval::array::walk::{Access, Walk};
use crate::engines::eval::array::{Array, Fold, fastest_first};
use crate::ir::meta::DType;

impl Accelerator {
    /// `buffer` with the results of `program` at the places of `target`. Unless it `is_shared`, it is used up.
    pub(in crate::engines::eval::array) fn write(
        self: &Arc<Self>,
        program: &Program,
        target: &Array,
        buffer: &Buffer,
        is_shared: bool,
    ) -> Option<Buffer> {
        let access = Access::new(&target.shape, &target.strides, target.offset);
        let walk = Walk::new(&target.shape, &access, &fastest_first(&target.strides));
        unless_declined(|| {
            decline_unless(walk.ascends() || target.numel() == 1)?;
            let values = self
                .in_order_of(target, program)?
                .to_dtype(carrier(target.dtype)?)?;
            let mut window = spread(&values, &walk)?;
            let flat = self.flat(buffer, target.dtype)?;
            if window.elem_count() > target.numel() {
                let is_written = spread(
                    &Tensor::ones(target.numel(), Carrier::U8, &self.device)?,
                    &walk,
                )?;
                window = is_written.where_cond(
                    &window,
                    &flat.narrow(0, target.offset, window.elem_count())?,
                )?;
            }
            let flat = if is_shared { flat.copy()? } else { flat };
            flat.slice_set(&window, 0, target.offset)?;
            Ok(self.own(flat, target.dtype))
        })
    }

    /// As [`Array::scattered`]. candle gives each row a thread, which writes in order, so rows are made as many as can be.
    pub(in crate::engines::eval::array) fn scatter(
        self: &Arc<Self>,
        base: &Array,
        addresses: &Array,
        values: &Array,
        combine: Combine,
    ) -> Option<Array> {
        unless_declined(|| {
            decline_unless(matches!(combine, None | Some(Fold::Sum)))?;
            within_reach(&addresses.shape).and(within_reach(&base.shape))?;
            let places = self.array(
                &self.values(&(addresses - base.offset as f64))?,
                addresses.dtype,
            )?;
            let [outer, inner] = untouched(&base.shape, &places);
            let rows = |x: &Array| x.reshape(&[outer, x.numel() / outer / inner, inner]);
            let starts = Array::iota(outer).along(0, 3) * rows(base).shape[1] as f64;
            let index = self.values(&(rows(&places) / inner as f64 - starts))?;
            let (whole, values) = (
                self.values(&rows(base))?,
                self.values(values)?.reshape(index.shape())?,
            );
            let result = match combine {
                None => whole.scatter(&index, &values, 1),
                Some(_) => whole.scatter_add(&index, &values, 1),
            }?;
            let lane = if base.dtype.is_integral() {
                DType::I64
            } else {
                base.dtype.wide()
            };
            Ok(self
                .array(&result.reshape(&base.shape[..])?, lane)?
                .to(base.dtype))
        })
    }
}

/// The elements from the first place of `walk` to its last: `values` at its places, and zeros between them.
fn spread(values: &Tensor, walk: &Walk) -> candle_core::Result<Tensor> {
    let mut rows = values.reshape((values.elem_count(), 1))?;
    for &(size, stride) in walk.axes.iter().filter(|axis| axis.0 > 1) {
        let ((count, length), stride) = (rows.dims2()?, stride as usize);
        let joined = rows
            .contiguous()?
            .pad_with_zeros(1, 0, stride - length)?
            .reshape((count / size, size * stride))?;
        rows = joined.narrow(1, 0, (size - 1) * stride + length)?;
    }
    rows.flatten_all()?.contiguous()
}

/// How many elements the first and the last axes have, along which each of `places` stays where it is itself.
fn untouched(shape: &[usize], places: &Array) -> [usize; 2] {
    let (count, rank) = (places.numel(), shape.len().min(places.rank()));
    let leading = (1..=rank).rev().find(|&axes| {
        let (outer, rest) = (
            shape[..axes].iter().product(),
            shape[axes..].iter().product::<usize>(),
        );
        shape[..axes] == places.shape[..axes]
            && !(places.reshape(&[outer, count / outer]) / rest as f64)
                .ne(Array::iota(outer).unsqueeze(1))
                .any()
    });
    let leading = leading.unwrap_or(0);
    let trailing = (1..=rank - leading)
        .rev()
        .map(|axes| &shape[shape.len() - axes..])
        .find(|sizes| {
            let inner = sizes.iter().product();
            places.shape.ends_with(sizes)
                && !places
                    .reshape(&[count / inner, inner])
                    .truncated_remainder(inner as f64)
                    .ne(Array::iota(inner))
                    .any()
        });
    [&shape[..leading], trailing.unwrap_or_default()].map(|sizes| sizes.iter().product())
}
