//! Each example says what the README says of it.

use serde_json::json;

use crate::support::{Folder, column};

#[test]
fn the_mutex_meets_the_properties_beside_it() {
    let (status, output) = Folder::new().json(&["check", "mutex.pnml"]);
    assert_eq!(column(&output, "name"), ["exclusion", "no_deadlock", "no_starving", "most_waiting"]);
    assert_eq!(column(&output, "verdict"), ["true", "true", "true", "2"]);
    assert_eq!(column(&output, "logic"), ["CTL", "CTL", "LTL", "bound"]);
    assert_eq!(
        output["results"][2]["assumptions"],
        json!(["weak fairness of leave1, leave2", "strong fairness of enter1, enter2"])
    );
    assert!(output["results"][0]["assumptions"][0].as_str().unwrap().contains("fairness was not applied"));
    assert_eq!(status, 0);
}

#[test]
fn without_fairness_a_process_starves_on_a_lasso() {
    let (status, output) =
        Folder::new().json(&["check", "mutex.pnml", "-q", "G (waiting1 >= 1 -> F critical1 >= 1)"]);
    let trace = &output["results"][0]["trace"];
    assert_eq!((status, &trace["marking"]["waiting1"]), (1, &json!("1")));
    let cycle = &trace["steps"].as_array().unwrap()[trace["loop_start"].as_u64().unwrap() as usize..];
    assert!(
        cycle.len() >= 3 && cycle.iter().all(|step| step["name"].as_str().unwrap().ends_with('2')),
        "{trace}"
    );
}

#[test]
fn two_locks_deadlock() {
    let (status, output) = Folder::new().json(&["check", "two-locks.pnml"]);
    assert_eq!(status, 1);
    assert_eq!(
        output["results"][0]["trace"]["marking"],
        json!({ "ann_has_scanner": "1", "bob_has_printer": "1" })
    );
}

#[test]
fn the_buffer_is_unbounded_and_named() {
    let (_, counts) = Folder::new().json(&["states", "buffer.pnml"]);
    assert_eq!([&counts["states"], &counts["max_tokens_in_place"]], ["unbounded"; 2]);
    assert_eq!(counts["unbounded_places"], json!(["buffer"]));

    let (status, output) =
        Folder::new().json(&["check", "buffer.pnml", "-q", "bound(buffer)", "-q", "bound(fed)"]);
    assert_eq!((status, column(&output, "verdict")), (0, vec!["unbounded", "1"]));
    assert_eq!(output["results"][0]["trace"]["marking"]["buffer"], "unbounded");
}

#[test]
fn the_philosophers_deadlock_in_their_own_colours() {
    let folder = Folder::new();
    let run = folder.run(&["check", "philosophers.pnml"]);
    assert_eq!(run.status, 1);
    assert!(run.stdout.contains("take_left(x = 3)") && run.stdout.contains("has_left[5]"), "{}", run.stdout);

    let formulas = [
        "-q",
        "bound(eating)",
        "-q",
        "EF (eating[1] + eating[2] = 2)",
        "-q",
        "EF (eating[1] + eating[3] = 2)",
    ];
    let (_, output) = folder.json(&[&["check", "philosophers.pnml"], &formulas[..]].concat());
    assert_eq!(column(&output, "verdict"), ["2", "false", "true"]);
    let (_, counts) = folder.json(&["states", "philosophers.pnml"]);
    assert_eq!([&counts["states"], &counts["edges"], &counts["deadlocks"]], ["82", "265", "1"]);
}
