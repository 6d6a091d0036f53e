//! What a worker and its parent say to each other over the worker's standard streams.
//!
//! The parent sends a [`Duty`], the net, an [`Assignment`], and then [`Notice`]s. The worker sends [`GREETING`],
//! and then [`Report`]s. Each message is a frame: a header, then its postcard encoding. Almost any bytes decode
//! as something, so the header has checksums: of the encoding, and of itself.

use std::io::{self, Read};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use petrace_config::Program;
use petrace_contract::{Fact, Finding, News, Settings, Stop};
use petrace_model::{Question, QuestionId, Verdict};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// What comes before the version in a greeting.
pub(super) const SALUTATION: &str = "petrace worker ";
/// The encoding may change with any release, so the two sides must be of the same one.
pub(super) const VERSION: &str = env!("CARGO_PKG_VERSION");
pub(super) const GREETING: &str = concat!("petrace worker ", env!("CARGO_PKG_VERSION"), "\n");

#[derive(Serialize, Deserialize)]
pub(super) enum Duty {
    /// Run an engine. If `unseen`, the scheduler knows of its memory only what it reports.
    Run { unseen: bool },
    /// Start another worker, and act on it for the scheduler.
    Keep { outside: bool },
    /// Run an outside engine in this scratch folder.
    Host(PathBuf),
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Assignment {
    pub engine: String,
    pub settings: Settings,
    pub questions: Vec<Question>,
    pub facts: Vec<Fact>,
    pub commission: Option<Commission>,
}

/// How to run an outside engine.
#[derive(Serialize, Deserialize)]
pub(crate) struct Commission {
    pub program: Program,
    /// What is left of the race.
    pub time: Duration,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Notice<N = News> {
    News(N),
    /// For a keeper, or a worker that no signal may stop.
    Pause(bool),
}

#[derive(Serialize, Deserialize)]
pub(super) enum Report {
    Finding(Finding),
    /// An outside engine's answer.
    Opinion(QuestionId, Verdict),
    /// A sign of life, with the resident bytes. The first says that the worker is tied to its parent.
    Pulse(u64),
    Ended(Ending),
    /// From a keeper: the wait status of its worker.
    Gone(i32),
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Ending {
    Returned(Result<(), Stop>),
    Panicked(String),
    /// An outside engine crashed or could not be run, which is no fault of petrace's.
    Failed(String),
}

/// The length in eight bytes, and then the two checksums in four each.
#[derive(Default, PartialEq)]
pub(super) struct Header(pub [u8; HEADER]);

const HEADER: usize = 16;

impl Header {
    fn of(payload: &[u8]) -> Self {
        let mut header = [0; HEADER];
        header[..8].copy_from_slice(&(payload.len() as u64).to_le_bytes());
        header[8..12].copy_from_slice(&crc32fast::hash(payload).to_le_bytes());
        let check = crc32fast::hash(&header[..12]);
        header[12..].copy_from_slice(&check.to_le_bytes());
        Self(header)
    }

    pub fn length(&self) -> io::Result<u64> {
        let is_intact = self.0[12..] == crc32fast::hash(&self.0[..12]).to_le_bytes();
        let length = self.0.first_chunk().filter(|_| is_intact);
        length.map(|&bytes| u64::from_le_bytes(bytes)).ok_or_else(garbled)
    }

    fn vouch_for(&self, payload: &[u8]) -> io::Result<()> {
        if *self == Self::of(payload) { Ok(()) } else { Err(garbled()) }
    }

    pub fn decode<T: DeserializeOwned>(&self, payload: &[u8]) -> io::Result<T> {
        self.vouch_for(payload)?;
        decode(payload)
    }
}

fn garbled() -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, "a message does not match its checksum")
}

fn decode<T: DeserializeOwned>(payload: &[u8]) -> io::Result<T> {
    postcard::from_bytes(payload).map_err(|error| io::Error::new(io::ErrorKind::InvalidData, error))
}

/// A message ready to be written. A net is encoded once for all its workers.
#[derive(Clone)]
pub(crate) struct Frame(Arc<Vec<u8>>);

impl Frame {
    pub fn of(message: &impl Serialize) -> Self {
        // Encoding into memory fails only for a sequence of unknown length, which no message has.
        let mut bytes = postcard::to_extend(message, vec![0; HEADER]).unwrap_or_else(|_| vec![0; HEADER]);
        let header = Header::of(&bytes[HEADER..]);
        bytes[..HEADER].copy_from_slice(&header.0);
        Self(bytes.into())
    }

    pub fn of_news(news: &News) -> Self {
        Self::of(&Notice::News(news))
    }

    pub(super) fn read(stream: &mut impl Read) -> io::Result<Self> {
        let mut header = Header::default();
        stream.read_exact(&mut header.0)?;
        let (mut bytes, length) = (header.0.to_vec(), header.length()?);
        if stream.take(length).read_to_end(&mut bytes)? as u64 != length {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        header.vouch_for(&bytes[HEADER..])?;
        Ok(Self(bytes.into()))
    }

    pub(super) fn decode<T: DeserializeOwned>(&self) -> io::Result<T> {
        decode(&self.0[HEADER..])
    }

    pub(super) fn bytes(&self) -> &[u8] {
        &self.0
    }
}

pub(super) fn read<T: DeserializeOwned>(stream: &mut impl Read) -> io::Result<T> {
    Frame::read(stream)?.decode()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_flipped_bit_goes_unnoticed() {
        let sent = Frame::of(&(true, 12_345_u64)).bytes().to_vec();
        assert_eq!(read::<(bool, u64)>(&mut &sent[..]).unwrap(), (true, 12_345));
        for bit in 0..sent.len() * 8 {
            let mut received = sent.clone();
            received[bit / 8] ^= 1 << (bit % 8);
            assert_eq!(Frame::read(&mut &received[..]).err().unwrap().kind(), io::ErrorKind::InvalidData);
        }
    }
}
