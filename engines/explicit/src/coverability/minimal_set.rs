//! The minimal coverability set, depth first, as by Valmari and Hansen.
//!
//! A marking that the set covers is dropped. One that covers members replaces them, and they are expanded no
//! further; what was found from them stays, since pruning whole subtrees is known to lose markings. In the end
//! the set covers the initial marking and the successors of its members, and so every reachable marking.

use fixedbitset::FixedBitSet;
use petrace_contract::{Fact, Session, Stop};
use petrace_model::{Marking, Net, PlaceId, Tokens, TransitionId};
use petrace_toolbox::firing::CompiledNet;

use super::antichain::{Antichain, MemberId, Sparse};
use super::branch::Branch;
use super::observer::Observer;
use super::{FLOODED, OMEGA};
use crate::Semantics;

/// A marking on the branch, and its labels still to try.
struct Frame<Label> {
    member: MemberId,
    untried: Vec<Label>,
}

pub struct MinimalSet<Label> {
    set: Antichain,
    branch: Branch<Label>,
    frames: Vec<Frame<Label>>,
    untried_count: usize,
    /// Where the semantics stands.
    current: Sparse,
    fired: FixedBitSet,
}

impl<Label: Clone> MinimalSet<Label> {
    pub fn new(net: &Net) -> Self {
        Self {
            set: Antichain::new(net.place_count()),
            branch: Branch::new(net),
            frames: Vec::new(),
            untried_count: 0,
            current: Sparse::default(),
            fired: FixedBitSet::with_capacity(net.transition_count()),
        }
    }

    /// Goes on until the deadline. Returns whether the set is complete.
    pub fn advance<S: Semantics<Label = Label>>(
        &mut self,
        semantics: &mut S,
        observer: &mut Observer,
        session: &mut Session,
        deadline: u64,
    ) -> Result<bool, Stop> {
        semantics.restart();
        let Some(game) = semantics.game() else { return Ok(false) };
        self.current = game
            .marking()
            .iter_enumerated()
            .map(|(place, &tokens)| (place, tokens))
            .filter(|held| held.1 > 0)
            .collect();
        if self.set.members().next().is_none() {
            self.enter(self.current.clone(), semantics, observer, session)?;
        }
        while let Some(frame) = self.frames.last_mut() {
            if session.work_done() > deadline {
                return Ok(false);
            }
            let (Some(parent), Some(label)) = (self.set.get(frame.member), frame.untried.last().cloned())
            else {
                self.untried_count -= frame.untried.len();
                self.frames.pop();
                continue;
            };
            frame.untried.pop();
            self.untried_count -= 1;
            let Some(game) = semantics.game() else { break };
            let mut next = successor(game.net(), parent, semantics.transition(&label))?;
            if !self.set.covers(&next) {
                self.branch.truncate(self.frames.len() - 1);
                let known = self.branch.loops.len();
                self.set.work +=
                    self.branch.push(semantics, &observer.task.net, label)? + self.branch.accelerate();
                for place in self.branch.filled_since(known) {
                    next.iter_mut().filter(|held| held.0 == place).for_each(|held| held.1 = OMEGA);
                }
                self.enter(next, semantics, observer, session)?;
            }
            session.work(2 + std::mem::take(&mut self.set.work))?;
        }
        Ok(true)
    }

    fn enter<S: Semantics<Label = Label>>(
        &mut self,
        marking: Sparse,
        semantics: &mut S,
        observer: &mut Observer,
        session: &mut Session,
    ) -> Result<(), Stop> {
        let left =
            self.current.iter().filter(|old| marking.binary_search_by_key(&old.0, |new| new.0).is_err());
        semantics.set_tokens(left.map(|old| (old.0, 0)).chain(marking.iter().copied()));
        self.current = marking.clone();
        observer.look(semantics, &self.branch, session)?;

        let mut untried = Vec::new();
        semantics.enabled(&mut untried)?;
        untried.iter().for_each(|label| self.fired.insert(semantics.transition(label).index()));
        // What adds most tokens is likeliest to cover the rest, so it is tried first.
        if let Some(game) = semantics.game() {
            let gain = |label: &Label| -> i128 {
                let effects = game.net().effects[semantics.transition(label)].iter();
                effects
                    .filter(|effect| game.marking()[effect.place] < FLOODED)
                    .map(|effect| effect.change())
                    .sum()
            };
            untried.sort_by_cached_key(gain);
        }
        self.untried_count += untried.len();
        self.frames.push(Frame { member: self.set.insert(marking), untried });
        let bytes = self.set.bytes + self.branch.bytes() + self.untried_count * 2 * size_of::<Label>();
        if bytes > session.settings.memory / 2 { Err(Stop::OutOfMemory) } else { Ok(()) }
    }

    /// What a complete set shows.
    pub fn facts(&self, places: usize) -> Vec<Fact> {
        let mut peaks: Marking = index_vec::index_vec![0; places];
        self.set.members().flatten().for_each(|&(place, tokens)| peaks[place] = peaks[place].max(tokens));
        let bounds =
            peaks.iter_enumerated().map(|(place, &peak)| (place, peak)).filter(|bound| bound.1 < FLOODED);
        vec![
            Fact::PlaceBounds(bounds.collect()),
            Fact::Safe(peaks.iter().all(|&peak| peak <= 1)),
            Fact::DeadTransitions(self.fired.zeroes().map(TransitionId::new).collect()),
        ]
    }
}

fn successor(
    net: &CompiledNet,
    marking: &[(PlaceId, Tokens)],
    transition: TransitionId,
) -> Result<Sparse, Stop> {
    let mut next = marking.to_vec();
    for effect in &net.effects[transition] {
        let at = next.binary_search_by_key(&effect.place, |held| held.0).unwrap_or_else(|at| {
            next.insert(at, (effect.place, 0));
            at
        });
        let tokens = &mut next[at].1;
        if *tokens != OMEGA {
            *tokens = Some(effect.after(*tokens)?).filter(|&after| after < FLOODED).ok_or(Stop::Overflow)?;
        }
    }
    next.retain(|held| held.1 > 0);
    Ok(next.into())
}
