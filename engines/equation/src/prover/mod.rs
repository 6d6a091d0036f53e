//! Whether a condition can hold, by refining the state equation until it has no solution, or one that fires.

mod detours;
mod last_step;
mod lemmas;
mod ordering;
mod refinements;

use petrace_contract::{Fact, Session, Stop};
use petrace_model::{Condition, Marking, PlaceId, PtNet, Tokens, Trace, TransitionId};
use petrace_toolbox::firing::CompiledNet;
use petrace_toolbox::linear::{Literal, Outcome, StateEquation, Variable, place_invariants};

pub use self::lemmas::firings;
use self::lemmas::{Lemmas, Solution};
use self::ordering::{Counts, Ordering, Stuck};
pub use self::refinements::Refinements;
use crate::effort::{STEPS_PER_UNIT, charged, in_slices, size_within_memory};
use crate::traps_and_siphons::Closure;

/// The solver's steps allowed for the place invariants, for each node and arc.
const INVARIANT_STEPS: u64 = 100;
/// How many orders of a whole solution are tried.
const ORDERS: usize = 8;
/// How often rounding errors may force a fresh start within one attempt.
const MOST_FRESH_STARTS: usize = 3;

/// A firing sequence from the initial marking, and where it ends.
pub struct Run {
    pub trace: Trace,
    pub marking: Marking,
}

impl Run {
    pub fn empty(net: &CompiledNet) -> Self {
        Self { trace: Trace::default(), marking: net.initial.clone() }
    }
}

pub enum Reach {
    Never,
    By(Run),
    /// Every refinement allows these firing counts, but no order was found for them.
    Unsettled(Vec<(TransitionId, u64)>),
    OutOfWork,
}

/// How the refinement of one goal ended.
enum Refined {
    Settled(Reach),
    Stuck(Counts, Stuck),
}

pub struct Prover<'a> {
    pub equation: StateEquation<'a>,
    pub compiled: &'a CompiledNet,
    /// The number of nodes and arcs.
    pub size: u64,
    pub random: fastrand::Rng,
    refinements: Refinements,
    lemmas: Lemmas,
    ordering: Ordering<'a>,
    /// The firing counts and token counts, in the order in which they are made whole.
    unknowns: Vec<Variable>,
    last_restart: u64,
    /// The session's revision when its knowledge was last read.
    revision: u64,
}

impl<'a> Prover<'a> {
    /// Starts from the session's knowledge, the empty siphons and the place invariants.
    pub fn new(
        net: &'a PtNet,
        compiled: &'a CompiledNet,
        refinements: Refinements,
        session: &mut Session,
    ) -> Result<Self, Stop> {
        let (size, seed) = (size_within_memory(net, session)?, session.settings.seed);
        session.work(4 * size)?;
        let mut equation = StateEquation::new(net, session.knowledge(), seed)?;
        let lemmas = Lemmas::new(net);
        let starved = lemmas.siphons.starved(&compiled.initial);
        starved.indices().filter(|&each| starved[each]).for_each(|each| equation.learn_dead(each));
        equation.learn_invariants(&place_invariants(net, INVARIANT_STEPS * size).unwrap_or_default());
        Ok(Self {
            unknowns: equation.tokens.iter().chain(&equation.firings).copied().collect(),
            equation,
            compiled,
            size,
            random: fastrand::Rng::with_seed(seed),
            refinements,
            lemmas,
            ordering: Ordering::new(net, compiled, seed),
            last_restart: 0,
            revision: session.revision(),
        })
    }

    pub fn siphons(&self) -> &Closure {
        &self.lemmas.siphons
    }

    /// Reads what the other engines have found out about the net, and tells them what is new here.
    pub fn exchange_facts(&mut self, session: &mut Session) {
        let (net, equation) = (self.equation.net, &mut self.equation);
        if self.revision != session.revision() {
            equation.learn(session.knowledge());
        }
        let knowledge = session.knowledge();
        let is_news =
            |&(place, bound): &(PlaceId, Tokens)| knowledge.bound(place).is_none_or(|known| bound < known);
        let bounds = net.places.indices().filter_map(|place| Some((place, equation.place_bound(place)?)));
        let is_safe = bounds.clone().filter(|each| each.1 <= 1).count() == net.places.len();
        let bounds: Vec<_> = bounds.filter(is_news).collect();
        let dead =
            net.transitions.indices().filter(|&each| equation.is_dead(each) && !knowledge.is_dead(each));
        let dead: Vec<_> = dead.collect();
        let facts = [
            (is_safe && knowledge.safe.is_none()).then_some(Fact::Safe(true)),
            (!bounds.is_empty()).then_some(Fact::PlaceBounds(bounds)),
            (!dead.is_empty()).then_some(Fact::DeadTransitions(dead)),
        ];
        facts.into_iter().flatten().for_each(|fact| session.share_fact(fact));
        self.revision = session.revision();
    }

    /// Lowers the variable's known upper bound as far as the equation allows, with no further refinement.
    pub fn tighten(
        &mut self,
        variable: Variable,
        budget: u64,
        session: &mut Session,
    ) -> Result<Outcome, Stop> {
        self.restart_if_worn();
        let deadline = session.work_done().saturating_add(budget);
        in_slices(&mut self.equation, session, deadline, |equation, limit| equation.tighten(variable, limit))
    }

    /// Solves the equation as it stands.
    pub fn solve(&mut self, goal: Literal, deadline: u64, session: &mut Session) -> Result<Outcome, Stop> {
        in_slices(&mut self.equation, session, deadline, |equation, limit| equation.solver.solve(goal, limit))
    }

    /// Whether a reachable marking satisfies the goal, as far as `budget` units of work can tell.
    pub fn decide(&mut self, goal: &Condition, budget: u64, session: &mut Session) -> Result<Reach, Stop> {
        if goal.holds(self.equation.net, &self.compiled.initial) {
            return Ok(Reach::By(Run::empty(self.compiled)));
        }
        self.restart_if_worn();
        let mut literal = charged(&mut self.equation, session, |equation| equation.encode(goal, true))?;
        let deadline = session.work_done().saturating_add(budget);
        let mut refined = self.refine(goal, literal, session.work_done().midpoint(deadline), session)?;
        if matches!(refined, Refined::Settled(Reach::OutOfWork)) {
            literal = self.equation.solver.carefully(literal);
            refined = self.refine(goal, literal, deadline, session)?;
        }
        let (counts, stuck) = match refined {
            Refined::Settled(reach) => return Ok(reach),
            Refined::Stuck(counts, stuck) => (counts, stuck),
        };
        // What follows adds many constraints that no other goal needs.
        session.work(self.size)?;
        let lean = self.equation.clone();
        let reach = self.persist(goal, literal, (counts, stuck), deadline, session);
        self.equation = lean;
        self.last_restart = 0;
        reach
    }

    /// Goes on after a solution that does not fire: with half of the work left for each way.
    fn persist(
        &mut self,
        goal: &Condition,
        literal: Literal,
        first: (Counts, Stuck),
        deadline: u64,
        session: &mut Session,
    ) -> Result<Reach, Stop> {
        let hint =
            first.0.iter_enumerated().filter(|each| *each.1 > 0).map(|(id, &count)| (id, count)).collect();
        let halfway = session.work_done().midpoint(deadline);
        if self.refinements.detours
            && let Some(run) = self.take_detours(goal, literal, &first, halfway, session)?
        {
            return Ok(Reach::By(run));
        }
        if self.refinements.induction {
            let shortest = charged(&mut self.equation, session, |equation| {
                equation.solver.restart();
                let last_step = last_step::encode(equation, goal);
                equation.solver.all(vec![literal, last_step])
            })?;
            if let Refined::Settled(reach @ (Reach::Never | Reach::By(_))) =
                self.refine(goal, shortest, deadline, session)?
            {
                return Ok(reach);
            }
        }
        Ok(Reach::Unsettled(hint))
    }

    /// Solves for `literal`, and refines until no solution is left, or one withstands every refinement.
    fn refine(
        &mut self,
        goal: &Condition,
        literal: Literal,
        deadline: u64,
        session: &mut Session,
    ) -> Result<Refined, Stop> {
        let Refinements { traps, causality, integers, .. } = self.refinements;
        let (mut solutions, mut fresh_starts) = (0_u64, 0);
        loop {
            match self.solve(literal, deadline, session)? {
                Outcome::Solution => solutions += 1,
                Outcome::Impossible => return Ok(Refined::Settled(Reach::Never)),
                Outcome::Inexact if fresh_starts < MOST_FRESH_STARTS => {
                    fresh_starts += 1;
                    self.equation.solver.restart();
                    continue;
                }
                Outcome::Inexact | Outcome::OutOfWork => return Ok(Refined::Settled(Reach::OutOfWork)),
            }
            session.work(1 + self.size / 8)?;
            let solution = Solution::of(&self.equation);
            let is_refined = charged(&mut self.equation, session, |equation| {
                let has_no_cause = causality && self.lemmas.add_causes(equation, &solution);
                (traps && self.lemmas.add_traps(equation, &solution))
                    || has_no_cause
                    || (integers && equation.solver.branch_on_fractions(&self.unknowns))
            })?;
            // Even a faulty solution may pass through the goal, so a few of those are tried too.
            if !is_refined || solutions.is_power_of_two() {
                let orders = if is_refined { 1 } else { ORDERS };
                let halfway = session.work_done().midpoint(deadline).max(session.work_done() + self.size);
                match self.ordering.find(goal, &solution.counts, orders, halfway, session)? {
                    Ok(run) => return Ok(Refined::Settled(Reach::By(run))),
                    Err(stuck) if !is_refined => return Ok(Refined::Stuck(solution.counts, stuck)),
                    Err(_) => {}
                }
            }
        }
    }

    /// A basis left over from other goals is dense, and leads to roundabout solutions.
    fn restart_if_worn(&mut self) {
        let work = self.equation.solver.work_done();
        if work.saturating_sub(self.last_restart) > 8 * STEPS_PER_UNIT * self.size {
            self.equation.solver.restart();
            self.last_restart = work;
        }
    }
}
