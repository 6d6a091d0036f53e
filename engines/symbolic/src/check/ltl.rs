//! LTL by the emptiness of the product with the automaton of the formula's violations.
//!
//! The automaton is taken one strongly connected component at a time, as Renault, Duret-Lutz, Kordon and
//! Poitrenaud suggest: to reach a terminal one is enough, a weak one needs any cycle, and only a strong one
//! needs its marks. A deadlock repeats for ever.

use std::cmp::Reverse;

use index_vec::index_vec;
use itertools::Itertools;
use petrace_model::{Claim, Condition, Fairness, FairnessKind, Net, Query, Witness};
use petrace_toolbox::automaton::{Automaton, AutomatonState, Edge, Guard, Strength};

use super::fair_cycles::{Duty, Excuse};
use super::milestones::{Milestones, Stage};
use super::product::{Arc, Direction, Region, Steps, is_empty};
use super::runs::Run;
use crate::clock::Outcome;
use crate::diagram::Set;
use crate::space::StateSpace;

/// All that is needed to find a run that violates the formula.
pub struct Violation<'a> {
    steps: Steps,
    reached: Region,
    /// Each of its terminal components is fair and accepting.
    core: Region,
    duties: Vec<Duty<'a>>,
}

struct Product<'p> {
    automaton: &'p Automaton,
    /// Each edge with its source, and the markings that it allows.
    edges: Vec<(AutomatonState, &'p Edge, Set)>,
    /// Steps that lack only their arcs.
    firing: Steps,
}

impl Product<'_> {
    /// The steps along the chosen edges, parallel ones merged.
    fn steps(
        &self,
        space: &mut StateSpace,
        chosen: impl Fn(AutomatonState, &Edge) -> bool,
    ) -> Outcome<Steps> {
        let mut arcs: Vec<Arc> = Vec::new();
        space.forest.work(self.edges.len() / 8)?;
        for (source, edge, label) in
            self.edges.iter().filter(|each| chosen(each.0, each.1) && !each.2.is_empty())
        {
            match arcs.last_mut().filter(|last| (last.source, last.target) == (*source, edge.target)) {
                Some(parallel) => parallel.label = space.forest.union(&parallel.label, label)?,
                None => arcs.push(Arc { source: *source, target: edge.target, label: label.clone() }),
            }
        }
        Ok(Steps { arcs, ..self.firing.clone() })
    }

    fn component(&self, state: AutomatonState) -> u32 {
        self.automaton.states[state].component
    }
}

impl StateSpace<'_> {
    /// `None` if every fair run satisfies the formula that the automaton refutes.
    pub fn find_violation<'a>(
        &mut self,
        automaton: &Automaton,
        assumptions: &'a [Fairness],
        milestones: &mut Milestones,
    ) -> Outcome<Option<Violation<'a>>> {
        let product = self.product(automaton)?;
        let everywhere = index_vec![self.reachable.clone(); automaton.states.len()];
        let mut reached = index_vec![Set::empty(); automaton.states.len()];
        reached[Automaton::INITIAL] = self.forest.singleton(&self.initial)?;
        let only = |region: &Region, component: u32| -> Region {
            let part = |(state, set): (_, &Set)| (product.component(state) == component).then(|| set.clone());
            region.iter_enumerated().map(|each| part(each).unwrap_or_else(Set::empty)).collect()
        };

        let components = automaton.states.iter().map(|state| (Reverse(state.component), state.strength));
        for (Reverse(mut component), mut strength) in components.sorted().dedup() {
            let is_terminal =
                |&state: &AutomatonState| automaton.states[state].strength == Strength::Terminal;
            if let Some(terminal) =
                reached.indices().filter(is_terminal).find(|&state| !reached[state].is_empty())
            {
                (component, strength) = (product.component(terminal), Strength::Terminal);
            }
            let entered = only(&reached, component);
            if is_empty(&entered) {
                continue;
            }
            let is_inside = |state| product.component(state) == component;
            let inner = product.steps(self, |source, edge| is_inside(source) && is_inside(edge.target))?;
            // Any finite run can be continued fairly.
            let region = match strength {
                Strength::Terminal => only(&everywhere, component),
                _ => Region::from_vec(milestones.once(Stage::Forward, &entered.raw, || {
                    Ok(self.closure(&inner, Direction::Forward, entered.clone(), &everywhere)?.raw)
                })?),
            };
            reached = self.unite(&reached, &region)?;
            if strength != Strength::Rejecting {
                let mut duties = self.fairness_duties(&inner, assumptions)?;
                let marks = (0..automaton.all_marks.count_ones()).filter(|_| strength == Strength::Strong);
                for mark in marks {
                    let is_marked = |source, edge: &Edge| {
                        is_inside(source) && is_inside(edge.target) && edge.marks >> mark & 1 == 1
                    };
                    duties.push(Duty {
                        steps: product.steps(self, is_marked)?,
                        only: None,
                        excuse: Excuse::Never,
                    });
                }
                let core = match strength {
                    Strength::Terminal => region.clone(),
                    _ => self.fair_core_at_a_deadlock_if_any(&inner, &duties, &region, milestones)?,
                };
                if !is_empty(&core) {
                    return Ok(Some(Violation {
                        steps: product.steps(self, |_, _| true)?,
                        reached,
                        core,
                        duties,
                    }));
                }
            }
            let exits = product.steps(self, |source, edge| is_inside(source) && !is_inside(edge.target))?;
            let arrivals = self.after(&exits, &region, &everywhere)?;
            reached = self.unite(&reached, &arrivals)?;
        }
        Ok(None)
    }

    fn fair_core_at_a_deadlock_if_any(
        &mut self,
        steps: &Steps,
        duties: &[Duty],
        region: &Region,
        milestones: &mut Milestones,
    ) -> Outcome<Region> {
        let dead = self.restrict(region, &steps.stuttering)?;
        let core = self.fair_core(steps, duties, dead, milestones)?;
        if is_empty(&core) { self.fair_core(steps, duties, region.clone(), milestones) } else { Ok(core) }
    }

    fn product<'p>(&mut self, automaton: &'p Automaton) -> Outcome<Product<'p>> {
        let reachable = self.reachable.clone();
        let holding =
            automaton.propositions.iter().map(|proposition| self.select(&reachable, proposition, true));
        let holding: Vec<Set> = holding.try_collect()?;
        let mut edges = Vec::new();
        for (source, state) in automaton.states.iter_enumerated() {
            for edge in state.edges.iter().sorted_by_key(|edge| edge.target) {
                edges.push((source, edge, self.allowed_by(&edge.guard, &holding)?));
            }
        }
        let firing =
            Steps { arcs: Vec::new(), transitions: self.all_steps()?, stuttering: self.deadlocks()? };
        Ok(Product { automaton, edges, firing })
    }

    fn allowed_by(&mut self, guard: &Guard, holding: &[Set]) -> Outcome<Set> {
        let mut allowed = Set::empty();
        for cube in guard.cubes() {
            let mut matching = self.reachable.clone();
            for (bit, holding) in holding.iter().enumerate() {
                if cube.positive >> bit & 1 == 1 {
                    matching = self.forest.intersection(&matching, holding)?;
                }
                if cube.negative >> bit & 1 == 1 {
                    matching = self.forest.difference(&matching, holding)?;
                }
            }
            allowed = self.forest.union(&allowed, &matching)?;
        }
        Ok(allowed)
    }

    fn fairness_duties<'a>(&mut self, steps: &Steps, assumptions: &'a [Fairness]) -> Outcome<Vec<Duty<'a>>> {
        let duty = |Fairness { kind, transitions }: &'a Fairness| {
            let enabled = Condition::fireable(transitions.iter().copied());
            let disabled = self.select(&self.reachable.clone(), &enabled, false)?;
            let firing = self.steps(transitions.iter().copied())?;
            Ok(Duty {
                steps: Steps { arcs: steps.arcs.clone(), transitions: firing, stuttering: Set::empty() },
                only: Some(transitions),
                excuse: match kind {
                    FairnessKind::Weak => Excuse::Visiting(disabled),
                    FairnessKind::Strong => Excuse::Staying(disabled),
                },
            })
        };
        assumptions.iter().map(duty).collect()
    }

    /// A finite run if the referee can tell the violation from that alone, and otherwise a lasso.
    pub fn counterexample(
        &mut self,
        net: &Net,
        query: &Query,
        violation: Violation,
    ) -> Outcome<Option<Witness>> {
        let Violation { steps, reached, core, duties } = violation;
        let mut run = Run::at(Automaton::INITIAL, self.initial.clone());
        self.lead(&mut run, &steps, core.clone(), &reached)?;
        // The automaton lags one step behind the net.
        let mut shorter = run.trace.clone();
        shorter.steps.pop();
        let refutes =
            |path: &Witness| net.replay(query, path).is_ok_and(|run| run.shows == Some(Claim::truth(false)));
        match [shorter, run.trace.clone()].map(Witness::Path).into_iter().find(refutes) {
            None => self.lasso(run, &steps, &duties, &core),
            path => Ok(path),
        }
    }
}
