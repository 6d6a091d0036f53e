//! A cycle in a component of the product that is accepting and fair, by Emerson and Lei's refinement.
//!
//! One cycle can take every edge of a component, so a component has a good cycle if it has every mark, and
//! fires each group that it must. Where a weakly fair group is enabled throughout and never fires, no part of
//! it can do better. Where a strongly fair one is enabled and never fires, a fair cycle must avoid the
//! markings that enable it: those go, and what is left is split into components again.

use itertools::Itertools;
use petrace_contract::{Session, Stop};
use petrace_model::{FairnessKind, HashSet, TransitionId};
use petrace_toolbox::automaton::{Marks, strongly_connected_components};

use super::product::{Pair, Product, Step};
use crate::Semantics;
use crate::temporal::graph::{Choice, Graph};
use crate::temporal::shortest_path::shortest_path;

/// Pairs that all reach one another along known edges. They go by their positions.
pub struct Component<'a, S: Semantics, Position> {
    members: &'a [Pair],
    position: Position,
    product: &'a Product<'a>,
    graph: &'a Graph<S>,
    /// For each member, the transitions of each choice; only under fairness.
    transitions: Vec<Box<[(Choice, TransitionId)]>>,
}

/// A step from one member to another.
#[derive(Clone, Copy)]
struct Arc {
    source: usize,
    target: usize,
    step: Step,
}

/// What some arc of the cycle has to do.
#[derive(Clone, Copy)]
enum Duty {
    Carry(Marks),
    Fire(usize),
    FireOrFindDisabled(usize),
}

/// The steps from the first member to the cycle, and those of the cycle.
type Lasso = (Vec<Step>, Vec<Step>);

impl<'a, S: Semantics, Position: Fn(Pair) -> Option<usize>> Component<'a, S, Position> {
    pub fn new(
        members: &'a [Pair],
        position: Position,
        product: &'a Product<'a>,
        graph: &'a mut Graph<S>,
        session: &mut Session,
    ) -> Result<Self, Stop> {
        let mut transitions = Vec::new();
        for member in members.iter().filter(|_| !product.fairness.is_empty()) {
            transitions.push(graph.participants(member.marking)?.collect());
            session.work(4)?;
        }
        Ok(Self { members, position, product, graph, transitions })
    }

    pub fn fair_cycle(&self, session: &mut Session) -> Result<Option<Lasso>, Stop> {
        if self.product.fairness.is_empty() {
            return self.tour(0, |_| true, &HashSet::default(), session);
        }
        let mut remaining: Vec<usize> = (0..self.members.len()).collect();
        let mut is_removed = vec![false; remaining.len()];
        while !remaining.is_empty() {
            session.work(4 * remaining.len() as u64)?;
            let targets =
                |member| self.arcs(member).map(|arc| arc.target).filter(|&target| !is_removed[target]);
            let parts = strongly_connected_components(is_removed.len(), remaining.iter().copied(), targets);
            remaining.sort_by_key(|&member| parts[member]);
            for part in remaining.chunk_by(|&one, &other| parts[one] == parts[other]) {
                let is_inside = |member: usize| parts[member] == parts[part[0]];
                let (mut marks, mut fired) = (0, HashSet::default());
                for arc in
                    part.iter().flat_map(|&member| self.arcs(member)).filter(|arc| is_inside(arc.target))
                {
                    marks |= arc.step.marks;
                    fired.extend(self.fired_by(arc));
                }
                let starved = |member: usize, kind| {
                    let fired = &fired;
                    self.enabled_at(member).filter(move |group| {
                        self.product.fairness[*group].kind == kind && !fired.contains(group)
                    })
                };
                let is_always_enabled =
                    |group| part.iter().all(|&member| self.enabled_at(member).contains(&group));
                let is_hopeless = marks != self.product.automaton.all_marks
                    || starved(part[0], FairnessKind::Weak).any(is_always_enabled);
                for &member in part {
                    is_removed[member] =
                        is_hopeless || starved(member, FairnessKind::Strong).next().is_some();
                }
                if !part.iter().any(|&member| is_removed[member]) {
                    return self.tour(part[0], is_inside, &fired, session);
                }
            }
            remaining.retain(|&member| !is_removed[member]);
        }
        Ok(None)
    }

    fn arcs(&self, source: usize) -> impl Iterator<Item = Arc> {
        let steps = self.product.known_steps(self.members[source], self.graph);
        steps.filter_map(move |step| Some(Arc { source, target: (self.position)(step.target)?, step }))
    }

    fn enabled_at(&self, member: usize) -> impl Iterator<Item = usize> {
        self.transitions[member].iter().flat_map(|each| self.product.fairness_groups.of(each.1))
    }

    fn fired_by(&self, arc: Arc) -> impl Iterator<Item = usize> {
        let all = &self.transitions[arc.source];
        let from = all.partition_point(|each| Some(each.0) < arc.step.choice);
        let fired = all[from..].iter().take_while(move |each| Some(each.0) == arc.step.choice);
        fired.flat_map(|each| self.product.fairness_groups.of(each.1))
    }

    fn fulfils(&self, arc: Arc, duty: Duty) -> bool {
        match duty {
            Duty::Carry(mark) => arc.step.marks & mark != 0,
            Duty::Fire(group) => self.fired_by(arc).contains(&group),
            Duty::FireOrFindDisabled(group) => {
                self.fired_by(arc).contains(&group) || !self.enabled_at(arc.source).contains(&group)
            }
        }
    }

    /// A good cycle through `start`, within a good part, which fires the groups `fired`.
    fn tour(
        &self,
        start: usize,
        is_inside: impl Fn(usize) -> bool,
        fired: &HashSet<usize>,
        session: &mut Session,
    ) -> Result<Option<Lasso>, Stop> {
        let marks = (0..self.product.automaton.all_marks.count_ones()).map(|bit| Duty::Carry(1 << bit));
        let groups = self.product.fairness.iter().enumerate().filter_map(|(group, assumption)| {
            match assumption.kind {
                FairnessKind::Weak => Some(Duty::FireOrFindDisabled(group)),
                FairnessKind::Strong => fired.contains(&group).then_some(Duty::Fire(group)),
            }
        });
        let mut cycle: Vec<Arc> = Vec::new();
        let end = |cycle: &[Arc]| cycle.last().map_or(start, |arc| arc.target);
        for duty in marks.chain(groups) {
            if !cycle.iter().any(|&arc| self.fulfils(arc, duty)) {
                cycle.extend(self.leg(end(&cycle), &is_inside, |arc| self.fulfils(arc, duty), session)?);
            }
        }
        if end(&cycle) != start {
            cycle.extend(self.leg(end(&cycle), &is_inside, |arc| arc.target == start, session)?);
        }
        let lead_in =
            if start == 0 { Vec::new() } else { self.leg(0, |_| true, |arc| arc.target == start, session)? };
        let steps = |arcs: Vec<Arc>| arcs.into_iter().map(|arc| arc.step).collect();
        Ok(Some((steps(lead_in), steps(cycle))))
    }

    /// A shortest path that ends with a wanted arc.
    fn leg(
        &self,
        from: usize,
        is_inside: impl Fn(usize) -> bool,
        is_wanted: impl Fn(Arc) -> bool,
        session: &mut Session,
    ) -> Result<Vec<Arc>, Stop> {
        let mut last = None;
        let path = shortest_path(from, |member, arcs| {
            arcs.extend(self.arcs(member).filter(|arc| is_inside(arc.target)).map(|arc| (arc, arc.target)));
            last = arcs.iter().map(|&(arc, _)| arc).find(|&arc| is_wanted(arc));
            session.work(2).map(|()| last.is_some())
        })?;
        let (path, _) =
            path.ok_or_else(|| Stop::declined("a component lacks the cycle that it should have"))?;
        Ok(path.into_iter().chain(last).collect())
    }
}
