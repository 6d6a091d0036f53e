//! Finding a campaign's instances, and the runs on them.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{fs, io};

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::ALL;
use super::record::{Record, Run};
use crate::cli::console::Console;
use crate::cli::mcc;
use crate::narrator::words::listed;
use crate::{Input, InputError};

const MODEL: &str = "model.pnml";
// In a folder, files are picked by extension: to tell them by content, every archive would be unpacked.
const ARCHIVES: [&str; 2] = ["tgz", "tar"];
const NETS: [&str; 8] = ["pnml", "net", "lola", "pnpro", "tapn", "lna", "rnw", "refnet"];
/// What often lies beside instances, and needs no warning.
const NO_INSTANCES: [&str; 8] = ["props", "jsonl", "slurm", "out", "html", "csv", "md", "txt"];

pub(super) struct Instance {
    /// As the user named it.
    path: PathBuf,
    /// Absolute, and without links.
    location: PathBuf,
}

/// By name, in the order found.
pub(super) type Instances = IndexMap<String, Instance>;

/// A run, and where its instance is.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Assignment {
    pub run: Run,
    pub path: String,
    pub location: OsString,
}

#[derive(Default)]
struct Search {
    found: Instances,
    /// Links may lead to a folder twice, or in a circle.
    folders: FxHashSet<PathBuf>,
    passed_over: Vec<PathBuf>,
}

pub(super) fn find(console: &Console, paths: &[PathBuf]) -> Result<Instances, InputError> {
    let mut search = Search::default();
    for path in paths {
        search.visit(path)?;
    }
    if !search.passed_over.is_empty() {
        let files = listed(search.passed_over.iter().map(|path| path.display()));
        console.warn("warning", &format!("passed over {files}: to run a file of any name, give its path"));
    }
    if search.found.is_empty() {
        let help = format!("name folders with a {MODEL}, archives of those, nets, or folders of all these");
        return Err(InputError::usage("found no instance", help));
    }
    Ok(search.found)
}

impl Search {
    fn visit(&mut self, path: &Path) -> Result<(), InputError> {
        let unreadable = |error: io::Error| {
            InputError::usage(
                format!("cannot read {path:?}: {error}"),
                "check the path, and that you may read it",
            )
        };
        let location = path.canonicalize().map_err(unreadable)?;
        if path.ends_with(MODEL) {
            self.visit(path.parent().filter(|&folder| folder != "").unwrap_or(Path::new(".")))?;
        } else if !path.is_dir() || path.join(MODEL).exists() {
            self.add(Instance { path: path.to_owned(), location })?;
        } else if self.folders.insert(location) {
            let entries = fs::read_dir(path).and_then(|entries| entries.map_ok(|each| each.path()).collect());
            let entries: Vec<_> = entries.map_err(unreadable)?;
            for entry in entries.into_iter().sorted().filter(|entry| !is_beside_the_point(entry)) {
                if entry.is_dir() || looks_like_an_instance(&entry) {
                    self.visit(&entry)?;
                } else {
                    self.passed_over.push(entry);
                }
            }
        }
        Ok(())
    }

    fn add(&mut self, instance: Instance) -> Result<(), InputError> {
        let name = instance.name();
        match self.found.get(&name) {
            Some(first) if first.location != instance.location => {
                Err(same_name(&name, &first.path, &instance))
            }
            Some(_) => Ok(()),
            None => {
                self.found.insert(name, instance);
                Ok(())
            }
        }
    }
}

fn without_gzip(path: &Path) -> PathBuf {
    if path.extension().is_some_and(|last| last == "gz") { path.with_extension("") } else { path.to_owned() }
}

fn has_extension(path: &Path, among: &[&str]) -> bool {
    without_gzip(path).extension().is_some_and(|own| among.iter().any(|each| own.eq_ignore_ascii_case(each)))
}

fn is_beside_the_point(entry: &Path) -> bool {
    let is_hidden = entry.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    let has_properties = petrace_formats::is_helena_property_file(&entry.to_string_lossy());
    is_hidden || has_properties || (has_extension(entry, &NO_INSTANCES) && !entry.join(MODEL).exists())
}

fn looks_like_an_instance(file: &Path) -> bool {
    has_extension(file, &ARCHIVES)
        || has_extension(file, &NETS)
        || (has_extension(file, &["xml"]) && Input::open(file).is_ok_and(|input| input.is_net()))
}

impl Instance {
    fn name(&self) -> String {
        let name = if self.location.is_dir() {
            self.path.file_name().or(self.location.file_name()).map(ToOwned::to_owned)
        } else {
            without_gzip(&self.path).file_stem().map(ToOwned::to_owned)
        };
        name.unwrap_or_default().to_string_lossy().into_owned()
    }

    /// An archive is taken to have every file, as the contest's do.
    fn can_take(&self, examination: &str) -> bool {
        mcc::formula_file(examination).is_none_or(|(file, _)| {
            self.location.join(file).exists()
                || (self.location.is_file() && has_extension(&self.path, &ARCHIVES))
        })
    }
}

/// The named examinations on each instance; and for `all`, those that it has the formulas for.
pub(super) fn assign(instances: &Instances, examinations: &[String]) -> Vec<Assignment> {
    let is_named = |word: &str| examinations.iter().any(|each| each.eq_ignore_ascii_case(word));
    let pairs = instances.iter().cartesian_product(mcc::examinations().collect_vec());
    pairs
        .filter(|((_, instance), examination)| {
            is_named(examination) || (is_named(ALL) && instance.can_take(examination))
        })
        .map(|((name, instance), examination)| Assignment {
            run: Run { instance: name.clone(), examination: examination.to_owned() },
            path: instance.path.display().to_string(),
            location: instance.location.clone().into(),
        })
        .collect()
}

/// Refuses an instance whose name the file has for another one. One that is gone is taken to have moved.
pub(super) fn check_names(instances: &Instances, records: &[Record]) -> Result<(), InputError> {
    for (name, path) in records.iter().map(|record| (&record.run.instance, Path::new(&record.path))).unique()
    {
        if let Some(instance) = instances.get(name)
            && path.canonicalize().is_ok_and(|recorded| recorded != instance.location)
        {
            return Err(same_name(name, path, instance));
        }
    }
    Ok(())
}

fn same_name(name: &str, first: &Path, second: &Instance) -> InputError {
    InputError::usage(
        format!("two instances are named {name:?}: {first:?} and {:?}", second.path),
        "rename one, leave it out, or give each a campaign of its own",
    )
}

/// The contest names an instance `FAMILY-PT-SIZE` or `FAMILY-COL-SIZE`. Any other is a family by itself.
pub(super) fn family(instance: &str) -> &str {
    let split = instance.split_once("-PT-").or_else(|| instance.split_once("-COL-"));
    split.map_or(instance, |(family, _)| family)
}
