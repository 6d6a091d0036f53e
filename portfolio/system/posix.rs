//! What plain POSIX offers.

use std::path::PathBuf;

use nix::libc;
use nix::sys::resource::{UsageWho, getrusage};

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
