//! What markings with ω show about the questions.

use petrace_contract::{Evidence, Proof, Session, Stop, Task};
use petrace_model::{Claim, Condition, HashMap, Measure, Query, QuestionId, Sum, TokenGame, Witness};

use super::FLOODED;
use super::branch::Branch;
use super::concrete::{Demand, concretise};
use crate::Semantics;
use crate::agenda::{Agenda, Aim, Kind, TargetId, label_of_any};
use crate::tours::Tours;

/// Where the user will read the witness, the search for more growing places goes on for this much work.
const PATIENCE: u64 = 1 << 16;

/// The largest finite value of a maximum, with a witness that is still to be sent.
struct Record {
    best: i128,
    unreported: Option<Witness>,
}

/// The pumping run that fills the most places.
struct Widest {
    places: usize,
    witness: Witness,
    due: u64,
}

pub struct Observer<'a> {
    pub task: &'a Task,
    pub agenda: Agenda,
    /// Otherwise only growth is looked for.
    pub is_monotone: bool,
    tours: Tours,
    records: HashMap<TargetId, Record>,
    widest: Option<Widest>,
    /// The questions that any pumping run answers.
    finiteness: Vec<(QuestionId, Claim)>,
    random: fastrand::Rng,
}

impl<'a> Observer<'a> {
    /// Watches the targets for which more tokens are never worse.
    pub fn new(semantics: &mut impl Semantics, task: &'a Task, session: &Session) -> Result<Self, Stop> {
        let mut agenda = Agenda::new(semantics, task)?;
        let is_monotone = task.net.is_monotone();
        let is_served = |&id: &TargetId| match &agenda.targets[id].kind {
            Kind::Maximum(sum) => is_rising(sum),
            Kind::FullestPlace => false,
            Kind::Goal { condition, .. } | Kind::Group { condition, .. } => {
                is_monotone && semantics.game().is_some() && is_upward_closed(condition, true)
            }
        };
        let served = agenda.targets.indices().filter(is_served).collect();
        agenda.pursue(semantics, served);
        let finiteness = task.questions.iter().filter_map(|question| match question.query {
            Query::Bounded => Some((question.id, Claim::truth(false))),
            Query::Count(measure) if measure != Measure::Deadlocks => Some((question.id, Claim::UNBOUNDED)),
            _ => None,
        });
        Ok(Self {
            task,
            agenda,
            is_monotone,
            tours: Tours::new(task, session),
            records: HashMap::default(),
            widest: None,
            finiteness: finiteness.collect(),
            random: fastrand::Rng::with_seed(session.settings.seed),
        })
    }

    pub fn has_work(&self, session: &Session) -> bool {
        self.agenda.remaining().next().is_some() || self.finiteness.iter().any(|each| session.is_open(each.0))
    }

    /// Looks at the end of the branch, where the semantics stands. Returns whether it has found anything.
    pub fn look<S: Semantics>(
        &mut self,
        semantics: &mut S,
        branch: &Branch<S::Label>,
        session: &mut Session,
    ) -> Result<bool, Stop> {
        let length = branch.labels.len();
        let mut has_found = branch.loops.last().is_some_and(|last| last.steps.end == length);
        if has_found {
            self.note_growth(semantics, branch, session);
        }
        for position in 0..self.agenda.maxima.len() {
            let id = self.agenda.maxima[position];
            let target = &self.agenda.targets[id];
            if target.done || !self.is_monotone || semantics.game().is_none() {
                continue;
            }
            let best = target.value(semantics);
            if self.records.get(&id).is_none_or(|record| best > record.best) {
                // A run that needs no loop is one that a plain walk finds as well.
                let run =
                    (!branch.loops.is_empty()).then(|| concretise(semantics, branch, Demand::default()));
                let work = if run.is_some() { length as u64 } else { 0 };
                self.records.insert(id, Record { best, unreported: run.flatten().map(Witness::Path) });
                has_found = true;
                session.work(work)?;
            }
        }
        while let Some(id) = self.agenda.next_reached(semantics)? {
            self.reached(id, semantics, branch, session)?;
            has_found = true;
            session.work(length as u64)?;
        }
        Ok(has_found)
    }

    fn note_growth<S: Semantics>(&mut self, semantics: &S, branch: &Branch<S::Label>, session: &mut Session) {
        let growing = Sum::of(branch.filled_since(0)).places;
        for id in self.agenda.maxima.clone() {
            let target = &self.agenda.targets[id];
            let Kind::Maximum(sum) = &target.kind else { continue };
            if !target.done
                && growing.iter().any(|term| sum.places.binary_search_by_key(&term.0, |each| each.0).is_ok())
            {
                if self.finiteness.iter().all(|each| each.0 != target.question) {
                    session.answer(target.question, Claim::UNBOUNDED, branch.pump(semantics));
                }
                self.agenda.finish(id);
            }
        }
        if !self.finiteness.is_empty()
            && self.widest.as_ref().is_none_or(|widest| growing.len() > widest.places)
        {
            let due = session.work_done() + if session.settings.wants_traces { PATIENCE } else { 0 };
            self.widest = Some(Widest { places: growing.len(), witness: branch.pump(semantics), due });
            if !session.settings.wants_traces {
                self.report(session, true);
            }
        }
    }

    fn reached<S: Semantics>(
        &mut self,
        id: TargetId,
        semantics: &mut S,
        branch: &Branch<S::Label>,
        session: &mut Session,
    ) -> Result<(), Stop> {
        let target = &self.agenda.targets[id];
        let (Some(game), Some(Aim::Reach(condition))) = (semantics.game(), target.aim) else { return Ok(()) };
        let run =
            concretise(semantics, branch, Demand::default().satisfying(game, game.monitor().root(condition)));
        let last = label_of_any(semantics, target.transitions_to_fire(), &mut self.random)?;
        match (&target.kind, run) {
            (&Kind::Goal { verdict, .. }, run) => {
                let evidence = run.map_or(Evidence::from(Proof::Theorem), |run| Witness::Path(run).into());
                session.answer(target.question, Claim::truth(verdict), evidence);
            }
            (_, Some(mut run)) => {
                last.into_iter().for_each(|label| run.push(semantics.firing(&label)));
                self.tours.add(target.question, run);
            }
            (_, None) => self.tours.abandon(target.question),
        }
        self.tours.answer_complete(&self.agenda, session);
        Ok(())
    }

    /// Sends the records, and the widest pumping run if it has waited long enough or this is the last chance.
    pub fn report(&mut self, session: &mut Session, is_last: bool) {
        self.tours.answer_complete(&self.agenda, session);
        for (&id, record) in &mut self.records {
            let question = self.agenda.targets[id].question;
            if let Some(witness) =
                record.unreported.take().filter(|_| session.at_least(question) < Some(record.best))
            {
                session.answer(question, Claim::AtLeast(record.best), witness);
            }
        }
        if let Some(Widest { witness, .. }) =
            self.widest.take_if(|widest| is_last || widest.due <= session.work_done())
        {
            for (question, claim) in self.finiteness.drain(..) {
                session.answer(question, claim, witness.clone());
            }
        }
    }

    /// Answers what follows from having looked at a whole coverability set.
    pub fn conclude(&mut self, session: &mut Session) {
        self.report(session, true);
        for (question, _) in self.finiteness.iter().filter(|each| each.1 != Claim::UNBOUNDED) {
            session.answer(*question, Claim::truth(true), Proof::Exhaustion);
        }
        for id in self.agenda.remaining() {
            let target = &self.agenda.targets[id];
            let claim = match target.kind {
                Kind::Goal { verdict, .. } | Kind::Group { verdict, .. } => Some(Claim::truth(!verdict)),
                _ => self.records.get(&id).map(|record| Claim::number(record.best)),
            };
            claim.into_iter().for_each(|claim| session.answer(target.question, claim, Proof::Exhaustion));
        }
    }
}

fn is_rising(sum: &Sum) -> bool {
    sum.colours.is_empty() && sum.observers.is_empty() && sum.places.iter().all(|term| term.1 > 0)
}

/// Whether more tokens can only help the condition to have the `wanted` truth, and ω tokens are enough.
fn is_upward_closed(condition: &Condition, wanted: bool) -> bool {
    match condition {
        Condition::Constant(_) => true,
        Condition::AtMost(sum, limit) => !wanted && is_rising(sum) && *limit < FLOODED.into(),
        Condition::Fireable(_) => wanted,
        Condition::Deadlock => !wanted,
        Condition::Not(inner) => is_upward_closed(inner, !wanted),
        Condition::And(operands) | Condition::Or(operands) => {
            operands.iter().all(|each| is_upward_closed(each, wanted))
        }
    }
}
