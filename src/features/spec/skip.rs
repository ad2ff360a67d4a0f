//! Why an overload has no case, or a case no verdict.

use std::fmt;

use super::enum_names::Named;
use crate::ops::Operator;
use crate::ops::facts::kernel::Family;

/// The kind of reason for a skip. It is displayed as reports name it: `no-builder`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum SkipCategory {
    /// Nothing gives a valid call.
    NoBuilder,
    /// The call raised.
    RuntimeError,
    /// The call is known to crash the process on this platform.
    KnownCrash,
    /// The platform has no kernel for it.
    Hardware,
    /// It reads state that only its forward call can make.
    NeedsForwardState,
    /// It needs a library that PyTorch may be built without.
    NeedsLibrary,
    /// It needs something that a case cannot describe, such as a sparse tensor or a second process.
    IncompleteSpec,
    /// The call ran no kernel and left no marker.
    NoKernel,
    /// A structural entry left no marker.
    StructuralGap,
    /// The workload did not reach the case.
    NotRun,
}

impl Named for SkipCategory {
    const NOUN: &str = "category";
    const ALL: &[(SkipCategory, &str)] = &[
        (SkipCategory::NoBuilder, "no-builder"),
        (SkipCategory::RuntimeError, "runtime-error"),
        (SkipCategory::KnownCrash, "known-crash"),
        (SkipCategory::Hardware, "hardware"),
        (SkipCategory::NeedsForwardState, "needs-forward-state"),
        (SkipCategory::NeedsLibrary, "needs-library"),
        (SkipCategory::IncompleteSpec, "incomplete-spec"),
        (SkipCategory::NoKernel, "no-kernel"),
        (SkipCategory::StructuralGap, "structural-gap"),
        (SkipCategory::NotRun, "not-run"),
    ];
}

impl fmt::Display for SkipCategory {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// Why an overload has no case.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Skip {
    /// The kind of reason.
    pub category: SkipCategory,
    /// The reason, for people.
    pub reason: String,
}

impl Skip {
    /// A skip with this reason.
    pub fn new(category: SkipCategory, reason: impl Into<String>) -> Skip {
        Skip {
            category,
            reason: reason.into(),
        }
    }
}

impl fmt::Display for Skip {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.category, self.reason)
    }
}

impl std::error::Error for Skip {}

/// The group under which a summary lists an overload that has no builder.
pub(crate) fn family(overload: &str) -> &'static str {
    match Operator::find(overload).map_or(Family::Other, Operator::family) {
        Family::Out => "out",
        Family::Backward => "backward",
        Family::ForEach => "foreach",
        Family::InPlace => "in-place",
        Family::Linalg => "linalg",
        Family::Sparse => "sparse",
        Family::Quantized => "quantized",
        Family::Nested => "nested",
        Family::Other => "other",
    }
}
