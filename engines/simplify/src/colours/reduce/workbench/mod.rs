//! A coloured net being reduced. Places keep their ids until the end, when those without arcs go.

mod finish;
mod inline;

use index_vec::{IndexVec, index_vec};
use petrace_contract::Instance;
use petrace_model::{
    ColouredNet, ColouredTransition, Condition, Flow, PlaceId, QueryKind, Question, Term, TransitionId,
};

pub use self::inline::Order;

pub struct Workbench<'a> {
    pub net: &'a ColouredNet,
    pub transitions: Vec<Composite>,
    /// The places that a question counts, or that decide whether a transition in a question is enabled.
    pub observed: IndexVec<PlaceId, bool>,
    pub keeps_deadlocks: bool,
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
        let mut observed = index_vec![false; net.places.len()];
        for Question { query, .. } in questions {
            for sum in crate::colours::sums(query) {
                let places =
                    sum.places.iter().map(|term| term.0).chain(sum.colours.iter().map(|term| term.0));
                places.for_each(|place| observed[place] = true);
            }
            for atom in query.conditions().into_iter().flat_map(Condition::atoms) {
                let Condition::Fireable(asked) = atom else { continue };
                for &id in asked {
                    transitions[id.index()].is_asked = true;
                    net.transitions[id].flows().iter().for_each(|flow| observed[flow.place] |= flow.takes());
                }
            }
        }
        let keeps_deadlocks = questions.iter().any(|question| question.query.kind() == QueryKind::Deadlock);
        Self { net, transitions, observed, keeps_deadlocks }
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
