//! A stored pattern: reading its folder, and the corpus invariants about it.

use std::path::Path;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Map, Value as Json, json};

use super::layout::{hash_in_name, name_of};
use super::verdict::{CorpusReport, Problem};
use crate::base::diag::Severity;
use crate::base::wording::count;
use crate::engines::partition::hash_of_stored;
use crate::infer::infer;
use crate::ir::meta::Value;
use crate::ir::{Annotation, Arg, ArgKind, Graph, NodeId, OrderedMap};
use crate::load::sidecar::Symbols;
use crate::load::sidecar::document::{self, Malformed};
use crate::load::sidecar::input_spec::Spec;
use crate::source::{Source, cause};
use crate::syntax::{parse, parse_literal};

pub(crate) const REPRO: &str = "repro.py";
pub(super) const SHAPES: &str = "shapes.json";
pub(super) const META: &str = "meta.json";

/// A pattern that more models use is worth a warning if it has no shapes.
const FEW_MODELS: usize = 3;

#[derive(Deserialize)]
pub(super) struct Shapes {
    pub(super) points: Vec<Point>,
    symbols: Option<Symbols>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Point {
    pub(super) shape_hash: String,
    inputs: Option<Vec<Json>>,
    pub(super) models: OrderedMap<String, Use>,
    bindings: Option<OrderedMap<String, i64>>,
}

#[derive(Default, Deserialize)]
pub(super) struct Use {
    pub(super) occurrences: Option<u32>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Meta {
    n_models: usize,
    models: Vec<String>,
}

/// The pattern's graph and its text.
pub(super) fn read_repro(folder: &Path) -> Result<(Graph, Source), String> {
    let source = Source::read(folder.join(REPRO)).map_err(|error| format!("cannot read {REPRO}: {}", cause(&error)))?;
    let mut parsed = parse(&source);
    if let Some(error) = parsed.diagnostics.first() {
        return Err(format!(
            "{REPRO}, at line {}: {}",
            source.position(error.span().range().start).line,
            error.message()
        ));
    }
    let graph = parsed.graphs.pop().ok_or_else(|| format!("{REPRO} holds no graph: it {}", source.appearance()))?;
    Ok((graph, source))
}

/// Applies the corpus invariants to one folder of `canonical/`.
pub(super) fn verify(folder: &Path) -> CorpusReport {
    let (name, mut report) = (name_of(folder), CorpusReport::default());
    let problem = |message: String| Problem { subject: format!("canonical/{name}"), message };
    let malformed = |malformed: Malformed| problem(malformed.within(folder).to_string());
    report.patterns = folder.join(REPRO).is_file().into();
    report.shape_files = folder.join(SHAPES).is_file().into();

    let shapes =
        document::read::<Shapes>(&folder.join(SHAPES)).map_err(|error| report.failures.insert(malformed(error)));
    let meta = document::read::<Meta>(&folder.join(META)).map_err(|error| report.failures.insert(malformed(error)));
    let (mut graph, source) = match read_repro(folder) {
        Ok(repro) => repro,
        Err(message) => {
            return CorpusReport {
                failures: report.failures.into_iter().chain([problem(message)]).collect(),
                ..report
            };
        }
    };
    if let hash = hash_of_stored(&graph)
        && hash != hash_in_name(&name)
    {
        report.warnings.insert(problem(format!("{REPRO} hashes to {hash}, which is not the folder's name")));
    }
    let Ok(shapes) = shapes else { return report };
    let users = meta.ok().flatten().map_or(0, |meta| meta.n_models.max(meta.models.len()));
    if users > FEW_MODELS && shapes.as_ref().is_none_or(|shapes| shapes.points.is_empty()) {
        report.warnings.insert(problem(format!("{users} models use it, and it has no shapes")));
    }

    let (points, hints) = points(shapes, &source);
    let ids: Vec<NodeId> = graph.nodes().map(|(id, _)| id).collect();
    // The annotations are those of one point, and say nothing of the others.
    ids.iter().for_each(|&id| graph.node_mut(id).annotation = None);
    for (index, point) in points.iter().enumerate() {
        let failure = match load(point, &hints) {
            Ok(values) => {
                report.points += 1;
                rejection(&mut graph, &ids, values)
                    .map(|why| format!("the pattern rejects the inputs of point {index} ({}): {why}", point.shape_hash))
            }
            Err((place, why)) => Some(format!("{SHAPES}, at points[{index}].{place}: {why}")),
        };
        report.failures.extend(failure.map(problem));
    }
    if points.is_empty() {
        report.failures.insert(problem("it has no point that can be loaded".into()));
    }
    report
}

/// The inputs of each point of the pattern whose repro is at `path`, as far as they can be read.
pub(crate) fn stored_inputs(path: &Path, repro: &Source) -> Vec<Vec<Value>> {
    let shapes = document::read::<Shapes>(&path.with_file_name(SHAPES)).ok().flatten();
    let (points, hints) = points(shapes, repro);
    points.iter().filter_map(|point| load(point, &hints).ok()).collect()
}

/// The points, and the example values of their symbols.
fn points(shapes: Option<Shapes>, repro: &Source) -> (Vec<Point>, OrderedMap<String, i64>) {
    let (points, hints) =
        shapes.map_or_else(Default::default, |shapes| (shapes.points, Symbols::hints(shapes.symbols)));
    (if points.is_empty() { Vec::from_iter(legacy_point(repro.text())) } else { points }, hints)
}

/// A point's inputs, or the place and the reason that they cannot be read.
fn load(point: &Point, hints: &OrderedMap<String, i64>) -> Result<Vec<Value>, (String, String)> {
    let bound = |name: &str| {
        point.bindings.iter().chain([hints]).find_map(|values| values.get(name)).map(|&value| value.into())
    };
    let input = |(index, entry)| {
        let mut value = Spec::parse(entry).map_err(|why| (format!("inputs[{index}]"), why))?.value;
        value.map_dims(&|size| size.substitute(&bound));
        Ok(value)
    };
    point.inputs.as_ref().ok_or(("inputs".into(), "it is missing".into()))?.iter().enumerate().map(input).collect()
}

/// The first error that `graph` has when its inputs are `values`.
fn rejection(graph: &mut Graph, ids: &[NodeId], values: Vec<Value>) -> Option<String> {
    let takes = ids.iter().take_while(|&&id| graph[id].target.is_input()).count();
    if takes != values.len() {
        return Some(format!("it takes {}, not {}", count(takes, "input"), values.len()));
    }
    for (&id, claim) in ids.iter().zip(values) {
        graph.node_mut(id).annotation = Some(Arc::new(Annotation { source: "".into(), claim }));
    }
    infer(graph)
        .diagnostics()
        .iter()
        .find(|finding| finding.severity() == Severity::Error)
        .map(|error| error.message().into())
}

/// The one point of a version 2 repro: `_shapes_config = "(T([8, 4], f32, stride=(1, 8)), S([32]))"`.
fn legacy_point(repro: &str) -> Option<Point> {
    let line = repro.lines().find_map(|line| line.strip_prefix("_shapes_config")?.trim_start().strip_prefix('='))?;
    let ArgKind::Str(config) = parse_literal(line.trim())?.kind else { return None };
    let config = parse_literal(&config)?;
    let numbers = |list: &Arg| list.items()?.iter().map(Arg::as_int).collect::<Option<Json>>();
    let spec = |entry: &Arg| {
        let ArgKind::Object(call) = &entry.kind else { return Some(json!(["sc", entry.as_int()?])) };
        match (&*call.constructor, &call.args[..]) {
            ("S", [sizes]) => Some(json!(["S", numbers(sizes)?])),
            ("T", [shape, Arg { kind: ArgKind::Unresolved(dtype), .. }, ..]) => {
                let strides = call.keywords.get("stride").and_then(|keyword| numbers(&keyword.value));
                Some(json!([numbers(shape)?, &**dtype, Map::from_iter(strides.map(|strides| ("st".into(), strides)))]))
            }
            _ => None,
        }
    };
    let inputs = config.items().unwrap_or(std::slice::from_ref(&config)).iter().map(spec).collect::<Option<_>>()?;
    Some(Point { shape_hash: "_shapes_config".into(), inputs: Some(inputs), ..Point::default() })
}
