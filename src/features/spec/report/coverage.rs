//! How much has a case.

use std::collections::BTreeMap;

use serde::Serialize;

use super::{other_calls, provenance, share};
use crate::base::arrange::Arrange;
use crate::base::wording::grouped;
use crate::features::spec::SkipCategory;
use crate::features::spec::coverage::{Called, Namespace, by_namespace};
use crate::features::spec::enum_names::ByName;
use crate::features::spec::sample::{Draw, Sample};
use crate::output::table::table;

pub(crate) struct Coverage<'a> {
    pub(crate) sample: &'a Sample,
    /// By overload, if graphs were given.
    pub(crate) called: Option<BTreeMap<&'a str, Called>>,
    /// The graphs' calls that are of no overload.
    pub(crate) other_calls: usize,
}

#[derive(Serialize)]
pub(crate) struct Report<'a> {
    overloads: usize,
    with_case: usize,
    namespaces: BTreeMap<&'a str, Namespace>,
    graphs: Option<InGraphs<'a>>,
    sample: &'a Draw,
}

#[derive(Serialize)]
struct InGraphs<'a> {
    #[serde(flatten)]
    totals: Totals,
    other_calls: usize,
    by_overload: BTreeMap<&'a str, OverloadCalls<'a>>,
}

/// The overloads and calls of the graphs, and how many of them have a built or a mined case.
#[derive(Serialize)]
struct Totals {
    overloads: usize,
    built_overloads: usize,
    calls: usize,
    built_calls: usize,
    mined_calls: usize,
}

#[derive(Serialize)]
struct OverloadCalls<'a> {
    calls: usize,
    mined_calls: usize,
    skip: Option<SkipReport<'a>>,
}

#[derive(Serialize)]
struct SkipReport<'a> {
    category: ByName<SkipCategory>,
    reason: &'a str,
}

impl Totals {
    fn new(called: &BTreeMap<&str, Called>) -> Totals {
        let built = || called.values().filter(|counts| counts.skip.is_none());
        Totals {
            overloads: called.len(),
            built_overloads: built().count(),
            calls: called.values().map(|counts| counts.calls).sum(),
            built_calls: built().map(|counts| counts.calls).sum(),
            mined_calls: called.values().map(|counts| counts.mined_calls).sum(),
        }
    }
}

impl<'a> OverloadCalls<'a> {
    fn new(called: &'a Called) -> Self {
        let skip = called.skip.as_ref().map(|skip| SkipReport {
            category: ByName(skip.category),
            reason: &skip.reason,
        });
        OverloadCalls {
            calls: called.calls,
            mined_calls: called.mined_calls,
            skip,
        }
    }
}

impl Coverage<'_> {
    pub(crate) fn text(&self) -> String {
        let namespaces = by_namespace(self.sample);
        let row = |(name, counts): (&&str, &Namespace)| {
            let source = |name: &str| grouped(counts.sources.get(name).copied().unwrap_or(0));
            let with_case = share(counts.with_case, counts.overloads, "overload");
            [
                name.to_string(),
                with_case,
                source("user"),
                source("builder"),
                source("sibling"),
                source("schema"),
                grouped(counts.unverified),
            ]
        };
        let headings = [
            "namespace",
            ">with a case",
            ">user",
            ">builder",
            ">sibling",
            ">schema",
            ">unverified",
        ];
        let mut text = table(headings, namespaces.iter().map(row));
        let Some(called) = &self.called else {
            return text;
        };

        let Totals {
            overloads,
            built_overloads,
            calls,
            built_calls,
            mined_calls,
        } = Totals::new(called);
        text += &format!(
            "\nIn the graphs, a built case exists for {} and {}.\nA mined case exists for {}.\n",
            share(built_overloads, overloads, "overload"),
            share(built_calls, calls, "call"),
            share(mined_calls, calls, "call"),
        );
        text.extend(other_calls(self.other_calls).map(|sentence| sentence + "\n"));
        let mut lacking: Vec<_> = called
            .iter()
            .filter_map(|(name, counts)| Some((counts.calls, name, counts.skip.as_ref()?)))
            .collect();
        lacking.arrange_by(|&(calls, ..)| std::cmp::Reverse(calls));
        if !lacking.is_empty() {
            let rows = lacking
                .iter()
                .map(|(calls, name, skip)| [grouped(*calls), name.to_string(), skip.to_string()]);
            text += &format!(
                "\n{}",
                table([">calls", "without a built case", "why"], rows)
            );
        }
        text
    }

    pub(crate) fn report(&self) -> Report<'_> {
        let graphs = self.called.as_ref().map(|called| InGraphs {
            totals: Totals::new(called),
            other_calls: self.other_calls,
            by_overload: called
                .iter()
                .map(|(&name, counts)| (name, OverloadCalls::new(counts)))
                .collect(),
        });
        let (with_case, overloads) = self.overloads();
        Report {
            overloads,
            with_case,
            namespaces: by_namespace(self.sample),
            graphs,
            sample: &self.sample.draw,
        }
    }

    pub(crate) fn summary(&self) -> String {
        let (with_case, overloads) = self.overloads();
        format!(
            "A case exists for {}.\n{}",
            share(with_case, overloads, "overload"),
            provenance(&self.sample.draw)
        )
    }

    fn overloads(&self) -> (usize, usize) {
        by_namespace(self.sample)
            .values()
            .fold((0, 0), |sums, counts| {
                (sums.0 + counts.with_case, sums.1 + counts.overloads)
            })
    }
}
