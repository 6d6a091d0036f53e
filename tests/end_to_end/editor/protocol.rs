//! Positions, bad messages, and the life cycle.

use serde_json::{Value, json};

use super::LOCKS;
use super::session::{Session, range};
use crate::support::Folder;

#[test]
fn positions_are_right_in_either_encoding_with_any_line_end_and_a_byte_order_mark() {
    for (encoding, line_end, mark) in
        itertools::iproduct!(["utf-16", "utf-8"], ["\n", "\r\n", "\r"], ["", "\u{feff}"])
    {
        let width =
            |text: &str| if encoding == "utf-8" { text.len() } else { text.encode_utf16().count() } as u32;
        let mut session = Session::uninitialised(Folder::new(), &[]).initialised(encoding, Value::Null);
        let (first, second) = (format!("{mark}tr {{é😀}} "), "tr {→😀😀} {ü} -> ");
        session.open("n.net", &[&first, "old -> {ü}", line_end, second, "old", line_end].concat());
        let word = |line, before: &str, word: &str| {
            range((line, width(before)), (line, width(before) + width(word)))
        };
        session.edit("n.net", word(0, &first, "old"), "{𝒩ew}");
        session.edit("n.net", word(1, second, "old"), "{𝒩ew}");

        let found = session.ask_at("documentHighlight", "n.net", (1, width(second) + 1), Value::Null);
        let expected = json!([{ "range": word(0, &first, "{𝒩ew}") }, { "range": word(1, second, "{𝒩ew}") }]);
        assert_eq!(found["result"], expected, "{encoding} {line_end:?} {mark:?}");
    }
}

#[test]
fn bad_messages_do_not_end_the_server() {
    let mut session = Session::uninitialised(Folder::new(), &["--stdio"]);
    assert_eq!(session.ask("textDocument/hover", Value::Null)["error"]["code"], -32002);
    let mut session = session.initialised("utf-16", Value::Null);

    for (bytes, code) in [
        (&b"Content-Length: 5\r\n\r\n{nope"[..], -32700),
        (b"content-length: 2\r\nContent-Type: x\r\n\r\n\xff\xfe", -32700),
        (b"Content-Length: 0\r\n\r\n", -32700),
        (b"Content-Length: 3\r\n\r\n[1]", -32600),
        (b"Content-Length: 19\r\n\r\n{\"id\":7,\"method\":1}", -32600),
    ] {
        session.connection.write(bytes);
        assert_eq!(session.until(|_| true)["error"]["code"], code);
    }
    session.connection.write(b"noise\n\r\nContent-Length: 99999999999999999999\r\n\r\n{\"lost\":true}");
    assert_eq!(session.ask("no/such", Value::Null)["error"]["code"], -32601);
    assert_eq!(session.ask("textDocument/hover", json!({ "position": -1 }))["error"]["code"], -32602);
    assert_eq!(session.ask("initialize", Value::Null)["error"]["code"], -32600);
    assert_eq!(session.ask_at("hover", "unopened.net", (0, 0), Value::Null)["result"], Value::Null);
    session.connection.notify("textDocument/didOpen", json!(3));
    session.connection.notify("$/cancelRequest", json!({ "id": 1 }));
    session.connection.send(json!({ "id": 99, "result": null }));

    session.open("n.net", "pl {😀}");
    session.edit("n.net", range((u32::MAX >> 1, 7), (0, 5)), "x");
    session.ask_at("completion", "n.net", (7, 7), Value::Null);
    session.replace("n.net", LOCKS);
    assert!(session.reach("n.net", "checked").is_empty());
}

#[test]
fn the_exit_status_tells_whether_the_server_was_shut_down() {
    for (shuts_down, status) in [(true, 0), (false, 1)] {
        let mut session = Session::new(Folder::new());
        session.open("n.net", LOCKS);
        if shuts_down {
            assert_eq!(session.ask("shutdown", Value::Null).get("result"), Some(&Value::Null));
            assert_eq!(session.ask_at("hover", "n.net", (3, 4), Value::Null)["error"]["code"], -32600);
        }
        session.connection.notify("exit", Value::Null);
        assert_eq!(session.connection.server.wait().unwrap().code(), Some(status));
    }
}

#[test]
fn bad_options_are_refused_before_serving() {
    let folder = Folder::new().with("mine.toml", "extends = 'editor'\nmemory = '12'");
    let run = folder.run(&["lsp", "--profile", "mine.toml"]);
    assert!(run.status == 2 && run.stderr.contains("mine.toml:2:10"), "{}", run.stderr);
}
