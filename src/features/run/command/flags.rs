//! The flags that say how inputs are made, and where graphs run.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::{anyhow, bail};

use crate::base::limits;
use crate::base::wording::{clip, inert};
use crate::command::bindings::binding;
use crate::command::complain;
use crate::command::flags::Settings;
use crate::engines::eval::{Backend, DEFAULT_SEED, Generator, NamedData, Runner, Stored};
use crate::features::run::report;
use crate::ir::Graph;
use crate::ir::units;

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Inputs")]
pub(crate) struct Drawing {
    /// The seed of generated inputs and of random operators
    #[arg(long, default_value_t = DEFAULT_SEED)]
    pub(crate) seed: u64,

    /// Give a symbol a value [default: the sidecar's, or else 16]
    #[arg(long, value_name = "SYMBOL=VALUE", value_parser = binding)]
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
pub(crate) struct Machine {
    /// cpu, cuda, cuda:N, or simulated for a GPU's path on the CPU; the devices in the graph are only labels
    #[arg(long, default_value = "cpu", value_parser = backend)]
    device: Backend,

    /// How many threads to compute with [default: one for each core]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
}

pub(crate) fn backend(text: &str) -> Result<Backend, &'static str> {
    match crate::ir::meta::Device::parse(text) {
        Some(device) if device.is_cpu() => Ok(Backend::Cpu),
        Some(device) if device.is_cuda() => Ok(Backend::Cuda(device.index().unwrap_or(0).into())),
        _ if text == "simulated" => Ok(Backend::Simulated),
        _ => Err("a device is cpu, cuda, cuda:N or simulated"),
    }
}

impl Drawing {
    pub(crate) fn limit(&self) -> u64 {
        self.memory_limit
            .map_or(limits::RUN_BYTES, i64::unsigned_abs)
    }

    /// Draws from the annotations alone.
    pub(crate) fn plain(&self) -> Generator {
        let generator = Generator::new()
            .seed(self.seed)
            .zeros(self.zeros)
            .memory_limit(self.limit());
        self.bind
            .iter()
            .fold(generator, |generator, (name, value)| {
                generator.symbol(name, *value)
            })
    }

    /// For the graph that was read from `path` with these settings.
    pub(crate) fn generator(
        &self,
        path: &Path,
        graph: &Graph,
        settings: &Settings,
    ) -> anyhow::Result<Generator> {
        let given = graph.nodes().filter(|(_, node)| !node.target.is_call());
        let symbols = rustc_hash::FxHashSet::from_iter(
            given
                .flat_map(|(_, node)| node.claim().dims())
                .flat_map(|size| size.symbols()),
        );
        if let Some((name, _)) = self
            .bind
            .iter()
            .find(|(name, _)| !symbols.contains(&**name))
        {
            bail!("--bind names `{name}`, which is no symbol of the graph's inputs");
        }
        match (settings.input_types.is_empty(), &self.point) {
            (true, point) => Ok(self.plain().at_point(path, point.as_deref())?),
            // What is written beside the graph describes it as it was.
            (false, None) => Ok(self.plain()),
            (false, Some(_)) => Err(anyhow!(
                "--input and --point both give the types of inputs; use one"
            )),
        }
    }

    /// Adds the weights and constants that are kept with these graphs, and says what was not read.
    pub(crate) fn with_stored<'a>(
        &self,
        mut generator: Generator,
        graphs: impl IntoIterator<Item = &'a Graph>,
        given: &NamedData,
    ) -> anyhow::Result<Generator> {
        let mut room = self.limit();
        for graph in graphs {
            let stored = Stored::of(graph, &mut room)?;
            report::stored::tell(graph, &stored, given);
            generator = generator.with_stored(graph, &stored);
        }
        Ok(generator)
    }

    /// The values of these files, which are held to the memory limit before they are read. A later one wins.
    pub(crate) fn load_all(&self, paths: &[PathBuf]) -> anyhow::Result<NamedData> {
        let (mut all, mut room) = (NamedData::new(), self.limit());
        for path in paths {
            all.merge(&NamedData::load_within(path, &mut room)?);
        }
        Ok(all)
    }
}

/// A model's `state_dict` names a weight by its place in the model, and an exported program's graph by its input.
pub(crate) fn by_input_names(graph: &Graph, given: &NamedData) -> NamedData {
    let own =
        rustc_hash::FxHashSet::from_iter(graph.inputs().into_iter().map(|id| graph[id].name()));
    let lifted = graph
        .printing
        .lifted
        .iter()
        .filter(|lifted| !own.contains(&*lifted.path));
    let inputs =
        rustc_hash::FxHashMap::from_iter(lifted.map(|lifted| (&*lifted.path, &*lifted.input)));
    given.renamed(|name| inputs.get(name).copied().unwrap_or(name).into())
}

/// A value under a wrong name would otherwise be replaced by a generated one in silence.
pub(crate) fn warn_of_unused(given: &NamedData, used: &NamedData) {
    let unused = Vec::from_iter(
        given
            .iter()
            .map(|(name, _)| name)
            .filter(|name| used.get(name).is_none()),
    );
    if !unused.is_empty() {
        complain(&inert(&format!(
            "warning: no input has the name of these values: {}",
            clip(&unused.join(", "), 200)
        )));
    }
}

impl Machine {
    /// Also starts the threads, and so comes before any value is drawn.
    pub(crate) fn runner(&self, drawing: &Drawing) -> Runner {
        // A thread outside of the pool would sleep through each operator, and wait to be scheduled after it.
        let pool = rayon::ThreadPoolBuilder::new().use_current_thread();
        let _ = pool
            .num_threads(self.jobs.map_or(0, NonZeroUsize::get))
            .build_global();
        Runner::new()
            .seed(drawing.seed)
            .backend(self.device)
            .memory_limit(drawing.limit())
    }
}
