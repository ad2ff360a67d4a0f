//! Each collective as sums, slices and `cat`s of what its members hand in.

use super::{Joined, Member, Slot};
use crate::engines::distributed::collective::Collective;
use crate::engines::equivalence::program::StepId;
use crate::engines::equivalence::sharding::Stop;
use crate::engines::equivalence::sharding::placement::{axis, chunk};
use crate::engines::equivalence::sharding::tape::sizes;
use crate::ir::meta::Value;
use crate::ir::{Arg, NodeId};
use crate::ops::facts::collectives::CollectiveKind;

/// One member's call of a collective.
pub(super) struct Posted {
    pub(super) member: usize,
    pub(super) step: StepId,
    pub(super) collective: Collective,
    pub(super) inputs: Vec<NodeId>,
    /// The rows that go to each member.
    splits: Vec<Arg>,
    /// The dimensions along which it gathers and along which it scatters.
    dims: [i64; 2],
}

impl Posted {
    pub(super) fn new(
        member: &Member<'_>,
        own: usize,
        step: StepId,
        collective: Collective,
    ) -> Posted {
        let site = member.alone.program.site(step);
        let given = site
            .operator
            .and_then(|it| member.arg(site.at(it.communication()?.input?)?));
        let mut inputs = Vec::new();
        given
            .iter()
            .for_each(|arg| arg.for_each_leaf(&mut |leaf| inputs.extend(leaf.as_node())));
        let splits = site.arg("input_split_sizes").and_then(|it| member.arg(it));
        let dim = |name| {
            site.arg(name)
                .or(site.arg("dim"))
                .and_then(Arg::as_int)
                .unwrap_or(0)
        };
        Posted {
            member: own,
            step,
            collective,
            inputs,
            splits: splits
                .as_ref()
                .and_then(Arg::items)
                .unwrap_or_default()
                .to_vec(),
            dims: [dim("gather_dim"), dim("shard_dim")],
        }
    }

    fn aspects(&self) -> impl PartialEq {
        let own = &self.collective;
        (
            own.kind,
            own.reduction.clone(),
            own.source,
            self.inputs.len(),
            self.dims,
        )
    }
}

impl Joined {
    /// `all` has each member's call, in the group's order.
    pub(super) fn exchange(
        &mut self,
        members: &mut [Member<'_>],
        all: &[Posted],
    ) -> Result<(), Stop> {
        let (first, own) = (&all[0], &members[all[0].member]);
        let types = |posted: &Posted| {
            let is_uneven =
                posted.collective.kind == CollectiveKind::AllToAll && !posted.splits.is_empty();
            let ty = |&id: &NodeId| {
                (
                    self.tape.value(id).as_tensor().map(|ty| ty.dtype),
                    self.tape.sizes(id).filter(|_| !is_uneven),
                )
            };
            Vec::from_iter(posted.inputs.iter().map(ty))
        };
        if let Some(other) = all
            .iter()
            .find(|it| it.aspects() != first.aspects() || types(it) != types(first))
        {
            let (ours, theirs) = (&first.collective, &other.collective);
            let why = format!(
                "rank {} calls {ours} where rank {} calls {theirs}",
                first.member, other.member
            );
            return Err(Stop::Hangs(members[other.member].at(other.step), why));
        }
        self.enter(own.at(first.step), &own.alone.program.node(first.step).name);
        let mut results = vec![Vec::new(); all.len()];
        for index in 0..first.inputs.len() {
            let inputs = Vec::from_iter(all.iter().map(|posted| posted.inputs[index]));
            let tensors = inputs
                .iter()
                .all(|&id| self.tape.value(id).as_tensor().is_some());
            let each = tensors.then(|| self.results(all, &inputs)).flatten();
            let each = each.ok_or_else(|| {
                own.stop(
                    first.step,
                    "is a collective that fxi cannot run at these sizes",
                )
            })?;
            results
                .iter_mut()
                .zip(each)
                .for_each(|(own, result)| own.push(result));
        }
        for (posted, results) in all.iter().zip(results) {
            let member = &mut members[posted.member];
            let wanted = member.alone.program.value(posted.step);
            // The back ends see flat buffers, so a result takes the shape that its rank expects.
            let shaped = |id: NodeId| match (sizes(wanted), self.tape.sizes(id)) {
                (Some(shape), Some(own))
                    if shape.iter().product::<i64>() != own.iter().product::<i64>() =>
                {
                    None
                }
                (Some(shape), Some(_)) => Some(Some(self.tape.reshape(id, &shape))),
                _ => Some(Some(id)),
            };
            let results = results
                .into_iter()
                .map(shaped)
                .collect::<Option<_>>()
                .ok_or_else(|| {
                    Stop::Hangs(
                        member.at(posted.step),
                        format!(
                            "rank {} is sent another number of elements than it expects",
                            posted.member
                        ),
                    )
                })?;
            member.slots[posted.step.index()] = Slot::Items(results);
            member.unwrap_single(posted.step);
        }
        Ok(())
    }

    /// What each member gets for one tensor of each.
    fn results(&mut self, all: &[Posted], inputs: &[NodeId]) -> Option<Vec<NodeId>> {
        let (first, count) = (&all[0], all.len());
        let rank = self.tape.ty(inputs[0]).rank();
        let [gathered, scattered] = first.dims.map(|dim| axis(dim, rank));
        match first.collective.kind {
            _ if count == 1 && rank > 0 => Some(inputs.to_vec()),
            CollectiveKind::AllReduce => {
                Some(vec![self.reduced(&first.collective, inputs)?; count])
            }
            CollectiveKind::Broadcast => Some(vec![
                *inputs.get(
                    usize::try_from(first.collective.source?).ok()?
                )?;
                count
            ]),
            CollectiveKind::AllGather => {
                let rows = Vec::from_iter(inputs.iter().map(|&id| {
                    if rank == 0 {
                        self.tape.reshape(id, &[1])
                    } else {
                        id
                    }
                }));
                Some(vec![self.gathered(&rows, gathered.unwrap_or(0))?; count])
            }
            CollectiveKind::ReduceScatter => {
                self.tape.sizes(inputs[0])?;
                let stacked = inputs.iter().map(|&id| self.before_stacking(id, count));
                let stacked: Option<Vec<_>> = stacked.collect();
                let is_alike = |all: &Vec<(NodeId, usize)>| {
                    let kind = |it: &(NodeId, usize)| (self.tape.shape(it.0), it.1);
                    scattered == Some(0) && all.iter().all(|it| kind(it) == kind(&all[0]))
                };
                if let Some(all) = stacked.filter(is_alike) {
                    let sources = Vec::from_iter(all.iter().map(|it| it.0));
                    let total = self.reduced(&first.collective, &sources)?;
                    let share = |member| self.padded_share(total, all[0].1, (member, count));
                    return Some((0..count).map(share).collect());
                }
                let (total, dim) = (self.reduced(&first.collective, inputs)?, scattered?);
                let size = self.tape.shape(total)[dim];
                let share = |member| self.share(total, dim, chunk(size, count, member), 0..size);
                Some((0..count).map(share).collect())
            }
            CollectiveKind::AllToAll => {
                let sent = all
                    .iter()
                    .zip(inputs)
                    .map(|(posted, &id)| self.parcels(id, scattered?, &posted.splits, count));
                let sent: Vec<Vec<NodeId>> = sent.collect::<Option<_>>()?;
                (0..count)
                    .map(|to| {
                        self.gathered(&Vec::from_iter(sent.iter().map(|own| own[to])), gathered?)
                    })
                    .collect()
            }
            _ => None,
        }
    }

    fn gathered(&mut self, pieces: &[NodeId], dim: usize) -> Option<NodeId> {
        let rest = |&id: &NodeId| {
            self.tape
                .sizes(id)
                .map(|mut shape| (shape.remove(dim), shape).1)
        };
        match pieces
            .iter()
            .all(|id| rest(id).is_some() && rest(id) == rest(&pieces[0]))
        {
            true => Some(self.cat(pieces, dim)),
            false => self.tape.call(
                "aten.cat.default",
                vec![pieces.to_vec().into(), (dim as i64).into()],
            ),
        }
    }

    /// What one member sends to each.
    fn parcels(
        &mut self,
        id: NodeId,
        dim: usize,
        splits: &[Arg],
        count: usize,
    ) -> Option<Vec<NodeId>> {
        (splits.is_empty() || splits.len() == count).then_some(())?;
        let rows: Option<Vec<i64>> = splits.iter().map(Arg::as_int).collect();
        let Some((rows, shape)) = rows.zip(self.tape.sizes(id)) else {
            let parts = self.tape.call(
                "aten.split_with_sizes.default",
                vec![id.into(), splits.to_vec().into(), (dim as i64).into()],
            )?;
            return matches!(self.tape.value(parts), Value::Tuple(items) if items.len() == count)
                .then(|| (0..count).map(|to| self.tape.item(parts, to)).collect());
        };
        // Rows that were stacked for the exchange are shares of what they were cut from.
        let is_even = rows.iter().all(|&own| own * count as i64 == shape[dim]);
        if let Some((source, dim)) = self
            .before_stacking(id, count)
            .filter(|_| is_even && dim == 0)
        {
            return Some(
                (0..count)
                    .map(|to| self.padded_share(source, dim, (to, count)))
                    .collect(),
            );
        }
        let (size, mut start) = (self.tape.shape(id)[dim], 0);
        let parcel = |to: usize| {
            let range = if is_even {
                chunk(size, count, to)
            } else {
                start..start + rows[to]
            };
            start = range.end;
            let parcel = self.share(id, dim, range, 0..size);
            self.parcels.insert(parcel);
            parcel
        };
        Some((0..count).map(parcel).collect())
    }

    fn reduced(&mut self, collective: &Collective, inputs: &[NodeId]) -> Option<NodeId> {
        let reduction = collective
            .reduction
            .as_deref()
            .unwrap_or("sum")
            .to_lowercase();
        let overload = match &*reduction {
            "sum" | "avg" => "aten.add.Tensor",
            "product" => "aten.mul.Tensor",
            "min" => "aten.minimum.default",
            "max" => "aten.maximum.default",
            "band" => "aten.bitwise_and.Tensor",
            "bor" => "aten.bitwise_or.Tensor",
            "bxor" => "aten.bitwise_xor.Tensor",
            _ => return None,
        };
        let mut total = inputs[0];
        for &input in &inputs[1..] {
            total = self.tape.call(overload, vec![total.into(), input.into()])?;
            // A mean of what is whole already changes nothing.
            self.reductions
                .extend((reduction != "avg").then_some((total, inputs.len())));
        }
        match &*reduction {
            "avg" if self.tape.ty(total).dtype.is_integral() => None,
            "avg" => {
                let mean = self.tape.call(
                    "aten.div.Tensor",
                    vec![total.into(), (inputs.len() as i64).into()],
                )?;
                self.reductions.insert(mean, inputs.len());
                Some(mean)
            }
            _ => Some(total),
        }
    }
}
