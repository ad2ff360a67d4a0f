//! The name of a model in a corpus.

use std::fmt;
use std::path::Path;
use std::str::FromStr;

/// A model's path below `models/`, such as `hf/infer/Bert`. It cannot lead out of that folder.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct ModelKey(String);

#[derive(Debug, thiserror::Error)]
#[error(
    "a model is named like `hf/infer/Bert`: no part may be empty, begin with a dot, or hold `\\` or `:`"
)]
pub(crate) struct BadModelKey;

impl FromStr for ModelKey {
    type Err = BadModelKey;

    fn from_str(key: &str) -> Result<ModelKey, BadModelKey> {
        let is_plain = |part: &str| {
            !part.is_empty()
                && !part.starts_with('.')
                && !part.contains(|c: char| c.is_control() || "\\:".contains(c))
        };
        let key = key.strip_suffix('/').unwrap_or(key);
        key.split('/')
            .all(is_plain)
            .then(|| ModelKey(key.into()))
            .ok_or(BadModelKey)
    }
}

impl ModelKey {
    /// The key of a folder that was found below `models/`, given by its path from there.
    pub(crate) fn of_folder(folder: &Path) -> ModelKey {
        ModelKey(
            folder
                .iter()
                .map(|part| part.to_string_lossy())
                .collect::<Vec<_>>()
                .join("/"),
        )
    }

    /// The key of the model that `graph` belongs to, if it lies in a corpus.
    pub(crate) fn of_graph(graph: &Path) -> Option<ModelKey> {
        let folder = std::path::absolute(graph).ok()?;
        let parts: Vec<&str> = folder
            .parent()?
            .iter()
            .map(|part| part.to_str())
            .collect::<Option<_>>()?;
        parts[parts.iter().rposition(|&part| part == "models")? + 1..]
            .join("/")
            .parse()
            .ok()
    }

    pub(crate) fn as_str(&self) -> &str {
        &self.0
    }

    /// The suite, the mode and the name, which may itself hold slashes.
    pub(crate) fn parts(&self) -> Option<[&str; 3]> {
        self.0.splitn(3, '/').collect::<Vec<_>>().try_into().ok()
    }
}

impl fmt::Display for ModelKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
