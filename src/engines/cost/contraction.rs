//! Products of several operands, or along named dimensions, as the pairs that PyTorch multiplies.

use std::collections::BTreeMap;

use super::magnitude;
use crate::infer::Site;
use crate::ir::sym::Dim;

/// The best order of a chain takes cubic time to find.
const LONGEST_CHAIN: usize = 64;

/// A dimension's letter, and within an ellipsis its distance from the end.
type Label = (char, usize);

pub(super) struct Einsum {
    /// The sizes of each operand, but for those of 1.
    operands: Vec<BTreeMap<Label, Dim>>,
    /// The letters of the result.
    kept: String,
}

/// One operand times the product of those before it.
pub(super) struct Pair {
    /// None are counted for a pair that shares no summed dimension, which is a pointwise `mul`.
    pub(super) multiplications: Dim,
    pub(super) elements: Dim,
}

impl Einsum {
    pub(super) fn of(site: Site<'_>) -> Option<Einsum> {
        let equation = site.text("equation")?.replace(' ', "").replace("...", ".");
        let (inputs, kept) = match equation.split_once("->") {
            Some((inputs, output)) => (inputs, output.into()),
            None => {
                let letters = ('A'..='z').filter(|&letter| equation.matches(letter).count() == 1);
                (&*equation, letters.chain(['.']).collect())
            }
        };
        let labelled = |(term, arg): (&str, _)| {
            let shape = site.value_of(arg).as_tensor()?.shape();
            let hidden = (shape.len() + 1).checked_sub(term.chars().count())?;
            let labels = |letter| {
                (0..if letter == '.' { hidden } else { 1 })
                    .rev()
                    .map(move |place| (letter, place))
            };
            Some(
                term.chars()
                    .flat_map(labels)
                    .zip(shape.iter().copied())
                    .filter(|(_, size)| !size.is(1))
                    .collect(),
            )
        };
        let tensors = site.at(1)?.items().unwrap_or(site.node().args.get(1..)?);
        Some(Einsum {
            operands: inputs
                .split(',')
                .zip(tensors)
                .map(labelled)
                .collect::<Option<_>>()?,
            kept,
        })
    }

    /// From left to right.
    pub(super) fn pairs(&self) -> Vec<Pair> {
        let uses = self
            .operands
            .iter()
            .enumerate()
            .flat_map(|(index, sizes)| sizes.keys().map(move |&own| (own, index)));
        let last_use: BTreeMap<Label, usize> = uses.collect();
        let mut held = self.operands.first().cloned().unwrap_or_default();
        let pair = |(index, next): (usize, &BTreeMap<Label, Dim>)| {
            let is_kept = |label: &Label| self.kept.contains(label.0) || last_use[label] > index;
            let summed = next
                .iter()
                .filter(|(label, _)| held.contains_key(label) && !is_kept(label));
            let summed = summed.map(|(_, &size)| size).reduce(|a, b| a * b);
            held.extend(next);
            held.retain(|label, _| is_kept(label));
            let elements: Dim = held.values().copied().product();
            Pair {
                multiplications: summed.map_or(Dim::ZERO, |summed| summed * elements),
                elements,
            }
        };
        self.operands.iter().enumerate().skip(1).map(pair).collect()
    }
}

fn axes(site: Site<'_>, name: &str, rank: usize) -> Option<Vec<usize>> {
    site.sizes(name)?
        .into_iter()
        .map(|axis| Some(axis.as_int()?.checked_rem_euclid(rank as i64)? as usize))
        .collect()
}

pub(super) fn tensordot(site: Site<'_>) -> Option<Dim> {
    let (left, result) = (site.tensor_at(0)?, site.value().as_tensor()?);
    let summed: Dim = axes(site, "dims_self", left.rank())?
        .into_iter()
        .map(|axis| left.shape[axis])
        .product();
    Some(summed * result.numel())
}

/// Each operand lacks the dimensions that its `expand` lists, of a space that all three share.
pub(super) fn trilinear(site: Site<'_>) -> Option<Dim> {
    let rank = site.tensor_at(0)?.rank() + site.sizes("expand1")?.len();
    let operand = |(index, name): (usize, &str)| {
        let lacking = axes(site, name, rank)?;
        let own = (0..rank)
            .filter(|axis| !lacking.contains(axis))
            .map(|axis| ('*', axis));
        Some(
            own.zip(site.tensor_at(index)?.shape.iter().copied())
                .collect::<BTreeMap<_, _>>(),
        )
    };
    let [Some(mut held), Some(second), Some(third)] =
        [(0, "expand1"), (1, "expand2"), (2, "expand3")].map(operand)
    else {
        return None;
    };
    let summed = axes(site, "sumdim", rank)?;
    held.extend(second);
    let first_pair: Dim = held.values().copied().product();
    held.retain(|label, _| !summed.contains(&label.1));
    held.extend(third);
    Some(first_pair + held.values().copied().product::<Dim>())
}

/// In the order that takes the fewest multiplications. The first and the last operand may be vectors.
pub(super) fn chain(site: Site<'_>) -> Option<Dim> {
    let operands = site
        .at(0)?
        .items()
        .filter(|operands| operands.len() <= LONGEST_CHAIN)?;
    let shapes: Vec<&[Dim]> = operands
        .iter()
        .map(|arg| Some(site.value_of(arg).as_tensor()?.shape()))
        .collect::<Option<_>>()?;
    // Operand i has the sizes i and i + 1.
    let mut sizes = vec![if let &[rows, _] = *shapes.first()? {
        rows
    } else {
        Dim::ONE
    }];
    for (index, shape) in shapes.iter().enumerate() {
        sizes.push(if shape.len() == 1 && index > 0 {
            Dim::ONE
        } else {
            *shape.last()?
        });
    }
    let mut fewest = vec![vec![Dim::ZERO; sizes.len()]; sizes.len()];
    for (start, end) in (2..sizes.len())
        .flat_map(|length| (0..sizes.len() - length).map(move |at| (at, at + length)))
    {
        let cut = |cut: usize| {
            fewest[start][cut] + fewest[cut][end] + sizes[start] * sizes[cut] * sizes[end]
        };
        fewest[start][end] = (start + 1..end)
            .map(cut)
            .min_by_key(|&count| magnitude(count))?;
    }
    Some(fewest[0][shapes.len()])
}
