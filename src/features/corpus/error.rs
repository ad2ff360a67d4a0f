//! Why a corpus, or one of its models, cannot be read or written.

use std::io;
use std::path::PathBuf;

use crate::base::wording::cause;
use crate::load::sidecar::document::Malformed;

#[derive(Debug, thiserror::Error)]
pub(super) enum CorpusError {
    #[error("{0} is not a corpus: it has no `models` folder")]
    NoModelsFolder(PathBuf),
    #[error("{0} holds no graph and no manifest")]
    NoModels(PathBuf),
    #[error("cannot make a corpus in {path}: {why}", path = .0.display(), why = cause(.1))]
    Create(PathBuf, io::Error),
    #[error("cannot lock {path}: {why}", path = .0.display(), why = cause(.1))]
    Lock(PathBuf, io::Error),
    #[error(
        "{0} is not the manifest of a corpus's model, and is left as it is: move it, or name another model"
    )]
    ForeignManifest(PathBuf),
    #[error("{0} holds no graph")]
    NoGraph(PathBuf),
    #[error("a region cannot be stored, because the type of its input `{0}` is not known")]
    UntypedInput(String),
    #[error(transparent)]
    Malformed(#[from] Malformed),
    #[error(transparent)]
    Walk(#[from] ignore::Error),
    /// Its message names the file.
    #[error(transparent)]
    Io(#[from] io::Error),
}
