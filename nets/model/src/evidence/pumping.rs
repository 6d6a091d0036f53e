//! Pumping runs, replayed on markings with ω, as in Karp and Miller's acceleration.
//!
//! A loop that loses no token from any finite count can be repeated at will, so the counts that it raises
//! become ω: as large as we like. Later loops may draw on those freely, since earlier loops can be repeated
//! until there is enough. This holds only where more tokens never disable or undo anything: from the loop that
//! raises a count on, no firing may have an inhibitor arc, a reset arc or a capacity there. Every other count
//! comes back to the very same value in each round, so that any kind of arc acts on it as it did the first time.

use std::collections::{BTreeMap, BTreeSet};

use crate::{
    Claim, FiringError, Holding, Measure, Overflow, PlaceId, PumpSegment, Query, Rejection, Replayed,
    TokenGame, Tokens, Trace, Transfer, Value,
};

type Cell = (PlaceId, Value);

struct OmegaMarking {
    finite: BTreeMap<Cell, Tokens>,
    omega: BTreeSet<Cell>,
}

impl OmegaMarking {
    /// Gives the cells in which more tokens could have disabled one of the firings, or been lost to it.
    fn run<G: TokenGame>(&mut self, game: &G, trace: &Trace) -> Result<BTreeSet<Cell>, Rejection> {
        let mut fragile = BTreeSet::new();
        trace.follow(&mut |firing| {
            for Transfer { place, colour, window, resets, effect } in game.transfers(firing)? {
                let cell = (place, colour);
                if resets || window.most < Tokens::MAX {
                    fragile.insert(cell.clone());
                }
                if self.omega.contains(&cell) {
                    continue;
                }
                let tokens = self.finite.entry(cell).or_default();
                if !window.contains(*tokens) {
                    return Err(FiringError::Disabled(firing.transition).into());
                }
                let after = Tokens::try_from(if resets { 0 } else { i128::from(*tokens) } + effect);
                *tokens = after.map_err(|_| FiringError::from(Overflow))?;
            }
            Ok(())
        })?;
        if fragile.is_disjoint(&self.omega) { Ok(fragile) } else { Err(Rejection::NotMonotone) }
    }

    fn pump<G: TokenGame>(&mut self, game: &G, pumped: &Trace) -> Result<(), Rejection> {
        let before = self.finite.clone();
        let fragile = self.run(game, pumped)?;
        for (cell, &tokens) in &self.finite {
            let at_first = before.get(cell).copied().unwrap_or(0);
            if tokens != at_first && fragile.contains(cell) {
                return Err(Rejection::NotMonotone);
            } else if tokens < at_first {
                return Err(Rejection::LosesTokens);
            } else if tokens > at_first {
                self.omega.insert(cell.clone());
            }
        }
        self.finite.retain(|cell, _| !self.omega.contains(cell));
        Ok(())
    }
}

pub(super) fn replay<G: TokenGame>(
    game: &G,
    query: &Query,
    segments: &[PumpSegment],
) -> Result<Replayed, Rejection> {
    if !game.transfers_tell_all() {
        return Err(Rejection::NotMonotone);
    }
    let initial = game.holdings(&game.initial_marking()).into_iter();
    let finite = initial.map(|holding| ((holding.place, holding.colour), holding.tokens)).collect();
    let mut marking = OmegaMarking { finite, omega: BTreeSet::new() };
    for segment in segments {
        marking.run(game, &segment.lead_in)?;
        marking.pump(game, &segment.pumped)?;
    }

    let mut growing: Vec<PlaceId> = marking.omega.iter().map(|cell| cell.0).collect();
    growing.dedup();
    let shows = match query {
        _ if growing.is_empty() => None,
        Query::Bound(sum) if sum.observers.is_empty() => {
            let weights = || marking.omega.iter().map(|(place, colour)| sum.weight(*place, colour));
            (weights().all(|weight| weight >= 0) && weights().any(|weight| weight > 0))
                .then_some(Claim::UNBOUNDED)
        }
        Query::OneSafe(groups) => groups
            .iter()
            .flatten()
            .any(|place| growing.binary_search(place).is_ok())
            .then(|| Claim::truth(false)),
        Query::Bounded => Some(Claim::truth(false)),
        Query::Count(Measure::Deadlocks) => None,
        Query::Count(_) => Some(Claim::UNBOUNDED),
        _ => None,
    };
    let marked = marking.finite.into_iter().filter(|&(_, tokens)| tokens > 0);
    let marking = marked.map(|((place, colour), tokens)| Holding { place, colour, tokens }).collect();
    Ok(Replayed { shows, marking, growing })
}
