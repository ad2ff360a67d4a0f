//! Views of parts, which are parts of views.

use std::ops::Range;

use super::{Form, Lifter, Part};
use crate::engines::equivalence::sharding::placement::axis;
use crate::engines::equivalence::sharding::region::{Axis, Digit, Span, extents, flat, reshapes};
use crate::ir::NodeId;

impl Lifter<'_> {
    pub(super) fn viewed(&mut self, id: NodeId) -> Option<Form> {
        let (source, shape) = (
            self.joined.tape.operand(id, 0)?,
            self.joined.tape.sizes(id)?,
        );
        let mut terms = self.terms(source);
        for term in &mut terms {
            let (part, site) = (term.part.clone(), self.joined.tape.site(id));
            let is_exchanged = self.exchanged.contains(&part.node);
            term.part = match self.joined.tape.packet(id) {
                "aten.slice" => {
                    let (_, dim, range) = self.joined.as_slice(id)?;
                    let spans = |it: &&Range<i64>| {
                        it.start <= range.start
                            && range.end <= it.end
                            && it.end <= part.axes[dim].len()
                    };
                    let window = self
                        .joined
                        .windows
                        .get(&id)
                        .filter(spans)
                        .unwrap_or(&range)
                        .clone();
                    match self
                        .joined
                        .parcels
                        .contains(&id)
                        .then(|| parcel(&part.axes[dim], &range))
                        .flatten()
                    {
                        Some(axis) => {
                            let mut part = part;
                            part.axes[dim] = axis;
                            part
                        }
                        None => self.sliced(part, dim, range, window),
                    }
                }
                "aten.permute" => {
                    let order: Vec<usize> = site
                        .at(1)?
                        .items()?
                        .iter()
                        .map(|dim| axis(dim.as_int()?, shape.len()))
                        .collect::<Option<_>>()?;
                    let axes = order.iter().map(|&dim| part.axes[dim].clone()).collect();
                    Part {
                        node: self.whole.permute(part.node, &order),
                        axes,
                    }
                }
                "aten.unsqueeze" => {
                    let mut axes = part.axes;
                    axes.insert(axis(site.at(1)?.as_int()?, shape.len())?, Axis::whole(1));
                    self.regrouped(part.node, axes)
                }
                "aten.expand" => self.broadcast(part, &shape),
                _ => self.reshaped(part, &shape),
            };
            if is_exchanged && !self.shapes.contains(&extents(&term.part.axes)) {
                match self.rehomed(&term.part, &shape) {
                    Some(part) => term.part = part,
                    None => _ = self.exchanged.insert(term.part.node),
                }
            }
        }
        Some(Form::Sum(terms))
    }

    /// The same elements in the same order, under other axes.
    pub(super) fn regrouped(&mut self, node: NodeId, axes: Vec<Axis>) -> Part {
        Part {
            node: self.whole.reshape(node, &extents(&axes)),
            axes,
        }
    }

    pub(super) fn broadcast(&mut self, mut part: Part, shape: &[i64]) -> Part {
        let added = vec![Axis::whole(1); shape.len() - part.axes.len()];
        part = self.regrouped(part.node, [added, part.axes].concat());
        for (dim, &size) in shape.iter().enumerate() {
            if part.axes[dim].len() != size {
                part = self.cut(part, dim);
                part.axes[dim] = Axis::repeated(size);
            }
        }
        part
    }

    /// Lays a free axis out like another of its length.
    pub(super) fn spread(&mut self, mut part: Part, dim: usize, like: Axis) -> Part {
        part.axes[dim] = like;
        Part {
            node: self.whole.expand(part.node, &extents(&part.axes)),
            axes: part.axes,
        }
    }

    /// With just the rank's indices left in one dimension of the whole tensor.
    pub(super) fn cut(&mut self, mut part: Part, dim: usize) -> Part {
        let own = part.axes[dim].clone();
        if own.is_free() {
            return self.spread(part, dim, Axis::whole(own.len()));
        }
        if own.is_whole() {
            return part;
        }
        let mut shape = extents(&part.axes);
        shape.splice(dim..=dim, own.digits.iter().map(Digit::extent));
        let mut node = self.whole.reshape(part.node, &shape);
        for (place, digit) in own.digits.iter().enumerate() {
            let (mut pieces, mut before) = (Vec::new(), 0);
            for span in &digit.0 {
                let segment = self
                    .whole
                    .slice(node, dim + place, before..before + span.extent);
                pieces.push(self.whole.chunk(segment, dim + place, span.range()));
                before += span.extent;
            }
            node = self.whole.cat(&pieces, dim + place);
        }
        part.axes[dim] = Axis::whole(own.len());
        self.regrouped(node, part.axes)
    }

    pub(super) fn exact(&mut self, part: Part) -> Part {
        (0..part.axes.len()).fold(part, |part, dim| self.cut(part, dim))
    }

    /// The whole tensor keeps `window`, of which the rank takes `range`. Both count the rank's indices.
    pub(super) fn sliced(
        &mut self,
        mut part: Part,
        dim: usize,
        range: Range<i64>,
        window: Range<i64>,
    ) -> Part {
        if part.axes[dim].is_free() {
            part.axes[dim] = Axis::repeated(range.end - range.start);
            return part;
        }
        let (outer, inner) = part.axes[dim].digits.split_at(1);
        let (rows, extent): (i64, i64) = (
            inner.iter().map(Digit::len).product(),
            inner.iter().map(Digit::extent).product(),
        );
        let coarse = |it: &Range<i64>| {
            (it.start % rows == 0 && it.end % rows == 0).then(|| it.start / rows..it.end / rows)
        };
        let narrowed = coarse(&range)
            .map(|range| narrowed(&outer[0], range.clone(), coarse(&window).unwrap_or(range)));
        let narrowed = narrowed.map(|(kept, digit)| {
            (
                kept.start * extent..kept.end * extent,
                Axis::new([&[digit], inner].concat()),
            )
        });
        let within = || {
            let span = part.axes[dim].span()?;
            Some((
                0..span.extent,
                Axis::of(Span {
                    start: span.start + range.start,
                    len: range.end - range.start,
                    ..span
                }),
            ))
        };
        match narrowed.or_else(within) {
            Some((kept, axis)) => {
                part.axes[dim] = axis;
                Part {
                    node: self.whole.slice(part.node, dim, kept),
                    axes: part.axes,
                }
            }
            None => {
                let part = self.cut(part, dim);
                self.sliced(part, dim, range, window)
            }
        }
    }

    pub(super) fn reshaped(&mut self, mut part: Part, shape: &[i64]) -> Part {
        // A repeated axis that the reshape leaves alone stays free. So do all, if nothing else is there.
        if part.axes.iter().all(Axis::is_free) {
            return self.regrouped(
                part.node,
                shape.iter().map(|&size| Axis::repeated(size)).collect(),
            );
        }
        // A rank's one index of a digit may belong outside a repeated axis, as its one key head does.
        let may_stay = part
            .axes
            .iter()
            .all(|axis| axis.len() > 1 || axis.is_whole());
        let (mut is_free, mut before) = (vec![false; shape.len()], 1);
        for dim in 0..part.axes.len() {
            let len = part.axes[dim].len();
            if part.axes[dim].repeats > 1 {
                match (0..shape.len()).find(|&to| {
                    may_stay && shape[to] == len && shape[..to].iter().product::<i64>() == before
                }) {
                    Some(to) => is_free[to] = true,
                    None => part = self.cut(part, dim),
                }
            }
            before *= len;
        }
        let rest = Vec::from_iter(
            shape
                .iter()
                .zip(&is_free)
                .filter(|it| !it.1)
                .map(|it| *it.0),
        );
        let complete = |axes: Vec<Axis>| {
            let mut axes = axes.into_iter();
            let axis = |(&size, &is_free): (&i64, &bool)| {
                if is_free {
                    Some(Axis::repeated(size))
                } else {
                    axes.next()
                }
            };
            Vec::from_iter(shape.iter().zip(&is_free).filter_map(axis))
        };
        loop {
            let mut readings =
                Vec::from_iter(reshapes(&part.axes, &rest).into_iter().map(complete));
            let known = readings
                .iter()
                .position(|axes| self.shapes.contains(&extents(axes)));

            if !readings.is_empty() {
                return self.regrouped(part.node, readings.swap_remove(known.unwrap_or(0)));
            }
            match part.axes.iter().rposition(|axis| !axis.is_whole()) {
                Some(dim) => part = self.cut(part, dim),
                None => {
                    return self.regrouped(
                        part.node,
                        complete(rest.iter().map(|&size| Axis::whole(size)).collect()),
                    );
                }
            }
        }
    }

    /// The rank's number is a digit of which it has one index, so that may stand anywhere.
    /// This moves it to the dimension at which it gives one of the single graph's shapes.
    fn rehomed(&mut self, part: &Part, shape: &[i64]) -> Option<Part> {
        part.axes
            .iter()
            .all(|axis| axis.repeats == 1)
            .then_some(())?;
        let mut digits = flat(&part.axes).digits;
        let place = digits.iter().position(|digit| !digit.is_whole())?;
        let &[span] = &digits[place].0[..] else {
            return None;
        };
        let lone = Digit::from(span.over(span.len)?);
        digits[place] = Digit::whole(span.len);
        let before: i64 = digits[..place].iter().map(Digit::extent).product();
        let others = Axis::new(digits);
        let placed = |rest: &Vec<Axis>, dim: usize| {
            let mut axes = rest.clone();
            axes[dim] = Axis::new([vec![lone.clone()], rest[dim].digits.clone()].concat());
            self.shapes.contains(&extents(&axes)).then_some((dim, axes))
        };
        let readings = reshapes(std::slice::from_ref(&others), shape);
        let (dim, axes) = (readings.iter())
            .find_map(|rest| (0..shape.len()).find_map(|dim| placed(rest, dim)))?;
        let (count, outer) = (lone.extent(), extents(&axes[..dim]).iter().product::<i64>());
        let mut node = self
            .whole
            .reshape(part.node, &[before, count, others.extent() / before]);
        node = self.whole.permute(node, &[1, 0, 2]);
        node = self
            .whole
            .reshape(node, &[count, outer, others.extent() / outer]);
        node = self.whole.permute(node, &[1, 0, 2]);
        Some(self.regrouped(node, axes))
    }
}

/// A part of an even shard, with a digit for the sender and one for the receiver, so that the parcels of all senders meet.
fn parcel(axis: &Axis, range: &Range<i64>) -> Option<Axis> {
    let shard = axis.span().filter(|it| !it.is_whole())?;
    let own = Span {
        extent: shard.len,
        start: range.start,
        len: range.end - range.start,
    };
    Some(Axis::new([shard.over(shard.len)?.into(), own.into()]))
}

/// The indices of the whole tensor that stay, and the rank's among them. A sharded segment stays as it is.
fn narrowed(digit: &Digit, range: Range<i64>, window: Range<i64>) -> (Range<i64>, Digit) {
    let (mut spans, mut kept) = (Vec::new(), None::<Range<i64>>);
    let (mut held, mut before) = (0, 0);
    for span in &digit.0 {
        let clipped = |it: &Range<i64>| (it.start - held).max(0)..(it.end - held).min(span.len);
        let own = clipped(&range);
        if !own.is_empty() {
            let frame = if span.is_whole() {
                clipped(&window)
            } else {
                0..span.extent
            };
            spans.push(Span {
                extent: frame.end - frame.start,
                start: span.start + own.start - frame.start,
                len: own.end - own.start,
            });
            kept = Some(kept.map_or(before + frame.start, |kept| kept.start)..before + frame.end);
        }
        (held, before) = (held + span.len, before + span.extent);
    }
    (kept.unwrap_or_default(), Digit(spans))
}
