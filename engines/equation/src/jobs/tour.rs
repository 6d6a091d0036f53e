//! Global properties that turn on whether some group is never touched.
//!
//! A group of transitions is touched when a member fires, and a group of places when its total changes.
//! Either way it has *triggers*, and stays untouched if none of them is ever enabled. Walks touch most groups
//! cheaply, and the equation decides the rest one by one. Each run that it finds starts another walk.
//!
//! For liveness, a walk also refutes if it ends where an empty siphon starves a group for good.

use std::collections::BTreeMap;

use index_vec::{IndexVec, index_vec};
use petrace_contract::{Evidence, Hint, Proof, Session, Stop, Technique};
use petrace_model::{
    Claim, Condition, PlaceId, PtNet, QuestionId, Sum, TokenGame, Trace, TransitionId, Witness,
};
use petrace_toolbox::firing::{Game, Rows};

use super::{Agenda, Job, Progress};
use crate::prover::{Prover, Reach, Run};

/// How many enabled transitions a walk compares at each step, to fire the one that has fired least.
const CANDIDATES: usize = 8;
/// A walk ends after this many steps that touch nothing new.
const IDLE_STEPS: usize = 256;
/// Liveness is given up after this many walks that no group needed.
const MOST_SPARE_WALKS: u32 = 1000;
/// The firings in one run of a tour, which the referee may have to follow one by one.
const LONGEST_RUN: u64 = 1 << 24;

enum Property {
    QuasiLive,
    /// With each group's total.
    StableMarking(Vec<Sum>),
    Live,
}

pub struct Tour {
    question: QuestionId,
    property: Property,
    triggers: Vec<Vec<TransitionId>>,
    triggered: Rows<TransitionId, usize>,
    is_touched: Vec<bool>,
    untouched: usize,
    times_fired: IndexVec<TransitionId, u64>,
    /// Together they touch all that is touched.
    runs: Vec<Trace>,
    agenda: Agenda,
    /// The work that walks from the initial marking may still take before the equation gets a turn.
    walking_credit: i64,
    spare_walks: u32,
}

impl Tour {
    pub fn for_quasi_liveness(question: QuestionId, groups: &[Vec<TransitionId>], net: &PtNet) -> Self {
        Self::new(question, Property::QuasiLive, groups.to_vec(), net)
    }

    pub fn for_liveness(question: QuestionId, groups: &[Vec<TransitionId>], net: &PtNet) -> Self {
        Self::new(question, Property::Live, groups.to_vec(), net)
    }

    pub fn for_stable_marking(question: QuestionId, groups: &[Vec<PlaceId>], net: &PtNet) -> Self {
        let totals: Vec<_> = groups.iter().map(|group| Sum::of(group.iter().copied())).collect();
        let by_place = net.connections_by_place();
        let changers = |total: &Sum| {
            let mut effects = BTreeMap::<TransitionId, (i128, bool)>::new();
            for &(transition, connection) in total.places.iter().flat_map(|term| &by_place[term.0]) {
                let (effect, resets) = effects.entry(transition).or_default();
                (*effect, *resets) = (*effect + connection.effect(), *resets || connection.reset);
            }
            effects.into_iter().filter(|each| each.1 != (0, false)).map(|each| each.0).collect()
        };
        let triggers = totals.iter().map(changers).collect();
        Self::new(question, Property::StableMarking(totals), triggers, net)
    }

    fn new(question: QuestionId, property: Property, triggers: Vec<Vec<TransitionId>>, net: &PtNet) -> Self {
        let pairs =
            triggers.iter().enumerate().flat_map(|(group, all)| all.iter().map(move |&each| (each, group)));
        Self {
            question,
            property,
            triggered: Rows::new(net.transitions.len(), pairs),
            is_touched: vec![false; triggers.len()],
            untouched: triggers.len(),
            times_fired: index_vec![0; net.transitions.len()],
            runs: Vec::new(),
            agenda: Agenda::of(triggers.len()),
            walking_credit: 1,
            spare_walks: 0,
            triggers,
        }
    }

    /// Continues a run, by `first` if given, while that touches new groups.
    fn walk(
        &mut self,
        run: Run,
        mut first: Option<TransitionId>,
        prover: &mut Prover,
        session: &mut Session,
    ) -> Result<(), Stop> {
        session.work(1 + prover.size / 8)?;
        let (net, mut game) = (prover.equation.net, Game::new(prover.compiled));
        game.jump_to(&run.marking);
        let (mut steps, mut useful) = (Vec::new(), 0);
        let idle_steps = IDLE_STEPS << prover.random.usize(..5);
        while steps.len() < useful + idle_steps {
            session.work(4)?;
            let candidates = (0..CANDIDATES).filter_map(|_| game.random_enabled(&mut prover.random));
            let next = first.take().or_else(|| candidates.min_by_key(|&each| self.times_fired[each]));
            let Some(next) = next.filter(|&next| game.fire(next).is_ok()) else { break };
            steps.push(next);
            self.times_fired[next] += 1;
            for &group in &self.triggered[next] {
                let has_changed = || match &self.property {
                    Property::StableMarking(totals) => {
                        net.value(game.marking(), &totals[group])
                            != net.value(&game.net().initial, &totals[group])
                    }
                    Property::QuasiLive | Property::Live => true,
                };
                if !self.is_touched[group] && has_changed() {
                    self.is_touched[group] = true;
                    self.untouched -= 1;
                    useful = steps.len();
                }
            }
        }
        let mut trace = run.trace;
        if matches!(self.property, Property::Live) {
            let mut marking = run.marking;
            steps
                .iter()
                .try_for_each(|&step| net.fire_transition(&mut marking, step))
                .map_err(|_| Stop::Overflow)?;
            let starved = prover.siphons().starved(&marking);
            if self.triggers.iter().any(|group| group.iter().all(|&member| starved[member])) {
                trace.steps.extend(Trace::from_iter(steps).steps);
                session.note_technique(Technique::Topological);
                let evidence = Evidence::Proof(Proof::Theorem, Some(Witness::Path(trace)));
                session.answer(self.question, Claim::truth(false), evidence);
            }
        } else if useful > 0 {
            trace.steps.extend(Trace::from_iter(steps.drain(..useful)).steps);
            self.runs.push(trace);
        }
        Ok(())
    }

    fn walk_from_the_start(&mut self, prover: &mut Prover, session: &mut Session) -> Result<(), Stop> {
        let (work, untouched) = (session.work_done(), self.untouched);
        self.walk(Run::empty(prover.compiled), None, prover, session)?;
        if self.untouched == untouched {
            self.walking_credit -= (session.work_done() - work) as i64;
        }
        Ok(())
    }

    /// Moves the groups that other engines have failed to touch to the front.
    fn follow_hints(&mut self, session: &mut Session) {
        for hint in session.take_hints() {
            if let Hint::UntouchedGroups(question, mut suspects) = hint
                && question == self.question
            {
                suspects.sort_unstable();
                self.agenda.bring_forward(|group| suspects.binary_search(&group).is_ok());
            }
        }
    }
}

impl Job for Tour {
    fn step(&mut self, prover: &mut Prover, session: &mut Session) -> Result<Progress, Stop> {
        // The verdict if some group is never touched.
        let verdict = matches!(self.property, Property::StableMarking(_));
        if self.untouched == 0 && !matches!(self.property, Property::Live) {
            session.note_technique(Technique::RandomWalk);
            session.answer(
                self.question,
                Claim::truth(!verdict),
                Witness::Tour(std::mem::take(&mut self.runs)),
            );
            return Ok(Progress::Finished);
        }
        if self.walking_credit > 0 {
            self.walk_from_the_start(prover, session)?;
            return Ok(Progress::Continuing);
        }
        self.follow_hints(session);
        let Some((group, patience)) = self.agenda.next(|group| !self.is_touched[group]) else {
            self.walk_from_the_start(prover, session)?;
            self.spare_walks += 1;
            return Ok(if self.spare_walks < MOST_SPARE_WALKS {
                Progress::Continuing
            } else {
                Progress::Finished
            });
        };
        let (net, work) = (prover.equation.net, session.work_done());
        let goal = Condition::fireable(self.triggers[group].iter().copied());
        match prover.decide(&goal, patience.budget(prover), session)? {
            Reach::Never => {
                self.triggers[group].iter().for_each(|&trigger| prover.equation.learn_dead(trigger));
                session.answer(self.question, Claim::truth(verdict), Proof::LinearAlgebra);
            }
            Reach::By(run) if run.trace.firing_count() <= LONGEST_RUN || !verdict => {
                let trigger =
                    self.triggers[group].iter().copied().find(|&each| net.is_enabled(&run.marking, each));
                self.walk(run, trigger, prover, session)?;
            }
            Reach::By(_) => {}
            reach => self.agenda.retry(group, patience, &reach),
        }
        self.walking_credit += ((session.work_done() - work) / 4) as i64;
        Ok(Progress::Continuing)
    }
}
