//! Draws a file's graphs, as one HTML page or as DOT.
//!
//! `fold` groups the nodes, and `data` gathers what the page shows. The scripts in `page/` lay the
//! graph out in the browser, because the layout changes whenever a group is opened.

pub(crate) mod command;
mod data;
mod dot;
mod fold;

pub(crate) use dot::dot;
pub(crate) use fold::Fold;

use crate::config::Config;
use crate::engines::binding::Symbols;
use crate::output::{File, json};

const SCRIPT: &str = concat!(
    include_str!("page/model.js"),
    include_str!("page/layout.js"),
    include_str!("page/stage.js"),
    include_str!("page/timeline.js"),
    include_str!("page/panel.js"),
    include_str!("page/search.js"),
    include_str!("page/main.js"),
);

/// What is drawn, and how.
pub(crate) struct View<'a> {
    pub(crate) file: &'a File<'a>,
    pub(crate) config: &'a Config,
    /// `None` takes the first that the graph has the comments for.
    pub(crate) fold: Option<Fold>,
    /// The sizes at which memory is drawn.
    pub(crate) symbols: &'a Symbols,
}

/// A page that needs no other file. Whatever comes from the graph is in it as JSON alone.
pub(crate) fn html(view: &View<'_>) -> String {
    // Within a script, only `<` can end the element or open a comment.
    let data = json::to_text(&data::page(view)).replace('<', "\\u003c");
    include_str!("page/page.html")
        .replacen("<style></style>", concat!("<style>\n", include_str!("page/page.css"), "</style>"), 1)
        .replacen(
            "<script></script>",
            &format!("<script id=\"data\" type=\"application/json\">{data}</script>\n<script>\n{SCRIPT}</script>"),
            1,
        )
}
