//! Each stretch that the two sides write differently, and what settled it.

use serde::Serialize;

use super::Files;
use crate::base::wording::{clip, commas, grouped, inert};
use crate::engines::equivalence::{Change, Grade};
use crate::ir::OrderedMap;

#[derive(Serialize)]
pub(crate) struct ChangeFields {
    verdict: Grade,
    /// The lines of its nodes.
    a: Vec<usize>,
    b: Vec<usize>,
    rules: Vec<&'static str>,
}

impl ChangeFields {
    pub(crate) fn new(change: &Change, files: &Files<'_>) -> ChangeFields {
        let [a, b] = [0, 1].map(|side| {
            let mut lines = Vec::from_iter(
                change.nodes[side]
                    .iter()
                    .map(|place| files.line(side, place)),
            );
            lines.dedup();
            lines
        });
        ChangeFields {
            verdict: change.grade,
            a,
            b,
            rules: change.rules.clone(),
        }
    }
}

/// A line for each kind of change, in the order in which they first occur.
pub(crate) fn text(changes: &[Change], files: &Files<'_>) -> String {
    let mut kinds = OrderedMap::<(Grade, String), (&Change, usize)>::default();
    for change in changes {
        kinds
            .entry((change.grade, summary(change, files)))
            .or_insert((change, 0))
            .1 += 1;
    }
    let line = |((grade, summary), (first, count)): ((Grade, String), (&Change, usize))| {
        let others = if count > 1 {
            format!(" and {} more", grouped(count - 1))
        } else {
            String::new()
        };
        format!(
            "{:7}  line {}{others}: {}\n",
            grade.name(),
            files.line(1, &first.parting[1]),
            inert(&summary)
        )
    };
    kinds.into_iter().map(line).collect()
}

pub(super) fn summary(change: &Change, files: &Files<'_>) -> String {
    let [a, b] = [0, 1].map(|side| {
        let mut places = Vec::from_iter(&change.nodes[side]);
        places.dedup();
        let calls = places
            .into_iter()
            .map(|place| files.site(side, place))
            .filter(|site| site.node().target.is_call());
        let names = Vec::from_iter(calls.map(|site| {
            match site.operator {
                Some(operator) => operator
                    .packet()
                    .rsplit('.')
                    .next()
                    .unwrap_or_default()
                    .to_owned(),
                None => site.callee().to_string(),
            }
        }));
        if names.is_empty() {
            "nothing".into()
        } else {
            clip(&commas(&names).to_string(), 120).into_owned()
        }
    });
    let reason = match (&change.obstacle, change.grade, &change.rules[..]) {
        (Some(obstacle), ..) => format!("; {obstacle}"),
        (_, Grade::Proved, []) => ", by the algebra of views, sums and products".into(),
        (_, Grade::Proved, rules) => format!(", by algebra and the definitions {}", commas(rules)),
        _ => String::new(),
    };
    format!("{a} → {b}{reason}")
}
