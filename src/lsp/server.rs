//! The protocol's life cycle, and which feature answers which request.

use std::io::{self, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};

use gen_lsp_types as lsp;
use lsp_server::{ErrorCode, Message, Notification, Request, Response, ResponseError};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::configs::Configs;
use super::document::{Analysis, Document};
use super::features::{
    self, Client, actions, completion, diagnostics, hints, hover, links, navigation, signature,
};
use super::text::Text;
use super::transport::refusal;
use crate::ir::OrderedMap;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    Starting,
    Running,
    ShutDown,
}

pub(super) struct Server<W> {
    output: W,
    phase: Phase,
    client: Client,
    documents: OrderedMap<lsp::Uri, Document>,
    configs: Configs,
    requests_sent: i32,
}

impl<W: Write> Server<W> {
    pub(super) fn new(output: W) -> Self {
        let (client, documents, configs) = Default::default();
        Server {
            output,
            phase: Phase::Starting,
            client,
            documents,
            configs,
            requests_sent: 0,
        }
    }

    pub(super) fn is_shut_down(&self) -> bool {
        self.phase == Phase::ShutDown
    }

    pub(super) fn handle(&mut self, message: Message) -> io::Result<()> {
        match message {
            // None of the answers to the server's own requests matters.
            Message::Response(_) => Ok(()),
            Message::Notification(_) if self.phase != Phase::Running => Ok(()),
            Message::Notification(Notification { method, params }) => self.notice(&method, params),
            Message::Request(Request { id, method, params }) => {
                // A client that waits for an answer has every reason to expect the diagnostics before it.
                self.publish()?;
                let answer = catch_unwind(AssertUnwindSafe(|| self.answer(&method, params)));
                let bug = |_| {
                    Err(refusal(
                        ErrorCode::InternalError,
                        "fxi has a bug: see its log",
                    ))
                };
                Message::from(Response {
                    id,
                    response_result: answer.unwrap_or_else(bug),
                })
                .write(&mut self.output)
            }
        }
    }

    /// Puts a warning in the client's log.
    pub(super) fn log(&mut self, message: &str) -> io::Result<()> {
        notify(
            &mut self.output,
            "window/logMessage",
            lsp::LogMessageParams {
                kind: lsp::MessageType::Warning,
                message: message.into(),
            },
        )
    }

    /// Sends the diagnostics that the client lacks, unless it pulls them.
    pub(super) fn publish(&mut self) -> io::Result<()> {
        let stale = self
            .documents
            .iter_mut()
            .filter(|(_, document)| !document.is_published);
        for (uri, document) in stale.filter(|_| !self.client.pulls_diagnostics) {
            let check = || {
                document
                    .analysis(uri, &mut self.configs, &self.client.roots)
                    .map(|it| diagnostics::all(&it))
            };
            let found = catch_unwind(AssertUnwindSafe(check))
                .ok()
                .flatten()
                .unwrap_or_default();
            document.is_published = true;
            publish(&mut self.output, uri.clone(), Some(document.version), found)?;
        }
        self.configs.complaints.drain(..).try_for_each(|complaint| {
            notify(
                &mut self.output,
                "window/showMessage",
                lsp::ShowMessageParams {
                    kind: lsp::MessageType::Error,
                    message: format!("fxi: {complaint}"),
                },
            )
        })
    }

    fn answer(&mut self, method: &str, params: Value) -> Result<Value, ResponseError> {
        match (self.phase, method) {
            (Phase::Starting, "initialize") => {
                (self.phase, self.client) = (Phase::Running, Client::new(&params));
                Ok(to_json(lsp::InitializeResult {
                    capabilities: features::capabilities(&self.client),
                    server_info: Some(lsp::ServerInfo {
                        name: "fxi".into(),
                        version: Some(env!("CARGO_PKG_VERSION").into()),
                    }),
                }))
            }
            (Phase::Starting, _) => Err(refusal(
                ErrorCode::ServerNotInitialized,
                "`initialize` must come first",
            )),
            (Phase::ShutDown, _) => Err(refusal(
                ErrorCode::InvalidRequest,
                "the server has been shut down",
            )),
            (_, "initialize") => Err(refusal(
                ErrorCode::InvalidRequest,
                "the server is initialized already",
            )),
            (_, "shutdown") => {
                self.phase = Phase::ShutDown;
                Ok(Value::Null)
            }
            (_, "textDocument/diagnostic") => {
                let report = |items| lsp::FullDocumentDiagnosticReport {
                    result_id: None,
                    items,
                };
                let found = self.ask(params, |it, _, _: Value| Ok(report(diagnostics::all(it))))?;
                Ok(if found.is_null() {
                    to_json(report(Vec::new()))
                } else {
                    found
                })
            }
            (_, "textDocument/hover") => self.ask(params, hover::hover),
            (_, "textDocument/inlayHint") => self.ask(params, hints::inlay_hints),
            (_, "textDocument/documentSymbol") => self.ask(params, navigation::symbols),
            (_, "textDocument/definition") => self.ask(params, navigation::definition),
            (_, "textDocument/references") => self.ask(params, navigation::references),
            (_, "textDocument/documentHighlight") => self.ask(params, navigation::highlights),
            (_, "textDocument/prepareRename") => self.ask(params, navigation::prepare_rename),
            (_, "textDocument/rename") => self.ask(params, navigation::rename),
            (_, "textDocument/documentLink") => self.ask(params, links::links),
            (_, "textDocument/completion") => self.ask(params, completion::complete),
            (_, "textDocument/signatureHelp") => self.ask(params, signature::help),
            (_, "textDocument/codeAction") => self.ask(params, actions::actions),
            #[cfg(feature = "eval")]
            (_, "workspace/executeCommand")
                if params["command"] == features::verification::COMMAND =>
            {
                let uri = lsp::Uri(params["arguments"][0].as_str().unwrap_or_default().into());
                let summary = self
                    .verify(&uri)
                    .map_err(|error| refusal(ErrorCode::RequestFailed, error))?;
                Ok(summary.into())
            }
            _ => Err(refusal(
                ErrorCode::MethodNotFound,
                format_args!("fxi does not answer `{method}`"),
            )),
        }
    }

    /// Adds the findings to the document's own, and shows the summary.
    #[cfg(feature = "eval")]
    fn verify(&mut self, uri: &lsp::Uri) -> io::Result<String> {
        let absent = || io::Error::other("the argument must be the URI of an open log");
        let document = self.documents.get_mut(uri).ok_or_else(absent)?;
        let analysis = document
            .analysis(uri, &mut self.configs, &self.client.roots)
            .ok_or_else(absent)?;
        let (found, summary) = features::verification::run(&analysis)?;
        (document.verified, document.is_published) = (found, false);
        self.publish()?;
        if self.client.pulls_diagnostics && self.client.refreshes_diagnostics {
            self.request("workspace/diagnostic/refresh", Value::Null)?;
        }
        let message = lsp::ShowMessageParams {
            kind: lsp::MessageType::Info,
            message: format!("fxi: {summary}"),
        };
        notify(&mut self.output, "window/showMessage", message).map(|()| summary)
    }

    /// Puts a question about a document to a feature. The answer is `null` if it is not open or holds no graph.
    fn ask<P: DeserializeOwned, R: Serialize>(
        &mut self,
        params: Value,
        feature: impl FnOnce(&Analysis<'_>, &Client, P) -> Result<R, ResponseError>,
    ) -> Result<Value, ResponseError> {
        let uri = uri_in(&params).ok_or(refusal(
            ErrorCode::InvalidParams,
            "`textDocument.uri` is missing",
        ))?;
        let params = serde_json::from_value(params)
            .map_err(|error| refusal(ErrorCode::InvalidParams, error))?;
        let document = self.documents.get_mut(&uri);
        match document
            .and_then(|document| document.analysis(&uri, &mut self.configs, &self.client.roots))
        {
            Some(analysis) => feature(&analysis, &self.client, params).map(to_json),
            None => Ok(Value::Null),
        }
    }

    fn notice(&mut self, method: &str, params: Value) -> io::Result<()> {
        let understood = match method {
            "initialized" if self.client.watches_files => {
                let registrations = vec![watched_files()];
                return self.request(
                    "client/registerCapability",
                    to_json(lsp::RegistrationParams { registrations }),
                );
            }
            "textDocument/didOpen" => {
                serde_json::from_value(params).map(|params| self.open(params))
            }
            "textDocument/didChange" => {
                serde_json::from_value(params).map(|params| self.change(params))
            }
            "textDocument/didClose" => return self.close(uri_in(&params)),
            // A client that cannot watch files has its configuration read again on saving.
            "textDocument/didSave" if self.client.watches_files => Ok(()),
            "textDocument/didSave" | "workspace/didChangeWatchedFiles" => {
                self.documents.values_mut().for_each(Document::invalidate);
                let must_ask = self.client.pulls_diagnostics && self.client.refreshes_diagnostics;
                return if must_ask {
                    self.request("workspace/diagnostic/refresh", Value::Null)
                } else {
                    Ok(())
                };
            }
            _ => Ok(()),
        };
        understood.or_else(|error| self.log(&format!("a `{method}` was passed over: {error}")))
    }

    fn open(&mut self, params: lsp::DidOpenTextDocumentParams) {
        let lsp::TextDocumentItem {
            uri, version, text, ..
        } = params.text_document;
        self.documents.insert(
            uri,
            Document::new(Text::new(text, self.client.encoding), version),
        );
    }

    fn change(&mut self, params: Change) {
        let Some(document) = self
            .documents
            .get_mut(&params.text_document.text_document_identifier.uri)
        else {
            return;
        };
        params
            .content_changes
            .iter()
            .for_each(|change| document.text.replace(change.range, &change.text));
        document.version = params.text_document.version;
        document.verified.clear();
        document.invalidate();
    }

    fn close(&mut self, uri: Option<lsp::Uri>) -> io::Result<()> {
        match uri.filter(|uri| {
            self.documents.shift_remove(uri).is_some() && !self.client.pulls_diagnostics
        }) {
            Some(uri) => publish(&mut self.output, uri, None, Vec::new()),
            None => Ok(()),
        }
    }

    fn request(&mut self, method: &str, params: Value) -> io::Result<()> {
        self.requests_sent = self.requests_sent.wrapping_add(1);
        Message::from(Request {
            id: self.requests_sent.into(),
            method: method.into(),
            params,
        })
        .write(&mut self.output)
    }
}

/// The protocol's own type would take a change with a malformed range for the whole new text.
#[derive(serde::Deserialize)]
#[serde(rename_all = "camelCase")]
struct Change {
    text_document: lsp::VersionedTextDocumentIdentifier,
    content_changes: Vec<Replacement>,
}

#[derive(serde::Deserialize)]
struct Replacement {
    range: Option<lsp::Range>,
    text: String,
}

fn watched_files() -> lsp::Registration {
    const METHOD: &str = "workspace/didChangeWatchedFiles";
    let watcher = |glob: &str| lsp::FileSystemWatcher {
        glob_pattern: lsp::GlobPattern::Pattern(glob.into()),
        kind: None,
    };
    let watchers = ["**/{fxi,.fxi,pyproject}.toml", "**/*.meta.json"]
        .map(watcher)
        .into();
    lsp::Registration {
        id: METHOD.into(),
        method: METHOD.into(),
        register_options: Some(to_json(lsp::DidChangeWatchedFilesRegistrationOptions {
            watchers,
        })),
    }
}

fn publish(
    output: &mut impl Write,
    uri: lsp::Uri,
    version: Option<i32>,
    diagnostics: Vec<lsp::Diagnostic>,
) -> io::Result<()> {
    notify(
        output,
        "textDocument/publishDiagnostics",
        lsp::PublishDiagnosticsParams {
            uri,
            version,
            diagnostics,
        },
    )
}

fn notify(output: &mut impl Write, method: &str, params: impl Serialize) -> io::Result<()> {
    Message::from(Notification {
        method: method.into(),
        params: to_json(params),
    })
    .write(output)
}

fn to_json(value: impl Serialize) -> Value {
    serde_json::to_value(value).expect("the protocol's types have string keys")
}

fn uri_in(params: &Value) -> Option<lsp::Uri> {
    params["textDocument"]["uri"]
        .as_str()
        .map(|uri| lsp::Uri(uri.into()))
}
