//! The inputs that a stored pattern was met with: the points of its `shapes.json`.

use std::path::Path;

use serde::Deserialize;
use serde_json::Value as Json;

use super::Symbols;
use super::document;
use super::input_spec::{BadSpec, Spec};
use crate::ir::meta::Value;
use crate::ir::{Arg, ArgKind, OrderedMap};
use crate::source::Source;
use crate::syntax::parse_literal;

pub(crate) const REPRO: &str = "repro.py";
pub(crate) const SHAPES: &str = "shapes.json";

#[derive(Default, Deserialize)]
pub(crate) struct Shapes {
    pub(crate) points: Vec<Point>,
    symbols: Option<Symbols>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Point {
    pub(crate) shape_hash: String,
    inputs: Option<Vec<Json>>,
    pub(crate) models: OrderedMap<String, Occurrences>,
    bindings: Option<OrderedMap<String, i64>>,
}

/// How often one model has a point.
#[derive(Default, Deserialize)]
pub(crate) struct Occurrences {
    pub(crate) occurrences: Option<u32>,
}

/// Why a point's inputs cannot be read. It starts with their place in the point.
#[derive(Debug, thiserror::Error)]
pub(crate) enum BadPoint {
    #[error("inputs: it is missing")]
    NoInputs,
    #[error("inputs[{0}]: {1}")]
    Input(usize, BadSpec),
}

impl Shapes {
    /// Each point's shape hash and inputs. A repro of version 2 has no such file, and carries its one point itself.
    pub(crate) fn into_inputs(self, repro: &Source) -> Vec<(String, Result<Vec<Value>, BadPoint>)> {
        let hints = Symbols::hints(self.symbols);
        let points = if self.points.is_empty() {
            Vec::from_iter(Point::in_repro(repro.text()))
        } else {
            self.points
        };
        points
            .iter()
            .map(|point| (point.shape_hash.clone(), point.inputs(&hints)))
            .collect()
    }
}

/// The inputs of each point of the pattern whose repro is at `path`, as far as they can be read.
pub(super) fn stored_inputs(path: &Path, repro: &Source) -> Vec<Vec<Value>> {
    let shapes = document::read::<Shapes>(&path.with_file_name(SHAPES))
        .ok()
        .flatten()
        .unwrap_or_default();
    shapes
        .into_inputs(repro)
        .into_iter()
        .filter_map(|(_, inputs)| inputs.ok())
        .collect()
}

impl Point {
    fn inputs(&self, hints: &OrderedMap<String, i64>) -> Result<Vec<Value>, BadPoint> {
        let bound = |name: &str| {
            self.bindings
                .iter()
                .chain([hints])
                .find_map(|values| values.get(name))
                .map(|&value| value.into())
        };
        let input = |(index, entry)| {
            let mut value = Spec::parse(entry)
                .map_err(|why| BadPoint::Input(index, why))?
                .value;
            value.map_dims(&|size| size.substitute(&bound));
            Ok(value)
        };
        self.inputs
            .as_ref()
            .ok_or(BadPoint::NoInputs)?
            .iter()
            .enumerate()
            .map(input)
            .collect()
    }

    /// Reads `_shapes_config = "(T([8, 4], f32, stride=(1, 8)), S([32]))"`.
    fn in_repro(repro: &str) -> Option<Point> {
        let line = repro.lines().find_map(|line| {
            line.strip_prefix("_shapes_config")?
                .trim_start()
                .strip_prefix('=')
        })?;
        let ArgKind::Str(config) = parse_literal(line.trim())?.kind else {
            return None;
        };
        let config = parse_literal(&config)?;
        let entries = config.items().unwrap_or(std::slice::from_ref(&config));
        let inputs = entries.iter().map(spec_of_entry).collect::<Option<_>>()?;
        Some(Point {
            shape_hash: "_shapes_config".into(),
            inputs: Some(inputs),
            ..Point::default()
        })
    }
}

fn spec_of_entry(entry: &Arg) -> Option<Json> {
    let numbers = |list: &Arg| {
        list.items()?
            .iter()
            .map(Arg::as_int)
            .collect::<Option<Json>>()
    };
    let ArgKind::Object(call) = &entry.kind else {
        return Some(Json::from([Json::from("sc"), entry.as_int()?.into()]));
    };
    match (&*call.constructor, &call.args[..]) {
        ("S", [sizes]) => Some(Json::from(["S".into(), numbers(sizes)?])),
        (
            "T",
            [
                shape,
                Arg {
                    kind: ArgKind::Unresolved(dtype),
                    ..
                },
                ..,
            ],
        ) => {
            let strides = call
                .keywords
                .get("stride")
                .and_then(|keyword| numbers(&keyword.value));
            Some(Json::from([
                numbers(shape)?,
                dtype.as_ref().into(),
                Json::from_iter(strides.map(|strides| ("st", strides))),
            ]))
        }
        _ => None,
    }
}
