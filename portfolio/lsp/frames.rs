//! The protocol's frames, read here because `lsp_server` gives up at the first bad one.

use std::io::{BufRead, Read};

/// The next body, or `None` at the end of the input. Whatever comes before a `Content-Length` is passed over,
/// which finds the next frame after a broken one.
pub(super) fn read_frame(input: &mut impl BufRead) -> Option<Vec<u8>> {
    let (mut length, mut line) = (None, Vec::new());
    loop {
        line.clear();
        input.read_until(b'\n', &mut line).ok().filter(|&read| read > 0)?;
        let header = String::from_utf8_lossy(line.trim_ascii()).to_ascii_lowercase();
        if let Some((_, digits)) = header.rsplit_once("content-length:") {
            length = digits.trim().parse::<u32>().ok();
        } else if let Some(length) = length.filter(|_| header.is_empty()) {
            let mut body = Vec::new();
            return input.take(length.into()).read_to_end(&mut body).ok().map(|_| body);
        }
    }
}
