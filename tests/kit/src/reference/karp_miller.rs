//! Karp and Miller's coverability tree, for nets that may be unbounded.

use petrace_model::{Condition, Measure, PlaceId, PtNet, Query, Sum, TokenGame, TransitionId, Verdict};

/// Stands for ω. Test nets never get near it.
const OMEGA: u64 = u64::MAX;

#[derive(Clone, Debug)]
pub struct KarpMiller {
    net: PtNet,
    labels: Vec<Vec<u64>>,
}

impl KarpMiller {
    /// `None` if the net is not monotone, or the tree has more than `most_nodes` nodes.
    pub fn build(net: &PtNet, most_nodes: usize) -> Option<Self> {
        let mut tree = Self { net: net.clone(), labels: Vec::new() };
        let mut branch = vec![net.places.iter().map(|place| place.initial).collect()];
        (net.is_monotone() && tree.grow(&mut branch, most_nodes)).then_some(tree)
    }

    fn grow(&mut self, branch: &mut Vec<Vec<u64>>, most_nodes: usize) -> bool {
        let label = branch[branch.len() - 1].clone();
        if self.labels.contains(&label) {
            return true;
        }
        self.labels.push(label.clone());
        for transition in self.net.transitions.indices() {
            if !self.enables(&label, transition) {
                continue;
            }
            let mut next = label.clone();
            for arcs in self.net.transitions[transition].connections() {
                let tokens = &mut next[arcs.place.index()];
                *tokens = if *tokens == OMEGA { OMEGA } else { *tokens - arcs.take + arcs.put };
            }
            for ancestor in &*branch {
                if ancestor.iter().zip(&next).all(|(old, new)| old <= new) {
                    next = ancestor
                        .iter()
                        .zip(next)
                        .map(|(&old, new)| if old < new { OMEGA } else { new })
                        .collect();
                }
            }
            branch.push(next);
            if self.labels.len() > most_nodes || !self.grow(branch, most_nodes) {
                return false;
            }
            branch.pop();
        }
        true
    }

    fn enables(&self, label: &[u64], transition: TransitionId) -> bool {
        self.net.transitions[transition]
            .connections()
            .iter()
            .all(|arcs| label[arcs.place.index()] >= arcs.need())
    }

    /// `None` for the questions that coverability does not settle.
    pub fn verdict(&self, query: &Query) -> Option<Verdict> {
        let bounded = !self.labels.iter().flatten().any(|&tokens| tokens == OMEGA);
        match query {
            Query::Bounded => Some(Verdict::Truth(bounded)),
            Query::Count(measure) if !bounded && *measure != Measure::Deadlocks => Some(Verdict::Unbounded),
            Query::Bound(sum) => {
                let most = self.labels.iter().map(|label| rising_value(label, sum)).max()??;
                Some(if most >= i128::from(OMEGA) { Verdict::Unbounded } else { Verdict::number(most) })
            }
            Query::QuasiLive(groups) => {
                let fires = |&transition: &TransitionId| {
                    self.labels.iter().any(|label| self.enables(label, transition))
                };
                Some(Verdict::Truth(groups.iter().all(|group| group.iter().any(fires))))
            }
            _ => {
                let (goal, if_reached) = query.goal()?;
                let covered: Option<Vec<bool>> =
                    self.labels.iter().map(|label| self.covers(label, &goal, true)).collect();
                Some(Verdict::Truth(covered?.contains(&true) == if_reached))
            }
        }
    }

    /// Whether the condition has the `wanted` value; `None` unless more tokens can only help with that.
    fn covers(&self, label: &[u64], condition: &Condition, wanted: bool) -> Option<bool> {
        match condition {
            Condition::Constant(value) => Some(*value == wanted),
            Condition::Not(inner) => self.covers(label, inner, !wanted),
            Condition::AtMost(sum, limit) if !wanted => Some(rising_value(label, sum)? > *limit),
            Condition::Fireable(any_of) if wanted => {
                Some(any_of.iter().any(|&each| self.enables(label, each)))
            }
            Condition::And(operands) | Condition::Or(operands) => {
                let each: Vec<bool> =
                    operands.iter().map(|each| self.covers(label, each, wanted)).collect::<Option<_>>()?;
                let needs_all = matches!(condition, Condition::And(_)) == wanted;
                Some(if needs_all { !each.contains(&false) } else { each.contains(&true) })
            }
            _ => None,
        }
    }
}

/// The sum's value, unless it has a negative coefficient.
fn rising_value(label: &[u64], sum: &Sum) -> Option<i128> {
    let term = |&(place, factor): &(PlaceId, i32)| {
        (factor > 0).then(|| i128::from(factor) * i128::from(label[place.index()]))
    };
    sum.places.iter().map(term).sum()
}
