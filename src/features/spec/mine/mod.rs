//! Takes cases from real graphs: each distinct call once, with how often and where it occurs.

mod drafting;

use std::cell::OnceCell;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use indexmap::map::Entry;
use serde::Serialize;

use self::drafting::{draft, redacted};
use super::case::Source;
use super::case::draft::Draft;
use super::{Case, Catalog};
use crate::base::arrange::Arrange;
use crate::base::diag::Origin;
use crate::base::redact::Redaction;
use crate::config::Config;
use crate::engines::cost::cost;
use crate::infer::{Site, Typed, infer_with};
use crate::ir::meta::{Device, Value};
use crate::ir::names::Names;
use crate::ir::{OrderedMap, Target};
use crate::load::check::Checked;
use crate::load::sidecar::Sidecar;
use crate::load::sidecar::agreement::Bindings;
use crate::load::sidecar::document::Malformed;
use crate::load::sidecar::model_key::ModelKey;

/// How often a call occurs, and the first place where it does.
#[derive(Clone, Debug)]
pub(crate) struct Occurrences {
    pub(crate) calls: usize,
    pub(crate) models: BTreeSet<String>,
    pub(crate) path: String,
    pub(crate) line: usize,
    pub(crate) origin: Option<Origin>,
}

impl Occurrences {
    fn merge(&mut self, other: Occurrences) {
        self.calls += other.calls;
        self.models.extend(other.models);
    }
}

/// The calls that gave no case, by overload and reason.
pub(crate) type Missed = BTreeMap<(String, String), usize>;

/// The calls of overloads in some files.
#[derive(Debug, Default)]
pub(crate) struct Calls {
    /// By their text, which holds all that makes a case.
    distinct: OrderedMap<String, (Draft, Occurrences)>,
    missed: Missed,
    other_calls: usize,
}

pub(crate) struct Mined {
    pub(crate) case: Case,
    pub(crate) seen: Occurrences,
    cost: OnceCell<(Option<i64>, Option<i64>)>,
}

/// What puts one mined case before another. Costs count once for each call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Order {
    Calls,
    Flops,
    Bytes,
}

#[derive(Default)]
pub(crate) struct Mining {
    pub(crate) cases: Vec<Mined>,
    pub(crate) missed: Missed,
    pub(crate) too_large: Dropped,
    /// Calls on tensors that are of no overload, such as those of PyTorch's Python API.
    pub(crate) other_calls: usize,
}

/// The cases that were dropped for their size, and their calls.
#[derive(Clone, Copy, Default, Serialize)]
pub(crate) struct Dropped {
    pub(crate) cases: usize,
    pub(crate) calls: usize,
}

impl Mined {
    /// The FLOPs and the bytes moved of one call, where they are known.
    pub(crate) fn cost(&self) -> (Option<i64>, Option<i64>) {
        *self.cost.get_or_init(|| {
            let (graph, steps) = self.case.draft.lower(&mut Names::default());
            let inference = infer_with(&graph, &self.case.config);
            let cost = cost(&graph, &inference);
            let call = cost.steps()[cost.steps_of(steps[steps.len() - 1])].last();
            (
                call.and_then(|call| call.flops?.as_int()),
                call.and_then(|call| call.bytes_moved.as_int()),
            )
        })
    }
}

impl Mining {
    pub(crate) fn covered_calls(&self) -> usize {
        self.cases.iter().map(|mined| mined.seen.calls).sum()
    }

    pub(crate) fn calls(&self) -> usize {
        self.covered_calls() + self.too_large.calls + self.missed.values().sum::<usize>()
    }

    pub(crate) fn drop_larger_than(&mut self, bytes: u64) {
        for large in self
            .cases
            .extract_if(.., |mined| mined.case.bytes() > bytes)
        {
            self.too_large.cases += 1;
            self.too_large.calls += large.seen.calls;
        }
    }

    pub(crate) fn sort(&mut self, order: Order) {
        self.cases.arrange_by(|mined| {
            let each = match order {
                Order::Calls => Some(1),
                Order::Flops => mined.cost().0,
                Order::Bytes => mined.cost().1,
            };
            Reverse(each.map(|each| i128::from(each) * mined.seen.calls as i128))
        });
    }
}

impl Calls {
    /// `device` replaces each call's own. Symbols take their hints from the sidecar beside `path`.
    pub(crate) fn of_file(
        path: &str,
        source: &crate::Source,
        checked: &Checked,
        config: &Config,
        device: Option<Device>,
    ) -> Result<Calls, Malformed> {
        let model =
            ModelKey::of_graph(Path::new(path)).map_or(path.to_owned(), |key| key.as_str().into());
        let (mut calls, redaction) = (Calls::default(), Redaction::default());
        for (graph, inference) in checked.graphs() {
            let is_symbolic = |(id, _)| {
                inference
                    .value(id)
                    .dims()
                    .iter()
                    .any(|size| size.as_int().is_none())
            };
            let has_hints = checked.counts().graphs == 1 && graph.nodes().any(is_symbolic);
            let sidecar = if has_hints {
                Sidecar::beside(Path::new(path))?
            } else {
                None
            };
            let bindings = Bindings::new(graph, sidecar.as_ref());
            for site in Typed::new(graph, inference)
                .with_subgraphs()
                .flat_map(Typed::sites)
            {
                let node = site.node();
                let Some(overload) = node
                    .target
                    .overload()
                    .filter(|_| site.higher_order().is_none())
                else {
                    calls.other_calls += usize::from(computes_tensors(site));
                    continue;
                };
                match draft(site, &bindings, config, device) {
                    Ok(draft) => calls.add(redacted(draft, &redaction), || Occurrences {
                        calls: 1,
                        models: [model.clone()].into(),
                        path: path.into(),
                        line: source.position(node.span().range().start).line,
                        origin: node.origin(),
                    }),
                    Err(why) => {
                        *calls
                            .missed
                            .entry((overload.into(), why.to_string()))
                            .or_default() += 1
                    }
                }
            }
        }
        Ok(calls)
    }

    fn add(&mut self, draft: Draft, first: impl FnOnce() -> Occurrences) {
        match self
            .distinct
            .entry(format!("{} {draft}", draft.device.kind()))
        {
            Entry::Occupied(known) => known.into_mut().1.calls += 1,
            Entry::Vacant(new) => _ = new.insert((draft, first())),
        }
    }

    pub(crate) fn merge(&mut self, other: Calls) {
        for (text, (draft, seen)) in other.distinct {
            match self.distinct.entry(text) {
                Entry::Occupied(known) => known.into_mut().1.merge(seen),
                Entry::Vacant(new) => _ = new.insert((draft, seen)),
            }
        }
        self.other_calls += other.other_calls;
        other
            .missed
            .into_iter()
            .for_each(|(key, calls)| *self.missed.entry(key).or_default() += calls);
    }

    /// Makes a case of each distinct call whose overload is `wanted`.
    pub(crate) fn into_cases(mut self, catalog: &Catalog, wanted: impl Fn(&str) -> bool) -> Mining {
        self.missed.retain(|(overload, _), _| wanted(overload));
        let mut cases: OrderedMap<String, Mined> = OrderedMap::default();
        for (draft, seen) in self
            .distinct
            .into_values()
            .filter(|(draft, _)| wanted(draft.call().operator.name))
        {
            let overload = draft.call().operator.name;
            let draft = catalog.with_forward_state(&draft).unwrap_or(Ok(draft));
            let case = draft
                .map_err(|problem| format!("its forward call cannot be made: {problem}"))
                .and_then(|draft| {
                    Case::valid(draft, Source::Mined, &catalog.config)
                        .map_err(|finding| finding.message().to_owned())
                });
            // Calls that differed only in their saved state are one case now.
            match case.map(|case| (cases.entry(case.id().into()), case)) {
                Ok((Entry::Occupied(known), _)) => known.into_mut().seen.merge(seen),
                Ok((Entry::Vacant(new), case)) => {
                    _ = new.insert(Mined {
                        case,
                        seen,
                        cost: OnceCell::new(),
                    })
                }
                Err(reason) => {
                    *self.missed.entry((overload.into(), reason)).or_default() += seen.calls
                }
            }
        }
        Mining {
            cases: cases.into_values().collect(),
            missed: self.missed,
            too_large: Dropped::default(),
            other_calls: self.other_calls,
        }
    }
}

/// Arithmetic on sizes does not, nor does taking an item of a tuple. What is not known may.
fn computes_tensors(site: Site<'_>) -> bool {
    let node = site.node();
    let takes_item =
        node.target == Target::GetItem && site.value_of(&node.args[0]).as_tensor().is_none();
    node.target.is_call()
        && !takes_item
        && matches!(
            site.value(),
            Value::Tensor(_) | Value::Tuple(_) | Value::Unknown
        )
}
