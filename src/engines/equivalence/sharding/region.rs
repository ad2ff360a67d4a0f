//! Which elements of a whole tensor a rank holds, dimension by dimension.

use std::ops::Range;

/// `len` of `extent` indices, from `start` on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Span {
    pub(super) extent: i64,
    pub(super) start: i64,
    pub(super) len: i64,
}

/// One digit of an index: a span of each of its segments. Only a fused dimension has several.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Digit(pub(super) Vec<Span>);

/// A dimension. Its index has several digits once a view has merged a sharded dimension into an outer one.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Axis {
    /// From the outermost on. Only the first is whole.
    pub(super) digits: Vec<Digit>,
    /// If there are no digits: how often the one element is repeated. Such an axis fits any other of its length.
    pub(super) repeats: i64,
}

/// How many ways to read a reshape are weighed.
const READINGS: usize = 32;

impl Span {
    pub(super) fn whole(extent: i64) -> Span {
        Span {
            extent,
            start: 0,
            len: extent,
        }
    }

    pub(super) fn range(self) -> Range<i64> {
        self.start..self.start + self.len
    }

    pub(super) fn is_whole(self) -> bool {
        self.len == self.extent
    }

    fn times(self, factor: i64) -> Span {
        Span {
            extent: self.extent * factor,
            start: self.start * factor,
            len: self.len * factor,
        }
    }

    pub(super) fn over(self, factor: i64) -> Option<Span> {
        let own = Span {
            extent: self.extent / factor,
            start: self.start / factor,
            len: self.len / factor,
        };
        (own.times(factor) == self).then_some(own)
    }
}

impl From<Span> for Digit {
    fn from(span: Span) -> Digit {
        Digit(vec![span])
    }
}

impl Digit {
    pub(super) fn whole(extent: i64) -> Digit {
        Span::whole(extent).into()
    }

    pub(super) fn extent(&self) -> i64 {
        self.0.iter().map(|span| span.extent).sum()
    }

    pub(super) fn len(&self) -> i64 {
        self.0.iter().map(|span| span.len).sum()
    }

    pub(super) fn is_whole(&self) -> bool {
        self.0.iter().all(|span| span.is_whole())
    }

    fn over(&self, factor: i64) -> Option<Digit> {
        self.0
            .iter()
            .map(|span| span.over(factor))
            .collect::<Option<_>>()
            .map(Digit)
    }
}

impl Axis {
    pub(super) fn new(digits: impl IntoIterator<Item = Digit>) -> Axis {
        let mut merged = Vec::<Digit>::new();
        let mut push = |digit: Digit| match merged.last_mut() {
            _ if !digit.is_whole() => merged.push(digit),
            _ if digit.extent() == 1 => {}
            Some(outer) => outer
                .0
                .iter_mut()
                .for_each(|span| *span = span.times(digit.extent())),
            None => merged.push(Digit::whole(digit.extent())),
        };
        for digit in digits {
            match digit.0[..] {
                [first, _, ..] if digit.0.iter().all(|&span| span == first) => {
                    push(Digit::whole(digit.0.len() as i64));
                    push(first.into());
                }
                _ => push(digit),
            }
        }
        Axis {
            digits: merged,
            repeats: 1,
        }
    }

    pub(super) fn of(span: Span) -> Axis {
        Axis::new([span.into()])
    }

    pub(super) fn whole(extent: i64) -> Axis {
        Axis::of(Span::whole(extent))
    }

    pub(super) fn repeated(repeats: i64) -> Axis {
        Axis {
            digits: Vec::new(),
            repeats,
        }
    }

    /// Its size in the whole tensor.
    pub(super) fn extent(&self) -> i64 {
        self.digits.iter().map(Digit::extent).product()
    }

    /// Its size on the rank.
    pub(super) fn len(&self) -> i64 {
        self.digits.iter().map(Digit::len).product::<i64>() * self.repeats
    }

    /// Whether the rank holds all that there is.
    pub(super) fn is_whole(&self) -> bool {
        self.digits.iter().all(Digit::is_whole)
    }

    pub(super) fn is_free(&self) -> bool {
        self.digits.is_empty()
    }

    /// The one run of indices that it holds, if it is one.
    pub(super) fn span(&self) -> Option<Span> {
        let mut outer = Span::whole(1);
        for digit in &self.digits {
            let (&[inner], 1) = (&digit.0[..], outer.len) else {
                return None;
            };
            let extent = outer.extent * inner.extent;
            outer = Span {
                extent,
                start: outer.start * inner.extent + inner.start,
                len: inner.len,
            };
        }
        (self.repeats == 1).then_some(outer)
    }

    /// Whether both hold the same indices of the same extent.
    pub(super) fn is_like(&self, other: &Axis) -> bool {
        self == other || (self.span().is_some() && self.span() == other.span())
    }

    /// With each index standing for `factor` neighbours.
    pub(super) fn times(&self, factor: i64) -> Axis {
        Axis::new(self.digits.iter().cloned().chain([Digit::whole(factor)]))
    }
}

pub(super) fn gcd(mut a: i64, mut b: i64) -> i64 {
    while b != 0 {
        (a, b) = (b, a % b);
    }
    a
}

pub(super) fn extents(axes: &[Axis]) -> Vec<i64> {
    axes.iter().map(Axis::extent).collect()
}

/// All the axes as one. None may repeat.
pub(super) fn flat(axes: &[Axis]) -> Axis {
    Axis::new(axes.iter().flat_map(|axis| axis.digits.iter().cloned()))
}

/// The ways in which the same elements form a tensor of the local `shape`, the plainest first.
///
/// There are several where a rank has one index of a digit, since a dimension of size 1 may or may not be that digit.
pub(super) fn reshapes(axes: &[Axis], shape: &[i64]) -> Vec<Vec<Axis>> {
    let mut all = Vec::new();
    let mut steps = 16 * READINGS * shape.len().max(1);
    fill(flat(axes).digits, shape, &[], &mut all, &mut steps);
    all
}

fn fill(
    mut digits: Vec<Digit>,
    shape: &[i64],
    inner: &[Axis],
    all: &mut Vec<Vec<Axis>>,
    steps: &mut usize,
) -> Option<()> {
    *steps = steps.checked_sub(1).filter(|_| all.len() < READINGS)?;
    let Some((&(mut wanted), outer)) = shape.split_last() else {
        return digits.is_empty().then(|| all.push(inner.to_vec()));
    };
    let mut own = Vec::new();
    while wanted > 1 {
        let digit = digits.pop()?;
        if wanted % digit.len() == 0 {
            wanted /= digit.len();
            own.insert(0, digit);
        } else {
            digits.push(digit.over(wanted)?);
            own.insert(0, Digit::whole(std::mem::replace(&mut wanted, 1)));
        }
    }
    let mut go_on = |digits: Vec<Digit>, own: &[Digit]| {
        let inner = [&[Axis::new(own.iter().cloned())], inner].concat();
        fill(digits, outer, &inner, all, steps)
    };
    let pending = digits
        .iter()
        .rev()
        .take_while(|digit| digit.len() == 1)
        .count();
    // A digit of one index goes to a dimension of size 1 if there is one.
    let mut counts = Vec::from_iter(0..=pending);
    counts.rotate_left(usize::from(own.is_empty()).min(pending));
    for taken in counts {
        let (rest, single) = digits.split_at(digits.len() - taken);
        go_on(rest.to_vec(), &[single, &own].concat());
    }
    let (first, len) = own.first().map(|digit| (digit, digit.len()))?;
    digits.push(first.over(len).filter(|it| len > 1 && !it.is_whole())?);
    own[0] = Digit::whole(len);
    go_on(digits, &own)
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};

    use super::*;

    /// The places in the whole tensor of the rank's elements, in order.
    fn places(axes: &[Axis]) -> Vec<i64> {
        let digits = axes.iter().flat_map(|axis| &axis.digits);
        digits.fold(vec![0], |outer, digit| {
            let (mut own, mut before) = (Vec::new(), 0);
            for span in &digit.0 {
                own.extend(span.range().map(|index| before + index));
                before += span.extent;
            }
            outer
                .iter()
                .flat_map(|outer| own.iter().map(move |own| outer * before + own))
                .collect()
        })
    }

    #[test]
    fn every_reading_of_a_reshape_holds_the_same_elements() {
        let (mut random, mut readings) = (rand_chacha::ChaCha8Rng::seed_from_u64(1), 0);
        for _ in 0..3000 {
            let mut span = || {
                let (len, parts) = (random.random_range(1..5), random.random_range(1..4));
                Span {
                    extent: len * parts,
                    start: random.random_range(0..=len * (parts - 1)),
                    len,
                }
            };
            let digits = [span().into(), Digit(vec![span(), span()]), span().into()];
            let axes = digits.map(|digit| Axis::new([digit]));
            let (mut rest, mut shape) = (axes.iter().map(Axis::len).product::<i64>(), Vec::new());
            for _ in 0..3 {
                let size = Some(random.random_range(1..5))
                    .filter(|size| rest % size == 0)
                    .unwrap_or(1);
                rest /= *shape.push_mut(size);
            }
            shape.insert(0, rest);
            for reading in reshapes(&axes, &shape) {
                assert_eq!(Vec::from_iter(reading.iter().map(Axis::len)), shape);
                assert_eq!(flat(&reading).extent(), flat(&axes).extent());
                assert_eq!(places(&reading), places(&axes), "{axes:?} as {reading:?}");
                readings += 1;
            }
        }
        assert!(readings > 1000, "{readings}");
    }
}
