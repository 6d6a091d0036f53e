//! SARIF and JUnit: what each says, and that names stay text.

use itertools::Itertools;
use quick_xml::events::Event;
use serde_json::Value;

use crate::support::Folder;

const HOSTILE: &str = "<script>\"];]]>{0}\u{9b}2J";

fn hostile_folder() -> Folder {
    let folder = Folder::new();
    let net = std::fs::read_to_string(folder.path("two-locks.pnml")).unwrap();
    folder.with("my net.pnml", net.replace("ann_has_scanner", &quick_xml::escape::escape(HOSTILE)))
}

#[test]
fn sarif_puts_each_finding_on_its_line() {
    let folder = hostile_folder().with("mine.props", "\nstays: AG bob_idle = 1\nleaves: EF bob_idle = 0");
    let run =
        folder.run(&["check", "my net.pnml", "mine.props", "missing.pnml", "--health", "--format", "sarif"]);
    let log: Value = serde_json::from_str(&run.stdout).unwrap();
    let results = log["runs"][0]["results"].as_array().unwrap();
    let levels = results
        .iter()
        .map(|result| format!("{} {}", result["ruleId"], result["level"]).replace('"', ""))
        .collect_vec();
    assert_eq!(levels, ["stays error", "no_deadlock error", "live note", "reversible note", "bounds note"]);
    assert_eq!((run.status, &log["runs"][0]["invocations"][0]["executionSuccessful"]), (2, &false.into()));

    let spot = |result: &Value| {
        let spot = &result["locations"][0]["physicalLocation"];
        (
            spot["artifactLocation"]["uri"].as_str().unwrap().to_owned(),
            spot["region"]["startLine"].as_u64().unwrap() as usize,
        )
    };
    assert_eq!(spot(&results[0]), ("mine.props".to_owned(), 2));
    let (file, line) = spot(&results[1]);
    let net = std::fs::read_to_string(folder.path("my net.pnml")).unwrap();
    assert!(file == "my%20net.pnml" && net.lines().nth(line - 1).unwrap().contains("ann_takes_printer"));
    assert_eq!(results[1]["codeFlows"][0]["threadFlows"][0]["locations"].as_array().unwrap().len(), 2);
    assert!(
        results[1]["message"]["text"].as_str().unwrap().contains("<script>\"\\];\\]\\]>{{0}}")
            && !run.stdout.contains('\u{9b}')
    );
}

#[test]
fn junit_has_a_case_for_each_outcome() {
    let run = hostile_folder().run(&["check", "my net.pnml", "missing.pnml", "--format", "junit"]);
    let mut reader = quick_xml::Reader::from_str(&run.stdout);
    let mut elements = Vec::new();
    loop {
        match reader.read_event().unwrap() {
            Event::Start(start) => {
                assert!(start.attributes().all(|attribute| attribute.is_ok()));
                elements.push(start.name().as_ref().to_owned());
            }
            Event::Eof => break,
            _ => {}
        }
    }
    let count = |name: &str| elements.iter().filter(|element| *element == name).count();
    assert_eq!(
        ["testsuite", "testcase", "failure", "error", "script"].map(count),
        [2, 7, 1, 1, 0],
        "{}",
        run.stdout
    );
    assert!(run.stdout.contains("&lt;script&gt;") && !run.stdout.contains('\u{9b}'));
}

#[test]
fn an_allowed_finding_fails_in_no_format() {
    let folder = Folder::new().with("two-locks.props", "allow deadlock ann_has_scanner");
    for (format, failure) in
        [("text", "FAIL"), ("json", "\"failure\""), ("sarif", "\"error\""), ("junit", "<failure")]
    {
        let run = folder.run(&["check", "two-locks.pnml", "--format", format]);
        assert!(
            run.status == 0 && run.stdout.contains("(allowed)") && !run.stdout.contains(failure),
            "{}",
            run.stdout
        );
    }
}
