//! The output of the commands that ask what a graph costs and how its ranks agree.

pub(crate) mod chart;
pub(crate) mod export;
pub(crate) mod memory;
pub(crate) mod totals;

use serde_json::{Map, Value as Json, json};

use crate::base::wording::inert;
use crate::engines::cost::{Cost, Phase};
use crate::infer::Site;
use crate::ir::sym::Dim;
use crate::output::File;
use crate::output::json::{Findings, to_text};

/// A timeline, with the files that its two phases come from.
#[derive(Clone, Copy)]
pub(crate) struct Costed<'a> {
    pub(crate) cost: &'a Cost<'a>,
    pub(crate) files: [&'a File<'a>; 2],
}

impl Costed<'_> {
    /// The line of the dump. It is asked of the line's start, as a column takes long to count among many inputs.
    fn line(&self, site: Site<'_>, phase: Phase) -> usize {
        let source = self.files[phase as usize].source;
        source.position(source.line_range(source.line_of(site.node().span().range().start)).start).line
    }

    /// A node, for a program.
    pub(crate) fn node_json(&self, site: Site<'_>, phase: Phase) -> Map<String, Json> {
        fields([
            ("node", site.node().name().into()),
            ("operator", site.callee().to_string().into()),
            ("phase", phase.to_string().into()),
            ("line", self.line(site, phase).into()),
            ("origin", origin_json(site.traced_from())),
        ])
    }
}

/// A file's part of the output, with the given graphs.
pub(crate) fn file_json(file: &File<'_>, graphs: Vec<Json>) -> String {
    #[derive(serde::Serialize)]
    struct FileReport<'a> {
        path: &'a str,
        graphs: Vec<Json>,
        #[serde(flatten)]
        findings: Findings<'a>,
    }
    to_text(&FileReport { path: &file.path_as_given(), graphs, findings: Findings::new(file) })
}

/// "model.py:9", the line of the model that a node was traced from.
fn source_line(site: Site<'_>) -> Option<String> {
    site.traced_from().map(|(file, line)| format!("{file}:{line}"))
}

/// The same for a program, with the names that a finding's `origin` has.
pub(crate) fn origin_json(place: Option<(&str, u32)>) -> Json {
    place.map_or(Json::Null, |(file, line)| json!({"file": file, "line": line}))
}

/// The end of a path, which is enough to know a file by.
pub(crate) fn short_path(path: &str) -> String {
    match path.rmatch_indices(['/', '\\']).nth(2) {
        Some((cut, _)) if cut > 1 => format!("…{}", &path[cut..]),
        _ => path.into(),
    }
}

/// A figure for a table, where a whole formula would not fit.
fn cell(figure: String) -> String {
    crate::base::wording::clip(&figure, 32).into_owned()
}

pub(crate) fn scope_name(path: &str) -> String {
    if path.is_empty() { "(root)".into() } else { path.into() }
}

/// Lines of a label and a text, indented under a heading.
pub(crate) fn facts(rows: &[(&str, String)]) -> String {
    let width = rows.iter().map(|(label, _)| label.chars().count()).max().unwrap_or(0);
    rows.iter().map(|(label, text)| format!("  {:width$}  {}\n", inert(label), inert(text))).collect()
}

/// A table, set off from what is above it.
pub(crate) fn section(table: &str) -> String {
    std::iter::once("\n".into()).chain(table.lines().map(|line| format!("  {line}\n"))).collect()
}

pub(crate) fn fields<const N: usize>(entries: [(&str, Json); N]) -> Map<String, Json> {
    entries.into_iter().map(|(name, value)| (name.into(), value)).collect()
}

/// Sets `name` to a number or `null`, and `name_formula` too if the figure is one.
pub(crate) fn put(object: &mut Map<String, Json>, name: &str, figure: Dim) {
    object.insert(name.into(), json!(figure.as_int()));
    if figure.is_known() && figure.as_int().is_none() {
        object.insert(format!("{name}_formula"), figure.to_string().into());
    }
}

/// "12%", if both are numbers.
pub(crate) fn share(part: Dim, whole: Dim) -> String {
    match part.as_int().zip(whole.as_int()) {
        Some((part @ 1.., whole @ 1..)) => format!("{:.0}%", 100.0 * part as f64 / whole as f64),
        _ => String::new(),
    }
}

/// "f32[4, 6]"
pub(crate) fn shape_of(tensor: &crate::ir::meta::TensorType) -> String {
    format!("{}{}", tensor.dtype(), crate::base::wording::list(tensor.shape()))
}
