//! Reads the messages in which Dynamo, AOTAutograd and Inductor tell what they do.

use super::{AotMetadata, Function, GraphBreak, Guard, Said, SourceLine};
use crate::base::wording::clip;

/// The most characters that are kept of one line of a message.
const LONGEST: usize = 400;
/// The most hints of a break, and guards of a recompilation, that are kept.
const MOST_ITEMS: usize = 64;

const TRACING: &str = "torchdynamo start tracing ";
const RECOMPILING: &str = "Recompiling function ";
const LIMIT: &str = "torch._dynamo hit config.";
const METADATA: &str = "aot_config id: ";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Topic {
    Tracing,
    Break,
    Recompile,
    /// A trace's list of failed guards.
    Guards,
    Limit,
    Metadata,
    SubclassMetadata,
    CacheHit,
    GeneratedCode,
}

impl Topic {
    /// Of a message in `TORCH_LOGS` output.
    pub(super) fn of_first_line(line: &str) -> Option<Topic> {
        const STARTS: [(&str, Topic); 10] = [
            ("Graph break in user code", Topic::Break),
            ("Graph break (", Topic::Break),
            ("Graph break: ", Topic::Break),
            (RECOMPILING, Topic::Recompile),
            (LIMIT, Topic::Limit),
            (METADATA, Topic::Metadata),
            ("fx graph cache hit", Topic::CacheHit),
            ("AOTAutograd cache hit", Topic::CacheHit),
            ("Output code:", Topic::GeneratedCode),
            ("Output code written to:", Topic::GeneratedCode),
        ];
        let known = STARTS.iter().find(|(start, _)| line.starts_with(start));
        let is_tracing = || line.starts_with("Step ") && line.contains(TRACING);
        (known.map(|&(_, topic)| topic)).or_else(|| is_tracing().then_some(Topic::Tracing))
    }

    /// Of a record in a `TORCH_TRACE` log.
    pub(super) fn of_artifact(name: &str) -> Option<Topic> {
        Some(match name {
            "dynamo_graph_break_reason" => Topic::Break,
            "recompile_reasons" => Topic::Guards,
            "aot_forward_graph_fw_metadata" => Topic::Metadata,
            "aot_forward_graph_fw_subclass_metadata" => Topic::SubclassMetadata,
            "fx_graph_cache_hit" | "aotautograd_cache_hit" => Topic::CacheHit,
            "inductor_output_code" => Topic::GeneratedCode,
            _ => return None,
        })
    }

    /// Whether the text matters, and not only that the message is there.
    pub(super) fn has_body(self) -> bool {
        !matches!(self, Topic::CacheHit | Topic::GeneratedCode)
    }

    pub(super) fn read(self, text: &str) -> Vec<Said> {
        let (first, rest) = text.split_once('\n').unwrap_or((text, ""));
        let frame = |start: &str, between: &str| {
            let (name, at) = first.split_once(start)?.1.split_once(between)?;
            function(name, at)
        };
        let said = match self {
            Topic::Tracing => [frame(TRACING, " "), None],
            Topic::Break => [Some(Said::Break(graph_break(text))), None],
            Topic::Recompile => {
                let items = rest
                    .lines()
                    .filter_map(|line| line.trim().strip_prefix("- "));
                [
                    frame(RECOMPILING, " in "),
                    Some(Said::Recompile(guards(items))),
                ]
            }
            Topic::Guards => {
                let reasons = serde_json::from_str(text).unwrap_or_else(|_| vec![text.to_owned()]);
                let found = guards(reasons.iter().flat_map(|reason| reason.lines()));
                [(!found.is_empty()).then_some(Said::Recompile(found)), None]
            }
            Topic::Limit => [limited_function(rest), hit_limit(first)],
            Topic::Metadata => {
                let id = first.strip_prefix(METADATA).and_then(leading_number);
                let metadata = AotMetadata::read(text).map(Box::new);
                [metadata.map(|metadata| Said::Metadata(id, metadata)), None]
            }
            Topic::SubclassMetadata => [None, None],
            Topic::CacheHit => [Some(Said::CacheHit), None],
            Topic::GeneratedCode => [Some(Said::GeneratedCode), None],
        };
        said.into_iter().flatten().collect()
    }
}

fn kept(text: &str) -> String {
    clip(text.trim(), LONGEST).into()
}

fn leading_number<T: std::str::FromStr>(text: &str) -> Option<T> {
    text.split(|c: char| !c.is_ascii_digit())
        .next()?
        .parse()
        .ok()
}

/// `model.py:12`
fn source_line(text: &str) -> Option<SourceLine> {
    let (file, line) = text.trim().rsplit_once(':')?;
    Some(SourceLine {
        file: kept(file),
        line: leading_number(line)?,
    })
}

/// `File "model.py", line 12, in forward`
fn traceback_line(text: &str) -> Option<SourceLine> {
    let (file, line) = text
        .trim()
        .strip_prefix("File \"")?
        .split_once("\", line ")?;
    Some(SourceLine {
        file: kept(file),
        line: leading_number(line)?,
    })
}

fn function(name: &str, at: &str) -> Option<Said> {
    Some(Said::Frame(Function {
        name: kept(name),
        at: source_line(at)?,
    }))
}

/// `function: 'step' (model.py:12)`
fn limited_function(text: &str) -> Option<Said> {
    let (name, at) = text
        .lines()
        .next()?
        .split_once("function: '")?
        .1
        .split_once("' (")?;
    function(name, at)
}

/// `torch._dynamo hit config.recompile_limit (8)`
fn hit_limit(line: &str) -> Option<Said> {
    let (setting, value) = line.strip_prefix(LIMIT)?.split_once(" (")?;
    Some(Said::Limit(kept(setting), leading_number(value)?))
}

/// From the reason that a trace gives for a failed compilation.
pub(super) fn exceeded_limit(reason: &str) -> Option<Said> {
    let (setting, rest) = reason.split_once("exceeding the ")?.1.split_once(' ')?;
    let value = leading_number(rest.split_once("currently set to ")?.1)?;
    Some(Said::Limit(kept(setting), value))
}

fn graph_break(text: &str) -> GraphBreak {
    // A trace adds the traceback of Dynamo's own code.
    let text = text
        .split("\nTraceback (most recent call last):")
        .next()
        .unwrap_or(text);
    let lines = Vec::from_iter(text.lines().map(str::trim));
    let first = lines.first().copied().unwrap_or_default();
    let after = |start: &str| lines.iter().find_map(|line| line.strip_prefix(start));
    let innermost = lines
        .iter()
        .rposition(|line| traceback_line(line).is_some());
    let traced = innermost.and_then(|index| traceback_line(lines[index]));
    let at = (first.split_once("user code at ")).and_then(|(_, at)| source_line(at));
    let code = innermost
        .filter(|_| at.is_none() || at == traced)
        .and_then(|index| lines.get(index + 1));

    // The kind's name stands just above its explanation. Before PyTorch 2.7 there was neither.
    let explained = lines
        .iter()
        .position(|line| line.starts_with("Explanation: "));
    let reason = (explained.and_then(|index| lines.get(index.checked_sub(1)?).copied()))
        .or_else(|| after("Graph Break Reason: "))
        .or_else(|| after("Reason: "))
        .unwrap_or(first);
    let reason = [
        "Graph Break Reason: ",
        "Reason: ",
        "Graph break: ",
        "Unsupported: ",
    ]
    .iter()
    .fold(reason, |reason, label| reason.trim_start_matches(label));
    let is_warning = reason == "from user code at:";
    let reason = if is_warning { "Tensor.item()" } else { reason };
    let hints = lines.iter().filter_map(|line| line.strip_prefix("Hint: "));
    GraphBreak {
        at: at.or(traced),
        code: code.filter(|code| !code.is_empty()).map(|code| kept(code)),
        reason: kept(reason.trim_end_matches(" from user code at:")),
        explanation: after("Explanation: ").map(kept),
        is_warning,
        hints: hints.take(MOST_ITEMS).map(kept).collect(),
    }
}

/// Each guard has a line, and newer versions put the model's traceback below it.
fn guards<'a>(lines: impl Iterator<Item = &'a str>) -> Vec<Guard> {
    let (mut guards, mut is_traceback) = (Vec::<Guard>::new(), false);
    for line in lines {
        is_traceback =
            line.starts_with("User stack trace:") || (is_traceback && line.starts_with(' '));
        if !is_traceback && !line.trim().is_empty() && guards.len() < MOST_ITEMS {
            guards.push(guard(line));
        } else if let Some((last, at)) = guards.last_mut().zip(traceback_line(line)) {
            last.at = Some(at);
        }
    }
    guards
}

/// `0/1: n == 1  # return x * n  # model.py:12 in forward (HINT: ...)`
fn guard(line: &str) -> Guard {
    let is_compile_id = |text: &str| text.bytes().all(|byte| b"!/_0123456789".contains(&byte));
    let line =
        (line.split_once(": ").filter(|(id, _)| is_compile_id(id))).map_or(line, |(_, rest)| rest);
    let (line, hint) = match line.split_once(" (HINT: ") {
        Some((line, hint)) => (line, Some(kept(hint.trim_end().trim_end_matches(')')))),
        None => (line, None),
    };
    let mut parts = line.split("  # ");
    Guard {
        condition: kept(parts.next().unwrap_or_default()),
        // Later comments point into PyTorch.
        at: parts.find_map(|comment| source_line(comment.split_once(" in ")?.0)),
        hint,
    }
}
