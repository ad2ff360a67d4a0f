//! `tp_cross_entropy`: how many labels are valid, and how many of those lie in a rank's share of the vocabulary.

use super::{Field, Handler, PlanError, Request};
use crate::engines::plan::field::Content;

/// PyTorch's default `ignore_index`.
const IGNORED: i64 = -100;

pub(super) struct CrossEntropy {
    vocabulary: i64,
    group: Field,
    /// The valid labels, sorted.
    labels: Vec<i64>,
    /// The names of the symbols for `valid` and `owned`.
    bind: [Option<Field>; 2],
}

/// A list of rows. A flat list is one row.
fn rows(field: &Field) -> Result<Vec<&[Field]>, PlanError> {
    match field.list()? {
        items @ [first, ..] if first.list().is_ok() => items.iter().map(Field::list).collect(),
        row => Ok(vec![row]),
    }
}

fn is_kept(entry: &Field) -> Result<bool, PlanError> {
    match entry.content {
        Content::Bool(kept) => Ok(kept),
        Content::Float(weight) => Ok(weight != 0.0),
        _ => Ok(entry.int()? != 0),
    }
}

impl Handler for CrossEntropy {
    fn paths() -> &'static [&'static str] {
        &["labels"]
    }

    fn new(_: Option<&str>, inputs: &Field) -> Result<CrossEntropy, PlanError> {
        let [_, _, _, shifted, unshifted, mask] = inputs.fields([
            "vocab_size",
            "group",
            "bind",
            "shift_labels",
            "labels",
            "loss_mask",
        ])?;
        let vocabulary = inputs.required("vocab_size")?.int_in(1..=i64::MAX)?;
        let rows_of_labels = match (shifted, unshifted) {
            (Some(shifted), _) => rows(shifted)?,
            (None, Some(labels)) => rows(labels)?
                .into_iter()
                .map(|row| row.get(1..).unwrap_or_default())
                .collect(),
            (None, None) => return Err(inputs.error("`shift_labels` or `labels` is missing")),
        };
        let masks = mask.map(rows).transpose()?;
        let mut labels = Vec::new();
        for (number, row) in rows_of_labels.iter().enumerate() {
            let kept = match mask.zip(masks.as_ref()) {
                Some((field, masks))
                    if masks.len() != rows_of_labels.len() || masks[number].len() < row.len() =>
                {
                    return Err(field.error(
                        "the mask needs a row for each row of labels, and an entry for each label",
                    ));
                }
                Some((_, masks)) => &masks[number][masks[number].len() - row.len()..],
                None => &[],
            };
            for (column, label) in row.iter().enumerate() {
                if label.int()? != IGNORED && kept.get(column).map_or(Ok(true), is_kept)? {
                    labels.push(label.int_in(0..=vocabulary - 1)?);
                }
            }
        }
        labels.sort_unstable();
        let (group, bind) = (
            inputs.required("group")?,
            inputs.required("bind")?.fields(["valid", "owned"])?,
        );
        group.name()?;
        bind.iter()
            .flatten()
            .try_for_each(|name| name.text().map(drop))?;
        Ok(CrossEntropy {
            vocabulary,
            group: group.clone(),
            labels,
            bind: bind.map(Option::<&Field>::cloned),
        })
    }

    fn resolve(&self, request: &mut Request<'_, '_>) -> Result<(), PlanError> {
        let names: Vec<Field> = self.bind.iter().flatten().cloned().collect();
        if !names.is_empty() && request.made_here(&names).is_empty() {
            request.idle = Some("no symbol in its `bind` is made there");
            return Ok(());
        }
        let (place, ranks) = request.place_in(&self.group.name()?, &self.group)?;
        let share = (self.vocabulary as u64).div_ceil(ranks as u64);
        let below = |place: usize| {
            self.labels
                .partition_point(|&label| (label as u64) < share * place as u64)
        };
        let counts = [
            ("valid", self.labels.len()),
            ("owned", below(place + 1) - below(place)),
        ];
        for (name, (what, count)) in self.bind.iter().zip(counts) {
            request.record(what, count);
            name.iter()
                .try_for_each(|name| request.bind_named(name, count as i64))?;
        }
        Ok(())
    }
}
