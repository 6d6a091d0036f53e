//! Reference nets as the referee and the faces see them.
//!
//! A firing's binding has two values: the tuple of its occurrences, and that of the values of their variables. Two
//! more may follow, with the instances' names and with what changes. Only [`super::words`] reads those.

use std::hash::{Hash, Hasher};
use std::ops::ControlFlow;
use std::sync::Arc;

use itertools::Itertools;

use super::{
    Effects, Fault, Instance, InstanceId, Joint, MarkingId, Occurrence, ROOT, ROOT_TEMPLATE, ReferenceNet,
    Sight, Stepper, Token, depends_on_enabling,
};
use crate::{
    Condition, Firing, FiringError, Holding, Rejection, Sum, TokenGame, Transfer, TransitionId, Value,
};

#[derive(Clone, Debug, Default)]
pub struct ReferenceMarking {
    /// In the canonical order.
    pub(super) instances: Vec<Arc<Instance>>,
    /// What each is called for as long as it lives. That depends on the way here, and is no part of the state.
    pub(super) names: Vec<InstanceId>,
}

impl PartialEq for ReferenceMarking {
    fn eq(&self, other: &Self) -> bool {
        self.instances == other.instances
    }
}

impl Eq for ReferenceMarking {}

impl Hash for ReferenceMarking {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.instances.hash(state);
    }
}

impl Joint {
    pub fn to_firing(&self) -> Firing {
        let numbers = self.occurrences.iter().flat_map(|each| [each.0.raw(), each.1.raw()]);
        let occurrences = Value::Tuple(numbers.map(|number| Value::Scalar(number.into())).collect());
        Firing {
            transition: self.occurrences.first().map_or(TransitionId::new(0), |start| start.1),
            binding: [occurrences, Value::Tuple(self.values.iter().map(Token::to_value).collect())].into(),
        }
    }

    pub(super) fn of(firing: &Firing) -> Option<Self> {
        let [occurrences, Value::Tuple(values), ..] = &*firing.binding else { return None };
        let numbers: Vec<u32> = occurrences.scalars().into_iter().map(u32::try_from).try_collect().ok()?;
        let occurrence =
            |(instance, transition)| (InstanceId::from_raw(instance), TransitionId::from_raw(transition));
        let joint = Self {
            occurrences: numbers.into_iter().tuples().map(occurrence).collect(),
            values: values.iter().map(Token::from_value).collect::<Option<_>>()?,
        };
        (joint.occurrences.first()?.1 == firing.transition).then_some(joint)
    }
}

impl From<Fault> for FiringError {
    fn from(_: Fault) -> Self {
        Self::TooLong
    }
}

impl ReferenceNet {
    fn stepper_at(&self, marking: &ReferenceMarking) -> (Stepper<'_>, Vec<MarkingId>) {
        let mut stepper = Stepper::new(self);
        let markings = marking.instances.iter().map(|instance| stepper.shelf.adopt(instance)).collect();
        (stepper, markings)
    }

    /// What follows an enabled firing.
    pub(super) fn after(&self, marking: &ReferenceMarking, joint: &Joint) -> Result<ReferenceMarking, Fault> {
        let (mut stepper, markings) = self.stepper_at(marking);
        let (mut next, names) = (Vec::new(), self.names_in(marking, joint));
        let origins = stepper.successor(&markings, &Effects::of(self, joint)?, &mut next)?;
        let names = origins.iter().map(|origin| names[origin.index()]).collect();
        Ok(ReferenceMarking {
            names,
            instances: next.into_iter().map(|id| stepper.shelf.share(id)).collect(),
        })
    }

    /// The occurrences of all enabled firings, if the condition depends on them.
    fn enabled(&self, marking: &ReferenceMarking, condition: &Condition) -> Result<Vec<Occurrence>, Fault> {
        let (mut stepper, markings) = self.stepper_at(marking);
        let (mut enabled, is_wanted) = (crate::HashSet::default(), depends_on_enabling(condition));
        let mut note = |joint: &Joint| {
            enabled.extend(joint.occurrences.iter().copied());
            ControlFlow::Continue(())
        };
        stepper.all_firings(&markings, |_| is_wanted, &mut note).map(|_| enabled.into_iter().collect())
    }

    /// Whether a firing that `starts` allows is `wanted`. With a fault it may be, so that no deadlock is claimed.
    fn has_firing(
        &self,
        marking: &ReferenceMarking,
        starts: impl Fn(Occurrence) -> bool,
        wanted: impl Fn(&Joint) -> bool,
    ) -> bool {
        let (mut stepper, markings) = self.stepper_at(marking);
        let mut look =
            |joint: &Joint| if wanted(joint) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) };
        stepper.all_firings(&markings, starts, &mut look) != Ok(ControlFlow::Continue(()))
    }

    /// Why it cannot be said what the marking enables, if so.
    pub fn fault(&self, marking: &ReferenceMarking) -> Option<Fault> {
        self.enabled(marking, &Condition::Deadlock).err()
    }
}

impl TokenGame for ReferenceNet {
    type Marking = ReferenceMarking;

    fn transition_count(&self) -> usize {
        self.transitions.len()
    }

    fn initial_marking(&self) -> ReferenceMarking {
        ReferenceMarking { instances: vec![self.templates[ROOT_TEMPLATE].initial.clone()], names: vec![ROOT] }
    }

    fn is_enabled(&self, marking: &ReferenceMarking, transition: TransitionId) -> bool {
        let is_called = self.transitions[transition].uplink.is_some();
        let takes_part = |joint: &Joint| joint.occurrences.iter().any(|each| each.1 == transition);
        self.has_firing(marking, |start| is_called || start.1 == transition, takes_part)
    }

    fn is_deadlock(&self, marking: &ReferenceMarking) -> bool {
        !self.has_firing(marking, |_| true, |_| true)
    }

    /// Only those that the transition starts. A fault shows as one more, which cannot be fired.
    fn firings(&self, marking: &ReferenceMarking, transition: TransitionId, most: usize) -> Vec<Firing> {
        if most == 0 || !marking.instances.iter().any(|instance| instance.ready.contains(&transition)) {
            return Vec::new();
        }
        let (mut stepper, markings) = self.stepper_at(marking);
        let mut firings = Vec::new();
        let mut note = |joint: &Joint| {
            firings.push(self.named(marking, joint));
            if firings.len() < most { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        };
        if stepper.all_firings(&markings, |start| start.1 == transition, &mut note).is_err() {
            firings.push(transition.into());
        }
        firings.sort_unstable_by(|one, other| one.binding.cmp(&other.binding));
        firings
    }

    fn fire(&self, marking: &mut ReferenceMarking, firing: &Firing) -> Result<(), FiringError> {
        let Some(joint) = Joint::of(firing) else {
            return Err(self
                .fault(marking)
                .map_or(FiringError::Malformed(firing.transition), FiringError::from));
        };
        let (mut stepper, markings) = self.stepper_at(marking);
        if !stepper.enables(&markings, &joint)? {
            return Err(FiringError::Disabled(firing.transition));
        }
        *marking = self.after(marking, &joint)?;
        Ok(())
    }

    fn value(&self, marking: &ReferenceMarking, sum: &Sum) -> i128 {
        let enabled = self.enabled(marking, &Condition::AtMost(sum.clone(), 0)).unwrap_or_default();
        let (stepper, markings) = self.stepper_at(marking);
        Sight::new(&stepper.shelf, &markings, &enabled).value(sum)
    }

    fn can_evaluate(&self, marking: &ReferenceMarking, condition: &Condition) -> bool {
        self.enabled(marking, condition).is_ok()
    }

    fn holdings(&self, marking: &ReferenceMarking) -> Vec<Holding> {
        Self::named_holdings(marking)
    }

    fn is_monotone(&self) -> bool {
        false
    }

    fn transfers_tell_all(&self) -> bool {
        false
    }

    /// Only for a firing with names. They hold in the one marking that it was named in.
    fn transfers(&self, firing: &Firing) -> Result<Vec<Transfer>, FiringError> {
        Self::named_transfers(firing).ok_or(FiringError::Malformed(firing.transition))
    }

    fn extrapolate(
        &self,
        _: &ReferenceMarking,
        _: &ReferenceMarking,
        _: u64,
    ) -> Result<ReferenceMarking, Rejection> {
        Err(Rejection::TooLong)
    }

    fn fired(&self, firing: &Firing) -> Vec<TransitionId> {
        Joint::of(firing).iter().flat_map(|joint| &joint.occurrences).map(|each| each.1).collect()
    }
}
