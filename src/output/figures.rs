//! Figures and small tables, as the reports on cost, calls and dry runs show them.

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

use crate::base::wording::{clip, inert, list};
use crate::ir::meta::TensorType;
use crate::ir::sym::Dim;

/// A field to flatten into a report: a number or `null`, with `NAME_formula` beside it if the figure is a formula.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Figure(pub(crate) &'static str, pub(crate) Dim);

/// An object of figures.
#[derive(Clone, Debug)]
pub(crate) struct Figures(pub(crate) Vec<Figure>);

impl Serialize for Figure {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serialize_figures(&[*self], serializer)
    }
}

impl Serialize for Figures {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serialize_figures(&self.0, serializer)
    }
}

fn serialize_figures<S: Serializer>(figures: &[Figure], serializer: S) -> Result<S::Ok, S::Error> {
    let mut object = serializer.serialize_map(None)?;
    for &Figure(name, figure) in figures {
        object.serialize_entry(name, &figure.as_int())?;
        if figure.is_known() && figure.as_int().is_none() {
            object.serialize_entry(&format!("{name}_formula"), &figure.to_string())?;
        }
    }
    object.end()
}

/// The end of a path, which is enough to know a file by.
pub(crate) fn short_path(path: &str) -> String {
    match path.rmatch_indices(['/', '\\']).nth(2) {
        Some((cut, _)) if cut > 1 => format!("…{}", &path[cut..]),
        _ => path.into(),
    }
}

/// A figure for a table, where a whole formula would not fit.
pub(crate) fn cell(figure: &str) -> String {
    clip(figure, 32).into_owned()
}

pub(crate) fn scope_name(path: &str) -> String {
    if path.is_empty() {
        "(root)".into()
    } else {
        path.into()
    }
}

/// Lines of a label and a text, indented under a heading.
pub(crate) fn labelled_lines(rows: &[(&str, String)]) -> String {
    let width = rows
        .iter()
        .map(|(label, _)| label.chars().count())
        .max()
        .unwrap_or(0);
    rows.iter()
        .map(|(label, text)| format!("  {:width$}  {}\n", inert(label), inert(text)))
        .collect()
}

/// A table, set off from what is above it.
pub(crate) fn section(table: &str) -> String {
    std::iter::once("\n".into())
        .chain(table.lines().map(|line| format!("  {line}\n")))
        .collect()
}

/// "12%", if both are numbers.
pub(crate) fn share(part: Dim, whole: Dim) -> String {
    match part.as_int().zip(whole.as_int()) {
        Some((part @ 1.., whole @ 1..)) => format!("{:.0}%", 100.0 * part as f64 / whole as f64),
        _ => String::new(),
    }
}

/// "f32[4, 6]"
pub(crate) fn shape_of(tensor: &TensorType) -> String {
    format!("{}{}", tensor.dtype(), list(tensor.shape()))
}
