//! Where a corpus keeps what.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use ignore::WalkBuilder;

use crate::config::Config;
use crate::source::{cause, unreadable};

pub(super) const MANIFEST: &str = "manifest.json";

/// A model's path below `models/`, such as `hf/infer/Bert`. It cannot lead out of that folder.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct ModelKey(String);

impl FromStr for ModelKey {
    type Err = String;

    fn from_str(key: &str) -> Result<ModelKey, String> {
        let is_plain = |part: &str| {
            !part.is_empty() && !part.starts_with('.') && !part.contains(|c: char| c.is_control() || "\\:".contains(c))
        };
        let key = key.strip_suffix('/').unwrap_or(key);
        if key.split('/').all(is_plain) {
            return Ok(ModelKey(key.into()));
        }
        Err("a model is named like `hf/infer/Bert`: no part may be empty, begin with a dot, or hold `\\` or `:`".into())
    }
}

impl ModelKey {
    /// The key of the model that `graph` belongs to in another corpus.
    pub(crate) fn of_graph(graph: &Path) -> Option<ModelKey> {
        let folder = std::path::absolute(graph).ok()?;
        let parts: Vec<&str> = folder.parent()?.iter().map(|part| part.to_str()).collect::<Option<_>>()?;
        parts[parts.iter().rposition(|&part| part == "models")? + 1..].join("/").parse().ok()
    }

    pub(crate) fn as_str(&self) -> &str {
        &self.0
    }

    /// The suite, the mode and the name, which may itself hold slashes.
    pub(super) fn parts(&self) -> Option<[&str; 3]> {
        self.0.splitn(3, '/').collect::<Vec<_>>().try_into().ok()
    }
}

impl fmt::Display for ModelKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// A folder that holds `models/` and `canonical/`.
pub(crate) struct Corpus {
    pub(super) root: PathBuf,
    /// The one that governs the root.
    pub(super) config: Config,
}

/// The folder of each stored pattern, by its hash.
pub(super) type PatternFolders = BTreeMap<String, PathBuf>;

impl Corpus {
    pub(crate) fn open(root: &Path) -> io::Result<Corpus> {
        fs::metadata(root).map_err(|error| unreadable(root, &error))?;
        if !root.join("models").is_dir() {
            return Err(io::Error::other(format!("{} is not a corpus: it has no `models` folder", root.display())));
        }
        Ok(Corpus { root: root.into(), config: Config::find(root).map(Config::read).transpose()?.unwrap_or_default() })
    }

    pub(crate) fn create(root: &Path) -> io::Result<Corpus> {
        let made = fs::create_dir_all(root.join("models"));
        made.map_err(|error| {
            io::Error::other(format!("cannot make a corpus in {}: {}", root.display(), cause(&error)))
        })?;
        Corpus::open(root)
    }

    /// Waits until no other process writes to the corpus. Dropping the file, or dying, releases it.
    pub(super) fn lock(&self) -> io::Result<File> {
        // Unix can lock the folder itself, which leaves nothing behind.
        let file = if cfg!(unix) { File::open(&self.root) } else { File::create(self.root.join(".lock")) }?;
        file.lock()
            .map_err(|error| io::Error::other(format!("cannot lock {}: {}", self.root.display(), cause(&error))))?;
        Ok(file)
    }

    /// The folders that hold a graph or a manifest, in order.
    pub(crate) fn models(&self) -> io::Result<Vec<ModelKey>> {
        let (top, mut keys) = (self.root.join("models"), BTreeSet::new());
        for entry in WalkBuilder::new(&top).standard_filters(false).hidden(true).follow_links(true).build() {
            let entry = entry.map_err(io::Error::other)?;
            let name = entry.file_name().to_string_lossy();
            if let Some(folder) = entry.path().parent().and_then(|folder| folder.strip_prefix(&top).ok())
                && (name == MANIFEST || is_graph(&name))
            {
                keys.insert(ModelKey(folder.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/")));
            }
        }
        Ok(keys.into_iter().collect())
    }

    pub(super) fn model_folder(&self, key: &ModelKey) -> PathBuf {
        self.root.join("models").join(&key.0)
    }

    /// The file names of a model's graphs, in order.
    pub(super) fn graph_names(&self, key: &ModelKey) -> io::Result<Vec<String>> {
        Ok(names_in(&self.model_folder(key))?.into_iter().filter(|name| is_graph(name)).collect())
    }

    pub(super) fn pattern_folder(&self, label: &str, hash: &str) -> PathBuf {
        self.root.join("canonical").join(format!("{label}_{hash}"))
    }

    /// Every folder of `canonical/`, in order.
    pub(super) fn patterns(&self) -> io::Result<Vec<PathBuf>> {
        let top = self.root.join("canonical");
        Ok(names_in(&top)?
            .into_iter()
            .filter(|name| !name.starts_with('.'))
            .map(|name| top.join(name))
            .filter(|path| path.is_dir())
            .collect())
    }

    pub(super) fn pattern_folders(&self) -> io::Result<PatternFolders> {
        Ok(self.patterns()?.into_iter().map(|folder| (hash_in_name(&name_of(&folder)).to_owned(), folder)).collect())
    }
}

pub(super) fn is_graph(name: &str) -> bool {
    name.starts_with("full_graph_") && name.ends_with(".py")
}

pub(crate) fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into()
}

/// The hash at the end of a pattern folder's name.
pub(super) fn hash_in_name(folder: &str) -> &str {
    folder.rsplit('_').next().unwrap_or(folder)
}

/// Sorted. A folder that does not exist is empty.
fn names_in(folder: &Path) -> io::Result<BTreeSet<String>> {
    match fs::read_dir(folder) {
        Ok(entries) => entries.map(|entry| Ok(entry?.file_name().to_string_lossy().into())).collect(),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(BTreeSet::new()),
        Err(error) => Err(unreadable(folder, &error)),
    }
}
