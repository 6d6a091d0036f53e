//! Runs that together touch every group of a global property.

use petrace_contract::{Evidence, Proof, Session, Task};
use petrace_model::{Claim, Query, QuestionId, Step, Trace, Witness};

use crate::agenda::Agenda;

pub struct Tours {
    tours: Vec<Tour>,
    /// How many more steps may be kept.
    room: usize,
}

struct Tour {
    question: QuestionId,
    verdict: bool,
    /// `None` once the runs have grown too long to keep.
    runs: Option<Vec<Trace>>,
}

impl Tours {
    pub fn new(task: &Task, session: &Session) -> Self {
        let tours = task.questions.iter().filter_map(|question| {
            let verdict = match question.query {
                Query::QuasiLive(_) => true,
                Query::StableMarking(_) => false,
                _ => return None,
            };
            Some(Tour { question: question.id, verdict, runs: Some(Vec::new()) })
        });
        Self { tours: tours.collect(), room: (session.settings.memory / 4 / size_of::<Step>()).min(1 << 22) }
    }

    pub fn add(&mut self, question: QuestionId, run: Trace) {
        // A run that changes places is replayed firing by firing.
        let is_followed = self.tour(question).is_some_and(|tour| !tour.verdict);
        let size = run.steps.len().max(if is_followed { (run.firing_count() / 8) as usize } else { 0 });
        let Some(room) = self.room.checked_sub(size) else { return self.abandon(question) };
        self.room = room;
        if let Some(Tour { runs: Some(runs), .. }) = self.tour(question) {
            runs.push(run);
        }
    }

    /// Gives up the witness. That every group was touched in a reachable state then stands on its own.
    pub fn abandon(&mut self, question: QuestionId) {
        if let Some(tour) = self.tour(question) {
            tour.runs = None;
        }
    }

    /// Answers the questions whose groups have all been touched, by runs that have all been added.
    pub fn answer_complete(&mut self, agenda: &Agenda, session: &mut Session) {
        for tour in self.tours.extract_if(.., |tour| agenda.is_all_touched(tour.question)) {
            let evidence =
                tour.runs.map_or(Evidence::from(Proof::Exhaustion), |runs| Witness::Tour(runs).into());
            session.answer(tour.question, Claim::truth(tour.verdict), evidence);
        }
    }

    fn tour(&mut self, question: QuestionId) -> Option<&mut Tour> {
        self.tours.iter_mut().find(|tour| tour.question == question)
    }
}
