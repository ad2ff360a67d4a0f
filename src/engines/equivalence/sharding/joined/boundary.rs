//! Deals the single graph's inputs out to the ranks, and puts their results together.

use super::Joined;

use crate::engines::equivalence::sharding::placement::{
    Mesh, Placement, Placements, Run, Segments, axis, chunk,
};
use crate::ir::NodeId;
use crate::ir::meta::Value;

impl Joined {
    pub(crate) fn input(&mut self, name: &str, value: &Value) -> NodeId {
        self.tape.input(name, self.on_shared_device(value.clone()))
    }

    /// By rank: the term of the input that it holds a part of. All terms but one are inputs of their own.
    pub(crate) fn terms(
        &mut self,
        input: NodeId,
        placements: &Placements,
        mesh: &Mesh,
    ) -> Option<Vec<NodeId>> {
        let (name, ty) = (
            self.tape.graph[input].name.clone(),
            self.tape.ty(input).clone(),
        );
        let mut terms = vec![input];
        for (placement, members) in placements.0.iter().zip(mesh.sizes_for(placements)?) {
            let mut finer = Vec::new();
            for whole in terms {
                let &Placement::Partial { is_mean } = placement else {
                    finer.extend(vec![whole; members]);
                    continue;
                };
                let others = Vec::from_iter((1..members).map(|member| {
                    self.tape
                        .input(&format!("{name}_term_{member}"), ty.clone().into())
                }));
                let mut rest = whole;
                if is_mean {
                    rest = self.tape.call(
                        "aten.mul.Tensor",
                        vec![rest.into(), (members as i64).into()],
                    )?;
                }
                for &other in &others {
                    rest = self
                        .tape
                        .call("aten.sub.Tensor", vec![rest.into(), other.into()])?;
                }
                finer.push(rest);
                finer.extend(others);
            }
            terms = finer;
        }
        Some(terms)
    }

    /// The part that has these runs in each dimension.
    pub(crate) fn part(&mut self, mut id: NodeId, runs: &[Vec<Run>]) -> NodeId {
        for (dim, runs) in runs.iter().enumerate() {
            let pieces = Vec::from_iter(
                runs.iter()
                    .map(|run| self.share(id, dim, run.own.clone(), run.segment.clone())),
            );
            id = if pieces.is_empty() {
                self.slice(id, dim, 0..0)
            } else {
                self.tape.cat(&pieces, dim)
            };
        }
        id
    }

    /// Each copy of the whole that the ranks' results make. `None` if they do not fit together.
    pub(crate) fn assembled(
        &mut self,
        parts: &[Option<NodeId>],
        placements: &[Placement],
        sizes: &[usize],
    ) -> Option<Vec<NodeId>> {
        let Some((placement, inner)) = placements.split_first() else {
            return Some(vec![parts[0]?]);
        };
        let mut blocks = Vec::from_iter(parts.chunks(parts.len() / sizes[0]));
        if let &Placement::On(member) = placement {
            blocks = vec![*blocks.get(member)?];
        }
        let blocks = blocks
            .into_iter()
            .map(|block| self.assembled(block, inner, &sizes[1..]));
        let blocks: Vec<Vec<NodeId>> = blocks.collect::<Option<_>>()?;
        let across = |copy: usize| Vec::from_iter(blocks.iter().map(|block| block[copy]));
        let copies = (0..blocks[0].len()).map(across);
        match placement {
            Placement::Replicate | Placement::On(_) => Some(blocks.concat()),
            Placement::Shard(dim, segments) => copies
                .map(|parts| self.unsharded(&parts, *dim, segments))
                .collect(),
            &Placement::Partial { is_mean } => {
                copies.map(|terms| self.summed(&terms, is_mean)).collect()
            }
        }
    }

    fn summed(&mut self, terms: &[NodeId], is_mean: bool) -> Option<NodeId> {
        let mut total = terms[0];
        for &term in &terms[1..] {
            (self.tape.sizes(term)? == self.tape.sizes(total)?).then_some(())?;
            total = self
                .tape
                .call("aten.add.Tensor", vec![total.into(), term.into()])?;
        }
        match is_mean {
            true => self.tape.call(
                "aten.div.Tensor",
                vec![total.into(), (terms.len() as i64).into()],
            ),
            false => Some(total),
        }
    }

    fn unsharded(&mut self, parts: &[NodeId], dim: i64, segments: &Segments) -> Option<NodeId> {
        let mut shapes: Vec<Vec<i64>> = parts
            .iter()
            .map(|&id| self.tape.sizes(id))
            .collect::<Option<_>>()?;
        let (dim, dtype) = (axis(dim, shapes[0].len())?, self.tape.ty(parts[0]).dtype);
        let lengths: Vec<i64> = shapes
            .iter_mut()
            .map(|shape| Some(std::mem::take(shape.get_mut(dim)?)))
            .collect::<Option<_>>()?;
        let is_alike = |(shape, &id): (&Vec<i64>, &NodeId)| {
            *shape == shapes[0] && self.tape.ty(id).dtype == dtype
        };
        shapes.iter().zip(parts).all(is_alike).then_some(())?;
        if *segments == Segments::Equal(1) {
            return Some(self.cat(parts, dim));
        }
        let (mut starts, mut pieces) = (vec![0; parts.len()], Vec::new());
        for size in segments.of(lengths.iter().sum())? {
            for (member, start) in starts.iter_mut().enumerate() {
                let own = chunk(size, parts.len(), member);
                let range = *start..*start + own.end - own.start;
                *start = Some(range.end).filter(|&end| end <= lengths[member])?;
                let piece = self.slice(parts[member], dim, range.clone());
                self.windows.entry(piece).or_insert(range);
                pieces.push(piece);
            }
        }
        Some(self.cat(&pieces, dim))
    }
}
