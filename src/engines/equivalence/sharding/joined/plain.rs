//! Writes a call with the few views and choices that sharding knows at first hand.

use super::{Joined, Member};
use crate::engines::equivalence::algebra::{Layout, viewed};
use crate::engines::equivalence::sharding::placement::axis;
use crate::engines::equivalence::sharding::tape::sizes;
use crate::engines::rules::definition;
use crate::infer::Typed;
use crate::infer::typed::site::results;
use crate::ir::meta::{DType, Device, TensorType, Value};
use crate::ir::{Arg, ArgKind, Node, NodeId, Target};
use crate::ops::Operator;

/// These give their first operand's values, in the result's dtype.
pub(crate) const COPIES: [&str; 14] = [
    "aten.clone",
    "aten.contiguous",
    "aten._to_copy",
    "aten.to",
    "aten.type_as",
    "aten.lift_fresh",
    "aten.lift_fresh_copy",
    "aten.detach",
    "aten.detach_copy",
    "aten.alias",
    "prims.convert_element_type",
    "prims.device_put",
    "prims.clone",
    "prims.inductor_force_stride_order",
];

/// These only fill, pad or join, and their definitions say so.
pub(crate) const SPELT_OUT: [&str; 8] = [
    "aten.masked_fill",
    "aten.constant_pad_nd",
    "aten.pad",
    "aten.stack",
    "aten.slice_backward",
    "aten.select_backward",
    "aten.repeat_interleave",
    "aten.repeat",
];

impl Joined {
    /// Some dtypes depend on the device. So where a dump gives its inputs none, all is taken to be on the one that it names.
    pub(crate) fn settle_device(&mut self, member: &Member<'_>) {
        let program = &member.alone.program;
        let device = |step| Some(program.value(step).as_tensor()?.device);
        let mut named = program.ids().filter_map(|step| device(step)?);
        if member
            .alone
            .inputs
            .iter()
            .any(|&it| device(it) == Some(None))
        {
            self.device = named.find(|it| it.kind() != Device::CPU.kind());
        }
    }

    /// Each rank has a GPU of its own, and they all stand for one.
    fn shared(&self, device: Device) -> Device {
        let device = self.device.unwrap_or(device);
        Device::new(device.kind(), device.index().map(|_| 0)).unwrap_or(device)
    }

    pub(super) fn on_shared_device(&self, mut value: Value) -> Value {
        value.for_each_tensor(&mut |ty: &mut TensorType| {
            ty.device = ty.device.or(self.device).map(|it| self.shared(it))
        });
        value
    }

    /// Adds a call whose operands are nodes of the tape.
    pub(super) fn add(
        &mut self,
        mut node: Node,
        operator: Option<&'static Operator>,
        value: Value,
    ) -> NodeId {
        for arg in (node.args.iter_mut()).chain(node.keywords.values_mut().map(|it| &mut it.value))
        {
            if let ArgKind::Device(device) = &mut arg.kind {
                *device = self.shared(*device);
            }
        }
        let id = self.tape.push(node, operator, self.on_shared_device(value));
        let is_fixed = |id: NodeId| {
            self.tape.sizes(id).is_some() || matches!(self.tape.value(id), Value::Tuple(_))
        };
        if !is_fixed(id) || !self.tape.graph[id].operands().into_iter().all(is_fixed) {
            return id;
        }
        let shape = self.tape.sizes(id);
        if let Some(shape) = shape.as_ref().filter(|shape| shape.contains(&0)) {
            let ty = self.tape.ty(id).clone();
            return self.tape.full(&ty, shape, 0.into());
        }
        let plain = shape.as_ref().and_then(|shape| self.plain(id, shape));
        let is_alike = |&plain: &NodeId| {
            self.tape.sizes(plain) == shape && self.tape.ty(plain).dtype == self.tape.ty(id).dtype
        };
        plain.filter(is_alike).unwrap_or(id)
    }

    fn plain(&mut self, id: NodeId, shape: &[i64]) -> Option<NodeId> {
        let (site, packet) = (self.tape.site(id), self.tape.packet(id));
        if let (Target::GetItem, [tuple, index]) = (&site.node().target, site.node().args()) {
            return self.view(
                tuple.as_node()?,
                usize::try_from(index.as_int()?).ok()?,
                shape,
            );
        }
        site.operator.filter(|_| site.higher_order().is_none())?;
        let ty = self.tape.ty(id).clone();
        match packet {
            "aten.cat" | "aten.concat" | "aten.concatenate" => {
                let dim = axis(site.arg("dim")?.as_int()?, shape.len())?;
                let mut pieces = site.node().operands();
                pieces.retain(|&piece| !self.tape.ty(piece).numel().is(0));
                let pieces = Vec::from_iter(
                    pieces
                        .into_iter()
                        .map(|piece| self.tape.cast(piece, ty.dtype)),
                );
                Some(self.cat(&pieces, dim))
            }
            "aten.slice_scatter" | "aten.select_scatter" => self.scattered(id, shape),
            "aten.index_put" => self.filled(id, shape),
            "aten.max" | "aten.min"
                if site.node().args().len() == 1 && site.arg("other").is_none() =>
            {
                let (source, is_max) = (self.tape.operand(id, 0)?, packet == "aten.max");
                let overload = if is_max {
                    "aten.amax.default"
                } else {
                    "aten.amin.default"
                };
                self.tape.call(
                    overload,
                    vec![source.into(), Vec::<i64>::new().into(), false.into()],
                )
            }
            "aten.sum" if site.arg("dim").is_none() => {
                let args = vec![
                    site.at(0)?.clone(),
                    Arg::NONE,
                    false.into(),
                    site.arg("dtype")?.clone(),
                ];
                self.tape.call("aten.sum.dim_IntList", args)
            }
            "aten.pow" => self.before_root(id),
            "aten.where" if site.node().operands().len() < 3 => {
                let args = [site.at(0)?, site.at(1)?, site.at(2)?].map(Arg::clone);
                let tensor = |arg: Arg| {
                    arg.as_node()
                        .unwrap_or_else(|| self.tape.full(&ty, &[], arg))
                        .into()
                };
                let args = args.map(tensor).into();
                self.tape.call("aten.where.self", args)
            }
            "aten.constant_pad_nd" if self.tape.ty(self.tape.operand(id, 0)?).numel().is(0) => {
                let value = site.at(2)?.clone();
                Some(self.tape.full(&ty, shape, value))
            }
            "aten.addmm" | "aten.baddbmm" if site.arg("beta").and_then(number) == Some(0.0) => {
                self.defined(id)?[0]
            }
            _ if COPIES.contains(&packet) => {
                let source = self.tape.operand(id, 0)?;
                let stays = self
                    .tape
                    .ty(source)
                    .device
                    .zip(ty.device)
                    .is_none_or(|(from, to)| from.kind() == to.kind());
                stays.then(|| self.tape.cast(source, ty.dtype))
            }
            _ if SPELT_OUT.contains(&packet) => self.defined(id)?[0],
            _ => self.view(id, 0, shape),
        }
    }

    /// Result `item` of a call that only picks elements.
    fn view(&mut self, id: NodeId, item: usize, shape: &[i64]) -> Option<NodeId> {
        let site = self.tape.site(id);
        let operator = site
            .operator
            .filter(|it| it.returns_view() && site.higher_order().is_none())?;
        let source = self.tape.operand(id, 0)?;
        let own = self.tape.sizes(source)?;
        let dim = |name: &str| axis(site.arg(name)?.as_int()?, own.len());
        let mut order = Vec::from_iter(0..own.len());
        match operator.packet() {
            "aten.unsqueeze" | "aten.expand" => return None,
            "aten.reshape" => return (own == shape).then_some(source),
            "aten.t" => order.reverse(),
            "aten.transpose" => order.swap(dim("dim0")?, dim("dim1")?),
            "aten.permute" => {
                let dims = site.arg("dims")?.items()?.iter();
                order = dims
                    .map(|dim| axis(dim.as_int()?, own.len()))
                    .collect::<Option<_>>()?;
            }
            packet @ ("aten.select" | "aten.unbind") => {
                let dim = dim("dim")?;
                let index = if packet == "aten.unbind" {
                    item as i64
                } else {
                    site.arg("index")?.as_int()?.checked_rem_euclid(own[dim])?
                };
                let row = self.slice(source, dim, index..index + 1);
                return Some(self.tape.reshape(row, shape));
            }
            _ => return self.strided(id, item, shape),
        }
        Some(self.tape.permute(source, &order))
    }

    /// A view whose strides show it to be a reshape, a permutation or a slice.
    fn strided(&mut self, id: NodeId, item: usize, shape: &[i64]) -> Option<NodeId> {
        let (site, source) = (self.tape.site(id), self.tape.operand(id, 0)?);
        let (whole, own) = (self.tape.ty(source), self.tape.shape(source));
        let seen = viewed(site, site.operator?, site.node())?
            .into_iter()
            .nth(item)?;
        if Layout::of(&seen)? == Layout::identity(whole.numel()) {
            return Some(self.tape.reshape(source, shape));
        }
        let (ours, theirs) = (seen.strides()?, whole.strides()?);
        let mut shorter = (0..own.len()).filter(|&dim| shape.get(dim) != Some(&own[dim]));
        if let (Some(dim), None, true) = (shorter.next(), shorter.next(), own.len() == shape.len())
            && (0..own.len()).all(|dim| shape[dim] == 1 || ours[dim] == theirs[dim])
        {
            let start = seen.offset.exact_div(theirs[dim])?.as_int()?;
            return (start >= 0 && start + shape[dim] <= own[dim])
                .then(|| self.slice(source, dim, start..start + shape[dim]));
        }
        let mut free = Vec::from_iter(0..own.len());
        let mut from = |dim: usize| {
            let place = free.iter().position(|&it| {
                own[it] == shape[dim] && (shape[dim] == 1 || theirs[it] == ours[dim])
            })?;
            Some(free.remove(place))
        };
        let order: Vec<usize> = (0..shape.len()).map(&mut from).collect::<Option<_>>()?;
        (free.is_empty() && seen.offset.is(0)).then(|| self.tape.permute(source, &order))
    }

    fn scattered(&mut self, id: NodeId, shape: &[i64]) -> Option<NodeId> {
        let (site, dtype) = (self.tape.site(id), self.tape.ty(id).dtype);
        let (base, source) = (self.tape.operand(id, 0)?, self.tape.operand(id, 1)?);
        let (dim, mut wanted) = (
            axis(site.arg("dim")?.as_int()?, shape.len())?,
            shape.to_vec(),
        );
        let start = match site.arg("index") {
            Some(index) => index.as_int()?,
            None => site
                .arg("start")
                .filter(|_| site.arg("step").and_then(Arg::as_int) == Some(1))?
                .as_int()
                .unwrap_or(0),
        };
        let start = if start < 0 {
            start.saturating_add(shape[dim])
        } else {
            start
        }
        .clamp(0, shape[dim]);
        wanted[dim] = if site.arg("index").is_some() {
            1
        } else {
            *self.tape.shape(source).get(dim)?
        };
        let is_whole =
            self.tape.shape(source).iter().product::<i64>() == wanted.iter().product::<i64>();
        (is_whole && start + wanted[dim] <= shape[dim]).then_some(())?;
        let source = self.tape.cast(source, dtype);
        let pieces = [
            self.slice(base, dim, 0..start),
            self.tape.reshape(source, &wanted),
            self.slice(base, dim, start + wanted[dim]..shape[dim]),
        ];
        Some(self.cat(&pieces, dim))
    }

    /// DTensor raises each rank's norm to its order, to get back the sum that it is the root of.
    fn before_root(&mut self, id: NodeId) -> Option<NodeId> {
        let (norm, power) = (
            self.tape.operand(id, 0)?,
            number(self.tape.site(id).at(1)?)?,
        );
        (self.tape.packet(norm) == "aten.linalg_vector_norm" && power > 1.0).then_some(())?;
        (self.tape.site(norm).arg("ord").and_then(number)? == power).then_some(())?;
        let root = self.defined(norm)?[0].filter(|&it| self.tape.packet(it) == "aten.pow")?;
        self.tape.operand(root, 0)
    }

    /// `x[mask] = number` is a `where`.
    fn filled(&mut self, id: NodeId, shape: &[i64]) -> Option<NodeId> {
        let (site, ty) = (self.tape.site(id), self.tape.ty(id).clone());
        let ([mask], ArgKind::Bool(false)) = (site.at(1)?.items()?, &site.at(3)?.kind) else {
            return None;
        };
        let (base, mask, fill) = (
            self.tape.operand(id, 0)?,
            mask.as_node()?,
            self.tape.operand(id, 2)?,
        );
        let mut leading = self.tape.shape(mask);
        let is_mask = self.tape.ty(mask).dtype == DType::Bool && shape.starts_with(&leading);
        (is_mask && sizes(self.tape.value(fill))?.is_empty()).then_some(())?;
        leading.resize(shape.len(), 1);
        let (mask, fill) = (
            self.tape.reshape(mask, &leading),
            self.tape.cast(fill, ty.dtype),
        );
        Some(self.tape.call_as(
            "aten.where.self",
            vec![mask.into(), fill.into(), base.into()],
            ty,
        ))
    }

    /// Each result of the call by its definition, as far as that gives it.
    pub(in crate::engines::equivalence::sharding) fn defined(
        &mut self,
        id: NodeId,
    ) -> Option<Vec<Option<NodeId>>> {
        let body = definition(self.tape.site(id))?;
        let (mut nodes, mut operands) = (vec![None; body.graph.id_bound()], body.operands.iter());
        for site in Typed::new(&body.graph, &body.inference).sites() {
            nodes[site.id.index()] = match site.node().target {
                Target::Input => operands.next().copied(),
                Target::Output => break,
                _ => {
                    let mut node = site.node().clone();
                    node.map_operands(|operand| nodes[operand.index()].unwrap_or(id));
                    Some(self.add(node, site.operator, site.value().clone()))
                }
            };
        }
        let wanted = match self.tape.value(id).clone() {
            Value::Tuple(items) => items.to_vec(),
            only => vec![only],
        };
        let result = |(arg, wanted): (&Arg, Value)| {
            Some(
                self.tape
                    .cast(nodes[arg.as_node()?.index()]?, wanted.as_tensor()?.dtype),
            )
        };
        Some(
            results(&body.graph)
                .iter()
                .zip(wanted)
                .map(result)
                .collect(),
        )
    }

    /// The number that a node holds everywhere, if it plainly does.
    pub(in crate::engines::equivalence::sharding) fn fill(&self, mut id: NodeId) -> Option<f64> {
        while matches!(
            self.tape.packet(id),
            "aten.reshape" | "aten.expand" | "aten.unsqueeze" | "aten.slice"
        ) {
            id = self.tape.operand(id, 0)?;
        }
        let value = number(
            self.tape
                .site(id)
                .at(1)
                .filter(|_| self.tape.packet(id) == "aten.full")?,
        )?;
        // A dtype changes other numbers.
        let is_kept = value == 0.0
            || value == 1.0
            || (self.tape.ty(id).dtype == DType::I64 && value.fract() == 0.0);
        is_kept.then_some(value)
    }
}

pub(crate) fn number(arg: &Arg) -> Option<f64> {
    match arg.kind {
        ArgKind::Bool(value) => Some(value.into()),
        ArgKind::Int(value) => Some(value as f64),
        ArgKind::Float(value) => Some(value),
        _ => None,
    }
}
