//! Steers a search toward a condition by relaxed plans, one step at a time. It only ever gives advice.

use std::collections::VecDeque;

use fastrand::Rng;
use petrace_contract::{Session, Stop};
use petrace_model::TransitionId;

use crate::agenda::Aim;
use crate::pt::{Relaxation, Wish};
use crate::{ConditionId, Semantics};

/// What is left of the plan for one aim.
pub struct Course {
    aim: ConditionId,
    wishes: VecDeque<Wish>,
    /// The steps to let pass before planning again, and how many to let pass after the next failure.
    rest: u32,
    next_rest: u32,
}

impl Course {
    pub fn new(aim: ConditionId, rest: u32) -> Self {
        Self { aim, wishes: VecDeque::new(), rest, next_rest: 1 }
    }

    /// How often the plan still wishes to fire the transition, which it then no longer does.
    pub fn take_wish(&mut self, transition: TransitionId) -> u64 {
        let position = self.wishes.iter().position(|wish| wish.transition == transition);
        position.and_then(|position| self.wishes.remove(position)).map_or(0, |wish| wish.times)
    }
}

pub struct Compass {
    relaxation: Option<Relaxation>,
    /// Changes whenever the ids of watched conditions may have.
    edition: u64,
    has_prices: bool,
    /// Whether to fire a transition as often as the plan wishes, rather than once a pass.
    in_bulk: bool,
    plan: Vec<Wish>,
    random: Rng,
}

impl Compass {
    pub fn new(random: Rng) -> Self {
        Self { relaxation: None, edition: 0, has_prices: false, in_bulk: false, plan: Vec::new(), random }
    }

    /// Must be called after the semantics has unwatched its conditions.
    pub fn forget_conditions(&mut self) {
        self.edition += 1;
        self.vary();
    }

    pub fn edition(&self) -> u64 {
        self.edition
    }

    /// Makes the following plans try other ways.
    pub fn vary(&mut self) {
        self.has_prices = false;
        self.in_bulk = self.random.bool();
    }

    /// An enabled label that may bring the aim nearer.
    pub fn steer<S: Semantics>(
        &mut self,
        course: &mut Course,
        semantics: &mut S,
        session: &mut Session,
    ) -> Result<Option<S::Label>, Stop> {
        if course.rest > 0 || semantics.holds(course.aim)? {
            course.rest = course.rest.saturating_sub(1);
            return Ok(None);
        }
        if let Some(label) = self.grant(&mut course.wishes, semantics, session)? {
            return Ok(Some(label));
        }
        let Some(game) = semantics.game() else { return Ok(None) };
        let relaxation = self.relaxation.get_or_insert_with(|| Relaxation::new(game));
        if !std::mem::replace(&mut self.has_prices, true) {
            relaxation.vary(game, Aim::Reach(course.aim), self.edition, &mut self.random);
        }
        relaxation.plan(game, Aim::Reach(course.aim), &mut self.plan);
        session.work(relaxation.take_work())?;
        course.wishes = self.plan.drain(..).filter(|wish| wish.times > 0).collect();
        let label = self.grant(&mut course.wishes, semantics, session)?;
        if label.is_none() {
            course.rest = course.next_rest;
            course.next_rest = course.next_rest.saturating_mul(4);
        }
        Ok(label)
    }

    /// The next wish that is enabled, going round the plan once at most.
    fn grant<S: Semantics>(
        &mut self,
        wishes: &mut VecDeque<Wish>,
        semantics: &mut S,
        session: &mut Session,
    ) -> Result<Option<S::Label>, Stop> {
        for passed in 0..wishes.len() {
            let Some(label) = semantics.enabled_label(wishes[0].transition, &mut self.random)? else {
                wishes.rotate_left(1);
                continue;
            };
            wishes[0].times -= 1;
            if wishes[0].times == 0 {
                wishes.pop_front();
            } else if !self.in_bulk {
                wishes.rotate_left(1);
            }
            return session.work(passed as u64 / 8).map(|()| Some(label));
        }
        Ok(None)
    }
}
