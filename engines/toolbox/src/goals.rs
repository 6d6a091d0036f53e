//! Questions as a series of goals, for procedures that can only tell whether a condition is reachable.
//!
//! A bound asks for one token more than anyone has seen. Quasi-liveness asks for a marking that enables a
//! group that no run has fired yet. A group of places is stable unless a transition fires that changes its
//! total, so that question is the same with other groups.

use index_vec::{IndexVec, index_vec};
use petrace_contract::{Hint, Proof, Session, Stop, Task};
use petrace_model::{
    Claim, Condition, HashMap, Marking, PlaceId, PtNet, Query, QueryKind, QuestionId, Sum, TokenGame, Trace,
    TransitionId, Witness,
};

use crate::firing::{CompiledNet, Game};

/// A walk that extends a tour ends after this many steps that touch nothing new.
const IDLE_STEPS: usize = 200;
/// How many enabled transitions such a walk compares, to fire the one that has fired least.
const CANDIDATES: usize = 8;

pub const KINDS: &[QueryKind] = &[
    QueryKind::Reachability,
    QueryKind::Deadlock,
    QueryKind::Bound,
    QueryKind::OneSafe,
    QueryKind::QuasiLive,
    QueryKind::StableMarking,
];

/// A condition whose reachability would advance a question.
#[derive(Clone, Debug)]
pub struct Goal {
    pub question: QuestionId,
    pub condition: Condition,
    /// What follows if no reachable marking satisfies the condition.
    otherwise: Claim,
}

impl Goal {
    /// Reports that the condition is unreachable.
    pub fn refute(&self, proof: Proof, session: &mut Session) {
        session.answer(self.question, self.otherwise.clone(), proof);
    }
}

enum Quest {
    /// With the verdict if it is reached.
    Marking(Condition, bool),
    Maximum(Sum),
    Tour(Tour),
}

struct Tour {
    /// The groups that no run has fired, each with its position in the question.
    untouched: Vec<(usize, Vec<TransitionId>)>,
    times_fired: IndexVec<TransitionId, u64>,
    runs: Vec<Trace>,
    if_complete: bool,
}

pub struct Goals<'a> {
    net: &'a PtNet,
    compiled: CompiledNet,
    quests: Vec<(QuestionId, Quest)>,
    random: fastrand::Rng,
}

impl<'a> Goals<'a> {
    pub fn new(task: &'a Task, session: &mut Session) -> Result<Self, Stop> {
        let net = task.pt_net()?;
        let quests = task
            .questions
            .iter()
            .filter_map(|question| Some((question.id, Quest::new(net, &question.query)?)));
        let random = fastrand::Rng::with_seed(session.settings.seed);
        let mut goals = Self { net, compiled: CompiledNet::new(net), quests: quests.collect(), random };
        for question in goals.open_questions(session) {
            goals.take_run(question, Trace::default(), &net.initial_marking(), session)?;
        }
        Ok(goals)
    }

    pub fn open_questions(&self, session: &Session) -> Vec<QuestionId> {
        self.quests.iter().map(|quest| quest.0).filter(|&question| session.is_open(question)).collect()
    }

    /// The question's next goal. Where there are many, a search for witnesses wants them all as one; a
    /// prover passes `single`, a number that picks one of them.
    pub fn next(
        &mut self,
        question: QuestionId,
        single: Option<usize>,
        session: &mut Session,
    ) -> Option<Goal> {
        self.follow_hints(session);
        let (_, quest) = self.quests.iter().find(|quest| quest.0 == question && session.is_open(question))?;
        let (condition, otherwise) = match quest {
            Quest::Marking(condition, if_reached) => (condition.clone(), Claim::truth(!if_reached)),
            Quest::Maximum(sum) => {
                let best = session.at_least(question)?;
                (Condition::at_least(sum.clone(), best + 1), Claim::AtMost(best))
            }
            Quest::Tour(tour) => {
                let groups = single
                    .map_or(&tour.untouched[..], |turn| &tour.untouched[turn % tour.untouched.len()..][..1]);
                (
                    Condition::fireable(groups.iter().flat_map(|group| group.1.iter().copied())),
                    Claim::truth(!tour.if_complete),
                )
            }
        };
        Some(Goal { question, condition, otherwise })
    }

    /// Reports a run to the goal. Returns false, and reports nothing, if it is none.
    pub fn reach(&mut self, goal: &Goal, run: Trace, session: &mut Session) -> Result<bool, Stop> {
        let mut marking = self.net.initial_marking();
        let arrives = run.replay(self.net, &mut marking).is_ok() && goal.condition.holds(self.net, &marking);
        if arrives {
            self.take_run(goal.question, run, &marking, session)?;
        }
        Ok(arrives)
    }

    fn take_run(
        &mut self,
        question: QuestionId,
        run: Trace,
        marking: &Marking,
        session: &mut Session,
    ) -> Result<(), Stop> {
        match self.quests.iter_mut().find(|quest| quest.0 == question).map(|quest| &mut quest.1) {
            Some(Quest::Marking(condition, verdict)) if condition.holds(self.net, marking) => {
                session.answer(question, Claim::truth(*verdict), Witness::Path(run));
            }
            Some(Quest::Maximum(sum)) => {
                session.answer(question, Claim::AtLeast(self.net.value(marking, sum)), Witness::Path(run));
            }
            Some(Quest::Tour(tour)) => {
                let mut game = Game::new(&self.compiled);
                loop {
                    game.jump_to(marking);
                    if !tour.extend(&run, &mut game, &mut self.random, session)? {
                        break;
                    }
                }
                if tour.untouched.is_empty() {
                    session.answer(
                        question,
                        Claim::truth(tour.if_complete),
                        Witness::Tour(std::mem::take(&mut tour.runs)),
                    );
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// Moves the groups that other engines have failed to touch to the front.
    fn follow_hints(&mut self, session: &mut Session) {
        for hint in session.take_hints() {
            if let Hint::UntouchedGroups(question, mut suspects) = hint
                && let Some((_, Quest::Tour(tour))) = self.quests.iter_mut().find(|quest| quest.0 == question)
            {
                suspects.sort_unstable();
                tour.untouched.sort_by_key(|group| suspects.binary_search(&group.0).is_err());
            }
        }
    }
}

impl Quest {
    fn new(net: &PtNet, query: &Query) -> Option<Self> {
        let tour = |groups: Vec<Vec<TransitionId>>, if_complete| {
            let times_fired = index_vec![0; net.transitions.len()];
            Self::Tour(Tour {
                untouched: groups.into_iter().enumerate().collect(),
                times_fired,
                runs: Vec::new(),
                if_complete,
            })
        };
        match query {
            Query::Bound(sum) => Some(Self::Maximum(sum.clone())),
            Query::QuasiLive(groups) => Some(tour(groups.clone(), true)),
            Query::StableMarking(groups) => Some(tour(changers(net, groups)?, false)),
            _ => query.goal().map(|(condition, if_reached)| Self::Marking(condition, if_reached)),
        }
    }
}

/// For each group of places, the transitions that change its total; `None` if a reset arc may or may not.
fn changers(net: &PtNet, groups: &[Vec<PlaceId>]) -> Option<Vec<Vec<TransitionId>>> {
    let by_place = net.connections_by_place();
    let changers_of = |group: &Vec<PlaceId>| {
        let mut effects = HashMap::<TransitionId, i128>::default();
        for &(transition, connection) in group.iter().flat_map(|&place| &by_place[place]) {
            *effects.entry(transition).or_default() +=
                Some(connection.effect()).filter(|_| !connection.reset)?;
        }
        Some(effects.into_iter().filter(|each| each.1 != 0).map(|each| each.0).collect())
    };
    groups.iter().map(changers_of).collect()
}

impl Tour {
    /// Walks on from the end of `run`, by a transition of an untouched group if it can, and keeps the walk
    /// if it touches any.
    fn extend(
        &mut self,
        run: &Trace,
        game: &mut Game,
        random: &mut fastrand::Rng,
        session: &mut Session,
    ) -> Result<bool, Stop> {
        let members = || self.untouched.iter().flat_map(|group| group.1.iter().copied());
        session.work(members().count() as u64)?;
        let mut first = members().find(|&member| game.is_enabled(member));
        let (mut walk, mut useful) = (Vec::new(), 0);
        while walk.len() < useful + IDLE_STEPS {
            session.work(CANDIDATES as u64)?;
            let candidates = (0..CANDIDATES).filter_map(|_| game.random_enabled(random));
            let next = first.take().or_else(|| candidates.min_by_key(|&each| self.times_fired[each]));
            let Some(next) = next.filter(|&next| game.fire(next).is_ok()) else { break };
            walk.push(next);
            self.times_fired[next] += 1;
            if self.times_fired[next] == 1 {
                useful = walk.len();
            }
        }

        let before = self.untouched.len();
        self.untouched.retain(|group| group.1.iter().all(|&member| self.times_fired[member] == 0));
        if self.untouched.len() < before {
            self.runs.push(Trace {
                steps: [&run.steps[..], &Trace::from_iter(walk.drain(..useful)).steps].concat(),
            });
        }
        Ok(self.untouched.len() < before)
    }
}
