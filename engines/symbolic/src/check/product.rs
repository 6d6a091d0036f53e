//! The product of the reachable markings with a small automaton, held as a set for each automaton state.
//!
//! A step takes an arc whose label holds in the current marking, and fires a transition. With the automaton
//! of one state that allows everything, this is the reachability graph itself.

use std::collections::BTreeSet;

use index_vec::{IndexVec, index_vec};
use petrace_model::Marking;
use petrace_toolbox::automaton::{Automaton, AutomatonState};

use crate::clock::Outcome;
use crate::diagram::{Relation, Set};
use crate::space::StateSpace;

/// The one state of the automaton that allows everything.
pub const PLAIN: AutomatonState = Automaton::INITIAL;

/// A set of the product's states.
pub type Region = IndexVec<AutomatonState, Set>;

#[derive(Clone, PartialEq, Eq)]
pub struct Position {
    pub state: AutomatonState,
    pub marking: Marking,
}

#[derive(Clone)]
pub struct Arc {
    pub source: AutomatonState,
    pub target: AutomatonState,
    pub label: Set,
}

/// A kind of step.
#[derive(Clone)]
pub struct Steps {
    pub arcs: Vec<Arc>,
    pub transitions: Relation,
    /// The markings that step to themselves without firing.
    pub stuttering: Set,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Forward,
    Backward,
}

impl Direction {
    /// The end of the arc at which one sets out, and the end at which one arrives.
    fn ends(self, arc: &Arc) -> (AutomatonState, AutomatonState) {
        if self == Self::Forward { (arc.source, arc.target) } else { (arc.target, arc.source) }
    }
}

pub fn is_empty(region: &Region) -> bool {
    region.iter().all(Set::is_empty)
}

impl StateSpace<'_> {
    /// The steps of the reachability graph, in [`PLAIN`].
    pub fn plain_steps(&mut self) -> Outcome<Steps> {
        let arc = Arc { source: PLAIN, target: PLAIN, label: self.reachable.clone() };
        Ok(Steps { arcs: vec![arc], transitions: self.all_steps()?, stuttering: Set::empty() })
    }

    pub fn pick(&self, region: &Region) -> Option<Position> {
        let position = |(state, set)| self.forest.pick(set).map(|marking| Position { state, marking });
        region.iter_enumerated().find_map(position)
    }

    pub fn contains(&self, region: &Region, position: &Position) -> bool {
        self.forest.contains(&region[position.state], &position.marking)
    }

    pub fn region_of(&mut self, position: &Position, state_count: usize) -> Outcome<Region> {
        let mut region = index_vec![Set::empty(); state_count];
        region[position.state] = self.forest.singleton(&position.marking)?;
        Ok(region)
    }

    pub fn unite(&mut self, one: &Region, other: &Region) -> Outcome<Region> {
        one.iter().zip(other).map(|(one, other)| self.forest.union(one, other)).collect()
    }

    pub fn subtract(&mut self, one: &Region, other: &Region) -> Outcome<Region> {
        one.iter().zip(other).map(|(one, other)| self.forest.difference(one, other)).collect()
    }

    pub fn restrict(&mut self, region: &Region, markings: &Set) -> Outcome<Region> {
        region.iter().map(|set| self.forest.intersection(set, markings)).collect()
    }

    /// The states of `within` that have a step into `targets`.
    pub fn before(&mut self, steps: &Steps, targets: &Region, within: &Region) -> Outcome<Region> {
        self.neighbours(steps, Direction::Backward, targets, within)
    }

    /// The states of `within` to which a step leads from `sources`.
    pub fn after(&mut self, steps: &Steps, sources: &Region, within: &Region) -> Outcome<Region> {
        self.neighbours(steps, Direction::Forward, sources, within)
    }

    fn neighbours(
        &mut self,
        steps: &Steps,
        direction: Direction,
        start: &Region,
        within: &Region,
    ) -> Outcome<Region> {
        let mut found = index_vec![Set::empty(); within.len()];
        for arc in &steps.arcs {
            let (here, there) = direction.ends(arc);
            let more = self.cross(steps, arc, direction, &start[here], &within[there])?;
            found[there] = self.forest.union(&found[there], &more)?;
        }
        Ok(found)
    }

    /// `start` with all that is reached from it, or reaches it, without leaving `within`. `steps` has every
    /// transition, and at most one arc between two states.
    pub fn closure(
        &mut self,
        steps: &Steps,
        direction: Direction,
        start: Region,
        within: &Region,
    ) -> Outcome<Region> {
        let mut found = start;
        let mut pending: BTreeSet<AutomatonState> =
            found.indices().filter(|&state| !found[state].is_empty()).collect();
        while let Some(state) = pending.pop_first() {
            let leaving = || steps.arcs.iter().filter(|arc| direction.ends(arc).0 == state);
            if let Some(arc) = leaving().find(|arc| arc.source == arc.target) {
                found[state] = self.circle(steps, arc, direction, &found[state], &within[state])?;
            }
            for arc in leaving().filter(|arc| arc.source != arc.target) {
                let next = direction.ends(arc).1;
                let more = self.cross(steps, arc, direction, &found[state], &within[next])?;
                let grown = self.forest.union(&found[next], &more)?;
                if grown != found[next] {
                    found[next] = grown;
                    pending.insert(next);
                }
            }
        }
        Ok(found)
    }

    /// One step along the arc, from `start` into `within`.
    fn cross(
        &mut self,
        steps: &Steps,
        arc: &Arc,
        direction: Direction,
        start: &Set,
        within: &Set,
    ) -> Outcome<Set> {
        if start.is_empty() || within.is_empty() {
            return Ok(Set::empty());
        }
        let forest = &mut self.forest;
        let (sources, targets, fired);
        if direction == Direction::Forward {
            (sources, targets) = (forest.intersection(start, &arc.label)?, within);
            fired = forest.successors(&sources, steps.transitions, targets)?;
        } else {
            (sources, targets) = (forest.intersection(within, &arc.label)?, start);
            fired = forest.predecessors(targets, steps.transitions, &sources)?;
        }
        let idle = forest.intersection(&sources, &steps.stuttering)?;
        let idle = forest.intersection(&idle, targets)?;
        forest.union(&fired, &idle)
    }

    /// Any number of steps round a loop of the automaton, by saturation.
    fn circle(
        &mut self,
        steps: &Steps,
        arc: &Arc,
        direction: Direction,
        start: &Set,
        within: &Set,
    ) -> Outcome<Set> {
        let allowed = self.forest.intersection(within, &arc.label)?;
        if direction == Direction::Backward {
            let allowed = self.forest.union(&allowed, start)?;
            return self.forest.ancestors(start, &allowed);
        }
        if allowed == self.reachable && self.forest.contains(start, &self.initial) {
            return Ok(allowed);
        }
        let inside = self.forest.descendants(start, &allowed)?;
        let found = self.forest.union(start, &inside)?;
        if allowed == *within {
            return Ok(found);
        }
        // The last marking need not satisfy the label.
        let last = self.cross(steps, arc, direction, &inside, within)?;
        self.forest.union(&found, &last)
    }

    /// A strongly connected component of `region` that no step leaves, unless it leaves `region` too.
    /// It can be reached from `start`.
    pub fn terminal_component(&mut self, steps: &Steps, region: &Region, start: Position) -> Outcome<Region> {
        let (mut pivot, mut within) = (start, region.clone());
        loop {
            let seed = self.region_of(&pivot, region.len())?;
            let ahead = self.closure(steps, Direction::Forward, seed.clone(), &within)?;
            let component = self.closure(steps, Direction::Backward, seed, &ahead)?;
            within = self.subtract(&ahead, &component)?;
            match self.pick(&within) {
                Some(further) => pivot = further,
                None => return Ok(component),
            }
        }
    }
}
