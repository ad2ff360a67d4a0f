//! What every layer may use: limits, findings as data, wording and safe writes. It knows nothing of graphs.

pub(crate) mod arrange;
pub(crate) mod atomic;
pub(crate) mod diag;
pub(crate) mod intern;
pub(crate) mod limits;
pub(crate) mod overlap;
pub(crate) mod redact;
pub(crate) mod wording;
