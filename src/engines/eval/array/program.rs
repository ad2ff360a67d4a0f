//! Pointwise work that is yet to be done: a list of steps, the last of which gives the result.

use std::sync::Arc;

use smallvec::{SmallVec, smallvec};

use super::buffer::Buffer;
use super::lanes::Op;
use super::walk::{Access, Walk};
use super::{Accelerator, Array, Lane, fastest_first};
use crate::ir::meta::DType;

#[derive(Clone, Debug, Default)]
pub(super) struct Program {
    pub(super) steps: Vec<Instruction>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Instruction {
    pub(super) work: Work,
    pub(super) lane: Lane,
    /// Earlier steps.
    pub(super) operands: SmallVec<[usize; 3]>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Work {
    /// The bits of an `f64`, or of an `i64` in that lane.
    Constant(u64),
    Load(Source, Access),
    /// Each element's own address.
    Position(Access),
    /// The elements at the addresses that the operand gives.
    Gather(Source),
    Cast,
    Apply(Op),
}

#[derive(Clone, Debug)]
pub(super) struct Source {
    pub(super) buffer: Arc<Buffer>,
    pub(super) dtype: DType,
}

impl PartialEq for Source {
    fn eq(&self, other: &Source) -> bool {
        Arc::ptr_eq(&self.buffer, &other.buffer) && self.dtype == other.dtype
    }
}

impl Work {
    pub(super) fn access(&self) -> Option<&Access> {
        match self {
            Work::Load(_, access) | Work::Position(access) => Some(access),
            _ => None,
        }
    }

    pub(super) fn source(&self) -> Option<&Source> {
        match self {
            Work::Load(source, _) | Work::Gather(source) => Some(source),
            _ => None,
        }
    }
}

impl Program {
    pub(super) fn leaf(work: Work, lane: Lane) -> Program {
        Program {
            steps: vec![Instruction {
                work,
                lane,
                operands: SmallVec::new(),
            }],
        }
    }

    pub(super) fn lane(&self) -> Lane {
        self.steps[self.steps.len() - 1].lane
    }

    /// Adds a step on the result so far.
    pub(super) fn then(&mut self, work: Work, lane: Lane) {
        self.steps.push(Instruction {
            work,
            lane,
            operands: smallvec![self.steps.len() - 1],
        });
    }

    /// Takes in the steps of `other` that this lacks, and gives the place of its result.
    pub(super) fn absorb(&mut self, other: Program) -> usize {
        if self.steps.is_empty() {
            *self = other;
            return self.steps.len() - 1;
        }
        let mut places = SmallVec::<[usize; 16]>::new();
        for mut step in other.steps {
            step.operands
                .iter_mut()
                .for_each(|operand| *operand = places[*operand]);
            places.push(
                self.steps
                    .iter()
                    .position(|own| *own == step)
                    .unwrap_or_else(|| {
                        self.steps.push(step);
                        self.steps.len() - 1
                    }),
            );
        }
        places[places.len() - 1]
    }

    /// The time for one element, in units of one addition.
    pub(super) fn cost(&self) -> usize {
        let cost = |step: &Instruction| match step.work {
            Work::Constant(_) => 0,
            Work::Apply(Op::Exp | Op::Log | Op::Tanh | Op::Erf) | Work::Gather(_) => 8,
            Work::Apply(Op::Sin | Op::Cos | Op::Scalar(_)) => 50,
            _ => 1,
        };
        self.steps.iter().map(cost).sum()
    }

    /// The device that an operand is on, if one is.
    pub(super) fn accelerator(&self) -> Option<Arc<Accelerator>> {
        self.steps
            .iter()
            .find_map(|step| Some(step.work.source()?.buffer.resident()?.accelerator.clone()))
    }

    /// Whether every element is the same.
    pub(super) fn is_uniform(&self) -> bool {
        let mut accesses = self.steps.iter().filter_map(|step| step.work.access());
        accesses.all(|access| access.strides.iter().all(|&stride| stride == 0))
    }

    pub(super) fn accesses_mut(&mut self) -> impl Iterator<Item = &mut Access> {
        self.steps
            .iter_mut()
            .filter_map(|step| match &mut step.work {
                Work::Load(_, access) | Work::Position(access) => Some(access),
                _ => None,
            })
    }

    /// The program for `view`, if this one fills its storage densely with the given layout.
    /// `None` if some operand could not be read with strides alone.
    pub(super) fn seen_as(
        &self,
        shape: &[usize],
        strides: &[usize],
        view: &Array,
    ) -> Option<Program> {
        let mut program = self.clone();
        if view.offset != 0 || view.shape[..] != *shape || view.strides[..] != *strides {
            let order = fastest_first(strides);
            for access in program.accesses_mut() {
                *access = compose(&Walk::new(shape, access, &order), access.offset, view)?;
            }
        }
        Some(program)
    }
}

/// `walk` maps a place in the storage to an operand's address, digit by digit. That stays linear
/// as long as moving about in `view` never carries from one digit to the next.
fn compose(walk: &Walk, offset: i64, view: &Array) -> Option<Access> {
    let mut reach: SmallVec<[usize; 6]> = smallvec![0; walk.axes.len()];
    let mut advance = |mut distance: usize, times: usize| {
        let mut address = 0;
        for (&(size, stride), reach) in walk.axes.iter().zip(&mut reach) {
            *reach += distance % size * times;
            address += (distance % size) as i64 * stride;
            distance /= size;
        }
        address
    };
    let offset = offset + advance(view.offset, 1);
    let step = |(&size, &stride): (&usize, &usize)| {
        if size == 1 {
            0
        } else {
            advance(stride, size - 1)
        }
    };
    let strides = view.shape.iter().zip(&view.strides).map(step).collect();
    walk.axes
        .iter()
        .zip(reach)
        .all(|(axis, reach)| reach < axis.0)
        .then_some(Access { strides, offset })
}
