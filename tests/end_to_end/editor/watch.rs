//! `petrace watch`, with files saved in the ways that editors save them.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::Child;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use itertools::Itertools;
use petrace_kit::{families, to_pnml};
use serde_json::Value;

use super::session::text;
use super::{LOCKS, crossed_locks};
use crate::support::{Folder, list};

struct Watching {
    process: Child,
    lines: Receiver<String>,
}

impl Watching {
    fn new(folder: &Folder, arguments: &[&str]) -> Self {
        let mut process = folder.command(&["watch"]).args(arguments).spawn().unwrap();
        let output = BufReader::new(process.stdout.take().unwrap());
        let (sender, lines) = mpsc::channel();
        std::thread::spawn(move || {
            output.lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        Self { process, lines }
    }

    /// The lines up to the first with these words.
    fn until(&self, words: &str) -> Vec<String> {
        let next = || self.lines.recv_timeout(Duration::from_secs(90)).expect("more output");
        std::iter::repeat_with(next).take_while_inclusive(|line| !line.contains(words)).collect()
    }

    /// The events up to the first of this kind.
    fn events(&self, last: &str) -> Vec<Value> {
        let lines = self.until(&format!(r#""event":"{last}""#));
        let events = lines.iter().map(|line| serde_json::from_str::<Value>(line).unwrap());
        events.inspect(|event| assert_eq!(event["version"], 1)).collect()
    }

    fn failures(&self) -> Value {
        self.events("finished").last().unwrap()["failures"].clone()
    }
}

impl Drop for Watching {
    fn drop(&mut self) {
        _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

fn save_by_renaming(folder: &Folder, name: &str, contents: &str) {
    fs::write(folder.path("saving"), contents).unwrap();
    fs::rename(folder.path("saving"), folder.path(name)).unwrap();
}

#[test]
fn each_save_tells_what_changed() {
    let folder = Folder::new().with("n.net", LOCKS);
    let watching = Watching::new(&folder, &["n.net", "--json"]);
    let first = watching.events("finished");
    assert!(
        first[0]["event"] == "started"
            && first[1..first.len() - 1].iter().all(|event| event["change"] == "new")
    );

    save_by_renaming(&folder, "n.net", &crossed_locks());
    let second = watching.events("finished");
    let deadlock = second.iter().find(|event| event["result"]["name"] == "no_deadlock").unwrap();
    assert_eq!(
        [&deadlock["change"], &deadlock["previous"], &deadlock["result"]["verdict"]],
        ["changed", "true", "false"]
    );
    assert!(deadlock["check"] == 2 && !list(&deadlock["result"]["nodes"]).is_empty());
    assert!(second.iter().any(|event| event["change"] == "same"));

    save_by_renaming(&folder, "n.net", &format!("# Only a comment.\n{}", crossed_locks()));
    assert_eq!(watching.events("unchanged").len(), 1);

    save_by_renaming(&folder, "n.props", "idle: AG busy1 = 0");
    assert_eq!(watching.failures(), 2);
    fs::remove_file(folder.path("n.props")).unwrap();
    assert_eq!(watching.events("removed").last().unwrap()["name"], "idle");
}

#[test]
fn watching_outlasts_a_deleted_or_half_written_file_and_its_folder() {
    let (fine, stuck) = (to_pnml(&families::mutex(2)), to_pnml(&families::philosophers(2)));
    let folder = Folder::new();
    let (inner, net) = (folder.path("inner"), folder.path("inner/n.pnml"));
    fs::create_dir(&inner).and_then(|()| fs::write(&net, &fine)).unwrap();
    let watching = Watching::new(&folder, &["inner/n.pnml", "--json"]);
    assert_eq!(watching.failures(), 0);

    fs::write(&net, &stuck[..stuck.len() / 2]).unwrap();
    assert!(watching.events("errors")[0]["errors"][0]["line"].is_number());
    fs::write(&net, &stuck).unwrap();
    assert_eq!(watching.failures(), 1);

    fs::remove_dir_all(&inner).unwrap();
    assert!(text(&watching.events("errors").last().unwrap()["errors"][0]["message"]).contains("cannot read"));
    fs::create_dir(&inner).and_then(|()| fs::write(&net, &fine)).unwrap();
    assert_eq!(watching.failures(), 0);
    fs::write(&net, &stuck).unwrap();
    assert_eq!(watching.failures(), 1);
}

#[test]
fn prose_shows_only_the_changes_even_through_a_link() {
    let folder = Folder::new();
    let elsewhere = Folder::new().with("real.net", crossed_locks());
    std::os::unix::fs::symlink(elsewhere.path("real.net"), folder.path("n.net")).unwrap();
    let watching = Watching::new(&folder, &["n.net", "-q", "exclusion: AG busy1 + busy2 <= 1"]);
    assert!(watching.until("1 failing").concat().contains("exclusion"));

    save_by_renaming(&elsewhere, "real.net", LOCKS);
    let second = watching.until("0 failing");
    assert!(second.iter().any(|line| line.contains("fixed: no deadlock")), "{second:?}");
    assert!(!second.concat().contains("exclusion"));
}

#[test]
fn a_file_that_is_missing_at_the_start_is_bad_usage() {
    let run = Folder::new().run(&["watch", "typo.net"]);
    assert!(run.status == 2 && run.stderr.contains("no file \"typo.net\""), "{}", run.stderr);
}
