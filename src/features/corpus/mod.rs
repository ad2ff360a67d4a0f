//! Corpora of graphs on disk: their invariants, and adding to them.
//!
//! `docs/reference/formats.md` has the formats, which `load::sidecar` reads. Start at [`Corpus`] for the layout, `sweep` for
//! the checks and `ingest` for writing.
//!
//! Invariants:
//! - A graph is loaded as `fxi check` loads it, under the configuration that governs its folder.
//! - A file is replaced whole or not at all, and only while the corpus is locked.
//! - A document is edited as JSON, never rebuilt, so fields that fxi does not know survive.
//! - A graph is never changed or removed.

mod baseline;
mod compute_key;
mod error;
mod graph_file;
pub(crate) mod ingest;
mod invariants;
mod layout;
mod model;
mod pattern;
pub(crate) mod stats;
pub(crate) mod sweep;
mod verdict;

use self::error::CorpusError;
use self::layout::Corpus;
use crate::load::sidecar::model_key::ModelKey;
