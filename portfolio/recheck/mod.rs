//! Checking a net again and again as it is edited: what the language server and `petrace watch` share.

mod racer;
mod revision;
mod saves;
mod suspects;

use petrace_config::built_in;

pub(crate) use racer::{News, Racer, Report};
pub(crate) use revision::{Meaning, Revision};
pub(crate) use saves::Saves;
pub(crate) use suspects::Suspects;

use crate::{Input, Request};

/// The terms of a check in the background. [`Revision::request`] fills in what is checked.
pub(crate) fn background_request() -> Request {
    let profile = Input::text("editor", built_in("editor").unwrap_or_default());
    let mut request = Request::check(Input::text("", ""), Vec::new()).health().profile(profile);
    request.also_embedded = true;
    // A finding waits for the search for its shortest trace, and here a prompt one is worth more.
    request.detail.work /= 10;
    request
}
