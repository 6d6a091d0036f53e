//! What the agglomerations share: copying one transition into its neighbours.

use index_vec::{IndexVec, index_vec};
use petrace_contract::Instance;
use petrace_model::{
    Clauses, ColouredNet, ColouredTransition, Flow, Multiset, PlaceId, Term, Value, VariableId,
};

use super::errors::checks;
use super::{Composite, Workbench};

/// Copies of copies could grow exponentially.
const LONGEST_SEQUENCE: usize = 128;

/// When the absorbed transition fires, relative to its host.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Order {
    Before,
    After,
}

impl Workbench<'_> {
    /// Has the `guest` fire together with each other transition on the `place`, and removes both. Does nothing
    /// unless the place starts empty, the guest is invisible, each moves a single token one way, and that
    /// token's colour and the guest's binding determine each other.
    pub fn inline(&mut self, guest: usize, place: PlaceId, order: Order) -> Option<()> {
        let absorbed = &self.transitions[guest];
        let is_visible = absorbed.is_asked || absorbed.flows().iter().any(|flow| self.observed[flow.place]);
        if is_visible || self.net.token_range(&self.net.places[place].initial).1 > 0 {
            return None;
        }
        let (_, flow) = self.flows_of(place).find(|&(position, _)| position == guest)?;
        let pattern = only_token(flow, order == Order::Before)?;
        let (sort, mut hosts) = (&self.net.places[place].sort, Vec::new());
        self.can_be_absorbed(&absorbed.transition, pattern, sort, order).then_some(())?;
        for (host, flow) in self.flows_of(place).filter(|&(position, _)| position != guest) {
            let mut values = index_vec![None; absorbed.transition.variables.len()];
            let token = only_token(flow, order == Order::After)?;
            self.can_absorb([&self.transitions[host].transition, &absorbed.transition], token, sort, order)
                .then_some(())?;
            bind(pattern, token, &mut values)?;
            (self.transitions[host].sequence.len() + absorbed.sequence.len() <= LONGEST_SEQUENCE)
                .then_some(())?;
            hosts.push((host, values.into_iter().collect::<Option<IndexVec<_, _>>>()?));
        }
        let absorbed = self.transitions.remove(guest);
        for (host, values) in hosts {
            self.transitions[host - usize::from(host > guest)]
                .absorb(self.net, &absorbed, &values, place, order);
        }
        Some(())
    }
}

/// The colour, if the flow only puts (or else only takes) one token.
fn only_token(flow: &Flow, puts: bool) -> Option<&Term> {
    match (flow.takes(), flow.puts()) {
        (false, true) if puts => flow.put.single_token(),
        (true, false) if !puts => flow.take.single_token(),
        _ => None,
    }
}

/// Gives the pattern's variables the terms that make it equal to `colour` under every binding, if there are any.
fn bind(pattern: &Term, colour: &Term, values: &mut IndexVec<VariableId, Option<Term>>) -> Option<()> {
    match (pattern, colour) {
        (Term::Variable(variable), _) => {
            (values[*variable].get_or_insert_with(|| colour.clone()) == colour).then_some(())
        }
        (Term::Constant(one), Term::Constant(other)) => (one == other).then_some(()),
        (Term::Tuple(patterns), Term::Tuple(colours)) => {
            patterns.iter().zip(colours).try_for_each(|(pattern, colour)| bind(pattern, colour, values))
        }
        (Term::Tuple(_), Term::Constant(Value::Tuple(colours))) => {
            bind(pattern, &Term::Tuple(colours.iter().cloned().map(Term::Constant).collect()), values)
        }
        (Term::Successor(class, inner), _) => {
            bind(inner, &Term::Predecessor(*class, colour.clone().into()), values)
        }
        (Term::Predecessor(class, inner), _) => {
            bind(inner, &Term::Successor(*class, colour.clone().into()), values)
        }
        _ => None,
    }
}

impl Composite {
    fn absorb(
        &mut self,
        net: &ColouredNet,
        guest: &Self,
        values: &IndexVec<VariableId, Term>,
        place: PlaceId,
        order: Order,
    ) {
        let at = if order == Order::Before { 0 } else { self.sequence.len() };
        self.sequence.splice(at..at, guest.sequence.iter().map(|each| substituted(each, values)));
        // The host's guard may err, but not where the guest's has kept the token from coming.
        let guards = [guest.transition.guard.substituted(values), self.transition.guard.clone()];
        let guard = Term::And(guards.into_iter().chain(checks(&guest.transition, values)).collect());
        let added = guest.flows().iter().map(|Flow { place, take, put }| Flow {
            place: *place,
            take: take.substituted(values),
            put: put.substituted(values),
        });
        let flows = self.flows().iter().cloned().chain(added).filter(|flow| flow.place != place).collect();
        self.rebuild(net, guard, flows);
    }

    /// Takes a new guard and arcs. A variable that they do not use is fixed at its first colour.
    pub(super) fn rebuild(&mut self, net: &ColouredNet, guard: Term, flows: Vec<Flow>) {
        let arcs = flows.iter().flat_map(|flow| [&flow.take, &flow.put]);
        let Clauses { mut picks, inhibitor, .. } = std::mem::take(&mut self.transition.clauses);
        let terms = picks.iter().flat_map(|pick| pick.domain.terms()).chain(&inhibitor).chain([&guard]);
        let mut used: Vec<_> =
            arcs.flat_map(Multiset::variables).chain(terms.flat_map(Term::variables)).collect();
        used.extend(picks.iter().map(|pick| pick.variable));
        let mut variables = IndexVec::new();
        let values =
            self.transition.variables.iter_enumerated().map(|(id, variable)| match used.contains(&id) {
                true => Term::Variable(variables.push(variable.clone())),
                false => net.colours(&variable.sort).next().map_or(Term::TRUE, Term::Constant),
            });
        let values: &IndexVec<VariableId, Term> = &values.collect();
        self.sequence = self.sequence.iter().map(|each| substituted(each, values)).collect();
        self.transition = ColouredTransition::new(
            variables,
            Term::And(guard.conjuncts().into_iter().map(|conjunct| conjunct.substituted(values)).collect()),
            flows.iter().map(|flow| (flow.place, flow.take.substituted(values))),
            flows.iter().map(|flow| (flow.place, flow.put.substituted(values))),
        );
        for pick in &mut picks {
            pick.variable = values[pick.variable].variables()[0];
            pick.domain.terms_mut().iter_mut().for_each(|term| *term = term.substituted(values));
        }
        let inhibitor = inhibitor.map(|term| term.substituted(values));
        self.transition.clauses = Clauses { picks, inhibitor, ..Clauses::default() };
    }
}

fn substituted(instance: &Instance, values: &IndexVec<VariableId, Term>) -> Instance {
    Instance { values: instance.values.iter().map(|term| term.substituted(values)).collect(), ..*instance }
}
