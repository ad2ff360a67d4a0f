//! Whether two graphs agree, and where they part.

use serde::Serialize;

use super::{Equivalence, Parting};
use crate::base::wording::{clip, inert, inert_lines, many};
use crate::features::count::report::{UnmetReport, unmet_json};
use crate::features::same::report::{self, Compared, VerdictFields};
use crate::infer::Inference;
use crate::ir::{Graph, NodeId, print};
use crate::output::human::traced_from;
use crate::output::shell::quoted;
use crate::source::Source;

pub(crate) struct Report<'a> {
    pub(crate) found: &'a Equivalence,
    /// The graphs of A and B that the parting is in.
    pub(crate) places: [Place<'a>; 2],
    /// The words that repeat the comparison.
    pub(crate) command: Vec<String>,
}

/// A graph or a subgraph, and its file.
#[derive(Clone, Copy)]
pub(crate) struct Place<'a> {
    pub(crate) path: &'a str,
    pub(crate) source: &'a Source,
    pub(crate) graph: &'a Graph,
    pub(crate) inference: &'a Inference,
}

impl<'a> Place<'a> {
    fn line(&self, id: NodeId) -> usize {
        self.source
            .position(self.graph[id].span().range().start)
            .line
    }

    fn subgraph(self, name: &str) -> Option<Place<'a>> {
        Some(Place {
            graph: self.graph.subgraphs.get(name)?,
            inference: self.inference.subgraph(name)?,
            ..self
        })
    }
}

/// The parting within the subgraphs that a parting's nodes call.
fn inner<'a>(
    parting: &'a Parting,
    [a, b]: [Place<'a>; 2],
) -> Option<(&'a Parting, [Place<'a>; 2])> {
    let inner = parting.inner.as_deref()?;
    Some((
        inner,
        [a.subgraph(&inner.graphs[0])?, b.subgraph(&inner.graphs[1])?],
    ))
}

fn parting_text(subject: &str, parting: &Parting, places: [Place<'_>; 2]) -> String {
    let node = &places[1].graph[parting.b];
    let mut text = format!(
        "\n{subject} part at `{}`: {}\n",
        inert(node.name()),
        parting.verdict.reason()
    );
    for (place, id) in places.iter().zip([parting.a, parting.b]) {
        let line = print::line(place.graph, place.inference, id).to_string();
        text += &format!(
            "  {}:{}: {}\n",
            inert(place.path),
            place.line(id),
            inert(&clip(&line, 300))
        );
    }
    node.origin()
        .iter()
        .for_each(|origin| text += &format!("  {}\n", inert(&traced_from(origin))));
    text.extend(
        inner(parting, places)
            .map(|(inner, places)| parting_text("Their subgraphs", inner, places)),
    );
    text
}

#[derive(Serialize)]
pub(crate) struct Fields<'a> {
    runs: usize,
    #[serde(flatten)]
    compared: Compared<'a>,
    parting: Option<PartingFields<'a>>,
    unmet: Vec<UnmetReport>,
    speedup: Option<SpeedupFields>,
    notes: &'a [String],
    command: &'a [String],
}

#[derive(Serialize)]
struct PartingFields<'a> {
    a: NodeFields<'a>,
    b: NodeFields<'a>,
    in_backward: bool,
    difference: VerdictFields<'a>,
    inner: Option<Box<PartingFields<'a>>>,
}

#[derive(Serialize)]
struct NodeFields<'a> {
    path: &'a str,
    line: usize,
    graph: &'a str,
    node: &'a str,
}

#[derive(Serialize)]
struct SpeedupFields {
    ratio: Option<f64>,
    p_value: Option<f64>,
    text: String,
}

impl<'a> PartingFields<'a> {
    fn new(parting: &'a Parting, places: [Place<'a>; 2]) -> PartingFields<'a> {
        let [a, b] =
            [(places[0], parting.a), (places[1], parting.b)].map(|(place, id)| NodeFields {
                path: place.path,
                line: place.line(id),
                graph: place.graph.name(),
                node: place.graph[id].name(),
            });
        let inner =
            inner(parting, places).map(|(inner, places)| PartingFields::new(inner, places).into());
        PartingFields {
            a,
            b,
            in_backward: parting.in_backward,
            difference: VerdictFields::new(&parting.verdict),
            inner,
        }
    }
}

impl Report<'_> {
    pub(crate) fn text(&self) -> String {
        let mut text = report::text(&self.found.comparison);
        text.extend(
            self.found
                .parting
                .as_ref()
                .map(|parting| parting_text("The graphs", parting, self.places)),
        );
        self.found
            .unmet
            .iter()
            .for_each(|unmet| text += &format!("B: {}\n", inert(&unmet.to_string())));
        self.found
            .speedup
            .iter()
            .for_each(|speedup| text += &format!("{speedup}\n"));
        text
    }

    pub(crate) fn fields(&self) -> Fields<'_> {
        let found = self.found;
        Fields {
            runs: found.runs,
            compared: Compared::new(&found.comparison),
            parting: found
                .parting
                .as_ref()
                .map(|parting| PartingFields::new(parting, self.places)),
            unmet: unmet_json(&found.unmet),
            speedup: (found.speedup).map(|own| SpeedupFields {
                ratio: own.ratio(),
                p_value: own.p_value(),
                text: own.to_string(),
            }),
            notes: &found.notes,
            command: &self.command,
        }
    }

    pub(crate) fn summary(&self) -> String {
        let Equivalence {
            comparison, runs, ..
        } = self.found;
        let values = many(comparison.verdicts.len(), "value");
        if comparison.is_same() {
            return format!("No difference in {values}, on 2 sets of inputs.");
        }
        let when = match runs {
            0 => return "The graphs take different inputs, so neither was run.".into(),
            1 => "on the first set of inputs",
            2 => "on the second set of inputs",
            _ => "when B runs again on inputs on which they agreed",
        };
        let command = Vec::from_iter(self.command.iter().map(|word| quoted(word))).join(" ");
        let (differing, hint) = (
            comparison.differences().count(),
            report::nan_hint(comparison),
        );
        let text = format!(
            "The graphs differ in {differing} of {values}, {when}.{hint}\nTo repeat it: {}",
            inert(&command)
        );
        inert_lines(&text).trim_end().into()
    }
}
