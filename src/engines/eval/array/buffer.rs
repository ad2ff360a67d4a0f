//! A block of memory, held by candle.

use std::sync::OnceLock;

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use candle_core::CpuStorage;

use super::device::Resident;
use super::item_size;
use super::memory::{Charge, Interruption, reserve, zeros};
use crate::ir::meta::DType;

/// A dtype that candle lacks is carried in one of its own that has the same size or a part of it.
#[derive(Debug)]
pub(super) struct Buffer {
    /// For a buffer on a device, this is a copy that is made when the CPU first reads it.
    host: OnceLock<CpuStorage>,
    resident: Option<Resident>,
    _charge: Charge,
}

impl Clone for Buffer {
    fn clone(&self) -> Buffer {
        Buffer {
            _charge: reserve::<u8>(self.len()),
            host: self.host.clone(),
            resident: self.resident.clone(),
        }
    }
}

macro_rules! each_carrier {
    ($storage:expr, $cast:ident) => {
        match $storage {
            CpuStorage::U8(items) => $cast(items),
            CpuStorage::I16(items) => $cast(items),
            CpuStorage::I32(items) => $cast(items),
            CpuStorage::I64(items) => $cast(items),
            CpuStorage::F16(items) => $cast(items),
            CpuStorage::BF16(items) => $cast(items),
            CpuStorage::F32(items) => $cast(items),
            CpuStorage::F64(items) => $cast(items),
            _ => Default::default(),
        }
    };
}

impl Buffer {
    pub(super) fn zeroed(dtype: DType, elements: usize) -> Buffer {
        let parts = elements.saturating_mul(item_size(dtype) / item_size(dtype.real()));
        Buffer::on_host(match (dtype.real(), item_size(dtype.real())) {
            (DType::F16, _) => CpuStorage::F16(zeros(parts)),
            (DType::BF16, _) => CpuStorage::BF16(zeros(parts)),
            (DType::F32, _) => CpuStorage::F32(zeros(parts)),
            (DType::F64, _) => CpuStorage::F64(zeros(parts)),
            (_, 1) => CpuStorage::U8(zeros(parts)),
            (_, 2) => CpuStorage::I16(zeros(parts)),
            (_, 4) => CpuStorage::I32(zeros(parts)),
            _ => CpuStorage::I64(zeros(parts)),
        })
    }

    pub(super) fn on_host(storage: CpuStorage) -> Buffer {
        Buffer::charged(storage.into(), None)
    }

    pub(super) fn on_device(resident: Resident) -> Buffer {
        Buffer::charged(OnceLock::new(), Some(resident))
    }

    fn charged(host: OnceLock<CpuStorage>, resident: Option<Resident>) -> Buffer {
        let mut buffer = Buffer {
            host,
            resident,
            _charge: Charge::default(),
        };
        buffer._charge = Charge::new(buffer.len());
        buffer
    }

    pub(super) fn resident(&self) -> Option<&Resident> {
        self.resident.as_ref()
    }

    pub(super) fn host(&self) -> &CpuStorage {
        self.resident.iter().for_each(Resident::note_read);
        let download = |resident: &Resident| {
            resident
                .download()
                .unwrap_or_else(|error| Interruption::Device(error.to_string()).raise())
        };
        self.host.get_or_init(|| {
            self.resident
                .as_ref()
                .map_or(CpuStorage::U8(Vec::new()), download)
        })
    }

    pub(super) fn len(&self) -> usize {
        self.resident
            .as_ref()
            .map_or_else(|| self.bytes().len(), Resident::bytes)
    }

    pub(super) fn bytes(&self) -> &[u8] {
        each_carrier!(self.host(), cast_slice)
    }

    pub(super) fn bytes_mut(&mut self) -> &mut [u8] {
        self.host();
        self.resident = None;
        self.host
            .get_mut()
            .map_or(&mut [], |host| each_carrier!(host, cast_slice_mut))
    }
}

/// The whole items in `bytes`. Allocators align a block for every item that fits in it.
pub(super) fn items<T: Pod>(bytes: &[u8]) -> &[T] {
    bytemuck::pod_align_to(bytes).1
}

pub(super) fn items_mut<T: Pod>(bytes: &mut [u8]) -> &mut [T] {
    bytemuck::pod_align_to_mut(bytes).1
}
