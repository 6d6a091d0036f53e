//! `petrace lsp`.

use std::io::{self, Write};
use std::process::ExitCode;
use std::time::Duration;

use super::arguments::RaceOptions;
use super::status::Status;
use crate::recheck::background_request;

const LONGER_PASS: Duration = Duration::from_secs(30);

#[derive(clap::Args)]
#[command(mut_arg("time", |time| time.help("The time for the longer pass, while you are idle [default: 30s]")))]
pub(super) struct Arguments {
    /// Clients add this by habit. There is no other transport.
    #[arg(long = "stdio", hide = true)]
    _stdio: bool,
    #[command(flatten)]
    options: RaceOptions,
}

pub(super) fn run(Arguments { options, .. }: &Arguments) -> ExitCode {
    match options.apply(background_request()).and_then(|terms| terms.planner().map(|_| terms)) {
        Ok(terms) => crate::lsp::serve(terms, options.time.unwrap_or(LONGER_PASS)),
        Err(error) => {
            _ = writeln!(io::stderr(), "{error}");
            Status::BadInput.into()
        }
    }
}
