//! Certificates, their files, and the checker that decides whether one proves its claim about a net.
//!
//! The checker trusts the model's firing rule, and no engine. All its arithmetic is exact: an overflow is a
//! refusal. `docs/certificates.md` describes the format and each rule.

mod aim;
mod closed_set;
mod file;
mod formula;
mod graph;
mod ground;
mod invariant;
mod refusal;
mod refutation;

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

pub use aim::Aim;
pub use closed_set::ClosedSet;
pub use file::{Document, FormatError};
pub use formula::{Formula, Terms};
pub use graph::Graph;
pub use ground::Ground;
pub use invariant::{Exclusion, Invariant};
use petrace_model::{Claim, Net, Query, Rejection, Trace, Verdict, Witness};
pub use refusal::Refusal;
use refutation::Assumptions;
pub use refutation::{Arcs, Multipliers, Step};
use serde::{Deserialize, Serialize};

const MOST_FIRINGS_REPLAYED: u64 = 1 << 32;

/// That a question has a verdict, and why. A bound may need both a run and an argument.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Certificate {
    pub query: Query,
    pub verdict: Verdict,
    pub run: Option<Witness>,
    pub argument: Option<Argument>,
}

/// Evidence about all runs. The first two speak of the nodes of the [`Ground`] net.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Argument {
    Multipliers(Aim, Vec<Step>),
    Invariant(Aim, Invariant),
    ClosedSet(Arc<ClosedSet>),
}

impl Argument {
    /// For the way from a worker to the race.
    pub fn encode(&self) -> String {
        serde_json::to_string(self).unwrap_or_default()
    }

    pub fn decode(text: &str) -> Option<Self> {
        serde_json::from_str(text).ok()
    }
}

impl Certificate {
    /// In words: "trace", "multipliers", "trace and closed set".
    pub fn kind(&self) -> String {
        let run = self.run.as_ref().map(|run| match run {
            Witness::Path(_) => "trace",
            Witness::Lasso { .. } => "lasso",
            Witness::Pump(_) => "pumping run",
            Witness::Tour(_) => "tour",
        });
        let argument = self.argument.as_ref().map(|argument| match argument {
            Argument::Multipliers(..) => "multipliers",
            Argument::Invariant(..) => "inductive invariant",
            Argument::ClosedSet(_) => "closed set",
        });
        Vec::from_iter(run.into_iter().chain(argument)).join(" and ")
    }
}

/// Checks certificates against one net.
pub struct Checker {
    net: Arc<Net>,
    ground: OnceLock<Result<Ground, Refusal>>,
    /// The last set found to be closed, since many verdicts may rest on one.
    explored: Mutex<Option<(Arc<ClosedSet>, Arc<Graph>)>>,
}

impl Checker {
    pub fn new(net: Arc<Net>) -> Self {
        Self { net, ground: OnceLock::new(), explored: Mutex::default() }
    }

    pub fn net(&self) -> &Arc<Net> {
        &self.net
    }

    pub fn ground(&self) -> Result<&Ground, Refusal> {
        self.ground.get_or_init(|| Ground::of(&self.net)).as_ref().map_err(Refusal::clone)
    }

    /// Succeeds only if the certificate's question has its verdict on this net.
    pub fn check(&self, Certificate { query, verdict, run, argument }: &Certificate) -> Result<(), Refusal> {
        let mut shown = Vec::new();
        if let Some(run) = run {
            if run.traces().into_iter().any(|trace| cost(trace) > MOST_FIRINGS_REPLAYED) {
                return Err(Rejection::TooLong.into());
            }
            shown.push(self.net.replay(query, run)?.shows.ok_or(Refusal::ShowsNothing)?);
        }
        if let Some(argument) = argument {
            shown.push(self.proved_by(argument, query)?);
        }
        let proves = match shown[..] {
            [Claim::AtLeast(least), Claim::AtMost(most)] => {
                least == most && *verdict == Verdict::number(most)
            }
            _ => shown.contains(&Claim::Decided(verdict.clone())),
        };
        if proves { Ok(()) } else { Err(shown.pop().map_or(Refusal::ShowsNothing, Refusal::ShowsOther)) }
    }

    /// What the argument proves about the question.
    pub fn proved_by(&self, argument: &Argument, query: &Query) -> Result<Claim, Refusal> {
        match argument {
            Argument::Multipliers(aim, steps) => {
                self.rule_out(*aim, query, |assumptions, goal| assumptions.refute(goal, steps))
            }
            Argument::Invariant(aim, invariant) => {
                self.rule_out(*aim, query, |assumptions, goal| invariant.excludes(assumptions, goal))
            }
            Argument::ClosedSet(set) => self.graph_within(set)?.verdict(&self.net, query).map(Claim::Decided),
        }
    }

    fn rule_out(
        &self,
        aim: Aim,
        query: &Query,
        refute: impl FnOnce(&mut Assumptions, Formula) -> Result<(), Refusal>,
    ) -> Result<Claim, Refusal> {
        let (forbidden, claim) = aim.forbidden(&self.net, query).ok_or(Refusal::ShowsNothing)?;
        let ground = self.ground()?;
        let goal = Formula::of(&ground.net, &ground.condition(&forbidden)?)?;
        refute(&mut Assumptions::new(&Arcs::of(&ground.net)), goal).map(|()| claim)
    }

    fn graph_within(&self, set: &Arc<ClosedSet>) -> Result<Arc<Graph>, Refusal> {
        let mut explored = self.explored.lock().unwrap_or_else(PoisonError::into_inner);
        match &*explored {
            Some((last, graph)) if last == set => Ok(graph.clone()),
            _ => Ok(explored.insert((set.clone(), set.graph(&self.net)?.into())).1.clone()),
        }
    }
}

/// About how many firings a replay takes: it fires three rounds of a block, and extrapolates the others.
fn cost(trace: &Trace) -> u64 {
    let of_step = |step: &petrace_model::Step| match step {
        petrace_model::Step::Fire(_) => 1,
        petrace_model::Step::Repeat(block, times) => cost(block).saturating_mul(3.min(*times)),
    };
    trace.steps.iter().map(of_step).fold(1, u64::saturating_add)
}
