//! How a tensor of the single graph lies on the ranks.

use std::fmt;
use std::ops::Range;
use std::str::FromStr;

use crate::base::wording::{commas, list};

/// Along one dimension of the mesh.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Placement {
    Replicate,
    /// A fused tensor has segments, each of which is sharded alone.
    Shard(i64, Segments),
    Partial {
        is_mean: bool,
    },
    /// Only this member has it.
    On(usize),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Segments {
    Equal(i64),
    Sized(Vec<i64>),
}

/// One for each dimension of the mesh, or one for all the ranks in a row.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Placements(pub(crate) Vec<Placement>);

#[derive(Debug, thiserror::Error)]
#[error(
    "a placement is Replicate, Shard(0), Shard(0, segments=[4, 2, 2]), Partial or On(1), with one for each dimension of the mesh"
)]
pub(crate) struct Misspelt;

/// Indices of one dimension that a rank holds, and the segment that they are its share of.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Run {
    pub(super) own: Range<i64>,
    pub(super) segment: Range<i64>,
}

impl Placement {
    pub(super) fn shard(dim: usize) -> Placement {
        Placement::Shard(dim as i64, Segments::Equal(1))
    }

    fn read(name: &str, details: &str) -> Option<Placement> {
        let words = details.split(|c: char| !c.is_alphanumeric() && !"-_".contains(c));
        let labels = ["", "dim", "segments", "sf", "split_factor", "reduce_op"];
        let words = Vec::from_iter(words.filter(|word| !labels.contains(word)));
        let numbers = || {
            words
                .iter()
                .map(|word| word.parse().ok())
                .collect::<Option<Vec<i64>>>()
        };
        Some(match (name, &words[..]) {
            ("R" | "Replicate", []) => Placement::Replicate,
            ("P" | "Partial", [] | ["sum"]) => Placement::Partial { is_mean: false },
            ("P" | "Partial", ["avg"]) => Placement::Partial { is_mean: true },
            ("On", [member]) => Placement::On(member.parse().ok()?),
            ("S" | "Shard" | "_S" | "_StridedShard", _) => match &numbers()?[..] {
                &[dim] => Placement::Shard(dim, Segments::Equal(1)),
                [_, sizes @ ..] if sizes.iter().any(|&size| size < 1) => return None,
                [dim, sizes @ ..] if details.contains('[') => {
                    Placement::Shard(*dim, Segments::Sized(sizes.into()))
                }
                &[dim, count @ ..=MOST_SEGMENTS] => Placement::Shard(dim, Segments::Equal(count)),
                _ => return None,
            },
            _ => return None,
        })
    }
}

const MOST_SEGMENTS: i64 = 4096;

impl Placements {
    pub(super) fn is_replicated(&self) -> bool {
        self.0.iter().all(|it| *it == Placement::Replicate)
    }
}

impl FromStr for Placements {
    type Err = Misspelt;

    /// Reads what DTensor prints too: `(Shard(dim=0), Replicate())` and `S(0)R`.
    fn from_str(text: &str) -> Result<Placements, Misspelt> {
        const NAMES: [&str; 9] = [
            "Replicate",
            "Shard",
            "Partial",
            "_StridedShard",
            "On",
            "R",
            "S",
            "_S",
            "P",
        ];
        let is_between = |c: char| c.is_whitespace() || ",()[]".contains(c);
        let (mut rest, mut all) = (text.trim_start_matches(is_between), Vec::new());
        while !rest.is_empty() {
            let name = NAMES
                .into_iter()
                .find(|name| rest.starts_with(name))
                .ok_or(Misspelt)?;
            let (details, after) = match rest[name.len()..].strip_prefix('(') {
                Some(inside) => inside.split_once(')').ok_or(Misspelt)?,
                None => ("", &rest[name.len()..]),
            };
            all.push(Placement::read(name, details).ok_or(Misspelt)?);
            rest = after.trim_start_matches(is_between);
        }
        if all.is_empty() {
            Err(Misspelt)
        } else {
            Ok(Placements(all))
        }
    }
}

impl fmt::Display for Placement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Placement::Replicate => f.write_str("Replicate"),
            Placement::Shard(dim, Segments::Equal(1)) => write!(f, "Shard({dim})"),
            Placement::Shard(dim, Segments::Equal(count)) => {
                write!(f, "Shard({dim}, segments={count})")
            }
            Placement::Shard(dim, Segments::Sized(sizes)) => {
                write!(f, "Shard({dim}, segments={})", list(sizes))
            }
            Placement::Partial { is_mean: false } => f.write_str("Partial"),
            Placement::Partial { is_mean: true } => f.write_str("Partial(avg)"),
            Placement::On(member) => write!(f, "On({member})"),
        }
    }
}

impl fmt::Display for Placements {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        commas(&self.0).fmt(f)
    }
}

impl Segments {
    /// `None` if they do not make up `size`.
    pub(super) fn of(&self, size: i64) -> Option<Vec<i64>> {
        let sizes = match self {
            &Segments::Equal(count) => vec![size / count; count as usize],
            Segments::Sized(sizes) => sizes.clone(),
        };
        let total = sizes
            .iter()
            .try_fold(0i64, |total, &size| total.checked_add(size));
        (total == Some(size)).then_some(sizes)
    }
}

/// The share of one of `members`, as `torch.chunk` makes it: the last get less, or nothing.
pub(super) fn chunk(size: i64, members: usize, member: usize) -> Range<i64> {
    let each = size.unsigned_abs().div_ceil(members as u64) as i64;
    let start = |member: usize| each.saturating_mul(member as i64).min(size);
    start(member)..start(member + 1)
}

/// Python's way to count dimensions.
pub(super) fn axis(dim: i64, rank: usize) -> Option<usize> {
    (-(rank as i64)..rank as i64)
        .contains(&dim)
        .then(|| dim.rem_euclid(rank as i64) as usize)
}

/// The sizes of a mesh's dimensions. Its ranks are numbered in row-major order.
#[derive(Clone, Debug)]
pub(crate) struct Mesh(pub(crate) Vec<usize>);

impl Mesh {
    pub(super) fn ranks(&self) -> usize {
        self.0.iter().product()
    }

    /// The sizes that these placements go by.
    pub(super) fn sizes_for(&self, placements: &Placements) -> Option<Vec<usize>> {
        match placements.0.len() {
            1 => Some(vec![self.ranks()]),
            count => (count == self.0.len()).then(|| self.0.clone()),
        }
    }

    /// Into how many parts the placements cut one dimension of a tensor of this rank.
    pub(super) fn shards(&self, placements: &Placements, dim: usize, rank: usize) -> Option<usize> {
        let levels = placements.0.iter().zip(self.sizes_for(placements)?);
        let cutting = levels.filter(
            |(it, _)| matches!(it, Placement::Shard(own, _) if axis(*own, rank) == Some(dim)),
        );
        Some(cutting.map(|(_, members)| members).product())
    }

    /// Each placement, with the number of members and the place of `rank` among them.
    pub(super) fn levels<'p>(
        &self,
        placements: &'p Placements,
        rank: usize,
    ) -> Option<Vec<(&'p Placement, usize, usize)>> {
        let mut below = self.ranks();
        let level = |(placement, members): (&'p Placement, usize)| {
            below /= members;
            (placement, members, rank / below % members)
        };
        Some(
            placements
                .0
                .iter()
                .zip(self.sizes_for(placements)?)
                .map(level)
                .collect(),
        )
    }

    /// By dimension: what `rank` holds of a tensor of this shape. `None` if the placements do not apply to it.
    pub(super) fn runs(
        &self,
        placements: &Placements,
        shape: &[i64],
        rank: usize,
    ) -> Option<Vec<Vec<Run>>> {
        let whole = |&size: &i64| {
            vec![Run {
                own: 0..size,
                segment: 0..size,
            }]
        };
        let mut all = Vec::from_iter(shape.iter().map(whole));
        for (placement, members, member) in self.levels(placements, rank)? {
            let Placement::Shard(dim, segments) = placement else {
                continue;
            };
            let runs = &mut all[axis(*dim, shape.len())?];
            let (mut kept, mut start) = (Vec::new(), 0);
            for size in segments.of(length(runs))? {
                let own = chunk(size, members, member);
                let mut taken = within(runs, start + own.start..start + own.end);
                if let ([whole], [taken]) = (&within(runs, start..start + size)[..], &mut taken[..])
                    && size < length(runs)
                {
                    taken.segment = whole.own.clone();
                }
                kept.extend(taken);
                start += size;
            }
            *runs = kept;
        }
        for (runs, &size) in all.iter_mut().zip(shape) {
            if let [only] = &mut runs[..] {
                only.segment = 0..size;
            }
        }
        Some(all)
    }

    /// The ways to lay a tensor of this shape out that give the ranks theirs. A rank that lacks it has `None`.
    pub(super) fn fitting(&self, shape: &[i64], local: &[Option<Vec<i64>>]) -> Vec<Placements> {
        let differs = |dim: &usize| {
            local
                .iter()
                .flatten()
                .any(|own| own.get(*dim) != shape.get(*dim))
        };
        let dims = Vec::from_iter((0..shape.len()).filter(differs));
        let choices = Vec::from_iter(
            dims.iter()
                .map(|&dim| Placement::shard(dim))
                .chain([Placement::Replicate]),
        );
        let mut all = vec![Vec::new()];
        for &members in &self.0 {
            let choices = if members == 1 || dims.len() > self.0.len() {
                &choices[dims.len()..]
            } else {
                &choices[..]
            };
            let longer = |start: &Vec<Placement>| {
                Vec::from_iter(
                    choices
                        .iter()
                        .map(|it| [&start[..], std::slice::from_ref(it)].concat()),
                )
            };
            all = all.iter().flat_map(longer).collect();
        }
        let fits = |placements: &Placements| self.layout(placements, shape, local).is_some();
        all.into_iter().map(Placements).filter(fits).collect()
    }

    /// What each rank holds, if that gives it the shape that it has. A row of ranks may cut a dimension anywhere.
    pub(super) fn layout(
        &self,
        placements: &Placements,
        shape: &[i64],
        local: &[Option<Vec<i64>>],
    ) -> Option<Vec<Vec<Vec<Run>>>> {
        let mut all: Vec<_> = (0..local.len())
            .map(|rank| self.runs(placements, shape, rank))
            .collect::<Option<_>>()?;
        if let [Placement::Shard(dim, Segments::Equal(1))] = placements.0[..]
            && let Some(dim) = axis(dim, shape.len())
            && let Some(sizes) = local
                .iter()
                .map(|own| own.as_ref()?.get(dim).copied())
                .collect::<Option<Vec<i64>>>()
            && sizes
                .iter()
                .try_fold(0, |sum: i64, &it| sum.checked_add(it))
                == Some(shape[dim])
        {
            let mut start = 0;
            for (runs, size) in all.iter_mut().zip(sizes) {
                runs[dim] = vec![Run {
                    own: start..start + size,
                    segment: 0..shape[dim],
                }];
                start += size;
            }
        }
        let fits = |(runs, own): (&Vec<Vec<Run>>, &Option<Vec<i64>>)| {
            own.iter()
                .all(|own| runs.iter().map(|it| length(it)).eq(own.iter().copied()))
        };
        all.iter().zip(local).all(fits).then_some(all)
    }
}

pub(super) fn length(runs: &[Run]) -> i64 {
    runs.iter().map(|run| run.own.end - run.own.start).sum()
}

/// The part of the runs that has these places among them.
fn within(runs: &[Run], places: Range<i64>) -> Vec<Run> {
    let mut before = 0;
    let part = |run: &Run| {
        let shift = run.own.start - before;
        before += run.own.end - run.own.start;
        let own = (places.start + shift).max(run.own.start)..(places.end + shift).min(run.own.end);
        (!own.is_empty()).then(|| Run {
            own,
            segment: run.segment.clone(),
        })
    };
    runs.iter().filter_map(part).collect()
}
