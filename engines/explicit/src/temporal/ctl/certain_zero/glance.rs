//! What a formula's value is seen to be at the marking where the semantics stands, without storing anything.

use petrace_contract::Stop;
use petrace_model::{Condition, TransitionId};
use petrace_toolbox::firing::CompiledNet;

use super::Checker;
use crate::temporal::ctl::conditions::places_read;
use crate::temporal::ctl::formula::{Formula, Node};
use crate::temporal::propositions::PropositionId;
use crate::{Semantics, Undo};

/// A glance tries no more steps than this.
const MOST_TRIED: usize = 64;

impl<S: Semantics> Checker<'_, '_, '_, S> {
    pub(super) fn glance(&mut self, formula: Formula) -> Result<Option<bool>, Stop> {
        let value = match &self.formulas.nodes[formula.node] {
            Node::Proposition(proposition) => Some(self.graph.holds_now(*proposition)?),
            _ if let constant @ Some(_) = self.tools.foresight.constant(formula.node) => constant,
            Node::And(operands) => {
                let mut all = Some(true);
                for &operand in operands {
                    match self.glance(operand)? {
                        Some(false) => return Ok(Some(formula.negated)),
                        value => all = all.and(value),
                    }
                }
                all
            }
            Node::Next(inner) => match self.formulas.nodes[inner.node] {
                Node::Proposition(proposition) => self.glance_ahead(proposition, !inner.negated)?,
                _ => None,
            },
            Node::Until(until) if until.weak && self.glance(until.hold)? == Some(false) => Some(false),
            Node::Until(until) => match self.glance(until.goal)? {
                Some(false) if until.weak => None,
                Some(false) => self.glance(until.hold)?.filter(|holds| !holds),
                reached => reached,
            },
        };
        Ok(value.map(|value| value != formula.negated))
    }

    /// Whether a step gives the proposition this truth. In a P/T net, only the steps that may change it have
    /// to be tried, however many others there are.
    pub(super) fn glance_ahead(
        &mut self,
        proposition: PropositionId,
        truth: bool,
    ) -> Result<Option<bool>, Stop> {
        let Some(game) = self.graph.game() else { return Ok(None) };
        let visible = self.tools.visible.entry(proposition);
        let visible = visible.or_insert_with(|| changing(self.graph.condition(proposition), game.net()));
        let degree = game.enabled().len();
        self.session.work(1 + visible.len().min(4 * degree) as u64 / 8)?;
        let tried: Vec<_> = if visible.len() > 4 * degree {
            game.enabled().iter().copied().filter(|each| visible.binary_search(each).is_ok()).collect()
        } else {
            visible.iter().copied().filter(|&each| game.is_enabled(each)).collect()
        };
        if tried.len() < degree && self.graph.holds_now(proposition)? == truth {
            return Ok(Some(true));
        }
        let mut undo = Undo::new();
        for &transition in tried.iter().take(MOST_TRIED) {
            let semantics = self.graph.semantics();
            let Some(label) = semantics.enabled_label(transition, &mut self.tools.random)? else { continue };
            semantics.fire_tentatively(&label, 1, &mut undo)?;
            let is_found = self.graph.holds_now(proposition)? == truth;
            self.graph.semantics().take_back(&undo);
            self.session.work(3)?;
            if is_found {
                return Ok(Some(true));
            }
        }
        Ok((tried.len() <= MOST_TRIED).then_some(false))
    }
}

/// The transitions that change a place which the condition reads, sorted.
fn changing(condition: &Condition, net: &CompiledNet) -> Vec<TransitionId> {
    let is_read = places_read([condition], net);
    let changes =
        |&transition: &TransitionId| net.effects[transition].iter().any(|effect| is_read[effect.place]);
    net.transitions().filter(changes).collect()
}
