//! Judges what a profiler saw of a workload. Start at [`Comparison::new`].

mod csv_columns;
mod error;
mod evidence;
mod profiler;
mod results;
mod roctx;

pub(crate) use self::evidence::Evidence;
use self::evidence::Kernels;
use self::results::Ending;
pub(crate) use self::results::Results;
pub(crate) use self::roctx::Hook;
use super::Platform;
use super::SkipCategory::{self, NoKernel, NotRun, RuntimeError, StructuralGap};
use super::enum_names::ByName;
use super::sample::Draw;
use super::workload::manifest::{Entry, Manifest};
use crate::base::wording::{clip, commas, count, inert};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Verdict {
    Pass,
    Fail,
    Skip(SkipCategory),
}

/// The verdict on a case, or on an overload of the sample that has none.
pub(crate) struct Judged {
    pub(crate) id: String,
    pub(crate) overload: String,
    pub(crate) verdict: Verdict,
    pub(crate) reason: String,
}

/// All that is known of one run.
pub(crate) struct Run {
    pub(crate) truth: Evidence,
    /// The markers of the tool under test. Without them, the truth's own operators are the markers.
    pub(crate) markers: Option<(Evidence, Hook)>,
    pub(crate) results: Option<Results>,
}

pub(crate) struct Comparison {
    pub(crate) draw: Draw,
    pub(crate) cases: Vec<Judged>,
    pub(crate) hook: Option<Hook>,
    /// What weakens the verdicts.
    pub(crate) notes: Vec<String>,
    /// Whether a trace had no ranges.
    pub(crate) pooled: bool,
}

impl Comparison {
    pub(crate) fn new(manifest: Manifest, run: &Run) -> Comparison {
        let judged = manifest.cases.into_iter().map(|entry| {
            let (verdict, reason) = run.ending(&entry).unwrap_or_else(|| run.judge(&entry));
            Judged {
                id: entry.id,
                overload: entry.overload,
                verdict,
                reason,
            }
        });
        let skipped = manifest.skips.into_iter().map(|skipped| Judged {
            id: skipped.overload.clone(),
            overload: skipped.overload,
            verdict: Verdict::Skip(skipped.category.0),
            reason: skipped.reason,
        });
        let is_for_gpu = manifest
            .sample
            .device
            .is_some_and(|ByName(platform)| platform != Platform::Cpu);
        Comparison {
            draw: manifest.sample,
            cases: judged.chain(skipped).collect(),
            hook: run.markers.as_ref().map(|&(_, hook)| hook),
            notes: run.notes(is_for_gpu),
            pooled: run.truth.is_pooled() || run.markers_are(Evidence::is_pooled),
        }
    }

    pub(crate) fn count(&self, verdict: Verdict) -> usize {
        self.cases
            .iter()
            .filter(|case| case.verdict == verdict)
            .count()
    }

    /// A run in which everything was skipped has shown nothing.
    pub(crate) fn is_success(&self) -> bool {
        self.count(Verdict::Fail) == 0 && self.count(Verdict::Pass) > 0
    }
}

impl Run {
    fn markers_are(&self, test: fn(&Evidence) -> bool) -> bool {
        self.markers
            .as_ref()
            .is_some_and(|(markers, _)| test(markers))
    }

    /// What the run does not show.
    fn notes(&self, is_for_gpu: bool) -> Vec<String> {
        let ran_on_gpu = self
            .results
            .as_ref()
            .is_some_and(|results| results.ran_on_accelerator);
        let expects_kernels = is_for_gpu || ran_on_gpu || self.markers_are(Evidence::has_kernels);
        let notes = [
            (
                self.truth.is_pooled(),
                "the trace has no `fxi:` ranges, so its operators are pooled: a case can pass on another's evidence",
            ),
            (
                self.markers_are(Evidence::is_pooled),
                "the markers have no `fxi:` ranges, so they are pooled: a case can pass on another's evidence",
            ),
            (
                expects_kernels && !self.truth.has_kernels(),
                "the cases are for a GPU, but the trace ties no kernel to a launch, so only markers are judged",
            ),
            (
                self.results.is_none(),
                "there are no saved results, so a case that raised, crashed or gave a wrong result is not known as such",
            ),
        ];
        let mut notes: Vec<String> = notes
            .into_iter()
            .filter(|note| note.0)
            .map(|note| note.1.into())
            .collect();
        if let kernels @ 1.. = self.truth.unlaunched_kernels {
            notes.push(format!(
                "the trace has no launch for {}, which no case is judged by",
                count(kernels, "kernel")
            ));
        }
        notes.extend(
            self.truth
                .unknown_categories
                .iter()
                .map(|(category, events)| {
                    let category = inert(&clip(category, 40)).into_owned();
                    format!(
                        "fxi passed over {} of the category `{category}`, which it does not know",
                        count(events, "event")
                    )
                }),
        );
        notes
    }

    /// The verdict on a case that did not run to a good end.
    fn ending(&self, entry: &Entry) -> Option<(Verdict, String)> {
        let Some(results) = &self.results else {
            return match (
                self.truth.is_pooled() || self.truth.has_range(entry),
                &entry.rejected,
            ) {
                (false, _) => Some((
                    Verdict::Skip(NotRun),
                    "the trace has no range for it".into(),
                )),
                (true, Some(_)) => {
                    Some((Verdict::Skip(RuntimeError), "it is meant to raise".into()))
                }
                (true, None) => None,
            };
        };
        Some(match results.endings.get(&entry.id) {
            // The markers of another tool cannot be held against a truth that lacks the case.
            Some((Ending::Ok, _))
                if self.markers.is_some()
                    && !self.truth.is_pooled()
                    && !self.truth.has_range(entry) =>
            {
                (
                    Verdict::Skip(NotRun),
                    "it ran, but the truth has no range for it".into(),
                )
            }
            Some((Ending::Ok, _)) => return None,
            None => (Verdict::Skip(NotRun), "the workload did not run it".into()),
            Some((Ending::Raised, error)) => {
                (Verdict::Skip(RuntimeError), format!("it raised {error}"))
            }
            Some((Ending::Rejected, error)) => (
                Verdict::Skip(RuntimeError),
                format!("as it should, it raised {error}"),
            ),
            Some((Ending::Started, _)) => (
                Verdict::Fail,
                "it never ended: the process crashed or hung".into(),
            ),
            Some((Ending::DeviceDead, error)) => {
                (Verdict::Fail, format!("the device died after {error}"))
            }
            Some((Ending::Wrong, problem)) => {
                (Verdict::Fail, format!("its result is wrong: {problem}"))
            }
        })
    }

    fn judge(&self, entry: &Entry) -> (Verdict, String) {
        let markers = self
            .markers
            .as_ref()
            .map_or(&self.truth, |(markers, _)| markers);
        let truth = self.truth.kernels(entry);
        let (verdict, reason) = match markers.matching(entry) {
            Some(_) if entry.is_structural() => (Verdict::Pass, "a marker matches"),
            None if entry.is_structural() => (Verdict::Skip(StructuralGap), "no marker matches"),
            _ if self.truth.lost_kernels(entry) > 0 => (
                Verdict::Fail,
                "the trace has the launch of a kernel, but not the kernel",
            ),
            None if self.markers.is_some()
                && truth.is_empty()
                && self.truth.matching(entry).is_none() =>
            {
                (
                    Verdict::Skip(NoKernel),
                    "no marker matches, and the truth has neither the operator nor a kernel",
                )
            }
            None if !markers.is_pooled() && !markers.has_range(entry) => {
                (Verdict::Fail, "no marker matches, and its range is missing")
            }
            None => (Verdict::Fail, "no marker matches"),
            Some(marked)
                if truth.is_empty() && marked.is_empty() && self.truth.unlaunched_kernels == 0 =>
            {
                (Verdict::Pass, "a marker matches, and no kernel ran")
            }
            Some(_) if truth.is_empty() => (
                Verdict::Pass,
                "a marker matches, and the truth ties no kernel to it",
            ),
            Some(marked) if marked.is_empty() && entry.view => (
                Verdict::Pass,
                "a marker matches, and a view needs no kernel",
            ),
            Some(marked) if marked.is_empty() => {
                return (
                    Verdict::Fail,
                    format!(
                        "its marker has no kernels, but the truth has {}",
                        names(&truth)
                    ),
                );
            }
            Some(marked) if marked.is_disjoint(&truth) => {
                return (
                    Verdict::Fail,
                    format!(
                        "its marker has {}, but the truth has {}",
                        names(&marked),
                        names(&truth)
                    ),
                );
            }
            Some(_) => (
                Verdict::Pass,
                "a marker matches, with a kernel of the truth",
            ),
        };
        (verdict, reason.into())
    }
}

fn names(kernels: &Kernels) -> String {
    format!("{{{}}}", commas(kernels.iter().map(|name| clip(name, 400))))
}
