//! The findings that only inform: liveness, reversibility and the bounds.

use itertools::Itertools;
use petrace_formats::Node;
use petrace_model::{self as model, PlaceId};

use super::findings::{Desk, Finding};
use crate::narrator::words::{counted, listed};
use crate::{Outcome, Verdict};

const MOST_BOUNDS_LISTED: usize = 6;

impl Desk<'_> {
    pub(super) fn liveness(&mut self) -> Outcome {
        let question = self.checkup.live;
        let mut outcome = self.answer(question).0;
        let stops = self.is_down_to_stopping(&mut outcome);
        outcome.summary = match outcome.verdict {
            Verdict::True => "live: every transition can always fire again".to_owned(),
            Verdict::False if stops => "not live, since the net can stop".to_owned(),
            Verdict::False => {
                let lost = self.explainer.lost_transitions(self.checkup.query(question));
                outcome.subjects = lost.iter().copied().map(Node::Transition).collect();
                let who = if lost.is_empty() {
                    "some transition".to_owned()
                } else {
                    self.words.transitions(&lost)
                };
                let has_dead =
                    self.made.get(&Finding::DeadTransitions).map(|dead| dead.verdict == Verdict::False);
                match outcome.trace.as_ref().map(|trace| trace.steps.is_empty()).or(has_dead) {
                    Some(true) => format!("not live, since {who} can never fire"),
                    _ => format!("not live: {who} can be lost for good"),
                }
            }
            _ => "unknown whether every transition can always fire again".to_owned(),
        };
        outcome
    }

    pub(super) fn reversibility(&mut self) -> Outcome {
        let mut outcome = self.answer(self.checkup.reversible).0;
        let stops = self.is_down_to_stopping(&mut outcome);
        outcome.summary = match outcome.verdict {
            Verdict::True => "reversible: the net can always return to its start",
            Verdict::False if stops => "not reversible, since the net can stop",
            Verdict::False => "not reversible: the net can leave its start for good",
            _ => "unknown whether the net can always return to its start",
        }
        .to_owned();
        outcome
    }

    /// Whether the run merely ends with nothing enabled. It then tells nothing new, and is dropped.
    fn is_down_to_stopping(&self, outcome: &mut Outcome) -> bool {
        let stops = self.explainer.ends_in_deadlock(outcome);
        if stops {
            outcome.drop_traces();
        }
        stops
    }

    pub(super) fn bounds(&mut self) -> Outcome {
        let checkup = self.checkup;
        let bounds = checkup
            .bounds
            .by_node::<PlaceId>()
            .map(|(place, question)| (place, question, self.verdict(question)));
        // The undecided come first, then the unlimited, then the numbers from the largest down.
        let rank = |verdict: Option<&model::Verdict>| match verdict {
            Some(model::Verdict::Number(bound)) => (2, -bound),
            other => (u8::from(other.is_some()), Default::default()),
        };
        let bounds = bounds.sorted_by_cached_key(|each| rank(each.2)).collect_vec();
        let largest =
            bounds.iter().find(|each| each.2 == Some(&model::Verdict::Unbounded)).or(bounds.first());
        let question = largest.map_or(checkup.bounded, |each| each.1);
        let mut outcome =
            Outcome::new(&self.explainer.problem, checkup.query(question), &self.closures[&question]);
        outcome.query = None;
        outcome.bounds =
            bounds.iter().map(|each| (each.0, Verdict::of(each.2))).sorted_by_key(|each| each.0).collect();

        let groups = bounds.chunk_by(|one, other| one.2 == other.2).collect_vec();
        let bound = |verdict: Option<&model::Verdict>| match verdict {
            Some(model::Verdict::Number(bound)) if bound.to_string() == "0" => "never a token".to_owned(),
            Some(model::Verdict::Number(bound)) => format!("at most {}", counted(bound, "token")),
            Some(_) => "no limit".to_owned(),
            None => "undecided".to_owned(),
        };
        let group = |group: &&[(PlaceId, _, _)]| {
            format!("{} in {}", bound(group[0].2), listed(group.iter().map(|each| self.words.place(each.0))))
        };
        outcome.summary = match &groups[..] {
            [] if self.words.model.names.places.is_empty() => {
                outcome.verdict = Verdict::Number("0".to_owned());
                "bounds: the net has no place".to_owned()
            }
            [] => {
                (outcome.verdict, outcome.engine, outcome.reason) =
                    (Verdict::Unknown, None, "it was not asked".to_owned());
                "bounds: the places are too many to list; ask for one with -q 'bound(place)'".to_owned()
            }
            [all] if all[0].2 == Some(&model::Verdict::number(0)) => {
                "bounds: no place ever holds a token".to_owned()
            }
            [all] => format!("bounds: {} in each place", bound(all[0].2)),
            _ if groups.len() <= MOST_BOUNDS_LISTED => {
                format!("bounds: {}", groups.iter().map(group).join("; "))
            }
            _ => format!(
                "bounds: {}; --json has the rest",
                groups[..MOST_BOUNDS_LISTED].iter().map(group).join("; ")
            ),
        };
        outcome
    }
}
