//! Reference nets, through every command.

use std::fs::{read_to_string, write};

use crate::support::{Folder, column};

const NET: &str = "messages.refnet";
const SHOP: &str = include_str!("../fuzz/inputs/renew-pnml/seed.pnml");
const SQUARES: &str = include_str!("../../nets/formats/tests/fixtures/squares.rnw");

#[test]
fn the_example_meets_its_sibling_properties() {
    let (status, output) = Folder::new().json(&["check", NET]);
    assert_eq!((status, column(&output, "verdict")), (0, vec!["true", "true", "true", "true", "1"]));
}

#[test]
fn the_buffer_can_be_avoided_by_a_run_that_names_its_instances_and_replays() {
    let folder = Folder::new();
    let (_, output) = folder.json(&["check", NET, "-q", "EG !(Buffer, m(stored) = 0)"]);
    let trace = &output["results"][0]["trace"];
    assert!(trace["loop_start"].is_u64(), "{output:#}");
    let steps = trace["steps"].as_array().unwrap();
    let direct = steps.iter().find(|step| step["id"] == "System.direct").unwrap();
    let partners = direct["together"].as_array().unwrap();
    assert_eq!([&partners[0]["instance"], &partners[1]["instance"]], ["Sender#1", "Receiver#1"]);

    write(folder.path("run.json"), output.to_string()).unwrap();
    let replayed = folder.run(&["simulate", NET, "--trace", "run.json"]);
    assert!(replayed.status == 0 && replayed.stdout.contains("Sender#1"), "{}", replayed.stderr);
}

#[test]
fn instances_that_differ_only_in_identity_are_one_state() {
    // The sender and the receiver have 4 markings each, and a buffer 10: so 55 for two, not 100.
    for (buffers, states) in [("buffers=1", "161"), ("buffers=2", "881")] {
        assert_eq!(Folder::new().json(&["states", NET, "-D", buffers]).1["states"], states);
    }
}

#[test]
fn the_health_check_tells_why_a_system_is_stuck() {
    let folder = Folder::new().with("shop.pnml", SHOP);
    assert_eq!(folder.json(&["states", "shop.pnml"]).1["states"], "4");
    let run = folder.run(&["check", "shop.pnml"]);
    assert!(run.status == 1 && run.stdout.contains("FAIL  deadlock"), "{}{}", run.stdout, run.stderr);
    assert!(run.stdout.contains("Till#1"), "{}", run.stdout);
}

#[test]
fn a_drawing_finds_its_other_templates_beside_it() {
    let root = SQUARES.replace("guard x < 3", "guard x < 2; y:new part");
    let folder = Folder::new().with("root.rnw", root);
    let run = folder.run(&["states", "root.rnw"]);
    assert!(run.status == 2 && run.stderr.contains("put part.rnw beside"), "{}", run.stderr);
    // The start, three markings of the part, and the end, in which it has been dropped.
    assert_eq!(folder.with("part.rnw", SQUARES).json(&["states", "root.rnw"]).1["states"], "5");
}

#[test]
fn a_chain_that_becomes_endless_is_an_error_and_no_hang() {
    let net = "refnet 1
        net N {
          place off = []; place on
          transition switch { take off; put on }
          transition start { test on; this:again() }
          transition again { :again(); this:again() }
        }";
    let (status, output) =
        Folder::new().with("n.refnet", net).json(&["check", "n.refnet", "-q", "EF deadlock"]);
    assert!(status == 3 && column(&output, "reason")[0].contains("chain"), "{output:#}");
}

#[test]
fn the_report_has_the_nested_marking_and_the_coloured_graph() {
    let folder = Folder::new();
    assert_eq!(folder.run(&["check", NET, "--report", "out.html"]).status, 0);
    let page = read_to_string(folder.path("out.html")).unwrap();
    assert!(page.contains("Buffer#1") && page.contains("all(Buffer"));
}
