//! `fxi run` on the graphs of several ranks.

use anyhow::ensure;

use super::Arguments;
use super::flags::warn_of_unused;
use crate::base::diag::Code;
use crate::base::wording::{inert, many};
use crate::command::{Exit, Sink, complain, is_quiet};
use crate::engines::eval::{NamedData, Runner};
use crate::features::ranks::command::stating::Stating;
use crate::features::ranks::graphs::{Graphs, RankGraphs};
use crate::features::run::report::{self, Ran};

pub(super) fn run(arguments: &Arguments, runner: &Runner, sink: &Sink) -> anyhow::Result<Exit> {
    let Arguments {
        graphs,
        drawing,
        save,
        ..
    } = arguments;
    ensure!(
        arguments.backward.is_none(),
        "--backward takes one graph; for ranks, run their joint graphs"
    );
    let stated = Stating {
        group: arguments.group.clone(),
        ..Stating::default()
    }
    .read()?;
    let mut ranks = match RankGraphs::read(graphs, None, &stated.groups, &arguments.settings, sink)?
    {
        Ok(ranks) => ranks,
        Err(exit) => return Ok(exit),
    };
    ranks.refuse_unfit()?;
    let symbols = ranks.symbols(&drawing.plain().bound_symbols())?;
    if !symbols.is_empty() {
        ranks.bind(&symbols)?;
    }
    let graphs = Graphs {
        ranks: vec![ranks],
        ..Graphs::default()
    };
    let joined = stated.with(&Default::default(), |sharding| {
        sharding.lockstep(&graphs.of_ranks(), &graphs.ranks[0].file(0).config)
    });
    let joined = match joined {
        Ok(joined) => joined,
        Err(stop) => return graphs.stopped(&stop),
    };

    let given = by_rank(&drawing.load_all(&arguments.inputs)?, &joined.inputs);
    let generator = drawing
        .plain()
        .given(given)
        .fill_gaps(arguments.fill || arguments.inputs.is_empty());
    let outcome = match generator
        .draw(&joined.graph, None)
        .and_then(|inputs| runner.run(&joined.graph, &inputs))
    {
        Ok(outcome) => outcome,
        Err(error) => {
            let at = error
                .diagnostics()
                .iter()
                .find_map(|it| joined.origin(it.node()?));
            complain(
                format!("error: {}\n{}", inert(&error.to_string()), graphs.lines(at)).trim_end(),
            );
            return Ok(if error.code() == Code::CannotRun {
                Exit::Failed
            } else {
                Exit::Faults
            });
        }
    };
    let (mut ran, mut names) = (
        Ran::of(&joined.graph, outcome),
        joined.outputs.iter().cloned(),
    );
    // The joined graph's names are not the user's.
    ran.nodes.clear();
    ran.results = ran
        .results
        .renamed(|name| names.next().unwrap_or(name.into()));
    save.iter().try_for_each(|path| ran.results.save(path))?;
    match sink.wants_json() {
        true => sink.json(&ran.report())?,
        false => sink.text(&ran.text(save.is_none()))?,
    };
    if !is_quiet() {
        complain(&format!(
            "Ran {} in lockstep.",
            many(graphs.ranks[0].len(), "rank")
        ));
        save.iter()
            .for_each(|path| complain(&report::saved(&ran.results, "result", path)));
    }
    Ok(Exit::Clean)
}

/// Each input has a name of its own, and one that all ranks share. Its own comes first.
fn by_rank(loaded: &NamedData, inputs: &[(String, String)]) -> NamedData {
    let (mut given, mut used) = (NamedData::new(), NamedData::new());
    for (own, shared) in inputs {
        for (name, data) in [shared, own]
            .into_iter()
            .filter_map(|name| Some((name, loaded.get(name)?)))
        {
            given.insert(own, data.clone());
            used.insert(name, data.clone());
        }
    }
    warn_of_unused(loaded, &used);
    given
}
