//! The flags that say how inputs are made, and where graphs run.

use std::io;
use std::num::NonZeroUsize;
use std::path::Path;

use crate::analysis::units;
use crate::eval::{Backend, DEFAULT_MEMORY_LIMIT, DEFAULT_SEED, Generator, Runner};

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Inputs")]
pub(in crate::cli) struct Drawing {
    /// The seed of generated inputs and of random operators
    #[arg(long, default_value_t = DEFAULT_SEED)]
    pub(in crate::cli) seed: u64,

    /// Give a symbol a value [default: the sidecar's, or else 16]
    #[arg(long, value_name = "SYMBOL=N", value_delimiter = ',', value_parser = binding)]
    bind: Vec<(String, i64)>,

    /// For a stored pattern: the number or shape hash of a point in its shapes.json [default: 0]
    #[arg(long)]
    point: Option<String>,

    /// Fill integer, boolean and complex inputs with zeros
    #[arg(long)]
    zeros: bool,

    /// Refuse what would take more memory than this [default: 8GiB]
    #[arg(long, value_name = "SIZE", value_parser = units::memory)]
    memory_limit: Option<i64>,
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Running")]
pub(in crate::cli) struct Machine {
    /// cpu, cuda or cuda:N; the devices in the graph are only labels
    #[arg(long, default_value = "cpu", value_parser = backend)]
    device: Backend,

    /// How many threads to compute with [default: one for each core]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
}

fn binding(text: &str) -> Result<(String, i64), &'static str> {
    let pair = text
        .split_once('=')
        .and_then(|(name, value)| Some((name.trim().into(), value.trim().parse::<u32>().ok()?.into())));
    pair.ok_or("a binding is written like s0=8")
}

pub(in crate::cli) fn backend(text: &str) -> Result<Backend, &'static str> {
    match crate::meta::Device::parse(text) {
        Some(device) if device.is_cpu() => Ok(Backend::Cpu),
        Some(device) if device.is_cuda() => Ok(Backend::Cuda(device.index().unwrap_or(0).into())),
        _ => Err("a device is cpu, cuda or cuda:N"),
    }
}

impl Drawing {
    fn limit(&self) -> u64 {
        self.memory_limit.map_or(DEFAULT_MEMORY_LIMIT, i64::unsigned_abs)
    }

    /// For the graph in this file.
    pub(in crate::cli) fn generator(&self, graph: &Path) -> io::Result<Generator> {
        let generator = Generator::new().seed(self.seed).zeros(self.zeros).memory_limit(self.limit());
        self.bind
            .iter()
            .fold(generator, |generator, (name, value)| generator.symbol(name, *value))
            .at_point(graph, self.point.as_deref())
    }
}

impl Machine {
    /// Also sets the number of threads, which can be done once.
    pub(in crate::cli) fn runner(&self, drawing: &Drawing) -> Runner {
        if let Some(jobs) = self.jobs {
            let _ = rayon::ThreadPoolBuilder::new().num_threads(jobs.get()).build_global();
        }
        Runner::new().seed(drawing.seed).backend(self.device).memory_limit(drawing.limit())
    }
}
