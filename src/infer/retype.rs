//! Gives inputs the types that a user asks for, in place of the dump's.

use rustc_hash::FxHashMap;

use super::{claim, spell_out_autocast};
use crate::base::diag::{Code, Diagnostic};
use crate::base::wording::{commas, nearest};
use crate::ir::meta::{TensorType, Value};
use crate::ir::sym::Dim;
use crate::ir::{Graph, NodeId, Target};

type Bindings = FxHashMap<String, Dim>;

/// Each name is that of an input, an attribute or a symbol. Fails on one that no graph has.
pub(crate) fn retype_inputs(
    graphs: &mut [Graph],
    types: &[(String, Value)],
) -> Result<(), Diagnostic> {
    if types.is_empty() {
        return Ok(());
    }
    let is_used = |(name, value): &(String, Value)| {
        graphs.iter().any(|graph| {
            find(graph, name).is_some()
                || (matches!(value, Value::Int(_)) && has_symbol(graph, name))
        })
    };
    if let Some((name, _)) = types.iter().find(|given| !is_used(given)) {
        let inputs = || {
            graphs
                .iter()
                .flat_map(|graph| graph.inputs().into_iter().map(|id| graph[id].name()))
        };
        let help = match nearest(name, inputs()) {
            Some(near) => format!("did you mean `{near}`?"),
            None => format!(
                "the inputs begin with {}",
                commas(inputs().take(5).collect::<Vec<_>>())
            ),
        };
        return Err(Diagnostic::new(
            Code::UndefinedName,
            format!("--input names `{name}`, which is no input of the graph"),
        )
        .with_help(help));
    }
    graphs.iter_mut().for_each(|graph| retype(graph, types));
    Ok(())
}

/// Dynamo calls the model's `x` first `L_x_` and then `l_x_`, and any of the three will do.
fn find(graph: &Graph, name: &str) -> Option<NodeId> {
    let given = || {
        graph
            .nodes()
            .filter(|(_, node)| matches!(node.target, Target::Input | Target::Attribute(_)))
    };
    let as_dynamo = |own: &str| {
        own.eq_ignore_ascii_case(name) || own.eq_ignore_ascii_case(&format!("L_{name}_"))
    };
    given()
        .find(|(_, node)| node.name() == name)
        .or_else(|| given().find(|(_, node)| as_dynamo(node.name())))
        .map(|(id, _)| id)
}

fn has_symbol(graph: &Graph, name: &str) -> bool {
    graph.nodes().any(|(_, node)| {
        node.claim()
            .dims()
            .iter()
            .any(|size| size.symbols().contains(&name))
    })
}

fn retype(graph: &mut Graph, types: &[(String, Value)]) {
    let (mut bindings, mut changes) = (Bindings::default(), Vec::new());
    for (name, value) in types {
        match (find(graph, name), value) {
            (Some(id), _) => {
                let symbols = sizes(graph[id].claim()).iter().zip(sizes(value));
                bindings
                    .extend(symbols.filter_map(|(old, &new)| Some((old.as_symbol()?.into(), new))));
                changes.push((id, value));
            }
            (None, &Value::Int(size)) => _ = bindings.insert(name.clone(), size),
            (None, _) => {}
        }
    }
    bind(graph, &bindings);
    let (mut is_stale, mut claims) = (false, Vec::new());
    for (id, value) in changes {
        let (old, value) = (graph[id].claim(), inheriting(value, graph[id].claim()));
        is_stale |= old.is_known()
            && (claim::compare(old, &value).is_some() || sizes(old) != sizes(&value));
        claims.push((id, value));
    }
    if is_stale {
        spell_out_autocast(graph);
        forget_results(graph, true);
    }
    claims
        .into_iter()
        .for_each(|(id, value)| graph.node_mut(id).set_claim(value));
}

fn sizes(value: &Value) -> &[Dim] {
    match value {
        Value::Tensor(tensor) => tensor.shape(),
        Value::Int(size) => std::slice::from_ref(size),
        _ => &[],
    }
}

/// What the user leaves out stays as it was: the device, and the order of the dimensions in memory.
fn inheriting(new: &Value, old: &Value) -> Value {
    let (Value::Tensor(new), Value::Tensor(old)) = (new, old) else {
        return new.clone();
    };
    let strides = match &new.strides {
        None if new.shape == old.shape => old.strides.clone(),
        None if new.rank() == old.rank() => old.strides_in_order_for(new.shape()),
        given => given.clone(),
    };
    TensorType {
        strides,
        device: new.device.or(old.device),
        ..new.clone()
    }
    .into()
}

fn bind(graph: &mut Graph, bindings: &Bindings) {
    for id in graph.nodes().map(|(id, _)| id).collect::<Vec<_>>() {
        let mut claim = graph[id].claim().clone();
        claim.map_dims(&|size| size.substitute(&|name| bindings.get(name).copied()));
        if claim != *graph[id].claim() {
            graph.node_mut(id).set_claim(claim);
        }
    }
    graph
        .subgraphs
        .values_mut()
        .for_each(|subgraph| bind(subgraph, bindings));
}

/// The annotations of what is computed from the inputs no longer hold.
fn forget_results(graph: &mut Graph, keeps_inputs: bool) {
    let is_given = |target: &Target| {
        matches!(target, Target::Attribute(_)) || (keeps_inputs && target.is_input())
    };
    let results = graph
        .nodes()
        .filter(|(_, node)| !is_given(&node.target) && !graph.unpacks_input(node));
    let results: Vec<NodeId> = results.map(|(id, _)| id).collect();
    results
        .into_iter()
        .for_each(|id| graph.node_mut(id).annotation = None);
    graph
        .subgraphs
        .values_mut()
        .for_each(|subgraph| forget_results(subgraph, false));
}
