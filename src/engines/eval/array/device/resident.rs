//! A buffer's elements on a device, and the copies to it and from it.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use bytemuck::{cast_slice, cast_slice_mut};
use candle_core::backend::BackendStorage;
use candle_core::op::BackpropOp;
use candle_core::{CpuStorage, DType as Carrier, Device, Storage, Tensor};

use super::{Accelerator, Done, Stop, decline_unless, unless_declined, within_reach};
use crate::engines::eval::array::buffer::Buffer;
use crate::engines::eval::array::walk::{Access, Walk};
use crate::engines::eval::array::{Array, element, item_size, memory};
use crate::ir::meta::DType;

#[derive(Clone, Debug)]
pub(in crate::engines::eval::array) struct Resident {
    /// No other buffer on a device has this tensor's memory.
    flat: Tensor,
    dtype: DType,
    pub(in crate::engines::eval::array) accelerator: Arc<Accelerator>,
}

/// What holds a dtype on a device. candle has no kernels for the narrow signed integers, so they are widened.
pub(super) fn carrier(dtype: DType) -> Done<Carrier> {
    Ok(match dtype {
        DType::Bool | DType::U8 => Carrier::U8,
        DType::I8 | DType::I16 | DType::I32 | DType::I64 => Carrier::I64,
        DType::F16 => Carrier::F16,
        DType::BF16 => Carrier::BF16,
        DType::F32 => Carrier::F32,
        DType::F64 => Carrier::F64,
        _ => return Err(Stop::Declined),
    })
}

fn is_widened(dtype: DType) -> bool {
    matches!(dtype, DType::I8 | DType::I16 | DType::I32)
}

fn in_order(length: usize) -> Walk {
    Walk::new(&[length], &Access::new(&[length], &[1], 0), &[0])
}

impl Accelerator {
    /// The buffer's own tensor, or else a copy on this device. It is declined if it was made as another dtype.
    pub(super) fn flat(&self, buffer: &Buffer, dtype: DType) -> Done<Tensor> {
        if let Some(resident) = buffer.resident() {
            decline_unless(resident.dtype == dtype)?;
            return Ok(resident.flat.clone());
        }
        let length = buffer.len() / item_size(dtype);
        within_reach(&[length])?;
        decline_unless(buffer.len().is_multiple_of(item_size(dtype)))?;
        let host = if is_widened(dtype) {
            let mut wide = memory::zeros::<i64>(length);
            element::load(
                dtype,
                buffer.bytes(),
                &in_order(length),
                0,
                cast_slice_mut(&mut wide),
            );
            CpuStorage::I64(wide)
        } else {
            decline_unless(buffer.host().dtype() == carrier(dtype)?)?;
            buffer.host().clone()
        };
        let copy = Tensor::from_storage(Storage::Cpu(host), length, BackpropOp::none(), false);
        Ok(copy.to_device(&self.device)?)
    }

    pub(in crate::engines::eval::array) fn upload(
        self: &Arc<Self>,
        buffer: &Buffer,
        dtype: DType,
    ) -> Option<Buffer> {
        unless_declined(|| Ok(self.own(self.flat(buffer, dtype)?, dtype)))
    }

    pub(super) fn own(self: &Arc<Self>, flat: Tensor, dtype: DType) -> Buffer {
        Buffer::on_device(Resident {
            flat,
            dtype,
            accelerator: self.clone(),
        })
    }

    /// A buffer with a copy of `values`, in row-major order.
    pub(super) fn keep(self: &Arc<Self>, values: &Tensor, dtype: DType) -> Done<Buffer> {
        let flat = values
            .to_dtype(carrier(dtype)?)?
            .force_contiguous()?
            .flatten_all()?;
        Ok(self.own(flat, dtype))
    }

    pub(super) fn array(self: &Arc<Self>, values: &Tensor, dtype: DType) -> Done<Array> {
        Ok(Array::stored(
            self.keep(values, dtype)?,
            dtype,
            values.dims(),
        ))
    }
}

impl Resident {
    pub(in crate::engines::eval::array) fn bytes(&self) -> usize {
        self.flat.elem_count() * item_size(self.dtype)
    }

    pub(in crate::engines::eval::array) fn note_read(&self) {
        self.accelerator
            .host_reads
            .fetch_add((self.flat.elem_count() > 1).into(), Ordering::Relaxed);
    }

    pub(in crate::engines::eval::array) fn download(&self) -> candle_core::Result<CpuStorage> {
        let (copy, length) = (self.flat.to_device(&Device::Cpu)?, self.flat.elem_count());
        match &*copy.storage_and_layout().0 {
            Storage::Cpu(CpuStorage::I64(wide)) if is_widened(self.dtype) => {
                let mut narrow = Buffer::zeroed(self.dtype, length);
                element::store(
                    self.dtype,
                    narrow.bytes_mut(),
                    0,
                    &in_order(length),
                    0,
                    cast_slice(wide),
                );
                Ok(narrow.host().clone())
            }
            Storage::Cpu(storage) => Ok(storage.clone()),
            _ => Err(candle_core::Error::msg("the copy is not on the CPU")),
        }
    }
}
