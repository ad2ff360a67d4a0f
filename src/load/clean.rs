//! One graph of a file, as a file of its own.

use crate::ir::Graph;
use crate::source::{Form, Source};

/// Python is kept as it was written, faults and all, without its margin. The other forms are printed as Python.
pub(crate) fn text(source: &Source, graph: &Graph) -> String {
    if graph.printing.form != Form::Python {
        return graph.to_string();
    }
    let extent = &graph.printing.extent;
    let (first_line, last_line) = (source.line_of(extent.start), source.line_of(extent.end));
    let written =
        &source.text()[source.line_range(first_line).start..source.line_range(last_line).end];
    let margin_of = |line: &str| line.len() - line.trim_ascii_start().len();
    let (first, rest) = written.split_once('\n').unwrap_or((written, ""));
    // A log indents the first line by one space more than the rest.
    let margin = match rest
        .lines()
        .find(|line| !line.trim().is_empty())
        .map(margin_of)
    {
        Some(inner) if inner == margin_of(first) + 3 => inner.saturating_sub(4),
        _ => margin_of(first),
    };
    let rest = rest
        .lines()
        .flat_map(|line| [line[margin.min(margin_of(line))..].trim_end(), "\n"]);
    first.trim().replace("class <lambda>", "class GraphModule") + "\n" + &rest.collect::<String>()
}

/// `003_aot_forward_graph_0_1_rank2.py`. Whatever a log holds, the name stays within its folder.
pub(crate) fn file_name(graph: &Graph, number: usize) -> String {
    let rank = graph.rank().map(|rank| format!("rank{rank}"));
    let parts = [
        graph.stage().or(Some("graph")),
        graph.compile_id(),
        rank.as_deref(),
    ];
    let safe = |part: &str| {
        part.chars()
            .take(60)
            .map(|c| if c.is_ascii_alphanumeric() { c } else { '_' })
            .collect::<String>()
    };
    format!(
        "{number:03}_{}.py",
        parts
            .into_iter()
            .flatten()
            .map(safe)
            .collect::<Vec<_>>()
            .join("_")
    )
}
