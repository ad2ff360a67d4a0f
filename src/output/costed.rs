//! A timeline with its files, which give its nodes their lines.

use serde::Serialize;

use super::File;
use super::nodes::line_of;
use crate::engines::cost::{Cost, Phase};
use crate::infer::Site;

/// A timeline, with the files that its two phases come from.
#[derive(Clone, Copy)]
pub(crate) struct Costed<'a> {
    pub(crate) cost: &'a Cost<'a>,
    pub(crate) files: [&'a File<'a>; 2],
}

#[derive(Serialize)]
pub(crate) struct NodeReport {
    node: String,
    operator: String,
    phase: String,
    line: usize,
    origin: Option<OriginReport>,
}

/// A line of the model, with the names that a finding's `origin` has.
#[derive(Serialize)]
pub(crate) struct OriginReport {
    file: String,
    line: u32,
}

impl Costed<'_> {
    /// The line of the dump.
    pub(crate) fn line(&self, site: Site<'_>, phase: Phase) -> usize {
        line_of(self.files[phase as usize], site.node().span())
    }

    pub(crate) fn node(&self, site: Site<'_>, phase: Phase) -> NodeReport {
        NodeReport {
            node: site.node().name().into(),
            operator: site.callee().to_string(),
            phase: phase.to_string(),
            line: self.line(site, phase),
            origin: site.traced_from().map(Into::into),
        }
    }
}

impl From<(&str, u32)> for OriginReport {
    fn from((file, line): (&str, u32)) -> OriginReport {
        OriginReport {
            file: file.into(),
            line,
        }
    }
}

/// "model.py:9", the line of the model that a node was traced from.
pub(crate) fn source_line(site: Site<'_>) -> Option<String> {
    site.traced_from()
        .map(|(file, line)| format!("{file}:{line}"))
}
