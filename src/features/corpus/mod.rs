//! Corpora of graphs on disk: their files, their invariants, and adding to them.
//!
//! `docs/corpus.md` has the formats. Start at [`Corpus`] for the layout, `sweep` for the checks
//! and `ingest` for writing.
//!
//! Invariants:
//! - A file is replaced whole or not at all, and only while the corpus is locked.
//! - A document is edited as JSON, never rebuilt, so fields that fxi does not know survive.
//! - A graph is never changed or removed.

mod baseline;
pub(crate) mod ingest;
pub(crate) mod layout;
mod model;
pub(crate) mod pattern;
mod spelling;
pub(crate) mod stats;
pub(crate) mod sweep;
pub(crate) mod verdict;

pub(crate) use layout::{Corpus, ModelKey};
