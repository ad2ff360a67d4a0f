//! Uneven shards are padded with zeros for a collective, and cut back afterwards. The zeros are kept apart from them here.

use std::ops::Range;

use super::Joined;
use crate::engines::equivalence::sharding::placement::chunk;
use crate::ir::NodeId;

/// How many pieces a padded tensor may have, which bounds how deep they lie too.
const MOST_PIECES: usize = 256;

impl Joined {
    /// Whether it is made of few pieces, among which are zeros.
    fn is_padded(&self, id: NodeId) -> bool {
        let (mut all, mut next) = (vec![id], 0);
        while let Some(&piece) = all.get(next).filter(|_| all.len() <= MOST_PIECES) {
            all.extend(self.as_cat(piece).into_iter().flat_map(|it| it.1));
            next += 1;
        }
        next == all.len() && all.into_iter().any(|it| self.fill(it) == Some(0.0))
    }

    /// A slice of zeros, or of what is padded in another dimension.
    pub(super) fn through_padding(
        &mut self,
        id: NodeId,
        dim: usize,
        range: &Range<i64>,
    ) -> Option<NodeId> {
        let mut shape = self.tape.shape(id);
        (*range != (0..shape[dim])).then_some(())?;
        if self.fill(id) == Some(0.0) {
            shape[dim] = range.end - range.start;
            return Some(self.tape.full(&self.tape.ty(id).clone(), &shape, 0.into()));
        }
        let (along, pieces) = self
            .as_cat(id)
            .filter(|it| it.0 != dim && !range.is_empty())?;
        self.is_padded(id).then_some(())?;
        let cut = Vec::from_iter(
            pieces
                .into_iter()
                .map(|it| self.slice(it, dim, range.clone())),
        );
        Some(self.cat(&cut, along))
    }

    /// To scatter a tensor, PyTorch cuts it along a dimension, pads the parts to one size and stacks them.
    /// Gives that tensor and that dimension.
    pub(super) fn before_stacking(&self, id: NodeId, count: usize) -> Option<(NodeId, usize)> {
        let (_, stacked) = self.as_cat(id).filter(|it| it.0 == 0)?;
        let (source, dim, _) = self.as_slice(stacked[0])?;
        let (size, rows) = (self.tape.shape(source)[dim], self.tape.shape(id)[0]);
        (rows % count as i64 == 0).then_some(())?;
        let mut stacked = stacked.into_iter();
        for member in 0..count {
            let (mut pieces, mut left) = (Vec::new(), rows / count as i64);
            while left > 0 {
                left -= self.tape.shape(*pieces.push_mut(stacked.next()?))[0];
            }
            (left == 0 && (dim == 0 || pieces.len() == 1)).then_some(())?;
            let pieces = self
                .pieces(*pieces.first()?, dim)
                .filter(|_| dim > 0)
                .unwrap_or(pieces);
            let own = Some(chunk(size, count, member)).filter(|it| !it.is_empty());
            let (part, padding) = pieces.split_at(usize::from(own.is_some()));
            let is_part =
                part.first().and_then(|&it| self.as_slice(it)) == own.map(|it| (source, dim, it));
            // The first part sets the size, and has no padding.
            let is_padded = padding
                .iter()
                .all(|&it| member > 0 && self.fill(it) == Some(0.0));
            (is_part && is_padded).then_some(())?;
        }
        Some((source, dim))
    }

    /// A member's share of a dimension, padded to the size of the first member's.
    pub(super) fn padded_share(
        &mut self,
        id: NodeId,
        dim: usize,
        (member, count): (usize, usize),
    ) -> NodeId {
        let (ty, mut shape) = (self.tape.ty(id).clone(), self.tape.shape(id));
        let (size, own) = (shape[dim], chunk(shape[dim], count, member));
        shape[dim] = chunk(size, count, 0).end - (own.end - own.start);
        let pieces = [
            self.share(id, dim, own, 0..size),
            self.tape.full(&ty, &shape, 0.into()),
        ];
        self.cat(&pieces, dim)
    }
}
