//! What plain POSIX offers.

use std::path::PathBuf;

use nix::errno::Errno;
use nix::libc;
use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::signal::kill;
use nix::unistd::Pid;

/// What `nice` adds by default.
const LOW_PRIORITY: libc::c_int = 10;

/// Makes every thread of a process group yield to ordinary programs. It never raises a priority.
pub(crate) fn lower_priority(group: Pid) {
    // SAFETY: both calls take only numbers. nix offers neither.
    unsafe {
        let niceness = libc::getpriority(libc::PRIO_PROCESS, 0).max(LOW_PRIORITY);
        libc::setpriority(libc::PRIO_PGRP, group.as_raw().unsigned_abs(), niceness);
    }
}

pub(crate) fn is_running(process: Pid) -> bool {
    kill(process, None) != Err(Errno::ESRCH)
}

pub(super) fn running_image() -> PathBuf {
    std::env::current_exe().unwrap_or_else(|_| "petrace".into())
}

pub(super) fn page_size() -> u64 {
    system_constant(libc::_SC_PAGESIZE).unwrap_or(4096)
}

pub(super) fn physical_memory() -> u64 {
    system_constant(libc::_SC_PHYS_PAGES).map_or(4 << 30, |pages| pages.saturating_mul(page_size()))
}

/// The most that this process has had resident.
pub(super) fn peak_memory() -> u64 {
    let unit = if cfg!(target_os = "macos") { 1 } else { 1024 };
    getrusage(UsageWho::RUSAGE_SELF).map_or(0, |usage| u64::try_from(usage.max_rss()).unwrap_or(0) * unit)
}

fn system_constant(name: libc::c_int) -> Option<u64> {
    // SAFETY: sysconf only reads its argument. nix does not offer the page count on macOS.
    u64::try_from(unsafe { libc::sysconf(name) }).ok()
}
