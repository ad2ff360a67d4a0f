//! Which step of which compilation printed a graph, as far as a log or a path says.
//!
//! Stages have the names that `TORCH_TRACE` and tlparse give them, wherever they are read from.

use std::path::Path;

use serde_json::Value as Json;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Provenance {
    pub(crate) stage: Option<String>,
    /// The frame and how often it had been compiled before: `0/1`.
    pub(crate) compile_id: Option<String>,
    pub(crate) rank: Option<u32>,
}

impl Provenance {
    /// From the `===== title =====` above a graph in `TORCH_LOGS` output, and the artifact that it is logged under.
    pub(super) fn stage_of(title: Option<&str>, artifact: Option<&str>) -> Option<String> {
        const TITLES: [(&str, &str); 6] = [
            ("__compiled_fn", "dynamo_output_graph"),
            ("Forward graph", "aot_forward_graph"),
            ("Backward graph", "aot_backward_graph"),
            ("Joint graph", "aot_joint_graph"),
            ("AFTER POST GRAD", "inductor_post_grad_graph"),
            ("BEFORE PRE GRAD", "before_pre_grad_graph"),
        ];
        let known = |title: &str| TITLES.iter().find(|(start, _)| title.starts_with(start)).map(|pair| pair.1.into());
        let spelt = |title: &str| title.to_lowercase().split_whitespace().collect::<Vec<_>>().join("_");
        title.map(|title| known(title).unwrap_or_else(|| spelt(title))).or(artifact.map(Into::into))
    }

    /// From a record of a `TORCH_TRACE` log.
    pub(super) fn of_trace_record(record: &str) -> Provenance {
        let Ok(Json::Object(fields)) = serde_json::from_str(record) else { return Provenance::default() };
        let number = |name: &str| fields.get(name).and_then(Json::as_u64);
        let stage = fields.iter().next().map(|(kind, details)| details["name"].as_str().unwrap_or(kind).to_owned());
        let compile_id = number("frame_id").zip(number("frame_compile_id")).map(|(frame, count)| {
            compile_id(number("compiled_autograd_id"), frame, count, number("attempt").unwrap_or(0))
        });
        Provenance { stage, compile_id, rank: number("rank").and_then(|rank| rank.try_into().ok()) }
    }

    /// Fills the gaps from a path such as tlparse's `rank_1/-_0_2_0/aot_forward_graph_7.txt`.
    pub(crate) fn complete_from(&mut self, path: &Path) {
        let mut parts = path.iter().rev().map(|part| part.to_str().unwrap_or_default());
        let stem = parts.next().and_then(|name| name.split('.').next()).unwrap_or_default();
        let numbers: Vec<Option<u64>> =
            parts.clone().next().unwrap_or_default().split('_').map(|number| number.parse().ok()).collect();
        let id = match numbers[..] {
            [autograd, Some(frame), Some(count), Some(attempt)] => Some(compile_id(autograd, frame, count, attempt)),
            [Some(frame), Some(count), Some(attempt)] => Some(compile_id(None, frame, count, attempt)),
            _ => None,
        };
        if id.is_some() || stem.starts_with("fx_graph_") {
            let stage = stem.trim_end_matches(|c: char| c.is_ascii_digit()).trim_end_matches('_');
            self.stage.get_or_insert_with(|| stage.into());
        }
        self.compile_id = self.compile_id.take().or(id);
        self.rank = self.rank.or_else(|| parts.take(2).find_map(|part| part.strip_prefix("rank_")?.parse().ok()));
    }

    /// The frame alone, which is the same for each of its recompilations.
    pub(crate) fn frame(&self) -> Option<&str> {
        self.compile_id.as_deref()?.rsplit_once('/').map(|(frame, _)| frame)
    }
}

/// As PyTorch's logs spell it.
fn compile_id(autograd: Option<u64>, frame: u64, count: u64, attempt: u64) -> String {
    let autograd = autograd.map(|id| format!("!{id}/")).unwrap_or_default();
    if attempt == 0 { format!("{autograd}{frame}/{count}") } else { format!("{autograd}{frame}/{count}_{attempt}") }
}
