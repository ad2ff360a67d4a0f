//! The partitioner's numeric invariant: a graph and its regions, run one by one, give the same bits.

use super::error::finding_on;
use super::inputs::{bind, retyped};
use super::{Error, NamedData, Outcome, Runner};
use crate::base::diag::{Code, Diagnostic};
use crate::engines::partition::stitched;
use crate::infer::infer;
use crate::ir::Graph;

impl Runner {
    /// Runs `graph` whole, which may fail, and then as the canonical forms of its regions. The inner
    /// result is the second outcome if the two agree.
    pub(crate) fn run_partitioned(
        &self,
        graph: &Graph,
        inputs: &NamedData,
    ) -> Result<Result<Outcome, Error>, Error> {
        // Fusing may change the order of a sum, and one operator at a time leaves no such excuse.
        let runner = Runner {
            fuses: false,
            partitioned: false,
            ..self.clone()
        };
        Ok(runner.run_regions(graph, inputs, &runner.run(graph, inputs)?))
    }

    fn run_regions(
        &self,
        graph: &Graph,
        inputs: &NamedData,
        whole: &Outcome,
    ) -> Result<Outcome, Error> {
        let bound = bind(graph, inputs, self)?;
        let typed = if inputs.overrule_annotations {
            &retyped(graph, &|name| Some(bound.get(name)?.ty()))
        } else {
            graph
        };
        let help = "this is a fault of the partitioner, and not of the graph";
        let regions = stitched(typed, &infer(typed)).map_err(|id| {
            let message = format!(
                "the regions cannot run one after another: there is a cycle before `{}`",
                graph[id].name()
            );
            finding_on(
                &graph[id],
                Code::RuntimeFault,
                message,
                "this waits for ever",
            )
            .with_help(help)
        })?;
        let parts = self.run(&regions, inputs)?;

        let named = |outcome: &Outcome| {
            let mut values = outcome.named_outputs();
            values.merge(&outcome.mutated);
            values
        };
        let (ours, theirs) = (named(whole), named(&parts));
        let Some((name, _)) = ours
            .iter()
            .chain(theirs.iter())
            .find(|(name, _)| ours.get(name) != theirs.get(name))
        else {
            return Ok(parts);
        };
        Err(Diagnostic::new(
            Code::RuntimeFault,
            format!("the regions give another `{name}` than the whole graph"),
        )
        .with_help(help)
        .into())
    }
}
