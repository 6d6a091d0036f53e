//! How a walk chooses its steps when no plan steers it.
//!
//! Among many concurrent transitions a uniform walk hardly ever returns to a marking, and never strays far
//! from the average one. The other manners keep to a few transitions, so they close cycles and reach extremes.

use fastrand::Rng;
use petrace_contract::{Session, Stop};

use super::homing::Homing;
use crate::Semantics;

/// Beyond this, a habit is too long to close a cycle soon, and starts again.
const LONGEST_HABIT: usize = 256;

#[derive(Clone, Copy)]
pub enum Manner {
    Uniform,
    /// The enabled transition that comes first in a random order.
    Priority,
    /// The enabled label that was first taken longest ago. It never has to list those enabled.
    Habit,
    /// Back toward a recent marking. Uniform where the net is not P/T.
    Homing,
}

pub struct Chooser<Label> {
    priorities: u64,
    habit: Vec<Label>,
    homing: Homing,
    listed: Vec<Label>,
}

impl<Label: Clone> Chooser<Label> {
    pub fn new() -> Self {
        Self { priorities: 0, habit: Vec::new(), homing: Homing::default(), listed: Vec::new() }
    }

    /// Draws new priorities, and drops the habit and the home.
    pub fn change_ways(&mut self, random: &mut Rng) {
        self.priorities = random.u64(..);
        self.habit.clear();
        self.homing.settle_here();
    }

    /// An enabled label; none only at a deadlock. `is_retry` says that the last one was taken back.
    pub fn choose<S: Semantics<Label = Label>>(
        &mut self,
        manner: Manner,
        is_retry: bool,
        semantics: &mut S,
        random: &mut Rng,
        session: &mut Session,
    ) -> Result<Option<Label>, Stop> {
        match manner {
            Manner::Uniform => {}
            Manner::Priority => {
                if !is_retry {
                    self.listed.clear();
                    semantics.enabled(&mut self.listed)?;
                }
                session.work(self.listed.len() as u64 / 4)?;
                let priority = |&position: &usize| {
                    let transition = semantics.transition(&self.listed[position]);
                    Rng::with_seed(self.priorities ^ u64::from(transition.raw())).u64(..)
                };
                if let Some(position) = (0..self.listed.len()).max_by_key(priority) {
                    return Ok(Some(self.listed.swap_remove(position)));
                }
            }
            Manner::Homing => {
                if let Some(game) = semantics.game() {
                    let (homeward, work) = self.homing.way_home(game, random);
                    session.work(work)?;
                    let chosen = homeward
                        .filter(|_| !is_retry || random.bool())
                        .or_else(|| game.random_enabled(random));
                    let Some(transition) = chosen else { return Ok(None) };
                    self.homing.depart(game, transition);
                    return semantics.enabled_label(transition, random);
                }
            }
            Manner::Habit => {
                if is_retry && let Some(position) = self.first_enabled_habit(semantics)? {
                    self.habit.remove(position);
                }
                session.work(self.habit.len() as u64 / 16)?;
                if let Some(position) = self.first_enabled_habit(semantics)? {
                    return Ok(Some(self.habit[position].clone()));
                }
                if self.habit.len() >= LONGEST_HABIT {
                    self.habit.clear();
                }
                let label = semantics.random_enabled(random)?;
                self.habit.extend(label.clone());
                return Ok(label);
            }
        }
        semantics.random_enabled(random)
    }

    fn first_enabled_habit<S: Semantics<Label = Label>>(
        &self,
        semantics: &mut S,
    ) -> Result<Option<usize>, Stop> {
        for (position, label) in self.habit.iter().enumerate() {
            if semantics.is_enabled(label)? {
                return Ok(Some(position));
            }
        }
        Ok(None)
    }
}
