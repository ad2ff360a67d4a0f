//! The files that describe a graph: its sidecar, such as `full_graph_000.meta.json`, and a stored pattern's points.

pub(crate) mod accounting;
pub(crate) mod agreement;
pub(crate) mod document;
pub(crate) mod input_spec;
pub(crate) mod input_types;
pub(crate) mod model_key;
pub(crate) mod points;
pub(crate) mod valid_indices;

use std::io;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value as Json};

use self::document::{Document, Malformed};
use self::input_spec::{BadSpec, PlainTensor, Spec};
use crate::infer::Inference;
use crate::ir::sym::Dim;
use crate::ir::{Graph, OrderedMap, Target};

const VERSION: u64 = 2;

/// The example value of a symbol for which nothing gives one.
pub(super) const DEFAULT_HINT: i64 = 16;

pub(crate) fn path_beside(graph: &Path) -> PathBuf {
    graph.with_extension("meta.json")
}

/// What a sidecar says about building the graph's inputs.
pub(crate) struct Sidecar {
    pub(super) inputs: Vec<Spec>,
    pub(super) attributes: OrderedMap<String, Spec>,
    pub(super) hints: OrderedMap<String, i64>,
}

#[derive(Deserialize)]
struct Fields<Entry> {
    schema_version: Option<u64>,
    inputs: Option<Vec<Entry>>,
    tensor_attrs: Option<OrderedMap<String, Json>>,
    symbols: Option<Symbols>,
}

#[derive(Deserialize)]
struct Symbols(OrderedMap<String, Symbol>);

#[derive(Deserialize)]
struct Symbol {
    hint: Option<i64>,
}

impl Symbols {
    fn hints(symbols: Option<Symbols>) -> OrderedMap<String, i64> {
        symbols
            .into_iter()
            .flat_map(|symbols| symbols.0)
            .filter_map(|(name, symbol)| Some((name, symbol.hint?)))
            .collect()
    }
}

impl Sidecar {
    /// `None` if there is no sidecar, or only one that holds a stamp.
    pub(crate) fn beside(graph: &Path) -> Result<Option<Sidecar>, Malformed> {
        let path = path_beside(graph);
        Sidecar::read(&path, PlainTensor::spec)
            .or_else(|_| Sidecar::read(&path, |entry: Json| Spec::parse(&entry)))
    }

    fn read<Entry: DeserializeOwned>(
        path: &Path,
        spec: fn(Entry) -> Result<Spec, BadSpec>,
    ) -> Result<Option<Sidecar>, Malformed> {
        let Some(Fields {
            schema_version,
            inputs: Some(inputs),
            tensor_attrs,
            symbols,
        }) = document::read(path)?
        else {
            return Ok(None);
        };
        if let Some(version) = schema_version.filter(|&version| version > VERSION) {
            let problem = format!("fxi reads versions 1 and {VERSION}, not {version}");
            return Err(Malformed::new(path, "schema_version", problem));
        }
        let input = |(index, entry)| {
            spec(entry)
                .map_err(|problem| Malformed::new(path, format_args!("inputs[{index}]"), problem))
        };
        let attribute = |(name, entry): (String, Json)| match Spec::parse(&entry) {
            Ok(spec) => Ok((name, spec)),
            Err(problem) => Err(Malformed::new(
                path,
                format_args!("tensor_attrs.{name}"),
                problem,
            )),
        };
        let attributes = tensor_attrs.into_iter().flatten().map(attribute);
        Ok(Some(Sidecar {
            inputs: inputs
                .into_iter()
                .enumerate()
                .map(input)
                .collect::<Result<_, _>>()?,
            attributes: attributes.collect::<Result<_, _>>()?,
            hints: Symbols::hints(symbols),
        }))
    }
}

/// The fields of a sidecar that follow from the graph itself. `None` unless each input has a type.
pub(crate) fn describe(graph: &Graph, inference: &Inference) -> Option<Map<String, Json>> {
    let mut generators = self::valid_indices::generators(graph, inference);
    let mut entry = |id, name: Option<String>| {
        let options = [("n", name.map(Json::from)), ("gen", generators.remove(&id))];
        let options = options
            .into_iter()
            .filter_map(|(key, value)| Some((key.to_owned(), value?)))
            .collect();
        input_spec::write(inference.value(id), options, |size| {
            size.substitute(&|_| Some(DEFAULT_HINT.into()))
        })
    };
    let inputs = || {
        graph
            .nodes()
            .filter(|(_, node)| node.target == Target::Input)
    };
    let described = inputs()
        .map(|(id, node)| entry(id, Some(node.name().into())))
        .collect::<Option<Json>>()?;
    let attributes: Json = graph
        .nodes()
        .filter_map(|(id, node)| Some((attribute_name(&node.target)?.to_owned(), entry(id, None)?)))
        .collect();
    let results = graph.output().map(|output| &graph[output].args[0]);
    let results = results
        .into_iter()
        .flat_map(|result| result.items().unwrap_or(std::slice::from_ref(result)));
    let outputs = results
        .enumerate()
        .filter_map(|(index, result)| entry(result.as_node()?, Some(format!("output_{index}"))));
    let symbols = inputs()
        .flat_map(|(id, _)| inference.value(id).dims())
        .flat_map(Dim::symbols);
    let symbols: Map<String, Json> = symbols
        .map(|name| (name.into(), Json::from_iter([("hint", DEFAULT_HINT)])))
        .collect();

    let fields = [
        ("schema_version", VERSION.into()),
        ("inputs", described),
        ("outputs", outputs.collect()),
        ("tensor_attrs", attributes),
    ];
    let symbols = (!symbols.is_empty()).then(|| ("symbols", symbols.into()));
    Some(
        fields
            .into_iter()
            .chain(symbols)
            .map(|(name, value)| (name.to_owned(), value))
            .collect(),
    )
}

/// The key of an attribute in `tensor_attrs`.
pub(super) fn attribute_name(target: &Target) -> Option<&str> {
    target.member().filter(|_| !target.is_call())
}

/// Records the outcome of the round trip. A sidecar that cannot be read is left as it is.
pub(crate) fn stamp(
    graph: &Path,
    failure: Option<&str>,
    spelling_notes: &[String],
) -> io::Result<()> {
    let Ok(mut sidecar) = Document::open(path_beside(graph)) else {
        return Ok(());
    };
    if sidecar.is_new() {
        sidecar.set(
            "graph",
            graph.file_name().unwrap_or_default().to_string_lossy(),
        );
    }
    sidecar.set(
        "roundtrip",
        failure.map_or("ok".into(), |reason| format!("failed: {reason}")),
    );
    if spelling_notes.is_empty() {
        sidecar.fields.shift_remove("roundtrip_spelling_notes");
    } else {
        sidecar.set("roundtrip_spelling_notes", spelling_notes);
    }
    sidecar.save()
}
