//! The marking of one instance, and the shelf on which each distinct one is kept once.

use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::{Index, Range};
use std::sync::Arc;

use hashbrown::HashTable;
use index_vec::IndexVec;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};

use super::token::mix;
use super::{ChannelId, InstanceId, ReferenceNet, Token, Transition};
use crate::{HashMap, PlaceId, TemplateId, Tokens, TransitionId};

/// Stands in a token for the instance whose role is being described.
const HOLE: InstanceId = InstanceId::from_raw_unchecked(u32::MAX);

index_vec::define_index_type! {
    /// A marking of an instance, by its position on a shelf.
    pub struct MarkingId = u32;
    DEBUG_FORMAT = "m{}";
}

/// The equal tokens of one place.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Held {
    pub place: PlaceId,
    pub token: Token,
    pub count: Tokens,
}

/// The tokens of an instance, with what is worth knowing about them in advance.
#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Instance {
    pub template: TemplateId,
    /// Sorted, and no count is zero.
    pub tokens: Box<[Held]>,
    /// The largest count.
    pub peak: Tokens,
    /// The spontaneous transitions that find a token in each place that they need one from.
    pub ready: Box<[TransitionId]>,
    /// The same for those with an uplink, sorted.
    offers: Box<[(ChannelId, TransitionId)]>,
    /// The instances that it refers to, sorted. Two have the same role if swapping them changes no token's count.
    pub(super) roles: Box<[(InstanceId, u32)]>,
    /// A hash that is blind to which instances those are.
    pub(super) outline: u64,
    hash: u64,
}

impl Held {
    pub(super) fn digest(&self, colour: &impl Fn(InstanceId) -> u64) -> u64 {
        mix(mix(self.place.raw().into(), self.count), self.token.digest(colour))
    }
}

impl Instance {
    /// `transitions` are those of the template.
    pub(super) fn new<'n>(
        template: TemplateId,
        tokens: Box<[Held]>,
        transitions: impl Iterator<Item = (TransitionId, &'n Transition)>,
    ) -> Self {
        let is_marked = |place| tokens.binary_search_by_key(&place, |held| held.place).is_ok();
        let (mut ready, mut offers) = (Vec::new(), Vec::new());
        for (id, transition) in transitions.filter(|each| each.1.needs().all(|arc| is_marked(arc.place))) {
            match &transition.uplink {
                None => ready.push(id),
                Some(link) => offers.push((link.channel, id)),
            }
        }
        offers.sort_unstable();
        Self {
            template,
            peak: tokens.iter().map(|held| held.count).max().unwrap_or(0),
            ready: ready.into(),
            offers: offers.into(),
            roles: roles(&tokens),
            outline: tokens.iter().map(|held| held.digest(&|_| 0)).fold(0, u64::wrapping_add),
            hash: hash(template, &tokens),
            tokens,
        }
    }

    /// Where the tokens of the place are among all.
    #[inline]
    pub(super) fn span(&self, place: PlaceId) -> Range<usize> {
        let start = self.tokens.partition_point(|held| held.place < place);
        start..start + self.tokens[start..].iter().take_while(|held| held.place == place).count()
    }

    pub(super) fn count(&self, place: PlaceId, token: &Token) -> Tokens {
        find(&self.tokens, place, token).map_or(0, |at| self.tokens[at].count)
    }

    /// The transitions that may answer a call on the channel.
    #[inline]
    pub(super) fn offers(&self, channel: ChannelId) -> &[(ChannelId, TransitionId)] {
        let from = &self.offers[self.offers.partition_point(|offer| offer.0 < channel)..];
        &from[..from.iter().take_while(|offer| offer.0 == channel).count()]
    }

    #[inline]
    pub(super) fn role(&self, other: InstanceId) -> Option<u32> {
        self.roles.binary_search_by_key(&other, |each| each.0).ok().map(|at| self.roles[at].1)
    }
}

impl Hash for Instance {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.hash);
    }
}

#[inline]
pub(super) fn find(tokens: &[Held], place: PlaceId, token: &Token) -> Result<usize, usize> {
    tokens.binary_search_by(|held| held.place.cmp(&place).then_with(|| held.token.cmp(token)))
}

fn hash(template: TemplateId, tokens: &[Held]) -> u64 {
    FxBuildHasher.hash_one((template, tokens))
}

fn roles(tokens: &[Held]) -> Box<[(InstanceId, u32)]> {
    let mut mentions = Vec::new();
    for held in tokens {
        held.token.references(&mut |referent| {
            let token = held.token.renamed(&|each| if each == referent { HOLE } else { each });
            mentions.push((referent, Held { token, ..*held }));
        });
    }
    mentions.sort_unstable();
    let mut known = HashMap::default();
    let role = |mentions: &[(InstanceId, Held)]| {
        let fresh = known.len() as u32;
        let described = mentions.iter().map(|each| each.1.clone()).collect_vec();
        (mentions[0].0, *known.entry(described).or_insert(fresh))
    };
    mentions.chunk_by(|one, next| one.0 == next.0).map(role).collect()
}

#[derive(Default)]
pub struct Shelf {
    instances: IndexVec<MarkingId, Arc<Instance>>,
    table: HashTable<MarkingId>,
    bytes: usize,
}

impl Shelf {
    /// Roughly what it takes.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// The tokens are sorted.
    pub(super) fn put(&mut self, net: &ReferenceNet, template: TemplateId, tokens: &[Held]) -> MarkingId {
        self.look_up(hash(template, tokens), template, tokens).unwrap_or_else(|| {
            let transitions =
                net.templates[template].transitions.iter().map(|&id| (id, &net.transitions[id]));
            self.add(Arc::new(Instance::new(template, tokens.into(), transitions)))
        })
    }

    pub(super) fn adopt(&mut self, instance: &Arc<Instance>) -> MarkingId {
        let known = self.look_up(instance.hash, instance.template, &instance.tokens);
        known.unwrap_or_else(|| self.add(instance.clone()))
    }

    pub(super) fn share(&self, id: MarkingId) -> Arc<Instance> {
        self.instances[id].clone()
    }

    fn look_up(&self, hash: u64, template: TemplateId, tokens: &[Held]) -> Option<MarkingId> {
        self.table.find(hash, |&id| self[id].template == template && *self[id].tokens == *tokens).copied()
    }

    fn add(&mut self, instance: Arc<Instance>) -> MarkingId {
        let tokens: usize = instance.tokens.iter().map(|held| size_of::<Held>() + held.token.bytes()).sum();
        let lists = instance.ready.len() + instance.offers.len() + instance.roles.len();
        self.bytes += 2 * size_of::<Instance>() + tokens + 8 * lists;
        let (hash, id) = (instance.hash, self.instances.push(instance));
        self.table.insert_unique(hash, id, |&each| self.instances[each].hash);
        id
    }
}

impl Index<MarkingId> for Shelf {
    type Output = Instance;

    #[inline]
    fn index(&self, id: MarkingId) -> &Instance {
        &self.instances[id]
    }
}

/// The instances of one marking.
#[derive(Clone, Copy)]
pub(super) struct System<'a> {
    pub shelf: &'a Shelf,
    pub markings: &'a [MarkingId],
}

impl<'a> System<'a> {
    #[inline]
    pub fn instance(self, id: InstanceId) -> &'a Instance {
        &self.shelf[self.markings[id.index()]]
    }

    pub fn ids(self) -> impl Iterator<Item = InstanceId> + use<> {
        (0..self.markings.len()).map(InstanceId::new)
    }
}
