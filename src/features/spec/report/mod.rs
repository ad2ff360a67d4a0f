//! Shows op specs: cases, how much they cover, and the verdicts on a run of them.

pub(crate) mod cases;
pub(crate) mod coverage;
pub(crate) mod verdicts;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::sample::Draw;
use crate::base::arrange::Arrange;
use crate::base::wording::{grouped, inert_lines, many};

/// "3 of 4 calls (75.0%)". Only the whole is 100%.
fn share(part: usize, whole: usize, noun: &str) -> String {
    let permille = (part * 1000).checked_div(whole).unwrap_or(0);
    format!(
        "{} of {} ({}.{}%)",
        grouped(part),
        many(whole, noun),
        permille / 10,
        permille % 10
    )
}

/// What a share of calls leaves out, if anything.
fn other_calls(calls: usize) -> Option<String> {
    (calls > 0).then(|| {
        format!(
            "Left out {} on tensors, since only overloads of torch.ops have cases.",
            many(calls, "other call")
        )
    })
}

/// Groups items by a key, the largest group first.
fn largest_first<K: Ord, T>(items: impl IntoIterator<Item = (K, T)>) -> Vec<(K, Vec<T>)> {
    let mut groups: BTreeMap<K, Vec<T>> = BTreeMap::new();
    items
        .into_iter()
        .for_each(|(key, item)| groups.entry(key).or_default().push(item));
    let mut groups = Vec::from_iter(groups);
    groups.arrange_by(|(_, items)| Reverse(items.len()));
    groups
}

/// " (3 builder, 1 schema)", or nothing.
fn breakdown<K: Ord + std::fmt::Display>(keys: impl IntoIterator<Item = K>) -> String {
    let groups = largest_first(keys.into_iter().map(|key| (key, ())));
    let parts: Vec<String> = groups
        .iter()
        .map(|(key, items)| format!("{} {key}", grouped(items.len())))
        .collect();
    if parts.is_empty() {
        String::new()
    } else {
        format!(" ({})", parts.join(", "))
    }
}

/// The population, the exclusions, and the command that repeats the sample.
fn provenance(draw: &Draw) -> String {
    let mut text = format!("Population: {}", many(draw.population, "overload"));
    text.extend(draw.device.map(|named| format!(" for {}", named.0)));
    text += &format!(
        ", with {} excluded for hardware.",
        grouped(draw.excluded.len())
    );
    text.extend(draw.budget.map(|budget| {
        format!(
            " Drawn: {}, with seed {}.",
            grouped(budget.min(draw.population)),
            draw.seed
        )
    }));
    text.extend(
        draw.command
            .as_ref()
            .map(|command| format!("\nRepeat with: {command}")),
    );
    inert_lines(&text)
}
