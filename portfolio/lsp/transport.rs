//! Messages on the standard streams, and the end of the client.

use std::io::{self, Write};
use std::time::Duration;

use crossbeam_channel::Sender;
use lsp_server::{ErrorCode, Message, ResponseError};
use nix::unistd::Pid;
use serde::Deserialize;
use serde_json::Value;

use super::Signal;
use super::frames::read_frame;
use crate::system::is_running;

const LOOK_FOR_CLIENT_EVERY: Duration = Duration::from_secs(2);

pub(super) fn listen(inbox: Sender<Signal>) {
    std::thread::spawn(move || {
        let input = &mut io::stdin().lock();
        while let Some(body) = read_frame(input) {
            _ = inbox.send(decode(&body));
        }
        _ = inbox.send(Signal::ClientGone);
    });
}

/// A client that crashes may leave our input open in a child of its own.
pub(super) fn follow(client: i32, inbox: Sender<Signal>) {
    let process = Pid::from_raw(client);
    // From inside a container the client's id means nothing.
    if client > 0 && is_running(process) {
        std::thread::spawn(move || {
            while is_running(process) {
                std::thread::sleep(LOOK_FOR_CLIENT_EVERY);
            }
            _ = inbox.send(Signal::ClientGone);
        });
    }
}

/// A failure needs no handling: a client that no longer reads is about to close our input.
pub(super) fn send(mut message: Value) {
    message["jsonrpc"] = "2.0".into();
    let body = message.to_string();
    let mut output = io::stdout().lock();
    _ = write!(output, "Content-Length: {}\r\n\r\n{body}", body.len()).and_then(|()| output.flush());
}

pub(super) fn error(code: ErrorCode, message: impl ToString) -> ResponseError {
    ResponseError { code: code as i32, message: message.to_string(), data: None }
}

fn decode(body: &[u8]) -> Signal {
    match serde_json::from_slice::<Value>(body) {
        Ok(value) => Message::deserialize(&value).map(Signal::Message).unwrap_or_else(|_| {
            Signal::Malformed(
                value["id"].clone(),
                error(ErrorCode::InvalidRequest, "this is no JSON-RPC message"),
            )
        }),
        Err(cause) => Signal::Malformed(Value::Null, error(ErrorCode::ParseError, cause)),
    }
}
