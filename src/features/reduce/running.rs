//! Reduces by what happens when a graph runs: a NaN, an infinity, or a fault such as a bad index.

use std::collections::VecDeque;

use super::{Reducer, Reduction};
use crate::base::diag::{Code, Diagnostic};
use crate::engines::eval::{Data, Error, Generator, NamedData, Runner, Tensor, value_name};
use crate::ir::Graph;

/// The most bytes of values that are recorded before the fault. The earliest give way.
const RECORDED_BYTES: usize = 1 << 30;

impl Reducer {
    /// Shrinks `graph` while `runner` stops at the same node as it does on `inputs`. For a NaN or an infinity, it must
    /// be set to [`find_nan`](Runner::find_nan).
    ///
    /// If the fault also shows on what `generator` draws from the annotations, the result needs no file of inputs.
    /// If not, a node that is cut off is replaced by the value that it had, and the result comes with its inputs.
    pub(crate) fn reduce_run(
        &self,
        graph: &Graph,
        inputs: &NamedData,
        runner: &Runner,
        generator: &Generator,
    ) -> Result<(Reduction, Option<NamedData>), Error> {
        let refusal = |message: &str| Error::from(Diagnostic::new(Code::CannotRun, message));
        let (fault, recorded) = match record(graph, inputs, runner) {
            (Some(error), recorded)
                if matches!(error.code(), Code::NonFiniteValue | Code::RuntimeFault) =>
            {
                (error.diagnostics()[0].clone(), recorded)
            }
            (Some(error), _) => return Err(error),
            (None, _) => {
                let message =
                    "the graph runs to its end on these inputs, so there is nothing to reduce";
                return Err(Diagnostic::new(Code::CannotRun, message)
                    .with_help("try other inputs, or another seed")
                    .into());
            }
        };
        let draw = |graph: &Graph, known: &NamedData| {
            generator.clone().given(fitted(graph, known)).inputs(graph)
        };
        let shows = |graph: &Graph, known: &NamedData| {
            let error = runner.run(graph, &draw(graph, known).ok()?).err()?;
            error
                .diagnostics()
                .first()
                .filter(|own| (own.code(), own.node()) == (fault.code(), fault.node()))
                .cloned()
        };
        let nothing = NamedData::new();
        if let Some(reduction) = self.search(graph, &mut |candidate| {
            shows(candidate.graph(), &nothing).map(Some)
        }) {
            return Ok((reduction, None));
        }
        let reduction = self.search(graph, &mut |candidate| {
            shows(candidate.graph(), &recorded).map(Some)
        });
        let reduction = reduction
            .ok_or_else(|| refusal("the fault is gone once the graph is printed again"))?;
        let inputs = draw(&reduction.graph, &recorded)?;
        Ok((reduction, Some(inputs)))
    }
}

/// What stops the run, and the inputs together with the values of the nodes before it.
fn record(graph: &Graph, inputs: &NamedData, runner: &Runner) -> (Option<Error>, NamedData) {
    let (mut values, mut bytes) = (VecDeque::new(), 0);
    let outcome = runner.observe(graph, inputs, |id, value| {
        if !graph[id].target.is_input() && !matches!(value, Data::List(_)) {
            bytes += value.buffer_bytes();
            values.push_back((graph[id].name(), value.clone()));
        }
        while let Some((_, earliest)) = values.pop_front_if(|_| bytes > RECORDED_BYTES) {
            bytes -= earliest.buffer_bytes();
        }
    });
    (
        outcome.err(),
        inputs
            .iter()
            .map(|(name, data)| (name, data.clone()))
            .chain(values)
            .collect(),
    )
}

/// The known values, cut down to the sizes that `graph` now takes.
fn fitted(graph: &Graph, known: &NamedData) -> NamedData {
    let mut fitted = known.clone();
    for (_, node) in graph.nodes() {
        let Some(name) = value_name(graph, node) else {
            continue;
        };
        if let Some((tensor, ty)) = known
            .get(name)
            .and_then(Data::as_tensor)
            .zip(node.claim().as_tensor())
        {
            let sizes = tensor.shape().iter().zip(ty.shape());
            let shape =
                Vec::from_iter(sizes.map(|(&own, wanted)| {
                    wanted.as_int().map_or(own, |size| own.min(size as usize))
                }));
            if shape.len() == tensor.shape().len() && shape != tensor.shape() {
                fitted.insert(name, corner(tensor, &shape));
            }
        }
    }
    fitted
}

/// The first elements along each dimension.
fn corner(tensor: &Tensor, shape: &[usize]) -> Tensor {
    let mut places = vec![0];
    for (&whole, &part) in tensor.shape().iter().zip(shape) {
        places = places
            .iter()
            .flat_map(|outer| (0..part).map(move |index| outer * whole + index))
            .collect();
    }
    if tensor.dtype().is_integral() {
        let values = tensor.to_i64();
        return Tensor::from_i64(
            tensor.dtype(),
            shape,
            &Vec::from_iter(places.iter().map(|&place| values[place])),
        );
    }
    let (values, parts) = (
        tensor.to_f64(),
        if tensor.dtype().is_complex() { 2 } else { 1 },
    );
    let kept = places
        .iter()
        .flat_map(|&place| &values[place * parts..][..parts]);
    Tensor::from_f64(tensor.dtype(), shape, &Vec::from_iter(kept.copied()))
}
