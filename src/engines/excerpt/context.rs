//! The nodes that a selection needs beside it in order to compute what it does in the whole graph.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::infer::typed::effects::Effects;
use crate::infer::typed::ordering::{Block, Memory};
use crate::infer::{Site, Typed};
use crate::ir::{NodeId, Target};

/// Each added write can call for others. After this many rounds, all that lies between the ends is taken.
const MOST_ROUNDS: usize = 8;

/// `nodes` with the writes that they would see, the views that those go through, and the modes that they run in.
pub(super) fn completed(typed: Typed<'_>, nodes: &[NodeId]) -> Vec<NodeId> {
    let calls = Vec::from_iter(typed.sites().map(|site| (site, site.effects())));
    let (memory, mut chosen) = (
        Memory::of(typed),
        FxHashSet::from_iter(nodes.iter().copied()),
    );
    if (0..MOST_ROUNDS).all(|_| add_writes(&calls, &memory, &mut chosen)) {
        let ends = chosen_span(&calls, &chosen);
        chosen.extend(calls[ends].iter().map(|(site, _)| site.id));
    }
    add_modes(&calls, &mut chosen);
    calls
        .iter()
        .map(|(site, _)| site.id)
        .filter(|id| chosen.contains(id))
        .collect()
}

fn chosen_span(
    calls: &[(Site<'_>, Effects)],
    chosen: &FxHashSet<NodeId>,
) -> std::ops::Range<usize> {
    let is_chosen =
        |(site, _): &(Site<'_>, Effects)| site.node().target.is_call() && chosen.contains(&site.id);
    calls.iter().position(is_chosen).unwrap_or(0)
        ..calls.iter().rposition(is_chosen).map_or(0, |last| last + 1)
}

/// Adds each write that falls between two chosen uses of its memory, and the views that tie it to a chosen node.
/// An earlier write needs no place, since the inputs are made up anyway. True if anything was added.
fn add_writes(
    calls: &[(Site<'_>, Effects)],
    memory: &Memory,
    chosen: &mut FxHashSet<NodeId>,
) -> bool {
    let blocks = |id: NodeId| memory.blocks(id).unwrap_or_default();
    let is_anywhere = |id: NodeId| memory.blocks(id).is_none();
    let (mut uses, mut uses_anywhere) = (FxHashMap::<Block, (usize, usize)>::default(), false);
    for (place, (site, _)) in calls.iter().enumerate() {
        if site.node().target != Target::Output && chosen.contains(&site.id) {
            for used in site.operands().chain([*site]) {
                uses_anywhere |= is_anywhere(used.id);
                for &block in blocks(used.id) {
                    uses.entry(block).or_insert((place, place)).1 = place;
                }
            }
        }
    }
    let span = chosen_span(calls, chosen);
    let (before, mut written) = (chosen.len(), FxHashSet::default());
    for (place, (site, effects)) in calls.iter().enumerate().rev() {
        let own = || effects.writes.iter().flat_map(|&id| blocks(id));
        let is_between = |block| {
            uses.get(block)
                .is_some_and(|&(first, last)| first < place && place < last)
        };
        let may_meet = effects
            .writes
            .iter()
            .any(|&id| uses_anywhere || is_anywhere(id));
        if own().any(is_between) || (may_meet && span.contains(&place)) {
            chosen.insert(site.id);
        }
        if chosen.contains(&site.id) {
            written.extend(own().copied());
        }
    }
    // Inputs that share memory are made so, but an input cannot be a view of what the excerpt itself makes.
    for (site, _) in calls.iter().rev() {
        if chosen.contains(&site.id) {
            for operand in site.operands() {
                let is_made_here =
                    |block: &Block| written.contains(block) && chosen.contains(block);
                if blocks(operand.id).iter().any(is_made_here) {
                    chosen.insert(operand.id);
                }
            }
        }
    }
    chosen.len() > before
}

/// Adds the switches of mode that act on a chosen node. A switch that reads an earlier one ends that one's region.
fn add_modes(calls: &[(Site<'_>, Effects)], chosen: &mut FxHashSet<NodeId>) {
    let span = chosen_span(calls, chosen);
    let switches = calls
        .iter()
        .enumerate()
        .filter(|(_, (_, effects))| effects.switches_mode);
    let places = FxHashMap::from_iter(switches.map(|(place, (site, _))| (site.id, place)));
    for (&id, &place) in places.iter().filter(|&(_, &place)| place < span.end) {
        let site = calls[place].0;
        let end = site.users().find_map(|user| places.get_key_value(&user.id));
        let is_an_end = site
            .operands()
            .any(|operand| places.contains_key(&operand.id));
        if !is_an_end && end.is_none_or(|(_, &end)| end >= span.start) {
            chosen.extend([id].into_iter().chain(end.map(|(&end, _)| end)));
        }
    }
}
