//! Which rank each graph is of: the one that its log names, or its file's name, or else its file's place.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::Printed;
use crate::base::limits;
use crate::base::wording::many;

/// A file that was given or found, whether or not it holds graphs.
pub(crate) struct Listed {
    pub(crate) path: String,
    pub(crate) graphs: Vec<Printed>,
}

/// The graphs of each rank, by its number.
pub(crate) struct Numbered {
    pub(crate) ranks: BTreeMap<usize, Vec<Printed>>,
    /// How many ranks there must be, going by the highest number anywhere.
    pub(crate) world_size: usize,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum NumberingError {
    #[error(
        "a graph in {0} names no rank, though others do: give only the ranks' graphs, as files or as run.log#3"
    )]
    Mixed(String),
    #[error("there is nothing to compare in {}: give a file for each, or a log of them all", many(*.0, "rank"))]
    TooFew(usize),
}

/// The order of files that were found in a folder says nothing, unlike the order in which a user names them.
pub(crate) fn number(files: Vec<Listed>, were_searched: bool) -> Result<Numbered, NumberingError> {
    let names = names_below_common_folder(&files);
    let logged: BTreeSet<usize> = files
        .iter()
        .flat_map(|file| &file.graphs)
        .filter_map(|graph| graph.rank)
        .collect();
    let named = ranks_in_names(&files, &names, were_searched);
    let mut world_size = named
        .iter()
        .flatten()
        .max()
        .map_or(0, |highest| highest + 1);
    let is_logged = logged.len() > 1 || (were_searched && !logged.is_empty());
    let is_numbered = is_logged || world_size > 0;

    let (mut ranks, mut has_several) = (BTreeMap::<usize, Vec<Printed>>::new(), false);
    let holding = files
        .into_iter()
        .zip(named)
        .zip(names)
        .filter(|((file, _), _)| !file.graphs.is_empty());
    for (place, ((file, named), name)) in holding.enumerate() {
        has_several |= named.is_some_and(|rank| ranks.contains_key(&rank));
        for mut graph in file.graphs {
            let rank = if is_numbered {
                graph.rank.filter(|_| is_logged).or(named)
            } else {
                Some(place)
            };
            graph.series = Some(name.replace(|c: char| c.is_ascii_digit(), ""));
            ranks
                .entry(rank.ok_or_else(|| NumberingError::Mixed(file.path.clone()))?)
                .or_default()
                .push(graph);
        }
    }
    if !has_several {
        ranks
            .values_mut()
            .flatten()
            .for_each(|graph| graph.series = None);
    }
    world_size = world_size.max(ranks.keys().last().map_or(0, |highest| highest + 1));
    if world_size < 2 {
        Err(NumberingError::TooFew(ranks.len()))
    } else {
        Ok(Numbered { ranks, world_size })
    }
}

impl Numbered {
    pub(crate) fn missing(&self) -> impl Iterator<Item = usize> {
        (0..self.world_size).filter(|rank| !self.ranks.contains_key(rank))
    }
}

fn names_below_common_folder(files: &[Listed]) -> Vec<String> {
    let mut common = files
        .first()
        .and_then(|file| Path::new(&file.path).parent())
        .unwrap_or(Path::new(""));
    for file in files {
        common = common
            .ancestors()
            .find(|folder| Path::new(&file.path).starts_with(folder))
            .unwrap_or(Path::new(""));
    }
    let below = |path: &Path| {
        path.strip_prefix(common)
            .unwrap_or(path)
            .to_string_lossy()
            .to_lowercase()
    };
    files
        .iter()
        .map(|file| below(Path::new(&file.path)))
        .collect()
}

/// The numbers in a name, each with the text before it.
fn numbers_in(name: &str) -> Vec<(&str, usize)> {
    let parts: Vec<&[u8]> = name
        .as_bytes()
        .chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit())
        .collect();
    let text = |index: usize| {
        parts
            .get(index)
            .and_then(|part| str::from_utf8(part).ok())
            .unwrap_or_default()
    };
    (0..parts.len())
        .filter_map(|index| Some((text(index.wrapping_sub(1)), text(index).parse().ok()?)))
        .collect()
}

/// The numbers after `rank`, `rank_` or a lone `r`.
fn marked(name: &str) -> BTreeSet<usize> {
    let is_mark = |before: &str| {
        before.trim_end_matches(['_', '-', '=']).ends_with("rank")
            || before
                .strip_suffix('r')
                .is_some_and(|rest| !rest.ends_with(char::is_alphabetic))
    };
    let numbers = numbers_in(name)
        .into_iter()
        .filter(|&(before, number)| is_mark(before) && number < limits::WORLD_SIZE);
    numbers.map(|(_, number)| number).collect()
}

/// For each file. All are `None` if the names do not tell the ranks apart.
fn ranks_in_names(files: &[Listed], names: &[String], were_searched: bool) -> Vec<Option<usize>> {
    let marks: Vec<BTreeSet<usize>> = names.iter().map(|name| marked(name)).collect();
    let holding: Vec<usize> = (0..files.len())
        .filter(|&file| !files[file].graphs.is_empty())
        .collect();
    let is_repeated = names.iter().collect::<BTreeSet<_>>().len() < names.len();
    let distinct: BTreeSet<&usize> = holding.iter().flat_map(|&file| &marks[file]).collect();
    let is_marked = match were_searched {
        true => !distinct.is_empty(),
        false => distinct.len() > 1 && holding.iter().all(|&file| !marks[file].is_empty()),
    };
    if is_repeated || holding.iter().any(|&file| marks[file].len() > 1) {
        vec![None; files.len()]
    } else if is_marked {
        marks.iter().map(|own| own.first().copied()).collect()
    } else {
        counted_from_zero(names, &holding, were_searched).unwrap_or_else(|| vec![None; files.len()])
    }
}

/// Where just one of the numbers in the names changes, and counts from 0, it is the rank: `0/forward.py`, `worker3.log`.
fn counted_from_zero(
    names: &[String],
    holding: &[usize],
    were_searched: bool,
) -> Option<Vec<Option<usize>>> {
    let rows: Vec<Vec<(&str, usize)>> = holding
        .iter()
        .map(|&file| numbers_in(&names[file]))
        .collect();
    let width =
        Some(rows.first()?.len()).filter(|&width| rows.iter().all(|row| row.len() == width))?;
    let columns = (0..width).map(|column| rows.iter().map(|row| row[column].1).collect::<Vec<_>>());
    let changing: Vec<Vec<usize>> = columns
        .filter(|column| column.iter().any(|own| *own != column[0]))
        .collect();
    let [column] = &changing[..] else { return None };
    let distinct: BTreeSet<usize> = column.iter().copied().collect();
    let is_range = distinct.first() == Some(&0) && distinct.last() < Some(&limits::WORLD_SIZE);
    (is_range && (were_searched || distinct.len() < column.len())).then(|| {
        let mut ranks = vec![None; names.len()];
        holding
            .iter()
            .zip(column)
            .for_each(|(&file, &rank)| ranks[file] = Some(rank));
        ranks
    })
}
