//! `petrace convert`. Writes a net in another format.

mod data;
mod unfolding;

use std::path::{Path, PathBuf};

use clap::ValueEnum;
use petrace_formats::write::{Format, Loss, Written, write};
use serde_json::json;

use super::console::Console;
use super::reading::ReadOptions;
use crate::output::replace;
use crate::{Input, InputError};

#[derive(clap::Args)]
pub(super) struct Arguments {
    net: PathBuf,
    /// Write to this file, in the format of its extension, and not to standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The format to write, whatever the extension [default: pnml]
    #[arg(long, value_name = "FORMAT", ignore_case = true)]
    to: Option<Target>,
    /// Turn a coloured net into a P/T net
    #[arg(long)]
    unfold: bool,
    #[command(flatten)]
    reading: ReadOptions,
}

#[derive(Clone, Copy, ValueEnum)]
enum Target {
    #[value(alias = "xml")]
    Pnml,
    #[value(alias = "tina")]
    Net,
    Lola,
    #[value(alias = "gv")]
    Dot,
    Svg,
}

pub(super) fn run(console: &mut Console, arguments: &Arguments) -> Result<(), InputError> {
    let Arguments { net, output, to, unfold, reading } = arguments;
    let output = output.as_deref().filter(|path| *path != "-");
    let format = format(*to, output)?;
    let model = reading.reader()?.read(&Input::open(net)?.0)?;
    let (model, unfolding_losses) = if *unfold { unfolding::unfolded(model)? } else { (model, Vec::new()) };
    let Written { text, mut losses } = write(&model, format).ok_or_else(|| match model.net.with_data() {
        Some(_) => InputError::usage(
            "this net has data, such as functions and lists, which that format cannot express",
            "add --unfold, or draw it with --to dot or --to svg",
        ),
        None if model.net.as_reference().is_some() => {
            InputError::usage("a reference net can only be written as a picture", "write SVG or DOT")
        }
        None => InputError::usage(
            "this net is coloured, and that format is for P/T nets",
            "add --unfold, or write PNML",
        ),
    })?;
    losses.extend(unfolding_losses);

    match output {
        Some(path) => {
            replace(path, text.as_bytes())?;
            console.record("output", || path.to_string_lossy().into());
        }
        None if console.wants_json() => console.record("text", || text.into()),
        None => console.write(text.trim_end()),
    }
    for Loss { message, changes_behaviour } in &losses {
        console.warn(
            if *changes_behaviour { "WARNING: the written net behaves differently" } else { "note" },
            message,
        );
    }
    let as_json =
        |loss: &Loss| json!({ "message": loss.message, "changes_behaviour": loss.changes_behaviour });
    console.record("losses", || losses.iter().map(as_json).collect());
    Ok(())
}

fn format(target: Option<Target>, output: Option<&Path>) -> Result<Format, InputError> {
    let by_extension = |path: &Path| {
        Target::from_str(&path.extension().unwrap_or_default().to_string_lossy(), true).map_err(|_| {
            let help = "end its name in .pnml, .net, .lola, .dot or .svg, or add --to FORMAT";
            InputError::usage(format!("cannot tell which format {path:?} should have"), help)
        })
    };
    Ok(match target.map_or_else(|| output.map_or(Ok(Target::Pnml), by_extension), Ok)? {
        Target::Pnml => Format::Pnml,
        Target::Net => Format::Tina,
        Target::Lola => Format::Lola,
        Target::Dot => Format::Dot,
        Target::Svg => Format::Svg,
    })
}
