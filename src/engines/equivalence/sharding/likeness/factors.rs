//! Sizes as products of factors, which are split until every equation between products holds factor by factor.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Factor(usize);

#[derive(Default)]
struct Entry {
    size: i64,
    /// From the outermost on, once it has been written in terms of others.
    parts: Vec<Factor>,
    stays: bool,
    is_favoured: bool,
}

#[derive(Default)]
pub(super) struct Factors(Vec<Entry>);

/// How many times larger than the others a favoured factor is left.
const FAVOUR: i64 = 8;

impl Factors {
    pub(super) fn add(&mut self, size: i64) -> Factor {
        self.0.push(Entry {
            size,
            ..Entry::default()
        });
        Factor(self.0.len() - 1)
    }

    pub(super) fn size(&self, factor: Factor) -> i64 {
        self.0[factor.0].size
    }

    /// Takes the innermost factor that has no parts off a product.
    fn pop(&self, product: &mut Vec<Factor>) -> Option<Factor> {
        loop {
            let last = product.pop()?;
            let Entry { size, parts, .. } = &self.0[last.0];
            if parts.is_empty() && *size > 1 {
                return Some(last);
            }
            product.extend(parts);
        }
    }

    fn leaves(&self, factor: Factor) -> Vec<Factor> {
        let mut product = vec![factor];
        std::iter::from_fn(|| self.pop(&mut product)).collect()
    }

    pub(super) fn keep(&mut self, factor: Factor) {
        for leaf in self.leaves(factor) {
            self.0[leaf.0].stays = true;
        }
    }

    pub(super) fn keep_where(&mut self, stays: impl Fn(i64) -> bool) {
        for entry in &mut self.0 {
            entry.stays |= entry.parts.is_empty() && stays(entry.size);
        }
    }

    pub(super) fn favour(&mut self, factor: Factor) {
        let largest = self
            .leaves(factor)
            .into_iter()
            .max_by_key(|&it| self.size(it));
        largest.inspect(|it| self.0[it.0].is_favoured = true);
    }

    /// The two products have one value, and keep that.
    pub(super) fn equate(&mut self, ours: &[Factor], theirs: &[Factor]) {
        let mut sides = [ours.to_vec(), theirs.to_vec()];
        while let Some((a, b)) = self.pop(&mut sides[0]).zip(self.pop(&mut sides[1])) {
            // Of two of one size the newer gives way, which keeps the chains short.
            let side = usize::from((self.size(b), b) > (self.size(a), a));
            let (large, small) = ([a, b][side], [b, a][side]);
            if self.size(large) % self.size(small) != 0 {
                self.keep_until_even(&mut sides, [a, b]);
            } else if large != small {
                let rest = self.add(self.size(large) / self.size(small));
                let old = &mut self.0[large.0];
                old.parts = vec![rest, small];
                let (stays, is_favoured) = (old.stays, old.is_favoured);
                if stays {
                    self.keep(large);
                } else if is_favoured {
                    self.favour(large);
                }
                sides[side].push(rest);
            }
        }
    }

    /// Factors of which neither divides the other cannot shrink together.
    fn keep_until_even(&mut self, sides: &mut [Vec<Factor>; 2], firsts: [Factor; 2]) {
        firsts.into_iter().for_each(|it| self.keep(it));
        let mut products = firsts.map(|it| self.size(it));
        while products[0] != products[1] {
            let behind = usize::from(products[1] < products[0]);
            let Some(next) = self.pop(&mut sides[behind]) else {
                return;
            };
            self.keep(next);
            products[behind] = products[behind].saturating_mul(self.size(next));
        }
    }

    pub(super) fn shrunk(&self, factor: Factor, most: i64) -> i64 {
        let own = |leaf: Factor| match &self.0[leaf.0] {
            Entry {
                stays: true, size, ..
            } => *size,
            Entry {
                is_favoured: true,
                size,
                ..
            } => (most * FAVOUR).min(*size),
            Entry { size, .. } => most.min(*size),
        };
        let product: i64 = self.leaves(factor).into_iter().map(own).product();
        product.min(self.size(factor))
    }
}
