//! Sorting the files of `check` and `info` into nets and properties.

use std::path::{Path, PathBuf};

use petrace_formats::is_helena_property_file;

use super::arguments::{Files, RaceOptions};
use super::console::Console;
use super::ends::declarations;
use crate::{Input, InputError, Request};

/// A request for each net that can be opened. The others are reported, and do not stop these.
pub(super) fn requests(
    console: &mut Console,
    files: &Files,
    options: &RaceOptions,
) -> Result<Vec<Request>, InputError> {
    let (mut nets, mut properties) = (Vec::new(), Vec::new());
    let mut all_opened = true;
    for path in &files.paths {
        match Input::open(path) {
            Ok(input) if input.is_net() => nets.push((path, input)),
            Ok(input) => properties.push((Some(path), input)),
            Err(error) => {
                console.refuse(&error);
                all_opened = false;
            }
        }
    }
    if let Some((_, first)) = properties.first().filter(|_| nets.is_empty() && all_opened) {
        // Most likely it was meant as the net, and the reader can say what is wrong with it.
        nets.push((&files.paths[0], first.clone()));
    }
    properties.extend(files.formulas.iter().map(|formula| (None, Input::text("-q", formula))));
    // `*.lna` names nets and properties alike. Those are not meant for every net.
    let belongs_to = |file: &Path, net: &Path| {
        is_helena_property_file(&file.to_string_lossy()) && siblings(net).iter().any(|each| each == file)
    };
    let is_for = |file: Option<&PathBuf>, net: &Path| {
        file.is_none_or(|file| {
            belongs_to(file, net) || !nets.iter().any(|(other, _)| belongs_to(file, other))
        })
    };

    let mut requests = Vec::new();
    for (path, net) in &nets {
        let given = properties.iter().filter(|(file, _)| is_for(*file, path)).map(|(_, input)| input.clone());
        let properties: Vec<Input> = given.collect();
        match if properties.is_empty() { sibling_properties(path) } else { Ok(properties.clone()) } {
            Ok(own) => {
                let mut request =
                    Request::check(net.clone(), own.into_iter().chain(declarations(&files.finals)).collect());
                // A proper end means nothing to any other question.
                request.health = files.health || !files.finals.is_empty();
                request.also_embedded = properties.is_empty();
                requests.push(options.apply(request)?);
            }
            Err(error) => console.refuse(&error),
        }
    }
    Ok(requests)
}

/// Where the net's own properties would lie: `model.props`, for `model.pnml` or `model.pnml.gz`. Beside
/// `model.lna` there may be `model.prop.lna` too, which comes first.
pub(super) fn siblings(net: &Path) -> Vec<PathBuf> {
    let has_extension = |path: &Path, wanted: &str| path.extension().is_some_and(|last| last == wanted);
    let unpacked = if has_extension(net, "gz") { net.with_extension("") } else { net.to_owned() };
    let extensions = has_extension(&unpacked, "lna").then_some("prop.lna").into_iter().chain(["props"]);
    let siblings = extensions.map(|extension| unpacked.with_extension(extension));
    siblings.filter(|sibling| net != Path::new("-") && sibling != net).collect()
}

pub(crate) fn sibling_properties(net: &Path) -> Result<Vec<Input>, InputError> {
    siblings(net).into_iter().filter(|sibling| sibling.exists()).map(Input::open).collect()
}
