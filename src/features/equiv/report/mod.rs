//! Whether two graphs agree, and where they part.

pub(crate) mod changes;
mod files;
pub(crate) mod json;
mod side_by_side;
pub(crate) mod witness;

pub(crate) use self::files::{Files, GraphFile, Located};
use super::Equivalence;
use crate::base::wording::{clip, commas, grouped, inert, inert_lines, many};
use crate::engines::equivalence::{EdgeKind, Grade, bare};
use crate::features::same::Rule;
use crate::output::shell::quoted;

/// Past so many, the results that differ and the edges of one kind are only counted.
const LISTED: usize = 5;

pub(crate) struct Report<'a> {
    pub(crate) found: &'a Equivalence,
    pub(crate) files: Files<'a>,
    pub(crate) explains: bool,
    /// The words that repeat the comparison.
    pub(crate) command: Vec<String>,
}

/// The results that differ, the nodes at which that begins, and what those give alone.
pub(crate) fn difference(found: &Equivalence, files: &Files<'_>) -> String {
    let verdicts = found.comparison.verdicts.iter();
    let shown = Vec::from_iter(
        verdicts.filter(|it| (!it.passed || it.differing > 0) && it.rule != Rule::Unknown),
    );
    let mut lines = Vec::from_iter(shown.iter().take(LISTED).map(ToString::to_string));
    lines.extend(
        (shown.len() > LISTED).then(|| format!("and {} more", grouped(shown.len() - LISTED))),
    );
    if let Some(witness) = &found.findings.witness {
        let sizes = if witness.is_shrunk {
            ", at smaller sizes"
        } else {
            ""
        };
        lines.push(format!("  with {}{sizes}", witness::inputs(witness)));
    }
    let mut text = String::from_iter(lines.iter().map(|line| format!("{}\n", inert(line))));
    let Some((places, parting)) = found.places.as_ref().zip(found.parting.as_ref()) else {
        return text;
    };
    text += if text.is_empty() { "" } else { "\n" };
    for (depth, places) in files::levels(places).iter().enumerate() {
        let (subject, node) = (
            if depth == 0 {
                "The graphs"
            } else {
                "Their subgraphs"
            },
            files.site(1, &places[1]).node(),
        );
        let verb = if found.verdict == Grade::Unknown {
            "may part"
        } else {
            "part"
        };
        let name = if node.target == crate::ir::Target::Output {
            "the return".into()
        } else {
            format!("`{}`", node.name())
        };
        text += &format!(
            "{subject} {verb} at {}:\n{}",
            inert(&name),
            files.lines(places)
        );
    }
    match witness::alone(found) {
        Some(alone) => text + &format!("  Alone, {}\n", inert(&alone)),
        None if parting.verdict.rule != Rule::Unknown => {
            text + &format!("  {}\n", parting.verdict.reason())
        }
        None => text,
    }
}

pub(crate) fn edges(found: &Equivalence, files: &Files<'_>) -> Vec<String> {
    let kinds = std::collections::BTreeSet::from_iter(found.edges.iter().map(|edge| edge.kind));
    let of_kind = |kind: EdgeKind| {
        let all = found.findings.edges.iter().zip(&found.edges);
        let own = Vec::from_iter(all.filter(|(_, edge)| edge.kind == kind));
        // Repeated layers repeat an edge of values, while each result has its own aliasing and layout.
        let listed = if matches!(kind, EdgeKind::Aliasing | EdgeKind::Layout) {
            LISTED
        } else {
            1
        };
        let shown = own.iter().take(listed).map(|(own, edge)| {
            format!(
                "edge [{}]: {}\n{}",
                kind.name(),
                inert(&edge.message),
                files.lines(&own.at)
            )
        });
        let lines = Vec::from_iter(
            own.iter()
                .skip(listed)
                .map(|(own, _)| files.line(1, &own.at[1])),
        );
        let more = (!lines.is_empty()).then(|| {
            format!(
                "  and {} more of this kind, on B's lines {}\n",
                grouped(lines.len()),
                clip(&commas(&lines).to_string(), 80)
            )
        });
        shown.chain(more).collect()
    };
    kinds.into_iter().map(of_kind).collect()
}

impl Report<'_> {
    pub(crate) fn text(&self) -> String {
        let (found, files) = (self.found, &self.files);
        let mut parts = vec![difference(found, files)];
        parts.extend(self.is_unpaired().then(|| self.signatures()));
        parts.extend(edges(found, files));
        parts.extend(
            self.explains
                .then(|| changes::text(&found.findings.changes, files)),
        );
        parts.retain(|part| !part.is_empty());
        let unmet = found
            .unmet
            .iter()
            .map(|unmet| format!("B: {}\n", inert(&unmet.to_string())));
        let speedup = found.speedup.map(|speedup| format!("{speedup}\n"));
        [parts.join("\n")]
            .into_iter()
            .chain(unmet)
            .chain(speedup)
            .collect()
    }

    fn is_unpaired(&self) -> bool {
        self.found.verdict == Grade::Differs && self.found.findings.results.is_empty()
    }

    fn signatures(&self) -> String {
        let signature = |side: usize| {
            let typed = self.files.0[side][0].typed;
            let inputs = typed.graph.inputs().into_iter().map(|id| {
                format!(
                    "{}: {}",
                    typed.graph[id].name(),
                    bare(typed.inference.value(id))
                )
            });
            let results = crate::engines::eval::returned(typed.graph).into_iter();
            let results = Vec::from_iter(
                results
                    .map(|id| id.map_or("a literal".into(), |id| bare(typed.inference.value(id)))),
            );
            let [inputs, results] = [Vec::from_iter(inputs), results]
                .map(|it| clip(&commas(&it).to_string(), 600).into_owned());
            format!(
                "{}: ({}) -> ({})\n",
                ["A", "B"][side],
                inert(&inputs),
                inert(&results)
            )
        };
        signature(0) + &signature(1)
    }

    pub(crate) fn summary(&self) -> String {
        let found = self.found;
        let values = many(found.comparison.verdicts.len(), "value");
        let tested = found
            .findings
            .changes
            .iter()
            .filter(|change| change.grade != Grade::Proved)
            .count();
        let mut text = match found.verdict {
            _ if self.is_unpaired() => {
                return "Differs: the signatures do not pair, so nothing else was compared.".into();
            }
            Grade::Proved => format!("Proved: the graphs compute the same {values}."),
            Grade::Tested => format!(
                "Tested: no difference in {values}. {} had no proof, and ran on many inputs.",
                many(tested, "change")
            ),
            Grade::Unknown => format!("Unknown: {}.", found.doubt().unwrap_or_default()),
            Grade::Differs => format!(
                "Differs: the graphs disagree in {} of {values}.",
                found.comparison.differences().count()
            ),
        };
        if found.verdict.passes() && found.runs > 0 && found.inputs.iter().len() > 0 {
            text += " They also agree when they run whole.";
        }
        if found.verdict.passes() && !found.edges.is_empty() {
            let kinds = std::collections::BTreeSet::from_iter(
                found.edges.iter().map(|edge| edge.kind.name()),
            );
            text += &format!(
                "\nBut B has {}. To accept that, add --ignore {}",
                many(found.edges.len(), "edge"),
                Vec::from_iter(kinds).join(",")
            );
        }
        if found.verdict.passes() && !found.unmet.is_empty() {
            text += &format!("\nBut B fails {}.", many(found.unmet.len(), "expectation"));
        }
        if found.verdict == Grade::Differs {
            let command = Vec::from_iter(self.command.iter().map(|word| quoted(word))).join(" ");
            text += &format!("\nTo repeat it: {}", inert(&command));
        }
        inert_lines(&text).trim_end().into()
    }
}
