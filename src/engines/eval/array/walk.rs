//! The addresses of a strided layout, visited in a given order of its axes.

use std::ops::Range;

use smallvec::SmallVec;

pub(super) type Steps = SmallVec<[i64; 6]>;

/// Where each element of some shape lies. A stride may be negative.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Access {
    pub(super) strides: Steps,
    pub(super) offset: i64,
}

impl Access {
    pub(super) fn new(shape: &[usize], strides: &[usize], offset: usize) -> Access {
        let strides = shape
            .iter()
            .zip(strides)
            .map(|(&size, &stride)| if size == 1 { 0 } else { stride as i64 });
        Access {
            strides: strides.collect(),
            offset: offset as i64,
        }
    }
}

#[derive(Debug)]
pub(super) struct Walk {
    /// Sizes and strides, fastest first. Axes that continue each other are merged, and there is at least one.
    pub(super) axes: SmallVec<[(usize, i64); 6]>,
    offset: i64,
    /// If this is not empty, the fastest axis stands for several short ones, and these are its addresses.
    pub(super) tile: Vec<i64>,
}

/// Along a shorter axis, going from run to run takes longer than the runs do.
const SHORT_RUN: usize = 16;
const TILE: usize = 256;

impl Walk {
    pub(super) fn new(shape: &[usize], access: &Access, fastest_first: &[usize]) -> Walk {
        let mut axes = SmallVec::<[(usize, i64); 6]>::new();
        for &axis in fastest_first.iter().filter(|&&axis| shape[axis] != 1) {
            match axes.last_mut() {
                Some((size, stride)) if *size as i64 * *stride == access.strides[axis] => {
                    *size *= shape[axis]
                }
                _ => axes.push((shape[axis], access.strides[axis])),
            }
        }
        if axes.is_empty() {
            axes.push((1, 0));
        }
        Walk {
            axes,
            offset: access.offset,
            tile: Vec::new(),
        }
    }

    /// The same addresses in longer runs, for a reader that knows of [`Walk::tile`].
    pub(super) fn tiled(mut self) -> Walk {
        if self.axes[0].0 >= SHORT_RUN
            || self.axes.iter().map(|axis| axis.0).product::<usize>() < 4 * TILE
        {
            return self;
        }
        self.tile = vec![0];
        while let Some((size, stride)) = self.axes.first_mut() {
            let fitting = (1..=TILE / self.tile.len()).rfind(|&part| size.is_multiple_of(part));
            let (part, inner) = (fitting.unwrap_or(1), std::mem::take(&mut self.tile));
            for index in 0..part as i64 {
                self.tile
                    .extend(inner.iter().map(|address| address + index * *stride));
            }
            (*size, *stride) = (*size / part, *stride * part as i64);
            if *size > 1 {
                break;
            }
            self.axes.remove(0);
        }
        self.axes.insert(0, (self.tile.len(), 0));
        self
    }

    /// The stride within a run.
    pub(super) fn stride(&self) -> i64 {
        self.axes[0].1
    }

    /// After how many steps the addresses repeat, if they do.
    pub(super) fn period(&self) -> Option<usize> {
        let (&(_, stride), inner) = self.axes.split_last()?;
        (stride == 0).then(|| inner.iter().map(|axis| axis.0).product())
    }

    /// Whether each address is past the one before.
    pub(super) fn ascends(&self) -> bool {
        let mut reach = 0;
        self.axes.iter().all(|&(size, stride)| {
            let is_past = stride > reach;
            reach += (size as i64 - 1) * stride;
            is_past
        })
    }

    pub(super) fn address(&self, position: usize) -> usize {
        self.runs(position, 0).address as usize
    }

    /// Steps `start..start + length` as runs along the fastest axis: their places among those steps,
    /// and their first addresses.
    pub(super) fn runs(&self, start: usize, length: usize) -> Runs<'_> {
        let (mut rest, mut address, mut indices) = (start, self.offset, SmallVec::new());
        for &(size, stride) in &self.axes {
            let index;
            (rest, index) = if rest < size {
                (0, rest)
            } else {
                (rest / size, rest % size)
            };
            address += index as i64 * stride;
            indices.push(index);
        }
        Runs {
            axes: &self.axes,
            indices,
            address,
            done: 0,
            length,
        }
    }
}

pub(super) struct Runs<'a> {
    axes: &'a [(usize, i64)],
    indices: SmallVec<[usize; 6]>,
    address: i64,
    done: usize,
    length: usize,
}

impl Iterator for Runs<'_> {
    type Item = (Range<usize>, i64);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        if self.done == self.length {
            return None;
        }
        let indices = self.indices.as_mut_slice();
        let first = std::mem::take(&mut indices[0]);
        let run = (
            self.done..self.length.min(self.done + self.axes[0].0 - first),
            self.address,
        );
        self.done = run.0.end;
        self.address -= first as i64 * self.axes[0].1;
        for (index, &(size, stride)) in indices.iter_mut().zip(self.axes).skip(1) {
            *index += 1;
            self.address += stride;
            if *index < size {
                break;
            }
            *index = 0;
            self.address -= size as i64 * stride;
        }
        Some(run)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tiled_walk_has_the_addresses_of_the_plain_one() {
        for shape in [[2, 16, 70], [3, 1009, 2], [7, 7, 49], [15, 17, 19]] {
            let access = Access {
                strides: [5000, -1, 20_000].into_iter().collect(),
                offset: 2000,
            };
            let plain = Walk::new(&shape, &access, &[0, 1, 2]);
            let tiled = Walk::new(&shape, &access, &[0, 1, 2]).tiled();
            assert!(!tiled.tile.is_empty());
            for position in 0..shape.iter().product() {
                let within = tiled.tile[position % tiled.tile.len()];
                assert_eq!(
                    tiled.address(position) as i64 + within,
                    plain.address(position) as i64
                );
            }
        }
    }
}
