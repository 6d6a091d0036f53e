//! Routes to transitions that few walks fire, from which later walks set out, as in Go-Explore (Ecoffet and
//! others). What lies behind several unlikely choices is so reached one choice at a time.

use std::rc::Rc;

use fastrand::Rng;
use index_vec::{IndexVec, index_vec};
use petrace_model::TransitionId;

use super::route::Move;
use crate::Semantics;

const LONGEST_KEPT: usize = 1 << 16;
/// When so many moves have been kept, all are forgotten.
const MOST_KEPT: usize = 1 << 21;

/// The first `length` moves of `route` end with the transition's firing.
struct Landmark<Label> {
    transition: TransitionId,
    route: Rc<[Move<Label>]>,
    length: usize,
}

#[derive(Clone, Copy, Default)]
struct Visits {
    walks: u32,
    last_walk: u64,
    /// Where its landmark is in the list.
    position: Option<u32>,
}

pub struct Landmarks<Label> {
    landmarks: Vec<Landmark<Label>>,
    visits: IndexVec<TransitionId, Visits>,
    walks: u64,
    kept: usize,
}

impl<Label: Clone> Landmarks<Label> {
    pub fn new(transitions: usize) -> Self {
        Self { landmarks: Vec::new(), visits: index_vec![Visits::default(); transitions], walks: 0, kept: 0 }
    }

    /// A route to the rarest of a few landmarks; empty if there is none.
    pub fn draw(&self, random: &mut Rng) -> &[Move<Label>] {
        let entrants = (0..4 << random.u32(..6)).filter_map(|_| random.choice(&self.landmarks));
        let rarest = entrants.min_by_key(|landmark| self.visits[landmark.transition].walks);
        rarest.map_or(&[], |landmark| &landmark.route[..landmark.length])
    }

    /// Counts a walk. A landmark moves to it if that halves its route, and now and then for variety.
    pub fn note(&mut self, semantics: &impl Semantics<Label = Label>, route: &[Move<Label>]) {
        if self.kept > MOST_KEPT {
            self.landmarks.clear();
            self.visits.iter_mut().for_each(|visits| visits.position = None);
            self.kept = 0;
        }
        self.walks += 1;
        let mut found = Vec::new();
        for (each, length) in route.iter().zip(1..=LONGEST_KEPT) {
            let transition = semantics.transition(&each.label);
            let visits = &mut self.visits[transition];
            if std::mem::replace(&mut visits.last_walk, self.walks) != self.walks {
                visits.walks = visits.walks.saturating_add(1);
                let known = visits.position.map_or(usize::MAX, |at| self.landmarks[at as usize].length);
                if length <= known / 2 || (visits.walks.is_power_of_two() && length / 2 <= known) {
                    found.push((transition, length));
                }
            }
        }
        let Some(&(_, longest)) = found.last() else { return };
        let shared: Rc<[Move<Label>]> = route[..longest].into();
        self.kept += longest;
        for (transition, length) in found {
            let landmark = Landmark { transition, route: shared.clone(), length };
            let at = *self.visits[transition].position.get_or_insert(self.landmarks.len() as u32);
            match self.landmarks.get_mut(at as usize) {
                Some(old) => *old = landmark,
                None => self.landmarks.push(landmark),
            }
        }
    }
}
