//! Changes to a case whose effect on the verdicts is known. They need no reference checker, so they serve for
//! nets of any size.

use petrace_kit::random::Rng;
use petrace_model::ArcKind::{Input, Output};
use petrace_model::{
    Condition, Connection, Ctl, Ltl, Net, Place, PtNet, Quantifier, Query, Transition, Verdict,
};

use super::Verdicts;
use super::case::Case;
use super::rearrangement::Rearrangement;

#[derive(Clone, Copy, Debug)]
pub enum Metamorphosis {
    /// Another order of the nodes, by this seed, under names that look like something else.
    RenameAndReorder(u64),
    Negate,
    /// A cycle of two places beside the net, with no token.
    AddDeadCycle,
    /// The same with a token, which goes round for ever.
    AddLiveCycle,
}

impl Metamorphosis {
    pub fn draw(rng: &mut Rng) -> Self {
        let choices =
            [Self::RenameAndReorder(rng.u64(..)), Self::Negate, Self::AddDeadCycle, Self::AddLiveCycle];
        choices[rng.usize(..choices.len())]
    }

    pub fn apply(self, case: &Case, verdicts: &Verdicts) -> (Case, Verdicts) {
        let mut twin = Case { metamorphosis: None, ..case.clone() };
        let asked = case.queries.iter().zip(verdicts.iter().cloned());
        let kept: Vec<(Query, Option<Verdict>)> = match (self, case.net.as_pt()) {
            (Self::RenameAndReorder(seed), _) => {
                let rng = &mut Rng::with_seed(seed);
                twin.prefix = ["AG", "deadlock-", "größe.", "_"][rng.usize(..4)];
                return (twin.rearranged(&Rearrangement::shuffle(&case.net, rng)), verdicts.clone());
            }
            (Self::Negate, _) | (_, None) => {
                asked.filter_map(|(query, verdict)| negated(query, verdict)).collect()
            }
            (Self::AddDeadCycle | Self::AddLiveCycle, Some(net)) => {
                let is_live = matches!(self, Self::AddLiveCycle);
                twin.net = Net::Pt(with_cycle(net, is_live.into())).into();
                let kept = asked.filter(|(query, _)| !is_live || ignores_idling(query));
                kept.map(|(query, verdict)| (query.clone(), verdict)).collect()
            }
        };
        let (queries, verdicts) = kept.into_iter().unzip();
        (Case { queries, ..twin }, verdicts)
    }
}

/// Reachability goes to another logic, where other engines take it.
fn negated(query: &Query, verdict: Option<Verdict>) -> Option<(Query, Option<Verdict>)> {
    let opposite = verdict.clone().map(|verdict| Verdict::Truth(verdict == Verdict::Truth(false)));
    Some(match query.clone() {
        Query::Reachable(goal) => (Query::Ltl(Ltl::Globally(Ltl::State(!goal).into()), Vec::new()), opposite),
        Query::Invariant(always) => {
            (Query::Ctl(Ctl::Finally(Quantifier::Exists, Ctl::State(!always).into())), opposite)
        }
        Query::Ctl(formula) => (Query::Ctl(Ctl::Not(formula.into())), opposite),
        // A formula of LTL and its negation may both fail, but not both hold: there is always a fair run.
        Query::Ltl(formula, fairness) => (
            Query::Ltl(Ltl::Not(formula.into()), fairness),
            opposite.filter(|_| verdict == Some(Verdict::Truth(true))),
        ),
        _ => return None,
    })
}

fn with_cycle(net: &PtNet, initial: u64) -> PtNet {
    let mut net = PtNet { units: None, ..net.clone() };
    let [one, other] = [initial, 0].map(|initial| net.places.push(Place { initial, capacity: None }));
    for (from, to) in [(one, other), (other, one)] {
        let arcs = vec![Connection::arc(Input, from, 1), Connection::arc(Output, to, 1)];
        net.transitions.push(Transition::new(arcs).unwrap());
    }
    net
}

/// Whether the question stays the same if every marking can be kept for a step, or for ever. That does away
/// with deadlocks, and changes what comes next and what must come at all.
fn ignores_idling(query: &Query) -> bool {
    let sees_deadlock = |condition: &&Condition| condition.atoms().any(|atom| *atom == Condition::Deadlock);
    !query.conditions().iter().any(sees_deadlock)
        && match query {
            Query::Ctl(formula) => only_asks_what_can_be_reached(formula),
            Query::Ltl(..) | Query::Count(_) => false,
            _ => true,
        }
}

fn only_asks_what_can_be_reached(formula: &Ctl) -> bool {
    match formula {
        Ctl::State(_) => true,
        Ctl::Not(inner) | Ctl::Finally(Quantifier::Exists, inner) | Ctl::Globally(Quantifier::All, inner) => {
            only_asks_what_can_be_reached(inner)
        }
        Ctl::And(operands) | Ctl::Or(operands) => operands.iter().all(only_asks_what_can_be_reached),
        Ctl::Until(Quantifier::Exists, before, goal) => {
            only_asks_what_can_be_reached(before) && only_asks_what_can_be_reached(goal)
        }
        _ => false,
    }
}
