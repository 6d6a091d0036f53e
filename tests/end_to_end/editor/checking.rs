//! Findings come and go with the edits that cause them.

use std::fs;

use petrace_kit::{families, to_pnml};
use serde_json::{Value, json};

use super::session::{Session, range, text};
use super::{LOCKS, PROPERTIES, crossed_locks};
use crate::support::{Folder, list};

const ERROR: u8 = 1;
const WARNING: u8 = 2;
const INFORMATION: u8 = 3;

fn only(diagnostics: Vec<Value>, severity: u8, word: &str) -> Value {
    let [one] = &diagnostics[..] else { panic!("{diagnostics:#?}") };
    assert!(one["severity"] == severity && text(&one["message"]).contains(word), "{one}");
    one.clone()
}

fn line(located: &Value) -> u64 {
    located["range"]["start"]["line"].as_u64().unwrap()
}

#[test]
fn a_deadlock_comes_with_an_edit_and_goes_with_its_undo() {
    let mut session = Session::new(Folder::new());
    session.open("my locks.net", LOCKS);
    assert_eq!(session.reach("my locks.net", "checked"), [] as [Value; 0]);

    session.edit("my locks.net", range((12, 16), (12, 20)), "printer");
    session.edit("my locks.net", range((13, 15), (13, 22)), "disk");
    let deadlock = only(session.reach("my locks.net", "checked"), WARNING, "deadlock");
    assert!(line(&deadlock) > 2, "it is on a node: {deadlock}");
    let mut steps: Vec<_> =
        list(&deadlock["relatedInformation"]).iter().map(|step| line(&step["location"])).collect();
    steps.sort();
    assert_eq!(steps, [8, 12]);

    session.replace("my locks.net", LOCKS);
    assert!(session.reach("my locks.net", "checking").is_empty());
    assert!(session.reach("my locks.net", "checked").is_empty());
    assert_eq!(session.races("begin"), session.races("end"));
}

#[test]
fn every_format_gets_its_deadlock() {
    let lola = "PLACE a, b;\nMARKING a;\nTRANSITION t CONSUME a; PRODUCE b;\nTRANSITION u CONSUME b; PRODUCE a;\n\
                TRANSITION lose CONSUME b; PRODUCE;\n";
    let mut session = Session::new(Folder::new());
    for (name, net) in
        [("a.lola", lola), ("b.pnml", &to_pnml(&families::philosophers(3))), ("c.txt", &crossed_locks())]
    {
        session.open(name, net);
        only(session.reach(name, "checked"), WARNING, "deadlock");
    }
}

#[test]
fn dead_transitions_and_unbounded_places_are_marked_where_they_are() {
    let mut session = Session::new(Folder::new());
    session
        .open("n.net", "pl on (1)\npl heap\ntr make on -> on heap\ntr never off -> on\ntr nor off -> off\n");
    let mut marked: Vec<_> =
        session.reach("n.net", "checked").iter().map(|each| (line(each), each["tags"].clone())).collect();
    marked.sort_by_key(|mark| mark.0);
    assert_eq!(marked, [(1, Value::Null), (3, json!([1])), (4, json!([1]))]);
}

#[test]
fn an_edit_that_keeps_the_net_starts_no_race_and_moves_the_findings() {
    let mut session = Session::new(Folder::new());
    session.open("n.net", &crossed_locks());
    session.open("n.props", "calm: AG half1 + half2 <= 1\n");
    let violation = only(session.reach("n.props", "checked"), WARNING, "calm");
    let deadlock = only(session.diagnostics("n.net"), WARNING, "deadlock");
    let races = session.races("begin");

    session.edit("n.net", range((0, 0), (0, 0)), "# Two more\n# lines\n");
    assert_eq!(line(&only(session.reach("n.net", "checked"), WARNING, "deadlock")), line(&deadlock) + 2);
    // Even by way of a text with errors.
    session.edit("n.props", range((0, 0), (0, 0)), "/* One more\n");
    only(session.reach("n.props", "errors"), ERROR, "");
    session.edit("n.props", range((0, 11), (0, 11)), " */");
    let moved = only(session.reach("n.props", "checked"), WARNING, "calm");
    assert_eq!(line(&moved), line(&violation) + 1);
    let first_step = |diagnostic: &Value| line(&diagnostic["relatedInformation"][0]["location"]);
    assert_eq!(first_step(&moved), first_step(&violation) + 2);
    assert_eq!(session.races("begin"), races);
}

#[test]
fn a_half_drawn_net_shows_all_its_errors_and_no_old_finding() {
    let mut session = Session::new(Folder::new());
    session.open("n.net", "");
    assert!(session.reach("n.net", "no-net").is_empty());
    session.replace("n.net", &crossed_locks());
    only(session.reach("n.net", "checked"), WARNING, "deadlock");

    session.replace(
        "n.net",
        &crossed_locks().replace("pl disk (1)", "pl disk (1").replace("busy2 ->", "busy2* ->"),
    );
    let errors = session.reach("n.net", "errors");
    assert!(errors.iter().all(|error| error["severity"] == ERROR));
    assert_eq!(errors.iter().map(line).collect::<Vec<_>>(), [5, 14]);
}

#[test]
fn properties_on_disk_are_followed() {
    let mut session = Session::new(Folder::new());
    session.open("n.v2.net", LOCKS);
    session.reach("n.v2.net", "checked");

    fs::write(session.folder.path("new"), "\nidle: AG busy1 = 0").unwrap();
    fs::rename(session.folder.path("new"), session.folder.path("n.v2.props")).unwrap();
    assert_eq!(line(&only(session.reach("n.v2.props", "checked"), WARNING, "idle")), 1);

    session.replace("n.v2.net", &LOCKS.replace("busy1", "working"));
    only(session.reach("n.v2.props", "errors"), ERROR, "busy1");
    only(session.diagnostics("n.v2.net"), INFORMATION, "Not checked");

    fs::remove_file(session.folder.path("n.v2.props")).unwrap();
    assert!(session.reach("n.v2.net", "checked").is_empty());
    assert!(session.diagnostics("n.v2.props").is_empty());
}

#[test]
fn a_net_on_disk_is_followed_and_closing_clears_everything() {
    let mut session = Session::new(Folder::new());
    session.open("n.props", PROPERTIES);
    only(session.reach("n.props", "no-net"), INFORMATION, "no net");

    fs::write(session.folder.path("n.net"), crossed_locks()).unwrap();
    only(session.reach("n.net", "checked"), WARNING, "deadlock");
    session.open("n.net", LOCKS);
    assert!(session.reach("n.net", "checked").is_empty());
    session.close("n.net");
    only(session.reach("n.net", "checked"), WARNING, "deadlock");

    session.close("n.props");
    while !session.diagnostics("n.net").is_empty() {
        session.until(|_| true);
    }
}

#[test]
fn the_last_counterexample_is_replayed_before_any_engine_runs() {
    let mut session = Session::new(Folder::new());
    session.open("n.net", LOCKS);
    let reason = |session: &mut Session| {
        session.reach("n.props", "checked");
        let hints = session.ask_at("inlayHint", "n.props", (0, 0), json!({ "range": range((0, 0), (9, 0)) }));
        text(&hints["result"][0]["tooltip"]).to_owned()
    };
    session.open("n.props", "idle: AG busy1 = 0");
    let first = reason(&mut session);
    session.replace("n.props", "idle: AG busy1 + busy2 = 0");
    let second = reason(&mut session);
    assert!(!first.contains("by replay") && second.contains("by replay"), "{first}; {second}");
}
