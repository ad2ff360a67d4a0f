//! Records models' regions in `canonical/`.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Map, Value as Json};

use super::ModelResult;
use crate::base::atomic;
use crate::engines::partition::{Region, target_name};
use crate::engines::repro;
use crate::features::corpus::layout::PatternFolders;
use crate::features::corpus::model::Model;
use crate::features::corpus::pattern::META;
use crate::features::corpus::{Corpus, CorpusError, ModelKey};
use crate::ir::OrderedMap;
use crate::ir::meta::Value;
use crate::load::sidecar::document::{Document, object};
use crate::load::sidecar::points::{REPRO, SHAPES};

/// How many were new to the corpus.
#[derive(Default)]
pub(super) struct Stored {
    pub(super) patterns: usize,
    pub(super) points: usize,
}

/// By shape hash: the first region that has it, and how many do.
type Occurrences<'a> = OrderedMap<&'a str, (&'a Region, usize)>;

/// One model's regions of one pattern. There are none if it no longer has the pattern.
struct ModelShare<'a> {
    /// The model's place in the batch.
    model: usize,
    key: &'a ModelKey,
    occurrences: Occurrences<'a>,
}

/// Sets each model's counts in its patterns, and takes it out of those listed with it that it no longer has.
pub(super) fn store(
    corpus: &Corpus,
    models: &[(&Model, &BTreeSet<String>)],
    folders: &mut PatternFolders,
) -> Vec<ModelResult<Stored>> {
    let mut patterns: OrderedMap<&str, Vec<ModelShare>> = OrderedMap::default();
    for (index, &(model, listed)) in models.iter().enumerate() {
        for (hash, occurrences) in occurrences(model, listed) {
            patterns.entry(hash).or_default().push(ModelShare {
                model: index,
                key: &model.key,
                occurrences,
            });
        }
    }
    let mut stored: Vec<ModelResult<Stored>> =
        models.iter().map(|_| Ok(Stored::default())).collect();
    for (hash, uses) in patterns {
        if let Err(error) =
            store_pattern(corpus, hash, &uses, folders, &mut stored).map_err(Arc::new)
        {
            uses.iter()
                .for_each(|failed| stored[failed.model] = Err(Arc::clone(&error)));
        }
    }
    stored
}

fn occurrences<'a>(
    model: &'a Model,
    listed: &'a BTreeSet<String>,
) -> OrderedMap<&'a str, Occurrences<'a>> {
    let mut patterns: OrderedMap<&str, Occurrences> = listed
        .iter()
        .map(|hash| (&**hash, Occurrences::default()))
        .collect();
    for region in model.regions() {
        if let Some((pattern, shape)) = region.pattern_hash().zip(region.shape_hash()) {
            patterns
                .entry(pattern)
                .or_default()
                .entry(shape)
                .or_insert((region, 0))
                .1 += 1;
        }
    }
    patterns
}

fn store_pattern(
    corpus: &Corpus,
    hash: &str,
    uses: &[ModelShare<'_>],
    folders: &mut PatternFolders,
    stored: &mut [ModelResult<Stored>],
) -> Result<(), CorpusError> {
    let example = uses
        .iter()
        .find_map(|first| Some((first.model, first.occurrences.first()?.1.0)));
    if let Some((model, region)) = example {
        let folder = folders
            .entry(hash.into())
            .or_insert_with(|| corpus.pattern_folder(&region.label(), hash));
        if !folder.join(REPRO).exists() {
            atomic::write(&folder.join(REPRO), &repro::stored(region))?;
            stored[model]
                .iter_mut()
                .for_each(|stored| stored.patterns += 1);
        }
    }
    let Some(folder) = folders.get(hash) else {
        return Ok(());
    };
    let mut shapes = Document::open(folder.join(SHAPES))?;
    for ModelShare {
        model,
        key,
        occurrences,
    } in uses
    {
        let new_points = update_shapes(&mut shapes, key, occurrences)?;
        stored[*model]
            .iter_mut()
            .for_each(|stored| stored.points += new_points);
    }
    shapes.save()?;
    update_meta(folder, hash, uses, example.map(|(_, region)| region))
}

/// Returns how many points are new.
fn update_shapes(
    shapes: &mut Document,
    key: &ModelKey,
    occurrences: &Occurrences<'_>,
) -> Result<usize, CorpusError> {
    let malformed = shapes.malformed(
        "points",
        "it must be a list of objects, each with an object of `models`",
    );
    let Json::Array(points) = shapes
        .fields
        .entry("points")
        .or_insert(Json::Array(Vec::new()))
    else {
        return Err(malformed.into());
    };

    let mut pending = occurrences.clone();
    for point in points.iter_mut() {
        let point = point.as_object_mut().ok_or_else(|| malformed.clone())?;
        match point
            .get("shape_hash")
            .and_then(Json::as_str)
            .and_then(|hash| pending.shift_remove(hash))
        {
            Some((_, count)) => {
                set_occurrences(point, key, count).ok_or_else(|| malformed.clone())?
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
        let inputs: Vec<Value> = region.canonical().inputs().cloned().collect();
        let mut point = Map::from_iter([("shape_hash".into(), hash.into())]);
        set_occurrences(&mut point, key, count);
        point.extend(
            repro::point(&region.canonical_form(), &inputs)
                .map_err(|input| CorpusError::UntypedInput(input.0))?,
        );
        points.push(point.into());
    }
    Ok(pending.len())
}

/// `None` if the point has something else where the count belongs.
fn set_occurrences(point: &mut Map<String, Json>, key: &ModelKey, count: usize) -> Option<()> {
    object(object(point, "models")?, key.as_str())?.insert("occurrences".into(), count.into());
    Some(())
}

/// `example` is a region that has the pattern, if one of these models still has it.
fn update_meta(
    folder: &Path,
    hash: &str,
    uses: &[ModelShare<'_>],
    example: Option<&Region>,
) -> Result<(), CorpusError> {
    let mut meta = Document::open(folder.join(META))?;
    if let Some(region) = example.filter(|_| meta.is_new()) {
        let mut operators: Vec<&str> = region.targets.iter().map(target_name).collect();
        operators.sort_unstable();
        meta.set("pattern_hash", hash);
        meta.set(
            "kind",
            if region.reductions().is_empty() {
                "pointwise"
            } else {
                "reduction"
            },
        );
        meta.set("reduction_types", region.reductions());
        meta.set("n_ops", operators.len());
        meta.set("origin_ops", operators);
    }
    let known = meta
        .fields
        .get("models")
        .map(Option::<BTreeSet<String>>::deserialize)
        .transpose();
    let known =
        known.map_err(|_| meta.malformed("models", "it must be a list of the models' keys"))?;
    let mut models = known.flatten().unwrap_or_default();
    let mut changed = false;
    for ModelShare {
        key, occurrences, ..
    } in uses
    {
        changed |= if occurrences.is_empty() {
            models.remove(key.as_str())
        } else {
            models.insert(key.to_string())
        };
    }
    if changed {
        meta.set("n_models", models.len());
        meta.set("models", Json::from_iter(models));
        meta.save()?;
    }
    Ok(())
}
