//! `petrace mcc --pack`: a folder to be `~/BenchKit` in the contest's disk image.

use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use petrace_config::built_in;

use super::console::Console;
use crate::InputError;
use crate::output::rename_into_place;
use crate::system::System;

/// Everyone may read and run, since the contest's user is not the one who packs.
const PROGRAM: u32 = 0o755;
const DOCUMENT: u32 = 0o644;

pub(super) fn run(console: &mut Console, folder: &Path) -> Result<(), InputError> {
    pack(folder).map_err(|error| {
        InputError::usage(
            format!("cannot write a submission into {folder:?}: {error}"),
            "choose a folder that you may write to",
        )
    })?;
    console.say(&format!("wrote the submission into {}", folder.display()));
    console.record("folder", || folder.to_string_lossy().into());
    Ok(())
}

fn pack(folder: &Path) -> io::Result<()> {
    let binary = fs::read(System::current().running_image())?;
    let files: [(&str, &[u8], u32); 5] = [
        ("BenchKit_head.sh", include_bytes!("BenchKit_head.sh"), PROGRAM),
        ("bin/petrace", &binary, PROGRAM),
        ("bin/contest.toml", built_in("contest").unwrap_or_default().as_bytes(), DOCUMENT),
        ("bin/LICENSE-MIT", include_bytes!("../../LICENSE-MIT"), DOCUMENT),
        ("bin/LICENSE-APACHE", include_bytes!("../../LICENSE-APACHE"), DOCUMENT),
    ];
    for directory in [folder, &folder.join("bin")].into_iter().filter(|directory| !directory.is_dir()) {
        fs::create_dir_all(directory)?;
        fs::set_permissions(directory, Permissions::from_mode(PROGRAM))?;
    }
    for (name, contents, mode) in files {
        let (path, permissions) = (folder.join(name), Permissions::from_mode(mode));
        rename_into_place(&path, contents, permissions.clone())?;
        // Whatever the umask.
        fs::set_permissions(path, permissions)?;
    }
    Ok(())
}
