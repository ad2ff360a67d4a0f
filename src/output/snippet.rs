//! Draws a finding's labels with ariadne.
//!
//! ariadne is given an excerpt and not the file: only the labelled lines, clipped around their
//! labels and without control characters. A line of a dump can be 40,000 characters long.

use std::collections::BTreeMap;
use std::ops::Range;

use ariadne::{Color, Config, IndexType, Label, Report, ReportKind};

use crate::base::arrange::Arrange;
use crate::base::diag::{Diagnostic, Severity};
use crate::base::wording::inert;
use crate::source::Source;

/// A line up to this long, in bytes, is shown whole.
const WHOLE_LINE: usize = 140;
/// What is kept of a longer one on each side of a label.
const CONTEXT: usize = 36;
/// The most of one label that is shown.
const LONGEST_LABEL: usize = 80;

/// Stands for the file in ariadne's header, whose column would count in the clipped line.
const PLACEHOLDER: &str = "\u{1}";

/// The drawing, from the line that names `place` to the closing rule.
pub(super) fn draw(
    source: &Source,
    finding: &Diagnostic,
    place: &str,
    note: Option<&str>,
    color: bool,
) -> String {
    let excerpt = Excerpt::new(source, finding);
    let hue = if finding.severity() == Severity::Error {
        Color::Red
    } else {
        Color::Yellow
    };
    let config = Config::new()
        .with_index_type(IndexType::Byte)
        .with_color(color);
    let mut report = Report::build(ReportKind::Error, (PLACEHOLDER, 0..0))
        .with_config(config)
        .with_help(inert(finding.help()));
    for (order, (index, span)) in excerpt.labels.iter().enumerate() {
        let label = Label::new((PLACEHOLDER, span.clone()))
            .with_message(inert(&finding.labels()[*index].message));
        report.add_label(label.with_order(order as i32).with_color(if *index == 0 {
            hue
        } else {
            Color::Cyan
        }));
    }
    if let Some(note) = note {
        report.add_note(inert(note));
    }
    let lines = ariadne::Source::from(excerpt.text);
    let mut drawn = Vec::new();
    // Writing to memory cannot fail.
    let _ = report.finish().write((PLACEHOLDER, lines), &mut drawn);

    let mut text = String::new();
    // The caller writes the heading, in the form that every format shares.
    for line in String::from_utf8_lossy(&drawn).lines().skip(1) {
        let line = renumbered(line, &excerpt.numbers);
        match line.split_once(PLACEHOLDER) {
            Some((before, after)) => text.extend([
                before,
                place,
                after.trim_start_matches(|c: char| c == ':' || c.is_ascii_digit()),
            ]),
            None => text.push_str(line.trim_end()),
        }
        text.push('\n');
    }
    text
}

/// A line of the drawing with the file's numbers in its margin, where ariadne has put the excerpt's.
fn renumbered(line: &str, numbers: &[usize]) -> String {
    let width = |number: usize| number.to_string().len();
    let (drawn, wanted) = (
        width(numbers.len()),
        width(numbers.last().copied().unwrap_or(0)),
    );
    let mut rest = line;
    while let Some((_, after)) = rest
        .strip_prefix('\u{1b}')
        .and_then(|sequence| sequence.split_once('m'))
    {
        rest = after;
    }
    let (colour, extra) = (
        &line[..line.len() - rest.len()],
        wanted.saturating_sub(drawn),
    );
    let Some(first) = rest.chars().next() else {
        return line.into();
    };
    // A space comes first, and then the number.
    let digits = rest
        .split_once(" │")
        .map(|(margin, _)| margin.rsplit('m').next().unwrap_or(margin).trim_start());
    match digits.and_then(|digits| {
        Some((
            digits,
            numbers.get(digits.parse::<usize>().ok()?.checked_sub(1)?)?,
        ))
    }) {
        Some((digits, number)) => {
            let (old, new) = (
                format!("{digits:>drawn$} │"),
                format!("{number:>0$} │", drawn + extra),
            );
            line.replacen(&old, &new, 1)
        }
        None => format!("{colour}{}{rest}", first.to_string().repeat(extra)),
    }
}

struct Excerpt {
    /// One empty line stands for each run of unlabelled ones.
    text: String,
    /// The number in the file of each line of `text`.
    numbers: Vec<usize>,
    /// The index of each label and its bytes in `text`: by line, and from right to left so that arrows do not cross.
    labels: Vec<(usize, Range<usize>)>,
}

impl Excerpt {
    fn new(source: &Source, finding: &Diagnostic) -> Excerpt {
        let mut by_line: BTreeMap<usize, Vec<(usize, Range<usize>)>> = BTreeMap::new();
        for (index, label) in finding.labels().iter().enumerate() {
            let Range { start, end } = label.span.range();
            let line = source.line_of(start);
            let end = end
                .min(source.line_range(line).end)
                .min(start + LONGEST_LABEL);
            let [start, end] = [start, end].map(|offset| source.text().floor_char_boundary(offset));
            by_line
                .entry(line)
                .or_default()
                .push((index, start..end.max(start)));
        }

        let mut excerpt = Excerpt {
            text: String::new(),
            numbers: Vec::new(),
            labels: Vec::new(),
        };
        for (line, labels) in by_line {
            let number = source.position(source.line_range(line).start).line;
            if let Some(&previous) = excerpt.numbers.last() {
                let has_gap = number > previous + 1;
                excerpt.text.push_str(if has_gap { "\n\n" } else { "\n" });
                excerpt.numbers.extend(has_gap.then_some(previous + 1));
            }
            excerpt.numbers.push(number);
            excerpt.push_line(source.text(), source.line_range(line), labels);
        }
        excerpt
    }

    fn push_line(
        &mut self,
        text: &str,
        line: Range<usize>,
        mut labels: Vec<(usize, Range<usize>)>,
    ) {
        let code_start = line.end - text[line.clone()].trim_start().len();
        // The margin says nothing, and a dump's is wide.
        let start = labels
            .iter()
            .map(|(_, span)| span.start)
            .fold(code_start, usize::min);
        let context = if line.end - start <= WHOLE_LINE {
            WHOLE_LINE
        } else {
            CONTEXT
        };
        labels.arrange_by(|(_, span)| span.start);

        let mut windows: Vec<Range<usize>> = Vec::new();
        for (_, span) in &labels {
            let from = text.floor_char_boundary(span.start.saturating_sub(context).max(start));
            let to = text.floor_char_boundary((span.end + context).min(line.end));
            match windows.last_mut() {
                Some(last) if from <= last.end + 3 => last.end = last.end.max(to),
                _ => windows.push(from..to),
            }
        }
        let first_label = self.labels.len();
        for window in &windows {
            self.text
                .push_str(if window.start > start { "…" } else { "" });
            let placed = |offset: usize| self.text.len() + inert(&text[window.start..offset]).len();
            let inside = labels
                .iter()
                .filter(|(_, span)| window.start <= span.start && span.end <= window.end);
            self.labels.extend(
                inside
                    .map(|(index, span)| (*index, placed(span.start)..placed(span.end)))
                    .collect::<Vec<_>>(),
            );
            self.text.push_str(&inert(&text[window.clone()]));
        }
        self.text
            .push_str(if windows.last().is_some_and(|last| last.end < line.end) {
                "…"
            } else {
                ""
            });
        self.labels[first_label..].reverse();
    }
}
