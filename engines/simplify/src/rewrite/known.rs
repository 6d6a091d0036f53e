//! What rewriting may assume of a net.

use petrace_contract::{Knowledge, Stop};
use petrace_model::{Condition, PlaceId, Query, Question, Sum, TokenGame, Tokens, TransitionId, Window};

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
    /// Fails if the initial marking cannot be read: with data, a function may take too long to return.
    pub fn new(game: &'a G, knowledge: &'a Knowledge, questions: &[Question]) -> Result<Self, Stop> {
        let initial = game.initial_marking();
        let is_known = |condition: &Condition| game.can_evaluate(&initial, condition);
        let can_read = |Question { query, .. }: &Question| match query {
            Query::Bound(sum) => is_known(&Condition::AtMost(sum.clone(), 0)),
            other => other.conditions().into_iter().all(is_known),
        };
        if !is_known(&Condition::Deadlock) || !questions.iter().all(can_read) {
            return Err(Stop::declined("an evaluation takes too many steps"));
        }
        Ok(Self { game, initial, knowledge })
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
