//! Decides whether two views are the same polynomial, by multiplying their difference out until it cancels.
//!
//! The newest terms go first, so what both share cancels before it is ever opened.

use rustc_hash::FxHashMap;

use super::layout::{Layout, Mode, aligned, magnitude};
use super::terms::{Ring, Term, TermId, Terms, View};
use crate::base::arrange::Arrange;
use crate::base::limits;
use crate::ir::OrderedMap;
use crate::ir::sym::Dim;

/// For each element, the sum of `count` products. Each factor has `count` times as many elements as the result.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Monomial {
    count: Dim,
    factors: Vec<View>,
}

#[derive(Clone, Copy, Default)]
struct Coefficient {
    value: f64,
    /// The sum of the magnitudes that were added up in it.
    size: f64,
    /// A bit for each of the two views that it came from.
    sides: u8,
}

struct Difference<'a> {
    terms: &'a mut Terms,
    length: Dim,
    ring: Ring,
    monomials: OrderedMap<Monomial, Coefficient>,
    /// How many more factors may be written down.
    work: usize,
}

impl Terms {
    /// Whether two views of one length are proved equal. Most proofs are short and most failures long, so `share` of
    /// the limit is spent where a proof is unlikely.
    pub(crate) fn equal(&mut self, a: &View, b: &View, share: usize) -> bool {
        let ring = self.ring_of(a.term).or(self.ring_of(b.term));
        let length = a.layout.len();
        let Some(ring) = ring.filter(|_| a != b && length == b.layout.len()) else {
            return a == b;
        };
        let mut difference = Difference {
            terms: self,
            length,
            ring,
            monomials: OrderedMap::default(),
            work: limits::PROOF_FACTORS / share,
        };
        difference.cancels([a, b]).is_some()
    }
}

impl Difference<'_> {
    fn cancels(&mut self, views: [&View; 2]) -> Option<()> {
        for (view, value, sides) in [(views[0], 1.0, 1), (views[1], -1.0, 2)] {
            let monomial = Monomial {
                count: Dim::ONE,
                factors: vec![view.clone()],
            };
            let size = 1.0;
            self.add(monomial, Coefficient { value, size, sides })?;
        }
        while !self.monomials.is_empty() {
            let term = self.next_to_open()?;
            let place =
                |monomial: &Monomial| monomial.factors.iter().position(|it| it.term == term);
            let (open, rest): (OrderedMap<_, _>, _) = std::mem::take(&mut self.monomials)
                .into_iter()
                .partition(|(monomial, _)| place(monomial).is_some());
            self.monomials = rest;
            for (mut monomial, coefficient) in open {
                let factor = monomial.factors.remove(place(&monomial)?);
                self.open(monomial, &factor, coefficient)?;
            }
        }
        Some(())
    }

    /// The newest sum or product, and one that only one side has if there is any.
    fn next_to_open(&self) -> Option<TermId> {
        let mut sides = FxHashMap::<TermId, u8>::default();
        for (monomial, coefficient) in &self.monomials {
            for factor in &monomial.factors {
                if self.terms.ring_of(factor.term) == Some(self.ring) {
                    *sides.entry(factor.term).or_default() |= coefficient.sides;
                }
            }
        }
        let ranked = sides.into_iter().map(|(term, sides)| (sides != 3, term));
        ranked.max().map(|(_, term)| term)
    }

    /// Adds `rest` times what `factor` is made of.
    fn open(&mut self, mut rest: Monomial, factor: &View, coefficient: Coefficient) -> Option<()> {
        let seen = |operand: &View, layout: &Layout| {
            Some(View {
                term: operand.term,
                layout: layout.through(&operand.layout)?,
            })
        };
        match self.terms.get(factor.term).clone() {
            Term::Add(_, [a, b]) => {
                let mut other = rest.clone();
                other.factors.push(seen(&a, &factor.layout)?);
                self.add(other, coefficient)?;
                rest.factors.push(seen(&b, &factor.layout)?);
            }
            Term::Mul(_, pair) => {
                for operand in &pair {
                    rest.factors.push(seen(operand, &factor.layout)?);
                }
            }
            Term::Sum(_, operand, count) => {
                let with_loop = |layout: &Layout, scale: Dim, stride: Dim| {
                    let outer =
                        (layout.modes.iter()).map(|it| Mode::new(it.size, it.stride * scale));
                    let modes = outer.chain([Mode::new(count, stride)]);
                    Layout::new(modes, layout.offset * scale).known()
                };
                for other in &mut rest.factors {
                    other.layout = with_loop(&other.layout, Dim::ONE, Dim::ZERO)?;
                }
                let layout = with_loop(&factor.layout, count, Dim::ONE)?;
                rest.factors.push(seen(&operand, &layout)?);
                rest.count = Some(rest.count * count).filter(|count| count.is_known())?;
            }
            _ => return None,
        }
        self.add(rest, coefficient)
    }

    fn add(&mut self, mut monomial: Monomial, coefficient: Coefficient) -> Option<()> {
        self.work = self.work.checked_sub(1 + monomial.factors.len())?;
        let mut scale = 1.0;
        monomial.factors.retain(|factor| {
            let number = self.terms.as_number(factor);
            scale *= number.unwrap_or(1.0);
            number.is_none()
        });
        match self.order_loops(&mut monomial) {
            Some(repeats) if let Some(repeats) = repeats.as_int() => scale *= repeats as f64,
            Some(repeats) => {
                let length = self.length * monomial.count;
                monomial.factors.push(self.terms.size(repeats, length));
            }
            None => {}
        }
        monomial.factors.arrange_by(View::order);

        let total = self.monomials.entry(monomial.clone()).or_default();
        total.value += coefficient.value * scale;
        total.size += coefficient.size * scale.abs();
        total.sides |= coefficient.sides;
        let (most, rounding) = match self.ring {
            Ring::Real => (f64::MAX, self.terms.rounding),
            Ring::Whole(_) => (2f64.powi(53), 0.0),
        };
        if total.size.is_nan() || total.size >= most {
            return None;
        }
        if total.value.abs() <= rounding * total.size {
            self.monomials.swap_remove(&monomial);
        }
        Some(())
    }

    /// Puts the loops of the sum in one order. Those that no factor depends on go, and their size is returned.
    fn order_loops(&self, monomial: &mut Monomial) -> Option<Dim> {
        if monomial.count.is(1) || monomial.factors.is_empty() {
            return Some(std::mem::replace(&mut monomial.count, Dim::ONE));
        }
        let parts: Option<Vec<_>> = (monomial.factors.iter())
            .map(|factor| {
                let (outer, inner) = factor.layout.split(monomial.count)?;
                Some((factor.term, Layout::new(outer, factor.layout.offset), inner))
            })
            .collect();
        let mut parts = parts?;
        parts.arrange_by(|(term, outer, inner)| {
            let strides = inner.iter().map(|mode| magnitude(mode.stride));
            (*term, outer.order(), strides.max())
        });
        let axes = aligned(parts.iter().map(|(.., inner)| inner.clone()).collect())?;
        let (idle, mut axes): (Vec<_>, Vec<_>) = axes.into_iter().partition(|axis| axis.is_idle());
        axes.arrange_by(|axis| axis.order());
        let rebuilt = parts
            .into_iter()
            .enumerate()
            .map(|(nest, (term, outer, _))| {
                let modes = (outer.modes.into_iter()).chain(axes.iter().map(|axis| axis.of(nest)));
                let layout = Layout::new(modes, outer.offset);
                View { term, layout }
            });
        monomial.factors = rebuilt.collect();
        monomial.count = axes.iter().map(|axis| axis.size).product();
        Some(idle.iter().map(|axis| axis.size).product())
    }
}
