//! Which transitions move a place or a sum, and which way.

use std::rc::Rc;

use itertools::Itertools;
use petrace_model::{HashMap, PlaceId, Sum, TransitionId};
use petrace_toolbox::firing::{CompiledNet, CounterId, Effect, Guard, Rows};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Direction {
    Up,
    Down,
}

impl Direction {
    /// The way that a violated guard's place must go.
    #[inline]
    pub fn to_meet(guard: &Guard, tokens: u64) -> Self {
        if tokens < guard.window.least { Self::Up } else { Self::Down }
    }

    /// The ways in which a guard's place can go so as to violate it.
    #[inline]
    pub fn to_violate(guard: &Guard) -> impl Iterator<Item = Self> {
        (guard.window.least > 0)
            .then_some(Self::Down)
            .into_iter()
            .chain(guard.has_ceiling().then_some(Self::Up))
    }

    pub fn opposite(self) -> Self {
        if self == Self::Up { Self::Down } else { Self::Up }
    }
}

/// A transition that may move a sum, and by how much at a guess.
#[derive(Clone, Copy)]
pub struct Mover {
    pub transition: TransitionId,
    pub step: u128,
}

pub struct Influence {
    raisers: Rows<PlaceId, TransitionId>,
    lowerers: Rows<PlaceId, TransitionId>,
    movers: HashMap<(CounterId, Direction), Rc<[Mover]>>,
    edition: u64,
}

impl Influence {
    pub fn new(net: &CompiledNet) -> Self {
        Self {
            raisers: net.transitions_by_effect(Effect::may_raise),
            lowerers: net.transitions_by_effect(Effect::may_lower),
            movers: HashMap::default(),
            edition: 0,
        }
    }

    /// Forgets what it knows of sums, if their ids have changed.
    pub fn keep_up_with(&mut self, edition: u64) {
        if std::mem::replace(&mut self.edition, edition) != edition {
            self.movers.clear();
        }
    }

    #[inline]
    pub fn on_place(&self, place: PlaceId, direction: Direction) -> &[TransitionId] {
        if direction == Direction::Up { &self.raisers[place] } else { &self.lowerers[place] }
    }

    /// Every transition that may move the sum that way.
    pub fn on_sum(
        &mut self,
        net: &CompiledNet,
        id: CounterId,
        sum: &Sum,
        direction: Direction,
    ) -> Rc<[Mover]> {
        let movers = self.movers.entry((id, direction)).or_insert_with(|| {
            let mut steps = HashMap::<TransitionId, (i128, bool)>::default();
            for &(place, factor) in &sum.places {
                for &transition in self.raisers[place].iter().merge(&self.lowerers[place]).dedup() {
                    let (step, resets) = steps.entry(transition).or_default();
                    match net.effect(transition, place) {
                        Some(effect) if !effect.resets() => *step += effect.change() * i128::from(factor),
                        _ => *resets = true,
                    }
                }
            }
            let sign = if direction == Direction::Up { 1 } else { -1 };
            let moving = steps.into_iter().filter(|&(_, (step, resets))| resets || step.signum() == sign);
            let movers =
                moving.map(|(transition, (step, _))| Mover { transition, step: step.unsigned_abs().max(1) });
            movers.sorted_by_key(|mover| mover.transition).collect()
        });
        movers.clone()
    }
}
