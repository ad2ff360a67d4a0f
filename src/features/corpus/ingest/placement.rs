//! Chooses the file of each arriving graph: the one that holds it already, or a free name. Start at [`place`].

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use serde_json::{Map, Value as Json};

use super::{Arrival, shared_text};
use crate::features::corpus::layout::{is_graph, name_of};
use crate::features::corpus::{Corpus, ModelKey};
use crate::ir::Target;
use crate::load::sidecar::{self, document};
use crate::source::Source;
use crate::syntax::parse;

pub(super) struct Place {
    pub(super) path: PathBuf,
    /// Whether the file is yet to be written.
    pub(super) is_new: bool,
}

/// The files of a model, while arrivals are given their places.
struct Folder {
    path: PathBuf,
    taken: BTreeSet<String>,
    /// By their text, the files that stand for no arrival yet.
    unclaimed: FxHashMap<String, BTreeSet<String>>,
    /// Every lower number is known to be taken.
    next_number: usize,
}

/// A model may hold one graph twice, and both count. So an arrival keeps its own name if it can,
/// and each existing file stands for one arrival at most.
pub(super) fn place(
    corpus: &Corpus,
    key: &ModelKey,
    arrivals: &[Arrival],
) -> io::Result<Vec<Place>> {
    let (path, taken) = (corpus.model_folder(key), corpus.graph_names(key)?);
    let mut unclaimed: FxHashMap<String, BTreeSet<String>> = FxHashMap::default();
    for name in &taken {
        let text = shared_text::identity(Source::read(path.join(name)).unwrap_or_default().text());
        unclaimed.entry(text).or_default().insert(name.clone());
    }
    let mut folder = Folder {
        path,
        taken,
        unclaimed,
        next_number: 0,
    };
    let own: Vec<Option<Place>> = arrivals
        .iter()
        .map(|arrival| folder.under_own_name(arrival))
        .collect();
    let place = |(arrival, own): (&Arrival, Option<Place>)| {
        own.or_else(|| folder.claim_twin(arrival, None))
            .unwrap_or_else(|| folder.next_free())
    };
    Ok(arrivals.iter().zip(own).map(place).collect())
}

impl Folder {
    fn under_own_name(&mut self, arrival: &Arrival) -> Option<Place> {
        let name = arrival
            .origin
            .as_deref()
            .map(name_of)
            .filter(|name| is_graph(name))?;
        self.claim_twin(arrival, Some(&name))
            .or_else(|| self.take(name))
    }

    /// A file that holds this very graph, and has the `wanted` name if one is given.
    fn claim_twin(&mut self, arrival: &Arrival, wanted: Option<&String>) -> Option<Place> {
        let names = self
            .unclaimed
            .get_mut(&shared_text::identity(&arrival.text))?;
        let fits = |name: &&String| !has_other_inputs(arrival, &self.path.join(name));
        let name = wanted
            .map_or_else(
                || names.iter().find(fits),
                |wanted| names.get(wanted).filter(fits),
            )?
            .clone();
        names.remove(&name);
        Some(Place {
            path: self.path.join(name),
            is_new: false,
        })
    }

    /// A sidecar without a graph keeps its name too: it describes some other graph.
    fn take(&mut self, name: String) -> Option<Place> {
        let path = self.path.join(&name);
        let is_free =
            sidecar::path_beside(&path).symlink_metadata().is_err() && self.taken.insert(name);
        is_free.then_some(Place { path, is_new: true })
    }

    fn next_free(&mut self) -> Place {
        loop {
            self.next_number += 1;
            if let Some(place) = self.take(format!("full_graph_{:03}.py", self.next_number - 1)) {
                return place;
            }
        }
    }
}

/// A text that does not annotate its inputs is another graph with each sidecar.
fn has_other_inputs(arrival: &Arrival, twin: &Path) -> bool {
    let stored = document::read::<Map<String, Json>>(&sidecar::path_beside(twin))
        .ok()
        .flatten()
        .unwrap_or_default();
    let arriving = arrival
        .sidecar
        .get("inputs")
        .or(arrival.description.get("inputs"));
    let has_bare_input = || {
        let graphs = parse(&Source::from_text(&arrival.text).unwrap_or_default()).graphs;
        let mut nodes = graphs.iter().flat_map(|graph| graph.nodes());
        nodes.any(|(_, node)| node.target == Target::Input && !node.claim().is_known())
    };
    stored
        .get("inputs")
        .zip(arriving)
        .is_some_and(|(stored, arriving)| stored != arriving)
        && has_bare_input()
}
