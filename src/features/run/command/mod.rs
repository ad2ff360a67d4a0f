//! `fxi run`

pub(crate) mod flags;
pub(crate) mod loaded;
mod lockstep;

use std::num::NonZeroUsize;
use std::path::PathBuf;

use self::flags::{Drawing, Machine, by_input_names, warn_of_unused};
use self::loaded::Loaded;
use super::report::{self, Ran};
use crate::command::configs::Configs;
use crate::command::flags::{Settings, TextOrJson};
use crate::command::inputs::Input;
use crate::command::outputs::{Kind, Overwrite};
use crate::command::{Exit, Sink, complain, is_quiet};
use crate::engines::eval::{Error, NamedData, Runner};
use crate::features::ranks::command::group;

/// Run a graph on given or generated inputs, and show or save its results
#[derive(Debug, clap::Args)]
pub(crate) struct Arguments {
    /// A file with one graph, or - for standard input; FILE#3 picks a file's third graph. Several are ranks, and run in lockstep
    #[arg(value_name = "GRAPH", required = true)]
    graphs: Vec<PathBuf>,

    /// Take even one path for the graphs of several ranks: a folder, or a log of them all
    #[arg(long)]
    ranks: bool,

    /// Say which ranks a group has, in order: tp=0,1 [default: those that name it]
    #[arg(long, value_name = "NAME=RANKS", value_parser = group)]
    group: Vec<(String, Vec<usize>)>,

    /// Then run this backward graph on what the first one saves, and add the gradients to the results
    #[arg(long, value_name = "GRAPH")]
    backward: Option<PathBuf>,

    /// Write the results to this safetensors file, in place of showing them
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,

    #[command(flatten)]
    overwrite: Overwrite,

    /// How to show the results
    #[arg(long, default_value = "text")]
    format: TextOrJson,

    #[command(flatten)]
    settings: Settings,

    /// Take inputs by name from this safetensors file, which may be repeated [default: generate them]
    #[arg(long, value_name = "FILE", help_heading = "Inputs")]
    inputs: Vec<PathBuf>,

    /// Generate the inputs that those files lack
    #[arg(long, requires = "inputs", help_heading = "Inputs")]
    fill: bool,

    #[command(flatten)]
    drawing: Drawing,

    #[command(flatten)]
    machine: Machine,

    /// If a result is not finite, find the node where that began
    #[arg(long)]
    find_nan: bool,

    /// Also run the graph as its fusible regions, and require the same results
    #[arg(long)]
    partitioned: bool,

    /// Show the time of each operator; they then run one by one, unfused
    #[arg(long)]
    time: bool,

    /// Run this many times, and report the fastest
    #[arg(long, value_name = "N", default_value = "1")]
    repeat: NonZeroUsize,

    /// Compute every float in f64
    #[arg(long)]
    fp64: bool,
}

pub(crate) fn run(arguments: &Arguments, sink: &Sink) -> anyhow::Result<Exit> {
    let Arguments {
        graphs,
        backward,
        save,
        format,
        settings,
        drawing,
        ..
    } = arguments;
    let read = graphs
        .iter()
        .chain(backward)
        .chain(&arguments.inputs)
        .chain(&settings.file.config);
    arguments
        .overwrite
        .permit(save.iter().map(|path| (path, Kind::SavedResults)), read)?;
    let runner = arguments
        .machine
        .runner(drawing)
        .find_nan(arguments.find_nan)
        .timed(arguments.time);
    let runner = runner
        .widened(arguments.fp64)
        .partitioned(arguments.partitioned);
    let graph = match &graphs[..] {
        [only] if !arguments.ranks && arguments.group.is_empty() => only,
        _ => return lockstep::run(arguments, &runner, sink),
    };
    let (first, second) = match Loaded::read_step(graph, backward.as_deref(), settings, sink)? {
        Ok(graphs) => graphs,
        Err(exit) => return Ok(exit),
    };
    let given = by_input_names(first.graph(), &drawing.load_all(&arguments.inputs)?);
    let runner = runner.with_bodies(Configs::new(settings)?.of_input(&Input::named(graph))?);
    let generator = drawing
        .generator(graph, first.graph(), settings)?
        .given(given.clone());
    let graphs = [&first].into_iter().chain(&second).map(Loaded::graph);
    let generator = drawing.with_stored(generator, graphs, &given)?;
    let generator = generator.fill_gaps(arguments.fill || arguments.inputs.is_empty());
    let fastest = generator
        .draw(first.graph(), second.as_ref().map(Loaded::graph))
        .and_then(|inputs| {
            if arguments.fill {
                warn_of_unused(&given, &inputs);
            }
            // Only times are kept between the runs, so that each has the same memory to work with.
            let earlier = (1..arguments.repeat.get())
                .map(|_| Ok(once(&runner, &first, second.as_ref(), &inputs)?.times));
            let earlier = earlier.collect::<Result<Vec<_>, Error>>()?;
            let mut ran = once(&runner, &first, second.as_ref(), &inputs)?;
            ran.times = earlier.into_iter().fold(ran.times, |best, times| {
                if times.elapsed < best.elapsed {
                    times
                } else {
                    best
                }
            });
            Ok(ran)
        });
    let ran = match fastest {
        Ok(ran) => ran,
        Err(error) => return first.fail_step(second.as_ref(), &error, sink),
    };
    save.iter().try_for_each(|path| ran.results.save(path))?;
    match format {
        TextOrJson::Json => sink.json(&ran.report())?,
        TextOrJson::Text => sink.text(&ran.text(save.is_none()))?,
    };
    if !is_quiet() {
        complain(&ran.summary(
            arguments.time || arguments.repeat.get() > 1,
            arguments.partitioned,
            arguments.find_nan,
        ));
        save.iter()
            .for_each(|path| complain(&report::saved(&ran.results, "result", path)));
        save.iter()
            .filter_map(|_| ran.unsaved())
            .for_each(|note| complain(&note));
    }
    Ok(Exit::Clean)
}

fn once(
    runner: &Runner,
    first: &Loaded,
    second: Option<&Loaded>,
    inputs: &NamedData,
) -> Result<Ran, Error> {
    Ok(match second {
        Some(second) => Ran::of_step(
            first.graph(),
            second.graph(),
            runner.train(first.graph(), second.graph(), inputs)?,
        ),
        None => Ran::of(first.graph(), runner.run(first.graph(), inputs)?),
    })
}
