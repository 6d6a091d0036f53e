//! The global properties, each as one job however many places or transitions it speaks of.

use index_vec::index_vec;
use itertools::Itertools;
use petrace_model::{PlaceId, Sum, TransitionId};

use super::product::PLAIN;
use crate::clock::Outcome;
use crate::diagram::{Extremes, Set};
use crate::space::StateSpace;

impl StateSpace<'_> {
    /// The first group of places whose total has extremes that pass the test.
    pub fn find_group(
        &mut self,
        groups: &[Vec<PlaceId>],
        test: impl Fn(Extremes<i128>) -> bool,
    ) -> Outcome<Option<Sum>> {
        let of_places = self.forest.place_extremes(&self.reachable)?;
        for group in groups.iter().sorted_by_key(|group| group.len()) {
            let sum = Sum::of(group.iter().copied());
            let extremes = match group[..] {
                [place] => {
                    Extremes { least: of_places[place].least.into(), most: of_places[place].most.into() }
                }
                _ => self.forest.extremes(&self.reachable, &sum)?,
            };
            if test(extremes) {
                return Ok(Some(sum));
            }
        }
        Ok(None)
    }

    /// For each group, whether some marking of `set` enables a transition of it.
    pub fn enabled_groups(&mut self, set: &Set, groups: &[Vec<TransitionId>]) -> Outcome<Vec<bool>> {
        let guards: Vec<_> = groups.iter().map(|group| self.guards(group.iter().copied())).try_collect()?;
        self.forest.enables_each(set, &guards)
    }

    /// Markings from which some group can never be enabled again: empty exactly if the net is live.
    ///
    /// Every run can be led into a terminal component and never leaves it. So the net is live if each such
    /// component enables every group.
    pub fn find_doomed(&mut self, groups: &[Vec<TransitionId>]) -> Outcome<Set> {
        let reachable = self.reachable.clone();
        if self.enabled_groups(&reachable, groups)?.contains(&false) {
            return Ok(reachable);
        }
        let deadlocks = self.deadlocks()?;
        if !deadlocks.is_empty() && !groups.is_empty() {
            return Ok(deadlocks);
        }
        // Markings that can return to the start can enable everything. No step leads out of the others.
        let (steps, mut undecided) = (self.plain_steps()?, index_vec![self.without_return()?]);
        while let Some(start) = self.pick(&undecided) {
            let component = self.terminal_component(&steps, &undecided, start)?.remove(PLAIN);
            if self.enabled_groups(&component, groups)?.contains(&false) {
                return Ok(component);
            }
            let saved = self.forest.ancestors(&component, &undecided[PLAIN])?;
            undecided = self.subtract(&undecided, &index_vec![saved])?;
        }
        Ok(Set::empty())
    }

    /// The markings from which the initial one cannot be reached.
    pub fn without_return(&mut self) -> Outcome<Set> {
        let initial = self.forest.singleton(&self.initial)?;
        let returning = self.forest.ancestors(&initial, &self.reachable)?;
        self.forest.difference(&self.reachable, &returning)
    }
}
