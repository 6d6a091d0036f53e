//! The Boolean half of the solver: unit propagation by watched literals, and learning from conflicts.
//!
//! Clauses may be added in the middle of a search, so an implication can be missed after backtracking. That
//! costs time at worst, since the solver checks the formula itself at every point that it finds.

use std::ops::Not;

use index_vec::IndexVec;

index_vec::define_index_type! {
    pub struct Proposition = u32;
}

index_vec::define_index_type! {
    struct ClauseId = u32;
}

const ACTIVITY_GROWTH: f64 = 1.05;
const LARGEST_ACTIVITY: f64 = 1e100;

/// A statement about the variables of one [`super::Solver`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Literal(u32);

impl Literal {
    pub const TRUE: Self = Self(0);
    pub const FALSE: Self = Self(1);

    pub(super) fn proposition(self) -> Proposition {
        Proposition::from_raw(self.0 / 2)
    }

    pub(super) fn is_positive(self) -> bool {
        self.0.is_multiple_of(2)
    }

    pub(super) fn negated(self) -> Self {
        Self(self.0 ^ 1)
    }

    fn index(self) -> usize {
        self.0 as usize
    }
}

/// A bound on one variable. Unlike a conjunction or a disjunction, it can be negated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Atom(pub(super) Literal);

impl Not for Atom {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0.negated())
    }
}

impl From<Atom> for Literal {
    fn from(atom: Atom) -> Self {
        atom.0
    }
}

#[derive(Clone, Default)]
struct Assignment {
    level: usize,
    reason: Option<ClauseId>,
    activity: f64,
    is_seen: bool,
}

#[derive(Clone, Default)]
pub struct Trail {
    /// The true literals, oldest first. Those of level zero may stand anywhere.
    pub literals: Vec<Literal>,
    /// How many of `literals` have stayed in place since the caller last set this.
    pub stable: usize,
    /// Whether the clauses contradict each other.
    pub is_contradictory: bool,
    pub work: u64,
    /// Roughly the memory that the clauses take.
    pub bytes: usize,
    propagated: usize,
    level_starts: Vec<usize>,
    is_true: Vec<bool>,
    assignments: IndexVec<Proposition, Assignment>,
    /// The first two literals of each are watched. A forgotten clause is empty.
    clauses: IndexVec<ClauseId, Vec<Literal>>,
    watchers: Vec<Vec<ClauseId>>,
    learnt: Vec<ClauseId>,
    bump: f64,
}

impl Trail {
    pub fn new() -> Self {
        let mut trail = Self { bump: 1.0, ..Self::default() };
        let truth = trail.add_proposition();
        trail.assign(truth, 0, None);
        trail
    }

    pub fn add_proposition(&mut self) -> Literal {
        self.is_true.extend([false, false]);
        self.watchers.extend([Vec::new(), Vec::new()]);
        Literal(2 * self.assignments.push(Assignment::default()).raw())
    }

    #[inline]
    pub fn is_true(&self, literal: Literal) -> bool {
        self.is_true[literal.index()]
    }

    #[inline]
    pub fn is_false(&self, literal: Literal) -> bool {
        self.is_true(literal.negated())
    }

    pub fn level(&self) -> usize {
        self.level_starts.len()
    }

    pub fn level_of(&self, literal: Literal) -> usize {
        self.assignments[literal.proposition()].level
    }

    /// How much it has had to do with recent conflicts.
    pub fn activity(&self, literal: Literal) -> f64 {
        self.assignments[literal.proposition()].activity
    }

    /// Opens a level, on which `literal` is true. It must not be false.
    pub fn decide(&mut self, literal: Literal) {
        self.level_starts.push(self.literals.len());
        if !self.is_true(literal) {
            self.assign(literal, self.level(), None);
        }
    }

    fn assign(&mut self, literal: Literal, level: usize, reason: Option<ClauseId>) {
        self.is_true[literal.index()] = true;
        let assignment = &mut self.assignments[literal.proposition()];
        (assignment.level, assignment.reason) = (level, reason);
        self.literals.push(literal);
    }

    pub fn backtrack(&mut self, level: usize) {
        let Some(&start) = self.level_starts.get(level) else { return };
        self.level_starts.truncate(level);
        self.work += 2 * (self.literals.len() - start) as u64;
        let is_undone = |literal: &mut Literal| self.assignments[literal.proposition()].level > 0;
        self.literals
            .extract_if(start.., is_undone)
            .for_each(|literal| self.is_true[literal.index()] = false);
        self.propagated = self.propagated.min(start);
        self.stable = self.stable.min(start);
    }

    /// Adds a clause of distinct literals, backtracking as far as it takes for one of them not to be false.
    pub fn add_clause(&mut self, mut clause: Vec<Literal>) {
        clause.retain(|&literal| !self.is_false(literal) || self.level_of(literal) > 0);
        let lateness =
            |literal: Literal| if self.is_false(literal) { self.level_of(literal) } else { usize::MAX };
        clause.sort_by_key(|&literal| std::cmp::Reverse(lateness(literal)));
        let Some(&first) = clause.first() else {
            self.is_contradictory = true;
            return;
        };
        if self.is_false(first) {
            self.backtrack(self.level_of(first) - 1);
        }
        let Some(&second) = clause.get(1) else {
            if self.is_true(first) {
                self.assignments[first.proposition()].level = 0;
                return;
            }
            return self.assign(first, 0, None);
        };
        self.bytes += 64 + size_of_val(&clause[..]);
        let id = self.clauses.push(clause);
        self.watchers[first.index()].push(id);
        self.watchers[second.index()].push(id);
        if self.is_false(second) && !self.is_true(first) {
            self.assign(first, self.level(), Some(id));
        }
    }

    /// Assigns what the clauses imply, and returns one that is false if there is one.
    pub fn propagate(&mut self) -> Option<Vec<Literal>> {
        while let Some(&literal) = self.literals.get(self.propagated) {
            let falsified = literal.negated();
            let mut watchers = std::mem::take(&mut self.watchers[falsified.index()]);
            let mut conflict = None;
            self.work += 4 + 6 * watchers.len() as u64;
            watchers.retain(|&id| conflict.is_some() || self.keeps_watching(id, falsified, &mut conflict));
            self.watchers[falsified.index()] = watchers;
            if conflict.is_some() {
                return conflict;
            }
            self.propagated += 1;
        }
        None
    }

    fn keeps_watching(
        &mut self,
        id: ClauseId,
        falsified: Literal,
        conflict: &mut Option<Vec<Literal>>,
    ) -> bool {
        let [first, second, rest @ ..] = &mut self.clauses[id][..] else { return false };
        if *first == falsified {
            std::mem::swap(first, second);
        }
        let first = *first;
        if self.is_true[first.index()] {
            return true;
        }
        if let Some(other) = rest.iter_mut().find(|other| !self.is_true[other.negated().index()]) {
            std::mem::swap(second, other);
            self.watchers[second.index()].push(id);
            return false;
        }
        if self.is_false(first) {
            *conflict = Some(self.clauses[id].clone());
        } else {
            self.assign(first, self.level(), Some(id));
        }
        true
    }

    /// Given a valid clause that is false, learns the one at its first unique implication point, and
    /// backtracks to where that applies.
    pub fn learn(&mut self, conflict: &[Literal]) {
        let level = conflict.iter().map(|&literal| self.level_of(literal)).max().unwrap_or(0);
        self.backtrack(level);
        let (mut earlier, mut unresolved) = (Vec::new(), 0);
        conflict.iter().for_each(|&literal| unresolved += self.note(literal, &mut earlier));
        let mut learnt = Vec::new();
        for index in (0..self.literals.len()).rev() {
            let literal = self.literals[index];
            let Assignment { is_seen, reason, .. } = self.assignments[literal.proposition()];
            if unresolved == 0 {
                break;
            } else if !is_seen {
                continue;
            }
            unresolved -= 1;
            match reason.filter(|_| unresolved > 0) {
                None => learnt.push(literal.negated()),
                Some(reason) => {
                    for position in 0..self.clauses[reason].len() {
                        unresolved += self.note(self.clauses[reason][position], &mut earlier);
                    }
                }
            }
            self.assignments[literal.proposition()].is_seen = false;
        }
        let asserting = learnt.len();
        learnt.extend(earlier.iter().filter(|&&literal| !self.follows_from_seen(literal)));
        earlier.iter().for_each(|literal| self.assignments[literal.proposition()].is_seen = false);
        self.backtrack(learnt[asserting..].iter().map(|&literal| self.level_of(literal)).max().unwrap_or(0));
        let id = self.clauses.next_idx();
        self.add_clause(learnt);
        self.learnt.extend(self.clauses.get(id).map(|_| id));
        self.bump *= ACTIVITY_GROWTH;
        if self.bump > LARGEST_ACTIVITY {
            self.assignments.iter_mut().for_each(|assignment| assignment.activity /= self.bump);
            self.bump = 1.0;
        }
    }

    /// Marks a literal of the conflict. Returns 1 if it is new, and of the current level.
    fn note(&mut self, literal: Literal, earlier: &mut Vec<Literal>) -> usize {
        self.work += 6;
        let assignment = &mut self.assignments[literal.proposition()];
        if assignment.level == 0 || std::mem::replace(&mut assignment.is_seen, true) {
            return 0;
        }
        assignment.activity += self.bump;
        let is_current = assignment.level == self.level_starts.len();
        earlier.extend((!is_current).then_some(literal));
        usize::from(is_current)
    }

    fn follows_from_seen(&self, literal: Literal) -> bool {
        let is_known =
            |each: &Literal| self.assignments[each.proposition()].is_seen || self.level_of(*each) == 0;
        self.assignments[literal.proposition()].reason.is_some_and(|id| self.clauses[id].iter().all(is_known))
    }

    /// Backtracks to level zero. If more than `most` clauses were learnt, forgets the longer half.
    pub fn restart(&mut self, most: usize) {
        self.backtrack(0);
        if self.learnt.len() > most {
            self.learnt.sort_by_key(|&id| (self.clauses[id].len(), std::cmp::Reverse(id)));
            for id in self.learnt.drain(most / 2..) {
                self.bytes -= size_of_val(&std::mem::take(&mut self.clauses[id])[..]);
            }
        }
    }
}
