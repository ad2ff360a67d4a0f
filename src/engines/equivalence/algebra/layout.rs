//! Where each element of a flat vector lies in another. Every chain of views has this one normal form.
//!
//! A tensor counts as the vector of its elements in row-major order, so a reshape is no view at all.

use std::cmp::Reverse;

use smallvec::SmallVec;

use crate::ir::sym::Dim;

/// One loop of a nest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Mode {
    pub(crate) size: Dim,
    pub(crate) stride: Dim,
}

pub(super) type Modes = SmallVec<[Mode; 4]>;

/// Loops from the outermost on. None has size 1, and no two neighbours could be one.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Layout {
    pub(super) modes: Modes,
    pub(super) offset: Dim,
}

/// A loop that several layouts share, with the stride of each.
#[derive(Clone)]
pub(super) struct Axis {
    pub(super) size: Dim,
    pub(super) strides: SmallVec<[Dim; 4]>,
}

/// A number that orders sizes. Only which normal form is chosen depends on it.
pub(super) fn magnitude(size: Dim) -> i64 {
    let example = || size.substitute(&|_| Some(1009.into())).as_int();
    size.as_int().or_else(example).unwrap_or(i64::MAX)
}

impl Mode {
    pub(super) fn new(size: Dim, stride: Dim) -> Mode {
        Mode { size, stride }
    }
}

impl Layout {
    pub(crate) fn new(modes: impl IntoIterator<Item = Mode>, offset: Dim) -> Layout {
        let mut merged = Modes::new();
        for mode in modes.into_iter().filter(|mode| !mode.size.is(1)) {
            match merged.last_mut() {
                Some(outer) if outer.stride == mode.size * mode.stride => {
                    *outer = Mode::new(outer.size * mode.size, mode.stride);
                }
                _ => merged.push(mode),
            }
        }
        Layout {
            modes: merged,
            offset,
        }
    }

    pub(crate) fn strided(shape: &[Dim], strides: &[Dim], offset: Dim) -> Layout {
        let modes = shape.iter().zip(strides);
        Layout::new(modes.map(|(&size, &step)| Mode::new(size, step)), offset)
    }

    pub(crate) fn identity(length: Dim) -> Layout {
        Layout::new([Mode::new(length, Dim::ONE)], Dim::ZERO)
    }

    /// The first element, over and over.
    pub(super) fn repeat(length: Dim) -> Layout {
        Layout::new([Mode::new(length, Dim::ZERO)], Dim::ZERO)
    }

    pub(super) fn len(&self) -> Dim {
        self.modes.iter().map(|mode| mode.size).product()
    }

    /// Two unknown sizes compare as equal, so no layout that is kept may hold one.
    pub(super) fn known(self) -> Option<Layout> {
        let is_known = |mode: &Mode| mode.size.is_known() && mode.stride.is_known();
        (self.offset.is_known() && self.modes.iter().all(is_known)).then_some(self)
    }

    pub(crate) fn may_overlap(&self) -> bool {
        let mut modes = self.modes.clone();
        modes.sort_by_key(|mode| magnitude(mode.stride));
        let mut reach = Dim::ZERO;
        modes.iter().any(|mode| {
            let is_clear = mode.stride.greater_than(reach).is_yes();
            reach = reach + (mode.size - 1) * mode.stride;
            !is_clear
        })
    }

    /// This layout of a vector that `inner` lays out in turn. `None` if no nest of loops says that.
    pub(super) fn through(&self, inner: &Layout) -> Option<Layout> {
        let digits = &inner.modes[..];
        if digits.len() <= 1 {
            let step = digits.first().map_or(Dim::ZERO, |mode| mode.stride);
            let scaled = |mode: &Mode| Mode::new(mode.size, mode.stride * step);
            let offset = inner.offset + self.offset * step;
            return Layout::new(self.modes.iter().map(scaled), offset).known();
        }
        // The inner loops are the digits of an index, and no sum may carry from one into the next.
        let places = row_major(digits.iter().map(|mode| mode.size));
        let mut highest = SmallVec::<[Dim; 4]>::new();
        let (mut rest, mut offset) = (self.offset, inner.offset);
        for (digit, &place) in digits.iter().zip(&places) {
            let value = if rest.is(0) {
                rest
            } else {
                rest.floor_div(place)
            };
            (rest, offset) = (rest - value * place, offset + value * digit.stride);
            highest.push(value);
        }
        let mut modes = Modes::new();
        for mode in &self.modes {
            if mode.stride.is(0) {
                modes.push(*mode);
                continue;
            }
            let (mut digit, mut step) = (places.iter().enumerate())
                .find_map(|(digit, &place)| Some((digit, mode.stride.exact_div(place)?)))?;
            let (first, mut size) = (modes.len(), mode.size);
            while digit > 0 && !((size - 1) * step).less_than(digits[digit].size).is_yes() {
                let fitting = digits[digit].size.exact_div(step)?;
                modes.insert(first, Mode::new(fitting, step * digits[digit].stride));
                highest[digit] = highest[digit] + (fitting - 1) * step;
                (size, step, digit) = (size.exact_div(fitting)?, Dim::ONE, digit - 1);
            }
            modes.insert(first, Mode::new(size, step * digits[digit].stride));
            highest[digit] = highest[digit] + (size - 1) * step;
        }
        let mut bounds = highest.iter().zip(digits).skip(1);
        bounds
            .all(|(value, digit)| value.less_than(digit.size).is_yes())
            .then(|| Layout::new(modes, offset).known())?
    }

    /// The outer loops, and those over the last `count` elements.
    pub(super) fn split(&self, count: Dim) -> Option<(Modes, Modes)> {
        let (mut outer, mut inner, mut count) = (self.modes.clone(), Modes::new(), count);
        while !count.is(1) {
            let mode = outer.pop()?;
            if let Some(rest) = count.exact_div(mode.size) {
                inner.insert(0, mode);
                count = rest;
            } else {
                outer.push(Mode::new(mode.size.exact_div(count)?, mode.stride * count));
                inner.insert(0, Mode::new(count, mode.stride));
                break;
            }
        }
        Some((outer, inner))
    }

    /// The way back, if this only permutes a vector of that length.
    pub(super) fn inverse(&self, length: Dim) -> Option<Layout> {
        let places = row_major(self.modes.iter().map(|mode| mode.size));
        let mut modes = Vec::from_iter(self.modes.iter().zip(places));
        modes.sort_by_key(|(mode, _)| Reverse(magnitude(mode.stride)));
        let sorted = Layout::new(modes.iter().map(|(mode, _)| **mode), self.offset);
        let back = modes
            .iter()
            .map(|(mode, place)| Mode::new(mode.size, *place));
        (sorted == Layout::identity(length)).then(|| Layout::new(back, Dim::ZERO))
    }

    pub(super) fn order(&self) -> impl Ord + use<> {
        let mode = |mode: &Mode| (magnitude(mode.stride), magnitude(mode.size));
        let modes: SmallVec<[_; 4]> = self.modes.iter().map(mode).collect();
        (magnitude(self.offset), modes)
    }
}

/// The strides of a contiguous tensor.
pub(crate) fn row_major(sizes: impl DoubleEndedIterator<Item = Dim>) -> SmallVec<[Dim; 4]> {
    let mut next = Dim::ONE;
    let mut strides: SmallVec<[Dim; 4]> = sizes
        .rev()
        .map(|size| {
            let stride = next;
            next = next * size;
            stride
        })
        .collect();
    strides.reverse();
    strides
}

/// The coarsest loops in which several nests over one length can all be written.
pub(super) fn aligned(mut nests: Vec<Modes>) -> Option<Vec<Axis>> {
    let mut axes = Vec::new();
    while nests.iter().any(|nest| !nest.is_empty()) {
        let innermost = nests.iter().filter_map(|nest| Some(nest.last()?.size));
        let size = innermost.min_by_key(|&size| magnitude(size))?;
        let mut strides = SmallVec::new();
        for nest in &mut nests {
            let mode = nest.pop()?;
            strides.push(mode.stride);
            if mode.size != size {
                nest.push(Mode::new(mode.size.exact_div(size)?, mode.stride * size));
            }
        }
        axes.push(Axis { size, strides });
    }
    axes.reverse();
    Some(axes)
}

impl Axis {
    /// Whether nothing changes along it.
    pub(super) fn is_idle(&self) -> bool {
        self.strides.iter().all(|stride| stride.is(0))
    }

    /// The largest strides come first.
    pub(super) fn order(&self) -> impl Ord + use<> {
        let strides: SmallVec<[i64; 4]> = self.strides.iter().copied().map(magnitude).collect();
        Reverse((strides, magnitude(self.size)))
    }

    pub(super) fn of(&self, nest: usize) -> Mode {
        Mode::new(self.size, self.strides[nest])
    }
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};

    use super::*;

    fn places(layout: &Layout) -> Vec<i64> {
        let int = |size: Dim| size.as_int().unwrap();
        layout
            .modes
            .iter()
            .fold(vec![int(layout.offset)], |starts, mode| {
                let along =
                    |start: i64| (0..int(mode.size)).map(move |i| start + i * int(mode.stride));
                starts.into_iter().flat_map(along).collect()
            })
    }

    #[test]
    fn a_composed_layout_reads_what_the_two_read_in_turn() {
        let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(1);
        let mut draw = || {
            let mut number = |most: i64| Dim::from(random.random_range(0..most));
            let modes = [(); 3].map(|()| Mode::new(number(4) + 1, number(4) * number(5)));
            Layout::new(modes, number(3) * number(4))
        };
        let mut composed = 0;
        for _ in 0..20_000 {
            let (outer, inner) = (draw(), draw());
            let read = places(&inner);
            let expected: Option<Vec<i64>> = (places(&outer).into_iter())
                .map(|place| read.get(place as usize).copied())
                .collect();
            if let Some((expected, both)) = expected.zip(outer.through(&inner)) {
                assert_eq!(places(&both), expected, "{outer:?} through {inner:?}");
                composed += usize::from(inner.modes.len() > 1);
            }
        }
        assert!(composed > 300, "{composed}");
    }
}
