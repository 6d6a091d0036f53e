//! A coloured net being reduced. Places keep their ids until the end, when those without arcs go.

mod errors;
mod finish;
mod inline;

use index_vec::IndexVec;
use petrace_contract::{Instance, Session, Stop};
use petrace_model::{
    ColouredNet, ColouredTransition, Condition, Flow, Observer, PlaceId, Query, Question, Term, TransitionId,
};

pub use self::errors::{matched_variables, seeks_errors};
pub use self::inline::Order;

/// Tells whether it changed anything.
pub type Rule = fn(&mut Workbench) -> bool;

pub struct Workbench<'a> {
    pub net: &'a ColouredNet,
    pub transitions: Vec<Composite>,
    /// The places that a question counts, or that decide whether a transition in a question is enabled; and
    /// those where more tokens may disable something.
    pub observed: IndexVec<PlaceId, bool>,
    /// A question about runs sees them too.
    pub keeps_deadlocks: bool,
    pub seeks_errors: bool,
    seeks_only_errors: bool,
    /// The net's transitions that pre-agglomeration has made to wait.
    pub delayed: Vec<TransitionId>,
}

/// One of the net's transitions, with the others that it has absorbed.
pub struct Composite {
    pub transition: ColouredTransition,
    pub is_asked: bool,
    origin: TransitionId,
    sequence: Vec<Instance>,
}

impl<'a> Workbench<'a> {
    pub fn new(net: &'a ColouredNet, questions: &[&Question]) -> Self {
        let composite = |(origin, transition): (_, &ColouredTransition)| {
            let values = transition.variables.indices().map(Term::Variable).collect();
            let sequence = vec![Instance { transition: origin, values }];
            Composite { transition: transition.clone(), is_asked: false, origin, sequence }
        };
        let mut transitions: Vec<_> = net.transitions.iter_enumerated().map(composite).collect();
        let mut observed: IndexVec<_, _> =
            net.places.indices().map(|place| net.capacity(place).is_some()).collect();
        let mut terms_read: Vec<_> =
            net.transitions.iter().flat_map(|each| &each.clauses.inhibitor).collect();
        for Question { query, .. } in questions {
            for sum in crate::colours::sums(query) {
                let places =
                    sum.places.iter().map(|term| term.0).chain(sum.colours.iter().map(|term| term.0));
                places.for_each(|place| observed[place] = true);
                for (id, proposition) in net.propositions() {
                    let is_read = |term: &(Observer, _)| {
                        term.0 == Observer::Proposition(id)
                            || term.0 == Observer::RunTimeError && proposition.term.can_err()
                    };
                    terms_read.extend(sum.observers.iter().any(is_read).then_some(&proposition.term));
                }
            }
            for atom in query.conditions().into_iter().flat_map(Condition::atoms) {
                let Condition::Fireable(asked) = atom else { continue };
                for &id in asked {
                    transitions[id.index()].is_asked = true;
                    net.transitions[id].flows().iter().for_each(|flow| observed[flow.place] |= flow.takes());
                }
            }
        }
        terms_read.into_iter().flat_map(Term::places_read).for_each(|place| observed[place] = true);
        let sees_deadlocks =
            |query: &Query| matches!(query, Query::Ctl(_) | Query::Ltl(..)) || query.reads_deadlock();
        let queries = || questions.iter().map(|question| &question.query);
        Self {
            net,
            transitions,
            observed,
            keeps_deadlocks: queries().any(sees_deadlocks),
            seeks_errors: queries().any(seeks_errors),
            seeks_only_errors: queries().all(seeks_errors),
            delayed: Vec::new(),
        }
    }

    /// Applies the rules until none changes anything.
    pub fn apply(&mut self, rules: &[Rule], session: &mut Session) -> Result<(), Stop> {
        while rules.iter().fold(false, |changed, rule| rule(self) | changed) {
            session.work((self.net.places.len() * self.net.transitions.len()) as u64)?;
        }
        Ok(())
    }

    /// Each with the position of its transition.
    pub fn flows_of(&self, place: PlaceId) -> impl Iterator<Item = (usize, &Flow)> {
        let flows =
            self.transitions.iter().map(move |each| each.flows().iter().find(|flow| flow.place == place));
        flows.enumerate().filter_map(|(position, flow)| Some((position, flow?)))
    }
}

impl Composite {
    pub fn flows(&self) -> &[Flow] {
        self.transition.flows()
    }

    /// The net's transitions that it fires.
    pub fn originals(&self) -> impl Iterator<Item = TransitionId> {
        self.sequence.iter().map(|instance| instance.transition)
    }

    /// Tells whether any went.
    pub fn retain_flows(&mut self, net: &ColouredNet, keep: impl Fn(&Flow) -> bool) -> bool {
        let changes = !self.flows().iter().all(&keep);
        if changes {
            let kept = self.flows().iter().filter(|flow| keep(flow)).cloned().collect();
            self.rebuild(net, self.transition.guard.clone(), kept);
        }
        changes
    }
}
