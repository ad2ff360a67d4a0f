//! Says which inputs and outputs of a step's two sides belong together.

use rustc_hash::FxHashMap;

use super::convention::Convention;
use super::steps::Step;
use crate::base::wording::count;
use crate::engines::equivalence::bare;
use crate::engines::equivalence::pairing::{At, Pairing, Port, Unpaired, Version, agreed};
use crate::engines::eval::returned_names;
use crate::features::equiv::signature::mismatch;
use crate::load::compilations::Stage;

/// Why a step cannot be compared.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Unverifiable {
    #[error("the earlier graph has {} and the later has {}, and nothing says how they pair", count(.0.counts[0], .0.noun), .0.counts[1])]
    Counts(Unpaired),
    #[error("the input `{0}` is {1} in the earlier graph and {2} in the later")]
    Input(String, String, String),
    #[error(
        "Dynamo's graph computes with the tensor subclass {0}, whose operators the log does not define"
    )]
    Subclass(String),
    #[error("Dynamo's graph changes an input's strides in place and writes to it")]
    Restrided,
    #[error(
        "Dynamo's graph reads its weights from the module, and the log does not say in which order the next takes them"
    )]
    Lifted,
    #[error(
        "the graphs differ if the constant `{0}` holds the literal on its line of Dynamo's graph, and the log does not print it"
    )]
    Assumed(String),
    #[error("graph #{0} has an error, which `fxi check` shows")]
    IllTyped(usize),
    #[error(
        "the backward takes a value that its forward does not save, or saves with another type"
    )]
    Unsaved,
}

impl From<Unpaired> for Unverifiable {
    fn from(unpaired: Unpaired) -> Unverifiable {
        Unverifiable::Counts(unpaired)
    }
}

fn output(stage: usize, index: usize) -> Port {
    Port::Output { stage, index }
}

/// `traced` has the inputs of Dynamo's graph, if the step begins with that.
pub(super) fn pair(
    step: Step,
    versions: [Version<'_>; 2],
    traced: Vec<At>,
    convention: &Convention,
) -> Result<Pairing, Unverifiable> {
    let mut pairing = Pairing::default();
    match step.from {
        Stage::Dynamo => after_tracing(&mut pairing, versions, traced, convention)?,
        Stage::Joint => after_partitioning(&mut pairing, versions, convention)?,
        stage => after_passes(
            &mut pairing,
            versions,
            Some(convention).filter(|_| stage != Stage::Backward),
        )?,
    }
    for (&[at, _], [ours, theirs]) in pairing.inputs.iter().zip(pairing.input_types(versions)) {
        if mismatch(ours, theirs).is_some() {
            return Err(Unverifiable::Input(
                versions[0].name(at).into(),
                bare(ours),
                bare(theirs),
            ));
        }
    }
    Ok(pairing)
}

/// The forward's inputs, but for tangents and the states of generators that the compiler adds.
pub(super) fn primals(version: Version<'_>) -> Vec<At> {
    let mut inputs = version.inputs(0);
    let is_added = |name: &str| {
        ["fwd_rng_state", "fwd_seed", "fwd_base_offset"]
            .iter()
            .any(|it| name.starts_with(it))
    };
    inputs
        .retain(|&at| !version.forward.graph[at.node].is_tangent() && !is_added(version.name(at)));
    inputs
}

fn after_tracing(
    pairing: &mut Pairing,
    [a, b]: [Version<'_>; 2],
    traced: Vec<At>,
    convention: &Convention,
) -> Result<(), Unverifiable> {
    let theirs = primals(b).into_iter().skip(convention.tokens);
    pairing.add_inputs("input", [traced, theirs.collect()])?;
    let results = agreed("result", [a.output_count(0), convention.results.len()])?;
    agreed(
        "result",
        [
            results,
            results.min(b.output_count(0).saturating_sub(convention.first_result())),
        ],
    )?;
    for (index, &is_seen) in convention.results.iter().enumerate() {
        let ports = [
            output(0, index),
            output(0, convention.first_result() + index),
        ];
        pairing.add_result(format!("output_{index}"), ports).is_seen = is_seen;
    }
    let restrides = || {
        a.forward
            .sites()
            .any(|site| site.operator.is_some_and(|it| it.has_tag("inplace_view")))
    };
    for (index, place) in convention
        .written
        .iter()
        .enumerate()
        .filter_map(|(index, &place)| Some((index, place?)))
    {
        let &[input, _] = pairing
            .inputs
            .get(place)
            .filter(|_| !restrides())
            .ok_or(Unverifiable::Restrided)?;
        let ports = [Port::Written(place), output(0, convention.tokens + index)];
        pairing
            .add_result(format!("mutated {}", a.name(input)), ports)
            .is_seen = false;
    }
    Ok(())
}

fn after_partitioning(
    pairing: &mut Pairing,
    [a, b]: [Version<'_>; 2],
    convention: &Convention,
) -> Result<(), Unverifiable> {
    pairing.add_inputs("input", [primals(a), primals(b)])?;
    let own = convention.own_outputs();
    agreed(
        "result",
        [own, own.min(a.output_count(0)).min(b.output_count(0))],
    )?;
    add_outputs(pairing, a, own, Some(convention));
    if b.backward.is_some() {
        let mut tangents = a.inputs(0);
        tangents.retain(|at| a.forward.graph[at.node].is_tangent());
        pairing.add_inputs("tangent", [tangents, b.tangents()])?;
        let gradients = agreed("gradient", [a.output_count(0) - own, b.output_count(1)])?;
        pairing.add_gradients(
            a,
            (0..gradients).map(|index| [output(0, own + index), output(1, index)]),
        );
    }
    Ok(())
}

/// A backward has no convention: it returns gradients alone.
fn after_passes(
    pairing: &mut Pairing,
    [a, b]: [Version<'_>; 2],
    convention: Option<&Convention>,
) -> Result<(), Unverifiable> {
    if pairing
        .add_inputs("input", [a.inputs(0), b.inputs(0)])
        .is_err()
    {
        // Freezing turns weights into constants, and the other inputs keep their names.
        let named = FxHashMap::from_iter(a.inputs(0).into_iter().map(|at| (a.name(at), at)));
        let ours = b
            .inputs(0)
            .into_iter()
            .filter_map(|at| named.get(b.name(at)).copied());
        pairing.add_inputs("input", [ours.collect(), b.inputs(0)])?;
    }
    add_outputs(
        pairing,
        a,
        agreed("result", [a, b].map(|it| it.output_count(0)))?,
        convention,
    );
    Ok(())
}

fn add_outputs(
    pairing: &mut Pairing,
    a: Version<'_>,
    count: usize,
    convention: Option<&Convention>,
) {
    let names = returned_names(a.forward.graph);
    for index in convention.map_or(0, |it| it.tokens)..count {
        let own = convention.and_then(|it| {
            let place = index.checked_sub(it.first_result())?;
            Some((place, *it.results.get(place)?))
        });
        let name = match (own, convention, names.get(index).copied().flatten()) {
            (Some((place, _)), ..) => format!("output_{place}"),
            (None, Some(it), Some(name)) if index >= it.own_outputs() => format!("saved {name}"),
            (None, Some(_), Some(name)) => format!("returned {name}"),
            _ => format!("grad_output_{index}"),
        };
        let result = pairing.add_result(name, [output(0, index); 2]);
        (result.is_seen, result.is_gradient) = (
            own.is_some_and(|(_, is_seen)| is_seen),
            convention.is_none(),
        );
    }
}
