//! Views, and the copies that stand in where no view will do.

use super::{Array, Sizes, row_major, same_places};
use crate::ir::meta::DType;

impl Array {
    pub(crate) fn view(&self, shape: &[usize], strides: &[usize], offset: usize) -> Array {
        Array {
            storage: self.storage.clone(),
            shape: shape.into(),
            strides: strides.into(),
            offset,
            ..*self
        }
    }

    fn changed(&self, change: impl FnOnce(&mut Array)) -> Array {
        let mut view = self.clone();
        change(&mut view);
        view
    }

    pub(crate) fn permute(&self, axes: &[usize]) -> Array {
        let pick = |from: &Sizes| axes.iter().map(|&axis| from[axis]).collect::<Sizes>();
        self.view(&pick(&self.shape), &pick(&self.strides), self.offset)
    }

    pub(crate) fn move_axis(&self, from: usize, to: usize) -> Array {
        let mut axes: Sizes = (0..self.rank()).filter(|&axis| axis != from).collect();
        axes.insert(to, from);
        self.permute(&axes)
    }

    /// Swaps the last two axes.
    pub(crate) fn transposed(&self) -> Array {
        self.move_axis(self.rank() - 1, self.rank() - 2)
    }

    pub(crate) fn narrow(&self, axis: usize, start: usize, length: usize) -> Array {
        self.stepped(axis, start, length, 1)
    }

    pub(crate) fn stepped(&self, axis: usize, start: usize, length: usize, step: usize) -> Array {
        self.changed(|view| {
            view.offset += start * view.strides[axis];
            (view.shape[axis], view.strides[axis]) = (length, view.strides[axis] * step);
        })
    }

    pub(crate) fn select(&self, axis: usize, index: usize) -> Array {
        self.changed(|view| {
            view.shape.remove(axis);
            view.offset += index * view.strides.remove(axis);
        })
    }

    pub(crate) fn unsqueeze(&self, axis: usize) -> Array {
        self.changed(|view| {
            view.shape.insert(axis, 1);
            view.strides.insert(axis, 1);
        })
    }

    /// A tensor of rank 0 counts as a vector wherever an axis is named.
    pub(crate) fn at_least_1d(&self) -> Array {
        if self.rank() == 0 {
            self.unsqueeze(0)
        } else {
            self.clone()
        }
    }

    /// This vector, ready to broadcast along one axis of a tensor of this rank.
    pub(crate) fn along(&self, axis: usize, rank: usize) -> Array {
        (axis + 1..rank).fold(self.flat(), |view, _| view.unsqueeze(1))
    }

    /// Axes are matched from the last. Leading axes of size 1 may be dropped.
    pub(crate) fn expand(&self, shape: &[usize]) -> Array {
        let mut strides = Sizes::from_elem(0, shape.len());
        for (axis, own) in (0..shape.len()).rev().zip((0..self.rank()).rev()) {
            debug_assert!(
                self.shape[own] == shape[axis] || self.shape[own] == 1,
                "{:?} to {shape:?}",
                self.shape
            );
            strides[axis] = if self.shape[own] == shape[axis] {
                self.strides[own]
            } else {
                0
            };
        }
        self.view(shape, &strides, self.offset)
    }

    /// Makes two axes of one.
    pub(crate) fn split_axis(&self, axis: usize, outer: usize, inner: usize) -> Array {
        self.changed(|view| {
            view.shape[axis] = inner;
            view.shape.insert(axis, outer);
            view.strides.insert(axis, inner * view.strides[axis]);
        })
    }

    /// Whether these strides would put every element where it is.
    pub(crate) fn lies_as(&self, strides: &[usize]) -> bool {
        same_places(&self.shape, &self.strides, strides)
    }

    pub(crate) fn is_contiguous(&self) -> bool {
        self.lies_as(&row_major(&self.shape))
    }

    pub(crate) fn contiguous(&self) -> Array {
        if self.is_contiguous() && !self.signs.any() {
            self.clone()
        } else {
            self.laid_out(&row_major(&self.shape), 0)
        }
    }

    pub(crate) fn reshape(&self, shape: &[usize]) -> Array {
        debug_assert_eq!(
            self.numel(),
            shape.iter().product::<usize>(),
            "{:?} to {shape:?}",
            self.shape
        );
        match self.strides_as(shape) {
            Some(strides) => self.view(shape, &strides, self.offset),
            None => {
                let flat = self.contiguous();
                flat.view(shape, &row_major(shape), flat.offset)
            }
        }
    }

    /// The strides under which the same elements have another shape, if there are any.
    fn strides_as(&self, shape: &[usize]) -> Option<Sizes> {
        let mut own = self
            .shape
            .iter()
            .zip(&self.strides)
            .rev()
            .filter(|axis| *axis.0 != 1);
        let (mut strides, mut left, mut stride) = (Sizes::from_slice(shape), 1usize, 1);
        for (axis, &size) in shape.iter().enumerate().rev() {
            while left.checked_rem(size)? != 0 {
                let (&next_size, &next_stride) = own.next()?;
                stride = if left == 1 {
                    next_stride
                } else {
                    (next_stride == stride * left).then_some(stride)?
                };
                left *= next_size;
            }
            strides[axis] = stride;
            (left, stride) = (left / size, stride * size);
        }
        Some(strides)
    }

    pub(crate) fn flat(&self) -> Array {
        self.reshape(&[self.numel()])
    }

    /// As `[before, these axes, after]`.
    pub(crate) fn around(&self, axes: std::ops::Range<usize>) -> Array {
        let parts = [
            &self.shape[..axes.start],
            &self.shape[axes.clone()],
            &self.shape[axes.end..],
        ];
        self.reshape(&parts.map(|sizes| sizes.iter().product()))
    }

    /// The same memory and layout, with elements of another dtype.
    pub(crate) fn reinterpreted(&self, dtype: DType) -> Array {
        Array {
            dtype,
            ..self.clone()
        }
    }

    pub(crate) fn shape_with(&self, axis: usize, size: usize) -> Sizes {
        self.changed(|view| view.shape[axis] = size).shape
    }

    /// The real and imaginary parts of complex numbers, along a new last axis. Of a conjugate view, this is a copy.
    pub(crate) fn pairs(&self) -> Array {
        if self.signs.conjugated {
            return Array::complex(self.dtype, self.parts()).pairs();
        }
        self.changed(|view| {
            view.strides
                .iter_mut()
                .chain([&mut view.offset])
                .for_each(|step| *step *= 2);
            view.shape.push(2);
            view.strides.push(1);
            view.dtype = view.dtype.real();
        })
    }

    /// The real and the imaginary part, of any dtype.
    pub(crate) fn parts(&self) -> [Array; 2] {
        if self.signs.conjugated {
            let [real, imaginary] = self.conjugate_view().parts();
            [real, imaginary.negative_view()]
        } else if self.dtype.is_complex() {
            [0, 1].map(|part| self.pairs().select(self.rank(), part))
        } else {
            [self.clone(), Array::full(0.0, self.dtype, &self.shape)]
        }
    }

    pub(crate) fn complex(dtype: DType, parts: [Array; 2]) -> Array {
        let shape = super::broadcast(parts.iter().map(|part| &part.shape));
        let whole = Array::blank(dtype, &shape, &row_major(&shape), 0);
        whole
            .parts()
            .iter()
            .zip(&parts)
            .for_each(|(place, part)| place.write(part));
        whole
    }

    /// Pieces of one dtype, joined along an axis.
    pub(crate) fn concat(pieces: &[Array], axis: usize) -> Array {
        let shape = pieces[0].shape_with(axis, pieces.iter().map(|piece| piece.shape[axis]).sum());
        let whole = Array::blank(pieces[0].dtype, &shape, &row_major(&shape), 0);
        whole.write_pieces(pieces, axis);
        whole
    }

    pub(crate) fn write_pieces(&self, pieces: &[Array], axis: usize) {
        let mut start = 0;
        for piece in pieces.iter().filter(|piece| piece.numel() > 0) {
            self.narrow(axis, start, piece.shape[axis]).write(piece);
            start += piece.shape[axis];
        }
    }
}
