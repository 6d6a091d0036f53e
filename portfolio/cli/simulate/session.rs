//! The steps so far and the marking that they lead to, with what can be done about them.

use fastrand::Rng;
use itertools::Itertools;
use petrace_model::{Firing, FiringError, Net, NetMarking, Rejection, Step, TokenGame, Trace};

use super::Mistake;
use crate::cli::console::Console;
use crate::cli::prose;
use crate::explain::Standstill;
use crate::narrator::run_time_errors::Account;
use crate::narrator::words::{Words, counted};
use crate::problem::Problem;

/// Of one transition. Further bindings are not offered.
pub(super) const MOST_BINDINGS: usize = 100_000;
/// Of the firings and of the marked places, unless the user asks for all.
pub(super) const MOST_LISTED: usize = 30;
/// Steps are printed in tables of this many, so that none is left out.
const STEPS_IN_A_TABLE: usize = 32;

pub(super) struct Session<'a> {
    pub problem: &'a Problem,
    pub words: Words<'a>,
    marking: NetMarking,
    done: Trace,
    /// The next to redo comes last.
    undone: Vec<Step>,
    rng: Rng,
}

#[derive(Clone, Copy)]
pub(super) enum Ending {
    Proper,
    Deadlock,
}

impl<'a> Session<'a> {
    pub fn new(problem: &'a Problem, seed: u64) -> Self {
        Self {
            problem,
            words: Words::new(&problem.model),
            marking: problem.model.net.initial_marking(),
            done: Trace::default(),
            undone: Vec::new(),
            rng: Rng::with_seed(seed),
        }
    }

    fn net(&self) -> &'a Net {
        &self.problem.model.net
    }

    pub fn marking(&self) -> &NetMarking {
        &self.marking
    }

    pub fn done(&self) -> &Trace {
        &self.done
    }

    pub fn ending(&self) -> Option<Ending> {
        let is_proper =
            self.problem.proper_end.as_ref().is_some_and(|end| end.holds(self.net(), &self.marking));
        self.net().is_deadlock(&self.marking).then_some(if is_proper {
            Ending::Proper
        } else {
            Ending::Deadlock
        })
    }

    pub fn enabled(&self) -> impl Iterator<Item = Firing> {
        self.net().transition_ids().flat_map(|each| self.net().firings(&self.marking, each, MOST_BINDINGS))
    }

    /// By its number in the list that [`Self::show`] prints.
    pub fn numbered(&self, number: usize) -> Result<Firing, Mistake> {
        number.checked_sub(1).and_then(|index| self.enabled().nth(index)).ok_or_else(|| {
            let help =
                format!("the list has {}; `show` prints it", counted(self.enabled().count(), "firing"));
            Mistake::new(format!("there is no number {number} to fire"), help)
        })
    }

    /// Does the steps, or those before the first that fails, and prints them.
    pub fn fire(
        &mut self,
        console: &mut Console,
        steps: impl IntoIterator<Item = Step>,
    ) -> Result<(), Mistake> {
        self.undone.clear();
        let first = self.done.steps.len();
        let fired = steps.into_iter().try_for_each(|step| self.push(step));
        self.tell(console, first);
        fired
    }

    fn push(&mut self, step: Step) -> Result<(), Mistake> {
        let (mut marking, step) = (self.marking.clone(), Trace { steps: vec![step] });
        step.replay(self.net(), &mut marking).map_err(|rejection| {
            let help = match (&rejection, &step.steps[..]) {
                (Rejection::Firing(FiringError::Disabled(transition)), [Step::Fire(_)]) => {
                    Standstill::new(&self.words, &self.net().holdings(&self.marking)).obstacle(*transition)
                }
                (Rejection::Firing(FiringError::Overflow(_)), _) => {
                    "a count would outgrow 64 bits".to_owned()
                }
                _ => "its tokens run out; has the net changed since the trace was saved?".to_owned(),
            };
            Mistake::new(format!("step {} cannot fire", self.done.steps.len() + 1), help)
        })?;
        self.marking = marking;
        self.done.steps.extend(step.steps);
        Ok(())
    }

    /// Every enabled transition is as likely, however many bindings it has. Stops early where nothing can fire.
    pub fn walk(&mut self, console: &mut Console, steps: usize) -> Result<(), Mistake> {
        let (net, first) = (self.net(), self.done.steps.len());
        let mut walked = Ok(());
        while walked.is_ok() && self.done.steps.len() - first < steps {
            let enabled =
                net.transition_ids().filter(|&each| net.can_start(&self.marking, each)).collect_vec();
            let firings =
                self.rng.choice(enabled).map(|each| net.firings(&self.marking, each, MOST_BINDINGS));
            let Some(firing) = firings.and_then(|firings| self.rng.choice(firings)) else { break };
            self.undone.clear();
            walked = self.push(Step::Fire(firing));
        }
        self.tell(console, first);
        walked
    }

    /// Goes back that many steps, or to the start.
    pub fn undo(&mut self, console: &mut Console, steps: usize) -> Result<(), Mistake> {
        let kept = self.done.steps.len().saturating_sub(steps);
        self.undone.extend(self.done.steps.drain(kept..).rev());
        console.say(&if kept == 0 {
            "Back at the start.".to_owned()
        } else {
            format!("Back after step {kept}.")
        });
        // A reset arc cannot be fired backwards, and a marking for each step would take too much room.
        self.marking = self.net().initial_marking();
        std::mem::take(&mut self.done).steps.into_iter().try_for_each(|step| self.push(step))
    }

    pub fn redo(&mut self, console: &mut Console, steps: usize) -> Result<(), Mistake> {
        if self.undone.is_empty() {
            return Err(Mistake::new("there is nothing to redo", "`redo` follows `undo` or `reset`"));
        }
        let mut later = std::mem::take(&mut self.undone);
        let fired = self.fire(console, later.drain(later.len().saturating_sub(steps)..).rev());
        self.undone = later;
        fired
    }

    /// Prints the steps from this position on, each with what it changes.
    pub fn tell(&self, console: &mut Console, first: usize) {
        let in_words = |step: &Step| self.words.steps(&Trace { steps: vec![step.clone()] });
        let tables =
            (first + 1..).step_by(STEPS_IN_A_TABLE).zip(self.done.steps[first..].chunks(STEPS_IN_A_TABLE));
        for (number, steps) in tables {
            if console.wants_json() || console.is_interrupted() {
                break;
            }
            prose::table(&steps.iter().flat_map(in_words).collect_vec(), number)
                .iter()
                .for_each(|line| console.say(line));
        }
    }

    /// Prints the marking, and what can fire or why nothing can; at most `most` entries of each.
    pub fn show(&self, console: &mut Console, most: usize) {
        let holdings = self.net().holdings(&self.marking);
        let rest = |all: usize| (all > most).then(|| format!("and {} more; `show` lists them", all - most));
        let marked = self.words.marking(&holdings).into_iter().take(most);
        let marked =
            marked.map(|(place, tokens)| if tokens == 1 { place } else { format!("{place} = {tokens}") });
        let marking = marked.chain(rest(holdings.len())).join(", ");
        console.say(&format!("Marking: {}", if marking.is_empty() { "no tokens" } else { &marking }));
        if let Some(Account { cause, culprit, spot, .. }) = Account::first_in(&self.words, &holdings) {
            console.say(&format!("A run-time error: {cause}. {culprit} errs at {spot}."));
        }
        match self.ending() {
            Some(Ending::Proper) => console.say("A proper end: nothing more can fire."),
            Some(Ending::Deadlock) => {
                console.say("A deadlock: nothing can fire.");
                let sentences = Standstill::new(&self.words, &holdings).sentences();
                sentences.iter().for_each(|sentence| console.say(&format!("  {sentence}")));
            }
            None => {
                console.say("Can fire:");
                let enabled = self.enabled().collect_vec();
                let lines = (1..).zip(enabled.iter().take(most));
                let lines =
                    lines.map(|(number, firing)| format!("[{number}] {}", self.words.one_firing(firing)));
                lines.chain(rest(enabled.len())).for_each(|line| console.say(&format!("  {line}")));
            }
        }
    }
}
