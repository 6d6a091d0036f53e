//! Checking for longer, the report, and the page for a panel.

use std::fs::Permissions;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use gen_lsp_types::{CodeAction, CodeActionContext, CodeActionKind, Command, Uri};
use serde_json::{Value, json};

use super::check::{Check, Pass, PassKind};
use super::document::{path_of, uri_of};
use super::project::{Project, View};
use super::schedule::Schedule;
use super::server::Server;
use crate::output::rename_into_place;
use crate::problem::Problem;
use crate::{Checked, report};

pub(super) const CHECK_LONGER: &str = "petrace.checkLonger";
pub(super) const OPEN_REPORT: &str = "petrace.openReport";
/// Each request to check for longer multiplies the time by this.
const LONGER_BY: u32 = 10;

pub(super) fn offer(view: View, context: &CodeActionContext, schedule: &Schedule) -> Vec<CodeAction> {
    let Some(check) = view.project.current_check() else { return Vec::new() };
    let longer = format!("Check for longer ({})", humantime::format_duration(next_time(check, schedule)));
    let longer = check.has_unknowns().then_some((longer, CHECK_LONGER));
    // On a diagnostic they are quick fixes. Elsewhere they should not light a bulb on every line.
    let kind = if context.diagnostics.is_empty() { CodeActionKind::Source } else { CodeActionKind::QuickFix };
    let action = |(title, command): (String, &str)| CodeAction {
        title: title.clone(),
        kind: Some(kind.clone()),
        command: Some(Command {
            title,
            tooltip: None,
            command: command.to_owned(),
            arguments: Some(vec![json!(view.document.uri)]),
        }),
        ..CodeAction::default()
    };
    longer.into_iter().chain([("Open the report".to_owned(), OPEN_REPORT)]).map(action).collect()
}

pub(super) fn execute(server: &mut Server, command: &str, uri: &Uri) -> Result<Value, String> {
    let view = server.workspace.view(&path_of(uri)).ok_or("this document is not open, or has no net")?;
    let check =
        view.project.current_check().ok_or("the net or its properties have errors: correct them first")?;
    let net = path_of(&view.project.texts.net.uri);
    match command {
        CHECK_LONGER => {
            let kind = PassKind::Requested(next_time(check, &server.schedule));
            server.schedule.cancel(&net, &mut server.client);
            if let Some(project) = server.workspace.project_mut(&net) {
                project.check.pass = Some(Pass { kind, due: Instant::now() });
            }
            Ok(Value::Null)
        }
        OPEN_REPORT => {
            let checked = checked(view.project, &server.schedule).ok_or("the net could not be checked")?;
            let file = save_report(server, &net, &report::html(&[checked]))
                .map_err(|error| format!("cannot write the report: {error}"))?;
            if server.client.shows_documents {
                server
                    .client
                    .request("window/showDocument", Some(json!({ "uri": uri_of(&file), "external": true })));
            } else {
                server.client.show(&format!("The report is in {}", file.display()));
            }
            Ok(json!(uri_of(&file)))
        }
        _ => Err(format!("there is no command {command}")),
    }
}

/// The answer to `petrace/panel`.
pub(super) fn panel(project: &Project, schedule: &Schedule) -> Option<Value> {
    let net = &project.texts.net;
    Some(
        json!({ "net": net.uri, "version": net.version, "html": report::panel(&checked(project, schedule)?) }),
    )
}

fn next_time(check: &Check, schedule: &Schedule) -> Duration {
    check.time_given.max(schedule.longer_pass).saturating_mul(LONGER_BY)
}

/// What is known so far, on the present text: the drawing and the offsets may have changed since the race.
fn checked(project: &Project, schedule: &Schedule) -> Option<Checked> {
    let check = project.current_check()?;
    Some(Checked {
        problem: Problem::read(&project.texts.revision.request(&schedule.terms)).ok()?.into(),
        outcomes: check.findings().map(|finding| finding.outcome.clone()).collect(),
        timeline: check.timeline.clone(),
    })
}

fn save_report(server: &mut Server, net: &Path, page: &str) -> std::io::Result<PathBuf> {
    let folder = match &mut server.reports {
        Some(folder) => folder,
        none => none.insert(tempfile::Builder::new().prefix("petrace-").tempdir()?),
    };
    let file = folder.path().join(net.file_name().unwrap_or("net".as_ref())).with_added_extension("html");
    rename_into_place(&file, page.as_bytes(), Permissions::from_mode(0o600))?;
    Ok(file)
}
