//! A scratch folder to run petrace in.

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use petrace_kit::{Sketch, to_pnml};
use serde_json::Value;
use tempfile::TempDir;

pub const PETRACE: &str = env!("CARGO_BIN_EXE_petrace");

pub struct Folder(pub TempDir);

pub struct Run {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Folder {
    /// It starts with a copy of the examples.
    pub fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        for example in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/examples")).unwrap().flatten() {
            fs::copy(example.path(), folder.0.path().join(example.file_name())).unwrap();
        }
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn with(self, name: &str, contents: impl AsRef<[u8]>) -> Self {
        fs::write(self.path(name), contents).unwrap();
        self
    }

    pub fn with_net(self, name: &str, net: &Sketch) -> Self {
        self.with(name, to_pnml(net))
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(PETRACE);
        command.args(arguments).current_dir(self.0.path()).env("PETRACE_STRICT", "1");
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Run {
        self.command(arguments).output().unwrap().into()
    }

    /// The exit status, and the object that `--json` prints.
    pub fn json(&self, arguments: &[&str]) -> (i32, Value) {
        let run = self.run(&[arguments, &["--json"]].concat());
        let object: Value =
            serde_json::from_str(&run.stdout).unwrap_or_else(|_| panic!("{}{}", run.stdout, run.stderr));
        crate::schema::check(&object).unwrap_or_else(|breach| panic!("{breach}"));
        assert_ne!(run.status, 4, "{}", run.stderr);
        (run.status, object)
    }
}

impl From<std::process::Output> for Run {
    fn from(output: std::process::Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            status: output.status.code().unwrap_or(-1),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }
}

/// One field of each result of `check --json`.
pub fn column<'a>(object: &'a Value, field: &str) -> Vec<&'a str> {
    object["results"]
        .as_array()
        .unwrap()
        .iter()
        .map(|result| result[field].as_str().unwrap_or("null"))
        .collect()
}

pub fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap_or_else(|| panic!("{value} is no list"))
}
