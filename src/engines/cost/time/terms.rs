//! The terms of one kernel's time.

use smallvec::SmallVec;

use crate::base::arrange::Arrange;
use crate::engines::cost::Hardware;
use crate::infer::Site;
use crate::ir::meta::{DType, TensorType};
use crate::ir::sym::Dim;

/// One run of a kernel. `site` is its last call.
#[derive(Clone, Copy)]
pub(super) struct Kernel<'a> {
    pub(super) site: Site<'a>,
    /// Those that are read and those that are written.
    pub(super) bytes: f64,
    pub(super) written: f64,
    pub(super) flops: f64,
}

pub(super) struct Terms<'h> {
    hardware: &'h Hardware,
    /// The table that the next terms have their constants in.
    kind: &'static str,
    nominal: SmallVec<[((&'static str, &'static str), f64); 16]>,
}

impl<'h> Terms<'h> {
    pub(super) fn new(hardware: &'h Hardware, kind: &'static str) -> Terms<'h> {
        Terms {
            hardware,
            kind,
            nominal: SmallVec::new(),
        }
    }

    pub(super) fn of(&mut self, kind: &'static str) -> &mut Self {
        self.kind = kind;
        self
    }

    /// The constant is the microseconds of each.
    pub(super) fn events(&mut self, term: &'static str, count: f64) -> &mut Self {
        self.add(term, count * 1e-6)
    }

    pub(super) fn bytes(&mut self, term: &'static str, bytes: f64) -> &mut Self {
        self.add(term, bytes / self.hardware.rates.bandwidth)
    }

    /// The constant is the number of operations in `f32` that take as long as one element.
    pub(super) fn elements(&mut self, term: &'static str, count: f64) -> &mut Self {
        self.add(term, count / self.hardware.rates.flops32)
    }

    /// `rate` is from [`Terms::rate`].
    pub(super) fn flops(&mut self, term: &'static str, flops: f64, rate: f64) -> &mut Self {
        self.add(term, flops / rate)
    }

    pub(super) fn rate(&self, dtype: DType, is_convolution: bool) -> f64 {
        self.hardware.rates.of(dtype, is_convolution)
    }

    fn add(&mut self, term: &'static str, seconds: f64) -> &mut Self {
        self.nominal
            .extend((seconds > 0.0).then_some(((self.kind, term), seconds)));
        self
    }

    pub(super) fn nominal(&self) -> &[((&'static str, &'static str), f64)] {
        &self.nominal
    }

    pub(super) fn seconds(&self) -> f64 {
        let seconds = |&((kind, term), nominal): &((&str, &str), f64)| {
            let constants = self.hardware.kernels.get(kind);
            nominal * constants.and_then(|own| own.get(term)).unwrap_or(&1.0)
        };
        self.nominal.iter().map(seconds).sum()
    }
}

pub(super) fn number(figure: Dim) -> Option<f64> {
    figure.as_int().map(|number| number as f64)
}

pub(super) fn sizes(tensor: &TensorType) -> Option<SmallVec<[f64; 5]>> {
    tensor.shape().iter().copied().map(number).collect()
}

/// 1 if a term applies, and otherwise 0.
pub(super) fn when(applies: bool) -> f64 {
    f64::from(applies)
}

/// `size`, rounded up to whole tiles.
pub(super) fn padded(size: f64, tile: f64) -> f64 {
    (size / tile).ceil() * tile
}

/// Whether rows of this many elements do not start at multiples of 16 bytes, which the fast kernels need.
pub(super) fn is_misaligned(size: f64, dtype: DType) -> bool {
    size * dtype.item_size() as f64 % 16.0 != 0.0
}

/// The axes that have several distinct elements, from the one whose elements lie closest.
pub(super) fn axes_by_stride(tensor: &TensorType) -> SmallVec<[usize; 5]> {
    let stride = |axis: usize| tensor.strides().and_then(|strides| strides[axis].as_int());
    let mut axes: SmallVec<[usize; 5]> = (0..tensor.rank())
        .rev()
        .filter(|&axis| !tensor.shape[axis].is(1) && stride(axis) != Some(0))
        .collect();
    axes.arrange_by(|&axis| stride(axis));
    axes
}
