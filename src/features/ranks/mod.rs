//! Whether the ranks' collectives fit together. Start at [`compare`].
//!
//! Invariants:
//! - Only what is proven is reported. Each rank's symbols are its own, so a symbolic size proves nothing.
//! - A group gets one finding, for its first difference, and is then left out of the search for cycles.
//! - The time is in step with the number of collectives, and does not grow with the square of the ranks.

mod agreement;
pub(crate) mod command;
mod cycles;
#[cfg(feature = "eval")]
pub(crate) mod derived;
#[cfg(feature = "eval")]
pub(crate) mod graphs;
mod groups;
mod numbering;
mod schedule;
mod stages;
#[cfg(feature = "eval")]
mod sums;
#[cfg(feature = "eval")]
pub(crate) mod traced;
mod transfers;

pub(crate) use schedule::Schedule;
use stages::{Comparison, Printed, compare_stages};

use rustc_hash::FxHashSet;

use self::schedule::Event;
use crate::base::diag::{Diagnostic, Span};
use crate::engines::distributed::groups::Groups;
use crate::output::across_files::{FileFindings, Finding};

/// A finding on one rank, and the places on other ranks that it is about.
#[derive(Clone, Debug)]
pub(crate) struct Mismatch {
    pub(crate) at: Place,
    pub(crate) finding: Diagnostic,
    pub(crate) related: Vec<(Place, Span, String)>,
}

/// A rank, and the file of its that is meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Place {
    pub(crate) rank: usize,
    pub(crate) file: usize,
}

impl Mismatch {
    fn at(at: Place, finding: Diagnostic) -> Mismatch {
        Mismatch {
            at,
            finding,
            related: Vec::new(),
        }
    }

    fn new(rank: usize, event: &Event, finding: Diagnostic) -> Mismatch {
        let finding = finding.with_node(
            Some(&event.node),
            event.comment.as_ref().and_then(|comment| comment.origin()),
        );
        Mismatch {
            at: Place {
                rank,
                file: event.file,
            },
            finding,
            related: Vec::new(),
        }
    }

    fn beside(mut self, rank: usize, event: &Event, message: String) -> Mismatch {
        self.related.push((
            Place {
                rank,
                file: event.file,
            },
            event.span,
            message,
        ));
        self
    }
}

/// The faults among `schedules`, which are in the order of their ranks.
pub(crate) fn compare(schedules: &[&Schedule], given: &Groups) -> Vec<Mismatch> {
    let mut found: Vec<Mismatch> = Vec::new();
    let groups = groups::gather(schedules, given, &mut found);
    let mut sound = Vec::new();
    for group in &groups {
        match agreement::first_difference(group, schedules)
            .or_else(|| transfers::first_unmatched(group, schedules))
        {
            Some(mismatch) => found.push(mismatch),
            None => {
                found.extend(group.lone_warning(schedules));
                found.extend(
                    agreement::unlike_formulas(group, schedules).filter(|_| !group.may_be_several),
                );
                sound.extend((!group.may_be_several).then_some(group));
            }
        }
    }
    found.extend(cycles::find(&sound, schedules));
    let mut told = FxHashSet::default();
    for (rank, schedule) in schedules.iter().enumerate() {
        let unjudged = schedule
            .unjudged
            .iter()
            .filter(|(message, _)| told.insert(*message));
        found.extend(unjudged.map(|(_, (file, finding))| {
            Mismatch::at(Place { rank, file: *file }, finding.clone())
        }));
        found.extend(schedule.early_reads.iter().map(|(event, finding)| {
            let event = &schedule.events[*event];
            Mismatch {
                finding: finding.clone(),
                ..Mismatch::new(rank, event, finding.clone())
            }
        }));
    }
    found
}

/// Puts each mismatch with the file that it is on.
pub(crate) fn attach(dumps: &mut [FileFindings], mismatches: Vec<Mismatch>) {
    for Mismatch {
        at,
        finding,
        related,
        ..
    } in mismatches
    {
        let related = related
            .into_iter()
            .map(|(place, span, message)| (place.file, span, message))
            .collect();
        dumps[at.file].findings.push(Finding {
            own: finding,
            related,
        });
    }
}
