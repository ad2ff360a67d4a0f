//! Pairs the frames of two runs, or the compilations of two frames, by how much they have in common.

use std::hash::Hash;

use crate::base::arrange::Arrange;
use crate::features::diff::outline::digest;
use crate::ir::{Graph, Target};

const WORDS: usize = 32;

/// How far from its own place in the other list an item's counterpart is looked for.
const REACH: usize = 256;

/// What some graphs hold, as a set of hashes: the model's lines, the operators, and the types of inputs.
#[derive(Clone, Copy, Default)]
pub(crate) struct Sketch([u64; WORDS]);

impl Sketch {
    pub(crate) fn of(graph: &Graph) -> Sketch {
        let (mut sketch, mut comment) = (Sketch::default(), None);
        for (_, node) in graph.nodes() {
            match &node.target {
                Target::Input => sketch.note(node.claim().to_string()),
                target if target.is_call() => sketch.note(target),
                _ => {}
            }
            // Line numbers move with every edit above them, and the text of a line does not.
            if std::mem::replace(&mut comment, node.comment.as_ref()) != comment
                && let Some(origin) = node.origin()
            {
                sketch.note((origin.function, origin.code));
            }
        }
        sketch
    }

    fn note(&mut self, feature: impl Hash) {
        let bit = digest(feature) as usize % (WORDS * 64);
        self.0[bit / 64] |= 1 << (bit % 64);
    }

    pub(super) fn union(self, other: Sketch) -> Sketch {
        Sketch(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }

    /// The percentage of what either has that both have.
    pub(super) fn overlap(&self, other: &Sketch) -> u32 {
        let words = self.0.iter().zip(&other.0);
        let (both, either) = words.fold((0, 0), |(both, either), (a, b)| {
            (both + (a & b).count_ones(), either + (a | b).count_ones())
        });
        100 * both / either.max(1)
    }
}

/// Pairs the most alike first, and equally alike ones in order. `score` is `None` for two that cannot be a pair.
///
/// The result follows the new list, and an old item that is gone stands where it was.
pub(super) fn pair_up<T>(
    [old, new]: [&[T]; 2],
    score: impl Fn(&T, &T) -> Option<u32>,
) -> Vec<[Option<&T>; 2]> {
    let mut candidates = Vec::new();
    for (ours, item) in old.iter().enumerate() {
        let middle = ours * new.len() / old.len();
        let near = middle.saturating_sub(REACH)..new.len().min(middle + REACH);
        candidates.extend(
            near.filter_map(|theirs| Some((u32::MAX - score(item, &new[theirs])?, ours, theirs))),
        );
    }
    candidates.arrange_by(|&candidate| candidate);
    let (mut of_old, mut of_new) = (vec![None; old.len()], vec![None; new.len()]);
    for (_, ours, theirs) in candidates {
        if of_old[ours].is_none() && of_new[theirs].is_none() {
            (of_old[ours], of_new[theirs]) = (Some(theirs), Some(ours));
        }
    }
    let gone = |start: usize| {
        let unpaired = (start..old.len()).take_while(|&ours| of_old[ours].is_none());
        unpaired.map(|ours| [Some(&old[ours]), None])
    };
    let mut pairs = Vec::from_iter(gone(0));
    for (item, ours) in new.iter().zip(of_new) {
        pairs.push([ours.map(|ours| &old[ours]), Some(item)]);
        pairs.extend(ours.into_iter().flat_map(|ours| gone(ours + 1)));
    }
    pairs
}
