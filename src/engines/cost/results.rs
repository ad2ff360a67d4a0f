//! Whether a call's results are new storages, or views of old ones.

use smallvec::smallvec;

use super::Role;
use super::frame::{Frame, Held, LONG_TUPLE};
use super::walk::{CallTraits, Walk};
use crate::infer::Site;
use crate::infer::typed::site::{each_tensor, payload, spread};
use crate::ir::meta::{TensorType, Value};
use crate::ir::sym::Dim;
use crate::ir::{Arg, NodeId, Target};
use crate::ops::Operator;

impl<'a> Walk<'a> {
    /// The storages of an item of a tuple, or `None` if the node is not that.
    pub(super) fn taken_out(&mut self, frame: &mut Frame<'a, '_>, site: Site<'a>) -> Option<Held> {
        let [tuple, index] = &site.node().args[..] else {
            return None;
        };
        let tuple = tuple
            .as_node()
            .filter(|_| site.node().target == Target::GetItem)?;
        let items: &[Value] = match site.inference.value(tuple) {
            Value::Tuple(items) => items,
            _ if frame.untyped_calls.contains_key(&tuple) => &[],
            _ => return None,
        };
        let index = index.as_int().and_then(|index| {
            usize::try_from(if index < 0 {
                index + items.len() as i64
            } else {
                index
            })
            .ok()
        });
        let Some(index) = index.filter(|&index| items.get(index).is_some_and(Value::is_known))
        else {
            return self.item_of_untyped_call(frame, site, tuple);
        };
        // Most tuples are flat, and a long one must not be counted through for each of its items.
        let all = &frame.held[tuple.index()];
        let count = |items: &[Value]| {
            let mut count = 0;
            items
                .iter()
                .for_each(|item| each_tensor(item, &mut |_| count += 1));
            count
        };
        let is_flat = all.len() == items.len() && items.len() > LONG_TUPLE;
        let start = if is_flat {
            index
        } else {
            count(&items[..index])
        };
        let held = Held::from_slice(all.get(start..start + count(&items[index..=index]))?);
        // The item's annotation has the dump's own name for a size that depends on data.
        if let (&[storage], Some(tensor)) = (&held[..], site.value().as_tensor())
            && self.cost.storages[storage].maker.key() == (site.key().0, tuple)
            && self.cost.storages[storage].bytes.as_int().is_none()
        {
            self.rename_sizes(storage, tensor, all);
        }
        Some(held)
    }

    /// Allocates the item at the step of the call, for only now is it seen what that made.
    fn item_of_untyped_call(
        &mut self,
        frame: &mut Frame<'a, '_>,
        site: Site<'a>,
        tuple: NodeId,
    ) -> Option<Held> {
        let (made, mut held) = (*frame.untyped_calls.get(&tuple)?, Held::new());
        let maker = self.cost.steps[made].site;
        each_tensor(site.value(), &mut |tensor| {
            held.push(self.allocate(maker, Some(tensor), Role::Temporary, made..made + 1))
        });
        if frame.hides_tensor(site) {
            held.push(self.allocate(maker, None, Role::Temporary, made..made + 1));
        }
        let written: Dim = held
            .iter()
            .map(|&storage| self.cost.storages[storage].bytes)
            .sum();
        let step = &mut self.cost.steps[made];
        step.bytes_moved = step.bytes_moved + written * step.rounds;
        frame.held[tuple.index()].extend(held.iter().copied());
        Some(held)
    }

    /// Gives a storage, its siblings and their maker's accesses the names that `tensor` has for its sizes.
    fn rename_sizes(&mut self, storage: usize, tensor: &'a TensorType, siblings: &[usize]) {
        let own = self.cost.storages[storage]
            .tensor
            .map_or(&[][..], TensorType::shape);
        let renamed = |name: &str| {
            Some(
                tensor.shape[own
                    .iter()
                    .take(tensor.rank())
                    .position(|size| size.as_symbol() == Some(name))?],
            )
        };
        for &sibling in siblings.iter().take(LONG_TUPLE) {
            self.cost.storages[sibling].bytes =
                self.cost.storages[sibling].bytes.substitute(&renamed);
        }
        if let Some(step) = self
            .cost
            .steps
            .get_mut(self.cost.storages[storage].live.start)
        {
            self.cost.accesses[step.accesses.clone()]
                .iter_mut()
                .for_each(|access| access.bytes = access.bytes.substitute(&renamed));
        }
        self.refine(storage, tensor);
    }

    fn refine(&mut self, storage: usize, tensor: &'a TensorType) {
        let bytes = self.bytes_behind(tensor);
        let own = &mut self.cost.storages[storage];
        (own.bytes, own.tensor, own.device) = (bytes, Some(tensor), tensor.device);
        let Some(step) = self
            .cost
            .steps
            .get_mut(self.cost.storages[storage].live.start)
        else {
            return;
        };
        let accesses = &mut self.cost.accesses[step.accesses.clone()];
        if let Some(write) = accesses
            .iter_mut()
            .find(|access| access.storage == storage && access.writes)
        {
            write.bytes = payload(tensor);
            step.bytes_moved =
                accesses.iter().map(|access| access.bytes).sum::<Dim>() * step.rounds;
        }
    }

    /// The storage of `source`, if a result whose strides are not known is taken for a view of it.
    fn assumed_view(
        &mut self,
        frame: &Frame<'a, '_>,
        site: Site<'a>,
        source: &Arg,
        result: &'a TensorType,
    ) -> Option<usize> {
        let storage = frame.held_by(Some(source)).first().copied();
        let Some(operator) = site.operator.filter(|operator| operator.may_copy()) else {
            return storage;
        };
        self.cost.estimated = true;
        let given = site.value_of(source).as_tensor();
        let is_converted =
            given.is_some_and(|own| (own.dtype, own.device) != (result.dtype, result.device));
        let storage = storage.filter(|_| !is_converted && !operator.usually_copies())?;
        self.possible_copies
            .push((self.cost.possible.len(), storage));
        let copy = self.passing_storage(site, payload(result));
        self.cost.possible.push(copy);
        Some(storage)
    }

    /// The storages of a call's results: new ones, unless inference or the schema says whose they are.
    pub(super) fn results(
        &mut self,
        frame: &mut Frame<'a, '_>,
        site: Site<'a>,
        traits: CallTraits,
    ) -> Held {
        let step = self.cost.steps.len();
        let source = || site.arg("out").or(site.at(0)).filter(|_| traits.aliases);
        let mut held = Held::new();
        each_tensor(site.value(), &mut |tensor| {
            let shared = match tensor.storage() {
                Some(id) => frame.by_id.get(&id).copied(),
                None => source().and_then(|source| {
                    self.assumed_view(
                        frame,
                        site,
                        spread(source).get(held.len()).unwrap_or(source),
                        tensor,
                    )
                }),
            };
            self.cost.estimated |= site.operator.is_none()
                && site.higher_order().is_none()
                && tensor.storage().is_none();
            let storage = shared.unwrap_or_else(|| {
                self.allocate(site, Some(tensor), Role::Temporary, step..step + 1)
            });
            // Without a device it is not known whether a batch norm saves its statistics, so they are counted.
            if !tensor.numel().is_known()
                && tensor.rank() == 1
                && site.operator.is_some_and(Operator::may_save_statistics)
            {
                let channels = site
                    .tensor_at(0)
                    .and_then(|input| input.shape.get(1).copied())
                    .unwrap_or(Dim::UNKNOWN);
                (self.cost.storages[storage].bytes, self.cost.estimated) =
                    (channels * tensor.dtype.item_size(), true);
            }
            frame.by_id.extend(tensor.storage().map(|id| (id, storage)));
            held.push(storage);
        });
        // A constant is often printed without a type, which its copy then shows.
        if traits.lifts
            && let (Some(tensor), &[constant]) =
                (site.value().as_tensor(), &frame.held_by(site.at(0))[..])
            && self.cost.storages[constant].tensor.is_none()
        {
            self.refine(constant, tensor);
        }
        match site.value() {
            Value::Unknown if source().is_some() => frame.held_by(source()),
            Value::Unknown if frame.hides_tensor(site) => {
                smallvec![self.allocate(site, None, Role::Temporary, step..step + 1)]
            }
            Value::Tuple(items) if items.iter().all(Value::is_known) => held,
            Value::Unknown | Value::Tuple(_) => {
                frame.untyped_calls.insert(site.id, step);
                held
            }
            _ => held,
        }
    }
}
