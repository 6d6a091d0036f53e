//! The contest's protocol, and the packed submission.

use std::fs;
use std::process::Command;

use itertools::Itertools;
use petrace_kit::{Sketch, families};

use crate::support::{Folder, Run};

/// The answer lines, sorted, without their techniques.
fn examine(mut command: Command, examination: &str) -> Vec<String> {
    command
        .env("BK_EXAMINATION", examination)
        .env("BK_TIME_CONFINEMENT", "60")
        .env("BK_MEMORY_CONFINEMENT", "2048");
    let run = Run::from(command.output().unwrap());
    assert_eq!(run.status, 0, "{}", run.stderr);
    run.stdout.lines().map(|line| line.split(" TECHNIQUES ").next().unwrap().to_owned()).sorted().collect()
}

fn formula_file(formula: &str) -> String {
    format!(
        r#"<property-set xmlns="http://mcc.lip6.fr/"><property><id>X-2025-00</id><description/><formula>{formula}</formula></property></property-set>"#
    )
}

#[test]
fn examinations_without_formulas() {
    let folder = Folder::new().with_net("model.pnml", &families::philosophers(5));
    let counts = ["MAX_TOKEN_IN_PLACE 1", "MAX_TOKEN_PER_MARKING 10", "STATES 243", "TRANSITIONS 945"];
    assert_eq!(
        examine(folder.command(&["mcc"]), "StateSpace"),
        counts.map(|count| format!("STATE_SPACE {count}"))
    );
    let verdicts = [
        ("ReachabilityDeadlock", "TRUE"),
        ("OneSafe", "TRUE"),
        ("QuasiLiveness", "TRUE"),
        ("StableMarking", "FALSE"),
        ("Liveness", "FALSE"),
    ];
    for (examination, verdict) in verdicts {
        assert_eq!(
            examine(folder.command(&["mcc"]), examination),
            [format!("FORMULA {examination} {verdict}")]
        );
    }
    assert_eq!(examine(folder.command(&["mcc"]), "Timed"), ["DO_NOT_COMPETE"]);
}

#[test]
fn the_examination_chooses_the_logic() {
    let next = formula_file(
        "<all-paths><next><is-fireable><transition>never</transition></is-fireable></next></all-paths>",
    );
    let dead = Sketch::of(&[], &[("never", "empty ->")]);
    let folder = Folder::new()
        .with_net("model.pnml", &dead)
        .with("CTLFireability.xml", &next)
        .with("LTLFireability.xml", &next);
    assert_eq!(examine(folder.command(&["mcc"]), "CTLFireability"), ["FORMULA X-2025-00 TRUE"]);
    assert_eq!(examine(folder.command(&["mcc"]), "LTLFireability"), ["FORMULA X-2025-00 FALSE"]);
}

#[test]
fn infinity_has_the_contests_two_spellings() {
    let bound = formula_file("<place-bound><place>buffer</place></place-bound>");
    let folder =
        Folder::new().with_net("model.pnml", &families::unbounded_buffer()).with("UpperBounds.xml", bound);
    assert_eq!(examine(folder.command(&["mcc"]), "UpperBounds"), ["FORMULA X-2025-00 inf"]);
    assert!(examine(folder.command(&["mcc"]), "StateSpace").contains(&"STATE_SPACE STATES +inf".to_owned()));
}

#[test]
fn no_answer_is_no_failure() {
    let folder = Folder::new().with_net("model.pnml", &families::counter(60));
    assert_eq!(
        examine(folder.command(&["mcc", "--engine", "walk", "--time", "200ms"]), "ReachabilityDeadlock"),
        ["CANNOT_COMPUTE"]
    );
}

#[test]
fn techniques_tell_what_won() {
    let folder = Folder::new();
    fs::copy(folder.path("philosophers.pnml"), folder.path("model.pnml")).unwrap();
    let run = Run::from(
        folder.command(&["mcc", "--engine", "symbolic"]).env("BK_EXAMINATION", "Liveness").output().unwrap(),
    );
    assert_eq!(
        run.stdout,
        "FORMULA Liveness FALSE TECHNIQUES DECISION_DIAGRAMS UNFOLDING_TO_PT COLLATERAL_PROCESSING\n"
    );
}

#[test]
fn a_packed_submission_runs_from_any_path() {
    let folder = Folder::new().with_net("model.pnml", &families::mutex(3));
    assert_eq!(folder.run(&["mcc", "--pack", "packed"]).status, 0);
    let moved = folder.path("it's $moved here");
    fs::rename(folder.path("packed"), &moved).unwrap();
    let packed = fs::read_dir(moved.join("bin"))
        .unwrap()
        .map(|entry| entry.unwrap().file_name())
        .sorted()
        .collect_vec();
    assert_eq!(packed, ["LICENSE-APACHE", "LICENSE-MIT", "contest.toml", "petrace"]);

    let mut head = Command::new(moved.join("BenchKit_head.sh"));
    head.current_dir(folder.0.path()).env_clear().env("PATH", "/usr/bin:/bin").env("PETRACE_STRICT", "1");
    assert_eq!(examine(head, "Liveness"), ["FORMULA Liveness TRUE"]);
}
