//! The differences between two files, as text.

use std::collections::BTreeMap;
use std::fmt::Write;

use anstyle::{AnsiColor, Style};

use super::{Compared, Graphs, subgraph};
use crate::base::arrange::Arrange;
use crate::base::wording::{clip, grouped, inert, many};
use crate::features::diff::runs::History;
use crate::features::diff::{Change, Detail, Kind, Totals};
use crate::infer::Site;
use crate::ir::sym::Dim;
use crate::ir::units;
use crate::ir::{OrderedMap, Target};
use crate::output::nodes::operation;
use crate::output::table::table;

/// How many changes of one graph are listed, unless all are asked for.
const LISTED: usize = 50;
/// So few changes are listed one by one, even if they are alike.
const FEW: usize = 10;
const LONGEST_LINE: usize = 160;

#[derive(Clone, Copy)]
pub(crate) struct Options {
    pub(crate) color: bool,
    /// Whether to list every node, with repeats and consequences.
    pub(crate) all: bool,
}

impl Options {
    fn style(self, style: Style) -> Style {
        if self.color { style } else { Style::new() }
    }

    fn sign(self, kind: Kind) -> (char, Style) {
        let (sign, hue) = match kind {
            Kind::Added => ('+', AnsiColor::Green),
            Kind::Removed => ('-', AnsiColor::Red),
            Kind::Changed => ('~', AnsiColor::Yellow),
        };
        (sign, self.style(hue.on_default()))
    }
}

impl History {
    /// Empty if there is no difference.
    pub(crate) fn text(&self, options: Options) -> String {
        let lines = String::from_iter(self.events.iter().map(|event| {
            let (sign, style) = options.sign(event.kind);
            format!("{style}{sign} {}{style:#}\n", inert(&event.sentence()))
        }));
        match lines.is_empty() {
            true => lines,
            false => heading(&inert(&self.old), &inert(&self.new), options) + &lines,
        }
    }
}

fn heading(old: &str, new: &str, options: Options) -> String {
    let bold = options.style(Style::new().bold());
    format!("{bold}--- {old}{bold:#}\n{bold}+++ {new}{bold:#}\n")
}

impl Compared<'_> {
    /// Empty if there is no difference.
    pub(crate) fn text(&self, options: Options) -> String {
        let (bold, mut text, mut follows_lone) =
            (options.style(Style::new().bold()), String::new(), false);
        let is_shown =
            |own: &&Graphs<'_>| !own.changes.is_empty() && (options.all || !own.is_told());
        for graphs in self.graphs.iter().filter(is_shown) {
            let nodes = |side: usize| many(graphs.totals[side].nodes, "node");
            let titles = [0, 1].map(|side| self.title(side, graphs));
            let is_lone = titles.contains(&None);
            if !(text.is_empty() || (is_lone && follows_lone)) {
                text.push('\n');
            }
            follows_lone = is_lone;
            text += &match titles {
                [Some(old), Some(new)] => {
                    heading(&old, &new, options) + &self.body(graphs, options)
                }
                [Some(old), _] => format!("{bold}Removed: {old}{bold:#}, {}\n", nodes(0)),
                [_, new] => format!(
                    "{bold}Added: {}{bold:#}, {}\n",
                    new.unwrap_or_default(),
                    nodes(1)
                ),
            };
        }
        text
    }

    /// `run.log#3 (0/0:backward)`
    fn title(&self, side: usize, graphs: &Graphs<'_>) -> Option<String> {
        let (file, place) = (self.files[side]?, graphs.places[side].as_ref()?);
        let number = self.is_numbered[side].then(|| format!("#{}", place.number));
        let name = place.name.as_ref().map(|name| format!(" ({name})"));
        Some(
            inert(&format!(
                "{}{}{}",
                file.path,
                number.unwrap_or_default(),
                name.unwrap_or_default()
            ))
            .into(),
        )
    }

    fn body(&self, graphs: &Graphs<'_>, options: Options) -> String {
        let (folded, listed): (Vec<_>, Vec<_>) =
            (graphs.changes.iter()).partition(|change| change.is_respelling && !options.all);
        let lowered = if graphs.is_lowered {
            "The graphs are of different levels, so their ATen calls are compared.\n"
        } else {
            ""
        };
        match listed.is_empty() {
            true => format!("{lowered}{}", respellings(&folded)),
            false => format!(
                "{lowered}{}{}\n{}",
                self.changes(graphs, &listed, options),
                respellings(&folded),
                totals(&graphs.totals)
            ),
        }
    }

    fn changes(&self, graphs: &Graphs<'_>, changes: &[&Change<'_>], options: Options) -> String {
        // Each layer of a model changes alike, and one of them tells the story.
        let mut alike: OrderedMap<_, Vec<&Change>> = OrderedMap::default();
        for (index, &change) in changes.iter().enumerate() {
            let repeats = change
                .old
                .and(change.new)
                .filter(|_| !options.all && changes.len() > FEW);
            let key = repeats.map_or((index + 1, None, &[][..]), |site| {
                (0, Some(&site.node().target), &change.details)
            });
            alike.entry(key).or_default().push(change);
        }
        let listed = if options.all { alike.len() } else { LISTED };
        let lines = |change: &Change<'_>| [self.line(0, change.old), self.line(1, change.new)];
        let width = alike
            .values()
            .take(listed)
            .flat_map(|all| lines(all[0]))
            .flatten()
            .max()
            .unwrap_or(0)
            .to_string()
            .len();
        let (margin, mut text, mut within) = (" ".repeat(2 * width + 7), String::new(), None);
        // Writing to a string cannot fail.
        for all in alike.values().take(listed) {
            let (change, Some(site)) = (all[0], all[0].new.or(all[0].old)) else {
                continue;
            };
            let name = subgraph(graphs, site);
            if let Some(name) = name.filter(|_| std::mem::replace(&mut within, name) != name) {
                let _ = writeln!(text, "in {}:", inert(name));
            }
            let (sign, style) = options.sign(change.kind());
            let [old, new] =
                lines(change).map(|line| line.map_or(String::new(), |line| line.to_string()));
            let _ = writeln!(
                text,
                "{style}{sign} {old:>width$} {new:>width$}  {}{style:#}",
                inert(&statement(site))
            );
            for remark in remarks(all, options) {
                let _ = writeln!(text, "{margin}{}", inert(&remark));
            }
        }
        match alike.values().skip(listed).map(Vec::len).sum() {
            0 => text,
            more => {
                format!(
                    "{text}and {}, which --all lists\n\n{}",
                    many(more, "more node"),
                    by_operator(changes)
                )
            }
        }
    }
}

/// One line for the changes that only say the same in other words.
fn respellings(changes: &[&Change<'_>]) -> String {
    let Some(first) = changes.first().and_then(|change| change.details.first()) else {
        return String::new();
    };
    let example = format!("{}, {} → {}", first.what, first.old, first.new);
    format!(
        "= {} only respelled (the first in its {})\n",
        many(changes.len(), "node"),
        inert(&example)
    )
}

fn statement(site: Site<'_>) -> String {
    let (node, operation) = (site.node(), operation(site, LONGEST_LINE));
    match site.value() {
        _ if matches!(node.target, Target::Output | Target::Broken(_)) => operation,
        value if value.is_known() => {
            format!(
                "{}: {} = {operation}",
                node.name(),
                clip(&value.to_string(), LONGEST_LINE)
            )
        }
        _ => format!("{} = {operation}", node.name()),
    }
}

/// What stands below the first of some nodes that have changed alike.
fn remarks(alike: &[&Change<'_>], options: Options) -> Vec<String> {
    let detail = |Detail { what, old, new }: &Detail| format!("{what}: {old} → {new}");
    let mut remarks: Vec<String> = alike[0].details.iter().map(detail).collect();
    remarks.extend(
        (alike.len() > 1)
            .then(|| format!("and the same in {}", many(alike.len() - 1, "more node"))),
    );
    let consequences = alike.iter().flat_map(|change| &change.consequences);
    match consequences.clone().count() {
        0 => {}
        1 => remarks.push("so 1 later node changes its type".into()),
        all => remarks.push(format!(
            "so {} later nodes change their types",
            grouped(all)
        )),
    }
    let consequence = |[old, new]: &[Site<'_>; 2]| {
        format!("  {}: {} → {}", new.node().name(), old.value(), new.value())
    };
    remarks.extend(consequences.filter(|_| options.all).map(consequence));
    remarks
}

fn by_operator(changes: &[&Change<'_>]) -> String {
    const ROWS: usize = 15;
    let mut counts: BTreeMap<String, [usize; 3]> = BTreeMap::new();
    for change in changes {
        let column = change.kind() as usize;
        change.new.or(change.old).into_iter().for_each(|site| {
            counts.entry(site.node().target.to_string()).or_default()[column] += 1
        });
    }
    let mut rows = Vec::from_iter(counts);
    rows.arrange_by(|(_, counts)| std::cmp::Reverse(counts.iter().sum::<usize>()));
    let row = |(name, [added, removed, changed]): &(String, [usize; 3])| {
        [
            name.clone(),
            grouped(*added),
            grouped(*removed),
            grouped(*changed),
        ]
    };
    let more = if rows.len() > ROWS {
        format!("and {} more\n", rows.len() - ROWS)
    } else {
        String::new()
    };
    table(
        ["operator", ">added", ">removed", ">changed"],
        rows.iter().take(ROWS).map(row),
    ) + &more
}

fn totals([old, new]: &[Totals; 2]) -> String {
    let row = |name: &str, unit: fn(Dim) -> String, [old, new]: [Dim; 2]| {
        let change = match (old.as_int(), new.as_int()) {
            (Some(old), Some(new)) if old != new => {
                let percent = if old > 0 {
                    format!(" ({:+.1}%)", (new - old) as f64 / old as f64 * 100.0)
                } else {
                    String::new()
                };
                format!(
                    "{}{}{percent}",
                    if new > old { '+' } else { '-' },
                    unit((new - old).abs().into())
                )
            }
            _ => String::new(),
        };
        [
            name.into(),
            clip(&unit(old), 60).into(),
            clip(&unit(new), 60).into(),
            change,
        ]
    };
    let counts = |name: &str, counts: [usize; 2]| {
        row(
            name,
            |count| grouped(count.as_int().unwrap_or(0) as usize),
            counts.map(|count| Dim::from(count as i64)),
        )
    };
    let mut regions = counts("regions", [old.regions.len(), new.regions.len()]);
    regions[3] = match (old.regions_not_in(new), new.regions_not_in(old)) {
        (0, 0) => String::new(),
        (gone, fresh) => format!("{} gone, {} new", grouped(gone), grouped(fresh)),
    };
    let rows = [
        counts("nodes", [old.nodes, new.nodes]),
        row("FLOPs", units::flops, [old.flops, new.flops]),
        row(
            "peak memory",
            units::bytes,
            [old.peak_bytes, new.peak_bytes],
        ),
        regions,
    ];
    table(["", ">old", ">new", "change"], rows)
}
