//! Runs, in the user's words.

use std::cell::OnceCell;

use itertools::Itertools;
use petrace_model::{self as model, HashMap, PlaceId, Replayed, Witness};

use crate::problem::Problem;

/// A run from the initial marking.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Trace {
    /// In the order in which they fire.
    pub steps: Vec<Step>,
    /// The marked places after the last step, with their tokens. A coloured place is listed by colour.
    pub marking: Vec<(String, u64)>,
    /// For a lasso, the position from which the steps repeat for ever.
    pub loop_start: Option<usize>,
}

/// A part of a trace.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Step {
    /// One transition, fired several times in a row.
    #[non_exhaustive]
    Fire {
        /// The transition's id.
        id: String,
        /// Its name, or else its id.
        name: String,
        /// Its variables with their values.
        binding: Vec<(String, String)>,
        /// At least once.
        times: u64,
    },
    /// A block of steps, repeated.
    #[non_exhaustive]
    Block {
        /// One round.
        steps: Vec<Step>,
        /// `None` for a loop that pumps: it can be repeated as often as one likes.
        times: Option<u64>,
    },
}

/// Puts a replayed witness into the user's words.
pub(crate) struct Words<'a> {
    problem: &'a Problem,
    /// How many places show as each word.
    uses: OnceCell<HashMap<&'a str, usize>>,
}

impl<'a> Words<'a> {
    pub fn new(problem: &'a Problem) -> Self {
        Self { problem, uses: OnceCell::new() }
    }

    /// The place's name, or its id where the name is shared.
    pub fn place(&self, place: PlaceId) -> &'a str {
        let labels = &self.problem.model.names.places;
        let uses = self.uses.get_or_init(|| {
            let mut uses = HashMap::default();
            labels.iter().for_each(|label| *uses.entry(label.shown()).or_default() += 1);
            uses
        });
        let label = &labels[place];
        if uses.get(label.shown()) == Some(&1) { label.shown() } else { &label.id }
    }

    /// A tour is many runs, which together show a global property; it makes no trace.
    pub fn trace(&self, witness: &Witness, replayed: &Replayed) -> Option<Trace> {
        let (steps, loop_start) = match witness {
            Witness::Path(path) => (self.steps(path), None),
            Witness::Lasso { stem, cycle } => {
                let stem = self.steps(stem);
                let loop_start = stem.len();
                ([stem, self.steps(cycle)].concat(), Some(loop_start))
            }
            Witness::Pump(segments) => {
                let steps = segments.iter().flat_map(|segment| {
                    let pumped = Step::Block { steps: self.steps(&segment.pumped), times: None };
                    self.steps(&segment.lead_in).into_iter().chain([pumped])
                });
                (steps.collect(), None)
            }
            Witness::Tour(_) => return None,
        };
        let marking = replayed.marking.iter().map(|holding| {
            let place = self.place(holding.place);
            let colour = self.problem.model.net.show_colour(holding.place, &holding.colour);
            (colour.map_or_else(|| place.to_owned(), |colour| format!("{place}[{colour}]")), holding.tokens)
        });
        Some(Trace { steps, marking: marking.collect(), loop_start })
    }

    fn steps(&self, trace: &model::Trace) -> Vec<Step> {
        let step = |(in_a_row, step): (usize, &model::Step)| match step {
            model::Step::Fire(firing) => self.firing(firing, in_a_row as u64),
            model::Step::Repeat(block, times) => {
                match (&block.steps[..], times.saturating_mul(in_a_row as u64)) {
                    ([model::Step::Fire(firing)], times) => self.firing(firing, times),
                    (_, times) => Step::Block { steps: self.steps(block), times: Some(times) },
                }
            }
        };
        // What is repeated zero times was never replayed, and need not even exist.
        trace
            .steps
            .iter()
            .filter(|step| !matches!(step, model::Step::Repeat(_, 0)))
            .dedup_with_count()
            .map(step)
            .collect()
    }

    fn firing(&self, firing: &model::Firing, times: u64) -> Step {
        let label = &self.problem.model.names.transitions[firing.transition];
        let binding = self.problem.model.net.show_binding(firing);
        Step::Fire { id: label.id.clone(), name: label.shown().to_owned(), binding, times }
    }
}
