//! Adds graphs to a corpus. Start at [`ingest`].
//!
//! A model's counts are always worked out from all of its graphs and then set, never added to.
//! So doing it twice changes nothing, and doing it again completes a run that was killed. Files
//! are written in an order in which none refers to one that does not exist yet.

pub(crate) mod command;
mod patterns;

use std::collections::BTreeSet;
use std::io;
use std::path::PathBuf;

use rustc_hash::FxHashMap;
use serde::Serialize;
use serde_json::{Map, Value as Json, json};

use super::layout::{MANIFEST, is_graph, name_of};
use super::model::Model;
use super::verdict::ModelReport;
use super::{Corpus, ModelKey};
use crate::base::atomic;
use crate::load::sidecar;
use crate::load::sidecar::document::{self, Document, object};
use crate::source::Source;

/// A graph to add.
pub(crate) struct Arrival {
    /// The file that it came from, if that holds no other. Its name and its sidecar come along.
    pub(crate) origin: Option<PathBuf>,
    pub(crate) text: String,
}

#[derive(Serialize)]
pub(crate) struct Ingested {
    pub(crate) added: usize,
    /// Graphs that the model had already.
    pub(crate) present: usize,
    pub(crate) new_patterns: usize,
    pub(crate) new_points: usize,
    /// The verdict on what was read back.
    #[serde(flatten)]
    pub(crate) report: ModelReport,
}

/// A model, and the graphs to add to it.
pub(crate) type Delivery = (ModelKey, Vec<Arrival>);

/// Models are ingested together up to this much text. A pattern's files list all its models, so writing them
/// again for each model would take quadratic time.
const BATCH_BYTES: usize = 4 << 20;

pub(crate) fn batches(deliveries: &[Delivery]) -> impl Iterator<Item = &[Delivery]> {
    let mut bytes = 0;
    deliveries.chunk_by(move |(_, arrivals), _| {
        bytes += arrivals.iter().map(|arrival| arrival.text.len()).sum::<usize>();
        let has_room = bytes < BATCH_BYTES;
        bytes = if has_room { bytes } else { 0 };
        has_room
    })
}

/// Adds graphs to their models, brings the manifests and patterns up to date, and stamps them.
/// One model's failure does not stop the others.
pub(crate) fn ingest(corpus: &Corpus, batch: &[Delivery]) -> io::Result<Vec<io::Result<Ingested>>> {
    let _lock = corpus.lock()?;
    let mut folders = corpus.pattern_folders()?;
    let admitted: Vec<_> = batch.iter().map(|(key, arrivals)| admit(corpus, key, arrivals)).collect();
    let models: Vec<_> = admitted.iter().flatten().map(|admitted| (&admitted.model, &admitted.listed)).collect();
    let mut stored = patterns::store(corpus, &models, &mut folders).into_iter();
    let finish = |admitted: io::Result<Admitted>| {
        let Admitted { model, mut manifest, added, present, .. } = admitted?;
        let stored = stored.next().transpose()?.unwrap_or_default();
        update_manifest(&mut manifest, &model);
        manifest.save()?;
        let report = model.verify(corpus, &folders);
        model.stamp(&report)?;
        Ok(Ingested { added, present, new_patterns: stored.patterns, new_points: stored.points, report })
    };
    Ok(admitted.into_iter().map(finish).collect())
}

/// A model whose graphs and sidecars are in place.
struct Admitted {
    model: Model,
    manifest: Document,
    /// The patterns that its manifest has so far.
    listed: BTreeSet<String>,
    added: usize,
    present: usize,
}

fn admit(corpus: &Corpus, key: &ModelKey, arrivals: &[Arrival]) -> io::Result<Admitted> {
    let folder = corpus.model_folder(key);
    // What cannot be read cannot be kept, so that is found out before anything is written.
    let manifest = Document::open(folder.join(MANIFEST))?;
    let listed = if manifest.fields.contains_key("patterns") {
        Model::manifest(corpus, key)?.map(|manifest| manifest.patterns)
    } else {
        None
    };
    let brought = |arrival: &Arrival| {
        arrival.origin.as_deref().map_or(Ok(None), |origin| document::read(&sidecar::path_beside(origin)))
    };
    let sidecars: Vec<Option<Map<String, Json>>> = arrivals.iter().map(brought).collect::<Result<_, _>>()?;

    let (places, mut added) = (place(corpus, key, arrivals)?, 0);
    for ((arrival, (name, is_new)), brought) in arrivals.iter().zip(places).zip(sidecars) {
        let path = folder.join(name);
        if is_new {
            atomic::write(&path, &arrival.text)?;
            added += 1;
        }
        if let Some(fields) = brought {
            let mut sidecar = Document::open(sidecar::path_beside(&path))?;
            fields.into_iter().for_each(|(name, value)| _ = sidecar.fields.entry(name).or_insert(value));
            sidecar.save()?;
        }
    }

    let model = Model::read(corpus, key)?;
    write_sidecars(&model)?;
    Ok(Admitted { model, manifest, listed: listed.unwrap_or_default(), added, present: arrivals.len() - added })
}

/// For each arrival, its file name in the model, and whether that file is yet to be written.
///
/// A model may hold one graph twice, and both count. So an arrival keeps its own name if it can,
/// and each existing file stands for one arrival at most.
fn place(corpus: &Corpus, key: &ModelKey, arrivals: &[Arrival]) -> io::Result<Vec<(String, bool)>> {
    let mut taken: BTreeSet<String> = corpus.graph_names(key)?.into_iter().collect();
    let mut unclaimed: FxHashMap<String, BTreeSet<String>> = FxHashMap::default();
    for name in &taken {
        let text = Source::read(corpus.model_folder(key).join(name)).unwrap_or_default().text().to_owned();
        unclaimed.entry(text).or_default().insert(name.clone());
    }
    let mut own_name = |arrival: &Arrival| {
        let name = arrival.origin.as_deref().map(name_of).filter(|name| is_graph(name))?;
        let is_same = unclaimed.get_mut(&arrival.text).is_some_and(|names| names.remove(&name));
        (is_same || taken.insert(name.clone())).then_some((name, !is_same))
    };
    let own: Vec<Option<(String, bool)>> = arrivals.iter().map(&mut own_name).collect();

    let mut free = (0..).map(|number| format!("full_graph_{number:03}.py")).filter(|name| !taken.contains(name));
    let mut other_name = |arrival: &Arrival| match unclaimed.get_mut(&arrival.text).and_then(BTreeSet::pop_first) {
        Some(twin) => (twin, false),
        None => (free.next().unwrap_or_default(), true),
    };
    Ok(arrivals.iter().zip(own).map(|(arrival, own)| own.unwrap_or_else(|| other_name(arrival))).collect())
}

fn write_sidecars(model: &Model) -> io::Result<()> {
    for file in &model.files {
        // A sidecar that cannot be read stays as it is, and fails invariant A.
        let opened = Document::open(sidecar::path_beside(&file.path));
        let (Ok(mut sidecar), Some((graph, inference)), Some(partitioning)) =
            (opened, file.graph(), &file.partitioning)
        else {
            continue;
        };
        sidecar::describe(&mut sidecar, graph, inference);
        sidecar.set("graph", name_of(&file.path));
        if let Some([suite, mode, name]) = model.key.parts() {
            let source =
                json!({"kind": "model", "suite": suite, "mode": mode, "model": name, "graph": name_of(&file.path)});
            overlay(&mut sidecar.fields, "source", source);
        }
        overlay(&mut sidecar.fields, "node_accounting", sidecar::accounting(partitioning.accounting()));
        sidecar.save()?;
    }
    Ok(())
}

/// Sets the fields of `values` in the object under `name`, and keeps its others.
fn overlay(fields: &mut Map<String, Json>, name: &str, values: Json) {
    if let Json::Object(values) = values {
        object(fields, name).extend(values);
    }
}

fn update_manifest(manifest: &mut Document, model: &Model) {
    let sidecars = model.files.iter().map(|file| (name_of(&file.path), name_of(&sidecar::path_beside(&file.path))));
    manifest.fields.entry("schema_version").or_insert(1.into());
    if let Some([suite, mode, name]) = model.key.parts() {
        for (field, value) in [("source", suite), ("model", name), ("mode", mode)] {
            manifest.fields.entry(field).or_insert(value.into());
        }
    }
    manifest.set(
        "patterns",
        Json::from_iter(model.regions().filter_map(|region| region.pattern_hash()).collect::<BTreeSet<_>>()),
    );
    manifest.set("graphs", Json::from_iter(model.files.iter().map(|file| name_of(&file.path))));
    overlay(&mut manifest.fields, "graph_metadata", Json::from_iter(sidecars));
}
