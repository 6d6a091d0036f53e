//! The folder beside the results file through which a campaign and its jobs talk.
//!
//! ```text
//! results.jsonl.slurm/
//!     petrace, job.sh      what the jobs run: a copy, so that a rebuild cannot change the campaign
//!     petrace-Xq3k9TbA2m/  an array, under its job name
//!         orders.json      its terms and its runs
//!         7.log, 7.json    the output and the record of its job 7
//! ```
//!
//! Orders and records are renamed into place, so each is whole or absent. Only the campaign writes the
//! results file.

use std::collections::BTreeMap;
use std::fs::{self, File, Permissions};
use std::io::{self, Read};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::InputError;
use crate::cli::batch::instances::Assignment;
use crate::cli::batch::ledger::cannot_write;
use crate::cli::batch::record::Record;
use crate::cli::batch::settings::Terms;
use crate::system::System;

const VERSION: u32 = 1;
const ORDERS: &str = "orders.json";
const NAME_PREFIX: &str = "petrace-";
const RANDOM_LETTERS: usize = 10;

pub(in crate::cli::batch) struct Spool(PathBuf);

pub(in crate::cli::batch) struct Array {
    pub name: String,
    pub folder: PathBuf,
    pub terms: Terms,
    /// The runs that its jobs still owe, by index.
    pub open: BTreeMap<usize, Assignment>,
}

#[derive(Serialize, Deserialize)]
struct Orders {
    version: u32,
    terms: Terms,
    runs: Vec<Assignment>,
}

impl Spool {
    pub fn beside(results: &Path) -> Result<Self, InputError> {
        let results = results.canonicalize().map_err(|error| cannot_write(results, &error))?;
        Ok(Self(results.with_added_extension("slurm")))
    }

    pub fn program(&self) -> PathBuf {
        self.0.join("petrace")
    }

    pub fn script(&self) -> PathBuf {
        self.0.join("job.sh")
    }

    /// Those that an earlier call left.
    pub fn arrays(&self) -> Result<Vec<Array>, InputError> {
        let submitted = self.folders().into_iter().filter(|folder| folder.join(ORDERS).exists());
        submitted.map(|folder| Array::read(&folder)).collect()
    }

    fn folders(&self) -> Vec<PathBuf> {
        let entries = fs::read_dir(&self.0).into_iter().flatten().flatten();
        let is_ours =
            |name: &str| name.strip_prefix(NAME_PREFIX).is_some_and(|rest| rest.len() == RANDOM_LETTERS);
        entries
            .filter(|entry| entry.file_name().to_str().is_some_and(is_ours))
            .map(|entry| entry.path())
            .collect()
    }

    pub fn in_use(&self) -> InputError {
        let help = format!("add --slurm to pick them up; or cancel them, and delete {:?}", self.0);
        InputError::usage("this campaign has jobs on a Slurm cluster", help)
    }

    /// Puts the program and the script in place, unless jobs from an earlier call still use theirs.
    pub fn prepare(&self) -> Result<(), InputError> {
        let prepare = || {
            fs::create_dir_all(&self.0)?;
            if !self.script().exists() {
                put(&self.program(), File::open(System::current().running_image())?, 0o755)?;
                put(&self.script(), &include_bytes!("job.sh")[..], 0o755)?;
            }
            Ok(())
        };
        prepare().map_err(|error| cannot_write(&self.0, &error))
    }

    pub fn add(&self, terms: &Terms, runs: Vec<Assignment>) -> Result<Array, InputError> {
        let orders = Orders { version: VERSION, terms: terms.clone(), runs };
        let write = || {
            let mut builder = tempfile::Builder::new();
            let folder = builder.prefix(NAME_PREFIX).rand_bytes(RANDOM_LETTERS).tempdir_in(&self.0)?;
            put(&folder.path().join(ORDERS), &serde_json::to_vec(&orders)?[..], 0o644)?;
            Ok(folder.keep())
        };
        let folder = write().map_err(|error| cannot_write(&self.0, &error))?;
        Ok(Array::new(folder, orders))
    }

    /// Removes what petrace has put there, once no job is left. What stays behind does no harm.
    pub fn clear(&self) {
        self.folders().iter().for_each(|folder| _ = fs::remove_dir_all(folder));
        for file in [self.script(), self.program()] {
            _ = fs::remove_file(draft_of(&file));
            _ = fs::remove_file(file);
        }
        _ = fs::remove_dir(&self.0);
    }
}

impl Array {
    fn new(folder: PathBuf, orders: Orders) -> Self {
        let name = folder.file_name().unwrap_or_default().to_string_lossy().into_owned();
        Self { name, folder, terms: orders.terms, open: orders.runs.into_iter().enumerate().collect() }
    }

    pub fn read(folder: &Path) -> Result<Self, InputError> {
        let file = folder.join(ORDERS);
        let orders = fs::read(&file).and_then(|bytes| match serde_json::from_slice(&bytes)? {
            orders @ Orders { version: VERSION, .. } => Ok(orders),
            _ => Err(io::Error::other("it is of another version")),
        });
        let help = "go on with the release that submitted these jobs; or cancel them, and delete the folder";
        let orders =
            orders.map_err(|error| InputError::usage(format!("cannot read {file:?}: {error}"), help))?;
        Ok(Self::new(folder.to_owned(), orders))
    }

    pub fn deliver(&self, index: usize, record: &Record) -> Result<(), InputError> {
        let file = self.folder.join(format!("{index}.json"));
        let write = || put(&file, &serde_json::to_vec(record)?[..], 0o644);
        write().map_err(|error| cannot_write(&file, &error))
    }

    /// The records that have come for open runs. The folder is listed, since a network file system may
    /// remember for a while that a name was not there.
    pub fn delivered(&self) -> Vec<(usize, Record)> {
        let read = |entry: fs::DirEntry| {
            let index = entry.file_name().to_str()?.strip_suffix(".json")?.parse().ok()?;
            let run = &self.open.get(&index)?.run;
            let record: Record = serde_json::from_slice(&fs::read(entry.path()).ok()?).ok()?;
            (record.run == *run).then_some((index, record))
        };
        fs::read_dir(&self.folder).into_iter().flatten().flatten().filter_map(read).collect()
    }

    /// What a job wrote first, which is its error if it had one. `None` if it never got as far as its log.
    pub fn log(&self, index: usize) -> Option<String> {
        let log = fs::read(self.folder.join(format!("{index}.log"))).ok()?;
        Some(String::from_utf8_lossy(&log).lines().next().unwrap_or_default().to_owned())
    }

    pub fn remove(&self) {
        _ = fs::remove_dir_all(&self.folder);
    }
}

fn draft_of(file: &Path) -> PathBuf {
    file.with_added_extension("part")
}

/// The file survives the crash of its node once this returns.
fn put(file: &Path, mut contents: impl Read, mode: u32) -> io::Result<()> {
    let mut draft = File::create(draft_of(file))?;
    io::copy(&mut contents, &mut draft)?;
    draft.set_permissions(Permissions::from_mode(mode))?;
    draft.sync_all()?;
    // A program cannot be run while it is open for writing.
    drop(draft);
    fs::rename(draft_of(file), file)
}
