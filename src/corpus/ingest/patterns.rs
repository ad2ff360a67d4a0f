//! Records one model's regions in `canonical/`.

use std::collections::BTreeSet;
use std::io;
use std::path::Path;

use serde_json::{Map, Value as Json};

use crate::corpus::document::{Document, object};
use crate::corpus::layout::PatternFolders;
use crate::corpus::model::Model;
use crate::corpus::pattern::{META, REPRO, SHAPES};
use crate::corpus::{Corpus, ModelKey, atomic, repro};
use crate::ir::OrderedMap;
use crate::meta::Value;
use crate::partition::{Region, target_name};

/// How many were new to the corpus.
#[derive(Default)]
pub(super) struct Stored {
    pub(super) patterns: usize,
    pub(super) points: usize,
}

/// By shape hash: the first region that has it, and how many do.
type Occurrences<'a> = OrderedMap<&'a str, (&'a Region, usize)>;

/// Sets the model's counts in its patterns, and takes it out of those of `listed` that it no longer has.
pub(super) fn store(
    corpus: &Corpus,
    model: &Model,
    listed: &BTreeSet<String>,
    folders: &mut PatternFolders,
) -> io::Result<Stored> {
    let mut patterns: OrderedMap<&str, Occurrences> =
        listed.iter().map(|hash| (&**hash, Occurrences::default())).collect();
    for region in model.regions() {
        if let Some((pattern, shape)) = region.pattern_hash().zip(region.shape_hash()) {
            patterns.entry(pattern).or_default().entry(shape).or_insert((region, 0)).1 += 1;
        }
    }
    let mut stored = Stored::default();
    for (hash, occurrences) in patterns {
        let example = occurrences.first().map(|(_, &(region, _))| region);
        if let Some(region) = example {
            let folder = folders.entry(hash.into()).or_insert_with(|| corpus.pattern_folder(&region.label(), hash));
            if !folder.join(REPRO).exists() {
                atomic::write(&folder.join(REPRO), &repro::stored(region))?;
                stored.patterns += 1;
            }
        }
        if let Some(folder) = folders.get(hash) {
            stored.points += update_shapes(folder, &model.key, &occurrences)?;
            update_meta(folder, &model.key, hash, example)?;
        }
    }
    Ok(stored)
}

/// Returns how many points are new.
fn update_shapes(folder: &Path, key: &ModelKey, occurrences: &Occurrences<'_>) -> io::Result<usize> {
    let mut shapes = Document::open(folder.join(SHAPES))?;
    let malformed = shapes.malformed("points", "it must be a list of objects");
    let Json::Array(points) = shapes.fields.entry("points").or_insert(Json::Array(Vec::new())) else {
        return Err(malformed.into());
    };

    let mut pending = occurrences.clone();
    for point in points.iter_mut() {
        let point = point.as_object_mut().ok_or_else(|| malformed.clone())?;
        match point.get("shape_hash").and_then(Json::as_str).and_then(|hash| pending.shift_remove(hash)) {
            Some((_, count)) => {
                _ = object(object(point, "models"), key.as_str()).insert("occurrences".into(), count.into())
            }
            None => {
                _ = point
                    .get_mut("models")
                    .and_then(Json::as_object_mut)
                    .map(|models| models.shift_remove(key.as_str()))
            }
        }
    }
    for (&hash, &(region, count)) in &pending {
        let inputs: Vec<Value> = region.canonical.inputs().cloned().collect();
        let mut point = Map::from_iter([("shape_hash".into(), hash.into())]);
        object(object(&mut point, "models"), key.as_str()).insert("occurrences".into(), count.into());
        point.extend(repro::point(&region.canonical_form(), &inputs).map_err(io::Error::other)?);
        points.push(point.into());
    }
    shapes.save().map(|()| pending.len())
}

/// `example` is a region of the model that has the pattern, if it still has one.
fn update_meta(folder: &Path, key: &ModelKey, hash: &str, example: Option<&Region>) -> io::Result<()> {
    let mut meta = Document::open(folder.join(META))?;
    if let Some(region) = example.filter(|_| meta.is_new()) {
        let mut operators: Vec<&str> = region.targets.iter().map(target_name).collect();
        operators.sort_unstable();
        meta.set("pattern_hash", hash);
        meta.set("kind", if region.reductions().is_empty() { "pointwise" } else { "reduction" });
        meta.set("reduction_types", region.reductions());
        meta.set("n_ops", operators.len());
        meta.set("origin_ops", operators);
    }
    let known = meta.fields.get("models").and_then(Json::as_array).into_iter().flatten().filter_map(Json::as_str);
    let mut models: BTreeSet<String> = known.map(String::from).collect();
    let changed = if example.is_some() { models.insert(key.to_string()) } else { models.remove(key.as_str()) };
    if changed {
        meta.set("n_models", models.len());
        meta.set("models", Json::from_iter(models));
        meta.save()?;
    }
    Ok(())
}
