//! Finds an operator by its name. Nothing is read before it is asked for, so start-up does not
//! depend on the size of the table.

use std::cell::RefCell;
use std::cmp::Ordering;
use std::sync::{Mutex, OnceLock, PoisonError};

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::declared::Declaration;
use super::derive::{self, Form};
use super::earlier;
use super::facts::Fact;
use super::rules::{self, Function};
use super::schema::Schema;
use crate::base::wording;

/// Rows of overload, signature and tags, sorted by overload after one line of comment.
const TABLE: &str = include_str!("schemas.tsv");

/// One overload, such as `aten.add.Tensor`.
#[derive(Debug)]
pub(crate) struct Operator {
    pub(crate) name: &'static str,
    pub(crate) schema: Schema,
    /// Worked out on first use, because deriving a rule looks up other operators.
    rule: OnceLock<Option<Rule>>,
    pub(super) facts: OnceLock<Vec<Fact>>,
    /// Whether a Python number may stand where the schema says `Tensor`.
    pub(super) numbers_as_tensors: bool,
    tags: Box<[&'static str]>,
    namespace: &'static str,
    packet: &'static str,
    provenance: Provenance,
    earlier: OnceLock<Vec<Operator>>,
}

/// Where an operator's schema comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Provenance {
    Current,
    /// The versions of PyTorch up to this one.
    Until(&'static str),
    Declared,
}

/// Where an operator's rule comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum RuleSource {
    None,
    Written,
    Declared,
    Derived(Form),
}

impl RuleSource {
    pub(crate) fn name(self) -> &'static str {
        match self {
            RuleSource::None => "none",
            RuleSource::Written => "written",
            RuleSource::Declared => "declared",
            RuleSource::Derived(form) => form.name(),
        }
    }
}

/// How an operator's result is inferred.
#[derive(Debug)]
pub(super) enum Rule {
    Written(Function),
    /// By the rule of another overload, of which this is a form.
    Derived(Form, &'static Operator),
    /// By a user's configuration.
    Declared(Declaration),
}

impl Operator {
    pub(crate) fn find(name: &str) -> Option<&'static Operator> {
        // Each thread has an index of its own, so that looking up every node takes no lock.
        thread_local!(static SEEN: RefCell<FxHashMap<&'static str, &'static Operator>> = RefCell::default());
        SEEN.with_borrow_mut(|seen| {
            seen.get(name).copied().or_else(|| {
                Operator::load(name).inspect(|operator| _ = seen.insert(operator.name, operator))
            })
        })
    }

    fn load(name: &str) -> Option<&'static Operator> {
        static LOADED: Mutex<FxHashMap<&str, &Operator>> =
            Mutex::new(FxHashMap::with_hasher(FxBuildHasher));
        let mut loaded = LOADED.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(&operator) = loaded.get(name) {
            return Some(operator);
        }
        let operator = match row(name) {
            Some((name, text, tags)) => {
                Operator::new(name, Schema::parse(text)?, tags, Provenance::Current)
            }
            None => Operator::of_earlier(earlier::signatures(name).next()?)?,
        };
        Some(
            loaded
                .entry(operator.name)
                .or_insert(Box::leak(Box::new(operator))),
        )
    }

    fn new(
        name: &'static str,
        schema: Schema,
        tags: &'static str,
        provenance: Provenance,
    ) -> Operator {
        let tags = Box::<[&str]>::from_iter(tags.split_whitespace());
        let (rule, facts, earlier) = (OnceLock::new(), OnceLock::new(), OnceLock::new());
        Operator {
            name,
            schema,
            rule,
            facts,
            earlier,
            numbers_as_tensors: tags.contains(&"numbers_as_tensors"),
            tags,
            namespace: name
                .split_once('.')
                .map_or(name, |(namespace, _)| namespace),
            packet: name.rsplit_once('.').map_or(name, |(packet, _)| packet),
            provenance,
        }
    }

    fn of_earlier(signature: earlier::Signature) -> Option<Operator> {
        let name = signature.name;
        let tags = row(earlier::successor(name).unwrap_or(name)).map_or("", |(_, _, tags)| tags);
        Some(Operator::new(
            name,
            Schema::parse(signature.text)?,
            tags,
            Provenance::Until(signature.last_version),
        ))
    }

    /// This overload, and then the same name with each signature that it had before.
    pub(crate) fn signatures(&'static self) -> impl Iterator<Item = &'static Operator> {
        let load = || match self.provenance {
            Provenance::Declared => Vec::new(),
            _ => earlier::signatures(self.name)
                .skip(usize::from(self.last_version().is_some()))
                .filter_map(Operator::of_earlier)
                .collect(),
        };
        std::iter::once(self).chain(self.earlier.get_or_init(load))
    }

    /// If today's PyTorch lacks this name or this signature, the last version that has it: `2.7`.
    pub(crate) fn last_version(&self) -> Option<&'static str> {
        match self.provenance {
            Provenance::Until(version) => Some(version),
            _ => None,
        }
    }

    /// Whether today's operator of this name takes other arguments, so that what is written for the name does not apply.
    pub(crate) fn is_superseded(&self) -> bool {
        self.last_version().is_some() && row(self.name).is_some()
    }

    /// Today's names that begin with `prefix`, in order.
    pub(crate) fn names(prefix: &str) -> impl Iterator<Item = &'static str> {
        rows_from(prefix)
            .map(first_column)
            .take_while(move |name| name.starts_with(prefix))
            .filter(|name| !name.starts_with('#'))
    }

    /// Whether the table has every operator of the namespace that `name` is in.
    pub(crate) fn covers_namespace_of(name: &str) -> bool {
        // Others, such as ExecuTorch, add to the table's other namespaces.
        ["aten.", "prims.", "_c10d_functional."]
            .iter()
            .any(|namespace| name.starts_with(namespace))
    }

    /// What to try in place of a name that the table lacks.
    pub(crate) fn suggestion(name: &str) -> Option<String> {
        let (packet, _) = name.rsplit_once('.')?;
        let prefix = format!("{packet}.");
        let dispatched = |name: &&str| {
            Operator::find(name).is_some_and(|operator| !operator.has_tag("script_only"))
        };
        let overloads: Vec<&str> = Operator::names(&prefix)
            .filter(dispatched)
            .map(|name| &name[prefix.len()..])
            .collect();
        match overloads[..] {
            [] => wording::nearest(name, Operator::names(""))
                .map(|near| format!("did you mean `{near}`?")),
            _ => Some(format!(
                "the overload of `{packet}` is {}",
                wording::either(overloads.iter().map(|o| format!("`{o}`")))
            )),
        }
    }

    /// A user's operator. It lasts as long as the process, like those of the table.
    pub(super) fn declare(
        name: &'static str,
        schema: Schema,
        declaration: Option<Declaration>,
    ) -> &'static Operator {
        let rule = OnceLock::from(declaration.map(Rule::Declared));
        Box::leak(Box::new(Operator {
            rule,
            ..Operator::new(name, schema, "", Provenance::Declared)
        }))
    }

    pub(super) fn rule(&self) -> Option<&Rule> {
        let find = || match rules::find(self) {
            _ if self.has_tag("script_only") => None,
            Some(function) => Some(Rule::Written(function)),
            None if self.last_version().is_some() => earlier::successor(self.name)
                .and_then(Operator::find)
                .map(|now| Rule::Derived(Form::Earlier, now)),
            None => derive::origin(self).map(|(form, base)| Rule::Derived(form, base)),
        };
        self.rule.get_or_init(find).as_ref()
    }

    pub(crate) fn has_rule(&self) -> bool {
        self.rule().is_some()
    }

    /// Which form this is, and of which overload.
    pub(crate) fn form(&self) -> Option<(Form, &'static Operator)> {
        match self.rule()? {
            &Rule::Derived(form, base) => Some((form, base)),
            _ => None,
        }
    }

    /// The overload that this is a form of.
    pub(crate) fn base(&self) -> Option<&'static Operator> {
        self.form().map(|(_, base)| base)
    }

    pub(crate) fn source(&self) -> RuleSource {
        match self.rule() {
            None => RuleSource::None,
            Some(Rule::Written(_)) => RuleSource::Written,
            Some(Rule::Declared(_)) => RuleSource::Declared,
            Some(&Rule::Derived(form, _)) => RuleSource::Derived(form),
        }
    }

    /// Whether it comes from a user's configuration.
    pub(crate) fn is_declared(&self) -> bool {
        self.provenance == Provenance::Declared
    }

    /// The first part of the name: `aten`.
    pub(crate) fn namespace(&self) -> &'static str {
        self.namespace
    }

    /// The name without its overload: `aten.add`.
    pub(crate) fn packet(&self) -> &'static str {
        self.packet
    }

    pub(crate) fn tags(&self) -> impl Iterator<Item = &'static str> {
        self.tags.iter().copied()
    }

    #[inline]
    pub(crate) fn has_tag(&self, tag: &str) -> bool {
        self.tags.contains(&tag)
    }
}

/// The name, the signature and the tags of an overload in the table.
fn row(name: &str) -> Option<(&'static str, &'static str, &'static str)> {
    let mut columns = rows_from(name).next()?.split('\t');
    Some((
        columns.next().filter(|&found| found == name)?,
        columns.next()?,
        columns.next().unwrap_or_default(),
    ))
}

fn first_column(row: &'static str) -> &'static str {
    row.split_once('\t').map_or(row, |(name, _)| name)
}

/// The rows from the first whose name is not before `name`, found by bisecting the text.
fn rows_from(name: &str) -> impl Iterator<Item = &'static str> + use<> {
    let (mut low, mut high) = (0, TABLE.len());
    while low < high {
        let start = TABLE[low..low.midpoint(high)]
            .rfind('\n')
            .map_or(low, |newline| low + newline + 1);
        let row = TABLE[start..]
            .split_inclusive('\n')
            .next()
            .unwrap_or_default();
        match first_column(row).cmp(name) {
            Ordering::Less => low = start + row.len(),
            _ => high = start,
        }
    }
    TABLE[low..].lines()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_row_of_the_table_is_found_and_parses() {
        let names: Vec<&str> = Operator::names("").collect();
        assert_eq!(names.len(), TABLE.lines().count() - 1);
        for name in names {
            assert_eq!(
                Operator::find(name).map(|operator| operator.name),
                Some(name)
            );
        }
    }

    #[test]
    fn every_rule_is_for_one_overload_of_the_table() {
        let mut seen = std::collections::HashSet::new();
        for name in rules::names() {
            let exists = match (name.strip_suffix('*'), name.split_once('@')) {
                (Some(packet), _) => Operator::names(packet).next().is_some(),
                (_, Some((name, version))) => {
                    earlier::signatures(name).any(|one| one.last_version == version)
                }
                _ => Operator::find(name).is_some(),
            };
            assert!(exists, "{name} has a rule but no schema");
            assert!(seen.insert(name), "{name} has two rules");
        }
    }
}
