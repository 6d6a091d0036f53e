//! The loop, the life cycle, and the client's notifications.

use std::ops::ControlFlow::{self, Break, Continue};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, Sender};
use gen_lsp_types::{
    DidChangeTextDocumentParams, DidCloseTextDocumentParams, DidOpenTextDocumentParams,
    DidSaveTextDocumentParams, TextDocumentContentChangeEvent as Change,
};
use lsp_server::{ErrorCode, Message, Notification, ResponseError};
use petrace_formats::Reader;
use serde_json::{Value, from_value, json};
use tempfile::TempDir;

use super::check::PassKind;
use super::client::Client;
use super::document::{Document, path_of};
use super::published::Published;
use super::schedule::Schedule;
use super::transport::{self, error};
use super::workspace::Workspace;
use super::{Signal, requests};
use crate::Request;
use crate::recheck::Saves;

pub(super) struct Server {
    pub client: Client,
    pub workspace: Workspace,
    pub schedule: Schedule,
    /// Where reports are written. It goes with the server.
    pub reports: Option<TempDir>,
    /// The races' reader, with mentions.
    pub reader: Reader,
    published: Published,
    /// Without it, a file on disk is read again only when its sibling is edited or saved.
    saves: Option<Saves>,
    /// Requests that are answered later.
    held: Vec<lsp_server::Request>,
    phase: Phase,
    sender: Sender<Signal>,
    inbox: Receiver<Signal>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    Uninitialised,
    Serving,
    ShutDown,
}

impl Server {
    pub fn new(terms: Request, longer_pass: Duration) -> Self {
        let (sender, inbox) = crossbeam_channel::unbounded();
        let on_save = sender.clone();
        Self {
            client: Client::default(),
            workspace: Workspace::default(),
            reader: Reader { mentions: true, ..terms.reader.clone() },
            schedule: Schedule::new(terms, longer_pass, sender.clone()),
            reports: None,
            published: Published::default(),
            saves: Saves::new(move |path| _ = on_save.send(Signal::Saved(path.to_owned()))).ok(),
            held: Vec::new(),
            phase: Phase::Uninitialised,
            sender,
            inbox,
        }
    }

    pub fn run(mut self) -> ExitCode {
        transport::listen(self.sender.clone());
        while self.turn().is_continue() {}
        if self.phase == Phase::ShutDown { ExitCode::SUCCESS } else { ExitCode::FAILURE }
    }

    /// Waits for a signal, and deals with it. What is only due is done when no signal is waiting.
    fn turn(&mut self) -> ControlFlow<()> {
        let wake = self.settle();
        match wake.map_or_else(|| self.inbox.recv().ok(), |wake| self.inbox.recv_deadline(wake).ok()) {
            Some(Signal::Message(Message::Request(request))) => self.answer_or_hold(request),
            Some(Signal::Message(Message::Notification(notification))) if notification.method == "exit" => {
                return Break(());
            }
            Some(Signal::Message(Message::Notification(notification))) => self.take_notice(notification),
            Some(Signal::Malformed(id, error)) => respond(id, Err(error)),
            Some(Signal::ClientGone) => return Break(()),
            Some(Signal::Saved(path)) => self.workspace.touch(&path),
            Some(Signal::Race(report)) => self.schedule.hear(report, &mut self.workspace, &mut self.client),
            Some(Signal::Message(Message::Response(_))) | None => {}
        }
        Continue(())
    }

    /// Tells when there will next be something to do.
    fn settle(&mut self) -> Option<Instant> {
        if self.inbox.is_empty() {
            self.refresh();
        }
        // Reading takes time, in which another edit may have come.
        if !self.inbox.is_empty() || self.phase != Phase::Serving {
            return None;
        }
        self.published.update(&mut self.workspace, &mut self.client);
        std::mem::take(&mut self.held).into_iter().for_each(|request| self.answer_or_hold(request));
        self.schedule.advance(&self.workspace, &mut self.client)
    }

    fn refresh(&mut self) {
        if !self.workspace.is_stale() {
            return;
        }
        if let Some(Err(error)) =
            self.saves.as_mut().map(|saves| saves.watch(self.workspace.files_to_watch()))
        {
            tracing::info!("cannot watch for changes on disk: {error}");
        }
        for net in self.workspace.refresh(&self.reader, self.client.encoding) {
            self.schedule.cancel(&net, &mut self.client);
        }
    }

    /// A client that cannot be told to ask for hints again would go on showing those of an unfinished check.
    /// It gets its answer after the first pass.
    fn answer_or_hold(&mut self, request: lsp_server::Request) {
        self.refresh();
        let is_early = || {
            let uri = request.params["textDocument"]["uri"].as_str()?;
            let pass = self.workspace.view(&path_of(&uri.into()))?.project.current_check()?.pass?;
            Some(pass.kind == PassKind::First)
        };
        if request.method == "textDocument/inlayHint"
            && !self.client.refreshes_hints
            && is_early() == Some(true)
        {
            return self.held.push(request);
        }
        let answer = self.answer(&request.method, request.params);
        respond(json!(request.id), answer);
    }

    fn answer(&mut self, method: &str, parameters: Value) -> Result<Value, ResponseError> {
        match (self.phase, method) {
            (Phase::Uninitialised, "initialize") => {
                self.phase = Phase::Serving;
                self.client = Client::new(&parameters["capabilities"]);
                if let Some(client) = parameters["processId"].as_i64().and_then(|id| id.try_into().ok()) {
                    transport::follow(client, self.sender.clone());
                }
                let about = json!({ "name": "petrace", "version": env!("CARGO_PKG_VERSION") });
                Ok(
                    json!({ "capabilities": requests::capabilities(self.client.encoding), "serverInfo": about }),
                )
            }
            (Phase::Uninitialised, _) => {
                Err(error(ErrorCode::ServerNotInitialized, "send `initialize` first"))
            }
            (Phase::ShutDown, _) => Err(error(ErrorCode::InvalidRequest, "the server is shut down")),
            (Phase::Serving, "initialize") => {
                Err(error(ErrorCode::InvalidRequest, "the server is initialised"))
            }
            (Phase::Serving, "shutdown") => {
                self.phase = Phase::ShutDown;
                for (net, _) in std::mem::take(&mut self.workspace).projects() {
                    self.schedule.cancel(net, &mut self.client);
                }
                Ok(Value::Null)
            }
            (Phase::Serving, _) => requests::answer(self, method, parameters),
        }
    }

    fn take_notice(&mut self, Notification { method, params }: Notification) {
        let understood = match method.as_str() {
            _ if self.phase != Phase::Serving => Ok(()),
            "textDocument/didOpen" => from_value(params).map(|opened| self.open(opened)),
            "textDocument/didChange" => from_value(params).map(|changed| self.edit(changed)),
            "textDocument/didSave" => from_value(params).map(|saved: DidSaveTextDocumentParams| {
                self.workspace.touch(&path_of(&saved.text_document.uri))
            }),
            "textDocument/didClose" => from_value(params)
                .map(|closed: DidCloseTextDocumentParams| self.workspace.close(&closed.text_document.uri)),
            _ => Ok(()),
        };
        if let Err(error) = understood {
            self.client.log(&format!("{method} was not understood: {error}"));
        }
    }

    fn open(&mut self, DidOpenTextDocumentParams { text_document: item }: DidOpenTextDocumentParams) {
        let document = Document::new(item.uri, Some(item.version), &item.text, self.client.encoding);
        self.workspace.open(document, item.language_id.to_string());
    }

    fn edit(
        &mut self,
        DidChangeTextDocumentParams { text_document, content_changes }: DidChangeTextDocumentParams,
    ) {
        for change in content_changes {
            let (range, text) = match change {
                Change::TextDocumentContentChangePartial(part) => (Some(part.range), part.text),
                Change::TextDocumentContentChangeWholeDocument(whole) => (None, whole.text),
            };
            self.workspace.edit(
                &text_document.text_document_identifier.uri,
                text_document.version,
                range,
                &text,
            );
        }
    }
}

fn respond(id: Value, answer: Result<Value, ResponseError>) {
    let (key, value) = answer.map_or_else(|error| ("error", json!(error)), |result| ("result", result));
    transport::send(Value::from_iter([("id", id), (key, value)]));
}
