//! Reductions. They consume a deferred operand block by block, so it is never stored.
//!
//! Floats are summed in `f64`, and the work is split by size alone, so a result does not depend on
//! the number of threads.

use std::ops::Range;

use super::buffer::items;
use super::chunks::each_chunk;
use super::lanes::vectorised;
use super::machine::{Pass, TASK};
use super::memory::{collected, reserve};
use super::program::{Program, Work};
use super::walk::{Access, Walk};
use super::{Array, Lane, Native, Sizes, fastest_first, packed};
use crate::ir::meta::DType;

/// Into how many parts a reduction over the slowest axis is split, each with totals of its own.
const PARTS: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fold {
    Sum,
    Product,
    Max,
    Min,
}

impl Fold {
    pub(crate) fn identity<T: Native>(self) -> T {
        T::from_f64(match self {
            Fold::Sum => 0.0,
            Fold::Product => 1.0,
            Fold::Max => f64::NEG_INFINITY,
            Fold::Min => f64::INFINITY,
        })
    }

    #[inline(always)]
    pub(crate) fn apply<T: Native>(self, a: T, b: T) -> T {
        match self {
            Fold::Sum => a.plus(b),
            Fold::Product => a.times(b),
            Fold::Max => a.greatest(b),
            Fold::Min => a.least(b),
        }
    }
}

impl Array {
    /// The axes stay, with size 1. A sum or product of narrow values has the dtype of their lane.
    pub(crate) fn reduce(&self, fold: Fold, axes: &[usize]) -> Array {
        let is_total = matches!(fold, Fold::Sum | Fold::Product);
        let dtype = match is_total {
            true if self.dtype.is_integral() => DType::I64,
            true => self.dtype.wide(),
            false => self.dtype,
        };
        let (mut shape, program) = (self.shape.clone(), self.program());
        if let Some(totals) = program
            .accelerator()
            .and_then(|device| device.reduce(self, fold, axes, dtype))
        {
            return totals;
        }
        axes.iter().for_each(|&axis| shape[axis] = 1);
        let order = reading_order(&program, self);
        let strides = packed(&shape, order.iter().copied());
        let job = Job {
            pass: Pass::new(&program, &self.shape, &order),
            walk: Walk::new(&self.shape, &Access::new(&shape, &strides, 0), &order),
            count: self.numel(),
            fold,
        };
        let count = shape.iter().product();
        let totals = match program.lane() {
            Lane::F32 => Array::from_vec(job.totals::<f32, f64>(count, f64::from), &[count]),
            Lane::F64 => Array::from_vec(job.totals::<f64, f64>(count, |value| value), &[count]),
            Lane::I64 => Array::from_vec(job.totals::<i64, i64>(count, |value| value), &[count]),
        };
        totals.view(&shape, &strides, 0).to(dtype)
    }

    pub(crate) fn sum(&self, axes: &[usize]) -> Array {
        self.reduce(Fold::Sum, axes)
    }

    pub(crate) fn mean(&self, axes: &[usize]) -> Array {
        self.sum(axes) / self.count(axes) as f64
    }

    /// Undoes a broadcast from `shape`.
    pub(crate) fn summed_to(&self, shape: &[usize]) -> Array {
        let added = self.rank() - shape.len();
        self.sum(&Vec::from_iter(
            (0..self.rank()).filter(|&axis| axis < added || shape[axis - added] == 1),
        ))
        .reshape(shape)
    }

    /// How many elements each result of a reduction stands for.
    pub(crate) fn count(&self, axes: &[usize]) -> usize {
        axes.iter().map(|&axis| self.shape[axis]).product()
    }

    pub(crate) fn axes(&self) -> Sizes {
        (0..self.rank()).collect()
    }

    /// Reduces every axis away.
    pub(crate) fn total(&self, fold: Fold) -> Array {
        self.reduce(fold, &self.axes()).reshape(&[])
    }

    pub(crate) fn any(&self) -> bool {
        self.numel() > 0 && self.total(Fold::Max).item::<f32>() != 0.0
    }
}

/// The order in which the largest operand lies in memory.
pub(super) fn reading_order(program: &Program, array: &Array) -> Sizes {
    let is_whole = |access: &&Access| {
        array
            .shape
            .iter()
            .zip(&access.strides)
            .all(|axis| *axis.0 == 1 || *axis.1 != 0)
    };
    let loads = program
        .steps
        .iter()
        .filter(|step| matches!(step.work, Work::Load(..)));
    match loads.filter_map(|step| step.work.access()).find(is_whole) {
        Some(access) => fastest_first(
            &access
                .strides
                .iter()
                .map(|step| step.unsigned_abs() as usize)
                .collect::<Sizes>(),
        ),
        None => fastest_first(&array.strides),
    }
}

struct Job<'a> {
    pass: Pass<'a>,
    /// Which total each element goes to.
    walk: Walk,
    count: usize,
    fold: Fold,
}

impl Job<'_> {
    fn totals<T: Native, W: Native>(&self, count: usize, widen: impl Fn(T) -> W + Sync) -> Vec<W> {
        let mut totals = collected(std::iter::repeat_n(self.fold.identity::<W>(), count));
        let gather = |positions: Range<usize>, base: usize, totals: &mut [W]| {
            self.pass.run(positions, &mut |start, values| {
                self.add(items(values), start, base, totals, &widen)
            });
        };
        if self.count < 2 * TASK {
            gather(0..self.count, 0, &mut totals);
            return totals;
        }
        let (size, stride) = self.walk.axes[self.walk.axes.len() - 1];
        let slice = self.count / size;
        let positions = |part: usize, slices: usize| {
            part * slices * slice..size.min((part + 1) * slices) * slice
        };
        if stride > 0 {
            let slices = TASK.div_ceil(slice).max(size / 64);
            let length = slices * stride as usize;
            each_chunk(&mut totals, length, 1, |part, totals| {
                gather(positions(part, slices), part * length, totals)
            });
            return totals;
        }
        let slices = size
            .div_ceil(PARTS)
            .max(TASK.max(16 * count).div_ceil(slice));
        let _parts = reserve::<W>(count.saturating_mul(size.div_ceil(slices)));
        let mut parts = totals.repeat(size.div_ceil(slices));
        each_chunk(&mut parts, count, 1, |part, totals| {
            gather(positions(part, slices), 0, totals)
        });
        totals.copy_from_slice(&parts[..count]);
        for part in parts.chunks(count).skip(1) {
            for (total, &value) in totals.iter_mut().zip(part) {
                *total = self.fold.apply(*total, value);
            }
        }
        totals
    }

    fn add<T: Native, W: Native>(
        &self,
        values: &[T],
        start: usize,
        base: usize,
        totals: &mut [W],
        widen: impl Fn(T) -> W,
    ) {
        macro_rules! with {
            ($fold:expr) => {
                vectorised!(
                    for (range, address) in self.walk.runs(start, values.len()) {
                        let (run, totals) =
                            (&values[range], &mut totals[address as usize - base..]);
                        if self.walk.stride() == 0 {
                            totals[0] = $fold.apply(totals[0], widen(across($fold, run)));
                        } else {
                            for (total, &value) in totals.iter_mut().zip(run) {
                                *total = $fold.apply(*total, widen(value));
                            }
                        }
                    }
                )
            };
        }
        match self.fold {
            Fold::Sum => with!(Fold::Sum),
            Fold::Max => with!(Fold::Max),
            Fold::Min => with!(Fold::Min),
            Fold::Product => {
                for (range, address) in self.walk.runs(start, values.len()) {
                    for (step, &value) in values[range].iter().enumerate() {
                        let total = &mut totals
                            [address as usize - base + step * self.walk.stride() as usize];
                        *total = total.times(widen(value));
                    }
                }
            }
        }
    }
}

/// Folds one run, in sixteen interleaved strands.
#[inline(always)]
fn across<T: Native>(fold: Fold, run: &[T]) -> T {
    let ((chunks, rest), mut total) = (run.as_chunks::<16>(), fold.identity());
    if !chunks.is_empty() {
        let mut strands = [total; 16];
        for chunk in chunks {
            for index in 0..16 {
                strands[index] = fold.apply(strands[index], chunk[index]);
            }
        }
        total = merged(fold, strands);
    }
    for &value in rest {
        total = fold.apply(total, value);
    }
    total
}

#[inline(always)]
fn merged<T: Native>(fold: Fold, strands: [T; 16]) -> T {
    // Unless the strands are hidden from it, the optimiser narrows the loop that fills them to fit this tree.
    let mut strands = std::hint::black_box(strands);
    for half in [8, 4, 2, 1] {
        for index in 0..half {
            strands[index] = fold.apply(strands[index], strands[index + half]);
        }
    }
    strands[0]
}
