//! Refutations: proofs that no run ends in a state that satisfies a formula.
//!
//! A refutation is a tree, listed depth first. Each step replaces the case in hand with cases that together
//! cover it, and a step with no cases closes it. Nothing is searched for here: each step is checked as it stands.

use std::collections::{BTreeMap, BTreeSet};

use index_vec::IndexVec;
use num_bigint::{BigInt, Sign};
use petrace_model::{Connection, HashMap, PlaceId, PtNet, TransitionId};
use serde::{Deserialize, Serialize};

use crate::{Formula, Refusal, Terms};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Step<P: Ord = PlaceId, T: Ord = TransitionId> {
    /// The operands of an `any` that has been assumed.
    Cases(Vec<Formula<P, T>>),
    /// The sum is at most this, or else larger.
    Split(Terms<P, T>, i128),
    /// See [`Arcs::trap`].
    Trap(Vec<P>),
    /// See [`Arcs::siphon`].
    Siphon(Vec<P>),
    /// The case in hand contradicts the limits assumed for its own sums.
    Clash,
    Multipliers(Multipliers<P, T>),
}

/// Farkas's lemma: these add up to an inequality with no negative factor, and a negative limit.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Multipliers<P: Ord = PlaceId, T: Ord = TransitionId> {
    /// For places' rows of the state equation: `tokens - effects * firings = initial tokens`.
    pub equation: BTreeMap<P, i128>,
    /// For sums, each with the least limit that has been assumed for it.
    pub assumed: Vec<(u128, Terms<P, T>)>,
}

/// A net, with its arcs by place.
pub struct Arcs<'a> {
    pub net: &'a PtNet,
    pub of_place: IndexVec<PlaceId, Vec<(TransitionId, &'a Connection)>>,
}

impl<'a> Arcs<'a> {
    pub fn of(net: &'a PtNet) -> Self {
        Self { net, of_place: net.connections_by_place() }
    }

    /// Cases that cover every run, for any set of places (after Esparza and Melzer). A *marker* always leaves a
    /// token in the set, and a *breach* is another transition that may take one. Either the set is marked at
    /// the end or a breach has fired, or else it was never marked.
    pub fn trap(&self, places: &[PlaceId]) -> Vec<Formula> {
        let marks = |arc: &Connection| arc.put > 0 || !arc.reset && arc.read > arc.take;
        let (markers, breaches) = self.border(places, marks, |arc| arc.reset || arc.effect() < 0);
        let mut cases = vec![Formula::AtMost(Terms::of(places, &breaches, -1), -1)];
        if places.iter().all(|&place| self.net.places[place].initial == 0) {
            cases.push(Formula::AtMost(Terms::of(&[], &markers, 1), 0));
        }
        cases
    }

    /// Cases that cover every run, for any set of places. A *dependent* needs more tokens in one of them than
    /// it has at first, and a *feeder* is another transition that may add one. Either no dependent has fired,
    /// or a feeder did so before the first of them.
    pub fn siphon(&self, places: &[PlaceId]) -> Vec<Formula> {
        let depends = |arc: &Connection| arc.need() > self.net.places[arc.place].initial;
        let (dependents, feeders) = self.border(places, depends, |arc| arc.effect() > 0);
        vec![
            Formula::AtMost(Terms::of(&[], &dependents, 1), 0),
            Formula::AtMost(Terms::of(&[], &feeders, -1), -1),
        ]
    }

    /// The transitions with an arc of the first kind at these places, and the others with one of the second.
    fn border(
        &self,
        places: &[PlaceId],
        first: impl Fn(&Connection) -> bool,
        second: impl Fn(&Connection) -> bool,
    ) -> (Vec<TransitionId>, Vec<TransitionId>) {
        let arcs = || places.iter().flat_map(|&place| &self.of_place[place]);
        let firsts: BTreeSet<_> = arcs().filter(|each| first(each.1)).map(|each| each.0).collect();
        let others = arcs().filter(|each| second(each.1) && !firsts.contains(&each.0)).map(|each| each.0);
        (firsts.iter().copied().collect(), others.collect())
    }
}

/// What holds in the case in hand.
pub(crate) struct Assumptions<'a> {
    pub arcs: &'a Arcs<'a>,
    /// For each sum, its least limit so far at each time that one was assumed.
    limits: HashMap<Terms, Vec<i128>>,
    /// How often each is assumed.
    disjunctions: HashMap<BTreeSet<Formula>, usize>,
}

impl<'a> Assumptions<'a> {
    pub fn new(arcs: &'a Arcs<'a>) -> Self {
        let mut assumptions = Self { arcs, limits: HashMap::default(), disjunctions: HashMap::default() };
        assumptions.assume(&Formula::within_capacities(arcs.net));
        assumptions
    }

    pub fn assume(&mut self, formula: &Formula) {
        match formula {
            Formula::AtMost(terms, limit) => {
                let limits = self.limits.entry(terms.clone()).or_default();
                limits.push(*limits.last().map_or(limit, |known| known.min(limit)));
            }
            Formula::All(operands) => operands.iter().for_each(|operand| self.assume(operand)),
            Formula::Any(operands) => *self.disjunctions.entry(operands.clone()).or_default() += 1,
        }
    }

    /// Undoes the latest [`Self::assume`].
    fn retract(&mut self, formula: &Formula) {
        match formula {
            Formula::AtMost(terms, _) => _ = self.limits.get_mut(terms).and_then(Vec::pop),
            Formula::All(operands) => operands.iter().for_each(|operand| self.retract(operand)),
            Formula::Any(operands) => _ = self.disjunctions.get_mut(operands).map(|times| *times -= 1),
        }
    }

    /// Succeeds only if no run satisfies both the goal and the assumptions, which are then as they were.
    pub fn refute(&mut self, goal: Formula, steps: &[Step]) -> Result<(), Refusal> {
        enum Todo {
            Refute(Formula),
            Retract(Formula),
        }
        let (mut todo, mut taken) = (vec![Todo::Refute(goal)], 0);
        while let Some(next) = todo.pop() {
            match next {
                Todo::Retract(case) => self.retract(&case),
                Todo::Refute(case) => {
                    self.assume(&case);
                    let step = steps.get(taken).ok_or("it is missing, and a case is still open");
                    taken += 1;
                    let cases = step.and_then(|step| self.cases(step, &case));
                    let cases = cases.map_err(|why| Refusal::Step(taken, why))?;
                    todo.push(Todo::Retract(case));
                    todo.extend(cases.into_iter().rev().map(Todo::Refute));
                }
            }
        }
        if taken == steps.len() { Ok(()) } else { Err(Refusal::Step(taken + 1, "no case is left for it")) }
    }

    fn cases(&self, step: &Step, in_hand: &Formula) -> Result<Vec<Formula>, &'static str> {
        match step {
            Step::Cases(cases) => match self.disjunctions.get(&BTreeSet::from_iter(cases.clone())) {
                Some(1..) => Ok(cases.clone()),
                _ => Err("its cases are not those of an assumption"),
            },
            Step::Split(terms, limit) => {
                let below = Formula::AtMost(terms.clone(), *limit);
                below.negated().map(|above| vec![below, above]).map_err(|_| "a factor is too large")
            }
            Step::Trap(places) => Ok(self.arcs.trap(places)),
            Step::Siphon(places) => Ok(self.arcs.siphon(places)),
            Step::Clash if self.contradicts(in_hand) => Ok(Vec::new()),
            Step::Clash => Err("the case contradicts no limit"),
            Step::Multipliers(multipliers) => self.add_up(multipliers).map(|()| Vec::new()),
        }
    }

    fn limit(&self, terms: &Terms) -> Option<i128> {
        self.limits.get(terms)?.last().copied()
    }

    fn contradicts(&self, formula: &Formula) -> bool {
        match formula {
            Formula::AtMost(terms, ..0) if terms.factors().all(|factor| factor >= 0) => true,
            Formula::AtMost(terms, limit) => {
                let opposite = terms.negated().ok().and_then(|negated| self.limit(&negated));
                opposite.is_some_and(|opposite| opposite.saturating_add(*limit) < 0)
            }
            Formula::All(operands) => operands.iter().any(|operand| self.contradicts(operand)),
            Formula::Any(operands) => operands.iter().all(|operand| self.contradicts(operand)),
        }
    }

    fn add_up(&self, Multipliers { equation, assumed }: &Multipliers) -> Result<(), &'static str> {
        let mut tokens = HashMap::<PlaceId, BigInt>::default();
        let mut firings = HashMap::<TransitionId, BigInt>::default();
        let mut limit = BigInt::ZERO;
        for (multiplier, terms) in assumed {
            let multiplier = &BigInt::from(*multiplier);
            limit += multiplier * self.limit(terms).ok_or("it uses a sum that has no limit")?;
            terms
                .tokens
                .iter()
                .for_each(|(&id, factor)| *tokens.entry(id).or_default() += multiplier * factor);
            (terms.firings.iter())
                .for_each(|(&id, factor)| *firings.entry(id).or_default() += multiplier * factor);
        }
        for (&place, &multiplier) in equation {
            let multiplier = &BigInt::from(multiplier);
            limit += multiplier * self.arcs.net.places[place].initial;
            *tokens.entry(place).or_default() += multiplier;
            for &(transition, arc) in &self.arcs.of_place[place] {
                // A reset may lose further tokens, so this row is only an upper limit.
                if arc.reset && multiplier.sign() == Sign::Minus {
                    return Err("a place with a reset arc has a negative multiplier");
                }
                *firings.entry(transition).or_default() -= multiplier * arc.effect();
            }
        }
        let is_negative = |number: &BigInt| number.sign() == Sign::Minus;
        let is_absurd = is_negative(&limit) && !tokens.values().chain(firings.values()).any(is_negative);
        if is_absurd { Ok(()) } else { Err("its multipliers add up to no contradiction") }
    }
}
