//! What makes domains small: the unfolding must fit in so many nodes, and be found in so many steps for each.

use petrace_contract::Stop;
use petrace_model::{Condition, Undefined};

const STEPS_FOR_A_NODE: u64 = 500;
/// An atom takes memory, and every engine's time.
const STEPS_FOR_AN_ATOM: u64 = 100;

#[derive(Clone)]
pub struct Budget {
    pub nodes: u64,
    /// In the steps of the plain firing rule.
    pub steps: u64,
}

impl Budget {
    pub fn for_nodes(nodes: u64) -> Self {
        Self { nodes, steps: nodes.saturating_mul(STEPS_FOR_A_NODE) }
    }

    pub fn spend(&mut self, steps: usize) -> Result<(), Stop> {
        self.steps = self.steps.checked_sub(steps as u64).ok_or_else(too_large)?;
        Ok(())
    }

    pub fn add_nodes(&mut self, nodes: usize) -> Result<(), Stop> {
        self.nodes = self.nodes.checked_sub(nodes as u64).ok_or_else(too_large)?;
        Ok(())
    }

    pub fn add_atoms(&mut self, atoms: usize) -> Result<(), Stop> {
        self.spend(atoms.saturating_mul(STEPS_FOR_AN_ATOM as usize))
    }

    pub fn copy(&mut self, condition: &Condition) -> Result<Condition, Stop> {
        if !matches!(condition, Condition::Constant(_)) {
            self.add_atoms(condition.atoms().count())?;
        }
        Ok(condition.clone())
    }
}

pub fn too_large() -> Stop {
    Stop::declined("its unfolding is too large")
}

pub fn undefined(reason: Undefined) -> Stop {
    if reason == Undefined::TooLong { too_large() } else { crate::colours::undefined(reason) }
}
