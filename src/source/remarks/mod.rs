//! What a log says of its compilations besides their graphs. Start at [`Listener`].
//!
//! `listener` puts lines together into messages, and `messages` and `metadata` read those. A message in words that are
//! not known is passed over, so a remark is never a guess.

mod listener;
mod messages;
mod metadata;

use std::fmt::{self, Display};

use serde::Serialize;

pub(crate) use listener::Listener;
pub(crate) use metadata::AotMetadata;
#[cfg(feature = "eval")]
pub(crate) use metadata::Mutation;

#[derive(Clone, Debug)]
pub(crate) struct Remark {
    pub(crate) rank: Option<u32>,
    /// The id in PyTorch's header.
    pub(crate) process: Option<u64>,
    /// `0/1_1`
    pub(crate) compile_id: Option<String>,
    pub(crate) said: Said,
}

#[derive(Clone, Debug)]
pub(crate) enum Said {
    /// Which function is being compiled.
    Frame(Function),
    Break(GraphBreak),
    /// For each earlier compilation of the frame, the guard that kept it from being used.
    Recompile(Vec<Guard>),
    /// The frame is not compiled again, because of this setting, which has this value.
    Limit(String, u64),
    /// How long a frame or its backward took to compile.
    Seconds(f64),
    /// With AOTAutograd's number for the graph, where the log has one.
    Metadata(Option<u64>, Box<AotMetadata>),
    CacheHit,
    GeneratedCode,
}

/// A line of the model's source.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub(crate) struct SourceLine {
    pub(crate) file: String,
    pub(crate) line: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub(crate) struct Function {
    pub(crate) name: String,
    #[serde(flatten)]
    pub(crate) at: SourceLine,
}

#[derive(Clone, Debug)]
pub(crate) struct GraphBreak {
    pub(crate) at: Option<SourceLine>,
    /// The text of that line.
    pub(crate) code: Option<String>,
    /// PyTorch's name for the kind of break, or else its first line.
    pub(crate) reason: String,
    pub(crate) explanation: Option<String>,
    pub(crate) hints: Vec<String>,
    /// Whether this is the one warning that PyTorch gives of `Tensor.item()`, however it is set to log.
    pub(crate) is_warning: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Guard {
    pub(crate) condition: String,
    /// The line that the guard was made for.
    pub(crate) at: Option<SourceLine>,
    pub(crate) hint: Option<String>,
}

impl Function {
    /// Its name in the model, and whether this is only its rest after a graph break.
    pub(crate) fn own_name(&self) -> (&str, bool) {
        let resumed = self
            .name
            .strip_prefix("torch_dynamo_resume_in_")
            .and_then(|rest| rest.rsplit_once("_at_"));
        resumed.map_or((&self.name, false), |(name, _)| (name, true))
    }
}

impl Display for Function {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.own_name() {
            (name, true) => write!(f, "{name} (resumed)"),
            (name, false) => f.write_str(name),
        }
    }
}

impl Display for SourceLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}
