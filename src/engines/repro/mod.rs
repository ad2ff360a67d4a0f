//! Writes a `repro.py`: a graph with enough Python around it to run in PyTorch.

use serde_json::{Map, Value as Json};

use crate::base::redact::Redaction;
use crate::engines::partition::Region;
use crate::infer::{infer, spell_out_autocast};
use crate::ir::meta::{StorageId, Value};
use crate::ir::sym::Dim;
use crate::ir::{Graph, OrderedMap};
use crate::load::sidecar::agreement::Bindings;
use crate::load::sidecar::{input_spec, valid_indices};

const HARNESS: &str = include_str!("harness.py");

#[derive(Debug, thiserror::Error)]
#[error("the repro reads `{0}`, whose type is not known, so no input can be made for it")]
pub(crate) struct UntypedInput(pub(crate) String);

fn script(version: &str, graph: &Graph, points: &str) -> String {
    format!(
        "{HARNESS}{version}\n\n{graph}\n\nif __name__ == \"__main__\":\n    run(Repro(), {points})\n"
    )
}

/// A pattern as a corpus stores it. It runs on each point of the `shapes.json` beside it.
pub(crate) fn stored(region: &Region) -> String {
    script(
        "\n\n_repro_version = 3\n",
        &region.canonical_form(),
        "stored_points()",
    )
}

/// The value with a number for each symbol.
pub(crate) fn concrete(mut value: Value, bindings: &Bindings) -> Value {
    value.map_dims(&|size| bindings.example(size));
    value
}

/// A file that needs nothing beside it, as it may be shared.
pub(crate) fn standalone(
    graph: &Graph,
    inputs: &[Value],
    bindings: &Bindings,
    redaction: &Redaction,
) -> Result<String, UntypedInput> {
    let point = point(
        graph,
        &inputs
            .iter()
            .map(|value| concrete(value.clone(), bindings))
            .collect::<Vec<_>>(),
    )?;
    // Only numbers and fixed words go in, and as JSON they are Python too.
    let lines: String = point["inputs"]
        .as_array()
        .into_iter()
        .flatten()
        .map(|spec| format!("        {spec},\n"))
        .collect();
    let groups = point
        .get("alias_group_nbytes")
        .map_or(String::new(), |bytes| {
            format!(", \"alias_group_nbytes\": {bytes}")
        });
    let mut shared = graph.redacted(redaction);
    // PyTorch ignores annotations, which are all that shows autocast entered outside of the graph.
    spell_out_autocast(&mut shared);
    Ok(script(
        "",
        &shared,
        &format!("[{{\"inputs\": [\n{lines}    ]{groups}}}]"),
    ))
}

/// The `inputs` of a point, and its `alias_group_nbytes` if some of them share memory.
pub(crate) fn point(graph: &Graph, inputs: &[Value]) -> Result<Map<String, Json>, UntypedInput> {
    let mut sharers: OrderedMap<StorageId, (usize, Dim)> = OrderedMap::default();
    for (tensor, storage) in inputs
        .iter()
        .filter_map(Value::as_tensor)
        .filter_map(|tensor| Some((tensor, tensor.storage()?)))
    {
        let (count, bytes) = sharers.entry(storage).or_insert((0, Dim::ZERO));
        (*count, *bytes) = (
            *count + 1,
            bytes.max((tensor.offset + tensor.extent()) * tensor.dtype.item_size()),
        );
    }
    sharers.retain(|_, (count, bytes)| *count > 1 && bytes.as_int().is_some());

    // Which indices are valid may depend on the lists of sizes that a pattern takes as inputs.
    let mut typed = graph.clone();
    typed.complete_inputs(inputs.to_vec());
    let mut generators = valid_indices::generators(&typed, &infer(&typed));
    let specs = graph.nodes().zip(inputs).map(|((id, node), value)| {
        let mut options = Map::new();
        if let Some((tensor, group)) = value
            .as_tensor()
            .and_then(|tensor| Some((tensor, sharers.get_index_of(&tensor.storage()?)?)))
        {
            options.extend(
                (!tensor.offset.is(0))
                    .then(|| ("off".into(), input_spec::write_dim(tensor.offset))),
            );
            options.insert("alias".into(), group.into());
        }
        options.extend(
            generators
                .remove(&id)
                .map(|generator| ("gen".into(), generator)),
        );
        let is_concrete = value.dims().iter().all(|dim| dim.as_int().is_some());
        input_spec::write(value, options, |size| size)
            .filter(|_| is_concrete)
            .ok_or_else(|| UntypedInput(node.name().into()))
    });
    let mut point = Map::from_iter([("inputs".into(), specs.collect::<Result<Json, _>>()?)]);
    if !sharers.is_empty() {
        point.insert(
            "alias_group_nbytes".into(),
            sharers
                .values()
                .map(|&(_, bytes)| input_spec::write_dim(bytes))
                .collect(),
        );
    }
    Ok(point)
}

/// A file that runs the graphs `Before` and `After` on these inputs, which are Python expressions.
#[cfg(feature = "eval")]
pub(crate) fn pair([before, after]: &[Graph; 2], inputs: &[String]) -> String {
    let lines = String::from_iter(inputs.iter().map(|input| format!("        {input},\n")));
    let harness = include_str!("pair.py");
    format!(
        "{harness}\n\n{before}\n\n{after}\n\nif __name__ == \"__main__\":\n    compare(Before(), After(), [\n{lines}    ])\n"
    )
}
