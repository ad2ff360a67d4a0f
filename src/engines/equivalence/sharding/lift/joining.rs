//! A `cat` of parts: a larger part of one tensor, or a part of a `cat`.

use super::sums::Term;
use super::{Form, Lifter, Part, Remark};
use crate::engines::equivalence::sharding::region::{Axis, Digit, Span, extents};
use crate::ir::NodeId;

impl Lifter<'_> {
    pub(super) fn concatenated(&mut self, id: NodeId) -> Option<Form> {
        let (dim, pieces) = self.joined.as_cat(id)?;
        let all = Vec::from_iter(pieces.iter().map(|&piece| self.terms(piece)));
        // Zeros are a share of any sum.
        let counted = Vec::from_iter(
            pieces
                .iter()
                .zip(&all)
                .filter(|it| self.joined.fill(*it.0) != Some(0.0))
                .map(|it| &it.1[..]),
        );
        let (share, times) = (
            self.common_share(&counted),
            counted.first().map_or(1.0, |terms| terms[0].times),
        );
        let is_alike = |terms: &&[Term]| {
            terms[0].times == times && terms[0].share.is_some() == share.is_some()
        };
        let (parts, mut share, times) =
            match all.iter().all(|terms| terms.len() == 1) && counted.iter().all(is_alike) {
                true => (
                    Vec::from_iter(all.iter().map(|terms| terms[0].part.clone())),
                    share,
                    times,
                ),
                false => (
                    pieces.iter().map(|&piece| self.settled(piece)).collect(),
                    None,
                    1.0,
                ),
            };
        let is_one_sum = counted
            .windows(2)
            .all(|pair| pair[0][0].share == pair[1][0].share);
        let repeats = |pair: &[Part]| pair[0] == pair[1] && !pair[0].axes[dim].is_whole();
        if let Some(place) = parts.windows(2).position(repeats) {
            let (cat, value) = (self.current, pieces[place]);
            self.remarks.push(Remark::Repeats { cat, value });
        }
        let mut runs = Vec::<Part>::new();
        for part in parts {
            match runs
                .last()
                .filter(|_| share.is_none() || is_one_sum)
                .and_then(|last| continued(last, &part, dim))
            {
                Some(both) => *runs.last_mut()? = both,
                None => runs.push(part),
            }
        }
        let part = match &runs[..] {
            [only] => only.clone(),
            _ if let Some(part) = (share.is_none() || is_one_sum)
                .then(|| self.restacked(&runs, dim))
                .flatten() =>
            {
                part
            }
            _ => self.side_by_side(runs, &pieces, dim),
        };
        share
            .iter_mut()
            .for_each(|share| self.extend_trail(share, &[part.node.index() as i64]));
        Some(Form::Sum(vec![Term {
            share,
            times,
            ..part.into()
        }]))
    }

    /// Equal shares that make up one digit, as a gather stacks them along another: the digit's outer part moves there.
    fn restacked(&mut self, parts: &[Part], dim: usize) -> Option<Part> {
        let (first, count) = (&parts[0], parts.len() as i64);
        let from = (0..first.axes.len()).find(|&it| first.axes[it] != parts[1].axes[it])?;
        let place = first.axes[from]
            .digits
            .iter()
            .zip(&parts[1].axes[from].digits)
            .position(|(a, b)| a != b)?;
        let digit = &first.axes[from].digits[place];
        let is_share = |(member, part): (usize, &Part)| {
            let mut expected = first.clone();
            let share = |span: &Span| Span {
                extent: span.len * count,
                start: span.len * member as i64,
                len: span.len,
            };
            expected.axes[from].digits[place] = Digit(digit.0.iter().map(share).collect());
            expected == *part
        };
        (parts.iter().enumerate().all(is_share) && first.axes[dim].repeats == 1).then_some(())?;
        let sizes = |digits: &[Digit]| digits.iter().map(Digit::extent).product::<i64>();
        let mut shape = extents(&first.axes);
        let (outer, inner) = (
            sizes(&first.axes[from].digits[..place]),
            sizes(&first.axes[from].digits[place + 1..]),
        );
        shape.splice(from..=from, [outer, digit.extent(), inner]);
        let (opened, mut segments, mut before) =
            (self.whole.reshape(first.node, &shape), Vec::new(), 0);
        shape.insert(from + 1, count);
        for span in &digit.0 {
            let segment = self
                .whole
                .slice(opened, from + 1, before..before + span.extent);
            (shape[from + 2], before) = (span.len, before + span.extent);
            segments.push(self.whole.reshape(segment, &shape));
        }
        let shares = self.whole.cat(&segments, from + 2);
        let mut order = Vec::from_iter((0..shape.len()).filter(|&it| it != from + 1));
        order.insert(if dim > from { dim + 2 } else { dim }, from + 1);
        let (moved, mut axes) = (self.whole.permute(shares, &order), first.axes.clone());
        axes[from].digits[place] = Digit::whole(digit.len());
        axes[from] = Axis::new(axes[from].digits.clone());
        axes[dim] = Axis::new([vec![Digit::whole(count)], axes[dim].digits.clone()].concat());
        let part = self.regrouped(moved, axes);
        self.exchanged
            .extend((!part.axes[dim].is_whole()).then_some(part.node));
        Some(part)
    }

    /// Each sharded piece becomes a segment, unless the pieces are different ranks' shares of different tensors.
    fn side_by_side(&mut self, mut parts: Vec<Part>, pieces: &[NodeId], dim: usize) -> Part {
        for other in (0..parts[0].axes.len()).filter(|&other| other != dim) {
            let places = Vec::from_iter((0..parts.len()).map(|place| (place, other)));
            let axis = self.aligned(&mut parts, &places, pieces);
            for part in parts
                .iter_mut()
                .filter(|part| part.axes[other].is_free() && !axis.is_free())
            {
                *part = self.spread(part.clone(), other, axis.clone());
            }
        }
        let spans = Vec::from_iter(
            parts
                .iter()
                .map(|part| part.axes[dim].span().filter(|span| !span.is_whole())),
        );
        let is_gathered = spans.windows(2).any(|pair| {
            pair[0]
                .zip(pair[1])
                .is_some_and(|(a, b)| a.extent == b.extent && a.start != b.start)
        });
        let mut segments = Vec::new();
        for part in &mut parts {
            let own = match &part.axes[dim].digits[..] {
                _ if is_gathered => None,
                [only] => Some(only.0.clone()),
                [count, each] if count.is_whole() && count.extent() <= 8 => {
                    Some(each.0.repeat(count.extent() as usize))
                }
                _ => part.axes[dim].span().map(|span| vec![span]),
            };
            segments.extend(own.unwrap_or_else(|| {
                *part = self.cut(part.clone(), dim);
                vec![Span::whole(part.axes[dim].len())]
            }));
        }
        let node = self
            .whole
            .cat(&Vec::from_iter(parts.iter().map(|part| part.node)), dim);
        let mut axes = parts.swap_remove(0).axes;
        axes[dim] = Axis::new([Digit(segments)]);
        Part { node, axes }
    }
}

/// Both as one, if the second goes on where the first ends.
fn continued(first: &Part, second: &Part, dim: usize) -> Option<Part> {
    let mut others = (0..first.axes.len()).filter(|&other| other != dim);
    (first.node == second.node && others.all(|other| first.axes[other] == second.axes[other]))
        .then_some(())?;
    let (ours, theirs, mut both) = (&first.axes[dim], &second.axes[dim], first.clone());
    let follows = |a: Span, b: Span| {
        (a.extent == b.extent && a.start + a.len == b.start).then_some(Span {
            len: a.len + b.len,
            ..a
        })
    };
    if ours.is_free() && theirs.is_free() {
        both.axes[dim] = Axis::repeated(ours.len() + theirs.len());
        return Some(both);
    }
    let by_digits = || {
        let place = ours
            .digits
            .iter()
            .zip(&theirs.digits)
            .position(|(a, b)| a != b)?;
        let (&[a], &[b]) = (&ours.digits[place].0[..], &theirs.digits[place].0[..]) else {
            return None;
        };
        let is_outermost = ours.digits[..place].iter().all(|digit| digit.len() == 1);
        (is_outermost && ours.digits[place + 1..] == theirs.digits[place + 1..]).then_some(())?;
        let mut digits = ours.digits.clone();
        digits[place] = follows(a, b)?.into();
        Some(Axis::new(digits))
    };
    both.axes[dim] = by_digits().or_else(|| follows(ours.span()?, theirs.span()?).map(Axis::of))?;
    Some(both)
}
