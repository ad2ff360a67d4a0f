//! Work on buffers that are on a GPU, as candle's own tensor operations.
//!
//! Each entry point may decline, and then the work is done on the CPU. An error of a kernel is no such case: it ends
//! the run. Nothing here names CUDA, so all of it also runs on candle's CPU device.

mod pointwise;
mod products;
mod reductions;
mod resident;
mod writes;

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use candle_core::Device;

pub(super) use self::resident::Resident;
use super::Array;
use super::memory::Interruption;

/// A device, and what has had to leave it.
#[derive(Debug)]
pub(crate) struct Accelerator {
    device: Device,
    /// How often the CPU has read more than a single number from it.
    host_reads: AtomicUsize,
}

/// Why the device gives no result.
enum Stop {
    /// candle has no kernel that fits.
    Declined,
    Failed(candle_core::Error),
}

impl From<candle_core::Error> for Stop {
    fn from(error: candle_core::Error) -> Stop {
        Stop::Failed(error)
    }
}

type Done<T> = Result<T, Stop>;

/// `None` if the work is declined. A failure interrupts the run.
fn unless_declined<T>(work: impl FnOnce() -> Done<T>) -> Option<T> {
    match work() {
        Ok(result) => Some(result),
        Err(Stop::Declined) => None,
        Err(Stop::Failed(error)) => Interruption::Device(error.to_string()).raise(),
    }
}

fn decline_unless(condition: bool) -> Done<()> {
    condition.then_some(()).ok_or(Stop::Declined)
}

/// Declines what one launch cannot work on: no elements, or more than the 32 bits in which candle counts them.
fn within_reach(shape: &[usize]) -> Done<()> {
    let count = shape.iter().try_fold(1u32, |count, &size| {
        count.checked_mul(size.try_into().ok()?)
    });
    decline_unless(count.is_some_and(|count| count > 0))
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
}

impl Array {
    /// The device that has this array or an operand of it.
    pub(super) fn accelerator(&self) -> Option<Arc<Accelerator>> {
        self.program().accelerator()
    }

    /// Whether a kernel should keep to array operations, as its own loops would fetch the elements.
    pub(crate) fn is_on_device(&self) -> bool {
        self.accelerator().is_some()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engines::eval::array::memory::{Budget, attempt};
    use crate::ir::meta::DType;

    fn ones(shape: &[usize], accelerator: &Arc<Accelerator>) -> Array {
        let ones = Array::full(1.0, DType::F32, shape).contiguous();
        ones.move_to(accelerator);
        ones
    }

    #[test]
    fn work_on_more_elements_than_a_launch_can_count_is_declined() {
        let accelerator = Accelerator::new(Device::Cpu);
        let ones = |shape: &[usize]| ones(shape, &accelerator);
        let convolved = |image, kernel| {
            ones(&[1, 1, image, image]).convolved_on_device(
                &ones(&[1, 1, kernel, kernel]),
                [0, 1, 1, 1],
                &[image - kernel + 1; 2],
            )
        };
        assert!(convolved(6, 3).is_some() && convolved(520, 260).is_none());
        let (column, row) = (ones(&[1, 1 << 16, 1]), ones(&[1, 1, 1 << 16]));
        assert!(
            accelerator.matmul(&row, &column).is_some()
                && accelerator.matmul(&column, &row).is_none()
        );
        assert!(matches!(
            accelerator.values(&(column + row)),
            Err(Stop::Declined)
        ));
    }

    #[test]
    fn the_error_of_a_kernel_ends_the_work_and_is_not_taken_for_a_refusal() {
        let accelerator = Accelerator::new(Device::Cpu);
        let [left, right] = [[1, 2, 3], [1, 4, 5]].map(|shape| ones(&shape, &accelerator));
        let outcome = Budget::new(1 << 20).enter(|| attempt(|| accelerator.matmul(&left, &right)));
        assert!(matches!(outcome, Err(Interruption::Device(cause)) if cause.contains("matmul")));
    }
}
