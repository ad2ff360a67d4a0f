//! Mends what findings point at. [`Fixer`] proposes edits, and [`mend`] applies the safe ones to a file.
//!
//! Invariants:
//! - An edit replaces text within one line, so line numbers hold from one round to the next.
//! - A safe fix brings no new error to light. If it does, the call was wrong, and it is withheld.
//! - Every byte that no edit covers is kept, whatever the file's encoding and line endings.

mod annotation;
pub(crate) mod command;
mod operator;
mod saved;
mod slips;

use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::diag::{Code, Diagnostic, Severity, Span};
use crate::base::limits;
use crate::config::Config;
use crate::infer::typed::positions::Places;
use crate::load::Dump;
use crate::load::check::Checked;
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
        Fix { title, edits: vec![Edit { span, text: text.into() }], is_safe: false, readers: Vec::new() }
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
        let Some(at) = self.places.at(finding.span().range().start) else { return Vec::new() };
        match finding.code() {
            Code::AnnotationMismatch | Code::StrideMismatch if finding.span() == at.node().annotation_span => {
                self.annotations.correct(at, self.source).into_iter().collect()
            }
            Code::UnknownOperator if self.spellings < SPELLINGS => {
                self.spellings += 1;
                operator::respell(at, &self.places, self.source)
            }
            Code::UndefinedName => slips::name(at, finding.span(), self.source).into_iter().collect(),
            Code::ArgumentMismatch => slips::keyword(at, finding.span(), self.config).into_iter().collect(),
            Code::UseAfterRelease => slips::release(finding, self.source).into_iter().collect(),
            _ => Vec::new(),
        }
    }

    fn safe_fixes(mut self, findings: impl IntoIterator<Item = &'a Diagnostic>) -> impl Iterator<Item = (Key, Fix)> {
        findings.into_iter().filter(|finding| may_mend(finding)).filter_map(move |finding| {
            Some((key(self.source, finding), self.fixes(finding).into_iter().find(|fix| fix.is_safe)?))
        })
    }
}

/// Whether findings of this kind can have a safe fix.
pub(crate) fn may_mend(finding: &Diagnostic) -> bool {
    matches!(finding.code(), Code::AnnotationMismatch | Code::StrideMismatch | Code::UnknownOperator)
}

/// How many findings have a fix that looks safe. [`mend`] may yet withhold some.
pub(crate) fn count_safe(source: &Source, checked: &Checked) -> usize {
    if !checked.diagnostics().iter().any(may_mend) {
        return 0;
    }
    Fixer::new(source, checked, &Config::default()).safe_fixes(checked.diagnostics()).count()
}

/// A file after its safe fixes.
pub(crate) struct Mended {
    pub(crate) bytes: Vec<u8>,
    pub(crate) fixed: usize,
    /// Fixes that were not applied, because the graph would then have a new error.
    pub(crate) withheld: usize,
}

/// A finding's line and code, which tell it from others across rounds.
type Key = (usize, Code);

fn key(source: &Source, finding: &Diagnostic) -> Key {
    (source.line_of(finding.span().range().start), finding.code())
}

/// Applies every safe fix to a file, as it is saved. `None` if there are fixes, but the graph is
/// not in those bytes as plain text, as in a compressed file.
pub(crate) fn mend(bytes: &[u8], path: Option<&Path>, config: &Config) -> Option<Mended> {
    let read = |bytes: &[u8]| Dump { reader: Box::new(bytes), path, selected: None }.check(config).ok();
    let (mut source, mut checked) = read(bytes)?;
    let (mut bytes, mut fixed, mut withheld) = (bytes.to_vec(), 0, FxHashSet::<Key>::default());
    for _ in 0..limits::FIX_ROUNDS {
        let fixes = Fixer::new(&source, &checked, config).safe_fixes(mendable(&checked, config));
        let fixes: Vec<(Key, Fix)> = fixes.filter(|(key, _)| !withheld.contains(key)).collect();
        if fixes.is_empty() {
            break;
        }
        let edited = saved::splice(&bytes, &source, fixes.iter().flat_map(|(_, fix)| &fix.edits))?;
        let (next_source, next) = read(&edited)?;
        let before: FxHashSet<Key> = faults(&checked, &source).collect();
        let new: Vec<Key> = faults(&next, &next_source).filter(|fault| !before.contains(fault)).collect();
        if new.is_empty() {
            (bytes, checked, source, fixed) = (edited, next, next_source, fixed + fixes.len());
        } else {
            withheld.extend(culprits(&fixes, &new, &Places::new(&checked), &source));
        }
    }
    Some(Mended { bytes, fixed, withheld: withheld.len() })
}

/// What inference has found, with what is silenced or past the limit on findings.
fn unabridged(checked: &Checked) -> impl Iterator<Item = &Diagnostic> {
    checked.every_graph().into_iter().flat_map(|(_, inference)| inference.diagnostics())
}

/// The listed findings and every other wrong annotation, in order, so that their number does not add rounds.
fn mendable<'a>(checked: &'a Checked, config: &Config) -> Vec<&'a Diagnostic> {
    let is_wanted = |code| matches!(code, Code::AnnotationMismatch | Code::StrideMismatch) && config.reports(code);
    let others = unabridged(checked).filter(|finding| checked.omitted() > 0 && is_wanted(finding.code()));
    let mut findings: Vec<&Diagnostic> = checked.diagnostics().iter().chain(others).collect();
    findings.sort_by_key(|finding| finding.span());
    findings
}

/// The errors that no fix mends.
fn faults<'a>(checked: &'a Checked, source: &'a Source) -> impl Iterator<Item = Key> + 'a {
    let is_fault = |finding: &&Diagnostic| finding.severity() == Severity::Error && !may_mend(finding);
    unabridged(checked).filter(is_fault).map(|finding| key(source, finding))
}

/// The fixes whose readers have the new errors, or all of them if that cannot be told.
fn culprits(fixes: &[(Key, Fix)], errors: &[Key], places: &Places<'_>, source: &Source) -> Vec<Key> {
    let mut by_reader: FxHashMap<Span, Vec<Key>> = FxHashMap::default();
    for (key, fix) in fixes {
        fix.readers.iter().for_each(|&reader| by_reader.entry(reader).or_default().push(*key));
    }
    let faulty = errors.iter().filter_map(|&(line, _)| places.at(source.line_range(line).end));
    let blamed: Vec<Key> = faulty.filter_map(|at| by_reader.remove(&at.node().span())).flatten().collect();
    if blamed.is_empty() { fixes.iter().map(|&(key, _)| key).collect() } else { blamed }
}
