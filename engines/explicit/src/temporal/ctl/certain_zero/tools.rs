//! What the searches keep from turn to turn, besides certain values.

use fastrand::Rng;
use petrace_model::{Condition, HashMap, TransitionId};
use petrace_toolbox::constant_folding;

use super::stubborn::Pruning;
use super::walk::Success;
use crate::temporal::compass::Compass;
use crate::temporal::ctl::conditions::signed;
use crate::temporal::ctl::foresight::Foresight;
use crate::temporal::ctl::formula::{Formula, Formulas, NodeId};
use crate::temporal::ctl::illustration::Shortcuts;
use crate::temporal::graph::Graph;
use crate::temporal::propositions::PropositionId;
use crate::{ConditionId, Semantics};

/// A condition that a search for a formula steers by.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Target {
    Sketch(Formula),
    Necessary(Formula),
    /// A deadlock at which the formula holds.
    Deadlock(Formula),
}

pub struct Tools<'net> {
    pub random: Rng,
    pub compass: Compass,
    pub foresight: Foresight<'net>,
    pub pruning: Pruning,
    pub shortcuts: Shortcuts,
    /// The last walk that found a path for each until.
    pub(super) successes: HashMap<NodeId, Success>,
    /// The transitions that may change each proposition.
    pub(super) visible: HashMap<PropositionId, Vec<TransitionId>>,
    /// The targets that the semantics watches. `None` for one that is constant.
    aims: HashMap<Target, Option<ConditionId>>,
}

impl<'net> Tools<'net> {
    pub fn new(foresight: Foresight<'net>, mut random: Rng) -> Self {
        let (pruning, shortcuts, successes, visible, aims) = Default::default();
        let compass = Compass::new(random.fork());
        Self { random, compass, foresight, pruning, shortcuts, successes, visible, aims }
    }

    pub fn aim<S: Semantics>(
        &mut self,
        target: Target,
        formulas: &Formulas,
        graph: &mut Graph<S>,
    ) -> Option<ConditionId> {
        *self.aims.entry(target).or_insert_with(|| {
            let leaf = |each, truth| signed(graph.condition(each).clone(), truth);
            let condition = match target {
                Target::Sketch(formula) => formulas.sketch(formula, &leaf),
                Target::Necessary(formula) => formulas.necessary(formula, &leaf),
                Target::Deadlock(formula) => {
                    let there = constant_folding::at_deadlock(&formulas.at_deadlock(formula, &leaf));
                    Condition::all([there, Condition::Deadlock])
                }
            };
            (!matches!(condition, Condition::Constant(_))).then(|| graph.semantics().watch(&condition))
        })
    }

    /// Must be called when the semantics unwatches its conditions. Returns whether there were any aims.
    pub fn forget_aims(&mut self) -> bool {
        self.compass.forget_conditions();
        !std::mem::take(&mut self.aims).is_empty()
    }
}
