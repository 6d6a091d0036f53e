//! Random lassos (after Grosu and Smolka), guided by the automaton.
//!
//! A walk stores no markings. It keeps the set of states that the automaton can be in, and takes back a step
//! that empties the set or leads it away from acceptance. It refutes the formula when it gets to a terminal
//! state, or to a deadlock or a repeated marking whose cycle the automaton accepts.
//!
//! Half the walks follow plans toward the guards of the edges that the automaton has yet to take.

use fastrand::Rng;
use petrace_contract::{Session, Stop, Task};
use petrace_model::{Claim, HashMap, Net, Trace, Witness};
use petrace_toolbox::automaton::{Automaton, AutomatonState, Edge, Strength, Valuation};
use smallvec::SmallVec;

use super::{Translated, prefix, translate};
use crate::store::trimmed;
use crate::temporal::compass::{Compass, Course};
use crate::temporal::manner::{Chooser, Manner};
use crate::{ConditionId, Procedure, Semantics, Word};

const FIRST_BUDGET: u64 = 1 << 7;
const SHORTEST_WALK: u64 = 64;
const LARGEST_BUDGET: u64 = 1 << 22;
/// More than a walk ever takes for a unit of its work.
const BYTES_PER_WORK: usize = 128;
/// Going back to the initial marking costs about one unit of work for this many places.
const PLACES_PER_WORK: usize = 16;
/// What testing a cycle costs besides its length, in steps of the walk.
const COST_OF_A_TEST: usize = 8;

pub struct RandomLassos;

impl Procedure for RandomLassos {
    fn run<S: Semantics>(mut semantics: S, task: &Task, session: &mut Session) -> Result<(), Stop> {
        let (mut open, ending) = translate(task, session);
        let mut random = Rng::with_seed(session.settings.seed);
        let mut compass = Compass::new(random.fork());
        let mut budget = FIRST_BUDGET;
        while !open.is_empty() {
            for translated in &open {
                Walker::new(&mut semantics, translated, &mut compass, &mut random)
                    .take_turn(&task.net, budget, session)?;
            }
            open.retain(|translated| session.is_open(translated.question.id));
            budget = LARGEST_BUDGET.min(budget + budget / 2);
        }
        ending
    }
}

/// An edge that reads nothing, as those of a `next` do, only gives the walk a step to prepare for a later one.
fn first_hurdle(
    automaton: &Automaton,
    next: (AutomatonState, usize),
    random: &mut Rng,
) -> (AutomatonState, usize) {
    let after = |&(state, edge): &(AutomatonState, usize)| {
        let Edge { ref guard, target, .. } = automaton.states[state].edges[edge];
        let later = random.choice(0..automaton.states[target].edges.len())?;
        (guard.support() == 0 && target != state).then_some((target, later))
    };
    std::iter::successors(Some(next), after).take(automaton.states.len()).last().unwrap_or(next)
}

/// The states that the automaton can be in.
type Frontier = SmallVec<[AutomatonState; 8]>;

/// How one walk goes.
struct Style {
    work: u64,
    /// How many steps may be taken back in a row, before any that the automaton survives will do.
    retries: u32,
    plans: bool,
    /// Whether plans look beyond the edges that read nothing. On a large net that takes much of a walk's work.
    prepares: bool,
    /// Before the automaton can accept, and while it can.
    manners: [Manner; 2],
    /// One step in this many is drawn uniformly.
    lapse: u32,
    /// The walk changes its ways, and its aim, once in this many steps.
    reign: u32,
}

impl Style {
    fn draw(shortest: u64, longest: u64, random: &mut Rng) -> Self {
        use Manner::{Habit, Homing, Priority, Uniform};
        // A walk twice as long is half as likely, so each length gets about the same share of the work.
        let work = shortest.saturating_mul(1 << random.u32(1..).trailing_zeros()).min(longest);
        Self {
            work,
            retries: [0, 2, 8, 32][random.usize(..4)],
            plans: random.bool(),
            prepares: random.u8(..4) == 0,
            manners: [
                [Uniform, Uniform, Priority, Habit][random.usize(..4)],
                [Uniform, Priority, Habit, Homing, Homing][random.usize(..5)],
            ],
            lapse: [8, 64, u32::MAX, u32::MAX][random.usize(..4)],
            reign: 8 << random.u32(..12),
        }
    }
}

struct Walker<'a, S: Semantics> {
    semantics: &'a mut S,
    translated: &'a Translated<'a>,
    automaton: &'a Automaton,
    random: &'a mut Rng,
    conditions: Vec<ConditionId>,
    compass: &'a mut Compass,
    /// The guards that have been aimed at, by their states and edges.
    aims: HashMap<(AutomatonState, usize), ConditionId>,
    course: Option<Course>,
    chooser: Chooser<S::Label>,
    fired: Vec<S::Label>,
    /// The valuation of each marking on the walk, all of which the frontier has read.
    word: Vec<Valuation>,
    frontier: Frontier,
    /// The last position of each marking at which the automaton could accept, by its fingerprint.
    visits: HashMap<u64, usize>,
    /// Of the last marking that the walk may have had to go back to.
    code: Vec<Word>,
}

impl<'a, S: Semantics> Walker<'a, S> {
    fn new(
        semantics: &'a mut S,
        translated: &'a Translated<'a>,
        compass: &'a mut Compass,
        random: &'a mut Rng,
    ) -> Self {
        let automaton = &translated.automaton;
        semantics.unwatch_all();
        compass.forget_conditions();
        let conditions = automaton.propositions.iter().map(|condition| semantics.watch(condition)).collect();
        let (aims, course, fired, word, frontier, visits, code) = Default::default();
        let chooser = Chooser::new();
        Self {
            semantics,
            translated,
            automaton,
            random,
            conditions,
            compass,
            aims,
            course,
            chooser,
            fired,
            word,
            frontier,
            visits,
            code,
        }
    }

    fn take_turn(&mut self, net: &Net, budget: u64, session: &mut Session) -> Result<(), Stop> {
        let deadline = session.work_done() + budget;
        let restart = (4 + net.place_count() / PLACES_PER_WORK) as u64;
        let shortest = SHORTEST_WALK + 4 * restart;
        let longest = (shortest + budget).min((session.settings.memory / BYTES_PER_WORK) as u64);
        while session.work_done() < deadline && session.is_open(self.translated.question.id) {
            session.work(restart)?;
            let style = Style::draw(shortest, longest, self.random);
            match self.walk(&style, net, session) {
                Err(Stop::Overflow) => {}
                outcome => outcome?,
            }
        }
        Ok(())
    }

    fn walk(&mut self, style: &Style, net: &Net, session: &mut Session) -> Result<(), Stop> {
        let question = self.translated.question;
        self.semantics.restart();
        self.fired.clear();
        self.visits = HashMap::default();
        self.word = vec![self.valuation()?];
        self.frontier = self.after(&[Automaton::INITIAL], self.word[0]);
        self.compass.vary();
        self.change_ways();
        let deadline = session.work_done() + style.work;
        let mut credit = 4 * COST_OF_A_TEST;
        while let Some(distance) = self.distance(&self.frontier) {
            if self.frontier.iter().any(|&state| self.automaton.states[state].strength == Strength::Terminal)
            {
                prefix::refute(net, question, self.trace(&self.fired), self.semantics, session);
                break;
            }
            credit += 2;
            let position = self.fired.len();
            if distance == 0
                && let Some(earlier) =
                    self.visits.insert(self.semantics.fingerprint(&mut self.code)?, position)
                && let Some(left) = credit.checked_sub(position - earlier + COST_OF_A_TEST)
            {
                credit = left;
                if self.automaton.accepts_repeated(&self.frontier, &self.word[earlier + 1..]) {
                    return self.report_lasso(earlier, session);
                }
                self.change_ways();
            }
            if session.work_done() > deadline || !self.step(style, distance, session)? {
                let is_deadlock = self.semantics.random_enabled(self.random)?.is_none();
                if is_deadlock && self.automaton.accepts_repeated(&self.frontier, &self.word[position..]) {
                    session.answer(question.id, Claim::truth(false), Witness::Path(self.trace(&self.fired)));
                }
                break;
            }
        }
        Ok(())
    }

    fn change_ways(&mut self) {
        self.chooser.change_ways(self.random);
        self.course = None;
    }

    /// Returns whether it moved.
    fn step(&mut self, style: &Style, distance: u32, session: &mut Session) -> Result<bool, Stop> {
        if self.random.u32(..style.reign) == 0 {
            self.change_ways();
        }
        let lapses = self.random.u32(..style.lapse) == 0;
        let manner = if lapses { Manner::Uniform } else { style.manners[usize::from(distance == 0)] };
        let mut planned = if style.plans && !lapses { self.steer(style, session)? } else { None };
        let mut is_retry = false;
        if self.may_go_astray(distance) {
            self.encode()?;
        }
        for attempt in 0..style.retries + 4 {
            session.work(2 + self.code.len() as u64 / 16)?;
            let label = match planned.take() {
                None => {
                    let is_retry = std::mem::replace(&mut is_retry, true);
                    self.chooser.choose(manner, is_retry, self.semantics, self.random, session)?
                }
                planned => planned,
            };
            let Some(label) = label else { break };
            self.semantics.fire(&label)?;
            let valuation = self.valuation()?;
            let frontier = self.after(&self.frontier, valuation);
            if self.distance(&frontier).is_some_and(|new| new <= distance || attempt >= style.retries) {
                self.fired.push(label);
                self.word.push(valuation);
                if std::mem::replace(&mut self.frontier, frontier) != self.frontier {
                    self.course = None;
                }
                return Ok(true);
            }
            self.semantics.decode(&self.code);
        }
        Ok(false)
    }

    /// Whether the next marking could take the frontier further from acceptance.
    fn may_go_astray(&self, distance: u32) -> bool {
        let mut edges = self.frontier.iter().flat_map(|&state| &self.automaton.states[state].edges);
        !edges
            .any(|edge| edge.guard.support() == 0 && self.automaton.states[edge.target].distance <= distance)
    }

    /// A step toward the guard of an edge that brings the frontier a new state, or a mark.
    fn steer(&mut self, style: &Style, session: &mut Session) -> Result<Option<S::Label>, Stop> {
        if self.course.is_none() {
            let states = &self.automaton.states;
            let edges = self
                .frontier
                .iter()
                .flat_map(|&state| (0..states[state].edges.len()).map(move |edge| (state, edge)));
            let useful = edges.filter(|&(source, edge)| {
                let Edge { target, marks, .. } = states[source].edges[edge];
                let is_progress = states[target].component < states[source].component
                    || states[target].distance < states[source].distance;
                is_progress && !self.frontier.contains(&target)
                    || marks != 0 && states[source].strength == Strength::Strong
            });
            let Some(next) = useful.min_by_key(|_| self.random.u32(..)) else { return Ok(None) };
            let chosen @ (state, edge) =
                if style.prepares { first_hurdle(self.automaton, next, self.random) } else { next };
            let watch = || self.semantics.watch(&self.automaton.condition(&states[state].edges[edge].guard));
            self.course = Some(Course::new(*self.aims.entry(chosen).or_insert_with(watch), 0));
        }
        self.course.as_mut().map_or(Ok(None), |course| self.compass.steer(course, self.semantics, session))
    }

    fn valuation(&mut self) -> Result<Valuation, Stop> {
        let mut conditions = self.conditions.iter().rev();
        conditions
            .try_fold(0, |valuation, &each| Ok(valuation << 1 | Valuation::from(self.semantics.holds(each)?)))
    }

    fn after(&self, frontier: &[AutomatonState], valuation: Valuation) -> Frontier {
        let mut next = Frontier::new();
        for edge in frontier.iter().flat_map(|&state| self.automaton.edges(state, valuation)) {
            if !next.contains(&edge.target) {
                next.push(edge.target);
            }
        }
        next
    }

    /// How far the frontier is from acceptance; none if it is empty.
    fn distance(&self, frontier: &Frontier) -> Option<u32> {
        frontier.iter().map(|&state| self.automaton.states[state].distance).min()
    }

    fn encode(&mut self) -> Result<(), Stop> {
        self.code.clear();
        self.semantics.encode(&mut self.code)
    }

    fn trace(&self, labels: &[S::Label]) -> Trace {
        labels.iter().map(|label| self.semantics.firing(label)).collect()
    }

    /// Reports the lasso that returns to `start`, unless it was only the fingerprints that matched.
    fn report_lasso(&mut self, start: usize, session: &mut Session) -> Result<(), Stop> {
        self.encode()?;
        let at_the_end = std::mem::take(&mut self.code);
        self.semantics.restart();
        self.fired[..start].iter().try_for_each(|label| self.semantics.fire(label))?;
        self.encode()?;
        if trimmed(&self.code) == trimmed(&at_the_end) {
            let (stem, cycle) = self.fired.split_at(start);
            let lasso = Witness::Lasso { stem: self.trace(stem), cycle: self.trace(cycle) };
            session.answer(self.translated.question.id, Claim::truth(false), lasso);
        }
        Ok(())
    }
}
