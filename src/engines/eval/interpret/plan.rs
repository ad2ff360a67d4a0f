//! The graph as it is run, and the types that its values must come out with.

use rustc_hash::FxHashMap;

use super::{Datum, obstacles, peak};
use crate::base::diag::Code;
use crate::engines::eval::array::{dims, sizes};
use crate::engines::eval::error::finding_on;
use crate::engines::eval::inputs::{Bound, retyped, takers};
use crate::engines::eval::{Error, Runner};
use crate::infer::{Inference, Site, infer, infer_with};
use crate::ir::Graph;

/// A graph of ATen calls whose inputs have their actual types, and what follows from those.
pub(crate) struct Plan {
    pub(super) graph: Graph,
    pub(super) inference: Inference,
}

impl Plan {
    pub(crate) fn new(graph: &Graph, bound: &Bound, runner: &Runner) -> Result<Plan, Error> {
        // The graph is typed as it is written, even if an input comes widened.
        let claims = if runner.widened {
            takers(graph)
        } else {
            Vec::new()
        };
        let claims: FxHashMap<_, _> = claims
            .into_iter()
            .filter_map(|(name, node)| Some((name, node.claim().as_tensor()?.dtype)))
            .collect();
        let mut graph = retyped(graph, &|name| {
            let mut value = bound.get(name)?.ty();
            value.for_each_tensor(&mut |ty| {
                ty.dtype = claims.get(name).copied().unwrap_or(ty.dtype)
            });
            Some(value)
        });
        let mut inference = infer_with(&graph, &runner.config);
        if let Some(lowered) = inference.lowered(&graph) {
            (inference, graph) = (infer(&lowered), lowered);
        }
        obstacles::require_none(&graph, &inference)?;
        peak::require_room(&graph, &inference, runner)?;
        Ok(Plan { graph, inference })
    }
}

/// Requires that a node's value has the type that the plan gave it.
pub(super) fn hold(site: Site<'_>, value: &Datum) -> Result<(), Error> {
    let (node, planned) = (site.node(), site.value());
    let (Some(array), Some(ty)) = (value.as_array(), planned.as_tensor()) else {
        return Ok(());
    };
    if array.dtype == ty.dtype && ty.could_have_shape(&dims(&array.shape)) {
        let strides = ty
            .strides()
            .and_then(sizes)
            .filter(|_| site.operator.is_some() && site.higher_order().is_none());
        debug_assert!(
            strides.is_none_or(|strides| array.lies_as(&strides)),
            "`{}` is {}, not {ty}",
            node.name(),
            array.ty()
        );
        return Ok(());
    }
    let message = format!(
        "cannot run `{}`: it comes out as {}, but is inferred as {ty}",
        node.name(),
        array.ty()
    );
    Err(
        finding_on(node, Code::CannotRun, message, "fxi does not follow this")
            .with_help("this is a gap in fxi")
            .into(),
    )
}
