//! What a firing does, which follows from its values alone.

use super::instance::find;
use super::{Fault, Held, InstanceId, Joint, Occurrence, ReferenceNet, Token};
use crate::{ArcKind, PlaceId, TemplateId, Tokens};

#[derive(Debug)]
pub struct Effects {
    pub(super) created: Box<[TemplateId]>,
    /// Sorted.
    pub(super) changes: Box<[Change]>,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Change {
    pub instance: InstanceId,
    pub place: PlaceId,
    /// `None` where the place is cleared, which comes before what is put there.
    pub token: Option<Token>,
    pub gain: i128,
}

impl Joint {
    /// Each occurrence with the values of its variables.
    pub(super) fn bindings<'a>(
        &'a self,
        net: &'a ReferenceNet,
    ) -> impl Iterator<Item = (Occurrence, &'a [Token])> {
        let mut values = &self.values[..];
        self.occurrences.iter().map_while(move |&occurrence| {
            Some((occurrence, values.split_off(..net.transitions.get(occurrence.1)?.variables.len())?))
        })
    }

    pub(super) fn creations<'a>(&'a self, net: &'a ReferenceNet) -> impl Iterator<Item = TemplateId> {
        let transitions = self.occurrences.iter().filter_map(|each| net.transitions.get(each.1));
        transitions.flat_map(|transition| &transition.creations).map(|creation| creation.1)
    }
}

impl Effects {
    pub fn of(net: &ReferenceNet, joint: &Joint) -> Result<Self, Fault> {
        let arcs = || {
            joint.bindings(net).flat_map(|((instance, transition), values)| {
                net.transitions[transition].arcs.iter().map(move |arc| (instance, arc, values))
            })
        };
        let mut cleared: Vec<_> =
            arcs().filter(|each| each.1.kind == ArcKind::Reset).map(|each| (each.0, each.1.place)).collect();
        cleared.sort_unstable();
        let mut changes = Vec::new();
        for (instance, arc, values) in arcs() {
            let (place, weight) = (arc.place, i128::from(arc.weight));
            let gain = match arc.kind {
                ArcKind::Output => weight,
                ArcKind::Input if cleared.binary_search(&(instance, place)).is_err() => -weight,
                _ => continue,
            };
            if let token @ Some(_) = arc.token.evaluate(Some(instance), values)? {
                changes.push(Change { instance, place, token, gain });
            }
        }
        changes.extend(cleared.into_iter().map(|(instance, place)| Change {
            instance,
            place,
            token: None,
            gain: 0,
        }));
        changes.sort_unstable();
        changes.dedup_by(|later, first| {
            let is_same =
                (later.instance, later.place, &later.token) == (first.instance, first.place, &first.token);
            first.gain += if is_same { later.gain } else { 0 };
            is_same
        });
        changes.retain(|change| change.token.is_none() || change.gain != 0);
        Ok(Self { created: joint.creations(net).collect(), changes: changes.into() })
    }

    /// Roughly what it takes on the heap.
    pub fn bytes(&self) -> usize {
        let tokens = self.changes.iter().flat_map(|change| &change.token);
        size_of_val(&*self.changes) + tokens.map(Token::bytes).sum::<usize>()
    }
}

impl Change {
    /// The initial tokens of a new instance come too late to be cleared.
    #[inline]
    pub fn apply(&self, tokens: &mut Vec<Held>, is_new: bool) -> Result<(), Fault> {
        let Some(token) = &self.token else {
            tokens.retain(|held| is_new || held.place != self.place);
            return Ok(());
        };
        let found = find(tokens, self.place, token);
        let before = found.map_or(0, |at| tokens[at].count);
        match (found, Tokens::try_from(i128::from(before) + self.gain).map_err(|_| Fault::TooLarge)?) {
            (Ok(at), 0) => _ = tokens.remove(at),
            (Ok(at), count) => tokens[at].count = count,
            (Err(at), count) => tokens.insert(at, Held { place: self.place, token: token.clone(), count }),
        }
        Ok(())
    }
}
