//! What copying a transition into another has to mind in a net with data.

use index_vec::IndexVec;
use petrace_model::{
    ColouredNet, ColouredTransition, Comparison, Condition, Observer, Query, Sort, Sum, Term, VariableId,
};

use super::{Order, Workbench};

/// Terms that are put into terms could grow exponentially.
const LARGEST_TERM: usize = 256;

/// Whether the question is just whether a run-time error can happen.
pub fn seeks_errors(query: &Query) -> bool {
    query
        .goal()
        .is_some_and(|(goal, _)| goal == Condition::at_least(Sum::observing(Observer::RunTimeError), 1))
}

impl Workbench<'_> {
    /// Whether the guest, which moves `token` of this sort, has nothing that keeps it from being absorbed.
    pub(super) fn can_be_absorbed(
        &self,
        guest: &ColouredTransition,
        token: &Term,
        sort: &Sort,
        order: Order,
    ) -> bool {
        let may_err = order == Order::After && self.seeks_only_errors;
        self.net.data.is_none()
            || guest.clauses.picks.is_empty()
                && guest.clauses.inhibitor.is_none()
                && (may_err || !self.net.transition_can_err(guest))
                && fits(self.net, guest, token, sort)
    }

    /// Likewise for a host, which moves `token`.
    pub(super) fn can_absorb(
        &self,
        [host, guest]: [&ColouredTransition; 2],
        token: &Term,
        sort: &Sort,
        order: Order,
    ) -> bool {
        let (mut size, mut has_locals) = (0, false);
        token.visit(&mut |part| {
            (size, has_locals) = (size + 1, has_locals || matches!(part, Term::Iterate(_)))
        });
        // An input that errs needs a token like it, which must not be one that the guest has taken by then.
        let mut has_erring_input = false;
        for flow in
            host.flows().iter().filter(|flow| guest.flows().iter().any(|other| other.place == flow.place))
        {
            flow.take.visit(&mut |term| has_erring_input |= term.can_err());
        }
        let is_picked = host.clauses.picks.iter().any(|pick| token.variables().contains(&pick.variable));
        self.net.data.is_none()
            || match order {
                Order::After => size <= LARGEST_TERM && !has_locals,
                Order::Before => fits(self.net, host, token, sort) && !has_erring_input && !is_picked,
            }
    }
}

/// Whether the token computes nothing, and its variables range over just the colours of their positions.
fn fits(net: &ColouredNet, transition: &ColouredTransition, token: &Term, sort: &Sort) -> bool {
    match (token, sort) {
        (Term::Variable(variable), _) => transition.variables[*variable].sort == *sort,
        (Term::Constant(colour), _) => net.is_colour_of(sort, colour),
        (Term::Tuple(components), Sort::Product(sorts)) => {
            components.iter().zip(sorts).all(|(component, sort)| fits(net, transition, component, sort))
        }
        (Term::Successor(class, inner) | Term::Predecessor(class, inner), Sort::Class(own)) => {
            class == own && fits(net, transition, inner, sort)
        }
        _ => false,
    }
}

/// The variables that the token's colour determines, sorted.
pub fn matched_variables(token: &Term) -> Vec<VariableId> {
    let mut variables = match token {
        Term::Variable(variable) => vec![*variable],
        Term::Tuple(components) => components.iter().flat_map(matched_variables).collect(),
        Term::Successor(_, inner) | Term::Predecessor(_, inner) => matched_variables(inner),
        _ => Vec::new(),
    };
    variables.sort_unstable();
    variables.dedup();
    variables
}

/// Guards that hold unless they err, for those of the values that the guest might not evaluate.
pub(super) fn checks(guest: &ColouredTransition, values: &IndexVec<VariableId, Term>) -> Vec<Term> {
    let outputs = guest.flows().iter().flat_map(|flow| flow.put.patterns());
    let evaluated: Vec<_> = outputs.flat_map(matched_variables).collect();
    let unchecked =
        values.iter_enumerated().filter(|(variable, value)| value.can_err() && !evaluated.contains(variable));
    unchecked.map(|(_, value)| Term::compare(Comparison::Equal, value.clone(), value.clone())).collect()
}
