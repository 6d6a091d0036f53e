//! Between the trail and the simplex: true atoms become ranges, and proofs of infeasibility become clauses.

use super::super::simplex::Identity;
use super::formulas::Meaning;
use super::{Literal, Range, Solver, Variable};

#[derive(Clone, Default)]
pub(super) struct Domain {
    /// What holds whatever the goal.
    pub known: Range,
    pub is_sum: bool,
    /// Each proposition that it is at least some value, by ascending value.
    pub atoms: Vec<(i128, Literal)>,
    /// The tightest true atom that bounds it from below, and that from above.
    pub assumed: [Option<Literal>; 2],
}

impl Solver {
    /// What is known of a variable, whatever the goal. Refutations narrow it.
    pub fn range(&self, variable: Variable) -> Range {
        self.domains[variable].known
    }

    /// Narrows a variable for good, on the terms of [`Self::require`].
    pub fn restrict(&mut self, variable: Variable, range: Range) {
        self.domains[variable].known = self.range(variable).meet(range);
        self.refresh(variable);
    }

    fn refresh(&mut self, variable: Variable) {
        let Domain { known, assumed, .. } = &self.domains[variable];
        let bounds = assumed.iter().filter_map(|&literal| self.bound_of(literal?));
        self.simplex.set_range(variable, bounds.fold(*known, |range, bound| range.meet(bound.1)));
    }

    /// Brings the ranges and the list of disjunctions up to date with the trail.
    pub(super) fn follow_trail(&mut self) {
        let stable = std::mem::replace(&mut self.trail.stable, self.trail.literals.len());
        self.disjunctions.truncate(self.disjunctions.partition_point(|each| each.0 < stable));
        while let Some((_, literal, replaced)) = self.imposed.pop_if(|each| each.0 >= stable) {
            self.assume(literal, replaced);
        }
        for position in stable..self.trail.literals.len() {
            let literal = self.trail.literals[position];
            self.trail.work += 16;
            match self.bound_of(literal) {
                Some((variable, range)) if self.trail.level_of(literal) == 0 => {
                    self.restrict(variable, range)
                }
                Some((variable, range)) => {
                    let current = self.simplex.range(variable);
                    if current.meet(range) != current {
                        let replaced = self.assume(literal, Some(literal));
                        self.imposed.push((position, literal, replaced));
                    }
                }
                None if literal.is_positive()
                    && matches!(self.meanings[literal.proposition()], Meaning::Any(_)) =>
                {
                    self.disjunctions.push((position, literal));
                }
                None => {}
            }
        }
    }

    /// Sets the bound on the side that `like` bounds, and returns the old one.
    fn assume(&mut self, like: Literal, bound: Option<Literal>) -> Option<Literal> {
        let (variable, _) = self.bound_of(like)?;
        let side = &mut self.domains[variable].assumed[usize::from(!like.is_positive())];
        let replaced = std::mem::replace(side, bound);
        self.refresh(variable);
        replaced
    }

    /// The negations of the atoms on which the variable's current range rests.
    pub(super) fn explain_empty_range(&self, variable: Variable) -> Vec<Literal> {
        self.domains[variable].assumed.iter().flatten().map(|literal| literal.negated()).collect()
    }

    /// The negations of enough atoms to make the identity's sum positive. Late ones are dropped first.
    pub(super) fn explain(&self, identity: &Identity) -> Vec<Literal> {
        let mut surplus = Some(-1_i128);
        let mut used = Vec::new();
        for &(variable, weight) in identity {
            let least = self.simplex.range(variable).least_times(weight);
            let known = self.range(variable).least_times(weight);
            surplus = surplus.zip(least).and_then(|(surplus, least)| surplus.checked_add(least));
            if least != known {
                let gain = least.zip(known).and_then(|(least, known)| least.checked_sub(known));
                used.extend(self.domains[variable].assumed[usize::from(weight < 0)].map(|atom| (atom, gain)));
            }
        }
        used.sort_by_key(|each| std::cmp::Reverse(self.trail.level_of(each.0)));
        let mut surplus = surplus.unwrap_or(0);
        used.retain(|&(_, gain)| gain.filter(|&gain| gain <= surplus).map(|gain| surplus -= gain).is_none());
        used.into_iter().map(|each| each.0.negated()).collect()
    }

    /// Narrows the known ranges by an identity: no term exceeds what the others leave over.
    pub(super) fn tighten_by(&mut self, identity: &Identity) -> Option<()> {
        self.trail.work += 24 * identity.len() as u64;
        let least = |solver: &Self, term: &(Variable, i128)| solver.range(term.0).least_times(term.1);
        let open_terms = identity.iter().filter(|term| least(self, term).is_none()).count();
        let room = identity.iter().filter_map(|term| least(self, term)).try_fold(0, i128::checked_sub)?;
        for term in identity {
            let limit = match (least(self, term), open_terms) {
                (Some(own), 0) => room.checked_add(own)?,
                (None, 1) => room,
                _ => continue,
            };
            self.restrict(term.0, Range::with_product_at_most(term.1, limit));
        }
        Some(())
    }
}
