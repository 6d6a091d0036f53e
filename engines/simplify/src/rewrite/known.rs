//! What rewriting may assume of a net.

use petrace_contract::Knowledge;
use petrace_model::{Condition, PlaceId, Sum, TokenGame, Tokens, TransitionId, Window};

/// All of it holds in every reachable marking, but for the two look-ups of the initial one.
pub trait Known {
    /// The counts that the place may hold, over all its colours.
    fn range(&self, place: PlaceId) -> Window;
    fn is_dead(&self, transition: TransitionId) -> bool;
    /// The truth of [`Condition::Deadlock`], if it never changes.
    fn deadlock(&self) -> Option<bool>;
    fn holds_initially(&self, condition: &Condition) -> bool;
    fn initial_value(&self, sum: &Sum) -> i128;

    fn constant(&self, place: PlaceId) -> Option<Tokens> {
        let range = self.range(place);
        (range.least == range.most).then_some(range.least)
    }
}

/// A net of any kind, seen through its initial marking and the facts that the race has gathered.
pub struct Facts<'a, G: TokenGame> {
    game: &'a G,
    initial: G::Marking,
    knowledge: &'a Knowledge,
}

impl<'a, G: TokenGame> Facts<'a, G> {
    pub fn new(game: &'a G, knowledge: &'a Knowledge) -> Self {
        Self { game, initial: game.initial_marking(), knowledge }
    }
}

impl<G: TokenGame> Known for Facts<'_, G> {
    fn range(&self, place: PlaceId) -> Window {
        Window { least: 0, most: self.knowledge.bound(place).unwrap_or(Tokens::MAX) }
    }

    fn is_dead(&self, transition: TransitionId) -> bool {
        self.knowledge.is_dead(transition)
    }

    fn deadlock(&self) -> Option<bool> {
        self.knowledge.deadlock_free.then_some(false)
    }

    fn holds_initially(&self, condition: &Condition) -> bool {
        condition.holds(self.game, &self.initial)
    }

    fn initial_value(&self, sum: &Sum) -> i128 {
        self.game.value(&self.initial, sum)
    }
}
