//! Values as terms over flat vectors, each stored once. The constructors put them in normal form.

use std::collections::BTreeMap;
use std::hash::BuildHasher;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::layout::{Axis, Layout, Mode, Modes, aligned, magnitude, row_major};
use crate::engines::equivalence::program::Token;
use crate::ir::meta::DType;
use crate::ir::sym::Dim;

/// A term is newer than those that it reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct TermId(pub(super) usize);

/// Elements of a term. Two values with equal views are equal for every input.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct View {
    pub(crate) term: TermId,
    pub(super) layout: Layout,
}

/// Where sums and products follow the usual laws: among the reals, or among integers that wrap around.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Ring {
    Real,
    Whole(DType),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Term {
    /// The bits of an `f64`.
    Number(u64),
    Size(Dim),
    /// 0, 1, 2 and so on.
    Iota,
    Add(Ring, [View; 2]),
    Mul(Ring, [View; 2]),
    /// The sum of each run of so many elements.
    Sum(Ring, View, Dim),
    /// Another reduction in which the order does not matter.
    Reduce(&'static str, View, Dim),
    /// A function of one element of each operand.
    Function(Vec<Token>, Vec<View>),
    /// A call of which nothing is known but that equal operands give equal results.
    Call(Vec<Token>, Vec<View>),
    /// So many rounds, each with the next run of every piece.
    Concat(Dim, Vec<View>),
    /// The first, with the elements of the second put in these places.
    Put([View; 2], Layout),
    /// A view as a vector of its own, where a further view of it has no normal form.
    Copy(View),
}

#[derive(Default)]
pub(crate) struct Terms {
    terms: IndexSet<Term, FxBuildHasher>,
    /// By term: its value if all elements of each vector were one number. Equal polynomials agree in it.
    fingerprints: Vec<f64>,
    /// The first view of each term that a step gave, by the bits of its fingerprint's magnitude.
    known: BTreeMap<u64, Vec<View>>,
    registered: FxHashSet<TermId>,
    settled: FxHashMap<View, View>,
    /// The share of their size by which real coefficients may differ.
    pub(super) rounding: f64,
}

/// Whole numbers are folded only below this, where neither an `f64` nor an `i32` loses anything.
const EXACT: f64 = 2_147_483_648.0;

/// The share by which the fingerprints of equal polynomials may differ.
const NEAR: f64 = 1e-6;

impl Terms {
    pub(crate) fn new(rounding: f64) -> Terms {
        Terms {
            rounding,
            ..Terms::default()
        }
    }

    /// The id that the next new term gets.
    pub(crate) fn next(&self) -> TermId {
        TermId(self.terms.len())
    }

    pub(super) fn get(&self, id: TermId) -> &Term {
        &self.terms[id.0]
    }

    pub(super) fn view(&mut self, term: Term, layout: Layout) -> View {
        let (index, is_new) = self.terms.insert_full(term);
        if is_new {
            self.fingerprints.push(self.fingerprint(index));
        }
        View {
            term: TermId(index),
            layout,
        }
    }

    fn fingerprint(&self, index: usize) -> f64 {
        let of = |view: &View| self.fingerprints[view.term.0];
        match &self.terms[index] {
            &Term::Number(bits) if f64::from_bits(bits).is_finite() => f64::from_bits(bits),
            Term::Add(_, [a, b]) => of(a) + of(b),
            Term::Mul(_, [a, b]) => of(a) * of(b),
            // A power, so that a sum of sums agrees with one sum, and a mean is not the value itself.
            Term::Sum(_, view, count) => of(view) * (magnitude(*count) as f64).powf(0.37),
            _ => {
                let hash = FxBuildHasher.hash_one(FxBuildHasher.hash_one(index));
                0.5 + (hash % (1 << 40)) as f64 / (1u64 << 40) as f64
            }
        }
    }

    pub(super) fn look_alike(&self, a: &View, b: &View) -> bool {
        let [a, b] = [a, b].map(|view| self.fingerprints[view.term.0]);
        (a - b).abs() <= NEAR * a.abs()
    }

    pub(super) fn number(&mut self, value: f64, length: Dim) -> View {
        self.view(Term::Number(value.to_bits()), Layout::repeat(length))
    }

    pub(super) fn size(&mut self, size: Dim, length: Dim) -> View {
        match size
            .as_int()
            .filter(|size| (*size as f64).abs() < EXACT * EXACT / 1024.0)
        {
            Some(size) => self.number(size as f64, length),
            None => self.view(Term::Size(size), Layout::repeat(length)),
        }
    }

    /// Infinities and NaNs follow no laws, so they do not count.
    pub(super) fn as_number(&self, view: &View) -> Option<f64> {
        match *self.get(view.term) {
            Term::Number(bits) => Some(f64::from_bits(bits)).filter(|value| value.is_finite()),
            _ => None,
        }
    }

    /// The elements of `view` that `layout` picks.
    pub(super) fn look(&mut self, view: &View, layout: &Layout) -> View {
        let Some(both) = layout.through(&view.layout) else {
            return self.view(Term::Copy(view.clone()), layout.clone());
        };
        match self.get(view.term) {
            Term::Put([_, source], at) if *at == both => source.clone(),
            _ => self
                .within_piece(view.term, &both, super::pieces::DEPTH)
                .unwrap_or(View {
                    term: view.term,
                    layout: both,
                }),
        }
    }

    fn copied(&mut self, view: &View) -> View {
        let identity = Layout::identity(view.layout.len());
        match view.layout.modes.len() {
            0 | 1 => view.clone(),
            _ => self.view(Term::Copy(view.clone()), identity),
        }
    }

    /// Applies a pointwise term. Its loops are put in one order, so that a transposed or broadcast use is a view of it.
    pub(super) fn pointwise(
        &mut self,
        mut operands: Vec<View>,
        make: impl FnOnce(Vec<View>) -> Term,
    ) -> View {
        let nests =
            |views: &[View]| aligned(views.iter().map(|view| view.layout.modes.clone()).collect());
        let axes = nests(&operands).or_else(|| {
            operands = operands.iter().map(|view| self.copied(view)).collect();
            nests(&operands)
        });
        let Some(axes) = axes else {
            let length = operands[0].layout.len();
            return self.view(make(operands), Layout::identity(length));
        };
        let (sorted, layout) = oriented(&axes);
        for (nest, view) in operands.iter_mut().enumerate() {
            let modes = sorted.iter().map(|axis| axis.of(nest));
            view.layout = Layout::new(modes, view.layout.offset);
        }
        self.view(make(operands), layout)
    }

    /// Like [`Terms::pointwise`], where the order of the two operands does not matter.
    pub(super) fn commuting(
        &mut self,
        mut operands: [View; 2],
        make: impl FnOnce([View; 2]) -> Term,
    ) -> View {
        operands.sort_by_key(View::order);
        self.pointwise(operands.into(), |views| {
            let mut pair = [views[0].clone(), views[1].clone()];
            pair.sort_by_key(View::order);
            make(pair)
        })
    }

    fn folded(&mut self, ring: Ring, value: Option<f64>, like: &View) -> Option<View> {
        let most = if ring == Ring::Real { f64::MAX } else { EXACT };
        let value = value.filter(|value| value.abs() < most)?;
        Some(self.number(value, like.layout.len()))
    }

    pub(super) fn add(&mut self, ring: Ring, a: View, b: View) -> View {
        match (self.as_number(&a), self.as_number(&b)) {
            (Some(0.0), _) => b,
            (_, Some(0.0)) => a,
            (x, y) => (self.folded(ring, x.zip(y).map(|(x, y)| x + y), &a))
                .unwrap_or_else(|| self.commuting([a, b], |pair| Term::Add(ring, pair))),
        }
    }

    pub(super) fn mul(&mut self, ring: Ring, a: View, b: View) -> View {
        match (self.as_number(&a), self.as_number(&b)) {
            (Some(1.0), _) => b,
            (_, Some(1.0)) => a,
            (x, y) => (self.folded(ring, x.zip(y).map(|(x, y)| x * y), &a))
                .unwrap_or_else(|| self.commuting([a, b], |pair| Term::Mul(ring, pair))),
        }
    }

    pub(super) fn scaled(&mut self, ring: Ring, view: View, factor: f64) -> View {
        let factor = self.number(factor, view.layout.len());
        self.mul(ring, view, factor)
    }

    /// The two operands of a real product, as `view` sees them.
    pub(super) fn factors(&mut self, view: &View) -> Option<[View; 2]> {
        let Term::Mul(Ring::Real, pair) = self.get(view.term) else {
            return None;
        };
        Some(pair.clone().map(|factor| self.look(&factor, &view.layout)))
    }

    /// Reduces each run of `count` elements. The loops on both sides of that border are put in one order.
    pub(super) fn reduced(
        &mut self,
        view: View,
        count: Dim,
        length: Dim,
        make: impl FnOnce(View) -> Term,
    ) -> View {
        let Some((outer, mut inner)) = view.layout.split(count) else {
            return self.view(make(view), Layout::identity(length));
        };
        let axis = |mode: &Mode| Axis {
            size: mode.size,
            strides: [mode.stride][..].into(),
        };
        let axes = Vec::from_iter(outer.iter().map(axis));
        let (sorted, layout) = oriented(&axes);
        inner.sort_by_key(|mode| axis(mode).order());
        let modes = sorted.iter().map(|axis| axis.of(0)).chain(inner);
        let operand = View {
            term: view.term,
            layout: Layout::new(modes, view.layout.offset),
        };
        self.view(make(operand), layout)
    }

    /// Pieces that are neighbouring slices of one term are that term again.
    pub(super) fn concatenated(&mut self, rounds: Dim, pieces: Vec<View>, length: Dim) -> View {
        match rejoined(rounds, &pieces) {
            Some(whole) => whole,
            None => self.view(Term::Concat(rounds, pieces), Layout::identity(length)),
        }
    }

    pub(super) fn put(&mut self, base: View, source: View, at: Layout) -> View {
        let length = base.layout.len();
        if let Some(back) = at.inverse(length) {
            return self.look(&source, &back);
        }
        let before = self.look(&base, &at);
        if before == source {
            return base;
        }
        // A write through a view of a view is one write.
        if let Term::Put([within, part], place) = self.get(source.term)
            && *within == before
            && source.layout == Layout::identity(at.len())
            && let Some(direct) = place.through(&at)
        {
            return self.put(base, part.clone(), direct);
        }
        self.view(Term::Put([base, source], at), Layout::identity(length))
    }

    /// An earlier view that is the same polynomial, if there is one, so that whatever reads either is one term too.
    pub(super) fn settle(&mut self, view: View) -> View {
        /// How many earlier views with its fingerprint a new one is held against.
        const CANDIDATES: usize = 6;
        if self.registered.contains(&view.term) {
            return view;
        }
        if let Some(earlier) = self.settled.get(&view) {
            return earlier.clone();
        }
        let (size, length) = (self.fingerprints[view.term.0].abs(), view.layout.len());
        if self.ring_of(view.term).is_some() && size.is_finite() {
            let near = (size * (1.0 - NEAR)).to_bits()..=(size * (1.0 + NEAR)).to_bits();
            let alike = self
                .known
                .range(near)
                .flat_map(|(_, views)| views.iter().rev());
            let alike = alike
                .take(8 * CANDIDATES)
                .filter(|other| other.layout.len() == length);
            let mut candidates = Vec::from_iter(alike.take(CANDIDATES).cloned());
            if size < NEAR * NEAR {
                candidates.push(self.number(0.0, length));
            }
            if let Some(earlier) = candidates
                .into_iter()
                .find(|other| self.equal(&view, other, 10))
            {
                self.settled.insert(view, earlier.clone());
                return earlier;
            }
        }
        self.registered.insert(view.term);
        self.known
            .entry(size.to_bits())
            .or_default()
            .push(view.clone());
        view
    }

    /// `Some` for a sum or a product, which can be multiplied out.
    pub(super) fn ring_of(&self, term: TermId) -> Option<Ring> {
        match *self.get(term) {
            Term::Add(ring, _) | Term::Mul(ring, _) | Term::Sum(ring, ..) => Some(ring),
            _ => None,
        }
    }
}

impl View {
    pub(super) fn order(&self) -> impl Ord + use<> {
        (self.term, self.layout.order())
    }
}

/// The axes along which something changes, in their one order, and how the given order reads that.
fn oriented(axes: &[Axis]) -> (Vec<&Axis>, Layout) {
    let mut order = Vec::from_iter((0..axes.len()).filter(|&axis| !axes[axis].is_idle()));
    order.sort_by_cached_key(|&axis| axes[axis].order());
    let mut modes: Modes = axes
        .iter()
        .map(|axis| Mode::new(axis.size, Dim::ZERO))
        .collect();
    let strides = row_major(order.iter().map(|&axis| axes[axis].size));
    (order.iter().zip(strides)).for_each(|(&axis, stride)| modes[axis].stride = stride);
    let sorted = order.into_iter().map(|axis| &axes[axis]).collect();
    (sorted, Layout::new(modes, Dim::ZERO))
}

/// One view that reads what the pieces read in turn, if their runs only differ in where they start and end.
fn rejoined(rounds: Dim, pieces: &[View]) -> Option<View> {
    let (first, rest) = pieces.split_first()?;
    if rest.is_empty() {
        return Some(first.clone());
    }
    if rest.iter().all(|piece| piece == first) {
        let (outer, run) = first.layout.split(first.layout.len().exact_div(rounds)?)?;
        let again = Mode::new((pieces.len() as i64).into(), Dim::ZERO);
        let layout = Layout::new(
            outer.into_iter().chain([again]).chain(run),
            first.layout.offset,
        )
        .known()?;
        return Some(View {
            term: first.term,
            layout,
        });
    }
    let parts = |piece: &View| {
        let (outer, mut run) = piece.layout.split(piece.layout.len().exact_div(rounds)?)?;
        let along = (!run.is_empty()).then(|| run.remove(0))?;
        Some((outer, along, run))
    };
    let (outer, mut along, inner) = parts(first)?;
    for piece in rest {
        let (own_outer, own, own_inner) = parts(piece)?;
        let follows = piece.layout.offset == first.layout.offset + along.size * along.stride;
        let is_alike = (piece.term, own.stride) == (first.term, along.stride);
        (follows && is_alike && own_outer == outer && own_inner == inner).then_some(())?;
        along.size = along.size + own.size;
    }
    let modes = outer.into_iter().chain([along]).chain(inner);
    Some(View {
        term: first.term,
        layout: Layout::new(modes, first.layout.offset).known()?,
    })
}
