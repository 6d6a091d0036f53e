//! Writing a file that the user named.

use std::fs::Permissions;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use crate::InputError;

/// A reader sees the old file or the new one, and a failure leaves the old one as it was.
pub(crate) fn replace(path: &Path, contents: &[u8]) -> Result<(), InputError> {
    let write = || {
        // A link is followed, and a device such as /dev/stdout is written to as it is.
        let path = &path.canonicalize().unwrap_or_else(|_| path.to_owned());
        if path.metadata().is_ok_and(|existing| !existing.is_file()) {
            return std::fs::write(path, contents);
        }
        let permissions =
            path.metadata().map_or(Permissions::from_mode(0o666), |existing| existing.permissions());
        let mut draft =
            tempfile::Builder::new().permissions(permissions).tempfile_in(path.parent().unwrap_or(path))?;
        draft.write_all(contents)?;
        // Some file systems tell of a full disk only now.
        draft.as_file().sync_data()?;
        draft.persist(path).map(drop).map_err(|failure| failure.error)
    };
    write().map_err(|error: std::io::Error| {
        InputError::usage(
            format!("cannot write {}: {}", path.display(), error.kind()),
            "check that its folder exists, is writable and has room",
        )
    })
}
