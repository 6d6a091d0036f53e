//! An editor's side of the protocol, with files by their names in a scratch folder.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::connection::Connection;
use crate::support::{Folder, list};

pub struct Session {
    pub connection: Connection,
    pub folder: Folder,
    /// Everything that the server has sent.
    pub heard: Vec<Value>,
    versions: BTreeMap<String, i64>,
    requests: i64,
}

pub fn range(from: (u32, u32), to: (u32, u32)) -> Value {
    json!({ "start": { "line": from.0, "character": from.1 }, "end": { "line": to.0, "character": to.1 } })
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value} is no text"))
}

impl Session {
    pub fn new(folder: Folder) -> Self {
        Self::uninitialised(folder, &[]).initialised("utf-16", Value::Null)
    }

    pub fn uninitialised(folder: Folder, options: &[&str]) -> Self {
        let connection = Connection::new(folder.command(&["lsp"]).args(options).env("MARK", folder.0.path()));
        Self { connection, folder, heard: Vec::new(), versions: BTreeMap::new(), requests: 0 }
    }

    pub fn initialised(mut self, encoding: &str, process: Value) -> Self {
        let capabilities = json!({
            "general": { "positionEncodings": [encoding] },
            "window": { "workDoneProgress": true, "showDocument": { "support": true } },
            "textDocument": { "hover": { "contentFormat": ["markdown"] } },
            "experimental": { "petraceStatus": true },
        });
        let answer = self.ask("initialize", json!({ "processId": process, "capabilities": capabilities }));
        assert_eq!(answer["result"]["capabilities"]["positionEncoding"], encoding);
        self.connection.notify("initialized", json!({}));
        self
    }

    pub fn uri(&self, name: &str) -> String {
        format!("file://{}", self.folder.path(name).display()).replace(' ', "%20")
    }

    pub fn document(&self, name: &str) -> Value {
        json!({ "textDocument": { "uri": self.uri(name) } })
    }

    pub fn open(&mut self, name: &str, text: &str) {
        self.versions.insert(name.to_owned(), 1);
        let item = json!({ "uri": self.uri(name), "languageId": "plaintext", "version": 1, "text": text });
        self.connection.notify("textDocument/didOpen", json!({ "textDocument": item }));
    }

    pub fn close(&mut self, name: &str) {
        self.versions.remove(name);
        self.connection.notify("textDocument/didClose", self.document(name));
    }

    pub fn replace(&mut self, name: &str, text: &str) {
        self.change(name, json!({ "text": text }));
    }

    pub fn edit(&mut self, name: &str, range: Value, text: &str) {
        self.change(name, json!({ "range": range, "text": text }));
    }

    fn change(&mut self, name: &str, change: Value) {
        *self.versions.get_mut(name).unwrap() += 1;
        let document = json!({ "uri": self.uri(name), "version": self.versions[name] });
        self.connection.notify(
            "textDocument/didChange",
            json!({ "textDocument": document, "contentChanges": [change] }),
        );
    }

    /// The first message from now on that is wanted.
    pub fn until(&mut self, wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            let message = self.connection.receive();
            assert!(!message.to_string().contains("internal fault"), "{message}");
            self.heard.push(message.clone());
            if wanted(&message) {
                return message;
            }
        }
    }

    /// The whole response.
    pub fn ask(&mut self, method: &str, parameters: Value) -> Value {
        self.requests += 1;
        let id = self.requests;
        self.connection.send(json!({ "id": id, "method": method, "params": parameters }));
        self.until(|message| message["id"] == id && message["method"].is_null())
    }

    /// The response to a `textDocument/` request with a cursor, and any further parameters.
    pub fn ask_at(
        &mut self,
        method: &str,
        name: &str,
        (line, character): (u32, u32),
        mut further: Value,
    ) -> Value {
        further["textDocument"] = json!({ "uri": self.uri(name) });
        further["position"] = json!({ "line": line, "character": character });
        self.ask(&format!("textDocument/{method}"), further)
    }

    pub fn hover(&mut self, name: &str, at: (u32, u32)) -> String {
        text(&self.ask_at("hover", name, at, Value::Null)["result"]["contents"]["value"]).to_owned()
    }

    /// Waits until the file's present version is in this state, and gives its diagnostics then.
    pub fn reach(&mut self, name: &str, state: &str) -> Vec<Value> {
        let (uri, version) = (self.uri(name), json!(self.versions.get(name)));
        self.until(|message| {
            let status = &message["params"];
            status["state"] == state && status["uri"] == uri && status["version"] == version
        });
        self.diagnostics(name)
    }

    /// As last published.
    pub fn diagnostics(&self, name: &str) -> Vec<Value> {
        let last = self.published().filter(|each| each["uri"] == self.uri(name)).last();
        list(&last.expect("diagnostics")["diagnostics"]).to_vec()
    }

    pub fn published(&self) -> impl Iterator<Item = &Value> {
        self.heard
            .iter()
            .filter(|each| each["method"] == "textDocument/publishDiagnostics")
            .map(|each| &each["params"])
    }

    /// How many races have begun, or ended.
    pub fn races(&self, kind: &str) -> usize {
        self.heard
            .iter()
            .filter(|each| each["method"] == "$/progress" && each["params"]["value"]["kind"] == kind)
            .count()
    }
}
