//! How soon the language server shows a deadlock that an edit has just brought in, and what it uses when idle.

#[path = "../end_to_end/editor/connection.rs"]
mod connection;

use std::process::Command;
use std::time::{Duration, Instant};

use connection::Connection;
use serde_json::{Value, json};

const RUNS: usize = 11;
const IDLE: Duration = Duration::from_secs(5);

pub fn run() {
    for philosophers in [15, 715] {
        let (mut from_race, mut from_edit): (Vec<_>, Vec<_>) =
            (0..RUNS).map(|_| edit_in_a_deadlock(philosophers)).unzip();
        from_race.sort();
        from_edit.sort();
        println!(
            "lsp, {} nodes: a new deadlock shows {:.0?} after the debounce (worst {:.0?}), {:.0?} after the edit",
            philosophers * 7,
            from_race[RUNS / 2],
            from_race[RUNS - 1],
            from_edit[RUNS / 2]
        );
    }

    let connection = checked(3);
    std::thread::sleep(Duration::from_millis(100));
    let before = processor_time(&connection);
    std::thread::sleep(IDLE);
    if let Some((before, after)) = before.zip(processor_time(&connection)) {
        println!("lsp, idle for {IDLE:?}: {:.2?} of processor time", after.saturating_sub(before));
    }
}

/// Dining philosophers, of whom only the first takes the right fork first. If that one does as the others, they can all starve.
fn table(philosophers: usize) -> String {
    let seat = |seat: usize| {
        let (left, right) = (format!("fork{seat}"), format!("fork{}", (seat + 1) % philosophers));
        let (first, second) = if seat == 0 { (&right, &left) } else { (&left, &right) };
        format!(
            "pl think{seat} (1)\npl {left} (1)\ntr finish{seat} eat{seat} -> think{seat} {left} {right}\n\
             tr first{seat} think{seat} {first} -> wait{seat}\ntr second{seat} wait{seat} {second} -> eat{seat}\n"
        )
    };
    (0..philosophers).map(seat).collect()
}

/// A new server, which therefore has no counterexample to replay, with the table checked.
fn checked(philosophers: usize) -> Connection {
    let mut connection = Connection::new(Command::new(env!("CARGO_BIN_EXE_petrace")).arg("lsp"));
    let capabilities = json!({ "window": { "workDoneProgress": true } });
    let parameters = json!({ "processId": std::process::id(), "capabilities": capabilities });
    connection.send(json!({ "id": 1, "method": "initialize", "params": parameters }));
    let item =
        json!({ "uri": "untitled:table", "languageId": "tina", "version": 1, "text": table(philosophers) });
    connection.notify("textDocument/didOpen", json!({ "textDocument": item }));
    until(&connection, |parameters| {
        assert!(!has_deadlock(parameters));
        parameters["value"]["kind"] == "end"
    });
    connection
}

/// The time to the diagnostic from the start of the race, and from the edit.
fn edit_in_a_deadlock(philosophers: usize) -> (Duration, Duration) {
    let mut connection = checked(philosophers);
    let text = table(philosophers)
        .replace("think0 fork1 ->", "think0 fork0 ->")
        .replace("wait0 fork0", "wait0 fork1");
    let edited = Instant::now();
    let document = json!({ "uri": "untitled:table", "version": 2 });
    connection.notify(
        "textDocument/didChange",
        json!({ "textDocument": document, "contentChanges": [{ "text": text }] }),
    );
    until(&connection, |parameters| parameters["version"] == 2);
    until(&connection, |parameters| parameters["value"]["kind"] == "begin");
    let begun = Instant::now();
    until(&connection, has_deadlock);
    (begun.elapsed(), edited.elapsed())
}

fn until(connection: &Connection, wanted: impl Fn(&Value) -> bool) {
    while !wanted(&connection.receive()["params"]) {}
}

fn has_deadlock(parameters: &Value) -> bool {
    let mut diagnostics = parameters["diagnostics"].as_array().into_iter().flatten();
    diagnostics.any(|each| each["severity"] == 2 && each["message"].to_string().contains("deadlock"))
}

/// Of all its threads, where Linux tells.
fn processor_time(connection: &Connection) -> Option<Duration> {
    let threads = std::fs::read_dir(format!("/proc/{}/task", connection.server.id())).ok()?;
    let of_thread = |thread: std::fs::DirEntry| {
        let times = std::fs::read_to_string(thread.path().join("schedstat")).ok()?;
        times.split(' ').next()?.parse().ok().map(Duration::from_nanos)
    };
    threads.flatten().map(of_thread).sum()
}
