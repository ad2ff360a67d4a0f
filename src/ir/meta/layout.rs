//! Memory formats, and questions about how a tensor lies in memory.

use smallvec::{SmallVec, smallvec};

use super::{Dims, TensorType, elementwise};
use crate::ir::sym::{Dim, Truth};

/// An order of dimensions in memory that an operator can be asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum MemoryFormat {
    /// `torch.contiguous_format`
    Contiguous,
    /// `torch.preserve_format`
    Preserve,
    /// `torch.channels_last`
    ChannelsLast,
    /// `torch.channels_last_3d`
    ChannelsLast3d,
}

/// Dimension numbers, from the one that varies fastest in memory to the slowest.
pub(crate) type Order = SmallVec<[usize; 6]>;

impl MemoryFormat {
    /// In the order of PyTorch's enum, whose numbers a call may use.
    pub(crate) const ALL: [MemoryFormat; 4] = [
        MemoryFormat::Contiguous,
        MemoryFormat::Preserve,
        MemoryFormat::ChannelsLast,
        MemoryFormat::ChannelsLast3d,
    ];

    /// The name in the `torch` module.
    pub fn torch_name(self) -> &'static str {
        match self {
            MemoryFormat::Contiguous => "contiguous_format",
            MemoryFormat::Preserve => "preserve_format",
            MemoryFormat::ChannelsLast => "channels_last",
            MemoryFormat::ChannelsLast3d => "channels_last_3d",
        }
    }

    /// The channels-last format for tensors of this rank, if there is one.
    pub(crate) fn channels_last_for(rank: usize) -> Option<MemoryFormat> {
        [MemoryFormat::ChannelsLast, MemoryFormat::ChannelsLast3d]
            .into_iter()
            .find(|format| format.rank() == Some(rank))
    }

    /// The only rank that the format applies to.
    pub(crate) fn rank(self) -> Option<usize> {
        match self {
            MemoryFormat::ChannelsLast => Some(4),
            MemoryFormat::ChannelsLast3d => Some(5),
            MemoryFormat::Contiguous | MemoryFormat::Preserve => None,
        }
    }

    fn order(self, rank: usize) -> Option<Order> {
        match (self, rank) {
            (MemoryFormat::Contiguous, _) => Some((0..rank).rev().collect()),
            (MemoryFormat::ChannelsLast, 4) => Some(smallvec![1, 3, 2, 0]),
            (MemoryFormat::ChannelsLast3d, 5) => Some(smallvec![1, 4, 3, 2, 0]),
            _ => None,
        }
    }

    /// The strides of a new tensor in this format.
    pub(crate) fn strides(self, shape: &[Dim]) -> Option<Dims> {
        Some(dense_strides(shape, self.order(shape.len())?))
    }
}

/// Packs a tensor without gaps, taking its dimensions from the fastest to the slowest.
///
/// PyTorch writes `Max(1, u0)` where this has `u0`. They differ only for an empty tensor,
/// whose strides cannot matter.
pub(crate) fn dense_strides(shape: &[Dim], fastest_first: impl IntoIterator<Item = usize>) -> Dims {
    let mut strides = Dims::from_slice(shape);
    let mut next = Dim::ONE;
    for axis in fastest_first {
        strides[axis] = next;
        if !shape[axis].is(0) {
            next = next * shape[axis];
        }
    }
    strides
}

impl TensorType {
    pub(crate) fn is_contiguous(&self) -> Truth {
        self.is_in(MemoryFormat::Contiguous)
    }

    /// Whether the strides are those of `format`, dimensions of size 1 aside.
    pub(crate) fn is_in(&self, format: MemoryFormat) -> Truth {
        match format.order(self.rank()) {
            None => Truth::No,
            Some(_) if format == MemoryFormat::Contiguous && self.shape.contains(&Dim::ZERO) => {
                Truth::Yes
            }
            Some(order) => self.is_packed_in(order),
        }
    }

    fn is_packed_in(&self, order: Order) -> Truth {
        let Some(strides) = self.strides() else {
            return Truth::Unknown;
        };
        let (mut answer, mut expected) = (Truth::Yes, Dim::ONE);
        for axis in order.into_iter().filter(|&axis| !self.shape[axis].is(1)) {
            answer = answer & strides[axis].equals(expected);
            if answer.is_no() {
                break;
            }
            expected = expected * self.shape[axis];
        }
        answer
    }

    /// Whether some order of the dimensions packs the tensor with no gap and no overlap.
    pub(crate) fn is_dense(&self) -> Truth {
        let Some(strides) = self.strides() else {
            return Truth::Unknown;
        };
        if self.is_contiguous().is_yes() {
            return Truth::Yes;
        }
        let mut pending: Order = (0..self.rank())
            .filter(|&axis| !self.shape[axis].is(1))
            .collect();
        let mut expected = Dim::ONE;
        while let Some(next) = pending.iter().position(|&axis| strides[axis] == expected) {
            expected = expected * self.shape[pending.swap_remove(next)];
        }
        match pending.iter().all(|&axis| strides[axis].differs(expected)) {
            _ if pending.is_empty() => Truth::Yes,
            true => Truth::No,
            false => Truth::Unknown,
        }
    }

    /// Whether a stride of 0 makes several elements one location.
    pub(crate) fn overlaps_itself(&self) -> Truth {
        let Some(strides) = self.strides() else {
            return Truth::Unknown;
        };
        let apart = self
            .shape
            .iter()
            .zip(strides)
            .map(|(size, stride)| !stride.equals(0) | size.less_than(2));
        !Truth::all(apart) & !self.is_empty()
    }

    /// The format that kernels take this tensor to be in: channels-last if its strides are
    /// ordered that way, even with gaps.
    pub(crate) fn suggested_format(&self) -> Option<MemoryFormat> {
        let Some(channels_last) = MemoryFormat::channels_last_for(self.rank()) else {
            return Some(MemoryFormat::Contiguous);
        };
        let strides = self.strides()?;
        let mut floor = Dim::ZERO;
        for axis in channels_last.order(self.rank())? {
            // With one channel and one pixel, both formats fit, and PyTorch settles for contiguous.
            let ambiguous = axis == 0 && floor == strides[1];
            if strides[1].is(0)
                || self.shape[axis].is(0)
                || ambiguous
                || strides[axis].order(floor)?.is_lt()
            {
                return Some(MemoryFormat::Contiguous);
            }
            floor = strides[axis] * self.shape[axis];
        }
        Some(channels_last)
    }

    /// `axes` from the largest stride to the smallest. Ties keep their order.
    pub(crate) fn axes_by_stride(&self, axes: impl IntoIterator<Item = usize>) -> Option<Order> {
        let strides = self.strides()?;
        let mut sorted = Order::new();
        for axis in axes {
            let mut place = sorted.len();
            while place > 0 && strides[sorted[place - 1]].order(strides[axis])?.is_lt() {
                place -= 1;
            }
            sorted.insert(place, axis);
        }
        Some(sorted)
    }

    /// The strides of a copy made with `preserve_format`.
    pub(super) fn preserved_strides(&self) -> Option<Dims> {
        if self.is_dense().is_yes() {
            self.strides().map(Dims::from_slice)
        } else {
            elementwise::ordered_strides(&self.shape, &[self])
        }
    }
}
