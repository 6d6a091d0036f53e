//! The health check: its findings, its exit status, and what the user can declare.

mod reference;

use petrace_kit::{Sketch, families};
use serde_json::{Value, json};

use crate::support::{Folder, column};

struct Health {
    status: i32,
    output: Value,
}

impl Health {
    fn of(net: &Sketch, declarations: &str, options: &[&str]) -> Self {
        let folder =
            Folder::new().with_net("net.pnml", net).with("net.props", format!("# known\n{declarations}"));
        let (status, output) = folder.json(&[&["check", "net.pnml"], options].concat());
        Self { status, output }
    }

    fn get(&self, name: &str) -> &Value {
        let found = self.output["results"].as_array().unwrap().iter().find(|result| result["name"] == name);
        found.unwrap_or_else(|| panic!("no {name} in {:#}", self.output))
    }

    /// The finding's verdict and severity are these, and its words include all those.
    #[track_caller]
    fn expect(&self, name: &str, verdict: &str, severity: &str, phrases: &[&str]) -> &Self {
        let finding = self.get(name);
        let words = format!("{} {} {}", finding["summary"], finding["explanation"], finding["assumptions"]);
        assert!(finding["verdict"] == verdict && finding["severity"] == severity, "{finding:#}");
        assert!(phrases.iter().all(|phrase| words.contains(phrase)), "{phrases:?} in {words}");
        self
    }
}

fn workflow(transitions: &[(&str, &str)]) -> Sketch {
    Sketch::of(&[("start", 1)], transitions)
}

const SOUND: &[(&str, &str)] = &[("split", "start -> a b"), ("join", "a b -> end")];

#[test]
fn a_healthy_net_passes_every_check() {
    let health = Health::of(&families::mutex(2), "", &[]);
    assert_eq!(
        column(&health.output, "name"),
        ["no_deadlock", "bounded", "quasi_live", "live", "reversible", "bounds"]
    );
    assert_eq!(
        (health.status, column(&health.output, "verdict")),
        (0, vec!["true", "true", "true", "true", "true", "1"])
    );
    health.expect("no_deadlock", "true", "fine", &["Because", "between them"]);
}

#[test]
fn a_deadlock_comes_with_what_is_lacking_and_the_siphon() {
    let (status, output) = Folder::new().json(&["check", "two-locks.pnml"]);
    let phrases = [
        "ann_takes_printer waits for a token in printer",
        "bob_takes_scanner waits for a token in scanner",
        "siphon",
        "has run empty",
    ];
    let health = Health { status, output };
    health.expect("no_deadlock", "false", "failure", &phrases).expect("live", "false", "information", &[]);
    let changes = &health.get("no_deadlock")["trace"]["steps"][0]["changes"];
    assert_eq!((status, changes), (1, &json!({ "ann_idle": "-1", "ann_has_scanner": "1", "scanner": "-1" })));
}

#[test]
fn inhibitors_and_capacities_are_named_as_obstacles() {
    let mut net = Sketch::of(
        &[("a", 1), ("stop", 1), ("full", 1)],
        &[("t", "a stop?-1 -> b"), ("u", "a -> full"), ("v", "a*2 -> b")],
    );
    let full = net.place("full");
    net.net.places[full].capacity = Some(1);
    let phrases = [
        "stuck from the start",
        "t is inhibited by stop",
        "u has no room in full",
        "2 tokens in a (it has 1)",
    ];
    Health::of(&net, "", &[]).expect("no_deadlock", "false", "failure", &phrases);
}

#[test]
fn growth_comes_with_its_loop_and_can_be_allowed() {
    let health = Health::of(&families::unbounded_buffer(), "", &[]);
    health.expect("bounded", "false", "failure", &["buffer can grow"]).expect(
        "bounds",
        "unbounded",
        "information",
        &["no limit in buffer"],
    );
    let pump = &health.get("bounded")["trace"]["steps"][0];
    assert_eq!(
        [&pump["times"], &pump["steps"][0]["id"], &pump["steps"][1]["id"]],
        ["unbounded", "produce", "deliver"]
    );
    assert_eq!(health.status, 1);

    let allowed = Health::of(&families::unbounded_buffer(), "allow unbounded buffer", &[]);
    assert_eq!(allowed.expect("bounded", "false", "information", &["allowed"]).status, 0);
    let two = Sketch::of(&[], &[("t", "-> log"), ("u", "-> leak")]);
    assert_eq!(
        Health::of(&two, "allow unbounded log", &[])
            .expect("bounded", "false", "failure", &[": leak can grow"])
            .status,
        1
    );
}

#[test]
fn dead_transitions_are_named_with_their_cause_and_can_be_allowed() {
    let transitions = [("go", "a -> b"), ("back", "b -> a"), ("both", "a b -> c"), ("after", "c -> a b")];
    let net = Sketch::of(&[("a", 1)], &transitions);
    let phrases = [
        "both and after can never fire",
        "both never has all that it needs at once, because",
        "only dead transitions fill",
    ];
    assert_eq!(Health::of(&net, "", &[]).expect("quasi_live", "false", "failure", &phrases).status, 1);
    Health::of(&net, "allow dead both", &[]).expect(
        "quasi_live",
        "false",
        "failure",
        &[": after can", "allowed: both"],
    );
    assert_eq!(
        Health::of(&net, "allow dead both, after", &[])
            .expect("quasi_live", "false", "information", &[])
            .status,
        0
    );
}

#[test]
fn a_proper_end_is_no_deadlock() {
    let net = Sketch::of(&[("a", 1)], &[("there", "a -> b"), ("back", "b -> a"), ("stop", "b -> done")]);
    Health::of(&net, "", &[]).expect("no_deadlock", "false", "failure", &["final marking(done = 1)"]);
    for (declarations, options) in [("final marking(done = 1)", &[][..]), ("", &["--final", "done >= 1"])] {
        assert_eq!(
            Health::of(&net, declarations, options).expect("no_deadlock", "true", "fine", &[]).status,
            0
        );
    }
    assert_eq!(Health::of(&net, "final marking(done = 2)", &[]).status, 1);
    assert_eq!(
        Health::of(&net, "allow deadlock done", &[])
            .expect("no_deadlock", "false", "information", &["allowed"])
            .status,
        0
    );
}

#[test]
fn information_never_fails_a_net() {
    let net = Sketch::of(&[("new", 1)], &[("boot", "new -> on"), ("tick", "on -> on")]);
    let health = Health::of(&net, "", &[]);
    health.expect("live", "false", "information", &["boot can be lost"]).expect(
        "reversible",
        "false",
        "information",
        &[],
    );
    assert_eq!(health.status, 0);
}

#[test]
fn each_condition_of_soundness_is_named_when_it_fails() {
    assert_eq!(Health::of(&workflow(SOUND), "", &[]).expect("sound", "true", "fine", &[]).status, 0);
    let unsound = [
        (
            &[("left", "start -> a"), ("right", "start -> b"), ("join", "a b -> end")][..],
            "since it can get stuck",
        ),
        (&[("split", "start -> a b"), ("left", "a -> end"), ("right", "b -> end")], "proper completion"),
        (&[("go", "start -> a"), ("finish", "a -> end"), ("both", "start a -> end")], "no dead transitions"),
        (
            &[("go", "start -> a"), ("spin", "a -> a"), ("skip", "start -> end"), ("out", "a*2 -> end")],
            "no way to the end with one token in a",
        ),
        (&[("go", "start -> a"), ("more", "a -> a b"), ("finish", "a b -> end")], "boundedness"),
    ];
    for (transitions, phrase) in unsound {
        assert_eq!(
            Health::of(&workflow(transitions), "", &[]).expect("sound", "false", "failure", &[phrase]).status,
            1
        );
    }
}

#[test]
fn allowed_leftovers_make_unsoundness_information() {
    let net = workflow(&[("go", "start -> a note"), ("read", "a note -> end"), ("skip", "a -> end")]);
    Health::of(&net, "", &[]).expect("sound", "false", "failure", &["one token in note left behind"]);
    for declarations in ["allow leftover note", "final marking(end = 1)\nallow leftover note"] {
        let health = Health::of(&net, declarations, &[]);
        health.expect("no_deadlock", "false", "information", &["allowed"]);
        assert_eq!(health.expect("sound", "false", "information", &["allowed"]).status, 0);
    }
    Health::of(&net, "final end >= 1\nallow leftover note", &[]).expect("sound", "true", "fine", &[]);
}

#[test]
fn several_cases_resources_and_a_marked_sink_are_no_faults() {
    let transitions = [("take", "start desk -> busy"), ("leave", "busy -> end desk")];
    let net = Sketch::of(&[("start", 3), ("desk", 2), ("end", 1)], &transitions);
    assert_eq!(
        Health::of(&net, "", &[]).expect("sound", "true", "fine", &["3 cases", "desk are resources"]).status,
        0
    );
}

#[test]
fn an_empty_source_is_marked_and_every_verdict_says_so() {
    let health = Health::of(&Sketch::of(&[], SOUND), "", &[]);
    health.expect("sound", "true", "fine", &["start is empty in the file"]).expect(
        "bounds",
        "1",
        "information",
        &["start is empty in the file"],
    );
    // A property alone is asked of the net as it is.
    assert_eq!(column(&Health::of(&Sketch::of(&[], SOUND), "EF end = 1", &[]).output, "verdict"), ["false"]);
}

#[test]
fn a_near_workflow_net_is_told_why_it_is_none() {
    let odd = [("drop", "a -> bin"), ("extra", "spare -> a"), ("spin", "island -> island")];
    let phrases = [
        "extra sources, which no arc enters: spare",
        "extra sinks, which no arc leaves: bin",
        "to the sink: island",
    ];
    Health::of(&workflow(&[SOUND, &odd].concat()), "", &[]).expect(
        "workflow",
        "false",
        "information",
        &phrases,
    );
}

#[test]
fn properties_and_the_health_check_share_a_race() {
    let health = Health::of(&workflow(SOUND), "mine: EF end = 1", &["--health"]);
    assert_eq!(column(&health.output, "name")[..3], ["mine", "no_deadlock", "bounded"]);
    assert_eq!(health.expect("mine", "true", "fine", &[]).status, 0);
}

#[test]
fn a_large_net_gets_its_bounds_and_dead_transitions_too() {
    let mut net = families::mutex(80);
    net.transition("never", "critical0 critical1 -> lock");
    let health = Health::of(&net, "", &[]);
    health.expect("quasi_live", "false", "failure", &["never can never fire"]);
    assert_eq!(health.get("bounds")["bounds"].as_object().unwrap().len(), 241);
}

#[test]
fn growth_is_found_beside_inhibitor_arcs() {
    let net = Sketch::of(
        &[("on", 1)],
        &[("log", "on busy?-1 -> on entries"), ("pause", "on entries?-1 -> busy"), ("go", "busy -> on")],
    );
    Health::of(&net, "", &[]).expect("bounded", "false", "failure", &["entries can grow"]);
}
