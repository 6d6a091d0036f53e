//! What the server offers, and who answers each request.

use gen_lsp_types::{
    CodeActionParams, DocumentSymbolParams, ExecuteCommandParams, InlayHintParams, Position, ReferenceParams,
    RenameParams, TextDocumentPositionParams, Uri, WorkspaceSymbolParams,
};
use lsp_server::{ErrorCode, ResponseError};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::document::{Encoding, path_of};
use super::project::View;
use super::server::Server;
use super::transport::error;
use super::{actions, completion, hints, hover, navigation, rename};

/// The protocol's `TextDocumentSyncKind.Incremental`.
const INCREMENTAL: u8 = 2;

pub(super) fn capabilities(encoding: Encoding) -> Value {
    json!({
        "positionEncoding": encoding.name(),
        "textDocumentSync": { "openClose": true, "change": INCREMENTAL, "save": true },
        "hoverProvider": true,
        "inlayHintProvider": true,
        "completionProvider": { "triggerCharacters": ["\""] },
        "definitionProvider": true,
        "referencesProvider": true,
        "documentHighlightProvider": true,
        "renameProvider": { "prepareProvider": true },
        "documentSymbolProvider": true,
        "workspaceSymbolProvider": true,
        "codeActionProvider": true,
        "executeCommandProvider": { "commands": [actions::CHECK_LONGER, actions::OPEN_REPORT] },
    })
}

/// The answer for a document that belongs to no project is null.
pub(super) fn answer(server: &mut Server, method: &str, parameters: Value) -> Result<Value, ResponseError> {
    let view = |uri: &Uri| server.workspace.view(&path_of(uri));
    let cursor = |at: TextDocumentPositionParams| -> Option<(View, Position)> {
        Some((view(&at.text_document.uri)?, at.position))
    };
    let failed = |message: String| error(ErrorCode::RequestFailed, message);
    let markdown = server.client.reads_markdown;
    Ok(match method {
        "textDocument/hover" => {
            json!(cursor(parse(parameters)?).and_then(|(view, at)| hover::at(view, at, markdown)))
        }
        "textDocument/inlayHint" => {
            let InlayHintParams { text_document, range, .. } = parse(parameters)?;
            json!(view(&text_document.uri).map(|view| hints::within(view, range)))
        }
        "textDocument/completion" => {
            json!(cursor(parse(parameters)?).map(|(view, at)| completion::at(view, at)))
        }
        "textDocument/definition" => {
            json!(cursor(parse(parameters)?).map(|(view, at)| navigation::definitions(view, at)))
        }
        "textDocument/references" => {
            let ReferenceParams { context, text_document_position_params: at, .. } = parse(parameters)?;
            json!(cursor(at).map(|(view, at)| navigation::references(view, at, context.include_declaration)))
        }
        "textDocument/documentHighlight" => {
            json!(cursor(parse(parameters)?).map(|(view, at)| navigation::highlights(view, at)))
        }
        "textDocument/documentSymbol" => {
            let DocumentSymbolParams { text_document, .. } = parse(parameters)?;
            json!(view(&text_document.uri).map(navigation::symbols))
        }
        "workspace/symbol" => {
            let WorkspaceSymbolParams { query, .. } = parse(parameters)?;
            json!(navigation::search(&server.workspace, &query))
        }
        "textDocument/prepareRename" => {
            json!(cursor(parse(parameters)?).and_then(|(view, at)| rename::prepare(view, at)))
        }
        "textDocument/rename" => {
            let RenameParams { new_name, text_document_position_params: at, .. } = parse(parameters)?;
            let edit = cursor(at).map(|(view, at)| rename::edit(view, at, &new_name, &server.reader));
            json!(edit.transpose().map_err(failed)?)
        }
        "textDocument/codeAction" => {
            let CodeActionParams { text_document, context, .. } = parse(parameters)?;
            json!(view(&text_document.uri).map(|view| actions::offer(view, &context, &server.schedule)))
        }
        "workspace/executeCommand" => {
            let ExecuteCommandParams { command, arguments, .. } = parse(parameters)?;
            let (uri,): (Uri,) = parse(json!(arguments))?;
            actions::execute(server, &command, &uri).map_err(failed)?
        }
        "petrace/panel" => {
            let DocumentSymbolParams { text_document, .. } = parse(parameters)?;
            json!(view(&text_document.uri).and_then(|view| actions::panel(view.project, &server.schedule)))
        }
        _ => return Err(error(ErrorCode::MethodNotFound, format!("there is no method {method}"))),
    })
}

fn parse<Parameters: DeserializeOwned>(parameters: Value) -> Result<Parameters, ResponseError> {
    serde_json::from_value(parameters).map_err(|cause| error(ErrorCode::InvalidParams, cause))
}
