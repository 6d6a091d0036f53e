//! Nets with data, through every command.

use std::fs::{read_to_string, write};

use serde_json::{Value, json};

use crate::support::{Folder, column};

const NET: &str = "alternating-bit.lna";
/// The third firing would put a third token.
const JUG: &str = "jug {
   place tap { dom: int; init: <(1)>; }
   place jug { dom: epsilon; capacity: 2; }
   transition pour { in { tap: <(n)>; } out { tap: <(n + 1)>; jug: epsilon; } guard: n < 5; }
   proposition full: jug'mult = 2;
}";

fn named<'a>(output: &'a Value, name: &str) -> &'a Value {
    output["results"].as_array().unwrap().iter().find(|result| result["name"] == name).expect(name)
}

#[test]
fn the_example_meets_its_sibling_properties_whichever_family_runs() {
    let folder = Folder::new();
    for engines in [&[][..], &["--engine", "explicit"], &["--engine", "saturation"]] {
        let (status, output) = folder.json(&[&["check", NET, "-D", "MESSAGES=2"], engines].concat());
        assert_eq!(
            column(&output, "name"),
            ["in_order", "stops_only_when_done", "gets_through", "no_run_time_error"]
        );
        assert_eq!(
            (status, column(&output, "verdict")),
            (1, vec!["true", "true", "false", "true"]),
            "{engines:?}"
        );
        let lasso = &named(&output, "gets_through")["trace"];
        assert_eq!(lasso["steps"][0]["description"], "message 1 is sent with bit 0");
        assert_eq!(
            (&lasso["steps"][1]["binding"]["queue"], &lasso["loop_start"]),
            (&json!("|{0, 1}|"), &json!(0))
        );
    }
}

#[test]
fn propositions_and_colours_are_atoms_of_our_own_logics() {
    let formulas = [
        "AG EF complete",
        "G (complete -> X complete)",
        "EF delivered[\"|1, 2|\"] = 1",
        "EF (complete and sender[0, 1] = 1)",
    ];
    let arguments = ["check", NET].into_iter().chain(formulas.iter().flat_map(|formula| ["-q", formula]));
    let (_, output) = Folder::new().json(&arguments.collect::<Vec<_>>());
    assert_eq!(column(&output, "verdict"), ["true", "true", "true", "false", "true"]);
}

#[test]
fn a_run_time_error_is_a_finding_with_its_trace_and_its_position() {
    let folder = Folder::new();
    let run = folder.run(&["check", NET, "-D", "HASTY=1", "-q", "AG !garbled"]);
    assert_eq!(run.status, 1, "{}", run.stderr);
    for words in
        ["run-time error: a value of packets exceeds its capacity of 2", "errs at alternating-bit.lna:28:"]
    {
        assert!(run.stdout.contains(words), "{}", run.stdout);
    }

    let (_, output) = folder.json(&["check", NET, "-D", "HASTY=1", "-q", "AG !garbled"]);
    assert_eq!(named(&output, "no_run_time_error")["trace"]["marking"]["wire[|{0, 1}, {0, 1}|]"], "1");
    write(folder.path("run.json"), output.to_string()).unwrap();
    let replayed = folder.run(&["simulate", NET, "-D", "HASTY=1", "--trace", "run.json"]);
    assert!(
        replayed.stdout.contains("A run-time error: a value of packets"),
        "{}{}",
        replayed.stdout,
        replayed.stderr
    );
}

#[test]
fn an_exceeded_capacity_is_found_directly_in_the_unfolding_and_in_the_export() {
    let folder = Folder::new().with("jug.lna", JUG);
    for engine in ["search", "saturation", "state-equation"] {
        let (status, output) = folder.json(&["check", "jug.lna", "-q", "bound(jug)", "--engine", engine]);
        assert_eq!((status, column(&output, "verdict")), (1, vec!["2", "false"]), "{engine}");
        assert_eq!(
            output["results"][1]["summary"],
            "run-time error: the place jug exceeds its capacity of 2"
        );
    }
    let (status, counts) = folder.json(&["states", "jug.lna"]);
    assert_eq!((status, &counts["states"], &counts["run_time_error"]), (0, &json!("3"), &json!(true)));

    for file in ["out.lola", "out.net", "out.pnml"] {
        let run = folder.run(&["convert", "jug.lna", "-o", file]);
        assert!(run.status == 2 && run.stderr.contains("add --unfold, or draw it"), "{}", run.stderr);
        let run = folder.run(&["convert", "jug.lna", "--unfold", "-o", file]);
        assert!(run.status == 0 && !run.stderr.contains("WARNING"), "{}", run.stderr);
        let (_, output) = folder.json(&["check", file, "-q", "AG run_time_error = 0", "-q", "bound(jug)"]);
        assert_eq!(column(&output, "verdict"), ["false", "2"], "{file}");
        assert_eq!(output["results"][0]["trace"]["steps"][2]["id"], "pour_3_errs", "{file}");
    }
}

#[test]
fn the_export_of_a_sound_net_has_the_same_state_graph() {
    let folder = Folder::new();
    assert_eq!(folder.run(&["convert", NET, "-D", "MESSAGES=2", "--unfold", "-o", "out.lola"]).status, 0);
    let (direct, exported) = (
        folder.json(&["states", NET, "-D", "MESSAGES=2", "--engine", "search"]).1,
        folder.json(&["states", "out.lola"]).1,
    );
    assert_eq!(direct["run_time_error"], false);
    for count in ["states", "edges", "deadlocks"] {
        assert!(direct[count].is_string() && direct[count] == exported[count], "{direct} {exported}");
    }
}

#[test]
fn the_health_check_says_why_a_net_with_data_is_stuck() {
    let folder = Folder::new().with("jug.lna", JUG);
    let (_, output) = folder.json(&["check", "jug.lna"]);
    let explanation = named(&output, "no_deadlock")["explanation"].to_string();
    assert!(explanation.contains("pour errs at jug.lna:3:40: the place jug exceeds"), "{explanation}");

    let (_, output) =
        folder.json(&["check", "jug.lna", "--final", "full", "--report", "report.html", "-q", "EF full"]);
    assert_eq!(
        [&named(&output, "no_deadlock")["verdict"], &named(&output, "no_run_time_error")["verdict"]],
        ["true", "false"]
    );
    let page = read_to_string(folder.path("report.html")).unwrap();
    let data: Value =
        serde_json::from_str(page.split_once("id=\"data\">").unwrap().1.split_once('<').unwrap().0).unwrap();
    let net = &data["nets"][0];
    assert!(
        net["findings"].as_array().unwrap().iter().any(|finding| finding["formula"] == "EF full"),
        "{net}"
    );
    assert_eq!(net["game"]["properEnd"]["all"].as_array().unwrap().len(), 3, "{}", net["game"]);
}

#[test]
fn priorities_are_fired_directly_and_never_unfolded() {
    let net = "n { place p { dom: epsilon; }
        transition fill { in { } out { p: epsilon; } priority: p'mult < 3 ? 1 : -1; }
        transition drain { in { p: epsilon; } out { } } }";
    let folder = Folder::new().with("n.lna", net);
    let (status, output) = folder.json(&["check", "n.lna", "-q", "bound(p)", "-q", "F G p >= 2"]);
    assert_eq!((status, column(&output, "verdict")), (0, vec!["3", "true", "true"]));
    assert_eq!(folder.json(&["info", "n.lna"]).1["nets"][0]["data"]["uses"], json!(["priorities"]));
    let run = folder.run(&["convert", "n.lna", "--unfold"]);
    assert!(run.status == 2 && run.stderr.contains("no priorities"), "{}", run.stderr);
}

#[test]
fn a_pump_beside_an_inhibitor_is_judged_in_the_unfolding() {
    let net = "n { place heap { dom: bool; } place stop { dom: bool; init: <(true)>; }
        transition grow { in { } out { heap: <(b)>; } inhibit { stop: <(b)>; } pick { b in bool; } } }";
    let (_, output) = Folder::new().with("n.lna", net).json(&[
        "check",
        "n.lna",
        "-q",
        "bound(heap)",
        "-q",
        "bound(heap[true])",
    ]);
    assert_eq!(column(&output, "verdict"), ["unbounded", "0", "true"]);
}

#[test]
fn each_of_several_nets_gets_only_its_own_properties() {
    let folder =
        Folder::new().with("jug.lna", JUG).with("jug.prop.lna", "state property never_full: reject full;");
    let (_, output) = folder.json(&["check", NET, "alternating-bit.prop.lna", "jug.lna", "jug.prop.lna"]);
    assert_eq!(column(&output, "name")[3..], ["no_run_time_error", "never_full", "no_run_time_error"]);
}
