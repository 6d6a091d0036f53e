//! What the server costs the machine: workers, memory and processor time.

use std::fs;
use std::process::{Command, Stdio};
use std::thread::sleep;
use std::time::Duration;

use nix::unistd::Pid;
use serde_json::{Value, json};

use super::session::{Session, range, text};
use super::{LOCKS, crossed_locks};
use crate::proc::{assert_all_end, eventually, processes};
use crate::support::{Folder, list};

/// A walk proves nothing, so on a net with no fault it goes on until it is stopped.
const ENDLESS: [&str; 4] = ["--engine", "walk", "--time", "10m"];

fn workers(session: &Session) -> Vec<Pid> {
    let all = processes(&session.folder).into_iter().map(|process| process.0);
    all.filter(|id| id.as_raw() as u32 != session.connection.server.id()).collect()
}

/// A field of /proc/ID/stat, by its number in proc(5).
fn statistic(process: impl std::fmt::Display, field: usize) -> Option<i64> {
    let line = fs::read_to_string(format!("/proc/{process}/stat")).ok()?;
    line.rsplit(") ").next()?.split(' ').nth(field - 3)?.parse().ok()
}

/// A session in its longer pass.
fn racing(client: Value) -> (Session, Vec<Pid>) {
    let mut session = Session::uninitialised(Folder::new(), &ENDLESS).initialised("utf-16", client);
    session.open("n.net", LOCKS);
    while session.races("begin") < 2 {
        session.until(|_| true);
    }
    let workers = eventually("a worker", || Some(workers(&session)).filter(|workers| !workers.is_empty()));
    (session, workers)
}

#[test]
fn quick_edits_leave_no_process_no_stale_diagnostic_and_no_growth() {
    let mut session = Session::new(Folder::new());
    let server = session.connection.server.id();
    // Only even versions have the deadlock, and no two are the same net. The comment makes a leaked text show.
    let padding = format!("# {}\n", "-".repeat(100_000));
    let version = |number: u64| {
        let net = if number.is_multiple_of(2) { crossed_locks() } else { LOCKS.to_owned() };
        format!("{net}pl spare ({number})\n{padding}")
    };
    session.open("n.net", &version(1));

    let mut resident = Vec::new();
    for numbers in [2..=201, 202..=401] {
        for number in numbers {
            session.replace("n.net", &version(number));
            session.hover("n.net", (3, 4));
            // Now and then the next edit comes just as a race has begun, or has found the deadlock.
            match number % 50 {
                0 => _ = session.until(|message| message["params"]["diagnostics"][0].is_object()),
                10 | 25 | 35 => _ = session.until(|message| message["params"]["value"]["kind"] == "begin"),
                _ => {}
            }
        }
        assert_eq!(session.reach("n.net", "checked"), [] as [Value; 0]);
        eventually("the end of every worker", || workers(&session).is_empty().then_some(()));
        let status = fs::read_to_string(format!("/proc/{server}/status")).unwrap();
        let line = status.lines().find_map(|line| line.strip_prefix("RssAnon:")).unwrap();
        resident.push(line.trim_end_matches("kB").trim().parse::<u64>().unwrap());
    }
    assert!(resident[1] < resident[0] + 4096, "the server grew: {resident:?} KiB");

    let versions: Vec<_> = session.published().map(|each| each["version"].as_u64().unwrap()).collect();
    assert!(versions.is_sorted());
    for (published, version) in session.published().zip(versions) {
        assert!(version.is_multiple_of(2) || list(&published["diagnostics"]).is_empty(), "{published}");
    }
}

#[test]
fn an_idle_server_uses_no_processor_time() {
    let mut session =
        Session::uninitialised(Folder::new(), &[]).initialised("utf-16", std::process::id().into());
    session.open("n.net", &crossed_locks());
    session.reach("n.net", "checked");
    let server = session.connection.server.id();
    let ticks = || statistic(server, 14).unwrap() + statistic(server, 15).unwrap();
    let before = ticks();
    sleep(Duration::from_secs(2));
    // The last of the race may just complete a tick.
    assert!(ticks() - before <= 1 && workers(&session).is_empty());
}

#[test]
fn workers_have_low_priority_and_an_edit_ends_them() {
    let (mut session, first) = racing(Value::Null);
    eventually("low priority", || first.iter().all(|worker| statistic(worker, 19) >= Some(10)).then_some(()));
    session.edit("n.net", range((0, 0), (0, 0)), "pl (\n");
    session.reach("n.net", "errors");
    eventually("the end of every worker", || workers(&session).is_empty().then_some(()));
}

#[test]
fn open_nets_take_turns_and_a_first_pass_does_not_wait_for_a_longer_one() {
    let (mut session, first) = racing(Value::Null);
    session.open("other.net", &crossed_locks());
    session.until(|message| {
        message["params"]["diagnostics"][0]["message"].as_str().is_some_and(|text| text.contains("deadlock"))
    });
    assert_eq!(session.races("begin"), session.races("end") + 1);
    eventually("the end of the longer pass", || {
        workers(&session).iter().all(|each| !first.contains(each)).then_some(())
    });
}

#[test]
fn what_stays_undecided_says_so_and_can_be_checked_for_longer() {
    let mut session = Session::uninitialised(Folder::new(), &["--engine", "walk", "--time", "200ms"])
        .initialised("utf-16", Value::Null);
    session.open("n.net", LOCKS);
    let diagnostics = session.reach("n.net", "checked");
    assert!(!diagnostics.is_empty() && diagnostics.iter().all(|each| each["severity"] == 3));

    let context = json!({ "range": diagnostics[0]["range"], "context": { "diagnostics": diagnostics } });
    let action = &session.ask_at("codeAction", "n.net", (0, 0), context)["result"][0];
    assert_eq!(text(&action["title"]), "Check for longer (2s)");
    session.ask("workspace/executeCommand", action["command"].clone());
    session.reach("n.net", "checking");
    eventually("a worker", || workers(&session).pop());
}

#[test]
fn the_server_and_its_workers_go_with_the_client() {
    let (mut session, _) = racing(Value::Null);
    drop(session.connection.server.stdin.take());
    session.connection.server.wait().unwrap();
    assert_eq!(processes(&session.folder), []);

    let mut client = Command::new("cat").stdin(Stdio::piped()).spawn().unwrap();
    let (session, _) = racing(client.id().into());
    client.wait().unwrap();
    assert_all_end(&session.folder);
}
