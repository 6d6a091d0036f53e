//! Runs that pump for ever: infinite paths on which no marking repeats.
//!
//! A loop that leaves no place with fewer tokens can be repeated, if no guard puts a ceiling on a place that
//! gains and no arc resets one. Each marking of the loop then moves along a ray, on which a condition may be
//! seen to stay true.

use fixedbitset::FixedBitSet;
use index_vec::IndexVec;
use petrace_model::{Condition, HashMap, Marking, PlaceId, Tokens, TransitionId, Window};
use petrace_toolbox::constant_folding::fold;
use petrace_toolbox::firing::Game;

use crate::temporal::ctl::conditions::signed;
use crate::temporal::ctl::foresight::truth_within;
use crate::temporal::ctl::formula::{Formula, Formulas, Node, NodeId};

/// Compares a walk's markings with an earlier one, which moves on at doubling intervals as in Brent's method.
pub struct Pump {
    base: Marking,
    /// How many steps the walk had made there.
    pub position: usize,
    /// The places that hold less than they did there.
    lower: FixedBitSet,
    lower_count: usize,
}

impl Pump {
    pub fn new(game: &Game, position: usize) -> Self {
        let lower = FixedBitSet::with_capacity(game.marking().len());
        Self { base: game.marking().clone(), position, lower, lower_count: 0 }
    }

    /// Hears of a step, and says whether the marking now covers the earlier one.
    pub fn covers_after(&mut self, game: &Game, transition: TransitionId) -> bool {
        for effect in &game.net().effects[transition] {
            let is_lower = game.marking()[effect.place] < self.base[effect.place];
            self.lower_count =
                self.lower_count + usize::from(is_lower) - usize::from(self.lower[effect.place.index()]);
            self.lower.set(effect.place.index(), is_lower);
        }
        self.lower_count == 0
    }

    /// The truth of each condition along the ray of each marking of the loop, where it has one. `None` if the
    /// loop, which has led to this covering marking, cannot go on for ever.
    pub fn rays(
        &self,
        game: &Game,
        transitions: impl Iterator<Item = TransitionId>,
        conditions: &[(NodeId, &Condition)],
    ) -> Option<Rays> {
        let (net, mut marking) = (game.net(), game.marking().clone());
        let gains: Marking = marking.iter().zip(&self.base).map(|(now, base)| now - base).collect();
        let ray = |place: PlaceId, count| Window {
            least: count,
            most: if gains[place] > 0 { Tokens::MAX } else { count },
        };
        let mut ranges: IndexVec<_, _> =
            marking.iter_enumerated().map(|(place, &count)| ray(place, count)).collect();
        let mut rays = Rays::default();
        for transition in transitions {
            let truth = |atom: &Condition| match atom {
                Condition::AtMost(sum, limit) => {
                    let weigh = |counts: &Marking| -> i128 {
                        sum.places
                            .iter()
                            .map(|&(place, factor)| i128::from(factor) * i128::from(counts[place]))
                            .sum()
                    };
                    let (holds, slope) = (weigh(&marking) <= *limit, weigh(&gains));
                    (slope == 0 || holds == (slope < 0)).then_some(holds)
                }
                atom => truth_within(atom, net, &ranges),
            };
            truth(&Condition::Fireable(vec![transition])).filter(|&stays_enabled| stays_enabled)?;
            rays.length += 1;
            for &(node, condition) in conditions {
                let folded = fold(condition, truth);
                for negated in [false, true] {
                    let holds = folded == Condition::Constant(!negated);
                    rays.holding.entry(Formula { node, negated }).or_default().push(holds);
                }
            }
            for effect in &net.effects[transition] {
                let place = effect.place;
                let count =
                    effect.after(marking[place]).ok().filter(|_| !effect.resets() || gains[place] == 0)?;
                (marking[place], ranges[place]) = (count, ray(place, count));
            }
        }
        Some(rays)
    }
}

/// The infinite run, as a cycle of rays.
#[derive(Default)]
pub struct Rays {
    length: usize,
    /// For each ray, whether the formula is known to hold all along it.
    holding: HashMap<Formula, Vec<bool>>,
}

impl Rays {
    /// Whether the formula holds all along the run. The run itself may be the path that a subformula asks for.
    pub fn keep(mut self, formula: Formula, formulas: &Formulas) -> bool {
        !self.holding(formula, formulas).contains(&false)
    }

    fn holding(&mut self, formula: Formula, formulas: &Formulas) -> Vec<bool> {
        if let Some(known) = self.holding.get(&formula) {
            return known.clone();
        }
        let (truth, length) = (!formula.negated, self.length);
        let mut join = |operands: &[Formula], needs_all: bool| {
            operands.iter().fold(vec![needs_all; length], |joined, &operand| {
                let both = joined.into_iter().zip(self.holding(signed(operand, truth), formulas));
                both.map(|(one, other)| if needs_all { one && other } else { one || other }).collect()
            })
        };
        let holding = match &formulas.nodes[formula.node] {
            Node::And(operands) => join(operands, truth),
            Node::Until(until) if !truth => join(&[until.hold, until.goal], true),
            Node::Until(until) => {
                let [holds, mut met] = [until.hold, until.goal].map(|operand| join(&[operand], true));
                let is_endless = until.weak && !holds.contains(&false);
                for at in (0..2 * length).rev().map(|at| at % length) {
                    met[at] = is_endless || met[at] || holds[at] && met[(at + 1) % length];
                }
                met
            }
            Node::Next(inner) if truth => {
                let mut next = join(&[*inner], true);
                next.rotate_left(1);
                next
            }
            _ => vec![false; length],
        };
        self.holding.insert(formula, holding.clone());
        holding
    }
}
