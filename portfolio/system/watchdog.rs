//! Starting a program waits until the child has executed it. If a signal stops the child just before that, as
//! Ctrl-Z may, its parent would wait for ever, without even knowing its id. So a thread continues such children.

use std::sync::LazyLock;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::Duration;

use nix::sys::signal::SigSet;

const PATIENCE: Duration = Duration::from_millis(100);

/// Takes a channel for each start, which closes when that is over. Without a thread to be had, nobody watches.
static WATCHDOG: LazyLock<Sender<Receiver<()>>> = LazyLock::new(|| {
    let (sender, starts) = mpsc::channel::<Receiver<()>>();
    _ = std::thread::Builder::new().spawn(move || {
        _ = SigSet::all().thread_block();
        for start in starts {
            while start.recv_timeout(PATIENCE) == Err(RecvTimeoutError::Timeout) {
                #[cfg(target_os = "linux")]
                super::linux::continue_children_before_exec();
            }
        }
    });
    sender
});

/// Calls `spawn`, which starts one program.
pub(crate) fn watched<T>(spawn: impl FnOnce() -> T) -> T {
    let (_until_it_returns, start) = mpsc::channel();
    _ = WATCHDOG.send(start);
    spawn()
}
