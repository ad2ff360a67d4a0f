//! Runs a program over blocks of elements that stay in the first-level cache.

use std::ops::Range;

use bytemuck::{cast_slice, cast_slice_mut};
use rayon::prelude::*;
use smallvec::SmallVec;

use super::buffer::items_mut;
use super::program::{Instruction, Program, Work};
use super::walk::{Access, Walk};
use super::{Array, Lane, element, fastest_first, item_size, lanes};
use crate::ir::meta::DType;

/// The most elements that one step handles at a time.
const BLOCK: usize = 1024;

/// The fewest elements that are worth a task of their own.
pub(super) const TASK: usize = 32 * BLOCK;

/// A program, made ready for one order of visiting its elements.
pub(super) struct Pass<'a> {
    program: &'a Program,
    steps: Vec<Planned>,
    registers: usize,
    block: usize,
}

struct Planned {
    walk: Option<Walk>,
    register: usize,
    /// Whether each block has the same values as the first, as a bias does.
    repeats: bool,
}

impl<'a> Pass<'a> {
    pub(super) fn new(program: &'a Program, shape: &[usize], fastest_first: &[usize]) -> Pass<'a> {
        let plan = |work: &Work| {
            work.access()
                .map(|access| Walk::new(shape, access, fastest_first))
        };
        let walks: Vec<Option<Walk>> = program.steps.iter().map(|step| plan(&step.work)).collect();
        let periods = walks
            .iter()
            .flatten()
            .filter_map(Walk::period)
            .filter(|&period| period <= 2 * BLOCK);
        let period = periods.max().unwrap_or(1).max(1);
        let block = ((BLOCK / period).max(1) * period)
            .min(shape.iter().product())
            .max(1);

        let mut last_reader = vec![usize::MAX; walks.len()];
        for (index, step) in program.steps.iter().enumerate() {
            step.operands
                .iter()
                .for_each(|&operand| last_reader[operand] = index);
        }
        let (mut steps, mut free, mut registers) = (Vec::<Planned>::new(), Vec::new(), 0);
        for (index, (step, walk)) in program.steps.iter().zip(walks).enumerate() {
            let repeats = step.operands.iter().all(|&operand| steps[operand].repeats)
                && walk.as_ref().is_none_or(|walk| {
                    walk.period()
                        .is_some_and(|period| block.is_multiple_of(period))
                });
            let register = free.pop_if(|_| !repeats).unwrap_or(registers);
            registers = registers.max(register + 1);
            for &operand in &step.operands {
                if last_reader[operand] == index && !steps[operand].repeats {
                    free.push(steps[operand].register);
                    last_reader[operand] = usize::MAX;
                }
            }
            let is_load = matches!(step.work, Work::Load(..));
            steps.push(Planned {
                walk: walk.map(|walk| if is_load { walk.tiled() } else { walk }),
                register,
                repeats,
            });
        }
        Pass {
            program,
            steps,
            registers,
            block,
        }
    }

    /// The memory and its walk, if all that the program does is to read runs of `dtype` from there.
    fn copied(&self, dtype: DType) -> Option<(&[u8], &Walk)> {
        match (&self.program.steps[..], &self.steps[0].walk) {
            (
                [
                    Instruction {
                        work: Work::Load(from, _),
                        ..
                    },
                ],
                Some(walk),
            ) if from.dtype == dtype && walk.stride() == 1 => Some((from.buffer.bytes(), walk)),
            _ => None,
        }
    }

    /// Hands each block of results to `consume`, with the position of its first element.
    pub(super) fn run(&self, positions: Range<usize>, consume: &mut dyn FnMut(usize, &[u8])) {
        // Whole cache lines, so that no vector straddles two.
        let (words, count) = (self.block.next_multiple_of(8), self.registers);
        let mut memory = vec![0u64; words * count + 8];
        let aligned = memory.as_ptr().align_offset(64).min(8);
        let mut registers: SmallVec<[&mut [u64]; 16]> =
            memory[aligned..].chunks_exact_mut(words).collect();
        let width = |lane| if lane == Lane::F32 { 4 } else { 8 };
        for start in positions.clone().step_by(self.block) {
            let length = self.block.min(positions.end - start);
            for (step, planned) in self.program.steps.iter().zip(&self.steps) {
                if planned.repeats && start != positions.start {
                    continue;
                }
                let register = std::mem::take(&mut registers[planned.register]);
                let out = &mut cast_slice_mut::<u64, u8>(register)[..length * width(step.lane)];
                let operand = |index: usize| -> &[u8] {
                    cast_slice(
                        registers[self.steps[step.operands[index.min(step.operands.len() - 1)]]
                            .register],
                    )
                };
                match (&step.work, &planned.walk) {
                    (&Work::Constant(bits), _) if step.lane == Lane::F32 => {
                        items_mut(out).fill(f64::from_bits(bits) as f32)
                    }
                    (&Work::Constant(bits), _) => items_mut(out).fill(bits),
                    (Work::Load(from, _), Some(walk)) => {
                        element::load(from.dtype, from.buffer.bytes(), walk, start, out)
                    }
                    (_, Some(walk)) => addresses(walk, start, items_mut(out)),
                    (Work::Gather(from), _) => element::gather(
                        from.dtype,
                        from.buffer.bytes(),
                        cast_slice(operand(0)),
                        out,
                    ),
                    (&Work::Apply(op), _) => {
                        lanes::apply(op, step.lane, [operand(0), operand(1), operand(2)], out)
                    }
                    _ => lanes::cast(
                        self.program.steps[step.operands[0]].lane,
                        step.lane,
                        operand(0),
                        out,
                    ),
                }
                registers[planned.register] = register;
            }
            let result = cast_slice(registers[self.steps[self.steps.len() - 1].register]);
            consume(start, &result[..length * width(self.program.lane())]);
        }
    }
}

fn addresses(walk: &Walk, start: usize, out: &mut [i64]) {
    let stride = walk.stride();
    lanes::vectorised!(for (range, mut address) in walk.runs(start, out.len()) {
        for lane in &mut out[range] {
            *lane = address;
            address = address.wrapping_add(stride);
        }
    })
}

/// Writes the results of `program` to the places of `target` in `memory`.
pub(super) fn execute(program: &Program, target: &Array, memory: &mut [u8]) {
    let (count, order, dtype) = (target.numel(), fastest_first(&target.strides), target.dtype);
    if count == 0 {
        return;
    }
    let pass = Pass::new(program, &target.shape, &order);
    let walk = Walk::new(
        &target.shape,
        &Access::new(&target.shape, &target.strides, target.offset),
        &order,
    );
    let copied = pass.copied(dtype).filter(|_| walk.axes[..] == [(count, 1)]);
    let write = |(positions, base, memory): (Range<usize>, usize, &mut [u8])| {
        let Some((source, reading)) = copied else {
            return pass.run(positions, &mut |start, lanes| {
                element::store(dtype, memory, base, &walk, start, lanes)
            });
        };
        let size = item_size(dtype);
        let memory = &mut memory[(walk.address(positions.start) - base) * size..];
        for (range, address) in reading.runs(positions.start, positions.len()) {
            let run = &mut memory[range.start * size..range.end * size];
            run.copy_from_slice(&source[address as usize * size..][..run.len()]);
        }
    };
    if count < 2 * TASK || !walk.ascends() {
        return write((0..count, 0, memory));
    }
    // Later positions have later addresses, so each task gets a piece of the memory to itself.
    let length = count
        .div_ceil(8 * rayon::current_num_threads())
        .max(TASK)
        .next_multiple_of(pass.block);
    let (mut rest, mut tasks) = (memory, Vec::new());
    for start in (0..count).step_by(length).rev() {
        let base = walk.address(start);
        let piece;
        (rest, piece) = rest.split_at_mut(base * item_size(dtype));
        tasks.push((start..count.min(start + length), base, piece));
    }
    tasks.into_par_iter().for_each(write);
}
