//! The `petrace` command.

fn main() -> std::process::ExitCode {
    petrace::command_line()
}
