//! Where a corpus keeps what.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use ignore::WalkBuilder;

use super::{CorpusError, ModelKey};
use crate::source::unreadable;

pub(super) const MANIFEST: &str = "manifest.json";

/// A folder that holds `models/` and `canonical/`.
pub(super) struct Corpus {
    pub(super) root: PathBuf,
}

/// The folder of each stored pattern, by its hash.
pub(super) type PatternFolders = BTreeMap<String, PathBuf>;

impl Corpus {
    pub(super) fn open(root: &Path) -> Result<Corpus, CorpusError> {
        fs::metadata(root).map_err(|error| unreadable(root, &error))?;
        if !root.join("models").is_dir() {
            return Err(CorpusError::NoModelsFolder(root.into()));
        }
        Ok(Corpus { root: root.into() })
    }

    pub(super) fn create(root: &Path) -> Result<Corpus, CorpusError> {
        fs::create_dir_all(root.join("models"))
            .map_err(|error| CorpusError::Create(root.into(), error))?;
        Corpus::open(root)
    }

    /// Waits until no other process writes to the corpus. Dropping the file, or dying, releases it.
    pub(super) fn lock(&self) -> Result<File, CorpusError> {
        // Unix can lock the folder itself, which leaves nothing behind.
        let file = match cfg!(unix) {
            true => File::open(&self.root),
            false => File::options()
                .create(true)
                .append(true)
                .read(true)
                .open(self.root.join(".lock")),
        };
        file.and_then(|file| file.lock().map(|()| file))
            .map_err(|error| CorpusError::Lock(self.root.clone(), error))
    }

    /// The folders that hold a graph or a manifest, in order.
    pub(super) fn models(&self) -> Result<Vec<ModelKey>, CorpusError> {
        let (top, mut keys) = (self.root.join("models"), BTreeSet::new());
        for entry in WalkBuilder::new(&top)
            .standard_filters(false)
            .hidden(true)
            .follow_links(true)
            .build()
        {
            let entry = entry?;
            let name = entry.file_name().to_string_lossy();
            if let Some(folder) = entry
                .path()
                .parent()
                .and_then(|folder| folder.strip_prefix(&top).ok())
                && (name == MANIFEST || is_graph(&name))
            {
                keys.insert(ModelKey::of_folder(folder));
            }
        }
        Ok(keys.into_iter().collect())
    }

    pub(super) fn model_folder(&self, key: &ModelKey) -> PathBuf {
        self.root.join("models").join(key.as_str())
    }

    /// The file names of a model's graphs, in order.
    pub(super) fn graph_names(&self, key: &ModelKey) -> io::Result<BTreeSet<String>> {
        Ok(names_in(&self.model_folder(key))?
            .into_iter()
            .filter(|name| is_graph(name))
            .collect())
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
        Ok(self
            .patterns()?
            .into_iter()
            .map(|folder| (hash_in_name(&name_of(&folder)).to_owned(), folder))
            .collect())
    }
}

pub(super) fn is_graph(name: &str) -> bool {
    name.starts_with("full_graph_") && name.ends_with(".py")
}

pub(super) fn name_of(path: &Path) -> String {
    path.file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .into()
}

/// The hash at the end of a pattern folder's name.
pub(super) fn hash_in_name(folder: &str) -> &str {
    folder.rsplit('_').next().unwrap_or(folder)
}

/// Sorted. A folder that does not exist is empty.
fn names_in(folder: &Path) -> io::Result<BTreeSet<String>> {
    match fs::read_dir(folder) {
        Ok(entries) => entries
            .map(|entry| Ok(entry?.file_name().to_string_lossy().into()))
            .collect(),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(BTreeSet::new()),
        Err(error) => Err(unreadable(folder, &error)),
    }
}
