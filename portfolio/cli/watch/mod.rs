//! `petrace watch`. Checks again whenever a file is saved.

use super::console::Console;
use crate::InputError;

#[derive(clap::Args)]
pub(super) struct Arguments {}

pub(super) fn run(_console: &mut Console, _arguments: &Arguments) -> Result<(), InputError> {
    Ok(())
}
