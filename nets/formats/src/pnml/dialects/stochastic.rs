//! Generalised stochastic nets, as PIPE, ProM and GreatSPN have them. Rates only say how likely a run is, so
//! the plain net is read. It may do more, since no immediate transition then goes before a timed one.

use itertools::Itertools;
use petrace_model::{HashMap, TransitionId};

use crate::Extension;
use crate::pnml::graph::Graph;
use crate::xml::Text;

pub const RATES_IGNORED: &str = "firing rates are ignored";

#[derive(Default)]
pub struct Timings<'s>(HashMap<TransitionId, Timing<'s>>);

#[derive(Default)]
pub struct Timing<'s> {
    pub is_timed: Option<bool>,
    pub priority: Option<Text<'s>>,
    /// Its rate; or, if it is immediate, its chance in a conflict.
    pub rate: Option<Text<'s>>,
}

impl Timing<'_> {
    fn level(&self) -> Option<&str> {
        self.priority.as_deref().or(self.is_timed.map(|_| "1"))
    }
}

impl<'s> Timings<'s> {
    pub fn of(&mut self, transition: TransitionId) -> &mut Timing<'s> {
        self.0.entry(transition).or_default()
    }

    /// Priorities that differ between immediate transitions were put there on purpose, and are refused.
    pub fn leave_out(&self, graph: &mut Graph) {
        if self.0.is_empty() {
            return;
        }
        let plain = Timing::default();
        let timings = graph.transitions.indices().map(|transition| self.0.get(&transition).unwrap_or(&plain));
        let (timed, immediate): (Vec<_>, Vec<_>) = timings.partition(|timing| timing.is_timed == Some(true));
        let has_rate = |timing: &&Timing| timing.rate.as_ref().is_some_and(|rate| rate.parse() != Ok(1.0));
        if !timed.is_empty() || immediate.iter().any(has_rate) {
            graph.notes.assume(RATES_IGNORED);
        }
        if !timed.is_empty() && !immediate.is_empty() {
            graph.notes.assume(crate::reader::NO_PRIORITY_OF_IMMEDIATES);
        }
        let priorities = immediate.iter().filter_map(|timing| timing.priority.as_ref());
        if !immediate.iter().map(|timing| timing.level()).all_equal()
            && let Some(priority) = priorities.find_or_first(|&priority| &**priority != "1")
        {
            graph.notes.leave_out(Extension::Priorities, "a transition's priority", priority.span.clone());
        }
    }
}
