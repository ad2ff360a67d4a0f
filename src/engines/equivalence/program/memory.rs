//! Follows writes through views. A write makes a new value of the tensor that owns the memory, and a view that is read
//! afterwards is taken again from that.

use super::flatten::{Flattener, Followed, Held, Unfollowed};
use super::{Kind, StepId};
use crate::engines::equivalence::Place;
use crate::engines::equivalence::algebra::{Layout, row_major, viewed};
use crate::infer::Site;
use crate::ir::meta::{TensorType, Value};
use crate::ir::sym::Dim;
use crate::ir::{Arg, Node, Target};
use crate::ops::Operator;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct AliasId(usize);

struct Alias {
    root: AliasId,
    parent: Option<AliasId>,
    /// The call that took it from its parent, and its place among that call's results.
    view: Option<(StepId, Option<usize>)>,
    /// Its first value, which has the strides that the tensor keeps.
    first: StepId,
    /// Its value when the root had been written to `writes` times.
    step: StepId,
    writes: usize,
    /// Whether its value is no longer known, so that it must not be read again.
    is_lost: bool,
    /// For a root: the others with which it may share memory, and the last write.
    entangled: Vec<AliasId>,
    written_at: Option<Place>,
    /// What an in-place change of its shape or strides made of it.
    became: Option<AliasId>,
}

#[derive(Default)]
pub(super) struct Memory(Vec<Alias>);

impl Memory {
    fn add(
        &mut self,
        parent: Option<AliasId>,
        view: Option<(StepId, Option<usize>)>,
        step: StepId,
    ) -> AliasId {
        let id = AliasId(self.0.len());
        let root = parent.map_or(id, |parent| self.0[parent.0].root);
        self.0.push(Alias {
            root,
            parent,
            view,
            first: step,
            step,
            writes: self.0.get(root.0).map_or(0, |root| root.writes),
            is_lost: false,
            entangled: Vec::new(),
            written_at: None,
            became: None,
        });
        id
    }

    pub(super) fn root(&mut self, step: StepId) -> AliasId {
        self.add(None, None, step)
    }

    fn root_of(&self, alias: AliasId) -> &Alias {
        &self.0[self.0[alias.0].root.0]
    }

    pub(super) fn entangle(&mut self, a: AliasId, b: AliasId) {
        let [a, b] = [a, b].map(|alias| self.0[alias.0].root);
        self.0[a.0].entangled.push(b);
        self.0[b.0].entangled.push(a);
    }

    pub(super) fn written_at(&self, alias: AliasId) -> Option<&Place> {
        self.root_of(alias).written_at.as_ref()
    }

    /// The tensor object after each change of its shape or strides.
    pub(super) fn latest(&self, alias: AliasId) -> AliasId {
        let changes = std::iter::successors(Some(alias), |alias| self.0[alias.0].became);
        changes.last().unwrap_or(alias)
    }

    pub(super) fn first(&self, alias: AliasId) -> StepId {
        self.0[alias.0].first
    }

    pub(super) fn step(&self, alias: AliasId) -> StepId {
        self.0[alias.0].step
    }

    fn note_write(&mut self, root: AliasId, place: Place) {
        self.0[root.0].written_at = Some(place);
        let mut pending = std::mem::take(&mut self.0[root.0].entangled);
        while let Some(other) = pending.pop() {
            self.0[other.0].is_lost |= other != root;
            pending.append(&mut self.0[other.0].entangled);
        }
    }
}

impl Flattener<'_, '_> {
    pub(super) fn read(&mut self, held: &Held) -> Followed<Arg> {
        Ok(match held {
            Held::Literal(arg) => arg.clone(),
            &Held::Tensor(alias) => self.present(self.memory.latest(alias))?.into(),
            Held::Tuple(items) => items
                .iter()
                .map(|item| self.read(item))
                .collect::<Followed<Vec<_>>>()?
                .into(),
        })
    }

    /// Its value after every write so far.
    pub(super) fn present(&mut self, alias: AliasId) -> Followed<StepId> {
        let root = self.memory.root_of(alias);
        let writes = (!root.is_lost).then_some(root.writes).ok_or(Unfollowed)?;
        let chain = std::iter::successors(Some(alias), |alias| self.memory.0[alias.0].parent);
        let stale =
            Vec::from_iter(chain.take_while(|alias| self.memory.0[alias.0].writes != writes));
        for &own in stale.iter().rev() {
            let Alias {
                parent, view, step, ..
            } = self.memory.0[own.0];
            let mut fresh = self.memory.step(parent.ok_or(Unfollowed)?);
            if let Some((call, index)) = view {
                let (mut node, operator) = (
                    self.program.node(call).clone(),
                    self.program.site(call).operator,
                );
                node.args[0] = fresh.into();
                fresh = self.step(node, operator, self.program.value(call).clone(), Kind::Call);
                if let Some(index) = index {
                    fresh = self.item(fresh, index, self.program.value(step).clone());
                }
            }
            (self.memory.0[own.0].step, self.memory.0[own.0].writes) = (fresh, writes);
        }
        Ok(self.memory.step(alias))
    }

    /// `value` has the tensor's own shape and dtype.
    pub(super) fn write(&mut self, alias: AliasId, mut value: StepId) -> Followed<()> {
        let alias = self.memory.latest(alias);
        self.present(alias)?;
        let (writes, mut next) = (self.memory.root_of(alias).writes + 1, Some(alias));
        while let Some(own) = next {
            let Alias { parent, view, .. } = self.memory.0[own.0];
            (self.memory.0[own.0].step, self.memory.0[own.0].writes) = (value, writes);
            if let Some((parent, view)) = parent.zip(view) {
                value = self.put_back(self.memory.step(parent), value, view)?;
            }
            next = parent;
        }
        self.memory
            .note_write(self.memory.0[alias.0].root, self.place.clone());
        Ok(())
    }

    /// `whole`, with `part` where the view reads.
    fn put_back(
        &mut self,
        whole: StepId,
        part: StepId,
        (call, index): (StepId, Option<usize>),
    ) -> Followed<StepId> {
        let (site, value) = (self.program.site(call), self.program.value(whole).clone());
        let operator = site.operator.ok_or(Unfollowed)?;
        if matches!(
            operator.packet(),
            "aten._conj" | "aten.conj" | "aten._neg_view"
        ) {
            return self.call(operator.name, vec![part.into()], value);
        }
        let ty = value
            .as_tensor()
            .filter(|_| self.program.symbols.is_plain(&value))
            .ok_or(Unfollowed)?;
        let views = viewed(site, operator, site.node()).ok_or(Unfollowed)?;
        let view = views.get(index.unwrap_or(0)).ok_or(Unfollowed)?;
        let layout = Layout::of(view)
            .filter(|layout| !layout.may_overlap())
            .ok_or(Unfollowed)?;
        if view.numel().is(0) {
            return Ok(whole);
        }
        if layout == Layout::identity(ty.numel()) {
            return self.reshaped(part, ty.shape());
        }
        let [size, stride] =
            [view.shape(), view.strides().unwrap_or_default()].map(|it| self.program.sizes(it));
        let args = vec![
            whole.into(),
            part.into(),
            size,
            stride,
            self.program.size(view.offset),
        ];
        self.call("aten.as_strided_scatter.default", args, value.clone())
    }

    /// Gives each of these tensors the value that `call` leaves in it.
    pub(super) fn note_writes(&mut self, call: StepId, written: Vec<AliasId>) -> Followed<()> {
        for (place, alias) in written.into_iter().enumerate() {
            let value = self.program.value(self.memory.step(alias)).clone();
            let node = Node::new(self.name.clone(), Target::Alias, [call.into()]);
            let after = self.step(node, None, value, Kind::Written(place));
            match self.write(alias, after) {
                // An unknown call is only assumed to write, and what cannot be written to is taken to be left alone.
                Err(_) if self.program.site(call).operator.is_none() => {
                    self.present(alias).map(drop)?
                }
                written => written?,
            }
        }
        Ok(())
    }

    /// The result, if the call may return its first operand or a view of it.
    pub(super) fn aliasing(
        &mut self,
        site: Site<'_>,
        operator: &'static Operator,
        arguments: &[Held],
        value: &Value,
    ) -> Followed<Option<Held>> {
        let Some(parent) = arguments
            .first()
            .and_then(Held::alias)
            .map(|it| self.memory.latest(it))
        else {
            return Ok(None);
        };
        if operator.has_tag("inplace_view") {
            let base = operator
                .base()
                .filter(|base| base.returns_view())
                .ok_or(Unfollowed)?;
            let view = self.view(parent, base, arguments, site, value)?;
            self.memory.0[parent.0].became = view.alias();
            return Ok(Some(view));
        }
        let is_pure = site.effects().is_none();
        if operator.aliased().next() != Some(0) || !is_pure {
            return Ok(None);
        }
        let own = site.tensor_at(0);
        let first = match site.value() {
            Value::Tuple(items) => items.first().and_then(Value::as_tensor),
            other => other.as_tensor(),
        };
        let storages = [own, first].map(|ty| ty.and_then(TensorType::storage));
        let Some(shares) = storages[0]
            .zip(storages[1])
            .map(|(own, result)| own == result)
        else {
            let result = self.apply(operator, arguments.to_vec(), value.clone())?;
            (result.aliases().into_iter()).for_each(|own| self.memory.entangle(own, parent));
            return Ok(Some(result));
        };
        Ok(match (shares, operator.returns_view()) {
            (false, _) => None,
            (true, true) => Some(self.view(parent, operator, arguments, site, value)?),
            (true, false) if own == site.value().as_tensor() => Some(Held::Tensor(parent)),
            (true, false) => return Err(Unfollowed),
        })
    }

    fn view(
        &mut self,
        mut parent: AliasId,
        operator: &'static Operator,
        arguments: &[Held],
        site: Site<'_>,
        value: &Value,
    ) -> Followed<Held> {
        let call = if matches!(operator.packet(), "aten.as_strided" | "prims.as_strided") {
            parent = self.in_memory_order(parent)?;
            let ty = value
                .as_tensor()
                .filter(|_| self.program.symbols.is_plain(site.value()))
                .ok_or(Unfollowed)?;
            let strides = ty
                .strides()
                .filter(|_| Layout::of(ty).is_some())
                .ok_or(Unfollowed)?;
            let [size, stride] = [ty.shape(), strides].map(|sizes| self.program.sizes(sizes));
            let args = vec![
                self.memory.step(parent).into(),
                size,
                stride,
                self.program.size(ty.offset),
            ];
            self.call("aten.as_strided.default", args, value.clone())?
        } else {
            let mut arguments = arguments.to_vec();
            arguments[0] = Held::Literal(self.present(parent)?.into());
            self.pure(operator, &arguments, value.clone())?
        };
        let Value::Tuple(items) = value else {
            return Ok(Held::Tensor(self.memory.add(
                Some(parent),
                Some((call, None)),
                call,
            )));
        };
        let item = |(index, value): (usize, &Value)| {
            let step = self.item(call, index, value.clone());
            Held::Tensor(
                self.memory
                    .add(Some(parent), Some((call, Some(index))), step),
            )
        };
        Ok(Held::Tuple(items.iter().enumerate().map(item).collect()))
    }

    /// The tensor that owns the memory, with its dimensions in the order in which they lie.
    fn in_memory_order(&mut self, alias: AliasId) -> Followed<AliasId> {
        let root = self.memory.0[alias.0].root;
        let step = self.present(root)?;
        let first = self.program.value(self.memory.0[root.0].first);
        let ty = first.as_tensor().ok_or(Unfollowed)?.clone();
        let order = ty.axes_by_stride(0..ty.rank()).ok_or(Unfollowed)?;
        let shape = Vec::from_iter(order.iter().map(|&axis| ty.shape()[axis]));
        let strides = Vec::from_iter(
            order
                .iter()
                .filter_map(|&axis| ty.strides()?.get(axis).copied()),
        );
        let dense = row_major(shape.iter().copied());
        let is_dense = Layout::strided(&shape, &strides, ty.offset)
            == Layout::strided(&shape, &dense, Dim::ZERO);
        let is_same_dtype = self
            .program
            .value(self.memory.step(alias))
            .as_tensor()
            .map(|it| it.dtype)
            == Some(ty.dtype);
        if !is_dense || !is_same_dtype || ty.dtype.is_complex() {
            return Err(Unfollowed);
        }
        let order = Vec::from_iter(order.iter().map(|&axis| axis as i64));
        let call = self.call(
            "aten.permute.default",
            vec![step.into(), order.into()],
            ty.new_contiguous(&shape).into(),
        )?;
        Ok(self.memory.add(Some(root), Some((call, None)), call))
    }
}
