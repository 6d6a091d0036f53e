//! The results file: a line of JSON for each run, only ever appended to.
//!
//! A run is done once its line is whole. A kill can only tear the last line, which the next call cuts off.
//! Nothing else is ever removed, and a file with anything but records in it is refused untouched.

use std::fs::{self, File, TryLockError};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::contents::{Contents, OPENING};
use super::record::{Record, Run};
use crate::InputError;

/// A campaign that was just killed holds its lock until the system has cleared it away.
const LOCK_PATIENCE: [Duration; 5] = [Duration::from_millis(100); 5];

/// The file, open for one campaign alone. The lock is the system's, so it ends with this process.
pub(super) struct Ledger {
    path: PathBuf,
    file: File,
    contents: Contents,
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
