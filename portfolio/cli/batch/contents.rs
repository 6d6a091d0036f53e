//! What the bytes of a results file say. The fuzzer compiles this module with `record` alone.

use std::path::Path;

use petrace_formats::{Diagnostic, Source};
use rustc_hash::FxHashSet;
use serde::Deserialize;

use super::record::{Record, Run, VERSION};

/// How every line that this release writes begins.
pub(super) const OPENING: &[u8] = br#"{"version":1,"instance":"#;
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

#[derive(Default)]
pub(super) struct Contents {
    pub records: Vec<Record>,
    pub runs: FxHashSet<Run>,
    /// The bytes before any torn line.
    pub sound: u64,
    pub lacks_line_end: bool,
}

impl Contents {
    pub fn parse(path: &Path, bytes: &[u8]) -> Result<Self, Diagnostic> {
        let lines = bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(bytes);
        let mut contents = Self { sound: (bytes.len() - lines.len()) as u64, ..Self::default() };
        for line in lines.split_inclusive(|&byte| byte == b'\n') {
            let is_ended = line.ends_with(b"\n");
            if !is_ended && is_torn(line, !contents.records.is_empty()) {
                break;
            }
            if !line.trim_ascii().is_empty() {
                contents.add(line).map_err(|(message, help)| {
                    let before = String::from_utf8_lossy(&bytes[..contents.sound as usize]);
                    let at = before.trim_start_matches('\u{feff}').len();
                    let text = before + String::from_utf8_lossy(line);
                    Source::from_text(path.display().to_string(), text).error(at..at + 1, message, help)
                })?;
            }
            contents.sound += line.len() as u64;
            contents.lacks_line_end = !is_ended;
        }
        Ok(contents)
    }

    /// Fails with a message and the next step.
    fn add(&mut self, line: &[u8]) -> Result<(), (String, &'static str)> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }
        if let Ok(Versioned { version }) = serde_json::from_slice(line)
            && version > VERSION
        {
            let message = format!("this line has version {version}, and this petrace reads up to {VERSION}");
            return Err((message, "use the release of petrace that wrote it, or a later one"));
        }
        let record: Record = serde_json::from_slice(line).map_err(|error| {
            let reason = error.to_string().replace(" at line 1 column ", " at column ");
            if self.records.is_empty() {
                (format!("this is not a campaign's results file: {reason}"), "name another file")
            } else {
                (format!("this record is damaged: {reason}"), "delete the line, and its run is done again")
            }
        })?;
        if !self.runs.insert(record.run.clone()) {
            return Err((format!("{} has a record already", record.run), "delete one of the two lines"));
        }
        self.records.push(record);
        Ok(())
    }
}

/// Whether a last line is the start of a record. Unless it follows one, only its opening can tell.
fn is_torn(line: &[u8], follows_a_record: bool) -> bool {
    // After a power cut, the part of a file that was not yet written reads as zeros.
    let written = &line[..line.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)];
    let Err(error) = serde_json::from_slice::<serde_json::Value>(line) else { return false };
    let version = written.strip_prefix(br#"{"version":"#).map(<[u8]>::trim_ascii_start);
    let is_later = version.is_some_and(|rest| !matches!(rest, [] | [b'1'] | [b'1', b',', ..]));
    match written {
        [] => follows_a_record,
        _ if written.starts_with(OPENING) || OPENING.starts_with(written) => {
            error.is_eof() || written.len() < line.len()
        }
        _ => follows_a_record && error.is_eof() && !is_later,
    }
}
