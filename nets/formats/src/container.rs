//! What a file may come wrapped in: gzip, a tar archive as the contest hands out, or both.

use std::io::{self, Read};

use flate2::read::MultiGzDecoder;

use crate::{Diagnostic, Result};

/// The net in a contest instance's folder or archive.
pub const MODEL: &str = "model.pnml";
/// A small file must not be able to fill the memory.
const MOST_UNPACKED: u64 = 1 << 30;
const TAR_HEADER: u64 = 512;

/// The name and the bytes of what is inside; or of the file itself, if it is no container.
pub fn unpack(name: String, bytes: Vec<u8>) -> Result<(String, Vec<u8>)> {
    let found = match &bytes[..] {
        [0x1f, 0x8b, ..] => {
            let mut stream = MultiGzDecoder::new(&bytes[..]).take(MOST_UNPACKED + 1);
            let found = contents(&mut stream);
            if stream.limit() == 0 {
                let message = format!("this unpacks to more than {} GiB", MOST_UNPACKED >> 30);
                return Err(Diagnostic::new(&name, &message, "unpack it yourself, and name the net inside"));
            }
            found
        }
        archive if is_tar(archive) => contents(archive),
        _ => return Ok((name, bytes)),
    };
    let help = "it seems to be damaged or cut short: copy it again";
    let mut found =
        found.map_err(|error| Diagnostic::new(&name, &format!("cannot unpack this: {error}"), help))?;
    let refuse = |count| {
        let message = format!("this archive holds {count} {MODEL}");
        Err(Diagnostic::new(&name, &message, "unpack it, and name the net that you mean"))
    };
    match found.pop() {
        None => refuse("no"),
        Some(_) if !found.is_empty() => refuse("more than one"),
        Some((path, bytes)) => {
            Ok((path.map_or_else(|| name.clone(), |path| format!("{name}/{path}")), bytes))
        }
    }
}

fn is_tar(bytes: &[u8]) -> bool {
    matches!(bytes.get(257..263), Some(b"ustar\0" | b"ustar ")) && bytes[..257].contains(&0)
}

/// The models in an archive, with their paths; or else the whole stream.
fn contents(mut stream: impl Read) -> io::Result<Vec<(Option<String>, Vec<u8>)>> {
    let mut start = Vec::new();
    stream.by_ref().take(TAR_HEADER).read_to_end(&mut start)?;
    if !is_tar(&start) {
        stream.read_to_end(&mut start)?;
        return Ok(vec![(None, start)]);
    }
    let mut archive = tar::Archive::new(start.as_slice().chain(stream));
    let mut models = Vec::new();
    for entry in archive.entries()? {
        let mut entry = entry?;
        let path = entry.path()?.into_owned();
        if path.ends_with(MODEL) && entry.header().entry_type().is_file() {
            let mut bytes = Vec::new();
            entry.read_to_end(&mut bytes)?;
            models.push((Some(path.strip_prefix(".").unwrap_or(&path).display().to_string()), bytes));
        }
    }
    // The checksum of a compressed stream is at its very end.
    io::copy(&mut archive.into_inner(), &mut io::sink())?;
    Ok(models)
}
