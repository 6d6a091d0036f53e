//! Helena's nets and properties in the editor.

use serde_json::{Value, json};

use super::session::{Session, range, text};
use crate::support::{Folder, list};

const COUNTER: &str = "counter {
type n: range 0 .. 2;
place p { dom: n; init: <(0)>; }
transition up { in { p: <(x)>; } out { p: <(x + 1)>; } guard: x < 2; }
transition reset { in { p: <(2)>; } out { p: <(0)>; } }
proposition top: exists (t in p | t->1 = 2);
}";

fn starts(diagnostics: &[Value]) -> Value {
    diagnostics
        .iter()
        .map(|each| json!([each["range"]["start"]["line"], each["range"]["start"]["character"]]))
        .collect()
}

#[test]
fn type_errors_and_run_time_errors_are_marked_where_they_are() {
    let mut session = Session::new(Folder::new());
    session.open("c.lna", &COUNTER.replace("x < 2", "x").replace("p: <(0)>; } }", "p: <(true)>; } }"));
    assert_eq!(starts(&session.reach("c.lna", "errors")), json!([[3, 62], [4, 47]]));

    session.replace("c.lna", COUNTER);
    assert!(session.reach("c.lna", "checked").is_empty());
    session.edit("c.lna", range((3, 66), (3, 67)), "3");
    let diagnostics = session.reach("c.lna", "checked");
    assert_eq!(starts(&diagnostics), json!([[3, 44]]));
    assert!(
        text(&diagnostics[0]["message"]).starts_with("run-time error: 3 is out of the range 0 .. 2 of n")
    );
}

#[test]
fn the_properties_are_checked_with_their_net_on_disk() {
    let mut session = Session::new(Folder::new().with("c.lna", COUNTER));
    session.open("c.prop.lna", "ltl property again: [] <> top;\nstate property low: reject top;");
    assert_eq!(starts(&session.reach("c.prop.lna", "checked")), json!([[1, 0]]));
    let offered = session.ask_at("completion", "c.prop.lna", (1, 29), Value::Null);
    assert_eq!(
        list(&offered["result"]["items"]).iter().map(|item| text(&item["label"])).collect::<Vec<_>>(),
        ["top"]
    );
}

#[test]
fn a_place_is_renamed_in_arcs_and_propositions() {
    let mut session = Session::new(Folder::new());
    session.open("c.lna", COUNTER);
    session.reach("c.lna", "checked");
    let answer = session.ask_at("rename", "c.lna", (2, 6), json!({ "newName": "value" }));
    assert_eq!(list(&answer["result"]["changes"][session.uri("c.lna")]).len(), 6, "{answer}");
    assert!(session.ask_at("rename", "c.lna", (2, 6), json!({ "newName": "n" }))["error"].is_object());
}
