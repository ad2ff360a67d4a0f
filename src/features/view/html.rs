//! Writes the page: what `data` has gathered, with the scripts and the style of `page/`.

use super::data::PageData;
use crate::output::json;

const SCRIPT: &str = concat!(
    include_str!("page/dom.js"),
    include_str!("page/figures.js"),
    include_str!("page/model.js"),
    include_str!("page/groups.js"),
    include_str!("page/comparison.js"),
    include_str!("page/captions.js"),
    include_str!("page/layout.js"),
    include_str!("page/edges.js"),
    include_str!("page/camera.js"),
    include_str!("page/stage.js"),
    include_str!("page/pane.js"),
    include_str!("page/address.js"),
    include_str!("page/header.js"),
    include_str!("page/timeline.js"),
    include_str!("page/lists.js"),
    include_str!("page/details.js"),
    include_str!("page/findings.js"),
    include_str!("page/search.js"),
    include_str!("page/keys.js"),
    include_str!("page/main.js"),
);

/// A page that needs no other file. Whatever comes from the graph is in it as JSON alone.
pub(super) fn html(data: &PageData) -> String {
    // Within a script, only `<` can end the element or open a comment.
    let data = json::to_text(data).replace('<', "\\u003c");
    include_str!("page/page.html")
        .replacen("<style></style>", concat!("<style>\n", include_str!("page/page.css"), "</style>"), 1)
        .replacen(
            "<script></script>",
            &format!("<script id=\"data\" type=\"application/json\">{data}</script>\n<script>\n{SCRIPT}</script>"),
            1,
        )
}
