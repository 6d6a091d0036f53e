//! What a procedure may ask of a kind of net.

use std::fmt::Debug;
use std::hash::{BuildHasher, Hash};

use num_bigint::BigUint;
use petrace_contract::{Fact, Stop};
use petrace_model::{Condition, Firing, PlaceId, Question, Sum, Tokens, TransitionId};
use petrace_toolbox::firing::Game;
pub use petrace_toolbox::firing::{ConditionId, CounterId};
use rustc_hash::FxBuildHasher;

use crate::store::trimmed;
use crate::{Purpose, StubbornSet, Word};

/// What a semantics needs to take one move back: the counts that it changed, in its own terms.
pub type Undo = Vec<(u64, u64)>;

/// The contents of one component of a state, such as a place, as a number.
pub type Part = u32;

/// What came of firing backwards.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unfiring {
    /// The label's effect has been taken away. No other code would have led to this result.
    Done,
    /// The label leads here from no state that has ever been encoded. The code is now unspecified.
    Impossible,
    /// The semantics cannot tell, and has left the code as it was.
    Unknown,
}

/// A cursor on the states of a net. It stands at one state, the *current* one, and can therefore update what
/// it knows as it moves, instead of working it out afresh.
pub trait Semantics {
    /// One way to fire a transition. It means the same whenever a state is visited again.
    type Label: Clone + Debug + Eq + Hash;

    fn transition(&self, label: &Self::Label) -> TransitionId;

    /// The other transitions that fire together with the label's own. They count as enabled and as fired too.
    fn partners(&self, _label: &Self::Label) -> &[TransitionId] {
        &[]
    }

    fn firing(&self, label: &Self::Label) -> Firing;

    /// Moves to the initial state.
    fn restart(&mut self);

    /// Moves along an enabled label. After an error the current state is unspecified.
    fn fire(&mut self, label: &Self::Label) -> Result<(), Stop>;

    /// Appends every enabled label, in an order that depends on the current state alone.
    fn enabled(&mut self, labels: &mut Vec<Self::Label>) -> Result<(), Stop>;

    /// An enabled label, found without listing them all. `None` only at a deadlock.
    fn random_enabled(&mut self, random: &mut fastrand::Rng) -> Result<Option<Self::Label>, Stop>;

    fn is_enabled(&mut self, label: &Self::Label) -> Result<bool, Stop>;

    /// An enabled label of this transition, or with it as a partner, if there is one.
    fn enabled_label(
        &mut self,
        transition: TransitionId,
        random: &mut fastrand::Rng,
    ) -> Result<Option<Self::Label>, Stop>;

    /// Fires an enabled label in one move, at least once and at most `most` times. Returns how often.
    fn fire_repeatedly(&mut self, label: &Self::Label, _most: u64) -> Result<u64, Stop> {
        self.fire(label).map(|()| 1)
    }

    /// As [`Self::fire_repeatedly`], and overwrites `undo` with the way back.
    fn fire_tentatively(&mut self, label: &Self::Label, most: u64, undo: &mut Undo) -> Result<u64, Stop>;

    /// Takes back the tentative move that led to the current state.
    fn take_back(&mut self, undo: &Undo);

    /// The tokens in a place, of all colours.
    fn tokens(&self, place: PlaceId) -> Tokens;

    /// Compiles a condition. Whatever is watched may slow down every move, until [`Self::unwatch_all`].
    fn watch(&mut self, condition: &Condition) -> ConditionId;

    fn watch_sum(&mut self, sum: &Sum) -> CounterId;

    /// Forgets every condition and sum. Conditions are numbered from zero again.
    fn unwatch_all(&mut self);

    fn holds(&mut self, condition: ConditionId) -> Result<bool, Stop>;

    fn value(&mut self, sum: CounterId) -> i128;

    /// A guess at how far the current state is from satisfying the condition; zero if it does.
    fn distance(&mut self, condition: ConditionId) -> Result<u64, Stop> {
        Ok(u64::from(!self.holds(condition)?))
    }

    /// A watched condition that holds now, and has never been returned before.
    fn next_reached(&mut self) -> Result<Option<ConditionId>, Stop>;

    /// The most tokens of one colour in one place, over all the states that have been current.
    fn most_tokens_seen(&self) -> Tokens;

    /// Appends the current state's code. Two states have the same code only if they are equal, or symmetric
    /// after [`Self::exploit_symmetry`]. Codes may differ in length, and trailing zeros mean nothing.
    fn encode(&mut self, code: &mut Vec<Word>) -> Result<(), Stop>;

    /// Appends the code of the state that an enabled label leads to, without moving.
    fn encode_successor(&mut self, label: &Self::Label, code: &mut Vec<Word>) -> Result<(), Stop>;

    /// A hash of the current state. Unlike a code, it is cheap enough to take at every step of a long walk.
    fn fingerprint(&mut self, scratch: &mut Vec<Word>) -> Result<u64, Stop> {
        scratch.clear();
        self.encode(scratch).map(|()| FxBuildHasher.hash_one(trimmed(scratch)))
    }

    /// Moves to a state with this code, whose trailing zeros may have been dropped or added to.
    fn decode(&mut self, code: &[Word]);

    /// The memory of the semantics' own tables that grow with the states, which a store must leave.
    fn bytes(&self) -> usize {
        0
    }

    /// Appends a state's parts, for tree compression, without moving. They depend on the code alone, and
    /// trailing zeros mean nothing. It pays if each component keeps its position, with related ones side by side.
    fn split(&mut self, code: &[Word], parts: &mut Vec<Part>) {
        parts.extend(code.iter().flat_map(|&word| [word as Part, (word >> Part::BITS) as Part]));
    }

    /// Undoes [`Self::split`] into an empty `code`. The parts' trailing zeros may have been dropped or added to.
    fn join(&mut self, parts: &[Part], code: &mut Vec<Word>) {
        let word =
            |halves: &[Part]| halves.iter().rfold(0, |word, &half| word << Part::BITS | Word::from(half));
        code.extend(parts.chunks(2).map(word));
    }

    /// Turns a state's code into what [`Self::encode_successor`] gave there for the label, without moving.
    /// Returns false, and changes nothing, if only moving there would tell. Like [`Self::decode`], it takes
    /// codes with any number of trailing zeros.
    ///
    /// Without it a store moves there, and comes back by decoding: a semantics that does not then stand exactly
    /// where it stood must have [`Self::has_orbits`]. Either way, what has been fired once must not fail later.
    fn fire_code(&mut self, _code: &mut Vec<Word>, _label: &Self::Label) -> Result<bool, Stop> {
        Ok(false)
    }

    /// The inverse of [`Self::fire_code`], on any state's code and any label. The result need not be reachable,
    /// so the semantics learns nothing from it.
    fn unfire_code(&mut self, _code: &mut Vec<Word>, _label: &Self::Label) -> Unfiring {
        Unfiring::Unknown
    }

    /// Allows one code to stand for a whole orbit of states that the questions cannot tell apart. Called
    /// before anything is encoded; returns whether there is such a symmetry.
    fn exploit_symmetry(&mut self, _questions: &[Question]) -> bool {
        false
    }

    /// Whether [`Self::exploit_symmetry`] has found one.
    fn has_orbits(&self) -> bool {
        false
    }

    /// The work of one call of [`Self::enabled`], beyond that for each label.
    fn listing_work(&self) -> u64 {
        0
    }

    /// False if a state also stands for states in which other places are marked and other transitions
    /// enabled. Nothing can then be counted, or learnt about a single node.
    fn keeps_nodes_apart(&self) -> bool {
        true
    }

    /// How many states share the current state's code.
    fn orbit_size(&mut self) -> BigUint {
        BigUint::from(1_u8)
    }

    /// How many edges the labels stand for that [`Self::enabled`] has just `listed`. Under a symmetry it may list
    /// only one of several that lead into the same orbit.
    fn edge_count(&self, listed: usize) -> BigUint {
        listed.into()
    }

    /// The token game of a P/T net, for the techniques that read its structure. Its monitor knows the watched
    /// conditions and sums by the same ids.
    fn game(&self) -> Option<&Game<'_>> {
        None
    }

    /// Whether [`Self::stubborn_set`] may leave a label out. A P/T net's sets are built on its game instead.
    fn builds_stubborn_sets(&self) -> bool {
        false
    }

    /// Overwrites `set` with a stubborn set of the current state.
    fn stubborn_set(&mut self, _purpose: Purpose, set: &mut StubbornSet) -> Result<(), Stop> {
        let mut labels = Vec::new();
        self.enabled(&mut labels).map(|()| set.fill(labels.len()))
    }

    /// Overwrites counts of the token game, if there is one. The new marking need not be reachable.
    fn set_tokens(&mut self, _counts: impl Iterator<Item = (PlaceId, Tokens)>) {}

    /// What is true of the net, given that every reachable state has been current.
    fn facts_after_exhaustion(&self) -> Vec<Fact> {
        Vec::new()
    }
}
