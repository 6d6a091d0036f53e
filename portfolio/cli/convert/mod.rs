//! `petrace convert`. Writes a net in another format.

use super::console::Console;
use crate::InputError;

#[derive(clap::Args)]
pub(super) struct Arguments {}

pub(super) fn run(_console: &mut Console, _arguments: &Arguments) -> Result<(), InputError> {
    Ok(())
}
