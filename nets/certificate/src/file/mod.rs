//! A certificate as a file has it: JSON, in the user's ids.
//!
//! Only `question` needs trust. However a run or a proof is read, it is checked afterwards.

mod layout;
mod nodes;
mod proof;
mod question;
mod run;
mod wording;

use std::sync::Arc;

use nodes::Nodes;
use petrace_model::{Names, Verdict};
use proof::Proof;
use question::Question;
use run::Run;
use serde::{Deserialize, Serialize};

use crate::{Certificate, Checker, Refusal};

const FORMAT: &str = "petrace-certificate";
const VERSION: u32 = 1;

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Document {
    format: String,
    version: u32,
    /// What the question was called. It proves nothing.
    #[serde(default)]
    pub name: String,
    question: Question,
    pub verdict: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    run: Option<Run>,
    #[serde(skip_serializing_if = "Option::is_none")]
    proof: Option<Proof>,
}

#[derive(Debug, thiserror::Error)]
pub enum FormatError {
    /// Its text ends with the line and the column.
    #[error("it is no well-formed certificate: {0}")]
    Json(#[from] serde_json::Error),
    #[error("it is no certificate: its \"format\" is not {FORMAT:?}")]
    Foreign,
    #[error("it is of version {0}, and this petrace reads version {VERSION}")]
    Version(u32),
}

impl Document {
    pub fn parse(text: &str) -> Result<Self, FormatError> {
        #[derive(Deserialize)]
        struct Header {
            format: Option<String>,
            version: u32,
        }
        match serde_json::from_str(text)? {
            Header { format, .. } if format.as_deref() != Some(FORMAT) => Err(FormatError::Foreign),
            Header { version: VERSION, .. } => Ok(serde_json::from_str(text)?),
            Header { version, .. } => Err(FormatError::Version(version)),
        }
    }

    /// The question, as a formula over the ids.
    pub fn question(&self) -> String {
        self.question.to_string()
    }

    /// Finds the nodes that it names in the checker's net. It is not checked yet.
    pub fn read(&self, checker: &Checker, names: &Names) -> Result<Certificate, Refusal> {
        let nodes = &Nodes::new(checker.net(), names);
        let verdict =
            match &*self.verdict {
                "true" => Verdict::Truth(true),
                "false" => Verdict::Truth(false),
                "unbounded" => Verdict::Unbounded,
                digits => Verdict::number(digits.parse::<i128>().map_err(|_| {
                    Refusal::Malformed("its verdict is not true, false, unbounded or a number")
                })?),
            };
        Ok(Certificate {
            query: self.question.read(nodes)?,
            verdict,
            run: self.run.as_ref().map(|run| run.read(nodes)).transpose()?,
            argument: self.proof.as_ref().map(|proof| proof.read(nodes, checker)).transpose()?,
        })
    }

    /// The text of a file. Fails unless reading that gives the very same certificate.
    pub fn write(
        name: &str,
        certificate: &Certificate,
        checker: &Checker,
        names: &Names,
    ) -> Result<Arc<str>, Refusal> {
        const UNSTATABLE: Refusal = Refusal::Beyond("the format cannot state it");
        let nodes = &Nodes::new(checker.net(), names);
        let document = Self {
            format: FORMAT.to_owned(),
            version: VERSION,
            name: name.to_owned(),
            question: Question::write(&certificate.query, nodes).ok_or(UNSTATABLE)?,
            verdict: certificate.verdict.to_string(),
            run: certificate.run.as_ref().map(|run| Run::write(run, nodes)),
            proof: certificate.argument.as_ref().map(|it| Proof::write(it, nodes, checker)).transpose()?,
        };
        let text = layout::to_text(&document).ok_or(UNSTATABLE)?;
        let read_back = Self::parse(&text).ok().and_then(|document| document.read(checker, names).ok());
        if read_back.as_ref() == Some(certificate) { Ok(text.into()) } else { Err(UNSTATABLE) }
    }
}
