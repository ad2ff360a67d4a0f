//! What the server can answer. Each feature is a function of a checked document.

pub(super) mod actions;
pub(super) mod completion;
pub(super) mod diagnostics;
pub(super) mod hints;
pub(super) mod hover;
pub(super) mod links;
mod markup;
pub(super) mod navigation;
pub(super) mod signature;
#[cfg(feature = "eval")]
pub(super) mod verification;

use std::path::PathBuf;

use gen_lsp_types as lsp;
use lsp_server::ResponseError;
use serde_json::Value;

use super::text::Encoding;
use super::uri;

type Answer<T> = Result<T, ResponseError>;

/// What the client has said that it can do.
#[derive(Default)]
pub(super) struct Client {
    pub(super) encoding: Encoding,
    pub(super) roots: Vec<PathBuf>,
    pub(super) pulls_diagnostics: bool,
    pub(super) refreshes_diagnostics: bool,
    pub(super) watches_files: bool,
    nests_symbols: bool,
    reads_markdown: bool,
    /// Whether a signature may say that none of its parameters is active.
    takes_no_parameter: bool,
}

impl Client {
    /// Takes what it understands of `initialize`, so that no client is turned away for the rest.
    pub(super) fn new(params: &Value) -> Client {
        let [general, document, workspace] =
            ["general", "textDocument", "workspace"].map(|group| &params["capabilities"][group]);
        fn items(list: &Value) -> impl Iterator<Item = &Value> {
            list.as_array().into_iter().flatten()
        }
        let folders = items(&params["workspaceFolders"])
            .map(|folder| &folder["uri"])
            .chain([&params["rootUri"]]);
        let formats = &document["hover"]["contentFormat"];
        Client {
            encoding: Encoding::negotiate(
                items(&general["positionEncodings"]).filter_map(Value::as_str),
            ),
            roots: folders
                .filter_map(|folder| uri::to_path(&lsp::Uri(folder.as_str()?.into())))
                .collect(),
            pulls_diagnostics: document["diagnostic"].is_object(),
            refreshes_diagnostics: workspace["diagnostics"]["refreshSupport"] == true,
            watches_files: workspace["didChangeWatchedFiles"]["dynamicRegistration"] == true,
            nests_symbols: document["documentSymbol"]["hierarchicalDocumentSymbolSupport"] == true,
            reads_markdown: formats.is_null() || items(formats).any(|format| format == "markdown"),
            takes_no_parameter: document["signatureHelp"]["signatureInformation"]["noActiveParameterSupport"]
                == true,
        }
    }
}

pub(super) fn capabilities(client: &Client) -> lsp::ServerCapabilities {
    let characters = |all: &str| Some(all.chars().map(String::from).collect());
    let pulled = lsp::DiagnosticOptions {
        identifier: Some("fxi".into()),
        ..Default::default()
    };
    let kinds = vec![
        lsp::CodeActionKind::QuickFix,
        lsp::CodeActionKind::new(actions::FIX_ALL),
        #[cfg(feature = "eval")]
        lsp::CodeActionKind::new(verification::KIND),
    ];
    lsp::ServerCapabilities {
        position_encoding: Some(lsp::PositionEncodingKind::Custom(
            client.encoding.name().into(),
        )),
        text_document_sync: Some(lsp::TextDocumentSync::Options(
            lsp::TextDocumentSyncOptions {
                open_close: Some(true),
                change: Some(lsp::TextDocumentSyncKind::Incremental),
                save: Some(true.into()),
                ..Default::default()
            },
        )),
        #[cfg(feature = "eval")]
        execute_command_provider: Some(lsp::ExecuteCommandOptions {
            commands: vec![verification::COMMAND.into()],
            ..Default::default()
        }),
        hover_provider: Some(true.into()),
        inlay_hint_provider: Some(true.into()),
        definition_provider: Some(true.into()),
        references_provider: Some(true.into()),
        document_highlight_provider: Some(true.into()),
        document_symbol_provider: Some(true.into()),
        rename_provider: Some(
            lsp::RenameOptions {
                prepare_provider: Some(true),
                ..Default::default()
            }
            .into(),
        ),
        document_link_provider: Some(lsp::DocumentLinkOptions {
            resolve_provider: Some(false),
            ..Default::default()
        }),
        completion_provider: Some(lsp::CompletionOptions {
            trigger_characters: characters("."),
            ..Default::default()
        }),
        signature_help_provider: Some(lsp::SignatureHelpOptions {
            trigger_characters: characters("(,"),
            ..Default::default()
        }),
        code_action_provider: Some(
            lsp::CodeActionOptions {
                code_action_kinds: Some(kinds),
                ..Default::default()
            }
            .into(),
        ),
        diagnostic_provider: client.pulls_diagnostics.then(|| pulled.into()),
        ..Default::default()
    }
}
