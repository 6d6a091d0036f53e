//! One stored graph for all questions.

use petrace_contract::{Session, Stop, Task};

use super::ctl::{self, Formulas};
use super::graph::Graph;
use super::order::Order;
use super::propositions::Propositions;
use super::terminal_components;
use crate::{Procedure, Semantics, StateId};

const STATES_BETWEEN_REPORTS: usize = 1 << 18;

pub struct Label;

impl Procedure for Label {
    fn run<S: Semantics>(semantics: S, task: &Task, session: &mut Session) -> Result<(), Stop> {
        let semantics = super::orbits::exploited(semantics, task, session);
        let mut propositions = Propositions::default();
        let formulas = Formulas::new(&task.questions, &mut propositions);
        let mut graph = Graph::new(semantics, propositions, session)?;
        let mut open = formulas.open_questions(session);
        let mut revision = session.revision();
        let mut expanded = 0;
        while expanded < graph.state_count() {
            if std::mem::replace(&mut revision, session.revision()) != revision {
                let before = std::mem::replace(&mut open, formulas.open_questions(session));
                if open != before {
                    graph.watch_only(formulas.propositions(&formulas.needed_by(&open)));
                }
            }
            graph.expand(StateId::new(expanded), session)?;
            expanded += 1;
            if expanded % STATES_BETWEEN_REPORTS == 0 {
                session.progress(format!("{} markings", graph.state_count()));
            }
        }
        graph.semantics().facts_after_exhaustion().into_iter().for_each(|fact| session.share_fact(fact));
        terminal_components::decide(&mut graph, Order::FORWARD, &task.questions, session)?;
        ctl::label(&formulas, &mut graph, session)
    }
}
