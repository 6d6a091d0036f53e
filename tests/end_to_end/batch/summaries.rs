//! What is computed from a results file alone.

use serde_json::json;

use super::{RESULTS, batch, text};
use crate::support::Folder;

const VERSION_1: &str = include_str!("../released/results-1.jsonl");

#[test]
fn a_file_of_version_1_is_summed_up() {
    let folder = Folder::new().with(RESULTS, VERSION_1);
    let (status, summary) = folder.json(&["batch", "--out", RESULTS]);
    assert_eq!(status, 2, "one instance could not be read");
    // In StateSpace, the Drains earn 16, 4 and 0 points and the Counter none. In OneSafe, all but one earn 16.
    let figures = ["runs", "asked", "answered", "unconfirmed", "wrong", "faults", "points"];
    assert_eq!(
        figures.map(|key| summary["total"][key].as_f64().unwrap()),
        [8.0, 20.0, 10.0, 3.0, 1.0, 2.0, 68.0]
    );
    assert_eq!(summary["examinations"]["StateSpace"]["family_points"], 20.0 / 3.0);
    assert_eq!(summary["families"]["Counter"]["family_points"], 16.0);
    assert_eq!(summary["total"]["engines"], json!({ "search": 10 }));
    assert_eq!(summary["wrong"][0]["instance"], "Drain-PT-2");

    let shown = folder.run(&["batch", "--out", RESULTS]).stdout;
    assert!(shown.contains("WRONG Drain-PT-2 StateSpace STATES: 3 by search, expected 4"), "{shown}");
    assert!(shown.ends_with("8 runs: 10 of 20 answered, 1 wrong, 2 with a fault\n"), "{shown}");
    assert_eq!(text(&folder, RESULTS), VERSION_1);
}

#[test]
fn a_file_of_version_1_is_resumed() {
    let folder = super::drains(1).with(RESULTS, VERSION_1);
    folder.run(&super::quick_batch("nets --exam OneSafe"));
    assert_eq!(text(&folder, RESULTS).strip_prefix(VERSION_1).unwrap().lines().count(), 1);
}

#[test]
fn campaigns_are_compared_on_their_common_runs() {
    let fewer = VERSION_1.replacen(r#""value":"2""#, r#""value":null"#, 1).replace("FALSE", "TRUE");
    let other: String = fewer.split_inclusive('\n').filter(|line| !line.contains("Counter")).collect();
    let folder = Folder::new().with(RESULTS, VERSION_1).with("other.jsonl", other);
    let (_, summary) = folder.json(&batch("--compare other.jsonl --report page.html"));
    let sides = &summary["comparison"]["campaigns"];
    assert_eq!([&sides[0]["total"]["runs"], &sides[0]["alone"], &sides[1]["alone"]], [6, 1, 0]);
    assert_eq!(summary["comparison"]["disagreements"][0]["examination"], "OneSafe");

    let page = text(&folder, "page.html");
    assert_eq!(page.matches("<polyline").count(), 2 * 3, "two curves for each examination, and for all");
    assert!(
        page.contains("Cactus plot of 9 against 8 answers") && page.contains("DISAGREE Drain-PT-2 OneSafe")
    );
    assert!(!page.contains("<script") && !page.contains("http:") && !page.contains("NaN"));
}

#[test]
fn names_stay_text() {
    let hostile = VERSION_1.replace("Counter", r#"=A1,\"<img>\u001b"#).replace("Drain-PT-1", "007");
    let folder = Folder::new().with(RESULTS, hostile);
    let run = folder.run(&batch("--csv table.csv --report page.html"));
    let (table, page) = (text(&folder, "table.csv"), text(&folder, "page.html"));
    assert!(table.contains("\r\n\"'=A1,\"\"<img>\u{1b}-PT-60\",\"'=A1,"), "{table}");
    assert!(
        table.contains("\r\n\"'007\",\"Drain\",\"StateSpace\",\"STATES\",2,2,right,\"search\","),
        "{table}"
    );
    assert!(page.contains("&lt;img&gt;") && !page.contains("<img") && !run.stdout.contains('\u{1b}'));
}
