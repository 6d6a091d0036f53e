//! The order in which a join gives values to a transition's slots: whatever narrows most comes first.

use std::cmp::Reverse;

use itertools::Itertools;
use petrace_model::{Comparison, PlaceId};

use super::flat::{FlatTransition, Form, Scalar, Slot, Test};
use super::tables::{IndexId, Tables};

/// Beyond this many, input tokens that bind nothing new are left out of the join, since each needs a plan.
const MOST_PATTERNS: usize = 16;

/// A token that the transition needs.
pub struct Pattern<'a> {
    pub place: PlaceId,
    pub components: &'a [Scalar],
}

pub enum Step<'a> {
    Test(&'a Test<'a>),
    /// An equation gives the first scalar the value of the second.
    Solve(Scalar, Scalar),
    Match(Match),
    /// Nothing supplies this slot, so it takes every value.
    Enumerate(Slot),
}

/// Tries each colour of the pattern's place that agrees with its `known` components.
pub struct Match {
    pub pattern: usize,
    pub index: IndexId,
    pub known: Vec<usize>,
    /// The components that give their slots a value.
    pub binding: Vec<usize>,
    /// The components that repeat such a slot.
    pub repeated: Vec<usize>,
}

/// Between them, they mention every slot that any input token does.
pub fn patterns<'a>(transition: &'a FlatTransition) -> Vec<Pattern<'a>> {
    let mut mentioned = vec![false; transition.sizes.len()];
    let mut patterns = Vec::new();
    for flow in &transition.flows {
        for token in &flow.take.tokens {
            let slots = token.components.iter().filter_map(|scalar| scalar.slot());
            let new_slots = slots.filter(|&slot| !std::mem::replace(&mut mentioned[slot], true)).count();
            if new_slots > 0 || patterns.len() < MOST_PATTERNS {
                patterns.push(Pattern { place: flow.place, components: &token.components });
            }
        }
    }
    patterns
}

struct Planner<'a> {
    steps: Vec<Step<'a>>,
    bound: Vec<bool>,
    tests: Vec<&'a Test<'a>>,
}

/// A plan that starts from the `first` pattern, which is the one with new colours.
pub fn plan<'a>(
    transition: &'a FlatTransition,
    patterns: &[Pattern],
    first: usize,
    tables: &mut Tables,
) -> Vec<Step<'a>> {
    let bound = vec![false; transition.sizes.len()];
    let mut planner = Planner { steps: Vec::new(), bound, tests: transition.tests.iter().collect() };
    let mut waiting: Vec<usize> = (0..patterns.len()).collect();
    planner.use_tests();
    while let Some(best) = waiting.iter().position_min_by_key(|&&pattern| {
        let slots = || patterns[pattern].components.iter().filter_map(|scalar| scalar.slot());
        let unknown = slots().filter(|&slot| !planner.bound[slot]).count();
        (unknown > 0, pattern != first, Reverse(slots().count() > unknown), unknown)
    }) {
        let pattern = waiting.remove(best);
        planner.add_match(pattern, &patterns[pattern], tables);
        planner.use_tests();
    }
    while let Some(slot) = planner.next_free_slot() {
        planner.bound[slot] = true;
        planner.steps.push(Step::Enumerate(slot));
        planner.use_tests();
    }
    planner.steps
}

impl Planner<'_> {
    fn is_known(&self, scalar: Scalar) -> bool {
        scalar.slot().is_none_or(|slot| self.bound[slot])
    }

    fn add_match(&mut self, number: usize, pattern: &Pattern, tables: &mut Tables) {
        let components = pattern.components;
        let (known, unknown): (Vec<_>, Vec<_>) =
            (0..components.len()).partition(|&at| self.is_known(components[at]));
        let (binding, repeated) = unknown.into_iter().partition(|&at| {
            components[at].slot().is_some_and(|slot| !std::mem::replace(&mut self.bound[slot], true))
        });
        let index = tables.index(pattern.place, &known);
        self.steps.push(Step::Match(Match { pattern: number, index, known, binding, repeated }));
    }

    /// Adds the tests that can be decided, and the equations that can be solved.
    fn use_tests(&mut self) {
        loop {
            let decided = self.tests.extract_if(.., |test| test.slots.iter().all(|&slot| self.bound[slot]));
            self.steps.extend(decided.map(Step::Test));
            let solvable = self.tests.iter().find_map(|test| match test.form {
                Form::Compare(Comparison::Equal, left, right) if self.is_known(right) => Some((left, right)),
                Form::Compare(Comparison::Equal, left, right) if self.is_known(left) => Some((right, left)),
                _ => None,
            });
            let Some((unknown @ Scalar::Shifted { slot, .. }, known)) = solvable else { return };
            self.bound[slot] = true;
            self.steps.push(Step::Solve(unknown, known));
        }
    }

    /// One of the test that is closest to being decided, if any is left.
    fn next_free_slot(&self) -> Option<Slot> {
        let unbound =
            |test: &Test| test.slots.iter().copied().filter(|&slot| !self.bound[slot]).collect_vec();
        let closest = self.tests.iter().map(|test| unbound(test)).min_by_key(Vec::len);
        closest
            .and_then(|slots| slots.first().copied())
            .or_else(|| self.bound.iter().position(|&bound| !bound))
    }
}
