//! What a worker and its parent say to each other over the worker's standard streams.
//!
//! The parent sends the net, an [`Assignment`], and then news. The worker sends [`GREETING`], and then
//! [`Report`]s. Each message is a frame: its length in eight bytes, then its postcard encoding.

use std::io::{self, Read};
use std::sync::Arc;

use petrace_contract::{Fact, Finding, Settings, Stop};
use petrace_model::Question;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tokio::io::{AsyncRead, AsyncReadExt};

/// The encoding may change with any release, so the two sides must be of the same one.
pub(super) const GREETING: &str = concat!("petrace worker ", env!("CARGO_PKG_VERSION"), "\n");

type Length = [u8; 8];

#[derive(Serialize, Deserialize)]
pub(crate) struct Assignment {
    pub engine: String,
    pub settings: Settings,
    pub questions: Vec<Question>,
    pub facts: Vec<Fact>,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Report {
    Finding(Finding),
    /// Resident bytes, where the parent cannot see them.
    Memory(u64),
    Ended(Ending),
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Ending {
    Returned(Result<(), Stop>),
    Panicked(String),
}

/// A message ready to be written. A net is encoded once for all its workers.
#[derive(Clone)]
pub(crate) struct Frame(Arc<Vec<u8>>);

impl Frame {
    pub fn of(message: &impl Serialize) -> Self {
        let header = size_of::<Length>();
        // Encoding into memory fails only for a sequence of unknown length, which no message has.
        let mut bytes = postcard::to_extend(message, vec![0; header]).unwrap_or_else(|_| vec![0; header]);
        let length = (bytes.len() - header) as u64;
        bytes[..header].copy_from_slice(&length.to_le_bytes());
        Self(bytes.into())
    }

    pub(super) fn bytes(&self) -> &[u8] {
        &self.0
    }
}

pub(super) fn decode<T: DeserializeOwned>(payload: &[u8]) -> io::Result<T> {
    postcard::from_bytes(payload).map_err(|error| io::Error::new(io::ErrorKind::InvalidData, error))
}

pub(super) fn read<T: DeserializeOwned>(stream: &mut impl Read) -> io::Result<T> {
    let mut length = Length::default();
    stream.read_exact(&mut length)?;
    let mut payload = Vec::new();
    stream.take(u64::from_le_bytes(length)).read_to_end(&mut payload)?;
    decode(&payload)
}

/// Memory grows with the bytes that arrive, not with the length that they announce.
pub(super) async fn read_payload(stream: &mut (impl AsyncRead + Unpin)) -> io::Result<Vec<u8>> {
    let length = stream.read_u64_le().await?;
    let mut payload = Vec::new();
    let received = stream.take(length).read_to_end(&mut payload).await?;
    if received as u64 == length { Ok(payload) } else { Err(io::ErrorKind::UnexpectedEof.into()) }
}
