//! One graph's totals, at each choice of its symbols.

use super::report::totals::{Detail, Totals};
use super::sizing::{Answer, Family, combinations};
use crate::base::diag::Diagnostic;
use crate::engines::binding::{Bound, Symbols};
use crate::engines::cost::exchanges::exchanges;
use crate::engines::cost::{Cost, cost};
use crate::engines::distributed::dtensor::Mesh;

/// A graph at one choice of its symbols.
pub(crate) struct Row {
    pub(crate) symbols: Symbols,
    /// `None` if the graph rejects these values.
    pub(crate) totals: Option<Totals>,
    /// To the question whether it fits, if that is asked.
    pub(crate) answer: Option<Answer>,
    /// What the values break.
    pub(crate) faults: Vec<Diagnostic>,
}

/// Hands `consume` the timeline with the symbols that have one value, its row, and the table if others have several.
pub(crate) fn with_rows<T>(
    family: Family<'_>,
    choices: &[(String, Vec<i64>)],
    limit: Option<i64>,
    detail: Detail<'_>,
    consume: impl FnOnce(&Cost<'_>, &Row, &[Row]) -> T,
) -> T {
    let row = |symbols: Symbols, bound: Option<&Bound>, cost: &Cost<'_>, limit: Option<i64>| {
        let faults: Vec<Diagnostic> = bound
            .into_iter()
            .flat_map(Bound::diagnostics)
            .cloned()
            .collect();
        let timed = |_| exchanges(cost, &Mesh::default(), |_| None);
        let exchanges = detail.machine.hardware.map(timed).unwrap_or_default();
        let totals = faults
            .is_empty()
            .then(|| Totals::new(cost, &exchanges, detail));
        let answer = limit
            .filter(|_| faults.is_empty())
            .map(|limit| family.answer(&symbols, cost, limit));
        Row {
            symbols,
            totals,
            answer,
            faults,
        }
    };
    let single = choices.iter().filter(|(_, values)| values.len() == 1);
    let fixed: Symbols = single
        .map(|(name, values)| (name.clone(), values[0]))
        .collect();
    let is_table = fixed.len() < choices.len();
    let bound = family.needs_binding(&fixed).then(|| family.at(&fixed));
    let (graph, inference) = bound
        .as_ref()
        .map_or((family.graph, family.inference), |own| {
            (own.graph(), own.inference())
        });
    let own_cost = cost(graph, inference);
    let own = row(
        fixed,
        bound.as_ref(),
        &own_cost,
        limit.filter(|_| !is_table),
    );
    let swept = combinations(choices)
        .into_iter()
        .filter(|_| is_table && own.totals.is_some())
        .map(|symbols| {
            let bound = family.at(&symbols);
            row(
                symbols,
                Some(&bound),
                &cost(bound.graph(), bound.inference()),
                limit,
            )
        });
    consume(&own_cost, &own, &swept.collect::<Vec<_>>())
}
