//! The run behind a CTL verdict: it follows the existential subformulas that the verdict rests on, each by its
//! first shortest path.

use petrace_model::{Ctl, Firing, Quantifier, Witness};
use petrace_toolbox::automaton::strongly_connected_components;

use super::labelling::{Labeller, Labels};
use super::paths::{self, Tree};
use crate::graph::{Graph, StateId};

struct Guide<'a> {
    labeller: &'a Labeller<'a>,
    stem: Vec<Firing>,
    cycle: Vec<Firing>,
    /// How many ends of the first path to pass over, for the sake of a different run.
    skip: usize,
}

/// The run after `skip` others, unless the verdict rests on all paths at once.
pub(super) fn illustrate(labeller: &Labeller, formula: &Ctl, skip: usize) -> Option<Witness> {
    let mut guide = Guide { labeller, stem: Vec::new(), cycle: Vec::new(), skip };
    guide.follow(formula, Graph::INITIAL)?;
    Some(paths::run(guide.stem, guide.cycle, |_| false))
}

impl Guide<'_> {
    /// Extends the run, which ends at `state`, to show the formula's value there. `None` if no path shows it.
    fn follow(&mut self, formula: &Ctl, state: StateId) -> Option<()> {
        let labeller = self.labeller;
        let labels = labeller.label(formula);
        let value = labels[state];
        match formula {
            Ctl::State(_) => None,
            Ctl::Not(inner) => self.follow(inner, state),
            Ctl::And(operands) | Ctl::Or(operands) => {
                let mut reasons = operands.iter().filter(|each| labeller.label(each)[state] == value);
                reasons.find_map(|reason| self.follow(reason, state))
            }
            Ctl::Next(paths, _)
            | Ctl::Finally(paths, _)
            | Ctl::Globally(paths, _)
            | Ctl::Until(paths, ..)
                if (*paths == Quantifier::Exists) != value =>
            {
                None
            }
            Ctl::Next(_, inner) => {
                let inner_labels = labeller.label(inner);
                let mut edges =
                    labeller.edges(state).iter().filter(|edge| inner_labels[edge.target] == value);
                let edge = edges.nth(std::mem::take(&mut self.skip))?;
                self.stem.push(edge.firing.clone());
                self.follow(inner, edge.target).or(Some(()))
            }
            Ctl::Finally(_, goal) | Ctl::Until(_, _, goal) if value => self.reach(goal, state, &labels),
            Ctl::Globally(_, inner) if !value => self.reach(inner, state, &labels),
            Ctl::Until(_, before, _) => {
                self.reach(before, state, &labels).or_else(|| self.stay(state, &labels))
            }
            Ctl::Finally(..) | Ctl::Globally(..) => self.stay(state, &labels),
        }
    }

    /// Goes to the nearest state where `goal` has the value that `within` has all along.
    fn reach(&mut self, goal: &Ctl, start: StateId, within: &Labels) -> Option<()> {
        let labels = self.labeller.label(goal);
        let end = self.walk(start, within, |state| labels[state] == within[start])?;
        self.follow(goal, end).or(Some(()))
    }

    /// Goes to the nearest deadlock or cycle that keeps the value of `within`.
    fn stay(&mut self, start: StateId, within: &Labels) -> Option<()> {
        let labeller = self.labeller;
        let edges = |state| labeller.edges(state).iter().filter(|edge| within[edge.target] == within[start]);
        let successors = |state| edges(StateId::new(state)).map(|edge| edge.target.index());
        let components = strongly_connected_components(within.len(), [start.index()], successors);
        let returns = |state: StateId| {
            successors(state.index()).any(|next| components[next] == components[state.index()])
        };
        let end = self.walk(start, within, |state| labeller.edges(state).is_empty() || returns(state))?;

        // The start of the cycle is `None`, so that coming back to it is news.
        let onward = |state: Option<_>| {
            edges(state.unwrap_or(end)).map(|edge| (Some(&edge.firing), Some(edge.target)))
        };
        let (tree, back) = Tree::grow(None, onward, |state| state == Some(end), usize::MAX);
        self.cycle = back.map(|back| tree.path_to(back)).unwrap_or_default();
        Some(())
    }

    fn walk(&mut self, start: StateId, within: &Labels, is_end: impl Fn(StateId) -> bool) -> Option<StateId> {
        let (labeller, mut skip) = (self.labeller, self.skip);
        let is_end = &is_end;
        let onward = |state| {
            let edges = labeller
                .edges(state)
                .iter()
                .filter(move |edge| !is_end(state) && within[edge.target] == within[start]);
            edges.map(|edge| (Some(&edge.firing), edge.target))
        };
        let wanted = |state| is_end(state) && skip.checked_sub(1).map(|fewer| skip = fewer).is_none();
        let (tree, end) = Tree::grow(start, onward, wanted, usize::MAX);
        self.stem.extend(tree.path_to(end?));
        self.skip = 0;
        end.map(|end| tree.node(end))
    }
}
