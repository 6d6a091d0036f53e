//! Answers questions on the diagram of the reachable markings.
//!
//! The questions take turns, the cheapest first, under budgets that grow: a hard one starves no other.

mod ctl;
mod fair_cycles;
mod global;
pub mod horizon;
mod laps;
mod ltl;
mod milestones;
mod product;
mod runs;

use itertools::Itertools;
use petrace_contract::{Evidence, Fact, Proof};
use petrace_model::{
    Claim, Condition, Ctl, HashMap, Ltl, Measure, Net, Query, Question, QuestionId, Sum, Verdict, Witness,
};
use petrace_toolbox::automaton::Automaton;

use self::ctl::{CtlChecker, Solved};
use self::ltl::Violation;
use self::milestones::Milestones;
use crate::clock::{Clock, Halt, Outcome};
use crate::diagram::Set;
use crate::space::{StateSpace, size};

const FIRST_BUDGET: u64 = 1 << 18;
const BUDGET_GROWTH: u64 = 2;
/// On a part of the markings, a question gets this many turns before the part is widened.
const TURNS_WITHIN_A_PART: u32 = 3;
/// A trace may take this much work, or as much as the diagram did.
const TRACE_BUDGET: u64 = 1 << 22;

/// What a trace for a verdict would have to show.
enum Lead<'a> {
    Nothing,
    /// A path into these markings.
    Markings(Set),
    /// A path to a marking in which the sum is at least this large.
    Reaching(Sum, i128),
    Ctl(&'a Ctl, bool),
    Ltl(Violation<'a>),
}

pub struct Checker<'a, 'clock, 'link> {
    net: &'a Net,
    space: StateSpace<'a>,
    clock: &'a Clock<'clock, 'link>,
    /// The markings with a step that the space may lack. Empty if it is complete.
    frontier: Set,
    solved: Solved<'a>,
    /// For each open question: what its turns have found, and how many it has had.
    progress: HashMap<QuestionId, (Milestones, usize)>,
    automata: HashMap<&'a Ltl, Automaton>,
    /// Halved by each trace that outruns it, so that failed traces cannot hold up the verdicts for long.
    trace_budget: u64,
}

impl<'a, 'clock, 'link> Checker<'a, 'clock, 'link> {
    pub fn new(net: &'a Net, space: StateSpace<'a>, clock: &'a Clock<'clock, 'link>) -> Self {
        let trace_budget = TRACE_BUDGET.max(clock.now());
        let (solved, progress, automata) = Default::default();
        Self { net, space, clock, frontier: Set::empty(), solved, progress, automata, trace_budget }
    }

    pub fn answer_all(&mut self, questions: &'a [Question]) -> Outcome<()> {
        let mut open = questions.iter().sorted_by_cached_key(|question| cost(&question.query)).collect_vec();
        let (mut budget, mut ending) = (FIRST_BUDGET.max(self.space.forest.node_count() as u64), Ok(()));
        let mut facts_are_shared = false;
        self.share_bounds()?;
        while !open.is_empty() {
            let turn = if open.len() == 1 && facts_are_shared { u64::MAX } else { budget };
            for question in std::mem::take(&mut open) {
                let mut outcome = self.answer(question, turn);
                if outcome == Err(Halt::OutOfMemory) {
                    self.release_memory();
                    outcome = self.answer(question, turn);
                }
                match outcome {
                    Ok(()) => {}
                    Err(Halt::TurnOver) => open.push(question),
                    Err(Halt::OutOfMemory | Halt::LargeAutomaton) => ending = outcome,
                    Err(halt) => return Err(halt),
                }
            }
            if !open.is_empty() && !facts_are_shared {
                // Only a help to the other engines: it gets one turn, and its failure is no loss.
                self.clock.start_turn(budget, None);
                _ = self.share_dead_transitions();
                facts_are_shared = true;
            }
            budget = budget.saturating_mul(BUDGET_GROWTH);
        }
        ending
    }

    /// Answers those CTL questions that a part of the markings settles. `work` is what it took to build.
    fn answer_within(&mut self, frontier: Set, mut open: Vec<&'a Question>, work: u64) -> Outcome<()> {
        self.frontier = frontier;
        open.sort_by_cached_key(|question| cost(&question.query));
        for turn in 0..TURNS_WITHIN_A_PART {
            let budget = (FIRST_BUDGET / 4).max(work / 4).saturating_mul(BUDGET_GROWTH.pow(turn));
            for question in std::mem::take(&mut open) {
                match self.answer(question, budget) {
                    Err(Halt::TurnOver) => open.push(question),
                    Err(Halt::OutOfMemory) => self.release_memory(),
                    outcome => outcome?,
                }
            }
        }
        Ok(())
    }

    fn release_memory(&mut self) {
        self.solved = Solved::default();
        self.progress.clear();
        self.space.forest.release_memory();
    }

    fn share_bounds(&mut self) -> Outcome<()> {
        self.clock.start_turn(u64::MAX, None);
        let extremes = self.space.forest.place_extremes(&self.space.reachable)?;
        let bounds = extremes.iter_enumerated().map(|(place, extremes)| (place, extremes.most)).collect_vec();
        let mut session = self.clock.session();
        session.share_fact(Fact::Safe(bounds.iter().all(|&(_, bound)| bound <= 1)));
        session.share_fact(Fact::PlaceBounds(bounds));
        Ok(())
    }

    fn share_dead_transitions(&mut self) -> Outcome<()> {
        let transitions = self.space.net.transitions.indices();
        let each_alone = transitions.clone().map(|transition| vec![transition]).collect_vec();
        let enabled = self.space.enabled_groups(&self.space.reachable.clone(), &each_alone)?;
        let dead = transitions.filter(|transition| !enabled[transition.index()]).collect_vec();
        if !dead.is_empty() {
            self.clock.session().share_fact(Fact::DeadTransitions(dead));
        }
        if self.space.deadlocks()?.is_empty() {
            self.clock.session().share_fact(Fact::DeadlockFree);
        }
        Ok(())
    }

    /// Gives the question a turn.
    fn answer(&mut self, question: &'a Question, budget: u64) -> Outcome<()> {
        let (mut milestones, turns) = self.progress.remove(&question.id).unwrap_or_default();
        if !self.clock.session().is_open(question.id) {
            return Ok(());
        }
        self.clock.start_turn(budget, Some(question.id));
        let outcome = self.attempt(question, &mut milestones, turns);
        if outcome == Err(Halt::TurnOver) {
            self.progress.insert(question.id, (milestones, turns + 1));
        }
        outcome
    }

    fn attempt(
        &mut self,
        Question { id, query }: &'a Question,
        milestones: &mut Milestones,
        turns: usize,
    ) -> Outcome<()> {
        let Some((verdict, lead)) = self.decide(query, milestones, turns)? else { return Ok(()) };
        let mut witness = None;
        if self.clock.session().settings.wants_traces {
            self.clock.start_turn(self.trace_budget, Some(*id));
            match self.trace(query, lead, milestones) {
                Ok(found) => witness = found,
                Err(_) => self.trace_budget = FIRST_BUDGET.max(self.trace_budget / 2),
            }
        }
        let evidence = match (witness, query) {
            (
                Some(witness),
                Query::Reachable(_) | Query::Invariant(_) | Query::OneSafe(_) | Query::Ltl(..),
            ) => witness.into(),
            (illustration, _) => Evidence::Proof(Proof::Exhaustion, illustration),
        };
        self.clock.session().answer(*id, Claim::Decided(verdict), evidence);
        Ok(())
    }

    /// `None` if the verdict depends on what lies beyond the frontier.
    fn decide(
        &mut self,
        query: &'a Query,
        milestones: &mut Milestones,
        turns: usize,
    ) -> Outcome<Option<(Verdict, Lead<'a>)>> {
        let (reachable, space) = (self.space.reachable.clone(), &mut self.space);
        let settled_by = |markings: Set, verdict: bool| match markings.is_empty() {
            true => (Verdict::Truth(!verdict), Lead::Nothing),
            false => (Verdict::Truth(verdict), Lead::Markings(markings)),
        };
        let truth = |holds: bool| (Verdict::Truth(holds), Lead::Nothing);
        Ok(Some(match query {
            Query::Reachable(condition) => settled_by(space.find(&reachable, condition, true)?, true),
            Query::Invariant(condition) => settled_by(space.find(&reachable, condition, false)?, false),
            Query::Bound(sum) => {
                let most = space.forest.extremes(&reachable, sum)?.most;
                (Verdict::number(most), Lead::Reaching(sum.clone(), most))
            }
            Query::OneSafe(groups) => match space.find_group(groups, |total| total.most > 1)? {
                Some(crowded) => (Verdict::Truth(false), Lead::Reaching(crowded, 2)),
                None => truth(true),
            },
            Query::StableMarking(groups) => {
                truth(space.find_group(groups, |total| total.least == total.most)?.is_some())
            }
            Query::QuasiLive(groups) => truth(!space.enabled_groups(&reachable, groups)?.contains(&false)),
            Query::Live(groups) => settled_by(space.find_doomed(groups)?, false),
            Query::Reversible => settled_by(space.without_return()?, false),
            Query::Bounded => truth(true),
            Query::Count(measure) => (self.count(*measure)?, Lead::Nothing),
            Query::Ctl(formula) => {
                let Some(holds) = self.ctl(milestones).holds(formula, turns)? else { return Ok(None) };
                (Verdict::Truth(holds), Lead::Ctl(formula, holds))
            }
            Query::Ltl(formula, assumptions) => {
                if !self.automata.contains_key(formula) {
                    let automaton = Automaton::refuting(formula, Automaton::USUAL_LIMIT);
                    self.automata.insert(formula, automaton.map_err(|_| Halt::LargeAutomaton)?);
                }
                match space.find_violation(&self.automata[formula], assumptions, milestones)? {
                    Some(violation) => (Verdict::Truth(false), Lead::Ltl(violation)),
                    None => truth(true),
                }
            }
        }))
    }

    fn count(&mut self, measure: Measure) -> Outcome<Verdict> {
        let (net, space) = (self.space.net, &mut self.space);
        Ok(match measure {
            Measure::States => Verdict::number(space.forest.count_markings(&space.reachable)?),
            Measure::Edges => {
                let guards = space.guards(net.transitions.indices())?;
                Verdict::number(space.forest.count_enablings(&space.reachable, guards)?)
            }
            Measure::Deadlocks => {
                let deadlocks = space.deadlocks()?;
                Verdict::number(space.forest.count_markings(&deadlocks)?)
            }
            Measure::MaxTokensInPlace => {
                let extremes = space.forest.place_extremes(&space.reachable)?;
                Verdict::number(extremes.iter().map(|each| each.most).max().unwrap_or(0))
            }
            Measure::MaxTokensPerMarking => {
                Verdict::number(space.forest.extremes(&space.reachable, &Sum::of(net.places.indices()))?.most)
            }
        })
    }

    fn trace(
        &mut self,
        query: &Query,
        lead: Lead<'a>,
        milestones: &mut Milestones,
    ) -> Outcome<Option<Witness>> {
        let goal = match lead {
            Lead::Nothing => return Ok(None),
            Lead::Markings(markings) => markings,
            Lead::Reaching(sum, least) => {
                self.space.select(&self.space.reachable.clone(), &Condition::at_least(sum, least), true)?
            }
            Lead::Ctl(formula, holds) => return self.ctl(milestones).illustrate(formula, holds),
            Lead::Ltl(violation) => return self.space.counterexample(self.net, query, violation),
        };
        Ok(self.space.path_to(goal)?.map(Witness::Path))
    }

    fn ctl<'c>(&'c mut self, milestones: &'c mut Milestones) -> CtlChecker<'c, 'a> {
        CtlChecker { space: &mut self.space, frontier: &self.frontier, solved: &mut self.solved, milestones }
    }
}

/// A guess, good enough to put the questions in order: their fixed points, and then their size.
fn cost(query: &Query) -> (usize, usize) {
    let fixed_points = match query {
        Query::Ctl(formula) => ctl::effort(formula),
        Query::Ltl(..) | Query::Live(_) | Query::Reversible => 6,
        Query::Count(Measure::Edges | Measure::Deadlocks) => 2,
        _ => 0,
    };
    (fixed_points, query.conditions().into_iter().map(size).sum())
}
