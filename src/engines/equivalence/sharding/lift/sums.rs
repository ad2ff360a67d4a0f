//! Partial results, and how they add up to whole ones.

use super::{Form, Lifter, Part, Remark};
use crate::engines::equivalence::sharding::facts::Reduction;
use crate::engines::equivalence::sharding::joined::number;
use crate::engines::equivalence::sharding::region::{Axis, Span, gcd};
use crate::ir::{Arg, NodeId};

/// What a node would be if the reductions that lead to it ran over only a box of their indices.
///
/// Two shares of one node with one trail are values of one measure, so neighbouring boxes add up to their union.
#[derive(Clone, Debug)]
pub(super) struct Share {
    pub(super) reduction: Reduction,
    /// Names the reductions, and the way from them to the node.
    trail: usize,
    /// For each reduced digit: the fraction that is covered, in lowest terms.
    covered: Vec<Span>,
    /// The node of the joined graph at which it began.
    pub(super) source: NodeId,
}

#[derive(Clone, Debug)]
pub(super) struct Term {
    pub(super) part: Part,
    pub(super) share: Option<Share>,
    /// A factor that is kept outside. A rank that averages over its own rows differs from the single graph in that alone.
    pub(super) times: f64,
    /// For a whole term among partial ones: the node that added it, and the one that was added.
    pub(super) added: Option<[NodeId; 2]>,
}

/// Past so many terms that do not add up, a sum is computed as it stands.
const MOST_TERMS: usize = 128;

impl PartialEq for Share {
    fn eq(&self, other: &Share) -> bool {
        (self.reduction, self.trail, &self.covered)
            == (other.reduction, other.trail, &other.covered)
    }
}

impl From<Part> for Term {
    fn from(part: Part) -> Term {
        Term {
            part,
            share: None,
            times: 1.0,
            added: None,
        }
    }
}

impl Term {
    pub(super) fn is_summed(&self) -> bool {
        self.share
            .as_ref()
            .is_none_or(|share| share.reduction == Reduction::Sum)
    }
}

fn lowest(span: Span) -> Span {
    span.over(gcd(gcd(span.extent, span.start), span.len))
        .unwrap_or(span)
}

/// The union of two fractions, if one begins where the other ends.
fn adjoined(a: Span, b: Span) -> Option<Span> {
    let extent = a.extent.checked_mul(b.extent)?;
    let [a, b] = [(a, b.extent), (b, a.extent)]
        .map(|(own, scale)| own.start * scale..(own.start + own.len) * scale);
    let (start, end) = (a.start.min(b.start), a.end.max(b.end));
    (a.end == b.start || b.end == a.start).then(|| {
        lowest(Span {
            extent,
            start,
            len: end - start,
        })
    })
}

impl Lifter<'_> {
    fn trail(&mut self, kind: i64, steps: impl IntoIterator<Item = i64>) -> usize {
        self.trails
            .insert_full([kind].into_iter().chain(steps).collect())
            .0
    }

    pub(super) fn extend_trail(&mut self, share: &mut Share, steps: &[i64]) {
        share.trail = self.trail(
            0,
            [share.trail as i64]
                .into_iter()
                .chain(steps.iter().copied()),
        );
    }

    /// The share after `node` has reduced the rank's indices of `axis`. The outer `None` means that no share says it.
    pub(super) fn reduced(
        &mut self,
        before: Option<Share>,
        axis: &Axis,
        reduction: Reduction,
        node: NodeId,
    ) -> Option<Option<Share>> {
        if axis.is_whole() {
            return Some(before);
        }
        let mut steps = vec![
            before.as_ref().map_or(-1, |it| it.trail as i64),
            node.index() as i64,
        ];
        let mut share = before.unwrap_or(Share {
            reduction,
            trail: 0,
            covered: Vec::new(),
            source: self.current,
        });
        let mut outer = 1;
        for digit in &axis.digits {
            if !digit.is_whole() {
                let fraction = lowest(digit.0[0]);
                digit
                    .0
                    .iter()
                    .all(|&span| lowest(span) == fraction)
                    .then_some(())?;
                share.covered.push(fraction);
                steps.extend([outer, digit.0.len() as i64]);
                steps.extend(digit.0.iter().map(|span| span.extent));
            }
            outer *= digit.extent();
        }
        share.trail = self.trail(1, steps);
        (share.reduction == reduction).then_some(Some(share))
    }

    /// If each is one partial sum over the same box: a share of whatever they are put together to.
    pub(super) fn common_share(&mut self, all: &[&[Term]]) -> Option<Share> {
        let share = |terms: &&'_ [Term]| match terms {
            [only] if only.times == all[0][0].times && only.is_summed() => only.share.clone(),
            _ => None,
        };
        let shares: Vec<Share> = all.iter().map(share).collect::<Option<_>>()?;
        let first = shares
            .first()
            .filter(|first| shares.iter().all(|it| it.covered == first.covered))?;
        let steps = shares
            .iter()
            .zip(all)
            .flat_map(|(share, terms)| [share.trail as i64, terms[0].part.node.index() as i64]);
        Some(Share {
            trail: self.trail(2, steps),
            ..first.clone()
        })
    }

    /// An `add`, a `sub`, a `maximum` or a `minimum` that has a partial operand.
    pub(super) fn combined(&mut self, id: NodeId) -> Option<Form> {
        let (site, packet) = (self.joined.tape.site(id), self.joined.tape.packet(id));
        let (args, operands) = (
            [site.at(0)?.clone(), site.at(1)?.clone()],
            site.node().operands(),
        );
        let factor = site.arg("alpha").map_or(Some(1.0), number)?
            * if packet == "aten.sub" { -1.0 } else { 1.0 };
        if operands.iter().all(|&it| self.share_of(it).is_none()) {
            self.note_whole_sum(id, &operands);
            (operands.len() == 2 && operands.iter().all(|&it| self.is_scaled(it))).then_some(())?;
        }
        let reduction = match packet {
            "aten.maximum" => Reduction::Max,
            "aten.minimum" => Reduction::Min,
            _ => Reduction::Sum,
        };
        let (mut terms, added) = (
            self.addend(id, &args[0], 1.0)?,
            self.addend(id, &args[1], factor)?,
        );
        let is_of_kind = |term: &Term| {
            term.share
                .as_ref()
                .map_or(Reduction::Sum, |it| it.reduction)
                == reduction
        };
        terms.iter().chain(&added).all(is_of_kind).then_some(())?;
        for term in added {
            self.absorb(id, &mut terms, term)?;
        }
        if terms.iter().any(|term| term.share.is_some()) {
            return (terms.len() <= MOST_TERMS
                && (reduction == Reduction::Sum || terms.len() == 1))
                .then_some(Form::Sum(terms));
        }
        let times = Some(terms[0].times)
            .filter(|&it| it != 0.0 && self.joined.tape.ty(id).dtype.is_float())
            .unwrap_or(1.0);
        let mut total = None;
        for term in terms {
            let part = self.scaled(term.part, term.times / times)?;
            total = Some(match total {
                Some(total) => self.added([total, part])?,
                None => part,
            });
        }
        Some(Form::Sum(vec![Term {
            times,
            ..total?.into()
        }]))
    }

    pub(super) fn is_scaled(&self, id: NodeId) -> bool {
        matches!(self.known(id), Some(Form::Sum(terms)) if terms.iter().any(|term| term.times != 1.0))
    }

    /// A product with a number, which stays outside if it scales what a backward begins with: a scalar, or its broadcast.
    pub(super) fn rescaled(&mut self, id: NodeId) -> Option<Form> {
        let (tape, site) = (&self.joined.tape, self.joined.tape.site(id));
        let (source, factor, dtype) = (
            tape.operand(id, 0)?,
            number(site.at(1)?)?,
            site.value().as_tensor()?.dtype,
        );
        let rounds = site
            .arg("rounding_mode")
            .is_some_and(|mode| *mode != Arg::NONE);
        (!rounds && dtype.is_float() && dtype.item_size() > 1 && tape.ty(source).dtype == dtype)
            .then_some(())?;
        let factor = if tape.packet(id) == "aten.div" {
            factor.recip()
        } else {
            factor
        };
        let mut terms = self.terms(source);
        let is_broadcast = |term: &Term| {
            term.part.axes.is_empty() || term.part.axes.iter().any(|axis| axis.repeats > 1)
        };
        (self.is_scaled(source) || terms.iter().all(is_broadcast)).then_some(())?;
        terms.iter_mut().for_each(|term| term.times *= factor);
        terms
            .iter()
            .all(|term| term.is_summed() && (1e-12..1e12).contains(&term.times.abs()))
            .then_some(Form::Sum(terms))
    }

    /// The value as one part, with its factor inside. `None` for a partial result.
    pub(super) fn unscaled(&mut self, id: NodeId) -> Option<Part> {
        match self.known(id)? {
            Form::Sum(terms) if terms.len() == 1 && terms[0].share.is_none() => {
                let Term { part, times, .. } = terms[0].clone();
                self.scaled(part, times)
            }
            _ => None,
        }
    }

    fn note_whole_sum(&mut self, id: NodeId, operands: &[NodeId]) {
        if let (&[value, other], true) = (
            operands,
            self.joined.reductions.contains_key(&id) && self.joined.tape.packet(id) == "aten.add",
        ) && let (Some(Form::Sum(ours)), Some(Form::Sum(theirs))) =
            (self.known(value), self.known(other))
            && (&ours[0].part, ours[0].times) == (&theirs[0].part, theirs[0].times)
        {
            self.remarks.push(Remark::SumsWhole {
                collective: id,
                value,
            });
        }
    }

    /// One operand's terms in the shape and the dtype of the result.
    fn addend(&mut self, id: NodeId, arg: &Arg, factor: f64) -> Option<Vec<Term>> {
        let (shape, ty) = (self.joined.tape.sizes(id)?, self.joined.tape.ty(id).clone());
        let operand = arg
            .as_node()
            .unwrap_or_else(|| self.joined.tape.full(&ty, &[], arg.clone()));
        let own = self.joined.tape.ty(operand).dtype;
        (own == ty.dtype
            || ty.dtype.is_float()
            || (self.share_of(operand).is_none() && !self.is_scaled(operand)))
        .then_some(())?;
        let mut terms = self.terms(operand);
        for term in &mut terms {
            term.part.node = self.whole.cast(term.part.node, ty.dtype);
            let scaled = self.scaled(term.part.clone(), factor)?;
            term.part = self.broadcast(scaled, &shape);
            term.added = term
                .added
                .or(term.share.is_none().then_some([self.current, operand]));
        }
        Some(terms)
    }

    fn scaled(&mut self, part: Part, factor: f64) -> Option<Part> {
        if factor == 1.0 {
            return Some(part);
        }
        // Two ways to one factor may differ in their last bits.
        let factor: f64 = format!("{factor:.13e}").parse().ok()?;
        let is_whole = factor.fract() == 0.0 && factor.abs() < 1e15;
        let factor: Arg = if is_whole {
            (factor as i64).into()
        } else {
            factor.into()
        };
        let node = self
            .whole
            .call("aten.mul.Tensor", vec![part.node.into(), factor])?;
        (self.whole.ty(node).dtype == self.whole.ty(part.node).dtype)
            .then_some(Part { node, ..part })
    }

    /// Both have one local shape.
    fn added(&mut self, mut parts: [Part; 2]) -> Option<Part> {
        self.regroup_alike(&mut parts);
        let axes = (0..parts[0].axes.len())
            .map(|dim| self.aligned(&mut parts, &[(0, dim), (1, dim)], &[]))
            .collect();
        let node = self
            .whole
            .call("aten.add.Tensor", parts.map(|part| part.node.into()).into())?;
        Some(Part { node, axes })
    }

    /// Adds a term to the others, and merges it with those that it continues.
    fn absorb(&mut self, id: NodeId, terms: &mut Vec<Term>, mut term: Term) -> Option<()> {
        loop {
            let merged = terms
                .iter()
                .enumerate()
                .find_map(|(place, known)| Some((place, self.merged(known, &term)?)));
            let Some((place, both)) = merged else { break };
            if let (Some([adder, addend]), true) =
                (both.added, self.joined.reductions.contains_key(&id))
                && let Some(source) = self.joined.tape.graph[id]
                    .operands()
                    .iter()
                    .find_map(|&it| Some(self.share_of(it)?.source))
            {
                self.remarks.push(Remark::AddsWhole {
                    adder,
                    addend,
                    source,
                    collective: Some(id),
                });
            }
            terms.remove(place);
            term = both;
        }
        let alike = (0..terms.len()).find_map(|place| {
            Some((
                place,
                self.common_share(&[&terms[place..=place], std::slice::from_ref(&term)])?,
            ))
        });
        match alike {
            Some((place, share)) => {
                let part = self.added([terms[place].part.clone(), term.part])?;
                terms[place] = Term {
                    share: Some(share),
                    times: term.times,
                    ..part.into()
                };
            }
            None => terms.push(term),
        }
        Some(())
    }

    fn merged(&mut self, ours: &Term, theirs: &Term) -> Option<Term> {
        (ours.part == theirs.part).then_some(())?;
        let (Some(a), Some(b)) = (&ours.share, &theirs.share) else {
            let times = Some(ours.times + theirs.times).filter(|times| times.abs() < 1e12)?;
            return (ours.share == theirs.share).then(|| Term {
                times,
                ..ours.clone()
            });
        };
        ((a.reduction, a.trail, a.covered.len(), ours.times)
            == (b.reduction, b.trail, b.covered.len(), theirs.times))
            .then_some(())?;
        let mut differing =
            (0..a.covered.len()).filter(|&place| a.covered[place] != b.covered[place]);
        let (Some(place), None, mut share) = (differing.next(), differing.next(), a.clone()) else {
            return None;
        };
        share.covered[place] = adjoined(a.covered[place], b.covered[place])?;
        if share.covered[place].is_whole() {
            share.covered.remove(place);
            share.trail = self.trail(3, [share.trail as i64, place as i64]);
        }
        Some(Term {
            share: Some(share).filter(|it| !it.covered.is_empty()),
            added: None,
            ..ours.clone()
        })
    }

    /// For a `where` of which one branch is zero: the place of the other.
    pub(super) fn linear_branch(&self, id: NodeId) -> Option<usize> {
        let tape = &self.joined.tape;
        let (&[_, yes, no], "aten.where") = (&tape.graph[id].operands()[..], tape.packet(id))
        else {
            return None;
        };
        let keeps = |kept: NodeId, other: NodeId| {
            self.joined.fill(other) == Some(0.0) && tape.ty(kept).dtype == tape.ty(id).dtype
        };
        keeps(yes, no).then_some(1).or(keeps(no, yes).then_some(2))
    }
}
