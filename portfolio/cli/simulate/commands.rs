//! The commands that the user types.

use std::io::{self, IsTerminal, Write};
use std::path::Path;

use petrace_formats::Source;
use petrace_model::Step;

use super::session::{MOST_LISTED, Session};
use super::{Mistake, choice, saved};
use crate::InputError;
use crate::cli::console::Console;
use crate::cli::prose::harmless;

pub(super) const WORDS: [&str; 10] =
    ["fire", "random", "undo", "redo", "reset", "show", "trace", "save", "help", "quit"];
const HELP: [&str; 11] = [
    "NUMBER              fire one of those listed",
    "NAME                fire a transition, by its name or id",
    "NAME x = 1, y = 2   the same, with values for its variables",
    "fire NAME           the same, for a name that is a number or a command",
    "random [N]          fire at random",
    "undo [N], redo [N]  go back, and forward again",
    "reset               go back to the initial marking",
    "show                the marking, and all that can fire",
    "trace               the steps so far",
    "save FILE           save them, for --trace",
    "quit                leave",
];

/// Obeys standard input to its end. A person may try again after a mistake; a script may not go on.
pub(super) fn read(console: &mut Console, session: &mut Session) -> Result<(), InputError> {
    let is_typed = io::stdin().is_terminal();
    if is_typed {
        _ = writeln!(io::stderr(), "Type a number or a name to fire it, or `help`.");
    }
    let mut script = String::new();
    while !console.is_interrupted() {
        if is_typed {
            _ = write!(io::stderr(), "> ");
        }
        let start = script.len();
        let read = io::stdin().read_line(&mut script).map_err(|error| {
            InputError::usage(
                format!("cannot read the commands: {error}"),
                "give them as lines of UTF-8 text",
            )
        })?;
        let line = script[start..].trim_start_matches('\u{feff}').trim();
        if read == 0 || matches!(line, "quit" | "exit") {
            break;
        }
        match obey(console, session, line) {
            Ok(()) => {}
            Err(Mistake { message, help }) if is_typed => {
                _ = writeln!(io::stderr(), "{}: {}", harmless(&message), harmless(&help));
            }
            Err(Mistake { message, help }) => {
                let span = start..script.trim_end().len();
                return Err(Source::from_text("standard input", script).error(span, message, help).into());
            }
        }
    }
    Ok(())
}

fn obey(console: &mut Console, session: &mut Session, line: &str) -> Result<(), Mistake> {
    let transitions = &session.words.model.names.transitions;
    let (word, rest) = match line.split_once(char::is_whitespace) {
        // A transition may be called `save draft` or `undo payment`.
        Some(_) if transitions.iter().any(|label| label.shown() == line) => ("fire", line),
        Some((word, rest)) => (word, rest.trim()),
        None => (line, ""),
    };
    let count = if rest.is_empty() { Ok(1) } else { rest.parse() };
    let count = count
        .map_err(|_| Mistake::new(format!("`{rest}` is not a number of steps"), format!("write `{word} 3`")));
    match (word, rest) {
        _ if line.is_empty() || line.starts_with('#') => {}
        ("help" | "?", "") => HELP.iter().for_each(|line| console.say(line)),
        ("show", "") => session.show(console, usize::MAX),
        ("trace", "") => session.tell(console, 0),
        ("save", "") => return Err(Mistake::new("`save` needs a file", "write `save run.json`")),
        ("save", file) => {
            saved::write(session, Path::new(file))
                .map_err(|error| Mistake::new(error.message(), error.help()))?;
            console.say(&format!("Saved to {file}."));
        }
        _ => {
            match (word, rest, line.parse()) {
                ("undo", ..) => session.undo(console, count?),
                ("redo", ..) => session.redo(console, count?),
                ("reset", "", _) => session.undo(console, usize::MAX),
                ("random", ..) => session.walk(console, count?),
                (.., Ok(number)) => session.fire(console, [Step::Fire(session.numbered(number)?)]),
                _ => {
                    let name = if word == "fire" && !rest.is_empty() { rest } else { line };
                    session.fire(console, [Step::Fire(choice::by_name(session, name)?)])
                }
            }?;
            session.show(console, MOST_LISTED);
        }
    }
    Ok(())
}
