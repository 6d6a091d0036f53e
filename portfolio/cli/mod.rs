//! The command line: a module for each command, and what they share.

mod arguments;
mod batch;
mod certificates;
mod certify;
mod check;
mod console;
mod convert;
mod ends;
mod files;
mod help;
mod info;
mod json;
mod junit;
mod lsp;
mod mcc;
mod pack;
mod prose;
mod reading;
mod sarif;
mod simulate;
mod states;
mod status;
mod watch;

use std::process::ExitCode;

use arguments::{Arguments, Command};
use clap::Parser;
use console::Console;
use tracing::Level;

/// Runs the `petrace` command on this process's arguments.
#[doc(hidden)]
pub fn command_line() -> ExitCode {
    let Arguments { command, verbose, json } = Arguments::parse();
    if verbose > 0 || matches!(command, Command::Worker { .. }) {
        // A worker logs to its parent, which passes the lines on if it was asked to.
        let level = if verbose == 1 { Level::INFO } else { Level::DEBUG };
        let log =
            tracing_subscriber::fmt().with_writer(std::io::stderr).with_max_level(level).with_target(false);
        log.with_timer(tracing_subscriber::fmt::time::uptime()).init();
    }

    let json = json || matches!(&command, Command::Check(check) if check.format == check::Format::Json);
    let face: Box<dyn FnOnce(&mut Console) -> _> = match command {
        Command::Worker { .. } => crate::serve_as_worker(),
        Command::Check(arguments) => Box::new(move |console| check::run(console, &arguments)),
        Command::Certify(arguments) => Box::new(move |console| certify::run(console, &arguments)),
        Command::Batch(arguments) => Box::new(move |console| batch::run(console, &arguments)),
        Command::BatchRun => return batch::serve_run(),
        Command::BatchJob { array, index } => Box::new(move |_| batch::serve_job(&array, index)),
        Command::Completions { shell } => Box::new(move |console| {
            console.write(help::completions(shell).trim_end());
            Ok(())
        }),
        Command::Manual => Box::new(|console| {
            console.write(help::manual().unwrap_or_default().trim_end());
            Ok(())
        }),
        Command::Lsp(arguments) => return lsp::run(&arguments),
        Command::States(arguments) => Box::new(move |console| states::run(console, &arguments)),
        Command::Simulate(arguments) => Box::new(move |console| simulate::run(console, &arguments)),
        Command::Convert(arguments) => Box::new(move |console| convert::run(console, &arguments)),
        Command::Watch(arguments) => return watch::run(&arguments, json).into(),
        Command::Info { files, options } => Box::new(move |console| info::run(console, &files, &options)),
        Command::Mcc { pack: Some(folder), .. } => Box::new(move |console| pack::run(console, &folder)),
        Command::Mcc { pack: None, options } => Box::new(move |console| mcc::run(console, &options)),
    };
    let mut console = Console::new(json, verbose > 0);
    if let Err(error) = face(&mut console) {
        console.refuse(&error);
    }
    console.finish().into()
}
