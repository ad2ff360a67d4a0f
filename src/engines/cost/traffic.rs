//! Which bytes a call reads and writes. Each element counts once, as if caches were perfect within a call.

use smallvec::SmallVec;

use super::Access;
use super::frame::{Frame, Held, LONG_TUPLE};
use super::walk::{CallTraits, Walk};
use crate::infer::Site;
use crate::infer::typed::site::{each_tensor, payload, spread};
use crate::ir::meta::TensorType;
use crate::ir::sym::Dim;
use crate::ir::{Arg, Target};
use crate::ops::facts::cost::Touch;

impl Touch {
    pub(super) fn without_schema(site: Site<'_>) -> Touch {
        match &site.node().target {
            Target::Method(name) if matches!(&**name, "size" | "stride") => Touch::Nothing,
            Target::GetItem => Touch::Gathers,
            Target::SetItem => Touch::Scatters,
            Target::GetAttr(_) => Touch::Nothing,
            _ => Touch::Everything,
        }
    }

    /// What is read of an operand that holds `bytes`.
    fn read(self, site: Site<'_>, is_first: bool, bytes: Dim) -> Dim {
        match self {
            Touch::Nothing => Dim::ZERO,
            Touch::AllButFirst | Touch::Scatters if is_first => Dim::ZERO,
            Touch::Gathers if is_first => capped(
                site.value().as_tensor().map_or(Dim::UNKNOWN, payload),
                bytes,
            ),
            _ => bytes,
        }
    }

    /// What is written of a result that holds `bytes`.
    fn written(self, site: Site<'_>, bytes: Dim) -> Dim {
        let tensor = |arg: &Arg| site.value_of(arg).as_tensor();
        match self {
            Touch::Nothing => Dim::ZERO,
            Touch::Scatters => capped(
                site.node()
                    .args
                    .iter()
                    .skip(1)
                    .rev()
                    .find_map(tensor)
                    .map_or(bytes, payload),
                bytes,
            ),
            _ => bytes,
        }
    }
}

impl<'a> Walk<'a> {
    pub(super) fn read_operands(&mut self, frame: &Frame<'a, '_>, site: Site<'a>, touch: Touch) {
        let (step, start) = (self.cost.steps.len(), self.cost.accesses.len());
        let (first, out) = (
            site.at(0).and_then(Arg::as_node),
            site.node().keyword("out").and_then(Arg::as_node),
        );
        let mut previous = None;
        site.node().for_each_leaf(|arg| {
            let Some(id) = arg.as_node().filter(|&id| previous.replace(id) != Some(id)) else {
                return;
            };
            let (held, tensor) = (
                &frame.held[id.index()],
                site.inference.value(id).as_tensor(),
            );
            // An item of a long tuple reads only itself, or taking them all out would take quadratic time.
            if held.len() > LONG_TUPLE && site.node().target == Target::GetItem {
                return;
            }
            for &storage in held {
                let own = &mut self.cost.storages[storage];
                (own.live.end, own.last_reader) = (own.live.end.max(step + 1), Some(step));
                let bytes = match touch {
                    _ if Some(id) == out => Dim::ZERO,
                    Touch::Nothing => Dim::ZERO,
                    _ => touch.read(
                        site,
                        Some(id) == first && self.cost.accesses.len() == start,
                        tensor.map_or(own.bytes, distinct_bytes),
                    ),
                };
                self.cost.accesses.push(Access {
                    storage,
                    bytes,
                    writes: false,
                });
            }
        });
    }

    pub(super) fn write_results(
        &mut self,
        frame: &Frame<'a, '_>,
        site: Site<'a>,
        held: &Held,
        traits: CallTraits,
    ) {
        // A call that returns nothing, such as `_foreach_add_`, writes to its first argument.
        let targets = site
            .at(0)
            .filter(|_| held.is_empty() && traits.writes)
            .map_or(&[][..], spread);
        let targets = targets
            .iter()
            .map(|arg| (site.value_of(arg), frame.held_by(Some(arg))));
        for (value, storages) in targets.chain([(site.value(), held.clone())]) {
            let mut sizes = SmallVec::<[Dim; 4]>::new();
            each_tensor(value, &mut |tensor| sizes.push(distinct_bytes(tensor)));
            for (index, storage) in storages.into_iter().enumerate() {
                let own = sizes.get(index).copied().filter(|bytes| bytes.is_known());
                let bytes = traits
                    .touch
                    .written(site, own.unwrap_or(self.cost.storages[storage].bytes));
                self.cost.accesses.push(Access {
                    storage,
                    bytes,
                    writes: true,
                });
            }
        }
    }
}

/// The smaller, where that can be told. A `Min` would clutter every total.
fn capped(part: Dim, whole: Dim) -> Dim {
    if whole.less_than(part).is_yes() {
        whole
    } else {
        part
    }
}

/// The bytes of a tensor's distinct elements: an expanded dimension counts once.
fn distinct_bytes(tensor: &TensorType) -> Dim {
    let Some(strides) = tensor.strides() else {
        return payload(tensor);
    };
    let sizes = tensor
        .shape
        .iter()
        .zip(strides)
        .filter(|(size, stride)| !stride.is(0) || size.is(0));
    sizes.map(|(&size, _)| size).product::<Dim>() * tensor.dtype.item_size()
}
