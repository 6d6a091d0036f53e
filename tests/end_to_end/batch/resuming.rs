//! The results file under kills, torn lines, rivals and a full disk.

use std::process::Command;

use nix::sys::signal::{Signal, kill};
use petrace_kit::families;

use super::{RESULTS, assert_drains_counted, batch, drain, drains, quick_batch, records, text};
use crate::proc::{assert_all_end, eventually, id, processes};
use crate::support::{Folder, PETRACE, Run};

const COUNT_ALL: &str = "nets --exam StateSpace";

#[test]
fn a_campaign_killed_three_times_has_each_record_once() {
    let folder = drains(100);
    for lines in [10, 40, 70] {
        let mut campaign =
            folder.command(&quick_batch(COUNT_ALL)).env("MARK", folder.0.path()).spawn().unwrap();
        eventually("more records", || (text(&folder, RESULTS).lines().count() >= lines).then_some(()));
        campaign.kill().unwrap();
        assert_eq!(campaign.wait().unwrap().code(), None, "it ended before it was killed");
    }
    let before = text(&folder, RESULTS);
    assert_eq!(folder.run(&quick_batch(COUNT_ALL)).status, 0);
    assert_drains_counted(&folder, 100);
    assert!(text(&folder, RESULTS).starts_with(&before[..before.rfind('\n').unwrap()]));
    assert_all_end(&folder);
}

#[test]
fn only_the_run_of_a_torn_line_is_done_again() {
    let mut folder = drains(2);
    folder.run(&quick_batch(COUNT_ALL));
    let whole = text(&folder, RESULTS);
    let (second, end) = (whole.find('\n').unwrap() + 1, whole.len());
    let cuts = [(1, 2), (30, 2), (second - 1, 1), (second + 12, 1), (end - 2, 1), (end - 1, 0)];
    let torn = cuts.map(|(cut, runs)| (whole[..cut].to_owned(), runs));
    let zeroed = (format!("{}\0\0\0", &whole[..second + 50]), 1);
    let edited = (format!("\u{feff}{}\r\n\r\n", &whole[..second - 1]), 1);
    for (contents, runs) in torn.into_iter().chain([zeroed]) {
        folder = folder.with(RESULTS, &contents);
        let run = folder.run(&quick_batch(COUNT_ALL));
        assert_eq!(
            (run.status, run.stdout.matches("4 of 4 in").count()),
            (0, runs),
            "{contents}{}",
            run.stderr
        );
        assert_drains_counted(&folder, 2);
    }
    let run = folder.with(RESULTS, edited.0).run(&quick_batch(COUNT_ALL));
    assert_eq!((run.status, run.stdout.matches("4 of 4 in").count()), (0, edited.1));
}

#[test]
fn any_other_file_is_refused_untouched() {
    let mut folder = drains(1);
    folder.run(&quick_batch(COUNT_ALL));
    let line = text(&folder, RESULTS);
    let later = line.replace(r#""version":1"#, r#""version":2"#);
    let others = [
        ("my notes".to_owned(), "not a campaign"),
        (r#"{"version":1,"results":[]}"#.to_owned(), "not a campaign"),
        (r#"{"name":"cut sho"#.to_owned(), "not a campaign"),
        (later.clone(), "version 2"),
        (format!("{line}{}", &later[..40]), "results.jsonl:2"),
        (format!("{line}{}\n{line}", &line[..40]), "damaged"),
        (format!("{line}{line}"), "has a record already"),
    ];
    for (contents, complaint) in others {
        folder = folder.with(RESULTS, &contents);
        let run = folder.run(&quick_batch(COUNT_ALL));
        assert!(run.status == 2 && run.stderr.contains(complaint), "{contents}: {}", run.stderr);
        assert_eq!(text(&folder, RESULTS), contents);
    }
    folder = folder.with(RESULTS, &line).with("other.jsonl", &line);
    for export in ["--csv ./results.jsonl", "--report other.jsonl"] {
        assert_eq!(folder.run(&batch(export)).status, 2);
    }
    assert_eq!([text(&folder, RESULTS), text(&folder, "other.jsonl")], [line.as_str(); 2]);
}

#[test]
fn a_campaign_keeps_its_settings() {
    let profile = "version = 1\nextends = 'contest'\n";
    let folder = drains(1).with("own.toml", profile).with("moved.toml", profile);
    folder.run(&quick_batch("nets --exam OneSafe --time 7 --memory 1G --profile own.toml"));
    assert_eq!(folder.run(&quick_batch("nets --exam StateSpace --profile moved.toml")).status, 0);
    let both = records(&folder);
    assert_eq!([&both[1]["settings"]["time"], &both[1]["settings"]["memory"]], [7.0, 1e9]);

    let folder = folder.with("moved.toml", format!("{profile}longest-turn = '1s'"));
    for (words, complaint) in [
        ("nets --exam Liveness --profile own.toml --time 8", "has time 7.0, and this call has 8.0"),
        ("nets --exam Liveness --profile own.toml -D N=1", "parameters"),
        ("nets --exam Liveness --profile moved.toml", "profile_sha256"),
        ("nets --exam Liveness", "profile"),
    ] {
        let run = folder.run(&quick_batch(words));
        assert!(run.status == 2 && run.stderr.contains(complaint), "{}", run.stderr);
    }
    assert_eq!(records(&folder), both);
}

#[test]
fn two_instances_cannot_share_a_name() {
    let folder = drains(1).with("Drain-PT-0.net", drain(5));
    let refuses = |words| folder.run(&quick_batch(words)).stderr.contains("two instances are named");
    assert!(refuses("nets Drain-PT-0.net --exam StateSpace"));
    assert!(!refuses("nets ./nets/Drain-PT-0.net --exam StateSpace"));
    assert!(refuses("Drain-PT-0.net --exam StateSpace"));
    std::fs::rename(folder.path("nets"), folder.path("moved")).unwrap();
    assert!(!refuses("moved --exam StateSpace"));
    assert_drains_counted(&folder, 1);
}

#[test]
fn a_file_has_one_writer_and_an_interrupted_run_has_no_record() {
    let folder = Folder::new().with_net("counter.pnml", &families::counter(60));
    let endless = quick_batch("counter.pnml --exam StateSpace");
    let first = folder.command(&endless).env("MARK", folder.0.path()).spawn().unwrap();
    eventually("a worker", || (processes(&folder).len() >= 3).then_some(()));
    let second = folder.run(&endless);
    assert!(second.status == 2 && second.stderr.contains("another campaign"), "{}", second.stderr);

    kill(id(&first), Signal::SIGINT).unwrap();
    let first = Run::from(first.wait_with_output().unwrap());
    assert!(first.status == 130 && first.stdout.contains("1 still to do"), "{}", first.stdout);
    assert_eq!(text(&folder, RESULTS), "");
    assert_all_end(&folder);
}

#[test]
fn a_full_disk_leaves_whole_records() {
    let folder = drains(4);
    let mut cramped = Command::new("sh");
    cramped
        .args(["-c", r#"trap '' XFSZ; ulimit -f 3; exec "$0" "$@""#, PETRACE])
        .args(quick_batch(COUNT_ALL));
    let run = Run::from(cramped.current_dir(folder.0.path()).output().unwrap());
    assert!(run.status == 2 && run.stderr.contains("cannot write"), "{}", run.stderr);
    assert!((1..4).contains(&records(&folder).len()));
    assert_eq!(folder.run(&quick_batch(COUNT_ALL)).status, 0);
    assert_drains_counted(&folder, 4);
}
