//! What fxi knows of operators: one by one, or as a table of coverage.

use serde::{Serialize, Serializer};

use crate::base::wording::grouped;
use crate::ops::{Operator, RuleSource};
use crate::output::table::table;

#[derive(Serialize)]
pub(crate) struct Listing {
    pub(crate) ops: Vec<Entry>,
}

#[derive(Clone, Serialize)]
pub(crate) struct Entry {
    pub(crate) name: String,
    /// Whether its result is inferred.
    pub(crate) rule: bool,
    /// `written`, `declared`, `none`, or the form by which the rule is derived.
    #[serde(serialize_with = "by_name")]
    source: RuleSource,
    derived_from: Option<&'static str>,
    schema: Option<&'static str>,
    tags: Vec<&'static str>,
    /// Whether `fxi cost` counts its FLOPs.
    flops: bool,
    /// Whether `fxi spec build` can make a case for it.
    case: bool,
    /// Whether `fxi run` can compute it. `None` in a build without the evaluator.
    kernel: Option<bool>,
}

impl Entry {
    pub(crate) fn of(operator: &'static Operator) -> Entry {
        Entry {
            rule: operator.has_rule(),
            source: operator.source(),
            derived_from: operator.base().map(|base| base.name),
            schema: Some(operator.schema.text),
            tags: operator.tags().collect(),
            case: crate::features::spec::build::has_case(operator.name),
            ..Entry::higher_order(operator.name)
        }
    }

    pub(crate) fn higher_order(name: &str) -> Entry {
        Entry {
            name: name.into(),
            rule: true,
            source: RuleSource::Written,
            derived_from: None,
            schema: None,
            tags: Vec::new(),
            flops: crate::engines::cost::has_formula(name),
            case: false,
            #[cfg(feature = "eval")]
            kernel: Some(crate::engines::eval::has_kernel(name)),
            #[cfg(not(feature = "eval"))]
            kernel: None,
        }
    }
}

pub(crate) fn text(entries: &[Entry]) -> String {
    let describe = |entry: &Entry| {
        let inference = match (entry.source, entry.derived_from) {
            (RuleSource::None, _) => "checks the arguments, and trusts the annotation".into(),
            (form, Some(base)) => {
                format!("infers the result, as the {} form of {base}", form.name())
            }
            (RuleSource::Declared, _) => "infers the result, as the configuration declares".into(),
            _ => "infers the result".to_owned(),
        };
        let others = [
            (entry.flops, "; counts its FLOPs"),
            (entry.case, "; builds a case"),
            (entry.kernel == Some(true), "; runs it"),
        ];
        let others: String = others
            .into_iter()
            .filter_map(|(has, ability)| has.then_some(ability))
            .collect();
        let tags = if entry.tags.is_empty() {
            String::new()
        } else {
            format!("  tags: {}\n", entry.tags.join(", "))
        };
        format!(
            "{}{}\n{tags}  fxi {inference}{others}\n",
            entry.name,
            entry.schema.unwrap_or_default()
        )
    };
    crate::base::wording::inert_lines(&entries.iter().map(describe).collect::<String>())
}

fn by_name<S: Serializer>(source: &RuleSource, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(source.name())
}

pub(crate) fn coverage(entries: &[Entry]) -> String {
    let mut namespaces: Vec<&str> = entries
        .iter()
        .filter_map(|entry| entry.name.split('.').next())
        .collect();
    namespaces.dedup();
    let row = |name: &str, belongs: &dyn Fn(&Entry) -> bool| {
        let count = |test: fn(&Entry) -> bool| {
            grouped(
                entries
                    .iter()
                    .filter(|entry| belongs(entry) && test(entry))
                    .count(),
            )
        };
        [
            name.into(),
            count(|_| true),
            count(|entry| entry.rule),
            count(|entry| entry.derived_from.is_some()),
            count(|entry| entry.flops),
            count(|entry| entry.case),
            if cfg!(feature = "eval") {
                count(|entry| entry.kernel == Some(true))
            } else {
                "-".into()
            },
        ]
    };
    let by_namespace = namespaces.iter().map(|&namespace| {
        row(namespace, &|entry| {
            entry.name.split('.').next() == Some(namespace)
        })
    });
    let by_tag = ["core", "pointwise", "reduction", "inplace", "out"]
        .map(|tag| row(&format!("tagged {tag}"), &|entry| entry.tags.contains(&tag)));
    table(
        [
            "operators",
            ">overloads",
            ">rule",
            ">derived",
            ">flops",
            ">case",
            ">kernel",
        ],
        by_namespace.chain(by_tag),
    )
}
