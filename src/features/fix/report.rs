//! What fixing did or would do: each change, a patch, and the totals.

use std::path::Path;

use anstyle::{AnsiColor, Style};

use super::{Change, Mended};
use crate::base::wording::{clip, count, inert, many};
use crate::source::Source;

/// What the fixes of all files came to.
#[derive(Default)]
pub(super) struct Tally {
    files: usize,
    pub(super) fixed: usize,
    pub(super) withheld: usize,
}

impl Tally {
    pub(super) fn of(mended: &Mended) -> Tally {
        Tally {
            files: usize::from(mended.fixed > 0),
            fixed: mended.fixed,
            withheld: mended.withheld,
        }
    }

    pub(super) fn add(&mut self, other: &Tally) {
        self.files += other.files;
        self.fixed += other.fixed;
        self.withheld += other.withheld;
    }

    pub(super) fn summary(&self, verb: &str) -> String {
        let fixed = match self.fixed {
            0 => format!("{verb} nothing."),
            fixed => format!(
                "{verb} {} in {}.",
                many(fixed, "finding"),
                many(self.files, "file")
            ),
        };
        match self.withheld {
            0 => fixed,
            left => format!(
                "{fixed} Left {} alone: later lines fail on the inferred type, so look at the call.",
                many(left, "finding")
            ),
        }
    }
}

/// A line for each fix that was made.
pub(super) fn changes(path: &Path, mended: &Mended) -> String {
    let line = |Change {
                    line,
                    old,
                    new,
                    later_lines,
                }: &Change| {
        let later = match later_lines {
            0 => String::new(),
            &lines => format!(", and {} that followed from it", count(lines, "line")),
        };
        let text = format!(
            "{}:{line}: changed {} to {}{later}",
            path.display(),
            clip(old, 80),
            clip(new, 80)
        );
        format!("{}\n", inert(&text))
    };
    mended.changes.iter().map(line).collect()
}

/// A unified diff. No fix adds or removes a line, so the lines are compared in step.
pub(super) fn patch(path: &Path, old: &[u8], new: &[u8], color: bool) -> String {
    const CONTEXT: usize = 2;
    let [old, new] = [old, new].map(|bytes| match str::from_utf8(bytes) {
        Ok(text) if !text.contains('\0') => text.to_owned(),
        _ => Source::from_reader(bytes).unwrap_or_default().text().into(),
    });
    let lines: Vec<(&str, &str)> = old
        .split_inclusive('\n')
        .zip(new.split_inclusive('\n'))
        .collect();
    let changed: Vec<usize> = (0..lines.len())
        .filter(|&line| lines[line].0 != lines[line].1)
        .collect();
    let style = |hue: AnsiColor| {
        if color {
            hue.on_default()
        } else {
            Style::new()
        }
    };
    let show = |sign: char, style: Style, line: &str| {
        let (text, ending) = line.split_at(line.trim_end_matches(['\r', '\n']).len());
        let text = text.split('\t').map(inert).collect::<Vec<_>>().join("\t");
        let ending = if line.ends_with('\n') {
            ending
        } else {
            "\n\\ No newline at end of file\n"
        };
        format!("{style}{sign}{text}{style:#}{ending}")
    };
    let mut patch = format!("--- {0}\n+++ {0}\n", inert(&path.to_string_lossy()));
    for hunk in changed.chunk_by(|a, b| b - a <= 2 * CONTEXT + 1) {
        let shown =
            hunk[0].saturating_sub(CONTEXT)..(hunk[hunk.len() - 1] + CONTEXT + 1).min(lines.len());
        patch += &format!("@@ -{0},{1} +{0},{1} @@\n", shown.start + 1, shown.len());
        for &(old, new) in &lines[shown] {
            patch += &match old == new {
                true => show(' ', Style::new(), old),
                false => {
                    show('-', style(AnsiColor::Red), old) + &show('+', style(AnsiColor::Green), new)
                }
            };
        }
    }
    patch
}
