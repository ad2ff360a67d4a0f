//! Sorting that is compiled once. The standard sort is built anew for each closure, at about 12 KB of machine code.

use std::cmp::Ordering;

pub(crate) trait Arrange<T> {
    /// A stable sort that works out each key once. A hot loop should use the standard one.
    fn arrange_by<K: Ord>(&mut self, key: impl FnMut(&T) -> K);
}

impl<T> Arrange<T> for [T] {
    fn arrange_by<K: Ord>(&mut self, key: impl FnMut(&T) -> K) {
        let keys = Vec::from_iter(self.iter().map(key));
        arrange(keys.len(), &|a, b| keys[a].cmp(&keys[b]), &mut |a, b| {
            self.swap(a, b)
        });
    }
}

#[inline(never)]
fn arrange(
    count: usize,
    compare: &dyn Fn(usize, usize) -> Ordering,
    swap: &mut dyn FnMut(usize, usize),
) {
    let mut sources = Vec::from_iter(0..count);
    sources.sort_by(|&a, &b| compare(a, b));
    for start in 0..count {
        // Follows one cycle of the permutation. A place that is done names itself as its source.
        let mut place = start;
        while sources[place] != start {
            let source = std::mem::replace(&mut sources[place], place);
            swap(place, source);
            place = source;
        }
        sources[place] = place;
    }
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};

    use super::*;

    #[test]
    fn the_order_is_that_of_the_standard_stable_sort() {
        let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(0);
        for length in 0..200 {
            let mut ours =
                Vec::from_iter((0..length).map(|place| (random.random_range(0..20), place)));
            let mut theirs = ours.clone();
            ours.arrange_by(|item| item.0);
            theirs.sort_by_key(|item| item.0);
            assert_eq!(ours, theirs);
        }
    }
}
