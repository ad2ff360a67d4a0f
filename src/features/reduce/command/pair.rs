//! `fxi reduce A B`

use std::path::Path;

use anyhow::{anyhow, bail};

use super::Arguments;
use crate::base::redact::Redaction;
use crate::base::wording::{commas, inert_lines, list};
use crate::command::configs::Configs;
use crate::command::inputs::Input;
use crate::command::stream_graphs::read_run;
use crate::command::{Exit, Sink, summarize};
use crate::config::Config;
use crate::engines::equivalence::Grade;
use crate::engines::eval::{Data, Runner};
use crate::engines::repro;
use crate::features::equiv::report::witness;
use crate::features::equiv::{Equiv, Equivalence, Subject};
use crate::features::reduce::pair::Pair;
use crate::features::reduce::report::Report;
use crate::features::reduce::text::{self, Unwritable};
use crate::features::run::command::loaded::{Loaded, refuse_clashes};
use crate::features::run::report::saved;
use crate::features::same::Element;
use crate::features::verify::steps::steps;
use crate::features::verify::{Known, Stages, Verifier};

/// The most elements that a script spells out.
const SPELT_ELEMENTS: usize = 100_000;

pub(super) fn run(arguments: &Arguments, other: &Path, sink: &Sink) -> anyhow::Result<Exit> {
    let (settings, running) = (&arguments.settings, &arguments.running);
    refuse_clashes([Some(&arguments.graph), Some(other), None, None], settings)?;
    let (Ok(a), Ok(b)) = (
        Loaded::read(&arguments.graph, settings, sink)?,
        Loaded::read(other, settings, sink)?,
    ) else {
        return Ok(Exit::Failed);
    };
    let config = Configs::new(settings)?.of_input(&Input::named(&arguments.graph))?;
    let found = match as_step([&a, &b], &config, running.drawing.seed)? {
        Some(found) => found,
        None => {
            let equiv = Equiv::new()
                .config(config)
                .seed(running.drawing.seed)
                .generator(running.drawing.plain());
            let given = running.drawing.load_all(&running.inputs)?;
            [&a, &b]
                .iter()
                .try_for_each(|it| it.refuse_unread_weights(&given))?;
            let [a, b] =
                [&a, &b].map(|it| Subject::from(it.graph()).with_stored(running.drawing.limit()));
            equiv.given(given).compare(a?, b?)?
        }
    };
    let of_edge = found
        .findings
        .edges
        .iter()
        .find_map(|edge| edge.witness.as_ref());
    let Some(own) = found
        .findings
        .parting()
        .and_then(|change| change.witness.as_ref())
        .or(of_edge)
    else {
        bail!(
            "no inputs show a difference in values, so there is nothing to reduce; `fxi equiv` gives `{}`",
            found.verdict.name()
        );
    };
    let (pair, redaction) = (
        Pair::of(own, &Runner::new().seed(running.drawing.seed)),
        arguments.sharing.redaction(),
    );
    let shown = crate::engines::equivalence::Witness {
        inputs: pair.inputs.clone(),
        ..own.clone()
    };
    let mut symptom = vec![format!(
        "with {}, {}",
        witness::inputs(&shown),
        witness::outcome(&shown)
    )];
    if found.verdict == Grade::Unknown {
        symptom.push("these nodes differ alone; fxi did not show that the whole graphs do".into());
    }
    let text = match arguments.repro {
        true => script(&pair, &redaction)?,
        false => {
            symptom.push("to repeat it: fxi equiv THIS_FILE#1 THIS_FILE#2".into());
            pair.graphs
                .each_ref()
                .map(|graph| text::plain(graph, &redaction))
                .join("\n")
        }
    };
    if let Some(path) = running.saved_to(arguments) {
        pair.inputs.save(&path)?;
        summarize(&saved(&pair.inputs, "input", &path));
    }
    let symptom = symptom.iter().map(|line| redaction.text(line)).collect();
    arguments.deliver(
        &Report::of_pair([a.graph(), b.graph()], &pair.graphs, &text, symptom),
        sink,
    )
}

/// Two graphs of one log are compared as `verify` compares them, if they are a step of a compilation.
fn as_step(
    [a, b]: [&Loaded; 2],
    config: &Config,
    seed: u64,
) -> anyhow::Result<Option<Equivalence>> {
    let Some(numbers) = a
        .checked
        .selected
        .zip(b.checked.selected)
        .filter(|_| a.path == b.path)
    else {
        return Ok(None);
    };
    let (run, _) = read_run(Path::new(&a.path));
    for compilation in run.compilations() {
        let number = |stage| compilation.graph(stage).map(|graph| graph.number);
        if let Some(step) = steps(compilation)
            .into_iter()
            .find(|it| number(it.from).zip(number(it.to)) == Some(numbers))
        {
            let verifier = Verifier {
                config,
                seed,
                is_strict: false,
                explains: false,
                known: &Known::default(),
            };
            return Ok(Some(
                verifier
                    .step(&Stages::load(&run, compilation, config)?, step)?
                    .0,
            ));
        }
    }
    Ok(None)
}

fn script(pair: &Pair, redaction: &Redaction) -> anyhow::Result<String> {
    if pair.graphs.iter().any(|graph| !graph.subgraphs.is_empty()) {
        return Err(Unwritable::Subgraphs.into());
    }
    let literal = |(name, data): (&str, &Data)| {
        let tensor = data.to_tensor().filter(|it| it.numel() <= SPELT_ELEMENTS);
        let tensor = tensor.ok_or_else(|| {
            anyhow!(
                "`{name}` is too large for a script; leave out --repro, and keep it with --save"
            )
        })?;
        let values = commas(Element::all(&tensor).iter().map(python)).to_string();
        Ok(match data.as_tensor() {
            Some(_) => format!(
                "tensor([{values}], torch.{}, {})",
                tensor.dtype().torch_name(),
                list(tensor.shape())
            ),
            None => values,
        })
    };
    let inputs = pair
        .inputs
        .iter()
        .map(literal)
        .collect::<anyhow::Result<Vec<String>>>()?;
    Ok(inert_lines(&repro::pair(
        &pair
            .graphs
            .each_ref()
            .map(|graph| graph.redacted(redaction)),
        &inputs,
    )))
}

fn python(element: &Element) -> String {
    match *element {
        Element::Complex(real, imaginary) => format!(
            "complex({}, {})",
            python(&Element::Real(real)),
            python(&Element::Real(imaginary))
        ),
        Element::Real(value) => format!("{value:?}").to_lowercase(),
        _ => element.to_string(),
    }
}
