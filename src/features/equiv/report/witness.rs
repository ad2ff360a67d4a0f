//! Inputs that show a difference, in words and numbers that a person can try.

use crate::base::wording::{commas, many};
use crate::engines::equivalence::{
    EdgeFound, EdgeKind, Findings, Obstacle, Unconfirmed, Witness, bare,
};
use crate::engines::eval::{Data, Tensor};
use crate::features::equiv::Equivalence;
use crate::features::equiv::equivalence::verdict_of;
use crate::features::same::Element;

/// Past so many elements or inputs, values are only described.
const ELEMENTS: usize = 12;
const INPUTS: usize = 6;
const NAME_BYTES: usize = 32;

/// As nested lists.
pub(crate) fn nested(elements: &[String], shape: &[usize]) -> String {
    match shape {
        [] => elements[0].clone(),
        [rows, rest @ ..] => {
            let length = elements.len().checked_div(*rows).unwrap_or(0);
            let row = |row: usize| nested(&elements[row * length..][..length], rest);
            format!("[{}]", commas(&Vec::from_iter((0..*rows).map(row))))
        }
    }
}

/// `None` if that would be too long.
fn values(tensor: &Tensor) -> Option<String> {
    let elements = Element::all(tensor);
    let is_same =
        |other: &Element| other == &elements[0] && other.to_string() == elements[0].to_string();
    let is_nan = |element: &Element| matches!(element, Element::Real(value) if value.is_nan());
    match elements.len() {
        2.. if elements.iter().all(is_same) || elements.iter().all(is_nan) => {
            Some(format!("all {}", elements[0]))
        }
        ..=ELEMENTS => Some(nested(
            &Vec::from_iter(elements.iter().map(Element::to_string)),
            tensor.shape(),
        )),
        _ => None,
    }
}

fn shown(data: &Data) -> Option<String> {
    values(&data.to_tensor()?)
}

/// What follows "With": `x: f32[2] = [0.0, 1.0]`.
pub(crate) fn inputs(witness: &Witness) -> String {
    let input = |(name, data): (&str, &Data)| {
        let ty = data
            .as_tensor()
            .map_or(String::new(), |it| format!(": {}", bare(&it.ty().into())));
        // Dynamo's names are long, and differ at their ends.
        let end = &name[name.floor_char_boundary(name.len().saturating_sub(NAME_BYTES))..];
        Some(format!(
            "{}{end}{ty} = {}",
            if end == name { "" } else { "…" },
            shown(data)?
        ))
    };
    let count = witness.inputs.iter().len();
    let all: Option<Vec<String>> = (count <= INPUTS)
        .then(|| witness.inputs.iter().map(input).collect())
        .flatten();
    match all {
        Some(all) if all.is_empty() => "no inputs".into(),
        Some(all) => commas(&all).to_string(),
        None => format!("{} in {}", witness.recipe, many(count, "input")),
    }
}

/// What each side makes of them.
pub(crate) fn outcome(witness: &Witness) -> String {
    let Some(mismatch) = witness.mismatches.first() else {
        return "the results differ".into();
    };
    match &mismatch.values {
        [Err(reason), _] => format!("A raises and B does not: {reason}"),
        [_, Err(reason)] => format!("B raises and A does not: {reason}"),
        [Ok(ours), Ok(theirs)] => match shown(ours)
            .zip(shown(theirs))
            .filter(|_| mismatch.element.is_some())
        {
            Some((ours, theirs)) => format!("A gives {ours} and B gives {theirs}"),
            None => verdict_of("", mismatch).reason(),
        },
    }
}

/// What the nodes at the parting give when they run alone.
pub(crate) fn alone(found: &Equivalence) -> Option<String> {
    let witness = found
        .findings
        .parting()
        .filter(|_| !found.verdict.passes())?
        .witness
        .as_ref()?;
    Some(format!("with {}, {}", inputs(witness), outcome(witness)))
}

pub(crate) fn edge_message(edge: &EdgeFound) -> String {
    let Some(witness) = &edge.witness else {
        return edge.message.clone();
    };
    let lead = match edge.kind {
        EdgeKind::SignedZero => "a zero gets the other sign",
        EdgeKind::Raises => "only one side raises",
        _ => "a NaN or an infinity comes out differently",
    };
    format!("{lead}: with {}, {}", inputs(witness), outcome(witness))
}

/// Why there is no verdict.
pub(crate) fn doubt(findings: &Findings) -> String {
    let alone = "the changed nodes differ when they run alone";
    match (
        &findings.unconfirmed,
        findings
            .parting()
            .and_then(|change| change.obstacle.as_ref()),
    ) {
        (_, Some(obstacle)) => format!("a change could not be tested: {obstacle}"),
        (Some(Unconfirmed::NotFound), _) => {
            format!("{alone}, but no input of the whole graphs was found that shows it")
        }
        (Some(Unconfirmed::Stopped(Obstacle::TooLarge)), _) => {
            format!("{alone}, and the whole graphs are too large to confirm it")
        }
        (Some(Unconfirmed::Stopped(obstacle)), _) => {
            format!("{alone}, and the whole graphs could not confirm it: {obstacle}")
        }
        (None, None) => {
            "a graph has no end, or a backward takes what its forward does not give".into()
        }
    }
}
