//! Ways to choose the next move that need no knowledge of the net's structure.

use std::hash::BuildHasher;

use fastrand::Rng;
use index_vec::IndexSlice;
use petrace_contract::Stop;
use petrace_model::TransitionId;
use rustc_hash::FxBuildHasher;

use super::route::Move;
use crate::Semantics;

pub type Choice<S> = Result<Option<Move<<S as Semantics>::Label>>, Stop>;

/// Steers one walk.
pub trait Pilot {
    /// A move whose label is enabled, or `None` to end the walk.
    fn choose<S: Semantics>(&mut self, semantics: &mut S, random: &mut Rng) -> Choice<S>;

    /// Hears how often a transition fired, and by how much that brought the walk nearer its target.
    #[inline]
    fn moved(&mut self, _transition: TransitionId, _times: u64, _gain: i128) {}

    /// The work done since the last call, besides firing.
    #[inline]
    fn take_work(&mut self) -> u64 {
        0
    }
}

/// Every enabled label is as likely as any other.
pub struct Uniform;

impl Pilot for Uniform {
    #[inline]
    fn choose<S: Semantics>(&mut self, semantics: &mut S, random: &mut Rng) -> Choice<S> {
        Ok(semantics.random_enabled(random)?.map(Move::once))
    }
}

/// Mostly fires what has just become enabled, and so drives one process far while the others stand still.
pub struct Newest {
    /// One move in this many is drawn uniformly.
    pub lapse: u32,
}

impl Pilot for Newest {
    #[inline]
    fn choose<S: Semantics>(&mut self, semantics: &mut S, random: &mut Rng) -> Choice<S> {
        let enabled = semantics.game().map_or(&[][..], |game| game.enabled());
        let newest = &enabled[enabled.len().saturating_sub(random.usize(1..=3))..];
        match random.choice(newest) {
            Some(&transition) if random.u32(..self.lapse) > 0 => {
                Ok(semantics.enabled_label(transition, random)?.map(Move::once))
            }
            _ => Uniform.choose(semantics, random),
        }
    }
}

/// How a tournament ranks transitions.
pub trait Ranking {
    fn rank(&self, transition: TransitionId) -> i64;

    #[inline]
    fn moved(&mut self, _transition: TransitionId, _gain: i128) {}
}

/// Fires the best of a few enabled labels drawn at random.
pub struct Tournament<R> {
    pub entrants: u32,
    pub ranking: R,
}

impl<R: Ranking> Pilot for Tournament<R> {
    #[inline]
    fn choose<S: Semantics>(&mut self, semantics: &mut S, random: &mut Rng) -> Choice<S> {
        let Some(mut best) = semantics.random_enabled(random)? else { return Ok(None) };
        let mut best_rank = self.ranking.rank(semantics.transition(&best));
        for _ in 1..self.entrants {
            let Some(label) = semantics.random_enabled(random)? else { break };
            let rank = self.ranking.rank(semantics.transition(&label));
            if rank > best_rank {
                (best, best_rank) = (label, rank);
            }
        }
        Ok(Some(Move::once(best)))
    }

    #[inline]
    fn moved(&mut self, transition: TransitionId, _: u64, gain: i128) {
        self.ranking.moved(transition, gain);
    }

    #[inline]
    fn take_work(&mut self) -> u64 {
        u64::from(self.entrants / 8)
    }
}

/// A random order, fixed for one walk as in swarm testing: starving some transitions leads to the extremes
/// that a uniform walk never sees.
pub struct Shuffled(pub u64);

impl Ranking for Shuffled {
    #[inline]
    fn rank(&self, transition: TransitionId) -> i64 {
        let mixed = FxBuildHasher.hash_one((self.0, transition));
        (FxBuildHasher.hash_one(mixed) >> 56) as i64
    }
}

/// The transitions that have fired least come first.
pub struct Rarest<'a>(pub &'a mut IndexSlice<TransitionId, [u32]>);

impl Ranking for Rarest<'_> {
    #[inline]
    fn rank(&self, transition: TransitionId) -> i64 {
        -i64::from(self.0[transition])
    }

    #[inline]
    fn moved(&mut self, transition: TransitionId, _: i128) {
        self.0[transition] = self.0[transition].saturating_add(1);
    }
}

/// The transitions that have lately brought a target nearer come first, like the potencies of Henriksen and
/// others. Ties are broken at random, or by a random order.
pub struct Learned<'a> {
    pub weights: &'a mut IndexSlice<TransitionId, [i8]>,
    pub ties: Option<Shuffled>,
}

impl Ranking for Learned<'_> {
    #[inline]
    fn rank(&self, transition: TransitionId) -> i64 {
        256 * i64::from(self.weights[transition].signum())
            + self.ties.as_ref().map_or(0, |ties| ties.rank(transition))
    }

    #[inline]
    fn moved(&mut self, transition: TransitionId, gain: i128) {
        let weight = &mut self.weights[transition];
        *weight = if gain == 0 {
            *weight - weight.signum()
        } else {
            weight.saturating_add(16 * gain.signum() as i8)
        };
    }
}
