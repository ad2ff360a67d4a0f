//! A lookup in a rank's rows of a table, with zeros for the indices of other ranks, is a share of the whole lookup.

use std::ops::Range;

use super::sums::Term;
use super::{Form, Lifter, Remark};
use crate::engines::equivalence::sharding::facts::Reduction;
use crate::engines::equivalence::sharding::placement::axis;
use crate::engines::equivalence::sharding::region::Axis;
use crate::ir::meta::DType;
use crate::ir::{Arg, NodeId};

/// A call whose result has one run of elements for each index, in the order of the indices.
struct Lookup {
    call: NodeId,
    table: NodeId,
    dim: usize,
    indices: NodeId,
}

impl Lifter<'_> {
    fn lookup(&self, call: NodeId) -> Option<Lookup> {
        let tape = &self.joined.tape;
        let (site, table) = (
            tape.site(call),
            tape.operand(call, 0)
                .filter(|_| tape.sizes(call).is_some())?,
        );
        site.operands()
            .all(|it| tape.sizes(it.id).is_some())
            .then_some(())?;
        let (dim, indices) = match tape.packet(call) {
            "aten.embedding" => (0, tape.operand(call, 1)?),
            "aten.gather" => (
                axis(site.at(1)?.as_int()?, tape.ty(table).rank())?,
                tape.operand(call, 2)?,
            ),
            "aten.index_select" if site.at(1)?.as_int() == Some(0) => (0, tape.operand(call, 2)?),
            "aten.index" | "aten._unsafe_index" => {
                let all: Vec<NodeId> = site
                    .at(1)?
                    .items()?
                    .iter()
                    .map(Arg::as_node)
                    .collect::<Option<_>>()?;
                let last = *all.last()?;
                all.iter()
                    .all(|&it| {
                        tape.ty(it).dtype == DType::I64 && tape.sizes(it) == tape.sizes(last)
                    })
                    .then_some((all.len() - 1, last))?
            }
            _ => return None,
        };
        let is_read_once = site
            .node()
            .operands()
            .iter()
            .filter(|&&it| it == indices || it == table)
            .count()
            == 2;
        (is_read_once && tape.sizes(table).is_some() && tape.ty(table).dtype.is_float()).then_some(
            Lookup {
                call,
                table,
                dim,
                indices,
            },
        )
    }

    /// The single graph fails, or counts from the end, unless such indices are in range.
    pub(super) fn note_lookup(&mut self, id: NodeId) -> Option<()> {
        let tape = &self.joined.tape;
        let (indices, size) = match self.lookup(id) {
            Some(lookup) => (lookup.indices, tape.shape(lookup.table)[lookup.dim]),
            None if tape.packet(id) == "aten.embedding_dense_backward" => {
                (tape.operand(id, 1)?, *tape.sizes(id)?.first()?)
            }
            None => return None,
        };
        let base = self
            .ladder(indices, 0)
            .filter(|it| it.is_identity())?
            .base?;
        let key = (self.known(base)?.as_part()?.node, size);
        self.bare_lookups.insert(key).then_some(())
    }

    /// The mask of a `where` or a `mul`, its value where something is kept, and what is kept.
    pub(super) fn masking(&self, id: NodeId) -> Option<(NodeId, bool, NodeId)> {
        let tape = &self.joined.tape;
        let mask = |mut own: NodeId| {
            while tape.packet(own) == "aten._to_copy" && tape.ty(own).dtype != DType::Bool {
                own = tape
                    .operand(own, 0)
                    .filter(|&it| tape.sizes(it).is_some())?;
            }
            (tape.ty(own).dtype == DType::Bool).then_some(own)
        };
        let is_fixed = |it: &NodeId| tape.sizes(*it).is_some();
        (is_fixed(&id) && tape.graph[id].operands().iter().all(is_fixed)).then_some(())?;
        let is_kept = |&(_, _, kept): &(NodeId, bool, NodeId)| {
            tape.shape(kept) == tape.shape(id) && tape.ty(kept).dtype == tape.ty(id).dtype
        };
        match (&tape.graph[id].operands()[..], tape.packet(id)) {
            (&[mask, yes, no], "aten.where") => self
                .linear_branch(id)
                .map(|place| (mask, place == 1, if place == 1 { yes } else { no })),
            (&[a, b], "aten.mul") => mask(b)
                .map(|mask| (mask, true, a))
                .or(mask(a).map(|mask| (mask, true, b))),
            _ => None,
        }
        .filter(is_kept)
    }

    /// If a mask has the value `keeps` for one range of `rows` indices, which `counts` counts from 0: those, and the range.
    ///
    /// The mask has to cover one run of elements of `shape` for each index.
    pub(super) fn selected(
        &mut self,
        [mask, counts]: [NodeId; 2],
        keeps: bool,
        shape: &[i64],
        rows: i64,
    ) -> Option<(NodeId, Range<i64>)> {
        let (tape, mut own) = (&self.joined.tape, self.joined.tape.shape(mask));
        own.splice(..0, vec![1; shape.len() - own.len()]);
        let leading = own
            .iter()
            .rposition(|&size| size != 1)
            .map_or(0, |last| last + 1);
        (own[..leading] == shape[..leading] && tape.ty(mask).numel() == tape.ty(counts).numel())
            .then_some(())?;
        let (masks, counts) = (self.ladder(mask, 0)?, self.ladder(counts, 0)?);
        let base = masks.base.filter(|_| masks.base == counts.base)?;
        let range = masks.stretch(keeps)?;
        if range.end.checked_sub(range.start)? != rows {
            self.remarks.push(Remark::Miscounts {
                reader: self.current,
                indices: base,
                range,
                rows,
            });
            return None;
        }
        (range.start >= 0 && counts.counts(&range)).then_some((base, range))
    }

    pub(super) fn masked_lookup(&mut self, id: NodeId) -> Option<Form> {
        let (mask, keeps, mut kept) = self.masking(id)?;
        let tape = &self.joined.tape;
        let (shape, ty, mask_shape) = (tape.sizes(id)?, tape.ty(id).clone(), tape.shape(mask));
        while matches!(tape.packet(kept), "aten.reshape" | "aten.unsqueeze") {
            kept = tape.operand(kept, 0)?;
        }
        let Lookup {
            call,
            table,
            dim,
            indices,
        } = self.lookup(kept)?;
        let held = tape.shape(table)[dim];
        let (base, range) = self.selected([mask, indices], keeps, &shape, held)?;
        let mut rows = self.form(table).as_part()?.clone();
        let span = rows.axes[dim].span().filter(|span| span.range() == range)?;
        self.extents.insert(range, span.extent);
        rows.axes[dim] = Axis::whole(span.extent);
        let is_bare = self
            .form(base)
            .as_part()
            .is_some_and(|part| self.bare_lookups.contains(&(part.node, span.extent)));
        let whole_table = self.standing_for(rows);

        let tape = &mut self.joined.tape;
        let (mut index, mut inside) = (base, None);
        if !is_bare {
            let above = tape.call("aten.ge.Scalar", vec![base.into(), 0.into()])?;
            let below = tape.call("aten.lt.Scalar", vec![base.into(), span.extent.into()])?;
            let both = tape.call("aten.logical_and.default", vec![above.into(), below.into()])?;
            (index, inside) = (
                tape.call("aten.mul.Tensor", vec![base.into(), both.into()])?,
                Some(both),
            );
        }
        let index = tape.reshape(index, &tape.shape(indices));
        let (mut node, operator) = (tape.graph[call].clone(), tape.site(call).operator);
        node.map_operands(|own| {
            if own == table {
                whole_table
            } else if own == indices {
                index
            } else {
                own
            }
        });
        let found = tape.push(node, operator, tape.value(call).clone());
        let mut result = tape.reshape(found, &shape);
        if let Some(inside) = inside {
            let (inside, zero) = (
                tape.reshape(inside, &mask_shape),
                tape.full(&ty, &[], 0.into()),
            );
            result = tape.call(
                "aten.where.self",
                vec![inside.into(), result.into(), zero.into()],
            )?;
            for operand in tape.graph[result].operands() {
                self.form(operand);
            }
        }
        let form = if inside.is_some() {
            self.by_facts(result)?
        } else {
            self.form(result)
        };
        let part = form.as_part()?.clone();
        let share = self.reduced(None, &Axis::of(span), Reduction::Sum, part.node)?;
        self.assumes_indices |= is_bare;
        // A lookup's shares are told from those of a sum that the same node might hold.
        let share =
            share.map(|mut share| (self.extend_trail(&mut share, &[-2, dim as i64]), share).1);
        Some(Form::Sum(vec![Term {
            share,
            ..part.into()
        }]))
    }
}
