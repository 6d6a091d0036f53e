//! Random lassos (after Grosu and Smolka), guided by the automaton.
//!
//! A walk stores no markings. It keeps the set of states that the automaton can be in, and takes back a step
//! that empties the set or leads it away from acceptance. It refutes the formula when it gets to a terminal
//! state, or to a deadlock or a repeated marking whose cycle the automaton accepts.
//!
//! Among many concurrent transitions a uniform walk hardly ever returns to a marking. So walks also follow
//! random *priorities*, which keep them to a few transitions.

use std::hash::BuildHasher;

use fastrand::Rng;
use petrace_contract::{Session, Stop, Task};
use petrace_model::{Claim, HashMap, Net, Trace, Witness};
use petrace_toolbox::automaton::{Automaton, AutomatonState, Strength, Valuation};
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::{Translated, prefix, translate};
use crate::{Codes, ConditionId, Procedure, Semantics, Word};

const FIRST_BUDGET: u64 = 1 << 7;
const SHORTEST_WALK: usize = 32;
const LARGEST_BUDGET: u64 = 1 << 22;
/// More than a step of a walk ever takes, in bytes.
const BYTES_PER_STEP: usize = 256;
/// What testing a cycle costs besides its length, in steps of the walk.
const COST_OF_A_TEST: usize = 8;

pub struct RandomLassos;

impl Procedure for RandomLassos {
    fn run<S: Semantics>(mut semantics: S, task: &Task, session: &mut Session) -> Result<(), Stop> {
        let (mut open, ending) = translate(task, session);
        let mut random = Rng::with_seed(session.settings.seed);
        let mut budget = FIRST_BUDGET;
        while !open.is_empty() {
            for translated in &open {
                Walker::new(&mut semantics, translated, &mut random).take_turn(&task.net, budget, session)?;
            }
            open.retain(|translated| session.is_open(translated.question.id));
            budget = LARGEST_BUDGET.min(budget + budget / 2);
        }
        ending
    }
}

/// The states that the automaton can be in.
type Frontier = SmallVec<[AutomatonState; 8]>;

/// How one walk chooses its steps.
struct Style {
    length: usize,
    /// How many steps may be taken back in a row, before any that the automaton survives will do.
    retries: u32,
    /// Out of 256, how many steps follow the priorities: before the automaton can accept, and while it can.
    obedience: [u8; 2],
    /// The priorities are drawn again once in this many steps.
    reign: u32,
}

impl Style {
    fn draw(longest: usize, random: &mut Rng) -> Self {
        // A walk twice as long is half as likely, so each length gets about the same share of the work.
        let length = SHORTEST_WALK.saturating_mul(1 << random.u32(1..).trailing_zeros()).min(longest);
        Self {
            length,
            retries: [0, 2, 8, 32][random.usize(..4)],
            obedience: [[0, 0, 224, 255][random.usize(..4)], [0, 224, 255, 255][random.usize(..4)]],
            reign: 8 << random.u32(..8),
        }
    }
}

struct Walker<'a, S: Semantics> {
    semantics: &'a mut S,
    translated: &'a Translated<'a>,
    automaton: &'a Automaton,
    random: &'a mut Rng,
    conditions: Vec<ConditionId>,
    priorities: u64,
    fired: Vec<S::Label>,
    /// The valuation of each marking on the walk, all of which the frontier has read.
    word: Vec<Valuation>,
    frontier: Frontier,
    /// The last position of each marking at which the automaton could accept, by the hash of its code.
    visits: HashMap<u64, usize>,
    code: Codes,
    labels: Vec<S::Label>,
}

impl<'a, S: Semantics> Walker<'a, S> {
    fn new(semantics: &'a mut S, translated: &'a Translated<'a>, random: &'a mut Rng) -> Self {
        let automaton = &translated.automaton;
        semantics.unwatch_all();
        let conditions = automaton.propositions.iter().map(|condition| semantics.watch(condition)).collect();
        let (fired, word, frontier, visits, code, labels) = Default::default();
        Self {
            semantics,
            translated,
            automaton,
            random,
            conditions,
            priorities: 0,
            fired,
            word,
            frontier,
            visits,
            code,
            labels,
        }
    }

    fn take_turn(&mut self, net: &Net, budget: u64, session: &mut Session) -> Result<(), Stop> {
        let deadline = session.work_done() + budget;
        let longest = (budget as usize).min(session.settings.memory / BYTES_PER_STEP);
        while session.work_done() < deadline && session.is_open(self.translated.question.id) {
            session.work(4)?;
            let style = Style::draw(longest, self.random);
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
        self.priorities = self.random.u64(..);
        let mut credit = 4 * COST_OF_A_TEST;
        while let Some(distance) = self.distance(&self.frontier) {
            if self.frontier.iter().any(|&state| self.automaton.states[state].strength == Strength::Terminal)
            {
                prefix::refute(net, question, self.trace(&self.fired), self.semantics, session);
                break;
            }
            self.code.clear();
            self.code.push_with(|words| self.semantics.encode(words))?;
            credit += 2;
            let position = self.fired.len();
            if distance == 0
                && let Some(earlier) = self.visits.insert(FxBuildHasher.hash_one(self.code()), position)
                && let Some(left) = credit.checked_sub(position - earlier + COST_OF_A_TEST)
            {
                credit = left;
                if self.automaton.accepts_repeated(&self.frontier, &self.word[earlier + 1..]) {
                    return self.report_lasso(earlier, session);
                }
                self.priorities = self.random.u64(..);
            }
            if position >= style.length || !self.step(style, distance, session)? {
                let is_deadlock = self.semantics.random_enabled(self.random)?.is_none();
                if is_deadlock && self.automaton.accepts_repeated(&self.frontier, &self.word[position..]) {
                    session.answer(question.id, Claim::truth(false), Witness::Path(self.trace(&self.fired)));
                }
                break;
            }
        }
        Ok(())
    }

    /// Returns whether it moved.
    fn step(&mut self, style: &Style, distance: u32, session: &mut Session) -> Result<bool, Stop> {
        if self.random.u32(..style.reign) == 0 {
            self.priorities = self.random.u64(..);
        }
        let obeys = self.random.u8(..u8::MAX) < style.obedience[usize::from(distance == 0)];
        self.labels.clear();
        if obeys {
            self.semantics.enabled(&mut self.labels)?;
        }
        for attempt in 0..style.retries + 4 {
            session.work(2 + (self.labels.len() + self.code.word_count() / 4) as u64 / 8)?;
            let Some(label) = self.choose()? else { break };
            self.semantics.fire(&label)?;
            let valuation = self.valuation()?;
            let frontier = self.after(&self.frontier, valuation);
            if self.distance(&frontier).is_some_and(|new| new <= distance || attempt >= style.retries) {
                self.fired.push(label);
                self.word.push(valuation);
                self.frontier = frontier;
                return Ok(true);
            }
            self.semantics.decode(self.code.iter().next().unwrap_or_default());
        }
        Ok(false)
    }

    /// The listed label of the highest priority, or any enabled one when the list is used up.
    fn choose(&mut self) -> Result<Option<S::Label>, Stop> {
        let priority = |&position: &usize| {
            let transition = self.semantics.transition(&self.labels[position]);
            Rng::with_seed(self.priorities ^ u64::from(transition.raw())).u64(..)
        };
        match (0..self.labels.len()).max_by_key(priority) {
            Some(position) => Ok(Some(self.labels.swap_remove(position))),
            None => self.semantics.random_enabled(self.random),
        }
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

    fn code(&self) -> &[Word] {
        self.code.iter().next().unwrap_or_default()
    }

    fn trace(&self, labels: &[S::Label]) -> Trace {
        labels.iter().map(|label| self.semantics.firing(label)).collect()
    }

    /// Reports the lasso that returns to `start`, unless it was only the hashes that matched.
    fn report_lasso(&mut self, start: usize, session: &mut Session) -> Result<(), Stop> {
        let (stem, cycle) = self.fired.split_at(start);
        self.semantics.restart();
        stem.iter().try_for_each(|label| self.semantics.fire(label))?;
        self.code.push_with(|words| self.semantics.encode(words))?;
        if self.code.iter().all(|code| code == self.code()) {
            let lasso = Witness::Lasso { stem: self.trace(stem), cycle: self.trace(cycle) };
            session.answer(self.translated.question.id, Claim::truth(false), lasso);
        }
        Ok(())
    }
}
