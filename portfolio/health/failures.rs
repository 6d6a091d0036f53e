//! The findings that fail a net: a deadlock, unlimited growth, and a transition that never fires.

use itertools::Itertools;
use petrace_formats::Node;
use petrace_formats::write::{Language, spell};
use petrace_model::{self as model, Condition, PlaceId, Query, Replayed, TokenGame, TransitionId};

use super::findings::{Desk, allowed};
use crate::explain::Standstill;
use crate::narrator::words::tokens_in;
use crate::{Outcome, Severity, Verdict};

const MOST_DEAD_TRANSITIONS_EXPLAINED: usize = 5;

impl Desk<'_> {
    pub(super) fn deadlock(&mut self) -> Outcome {
        let (mut outcome, last) = self.tolerant_answer(self.checkup.never_stuck);
        let ends = &self.checkup.ends;
        outcome.summary = match (&outcome.verdict, &last) {
            (Verdict::True, _) if ends.proper.is_some() => {
                format!("no deadlock: it can stop only at its end, {}", ends.described)
            }
            (Verdict::True, _) => "no deadlock: something can always fire".to_owned(),
            (Verdict::False, _) => {
                let marking = last
                    .iter()
                    .map(|last| format!(" with {}", tokens_in(&self.words.marking(&last.marking))));
                let at_once = outcome.trace.as_ref().is_some_and(|trace| trace.steps.is_empty());
                let fate = if at_once { "is stuck from the start" } else { "can get stuck" };
                format!("deadlock{}: the net {fate}{}", allowed(&outcome), marking.format(""))
            }
            _ => "unknown whether the net can get stuck".to_owned(),
        };
        if let Some(last) = last {
            self.explainer.explain_standstill(&mut outcome, &last);
            if ends.proper.is_some() {
                outcome.explanation.push(format!("It should end {}.", ends.described));
            } else if let Some(end) = self.as_an_end(&outcome, &last) {
                outcome.explanation.push(format!("If this is a proper end, put `final {end}` in the net's .props file, or give it to --final."));
            }
        } else if outcome.verdict == Verdict::True {
            outcome.explanation = self.proof(self.checkup.never_stuck.required);
        }
        outcome
    }

    /// The marking in the property language, if it looks like an end: small, and with nobody waiting.
    fn as_an_end(&self, outcome: &Outcome, last: &Replayed) -> Option<String> {
        let is_reached = outcome.trace.as_ref().is_some_and(|trace| !trace.steps.is_empty());
        let is_awaited = outcome.subjects.iter().any(|node| matches!(node, Node::Transition(_)));
        if !is_reached || is_awaited || last.marking.len() > 8 || self.words.model.net.as_pt().is_none() {
            return None;
        }
        let term = |holding: &model::Holding| {
            Some(format!(
                "{} = {}",
                spell(self.words.place(holding.place), Language::Properties)?,
                holding.tokens
            ))
        };
        Some(format!("marking({})", last.marking.iter().map(term).collect::<Option<Vec<_>>>()?.join(", ")))
    }

    pub(super) fn growth(&mut self) -> Outcome {
        let checkup = self.checkup;
        let bounds = || checkup.bounds.by_node::<PlaceId>();
        let unlimited =
            bounds().filter(|each| self.verdict(each.1) == Some(&model::Verdict::Unbounded)).collect_vec();
        let is_limited = |bound| matches!(self.verdict(bound), Some(model::Verdict::Number(_)));
        let suspects = bounds().filter(|&(place, bound)| !checkup.may_grow(place) && !is_limited(bound));
        let worst = suspects.min_by_key(|each| self.verdict(each.1).is_none());
        // The places' own bounds tell allowed growth from the rest, and may show growth that nothing else did.
        let goes_by_places = match self.verdict(checkup.bounded) {
            Some(_) => self.fails(checkup.bounded) && checkup.allows_growth(),
            None => !unlimited.is_empty(),
        };
        let is_allowed = goes_by_places && worst.is_none();
        let by_place = worst.or(unlimited.first().copied()).filter(|_| goes_by_places);
        let question = by_place.map_or(checkup.bounded, |each| each.1);
        let (mut outcome, last) = self.answer(question);
        let growing = match last.filter(|_| !goes_by_places) {
            Some(last) => last.growing,
            None => unlimited
                .iter()
                .map(|each| each.0)
                .filter(|&place| checkup.may_grow(place) == is_allowed)
                .collect(),
        };
        if matches!(outcome.verdict, Verdict::False | Verdict::Unbounded) {
            (outcome.verdict, outcome.severity) =
                (Verdict::False, if is_allowed { Severity::Information } else { Severity::Failure });
            outcome.subjects = growing.iter().copied().map(Node::Place).collect();
        }
        outcome.summary = match outcome.verdict {
            Verdict::True => "bounded: no place can grow without limit".to_owned(),
            Verdict::False if growing.is_empty() => {
                format!("unbounded{}: some place can grow without limit", allowed(&outcome))
            }
            Verdict::False => format!(
                "unbounded{}: {} can grow without limit",
                allowed(&outcome),
                self.words.places(&growing)
            ),
            _ if question != checkup.bounded => {
                "unknown whether only the allowed places grow without limit".to_owned()
            }
            _ => "unknown whether a place can grow without limit".to_owned(),
        };
        if outcome.verdict == Verdict::True {
            outcome.explanation = self.proof(question);
        }
        Outcome { query: Some(Query::Bounded), ..outcome }
    }

    pub(super) fn dead_transitions(&mut self) -> Outcome {
        let checkup = self.checkup;
        let dead = checkup.fires.by_node::<TransitionId>().filter(|each| self.fails(each.1));
        let (excused, mut dead): (Vec<_>, Vec<_>) =
            dead.map(|each| each.0).partition(|&each| checkup.may_be_dead(each));
        let is_open = |&(each, question): &(_, _)| {
            self.verdict(question).is_none() && (checkup.may_be_dead(each) || !dead.is_empty())
        };
        let open = checkup.fires.by_node().filter(is_open).map(|each| each.0).collect_vec();
        let mut outcome = self.answer(checkup.all_fire).0;
        if outcome.verdict == Verdict::True && !(excused.is_empty() && open.is_empty()) {
            let verdict = if excused.is_empty() { Verdict::Unknown } else { Verdict::False };
            (outcome.verdict, outcome.severity, dead) = (verdict, Severity::Information, excused.clone());
        }
        let heading =
            format!("dead transition{}{}", if dead.len() > 1 { "s" } else { "" }, allowed(&outcome));
        outcome.summary = match outcome.verdict {
            Verdict::True => "no dead transition: each one can fire".to_owned(),
            Verdict::False if dead.is_empty() => format!("{heading}: some transition can never fire"),
            Verdict::False => format!("{heading}: {} can never fire", self.words.transitions(&dead)),
            _ if outcome.severity == Severity::Information => {
                "each transition can fire, perhaps apart from the allowed ones".to_owned()
            }
            _ => "unknown whether each transition can fire".to_owned(),
        };
        outcome.subjects = dead.iter().copied().map(Node::Transition).collect();
        let fires = |question| self.verdict(question) == Some(&model::Verdict::Truth(true));
        outcome.firable = checkup.fires.by_node().filter(|each| fires(each.1)).map(|each| each.0).collect();
        outcome.explanation = self.why_dead(&dead);
        if outcome.severity == Severity::Failure && !excused.is_empty() {
            outcome.explanation.push(format!("Dead too, but allowed: {}.", self.words.transitions(&excused)));
        }
        if !open.is_empty() {
            outcome.explanation.push(format!("Undecided: {}.", self.words.transitions(&open)));
        }
        outcome
    }

    /// What holds back the first few, those that no other dead transition feeds coming first.
    fn why_dead(&mut self, dead: &[TransitionId]) -> Vec<String> {
        let net = &*self.words.model.net;
        if dead.is_empty() {
            return Vec::new();
        }
        let start = Standstill::new(&self.words, &net.holdings(&net.initial_marking()));
        let why = |&transition: &TransitionId| {
            let name = self.words.transition(transition);
            if let Some(place) =
                start.drained_input(transition).or_else(|| start.input_fed_only_by(transition, dead))
            {
                let is_fed = start.has_producer(place);
                let cause = if is_fed { "only dead transitions fill" } else { "no transition fills" };
                return Some((
                    is_fed,
                    format!("{name} lacks tokens in {}, which {cause}.", self.words.place(place)),
                ));
            }
            let clauses = self.explainer.invariants_against(&Condition::fireable([transition]))?;
            Some((
                false,
                format!("{name} never has all that it needs at once, because {}.", clauses.join(", and ")),
            ))
        };
        let reasons = dead.iter().take(4 * MOST_DEAD_TRANSITIONS_EXPLAINED).filter_map(why);
        reasons
            .sorted_by_key(|reason| reason.0)
            .take(MOST_DEAD_TRANSITIONS_EXPLAINED)
            .map(|reason| reason.1)
            .collect()
    }
}
