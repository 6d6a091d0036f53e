//! What a file may come wrapped in: gzip, a tar archive as the contest hands out, or both.

use std::io::{self, Read};

use flate2::read::MultiGzDecoder;

use crate::{Diagnostic, Result};

/// The net in a contest instance's folder or archive.
pub const MODEL: &str = "model.pnml";
/// So that the nodes of any net can be numbered in 32 bits, and an endless stream ends.
pub const LARGEST_FILE: u64 = 4 << 30;
/// A small file must not be able to fill the memory: it may unpack to this much, or more if it is packed no
/// tighter than nets are.
const ALWAYS_UNPACKED: u64 = 1 << 30;
const TIGHTEST_PACKING: u64 = 100;
const TAR_HEADER: u64 = 512;
const ADD_MEMBER: &str = "put that file and the net, as model.pnml, into a folder of their own";

/// The name and the bytes of an archive's `member`. A file that is no archive is its own [`MODEL`].
pub fn unpack(name: String, bytes: Vec<u8>, member: &str) -> Result<(String, Vec<u8>)> {
    let found = match &bytes[..] {
        [0x1f, 0x8b, ..] => {
            let most = (bytes.len() as u64 * TIGHTEST_PACKING).clamp(ALWAYS_UNPACKED, LARGEST_FILE);
            let mut stream = MultiGzDecoder::new(&bytes[..]).take(most + 1);
            let found = contents(&mut stream, member);
            if stream.limit() == 0 {
                let message = format!("this unpacks to more than {} GiB", most >> 30);
                return Err(Diagnostic::new(&name, &message, "unpack it yourself, and name the net inside"));
            }
            found
        }
        archive if is_tar(archive) => contents(archive, member),
        _ => Ok(vec![(None, bytes)]),
    };
    let help = "it seems to be damaged or cut short: copy it again";
    let mut found =
        found.map_err(|error| Diagnostic::new(&name, &format!("cannot unpack this: {error}"), help))?;
    let refuse = |count| {
        let message = format!("this archive holds {count} {member}");
        let help = if member == MODEL { "unpack it, and name the net that you mean" } else { ADD_MEMBER };
        Err(Diagnostic::new(&name, &message, help))
    };
    match found.pop() {
        None => refuse("no"),
        Some(_) if !found.is_empty() => refuse("more than one"),
        Some((None, _)) if member != MODEL => {
            Err(Diagnostic::new(&name, &format!("this is a plain net, without a {member}"), ADD_MEMBER))
        }
        Some((path, bytes)) => {
            Ok((path.map_or_else(|| name.clone(), |path| format!("{name}/{path}")), bytes))
        }
    }
}

fn is_tar(bytes: &[u8]) -> bool {
    matches!(bytes.get(257..263), Some(b"ustar\0" | b"ustar ")) && bytes[..257].contains(&0)
}

/// The members of this name in an archive, with their paths; or else the whole stream.
fn contents(mut stream: impl Read, member: &str) -> io::Result<Vec<(Option<String>, Vec<u8>)>> {
    let mut start = Vec::new();
    stream.by_ref().take(TAR_HEADER).read_to_end(&mut start)?;
    if !is_tar(&start) {
        stream.read_to_end(&mut start)?;
        return Ok(vec![(None, start)]);
    }
    let mut archive = tar::Archive::new(start.as_slice().chain(stream));
    let mut members = Vec::new();
    for entry in archive.entries()? {
        let mut entry = entry?;
        let path = entry.path()?.into_owned();
        if path.ends_with(member) && entry.header().entry_type().is_file() {
            let mut bytes = Vec::new();
            entry.read_to_end(&mut bytes)?;
            members.push((Some(path.strip_prefix(".").unwrap_or(&path).display().to_string()), bytes));
        }
    }
    // The checksum of a compressed stream is at its very end.
    io::copy(&mut archive.into_inner(), &mut io::sink())?;
    Ok(members)
}
