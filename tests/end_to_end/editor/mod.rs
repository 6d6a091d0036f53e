//! `petrace lsp` and `petrace watch`, driven as editors drive them.

mod checking;
mod connection;
mod features;
mod helena;
#[cfg(target_os = "linux")]
mod processes;
mod protocol;
mod session;
mod watch;

/// Two workers that take two locks in the same order.
const LOCKS: &str = include_str!("../../editors/workspace/locks.net");
const PROPERTIES: &str = include_str!("../../editors/workspace/locks.props");

/// The second worker takes them in the other order.
fn crossed_locks() -> String {
    LOCKS.replace("idle2 disk -> half2", "idle2 printer -> half2").replace("half2 printer", "half2 disk")
}
