//! Work that would hold up the scheduler, on threads that nobody waits for.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc;

use tokio::sync::oneshot;

use crate::events::STACK_BYTES;

/// Starts the job at once. The error is the message of its panic.
pub(crate) fn run<T: Send + 'static, F: FnOnce() -> T + Send + 'static>(
    job: F,
) -> impl Future<Output = Result<T, String>> + use<T, F> {
    let (finish, finished) = oneshot::channel();
    detach(move || {
        _ = finish.send(catch_unwind(AssertUnwindSafe(job)).map_err(|panic| {
            let literal = panic.downcast_ref::<&str>().map(|&text| text.to_owned());
            literal.or_else(|| panic.downcast_ref::<String>().cloned()).unwrap_or_default()
        }));
    });
    async { finished.await.unwrap_or_else(|gone| Err(gone.to_string())) }
}

/// Runs the job on a thread of its own; or, if the system has none to give, on this one.
pub(crate) fn detach<F: FnOnce() + Send + 'static>(job: F) {
    // The thread gets its job only once it is detached, since glibc can crash when it detaches a thread that
    // is just ending.
    let (hand_over, handed) = mpsc::channel::<F>();
    drop(std::thread::Builder::new().stack_size(STACK_BYTES).spawn(move || handed.recv().map(|job| job())));
    if let Err(mpsc::SendError(job)) = hand_over.send(job) {
        job();
    }
}
