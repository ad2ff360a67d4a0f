//! Finds a model's blocks from its structure alone. Start at [`blocks`].
//!
//! The calls that do the work, such as products and convolutions, are *landmarks*. The small calls around them differ
//! from layer to layer, since the first layer makes what the others reuse, but the landmarks do not. So `sequence`
//! puts the calls in order, `repeats` finds what recurs among the landmarks, and a block ends where the fewest values
//! pass. `names` says what a block does.

mod calls;
mod names;
mod order;
mod repeats;
mod sequence;

use std::ops::Range;

use self::repeats::{Repeat, repeats};
use self::sequence::Sequence;
use super::nodes::Nodes;
use super::tree::{Group, Label, Likeness, Member, Path, nest};

/// How many repeats may hold one another.
const NESTING: usize = 2;
/// Blocks whose sizes differ are looked for only among more landmarks than this, which are too many to list.
const LONG_STRETCH: usize = 8;
/// Fewer landmarks than this are of the same kinds by chance.
const FEWEST_RESIZED: usize = 4;

pub(super) struct Blocks {
    pub(super) members: Vec<Member>,
    /// Whether the graph has several products, or repeats itself for the most part.
    pub(super) is_model: bool,
}

/// Neighbouring calls by their positions in the sequence, and the numbers of the landmarks among them.
#[derive(Clone)]
struct Stretch {
    calls: Range<usize>,
    landmarks: Range<usize>,
}

struct Finder<'n, 'a> {
    nodes: &'n Nodes<'a>,
    sequence: Sequence,
    /// By position, the inputs and attributes that a call is the first to read.
    given: Vec<Vec<usize>>,
}

pub(super) fn blocks(nodes: &Nodes<'_>) -> Blocks {
    let sequence = Sequence::new(nodes);
    let mut is_loose = Vec::from_iter((0..nodes.sites.len()).map(|place| nodes.is_given(place)));
    let first_read = |&place: &usize| {
        let operands = nodes.operands[place].iter().copied();
        Vec::from_iter(operands.filter(|&operand| std::mem::take(&mut is_loose[operand])))
    };
    let given = sequence.order.iter().map(first_read).collect();
    let whole = Stretch {
        calls: 0..sequence.order.len(),
        landmarks: 0..sequence.landmarks.len(),
    };
    let mut finder = Finder {
        nodes,
        sequence,
        given,
    };

    let repeats = finder.repeats(&whole, 0);
    let repeated: usize = repeats.iter().map(|(own, _)| own.landmarks().len()).sum();
    let is_model = finder.sequence.has_products || 2 * repeated > whole.landmarks.len();
    let loose = (0..nodes.sites.len()).filter(|&place| is_loose[place]);
    let mut members = Vec::from_iter(loose.map(Member::Node));
    if members.len() > 1 {
        members = vec![Label::new("inputs that no call reads", "").around(members)];
    }
    members.extend(finder.members(&whole, &repeats, 0));
    let output = (0..nodes.sites.len()).filter(|&place| nodes.is_output(place));
    members.extend(output.map(Member::Node));
    Blocks { members, is_model }
}

impl Finder<'_, '_> {
    /// In order. Those whose sizes differ are looked for between the others.
    fn repeats(&self, within: &Stretch, depth: usize) -> Vec<(Repeat, Likeness)> {
        if depth >= NESTING {
            return Vec::new();
        }
        let Sequence {
            sized,
            kinds,
            widths,
            has_products,
            ..
        } = &self.sequence;
        let (mut found, mut start) = (Vec::new(), within.landmarks.start);
        let same = repeats(sized, widths, within.landmarks.clone());
        for next in same.into_iter().map(Some).chain([None]) {
            let between = start..next.map_or(within.landmarks.end, |next| next.start);
            if depth == 0 && *has_products && between.len() > LONG_STRETCH {
                let resized = repeats(kinds, widths, between).into_iter();
                let resized = resized.filter(|repeat| repeat.landmarks().len() >= FEWEST_RESIZED);
                found.extend(resized.map(|repeat| (repeat, Likeness::Resized)));
            }
            start = next.map_or(start, |next| next.landmarks().end);
            found.extend(next.map(|repeat| (repeat, Likeness::Same)));
        }
        found
    }

    /// The repeats of a stretch, with a group for whatever lies between them.
    fn members(
        &mut self,
        within: &Stretch,
        repeats: &[(Repeat, Likeness)],
        depth: usize,
    ) -> Vec<Member> {
        let (mut members, mut rest) = (Vec::new(), within.clone());
        for &(repeat, likeness) in repeats {
            let rounds = self.sequence.rounds(repeat, &rest.calls);
            let all = Stretch {
                calls: rounds[0].calls.start..rounds[rounds.len() - 1].calls.end,
                landmarks: repeat.landmarks(),
            };
            members.extend(self.group(&Stretch {
                calls: rest.calls.start..all.calls.start,
                landmarks: rest.landmarks.start..all.landmarks.start,
            }));
            (rest.calls.start, rest.landmarks.start) = (all.calls.end, all.landmarks.end);
            let label = Label::new(&self.name(&rounds[rounds.len() / 2]), self.module(&all));
            let round = |(number, round): (usize, &Stretch)| {
                let inner = self.repeats(round, depth + 1);
                let label = format!("block {number} of {}", repeat.count);
                Label::new(&label, self.module(round)).around(self.members(
                    round,
                    &inner,
                    depth + 1,
                ))
            };
            members.push(Member::Group(Group {
                label,
                repeat: Some(likeness),
                members: (1..).zip(&rounds).map(round).collect(),
            }));
        }
        match repeats {
            [] => self.contents(within),
            _ => members.into_iter().chain(self.group(&rest)).collect(),
        }
    }

    fn group(&self, stretch: &Stretch) -> Option<Member> {
        if stretch.calls.is_empty() {
            return None;
        }
        Some(match <[Member; 1]>::try_from(self.contents(stretch)) {
            Ok([Member::Node(only)]) => Member::Node(only),
            contents => Label::new(&self.name(stretch), self.module(stretch))
                .around(contents.map_or_else(|members| members, Vec::from)),
        })
    }

    /// A group for each unit, or for each line of the model if there is only one unit.
    fn contents(&self, stretch: &Stretch) -> Vec<Member> {
        let units = self.sequence.units(stretch);
        match units[..] {
            [_] => self.lines(stretch),
            _ => units.iter().filter_map(|unit| self.group(unit)).collect(),
        }
    }

    fn lines(&self, stretch: &Stretch) -> Vec<Member> {
        let with_given = |position: usize| {
            let call = self.sequence.order[position];
            let path = Path::from_iter(Label::of_line(self.nodes.sites[call]));
            let places = self.given[position].iter().copied().chain([call]);
            places.map(move |place| (place, path.clone()))
        };
        nest(
            &Vec::from_iter(stretch.calls.clone().flat_map(with_given)),
            0,
        )
    }
}
