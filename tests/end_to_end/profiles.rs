//! Users' profiles, and the plans that they give.

use itertools::Itertools;
use petrace_kit::Sketch;

use crate::support::{Folder, column};

const PROFILE: &str = r#"version = 1
extends = "default"

[[rule]]
name = "small"
questions = ["deadlock", "bound"]
when = { places = { at-most = 7 }, class = "ordinary" }
engines = [
  { engine = "search", share = 3, options = { order = "breadth-first", stubborn = false } },
  { engine = "coverability" },
  { engine = "saturation" },
]
"#;

/// The first rule chosen, and the engines entered.
fn plan(folder: &Folder, arguments: &[&str]) -> (String, String) {
    let (_, output) =
        folder.json(&[&["info", "--profile", "mine.toml", "-q", "AG !deadlock"], arguments].concat());
    let plan = &output["nets"][0]["plan"];
    let engines =
        plan["engines"].as_array().unwrap().iter().map(|entry| entry["engine"].as_str().unwrap()).join(" ");
    (plan["rules"][0]["rule"].as_str().unwrap().to_owned(), engines)
}

#[test]
fn the_first_rule_that_applies_chooses() {
    let folder = Folder::new().with("mine.toml", PROFILE);
    assert_eq!(
        plan(&folder, &["mutex.pnml", "--engine", "search", "--engine", "symbolic"]),
        ("small".into(), "search saturation".into())
    );
    assert_ne!(plan(&folder, &["two-locks.pnml"]).0, "small");
}

#[test]
fn a_selected_engine_races_even_if_the_rule_lacks_it_and_unfolding_stays_on() {
    let folder = Folder::new().with("mine.toml", PROFILE);
    assert_eq!(plan(&folder, &["mutex.pnml", "--engine", "walk"]).1, "walk");
    assert_eq!(plan(&folder, &["philosophers.pnml", "--engine", "symbolic"]).1, "unfold");
}

#[test]
fn an_engine_is_never_handed_a_net_that_it_is_unsound_for() {
    let net = Sketch::of(&[], &[("fill", "full?-3 -> full")]);
    let folder = Folder::new().with_net("net.pnml", &net);
    let (status, output) =
        folder.json(&["check", "net.pnml", "--engine", "finite-prefix", "-q", "bound(full)"]);
    assert_eq!((status, column(&output, "verdict")), (3, vec!["unknown"]));
    assert!(column(&output, "reason")[0].starts_with("no engine in this race takes"));
    assert_eq!(column(&folder.json(&["check", "net.pnml", "-q", "bound(full)"]).1, "verdict"), ["3"]);
}

#[test]
fn a_profile_saved_on_windows_reads_alike() {
    let folder = Folder::new().with("mine.toml", format!("\u{feff}{}", PROFILE.replace('\n', "\r\n")));
    assert_eq!(plan(&folder, &["mutex.pnml"]).0, "small");
}

#[test]
fn a_mistake_is_an_error_at_its_position() {
    let mistakes = [
        ("version = 1", "version = 2"),
        ("\"default\"", "\"usual\""),
        ("name =", "title ="),
        ("\"bound\"", "\"bonds\""),
        ("at-most", "below"),
        ("\"saturation\"", "\"oracle\""),
        ("share = 3", "share = -3"),
        ("stubborn =", "stuborn ="),
        ("\"breadth-first\"", "\"widest\""),
        ("= false", "= 0"),
    ];
    for (right, wrong) in mistakes {
        let line = PROFILE.lines().position(|line| line.contains(right)).unwrap() as u64 + 1;
        let folder = Folder::new().with("mine.toml", PROFILE.replace(right, wrong));
        let (status, output) = folder.json(&["check", "mutex.pnml", "--profile", "mine.toml"]);
        assert_eq!((status, output["error"]["line"].as_u64()), (2, Some(line)), "{wrong}: {output}");
    }
}

#[test]
fn declared_safety_is_trusted_by_the_contest_profile_only() {
    let units = r#"<toolspecific tool="nupn" version="1.1"><size places="2" transitions="2" arcs="3"/>
        <structure units="1" root="u" safe="true"><unit id="u"><places>a b</places><subunits/></unit></structure>
        </toolspecific></page>"#;
    let liar = petrace_kit::to_pnml(&Sketch::of(&[("a", 1)], &[("double", "a -> b*2"), ("drop", "b ->")]))
        .replace("</page>", units);
    let folder = Folder::new().with("net.pnml", liar);
    let one_safe = |profile| {
        folder.json(&["check", "net.pnml", "-q", "one_safe", "--engine", "rewrite", "--profile", profile]).1
    };
    assert_eq!(column(&one_safe("default"), "verdict"), ["unknown"]);
    assert_eq!(column(&one_safe("contest"), "verdict"), ["true"]);
    assert!(one_safe("contest")["results"][0]["assumptions"][0].as_str().unwrap().contains("declares"));
}

#[test]
fn a_favourite_goes_first_in_the_rules_that_are_extended() {
    let folder = Folder::new().with("mine.toml", "extends = 'editor'\nfavourite = 'state-equation'");
    let (_, engines) = plan(&folder, &["mutex.pnml"]);
    assert!(engines.starts_with("state-equation walk "), "{engines}");
}

#[test]
fn a_profile_of_version_1_still_reads() {
    let folder = Folder::new().with("mine.toml", include_str!("released/profile-1.toml"));
    // Between its own rule's two engines and its outside one come the contest profile's reinforcements.
    let engines = "search pdr bmc symmetric-search finite-prefix reduce mine";
    assert_eq!(plan(&folder, &["mutex.pnml"]), ("small".into(), engines.into()));
}
