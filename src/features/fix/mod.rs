//! Mends what findings point at. [`Fixer`] proposes edits, and [`mend`] applies the safe ones to a file.
//!
//! Invariants:
//! - An edit replaces text within one line, so line numbers hold from one round to the next.
//! - A safe fix brings no new error to light. If it does, the call was wrong, and it is withheld.
//! - A safe fix keeps what the graph computes, and depends on the file alone and never on `--input`.
//! - Every byte that no edit covers is kept, whatever the file's encoding and line endings.

mod annotation;
pub(crate) mod command;
mod operator;
mod report;
mod saved;
mod slips;

use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::arrange::Arrange;
use crate::base::diag::{Code, Diagnostic, Severity, Span};
use crate::base::{atomic, limits};
use crate::config::Config;
use crate::load::Dump;
use crate::load::check::Checked;
use crate::load::positions::Places;
use crate::source::Source;

/// How many operators are respelt in one round. Each costs a search through the table and the file.
const SPELLINGS: usize = 20;

#[derive(Clone, Debug)]
pub(crate) struct Edit {
    pub(crate) span: Span,
    pub(crate) text: String,
}

/// One way to mend one finding.
#[derive(Debug)]
pub(crate) struct Fix {
    pub(crate) title: String,
    pub(crate) edits: Vec<Edit>,
    /// Whether nothing else can have been meant. Only these are applied unasked.
    pub(crate) is_safe: bool,
    /// The nodes that read what the edits change.
    readers: Vec<Span>,
}

impl Fix {
    /// A fix that a person has to choose.
    fn guess(title: String, span: Span, text: &str) -> Fix {
        Fix {
            title,
            edits: vec![Edit {
                span,
                text: text.into(),
            }],
            is_safe: false,
            readers: Vec::new(),
        }
    }
}

/// Proposes fixes for the findings of one file, which it must be given in order.
pub(crate) struct Fixer<'a> {
    source: &'a Source,
    config: &'a Config,
    places: Places<'a>,
    annotations: annotation::Cascades,
    spellings: usize,
}

impl<'a> Fixer<'a> {
    pub(crate) fn new(source: &'a Source, checked: &'a Checked, config: &'a Config) -> Self {
        Fixer {
            source,
            config,
            places: Places::new(checked),
            annotations: annotation::Cascades::default(),
            spellings: 0,
        }
    }

    /// The likeliest first. There are none for a finding that an earlier one's fix has covered.
    pub(crate) fn fixes(&mut self, finding: &Diagnostic) -> Vec<Fix> {
        let Some(at) = self.places.at(finding.span().range().start) else {
            return Vec::new();
        };
        match finding.code() {
            Code::AnnotationMismatch | Code::StrideMismatch
                if finding.span() == at.node().annotation_span =>
            {
                self.annotations
                    .correct(at, self.source)
                    .into_iter()
                    .collect()
            }
            Code::UnknownOperator if self.spellings < SPELLINGS => {
                self.spellings += 1;
                operator::respell(at, &self.places, self.source)
            }
            Code::UndefinedName => slips::name(at, finding.span(), self.source)
                .into_iter()
                .collect(),
            Code::ArgumentMismatch => slips::keyword(at, finding.span()).into_iter().collect(),
            Code::UseAfterRelease => slips::release(finding, self.source).into_iter().collect(),
            _ => Vec::new(),
        }
    }

    fn safe_fixes(
        mut self,
        findings: impl IntoIterator<Item = &'a Diagnostic>,
    ) -> impl Iterator<Item = (FindingKey, Fix)> {
        let config = self.config;
        findings
            .into_iter()
            .filter(|finding| may_mend(finding) && config.reports(finding.code()))
            .filter_map(move |finding| {
                let mut fix = self.fixes(finding).into_iter().find(|fix| fix.is_safe)?;
                fix.edits
                    .retain(|edit| self.source.text()[edit.span.range()] != edit.text);
                (!fix.edits.is_empty()).then(|| (key(self.source, finding), fix))
            })
    }
}

/// Whether findings of this kind can have a safe fix.
pub(crate) fn may_mend(finding: &Diagnostic) -> bool {
    matches!(
        finding.code(),
        Code::AnnotationMismatch | Code::StrideMismatch | Code::UnknownOperator
    )
}

/// How many findings have a fix that looks safe. [`mend`] may yet withhold some.
pub(crate) fn count_safe(source: &Source, checked: &Checked) -> usize {
    Fixer::new(source, checked, &Config::default())
        .safe_fixes(checked.diagnostics())
        .count()
}

/// Whether fixes may be written over this file.
///
/// A job may still be writing a log, and would go on writing to the file that was replaced. Contents cannot tell,
/// since a job may have printed nothing but a graph so far. So only what is named as Python is rewritten.
pub(crate) fn may_rewrite(path: &Path, source: &Source) -> bool {
    source.is_verbatim()
        && atomic::destination(path)
            .extension()
            .is_some_and(|end| end == "py")
}

/// The settings without the types that the user gives for one run, which must not end up in the file.
fn as_written(config: &Config) -> Config {
    let mut config = config.clone();
    config.input_types.clear();
    config
}

/// A file after its safe fixes.
pub(crate) struct Mended {
    pub(crate) bytes: Vec<u8>,
    pub(crate) fixed: usize,
    /// Fixes that were not applied, because the graph would then have a new error.
    pub(crate) withheld: usize,
    changes: Vec<Change>,
}

/// A fix that was made: its first edit, and how many came with it.
struct Change {
    line: usize,
    old: String,
    new: String,
    later_lines: usize,
}

impl Change {
    fn of(fix: &Fix, source: &Source) -> Option<Change> {
        let (first, later) = fix.edits.split_first()?;
        Some(Change {
            line: source.position(first.span.range().start).line,
            old: source.text()[first.span.range()].into(),
            new: first.text.clone(),
            later_lines: later.len(),
        })
    }
}

/// A finding's line and code, which tell it from others across rounds.
type FindingKey = (usize, Code);

fn key(source: &Source, finding: &Diagnostic) -> FindingKey {
    (source.line_of(finding.span().range().start), finding.code())
}

/// Applies every safe fix to a file, as it is saved. `None` if there are fixes, but the graph is
/// not in those bytes as plain text, as in a compressed file.
pub(crate) fn mend(bytes: &[u8], path: Option<&Path>, config: &Config) -> Option<Mended> {
    let config = &as_written(config);
    let read = |bytes: &[u8]| {
        Dump {
            reader: Box::new(bytes),
            path,
            selected: None,
        }
        .check(config)
        .ok()
    };
    let (mut source, mut checked) = read(bytes)?;
    let (mut bytes, mut changes, mut withheld) = (
        bytes.to_vec(),
        Vec::new(),
        FxHashSet::<FindingKey>::default(),
    );
    for _ in 0..limits::FIX_ROUNDS {
        let fixes = Fixer::new(&source, &checked, config).safe_fixes(mendable(&checked));
        let fixes: Vec<(FindingKey, Fix)> =
            fixes.filter(|(key, _)| !withheld.contains(key)).collect();
        if fixes.is_empty() {
            break;
        }
        let edited = saved::splice(
            &bytes,
            &source,
            fixes.iter().flat_map(|(_, fix)| &fix.edits),
        )?;
        let (next_source, next) = read(&edited)?;
        let before: FxHashSet<FindingKey> = faults(&checked, &source).collect();
        let new: Vec<FindingKey> = faults(&next, &next_source)
            .filter(|fault| !before.contains(fault))
            .collect();
        if new.is_empty() {
            changes.extend(fixes.iter().filter_map(|(_, fix)| Change::of(fix, &source)));
            (bytes, checked, source) = (edited, next, next_source);
        } else {
            withheld.extend(culprits(&fixes, &new, &Places::new(&checked), &source));
        }
    }
    changes.arrange_by(|change| change.line);
    Some(Mended {
        bytes,
        fixed: changes.len(),
        withheld: withheld.len(),
        changes,
    })
}

/// What inference has found, with what is silenced or past the limit on findings.
fn unabridged(checked: &Checked) -> impl Iterator<Item = &Diagnostic> {
    checked
        .every_graph()
        .into_iter()
        .flat_map(|(_, inference)| inference.diagnostics())
}

/// The listed findings and every other wrong annotation, in order, so that their number does not add rounds.
fn mendable(checked: &Checked) -> Vec<&Diagnostic> {
    let is_wanted = |code| matches!(code, Code::AnnotationMismatch | Code::StrideMismatch);
    let others =
        unabridged(checked).filter(|finding| checked.omitted() > 0 && is_wanted(finding.code()));
    let mut findings: Vec<&Diagnostic> = checked.diagnostics().iter().chain(others).collect();
    findings.arrange_by(|finding| finding.span());
    findings
}

/// The errors that no fix mends.
fn faults<'a>(checked: &'a Checked, source: &'a Source) -> impl Iterator<Item = FindingKey> + 'a {
    let is_fault =
        |finding: &&Diagnostic| finding.severity() == Severity::Error && !may_mend(finding);
    unabridged(checked)
        .filter(is_fault)
        .map(|finding| key(source, finding))
}

/// The fixes whose readers have the new errors, or all of them if that cannot be told.
fn culprits(
    fixes: &[(FindingKey, Fix)],
    errors: &[FindingKey],
    places: &Places<'_>,
    source: &Source,
) -> Vec<FindingKey> {
    let mut by_reader: FxHashMap<Span, Vec<FindingKey>> = FxHashMap::default();
    for (key, fix) in fixes {
        fix.readers
            .iter()
            .for_each(|&reader| by_reader.entry(reader).or_default().push(*key));
    }
    let faulty = errors
        .iter()
        .filter_map(|&(line, _)| places.at(source.line_range(line).end));
    let blamed: Vec<FindingKey> = faulty
        .filter_map(|at| by_reader.remove(&at.node().span()))
        .flatten()
        .collect();
    if blamed.is_empty() {
        fixes.iter().map(|&(key, _)| key).collect()
    } else {
        blamed
    }
}
