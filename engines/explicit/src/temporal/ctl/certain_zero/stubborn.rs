//! Stubborn sets for `EF`, wherever it is nested.
//!
//! Where a necessary condition of the goal fails, only a stubborn set toward that condition is fired; elsewhere
//! everything is. Any path to a goal can then be reordered to start with a fired transition and end at the same
//! marking, so the reduced search from *each* marking on the way finds a goal if there is one. Hence what it
//! learns is true of the full graph: a path is a path, and if there is none, there is none from any marking
//! that it met. The edges are not remembered, since other formulas need the rest.

use petrace_contract::{Stop, Technique};

use super::{Checker, Shares, Value};
use crate::agenda::Aim;
use crate::pt::StubbornSets;
use crate::temporal::ctl::formula::{NodeId, Until};
use crate::temporal::ctl::illustration::{Ending, Shortcut};
use crate::temporal::run::Leg;
use crate::{ConditionId, Purpose, Semantics, StateId, StubbornSet};

/// Each state met, with the position of its parent and the label from there.
type Tree<Label> = Vec<(StateId, Option<(usize, Label)>)>;

#[derive(Default)]
pub struct Pruning {
    sets: Option<StubbornSets>,
    /// How many transitions were enabled, and how many of them were members.
    enabled: u64,
    members: u64,
}

impl Pruning {
    /// Whether the sets have left out a good part of the edges, if any were built.
    pub fn pays(&self) -> bool {
        4 * self.members <= 3 * self.enabled
    }
}

impl<S: Semantics> Checker<'_, '_, '_, S> {
    /// The enabled labels that are stubborn toward the aim, where the semantics stands: all, if it holds.
    pub(super) fn stubborn_labels(&mut self, aim: ConditionId) -> Result<Vec<S::Label>, Stop> {
        let (semantics, tools, mut labels) = (self.graph.semantics(), &mut *self.tools, Vec::new());
        if semantics.builds_stubborn_sets() && !semantics.holds(aim)? {
            let mut set = StubbornSet::default();
            semantics.stubborn_set(Purpose::Reach(&[Aim::Reach(aim)]), &mut set)?;
            semantics.enabled(&mut labels)?;
            set.select(&mut labels);
            tools.pruning.enabled += set.enabled as u64;
            tools.pruning.members += labels.len() as u64;
            return self.session.work(1 + set.work).map(|()| labels);
        }
        let Some(game) = semantics.game().filter(|game| !game.monitor().holds(aim)) else {
            return semantics.enabled(&mut labels).map(|()| labels);
        };
        let pruning = &mut tools.pruning;
        let new = || StubbornSets::new(game, self.session.knowledge(), self.session.settings.seed);
        let sets = pruning.sets.get_or_insert_with(new);
        pruning.enabled += game.enabled().len() as u64;
        for &member in sets.enabled_members(game, &[Aim::Reach(aim)], tools.compass.edition()) {
            labels.extend(semantics.enabled_label(member, &mut tools.random)?);
        }
        pruning.members += labels.len() as u64;
        self.session.work(1 + sets.take_work()).map(|()| labels)
    }

    /// `aim` holds wherever the goal does.
    pub(super) fn stubborn_search(
        &mut self,
        node: NodeId,
        until: Until,
        (start, aim): (StateId, ConditionId),
        shares: &mut Shares,
    ) -> Result<Option<bool>, Stop> {
        self.session.note_technique(Technique::StubbornSets);
        let bases = (self.open.len(), self.doubtful.len());
        let mut tree: Tree<S::Label> = vec![(start, None)];
        let mut found = self.visit(node, until, start, shares)? == Value::True;
        let mut pending = vec![0];
        while !found && let Some(position) = pending.pop() {
            if self.is_late(shares.deadline)? {
                shares.in_doubt = true;
                break;
            }
            let state = tree[position].0;
            if position > 0 && self.is_dead_end(node, state)? {
                continue;
            }
            self.graph.visit(state);
            let mut labels = self.stubborn_labels(aim)?;
            self.tools.random.shuffle(&mut labels);
            for edge in self.graph.successors_along(state, labels, self.session)? {
                let known = self.assignment.values[node].get(edge.target);
                let is_new = known == Value::Unvisited;
                let value = if is_new { self.visit(node, until, edge.target, shares)? } else { known };
                found = value == Value::True;
                if found || is_new {
                    pending.push(tree.len());
                    tree.push((edge.target, Some((position, edge.label))));
                }
                if found {
                    break;
                }
            }
            self.bytes_aside = size_of_val(&tree[..]) + size_of_val(&pending[..]);
        }
        self.bytes_aside = 0;
        let exhausted = (!found && !shares.in_doubt).then_some(false);
        self.conclude(node, bases, exhausted);
        if found && tree.len() > 1 {
            let arrivals = std::iter::successors(tree[tree.len() - 1].1.as_ref(), |(parent, _)| {
                tree[*parent].1.as_ref()
            });
            let path: Vec<_> = arrivals.map(|(parent, label)| (tree[*parent].0, label)).collect();
            if self.session.settings.wants_traces {
                let legs =
                    path.iter().rev().map(|&(state, label)| Leg::new(self.graph.visit(state), label, 1));
                let (legs, ending) = (legs.collect::<Result<_, _>>()?, Ending::Joins(tree[tree.len() - 1].0));
                self.tools.shortcuts.insert(node, start, Shortcut { legs, ending });
            }
            self.note_path(node, start, path.iter().map(|step| step.0));
        }
        Ok(if found { Some(true) } else { exhausted })
    }
}
