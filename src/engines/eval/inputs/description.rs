//! What a sidecar, or a point of a stored pattern, says about building inputs.

use std::io;
use std::path::Path;

use serde_json::Value as Json;

use crate::base::wording::{clip, count};
use crate::infer::domains::Values;
use crate::infer::domains::plausible::Role;
use crate::ir::OrderedMap;
use crate::ir::meta::Value;
use crate::ir::sym::Dim;
use crate::load::sidecar::input_spec::{BadSpec, Spec};
use crate::load::sidecar::{Sidecar, document, path_beside};

#[derive(Clone, Debug, Default)]
pub(super) struct Description {
    pub(super) inputs: Vec<Entry>,
    pub(super) attributes: OrderedMap<String, Entry>,
    pub(super) hints: Vec<(String, i64)>,
    pub(super) is_point: bool,
    /// By group, how large its buffer is.
    pub(super) group_bytes: Vec<u64>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Entry {
    pub(super) value: Value,
    pub(super) fill: Option<Fill>,
    /// Inputs with the same group are views of one buffer.
    pub(super) group: Option<usize>,
    /// A Python scalar.
    pub(super) literal: Option<Json>,
}

/// How the elements are chosen.
#[derive(Clone, Debug)]
pub(super) enum Fill {
    Normal,
    Drawn(Values),
    /// As suits the part that the tensor plays in its graph.
    For(Role),
    /// JSON keeps every integer exact.
    Constant(Json),
    Exactly(Vec<Json>),
}

impl Fill {
    /// Reads the list of version 2, or the object of version 1.
    pub(super) fn parse(generator: &Json) -> Option<Fill> {
        let field = |position: usize, name: &str| generator.get(position).or(generator.get(name));
        let integer = |position, name| field(position, name)?.as_i64();
        match field(0, "kind")?.as_str()? {
            "randn" => Some(Fill::Normal),
            "index" | "randint" => {
                let (low, high) = (integer(1, "low").unwrap_or(0), integer(2, "high")?);
                (low < high).then_some(Fill::Drawn(Values::Index(low, high)))
            }
            "perm" | "permutation" => integer(1, "size")
                .filter(|&size| size >= 0)
                .map(Values::Permutation)
                .map(Fill::Drawn),
            "offsets" => integer(1, "high").map(Values::Offsets).map(Fill::Drawn),
            "const" | "constant" => field(1, "value")
                .filter(|value| real(value).is_some())
                .cloned()
                .map(Fill::Constant),
            _ => None,
        }
    }
}

/// A number or a truth. What is not finite is a word, which the reader of JSON marks with a NUL.
pub(super) fn real(value: &Json) -> Option<f64> {
    let word = || value.as_str()?.trim_start_matches('\0').parse().ok();
    value
        .as_f64()
        .or(value.as_bool().map(f64::from))
        .or_else(word)
}

fn leaves(data: &Json) -> Vec<Json> {
    data.as_array().map_or_else(
        || vec![data.clone()],
        |items| items.iter().flat_map(leaves).collect(),
    )
}

#[derive(Debug, thiserror::Error)]
enum BadEntry {
    #[error("`data` has `{}`, which is no number", clip(&.0.to_string(), 60))]
    Data(Json),
    #[error("`{}` is no generator", clip(&.0.to_string(), 60))]
    Generator(Json),
    #[error("`alias` must be the number of a buffer")]
    Alias,
    #[error(transparent)]
    Spec(#[from] BadSpec),
}

impl Entry {
    fn parse(entry: &Json) -> Result<Entry, BadEntry> {
        let options = entry.get(2).unwrap_or(entry);
        let option = |name: &str| options.get(name).filter(|value| !value.is_null());
        let fill = match (option("data"), option("gen").or(option("generator"))) {
            (Some(data), _) => {
                let values = leaves(data);
                if let Some(other) = values.iter().find(|value| real(value).is_none()) {
                    return Err(BadEntry::Data(other.clone()));
                }
                Some(Fill::Exactly(values))
            }
            (None, Some(generator)) => {
                Some(Fill::parse(generator).ok_or_else(|| BadEntry::Generator(generator.clone()))?)
            }
            (None, None) => None,
        };
        let group = option("alias").map(|group| group.as_u64().ok_or(BadEntry::Alias));
        let (value, group) = (Spec::parse(entry)?.value, group.transpose()?);
        let literal = matches!(value, Value::Opaque(_))
            .then(|| entry.get(1).or(entry.get("value")).cloned())
            .flatten();
        Ok(Entry {
            value,
            fill,
            group: group.map(|group| group as usize),
            literal,
        })
    }
}

impl Description {
    /// From the graph's sidecar, or else from a point of the `shapes.json` beside a `repro.py`.
    pub(super) fn beside(graph: &Path, point: Option<&str>) -> io::Result<Option<Description>> {
        let (sidecar, shapes) = (path_beside(graph), graph.with_file_name("shapes.json"));
        if point.is_none() && Sidecar::beside(graph)?.is_some() {
            let file: Json = document::require(&sidecar)?;
            return Description::parse(&file, &file, &sidecar).map(Some);
        }
        let is_pattern =
            point.is_some() || graph.file_name().is_some_and(|name| name == "repro.py");
        let Some(file) = is_pattern
            .then(|| document::read::<Json>(&shapes))
            .transpose()?
            .flatten()
        else {
            return point.map_or(Ok(None), |_| {
                Err(io::Error::other(format!(
                    "there is no {}",
                    shapes.display()
                )))
            });
        };
        let (points, wanted) = (
            file["points"].as_array().map_or(&[][..], Vec::as_slice),
            point.unwrap_or("0"),
        );
        let chosen = points
            .iter()
            .find(|point| point["shape_hash"] == wanted)
            .or_else(|| points.get(wanted.parse::<usize>().ok()?));
        let chosen = chosen.ok_or_else(|| {
            let has = count(points.len(), "point");
            io::Error::other(format!(
                "{} has {has}, counted from 0, and none is `{wanted}`",
                shapes.display()
            ))
        })?;
        Ok(Some(Description {
            is_point: true,
            ..Description::parse(&file, chosen, &shapes)?
        }))
    }

    fn parse(file: &Json, holder: &Json, path: &Path) -> io::Result<Description> {
        let entry = |place: String, entry: &Json| {
            Entry::parse(entry).map_err(|problem| {
                io::Error::other(format!("{}, at {place}: {problem}", path.display()))
            })
        };
        let items = |name: &str| holder[name].as_array().into_iter().flatten();
        let fields = |object: &Json| object.as_object().cloned().unwrap_or_default();
        let inputs = items("inputs")
            .enumerate()
            .map(|(index, input)| entry(format!("inputs[{index}]"), input));
        let mut inputs = inputs.collect::<io::Result<Vec<Entry>>>()?;
        let groups = items("storage_groups").enumerate();
        let groups: OrderedMap<&str, usize> = groups
            .flat_map(|(group, names)| {
                names
                    .as_array()
                    .into_iter()
                    .flatten()
                    .filter_map(move |name| Some((name.as_str()?, group)))
            })
            .collect();
        for (input, json) in inputs.iter_mut().zip(items("inputs")) {
            let name = json[2]["n"].as_str().or(json["name"].as_str());
            input.group = input
                .group
                .or(name.and_then(|name| groups.get(name).copied()));
        }
        let attributes = fields(&holder["tensor_attrs"]).into_iter();
        let attributes = attributes
            .map(|(name, json)| Ok((name.clone(), entry(format!("tensor_attrs.{name}"), &json)?)));
        let hints = fields(&holder["bindings"])
            .into_iter()
            .chain(fields(&file["symbols"]));
        let hints =
            hints.filter_map(|(name, hint)| Some((name, hint.as_i64().or(hint["hint"].as_i64())?)));
        let hints = Vec::from_iter(hints);
        if let Some((name, hint)) = hints
            .iter()
            .find(|(name, hint)| *hint < 0 && Dim::is_backed(name))
        {
            return Err(io::Error::other(format!(
                "{}: `{name}` is a size, and cannot be {hint}",
                path.display()
            )));
        }
        Ok(Description {
            inputs,
            attributes: attributes.collect::<io::Result<_>>()?,
            hints,
            is_point: false,
            group_bytes: items("alias_group_nbytes")
                .map(|bytes| bytes.as_u64().unwrap_or(0))
                .collect(),
        })
    }
}
