//! Choosing a store, and what the user sees of a lossy one.

use petrace_kit::families;

use crate::support::{Folder, column};

fn folder(options: &str) -> Folder {
    let engines = format!("engines = [{{ engine = 'search', options = {{ {options} }} }}]");
    Folder::new()
        .with("store.toml", format!("version = 1\n[[rule]]\nname = 'store'\n{engines}\n"))
        .with("office.lna", families::SORTING_OFFICE)
}

#[test]
fn a_profile_chooses_the_store() {
    let counts = |options: &str| {
        let (status, output) = folder(options).json(&["states", "office.lna", "--profile", "store.toml"]);
        (status, output["states"].clone(), output["edges"].clone())
    };
    let packed = counts("store = 'packed'");
    assert_eq!(packed.0, 0);
    assert_eq!(counts("store = 'delta-tree', depth = 4"), packed);

    let run = folder("store = 'compaction'").run(&["states", "office.lna", "--profile", "store.toml"]);
    let hint = format!("saw {} markings, an estimated 99.99% of all at best", packed.1.as_str().unwrap());
    assert!(run.status == 3 && run.stdout.contains(&hint), "{}{}", run.stdout, run.stderr);
}

#[test]
fn a_lossy_store_gives_a_witness_or_a_hint() {
    let questions = ["-q", "AG receipts <= 2", "-q", "AG receipts <= 3", "-q", "bound(stamping)"];
    let arguments = [&["check", "office.lna", "--profile", "store.toml"], &questions[..]].concat();
    let (status, output) = folder("store = 'bit-state'").json(&arguments);
    assert_eq!((status, &column(&output, "verdict")[..3]), (1, &["false", "unknown", "unknown"][..]));
    let reasons = column(&output, "reason");
    assert!(reasons[1].contains("search: bit-state hashing, which proves nothing, saw"), "{reasons:?}");
    assert!(
        reasons[2].contains("it is at least 2") && reasons[2].contains("% of all at best"),
        "{reasons:?}"
    );
}
