//! Messages on the standard streams, and the end of the client.
//!
//! The frames are read here because `lsp_server` gives up at the first bad one.

use std::io::{self, BufRead, Read, Write};
use std::time::Duration;

use crossbeam_channel::Sender;
use lsp_server::{ErrorCode, Message, ResponseError};
use nix::unistd::Pid;
use serde::Deserialize;
use serde_json::Value;

use super::Signal;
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

/// The next body, or `None` at the end of the input. Whatever comes before a `Content-Length` is passed over,
/// which finds the next frame after a broken one.
fn read_frame(input: &mut impl BufRead) -> Option<Vec<u8>> {
    let (mut length, mut line) = (None, Vec::new());
    loop {
        line.clear();
        input.read_until(b'\n', &mut line).ok().filter(|&read| read > 0)?;
        let header = String::from_utf8_lossy(line.trim_ascii()).to_ascii_lowercase();
        if let Some((_, digits)) = header.rsplit_once("content-length:") {
            length = digits.trim().parse::<u32>().ok();
        } else if let Some(length) = length.filter(|_| header.is_empty()) {
            let mut body = Vec::new();
            return input.take(length.into()).read_to_end(&mut body).ok().map(|_| body);
        }
    }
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
