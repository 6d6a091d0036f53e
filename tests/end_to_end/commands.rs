//! `check`, `states` and `info`: their output and exit status.

use petrace_kit::{Sketch, families};
use serde_json::json;

use crate::support::{Folder, column};

#[test]
fn each_exhaustive_family_counts_alike() {
    let folder = Folder::new().with_net("kanban.pnml", &families::kanban(2));
    for family in ["explicit", "symbolic"] {
        let expected = json!({
            "version": 1, "states": "4600", "edges": "28120", "deadlocks": "0",
            "max_tokens_in_place": "2", "max_tokens_per_marking": "8",
        });
        assert_eq!(folder.json(&["states", "kanban.pnml", "--engine", family]), (0, expected));
    }
}

#[test]
fn counts_outgrow_64_bits() {
    let (_, counts) =
        Folder::new().with_net("table.pnml", &families::philosophers(50)).json(&["states", "table.pnml"]);
    assert_eq!(counts["states"], 3u128.pow(50).to_string());
}

#[test]
fn a_billion_firings_are_folded_and_replayed() {
    let net = Sketch::of(&[("source", 3_000_000_000)], &[("pour", "source -> sink")]);
    let (status, output) =
        Folder::new().with_net("big.pnml", &net).json(&["check", "big.pnml", "-q", "AG !deadlock"]);
    assert_eq!(status, 1);
    assert_eq!(output["results"][0]["trace"]["marking"], json!({ "sink": "3000000000" }));
}

#[test]
fn no_family_takes_the_largest_count_for_a_limit() {
    let starts_there = Sketch::of(&[("p", u64::MAX)], &[("feed", "-> p")]);
    let gets_there =
        Sketch::of(&[("s", 3)], &[("jump", &format!("s -> p*{}", u64::MAX / 3)), ("feed", "-> p")]);
    let properties = format!("bound(p)\nstable_marking\nEF p > {}\nbounded", u64::MAX);
    for net in [starts_there, gets_there] {
        let folder = Folder::new().with_net("net.pnml", &net).with("net.props", &properties);
        for family in ["simplify", "explicit", "symbolic", "equation", "sat", "prefix"] {
            let (_, output) = folder.json(&["check", "net.pnml", "--engine", family, "--time", "300ms"]);
            for (verdict, truth) in
                column(&output, "verdict").into_iter().zip(["unbounded", "false", "true", "false"])
            {
                assert!(verdict == truth || verdict == "unknown", "{family}: {output:#}");
            }
        }
    }
}

#[test]
fn the_global_properties_go_by_name() {
    let names = ["one_safe", "quasi_live", "live", "reversible", "bounded", "stable_marking"];
    let folder = Folder::new().with("global.props", names.join("\n"));
    let (_, output) = folder.json(&["check", "global.props", "two-locks.pnml", "mutex.pnml"]);
    let verdicts = [
        ["true", "true", "false", "false", "true", "false"],
        ["true", "true", "true", "true", "true", "false"],
    ];
    assert_eq!(column(&output, "verdict"), verdicts.concat());
    assert_eq!(column(&output, "file"), [["two-locks.pnml"; 6], ["mutex.pnml"; 6]].concat());
}

#[test]
fn an_undecided_question_has_a_reason_and_status_3() {
    let folder =
        Folder::new().with_net("counter.pnml", &families::counter(60)).with("counter.props", "AG !deadlock");
    let (status, output) = folder.json(&["check", "counter.pnml", "--engine", "walk", "--time", "300ms"]);
    assert_eq!((status, column(&output, "verdict")), (3, vec!["unknown"]));
    assert!(column(&output, "reason")[0].starts_with("time ran out"));

    let (status, output) =
        folder.json(&["check", "counter.pnml", "--engine", "walk", "-q", "EG EF zero0 = 1"]);
    assert_eq!(
        (status, column(&output, "reason")),
        (3, vec!["no engine in this race takes this question on this net"])
    );
}

#[test]
fn a_violation_outranks_an_unknown() {
    let formulas = ["-q", "EG EF ann_idle = 1", "-q", "AG !deadlock"];
    let (status, output) =
        Folder::new().json(&[&["check", "two-locks.pnml", "--engine", "walk"], &formulas[..]].concat());
    assert_eq!((status, column(&output, "verdict")), (1, vec!["unknown", "false"]));
}

#[test]
fn a_seed_repeats_a_run() {
    // Too large for the search for the shortest run, so the walk's own is shown.
    let folder =
        Folder::new().with_net("table.pnml", &families::philosophers(14)).with("table.props", "AG !deadlock");
    let trace = |seed| {
        folder.json(&["check", "table.pnml", "--engine", "walk", "--jobs", "1", "--seed", seed]).1["results"]
            [0]["trace"]
            .take()
    };
    assert_eq!(trace("1"), trace("1"));
    assert_ne!(trace("1"), trace("2"));
}

#[test]
fn a_trace_found_on_a_reduced_net_is_lifted() {
    // Too deep for the reducer to settle, behind nodes that it removes.
    let mut net = Sketch::of(&[("constant", 1)], &[("dead", "empty constant -> empty")]);
    for line in ["a -> b", "b constant?1 -> a c", "c*3 -> d"] {
        net.transition(&line.replace(|each: char| !each.is_alphabetic(), ""), line);
    }
    net.mark("a", 1);
    let profile = "[[rule]]\nname = 'large'\nwhen = { transitions = { at-least = 4 } }\nengines = [{ engine = 'reduce' }]\n\
                   [[rule]]\nname = 'reduced'\nengines = [{ engine = 'search' }]";
    let folder = Folder::new().with_net("net.pnml", &net).with("profile.toml", profile);
    let (_, output) = folder.json(&[
        "check",
        "net.pnml",
        "--profile",
        "profile.toml",
        "-q",
        "EF (d = 2 and c = 1 and b = 1)",
    ]);
    assert_eq!(column(&output, "engine"), ["search"]);
    assert_eq!(
        output["results"][0]["trace"]["marking"],
        json!({ "constant": "1", "b": "1", "c": "1", "d": "2" })
    );
}

#[test]
fn a_name_cannot_drive_the_terminal() {
    let net = std::fs::read_to_string(Folder::new().path("two-locks.pnml")).unwrap();
    let folder = Folder::new().with("net.pnml", net.replace("ann_has_scanner", "ann\u{9b}2Jx"));
    for command in [&["check", "net.pnml"][..], &["check", "net.pnml", "--json"], &["info", "net.pnml"]] {
        let stdout = folder.run(command).stdout;
        assert!(stdout.contains("2Jx") && !stdout.contains('\u{9b}'), "{stdout}");
    }
}

#[test]
fn info_shows_features_invariants_and_the_rule() {
    let (status, output) = Folder::new().json(&["info", "mutex.pnml"]);
    let net = &output["nets"][0];
    assert_eq!(
        (status, &net["features"]["places"], &net["features"]["classes"]),
        (0, &json!("7"), &json!(["ordinary"]))
    );
    assert!(
        net["invariants"]["places"].as_array().unwrap().contains(&json!("lock + critical1 + critical2 = 1")),
        "{net}"
    );
    assert_eq!(net["invariants"]["transitions"].as_array().unwrap().len(), 2);
    assert!(net["plan"]["rules"].as_array().unwrap().iter().all(|choice| choice["rule"].is_string()));
}

#[test]
fn nets_are_classified() {
    let features = |net: Sketch| {
        Folder::new().with_net("net.pnml", &net).json(&["info", "net.pnml"]).1["nets"][0]["features"].take()
    };
    let choice =
        features(Sketch::of(&[("start", 1)], &[("left", "start -> end"), ("right", "start -> end")]));
    assert_eq!(
        choice["classes"],
        json!(["ordinary", "state-machine", "free-choice", "conservative", "workflow"])
    );
    assert_eq!([&choice["safe"], &choice["concurrency"]], ["proved", "low"]);

    let fork = features(Sketch::of(&[("a", 2)], &[("fork", "a -> b c"), ("join", "b c -> a")]));
    assert_eq!(
        (&fork["classes"], &fork["safe"]),
        (&json!(["ordinary", "marked-graph", "free-choice"]), &json!("refuted"))
    );
    let table = features(families::philosophers(30));
    assert_eq!([&table["safe"], &table["concurrency"]], ["unknown", "high"]);
    assert_eq!(
        features(Sketch::of(&[], &[("test", "a?-1 b! ->")]))["extensions"],
        json!(["inhibitor-arcs", "reset-arcs"])
    );
}

#[test]
fn info_names_the_nodes_that_break_each_class() {
    let net = Sketch::of(&[("a", 1)], &[("t", "a b -> c"), ("u", "a -> c d*2")]);
    let (_, output) = Folder::new().with_net("net.pnml", &net).json(&["info", "net.pnml"]);
    let nodes = |class: &str| {
        let breaches = output["nets"][0]["breaches"][class].as_array().unwrap();
        breaches.iter().map(|breach| breach["nodes"].clone()).collect::<Vec<_>>()
    };
    assert_eq!(nodes("ordinary"), [json!(["u"])]);
    assert_eq!(nodes("free-choice"), [json!(["u"]), json!(["a"])]);
    assert_eq!(nodes("conservative"), [json!(["t", "u"])]);
    assert_eq!(nodes("workflow"), [json!(["b"]), json!(["d"])]);
}

#[test]
fn completions_and_the_manual_know_every_command() {
    let folder = Folder::new();
    for command in
        [&["completions", "bash"][..], &["completions", "zsh"], &["completions", "fish"], &["manual"]]
    {
        let run = folder.run(command);
        let text = run.stdout.to_lowercase();
        assert!(
            run.status == 0
                && ["check", "simulate", "convert", "traces"].iter().all(|word| text.contains(word)),
            "{text}"
        );
    }
}
