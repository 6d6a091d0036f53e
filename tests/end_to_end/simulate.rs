//! `petrace simulate`.

use std::fs::{File, read_to_string, write};

use petrace_kit::Sketch;
use serde_json::{Value, json};

use crate::support::{Folder, Run};

fn simulate(folder: &Folder, arguments: &[&str], commands: &str) -> Run {
    write(folder.path("commands"), commands).unwrap();
    let mut command = folder.command(&[&["simulate"], arguments].concat());
    command.stdin(File::open(folder.path("commands")).unwrap()).output().unwrap().into()
}

/// The object that `--json` prints after these commands.
fn outcome(folder: &Folder, arguments: &[&str], commands: &str) -> Value {
    let run = simulate(folder, &[arguments, &["--json"]].concat(), commands);
    assert_eq!(run.status, 0, "{}", run.stderr);
    serde_json::from_str(&run.stdout).unwrap()
}

/// An unmarked workflow net, with a way that gets stuck.
fn workflow() -> Folder {
    let transitions = [("accept", "start -> a b"), ("reject", "start -> a"), ("finish", "a b -> end")];
    Folder::new().with_net("net.pnml", &Sketch::of(&[], &transitions))
}

#[test]
fn each_step_shows_what_it_changes_and_ends_are_told_apart() {
    let run =
        simulate(&workflow(), &["net.pnml"], "\u{feff}2\r\n\r\n# again\r\nundo\r\n accept \r\nfinish\r\n");
    let expected = "\
Assumes: the source place start is empty in the file, and was given one token.
Marking: start
Can fire:
  [1] accept
  [2] reject
  1. reject   start -> a
Marking: a
A deadlock: nothing can fire.
  finish waits for a token in b.
";
    assert!(run.stdout.starts_with(expected), "{}{}", run.stdout, run.stderr);
    let ending = "  2. finish   a, b -> end\nMarking: end\nA proper end: nothing more can fire.\n";
    assert!(run.stdout.ends_with(ending) && run.status == 0, "{}", run.stdout);
}

#[test]
fn undo_redo_and_reset_bring_back_what_a_reset_arc_took() {
    let net = Sketch::of(&[("p", 5)], &[("clear", "p! -> q"), ("undo", "q ->")]);
    let folder = Folder::new().with_net("net.pnml", &net);
    for (commands, marking) in [
        ("clear\nundo", json!({ "p": "5" })),
        ("clear\nfire undo", json!({})),
        ("clear\nclear\nclear\nundo 2", json!({ "q": "1" })),
        ("clear\nclear\nclear\nreset\nredo 2", json!({ "q": "2" })),
        ("clear\nquit\nclear", json!({ "q": "1" })),
    ] {
        assert_eq!(outcome(&folder, &["net.pnml"], commands)["trace"]["marking"], marking, "{commands}");
    }
}

#[test]
fn a_mistake_in_a_script_is_pointed_at_and_the_steps_before_it_are_saved() {
    let folder = workflow();
    for (mistake, advice) in [
        ("finnish", "did you mean `finish`?"),
        ("reject", "reject waits for a token in start."),
        ("7", "the list has one firing"),
        ("undo two", "write `undo 3`"),
        ("save nowhere/run.json", "check that its folder exists"),
    ] {
        let run =
            simulate(&folder, &["net.pnml", "--save", "run.json"], &format!("accept\n{mistake}\nfinish\n"));
        assert!(
            run.status == 2 && run.stderr.contains(advice) && run.stderr.contains(":2:1"),
            "{}",
            run.stderr
        );
        let again = outcome(&folder, &["net.pnml", "--trace", "run.json"], "");
        assert_eq!(again["trace"]["marking"], json!({ "a": "1", "b": "1" }));
    }
}

#[test]
fn a_coloured_transition_is_fired_by_its_binding() {
    let folder = Folder::new();
    let run = simulate(&folder, &["philosophers.pnml"], "take_left");
    assert!(run.status == 2 && run.stderr.contains("in 5 ways"), "{}", run.stderr);
    let third = run.stdout.lines().find_map(|line| line.strip_prefix("  [3] ")).unwrap();
    let by_number = outcome(&folder, &["philosophers.pnml"], "3\ntake_right");
    for spelling in [third.to_owned(), third.replace(" = ", "=").replace(['(', ')'], " ")] {
        assert_eq!(outcome(&folder, &["philosophers.pnml"], &format!("{spelling}\ntake_right")), by_number);
    }
}

#[test]
fn a_random_run_repeats_with_its_seed_and_from_its_file() {
    let folder = Folder::new();
    for net in ["mutex.pnml", "philosophers.pnml"] {
        let walk =
            |seed| outcome(&folder, &[net, "--random", "40", "--seed", seed, "--save", "run.json"], "");
        let (first, other, again) = (walk("1"), walk("2"), walk("1"));
        assert!(first == again && first != other);
        assert_eq!(
            serde_json::from_str::<Value>(&read_to_string(folder.path("run.json")).unwrap()).unwrap(),
            first
        );
        assert_eq!(
            outcome(&folder, &[net, "--trace", "run.json"], "")["trace"]["marking"],
            first["trace"]["marking"]
        );
    }
    assert!(outcome(&workflow(), &["net.pnml", "--random", "100"], "")["ending"].is_string());
}

#[test]
fn every_kind_of_trace_from_a_check_can_be_fired() {
    let long = Sketch::of(&[("stock", 1_000_000_000)], &[("take", "stock -> done")]);
    let folder = workflow().with_net("long.pnml", &long);
    for (net, question, words) in [
        ("net.pnml", "--health", "A deadlock"),
        ("philosophers.pnml", "-qAG !deadlock", "A deadlock"),
        ("mutex.pnml", "-qG F critical2 = 1", "repeat for ever"),
        ("buffer.pnml", "--health", "as often as you like"),
        ("long.pnml", "-qEF stock = 0", "Marking: done = 1000000000"),
    ] {
        write(folder.path("check.json"), folder.json(&["check", net, question]).1.to_string()).unwrap();
        let run = simulate(&folder, &[net, "--trace", "check.json"], "");
        assert!(run.status == 0 && run.stdout.contains(words), "{net}: {}{}", run.stdout, run.stderr);
    }
}

#[test]
fn a_loop_gets_enough_from_the_loops_before_it() {
    let net = Sketch::of(&[], &[("mint", "-> coin"), ("buy", "coin*1000 -> goods")]);
    let pump = |id| json!({ "times": "unbounded", "steps": [{ "id": id }] });
    let saved = json!({ "version": 1, "trace": { "steps": [pump("mint"), pump("buy")] } });
    let folder = Folder::new().with_net("net.pnml", &net).with("run.json", saved.to_string());
    assert_eq!(outcome(&folder, &["net.pnml", "--trace", "run.json"], "")["trace"]["marking"]["goods"], "3");
    let undone = outcome(&folder, &["net.pnml", "--trace", "run.json", "-i"], "undo");
    assert_eq!(undone["trace"]["marking"]["goods"], Value::Null);
}

#[test]
fn a_trace_that_does_not_fit_is_refused_with_the_reason() {
    for (saved, reason) in [
        ("{\n\"version\": oops", "run.json:2:12"),
        (r#"{"version": 2, "trace": {"steps": []}}"#, "of version 2"),
        (r#"{"trace": {"steps": []}}"#, "no \"version\""),
        (r#"{"version": 1, "results": [{"name": "a"}]}"#, "no trace in this file"),
        (r#"{"version": 1, "trace": {"steps": [3]}}"#, "damaged"),
        (r#"{"version": 1, "trace": {"steps": [{"id": "acept"}]}}"#, "did you mean `accept`?"),
        (r#"{"version": 1, "trace": {"steps": [{"id": "reject"}, {"id": "finish"}]}}"#, "step 2 cannot fire"),
    ] {
        let run = simulate(&workflow().with("run.json", saved), &["net.pnml", "--trace", "run.json"], "");
        assert!(run.status == 2 && run.stderr.contains(reason), "{saved}: {}", run.stderr);
    }
}
