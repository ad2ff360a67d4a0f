//! The fields of a comparison, for programs.

use serde::Serialize;

use super::changes::ChangeFields;
use super::files::{Files, Located, levels};
use super::{Report, witness};
use crate::engines::equivalence::{EdgeKind, Grade, Place};
use crate::features::count::report::{UnmetReport, unmet_json};
use crate::features::equiv::Equivalence;
use crate::features::same::Verdict;
use crate::features::same::report::{Compared, VerdictFields};

#[derive(Serialize)]
pub(crate) struct Fields<'a> {
    verdict: Grade,
    reason: Option<String>,
    edges: Vec<EdgeFields>,
    runs: usize,
    #[serde(flatten)]
    compared: Compared<'a>,
    parting: Option<PartingFields<'a>>,
    witness: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    changes: Option<Vec<ChangeFields>>,
    unmet: Vec<UnmetReport>,
    speedup: Option<SpeedupFields>,
    notes: &'a [String],
    command: &'a [String],
}

#[derive(Clone, Serialize)]
pub(crate) struct EdgeFields {
    pub(crate) kind: EdgeKind,
    pub(crate) message: String,
    pub(crate) a: Located,
    pub(crate) b: Located,
}

#[derive(Serialize)]
struct PartingFields<'a> {
    a: Located,
    b: Located,
    in_backward: bool,
    difference: VerdictFields<'a>,
    inner: Option<Box<PartingFields<'a>>>,
}

#[derive(Serialize)]
struct SpeedupFields {
    ratio: Option<f64>,
    p_value: Option<f64>,
    text: String,
}

impl<'a> PartingFields<'a> {
    fn new(
        levels: &[[Place; 2]],
        verdict: &'a Verdict,
        files: &Files<'_>,
    ) -> Option<PartingFields<'a>> {
        let (places, deeper) = levels.split_first()?;
        let [a, b] = files.locate(places);
        Some(PartingFields {
            a,
            b,
            in_backward: places[1].stage > 0,
            difference: VerdictFields::new(verdict),
            inner: PartingFields::new(deeper, verdict, files).map(Box::new),
        })
    }
}

pub(crate) fn edges(found: &Equivalence, files: &Files<'_>) -> Vec<EdgeFields> {
    let fields = found
        .findings
        .edges
        .iter()
        .zip(&found.edges)
        .map(|(own, edge)| {
            let ([a, b], message) = (files.locate(&own.at), edge.message.clone());
            EdgeFields {
                kind: edge.kind,
                message,
                a,
                b,
            }
        });
    fields.collect()
}

impl Report<'_> {
    pub(crate) fn fields(&self) -> Fields<'_> {
        let (found, files) = (self.found, &self.files);
        let parting = found.places.as_ref().zip(found.parting.as_ref());
        let changes = found
            .findings
            .changes
            .iter()
            .map(|change| ChangeFields::new(change, files));
        Fields {
            verdict: found.verdict,
            reason: found.doubt(),
            edges: edges(found, files),
            runs: found.runs,
            compared: Compared::new(&found.comparison),
            parting: parting
                .and_then(|(places, own)| PartingFields::new(&levels(places), &own.verdict, files)),
            witness: witness::alone(found),
            changes: self.explains.then(|| changes.collect()),
            unmet: unmet_json(&found.unmet),
            speedup: found.speedup.map(|own| SpeedupFields {
                ratio: own.ratio(),
                p_value: own.p_value(),
                text: own.to_string(),
            }),
            notes: &found.notes,
            command: &self.command,
        }
    }
}
