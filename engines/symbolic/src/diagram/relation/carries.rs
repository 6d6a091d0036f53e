//! Transitions on places that are split into binary digits.
//!
//! The lowest digit is met first. An effect decides that digit, and leaves another effect, its carry, for the
//! number that the higher digits form. So a relation is still an automaton of words: each move writes its
//! carry into the words that remain.

use petrace_model::{Connection, Tokens, Window};
use smallvec::SmallVec;

use super::{Action, Effect, Relation, Relations, Shape};
use crate::diagram::domain::Variables;

pub(super) type Effects = SmallVec<[Effect; 4]>;

impl Effect {
    /// The new digit and the carry, unless the window excludes every count that ends in `digit`.
    pub(super) fn on_digit(self, digit: Tokens) -> Option<(Tokens, Self)> {
        let Self { window, change } = self;
        let least = window.least.saturating_sub(digit).div_ceil(2);
        let most = if window.most == Tokens::MAX { window.most } else { window.most.checked_sub(digit)? / 2 };
        let sum = if change.reset { change.put.into() } else { i128::from(digit) + change.effect() };
        let (carry, borrow) = ((sum >> 1).max(0) as Tokens, (-(sum >> 1)).max(0) as Tokens);
        let change = Connection { take: borrow, put: carry, ..change };
        (least <= most).then_some(((sum & 1) as Tokens, Self { window: Window { least, most }, change }))
    }

    /// The carry, if the lowest digit neither matters nor changes.
    fn past_digit(self) -> Option<Self> {
        match (self.on_digit(0)?, self.on_digit(1)?) {
            ((0, carry), (1, same)) if carry == same => Some(carry),
            _ => None,
        }
    }

    fn is_idle(&self) -> bool {
        !self.change.changes() && self.window == Self::NONE.window
    }
}

impl Relations {
    /// The letter for these effects on the places of one level. It goes to the first digit that they concern.
    pub(super) fn letter(
        &mut self,
        variables: &Variables,
        level: usize,
        effects: &[Effect],
    ) -> (usize, Action) {
        if let Some(higher) = variables.domains[level].higher
            && let Some(carries) =
                effects.iter().map(|effect| effect.past_digit()).collect::<Option<Effects>>()
        {
            return self.letter(variables, higher, &carries);
        }
        let known = self.action_ids.get(effects).copied();
        let action = known.unwrap_or_else(|| {
            self.bytes += 3 * size_of_val(effects);
            *self.action_ids.entry(effects.into()).or_insert(self.actions.push(effects.into()))
        });
        (level, action)
    }

    /// What remains to be done: `then`, and the carries into the digits at `level`.
    pub(super) fn with_carries(
        &mut self,
        variables: &Variables,
        then: Relation,
        level: usize,
        mut carries: Effects,
    ) -> Relation {
        carries.retain(|carry| !carry.is_idle());
        if carries.is_empty() {
            return then;
        }
        let (level, action) = self.letter(variables, level, &carries);
        self.with_letter(then, level, action)
    }

    /// Adds a letter to each word. None has one at this level yet: it had only one for these places.
    fn with_letter(&mut self, relation: Relation, level: usize, action: Action) -> Relation {
        if relation == Relation::NOTHING {
            return relation;
        }
        if self.level(relation) < level {
            let branches = Box::new([(action, relation)]);
            return self.intern(Shape { level, branches, rest: Relation::NOTHING, finished: 0 });
        }
        if let Some(&known) = self.lengthened.get(&(relation, level, action)) {
            return known;
        }
        let mut shape = Shape { finished: 0, ..self.shapes[relation].clone() };
        for then in shape.branches.iter_mut().map(|branch| &mut branch.1).chain([&mut shape.rest]) {
            *then = self.with_letter(*then, level, action);
        }
        let result = self.intern(shape);
        self.lengthened.insert((relation, level, action), result);
        result
    }
}
