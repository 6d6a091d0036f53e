//! Keeping the client's diagnostics, hints and status up to date, and sending nothing twice.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use gen_lsp_types::PublishDiagnosticsParams;
use serde_json::{Value, json};

use super::client::Client;
use super::diagnostics;
use super::project::View;
use super::workspace::{Workspace, family_of};
use crate::Severity;

const PUBLISH: &str = "textDocument/publishDiagnostics";

/// What the client was last told of each document.
#[derive(Default)]
pub(super) struct Published(BTreeMap<PathBuf, Told>);

struct Told {
    diagnostics: PublishDiagnosticsParams,
    status: Value,
}

impl Published {
    pub fn update(&mut self, workspace: &mut Workspace, client: &mut Client) {
        let mut has_new_hints = false;
        for family in workspace.take_unpublished() {
            let mut before: BTreeMap<_, _> =
                self.0.extract_if(.., |path, _| family_of(path) == family).collect();
            for path in workspace.members(&family) {
                let Some(now) = Told::of(&path, workspace) else { continue };
                let last = before.remove(&path);
                if last.as_ref().is_none_or(|last| last.diagnostics != now.diagnostics) {
                    client.notify(PUBLISH, &now.diagnostics);
                }
                if last.is_none_or(|last| last.status != now.status) {
                    client.tell_status(&now.status);
                    has_new_hints |=
                        workspace.view(&path).is_some_and(|view| view.properties().next().is_some());
                }
                self.0.insert(path, now);
            }
            for gone in before.into_values() {
                client.notify(PUBLISH, json!({ "uri": gone.diagnostics.uri, "diagnostics": [] }));
            }
        }
        if has_new_hints {
            client.refresh_hints();
        }
    }
}

impl Told {
    fn of(path: &Path, workspace: &Workspace) -> Option<Self> {
        let (document, diagnostics, status) = match workspace.view(path) {
            Some(view) => (view.document, diagnostics::of(view), status(view)),
            None => {
                let document = workspace.open_document(path)?;
                let status = json!({ "uri": document.uri, "version": document.version, "state": "no-net" });
                (document, diagnostics::of_lone_properties(document), status)
            }
        };
        let (uri, version) = (document.uri.clone(), document.version);
        Some(Self { diagnostics: PublishDiagnosticsParams { uri, version, diagnostics }, status })
    }
}

/// The `petrace/status` notification, which docs/editors.md describes.
fn status(View { project, document, .. }: View) -> Value {
    let check = project.current_check();
    let state = match check {
        None if project.texts.revision.errors.is_empty() => "no-net",
        None => "errors",
        Some(check) if check.refusal.is_some() => "errors",
        Some(check) if check.pass.is_some() => "checking",
        Some(_) => "checked",
    };
    let count = |severity| check.map_or(0, |check| check.count(severity));
    let findings = check.iter().flat_map(|check| check.findings());
    json!({
        "uri": document.uri,
        "version": document.version,
        "net": project.texts.net.uri,
        "state": state,
        "failures": count(Severity::Failure),
        "undecided": count(Severity::Undecided),
        "findings": findings.map(|finding| &finding.outcome.summary).collect::<Vec<_>>(),
    })
}
