//! What the client can do, and what is sent to it unasked.

use serde::Serialize;
use serde_json::{Value, json};

use super::document::Encoding;
use super::transport::send;

/// Two values of the protocol's `MessageType`.
const WARNING: u8 = 2;
const INFORMATION: u8 = 3;

#[derive(Default)]
pub(super) struct Client {
    pub encoding: Encoding,
    pub reads_markdown: bool,
    pub shows_documents: bool,
    wants_status: bool,
    shows_progress: bool,
    pub refreshes_hints: bool,
    requests_sent: i32,
    /// The token of the progress that has begun and not ended.
    progress: Option<String>,
}

impl Client {
    /// The capabilities are read one by one, so that an odd one costs only itself.
    pub fn new(capabilities: &Value) -> Self {
        let has = |pointer| capabilities.pointer(pointer) == Some(&Value::Bool(true));
        let words = |pointer| {
            capabilities
                .pointer(pointer)
                .and_then(Value::as_array)
                .into_iter()
                .flatten()
                .filter_map(Value::as_str)
        };
        Self {
            encoding: words("/general/positionEncodings").find_map(Encoding::named).unwrap_or_default(),
            reads_markdown: words("/textDocument/hover/contentFormat").any(|format| format == "markdown"),
            shows_documents: has("/window/showDocument/support"),
            wants_status: has("/experimental/petraceStatus"),
            shows_progress: has("/window/workDoneProgress"),
            refreshes_hints: has("/workspace/inlayHint/refreshSupport"),
            ..Self::default()
        }
    }

    pub fn notify(&self, method: &str, parameters: impl Serialize) {
        send(json!({ "method": method, "params": parameters }));
    }

    /// No answer is needed to any of the server's requests.
    pub fn request(&mut self, method: &str, parameters: Option<Value>) {
        self.requests_sent = self.requests_sent.wrapping_add(1);
        let mut request = json!({ "id": self.requests_sent, "method": method });
        parameters.into_iter().for_each(|parameters| request["params"] = parameters);
        send(request);
    }

    pub fn log(&self, message: &str) {
        self.notify("window/logMessage", json!({ "type": WARNING, "message": message }));
    }

    pub fn show(&self, message: &str) {
        self.notify("window/showMessage", json!({ "type": INFORMATION, "message": message }));
    }

    pub fn tell_status(&self, status: &Value) {
        if self.wants_status {
            self.notify("petrace/status", status);
        }
    }

    pub fn refresh_hints(&mut self) {
        if self.refreshes_hints {
            self.request("workspace/inlayHint/refresh", None);
        }
    }

    pub fn begin_progress(&mut self, title: &str) {
        self.end_progress();
        if self.shows_progress {
            let token = format!("petrace/{}", self.requests_sent);
            self.request("window/workDoneProgress/create", Some(json!({ "token": token })));
            self.progress = Some(token);
            self.tell_progress(json!({ "kind": "begin", "title": title, "percentage": 0 }));
        }
    }

    pub fn report_progress(&self, answered: usize, asked: usize) {
        let percentage = (100 * answered / asked.max(1)).min(100);
        self.tell_progress(json!({ "kind": "report", "message": format!("{answered} of {asked}"), "percentage": percentage }));
    }

    pub fn end_progress(&mut self) {
        self.tell_progress(json!({ "kind": "end" }));
        self.progress = None;
    }

    fn tell_progress(&self, value: Value) {
        if let Some(token) = &self.progress {
            self.notify("$/progress", json!({ "token": token, "value": value }));
        }
    }
}
