//! Einstein summation, two operands at a time.

use crate::engines::eval::kernels::prelude::*;

kernels! {
    "einsum" => einsum,
}

/// An array with a label for each axis: a letter's code, or a place in the ellipsis, counted from its end.
struct Term(Array, Vec<u32>);

const ELLIPSIS: u32 = 1000;

fn labels(subscripts: &str, hidden: usize) -> Vec<u32> {
    let (before, after) = subscripts.split_once("...").unwrap_or((subscripts, ""));
    let hidden = if subscripts.contains("...") {
        hidden as u32
    } else {
        0
    };
    before
        .chars()
        .map(u32::from)
        .chain((0..hidden).rev().map(|place| ELLIPSIS + place))
        .chain(after.chars().map(u32::from))
        .collect()
}

impl Term {
    /// With these axes, in this order. A repeated label is a diagonal, a missing one has size 1, and the others are summed.
    fn arranged(&self, wanted: &[u32]) -> Array {
        let mut all = wanted.to_vec();
        self.1
            .iter()
            .for_each(|label| all.extend((!all.contains(label)).then_some(*label)));
        let axes = |label: u32| (0..self.1.len()).filter(move |&axis| self.1[axis] == label);
        let shape = Vec::from_iter(
            all.iter()
                .map(|&label| axes(label).next().map_or(1, |axis| self.0.shape[axis])),
        );
        let strides = Vec::from_iter(
            all.iter()
                .map(|&label| axes(label).map(|axis| self.0.strides[axis]).sum()),
        );
        let view = self.0.view(&shape, &strides, self.0.offset);
        if all.len() == wanted.len() {
            view
        } else {
            view.sum(&view.axes()[wanted.len()..])
                .reshape(&shape[..wanted.len()])
        }
    }

    /// `needed` are the labels that the result or a later operand has.
    fn times(&self, other: &Term, needed: &[u32]) -> Term {
        let mut all = [&self.1[..], &other.1].concat();
        all.sort_unstable();
        all.dedup();
        let class = |wanted: [bool; 3]| {
            Vec::from_iter(all.iter().copied().filter(|label| {
                [&self.1, &other.1, needed].map(|list| list.contains(label)) == wanted
            }))
        };
        let [batch, rows, inner, columns] = [
            [true; 3],
            [true, false, true],
            [true, true, false],
            [false, true, true],
        ]
        .map(class);
        let order = [&batch[..], &rows, &inner, &columns].concat();
        let (a, b) = (self.arranged(&order), other.arranged(&order));
        let sizes = crate::engines::eval::array::broadcast([&a.shape, &b.shape]);
        let [first, second, third] = [
            batch.len(),
            batch.len() + rows.len(),
            order.len() - columns.len(),
        ];
        let matrices = |x: Array, own: std::ops::Range<usize>, middle: usize| {
            let mut shape = x.shape.clone();
            (0..first)
                .chain(own)
                .for_each(|axis| shape[axis] = sizes[axis]);
            x.expand(&shape).around(first..middle)
        };
        let product =
            matrices(a, first..third, second).matmul(&matrices(b, second..order.len(), third));
        Term(
            product.reshape(&[&sizes[..second], &sizes[third..]].concat()),
            [batch, rows, columns].concat(),
        )
    }
}

fn einsum(call: &Call<'_>) -> Array {
    let equation = call.text("equation").replace(' ', "");
    let (inputs, output) = equation
        .split_once("->")
        .map_or((&*equation, None), |(inputs, output)| {
            (inputs, Some(output))
        });
    let term = |(subscripts, x): (&str, Array)| {
        let labels = labels(subscripts, (x.rank() + 3).saturating_sub(subscripts.len()));
        Term(x.to(call.dtype()).wide(), labels)
    };
    let mut terms = Vec::from_iter(inputs.split(',').zip(call.tensors("tensors")).map(term));
    let hidden = terms
        .iter()
        .map(|term| term.1.iter().filter(|&&label| label >= ELLIPSIS).count())
        .max()
        .unwrap_or(0);
    let once = ('A'..='z').filter(|&letter| inputs.matches(letter).count() == 1);
    let output = labels(
        &output.map_or_else(|| "...".chars().chain(once).collect(), String::from),
        hidden,
    );
    while terms.len() > 1 {
        let [first, second] = smallest_product(&terms, &output);
        terms[first] =
            terms[first].times(&terms[second], &needed(&terms, [first, second], &output));
        terms.remove(second);
    }
    terms[0].arranged(&output)
}

/// The labels that the product of two terms must keep.
fn needed(terms: &[Term], pair: [usize; 2], output: &[u32]) -> Vec<u32> {
    let others = terms
        .iter()
        .enumerate()
        .filter(|(index, _)| !pair.contains(index));
    others
        .flat_map(|(_, term)| &term.1)
        .chain(output)
        .copied()
        .collect()
}

/// The two terms whose product has the fewest elements. Among equals, they are the first.
fn smallest_product(terms: &[Term], output: &[u32]) -> [usize; 2] {
    /// Only so many terms are looked at, so that a long equation takes little time to plan.
    const CANDIDATES: usize = 8;
    let elements = |&pair: &[usize; 2]| {
        let (needed, mut sizes) = (
            needed(terms, pair, output),
            std::collections::BTreeMap::new(),
        );
        for (label, &size) in pair
            .iter()
            .flat_map(|&index| terms[index].1.iter().zip(&terms[index].0.shape))
        {
            sizes
                .entry(label)
                .and_modify(|known| *known = size.max(*known))
                .or_insert(size);
        }
        sizes
            .into_iter()
            .filter(|(label, _)| needed.contains(label))
            .fold(1usize, |all, axis| all.saturating_mul(axis.1))
    };
    let pairs = (1..terms.len().min(CANDIDATES))
        .flat_map(|second| (0..second).map(move |first| [first, second]));
    pairs.min_by_key(elements).unwrap_or([0, 1])
}
