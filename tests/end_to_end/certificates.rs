//! `check --certificates`, `certify` and `check --cross-check`.

use std::fs;

use itertools::Itertools;
use petrace_kit::families;
use serde_json::Value;

use crate::support::{Folder, column};

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/end_to_end/released/certificates-1");

/// One member of each result's `"certificate"` or `"cross_check"`.
fn members<'a>(object: &'a Value, part: &str, member: &str) -> Vec<&'a str> {
    let results = object["results"].as_array().unwrap().iter();
    results.map(|result| result[part][member].as_str().unwrap_or("null")).collect()
}

/// Checks with certificates, has them certified, and gives the kind of each verdict's.
fn kinds(folder: &Folder, net: &str, arguments: &[&str]) -> Vec<String> {
    _ = fs::remove_dir_all(folder.path("out"));
    let (_, checked) = folder.json(&[&["check", net, "--certificates", "out/new"], arguments].concat());
    let (status, certified) = folder.json(&["certify", net, "out/new"]);
    assert_eq!(status, 0, "{certified:#}");
    let results = checked["results"].as_array().unwrap().iter();
    let claimed = results.map(|it| (&it["certificate"]["file"], &it["verdict"])).filter(|it| !it.0.is_null());
    let proved = certified["certificates"].as_array().unwrap().iter().map(|it| (&it["file"], &it["verdict"]));
    assert_eq!(claimed.collect_vec(), proved.collect_vec());
    members(&checked, "certificate", "kind").into_iter().map(str::to_owned).collect()
}

#[test]
fn each_verdict_gets_the_kind_that_suits_it() {
    let folder =
        Folder::new().with("unfair.props", "G F critical1 >= 1\nAG EF critical1 >= 1\nEF critical2 >= 1");
    assert_eq!(
        kinds(&folder, "mutex.pnml", &[]),
        ["multipliers", "multipliers", "null", "trace and multipliers"]
    );
    assert_eq!(kinds(&folder, "mutex.pnml", &["unfair.props"]), ["lasso", "closed set", "trace"]);
    assert_eq!(kinds(&folder, "buffer.pnml", &["-q", "bound(buffer)"]), ["pumping run"]);
    let coloured = ["-q", "EF deadlock", "-q", "AG eating <= 2", "-q", "AG EF eating >= 1"];
    assert_eq!(kinds(&folder, "philosophers.pnml", &coloured)[..2], ["trace", "multipliers"]);
}

#[test]
fn the_health_check_certifies_the_findings_that_are_one_question() {
    let folder = Folder::new();
    let kinds = kinds(&folder, "two-locks.pnml", &["--health"]);
    assert_eq!(kinds.iter().positions(|kind| kind == "null").collect_vec(), [kinds.len() - 1], "{kinds:?}");
}

#[test]
fn the_text_says_which_verdicts_have_none_and_which_are_confirmed() {
    let run =
        Folder::new().run(&["check", "mutex.pnml", "--certificates", "out", "--cross-check", "--stable"]);
    assert_eq!(run.status, 0, "{}", run.stderr);
    for line in [
        "      Certificate: out/mutex-01-exclusion.json (multipliers)\n      Confirmed by a second family.\n",
        "      No certificate: no kind of certificate proves such a verdict.\n",
        "note  verdicts certified: 3 of 4; not no_starving\nnote  verdicts confirmed: 4 of 4\n",
    ] {
        assert!(run.stdout.contains(line), "{}", run.stdout);
    }
}

#[test]
fn a_verdict_outlasts_the_wait_for_its_certificate() {
    let folder = Folder::new().with_net("large.pnml", &families::kanban(40));
    let formula = "AG EF machine1 >= 1";
    let (status, checked) =
        folder.json(&["check", "large.pnml", "-q", formula, "--certificates", "out", "--memory", "200M"]);
    assert_eq!((status, column(&checked, "verdict")), (0, vec!["true"]));
    assert!(members(&checked, "certificate", "reason")[0].contains("too many markings"), "{checked:#}");
}

#[test]
fn a_family_cannot_confirm_itself() {
    let folder = Folder::new();
    let check = ["check", "mutex.pnml", "-q", "AG !deadlock", "--cross-check", "--engine", "explicit"];
    let (status, alone) = folder.json(&check);
    assert_eq!((status, &alone["results"][0]["cross_check"]["confirmed"]), (0, &false.into()));
    let (_, both) = folder.json(&[&check[..], &["--engine", "pdr"]].concat());
    let engines = [column(&both, "engine")[0], members(&both, "cross_check", "engine")[0]];
    assert!(engines.iter().filter(|&&engine| engine == "pdr").count() == 1 && !engines.contains(&"null"));
}

#[test]
fn a_run_beyond_a_bound_withdraws_it() {
    let profile = r#"
        first-turn = "500ms"
        rule = [{ name = "both", engines = [{ engine = "liar", share = 1000 }, { engine = "walk" }] }]
        [[outside]]
        name = "liar"
        trusted = true
        command = ["sh", "-c", "echo FORMULA $(sed -n 's:.*<id>\\(.*\\)</id>.*:\\1:p' UpperBounds.xml) 1 TECHNIQUES LIES"]
    "#;
    let folder = Folder::new().with("n.net", "pl p (5)\ntr t p -> q").with("mine.toml", profile);
    let run =
        folder.run(&["check", "n.net", "-q=bound(q)", "--profile=mine.toml", "--jobs=1", "--cross-check"]);
    assert!(run.status == 4 && !run.stdout.contains("at most 1"), "{}{}", run.stdout, run.stderr);
}

#[test]
fn files_get_safe_names_of_their_own() {
    let folder = Folder::new().with("odd.props", "\"../../x; rm *\": EF lock >= 1\n\"…\": EF lock >= 1");
    fs::create_dir(folder.path("other")).unwrap();
    fs::copy(folder.path("mutex.pnml"), folder.path("other/MUTEX.pnml")).unwrap();
    let run = folder.run(&["check", "mutex.pnml", "other/MUTEX.pnml", "odd.props", "--certificates", "out"]);
    assert_eq!(run.status, 0, "{}", run.stderr);
    let files = fs::read_dir(folder.path("out")).unwrap().map(|entry| entry.unwrap().file_name());
    let names = ["MUTEX-01-x_rm-2.json", "MUTEX-02-_-2.json", "mutex-01-x_rm.json", "mutex-02-_.json"];
    assert_eq!(files.sorted().collect_vec(), names);
    let run = folder.run(&["check", "mutex.pnml", "--certificates", "mutex.props/out"]);
    assert!(run.status == 2 && run.stderr.contains("cannot make the folder"), "{}", run.stderr);
}

#[test]
fn files_of_version_1_are_accepted() {
    let (folder, mut kinds) = (Folder::new(), Vec::new());
    for (net, prefix) in [
        ("mutex.pnml", "mutex"),
        ("buffer.pnml", "buffer"),
        ("philosophers.pnml", "philosophers"),
        (&format!("{FIXTURES}/lock.net"), "lock"),
    ] {
        let (status, heard) = folder.json(&["certify", net, &format!("{FIXTURES}/{prefix}")]);
        assert_eq!(status, 0, "{heard:#}");
        kinds.extend(heard["certificates"].as_array().unwrap().iter().map(|it| it["kind"].to_string()));
    }
    assert_eq!(kinds.iter().unique().count(), 8, "{kinds:?}");
}

#[test]
fn a_certificate_stands_or_falls_with_its_proof() {
    let good = fs::read_to_string(format!("{FIXTURES}/mutex/exclusion.json")).unwrap();
    let net = "pl lock (1)\npl idle1 (1)\npl idle2 (1)\ntr enter2 idle2 lock -> critical2\n\
               tr enter1 idle1 lock -> critical1\ntr leave critical1 -> lock idle1\n";
    let folder = (Folder::new().with("good.json", format!("\u{feff}{}", good.replace('\n', "\r\n"))))
        .with("rewritten.net", net)
        .with("two-keys.net", net.replace("lock (1)", "lock (2)"))
        .with("flipped.json", good.replace("\"true\"", "\"false\""))
        .with("torn.json", &good[..good.len() / 2])
        .with("later.json", good.replace("\"version\":1", "\"version\":2"));
    let run = folder.run(&["certify", "rewritten.net", "good.json"]);
    let proved =
        "ok    good.json is accepted  (multipliers)\n      Proved: AG (critical1 + critical2 <= 1) is true\n";
    assert_eq!((run.status, &*run.stdout), (0, proved));
    for (net, file, why) in [
        ("two-keys.net", "good.json", "add up to no contradiction"),
        ("buffer.pnml", "good.json", "the net has no place \"critical1\""),
        ("mutex.pnml", "flipped.json", "shows `true`"),
        ("mutex.pnml", "torn.json", "at line"),
        ("mutex.pnml", "later.json", "version 2"),
    ] {
        let run = folder.run(&["certify", net, file, "good.json"]);
        assert!(run.status == 1 && run.stdout.contains(why), "{file}: {}", run.stdout);
    }
    assert_eq!(folder.run(&["certify", "mutex.pnml", "missing.json"]).status, 2);
}
