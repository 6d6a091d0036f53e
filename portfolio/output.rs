//! Writing files. A reader sees the old file or the new one, and a failure leaves the old one as it was.

use std::fs::Permissions;
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use crate::InputError;

/// For a file that the user named. A link is followed, and a device such as /dev/stdout is written to as it is.
pub(crate) fn replace(path: &Path, contents: &[u8]) -> Result<(), InputError> {
    let real = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let written = match real.metadata() {
        Ok(existing) if !existing.is_file() => std::fs::write(&real, contents),
        Ok(existing) => rename_into_place(&real, contents, existing.permissions()),
        Err(_) => rename_into_place(&real, contents, Permissions::from_mode(0o666)),
    };
    written.map_err(|error| {
        InputError::usage(
            format!("cannot write {}: {}", path.display(), error.kind()),
            "check that its folder exists, is writable and has room",
        )
    })
}

/// The umask applies to the permissions.
pub(crate) fn rename_into_place(path: &Path, contents: &[u8], permissions: Permissions) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    let mut draft = tempfile::Builder::new().permissions(permissions).tempfile_in(folder)?;
    draft.write_all(contents)?;
    // Some file systems tell of a full disk only now.
    draft.as_file().sync_data()?;
    draft.persist(path).map(drop).map_err(|failure| failure.error)
}
