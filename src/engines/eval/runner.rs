//! The settings of a run, and what it gives.

use std::time::{Duration, Instant};

use super::array::memory::Charge;
use super::data::Copier;
use super::interpret::plan::Plan;
use super::interpret::{Harmless, Interpreter, Observer, Residence};
use super::{DEFAULT_SEED, Data, Error, NamedData, Tensor, inputs, within_memory};
use crate::base::limits;
use crate::config::Config;
use crate::ir::{Graph, NodeId};

/// Where the work is done. The devices in a graph's annotations are only labels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Backend {
    /// fxi's own kernels, and candle's matrix products.
    #[default]
    Cpu,
    /// candle's kernels on the GPU with this index. It needs the feature `cuda`.
    Cuda(usize),
    /// The path of a GPU, on candle's CPU device. It is slow, and shows which calls would leave a GPU.
    Simulated,
}

/// Runs graphs.
#[derive(Clone, Debug)]
pub struct Runner {
    pub(super) seed: u64,
    pub(super) backend: Backend,
    pub(super) memory_limit: u64,
    pub(super) find_nan: bool,
    pub(super) timed: bool,
    pub(super) widened: bool,
    pub(super) partitioned: bool,
    /// Says what the custom operators that have bodies do.
    pub(super) config: Config,
    /// Whether chains of pointwise operators run as one.
    pub(super) fuses: bool,
}

/// What a run gave.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Outcome {
    /// What the graph returns.
    pub result: Data,
    /// The inputs whose memory was written to, as they are afterwards.
    pub mutated: NamedData,
    /// The time from the call until every result was computed.
    pub elapsed: Duration,
    /// If the run was timed: each operator.
    pub(crate) timings: Vec<Timing>,
    /// On a GPU: the operators that had to go through the CPU, and how often.
    pub through_cpu: Vec<(String, usize)>,
    /// If NaNs were looked for: those that were no fault.
    pub(crate) harmless: Option<Harmless>,
}

/// The time that one operator took in all.
#[derive(Clone, Debug, Default)]
pub(crate) struct Timing {
    /// Such as `aten.mm.default`.
    pub(crate) operator: String,
    /// How often it was called.
    pub(crate) calls: usize,
    /// The sum over those calls.
    pub(crate) time: Duration,
}

impl Default for Runner {
    fn default() -> Runner {
        Runner {
            seed: DEFAULT_SEED,
            backend: Backend::Cpu,
            memory_limit: limits::RUN_BYTES,
            find_nan: false,
            timed: false,
            widened: false,
            partitioned: false,
            config: Config::default(),
            fuses: true,
        }
    }
}

impl Runner {
    /// Runs on the CPU, with the seed 1337 and a memory limit of 8 GiB.
    pub fn new() -> Runner {
        Runner::default()
    }

    /// The seed of the random operators. Each run starts from it afresh.
    pub fn seed(self, seed: u64) -> Runner {
        Runner { seed, ..self }
    }

    /// Where the work is done.
    pub fn backend(self, backend: Backend) -> Runner {
        Runner { backend, ..self }
    }

    /// Refuses a run whose inputs, live tensors and kernels' working memory would take more bytes than this.
    pub fn memory_limit(self, memory_limit: u64) -> Runner {
        Runner {
            memory_limit,
            ..self
        }
    }

    /// If a result or a written input is not finite, fails with [`Code::NonFiniteValue`](crate::Code::NonFiniteValue)
    /// on the node where that began. An infinity that is given or written as a constant, and keeps its sign, passes.
    pub fn find_nan(self, find_nan: bool) -> Runner {
        Runner { find_nan, ..self }
    }

    /// Measures each operator. That computes them one by one, where a chain would be fused.
    pub(crate) fn timed(self, timed: bool) -> Runner {
        Runner { timed, ..self }
    }

    /// Computes every float in `f64`, for a reference that has next to no rounding error.
    pub fn widened(self, widened: bool) -> Runner {
        Runner { widened, ..self }
    }

    /// Runs each graph twice, whole and as its regions, and fails unless both give the same bits.
    pub(crate) fn partitioned(self, partitioned: bool) -> Runner {
        Runner {
            partitioned,
            ..self
        }
    }

    /// Runs `graph` on a copy of `inputs`, which are found by name and laid out as they are annotated.
    ///
    /// # Errors
    /// If the graph has an error, an input does not fit it, an operator has no kernel, the run would pass the
    /// memory limit, or a call fails on its data.
    pub fn run(&self, graph: &Graph, inputs: &NamedData) -> Result<Outcome, Error> {
        if self.partitioned {
            self.run_partitioned(graph, inputs)?
        } else {
            self.execute(graph, inputs, None)
        }
    }

    /// Like [`Runner::run`], and shows `observer` each node of `graph` with its value at that moment.
    pub fn observe(
        &self,
        graph: &Graph,
        inputs: &NamedData,
        mut observer: impl FnMut(NodeId, &Data),
    ) -> Result<Outcome, Error> {
        // Lowering a call to ATen may add steps, which are not nodes of `graph`.
        self.observe_within("", graph, inputs, &mut |id, value| {
            if graph.contains(id) {
                observer(id, value)
            }
        })
    }

    /// Shows the nodes of one subgraph, each time that it runs. `scope` is its path, with a dot after each name.
    pub(crate) fn observe_within(
        &self,
        scope: &str,
        graph: &Graph,
        inputs: &NamedData,
        show: &mut dyn FnMut(NodeId, &Data),
    ) -> Result<Outcome, Error> {
        self.execute(graph, inputs, Some(Observer { scope, show }))
    }

    fn execute<'a>(
        &'a self,
        graph: &Graph,
        inputs: &NamedData,
        observer: Option<Observer<'a>>,
    ) -> Result<Outcome, Error> {
        within_memory(self.memory_limit, || {
            self.interpret(graph, inputs, observer)
        })?
    }

    fn interpret<'a>(
        &'a self,
        graph: &Graph,
        inputs: &NamedData,
        observer: Option<Observer<'a>>,
    ) -> Result<Outcome, Error> {
        let start = Instant::now();
        let residence = Residence::open(self)?;
        let bound = inputs::bind(graph, inputs, self)?;
        let plan = Plan::new(graph, &bound, self)?;
        let _inputs = Charge::new(inputs.bytes_taken_by(bound.keys()));
        let mut interpreter = Interpreter::new(self, bound, residence, observer);
        let result = interpreter.run(&plan)?;
        let harmless = interpreter.judge(&result)?;
        let mut copier = Copier::default();
        let result = result.to_data(&mut copier);
        let mutated = interpreter
            .mutated()
            .map(|(name, array)| (name, Tensor(copier.copy(array.fetched()))));
        let mutated = mutated.collect();
        let (through_cpu, timings) = (interpreter.through_cpu(), interpreter.timings());
        Ok(Outcome {
            result,
            mutated,
            elapsed: start.elapsed(),
            timings,
            through_cpu,
            harmless,
        })
    }
}

impl Outcome {
    /// The items of the result, with nested lists flattened.
    pub fn outputs(&self) -> Vec<&Data> {
        self.result.leaves()
    }

    /// The outputs under the names `output_0`, `output_1` and so on, ready to be saved.
    pub fn named_outputs(&self) -> NamedData {
        self.outputs()
            .into_iter()
            .enumerate()
            .map(|(index, data)| (format!("output_{index}"), data.clone()))
            .collect()
    }
}

impl Runner {
    /// Runs the custom operators that `config` declares with a body.
    pub(crate) fn with_bodies(self, config: Config) -> Runner {
        match config.has_bodies() {
            true => Runner { config, ..self },
            false => self,
        }
    }

    pub(crate) fn device(&self) -> Backend {
        self.backend
    }
}
