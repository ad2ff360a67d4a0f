//! Programs, reductions and products as candle's own tensor operations, for buffers that are on a GPU.
//!
//! Each function here may decline, and then the work is done on the CPU. Nothing here names CUDA, so
//! the tests can run all of it on candle's CPU device.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use candle_core::backend::BackendStorage;
use candle_core::{
    CpuStorage, CudaStorage, CustomOp1, DType as Carrier, Device, Layout, Shape, Storage, Tensor,
};

use super::buffer::Buffer;
use super::lanes::Op;
use super::memory::Interruption;
use super::program::{Instruction, Program, Source, Work};
use super::walk::Access;
use super::{Array, Fold, Lane, fastest_first};
use crate::ir::meta::DType;

/// A device, and what has had to leave it.
#[derive(Debug)]
pub(crate) struct Accelerator {
    device: Device,
    /// How often the CPU has read more than a single number from it.
    host_reads: AtomicUsize,
}

/// A buffer's elements on a device.
#[derive(Clone, Debug)]
pub(super) struct Resident {
    flat: Tensor,
    pub(super) accelerator: Arc<Accelerator>,
}

impl Accelerator {
    pub(crate) fn new(device: Device) -> Arc<Accelerator> {
        Arc::new(Accelerator {
            device,
            host_reads: AtomicUsize::new(0),
        })
    }

    pub(crate) fn host_reads(&self) -> usize {
        self.host_reads.load(Ordering::Relaxed)
    }

    /// The buffer's own tensor, or else a copy on this device.
    fn flat(&self, buffer: &Buffer) -> Option<Tensor> {
        if let Some(resident) = buffer.resident() {
            return Some(resident.flat.clone());
        }
        let host = buffer.host();
        within_reach(&[buffer.len() / host.dtype().size_in_bytes()])?;
        let (length, storage) = (
            buffer.bytes().len() / host.dtype().size_in_bytes(),
            Storage::Cpu(host.clone()),
        );
        let copy =
            Tensor::from_storage(storage, length, candle_core::op::BackpropOp::none(), false)
                .to_device(&self.device);
        Some(copy.unwrap_or_else(|error| Interruption::Device(error.to_string()).raise()))
    }

    pub(super) fn upload(self: &Arc<Self>, buffer: &Buffer) -> Option<Buffer> {
        Some(Buffer::on_device(Resident {
            flat: self.flat(buffer)?,
            accelerator: self.clone(),
        }))
    }

    fn keep(self: &Arc<Self>, values: &Tensor, dtype: DType) -> Option<Buffer> {
        let flat = values
            .to_dtype(carrier(dtype)?)
            .and_then(|values| values.force_contiguous()?.flatten_all())
            .ok()?;
        Some(Buffer::on_device(Resident {
            flat,
            accelerator: self.clone(),
        }))
    }

    fn array(self: &Arc<Self>, values: &Tensor, dtype: DType) -> Option<Array> {
        Some(Array::stored(
            self.keep(values, dtype)?,
            dtype,
            values.dims(),
        ))
    }

    /// The buffer that `program` fills for a dense array.
    pub(super) fn execute(self: &Arc<Self>, program: &Program, target: &Array) -> Option<Buffer> {
        let slowest_first = Vec::from_iter(fastest_first(&target.strides).into_iter().rev());
        self.keep(
            &self.run(program, &target.shape, &slowest_first)?,
            target.dtype,
        )
    }

    fn values(&self, array: &Array) -> Option<Tensor> {
        self.run(&array.program(), &array.shape, &array.axes())
    }

    /// The results in their lane's dtype, with the axes in this order.
    fn run(&self, program: &Program, shape: &[usize], order: &[usize]) -> Option<Tensor> {
        let (shape, mut values) = (
            Vec::from_iter(order.iter().map(|&axis| shape[axis])),
            Vec::<Tensor>::new(),
        );
        within_reach(&shape).filter(|()| !shape.contains(&0))?;
        let steps =
            |access: &Access| Vec::from_iter(order.iter().map(|&axis| access.strides[axis]));
        for Instruction {
            work,
            lane,
            operands,
        } in &program.steps
        {
            let (dtype, operand) = (lane_carrier(*lane), |index: usize| &values[operands[index]]);
            let value = match work {
                &Work::Constant(bits) if *lane == Lane::I64 => {
                    Tensor::new(bits as i64, &self.device)
                }
                &Work::Constant(bits) => Tensor::new(f64::from_bits(bits), &self.device)
                    .and_then(|number| number.to_dtype(dtype)),
                Work::Load(source, access) => {
                    let strides = steps(access)
                        .into_iter()
                        .map(|step| usize::try_from(step).ok())
                        .collect::<Option<_>>()?;
                    let layout = Layout::new(shape.clone().into(), strides, access.offset as usize);
                    self.source(source)?
                        .apply_op1_no_bwd(&Strided(layout, dtype))
                }
                Work::Position(access) => self.positions(&shape, &steps(access), access.offset),
                Work::Gather(source) => {
                    let flat = self.source(source)?;
                    operand(0).contiguous().and_then(|at| {
                        flat.index_select(&at.flatten_all()?, 0)?
                            .to_dtype(dtype)?
                            .reshape(&*shape)
                    })
                }
                Work::Cast => operand(0).to_dtype(dtype),
                &Work::Apply(op) => {
                    apply(op, *lane, &Vec::from_iter((0..operands.len()).map(operand)))?
                }
            };
            values.push(value.and_then(|value| value.broadcast_as(&*shape)).ok()?);
        }
        values.pop()
    }

    fn source(&self, source: &Source) -> Option<Tensor> {
        self.flat(&source.buffer)
            .filter(|flat| Some(flat.dtype()) == carrier(source.dtype))
    }

    fn positions(
        &self,
        shape: &[usize],
        steps: &[i64],
        offset: i64,
    ) -> candle_core::Result<Tensor> {
        (0..shape.len()).try_fold(Tensor::new(offset, &self.device)?, |sum, axis| {
            let along = Vec::from_iter((0..shape[axis] as i64).map(|index| index * steps[axis]));
            sum.unsqueeze(axis)?
                .broadcast_add(&Tensor::new(along, &self.device)?)
        })
    }

    pub(super) fn reduce(
        self: &Arc<Self>,
        array: &Array,
        fold: Fold,
        axes: &[usize],
        dtype: DType,
    ) -> Option<Array> {
        let values = self.values(array)?;
        let extreme = |values: Tensor, &axis: &usize| {
            let best = if fold == Fold::Max {
                values.max_keepdim(axis)
            } else {
                values.min_keepdim(axis)
            }?;
            // candle's extremes drop a NaN, and a sum of the NaNs alone brings it back.
            best + values
                .ne(&values)?
                .where_cond(&values, &values.zeros_like()?)?
                .sum_keepdim(axis)?
        };
        let totals = match fold {
            Fold::Sum if !axes.is_empty() => values
                .contiguous()
                .and_then(|values| values.sum_keepdim(axes)),
            Fold::Max | Fold::Min => values
                .contiguous()
                .and_then(|values| axes.iter().try_fold(values, extreme)),
            _ => return None,
        };
        self.array(&totals.ok()?, dtype)
    }

    pub(super) fn matmul(self: &Arc<Self>, left: &Array, right: &Array) -> Option<Array> {
        within_reach(&[left.shape[0], left.shape[1], right.shape[2]])?;
        let [a, b] = [left, right].map(|operand| self.values(operand)?.contiguous().ok());
        self.array(&a?.matmul(&b?).ok()?, left.dtype)
    }
}

impl Array {
    /// A 2-D convolution by candle, if the input is on a device. Padding, stride and dilation are the same along both axes.
    pub(crate) fn convolved_on_device(
        &self,
        weight: &Array,
        [padding, stride, dilation, groups]: [usize; 4],
    ) -> Option<Array> {
        let accelerator = self.program().accelerator()?;
        let places = |axis: usize| {
            (self.shape[axis] + 2 * padding)
                .saturating_sub(dilation * weight.shape[axis].saturating_sub(1) + 1)
                / stride
                + 1
        };
        // candle first writes out the patch that each place of the result reads.
        let per_place = (self.shape[1] * weight.shape[2] * weight.shape[3]).max(weight.shape[0]);
        within_reach(&[self.shape[0], places(2), places(3), per_place])?;
        let [x, weight] =
            [self, weight].map(|operand| accelerator.values(operand)?.contiguous().ok());
        accelerator.array(
            &x?.conv2d(&weight?, padding, stride, dilation, groups)
                .ok()?,
            self.dtype,
        )
    }
}

impl Resident {
    pub(super) fn bytes(&self) -> usize {
        self.flat.elem_count() * self.flat.dtype().size_in_bytes()
    }

    pub(super) fn note_read(&self) {
        self.accelerator
            .host_reads
            .fetch_add((self.flat.elem_count() > 1).into(), Ordering::Relaxed);
    }

    pub(super) fn download(&self) -> candle_core::Result<CpuStorage> {
        match &*self.flat.to_device(&Device::Cpu)?.storage_and_layout().0 {
            Storage::Cpu(storage) => Ok(storage.clone()),
            _ => Err(candle_core::Error::msg("the copy is not on the CPU")),
        }
    }
}

/// `None` past what one launch can work on: candle counts its elements in 32 bits, and cuts a larger number off.
fn within_reach(shape: &[usize]) -> Option<()> {
    shape
        .iter()
        .try_fold(1u32, |count, &size| {
            count.checked_mul(size.try_into().ok()?)
        })
        .map(drop)
}

/// The dtypes that candle's kernels compute with.
fn carrier(dtype: DType) -> Option<Carrier> {
    Some(match dtype {
        DType::Bool | DType::U8 => Carrier::U8,
        DType::I64 => Carrier::I64,
        DType::F16 => Carrier::F16,
        DType::BF16 => Carrier::BF16,
        DType::F32 => Carrier::F32,
        DType::F64 => Carrier::F64,
        _ => return None,
    })
}

fn lane_carrier(lane: Lane) -> Carrier {
    match lane {
        Lane::F32 => Carrier::F32,
        Lane::F64 => Carrier::F64,
        Lane::I64 => Carrier::I64,
    }
}

fn apply(op: Op, lane: Lane, operands: &[&Tensor]) -> Option<candle_core::Result<Tensor>> {
    let [a, b, c] = [0, 1, 2].map(|index: usize| operands[index.min(operands.len() - 1)]);
    let truth = |mask: candle_core::Result<Tensor>| mask?.to_dtype(a.dtype());
    let keeping_nan = |best: candle_core::Result<Tensor>| {
        a.ne(a)?.where_cond(a, &b.ne(b)?.where_cond(b, &best?)?)
    };
    Some(match op {
        Op::Add => a + b,
        Op::Sub => a - b,
        Op::Mul => a * b,
        Op::Fma => (a * b).and_then(|product| product + c),
        Op::Max => keeping_nan(a.maximum(b)),
        Op::Min => keeping_nan(a.minimum(b)),
        Op::Eq => truth(a.eq(b)),
        Op::Ne => truth(a.ne(b)),
        Op::Lt => truth(a.lt(b)),
        Op::Le => truth(a.le(b)),
        Op::Select => a.ne(0u8).and_then(|mask| mask.where_cond(b, c)),
        // candle's other operations panic on integers, or give 0.
        _ if lane == Lane::I64 => return None,
        Op::Div => a / b,
        Op::Neg => a.neg(),
        Op::Abs => a.abs(),
        Op::Sqrt => a.sqrt(),
        Op::Exp => a.exp(),
        Op::Log => a.log(),
        Op::Tanh => a.tanh(),
        Op::Erf => a.erf(),
        Op::Floor => a.floor(),
        Op::Round(DType::Bool) => truth(a.ne(0u8)),
        Op::Round(dtype) => a
            .to_dtype(carrier(dtype)?)
            .and_then(|rounded| rounded.to_dtype(a.dtype())),
        Op::Scalar(_) => return None,
    })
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn work_on_more_elements_than_a_launch_can_count_is_declined() {
        let accelerator = Accelerator::new(Device::Cpu);
        let ones = |shape: &[usize]| {
            let ones = Array::full(1.0, DType::F32, shape).contiguous();
            ones.move_to(&accelerator);
            ones
        };
        let convolved = |image, kernel| {
            ones(&[1, 1, image, image])
                .convolved_on_device(&ones(&[1, 1, kernel, kernel]), [0, 1, 1, 1])
        };
        assert!(convolved(6, 3).is_some() && convolved(520, 260).is_none());
        let (column, row) = (ones(&[1, 1 << 16, 1]), ones(&[1, 1, 1 << 16]));
        assert!(
            accelerator.matmul(&row, &column).is_some()
                && accelerator.matmul(&column, &row).is_none()
        );
        assert!(accelerator.values(&(column + row)).is_none());
    }
}
