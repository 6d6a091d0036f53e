//! The results file: a line of JSON for each run, only ever appended to.
//!
//! A run is done once its line is whole. A kill can only tear the last line, which the next call cuts off.
//! Nothing else is ever removed, and a file with anything but records in it is refused untouched.

use std::fs::{self, File, TryLockError};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use petrace_formats::Source;
use rustc_hash::FxHashSet;
use serde::Deserialize;

use super::record::{Record, Run, VERSION};
use crate::InputError;

/// How every line that this release writes begins.
const OPENING: &[u8] = br#"{"version":1,"instance":"#;
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
/// A campaign that was just killed holds its lock until the system has cleared it away.
const LOCK_PATIENCE: [Duration; 5] = [Duration::from_millis(100); 5];

/// The file, open for one campaign alone. The lock is the system's, so it ends with this process.
pub(super) struct Ledger {
    path: PathBuf,
    file: File,
    contents: Contents,
}

#[derive(Default)]
struct Contents {
    records: Vec<Record>,
    runs: FxHashSet<Run>,
    /// The bytes before any torn line.
    sound: u64,
    lacks_line_end: bool,
}

/// The records alone. It takes no lock, so a campaign can be looked at while it runs.
pub(super) fn read(path: &Path) -> Result<Vec<Record>, InputError> {
    let bytes = fs::read(path).map_err(|error| {
        InputError::usage(format!("cannot read {path:?}: {error}"), "name the results file of a campaign")
    })?;
    Ok(Contents::parse(path, &bytes)?.records)
}

/// Whether the file begins as a campaign's does.
pub(super) fn is_one(path: &Path) -> bool {
    let mut start = [0; OPENING.len()];
    path.is_file()
        && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && start == OPENING
}

impl Ledger {
    pub fn open(path: &Path) -> Result<Self, InputError> {
        if path.exists() && !path.is_file() {
            return Err(InputError::usage(
                format!("{path:?} is not a plain file"),
                "give --out a file's name",
            ));
        }
        let failed = |error| cannot_write(path, &error);
        let mut file = File::options().read(true).append(true).create(true).open(path).map_err(failed)?;
        lock(&file, path)?;
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes).map_err(failed)?;
        Ok(Self { path: path.to_owned(), file, contents: Contents::parse(path, &bytes)? })
    }

    /// Cuts off a torn line, and ends one that lacks only its line end. To be called before any `append`.
    pub fn mend(&mut self) -> Result<(), InputError> {
        self.file.set_len(self.contents.sound).map_err(|error| cannot_write(&self.path, &error))?;
        if std::mem::take(&mut self.contents.lacks_line_end) { self.write(b"\n") } else { Ok(()) }
    }

    pub fn records(&self) -> &[Record] {
        &self.contents.records
    }

    pub fn has(&self, run: &Run) -> bool {
        self.contents.runs.contains(run)
    }

    /// Returns once the record is on the disk.
    pub fn append(&mut self, record: Record) -> Result<(), InputError> {
        let mut line =
            serde_json::to_vec(&record).map_err(|error| cannot_write(&self.path, &error.into()))?;
        line.push(b'\n');
        self.write(&line)?;
        self.contents.runs.insert(record.run.clone());
        self.contents.records.push(record);
        Ok(())
    }

    fn write(&mut self, bytes: &[u8]) -> Result<(), InputError> {
        if let Err(error) = self.file.write_all(bytes).and_then(|()| self.file.sync_data()) {
            // If this fails too, the next call finds a torn line.
            _ = self.file.set_len(self.contents.sound);
            return Err(cannot_write(&self.path, &error));
        }
        self.contents.sound += bytes.len() as u64;
        Ok(())
    }
}

fn lock(file: &File, path: &Path) -> Result<(), InputError> {
    for pause in LOCK_PATIENCE {
        match file.try_lock() {
            Ok(()) => return Ok(()),
            Err(TryLockError::WouldBlock) => std::thread::sleep(pause),
            Err(TryLockError::Error(error)) => {
                let help = "put the results on a file system that has locks";
                return Err(InputError::usage(format!("cannot lock {path:?}: {error}"), help));
            }
        }
    }
    let help = "wait for it to end, or give this one another --out";
    Err(InputError::usage(format!("another campaign is writing {path:?}"), help))
}

pub(super) fn cannot_write(path: &Path, error: &io::Error) -> InputError {
    InputError::usage(
        format!("cannot write {path:?}: {error}"),
        "check that its folder exists, is writable and has room; the same command then goes on",
    )
}

impl Contents {
    fn parse(path: &Path, bytes: &[u8]) -> Result<Self, InputError> {
        let lines = bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(bytes);
        let mut contents = Self { sound: (bytes.len() - lines.len()) as u64, ..Self::default() };
        for line in lines.split_inclusive(|&byte| byte == b'\n') {
            let is_ended = line.ends_with(b"\n");
            if !is_ended && is_torn(line, !contents.records.is_empty()) {
                break;
            }
            if !line.trim_ascii().is_empty() {
                contents.add(line).map_err(|(message, help)| {
                    let before = String::from_utf8_lossy(&bytes[..contents.sound as usize]);
                    let at = before.trim_start_matches('\u{feff}').len();
                    let text = before + String::from_utf8_lossy(line);
                    Source::from_text(path.display().to_string(), text).error(at..at + 1, message, help)
                })?;
            }
            contents.sound += line.len() as u64;
            contents.lacks_line_end = !is_ended;
        }
        Ok(contents)
    }

    /// Fails with a message and the next step.
    fn add(&mut self, line: &[u8]) -> Result<(), (String, &'static str)> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }
        if let Ok(Versioned { version }) = serde_json::from_slice(line)
            && version > VERSION
        {
            let message = format!("this line has version {version}, and this petrace reads up to {VERSION}");
            return Err((message, "use the release of petrace that wrote it, or a later one"));
        }
        let record: Record = serde_json::from_slice(line).map_err(|error| {
            let reason = error.to_string().replace(" at line 1 column ", " at column ");
            if self.records.is_empty() {
                (format!("this is not a campaign's results file: {reason}"), "name another file")
            } else {
                (format!("this record is damaged: {reason}"), "delete the line, and its run is done again")
            }
        })?;
        if !self.runs.insert(record.run.clone()) {
            return Err((format!("{} has a record already", record.run), "delete one of the two lines"));
        }
        self.records.push(record);
        Ok(())
    }
}

/// Whether a last line is the start of a record. Unless it follows one, only its opening can tell.
fn is_torn(line: &[u8], follows_a_record: bool) -> bool {
    // After a power cut, the part of a file that was not yet written reads as zeros.
    let written = &line[..line.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)];
    let Err(error) = serde_json::from_slice::<serde_json::Value>(line) else { return false };
    let version = written.strip_prefix(br#"{"version":"#).map(<[u8]>::trim_ascii_start);
    let is_later = version.is_some_and(|rest| !matches!(rest, [] | [b'1'] | [b'1', b',', ..]));
    match written {
        [] => follows_a_record,
        _ if written.starts_with(OPENING) || OPENING.starts_with(written) => {
            error.is_eof() || written.len() < line.len()
        }
        _ => follows_a_record && error.is_eof() && !is_later,
    }
}
