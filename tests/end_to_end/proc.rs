//! The processes of a run, as Linux's /proc shows them.
#![cfg(target_os = "linux")]

use std::fs;
use std::process::Child;
use std::time::{Duration, Instant};

use nix::unistd::Pid;

use crate::support::Folder;

/// The state of each live process that has the folder in its environment or on its command line.
pub fn processes(folder: &Folder) -> Vec<(Pid, char)> {
    let mark = folder.0.path().to_str().unwrap();
    let describe = |entry: fs::DirEntry| {
        let id = Pid::from_raw(entry.file_name().to_str()?.parse().ok()?);
        let read = |file| {
            fs::read(entry.path().join(file)).map(|bytes| String::from_utf8_lossy(&bytes).into_owned()).ok()
        };
        let state = read("stat")?.rsplit(") ").next()?.chars().next()?;
        (state != 'Z' && (read("environ")?.contains(mark) || read("cmdline")?.contains(mark)))
            .then_some((id, state))
    };
    fs::read_dir("/proc").unwrap().flatten().filter_map(describe).collect()
}

pub fn id(process: &Child) -> Pid {
    Pid::from_raw(process.id().try_into().unwrap())
}

pub fn eventually<T>(what: &str, mut look: impl FnMut() -> Option<T>) -> T {
    let patience = Instant::now() + Duration::from_secs(30);
    loop {
        match look() {
            Some(found) => return found,
            None => assert!(Instant::now() < patience, "{what} never came to pass"),
        }
        std::thread::sleep(Duration::from_millis(5));
    }
}

pub fn assert_all_end(folder: &Folder) {
    eventually("the end of every process", || processes(folder).is_empty().then_some(()));
}
