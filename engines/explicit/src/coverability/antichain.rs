//! The maximal markings found so far, indexed by their marked places.

use index_vec::{IndexVec, index_vec};
use petrace_model::{PlaceId, Tokens};

/// The marked places in ascending order, with their counts.
pub type Sparse = Box<[(PlaceId, Tokens)]>;

index_vec::define_index_type! {
    pub struct MemberId = u32;
}

/// A member with a digest of its marked places, by which most comparisons are settled.
#[derive(Clone, Copy)]
struct Entry {
    member: MemberId,
    digest: u64,
}

pub struct Antichain {
    /// `None` for those that a later marking has covered.
    members: IndexVec<MemberId, Option<Sparse>>,
    /// The members that mark each place.
    marking: IndexVec<PlaceId, Vec<Entry>>,
    /// Each member once, under the place that was rarest when it was added.
    filed: IndexVec<PlaceId, Vec<Entry>>,
    pub bytes: usize,
    pub work: u64,
}

impl Antichain {
    pub fn new(places: usize) -> Self {
        let lists = || index_vec![Vec::new(); places];
        Self { members: IndexVec::new(), marking: lists(), filed: lists(), bytes: 0, work: 0 }
    }

    pub fn get(&self, member: MemberId) -> Option<&Sparse> {
        self.members[member].as_ref()
    }

    pub fn members(&self) -> impl Iterator<Item = &Sparse> {
        self.members.iter().flatten()
    }

    pub fn covers(&mut self, marking: &[(PlaceId, Tokens)]) -> bool {
        let Some(rarest) = self.rarest(marking) else { return !self.members.is_empty() };
        let digest = digest(marking);
        let candidates = &self.marking[rarest];
        let found = candidates.iter().rev().position(|entry| {
            digest & !entry.digest == 0
                && self.members[entry.member].as_ref().is_some_and(|member| is_below(marking, member))
        });
        self.work += (found.unwrap_or(candidates.len()) + marking.len()) as u64 / 8;
        found.is_some()
    }

    /// Adds a marking that no member covers, and drops the members that it covers.
    pub fn insert(&mut self, marking: Sparse) -> MemberId {
        let new = Entry { member: self.members.next_idx(), digest: digest(&marking) };
        let rarest = self.rarest(&marking);
        for &(place, _) in &marking {
            self.work += 1 + self.filed[place].len() as u64 / 8;
            self.filed[place].retain(|entry| {
                let is_covered = |member: &mut Sparse| is_below(member, &marking);
                entry.digest & !new.digest != 0 || self.members[entry.member].take_if(is_covered).is_none()
            });
            let marking = &mut self.marking[place];
            if marking.len() == marking.capacity() {
                marking.retain(|entry| self.members[entry.member].is_some());
                marking.reserve(marking.len());
            }
            marking.push(new);
        }
        rarest.into_iter().for_each(|place| self.filed[place].push(new));
        self.bytes += 64 + size_of_val(&marking[..]) + 2 * marking.len() * size_of::<Entry>();
        self.members.push(Some(marking))
    }

    fn rarest(&self, marking: &[(PlaceId, Tokens)]) -> Option<PlaceId> {
        marking.iter().map(|held| held.0).min_by_key(|&place| self.marking[place].len())
    }
}

fn digest(marking: &[(PlaceId, Tokens)]) -> u64 {
    marking.iter().fold(0, |digest, held| digest | 1 << (held.0.index() % 64))
}

fn is_below(lower: &[(PlaceId, Tokens)], upper: &[(PlaceId, Tokens)]) -> bool {
    let mut upper = upper.iter();
    lower
        .iter()
        .all(|low| upper.find(|high| high.0 >= low.0).is_some_and(|high| high.0 == low.0 && high.1 >= low.1))
}
