//! Whether two graphs agree, and where they part.

use serde_json::json;

use super::count::unmet_json;
use super::{comparison, quoted};
use crate::diag::wording::clip;
use crate::infer::infer;
use crate::ir::{Graph, NodeId, print};
use crate::report::human::traced_from;
use crate::report::json::to_text;
use crate::report::summary::many;
use crate::report::{inert, inert_lines};
use crate::source::Source;
use crate::testing::{Equivalence, Parting};

pub(crate) struct Report<'a> {
    pub(crate) found: &'a Equivalence,
    /// The graphs of A and B that the parting is in.
    pub(crate) places: [Place<'a>; 2],
    /// The words that repeat the comparison.
    pub(crate) command: Vec<String>,
}

/// A graph and its file.
pub(crate) struct Place<'a> {
    pub(crate) path: String,
    pub(crate) graph: &'a Graph,
    /// `None` if it came through a pipe.
    pub(crate) source: Option<Source>,
}

/// A node as its file has it.
struct Line<'a> {
    path: &'a str,
    number: Option<usize>,
    name: &'a str,
    text: String,
    origin: Option<String>,
}

impl<'a> Line<'a> {
    fn of(Place { path, graph, source }: &'a Place<'_>, id: NodeId) -> Line<'a> {
        let (node, text) = (&graph[id], print::line(graph, &infer(graph), id).to_string());
        let number = source.as_ref().map(|source| source.position(node.span().range().start).line);
        Line { path, number, name: node.name(), text, origin: node.origin().as_ref().map(traced_from) }
    }
}

impl Report<'_> {
    fn lines(&self, parting: &Parting) -> [Line<'_>; 2] {
        [Line::of(&self.places[0], parting.a), Line::of(&self.places[1], parting.b)]
    }

    pub(crate) fn text(&self) -> String {
        let mut text = comparison::text(&self.found.comparison);
        if let Some(parting) = &self.found.parting {
            let lines = self.lines(parting);
            text += &format!("\nThe graphs part at `{}`: {}\n", inert(lines[1].name), parting.verdict.reason());
            for Line { path, number, text: line, .. } in &lines {
                let number = number.map_or(String::new(), |number| format!(":{number}"));
                text += &format!("  {}{number}: {}\n", inert(path), inert(&clip(line, 300)));
            }
            lines[1].origin.iter().for_each(|origin| text += &format!("  {}\n", inert(origin)));
        }
        self.found.unmet.iter().for_each(|unmet| text += &format!("B: {}\n", inert(&unmet.to_string())));
        self.found.speedup.iter().for_each(|speedup| text += &format!("{speedup}\n"));
        text
    }

    pub(crate) fn json(&self) -> String {
        let found = self.found;
        let parting = found.parting.as_ref().map(|parting| {
            let [a, b] = self.lines(parting).map(|line| json!({"path": line.path, "line": line.number, "node": line.name}));
            json!({"a": a, "b": b, "in_backward": parting.in_backward, "difference": comparison::verdict_json(&parting.verdict)})
        });
        let speedup = (found.speedup).map(
            |speedup| json!({"ratio": speedup.ratio(), "p_value": speedup.p_value(), "text": speedup.to_string()}),
        );
        to_text(&json!({
            "schema": 1,
            "ok": found.holds(),
            "runs": found.runs,
            "values": comparison::verdicts_json(&found.comparison),
            "parting": parting,
            "unmet": unmet_json(&found.unmet),
            "speedup": speedup,
            "notes": found.notes,
            "command": self.command,
        })) + "\n"
    }

    pub(crate) fn summary(&self) -> String {
        let Equivalence { comparison, runs, .. } = self.found;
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
        let (differing, hint) = (comparison.differences().count(), comparison::nan_hint(comparison));
        let text =
            format!("The graphs differ in {differing} of {values}, {when}.{hint}\nTo repeat it: {}", inert(&command));
        inert_lines(&text).trim_end().into()
    }
}
