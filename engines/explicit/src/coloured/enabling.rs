//! What is known of which transitions are enabled. A transition is examined only when someone asks, and only
//! if its places have changed.
//!
//! More tokens disable nothing, and fewer enable nothing. So an enabled transition keeps a binding, which is
//! tried first after a loss; and a disabled one notes the colours gained since, one of which any binding that
//! has become enabled must take.

use fastrand::Rng;
use index_vec::{IndexVec, index_vec};
use petrace_model::{Overflow, PlaceId, TransitionId};
use smallvec::SmallVec;

use super::bag::Marking;
use super::compile::{Binding, Colour, Program};

/// After more gains than this, a disabled transition is examined afresh.
const MOST_GAINS: usize = 4;

#[derive(Clone)]
enum Status {
    Enabled(Binding),
    WasEnabled(Binding),
    DisabledUnless(SmallVec<[(PlaceId, Colour); MOST_GAINS]>),
    Disabled,
    Unknown,
}

/// A set of transitions that can be drawn from.
struct Pool {
    members: Vec<TransitionId>,
    has: IndexVec<TransitionId, bool>,
}

pub struct Enabling<'a> {
    program: &'a Program<'a>,
    statuses: IndexVec<TransitionId, Status>,
    /// All that may be enabled.
    hopeful: Pool,
    /// All whose enabling may have changed since [`Self::next_unsettled`] gave them.
    unsettled: Pool,
    /// Decides only which binding is kept, and so never shows.
    random: Rng,
}

impl Pool {
    fn full(transitions: usize) -> Self {
        Self {
            members: (0..transitions).map(TransitionId::new).collect(),
            has: index_vec![true; transitions],
        }
    }

    #[inline]
    fn insert(&mut self, transition: TransitionId) {
        if !std::mem::replace(&mut self.has[transition], true) {
            self.members.push(transition);
        }
    }

    #[inline]
    fn remove_at(&mut self, position: usize) -> TransitionId {
        let transition = self.members.swap_remove(position);
        self.has[transition] = false;
        transition
    }
}

impl<'a> Enabling<'a> {
    pub fn new(program: &'a Program<'a>) -> Self {
        let transitions = program.rules.len();
        Self {
            program,
            statuses: index_vec![Status::Unknown; transitions],
            hopeful: Pool::full(transitions),
            unsettled: Pool::full(transitions),
            random: Rng::with_seed(0),
        }
    }

    #[inline]
    pub fn note_loss(&mut self, place: PlaceId) {
        for &transition in &self.program.takers[place] {
            if let Status::Enabled(binding) = self.statuses[transition] {
                self.statuses[transition] = Status::WasEnabled(binding);
                self.unsettled.insert(transition);
            }
        }
    }

    #[inline]
    pub fn note_gain(&mut self, place: PlaceId, colour: Colour) {
        for &transition in &self.program.takers[place] {
            let status = &mut self.statuses[transition];
            if let Status::Disabled = status {
                *status = Status::DisabledUnless(SmallVec::new());
                self.hopeful.insert(transition);
                self.unsettled.insert(transition);
            }
            if let Status::DisabledUnless(gains) = status {
                if gains.len() < MOST_GAINS && self.program.rules[transition].matched_places.contains(&place)
                {
                    gains.push((place, colour));
                } else {
                    *status = Status::Unknown;
                }
            }
        }
    }

    #[inline]
    pub fn next_unsettled(&mut self) -> Option<TransitionId> {
        self.unsettled.members.len().checked_sub(1).map(|last| self.unsettled.remove_at(last))
    }

    pub fn unsettle(&mut self, transition: TransitionId) {
        self.unsettled.insert(transition);
    }

    #[inline]
    pub fn is_enabled(&mut self, transition: TransitionId, marking: &Marking) -> Result<bool, Overflow> {
        let rule = &self.program.rules[transition];
        let found = match &self.statuses[transition] {
            Status::Enabled(_) => return Ok(true),
            Status::Disabled => return Ok(false),
            &Status::WasEnabled(binding) if rule.enables(binding, marking)? => Some(binding),
            Status::WasEnabled(_) | Status::Unknown => rule.draw(marking, &mut self.random)?,
            Status::DisabledUnless(_) if rule.shortfall(marking) > 0 => None,
            Status::DisabledUnless(gains) => {
                let mut draws = gains.iter().map(|&gain| rule.draw_taking(gain, marking, &mut self.random));
                draws.find_map(Result::transpose).transpose()?
            }
        };
        self.statuses[transition] = found.map_or(Status::Disabled, Status::Enabled);
        Ok(found.is_some())
    }

    /// False only if the transition is disabled. It spares a join that would fail, but runs none to be sure.
    #[inline]
    pub fn may_be_enabled(&mut self, transition: TransitionId, marking: &Marking) -> Result<bool, Overflow> {
        match self.statuses[transition] {
            Status::Disabled | Status::DisabledUnless(_) => self.is_enabled(transition, marking),
            _ => Ok(true),
        }
    }

    /// Takes in that a join has found no binding.
    #[inline]
    pub fn note_disabled(&mut self, transition: TransitionId) {
        self.statuses[transition] = Status::Disabled;
    }

    #[inline]
    pub fn draw_binding(
        &mut self,
        transition: TransitionId,
        marking: &Marking,
        random: &mut Rng,
    ) -> Result<Option<Binding>, Overflow> {
        if !self.may_be_enabled(transition, marking)? {
            return Ok(None);
        }
        let found = self.program.rules[transition].draw(marking, random)?;
        if found.is_none() {
            self.note_disabled(transition);
        }
        Ok(found)
    }

    /// Every enabled transition is equally likely, however many bindings it has.
    #[inline]
    pub fn draw(
        &mut self,
        marking: &Marking,
        random: &mut Rng,
    ) -> Result<Option<(TransitionId, Binding)>, Overflow> {
        while !self.hopeful.members.is_empty() {
            let position = random.usize(..self.hopeful.members.len());
            let transition = self.hopeful.members[position];
            if let Some(binding) = self.draw_binding(transition, marking, random)? {
                return Ok(Some((transition, binding)));
            }
            self.hopeful.remove_at(position);
        }
        Ok(None)
    }
}
