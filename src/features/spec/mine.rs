//! Takes cases from real graphs: each distinct call once, with how often and where it occurs.

use std::cell::OnceCell;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use indexmap::map::Entry;
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::case::Source;
use super::case::draft::{Draft, DraftCall, Input, Operand};
use super::{Case, Catalog};
use crate::base::diag::Origin;
use crate::base::redact::Redaction;
use crate::config::Config;
use crate::engines::{cost::cost, repro};
use crate::infer::{Site, Status, Typed, infer_with};
use crate::ir::meta::{Device, StorageId, Value};
use crate::ir::names::Names;
use crate::ir::{ArgKind, OrderedMap, Target};
use crate::load::check::Checked;
use crate::load::sidecar::Sidecar;
use crate::load::sidecar::agreement::Bindings;
use crate::load::sidecar::document::Malformed;
use crate::load::sidecar::model_key::ModelKey;

/// Views of one buffer keep their offsets modulo this many bytes, so that they are aligned as they were.
const ALIGNMENT: i64 = 16;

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
        self.cases.sort_by_cached_key(|mined| {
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

/// Why a call of an overload gives no draft of a case.
#[derive(Debug, thiserror::Error)]
enum NoDraft {
    #[error("the call has an error")]
    Rejected,
    #[error("fxi has no schema for it")]
    NoSchema,
    #[error("the type of an argument is not known")]
    Untyped,
}

/// `config` is that of the cases, which need not declare all that the graph's own does.
fn draft(
    site: Site<'_>,
    bindings: &Bindings,
    config: &Config,
    device: Option<Device>,
) -> Result<Draft, NoDraft> {
    let (node, inference) = (site.node(), site.inference);
    if inference.status(site.id) == Status::Rejected {
        return Err(NoDraft::Rejected);
    }
    let operator = site
        .operator
        .and_then(|operator| config.operator(operator.name))
        .ok_or(NoDraft::NoSchema)?;
    let mut reading = Reading {
        draft: Draft::new(Device::CPU),
        views: Vec::new(),
    };
    let mut known = FxHashMap::default();
    let mut operand = |id| {
        let read = || reading.operand(&repro::concrete(inference.value(id).clone(), bindings));
        known.entry(id).or_insert_with(read).clone()
    };
    let mut step = DraftCall::of_node(operator, node, &mut operand).ok_or(NoDraft::Untyped)?;

    // A call's own device is its accelerator, if it has one, and what is on the CPU beside that stays there.
    let mut devices: Vec<Device> = reading
        .views
        .iter()
        .filter_map(|view| view.device)
        .collect();
    step.for_each_leaf(|_, leaf| {
        if let Operand::Literal(literal) = leaf
            && let ArgKind::Device(device) = literal.kind
        {
            devices.push(device);
        }
    });
    let own = devices
        .iter()
        .copied()
        .find(|device| !device.is_cpu())
        .unwrap_or(Device::CPU);
    step.for_each_leaf(|_, leaf| {
        if matches!(leaf, Operand::Literal(crate::Arg { kind: ArgKind::Device(other), .. }) if other.kind() == own.kind()) {
            *leaf = Operand::literal(own);
        }
    });
    let mut draft = reading.finish(own);
    draft.steps.push(step);
    draft.move_to(device.unwrap_or(own));
    draft.normalize();
    Ok(draft)
}

/// A case is made to be shared, and the message of an assertion may name the user's files.
fn redacted(mut draft: Draft, redaction: &Redaction) -> Draft {
    draft.call_mut().for_each_leaf(|_, leaf| {
        if let Operand::Literal(literal) = leaf
            && let ArgKind::Str(text) = &mut literal.kind
        {
            *text = redaction.text(text).into();
        }
    });
    draft
}

/// Where in memory an operand of a real call lies.
struct View {
    device: Option<Device>,
    storage: Option<StorageId>,
    /// In bytes.
    start: i64,
}

struct Reading {
    draft: Draft,
    /// By input.
    views: Vec<View>,
}

impl Reading {
    fn operand(&mut self, value: &Value) -> Option<Operand> {
        Some(match value {
            Value::Tensor(tensor) => {
                let start = (tensor.offset * tensor.dtype.item_size()).as_int();
                let input = Input::of(tensor, Device::CPU)?;
                let storage = tensor.storage().filter(|_| start.is_some());
                self.views.push(View {
                    device: tensor.device,
                    storage,
                    start: start.unwrap_or(0),
                });
                self.draft.add(input)
            }
            Value::Tuple(items) => Operand::List(
                items
                    .iter()
                    .map(|item| self.operand(item))
                    .collect::<Option<_>>()?,
            ),
            Value::Int(number) => Operand::literal(number.as_int()?),
            Value::Condition(condition) => Operand::literal(!condition.truth().is_no()),
            Value::None => Operand::none(),
            _ => return None,
        })
    }

    /// Settles the inputs' devices, and which of them are views of one buffer.
    fn finish(mut self, own: Device) -> Draft {
        let mut buffers: OrderedMap<StorageId, (usize, i64)> = OrderedMap::default();
        for (storage, start) in self
            .views
            .iter()
            .filter_map(|view| Some((view.storage?, view.start)))
        {
            let (views, first) = buffers.entry(storage).or_insert((0, start));
            (*views, *first) = (*views + 1, start.min(*first));
        }
        buffers.retain(|_, (views, _)| *views > 1);
        for (input, view) in self.draft.inputs.iter_mut().zip(&self.views) {
            input.device = view
                .device
                .filter(|device| device.kind() != own.kind())
                .unwrap_or(own);
            input.alias = view
                .storage
                .and_then(|storage| buffers.get_full(&storage))
                .map(|(buffer, _, &(_, first))| {
                    (
                        buffer,
                        (view.start - first / ALIGNMENT * ALIGNMENT) / input.dtype.item_size(),
                    )
                });
        }
        Draft {
            device: own,
            ..self.draft
        }
    }
}
