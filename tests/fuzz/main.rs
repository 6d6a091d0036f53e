//! One program for all targets, which saves linking each. `PETRACE_FUZZ` names the one to run.

#![no_main]

mod targets;

use std::sync::LazyLock;

static TARGET: LazyLock<targets::Target> = LazyLock::new(|| {
    let name = std::env::var("PETRACE_FUZZ").expect("PETRACE_FUZZ names a target");
    *targets::TARGETS.iter().find(|target| target.0 == name).expect("a target of that name")
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    TARGET.1(bytes);
});
