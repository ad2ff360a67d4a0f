//! A slice of what was computed on a concatenation is the same computed on one piece. That undoes a horizontal fusion,
//! such as one product for the queries, keys and values.

use super::layout::{Layout, Mode};
use super::terms::{Term, TermId, Terms, View};
use crate::ir::sym::Dim;

/// How many terms may lie between a slice and the concatenation.
pub(super) const DEPTH: usize = 4;

impl Terms {
    /// What `layout` picks of a term, if that lies within one piece of a concatenation that the term is made from.
    pub(super) fn within_piece(
        &mut self,
        term: TermId,
        layout: &Layout,
        depth: usize,
    ) -> Option<View> {
        let deeper = |terms: &mut Terms, operand: &View, layout: &Layout| {
            terms.within_piece(
                operand.term,
                &layout.through(&operand.layout)?,
                depth.checked_sub(1)?,
            )
        };
        match self.get(term) {
            Term::Concat(rounds, pieces) => {
                let (piece, within) = piece_of(*rounds, pieces, layout)?;
                Some(self.look(&piece, &within))
            }
            own @ (Term::Add(ring, pair) | Term::Mul(ring, pair))
                if depth > 0 && is_part(layout, pair[0].layout.len()) =>
            {
                let (ring, pair, is_sum) = (*ring, pair.clone(), matches!(own, Term::Add(..)));
                let [first, second] = pair.each_ref().map(|operand| deeper(self, operand, layout));
                first.as_ref().or(second.as_ref())?;
                let a = first.unwrap_or_else(|| self.look(&pair[0], layout));
                let b = second.unwrap_or_else(|| self.look(&pair[1], layout));
                Some(if is_sum {
                    self.add(ring, a, b)
                } else {
                    self.mul(ring, a, b)
                })
            }
            &Term::Sum(ring, ref operand, count) if depth > 0 => {
                let outer = layout
                    .modes
                    .iter()
                    .map(|it| Mode::new(it.size, it.stride * count));
                let runs = Layout::new(
                    outer.chain([Mode::new(count, Dim::ONE)]),
                    layout.offset * count,
                )
                .known()?;
                let operand = is_part(&runs, operand.layout.len()).then(|| operand.clone())?;
                let terms = deeper(self, &operand, &runs)?;
                Some(self.sum(ring, terms, count, layout.len()))
            }
            Term::Function(name, operands)
                if let [operand] = &operands[..]
                    && is_part(layout, operand.layout.len()) =>
            {
                let (name, operand) = (name.clone(), operand.clone());
                let operand = deeper(self, &operand, layout)?;
                Some(self.function(name, vec![operand]))
            }
            _ => None,
        }
    }
}

/// Whether a layout leaves out some of so many elements.
fn is_part(layout: &Layout, length: Dim) -> bool {
    let moving = layout.modes.iter().filter(|mode| !mode.stride.is(0));
    moving.map(|mode| mode.size).product::<Dim>() != length
}

/// The one piece of a concatenation within which a layout stays, and the layout there.
fn piece_of(rounds: Dim, pieces: &[View], layout: &Layout) -> Option<(View, Layout)> {
    let widths: Option<Vec<Dim>> = (pieces.iter())
        .map(|piece| piece.layout.len().exact_div(rounds))
        .collect();
    let widths = widths?;
    let round: Dim = widths.iter().copied().sum();
    // Each loop either goes from round to round, or stays within one.
    let skipped = layout.offset.floor_div(round);
    let first = layout.offset - skipped * round;
    let within = |mode: &&Mode| mode.stride.exact_div(round).is_none();
    let reach = layout.modes.iter().filter(within);
    let last = first + reach.map(|mode| (mode.size - 1) * mode.stride).sum::<Dim>();
    let mut start = Dim::ZERO;
    for (piece, width) in pieces.iter().zip(widths) {
        if first.at_least(start).is_yes() && last.less_than(start + width).is_yes() {
            let narrowed = |mode: &Mode| match mode.stride.exact_div(round) {
                Some(rounds) => Mode::new(mode.size, rounds * width),
                None => *mode,
            };
            let offset = skipped * width + first - start;
            let layout = Layout::new(layout.modes.iter().map(narrowed), offset);
            return Some((piece.clone(), layout.known()?));
        }
        start = start + width;
    }
    None
}
