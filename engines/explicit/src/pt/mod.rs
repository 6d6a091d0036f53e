//! The semantics of P/T nets, with every kind of arc.

mod influence;
mod packing;
mod parts;
mod relaxation;
mod stubborn;
pub(crate) mod symmetric;

use fixedbitset::FixedBitSet;
use petrace_contract::{Fact, Knowledge, Stop};
use petrace_model::{Condition, Firing, Marking, PlaceId, Sum, Tokens, TransitionId};
use petrace_toolbox::firing::{CompiledNet, Game};

use crate::{ConditionId, CounterId, Part, Semantics, Undo, Unfiring, Word};
pub(crate) use influence::Direction;
pub(crate) use packing::Packing;
use parts::Parts;
pub(crate) use relaxation::{Relaxation, Wish};
pub(crate) use stubborn::StubbornSets;

/// Sorting through a bit set is faster than by comparisons, up to this many bits for each enabled transition.
const SIEVE_BITS_PER_LABEL: usize = 512;

pub(crate) struct PtSemantics<'net> {
    game: Game<'net>,
    packing: Packing,
    parts: Parts,
    /// The current marking's code. It is empty, and costs a walk nothing, until a code is asked for.
    code: Vec<Word>,
    /// The most tokens that each place has held.
    peaks: Marking,
    highest_peak: Tokens,
    /// Empty between uses.
    sieve: FixedBitSet,
}

impl<'net> PtSemantics<'net> {
    pub fn new(net: &'net CompiledNet, knowledge: &Knowledge) -> Self {
        Self {
            game: Game::new(net),
            packing: Packing::new(&net.initial, knowledge),
            parts: Parts::new(net.initial.len(), knowledge),
            code: Vec::new(),
            sieve: FixedBitSet::with_capacity(net.transition_count()),
            peaks: net.initial.clone(),
            highest_peak: net.initial.iter().copied().max().unwrap_or(0),
        }
    }

    #[inline]
    fn keep_code(&mut self) {
        if self.code.is_empty() {
            self.encode_afresh();
        }
    }

    #[cold]
    fn encode_afresh(&mut self) {
        self.code.push(0);
        for (place, initial) in self.game.net().initial.iter_enumerated() {
            self.packing.flip(&mut self.code, 0, place, self.game.marking()[place] ^ initial);
        }
    }

    /// Turns the code of the current marking into that of the marking before a move, or the other way round.
    #[inline]
    fn flip_differences(&mut self, undo: &Undo) {
        if !self.code.is_empty() {
            for &(place, before) in undo {
                let place = PlaceId::new(place as usize);
                self.packing.flip(&mut self.code, 0, place, before ^ self.game.marking()[place]);
            }
        }
    }

    #[inline]
    fn note_peaks_after(&mut self, transition: TransitionId) {
        self.game.net().effects[transition].iter().for_each(|effect| self.note_peak(effect.place));
    }

    #[inline]
    fn note_peak(&mut self, place: PlaceId) {
        let tokens = self.game.marking()[place];
        if tokens > self.peaks[place] {
            self.peaks[place] = tokens;
            self.highest_peak = self.highest_peak.max(tokens);
        }
    }
}

/// Applies a transition's effects to the code of the game's marking, which is at `words[start..]`.
#[inline]
fn patch(
    game: &Game,
    packing: &mut Packing,
    transition: TransitionId,
    words: &mut Vec<Word>,
    start: usize,
) -> Result<(), Stop> {
    for effect in &game.net().effects[transition] {
        let tokens = game.marking()[effect.place];
        packing.flip(words, start, effect.place, tokens ^ effect.after(tokens)?);
    }
    Ok(())
}

impl Semantics for PtSemantics<'_> {
    type Label = TransitionId;

    #[inline]
    fn transition(&self, label: &TransitionId) -> TransitionId {
        *label
    }

    fn firing(&self, label: &TransitionId) -> Firing {
        Firing::from(*label)
    }

    fn restart(&mut self) {
        self.code.clear();
        self.game.restart();
    }

    #[inline]
    fn fire(&mut self, &transition: &TransitionId) -> Result<(), Stop> {
        if !self.code.is_empty() {
            patch(&self.game, &mut self.packing, transition, &mut self.code, 0)?;
        }
        self.game.fire(transition)?;
        self.note_peaks_after(transition);
        Ok(())
    }

    #[inline]
    fn enabled(&mut self, labels: &mut Vec<TransitionId>) -> Result<(), Stop> {
        let (start, enabled) = (labels.len(), self.game.enabled());
        if self.sieve.len() > SIEVE_BITS_PER_LABEL * enabled.len() {
            labels.extend_from_slice(enabled);
            labels[start..].sort_unstable();
        } else {
            enabled.iter().for_each(|transition| self.sieve.insert(transition.index()));
            labels.extend(self.sieve.ones().map(TransitionId::new));
            self.sieve.clear();
        }
        Ok(())
    }

    #[inline]
    fn random_enabled(&mut self, random: &mut fastrand::Rng) -> Result<Option<TransitionId>, Stop> {
        Ok(self.game.random_enabled(random))
    }

    #[inline]
    fn is_enabled(&mut self, &transition: &TransitionId) -> Result<bool, Stop> {
        Ok(self.game.is_enabled(transition))
    }

    #[inline]
    fn enabled_label(
        &mut self,
        transition: TransitionId,
        _: &mut fastrand::Rng,
    ) -> Result<Option<TransitionId>, Stop> {
        Ok(self.game.is_enabled(transition).then_some(transition))
    }

    fn fire_repeatedly(&mut self, &transition: &TransitionId, most: u64) -> Result<u64, Stop> {
        let times = self.game.most_repeats(transition).min(most).max(1);
        self.code.clear();
        self.game.fire_repeatedly(transition, times)?;
        self.note_peaks_after(transition);
        Ok(times)
    }

    #[inline]
    fn fire_tentatively(
        &mut self,
        &transition: &TransitionId,
        most: u64,
        undo: &mut Undo,
    ) -> Result<u64, Stop> {
        let effects = &self.game.net().effects[transition];
        undo.clear();
        undo.extend(
            effects.iter().map(|effect| (effect.place.index() as u64, self.game.marking()[effect.place])),
        );
        let times =
            if most > 1 && !effects.is_empty() { self.game.most_repeats(transition).min(most) } else { 1 };
        self.game.fire_repeatedly(transition, times)?;
        self.flip_differences(undo);
        self.note_peaks_after(transition);
        Ok(times)
    }

    #[inline]
    fn take_back(&mut self, undo: &Undo) {
        self.flip_differences(undo);
        undo.iter().for_each(|&(place, tokens)| self.game.write(PlaceId::new(place as usize), tokens));
        self.game.settle();
    }

    #[inline]
    fn tokens(&self, place: PlaceId) -> Tokens {
        self.game.marking()[place]
    }

    fn watch(&mut self, condition: &Condition) -> ConditionId {
        self.game.watch(condition)
    }

    fn watch_sum(&mut self, sum: &Sum) -> CounterId {
        self.game.watch_sum(sum)
    }

    fn unwatch_all(&mut self) {
        self.game.unwatch_all();
    }

    #[inline]
    fn holds(&mut self, condition: ConditionId) -> Result<bool, Stop> {
        Ok(self.game.monitor().holds(condition))
    }

    #[inline]
    fn value(&mut self, sum: CounterId) -> i128 {
        self.game.monitor().value(sum)
    }

    fn distance(&mut self, condition: ConditionId) -> Result<u64, Stop> {
        Ok(self.game.distance(self.game.monitor().root(condition)))
    }

    #[inline]
    fn next_reached(&mut self) -> Result<Option<ConditionId>, Stop> {
        Ok(self.game.next_reached())
    }

    #[inline]
    fn most_tokens_seen(&self) -> Tokens {
        self.highest_peak
    }

    #[inline]
    fn encode(&mut self, code: &mut Vec<Word>) -> Result<(), Stop> {
        self.keep_code();
        match self.code[..] {
            [word] => code.push(word),
            _ => code.extend_from_slice(&self.code),
        }
        Ok(())
    }

    #[inline]
    fn encode_successor(&mut self, &transition: &TransitionId, code: &mut Vec<Word>) -> Result<(), Stop> {
        if let [word] = self.code[..]
            && let Some(word) = self.packing.patch_word(word, &self.game, transition)
        {
            code.push(word);
            return Ok(());
        }
        let start = code.len();
        self.encode(code)?;
        patch(&self.game, &mut self.packing, transition, code, start)
    }

    #[inline]
    fn decode(&mut self, code: &[Word]) {
        self.keep_code();
        self.packing.follow(&mut self.code, code, |place, bits| {
            self.game.write(place, self.game.marking()[place] ^ bits);
        });
        for position in 0..self.game.written().len() {
            self.note_peak(self.game.written()[position].0);
        }
        self.game.settle();
    }

    #[inline]
    fn bytes(&self) -> usize {
        self.parts.collapse.bytes()
    }

    fn split(&mut self, code: &[Word], parts: &mut Vec<Part>) {
        self.parts.split(&self.packing, code, parts);
    }

    fn join(&mut self, parts: &[Part], code: &mut Vec<Word>) {
        self.parts.join(&mut self.packing, parts, code);
    }

    fn fire_code(&mut self, code: &mut Vec<Word>, &transition: &TransitionId) -> Result<bool, Stop> {
        let net = self.game.net();
        for effect in &net.effects[transition] {
            let tokens = net.initial[effect.place] ^ self.packing.read(code, effect.place);
            self.packing.flip(code, 0, effect.place, tokens ^ effect.after(tokens)?);
        }
        Ok(true)
    }

    fn unfire_code(&mut self, code: &mut Vec<Word>, &transition: &TransitionId) -> Unfiring {
        let net = self.game.net();
        if net.effects[transition].iter().any(|effect| effect.resets()) {
            return Unfiring::Unknown;
        }
        for effect in &net.effects[transition] {
            let tokens = net.initial[effect.place] ^ self.packing.read(code, effect.place);
            match tokens.checked_sub(effect.put).and_then(|left| left.checked_add(effect.take)) {
                Some(before) if self.packing.fits(effect.place, tokens ^ before) => {
                    self.packing.flip(code, 0, effect.place, tokens ^ before)
                }
                _ => return Unfiring::Impossible,
            }
        }
        Unfiring::Done
    }

    #[inline]
    fn game(&self) -> Option<&Game<'_>> {
        Some(&self.game)
    }

    fn set_tokens(&mut self, counts: impl Iterator<Item = (PlaceId, Tokens)>) {
        self.code.clear();
        for (place, tokens) in counts {
            if self.game.marking()[place] != tokens {
                self.game.write(place, tokens);
            }
        }
        self.game.settle();
    }

    fn facts_after_exhaustion(&self) -> Vec<Fact> {
        let bounds = self.peaks.iter_enumerated().map(|(place, &peak)| (place, peak)).collect();
        vec![Fact::PlaceBounds(bounds), Fact::Safe(self.highest_peak <= 1)]
    }
}
