//! The gradients of masked lookups: a rank writes only at the indices that are its own, and so makes its part of the whole.

use super::{Form, Lifter};
use crate::engines::equivalence::sharding::joined::number;
use crate::engines::equivalence::sharding::tape::resized;
use crate::ir::meta::DType;
use crate::ir::{Arg, NodeId};

impl Lifter<'_> {
    /// The gradient of a rank's rows of a table, for which those of other ranks' indices were zeroed.
    pub(super) fn masked_rows(&mut self, id: NodeId) -> Option<Form> {
        let tape = &self.joined.tape;
        let (site, shape) = (tape.site(id), tape.shape(id));
        let (gradient, indices) = (tape.operand(id, 0)?, tape.operand(id, 1)?);
        (site.at(3)?.as_int()? < 0 && *site.at(4)? == false.into()).then_some(())?;
        let (mask, keeps, kept) = self.masking(gradient)?;
        let (base, range) = self.selected(
            [mask, indices],
            keeps,
            &self.joined.tape.shape(kept),
            shape[0],
        )?;
        let node = self.form(base).as_part()?.node;
        let sizes = self.bare_lookups.iter().filter(|it| it.0 == node);
        let rows = sizes.map(|it| it.1).filter(|&it| it >= range.end).min()?;

        let tape = &mut self.joined.tape;
        let (index, ty) = (
            tape.reshape(base, &tape.shape(indices)),
            resized(tape.ty(id), &[rows, shape[1]]),
        );
        let args = [
            kept.into(),
            index.into(),
            rows.into(),
            (-1).into(),
            false.into(),
        ];
        let all = tape.call_as("aten.embedding_dense_backward.default", args.into(), ty);
        let own = self.joined.share(all, 0, range, 0..rows);
        self.assumes_indices = true;
        Some(self.form(own))
    }

    /// `x[arange(n), columns] += number`, where the number is 0 for the columns of other ranks.
    pub(super) fn marked(&mut self, id: NodeId) -> Option<Form> {
        let tape = &self.joined.tape;
        let (table, values, shape) = (tape.operand(id, 0)?, tape.operand(id, 2)?, tape.shape(id));
        let columns = self.columns(id)?;
        (tape.shape(values) == shape[..1] && tape.ty(id).dtype.is_float()).then_some(())?;
        let adds = *tape.site(id).at(3)? == true.into() || self.joined.fill(table) == Some(0.0);
        let (change, sign) = match (tape.packet(values), tape.operand(values, 0)) {
            _ if adds => (values, 1.0),
            (packet @ ("aten.add" | "aten.sub"), Some(old))
                if tape.packet(old) == "aten.index"
                    && (tape.operand(old, 0), self.columns(old))
                        == (Some(table), Some(columns)) =>
            {
                let sign = if packet == "aten.add" { 1.0 } else { -1.0 };
                let factor = number(tape.site(values).arg("alpha")?)?;
                (tape.operand(values, 1)?, sign * factor)
            }
            _ => return None,
        };
        let (mask, [unset, set]) = self.of_mask(change)?;
        (unset == 0.0 || set == 0.0).then_some(())?;
        let rows = self.joined.tape.shape(mask);
        let (base, range) = self.selected([mask, columns], unset == 0.0, &rows, shape[1])?;
        let held = self.terms(table)[0].part.axes[1]
            .span()
            .filter(|it| it.range() == range);
        let extent = held
            .map(|it| it.extent)
            .or(self.extents.get(&range).copied())
            .unwrap_or(range.end);
        let hits = self.one_hot(base, range, extent, id)?;
        let args = vec![table.into(), hits.into(), (sign * (unset + set)).into()];
        let marked = self.joined.tape.call("aten.add.Tensor", args)?;
        Some(self.form(marked))
    }

    /// The gradient of a cross entropy, as ranks that each have some of the classes write it: the softmax less 1 at the target.
    pub(super) fn entropy_gradient(&mut self, id: NodeId) -> Option<Form> {
        const MEAN: i64 = 1;
        let tape = &mut self.joined.tape;
        let (loss, scores, ty) = (
            tape.operand(id, 0)?,
            tape.operand(id, 1)?,
            tape.ty(id).clone(),
        );
        let (&[rows, classes], site) = (&tape.shape(id)[..], tape.site(loss)) else {
            return None;
        };
        let is_plain = tape.packet(loss) == "aten.nll_loss_backward"
            && matches!(tape.site(id).at(2)?.as_int()?, 1 | -1)
            && *site.at(3)? == Arg::NONE;
        is_plain.then_some(())?;
        let (reduction, ignored) = (site.at(4)?.as_int()?, site.at(5)?.clone());
        let [mut gradient, target, total] = [0, 2, 6].map(|place| tape.operand(loss, place));
        if reduction == MEAN {
            gradient = tape.call("aten.div.Tensor", vec![gradient?.into(), total?.into()]);
        } else if tape.ty(gradient?).rank() > 0 {
            gradient = Some(tape.reshape(gradient?, &[tape.shape(gradient?)[0], 1]));
        }
        let target = tape.reshape(target?, &[rows, 1]);
        let counts = tape.call("aten.ne.Scalar", vec![target.into(), ignored])?;
        let [target, gradient] = [target, gradient?].map(|kept| {
            let zero = tape.full(&tape.ty(kept).clone(), &[], 0.into());
            tape.call(
                "aten.where.self",
                vec![counts.into(), kept.into(), zero.into()],
            )
        });
        let hits = self.one_hot(target?, 0..classes, classes, id)?;
        let tape = &mut self.joined.tape;
        let softmax = tape.call("aten.exp.default", vec![scores.into()])?;
        let errors = tape.call("aten.sub.Tensor", vec![softmax.into(), hits.into()])?;
        let result = tape.call("aten.mul.Tensor", vec![errors.into(), gradient?.into()])?;
        let result = tape.cast(result, ty.dtype);
        self.assumes_indices = true;
        Some(self.form(result))
    }

    /// A row for each index, and a column for each of `range` among `extent` classes, in the dtype and on the device of `like`.
    fn one_hot(
        &mut self,
        indices: NodeId,
        range: std::ops::Range<i64>,
        extent: i64,
        like: NodeId,
    ) -> Option<NodeId> {
        let like = self.joined.tape.ty(like).clone();
        let all = self
            .joined
            .tape
            .counting(&like.clone().with_dtype(DType::I64), extent);
        let own = self.joined.share(all, 0, range, 0..extent);
        let tape = &mut self.joined.tape;
        let column = tape.reshape(indices, &[tape.ty(indices).numel().as_int()?, 1]);
        let hits = tape.call("aten.eq.Tensor", vec![own.into(), column.into()])?;
        Some(tape.cast(hits, like.dtype))
    }

    /// For a call that indexes a matrix with `[arange(rows), columns]`.
    fn columns(&self, id: NodeId) -> Option<NodeId> {
        let tape = &self.joined.tape;
        let ([rows, columns], &[count, _]) = (
            tape.site(id).at(1)?.items()?,
            &tape.sizes(tape.operand(id, 0)?)?[..],
        ) else {
            return None;
        };
        let is_each_row = self.joined.as_range(rows.as_node()?)? == (0..count);
        columns
            .as_node()
            .filter(|&it| is_each_row && tape.sizes(it) == Some(vec![count]))
    }

    /// A mask, and the numbers that the node has where that is false and true.
    fn of_mask(&self, id: NodeId) -> Option<(NodeId, [f64; 2])> {
        let tape = &self.joined.tape;
        let mask = |cast: NodeId| {
            let own = tape
                .operand(cast, 0)
                .filter(|_| tape.packet(cast) == "aten._to_copy")?;
            (tape.ty(own).dtype == DType::Bool && tape.ty(cast).dtype.is_float()).then_some(own)
        };
        if let Some(mask) = mask(id) {
            return Some((mask, [0.0, 1.0]));
        }
        let site = tape.site(id);
        let is_from_one = number(site.at(1)?)? == 1.0 && number(site.arg("alpha")?)? == 1.0;
        let numbers = match tape.packet(id) {
            "aten.rsub" if is_from_one => [1.0, 0.0],
            "aten.sub" if is_from_one => [-1.0, 0.0],
            _ => return None,
        };
        Some((mask(tape.operand(id, 0)?)?, numbers))
    }
}
