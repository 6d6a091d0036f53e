//! The language server.

use std::process::ExitCode;

#[derive(clap::Args)]
pub(crate) struct Arguments {}

pub(crate) fn serve(_arguments: &Arguments) -> ExitCode {
    ExitCode::FAILURE
}
