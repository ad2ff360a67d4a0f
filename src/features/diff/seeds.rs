//! The ways in which two graphs' inputs may correspond.

use rustc_hash::FxHashMap;

use super::outline::Outline;

/// Pairs of an old node and a new one.
pub(super) type Seed = Vec<(usize, usize)>;

/// By place, by name, and not at all, which leaves them to be found from the results backwards.
pub(super) fn candidates(outlines: &[Outline<'_>; 2]) -> Vec<Seed> {
    let mut candidates = vec![by_place(outlines)];
    for seed in [by_name(outlines), Seed::new()] {
        if !candidates.contains(&seed) {
            candidates.push(seed);
        }
    }
    candidates
}

/// If there are more on one side, they are paired from both ends for as long as their types agree.
fn by_place([old, new]: &[Outline<'_>; 2]) -> Seed {
    let (ours, theirs) = (old.inputs.iter().copied(), new.inputs.iter().copied());
    let agree = |&(a, b): &(usize, usize)| {
        ours.len() == theirs.len() || old.items[a].typed == new.items[b].typed
    };
    let mut seed: Seed = ours.clone().zip(theirs.clone()).take_while(agree).collect();
    let rest = ours.len().min(theirs.len()) - seed.len();
    seed.extend(
        ours.clone()
            .rev()
            .zip(theirs.clone().rev())
            .take(rest)
            .take_while(agree),
    );
    seed.sort_unstable();
    seed
}

fn by_name([old, new]: &[Outline<'_>; 2]) -> Seed {
    let mut named: FxHashMap<&str, usize> = new
        .inputs
        .iter()
        .map(|&b| (new.items[b].site.node().name(), b))
        .collect();
    old.inputs
        .iter()
        .filter_map(|&a| Some((a, named.remove(old.items[a].site.node().name())?)))
        .collect()
}
