//! The bindings that can fire, and whether one errs, by the rule of [`petrace_model::ColouredNet::firable`].
//!
//! A transition is looked at again only when a place that it reads has changed. Those places' contents then
//! decide its *offer*, so offers are cached under their numbers.

use index_vec::{IndexVec, index_vec};
use petrace_model::{PlaceId, TransitionId};

use super::bags::BagId;
use super::cache::Cache;
use super::compile::Program;
use super::heap::NOTHING;
use super::instances::{InstanceId, Instances, Label, Truth};
use super::machine::Machine;
use super::{Failure, join};

/// The labels of cached offers are dropped when there are this many more than are in use.
const SPARE_LABELS: usize = 1 << 16;
/// The labels may take this fraction of the memory.
const LABEL_SHARE: usize = 8;
/// Below every priority.
const NONE: i64 = i64::MIN;

#[derive(Clone, Copy)]
struct Offer {
    /// Where its sound bindings of the greatest priority are among the labels, sorted by key.
    start: u32,
    end: u32,
    priority: i64,
    /// The greatest priority of a sound binding that would not outrank all that err.
    error: i64,
}

impl Default for Offer {
    fn default() -> Self {
        Self { start: 0, end: 0, priority: NONE, error: NONE }
    }
}

enum Standing {
    Out,
    /// As [`Offer::error`].
    Errs(i64),
    Sound(i64),
}

pub struct Enabling {
    offers: IndexVec<TransitionId, Offer>,
    cache: Cache<Offer>,
    labels: Vec<Label>,
    labels_before_clearing: usize,
    most_labels: usize,
    stale: Vec<TransitionId>,
    is_stale: IndexVec<TransitionId, bool>,
    pub has_priorities: bool,
    /// The priority that a binding needs.
    top: i64,
}

impl Enabling {
    pub fn new(program: &Program, memory: usize) -> Self {
        Self {
            offers: index_vec![Offer::default(); program.rules.len()],
            cache: Cache::default(),
            labels: Vec::new(),
            labels_before_clearing: SPARE_LABELS,
            most_labels: (memory / LABEL_SHARE / size_of::<Label>()).min(1 << 28),
            stale: program.rules.indices().collect(),
            is_stale: index_vec![true; program.rules.len()],
            has_priorities: program.net.has_priorities(),
            top: NONE,
        }
    }

    #[inline]
    pub fn note_change(&mut self, place: PlaceId, program: &Program) {
        for &transition in &program.readers[place] {
            if !std::mem::replace(&mut self.is_stale[transition], true) {
                self.stale.push(transition);
            }
        }
    }

    /// Catches up with the marking. The other methods tell what held when this was last called.
    #[inline]
    pub fn refresh(&mut self, instances: &mut Instances, machine: &mut Machine) -> Result<(), Failure> {
        if self.stale.is_empty() {
            return Ok(());
        }
        if self.labels.len() > self.labels_before_clearing {
            self.clear();
        }
        while let Some(&transition) = self.stale.last() {
            self.offers[transition] = self.offer(transition, instances, machine)?;
            self.is_stale[transition] = false;
            self.stale.pop();
        }
        if self.has_priorities {
            self.top = self.offers.iter().map(|offer| offer.priority).max().unwrap_or(NONE);
        }
        Ok(())
    }

    fn clear(&mut self) {
        let in_use: usize = self.offers.iter().map(|offer| (offer.end - offer.start) as usize).sum();
        self.labels_before_clearing = 2 * in_use + SPARE_LABELS;
        self.labels.clear();
        self.cache.clear();
        self.stale.clear();
        self.stale.extend(self.offers.indices());
        self.is_stale.raw.fill(true);
    }

    #[inline]
    fn offer(
        &mut self,
        transition: TransitionId,
        instances: &mut Instances,
        machine: &mut Machine,
    ) -> Result<Offer, Failure> {
        let rule = &machine.program.rules[transition];
        if rule.needs.iter().any(|&place| machine.bags.marking[place] == BagId::EMPTY) {
            return Ok(Offer::default());
        }
        let key = machine.bags.key(&rule.reads);
        if let Some(offer) = key.and_then(|key| self.cache.get(transition.raw(), key)) {
            return Ok(offer);
        }
        let offer = self.join(transition, instances, machine)?;
        key.into_iter().for_each(|key| self.cache.insert(transition.raw(), key, offer));
        Ok(offer)
    }

    #[inline(never)]
    fn join(
        &mut self,
        transition: TransitionId,
        instances: &mut Instances,
        machine: &mut Machine,
    ) -> Result<Offer, Failure> {
        let (labels, mut offer) = (&mut self.labels, Offer::default());
        let start = labels.len();
        machine.variables.raw.fill(NOTHING);
        join::candidates(&machine.program.rules[transition].steps, machine, &mut |machine, errs| {
            let id = instances.find(transition, machine)?;
            match judge(id, errs, instances, machine)? {
                Standing::Errs(priority) => offer.error = offer.error.max(priority),
                Standing::Sound(priority) if priority >= offer.priority => {
                    if priority > std::mem::replace(&mut offer.priority, priority) {
                        labels.truncate(start);
                    }
                    labels.push(instances.label(id));
                }
                _ => {}
            }
            if labels.len() - start > self.most_labels { Err(Failure::OutOfMemory) } else { Ok(()) }
        })?;
        labels[start..].sort_unstable_by_key(|label| label.key);
        let mut end = start;
        for at in start..labels.len() {
            if at == start || labels[at] != labels[end - 1] {
                labels[end] = labels[at];
                end += 1;
            }
        }
        labels.truncate(end);
        Ok(Offer { start: start as u32, end: u32::try_from(end).map_err(|_| Failure::OutOfMemory)?, ..offer })
    }

    /// Those that can fire, sorted by key.
    #[inline]
    pub fn labels(&self, transition: TransitionId) -> &[Label] {
        let offer = &self.offers[transition];
        if offer.priority < self.top { &[] } else { &self.labels[offer.start as usize..offer.end as usize] }
    }

    /// Appends all that can fire, sorted by transition and key.
    #[inline]
    pub fn list(&self, labels: &mut Vec<Label>) {
        self.offers
            .indices()
            .for_each(|transition| self.labels(transition).iter().for_each(|&label| labels.push(label)));
    }

    pub fn enabled_transitions(&self) -> impl Iterator<Item = TransitionId> {
        self.offers.indices().filter(|&transition| !self.labels(transition).is_empty())
    }

    #[inline]
    pub fn has_error(&self) -> bool {
        self.offers.iter().map(|offer| offer.error).any(|error| error != NONE && error >= self.top)
    }

    #[inline]
    pub fn bytes(&self) -> usize {
        self.cache.bytes() + size_of_val(&self.labels[..])
    }
}

/// `errs` says that a domain does, from which a variable of the instance is picked.
#[inline]
fn judge(
    id: InstanceId,
    errs: bool,
    instances: &mut Instances,
    machine: &mut Machine,
) -> Result<Standing, Failure> {
    let rule = &machine.program.rules[instances.label(id).transition];
    if instances.inputs(id).iter().any(|input| input.is_missing(&machine.bags, &machine.heap)) {
        return Ok(Standing::Out);
    }
    let guard = instances.guard(id, machine)?;
    if guard == Truth::False {
        return Ok(Standing::Out);
    }
    let inhibitor = Truth::of(rule.inhibitor.as_ref().map_or(Ok(Some(0)), |term| machine.evaluate(term))?);
    if inhibitor == Truth::True {
        return Ok(Standing::Out);
    }
    let errs = errs || instances.has_erring_input(id) || [guard, inhibitor].contains(&Truth::Errs);
    let priority = rule.priority.as_ref().map_or(Ok(Some(0)), |term| machine.evaluate(term))?;
    let Some(priority) = priority.filter(|_| !errs) else { return Ok(Standing::Errs(i64::MAX)) };
    let errs_late = instances.has_erring_output(id, machine)?
        || instances.ceilings(id).iter().any(|ceiling| ceiling.is_exceeded(&machine.bags));
    Ok(if errs_late { Standing::Errs(priority) } else { Standing::Sound(priority) })
}
