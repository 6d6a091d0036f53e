//! A P/T net as flat tables of guards and effects.

use index_vec::IndexVec;
use petrace_model::{Marking, Overflow, PlaceId, PtNet, TokenGame, Tokens, TransitionId, Window};

use super::Rows;

/// The transition can fire only while the place's count lies in the window.
#[derive(Clone, Copy, Debug)]
pub struct Guard {
    pub transition: TransitionId,
    pub place: PlaceId,
    pub window: Window,
}

impl Guard {
    #[inline]
    pub fn is_met(&self, marking: &Marking) -> bool {
        self.window.contains(marking[self.place])
    }

    /// How many tokens must come or go before the guard is met.
    #[inline]
    pub fn distance(&self, marking: &Marking) -> Tokens {
        let tokens = marking[self.place];
        self.window.least.saturating_sub(tokens).max(tokens.saturating_sub(self.window.most))
    }

    /// Whether more tokens can violate it.
    #[inline]
    pub fn has_ceiling(&self) -> bool {
        self.window.most < Tokens::MAX
    }
}

/// What a transition does to a place whose count it may change.
#[derive(Clone, Copy, Debug)]
pub struct Effect {
    pub place: PlaceId,
    /// `Tokens::MAX` for a reset arc.
    pub take: Tokens,
    pub put: Tokens,
}

impl Effect {
    /// The count after a firing that is enabled at `tokens`.
    #[inline]
    pub fn after(&self, tokens: Tokens) -> Result<Tokens, Overflow> {
        tokens.saturating_sub(self.take).checked_add(self.put).ok_or(Overflow)
    }

    #[inline]
    pub fn resets(&self) -> bool {
        self.take == Tokens::MAX
    }

    #[inline]
    pub fn may_raise(&self) -> bool {
        self.put > self.take || (self.resets() && self.put > 0)
    }

    #[inline]
    pub fn may_lower(&self) -> bool {
        self.put < self.take || self.resets()
    }

    /// The change in the count, unless the effect resets.
    #[inline]
    pub fn change(&self) -> i128 {
        i128::from(self.put) - i128::from(self.take)
    }
}

#[derive(Clone, Debug)]
pub struct CompiledNet {
    pub initial: Marking,
    /// Each transition's guards, those on the least shared places first.
    pub guards: Rows<TransitionId, Guard>,
    /// The same guards, by place.
    pub guards_on: Rows<PlaceId, Guard>,
    /// Each transition's effects, sorted by place.
    pub effects: Rows<TransitionId, Effect>,
    /// The counts between which a place can move without meeting or violating any guard.
    pub(super) calm: IndexVec<PlaceId, Window>,
    transition_count: usize,
}

impl CompiledNet {
    pub fn new(net: &PtNet) -> Self {
        let (place_count, transition_count) = (net.places.len(), net.transitions.len());
        let mut guards: Vec<Guard> = net
            .connections()
            .map(|(transition, each)| Guard { transition, place: each.place, window: net.window(each) })
            .filter(|guard| guard.window.least > 0 || guard.has_ceiling())
            .collect();
        let guards_on = Rows::new(place_count, guards.iter().map(|&guard| (guard.place, guard)));
        for of_one in guards.chunk_by_mut(|one, other| one.transition == other.transition) {
            of_one.sort_by_key(|guard| guards_on[guard.place].len());
        }
        let mut calm = index_vec::index_vec![Window { least: 0, most: Tokens::MAX }; place_count];
        for guard in &guards {
            let calm = &mut calm[guard.place];
            *calm =
                Window { least: calm.least.max(guard.window.least), most: calm.most.min(guard.window.most) };
        }
        let effects = net.connections().filter(|(_, each)| each.changes()).map(|(transition, each)| {
            let take = if each.reset { Tokens::MAX } else { each.take };
            (transition, Effect { place: each.place, take, put: each.put })
        });
        Self {
            initial: net.initial_marking(),
            guards: Rows::new(transition_count, guards.into_iter().map(|guard| (guard.transition, guard))),
            guards_on,
            effects: Rows::new(transition_count, effects),
            calm,
            transition_count,
        }
    }

    pub fn place_count(&self) -> usize {
        self.initial.len()
    }

    pub fn transition_count(&self) -> usize {
        self.transition_count
    }

    pub fn transitions(&self) -> impl Iterator<Item = TransitionId> + use<> {
        (0..self.transition_count).map(TransitionId::new)
    }

    /// For each place, the transitions that have an effect on it which passes `test`.
    pub fn transitions_by_effect(&self, test: impl Fn(&Effect) -> bool) -> Rows<PlaceId, TransitionId> {
        let entries = self.transitions().flat_map(|transition| {
            let passing = self.effects[transition].iter().filter(|effect| test(effect));
            passing.map(move |effect| (effect.place, transition))
        });
        Rows::new(self.place_count(), entries)
    }

    /// Whether more tokens in the place can disable a transition.
    #[inline]
    pub fn has_ceiling(&self, place: PlaceId) -> bool {
        self.calm[place].most < Tokens::MAX
    }

    #[inline]
    pub fn effect(&self, transition: TransitionId, place: PlaceId) -> Option<&Effect> {
        let effects = &self.effects[transition];
        effects.get(effects.binary_search_by_key(&place, |effect| effect.place).ok()?)
    }
}
