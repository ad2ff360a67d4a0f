//! Definitions, references, renaming and the outline.

use gen_lsp_types as lsp;
use lsp_server::ErrorCode;
use serde_json::Value;

use super::{Answer, Client, links};
use crate::base::diag::Span;
use crate::base::wording::clip;
use crate::infer::Inference;
use crate::ir::names::{Names, is_identifier};
use crate::ir::{Graph, Target};
use crate::load::positions::Places;
use crate::lsp::document::Analysis;
use crate::lsp::names::{Mentions, mentions};
use crate::lsp::transport::refusal;

type At = lsp::TextDocumentPositionParams;

fn mentions_at<'a>(analysis: &Analysis<'a>, at: &At) -> Option<Mentions<'a>> {
    mentions(analysis, analysis.offset(at.position))
}

/// Of a name, of the subgraph that an attribute reads, or of the model's line that a comment names.
pub(in crate::lsp) fn definition(
    analysis: &Analysis<'_>,
    client: &Client,
    at: At,
) -> Answer<Option<lsp::Location>> {
    let offset = analysis.offset(at.position);
    let subgraph = || {
        let holder = Places::new(analysis.checked).at(offset)?;
        let subgraph = holder.graph.subgraph_of(holder.node())?;
        holder
            .node()
            .target_span
            .range()
            .contains(&offset)
            .then(|| first_name(subgraph))
    };
    let span = mentions(analysis, offset)
        .map(|found| found.of.node().span())
        .or_else(subgraph);
    Ok(span
        .map(|span| analysis.location(span))
        .or_else(|| links::source_at(analysis, client, offset)))
}

pub(in crate::lsp) fn references(
    analysis: &Analysis<'_>,
    _: &Client,
    params: lsp::ReferenceParams,
) -> Answer<Option<Vec<lsp::Location>>> {
    Ok(
        mentions_at(analysis, &params.text_document_position_params).map(|found| {
            let is_wanted =
                |&span: &Span| params.context.include_declaration || span != found.of.node().span();
            found
                .all
                .iter()
                .copied()
                .filter(is_wanted)
                .map(|span| analysis.location(span))
                .collect()
        }),
    )
}

pub(in crate::lsp) fn highlights(
    analysis: &Analysis<'_>,
    _: &Client,
    at: At,
) -> Answer<Option<Vec<lsp::DocumentHighlight>>> {
    Ok(mentions_at(analysis, &at).map(|found| {
        let highlight = |&span: &Span| {
            let defines = span == found.of.node().span();
            let kind = if defines {
                lsp::DocumentHighlightKind::Write
            } else {
                lsp::DocumentHighlightKind::Read
            };
            lsp::DocumentHighlight {
                range: analysis.range(span),
                kind: Some(kind),
            }
        };
        found.all.iter().map(highlight).collect()
    }))
}

pub(in crate::lsp) fn prepare_rename(
    analysis: &Analysis<'_>,
    _: &Client,
    at: At,
) -> Answer<Option<lsp::Range>> {
    Ok(mentions_at(analysis, &at).map(|found| analysis.range(found.here)))
}

pub(in crate::lsp) fn rename(
    analysis: &Analysis<'_>,
    _: &Client,
    params: lsp::RenameParams,
) -> Answer<Option<lsp::WorkspaceEdit>> {
    let Some(found) = mentions_at(analysis, &params.text_document_position_params) else {
        return Ok(None);
    };
    let (name, graph) = (&*params.new_name, found.of.graph);
    let refuse = |why: &str| {
        Err(refusal(
            ErrorCode::RequestFailed,
            format_args!("`{}` {why}", clip(name, 80)),
        ))
    };
    if name == found.of.node().name() {
        return Ok(Some(analysis.workspace_edit(Vec::new())));
    } else if !is_identifier(name) {
        return refuse("is not a name: use letters, digits and underscores");
    } else if *Names::default().unique(name) != *name {
        return refuse("is a word that Python or the printed graph needs");
    } else if graph
        .nodes()
        .any(|(_, node)| node.name() == name && node.target != Target::Output)
    {
        return refuse("is the name of another node");
    }
    match found
        .all
        .iter()
        .map(|&span| analysis.edit(span, name))
        .collect()
    {
        Some(edits) => Ok(Some(analysis.workspace_edit(edits))),
        None => refuse("cannot be written here: the graph is not in the file as plain text"),
    }
}

/// Each graph, with its nodes and subgraphs.
pub(in crate::lsp) fn symbols(
    analysis: &Analysis<'_>,
    client: &Client,
    _: Value,
) -> Answer<lsp::DocumentSymbolResponse> {
    let graphs = analysis
        .checked
        .graphs()
        .map(|(graph, inference)| outline(analysis, graph, inference));
    if client.nests_symbols {
        return Ok(lsp::DocumentSymbolResponse::DocumentSymbolList(
            graphs.collect(),
        ));
    }
    let mut symbols = Vec::new();
    graphs.for_each(|graph| flatten(graph, None, analysis.uri, &mut symbols));
    Ok(lsp::DocumentSymbolResponse::SymbolInformationList(symbols))
}

fn first_name(graph: &Graph) -> Span {
    graph
        .nodes()
        .map(|(_, node)| node.span())
        .filter(|&span| span != Span::NONE)
        .min()
        .unwrap_or_default()
}

fn extent(graph: &Graph) -> Option<Span> {
    let own = graph
        .nodes()
        .filter(|(_, node)| node.span() != Span::NONE)
        .map(|(_, node)| node.extent());
    Span::around(own.chain(graph.subgraphs().filter_map(extent)))
}

fn outline(analysis: &Analysis<'_>, graph: &Graph, inference: &Inference) -> lsp::DocumentSymbol {
    let symbol =
        |name: &str, detail: String, kind: lsp::SymbolKind, whole: Span, selected: Span| {
            let (range, selected) = (analysis.range(whole), analysis.range(selected));
            lsp::DocumentSymbol::new(
                name.into(),
                Some(detail),
                kind,
                None,
                None,
                range,
                selected,
                None,
            )
        };
    let nodes = graph
        .nodes()
        .filter(|(_, node)| node.target != Target::Output)
        .map(|(id, node)| {
            let value = inference.value(id);
            let detail = if value.is_known() {
                format!("{value} = {}", node.target)
            } else {
                node.target.to_string()
            };
            let kind = if node.target.is_input() {
                lsp::SymbolKind::Field
            } else {
                lsp::SymbolKind::Variable
            };
            symbol(
                node.name(),
                clip(&detail, 200).into(),
                kind,
                node.extent(),
                node.span(),
            )
        });
    let nested = graph
        .subgraphs()
        .filter_map(|inner| Some(outline(analysis, inner, inference.subgraph(inner.name())?)));
    let whole = extent(graph).unwrap_or_default();
    let start = Span::new(whole.range().start..whole.range().start);
    // Editors refuse a symbol with no name.
    let name = Some(graph.name())
        .filter(|name| !name.is_empty())
        .unwrap_or("graph");
    let mut class = symbol(
        name,
        crate::base::wording::many(graph.len(), "node"),
        lsp::SymbolKind::Class,
        whole,
        start,
    );
    class.children = Some(nodes.chain(nested).collect());
    class
}

fn flatten(
    symbol: lsp::DocumentSymbol,
    container: Option<&str>,
    uri: &lsp::Uri,
    into: &mut Vec<lsp::SymbolInformation>,
) {
    let base = lsp::BaseSymbolInformation {
        name: symbol.name.clone(),
        kind: symbol.kind,
        tags: None,
        container_name: container.map(String::from),
    };
    into.push(lsp::SymbolInformation::new(
        None,
        lsp::Location::new(uri.clone(), symbol.range),
        base,
    ));
    for child in symbol.children.into_iter().flatten() {
        flatten(child, Some(&symbol.name), uri, into);
    }
}
