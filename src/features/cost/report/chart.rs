//! The memory timeline as a picture: for a terminal, or as SVG.

use std::collections::BTreeSet;
use std::fmt::Write;

use super::memory::{MODEL, plural};
use crate::base::wording::{clip, inert, many};
use crate::engines::cost::{Cost, Phase, Role};
use crate::ir::units;

const COLUMNS: usize = 72;
const ROWS: i64 = 8;

/// The live bytes at each step. `None` unless all are numbers.
pub(crate) fn numbers(cost: &Cost<'_>, role: Option<Role>) -> Option<Vec<i64>> {
    cost.timeline_of(|storage| role.is_none_or(|role| storage.role == role))
        .into_iter()
        .map(|bytes| bytes.as_int())
        .collect()
}

/// Each role that holds memory, with its timeline. Those that never change come first, and so lie flat in a stack.
pub(crate) fn layers(cost: &Cost<'_>) -> Option<Vec<(Role, Vec<i64>)>> {
    let roles: BTreeSet<(bool, Role)> = cost
        .storages()
        .iter()
        .map(|own| {
            (
                !matches!(own.role, Role::Input | Role::OptimizerState),
                own.role,
            )
        })
        .collect();
    roles
        .into_iter()
        .map(|(_, role)| Some((role, numbers(cost, Some(role))?)))
        .collect()
}

/// For each of `columns` stretches of the timeline, the step at which most is live. So no peak is lost.
fn highest(live: &[i64], columns: usize) -> impl Iterator<Item = usize> {
    (0..columns).map(move |column| {
        let start = column * live.len() / columns;
        (start..((column + 1) * live.len() / columns).max(start + 1))
            .rev()
            .max_by_key(|&step| live[step])
            .unwrap_or(start)
    })
}

pub(crate) fn terminal(live: &[i64]) -> Option<String> {
    let peak = live.iter().copied().max()?.max(1);
    let columns = if live.len() < COLUMNS {
        COLUMNS / live.len() * live.len()
    } else {
        COLUMNS
    };
    let eighths: Vec<i64> = highest(live, columns)
        .map(|step| (live[step] as f64 / peak as f64 * (ROWS * 8) as f64).round() as i64)
        .collect();
    let mut text = String::from("\n");
    for row in (0..ROWS).rev() {
        let label = if (row + 1) % (ROWS / 2) == 0 {
            units::bytes((peak / (ROWS / (row + 1))).into())
        } else {
            String::new()
        };
        let bars: String = eighths
            .iter()
            .map(|height| {
                [' ', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█']
                    [(height - row * 8).clamp(0, 8) as usize]
            })
            .collect();
        text += &format!(
            "{label:>10} {}{}\n",
            if label.is_empty() { '│' } else { '┤' },
            bars.trim_end()
        );
    }
    Some(
        text + &format!(
            "{:>10} └{} {}\n",
            0,
            "─".repeat(columns),
            many(live.len(), "call")
        ),
    )
}

fn escaped(text: &str) -> String {
    inert(text)
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}

/// The last `length` characters, which tell most of a path.
fn ending(text: &str, length: usize) -> String {
    match text.char_indices().nth_back(length - 1) {
        Some((start @ 1.., _)) => format!("…{}", &text[start..]),
        _ => text.into(),
    }
}

/// The roles' timelines, stacked.
pub(crate) fn svg(cost: &Cost<'_>, title: &str) -> Option<String> {
    const LEFT: f64 = 80.0;
    const TOP: f64 = 64.0;
    const WIDTH: f64 = 800.0;
    const HEIGHT: f64 = 280.0;
    let (live, layers) = (numbers(cost, None)?, layers(cost)?);
    let (summit, peak) = (cost.peak().step?, live.iter().copied().max()?.max(1));
    let steps: Vec<usize> = highest(&live, live.len().min(WIDTH as usize)).collect();
    let x = |column: usize| LEFT + WIDTH * column as f64 / steps.len() as f64;
    let y = |bytes: i64| TOP + HEIGHT * (1.0 - bytes as f64 / peak as f64);
    let (bottom, name) = (y(0), cost.steps()[summit].site.node().name());

    let mut svg = format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 900 400\" font-family=\"sans-serif\" font-size=\"12\">\n\
         <rect width=\"900\" height=\"400\" fill=\"white\"/>\n\
         <text x=\"{LEFT}\" y=\"22\" font-size=\"15\">{}</text>\n\
         <text x=\"{LEFT}\" y=\"42\" fill=\"#555\">Peak {} at {}, in {MODEL}</text>\n",
        escaped(&ending(title, 80)),
        units::bytes(peak.into()),
        escaped(&clip(name, 40)),
    );
    // Each layer is drawn down to the axis, so the lower ones are painted later.
    let mut heights: Vec<i64> = steps.iter().map(|&step| live[step]).collect();
    for (index, (role, own)) in layers.iter().enumerate().rev() {
        let color = [
            "#999999", "#0072b2", "#d55e00", "#cc79a7", "#009e73", "#e69f00",
        ][*role as usize];
        let outline: String = heights
            .iter()
            .enumerate()
            .map(|(column, &bytes)| format!("V{:.1}H{:.1}", y(bytes), x(column + 1)))
            .collect();
        let legend = LEFT + 130.0 * index as f64;
        // Writing to a string cannot fail.
        let _ = writeln!(
            svg,
            "<path fill=\"{color}\" d=\"M{LEFT} {bottom}{outline}V{bottom}Z\"/>\n\
             <rect x=\"{legend}\" y=\"376\" width=\"12\" height=\"12\" fill=\"{color}\"/><text x=\"{}\" y=\"386\">{}</text>",
            legend + 18.0,
            plural(*role),
        );
        heights
            .iter_mut()
            .zip(&steps)
            .for_each(|(height, &step)| *height -= own[step]);
    }
    for bytes in [0, peak / 4, peak / 2, peak - peak / 4, peak] {
        let _ = writeln!(
            svg,
            "<path stroke=\"black\" stroke-opacity=\"0.15\" d=\"M{LEFT} {0:.1}h{WIDTH}\"/>\
             <text x=\"{1}\" y=\"{0:.1}\" dy=\"4\" text-anchor=\"end\">{2}</text>",
            y(bytes),
            LEFT - 6.0,
            units::bytes(bytes.into()),
        );
    }
    if let Some(turn) = cost
        .steps()
        .iter()
        .position(|step| step.phase == Phase::Backward)
    {
        let _ = writeln!(
            svg,
            "<path stroke=\"black\" d=\"M{0:.1} {bottom}v6\"/>\
             <text x=\"{0:.1}\" y=\"{1}\" text-anchor=\"middle\">backward begins</text>",
            LEFT + WIDTH * turn as f64 / live.len() as f64,
            bottom + 18.0,
        );
    }
    let marker = LEFT + WIDTH * (summit as f64 + 0.5) / live.len() as f64;
    Some(format!(
        "{svg}<path stroke=\"black\" stroke-dasharray=\"3\" d=\"M{marker:.1} {}V{bottom}\"/>\n\
         <text x=\"{}\" y=\"386\" text-anchor=\"end\">{}</text>\n</svg>\n",
        TOP - 8.0,
        LEFT + WIDTH,
        many(live.len(), "call"),
    ))
}
