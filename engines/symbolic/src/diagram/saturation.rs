//! Images of sets under relations, and their closure by saturation (Ciardo, Lüttgen and Siminiceanu).
//!
//! A node is saturated when no transition that lies wholly at or below its level adds anything to it. Each
//! node is saturated as soon as it is made, so that the diagram stays close to its final shape.
//!
//! A constraint is walked down beside the set, as in Zhao and Ciardo's constrained saturation. Going
//! backwards there always is one, and its values are tried forwards. So a reset arc, which has no inverse,
//! needs no care.

use petrace_model::Marking;

use super::cache::{Key, Operation};
use super::domain::Local;
use super::relation::Move;
use super::store::Node;
use super::workspace::{Pace, Repertoire};
use super::{Effect, Forest, Relation, Set};
use crate::clock::{Halt, Outcome};

const FORWARD: bool = true;
const BACKWARD: bool = false;
const SATURATED: bool = true;
const ONE_STEP: bool = false;

/// How far the search for the reachable markings has come: the levels up to `level` are saturated.
pub struct Exploration {
    level: usize,
    saturated: Set,
    /// The logarithm of a lower bound on the markings found, which compares progress under different orders.
    pub magnitude: f64,
}

impl Forest<'_> {
    /// Fixes the transitions under which sets are saturated. Each of `leaps` stands for a sequence of them.
    pub fn start_exploration<'e>(
        &mut self,
        transitions: impl Iterator<Item = &'e [Effect]> + Clone,
        leaps: &'e [Vec<Effect>],
    ) -> Outcome<Exploration> {
        let mut by_level = |transitions: &mut dyn Iterator<Item = &'e [Effect]>| {
            let all = self.relations.build(&self.variables, transitions.map(|each| each.iter().copied()))?;
            Ok(self.relations.split_by_level(all, self.variables.top()))
        };
        let steps = by_level(&mut transitions.clone())?;
        let with_leaps = match leaps {
            [] => steps.clone(),
            _ => by_level(&mut transitions.chain(leaps.iter().map(Vec::as_slice)))?,
        };
        for (workspace, both) in self.workspaces.iter_mut().zip(steps.into_iter().zip(with_leaps)) {
            workspace.repertoires =
                [both.0, both.1].map(|transitions| Repertoire { transitions, arrivals: Vec::new() });
        }
        self.pace = if leaps.is_empty() { Pace::Steps } else { Pace::Leaps };
        Ok(Exploration { level: 0, saturated: self.keep(Node::END), magnitude: 0.0 })
    }

    /// The markings reachable from `initial`. After a halt it can be called again, and goes on.
    pub fn explore(&mut self, exploration: &mut Exploration, initial: &Marking) -> Outcome<Set> {
        for level in exploration.level + 1..=self.variables.top() {
            let below = exploration.saturated.node();
            exploration.saturated = self.operate(|forest| {
                let value = forest.value_in(initial, level);
                forest.workspaces[level].grow(value, below);
                forest.saturate::<FORWARD>(level, Node::ANY).inspect_err(|&halt| {
                    if halt == Halt::TurnOver {
                        exploration.magnitude = exploration.magnitude.max(forest.unfinished_magnitude())
                    }
                })?;
                forest.finish_workspace(level)
            })?;
            exploration.level = level;
        }
        if matches!(self.pace, Pace::Leaps) {
            self.open_to_leaps = Some(exploration.saturated.clone());
        }
        Ok(exploration.saturated.clone())
    }

    /// The markings of `within` to which a transition of `relation` leads from `sources`.
    pub fn successors(&mut self, sources: &Set, relation: Relation, within: &Set) -> Outcome<Set> {
        self.operate(|forest| forest.image::<FORWARD, ONE_STEP>(sources.node(), relation, within.node()))
    }

    /// The markings of `within` from which a transition of `relation` leads into `targets`.
    pub fn predecessors(&mut self, targets: &Set, relation: Relation, within: &Set) -> Outcome<Set> {
        self.operate(|forest| forest.image::<BACKWARD, ONE_STEP>(targets.node(), relation, within.node()))
    }

    /// The ends of the paths that start in `sources` and lie wholly in `within`.
    pub fn descendants(&mut self, sources: &Set, within: &Set) -> Outcome<Set> {
        self.closure::<FORWARD>(sources, within)
    }

    /// The starts of the paths that end in `targets` and lie wholly in `within`, a set of reachable markings.
    pub fn ancestors(&mut self, targets: &Set, within: &Set) -> Outcome<Set> {
        self.closure::<BACKWARD>(targets, within)
    }

    fn closure<const FORWARD: bool>(&mut self, set: &Set, within: &Set) -> Outcome<Set> {
        self.pace = if self.open_to_leaps.as_ref() == Some(within) { Pace::Leaps } else { Pace::Steps };
        self.operate(|forest| {
            forest.image::<FORWARD, SATURATED>(set.node(), Relation::IDENTITY, within.node())
        })
    }

    #[inline]
    fn repertoire(&mut self, level: usize) -> &mut Repertoire {
        &mut self.workspaces[level].repertoires[self.pace as usize]
    }

    #[inline]
    fn image<const FORWARD: bool, const SATURATED: bool>(
        &mut self,
        node: Node,
        relation: Relation,
        within: Node,
    ) -> Outcome<Node> {
        if node == Node::EMPTY || within == Node::EMPTY || relation == Relation::NOTHING {
            return Ok(Node::EMPTY);
        }
        if self.relations.level(relation) == 0 {
            // Without a constraint, only saturated nodes are fired from.
            if within == Node::ANY || within == node {
                return Ok(node);
            }
            if !SATURATED {
                return self.intersect(node, within);
            }
        }
        let operation = match (FORWARD, SATURATED, self.pace) {
            (true, true, Pace::Steps) => Operation::Descendants,
            (true, true, Pace::Leaps) => Operation::LeapingDescendants,
            (true, false, _) => Operation::Successors,
            (false, true, Pace::Steps) => Operation::Ancestors,
            (false, true, Pace::Leaps) => Operation::LeapingAncestors,
            (false, false, _) => Operation::Predecessors,
        };
        let key = Key::new(operation, node, within, relation);
        if let Some(known) = self.images.get(key) {
            return Ok(known);
        }
        let result = self.fire::<FORWARD, SATURATED>(node, relation, within)?;
        self.images.insert(key, result);
        Ok(result)
    }

    fn fire<const FORWARD: bool, const SATURATED: bool>(
        &mut self,
        node: Node,
        relation: Relation,
        within: Node,
    ) -> Outcome<Node> {
        self.collect_if_due()?;
        let level = self.store.level(node);
        for position in self.store.positions(if FORWARD { node } else { within }) {
            let edge = self.store.edge(position);
            let mut moves = self.moves(relation, level, edge.value);
            while let Some(Move { value, then }) = moves.next(&self.relations) {
                if FORWARD {
                    let allowed = self.store.child(within, value);
                    self.add_image::<FORWARD, SATURATED>(level, value, edge.child, then, allowed)?;
                } else {
                    let targets = self.store.child(node, value);
                    self.add_image::<FORWARD, SATURATED>(level, edge.value, targets, then, edge.child)?;
                }
            }
        }
        if SATURATED {
            self.saturate::<FORWARD>(level, within)?;
        }
        self.finish_workspace(level)
    }

    /// Adds an image to the child for `value` in the level's workspace.
    #[inline(always)]
    fn add_image<const FORWARD: bool, const SATURATED: bool>(
        &mut self,
        level: usize,
        value: Local,
        node: Node,
        relation: Relation,
        within: Node,
    ) -> Outcome<()> {
        self.work(1)?;
        let old = self.workspaces[level].child(value);
        if old == within {
            return Ok(());
        }
        let image = self.image::<FORWARD, SATURATED>(node, relation, within)?;
        let new = self.unite(old, image)?;
        if new != old {
            if value == Local::OVERFLOW {
                return Err(Halt::Overflow);
            }
            self.workspaces[level].grow(value, new);
        }
        Ok(())
    }

    /// Fires the level's own transitions in its workspace, whose children are saturated, until nothing grows.
    #[inline]
    fn saturate<const FORWARD: bool>(&mut self, level: usize, within: Node) -> Outcome<()> {
        let transitions = self.repertoire(level).transitions;
        if transitions == Relation::NOTHING {
            return Ok(());
        }
        if !FORWARD && self.repertoire(level).arrivals.is_empty() {
            self.list_arrivals(level);
        }
        while let Some(grown) = self.workspaces[level].next_pending() {
            let follow = |forest: &mut Self, Move { value, then }| {
                let (node, allowed) =
                    (forest.workspaces[level].child(grown), forest.store.child(within, value));
                forest.add_image::<FORWARD, SATURATED>(level, value, node, then, allowed)
            };
            if FORWARD {
                let mut moves = self.moves(transitions, level, grown);
                while let Some(step) = moves.next(&self.relations) {
                    follow(self, step)?;
                }
            } else {
                for at in 0..self.repertoire(level).arrivals[grown.index()].len() {
                    let step = self.repertoire(level).arrivals[grown.index()][at];
                    follow(self, step)?;
                }
            }
        }
        Ok(())
    }

    /// The exploration is over, so the domain holds every value that a reachable marking has.
    #[cold]
    fn list_arrivals(&mut self, level: usize) {
        let mut arrivals = vec![Vec::new(); self.variables.domains[level].values().count()];
        let transitions = self.repertoire(level).transitions;
        for source in self.variables.domains[level].values() {
            let mut moves = self.moves(transitions, level, source);
            while let Some(Move { value, then }) = moves.next(&self.relations) {
                if let Some(list) = arrivals.get_mut(value.index()) {
                    list.push(Move { value: source, then });
                }
            }
        }
        self.repertoire(level).arrivals = arrivals;
    }

    #[inline]
    fn finish_workspace(&mut self, level: usize) -> Outcome<Node> {
        let base = self.edges.len();
        self.workspaces[level].drain_into(&mut self.edges);
        self.finish_node(level, base)
    }
}
