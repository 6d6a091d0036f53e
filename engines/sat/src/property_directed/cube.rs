//! Cubes: sets of markings given by limits on single places.
//!
//! A transition moves such a set rigidly, so a cube's predecessors are again a cube, found without a solver.

use petrace_model::{Condition, Marking, PlaceId, Sum, TokenGame, Tokens, TransitionId};
use petrace_toolbox::sat::{Literal, UnaryMarking};

use crate::encoding::Encoding;

/// The place holds at least, or else fewer than, this many tokens.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Limit {
    pub place: PlaceId,
    at_least: bool,
    tokens: Tokens,
}

/// Sorted, with at most one limit on each side of each place.
#[derive(Clone, Debug, Default)]
pub struct Cube(pub Vec<Limit>);

impl Limit {
    pub fn on(self, marking: &UnaryMarking) -> Literal {
        let reaches = marking.at_least(self.place, self.tokens);
        if self.at_least { reaches } else { !reaches }
    }

    pub fn admits(self, tokens: Tokens) -> bool {
        (tokens >= self.tokens) == self.at_least
    }

    fn implies(self, other: Self) -> bool {
        (self.place, self.at_least) == (other.place, other.at_least)
            && other.admits(self.tokens - Tokens::from(!self.at_least))
    }
}

impl Cube {
    pub fn holds_initially(&self, encoding: &Encoding) -> bool {
        self.0.iter().all(|limit| limit.admits(encoding.net.places[limit.place].initial))
    }

    pub fn condition(&self) -> Condition {
        Condition::all(self.0.iter().map(|limit| {
            let reaches = Condition::at_least(Sum::of([limit.place]), limit.tokens.into());
            if limit.at_least { reaches } else { !reaches }
        }))
    }

    pub fn includes(&self, other: &Self) -> bool {
        let mut theirs = other.0.iter();
        self.0.iter().all(|&ours| theirs.any(|limit| limit.implies(ours)))
    }

    /// The markings from which the transition leads into this cube. There must be some.
    pub fn before(&self, transition: TransitionId, encoding: &Encoding) -> Self {
        let mut draft = Draft { encoding, limits: Vec::new() };
        for limit in &self.0 {
            match encoding.net.transitions[transition].connection(limit.place) {
                Some(connection) if connection.reset => {}
                connection => {
                    let gain = connection.map_or(0, |connection| connection.effect());
                    draft.add(limit.place, limit.at_least, i128::from(limit.tokens) - gain);
                }
            }
        }
        draft.enable(transition);
        draft.finish()
    }

    /// A cube around a marking that satisfies the condition, all of which does.
    pub fn around(marking: &Marking, condition: &Condition, encoding: &Encoding) -> Self {
        let mut draft = Draft { encoding, limits: Vec::new() };
        draft.justify(marking, condition, true);
        draft.finish()
    }
}

struct Draft<'a> {
    encoding: &'a Encoding<'a>,
    limits: Vec<Limit>,
}

impl Draft<'_> {
    /// A limit that every marking within the caps meets is left out.
    fn add(&mut self, place: PlaceId, at_least: bool, tokens: i128) {
        if let Some(tokens) =
            Tokens::try_from(tokens).ok().filter(|tokens| (1..=self.encoding.cap(place)).contains(tokens))
        {
            self.limits.push(Limit { place, at_least, tokens });
        }
    }

    fn enable(&mut self, transition: TransitionId) {
        let net = self.encoding.net;
        for connection in net.transitions[transition].connections() {
            let window = net.window(connection);
            self.add(connection.place, true, window.least.into());
            self.add(connection.place, false, i128::from(window.most) + 1);
        }
    }

    /// Keeps one reason why the transition is disabled.
    fn disable(&mut self, marking: &Marking, transition: TransitionId) {
        let net = self.encoding.net;
        let mut windows =
            net.transitions[transition].connections().iter().map(|each| (each.place, net.window(each)));
        match windows.find(|&(place, window)| !window.contains(marking[place])) {
            Some((place, window)) if marking[place] < window.least => {
                self.add(place, false, window.least.into())
            }
            Some((place, window)) => self.add(place, true, i128::from(window.most) + 1),
            None => {}
        }
    }

    /// Adds limits that keep the condition's `value`, which it has in the marking.
    fn justify(&mut self, marking: &Marking, condition: &Condition, value: bool) {
        let net = self.encoding.net;
        match condition {
            Condition::Constant(_) => {}
            Condition::Not(inner) => self.justify(marking, inner, !value),
            Condition::And(operands) | Condition::Or(operands) => {
                let needed = if matches!(condition, Condition::And(_)) == value { operands.len() } else { 1 };
                let agreeing = operands.iter().filter(|operand| operand.holds(net, marking) == value);
                agreeing.take(needed).for_each(|operand| self.justify(marking, operand, value));
            }
            Condition::Fireable(any_of) => self.justify_enabling(marking, any_of.iter().copied(), value),
            Condition::Deadlock => self.justify_enabling(marking, net.transitions.indices(), !value),
            Condition::AtMost(sum, limit) => {
                // Each place may move in its harmful direction until the slack is spent.
                let total = net.value(marking, sum);
                let mut slack = if value { limit - total } else { total - limit - 1 };
                for &(place, factor) in &sum.places {
                    let (tokens, weight) = (i128::from(marking[place]), i128::from(factor).abs());
                    let rising_harms = (factor > 0) == value;
                    let room =
                        if rising_harms { i128::from(self.encoding.cap(place)) - tokens } else { tokens };
                    let allowed = room.min(slack / weight.max(1));
                    slack -= allowed * weight;
                    self.add(
                        place,
                        !rising_harms,
                        if rising_harms { tokens + allowed + 1 } else { tokens - allowed },
                    );
                }
            }
        }
    }

    fn justify_enabling(
        &mut self,
        marking: &Marking,
        mut any_of: impl Iterator<Item = TransitionId>,
        enabled: bool,
    ) {
        if !enabled {
            any_of.for_each(|transition| self.disable(marking, transition));
        } else if let Some(transition) = any_of.find(|&each| self.encoding.net.is_enabled(marking, each)) {
            self.enable(transition);
        }
    }

    fn finish(mut self) -> Cube {
        self.limits.sort_unstable();
        self.limits.dedup_by(|later, kept| {
            if later.implies(*kept) {
                *kept = *later;
            }
            kept.implies(*later)
        });
        Cube(self.limits)
    }
}
