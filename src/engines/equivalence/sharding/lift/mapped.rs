//! A call on parts as a part of the call on the whole tensors, by the way that its dimensions map.

use super::sums::Term;
use super::{Form, Lifter, Part, Remark};
use crate::engines::equivalence::sharding::facts::Mapping;
use crate::engines::equivalence::sharding::region::{Axis, Span, extents, flat};
use crate::ir::meta::Value;
use crate::ir::{NodeId, OrderedMap};

/// An operand and one of its dimensions.
type Dimension = (usize, usize);

/// The axes that a label has in the operands, the longest first. Only grouped heads have more than one.
type Labelled = OrderedMap<usize, Vec<Axis>>;

impl Lifter<'_> {
    /// Unless it `may_cut`, it fails where a sharded dimension is needed whole, or a partial sum would be.
    pub(super) fn mapped(&mut self, id: NodeId, mapping: &Mapping, may_cut: bool) -> Option<Form> {
        let operands = self.joined.tape.graph[id].operands();
        let all = Vec::from_iter(operands.iter().map(|&operand| self.terms(operand)));
        let is_partial = |place: &usize| all[*place].iter().any(|term| term.share.is_some());
        let is_summed = |place: &usize| all[*place].iter().all(Term::is_summed);
        let through = mapping
            .linear
            .iter()
            .copied()
            .filter(is_partial)
            .find(is_summed);
        let through = through.or(mapping
            .linear
            .iter()
            .copied()
            .find(|place| !is_partial(place) && self.is_scaled(operands[*place])));
        let is_blocked = |(place, labels): (usize, &Vec<Option<usize>>)| {
            let is_sharded = |term: &Term| {
                term.part
                    .axes
                    .iter()
                    .zip(labels)
                    .any(|(axis, label)| label.is_none() && !axis.is_whole())
            };
            (is_partial(&place) && through != Some(place)) || all[place].iter().any(is_sharded)
        };
        let fits = mapping.operands.len() == all.len()
            && mapping
                .operands
                .iter()
                .zip(&all)
                .all(|(labels, terms)| labels.len() == terms[0].part.axes.len());
        (fits && (may_cut || !mapping.operands.iter().enumerate().any(is_blocked))).then_some(())?;
        let part = |(place, &operand): (usize, &NodeId)| {
            if through == Some(place) {
                all[place][0].part.clone()
            } else {
                self.settled(operand)
            }
        };
        let parts = Vec::from_iter(operands.iter().enumerate().map(part));
        let terms = through.map_or(vec![parts[0].clone().into()], |place| all[place].clone());
        let mut sums = vec![Some(Vec::new()); mapping.results.len()];
        for term in terms {
            let mut parts = parts.clone();
            parts[through.unwrap_or(0)] = term.part.clone();
            let (call, labelled) = self.on_whole(id, mapping, parts, &operands)?;
            for (index, sum) in sums.iter_mut().enumerate() {
                let mut own = self.result(id, mapping, (call, index), &labelled, &term);
                if let Some(share) = own
                    .as_mut()
                    .and_then(|own| own.share.as_mut())
                    .filter(|_| operands.len() > 1)
                {
                    self.extend_trail(
                        share,
                        &[
                            call.index() as i64,
                            through.map_or(-1, |place| place as i64),
                        ],
                    );
                }
                *sum = sum
                    .take()
                    .zip(own)
                    .map(|(sum, own)| [sum, vec![own]].concat());
            }
        }
        let mut forms =
            Vec::from_iter(sums.into_iter().map(|sum| sum.map_or(Form::Own, Form::Sum)));
        match self.joined.tape.value(id) {
            Value::Tuple(_) => Some(Form::Items(forms)),
            _ => forms.pop().filter(|form| !matches!(form, Form::Own)),
        }
    }

    fn on_whole(
        &mut self,
        id: NodeId,
        mapping: &Mapping,
        mut parts: Vec<Part>,
        operands: &[NodeId],
    ) -> Option<(NodeId, Labelled)> {
        if mapping.is_pointwise {
            self.regroup_alike(&mut parts);
        }
        let mut by_label = OrderedMap::<usize, Vec<Dimension>>::default();
        for (place, labels) in mapping.operands.iter().enumerate() {
            for (dim, label) in labels.iter().enumerate() {
                match *label {
                    Some(label) => by_label.entry(label).or_default().push((place, dim)),
                    None => parts[place] = self.needed_whole(parts[place].clone(), dim),
                }
            }
        }
        let mut labelled = Labelled::default();
        for (label, places) in by_label {
            let len = |parts: &[Part], &(place, dim): &Dimension| parts[place].axes[dim].len();
            let longest = places.iter().map(|it| len(&parts, it)).max()?;
            let (full, shorter): (Vec<Dimension>, Vec<Dimension>) =
                places.iter().partition(|it| len(&parts, it) == longest);
            let mut axis = self.aligned(&mut parts, &full, operands);
            let is_reduced = mapping
                .results
                .iter()
                .flatten()
                .any(|labels| !labels.contains(&Some(label)));
            if axis.is_free() && (is_reduced || !shorter.is_empty()) && !mapping.is_pointwise {
                axis = Axis::whole(longest);
            }
            for (place, dim) in full
                .into_iter()
                .filter(|_| !mapping.is_pointwise && !axis.is_free())
            {
                if parts[place].axes[dim].is_free() {
                    parts[place] = self.spread(parts[place].clone(), dim, axis.clone());
                }
            }
            let mut axes = vec![axis];
            for (place, dim) in shorter {
                let own = parts[place].axes[dim].clone();
                if mapping.is_grouped
                    && own.repeats == 1
                    && longest % own.len() == 0
                    && own.times(longest / own.len()).is_like(&axes[0])
                {
                    axes.push(own);
                } else {
                    (own.len() == 1).then_some(())?;
                    parts[place] = self.needed_whole(parts[place].clone(), dim);
                }
            }
            labelled.insert(label, axes);
        }
        let site = self.joined.tape.site(id);
        let (mut node, mut parts) = (site.node().clone(), parts.iter());
        node.map_operands(|operand| parts.next().map_or(operand, |part| part.node));
        Some((self.whole.typed(node, site.operator?)?, labelled))
    }

    fn needed_whole(&mut self, part: Part, dim: usize) -> Part {
        self.unrelated
            .extend((!part.axes[dim].is_whole()).then_some(self.current));
        self.cut(part, dim)
    }

    /// One result for one term of the operand in which the call is linear.
    fn result(
        &mut self,
        id: NodeId,
        mapping: &Mapping,
        (call, index): (NodeId, usize),
        labelled: &Labelled,
        term: &Term,
    ) -> Option<Term> {
        let labels = mapping.results[index].as_ref()?;
        let (wanted, node) = match self.joined.tape.value(id) {
            Value::Tuple(items) => (items.get(index)?.as_tensor()?, self.whole.item(call, index)),
            only => (only.as_tensor()?, call),
        };
        let axis = |(label, size): (&Option<usize>, &crate::ir::sym::Dim)| {
            let size = size.as_int().filter(|&size| size > 0)?;
            match label.and_then(|label| labelled.get(&label)) {
                Some(axes) => axes.iter().find(|axis| axis.len() == size).cloned(),
                None => Some(Axis::whole(size)),
            }
        };
        let axes: Vec<Axis> = labels
            .iter()
            .zip(wanted.shape())
            .map(axis)
            .collect::<Option<_>>()?;
        let is_as_mapped =
            self.whole.sizes(node)? == extents(&axes) && self.whole.ty(node).dtype == wanted.dtype;
        (is_as_mapped && axes.len() == wanted.rank()).then_some(())?;
        let reduced = labelled
            .iter()
            .filter(|(label, _)| !mapping.is_grouped && !labels.contains(&Some(**label)));
        let reduced = Vec::from_iter(reduced.map(|(_, axes)| axes[0].clone()));
        let share = self.reduced(term.share.clone(), &flat(&reduced), mapping.reduction, node)?;
        Some(Term {
            part: Part { node, axes },
            share,
            ..term.clone()
        })
    }

    /// Operands that hold the same elements may have read a reshape differently.
    pub(super) fn regroup_alike(&mut self, parts: &mut [Part]) {
        let lens = |part: &Part| {
            part.axes
                .iter()
                .map(|axis| Some(axis.len()).filter(|_| axis.repeats == 1))
                .collect::<Option<Vec<i64>>>()
        };
        for place in 1..parts.len() {
            let (first, own) = (&parts[0], &parts[place]);
            if first.axes != own.axes
                && lens(first).is_some()
                && lens(first) == lens(own)
                && flat(&first.axes).is_like(&flat(&own.axes))
            {
                let (from, to) = if self.shapes.contains(&extents(&first.axes)) {
                    (place, 0)
                } else {
                    (0, place)
                };
                parts[from] = self.regrouped(parts[from].node, parts[to].axes.clone());
            }
        }
    }

    /// Makes dimensions of one length lie alike, and gives their axis. Those that are free stay so.
    pub(super) fn aligned(
        &mut self,
        parts: &mut [Part],
        places: &[Dimension],
        operands: &[NodeId],
    ) -> Axis {
        let bound = Vec::from_iter(
            places
                .iter()
                .copied()
                .filter(|&(place, dim)| !parts[place].axes[dim].is_free()),
        );
        let axes = Vec::from_iter(
            bound
                .iter()
                .map(|&(place, dim)| parts[place].axes[dim].clone()),
        );
        let Some(first) = axes.first() else {
            return parts[places[0].0].axes[places[0].1].clone();
        };
        if axes.iter().all(|axis| axis.is_like(first)) {
            return first.clone();
        }
        let Some(spans) = axes.iter().map(Axis::span).collect::<Option<Vec<Span>>>() else {
            for (place, dim) in bound {
                parts[place] = self.needed_whole(parts[place].clone(), dim);
            }
            return Axis::whole(first.len());
        };
        if let Some(other) = spans.iter().position(|span| span.start != spans[0].start)
            && operands.len() == parts.len()
        {
            let (reader, dim) = (self.current, bound[0].1);
            let (operands, ranges) = (
                [0, other].map(|it| operands[bound[it].0]),
                [0, other].map(|it| spans[it].range()),
            );
            self.remarks.push(Remark::Misaligned {
                reader,
                operands,
                ranges,
                dim,
            });
        }
        // Each whole tensor keeps the indices that all of them have around the rank's.
        let least = |room: fn(&Span) -> i64| spans.iter().map(room).min().unwrap_or(0);
        let (before, after, len) = (
            least(|span| span.start),
            least(|span| span.extent - span.start - span.len),
            first.len(),
        );
        let axis = Axis::of(Span {
            extent: before + len + after,
            start: before,
            len,
        });
        self.unrelated
            .extend(axis.is_whole().then_some(self.current));
        for ((place, dim), span) in bound.into_iter().zip(&spans) {
            parts[place].node = self.whole.chunk(
                parts[place].node,
                dim,
                span.start - before..span.start + len + after,
            );
            parts[place].axes[dim] = axis.clone();
        }
        axis
    }

    /// A mean over a sharded dimension is a share of a sum.
    pub(super) fn averaged(&mut self, id: NodeId) -> Option<Form> {
        let (source, site) = (self.joined.tape.operand(id, 0)?, self.joined.tape.site(id));
        let mapping = super::mapping(site)?;
        // A loss has its count written out on both sides, so that the two can be shrunk alike.
        if self.joined.tape.ty(id).rank() > 0
            && let Some(form) = self.mapped(id, &mapping, false)
        {
            return Some(form);
        }
        let tape = &mut self.joined.tape;
        let (site, ty) = (tape.site(id), tape.ty(id).clone());
        let count =
            tape.shape(source).iter().product::<i64>() / tape.shape(id).iter().product::<i64>();
        let [dims, keeps] = ["dim", "keepdim"].map(|name| site.arg(name).cloned());
        let args = vec![
            source.into(),
            dims.unwrap_or(crate::ir::Arg::NONE),
            keeps.unwrap_or(false.into()),
            Some(ty.dtype)
                .filter(|&it| it != tape.ty(source).dtype)
                .into(),
        ];
        let total = tape.call_as("aten.sum.dim_IntList", args, ty.clone());
        let mean = tape.call_as("aten.div.Tensor", vec![total.into(), count.into()], ty);
        Some(self.form(mean))
    }
}
