//! Whether any place ever holds two tokens, as far as one pass can tell.

use index_vec::{IndexVec, index_vec};
use petrace_model::{HashMap, PlaceId, PtNet, Tokens};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Safety {
    /// By the net's author.
    Declared,
    Proved,
    Refuted,
    Unknown,
}

impl Safety {
    pub fn is_safe(self) -> bool {
        matches!(self, Self::Declared | Self::Proved)
    }
}

/// `most_tokens_seen` is the largest count in a sample of reachable markings.
pub(super) fn assess(net: &PtNet, most_tokens_seen: Tokens) -> Safety {
    if most_tokens_seen > 1 {
        Safety::Refuted
    } else if net.places.iter().all(|place| place.capacity.is_some_and(|most| most <= 1))
        || units_hold_one_token(net)
    {
        Safety::Proved
    } else if net.units.as_ref().is_some_and(|units| units.declared_safe) {
        Safety::Declared
    } else {
        Safety::Unknown
    }
}

/// Whether each unit starts with at most one token, and no transition adds to it. The places outside any
/// unit count as one more.
fn units_hold_one_token(net: &PtNet) -> bool {
    let mut unit_of: IndexVec<PlaceId, _> = index_vec![None; net.places.len()];
    for (id, unit) in net.units.iter().flat_map(|units| units.units.iter_enumerated()) {
        unit.places.iter().for_each(|&place| unit_of[place] = Some(id));
    }
    let stays_within = |limit: i128, terms: &mut dyn Iterator<Item = (PlaceId, i128)>| {
        let mut totals = HashMap::<_, i128>::default();
        terms.for_each(|(place, tokens)| *totals.entry(unit_of[place]).or_default() += tokens);
        totals.values().all(|&total| total <= limit)
    };
    stays_within(1, &mut net.places.iter_enumerated().map(|(id, place)| (id, place.initial.into())))
        && net.transitions.iter().all(|transition| {
            stays_within(0, &mut transition.connections().iter().map(|each| (each.place, each.effect())))
        })
}
