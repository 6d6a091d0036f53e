//! Random questions of every kind.

use std::convert::Infallible;

use fastrand::Rng;
use petrace_model::{
    Condition, Ctl, Fairness, FairnessKind, Ltl, Measure, PlaceId, Quantifier, Query, QueryKind, Sum,
    TransitionId,
};

/// Draws questions about a net with this many places (at least one) and transitions.
pub struct Queries<'a> {
    pub rng: &'a mut Rng,
    pub places: usize,
    pub transitions: usize,
}

impl Queries<'_> {
    pub fn query(&mut self, kind: QueryKind) -> Query {
        let depth = self.rng.usize(0..=3);
        match kind {
            QueryKind::Reachability if self.rng.bool() => Query::Reachable(self.condition(depth)),
            QueryKind::Reachability => Query::Invariant(self.condition(depth)),
            QueryKind::Deadlock if self.rng.bool() => Query::Reachable(Condition::Deadlock),
            QueryKind::Deadlock => Query::Invariant(!Condition::Deadlock),
            QueryKind::Bound => Query::Bound(self.sum()),
            QueryKind::Ctl => Query::Ctl(self.ctl(depth + 1)),
            QueryKind::Ltl => Query::Ltl(self.ltl(depth + 1), Vec::new()),
            QueryKind::FairLtl => {
                let fairness = (0..self.rng.usize(1..=4)).map(|_| self.fairness()).collect();
                Query::Ltl(self.ltl(depth.max(1)), fairness)
            }
            QueryKind::OneSafe => Query::OneSafe(self.groups(self.places, PlaceId::new)),
            QueryKind::StableMarking => Query::StableMarking(self.groups(self.places, PlaceId::new)),
            QueryKind::QuasiLive => Query::QuasiLive(self.groups(self.transitions, TransitionId::new)),
            QueryKind::Live => Query::Live(self.groups(self.transitions, TransitionId::new)),
            QueryKind::Reversible => Query::Reversible,
            QueryKind::Bounded => Query::Bounded,
            QueryKind::Count => Query::Count(Measure::ALL[self.rng.usize(..Measure::ALL.len())]),
        }
    }

    /// Mostly a plain total; sometimes with weights of either sign.
    pub fn sum(&mut self) -> Sum {
        let weighted = self.rng.u8(..4) == 0;
        let terms = (0..[1, 1, 2, 3][self.rng.usize(..4)]).map(|_| {
            (PlaceId::new(self.rng.usize(..self.places)), if weighted { self.rng.i32(-2..=3) } else { 1 })
        });
        Sum::new(terms).expect("small weights")
    }

    pub fn condition(&mut self, depth: usize) -> Condition {
        match self.rng.u8(..if depth == 0 { 20 } else { 60 }) {
            0 => Condition::Deadlock,
            1..=6 => Condition::fireable(self.some_transitions()),
            7..=12 => Condition::at_most(self.sum(), self.rng.i128(0..=2)),
            13..=19 => Condition::at_least(self.sum(), self.rng.i128(1..=3)),
            20..=29 => !self.condition(depth - 1),
            30..=47 => Condition::all(self.several(|draw| draw.condition(depth - 1))),
            _ => Condition::any(self.several(|draw| draw.condition(depth - 1))),
        }
    }

    /// A formula with exactly this many temporal operators.
    pub fn ctl(&mut self, operators: usize) -> Ctl {
        let Some(rest) = operators.checked_sub(1) else { return Ctl::State(self.leaf()) };
        let paths = if self.rng.bool() { Quantifier::Exists } else { Quantifier::All };
        let left = self.rng.usize(..=rest);
        match self.rng.u8(..10) {
            0 => Ctl::Not(self.ctl(operators).into()),
            1 => Ctl::And(vec![self.ctl(left), self.ctl(operators - left)]),
            2 => Ctl::Or(vec![self.ctl(left), self.ctl(operators - left)]),
            3 => Ctl::Next(paths, self.ctl(rest).into()),
            4 | 5 => Ctl::Finally(paths, self.ctl(rest).into()),
            6 | 7 => Ctl::Globally(paths, self.ctl(rest).into()),
            _ => Ctl::Until(paths, self.ctl(left).into(), self.ctl(rest - left).into()),
        }
    }

    /// A formula with exactly this many temporal operators.
    pub fn ltl(&mut self, operators: usize) -> Ltl {
        let Some(rest) = operators.checked_sub(1) else { return Ltl::State(self.leaf()) };
        let left = self.rng.usize(..=rest);
        match self.rng.u8(..10) {
            0 => Ltl::Not(self.ltl(operators).into()),
            1 => Ltl::And(vec![self.ltl(left), self.ltl(operators - left)]),
            2 => Ltl::Or(vec![self.ltl(left), self.ltl(operators - left)]),
            3 => Ltl::Next(self.ltl(rest).into()),
            4 | 5 => Ltl::Finally(self.ltl(rest).into()),
            6 | 7 => Ltl::Globally(self.ltl(rest).into()),
            _ => Ltl::Until(self.ltl(left).into(), self.ltl(rest - left).into()),
        }
    }

    fn leaf(&mut self) -> Condition {
        let depth = self.rng.usize(0..=1);
        self.condition(depth)
    }

    fn several<T>(&mut self, mut draw: impl FnMut(&mut Self) -> T) -> Vec<T> {
        (0..self.rng.usize(2..=3)).map(|_| draw(self)).collect()
    }

    fn some_transitions(&mut self) -> Vec<TransitionId> {
        let count = [1, 1, 2, 3][self.rng.usize(..4)];
        self.rng.choose_multiple((0..self.transitions).map(TransitionId::new), count)
    }

    fn fairness(&mut self) -> Fairness {
        let kind = if self.rng.bool() { FairnessKind::Weak } else { FairnessKind::Strong };
        Fairness { kind, transitions: self.some_transitions() }
    }

    /// Each node on its own, as in a user's net; or some of them in larger groups, as in an unfolding.
    fn groups<Id>(&mut self, nodes: usize, id: fn(usize) -> Id) -> Vec<Vec<Id>> {
        if self.rng.bool() {
            return (0..nodes).map(|node| vec![id(node)]).collect();
        }
        let mut groups: Vec<Vec<Id>> = (0..nodes / 2 + 2).map(|_| Vec::new()).collect();
        (0..nodes).for_each(|node| groups[self.rng.usize(..nodes / 2 + 2)].push(id(node)));
        groups.retain(|group| !group.is_empty() && self.rng.u8(..4) > 0);
        groups
    }
}

/// Replaces each atom of the question's formula, if it has one.
pub fn map_atoms(query: &Query, replace: &mut dyn FnMut(&Condition) -> Condition) -> Query {
    let mut map =
        |condition: &Condition| condition.try_map_atoms::<Infallible>(&mut |atom| Ok(replace(atom)));
    let Ok(mapped) = match query {
        Query::Reachable(condition) => map(condition).map(Query::Reachable),
        Query::Invariant(condition) => map(condition).map(Query::Invariant),
        Query::Ctl(formula) => formula.try_map_conditions(&mut map).map(Query::Ctl),
        Query::Ltl(formula, fairness) => {
            formula.try_map_conditions(&mut map).map(|formula| Query::Ltl(formula, fairness.clone()))
        }
        other => Ok(other.clone()),
    };
    mapped
}
