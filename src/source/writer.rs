//! Who wrote a line. The lines of one graph have one writer, and others' lines may lie between them.

use std::hash::{BuildHasher, Hash, Hasher};

use rustc_hash::{FxBuildHasher, FxHasher};

use super::label::{self, Likeness};
use super::prefix::Record;
use super::quoted::Envelope;

#[derive(Clone, Copy, Debug)]
pub(super) struct Writer {
    /// A hash of the envelope, the label before the header, and the process.
    pub(super) id: u64,
    /// A hash that stays the same within one message, even if the envelope or the label changes with each line.
    pub(super) message: u64,
    pub(super) is_logged: bool,
    pub(super) envelope: Envelope,
}

impl Writer {
    pub(super) fn of(record: &Record<'_>, envelope: Envelope) -> Writer {
        let (mut id, is_logged) = (FxHasher::default(), record.is_logged());
        (envelope, is_logged, record.process).hash(&mut id);
        label::hash(record.label, &mut id);
        let message = FxBuildHasher.hash_one((
            envelope.field,
            if is_logged {
                record.header
            } else {
                record.label
            },
        ));
        Writer {
            id: id.finish(),
            message,
            is_logged,
            envelope,
        }
    }

    pub(super) fn is_like(self, other: Writer, likeness: Likeness) -> bool {
        self.id == other.id || (likeness == Likeness::Similar && self.message == other.message)
    }
}
