//! From a verdict to its explanation: a short run that shows it, or the invariants that prove it.
//!
//! All of this follows the verdict and never changes it. It depends on the net and the question alone, not on
//! the engine that won, and it is budgeted by work: the same check prints the same words every time.

mod branching;
mod explorer;
mod goals;
mod invariants;
mod labelling;
mod lassos;
mod paths;
mod pumps;
mod runs;
mod waiting;

use std::sync::Arc;

pub(crate) use explorer::Explorer;
use invariants::Invariants;
pub(crate) use invariants::linear;
pub(crate) use labelling::Labeller;
use petrace_formats::Node;
use petrace_model::{self as model, Claim, Condition, Query, Replayed, TokenGame, TransitionId, Witness};
pub(crate) use waiting::Standstill;

use crate::narrator::words::{Words, counted};
use crate::problem::Problem;
use crate::race::Closure;
use crate::{Outcome, Verdict};

/// In steps of a few nanoseconds: enough for some ten thousand markings of a small net.
pub(crate) const WORK_ON_THE_GRAPH: usize = 15_000_000;

/// How much explaining is wanted.
#[derive(Clone, Copy)]
pub(crate) struct Detail {
    /// With none, nothing is explained.
    pub traces: usize,
    /// How far to explore for the first shortest run, in the unit of [`WORK_ON_THE_GRAPH`].
    pub work: usize,
}

pub(crate) struct Explainer {
    pub problem: Arc<Problem>,
    pub detail: Detail,
    explorer: Option<Option<Explorer>>,
    invariants: Option<Invariants>,
}

impl Explainer {
    pub fn new(problem: Arc<Problem>, detail: Detail) -> Self {
        Self { problem, detail, explorer: None, invariants: None }
    }

    fn explorer(&mut self) -> Option<&mut Explorer> {
        let work = self.detail.work;
        let wanted = self.detail.traces > 0;
        wanted.then(|| {
            self.explorer.get_or_insert_with(|| Explorer::new(&self.problem.model.net, work)).as_mut()
        })?
    }

    /// Gives the outcome its traces and the places that grow, and returns the replay of the first trace.
    pub fn illustrate(
        &mut self,
        outcome: &mut Outcome,
        query: &Query,
        closure: &Closure,
    ) -> Option<Replayed> {
        let (verdict, backing) = closure.decided.as_ref()?;
        let (problem, most) = (self.problem.clone(), self.detail.traces);
        let mut runs: Vec<(Witness, Replayed)> = Vec::new();
        let found = self.explorer().and_then(|explorer| runs::find(explorer, query, verdict, most));
        let agrees = |shown: &Claim| shown.agrees_with(&Claim::Decided(verdict.clone()));
        for run in found.iter().flatten() {
            let replayed = problem
                .model
                .net
                .replay(query, run)
                .ok()
                .filter(|replayed| replayed.shows.iter().all(agrees));
            if runs.len() < most && runs.iter().all(|earlier| earlier.0 != *run) {
                runs.extend(replayed.map(|replayed| (run.clone(), replayed)));
            }
        }
        if runs.is_empty() && found.is_none_or(|found| !found.is_empty()) {
            runs.extend(backing.run.as_deref().cloned());
        }

        if let Some(net) = problem.model.net.as_reference() {
            runs =
                runs.into_iter().filter_map(|(run, last)| Some((net.with_names(&run).ok()?, last))).collect();
        }

        let words = Words::new(&problem.model);
        let first = runs.first().map(|run| run.1.clone());
        let growing = first.iter().flat_map(|replayed| &replayed.growing);
        outcome.unbounded_places = growing.clone().map(|&place| words.place(place).to_owned()).collect();
        outcome.subjects.extend(growing.map(|&place| Node::Place(place)));
        let told = runs
            .into_iter()
            .take(most)
            .filter_map(|(run, replayed)| Some((words.trace(&run, &replayed)?, run)));
        (outcome.other_traces, outcome.witnesses) = told.unzip();
        outcome.trace = (!outcome.other_traces.is_empty()).then(|| outcome.other_traces.remove(0));
        first
    }

    /// If the outcome's first run ends with nothing enabled: what each waiting transition lacks.
    pub fn explain_standstill(&self, outcome: &mut Outcome, last: &Replayed) -> bool {
        let is_stuck = self.ends_in_deadlock(outcome);
        if is_stuck {
            let words = Words::new(&self.problem.model);
            let standstill = Standstill::new(&words, &last.marking);
            outcome.explanation.extend(standstill.sentences());
            outcome.subjects.extend(standstill.waiting().into_iter().map(Node::Transition));
            outcome.subjects.extend(last.marking.iter().map(|holding| Node::Place(holding.place)));
            outcome.subjects.dedup();
        }
        is_stuck
    }

    pub fn ends_in_deadlock(&self, outcome: &Outcome) -> bool {
        let (net, Some(Witness::Path(run))) = (&*self.problem.model.net, outcome.witnesses.first()) else {
            return false;
        };
        let mut marking = net.initial_marking();
        run.replay(net, &mut marking).is_ok() && net.is_deadlock(&marking)
    }

    /// The transitions that can never fire again after the run that illustrates a failure of liveness.
    pub fn lost_transitions(&mut self, query: &Query) -> Vec<TransitionId> {
        self.explorer()
            .and_then(|explorer| runs::point_of_no_return(explorer, query))
            .map(|loss| loss.1)
            .unwrap_or_default()
    }

    /// Why no reachable marking meets the goal, as clauses: invariants, if a few of them suffice.
    pub fn invariants_against(&mut self, goal: &Condition) -> Option<Vec<String>> {
        let net = self.problem.model.net.as_pt().filter(|_| self.detail.traces > 0)?;
        let needed = self.invariants.get_or_insert_with(|| Invariants::of(net)).ruling_out(net, goal)?;
        let words = Words::new(&self.problem.model);
        Some(needed.into_iter().map(|invariant| invariants::clause(&words, invariant)).collect())
    }

    /// The proof of a verdict that no run can show, in sentences.
    pub fn proof(&mut self, query: &Query, verdict: &model::Verdict) -> Vec<String> {
        let goal = match (query, verdict) {
            (Query::Bound(sum), model::Verdict::Number(bound)) => {
                i128::try_from(bound).ok().map(|bound| !Condition::at_most(sum.clone(), bound))
            }
            (Query::Bounded, model::Verdict::Truth(true)) => {
                return self.conservation().into_iter().collect();
            }
            (_, model::Verdict::Truth(holds)) => {
                query.goal().filter(|goal| goal.1 != *holds).map(|goal| goal.0)
            }
            _ => None,
        };
        let Some(goal) = goal else { return Vec::new() };
        if let Some(clauses) = self.invariants_against(&goal) {
            let opening = |position| if position == 0 { "Because" } else { "And" };
            return clauses
                .iter()
                .enumerate()
                .map(|(position, clause)| format!("{} {clause}.", opening(position)))
                .collect();
        }
        let net = self.problem.model.net.clone();
        let whole = self.explorer().and_then(|explorer| {
            let is_whole = explorer.exhaust();
            let graph = &explorer.graph;
            // A trusted outsider, or a false declaration of safety, may have made the verdict wrong.
            let is_exception = |state| goal.holds(&*net, graph.marking(state));
            (is_whole && !graph.states().any(is_exception)).then(|| graph.state_count())
        });
        whole
            .map(|states| {
                format!("The net has {}, and none is an exception.", counted(states, "reachable marking"))
            })
            .into_iter()
            .collect()
    }

    fn conservation(&mut self) -> Option<String> {
        let net = self.problem.model.net.as_pt().filter(|_| self.detail.traces > 0)?;
        let (first, all) = self.invariants.get_or_insert_with(|| Invariants::of(net)).bounding(net)?;
        let clause = invariants::clause(&Words::new(&self.problem.model), first);
        Some(match all - 1 {
            0 => format!("Because {clause}."),
            others => format!("Because {clause}, and likewise for {}.", counted(others, "more group")),
        })
    }
}

/// What to try about a question that stayed open.
pub(crate) fn advice(outcome: &Outcome) -> Option<&'static str> {
    let reason = &outcome.reason;
    match outcome.verdict {
        Verdict::Unknown if reason.contains("out of memory") => {
            Some("Try a larger --memory, or a smaller version of the model.")
        }
        Verdict::Unknown if reason.starts_with("time ran out") => {
            Some("Try a longer --time, or a smaller version of the model.")
        }
        Verdict::Unknown if reason.starts_with("no engine") => Some("Try without --engine and --profile."),
        Verdict::Unknown if reason.starts_with("every engine") => Some(
            "If the net is unbounded, try limiting the places that grow; otherwise try a smaller version of the model.",
        ),
        _ => None,
    }
}
