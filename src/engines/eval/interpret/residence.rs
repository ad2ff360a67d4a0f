//! Keeps a run's values on its GPU, and counts the calls that had to leave it.

use std::sync::Arc;

use candle_core::Device;

use super::Datum;
use crate::base::diag::{Code, Diagnostic};
use crate::engines::eval::array::Accelerator;
use crate::engines::eval::{Backend, Error, Runner};
use crate::ir::{Node, OrderedMap};

pub(crate) struct Residence {
    accelerator: Arc<Accelerator>,
    host_reads: usize,
    pub(super) through_cpu: OrderedMap<String, usize>,
}

fn refusal(message: String, help: &str) -> Error {
    Diagnostic::new(Code::CannotRun, message)
        .with_help(help)
        .into()
}

impl Residence {
    /// `None` on the CPU.
    pub(crate) fn open(runner: &Runner) -> Result<Option<Residence>, Error> {
        let device = match runner.backend {
            Backend::Simulated => Device::Cpu,
            Backend::Cpu => return Ok(None),
            Backend::Cuda(_) if !cfg!(feature = "cuda") => {
                let message = "this fxi was built without the feature `cuda`".into();
                return Err(refusal(
                    message,
                    "build it with `--features cuda`, or run on the CPU",
                ));
            }
            Backend::Cuda(index) => Device::new_cuda(index).map_err(|error| {
                refusal(
                    format!("there is no GPU cuda:{index}: {error}"),
                    "`nvidia-smi` lists the GPUs",
                )
            })?,
        };
        Ok(Some(Residence {
            accelerator: Accelerator::new(device),
            host_reads: 0,
            through_cpu: OrderedMap::default(),
        }))
    }

    /// What the CPU has read by now is not held against the next call.
    pub(super) fn begin_call(&mut self) {
        self.host_reads = self.accelerator.host_reads();
    }

    /// Computes a node's value, and moves it to the device if it is not there.
    pub(super) fn settle(&mut self, node: &Node, value: &Datum) {
        let mut was_on_host = false;
        value.for_each_array(&mut |array| was_on_host |= array.move_to(&self.accelerator));
        if node.target.is_call() && (was_on_host || self.accelerator.host_reads() > self.host_reads)
        {
            *self.through_cpu.entry(node.target.to_string()).or_default() += 1;
        }
        self.begin_call();
    }
}
