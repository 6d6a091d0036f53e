//! Whether a formula can tell how often a marking's valuation repeats (after Michaud and Duret-Lutz, and
//! Paviot-Adet, Poitrenaud, Renault and Thierry-Mieg).
//!
//! The *closure* of an automaton also reads a letter once where the automaton read it several times in a
//! row, so it accepts every shortening of an accepted word. A language is closed under shortening just if
//! its closure shares no word with its complement.

use petrace_model::Ltl;

use super::{Automaton, AutomatonState, Budget, Cube, Marks, TooLarge, strongly_connected_components};

/// The test is made for every formula with a next, so it must not take long.
const LIMIT: u64 = 1 << 18;

/// Which verdicts on a word still stand when its letters are repeated more often.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stuttering {
    /// Every lengthening of a word that satisfies the formula does so too.
    pub keeps_truth: bool,
    /// Every lengthening of a word that violates the formula does so too.
    pub keeps_violation: bool,
}

impl Stuttering {
    /// Where the test would take too long, nothing is known to be kept.
    pub fn of(formula: &Ltl) -> Self {
        Self::test(formula).unwrap_or_default()
    }

    pub fn is_harmless(self) -> bool {
        self.keeps_truth && self.keeps_violation
    }

    fn test(formula: &Ltl) -> Result<Self, TooLarge> {
        // Both translations meet the propositions in the same order, and so give them the same bits.
        let violating = Automaton::refuting(formula, LIMIT)?;
        let satisfying = Automaton::refuting(&Ltl::Not(formula.clone().into()), LIMIT)?;
        if violating.propositions != satisfying.propositions {
            return Ok(Self::default());
        }
        let budget = &mut Budget(LIMIT);
        let (violating, satisfying) = (Steps::of(&violating), Steps::of(&satisfying));
        Ok(Self {
            keeps_truth: !violating.closure(budget)?.meets(&satisfying, budget)?,
            keeps_violation: !satisfying.closure(budget)?.meets(&violating, budget)?,
        })
    }
}

#[derive(Clone, Copy)]
struct Step {
    cube: Cube,
    marks: Marks,
    target: AutomatonState,
}

/// An automaton with one cube on each edge.
#[derive(Clone)]
struct Steps {
    from: Vec<Vec<Step>>,
    all_marks: Marks,
}

impl Steps {
    fn of(automaton: &Automaton) -> Self {
        let steps = automaton.states.iter().map(|state| {
            let edges =
                state.edges.iter().flat_map(|edge| edge.guard.cubes().iter().map(move |&cube| (cube, edge)));
            edges.map(|(cube, edge)| Step { cube, marks: edge.marks, target: edge.target }).collect()
        });
        Self { from: steps.collect(), all_marks: automaton.all_marks }
    }

    fn closure(&self, budget: &mut Budget) -> Result<Self, TooLarge> {
        let mut closure = self.clone();
        for steps in &mut closure.from {
            let mut extended = 0;
            while let Some(&first) = steps.get(extended) {
                extended += 1;
                for second in &self.from[first.target.index()] {
                    budget.spend(steps.len())?;
                    let Some(cube) = first.cube.and(second.cube) else { continue };
                    let (marks, target) = (first.marks | second.marks, second.target);
                    let is_as_good = |old: &Step| {
                        old.target == target && marks & !old.marks == 0 && cube.implies(old.cube)
                    };
                    if !steps.iter().any(is_as_good) {
                        steps.push(Step { cube, marks, target });
                    }
                }
            }
        }
        Ok(closure)
    }

    /// Whether both accept some word.
    fn meets(&self, other: &Self, budget: &mut Budget) -> Result<bool, TooLarge> {
        let count = |steps: &Self| steps.from.len() + steps.from.iter().map(Vec::len).sum::<usize>();
        budget.spend(count(self).saturating_mul(count(other)))?;
        let width = other.from.len();
        let steps = |pair: usize| {
            let both = itertools::iproduct!(&self.from[pair / width], &other.from[pair % width]);
            both.filter(|(ours, theirs)| ours.cube.and(theirs.cube).is_some()).map(move |(ours, theirs)| {
                (ours.target.index() * width + theirs.target.index(), ours.marks, theirs.marks)
            })
        };
        let components = strongly_connected_components(self.from.len() * width, [0], |pair| {
            steps(pair).map(|step| step.0)
        });
        let mut met = vec![(0, 0); components.len()];
        for (pair, &component) in components.iter().enumerate().filter(|each| *each.1 != u32::MAX) {
            for (_, ours, theirs) in steps(pair).filter(|step| components[step.0] == component) {
                let met = &mut met[component as usize];
                *met = (met.0 | ours, met.1 | theirs);
            }
        }
        Ok(met.contains(&(self.all_marks, other.all_marks)))
    }
}
