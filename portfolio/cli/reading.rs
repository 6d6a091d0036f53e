//! The options of every command that reads a net.

use itertools::Itertools;
use petrace_formats::{Extension, Reader};
use serde::{Deserialize, Serialize};

use crate::InputError;

#[derive(Clone, Default, clap::Args, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct ReadOptions {
    /// Read the plain net, without these; repeatable
    #[arg(long, value_name = "WHAT", value_delimiter = ',')]
    ignore: Vec<Ignorable>,
    /// Set a parameter of the model; `net=ID` chooses among several nets in a file
    #[arg(short = 'D', value_name = "NAME=VALUE", value_parser = parse_parameter)]
    parameters: Vec<(String, String)>,
}

#[derive(Clone, Copy, clap::ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Ignorable {
    Time,
    Priorities,
    Data,
}

impl ReadOptions {
    pub fn reader(&self) -> Result<Reader, InputError> {
        if let Some((name, _)) = self.parameters.iter().unique().duplicates_by(|(name, _)| name).next() {
            return Err(InputError::usage(format!("-D gives {name:?} two values"), "keep one of the two"));
        }
        let extension = |word: &Ignorable| match word {
            Ignorable::Time => Extension::Time,
            Ignorable::Priorities => Extension::Priorities,
            Ignorable::Data => Extension::Data,
        };
        let ignore = self.ignore.iter().map(extension).collect();
        Ok(Reader { ignore, parameters: self.parameters.clone(), ..Reader::default() })
    }
}

fn parse_parameter(setting: &str) -> Result<(String, String), String> {
    match setting.split_once('=').map(|(name, value)| (name.trim(), value.trim())) {
        Some((name, value)) if !name.is_empty() && !value.is_empty() => Ok((name.into(), value.into())),
        _ => Err("write a name and a value, such as N=3".into()),
    }
}
