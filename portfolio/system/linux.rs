//! Linux's own calls: the parent-death signal, /proc and cgroups.

use std::fs::{self, read_to_string};
use std::path::Path;

use nix::sys::prctl;
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use super::posix::page_size;

pub(super) const RUNNING_IMAGE: &str = "/proc/self/exe";

pub(super) fn act_as_worker() {
    // Otherwise the process would show as "exe".
    _ = prctl::set_name(c"petrace");
    _ = fs::write("/proc/self/oom_score_adj", "1000");
}

pub(super) fn on_parents_death(signal: Signal) {
    _ = prctl::set_pdeathsig(signal);
}

pub(super) fn adopt_orphans() {
    _ = prctl::set_child_subreaper(true);
}

pub(super) fn descendants() -> Vec<Pid> {
    let (mut found, mut visited) = (children(Pid::this()), 0);
    while let Some(&parent) = found.get(visited) {
        found.extend(children(parent));
        visited += 1;
    }
    found
}

fn children(parent: Pid) -> Vec<Pid> {
    let threads = fs::read_dir(format!("/proc/{parent}/task")).into_iter().flatten().flatten();
    let lists: String =
        threads.filter_map(|each| read_to_string(each.path().join("children")).ok()).collect();
    lists.split_whitespace().filter_map(|id| id.parse().ok()).map(Pid::from_raw).collect()
}

pub(super) fn is_stopped(process: Pid) -> bool {
    status_field(process, 0).is_some_and(|state| state == "T")
}

pub(super) fn continue_children_before_exec() {
    const PF_FORKNOEXEC: u64 = 0x40;
    let flags = |child: Pid| status_field(child, 6)?.parse::<u64>().ok();
    for child in children(Pid::this()) {
        if is_stopped(child) && flags(child).is_some_and(|flags| flags & PF_FORKNOEXEC != 0) {
            _ = kill(child, Signal::SIGCONT);
        }
    }
}

/// Counted from the one after the name.
fn status_field(process: Pid, position: usize) -> Option<String> {
    let status = read_to_string(format!("/proc/{process}/stat")).ok()?;
    status.rsplit_once(") ")?.1.split(' ').nth(position).map(str::to_owned)
}

pub(super) fn resident_memory(process: Pid) -> Option<u64> {
    let sizes = read_to_string(format!("/proc/{process}/statm")).ok()?;
    Some(sizes.split_whitespace().nth(1)?.parse::<u64>().ok()? * page_size())
}

pub(super) fn available_memory() -> Option<u64> {
    let summary = read_to_string("/proc/meminfo").ok()?;
    let line = summary.lines().find_map(|line| line.strip_prefix("MemAvailable:"))?;
    let free = line.split_whitespace().next()?.parse::<u64>().ok()? * 1024;
    let membership = read_to_string("/proc/self/cgroup").unwrap_or_default();
    Some(cgroup_limit(Path::new("/sys/fs/cgroup"), &membership).map_or(free, |limit| limit.min(free)))
}

/// The tightest memory limit on a process's cgroup and those above it, in either version of cgroups.
fn cgroup_limit(mount: &Path, membership: &str) -> Option<u64> {
    let limit_from = |line: &str| {
        let (controllers, group) = line.split_once(':')?.1.split_once(':')?;
        let (hierarchy, file) = match controllers {
            "" => ("", "memory.max"),
            _ if controllers.split(',').any(|each| each == "memory") => ("memory", "memory.limit_in_bytes"),
            _ => return None,
        };
        let limit_of = |group: &Path| {
            read_to_string(mount.join(hierarchy).join(group).join(file)).ok()?.trim().parse().ok()
        };
        Path::new(group.trim_start_matches('/')).ancestors().filter_map(limit_of).min()
    };
    membership.lines().filter_map(limit_from).min()
}

#[cfg(test)]
mod tests {
    use std::fs;

    #[test]
    fn the_tightest_limit_above_a_process_counts() {
        let mount = tempfile::tempdir().unwrap();
        let limits = [
            ("jobs/memory.max", "700\n"),
            ("jobs/mine/memory.max", "max\n"),
            ("memory/memory.limit_in_bytes", "900\n"),
        ];
        for (file, limit) in limits {
            let path = mount.path().join(file);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, limit).unwrap();
        }
        assert_eq!(super::cgroup_limit(mount.path(), "0::/jobs/mine\n"), Some(700));
        assert_eq!(super::cgroup_limit(mount.path(), "3:cpu:/jobs\n2:memory:/docker/1\n"), Some(900));
        assert_eq!(super::cgroup_limit(mount.path(), "0::/other\n"), None);
    }
}
