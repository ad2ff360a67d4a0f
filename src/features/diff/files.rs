//! Says which files of the two paths belong together.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::bail;

use super::runs::{Alignment, History, Placed, Side};
use crate::command::configs::Configs;
use crate::command::flags::Settings;
use crate::command::inputs::{Input, Selector, discover, search};
use crate::command::stream_graphs::for_each_graph;
use crate::config::Config;
use crate::load::check::Checked;
use crate::load::compilations::Reader;
use crate::source::{Provenance, Source};

pub(super) struct Member {
    pub(super) config: Config,
    pub(super) input: Input,
    /// If it is one graph of a run.
    pub(super) placed: Option<Placed>,
}

pub(super) type Pair = [Option<Member>; 2];

#[derive(Default)]
pub(super) struct Paired {
    pub(super) pairs: Vec<Pair>,
    /// If the paths are runs, whose graphs are then paired one by one.
    pub(super) history: Option<History>,
    /// How many files of such runs could not be read whole.
    pub(super) unreadable: usize,
}

pub(super) fn pair(paths: [&Path; 2], settings: &Settings) -> anyhow::Result<Paired> {
    let is_piped = paths.map(|path| Input::named(path).path() == Path::new("-"));
    if is_piped == [true; 2] {
        bail!("standard input can be only one of the two");
    }
    let (mut paired, mut configs) = (Paired::default(), Configs::new(settings)?);
    let is_log = |side: usize| {
        let namesake = paths[side]
            .file_name()
            .map(|name| paths[1 - side].join(name));
        paths[side].is_file() && !namesake.is_some_and(|own| own.exists())
    };
    let alignment = match paths.map(holds_stages) {
        [true, true] => align(paths, &mut paired.unreadable),
        [true, false] if is_log(1) => align(paths, &mut paired.unreadable),
        [false, true] if is_log(0) => align(paths, &mut paired.unreadable),
        _ => None,
    };
    let inputs = match alignment {
        Some(Alignment { pairs, history }) => {
            paired.history = Some(history);
            let select = |graph: Placed| {
                let input =
                    Input::Selected(graph.path.to_path_buf(), Selector::Number(graph.number));
                (input, Some(graph))
            };
            Vec::from_iter(
                pairs
                    .into_iter()
                    .map(|pair| pair.map(|graph| graph.map(select))),
            )
        }
        None => Vec::from_iter(by_path(paths).map(|pair| pair.map(|input| Some((input?, None))))),
    };
    for pair in inputs {
        let [old, new] = pair.map(|own| {
            let attach = |(input, placed)| {
                configs.of_input(&input).map(|config| Member {
                    config,
                    input,
                    placed,
                })
            };
            own.map(attach).transpose()
        });
        paired.pairs.push([old?, new?]);
    }
    Ok(paired)
}

/// The folders of tlparse and of `TORCH_COMPILE_DEBUG` number their files, so paths do not pair them.
fn holds_stages(path: &Path) -> bool {
    let is_stage = |input: &Input| {
        let mut provenance = Provenance::default();
        provenance.complete_from(input.path());
        provenance.file_order.is_some()
    };
    path.is_dir() && search(&[path.into()]).0.iter().any(is_stage)
}

fn align(paths: [&Path; 2], unreadable: &mut usize) -> Option<Alignment> {
    let sides = paths.map(|path| {
        let (mut side, mut reader) = (Side::default(), Reader::default());
        for input in discover(&[path.into()]) {
            let failure = for_each_graph(&input, Some(&mut reader), |_, graph, number| {
                side.note(input.path(), number, graph)
            });
            *unreadable += usize::from(failure.is_some());
        }
        side.run = reader.finish(path);
        side
    });
    Alignment::of(
        sides.each_ref(),
        paths.map(|path| path.to_string_lossy().into()),
    )
}

/// The files of two folders go together by their paths within them. As with `diff`, a file and a folder
/// stand for the file and its namesake in the folder.
fn by_path([old, new]: [&Path; 2]) -> impl Iterator<Item = [Option<Input>; 2]> {
    let named = |path: &Path, other: &Path| match other.file_name().filter(|_| path.is_dir()) {
        Some(name) => Input::named(&path.join(name)),
        None => Input::named(path),
    };
    let mut by_path: BTreeMap<PathBuf, [Option<Input>; 2]> = BTreeMap::new();
    if old.is_dir() && new.is_dir() {
        for (side, folder) in [old, new].into_iter().enumerate() {
            for input in discover(&[folder.into()]) {
                let within = input
                    .path()
                    .strip_prefix(folder)
                    .unwrap_or(input.path())
                    .into();
                by_path.entry(within).or_default()[side] = Some(input);
            }
        }
    } else {
        by_path.insert(
            PathBuf::new(),
            [Some(named(old, new)), Some(named(new, old))],
        );
    }
    by_path.into_values()
}

/// One file, with the run that it holds unless one of its graphs is picked.
pub(super) struct Opened {
    pub(super) source: Source,
    pub(super) checked: Checked,
    pub(super) side: Side,
}

impl Member {
    /// `None` if the file is passed over.
    pub(super) fn open(&self) -> Option<Opened> {
        let (input, mut side, mut reader) = (&self.input, Side::default(), Reader::default());
        let read = input.open()?.and_then(|dump| match dump.selected {
            Some(_) => dump.check(&self.config),
            None => reader.add_whole(dump, &self.config),
        });
        let (source, checked) =
            read.unwrap_or_else(|error| (Source::default(), Checked::unreadable(&error)));
        let is_heard = reader.has_heard(input.path());
        side.run = reader.finish(input.path());
        if side.run.compilations().next().is_some() {
            (1..)
                .zip(checked.graphs())
                .for_each(|(number, (graph, _))| side.note(input.path(), number, graph));
        }
        (is_heard || !input.passes_over(&checked)).then_some(Opened {
            source,
            checked,
            side,
        })
    }
}
