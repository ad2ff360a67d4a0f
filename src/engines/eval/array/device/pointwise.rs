//! Runs a program on a device, one kernel of candle's for each step.

use std::sync::Arc;

use candle_core::backend::BackendStorage;
use candle_core::{CpuStorage, CudaStorage, CustomOp1, DType as Carrier, Layout, Shape, Tensor};

use super::resident::carrier;
use super::{Accelerator, Done, Stop, unless_declined, within_reach};
use crate::engines::eval::array::buffer::Buffer;
use crate::engines::eval::array::lanes::Op;
use crate::engines::eval::array::program::{Instruction, Program, Source, Work};
use crate::engines::eval::array::walk::Access;
use crate::engines::eval::array::{Array, Lane, fastest_first};
use crate::ir::meta::DType;

impl Accelerator {
    /// The buffer that `program` fills for a dense array.
    pub(in crate::engines::eval::array) fn execute(
        self: &Arc<Self>,
        program: &Program,
        target: &Array,
    ) -> Option<Buffer> {
        unless_declined(|| {
            carrier(target.dtype)?;
            self.keep(&self.in_order_of(target, program)?, target.dtype)
        })
    }

    /// The results of `program`, with the axes as `target` has them in memory.
    pub(super) fn in_order_of(&self, target: &Array, program: &Program) -> Done<Tensor> {
        let slowest_first = Vec::from_iter(fastest_first(&target.strides).into_iter().rev());
        self.run(program, &target.shape, &slowest_first)
    }

    /// The elements in their lane's dtype, in row-major order.
    pub(super) fn values(&self, array: &Array) -> Done<Tensor> {
        Ok(self
            .run(&array.program(), &array.shape, &array.axes())?
            .contiguous()?)
    }

    fn run(&self, program: &Program, shape: &[usize], order: &[usize]) -> Done<Tensor> {
        let shape = Vec::from_iter(order.iter().map(|&axis| shape[axis]));
        within_reach(&shape)?;
        let steps =
            |access: &Access| Vec::from_iter(order.iter().map(|&axis| access.strides[axis]));
        let mut values = Vec::<Tensor>::new();
        for Instruction {
            work,
            lane,
            operands,
        } in &program.steps
        {
            let (dtype, operand) = (lane_carrier(*lane), |index: usize| {
                &values[operands[index.min(operands.len() - 1)]]
            });
            let value = match work {
                &Work::Constant(bits) if *lane == Lane::I64 => {
                    Tensor::new(bits as i64, &self.device)?
                }
                &Work::Constant(bits) => {
                    Tensor::new(f64::from_bits(bits), &self.device)?.to_dtype(dtype)?
                }
                Work::Load(source, access) => {
                    self.load(source, &shape, &steps(access), access.offset, dtype)?
                }
                Work::Position(access) => self.positions(&shape, &steps(access), access.offset)?,
                Work::Gather(source) => {
                    let addresses = operand(0).contiguous()?.flatten_all()?;
                    let picked = self
                        .flat(&source.buffer, source.dtype)?
                        .index_select(&addresses, 0)?;
                    picked.to_dtype(dtype)?.reshape(&*shape)?
                }
                Work::Cast => operand(0).to_dtype(dtype)?,
                &Work::Apply(op) => apply(op, *lane, [0, 1, 2].map(operand))?,
            };
            values.push(value.broadcast_as(&*shape)?);
        }
        values.pop().ok_or(Stop::Declined)
    }

    /// candle has no negative strides, so such an axis is read from its far end and then turned over.
    fn load(
        &self,
        source: &Source,
        shape: &[usize],
        steps: &[i64],
        offset: i64,
        dtype: Carrier,
    ) -> Done<Tensor> {
        let reversed = Vec::from_iter((0..shape.len()).filter(|&axis| steps[axis] < 0));
        let lowest = reversed.iter().fold(offset, |at, &axis| {
            at + (shape[axis] as i64 - 1) * steps[axis]
        });
        let strides = steps
            .iter()
            .map(|step| step.unsigned_abs() as usize)
            .collect();
        let layout = Layout::new(shape.to_vec().into(), strides, lowest as usize);
        let flat = self.flat(&source.buffer, source.dtype)?;
        Ok(flat
            .apply_op1_no_bwd(&Strided(layout, dtype))?
            .flip(&reversed)?)
    }

    fn positions(
        &self,
        shape: &[usize],
        steps: &[i64],
        offset: i64,
    ) -> candle_core::Result<Tensor> {
        (0..shape.len()).try_fold(Tensor::new(offset, &self.device)?, |sum, axis| {
            let length = if steps[axis] == 0 {
                1
            } else {
                shape[axis] as i64
            };
            let along = Vec::from_iter((0..length).map(|index| index * steps[axis]));
            sum.unsqueeze(axis)?
                .broadcast_add(&Tensor::new(along, &self.device)?)
        })
    }
}

fn lane_carrier(lane: Lane) -> Carrier {
    match lane {
        Lane::F32 => Carrier::F32,
        Lane::F64 => Carrier::F64,
        Lane::I64 => Carrier::I64,
    }
}

fn apply(op: Op, lane: Lane, [a, b, c]: [&Tensor; 3]) -> Done<Tensor> {
    let truth = |mask: Tensor| mask.to_dtype(a.dtype());
    let keeping_nan = |best: Tensor| a.ne(a)?.where_cond(a, &b.ne(b)?.where_cond(b, &best)?);
    Ok(match op {
        Op::Add => a + b,
        Op::Sub => a - b,
        Op::Mul => a * b,
        Op::Fma => (a * b)? + c,
        Op::Max => keeping_nan(a.maximum(b)?),
        Op::Min => keeping_nan(a.minimum(b)?),
        Op::Eq => truth(a.eq(b)?),
        Op::Ne => truth(a.ne(b)?),
        Op::Lt => truth(a.lt(b)?),
        Op::Le => truth(a.le(b)?),
        Op::Select => a.ne(0u8)?.where_cond(b, c),
        _ if lane == Lane::I64 => return on_integers(op, a, b),
        Op::Div => a / b,
        Op::Neg => a.neg(),
        Op::Abs => a.abs(),
        Op::Sqrt => a.sqrt(),
        Op::Exp => a.exp(),
        Op::Log => a.log(),
        Op::Sin => a.sin(),
        Op::Cos => a.cos(),
        Op::Tanh => a.tanh(),
        Op::Erf => a.erf(),
        Op::Floor => a.floor(),
        Op::Round(DType::Bool) => truth(a.ne(0u8)?),
        Op::Round(dtype) => a.to_dtype(carrier(dtype)?)?.to_dtype(a.dtype()),
        Op::Scalar(_) => return Err(Stop::Declined),
    }?)
}

/// candle's unary operations panic on integers or give 0, so these are made of binary ones.
fn on_integers(op: Op, a: &Tensor, b: &Tensor) -> Done<Tensor> {
    let number = |value: i64| Tensor::new(value, a.device())?.broadcast_as(a.shape());
    let negated = || number(0)? - a;
    Ok(match op {
        Op::Neg => negated(),
        Op::Abs => a.maximum(&negated()?),
        Op::Floor => Ok(a.clone()),
        // A division traps on 0, and on -1 if the quotient overflows. From -1 to 1, a product gives the same.
        Op::Div => {
            let is_small = (b.ge(-1i64)? * b.le(1i64)?)?;
            let quotient = (a / is_small.where_cond(&number(1)?, b)?)?;
            quotient * is_small.where_cond(b, &number(1)?)?
        }
        Op::Round(dtype) => {
            let period = 1 << (8 * dtype.item_size());
            let least = if carrier(dtype)? == Carrier::U8 {
                0
            } else {
                -period / 2
            };
            let rest = (a - ((a / number(period)?)? * number(period)?)?)?;
            let raised = rest
                .lt(least)?
                .where_cond(&(&rest + number(period)?)?, &rest)?;
            raised
                .ge(least + period)?
                .where_cond(&(&raised - number(period)?)?, &raised)
        }
        _ => return Err(Stop::Declined),
    }?)
}

/// Reads a flat tensor under any layout, converting it. candle's kernels take strides, but its tensors cannot be given them.
struct Strided(Layout, Carrier);

impl CustomOp1 for Strided {
    fn name(&self) -> &'static str {
        "strided"
    }

    fn cpu_fwd(
        &self,
        storage: &CpuStorage,
        _: &Layout,
    ) -> candle_core::Result<(CpuStorage, Shape)> {
        Ok((storage.to_dtype(&self.0, self.1)?, self.0.shape().clone()))
    }

    fn cuda_fwd(
        &self,
        storage: &CudaStorage,
        _: &Layout,
    ) -> candle_core::Result<(CudaStorage, Shape)> {
        Ok((storage.to_dtype(&self.0, self.1)?, self.0.shape().clone()))
    }
}
