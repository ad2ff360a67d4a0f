//! From a `# File:` comment to the model's source.

use std::path::{Component, Path, PathBuf};

use gen_lsp_types as lsp;
use rustc_hash::FxHashMap;

use super::{Answer, Client};
use crate::base::diag::{Origin, Span};
use crate::ir::Comment;
use crate::lsp::document::Analysis;
use crate::lsp::uri;

/// How many of a path's last parts are tried below the workspace.
const PARTS: usize = 12;

pub(in crate::lsp) fn links(
    analysis: &Analysis<'_>,
    client: &Client,
    _: lsp::DocumentLinkParams,
) -> Answer<Vec<lsp::DocumentLink>> {
    let mut files: FxHashMap<String, Option<lsp::Uri>> = FxHashMap::default();
    let mut lines: Vec<usize> =
        memchr::memmem::find_iter(analysis.source.text().as_bytes(), "File: ")
            .map(|offset| analysis.source.line_of(offset))
            .collect();
    lines.dedup();
    let link = |line: usize| {
        let (span, origin) = origin_on(analysis, line)?;
        let file = files
            .entry(origin.file)
            .or_insert_with_key(|file| locate(analysis, client, file))
            .as_ref()?;
        let target = Some(lsp::Uri(format!("{}#L{}", file.0, origin.line)));
        Some(lsp::DocumentLink {
            range: analysis.range(span),
            target,
            tooltip: None,
            data: None,
        })
    };
    Ok(lines.into_iter().filter_map(link).collect())
}

/// The model's line, if `offset` is on a comment that names one.
pub(super) fn source_at(
    analysis: &Analysis<'_>,
    client: &Client,
    offset: usize,
) -> Option<lsp::Location> {
    let (_, origin) = origin_on(analysis, analysis.source.line_of(offset))?;
    let start = lsp::Position::new(origin.line.saturating_sub(1), 0);
    Some(lsp::Location {
        uri: locate(analysis, client, &origin.file)?,
        range: lsp::Range::new(start, start),
    })
}

/// What the comment on a line says, and where its `file:line` stands.
fn origin_on(analysis: &Analysis<'_>, line: usize) -> Option<(Span, Origin)> {
    let range = analysis.source.line_range(line);
    let text = Some(&analysis.source.text()[range.clone()])
        .filter(|text| text.trim_start().starts_with('#'))?;
    let origin = Comment::new(text)?.origin()?;
    let place = format!("{}:{}", origin.file, origin.line);
    let start = range.start + text.find(&place)?;
    Some((Span::new(start..start + place.len()), origin))
}

/// A dump is often made on another machine. So if the path is not there, its longest ending is
/// looked for above the document and in the workspace.
fn locate(analysis: &Analysis<'_>, client: &Client, file: &str) -> Option<lsp::Uri> {
    let (file, document) = (file.replace('\\', "/"), uri::to_path(analysis.uri));
    // A path that begins with two slashes can name another host.
    let given = Some(Path::new(&file)).filter(|path| path.is_absolute() && !file.starts_with("//"));
    let parts: Vec<Component> = Path::new(&file)
        .components()
        .filter(|part| matches!(part, Component::Normal(_) | Component::ParentDir))
        .collect();
    let above = document
        .iter()
        .flat_map(|document| document.ancestors().skip(1));
    let folders: Vec<&Path> = above
        .chain(client.roots.iter().map(PathBuf::as_path))
        .collect();
    let endings = (parts.len().saturating_sub(PARTS)..parts.len())
        .map(|first| PathBuf::from_iter(&parts[first..]));
    let guesses = endings.flat_map(|ending| folders.iter().map(move |folder| folder.join(&ending)));
    given
        .map(PathBuf::from)
        .into_iter()
        .chain(guesses)
        .find(|path| path.is_file())
        .map(|path| uri::from_path(&path))
}
