//! Proper ends, for the commands that tell them from deadlocks without checking anything.

use std::path::Path;

use petrace_formats::Reader;

use super::arguments::parse_formula;
use super::files::sibling_properties;
use crate::problem::Problem;
use crate::{Input, InputError, Request};

#[derive(clap::Args)]
pub(super) struct EndOptions {
    /// A proper end, such as 'marking(done = 1)'; repeatable
    #[arg(long = "final", value_name = "CONDITION", allow_hyphen_values = true, value_parser = parse_formula)]
    finals: Vec<String>,
}

impl EndOptions {
    /// The net as the health check sees it, with the proper ends of its file, its `.props` file and these options.
    pub fn read(&self, path: &Path, net: Input, reader: Reader) -> Result<Problem, InputError> {
        let mut properties = sibling_properties(path)?;
        properties.extend(declarations(&self.finals));
        let mut request = Request::check(net, properties).health();
        request.reader = reader;
        Problem::read(&request)
    }
}

/// Each `--final`, as a file of properties would say it.
pub(super) fn declarations(finals: &[String]) -> impl Iterator<Item = Input> {
    finals.iter().map(|condition| Input::text("--final", format!("final {condition}")))
}
