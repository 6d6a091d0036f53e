//! The wire to a running `petrace lsp`. The benchmark uses it too.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use serde_json::{Value, json};

const PATIENCE: Duration = Duration::from_secs(90);

pub struct Connection {
    pub server: Child,
    messages: Receiver<Value>,
}

impl Connection {
    pub fn new(command: &mut Command) -> Self {
        let mut server =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::inherit()).spawn().unwrap();
        let mut output = BufReader::new(server.stdout.take().unwrap());
        let (sender, messages) = mpsc::channel();
        std::thread::spawn(move || {
            std::iter::from_fn(|| read(&mut output)).try_for_each(|each| sender.send(each))
        });
        Self { server, messages }
    }

    pub fn write(&mut self, bytes: &[u8]) {
        self.server.stdin.as_mut().unwrap().write_all(bytes).unwrap();
    }

    pub fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        let body = message.to_string();
        self.write(format!("Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes());
    }

    pub fn notify(&mut self, method: &str, parameters: Value) {
        self.send(json!({ "method": method, "params": parameters }));
    }

    pub fn receive(&self) -> Value {
        self.messages.recv_timeout(PATIENCE).expect("the server has more to say")
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        // This closes its input first.
        _ = self.server.wait();
    }
}

fn read(output: &mut BufReader<ChildStdout>) -> Option<Value> {
    let headers: Vec<String> =
        output.lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let mut body = vec![0; headers.first()?.strip_prefix("Content-Length: ")?.parse().ok()?];
    output.read_exact(&mut body).ok()?;
    serde_json::from_slice(&body).ok()
}
