//! Traps and siphons, with weights.
//!
//! Give each place a *level*. A trap is a set of places in which, once some place is above its level, one
//! always is: every transition that may lower a member leaves a member above its level. In a siphon, once no
//! place is above its level, none ever is: every transition that may raise a member needs a member above its
//! level. With all levels zero these are the usual notions. They are mirror images, so one search serves both:
//! in a *closed* set, each transition that *threatens* a member also *vouches* for one.

use index_vec::{IndexVec, index_vec};
use petrace_model::{Connection, HashSet, Marking, PlaceId, PtNet, Tokens, TransitionId};
use petrace_toolbox::firing::Rows;

pub type PlaceSet = IndexVec<PlaceId, bool>;

pub struct Closure {
    threats_to: Rows<PlaceId, TransitionId>,
    threatened_by: Rows<TransitionId, PlaceId>,
    /// A transition vouches for a place whose level is below the number.
    vouched_by: Rows<TransitionId, (PlaceId, Tokens)>,
    vouchers_for: Rows<PlaceId, (TransitionId, Tokens)>,
    transition_count: usize,
}

impl Closure {
    pub fn traps(net: &PtNet) -> Self {
        Self::new(net, Connection::may_lower, |each| each.after(each.need()).unwrap_or(Tokens::MAX))
    }

    pub fn siphons(net: &PtNet) -> Self {
        Self::new(net, Connection::may_raise, Connection::need)
    }

    fn new(net: &PtNet, threatens: fn(&Connection) -> bool, vouches: fn(&Connection) -> Tokens) -> Self {
        let (places, transitions) = (net.places.len(), net.transitions.len());
        let threats =
            || net.connections().filter(|(_, each)| threatens(each)).map(|(id, each)| (id, each.place));
        let vows =
            || net.connections().map(|(id, each)| (id, each.place, vouches(each))).filter(|vow| vow.2 > 0);
        Self {
            threats_to: Rows::new(places, threats().map(|(transition, place)| (place, transition))),
            threatened_by: Rows::new(transitions, threats()),
            vouched_by: Rows::new(transitions, vows().map(|(id, place, tokens)| (id, (place, tokens)))),
            vouchers_for: Rows::new(places, vows().map(|(id, place, tokens)| (place, (id, tokens)))),
            transition_count: transitions,
        }
    }

    pub fn threats_to(&self, place: PlaceId) -> &[TransitionId] {
        &self.threats_to[place]
    }

    /// The transitions that vouch for a place at this level, and for how many tokens.
    pub fn vouchers_for(
        &self,
        place: PlaceId,
        level: Tokens,
    ) -> impl Iterator<Item = (TransitionId, Tokens)> {
        self.vouchers_for[place].iter().copied().filter(move |voucher| voucher.1 > level)
    }

    pub fn vouched_by(&self, transition: TransitionId, levels: &Marking) -> impl Iterator<Item = PlaceId> {
        self.vouched_by[transition]
            .iter()
            .filter(|&&(place, tokens)| tokens > levels[place])
            .map(|each| each.0)
    }

    /// The largest subset of `members` that is closed against the transitions that `count`.
    pub fn largest(
        &self,
        mut members: PlaceSet,
        levels: &Marking,
        counts: impl Fn(TransitionId) -> bool,
    ) -> PlaceSet {
        let mut vows: IndexVec<TransitionId, usize> = index_vec![usize::MAX; self.transition_count];
        let mut free = Vec::new();
        for transition in vows.indices().filter(|&transition| counts(transition)) {
            vows[transition] = self.vouched_by(transition, levels).filter(|&place| members[place]).count();
            free.extend((vows[transition] == 0).then_some(transition));
        }
        while let Some(transition) = free.pop() {
            for &place in &self.threatened_by[transition] {
                if std::mem::take(&mut members[place]) {
                    for (voucher, _) in self.vouchers_for(place, levels[place]) {
                        vows[voucher] -= 1;
                        free.extend((vows[voucher] == 0).then_some(voucher));
                    }
                }
            }
        }
        members
    }

    /// A small closed set around `seed`, within one that [`Self::largest`] gave for the same arguments.
    /// Threats that leave no choice are met first, which often settles the others.
    pub fn grow(
        &self,
        seed: PlaceId,
        within: &PlaceSet,
        levels: &Marking,
        counts: impl Fn(TransitionId) -> bool,
    ) -> Vec<PlaceId> {
        let (mut members, mut is_member) = (Vec::new(), HashSet::default());
        let (mut forced, mut open) = (vec![seed], Vec::new());
        let choices = |threat| self.vouched_by(threat, levels).filter(|&place| within[place]);
        loop {
            while let Some(place) = forced.pop() {
                if is_member.insert(place) {
                    members.push(place);
                    for &threat in self.threats_to[place].iter().filter(|&&threat| counts(threat)) {
                        match choices(threat).nth(1) {
                            None => forced.extend(choices(threat)),
                            Some(_) => open.push(threat),
                        }
                    }
                }
            }
            let Some(threat) = open.pop() else { return members };
            if !choices(threat).any(|place| is_member.contains(&place)) {
                forced.extend(
                    choices(threat).min_by_key(|&place| (levels[place], self.threats_to[place].len())),
                );
            }
        }
    }

    /// The transitions that vouch for a member, and the other ones that threaten a member. Both are sorted.
    pub fn border(&self, members: &[PlaceId], levels: &Marking) -> (Vec<TransitionId>, Vec<TransitionId>) {
        let vouchers = members.iter().flat_map(|&place| self.vouchers_for(place, levels[place]));
        let vouchers = sorted(vouchers.map(|voucher| voucher.0));
        let threats = members.iter().flat_map(|&place| &self.threats_to[place]).copied();
        let breaches = sorted(threats.filter(|threat| vouchers.binary_search(threat).is_err()));
        (vouchers, breaches)
    }

    /// For siphons: whether each transition is certainly never enabled again, from this marking on.
    pub fn starved(&self, marking: &Marking) -> IndexVec<TransitionId, bool> {
        let siphon = self.largest(index_vec![true; marking.len()], marking, |_| true);
        let is_starved =
            |index| self.vouched_by(TransitionId::new(index), marking).any(|place| siphon[place]);
        (0..self.transition_count).map(is_starved).collect()
    }
}

pub fn sorted<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut items: Vec<_> = items.into_iter().collect();
    items.sort_unstable();
    items.dedup();
    items
}
