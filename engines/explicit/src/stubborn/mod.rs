//! What procedures may ask of a semantics that builds its own stubborn sets, as that of nets with data does.

mod payoff;

use crate::ConditionId;
use crate::agenda::Aim;
pub(crate) use payoff::Payoff;

/// What a set has to preserve. No condition that is aimed at may hold.
#[derive(Clone, Copy)]
pub enum Purpose<'a> {
    /// That each aim can be reached.
    Reach(&'a [Aim]),
    /// The same, for a search that sees to it that no aim is [postponed](StubbornSet::postpones) for ever.
    ReachInTheEnd(&'a [Aim]),
    /// Whole runs. No enabled member can make `unspoilt` false; a key is one that only members can disable.
    Runs { aim: Option<ConditionId>, needs_key: bool, unspoilt: ConditionId },
}

#[derive(Default)]
pub struct StubbornSet {
    /// Where its enabled members are among all the enabled labels, ascending.
    pub members: Vec<usize>,
    /// How many labels are enabled.
    pub enabled: usize,
    /// Whether its members may do no more for some aim than to keep it within reach.
    pub postpones: bool,
    pub work: u64,
}

impl StubbornSet {
    /// Makes it the set of all labels, which serves every purpose.
    pub fn fill(&mut self, enabled: usize) {
        self.members.clear();
        self.members.extend(0..enabled);
        (self.enabled, self.postpones, self.work) = (enabled, false, 0);
    }

    /// Keeps the members among all the enabled labels.
    pub fn select<Label>(&self, labels: &mut Vec<Label>) {
        self.members.iter().enumerate().for_each(|(to, &from)| labels.swap(to, from));
        labels.truncate(self.members.len());
    }
}
