//! Views: other ways to look at the same storage. Callers have checked their arguments.

use super::{Dims, MemoryFormat, TensorType};
use crate::ir::sym::Dim;

/// Whether a tensor can take another shape without a copy.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Reshaping {
    View(Dims),
    /// The new shape would merge this dimension with the one before it, and memory has them apart.
    Blocked(usize),
    Undecided,
}

impl TensorType {
    /// How this tensor can be viewed as `shape`, which has as many elements.
    ///
    /// The dimensions fall into runs that are each one even stretch of memory. A view exists if
    /// the new shape has a boundary wherever one run ends.
    pub(crate) fn reshaping(&self, shape: &[Dim]) -> Reshaping {
        let Some(strides) = self.strides() else {
            return Reshaping::Undecided;
        };
        if self.rank() == 0 || self.shape.contains(&Dim::ZERO) {
            let kept = (self.shape() == shape).then(|| Dims::from_slice(strides));
            return kept
                .or_else(|| MemoryFormat::Contiguous.strides(shape))
                .map_or(Reshaping::Undecided, Reshaping::View);
        }

        let mut new_strides = Dims::from_slice(shape);
        let mut unplaced = shape.len();
        let (mut step, mut run) = (strides[self.rank() - 1], Dim::ONE);
        for axis in (0..self.rank()).rev() {
            run = run * self.shape[axis];
            let outer = axis.checked_sub(1);
            if outer.is_some_and(|outer| {
                self.shape[outer].is(1) || strides[outer].equals(run * step).is_yes()
            }) {
                continue;
            }
            let (mut covered, mut may_fit) = (Dim::ONE, false);
            while unplaced > 0 && (outer.is_none() || covered != run || shape[unplaced - 1].is(1)) {
                may_fit |= !covered.differs(run);
                unplaced -= 1;
                new_strides[unplaced] = covered * step;
                covered = covered * shape[unplaced];
            }
            let Some(outer) = outer else { break };
            if covered != run {
                let apart = strides[outer].differs(run * step)
                    && self.shape[outer].differs(1)
                    && self.is_empty().is_no();
                return if apart && !may_fit {
                    Reshaping::Blocked(axis)
                } else {
                    Reshaping::Undecided
                };
            }
            (step, run) = (strides[outer], Dim::ONE);
        }
        Reshaping::View(new_strides)
    }

    /// A view of these dimensions in this order. Those left out are held at index 0.
    pub(crate) fn picked(&self, axes: impl Iterator<Item = usize> + Clone) -> TensorType {
        let pick = |dims: &[Dim]| axes.clone().map(|axis| dims[axis]).collect();
        self.viewed(pick(&self.shape), self.strides().map(pick))
    }

    pub(crate) fn transposed(&self, a: usize, b: usize) -> TensorType {
        self.picked((0..self.rank()).map(|axis| {
            if axis == a {
                b
            } else if axis == b {
                a
            } else {
                axis
            }
        }))
    }

    pub(crate) fn unsqueezed(&self, axis: usize) -> TensorType {
        let mut view = self.viewed(self.shape.clone(), self.strides().map(Dims::from_slice));
        if let Some(strides) = &mut view.strides {
            strides.insert(
                axis,
                strides
                    .get(axis)
                    .map_or(Dim::ONE, |&stride| stride * self.shape[axis]),
            );
        }
        view.shape.insert(axis, Dim::ONE);
        view
    }

    /// Takes `length` elements along `axis`, `step` apart, from `start`.
    pub(crate) fn sliced(&self, axis: usize, start: Dim, length: Dim, step: Dim) -> TensorType {
        let mut view = self.clone();
        view.shape[axis] = length;
        view.offset =
            self.offset + start * self.strides().map_or(Dim::UNKNOWN, |strides| strides[axis]);
        if let Some(strides) = &mut view.strides {
            strides[axis] = strides[axis] * step;
        }
        view
    }

    pub(crate) fn selected(&self, axis: usize, index: Dim) -> TensorType {
        self.sliced(axis, index, Dim::ONE, Dim::ONE)
            .picked((0..self.rank()).filter(|&other| other != axis))
    }

    /// Repeats dimensions of size 1, and adds leading ones, with a stride of 0.
    pub(crate) fn expanded(&self, shape: Dims) -> TensorType {
        let strides = self.strides().map(|own| {
            let mut strides: Dims = shape.iter().map(|_| Dim::ZERO).collect();
            let added = shape.len() - self.rank();
            for axis in (0..shape.len()).rev() {
                strides[axis] = match axis.checked_sub(added) {
                    Some(old) if !self.shape[old].is(1) || shape[axis].is(1) => own[old],
                    None if shape[axis].is(1) && self.rank() > 0 => {
                        shape[axis + 1] * strides[axis + 1]
                    }
                    _ => Dim::ZERO,
                };
            }
            strides
        });
        self.viewed(shape, strides)
    }
}
