//! Hover, hints, completion, navigation, renaming and actions.

use itertools::Itertools;
use petrace_kit::{Sketch, to_pnml};
use serde_json::{Value, json};

use super::session::{Session, range, text};
use super::{LOCKS, PROPERTIES, crossed_locks};
use crate::support::{Folder, list};

fn checked(net: (&str, &str), properties: &str) -> Session {
    let mut session = Session::new(Folder::new());
    session.open(net.0, net.1);
    session.open("n.props", properties);
    session.reach("n.props", "checked");
    session
}

fn each<'a>(response: &'a Value, field: &str) -> Vec<&'a str> {
    list(response).iter().map(|item| text(&item[field])).collect()
}

#[test]
fn a_hover_tells_what_is_known() {
    let mut session =
        checked(("n.net", &format!("{LOCKS}tr both busy1 busy2 -> busy1 busy2\n")), "idle: AG busy1 = 0");
    for (name, at, expected) in [
        ("n.net", (3, 4), "It starts with one token. Its bound is 1."),
        ("n.net", (3, 4), "- idle1 + half1 + busy1 = 1"),
        ("n.net", (8, 4), "it is enabled at the start"),
        ("n.net", (9, 4), "It can fire."),
        ("n.net", (15, 4), "It can never fire"),
        ("n.props", (0, 10), "**place busy1**"),
        ("n.props", (0, 7), "step 2, work1"),
    ] {
        let hover = session.hover(name, at);
        assert!(hover.contains(expected), "{expected} is not in {hover}");
    }
    assert_eq!(session.ask_at("hover", "n.net", (0, 4), Value::Null)["result"], Value::Null);
}

#[test]
fn names_stay_text_in_a_hover() {
    let name = "<b>*[x](command:y)`a_b`_";
    let mut session = checked(("n.net", &format!("pl {{{name}}} (1)\ntr t {{{name}}} -> {{{name}}}")), "");
    let hover = session.hover("n.net", (0, 5));
    assert!(
        hover.starts_with(r"**place \<b\>\*\[x\]\(command\:y)\`a_b\`\_**") && !hover.contains("<b>"),
        "{hover}"
    );
}

#[test]
fn each_property_has_its_verdict_after_it() {
    let mut session = checked(("n.net", LOCKS), &format!("{PROPERTIES}AG busy1 = 0 # a comment"));
    let hints =
        &session.ask_at("inlayHint", "n.props", (0, 0), json!({ "range": range((0, 0), (9, 0)) }))["result"];
    assert_eq!(each(hints, "label"), ["true", "= 1", "false"]);
    assert_eq!(hints[2]["position"], json!({ "line": 2, "character": 12 }));
}

#[test]
fn a_client_that_asks_for_hints_only_once_gets_them_after_the_check() {
    let mut session = Session::new(Folder::new().with("n.net", LOCKS));
    session.open("n.props", "AG busy1 = 0");
    session.ask_at("inlayHint", "n.props", (0, 0), json!({ "range": range((0, 0), (9, 0)) }));
    assert_eq!(session.races("end"), 1);
}

#[test]
fn completion_spells_names_for_the_language() {
    let mut session = checked(("n.net", "pl {in box} (1)\npl inner\ntr t {in box} -> {in box}\n"), "");
    let mut complete = |name: &str, line: u32, typed: &str, column: u32| {
        session.edit(name, range((line, 0), (line, 99)), typed);
        let answer = session.ask_at("completion", name, (line, column), Value::Null);
        let edits = list(&answer["result"]["items"])
            .iter()
            .filter(|item| item["detail"] != "keyword" || typed == "dead");
        edits
            .map(|item| (text(&item["textEdit"]["newText"]).to_owned(), item["textEdit"]["range"].clone()))
            .collect_vec()
    };
    assert!(complete("n.props", 0, "dead", 4).contains(&("deadlock".into(), range((0, 0), (0, 4)))));
    let quoted = range((0, 3), (0, 7));
    assert_eq!(
        complete("n.props", 0, "AG \"in\"", 6),
        [("\"in box\"".into(), quoted.clone()), ("inner".into(), quoted)]
    );
    let bare = range((3, 5), (3, 7));
    assert_eq!(
        complete("n.net", 3, "tr u in ->", 7),
        [("{in box}".into(), bare.clone()), ("inner".into(), bare)]
    );
}

#[test]
fn navigation_crosses_between_the_net_and_its_properties() {
    let mut session = checked(("n.net", LOCKS), "free: EF disk = 1\n");
    let (net, properties) = (session.uri("n.net"), session.uri("n.props"));
    let definition = session.ask_at("definition", "n.props", (0, 10), Value::Null);
    assert_eq!(definition["result"], json!([{ "uri": net, "range": range((5, 3), (5, 7)) }]));

    let uses =
        session.ask_at("references", "n.net", (5, 3), json!({ "context": { "includeDeclaration": false } }));
    assert_eq!(each(&uses["result"], "uri"), [&net, &net, &net, &net, &properties]);
    assert_eq!(list(&session.ask_at("documentHighlight", "n.net", (5, 3), Value::Null)["result"]).len(), 5);

    assert_eq!(
        list(&session.ask("textDocument/documentSymbol", session.document("n.net"))["result"]).len(),
        14
    );
    assert_eq!(
        each(&session.ask("textDocument/documentSymbol", session.document("n.props"))["result"], "name"),
        ["free"]
    );
    assert_eq!(
        each(&session.ask("workspace/symbol", json!({ "query": "WORK" }))["result"], "name"),
        ["work1", "work2"]
    );
}

#[test]
fn a_rename_spells_the_name_for_each_file() {
    let pnml = to_pnml(&Sketch::of(&[("disk", 1)], &[("spin", "disk -> disk")]));
    for (net, spelt, count) in [(("n.net", LOCKS), "{A & B}", 5), (("n.pnml", &pnml), "A &amp; B", 4)] {
        let mut session = checked(net, "EF disk = 1\n");
        assert_eq!(
            session.ask_at("prepareRename", "n.props", (0, 4), Value::Null)["result"]["placeholder"],
            "disk"
        );
        let changes =
            &session.ask_at("rename", "n.props", (0, 4), json!({ "newName": "A & B" }))["result"]["changes"];
        assert_eq!(each(&changes[session.uri(net.0)], "newText"), vec![spelt; count]);
        assert_eq!(
            changes[session.uri("n.props")],
            json!([{ "range": range((0, 3), (0, 7)), "newText": "\"A & B\"" }])
        );
    }
}

#[test]
fn a_rename_that_would_change_the_net_is_refused() {
    let mut session = checked(("n.net", LOCKS), PROPERTIES);
    for new_name in ["half2", "printer", "", "two\nlines"] {
        let answer = session.ask_at("rename", "n.net", (8, 26), json!({ "newName": new_name }));
        assert!(answer["error"]["message"].is_string(), "{answer}");
    }
}

#[test]
fn the_report_and_the_panel_show_the_present_text() {
    let mut session = checked(("n.net", &crossed_locks()), PROPERTIES);
    let context = json!({ "range": range((0, 0), (0, 0)), "context": { "diagnostics": [] } });
    let actions = session.ask_at("codeAction", "n.props", (0, 0), context);
    assert_eq!(each(&actions["result"], "title"), ["Open the report"]);

    session.ask("workspace/executeCommand", actions["result"][0]["command"].clone());
    let shown = session.heard.iter().find(|message| message["method"] == "window/showDocument").unwrap();
    let report = text(&shown["params"]["uri"]).strip_prefix("file://").unwrap().to_owned();
    assert!(std::fs::read_to_string(&report).unwrap().contains("exclusion"));

    let before = session.ask("petrace/panel", session.document("n.props"));
    assert!(text(&before["result"]["html"]).contains("printer"));
    session.edit("n.net", range((0, 0), (0, 0)), "\n");
    assert_ne!(
        session.ask("petrace/panel", session.document("n.props"))["result"]["html"],
        before["result"]["html"]
    );
    session.edit("n.net", range((0, 0), (0, 0)), "pl (");
    assert_eq!(session.ask("petrace/panel", session.document("n.props"))["result"], Value::Null);

    drop(session);
    assert!(!std::fs::exists(report).unwrap());
}
