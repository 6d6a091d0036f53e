//! The options of every command that reads a net.

use petrace_formats::{Extension, Reader};

use crate::InputError;

#[derive(clap::Args)]
pub(super) struct ReadOptions {
    /// Read the plain net, without these; repeatable
    #[arg(long, value_name = "WHAT", value_delimiter = ',')]
    ignore: Vec<Ignorable>,
    /// Set a parameter of the model
    #[arg(short = 'D', value_name = "NAME=VALUE")]
    parameters: Vec<String>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Ignorable {
    Time,
    Priorities,
    Data,
}

impl ReadOptions {
    pub fn reader(&self) -> Result<Reader, InputError> {
        if let Some(parameter) = self.parameters.first() {
            let message = format!("cannot set {parameter:?}: a PNML net has no parameters");
            return Err(InputError::usage(message, "leave out -D, and change the value in the net"));
        }
        let extension = |word: &Ignorable| match word {
            Ignorable::Time => Extension::Time,
            Ignorable::Priorities => Extension::Priorities,
            Ignorable::Data => Extension::Data,
        };
        Ok(Reader { ignore: self.ignore.iter().map(extension).collect(), ..Reader::default() })
    }
}
