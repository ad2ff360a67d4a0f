//! Turns one call of a real graph into the draft of a case.

use rustc_hash::FxHashMap;

use crate::base::redact::Redaction;
use crate::config::Config;
use crate::engines::repro;
use crate::features::spec::case::draft::{Draft, DraftCall, Input, Operand};
use crate::infer::{Site, Status};
use crate::ir::meta::{Device, StorageId, Value};
use crate::ir::{ArgKind, OrderedMap};
use crate::load::sidecar::agreement::Bindings;

/// Views of one buffer keep their offsets modulo this many bytes, so that they are aligned as they were.
const ALIGNMENT: i64 = 16;

/// Why a call of an overload gives no draft of a case.
#[derive(Debug, thiserror::Error)]
pub(super) enum NoDraft {
    #[error("the call has an error")]
    Rejected,
    #[error("fxi has no schema for it")]
    NoSchema,
    #[error("the type of an argument is not known")]
    Untyped,
}

/// `config` is that of the cases, which need not declare all that the graph's own does.
pub(super) fn draft(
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
pub(super) fn redacted(mut draft: Draft, redaction: &Redaction) -> Draft {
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
