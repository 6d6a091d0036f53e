//! Replays the fuzzer's inputs: the seeds, which must stay well formed, and each one that has found a fault.

#[path = "../fuzz/targets/mod.rs"]
mod targets;

use std::fs;
use std::path::Path;

#[test]
fn every_parser_accepts_its_seeds_and_survives_its_findings() {
    let fuzz = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fuzz");
    let script = fs::read_to_string(fuzz.join("run")).unwrap();
    for (name, accepts) in targets::TARGETS {
        assert!(script.contains(&format!("\n{name} ")), "`run` lacks {name}");
        for file in fs::read_dir(fuzz.join("inputs").join(name)).unwrap().flatten() {
            let (path, is_seed) = (file.path(), file.file_name().to_string_lossy().starts_with("seed"));
            println!("{}", path.display());
            assert!(accepts(&fs::read(&path).unwrap()) || !is_seed, "{} is refused", path.display());
        }
    }
}
