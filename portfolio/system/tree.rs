//! All the processes below this one, whatever groups and sessions they make.
//!
//! Only Linux shows them. Elsewhere, a tree is as much of it as stays in one process group.

use std::collections::BTreeSet;
use std::time::Duration;

use nix::sys::signal::{Signal, kill, killpg};
use nix::sys::wait::{WaitPidFlag, waitpid};
use nix::unistd::Pid;

use super::System;

pub(crate) struct Tree {
    system: System,
    /// Those that a pause has stopped. Others may have been stopped by their own parents, and stay so.
    stopped: BTreeSet<Pid>,
}

impl Tree {
    /// From now on, a descendant that loses its parent becomes a child of this process.
    pub fn below_this_process(system: System) -> Self {
        system.adopt_orphans();
        Self { system, stopped: BTreeSet::new() }
    }

    pub fn pause(&mut self, group: Pid) {
        // A process may fork just before it stops.
        let mut is_growing = true;
        while std::mem::take(&mut is_growing) {
            for process in self.system.descendants() {
                if !self.system.is_stopped(process) && self.stopped.insert(process) {
                    is_growing |= kill(process, Signal::SIGSTOP).is_ok();
                }
            }
        }
        _ = killpg(group, Signal::SIGSTOP);
    }

    pub fn resume(&mut self, group: Pid) {
        let stopped = std::mem::take(&mut self.stopped);
        for process in self.system.descendants().into_iter().rev().filter(|each| stopped.contains(each)) {
            _ = kill(process, Signal::SIGCONT);
        }
        _ = killpg(group, Signal::SIGCONT);
    }

    /// Returns when all that may be killed are dead and reaped.
    pub fn kill(&self) {
        loop {
            let all = self.system.descendants().into_iter();
            let hit = all.filter(|&process| kill(process, Signal::SIGKILL).is_ok()).count();
            if hit == 0 {
                return;
            }
            std::thread::sleep(Duration::from_millis(1));
            while waitpid(None, Some(WaitPidFlag::WNOHANG)).is_ok_and(|status| status.pid().is_some()) {}
        }
    }
}
