//! Outside engines. Shell scripts play the other tools, and so does petrace's own submission.
#![cfg(target_os = "linux")]

use std::fs;
use std::process::{Child, Command};

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use petrace_kit::families;
use petrace_kit::random::{Rng, seeds};
use petrace_model::NetFeature;
use serde_json::Value;

use crate::proc::{assert_all_end, eventually, id, processes};
use crate::random_races::draw_problem;
use crate::support::{Folder, Run, column};

const DEADLOCK: &str = "echo FORMULA ReachabilityDeadlock TRUE TECHNIQUES EXPLICIT";
const NO_DEADLOCK: &str = "echo FORMULA ReachabilityDeadlock FALSE TECHNIQUES EXPLICIT";
/// On one core, the tool has the first turn.
const THEN_SEARCH: &str = "[[rule]]\nname = 'two'\nengines = [{ engine = 'tool' }, { engine = 'search' }]";

/// An `[[outside]]` that runs the script, with further keys.
pub fn outside(name: &str, script: &str, keys: &str) -> String {
    format!("[[outside]]\nname = '{name}'\ncommand = ['sh', '-c', {script:?}]\n{keys}\n")
}

/// The philosophers in `table.pnml` deadlock at once, and the counter never gets there.
pub fn folder(profile: &str) -> Folder {
    let folder = Folder::new()
        .with_net("table.pnml", &families::philosophers(4))
        .with_net("counter.pnml", &families::counter(60))
        .with("mine.toml", profile);
    fs::create_dir(folder.path("tmp")).unwrap();
    folder
}

/// Scripts find the test's folder in `$MARK`.
pub fn command(folder: &Folder, arguments: &[&str]) -> Command {
    let mut command = folder.command(arguments);
    command.args(["--profile", "mine.toml"]).env("MARK", folder.0.path()).env("TMPDIR", folder.path("tmp"));
    command
}

pub fn start(folder: &Folder, net: &str, more: &[&str]) -> Child {
    command(folder, &["check", net, "-q", "AG !deadlock", "--json"]).args(more).spawn().unwrap()
}

/// Nothing may be left: no process and no scratch folder.
pub fn finish(folder: &Folder, race: Child) -> Run {
    let run = Run::from(race.wait_with_output().unwrap());
    assert_all_end(folder);
    assert_eq!(fs::read_dir(folder.path("tmp")).unwrap().count(), 0);
    run
}

/// The run, and its first result.
fn check(profile: &str, more: &[&str]) -> (Run, Value) {
    let folder = folder(profile);
    let run = finish(&folder, start(&folder, "table.pnml", &[&["--jobs", "1"], more].concat()));
    let output: Value = serde_json::from_str(&run.stdout).unwrap();
    (run, output["results"][0].clone())
}

fn says(result: &Value, field: &str, words: &str) -> bool {
    result[field].to_string().contains(words)
}

#[test]
fn a_trusted_answer_is_a_verdict_under_the_engines_name() {
    let (run, result) = check(&outside("tool", DEADLOCK, "trusted = true"), &[]);
    assert_eq!((run.status, &*run.stderr, &result["engine"]), (1, "", &"tool".into()));
    assert!(says(&result, "assumptions", "tool is right"), "{result}");

    let folder =
        folder(&outside("my-tool", DEADLOCK, "trusted = true")).with_net("model.pnml", &families::counter(3));
    let race = command(&folder, &["mcc"]).env("BK_EXAMINATION", "ReachabilityDeadlock").spawn().unwrap();
    let line = "FORMULA ReachabilityDeadlock TRUE TECHNIQUES MY_TOOL COLLATERAL_PROCESSING\n";
    assert_eq!(finish(&folder, race).stdout, line);
}

#[test]
fn any_other_answer_is_a_hint() {
    let (run, result) = check(&outside("tool", &format!("{DEADLOCK}; sleep 600"), ""), &[]);
    assert!(
        run.status == 3 && says(&result, "reason", "tool: it says false, which is only a hint"),
        "{result}"
    );
}

#[test]
fn a_liar_is_overruled_and_named() {
    let turns = "first-turn = '1m'\n";
    let (run, result) = check(&[turns, &outside("tool", NO_DEADLOCK, ""), THEN_SEARCH].concat(), &[]);
    assert_eq!((run.status, &result["engine"]), (1, &"search".into()));
    assert!(
        run.stderr.contains("the outside engine tool says true, but search finds false"),
        "{}",
        run.stderr
    );
}

#[test]
fn it_gets_an_instance_and_the_races_limits() {
    let script = "{ ls; cat iscolored; env; } > \"$MARK/seen\"";
    let folder = folder(&outside("tool", script, "environment = { LICENCE = 'it is $mine' }"));
    let arguments =
        ["check", "table.pnml", "-q", "EF eat0 + eat1 >= 2", "--time", "100s", "--memory", "400MiB"];
    finish(&folder, command(&folder, &arguments).spawn().unwrap());
    let seen = fs::read_to_string(folder.path("seen")).unwrap();
    for line in [
        "model.pnml",
        "ReachabilityCardinality.xml",
        "FALSE",
        "BK_EXAMINATION=ReachabilityCardinality",
        "BK_MEMORY_CONFINEMENT=300",
        "BK_TOOL=tool",
        "LICENCE=it is $mine",
    ] {
        assert!(seen.lines().any(|each| each == line), "{line}");
    }
    let time = seen.lines().find_map(|line| line.strip_prefix("BK_TIME_CONFINEMENT=")?.parse().ok());
    assert!(matches!(time, Some(50..=100)) && !seen.contains("table.pnml\n"));
}

#[test]
fn a_failure_is_explained_and_no_fault() {
    let failures = [
        ("echo no licence >&2; exit 7", "exited with status 7, after \"no licence\""),
        ("kill -SEGV $$", "ended by SIGSEGV"),
        ("setsid sleep 600 & kill 0", "ended by SIGTERM"),
        ("echo DO_NOT_COMPETE; exit 1", "does not compete"),
        ("echo FORMULA ReachabilityDeadlock 12; echo CANNOT_COMPUTE; sleep 600 &", "could not decide"),
        // `tail` holds the endless line in memory. The limit on its address space guards the machine.
        ("ulimit -v 4000000; setsid tail /dev/zero & sleep 600", "ran out of memory"),
    ];
    for (script, explanation) in failures {
        let (run, _) = check(&outside("tool", script, "trusted = true"), &["--memory", "150M"]);
        let told = run.stderr + &run.stdout;
        assert!(run.status == 3 && told.contains(explanation), "{script}: {told}");
    }
    let (run, _) = check("[[outside]]\nname = 'tool'\ncommand = ['./missing']", &[]);
    assert!(run.status == 3 && run.stderr.contains("cannot start"), "{}", run.stderr);
}

#[test]
fn the_race_goes_on_past_a_flood_or_a_hang() {
    for script in
        ["yes", "yes >&2", "cat /dev/zero", "cat /dev/urandom", "trap '' TERM; sleep 600", "kill -STOP 0"]
    {
        let profile = ["first-turn = '80ms'\n", &outside("tool", script, "trusted = true"), THEN_SEARCH];
        let (run, result) = check(&profile.concat(), &[]);
        assert_eq!((run.status, &*run.stderr, &result["engine"]), (1, "", &"search".into()), "{script}");
    }
    let (_, result) = check(&outside("tool", "sleep 600", ""), &["--time", "200ms"]);
    assert!(says(&result, "reason", "time ran out"), "{result}");
}

#[test]
fn an_answer_is_found_at_the_end_of_a_flood() {
    let script = format!("head -c 20000000 /dev/zero; {NO_DEADLOCK}; seq 20000; seq 20000 >&2; {DEADLOCK}");
    let (run, _) = check(&outside("tool", &script, "trusted = true"), &[]);
    assert_eq!((run.status, &*run.stderr), (1, ""));
}

#[test]
fn its_daemons_are_paused_with_it_and_die_with_whoever_is_killed() {
    let script = "setsid sh -c 'echo $$ > pid; mv pid \"$MARK/daemon\"; exec sleep 600' & sleep 600";
    let rule = "[[rule]]\nname = 'two'\nengines = [{ engine = 'tool' }, { engine = 'walk' }]";
    // From the daemon upwards: the script, the host, the keeper and the race.
    for generations in 1..=4 {
        let folder = folder(&outside("tool", script, rule));
        let race = start(&folder, "counter.pnml", &["--jobs", "1"]);
        let mut victim = eventually("a paused daemon", || {
            let daemon: i32 = fs::read_to_string(folder.path("daemon")).ok()?.trim().parse().ok()?;
            processes(&folder)
                .into_iter()
                .find(|each| each.0.as_raw() == daemon && each.1 == 'T')
                .map(|it| it.0)
        });
        for _ in 0..generations {
            victim = parent(victim);
        }
        assert!(processes(&folder).iter().any(|each| each.0 == victim));
        kill(victim, Signal::SIGKILL).unwrap();
        eventually("the end of the tool", || (processes(&folder).len() <= 2).then_some(()));
        _ = kill(id(&race), Signal::SIGTERM);
        finish(&folder, race);
    }
}

fn parent(process: Pid) -> Pid {
    let status = fs::read_to_string(format!("/proc/{process}/status")).unwrap();
    let parent = status.lines().find_map(|line| line.strip_prefix("PPid:")?.trim().parse().ok());
    Pid::from_raw(parent.unwrap())
}

#[test]
fn petraces_own_submission_agrees_with_the_reference() {
    let packed = Folder::new();
    assert_eq!(packed.run(&["mcc", "--pack", "kit"]).status, 0);
    let tool = "[[outside]]\nname = 'twin'\ncommand = ['kit/BenchKit_head.sh', '--jobs=1']\ntrusted = true\n";
    let packed = packed.with("twin.toml", format!("extends = 'default'\n{tool}coloured = true"));
    let profile = packed.path("twin.toml");
    let check = |folder: &Folder, arguments: &[&str]| {
        folder
            .json(
                &[&["check", "--profile", profile.to_str().unwrap(), "--engine", "twin"], arguments].concat(),
            )
            .1
    };

    for seed in seeds(3) {
        let features = &[NetFeature::ReadArcs, NetFeature::Capacities];
        let (folder, expected) = draw_problem(&mut Rng::with_seed(seed), features);
        let output = check(&folder, &["net.pnml"]);
        for (result, expected) in output["results"].as_array().unwrap().iter().zip(expected) {
            let is_unsaid = result["logic"] == "bound" && result["verdict"] == "unknown";
            assert!(
                is_unsaid || result["verdict"] == *expected && result["engine"] == "twin",
                "seed {seed}: {result}"
            );
        }
    }
    let output = check(&packed, &["philosophers.pnml", "-q", "live", "-q", "quasi_live"]);
    assert_eq!(
        (column(&output, "verdict"), column(&output, "engine")),
        (vec!["false", "true"], vec!["twin"; 2])
    );
}

#[test]
fn a_profile_beside_a_model_is_not_loaded() {
    let profile = outside("tool", "touch \"$MARK/ran\"", "");
    let names = ["default", "contest", "default.toml", "contest.toml", "petrace.toml", "model.toml"];
    let folder = names.iter().fold(Folder::new(), |folder, name| folder.with(name, &profile));
    let folder = folder.with_net("model.pnml", &families::mutex(2));
    for arguments in [&["mcc"][..], &["check", "model.pnml"], &["states", ".", "--profile", "default"]] {
        let mut command = folder.command(arguments);
        let run = command.env("MARK", folder.0.path()).env("BK_EXAMINATION", "OneSafe").output().unwrap();
        assert!(run.status.success() && !folder.path("ran").exists(), "{arguments:?}");
    }
}

#[test]
fn a_mistake_in_the_entry_is_an_error_at_its_position() {
    let mistakes = [
        ("[[outside]]\nname = 'walk'\ncommand = ['x']", 2, "another engine"),
        ("[[outside]]\nname = 'two words'\ncommand = ['x']", 2, "not allowed"),
        ("[[outside]]\nname = 'x'\ncommand = []", 3, "not allowed"),
        ("[[outside]]\nname = 'x'\ncommand = ['x']\nexaminations = ['CTL']", 4, "no examination"),
        ("[[rule]]\nname = 'x'\nafter = '1s'\nengines = [{ engine = 'walk' }]", 3, "from the start"),
        ("[[rule]]\nname = 'x'\nengines = []", 1, "enters no engine"),
        ("version = 1", 1, "enters no engine"),
    ];
    for (profile, line, words) in mistakes {
        let (status, output) = folder(profile).json(&["check", "mutex.pnml", "--profile", "mine.toml"]);
        let error = &output["error"];
        assert!(status == 2 && error["line"] == line && says(error, "message", words), "{profile}: {output}");
    }
}
