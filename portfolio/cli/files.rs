//! Sorting the files of `check` and `info` into nets and properties.

use std::path::{Path, PathBuf};

use super::arguments::{Files, RaceOptions};
use super::console::Console;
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
            Ok(input) => properties.push(input),
            Err(error) => {
                console.refuse(&error);
                all_opened = false;
            }
        }
    }
    if let Some(first) = properties.first().filter(|_| nets.is_empty() && all_opened) {
        // Most likely it was meant as the net, and the reader can say what is wrong with it.
        nets.push((&files.paths[0], first.clone()));
    }
    properties.extend(files.formulas.iter().map(|formula| Input::text("-q", formula)));

    let finals = files.finals.iter().map(|condition| Input::text("--final", format!("final {condition}")));

    let mut requests = Vec::new();
    for (path, net) in nets {
        match if properties.is_empty() { sibling_properties(path) } else { Ok(properties.clone()) } {
            Ok(own) => {
                let mut request = Request::check(net, own.into_iter().chain(finals.clone()).collect());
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

/// Where the net's own properties would lie: `model.props`, for `model.pnml` or `model.pnml.gz`.
pub(super) fn sibling(net: &Path) -> Option<PathBuf> {
    let unpacked = if net.extension().is_some_and(|last| last == "gz") {
        net.with_extension("")
    } else {
        net.to_owned()
    };
    Some(unpacked.with_extension("props")).filter(|sibling| net != Path::new("-") && sibling != net)
}

pub(crate) fn sibling_properties(net: &Path) -> Result<Vec<Input>, InputError> {
    sibling(net).filter(|sibling| sibling.exists()).into_iter().map(Input::open).collect()
}
