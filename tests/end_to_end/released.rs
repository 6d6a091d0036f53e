//! What users may have stored. The files in `released/` never change, and every later release must open them.
//! Those of profiles, certificates and campaigns are tested with their commands.

use crate::support::{Folder, column};

fn file(name: &str) -> String {
    format!("{}/tests/end_to_end/released/{name}", env!("CARGO_MANIFEST_DIR"))
}

#[test]
fn properties_of_version_1_keep_their_meaning() {
    let (_, output) = Folder::new().json(&["check", &file("net-1.net"), &file("properties-1.props")]);
    assert_eq!(column(&output, "verdict"), ["true", "true", "true", "4", "true", "false"]);
}

#[test]
fn traces_of_version_1_replay() {
    for (trace, idle) in [("trace-1.json", "1"), ("check-1.json", "2")] {
        let (_, output) = Folder::new().json(&["simulate", &file("net-1.net"), "--trace", &file(trace)]);
        assert_eq!(output["trace"]["marking"]["idle"], idle);
        assert!(output["trace"]["steps"].as_array().unwrap().len() >= 2);
    }
}
