//! A block of memory, held by candle.

use std::sync::OnceLock;

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use candle_core::CpuStorage;
use half::{bf16, f16};

use super::device::Resident;
use super::item_size;
use crate::ir::meta::DType;

/// A dtype that candle lacks is carried in one of its own that has the same size or a part of it.
#[derive(Clone, Debug)]
pub(super) struct Buffer {
    /// For a buffer on a device, this is a copy that is made when the CPU first reads it.
    host: OnceLock<CpuStorage>,
    resident: Option<Resident>,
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
        let parts = elements * item_size(dtype) / item_size(dtype.real());
        Buffer::on_host(match (dtype.real(), item_size(dtype.real())) {
            (DType::F16, _) => CpuStorage::F16(bytemuck::zeroed_vec::<f16>(parts)),
            (DType::BF16, _) => CpuStorage::BF16(bytemuck::zeroed_vec::<bf16>(parts)),
            (DType::F32, _) => CpuStorage::F32(vec![0.0; parts]),
            (DType::F64, _) => CpuStorage::F64(vec![0.0; parts]),
            (_, 1) => CpuStorage::U8(vec![0; parts]),
            (_, 2) => CpuStorage::I16(vec![0; parts]),
            (_, 4) => CpuStorage::I32(vec![0; parts]),
            _ => CpuStorage::I64(vec![0; parts]),
        })
    }

    pub(super) fn on_host(storage: CpuStorage) -> Buffer {
        Buffer { host: storage.into(), resident: None }
    }

    pub(super) fn on_device(resident: Resident) -> Buffer {
        Buffer { host: OnceLock::new(), resident: Some(resident) }
    }

    pub(super) fn resident(&self) -> Option<&Resident> {
        self.resident.as_ref()
    }

    pub(super) fn host(&self) -> &CpuStorage {
        self.resident.iter().for_each(Resident::note_read);
        self.host.get_or_init(|| self.resident.as_ref().map_or(CpuStorage::U8(Vec::new()), Resident::download))
    }

    pub(super) fn len(&self) -> usize {
        self.resident.as_ref().map_or_else(|| self.bytes().len(), Resident::bytes)
    }

    pub(super) fn bytes(&self) -> &[u8] {
        each_carrier!(self.host(), cast_slice)
    }

    pub(super) fn bytes_mut(&mut self) -> &mut [u8] {
        self.host();
        self.resident = None;
        self.host.get_mut().map_or(&mut [], |host| each_carrier!(host, cast_slice_mut))
    }
}

/// The whole items in `bytes`. Allocators align a block for every item that fits in it.
pub(super) fn items<T: Pod>(bytes: &[u8]) -> &[T] {
    bytemuck::pod_align_to(bytes).1
}

pub(super) fn items_mut<T: Pod>(bytes: &mut [u8]) -> &mut [T] {
    bytemuck::pod_align_to_mut(bytes).1
}
