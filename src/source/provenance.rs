//! Which step of which compilation printed a graph, as far as a log or a path says.
//!
//! A stage has one name, wherever it is read from: the one that `TORCH_TRACE` gives it in a training run.

use std::path::Path;

use serde_json::Value as Json;

use super::label;
use super::landmarks::FROM_CACHE;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Provenance {
    pub(crate) stage: Option<String>,
    /// The frame and how often it had been compiled before: `0/1`.
    pub(crate) compile_id: Option<String>,
    pub(crate) rank: Option<u32>,
    /// The number in the title of a forward or backward graph, which the two have in common.
    pub(crate) aot_id: Option<u64>,
    /// Tells the processes that write to one log apart: by their labels, and by the id in PyTorch's header.
    pub(crate) process: (u64, Option<u64>),
    /// Whether AOTAutograd took the graph from its cache.
    pub(crate) is_cached: bool,
    /// If the graph is a file in a folder of stages: when it was written, among the others.
    pub(crate) file_order: Option<u64>,
    /// Whether the rank is a bare number in a label.
    rank_is_task: bool,
}

impl Provenance {
    pub(crate) const DYNAMO: &str = "dynamo_output_graph";
    pub(crate) const JOINT: &str = "aot_joint_graph";
    pub(crate) const FORWARD: &str = "aot_forward_graph";
    pub(crate) const BACKWARD: &str = "aot_backward_graph";
    pub(crate) const POST_GRAD: &str = "inductor_post_grad_graph";

    /// From the `===== title =====` above a graph in `TORCH_LOGS` output, and from the header of its message.
    pub(super) fn of_message(
        title: Option<&str>,
        artifact: Option<&str>,
        compile_id: Option<&str>,
    ) -> Provenance {
        let cached = title.and_then(|title| title.strip_suffix(FROM_CACHE));
        let title = cached
            .or(title)
            .map(|title| &title[..title.floor_char_boundary(80)]);
        let numbered = title.and_then(|title| title.rsplit_once(' '));
        let numbered = numbered.and_then(|(name, number)| Some((name, number.parse().ok()?)));
        let stage = title.map(|title| match numbered.map_or(title, |(name, _)| name) {
            "Forward graph" => Self::FORWARD.into(),
            "Backward graph" => Self::BACKWARD.into(),
            "Joint graph" => Self::JOINT.into(),
            "AFTER POST GRAD" => Self::POST_GRAD.into(),
            "BEFORE PRE GRAD" => "before_pre_grad_graph".into(),
            name if name.starts_with("__compiled_fn") => Self::DYNAMO.into(),
            name => name
                .to_lowercase()
                .split_whitespace()
                .collect::<Vec<_>>()
                .join("_"),
        });
        Provenance {
            stage: stage.or(artifact.map(Into::into)),
            compile_id: compile_id.map(Into::into),
            aot_id: numbered.map(|(_, number)| number),
            is_cached: cached.is_some(),
            ..Provenance::default()
        }
    }

    /// Adds what stands before the graph's lines. `writer` is a hash of that.
    pub(super) fn complete_from_label(&mut self, label: &str, writer: u64, process: &str) {
        self.process = (writer, process.parse().ok());
        let named = self.rank.or_else(|| label::named_rank(label));
        (self.rank, self.rank_is_task) =
            (named.or_else(|| label::task_number(label)), named.is_none());
    }

    /// For a label that turns out to change from line to line.
    pub(super) fn distrust_label(&mut self) {
        self.process.0 = 0;
        self.rank.take_if(|_| self.rank_is_task);
    }

    /// From a record of a `TORCH_TRACE` log.
    pub(super) fn of_trace_record(record: &str) -> Provenance {
        let Ok(Json::Object(fields)) = serde_json::from_str(record) else {
            return Provenance::default();
        };
        let number = |name: &str| fields.get(name).and_then(Json::as_u64);
        let stage = fields
            .iter()
            .next()
            .map(|(kind, details)| usual_name(details["name"].as_str().unwrap_or(kind)));
        let compile_id =
            number("frame_id")
                .zip(number("frame_compile_id"))
                .map(|(frame, count)| {
                    compile_id(
                        number("compiled_autograd_id"),
                        frame,
                        count,
                        number("attempt").unwrap_or(0),
                    )
                });
        let rank = number("rank").and_then(|rank| rank.try_into().ok());
        Provenance {
            stage,
            compile_id,
            rank,
            ..Provenance::default()
        }
    }

    /// Fills the gaps from a path such as tlparse's `rank_1/-_0_2_0/aot_forward_graph_7.txt`.
    pub(crate) fn complete_from(&mut self, path: &Path) {
        let mut parts = path
            .iter()
            .rev()
            .map(|part| part.to_str().unwrap_or_default());
        let stem = parts
            .next()
            .and_then(|name| name.split('.').next())
            .unwrap_or_default();
        let folder = parts.clone().next().unwrap_or_default();
        let numbers = Vec::from_iter(folder.split('_').map(|number| number.parse().ok()));
        let id = match numbers[..] {
            [autograd, Some(frame), Some(count), Some(attempt)] => {
                Some(compile_id(autograd, frame, count, attempt))
            }
            [Some(frame), Some(count), Some(attempt)] => {
                Some(compile_id(None, frame, count, attempt))
            }
            _ => None,
        };
        let is_of_tlparse = id.is_some() || folder.starts_with("-_-_-");
        if self.stage.is_none() && (is_of_tlparse || stem.starts_with("fx_graph_")) {
            let stage = stem.trim_end_matches(|c: char| c.is_ascii_digit());
            let debug = debug_folder(folder);
            self.stage = Some(usual_name(stage.trim_end_matches('_')));
            self.aot_id = debug.map(|(aot_id, _)| aot_id);
            self.file_order = match is_of_tlparse {
                true => Some(stem[stage.len()..].parse().unwrap_or(0)),
                false => debug.map(|(_, order)| order),
            };
        }
        self.compile_id = self.compile_id.take().or(id);
        self.rank = self.rank.or_else(|| {
            parts
                .take(2)
                .find_map(|part| part.strip_prefix("rank_")?.parse().ok())
        });
    }

    /// The frame alone, which is the same for each of its recompilations.
    pub(crate) fn frame(&self) -> Option<&str> {
        self.compile_id
            .as_deref()?
            .rsplit_once('/')
            .map(|(frame, _)| frame)
    }
}

/// `TORCH_TRACE` has a second name for two stages, which `TORCH_LOGS` does not set apart.
fn usual_name(stage: &str) -> String {
    match stage {
        "aot_inference_graph" => Provenance::FORWARD.into(),
        "after_post_grad_graph" => Provenance::POST_GRAD.into(),
        _ => stage.into(),
    }
}

/// AOTAutograd's number and the place in time, from a folder of `TORCH_COMPILE_DEBUG`: `model__0_backward_3.1`.
fn debug_folder(name: &str) -> Option<(u64, u64)> {
    let mut parts = name.split_once('.')?.0.rsplit('_');
    let order = parts.next()?.parse().ok()?;
    Some((parts.nth(1)?.parse().ok()?, order))
}

/// `0/1` of `0/1_2`. Dynamo begins a frame again when it meets a graph break.
pub(crate) fn without_attempt(compile_id: &str) -> &str {
    compile_id.split('_').next().unwrap_or(compile_id)
}

/// As PyTorch's logs spell it.
fn compile_id(autograd: Option<u64>, frame: u64, count: u64, attempt: u64) -> String {
    let autograd = autograd.map(|id| format!("!{id}/")).unwrap_or_default();
    if attempt == 0 {
        format!("{autograd}{frame}/{count}")
    } else {
        format!("{autograd}{frame}/{count}_{attempt}")
    }
}
