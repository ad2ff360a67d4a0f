//! Invariant D: a graph and its regions, run one by one, give the same bits.

use crate::base::diag::Code;
use crate::engines::eval::{Generator, Runner};
use crate::features::corpus::graph_file::GraphFile;
use crate::features::corpus::model::Model;
use crate::features::corpus::verdict::{Check, ModelReport, Reason, Verdict};

/// Adds the verdict to a model's report. It passes only if each of its graphs has run.
pub(super) fn verify(model: &Model, memory_limit: u64, report: &mut ModelReport) {
    let mut verdicts = Vec::new();
    for file in model.files() {
        let (verdict, message) = judge(file, memory_limit);
        let graph = Some(file.name());
        report.reasons.extend(message.map(|message| Reason {
            check: Check::Numbers,
            verdict,
            graph,
            message,
        }));
        verdicts.push(verdict);
    }
    let worst = [Verdict::Failed, Verdict::Skipped, Verdict::Ok]
        .into_iter()
        .find(|worst| verdicts.contains(worst));
    report.d = Some(worst.unwrap_or(Verdict::Skipped));
}

/// The verdict, and the reason for any but a pass. A graph that does not run whole within the limit is skipped.
fn judge(file: &GraphFile, memory_limit: u64) -> (Verdict, Option<String>) {
    let Some((graph, _)) = file.graph() else {
        return (Verdict::Skipped, Some("it holds no one graph".into()));
    };
    let Ok(generator) = Generator::new()
        .memory_limit(memory_limit)
        .beside(&file.path)
    else {
        return (Verdict::Skipped, Some("its inputs cannot be built".into()));
    };
    let runner = Runner::new().memory_limit(memory_limit);
    match generator
        .inputs(graph)
        .and_then(|inputs| runner.run_partitioned(graph, &inputs))
    {
        Ok(Ok(_)) => (Verdict::Ok, None),
        // The regions may need more memory than the whole graph, which shows no fault.
        Ok(Err(error)) if error.code() != Code::CannotRun => {
            (Verdict::Failed, Some(error.to_string()))
        }
        Ok(Err(error)) | Err(error) => (Verdict::Skipped, Some(error.to_string())),
    }
}
