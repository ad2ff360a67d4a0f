//! How much has a case.

use std::collections::BTreeMap;

use serde_json::json;

use super::{provenance, share};
use crate::base::wording::grouped;
use crate::features::spec::coverage::{Called, Namespace, by_namespace};
use crate::features::spec::sample::Sample;
use crate::output::table::table;

pub(crate) struct Coverage<'a> {
    pub(crate) sample: &'a Sample,
    /// By overload, if graphs were given.
    pub(crate) called: Option<BTreeMap<&'a str, Called>>,
}

/// Overloads, calls, and those of each with a built case, and the calls with a mined one.
fn totals(called: &BTreeMap<&str, Called>) -> [usize; 5] {
    let sum = |count: fn(&Called) -> usize| called.values().map(count).sum();
    [
        called.len(),
        sum(|counts| counts.calls),
        sum(|counts| counts.skip.is_none().into()),
        sum(|counts| if counts.skip.is_none() { counts.calls } else { 0 }),
        sum(|counts| counts.mined_calls),
    ]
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
        let headings = ["namespace", ">with a case", ">user", ">builder", ">sibling", ">schema", ">unverified"];
        let mut text = table(headings, namespaces.iter().map(row));
        let Some(called) = &self.called else { return text };

        let [overloads, calls, built, built_calls, mined_calls] = totals(called);
        text += &format!(
            "\nIn the graphs, a built case exists for {} and {}.\nA mined case exists for {}.\n",
            share(built, overloads, "overload"),
            share(built_calls, calls, "call"),
            share(mined_calls, calls, "call"),
        );
        let mut lacking: Vec<_> =
            called.iter().filter_map(|(name, counts)| Some((counts.calls, name, counts.skip.as_ref()?))).collect();
        lacking.sort_by_key(|&(calls, ..)| std::cmp::Reverse(calls));
        if !lacking.is_empty() {
            let rows = lacking.iter().map(|(calls, name, skip)| [grouped(*calls), name.to_string(), skip.to_string()]);
            text += &format!("\n{}", table([">calls", "without a built case", "why"], rows));
        }
        text
    }

    pub(crate) fn json(&self) -> String {
        let (namespaces, graphs) =
            (by_namespace(self.sample), self.called.as_ref().map(|called| (totals(called), called)));
        let graphs = graphs.map(|([overloads, calls, built, built_calls, mined_calls], called)| {
            let overload = |(&name, Called { calls, mined_calls, skip }): (&&str, &Called)| {
                let skip =
                    skip.as_ref().map(|skip| json!({"category": skip.category.to_string(), "reason": skip.reason}));
                (name.to_owned(), json!({"calls": calls, "mined_calls": mined_calls, "skip": skip}))
            };
            json!({
                "overloads": overloads, "built_overloads": built,
                "calls": calls, "built_calls": built_calls, "mined_calls": mined_calls,
                "by_overload": called.iter().map(overload).collect::<serde_json::Value>(),
            })
        });
        let (with_case, overloads) = self.overloads();
        let report = json!({
            "overloads": overloads, "with_case": with_case, "namespaces": namespaces,
            "graphs": graphs, "sample": self.sample.draw,
        });
        format!("{report}\n")
    }

    pub(crate) fn summary(&self) -> String {
        let (with_case, overloads) = self.overloads();
        format!("A case exists for {}.\n{}", share(with_case, overloads, "overload"), provenance(&self.sample.draw))
    }

    fn overloads(&self) -> (usize, usize) {
        by_namespace(self.sample)
            .values()
            .fold((0, 0), |sums, counts| (sums.0 + counts.with_case, sums.1 + counts.overloads))
    }
}
