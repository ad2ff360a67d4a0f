//! Adds graphs to a corpus. Start at [`ingest`].
//!
//! A model's counts are always worked out from all of its graphs and then set, never added to.
//! So doing it twice changes nothing, and doing it again completes a run that was killed. Files
//! are written in an order in which none refers to one that does not exist yet.

pub(crate) mod command;
mod patterns;
mod placement;
mod report;
mod shared_text;

use std::collections::BTreeSet;
use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use serde::Serialize;
use serde_json::{Map, Value as Json};

use self::placement::{Place, place};
use super::layout::{MANIFEST, is_graph, name_of};
use super::model::{Manifest, Model, Partitioned};
use super::verdict::ModelReport;
use super::{Corpus, CorpusError, ModelKey, invariants};
use crate::base::atomic;
use crate::config::Config;
use crate::load::sidecar;
use crate::load::sidecar::accounting::NodeAccounting;
use crate::load::sidecar::document::{Document, object};

type Fields = Map<String, Json>;

/// A graph to add.
struct Arrival {
    /// The file that it came from, if that holds no other. Its name comes along.
    origin: Option<PathBuf>,
    text: String,
    /// The one beside its file. Empty if there is none.
    sidecar: Fields,
    /// What the graph was found to take and give, unless its sidecar says so. The text alone may not have the types.
    description: Fields,
}

/// A model, and the graphs to add to it.
struct Delivery {
    key: ModelKey,
    /// The one that governs the model's folder.
    config: Config,
    arrivals: Vec<Arrival>,
}

#[derive(Serialize)]
struct Ingested {
    added: usize,
    /// Graphs that the model had already.
    present: usize,
    new_patterns: usize,
    new_points: usize,
    /// The verdict on what was read back.
    #[serde(flatten)]
    report: ModelReport,
}

/// What became of one model. A pattern that cannot be stored fails all the models that have it.
type ModelResult<T> = Result<T, Arc<CorpusError>>;

/// Models are ingested together up to this much text. A pattern's files list all its models, so writing them
/// again for each model would take quadratic time.
const BATCH_BYTES: usize = 4 << 20;

fn batches(deliveries: &[Delivery]) -> impl Iterator<Item = &[Delivery]> {
    let mut bytes = 0;
    deliveries.chunk_by(move |delivery, _| {
        bytes += delivery
            .arrivals
            .iter()
            .map(|arrival| arrival.text.len())
            .sum::<usize>();
        let has_room = bytes < BATCH_BYTES;
        bytes = if has_room { bytes } else { 0 };
        has_room
    })
}

/// Adds graphs to their models, brings the manifests and patterns up to date, and stamps them.
/// One model's failure does not stop the others.
fn ingest(corpus: &Corpus, batch: &[Delivery]) -> Result<Vec<ModelResult<Ingested>>, CorpusError> {
    let _lock = corpus.lock()?;
    let mut folders = corpus.pattern_folders()?;
    let admitted: Vec<_> = batch
        .iter()
        .map(|delivery| admit(corpus, delivery))
        .collect();
    let models: Vec<_> = admitted
        .iter()
        .flatten()
        .map(|admitted| (&admitted.model, &admitted.listed))
        .collect();
    let mut stored = patterns::store(corpus, &models, &mut folders).into_iter();
    let finish = |admitted: Result<Admitted, CorpusError>| -> ModelResult<Ingested> {
        let Admitted {
            model,
            mut manifest,
            added,
            present,
            ..
        } = admitted?;
        let stored = stored.next().transpose()?.unwrap_or_default();
        update_manifest(&mut manifest, &model);
        manifest.save().map_err(CorpusError::from)?;
        let report = invariants::verify(&model, corpus, &folders);
        model.stamp(&report).map_err(CorpusError::from)?;
        Ok(Ingested {
            added,
            present,
            new_patterns: stored.patterns,
            new_points: stored.points,
            report,
        })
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

fn admit(
    corpus: &Corpus,
    Delivery {
        key,
        config,
        arrivals,
    }: &Delivery,
) -> Result<Admitted, CorpusError> {
    // What cannot be read cannot be kept, so that is found out before anything is written.
    let manifest = Document::open(corpus.model_folder(key).join(MANIFEST))?;
    let listed = listed_patterns(corpus, key, &manifest)?;

    let mut added = 0;
    for (arrival, Place { path, is_new }) in arrivals.iter().zip(place(corpus, key, arrivals)?) {
        if is_new {
            atomic::write(&path, &arrival.text)?;
            added += 1;
        }
        // A sidecar that cannot be read stays as it is, and fails invariant A.
        if let Ok(mut sidecar) = Document::open(sidecar::path_beside(&path)) {
            fill_in(&mut sidecar.fields, arrival.sidecar.clone());
            describe(&mut sidecar.fields, || Some(arrival.description.clone()));
            if !sidecar.fields.is_empty() {
                sidecar.save()?;
            }
        }
    }

    let model = Model::read(corpus, key, config)?;
    model
        .graphs
        .iter()
        .try_for_each(|graph| update_sidecar(graph, key))?;
    Ok(Admitted {
        model,
        manifest,
        listed,
        added,
        present: arrivals.len() - added,
    })
}

/// Many programs keep a `manifest.json`, and only that of a corpus may be edited.
fn listed_patterns(
    corpus: &Corpus,
    key: &ModelKey,
    manifest: &Document,
) -> Result<BTreeSet<String>, CorpusError> {
    let is_hash =
        |text: &String| text.len() == 12 && text.bytes().all(|digit| digit.is_ascii_hexdigit());
    let is_ours = |own: &Manifest| {
        own.patterns.iter().all(is_hash) && own.graphs.iter().all(|name| is_graph(name))
    };
    if manifest.fields.is_empty() {
        return Ok(BTreeSet::new());
    }
    let own = if manifest.fields.contains_key("patterns") {
        Manifest::read(corpus, key)?
    } else {
        None
    };
    let foreign = || CorpusError::ForeignManifest(corpus.model_folder(key).join(MANIFEST));
    own.filter(is_ours)
        .map(|own| own.patterns)
        .ok_or_else(foreign)
}

/// Adds those of `more` that `fields` lacks.
fn fill_in(fields: &mut Fields, more: Fields) {
    more.into_iter()
        .for_each(|(name, value)| _ = fields.entry(name).or_insert(value));
}

/// Puts a description first in a sidecar that has none.
fn describe(fields: &mut Fields, description: impl FnOnce() -> Option<Fields>) {
    if !fields.contains_key("inputs")
        && let Some(description) = description()
    {
        let earlier = std::mem::replace(fields, description);
        fill_in(fields, earlier);
    }
}

/// Where a graph stands in the corpus.
#[derive(Serialize)]
struct GraphSource<'a> {
    kind: &'static str,
    suite: &'a str,
    mode: &'a str,
    model: &'a str,
    graph: &'a str,
}

fn update_sidecar(
    Partitioned { file, partitioning }: &Partitioned,
    key: &ModelKey,
) -> io::Result<()> {
    let opened = Document::open(sidecar::path_beside(&file.path));
    let (Ok(mut sidecar), Some((graph, inference)), Some(partitioning)) =
        (opened, file.graph(), partitioning)
    else {
        return Ok(());
    };
    describe(&mut sidecar.fields, || sidecar::describe(graph, inference));
    sidecar.set("graph", file.name());
    if let Some([suite, mode, model]) = key.parts() {
        let source = GraphSource {
            kind: "model",
            suite,
            mode,
            model,
            graph: &file.name(),
        };
        overlay(&mut sidecar.fields, "source", serde_json::to_value(source)?);
    }
    let calls = partitioning.accounting();
    let accounting = NodeAccounting::new(
        &calls.fusible_in_partition,
        &calls.fusible_unpartitioned,
        &calls.non_fusible,
    );
    overlay(
        &mut sidecar.fields,
        "node_accounting",
        serde_json::to_value(accounting)?,
    );
    sidecar.save()
}

/// Sets the fields of `values` in the object under `name`, and keeps its others.
fn overlay(fields: &mut Fields, name: &str, values: Json) {
    if let (Some(object), Json::Object(values)) = (object(fields, name), values) {
        object.extend(values);
    }
}

fn update_manifest(manifest: &mut Document, model: &Model) {
    manifest.fields.entry("schema_version").or_insert(1.into());
    if let Some([suite, mode, name]) = model.key.parts() {
        for (field, value) in [("source", suite), ("model", name), ("mode", mode)] {
            manifest.fields.entry(field).or_insert(value.into());
        }
    }
    let patterns: BTreeSet<&str> = model
        .regions()
        .filter_map(|region| region.pattern_hash())
        .collect();
    manifest.set("patterns", Json::from_iter(patterns));
    manifest.set(
        "graphs",
        Json::from_iter(model.files().map(|file| file.name())),
    );
    let sidecars = model
        .files()
        .map(|file| (file.name(), name_of(&sidecar::path_beside(&file.path))));
    overlay(
        &mut manifest.fields,
        "graph_metadata",
        Json::from_iter(sidecars),
    );
}
