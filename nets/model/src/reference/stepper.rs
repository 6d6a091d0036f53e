//! The firing rule, on markings whose instances lie on a shelf.

use std::ops::ControlFlow;

use super::canonical::{Labeller, Subject};
use super::garbage::Collector;
use super::instance::System;
use super::synchronisation::Search;
use super::{
    Effects, Fault, Held, InstanceId, Joint, MarkingId, Occurrence, ROOT_TEMPLATE, ReferenceNet, Shelf,
};

/// For one call: a second or two.
const USUAL_ALLOWANCE: u64 = 1 << 26;
const MOST_INSTANCES: usize = 1 << 16;

/// A marking is here a list of the markings of its instances, in the canonical order.
pub struct Stepper<'n> {
    net: &'n ReferenceNet,
    pub shelf: Shelf,
    /// The work after which a call gives up.
    pub allowance: u64,
    search: Search<'n>,
    collector: Collector,
    labeller: Labeller,
    unsorted: Vec<MarkingId>,
    tokens: Vec<Held>,
}

impl<'n> Stepper<'n> {
    pub fn new(net: &'n ReferenceNet) -> Self {
        let (shelf, collector, labeller, unsorted, tokens) = Default::default();
        let search = Search::new(net);
        Self { net, shelf, allowance: USUAL_ALLOWANCE, search, collector, labeller, unsorted, tokens }
    }

    pub fn initial(&mut self) -> Vec<MarkingId> {
        vec![self.shelf.adopt(&self.net.templates[ROOT_TEMPLATE].initial)]
    }

    /// All so far, in steps of some ten nanoseconds.
    pub fn work(&self) -> u64 {
        self.search.terms.work + self.labeller.work
    }

    /// Shows `found` the firings that a spontaneous transition of an instance begins, until it has had enough.
    pub fn firings(
        &mut self,
        markings: &[MarkingId],
        start: Occurrence,
        found: &mut dyn FnMut(&Joint) -> ControlFlow<()>,
    ) -> Result<ControlFlow<()>, Fault> {
        self.search.terms.most_work = self.search.terms.work + self.allowance;
        self.search.run(System { shelf: &self.shelf, markings }, start, found)
    }

    /// The same for each transition that `wanted` accepts, in every instance.
    pub fn all_firings(
        &mut self,
        markings: &[MarkingId],
        wanted: impl Fn(Occurrence) -> bool,
        found: &mut dyn FnMut(&Joint) -> ControlFlow<()>,
    ) -> Result<ControlFlow<()>, Fault> {
        self.search.terms.most_work = self.search.terms.work + self.allowance;
        let system = System { shelf: &self.shelf, markings };
        for id in system.ids() {
            for start in system.instance(id).ready.iter().map(|&transition| (id, transition)) {
                if wanted(start) && self.search.run(system, start, found)?.is_break() {
                    return Ok(ControlFlow::Break(()));
                }
            }
        }
        Ok(ControlFlow::Continue(()))
    }

    pub fn enables(&mut self, markings: &[MarkingId], joint: &Joint) -> Result<bool, Fault> {
        let is_start = |start| joint.occurrences.first() == Some(&start);
        let mut is_it =
            |found: &Joint| if found == joint { ControlFlow::Break(()) } else { ControlFlow::Continue(()) };
        Ok(self.all_firings(markings, is_start, &mut is_it)?.is_break())
    }

    /// Overwrites `next` with what follows an enabled firing. Returns for each of its instances the position that it
    /// had in that firing.
    pub fn successor(
        &mut self,
        markings: &[MarkingId],
        effects: &Effects,
        next: &mut Vec<MarkingId>,
    ) -> Result<&[InstanceId], Fault> {
        let Self { net, shelf, unsorted, tokens, .. } = self;
        unsorted.clear();
        unsorted.extend(markings);
        unsorted
            .extend(effects.created.iter().map(|&template| shelf.adopt(&net.templates[template].initial)));
        if unsorted.len() > MOST_INSTANCES {
            return Err(Fault::TooLarge);
        }
        for changes in effects.changes.chunk_by(|one, next| one.instance == next.instance) {
            let position = changes[0].instance.index();
            let before = &shelf[unsorted[position]];
            let template = before.template;
            tokens.clear();
            tokens.extend_from_slice(&before.tokens);
            changes.iter().try_for_each(|change| change.apply(tokens, position >= markings.len()))?;
            unsorted[position] = shelf.put(net, template, tokens);
        }
        self.search.terms.most_work = self.search.terms.work + self.allowance;
        self.labeller.work += unsorted.len() as u64;
        self.labeller.most_work = self.labeller.work + self.allowance;
        let system = System { shelf, markings: unsorted };
        self.collector.survivors(net, system, &mut self.search, &mut self.labeller.order)?;
        self.labeller.label(Subject { net, shelf, markings: unsorted }, next)?;
        Ok(&self.labeller.order)
    }
}
