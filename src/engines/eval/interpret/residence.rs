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
            #[cfg(test)]
            Backend::Cpu if runner.simulates_device => Device::Cpu,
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

#[cfg(test)]
mod tests {
    use crate::engines::eval::{Backend, Generator, Runner};

    /// candle's operations on its CPU device, and with the feature `cuda` on the first GPU too.
    fn runners() -> Vec<Runner> {
        let gpu = cfg!(feature = "cuda").then(|| Runner::new().backend(Backend::Cuda(0)));
        [Runner {
            simulates_device: true,
            ..Runner::new()
        }]
        .into_iter()
        .chain(gpu)
        .collect()
    }

    /// The operators that went through the CPU, once the results are known to be the CPU's.
    fn through_cpu(text: &str) -> Vec<Vec<String>> {
        let graph = &crate::parse(&crate::Source::from_text(text).unwrap()).graphs[0];
        let inputs = Generator::new().inputs(graph).unwrap();
        let expected = Runner::new().run(graph, &inputs).unwrap();
        let compare = |runner: Runner| {
            let outcome = runner.run(graph, &inputs).unwrap();
            for (index, pair) in expected
                .outputs()
                .into_iter()
                .zip(outcome.outputs())
                .enumerate()
            {
                let [ours, theirs] =
                    [pair.0, pair.1].map(|data| data.to_tensor().unwrap().to_f64());
                let scale = ours
                    .iter()
                    .fold(1f64, |largest, value| largest.max(value.abs()));
                let is_close = |(a, b): (&f64, &f64)| {
                    (a - b).abs() <= 1e-3 * scale || a == b || (a.is_nan() && b.is_nan())
                };
                assert!(
                    ours.len() == theirs.len() && ours.iter().zip(&theirs).all(is_close),
                    "output {index}"
                );
            }
            outcome
                .through_cpu
                .into_iter()
                .map(|(operator, _)| operator)
                .collect()
        };
        runners().into_iter().map(compare).collect()
    }

    #[test]
    fn arithmetic_reductions_and_products_stay_on_the_device_and_the_rest_is_counted() {
        let text = r#"
def forward(self, x: "bf16[4, 6][1, 4]", w: "f32[6, 6]", rows: "i64[3]", image: "f32[1, 2, 5, 5]", k: "f32[3, 2, 3, 3]"):
    wide = torch.ops.prims.convert_element_type.default(x, torch.float32)
    mm = torch.ops.aten.mm.default(wide, w)
    softmax = torch.ops.aten._softmax.default(mm, 1, False)
    root = torch.ops.aten.sqrt.default(mm)
    largest = torch.ops.aten.amax.default(root, [0])
    picked = torch.ops.aten.embedding.default(w, rows)
    triangle = torch.ops.aten.tril.default(w)
    conv = torch.ops.aten.convolution.default(image, k, None, [2, 2], [1, 1], [1, 1], False, [0, 0], 1)
    running = torch.ops.aten.cumsum.default(softmax, 1)
    again = torch.ops.aten.relu.default(running)
    return (again, largest, picked, triangle, conv)
"#;
        through_cpu(text)
            .iter()
            .for_each(|operators| assert_eq!(operators, &["aten.cumsum.default"]));
    }

    #[test]
    fn whole_models_give_the_results_of_the_cpu() {
        for model in ["infer/transformer", "train/convnet"] {
            let text =
                std::fs::read_to_string(format!("corpus/models/tiny/{model}/full_graph_000.py"))
                    .unwrap();
            assert!(
                through_cpu(&text)
                    .iter()
                    .flatten()
                    .all(|operator| !operator.contains("mm"))
            );
        }
    }
}
