//! A row for each value: its type, its range and its NaNs.

use serde::{Serialize, Serializer};

use crate::base::wording::list;
use crate::engines::eval::{Data, NamedData, Statistics};
use crate::output::table::table;

#[derive(Default, Serialize)]
pub(crate) struct Row {
    name: String,
    /// The node that the value is of.
    #[serde(skip_serializing_if = "Option::is_none")]
    node: Option<String>,
    #[serde(rename = "type")]
    ty: String,
    #[serde(serialize_with = "number")]
    min: Option<f64>,
    #[serde(serialize_with = "number")]
    max: Option<f64>,
    #[serde(serialize_with = "number")]
    mean: Option<f64>,
    nans: usize,
    infinities: usize,
}

/// JSON has no infinity, so it is a string.
fn number<S: Serializer>(value: &Option<f64>, serializer: S) -> Result<S::Ok, S::Error> {
    match value {
        Some(value) if value.is_infinite() => serializer.collect_str(value),
        other => other.serialize(serializer),
    }
}

/// `nodes` has the node of each value, as far as it goes.
pub(crate) fn rows(values: &NamedData, nodes: &[Option<String>]) -> Vec<Row> {
    let row = |(index, (name, data)): (usize, (&str, &Data))| {
        let row = Row {
            name: name.into(),
            node: nodes.get(index).cloned().flatten(),
            ty: type_of(data),
            ..Row::default()
        };
        let Some(Statistics {
            min,
            max,
            mean,
            nans,
            infinities,
        }) = data.to_tensor().map(|tensor| tensor.statistics())
        else {
            return row;
        };
        Row {
            min,
            max,
            mean,
            nans,
            infinities,
            ..row
        }
    };
    values.iter().enumerate().map(row).collect()
}

fn type_of(data: &Data) -> String {
    match data {
        Data::None => "None".into(),
        Data::Bool(_) => "bool".into(),
        Data::Int(_) => "int".into(),
        Data::Float(_) => "float".into(),
        Data::Tensor(tensor) => format!("{}{}", tensor.dtype(), list(tensor.shape())),
        Data::List(items) => {
            let item = |item: &Data| {
                if let Data::Int(size) = item {
                    size.to_string()
                } else {
                    type_of(item)
                }
            };
            list(&Vec::from_iter(items.iter().map(item))).to_string()
        }
    }
}

/// Whole numbers in full, and others to four digits.
fn short(value: Option<f64>) -> String {
    match value.map(|value| (value, value.abs())) {
        None => "-".into(),
        Some((value, size)) if !size.is_finite() || (size.fract() == 0.0 && size < 1e10) => {
            (value + 0.0).to_string()
        }
        Some((value, size @ 1e-3..1e5)) => {
            format!("{value:.*}", (3.0 - size.log10().floor()).max(0.0) as usize)
        }
        Some((value, _)) => format!("{value:.3e}"),
    }
}

pub(crate) fn values_table(heading: &str, rows: &[Row]) -> String {
    let cells = rows.iter().map(|row| {
        let name = row
            .node
            .as_ref()
            .map_or(row.name.clone(), |node| format!("{} ({node})", row.name));
        [
            name,
            row.ty.clone(),
            short(row.min),
            short(row.max),
            short(row.mean),
            row.nans.to_string(),
        ]
    });
    table([heading, "type", ">min", ">max", ">mean", ">NaNs"], cells)
}
