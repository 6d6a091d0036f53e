//! Handing the outcome of a reduction to the race, as a derived task.

use petrace_contract::{Derivation, DerivedQuestion, Fact, Knowledge, Lift, Reduction, Stop};
use petrace_model::{Condition, Net, PtNet, TransitionId};

use super::net::WorkingNet;
use super::numbering::Numbering;
use super::reducer::Reducer;
use crate::rewrite::{is_simpler, same_net};

impl WorkingNet {
    /// The lift of the net that has these of the present transitions, in this order.
    pub fn lift(&self, transitions: Vec<TransitionId>, fires_on_after: Option<PtNet>) -> Lift {
        Lift::Reduction(Box::new(Reduction {
            recipes: self.recipes.clone(),
            prefix: self.prefix.clone(),
            transitions: transitions.into_iter().map(|transition| self.recipe(transition)).collect(),
            fires_on_after,
        }))
    }
}

impl Reducer<'_> {
    /// `None` if nothing was gained.
    pub fn derivation(&self, knowledge: &Knowledge) -> Result<Option<Derivation>, Stop> {
        let numbering = Numbering::new(&self.net);
        let questions: Option<Vec<_>> =
            self.questions.iter().map(|question| numbering.question(question)).collect();
        let questions =
            questions.ok_or_else(|| Stop::declined("a question mentions a node that was removed"))?;
        let techniques = self.techniques.iter().copied().collect();
        if questions.is_empty() || !self.has_changed() {
            let has_gained = |derived: &DerivedQuestion| {
                let asked = self.task.questions.iter().find(|asked| asked.id == derived.question.id);
                asked.is_some_and(|asked| is_simpler(&derived.question.query, &asked.query))
            };
            return Ok(questions
                .iter()
                .any(has_gained)
                .then(|| Derivation { techniques, ..same_net(questions) }));
        }
        let net = numbering.net()?;
        let fires_on =
            self.may_stop_short && self.questions.iter().any(|question| question.class.sees_deadlocks());
        Ok(Some(Derivation {
            lift: self.net.lift(self.net.transition_ids().collect(), fires_on.then(|| net.clone())),
            net: Some(Net::Pt(net)),
            questions,
            facts: [numbering.facts(), self.facts_about_formulas(&numbering, knowledge)].concat(),
            techniques,
        }))
    }

    /// The parent's facts about the atoms that a temporal formula has observed throughout. Its rules keep which
    /// of their combinations are reachable, and add no run.
    fn facts_about_formulas(&self, numbering: &Numbering, knowledge: &Knowledge) -> Vec<Fact> {
        let observed = &self.observed_throughout;
        if observed.is_empty() {
            return Vec::new();
        }
        let is_kept = |condition: &Condition| match condition {
            Condition::And(operands) if operands.contains(&Condition::Deadlock) => {
                self.keeps_deadlocks
                    && condition.atoms().all(|atom| *atom == Condition::Deadlock || observed.contains(atom))
            }
            Condition::Deadlock => self.keeps_deadlocks,
            _ => condition.atoms().all(|atom| observed.contains(atom)),
        };
        let renumbered = |condition| {
            Some(&condition).filter(|&each| is_kept(each)).and_then(|each| numbering.condition(each))
        };
        let carried = knowledge.about_conditions().filter_map(|fact| match fact {
            Fact::Reachable(goal, truth) => Some(Fact::Reachable(renumbered(goal)?, truth)),
            Fact::Converges(atom) => renumbered(atom).map(Fact::Converges),
            _ => None,
        });
        carried.chain(knowledge.terminates.then_some(Fact::Terminates)).collect()
    }
}
