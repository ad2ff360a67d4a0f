//! Autocast that was entered outside the compiled function, of which a Dynamo-level graph shows only the effects.
//!
//! Dynamo compiles a graph for one state of autocast. So one state has to explain the whole graph, and each line is then
//! checked against that state. Graphs of ATen calls spell out their casts, and are never read in this way.

use super::autocast::{Autocast, Region};
use super::{Inference, Interpreter, Setting};
use crate::base::diag::{Code, Severity};
use crate::config::Config;
use crate::ir::meta::{DType, Device};
use crate::ir::names::Names;
use crate::ir::{Arg, ArgKind, Graph, Node, NodeId, Target};

impl Interpreter {
    /// Visits every node, under the state of autocast that leaves the fewest errors. In a tie autocast is off.
    pub(crate) fn explain(graph: &Graph, config: &Config) -> Interpreter {
        let under = |autocast| {
            Interpreter::run(
                graph,
                Setting {
                    config: config.clone(),
                    autocast,
                },
                &[],
            )
        };
        let mut best = under(Autocast::default());
        let mut fewest = errors(&best.inference);
        if fewest == 0 || !calls_python_api(graph, &best.inference) {
            return best;
        }
        for region in candidates(graph) {
            let mut other = under(Autocast::within(region));
            let count = errors(&other.inference);
            if count < fewest && is_shown(graph, &other.inference) {
                note(&mut other.inference, region);
                (best, fewest) = (other, count);
            }
        }
        best
    }
}

/// Opens the outer region, if there is one, on the graph's first line. Call this before dropping the annotations that show it.
pub(crate) fn spell_out_autocast(graph: &mut Graph) {
    if candidates(graph).is_empty() {
        return;
    }
    let Some(region) = Interpreter::explain(graph, &Config::default())
        .inference
        .outer_autocast
    else {
        return;
    };
    let mut names = Names::default();
    graph
        .nodes()
        .for_each(|(_, node)| names.reserve(node.name.clone()));
    let args: [Arg; 4] = [
        region.device.kind().into(),
        region.dtype.into(),
        true.into(),
        ArgKind::None.into(),
    ];
    let target = Target::Function("torch.amp.autocast_mode._enter_autocast".into());
    let first = graph
        .nodes()
        .find(|(_, node)| !node.target.is_input())
        .map(|(id, _)| id);
    graph.insert(
        Node::new(names.unique("_enter_autocast"), target, args),
        first,
    );
}

fn errors(inference: &Inference) -> usize {
    let own = inference
        .diagnostics
        .iter()
        .filter(|finding| finding.severity() == Severity::Error)
        .count();
    own + inference.subgraphs.values().map(errors).sum::<usize>()
}

/// Whether the region acts on a call whose result is annotated, itself or by its items. A wish to mend an error is no evidence.
fn is_shown(graph: &Graph, inference: &Inference) -> bool {
    let is_cast = |id: NodeId| {
        inference
            .expansions
            .get(&id)
            .is_some_and(|steps| steps.has_outer_casts)
    };
    let shows = |(id, node): (NodeId, &Node)| {
        let tuple = node
            .args
            .first()
            .and_then(Arg::as_node)
            .filter(|_| node.target == Target::GetItem);
        node.claim().as_tensor().is_some() && (is_cast(id) || tuple.is_some_and(is_cast))
    };
    graph.nodes().any(shows)
        || graph
            .subgraphs()
            .zip(inference.subgraphs.values())
            .any(|(graph, inference)| is_shown(graph, inference))
}

/// Whether some function, method or operator that is not ATen's is called on a tensor.
fn calls_python_api(graph: &Graph, inference: &Inference) -> bool {
    let is_python = |node: &Node| {
        matches!(
            node.target,
            Target::Function(_) | Target::Method(_) | Target::Operator(_)
        ) && node.target.overload().is_none()
            && node
                .operands()
                .into_iter()
                .any(|id| inference.value(id).as_tensor().is_some())
    };
    graph.nodes().any(|(_, node)| is_python(node))
        || graph
            .subgraphs()
            .zip(inference.subgraphs.values())
            .any(|(graph, inference)| calls_python_api(graph, inference))
}

/// The regions that could have left these annotations. There are none unless some call has one.
fn candidates(graph: &Graph) -> Vec<Region> {
    let (mut devices, mut dtypes, mut is_annotated) = (Vec::new(), Vec::new(), false);
    let mut pending = vec![graph];
    while let Some(graph) = pending.pop() {
        pending.extend(graph.subgraphs());
        for (node, tensor) in graph
            .nodes()
            .filter_map(|(_, node)| Some((node, node.claim().as_tensor()?)))
        {
            is_annotated |= node.target.is_call();
            if matches!(tensor.dtype, DType::BF16 | DType::F16) && !dtypes.contains(&tensor.dtype) {
                dtypes.push(tensor.dtype);
            }
            let kind = tensor
                .device
                .and_then(|device| Device::new(device.kind(), None));
            devices.extend(
                kind.filter(|kind| devices.len() < MOST_DEVICES && !devices.contains(kind)),
            );
        }
    }
    if dtypes.is_empty() || !is_annotated {
        return Vec::new();
    }
    if devices.is_empty() {
        devices.extend(["cuda", "cpu"].into_iter().filter_map(Device::parse));
    }
    // Only on a GPU can autocast widen to `f32`.
    let of_device = |device: Device| {
        let dtypes = dtypes
            .iter()
            .copied()
            .chain((!device.is_cpu()).then_some(DType::F32));
        dtypes.map(move |dtype| Region { device, dtype })
    };
    devices.into_iter().flat_map(of_device).collect()
}

/// Each kind of device costs up to three passes over the graph. Real graphs have one or two.
const MOST_DEVICES: usize = 3;

/// Records the region, and names it in each finding that it may have a part in.
fn note(inference: &mut Inference, region: Region) {
    inference.outer_autocast = Some(region);
    let (dtype, device) = (region.dtype, region.device);
    for finding in &mut inference.diagnostics {
        if matches!(
            finding.code(),
            Code::AnnotationMismatch | Code::DtypeMismatch
        ) {
            let help = format!(
                "{}; the other lines show that autocast to {dtype} was on for {device}",
                finding.help()
            );
            *finding = finding.clone().with_help(help);
        }
    }
    inference
        .subgraphs
        .values_mut()
        .for_each(|inference| note(inference, region));
}
