//! The token game, with the enabled transitions and the watched conditions always up to date.

use petrace_model::{Condition, Marking, Overflow, PlaceId, Sum, Tokens, TransitionId};

use super::enabling::Enabling;
use super::{CompiledNet, ConditionId, CounterId, Monitor, Quantity};

#[derive(Clone, Debug)]
pub struct Game<'net> {
    net: &'net CompiledNet,
    marking: Marking,
    enabling: Enabling,
    monitor: Monitor,
    /// The places that the move under way has written, with what they held.
    written: Vec<(PlaceId, Tokens)>,
}

impl<'net> Game<'net> {
    /// Starts at the initial marking.
    pub fn new(net: &'net CompiledNet) -> Self {
        Self {
            net,
            marking: net.initial.clone(),
            enabling: Enabling::new(net),
            monitor: Monitor::new(net.place_count(), net.transition_count()),
            written: Vec::new(),
        }
    }

    #[inline]
    pub fn net(&self) -> &'net CompiledNet {
        self.net
    }

    #[inline]
    pub fn marking(&self) -> &Marking {
        &self.marking
    }

    /// In an order that depends on the moves so far.
    #[inline]
    pub fn enabled(&self) -> &[TransitionId] {
        &self.enabling.enabled
    }

    #[inline]
    pub fn is_enabled(&self, transition: TransitionId) -> bool {
        self.enabling.is_enabled(transition)
    }

    /// An enabled transition, each as likely as any other.
    #[inline]
    pub fn random_enabled(&self, random: &mut fastrand::Rng) -> Option<TransitionId> {
        random.choice(self.enabled()).copied()
    }

    /// Fires an enabled transition. After an overflow the marking is unspecified until a restart.
    #[inline]
    pub fn fire(&mut self, transition: TransitionId) -> Result<(), Overflow> {
        debug_assert!(self.is_enabled(transition));
        let outcome = self.net.effects[transition].iter().try_for_each(|effect| {
            self.write(effect.place, effect.after(self.marking[effect.place])?);
            Ok(())
        });
        self.settle();
        outcome
    }

    /// How many times in a row an enabled transition can fire; `u64::MAX` if nothing limits it. One with a
    /// reset arc counts as once.
    pub fn most_repeats(&self, transition: TransitionId) -> u64 {
        if self.net.effects[transition].iter().any(|effect| effect.resets()) {
            return 1;
        }
        let further = self.net.guards[transition].iter().filter_map(|guard| {
            let effect = self.net.effect(transition, guard.place)?;
            let tokens = self.marking[guard.place];
            if effect.may_lower() {
                Some((tokens - guard.window.least) / (effect.take - effect.put))
            } else {
                guard.has_ceiling().then(|| (guard.window.most - tokens) / (effect.put - effect.take))
            }
        });
        further.min().map_or(u64::MAX, |further| further.saturating_add(1))
    }

    /// Fires a transition at least once and at most [`Self::most_repeats`] times, in one move.
    pub fn fire_repeatedly(&mut self, transition: TransitionId, times: u64) -> Result<(), Overflow> {
        if times == 1 {
            return self.fire(transition);
        }
        let outcome = self.net.effects[transition].iter().try_for_each(|effect| {
            let change = effect.change().checked_mul(times.into());
            let after = change.and_then(|change| change.checked_add(self.marking[effect.place].into()));
            self.write(effect.place, after.and_then(|after| after.try_into().ok()).ok_or(Overflow)?);
            Ok(())
        });
        self.settle();
        outcome
    }

    /// Returns to the initial marking.
    pub fn restart(&mut self) {
        self.jump_to(&self.net.initial);
    }

    pub fn jump_to(&mut self, marking: &Marking) {
        for (place, &tokens) in marking.iter_enumerated() {
            if self.marking[place] != tokens {
                self.write(place, tokens);
            }
        }
        self.settle();
    }

    /// Sets a count. Nothing but the marking is up to date until [`Self::settle`].
    #[inline]
    pub fn write(&mut self, place: PlaceId, tokens: Tokens) {
        let before = std::mem::replace(&mut self.marking[place], tokens);
        self.written.push((place, before));
        self.monitor.tokens_changed(place, i128::from(tokens) - i128::from(before));
    }

    /// The places written since the last [`Self::settle`], with what they held.
    #[inline]
    pub fn written(&self) -> &[(PlaceId, Tokens)] {
        &self.written
    }

    /// Ends a series of writes.
    #[inline]
    pub fn settle(&mut self) {
        for &change in &self.written {
            self.enabling.update(self.net, &self.marking, change, &mut self.monitor);
        }
        self.written.clear();
    }

    #[inline]
    pub fn monitor(&self) -> &Monitor {
        &self.monitor
    }

    pub fn watch(&mut self, condition: &Condition) -> ConditionId {
        self.monitor.watch(condition, &|quantity| measure(&self.marking, &self.enabling, quantity))
    }

    pub fn watch_sum(&mut self, sum: &Sum) -> CounterId {
        let quantity = Quantity::Tokens(sum.clone());
        self.monitor.count(quantity, &|quantity| measure(&self.marking, &self.enabling, quantity))
    }

    /// Forgets every condition and sum, and so what it costs to keep them up to date.
    pub fn unwatch_all(&mut self) {
        self.monitor.clear();
    }

    /// See [`Monitor::next_reached`].
    #[inline]
    pub fn next_reached(&mut self) -> Option<ConditionId> {
        self.monitor.next_reached()
    }
}

fn measure(marking: &Marking, enabling: &Enabling, quantity: &Quantity) -> i128 {
    match quantity {
        Quantity::Tokens(sum) => {
            sum.places.iter().map(|&(place, factor)| i128::from(factor) * i128::from(marking[place])).sum()
        }
        Quantity::Enabled(transitions) => {
            transitions.iter().map(|&transition| i128::from(enabling.is_enabled(transition))).sum()
        }
    }
}
