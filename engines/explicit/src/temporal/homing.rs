//! Closes cycles in a P/T net by chasing the tokens that a walk has displaced, while all others stand still.

use fastrand::Rng;
use petrace_model::{PlaceId, Tokens, TransitionId};
use petrace_toolbox::firing::{Effect, Game};

/// With more places astray than this, the walk makes its home where it is.
const MOST_ASTRAY: usize = 48;
/// How many of a place's consumers are considered in one step.
const MOST_CONSUMERS: usize = 16;

#[derive(Default)]
pub struct Homing {
    /// The places that differ from home, with what they held there.
    astray: Vec<(PlaceId, Tokens)>,
}

impl Homing {
    pub fn settle_here(&mut self) {
        self.astray.clear();
    }

    /// Takes note of a transition that is about to fire.
    pub fn depart(&mut self, game: &Game, transition: TransitionId) {
        for effect in game.net().effects[transition].iter().take(MOST_ASTRAY + 1) {
            if self.at_home(effect.place).is_none() {
                self.astray.push((effect.place, game.marking()[effect.place]));
            }
        }
    }

    /// Of the enabled transitions that draw on a surplus, one that leads nearest to home. Also the work done.
    pub fn way_home(&mut self, game: &Game, random: &mut Rng) -> (Option<TransitionId>, u64) {
        let marking = game.marking();
        self.astray.retain(|&(place, home)| marking[place] != home);
        if self.astray.len() > MOST_ASTRAY {
            self.settle_here();
        }
        let (mut best, mut work) = (None, self.astray.len() as u64 / 4);
        for &(place, _) in self.astray.iter().filter(|&&(place, home)| marking[place] > home) {
            let guards = &game.net().guards_on[place];
            let first = random.usize(..=guards.len().saturating_sub(MOST_CONSUMERS));
            for guard in
                guards[first..].iter().take(MOST_CONSUMERS).filter(|guard| game.is_enabled(guard.transition))
            {
                let candidate = (self.detour(game, guard.transition), random.u32(..), guard.transition);
                best = Some(best.map_or(candidate, |best| candidate.min(best)));
                work += 1;
            }
        }
        (best.map(|(.., transition)| transition), work)
    }

    fn at_home(&self, place: PlaceId) -> Option<Tokens> {
        self.astray.iter().find(|each| each.0 == place).map(|each| each.1)
    }

    /// How many tokens further from home the transition would lead.
    fn detour(&self, game: &Game, transition: TransitionId) -> i128 {
        let change = |effect: &Effect| {
            let now = game.marking()[effect.place];
            let (home, after) =
                (self.at_home(effect.place).unwrap_or(now), effect.after(now).unwrap_or(Tokens::MAX));
            i128::from(after.abs_diff(home)) - i128::from(now.abs_diff(home))
        };
        game.net().effects[transition].iter().map(change).sum()
    }
}
