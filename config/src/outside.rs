//! Outside engines: programs that speak the Model Checking Contest's protocol.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::{self, Path};
use std::sync::{Mutex, PoisonError};

use petrace_contract::{Engine, Role, Stop};
use petrace_formats::{Diagnostic, Examination};
use petrace_model::{NetFeature, QueryKind};
use serde::{Deserialize, Serialize};
use toml::Spanned;

use crate::reader::Reader;

const FAMILY: &str = "outside";
/// About what the leading solver of a built-in rule has.
const USUAL_SHARE: f64 = 4.0;
const LONGEST_NAME: usize = 32;

#[derive(Clone, Debug)]
pub struct OutsideEngine {
    /// How the planner sees it.
    pub engine: Engine,
    pub program: Program,
    pub examinations: Vec<Examination>,
    /// Whether its answers are verdicts, and not only hints.
    pub trusted: bool,
    /// Its share, unless a rule names it.
    pub(crate) share: f64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Program {
    /// Absolute, or a bare name to be looked up in `PATH`.
    pub path: OsString,
    pub arguments: Vec<String>,
    pub environment: BTreeMap<String, String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct WrittenOutsideEngine {
    name: Spanned<String>,
    command: Spanned<Vec<String>>,
    #[serde(default)]
    environment: BTreeMap<String, String>,
    examinations: Option<Vec<Spanned<String>>>,
    #[serde(default)]
    coloured: bool,
    #[serde(default)]
    trusted: bool,
    cores: Option<NonZeroUsize>,
    share: Option<Spanned<f64>>,
}

impl Reader<'_> {
    /// The catalogue must hold the outside engines before this one.
    pub(crate) fn outside_engine(&self, written: WrittenOutsideEngine) -> Result<OutsideEngine, Diagnostic> {
        let WrittenOutsideEngine {
            name,
            command,
            environment,
            examinations,
            coloured,
            trusted,
            cores,
            share,
        } = written;
        let engine = Engine {
            name: self.fresh_name(&name)?,
            family: FAMILY,
            summary: if trusted { "an outside engine, trusted" } else { "an outside engine, for hints" },
            role: Role::Solver,
            questions: &QueryKind::ALL,
            accepts: if coloured {
                &[NetFeature::ReadArcs, NetFeature::Capacities, NetFeature::Colours]
            } else {
                &[NetFeature::ReadArcs, NetFeature::Capacities]
            },
            requires: &[],
            options: &[],
            cores: cores.map_or(1, NonZeroUsize::get),
            techniques: &[],
            run: |_, _| Err(Stop::declined("an outside engine runs only in a race")),
        };
        let Some((path, arguments)) = command.get_ref().split_first().filter(|words| !words.0.is_empty())
        else {
            return Err(
                self.expected(command.span(), "a program and its arguments: [\"tool/BenchKit_head.sh\"]")
            );
        };
        let examination = |word: &Spanned<String>| {
            let unknown = || self.unknown("examination", word, Examination::ALL.map(Examination::name));
            Examination::named(word.get_ref()).ok_or_else(unknown)
        };
        Ok(OutsideEngine {
            engine,
            program: Program {
                path: self.beside_the_profile(path),
                arguments: arguments.to_vec(),
                environment,
            },
            examinations: match examinations {
                Some(words) => words.iter().map(examination).collect::<Result<_, _>>()?,
                None => Examination::ALL.to_vec(),
            },
            trusted,
            share: share.map_or(Ok(USUAL_SHARE), |share| self.share(&share))?,
        })
    }

    /// The name is printed in answers and passed on command lines, so it is kept plain.
    fn fresh_name(&self, name: &Spanned<String>) -> Result<&'static str, Diagnostic> {
        let word = name.get_ref();
        let is_plain = word.starts_with(|first: char| first.is_ascii_alphabetic())
            && word.chars().all(|each| each.is_ascii_alphanumeric() || "-_.".contains(each));
        if !is_plain || word.len() > LONGEST_NAME {
            let wanted =
                format!("a letter and then letters, digits, `-`, `_` or `.`, {LONGEST_NAME} at most");
            return Err(self.expected(name.span(), &wanted));
        }
        if word == FAMILY || self.catalogue.iter().any(|each| crate::selects(word, each)) {
            let message = format!("`{word}` is the name of another engine or of a family");
            return Err(self.source.error(name.span(), message, "choose another name"));
        }
        Ok(intern(word))
    }

    /// The program runs in a scratch folder, where a relative path would mean nothing.
    fn beside_the_profile(&self, program: &str) -> OsString {
        if !program.contains('/') {
            return program.into();
        }
        let joined = Path::new(self.source.name()).with_file_name("").join(program);
        path::absolute(&joined).unwrap_or(joined).into()
    }
}

/// Engines' names last for ever. A server reads its profile again and again, so each is kept only once.
fn intern(name: &str) -> &'static str {
    static NAMES: Mutex<BTreeSet<&str>> = Mutex::new(BTreeSet::new());
    let mut names = NAMES.lock().unwrap_or_else(PoisonError::into_inner);
    let kept = names.get(name).copied().unwrap_or_else(|| name.to_owned().leak());
    names.insert(kept);
    kept
}
