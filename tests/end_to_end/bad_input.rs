//! Bad input exits 2 with its position and the next step, and loses nothing else.

use std::fs;

use crate::support::{Folder, column};

#[test]
fn a_mistake_in_a_net_is_shown_where_it_is() {
    let good = fs::read_to_string(Folder::new().path("mutex.pnml")).unwrap();
    let mistakes = [
        (r#"target="waiting2""#, r#"target="nowhere""#),
        (r#"<place id="waiting2"/>"#, r#"<place id="waiting1" />"#),
        ("<text>1</text>", "<text>99999999999999999999</text>"),
        ("</page>", "</pgae>"),
    ];
    for (right, wrong) in mistakes {
        let text = good.replacen(right, wrong, 1);
        let (index, line) = text.lines().enumerate().find(|(_, line)| line.contains(wrong)).unwrap();
        let folder = Folder::new().with("bad.pnml", &text);
        let (status, output) = folder.json(&["states", "bad.pnml"]);
        let error = &output["error"];
        assert_eq!(
            (status, error["file"].as_str(), error["line"].as_u64()),
            (2, Some("bad.pnml"), Some(index as u64 + 1))
        );
        let stderr = folder.run(&["states", "bad.pnml"]).stderr;
        assert!(stderr.contains(&format!("bad.pnml:{}:{}", index + 1, error["column"])), "{stderr}");
        assert!(stderr.contains(wrong) && line.contains(wrong) && stderr.contains("help"), "{stderr}");
    }
}

#[test]
fn an_unknown_name_in_a_formula_is_an_error() {
    let (status, output) = Folder::new().json(&["check", "mutex.pnml", "-q", "AG critcal1 <= 1"]);
    assert_eq!((status, output["error"]["column"].as_u64()), (2, Some(4)));
}

#[test]
fn one_unreadable_net_does_not_stop_the_others() {
    let folder = Folder::new().with("torn.pnml", "<pnml><net id='n'");
    let (status, output) =
        folder.json(&["check", "missing.pnml", "torn.pnml", "two-locks.pnml", "-q", "AG !deadlock"]);
    assert_eq!((status, column(&output, "verdict")), (2, vec!["false"]));
    assert_eq!(output["errors"].as_array().unwrap().len(), 2);
}

#[test]
fn bad_options_are_refused() {
    let options = [
        ["--engine", "oracle"],
        ["--time", "soon"],
        ["--memory", "4"],
        ["--jobs", "0"],
        ["-D", "N=3"],
        ["-q", " "],
        ["--profile", "none"],
    ];
    for option in options {
        let run = Folder::new().run(&["check", "mutex.pnml", option[0], option[1]]);
        assert_eq!((run.status, run.stdout.as_str()), (2, ""), "{option:?}");
        assert!(run.stderr.contains(option[1]), "{}", run.stderr);
    }
}

#[test]
fn properties_without_a_net_are_refused() {
    let run = Folder::new().run(&["check", "mutex.props"]);
    assert!(run.status == 2 && run.stderr.contains("PNML"), "{}", run.stderr);
}
