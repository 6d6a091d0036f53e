//! Rewriting a whole question, to a fixed point.

use petrace_contract::{Evidence, Proof};
use petrace_model::{Claim, Condition, Fairness, PlaceId, Query, Sum, TransitionId, Witness};

use super::Known;
use super::context::Context;
use super::formula::{Formula, Paths};
use super::identities::Identities;

/// Two or three passes are usual. The limit only guards against identities that undo each other.
const MOST_PASSES: usize = 32;

pub enum Rewritten {
    Decided(Claim),
    /// For a bound, the original's number is larger by the offset.
    Open {
        query: Query,
        offset: i128,
    },
}

impl From<Query> for Rewritten {
    fn from(query: Query) -> Self {
        Self::Open { query, offset: 0 }
    }
}

fn decided(truth: bool) -> Rewritten {
    Rewritten::Decided(Claim::truth(truth))
}

/// The result mentions no transition known to be dead, and no place known to be constant.
pub fn rewrite(known: &dyn Known, query: &Query) -> Rewritten {
    rewrite_with(known, query, &mut |formula| formula)
}

/// As [`rewrite`], with a further pass over formulas that keeps their truth in the initial marking.
pub(super) fn rewrite_with(
    known: &dyn Known,
    query: &Query,
    further: &mut dyn FnMut(Formula) -> Formula,
) -> Rewritten {
    if let Some(formula) = formula_of(query) {
        return match (simplified(known, formula, further), query) {
            (Formula::State(condition), _) => decided(known.holds_initially(&condition)),
            (formula, Query::Ltl(_, fairness)) => as_reachability(&formula)
                .unwrap_or_else(|| Query::Ltl(formula.to_ltl(), living_assumptions(known, fairness)))
                .into(),
            (formula, _) => as_reachability(&formula).unwrap_or_else(|| Query::Ctl(formula.to_ctl())).into(),
        };
    }
    match query {
        Query::Bound(sum) => bound(known, sum),
        Query::OneSafe(groups) => one_safe(known, groups),
        Query::StableMarking(groups) => {
            over_groups(groups, |place| known.constant(place).is_none(), true, Query::StableMarking)
        }
        Query::QuasiLive(groups) => over_groups(groups, |each| !known.is_dead(each), false, Query::QuasiLive),
        Query::Live(groups) => over_groups(groups, |each| !known.is_dead(each), false, Query::Live),
        other => other.clone().into(),
    }
}

fn formula_of(query: &Query) -> Option<Formula> {
    match query {
        Query::Reachable(goal) => Some(Formula::Finally(Paths::Exists, Box::new(goal.into()))),
        Query::Invariant(always) => Some(Formula::Globally(Paths::All, Box::new(always.into()))),
        Query::Ctl(formula) => Some(formula.into()),
        Query::Ltl(formula, _) => Some(formula.into()),
        _ => None,
    }
}

fn simplified(
    known: &dyn Known,
    mut formula: Formula,
    further: &mut dyn FnMut(Formula) -> Formula,
) -> Formula {
    let mut identities = Identities::new(known);
    for _ in 0..MOST_PASSES {
        let simpler = further(identities.everywhere(&identities.initially(&formula)));
        if simpler == formula {
            break;
        }
        formula = simpler;
    }
    formula
}

/// Every finite run can be continued fairly, so LTL's `G` is an invariant under any fairness.
fn as_reachability(formula: &Formula) -> Option<Query> {
    let state =
        |inner: &Formula| if let Formula::State(condition) = inner { Some(condition.clone()) } else { None };
    match formula {
        Formula::Finally(Paths::Exists, goal) => state(goal).map(Query::Reachable),
        Formula::Globally(Paths::All | Paths::This, always) => state(always).map(Query::Invariant),
        _ => None,
    }
}

/// Every run is fair to a transition that is never enabled.
fn living_assumptions(known: &dyn Known, fairness: &[Fairness]) -> Vec<Fairness> {
    let living = |assumption: &Fairness| {
        let transitions: Vec<TransitionId> =
            assumption.transitions.iter().copied().filter(|&each| !known.is_dead(each)).collect();
        (!transitions.is_empty()).then_some(Fairness { kind: assumption.kind, transitions })
    };
    fairness.iter().filter_map(living).collect()
}

fn bound(known: &dyn Known, sum: &Sum) -> Rewritten {
    let (context, at_first) = (Context::new(known), known.initial_value(sum));
    if context.interval(sum).most == Some(at_first) {
        return Rewritten::Decided(Claim::number(at_first));
    }
    let (sum, offset) = context.split_constants(sum);
    Rewritten::Open { query: Query::Bound(sum), offset }
}

fn one_safe(known: &dyn Known, groups: &[Vec<PlaceId>]) -> Rewritten {
    let context = Context::new(known);
    let total = |group: &[PlaceId]| Sum::of(group.iter().copied());
    let mut doubtful: Vec<Vec<PlaceId>> = Vec::new();
    for group in groups {
        let sum = total(group);
        if known.initial_value(&sum) > 1 {
            return decided(false);
        } else if context.interval(&sum).most.is_none_or(|most| most > 1) {
            doubtful.push(group.iter().copied().filter(|&place| known.constant(place) != Some(0)).collect());
        }
    }
    if doubtful.is_empty() {
        decided(true)
    } else if doubtful.iter().flatten().any(|&place| known.constant(place).is_some()) {
        let safe = doubtful.iter().map(|group| Condition::at_most(total(group), 1));
        rewrite(known, &Query::Invariant(Condition::all(safe)))
    } else {
        Query::OneSafe(doubtful).into()
    }
}

/// Keeps the members that matter. A group without any gives `verdict`, and no group at all its opposite.
fn over_groups<Id: Copy>(
    groups: &[Vec<Id>],
    matters: impl Fn(Id) -> bool,
    verdict: bool,
    query: fn(Vec<Vec<Id>>) -> Query,
) -> Rewritten {
    let groups: Vec<Vec<Id>> = groups
        .iter()
        .map(|group| group.iter().copied().filter(|&member| matters(member)).collect())
        .collect();
    match groups.iter().any(Vec::is_empty) {
        true => decided(verdict),
        false if groups.is_empty() => decided(!verdict),
        false => query(groups).into(),
    }
}

/// Whether `rewritten` is worth a task of its own. Each such step shrinks something, so they cannot go on.
pub fn is_simpler(rewritten: &Query, original: &Query) -> bool {
    let size = |query| formula_of(query).as_ref().map_or(0, Formula::size);
    rewritten.kind() != original.kind() || size(rewritten) < size(original)
}

pub fn has_next(query: &Query) -> bool {
    formula_of(query).as_ref().is_some_and(Formula::has_next)
}

/// The evidence for a claim that rewriting decided. A goal that it finds reachable is met by the marking in
/// which it evaluated the formula, and `run_there` leads to that; so is a bound.
pub fn evidence(query: &Query, claim: &Claim, run_there: impl FnOnce() -> Option<Witness>) -> Evidence {
    let shown_by = match query {
        Query::Bound(_) => return Evidence::Proof(Proof::Theorem, run_there()),
        Query::Reachable(_) => Some(true),
        Query::Invariant(_) | Query::OneSafe(_) => Some(false),
        _ => None,
    };
    let witness = shown_by.filter(|&verdict| *claim == Claim::truth(verdict)).and_then(|_| run_there());
    witness.map_or(Proof::Theorem.into(), Evidence::Witness)
}
