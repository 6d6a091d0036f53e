//! Colour and progress.

use std::process::Command;

use crate::support::Folder;

/// All that the command prints on a terminal.
pub fn on_a_terminal(mut command: Command) -> String {
    let size = nix::pty::Winsize { ws_row: 24, ws_col: 100, ws_xpixel: 0, ws_ypixel: 0 };
    let terminal = nix::pty::openpty(&size, None).unwrap();
    let mut child = command
        .env("TERM", "xterm")
        .stderr(terminal.slave.try_clone().unwrap())
        .stdout(terminal.slave)
        .spawn()
        .unwrap();
    drop(command);
    let mut bytes = Vec::new();
    // A terminal reports its closing as an error.
    _ = std::io::Read::read_to_end(&mut std::fs::File::from(terminal.master), &mut bytes);
    child.wait().unwrap();
    String::from_utf8(bytes).unwrap()
}

#[test]
fn colour_and_progress_are_for_terminals() {
    let folder = Folder::new().with_net("counter.pnml", &petrace_kit::families::counter(60));
    let check = |no_colour: &str| {
        let mut command = folder.command(&["check", "two-locks.pnml"]);
        command.env("NO_COLOR", no_colour);
        command
    };
    assert!(on_a_terminal(check("")).contains("\x1b[31mFAIL"));
    assert!(!on_a_terminal(check("1")).contains("\x1b[31m"));

    let slow = ["check", "counter.pnml", "-q", "AG !deadlock", "--engine", "walk", "--time", "1500ms"];
    assert!(on_a_terminal(folder.command(&slow)).contains("0 of 1 decided"));
    let piped = folder.run(&slow);
    assert!(!piped.stdout.contains('\x1b') && piped.stderr.is_empty(), "{}", piped.stderr);
}
