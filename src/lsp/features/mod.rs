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
use serde_json::{Value, json};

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

pub(super) fn capabilities(client: &Client) -> Value {
    const INCREMENTAL: u8 = 2;
    let mut capabilities = json!({
        "positionEncoding": client.encoding.name(),
        "textDocumentSync": {"openClose": true, "change": INCREMENTAL, "save": true},
        "hoverProvider": true,
        "inlayHintProvider": true,
        "definitionProvider": true,
        "referencesProvider": true,
        "documentHighlightProvider": true,
        "documentSymbolProvider": true,
        "renameProvider": {"prepareProvider": true},
        "documentLinkProvider": {"resolveProvider": false},
        "completionProvider": {"triggerCharacters": ["."]},
        "signatureHelpProvider": {"triggerCharacters": ["(", ","]},
        "codeActionProvider": {"codeActionKinds": ["quickfix", actions::FIX_ALL]},
    });
    #[cfg(feature = "eval")]
    {
        capabilities["executeCommandProvider"] = json!({"commands": [verification::COMMAND]});
        capabilities["codeActionProvider"]["codeActionKinds"] =
            json!(["quickfix", actions::FIX_ALL, verification::KIND]);
    }
    if client.pulls_diagnostics {
        capabilities["diagnosticProvider"] = json!({"identifier": "fxi", "interFileDependencies": false, "workspaceDiagnostics": false});
    }
    capabilities
}
