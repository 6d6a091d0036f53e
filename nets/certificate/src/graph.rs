//! The whole reachability graph, by the plain firing rule, and questions answered on it by their definitions.

use indexmap::IndexSet;
use petrace_model::{
    Condition, Ctl, Net, NetMarking, PlaceId, Quantifier, Query, Rejection, Sum, TokenGame, TransitionId,
    Verdict,
};
use rustc_hash::FxBuildHasher;

use crate::Refusal;

/// Of one transition in one marking.
const MOST_BINDINGS: usize = 1 << 20;
const TOO_LONG: Refusal = Refusal::Beyond("a marking takes too long to evaluate");

/// A flag for each marking.
type States = Vec<bool>;

pub struct Graph {
    /// The initial one is the first.
    pub(crate) markings: IndexSet<NetMarking, FxBuildHasher>,
    /// For each marking, the source of each edge into it.
    sources: Vec<Vec<usize>>,
    /// For each marking, the number of edges out of it.
    degrees: Vec<usize>,
}

impl Graph {
    /// Shows each reachable marking to `admit` once, and ends at its first error.
    pub fn explore(
        net: &Net,
        mut admit: impl FnMut(&NetMarking) -> Result<(), Refusal>,
    ) -> Result<Self, Refusal> {
        let markings = IndexSet::from_iter([net.initial_marking()]);
        let mut graph = Self { markings, sources: vec![Vec::new()], degrees: Vec::new() };
        admit(&graph.markings[0])?;
        while let Some(marking) = graph.markings.get_index(graph.degrees.len()).cloned() {
            let mut firings = Vec::new();
            for transition in net.transition_ids().filter(|&each| net.is_enabled(&marking, each)) {
                // A transition whose evaluation is cut short counts as enabled, and has no firings.
                match net.firings(&marking, transition, MOST_BINDINGS) {
                    found if (1..MOST_BINDINGS).contains(&found.len()) => firings.extend(found),
                    _ => return Err(TOO_LONG),
                }
            }
            for firing in &firings {
                let mut next = marking.clone();
                net.fire(&mut next, firing).map_err(Rejection::from)?;
                let (target, is_new) = graph.markings.insert_full(next);
                if is_new {
                    admit(&graph.markings[target])?;
                    graph.sources.push(Vec::new());
                }
                graph.sources[target].push(graph.degrees.len());
            }
            graph.degrees.push(firings.len());
        }
        Ok(graph)
    }

    pub(crate) fn verdict(&self, net: &Net, query: &Query) -> Result<Verdict, Refusal> {
        let values = |sum: Sum| self.markings.iter().map(move |marking| net.value(marking, &sum));
        let enabling = |group: &[TransitionId]| self.satisfying(net, &Condition::Fireable(group.to_vec()));
        let always_within_reach = |goal| !self.finally(Quantifier::Exists, goal).contains(&false);
        let is_stable = |group: &Vec<PlaceId>| {
            itertools::Itertools::all_equal(&mut values(Sum::of(group.iter().copied())))
        };
        if let Some((goal, if_reached)) = query.goal() {
            return Ok(Verdict::Truth(self.satisfying(net, &goal)?.contains(&true) == if_reached));
        }
        Ok(Verdict::Truth(match query {
            Query::Bound(sum) => {
                self.satisfying(net, &Condition::AtMost(sum.clone(), 0))?;
                return Ok(Verdict::number(values(sum.clone()).max().unwrap_or(0)));
            }
            Query::Ctl(formula) => self.ctl(net, formula)?[0],
            Query::StableMarking(groups) => groups.iter().any(is_stable),
            Query::QuasiLive(groups) => groups.iter().try_fold(true, |so_far, group| {
                Ok::<_, Refusal>(so_far && enabling(group)?.contains(&true))
            })?,
            Query::Live(groups) => groups.iter().try_fold(true, |so_far, group| {
                Ok::<_, Refusal>(so_far && always_within_reach(enabling(group)?))
            })?,
            Query::Reversible => always_within_reach((0..self.degrees.len()).map(|at| at == 0).collect()),
            Query::Bounded => true,
            _ => return Err(Refusal::ShowsNothing),
        }))
    }

    fn satisfying(&self, net: &Net, condition: &Condition) -> Result<States, Refusal> {
        let truth = |marking| net.can_evaluate(marking, condition).then(|| condition.holds(net, marking));
        self.markings.iter().map(truth).collect::<Option<_>>().ok_or(TOO_LONG)
    }

    fn ctl(&self, net: &Net, formula: &Ctl) -> Result<States, Refusal> {
        let label = |formula: &Ctl| self.ctl(net, formula);
        let not = |states: States| states.into_iter().map(|holds| !holds).collect::<States>();
        Ok(match formula {
            Ctl::State(condition) => self.satisfying(net, condition)?,
            Ctl::Not(inner) => not(label(inner)?),
            Ctl::And(operands) | Ctl::Or(operands) => {
                let neutral = matches!(formula, Ctl::And(_));
                let mut states = vec![neutral; self.degrees.len()];
                for operand in operands {
                    let deciding = states.iter_mut().zip(label(operand)?).filter(|each| each.1 != neutral);
                    deciding.for_each(|(state, holds)| *state = holds);
                }
                states
            }
            Ctl::Next(Quantifier::Exists, inner) => self.before(label(inner)?),
            Ctl::Next(Quantifier::All, inner) => not(self.before(not(label(inner)?))),
            Ctl::Finally(paths, goal) => self.finally(*paths, label(goal)?),
            Ctl::Globally(paths, inner) => not(self.finally(paths.dual(), not(label(inner)?))),
            Ctl::Until(paths, before, goal) => self.until(*paths, &label(before)?, label(goal)?),
        })
    }

    /// The markings with an edge into one of these.
    fn before(&self, targets: States) -> States {
        let mut states = vec![false; targets.len()];
        let sources = self.sources.iter().zip(targets).filter(|each| each.1).flat_map(|each| each.0);
        sources.for_each(|&source| states[source] = true);
        states
    }

    fn finally(&self, paths: Quantifier, goal: States) -> States {
        self.until(paths, &vec![true; goal.len()], goal)
    }

    /// A marking joins once one of its edges, or else all, lead to members. A deadlock has none, and never does.
    fn until(&self, paths: Quantifier, before: &States, mut members: States) -> States {
        let mut lacking =
            if paths == Quantifier::All { self.degrees.clone() } else { vec![1; members.len()] };
        let mut fresh: Vec<_> = (0..members.len()).filter(|&at| members[at]).collect();
        while let Some(target) = fresh.pop() {
            for &source in &self.sources[target] {
                if before[source] && !members[source] {
                    lacking[source] -= 1;
                    members[source] = lacking[source] == 0;
                    fresh.extend(members[source].then_some(source));
                }
            }
        }
        members
    }
}
