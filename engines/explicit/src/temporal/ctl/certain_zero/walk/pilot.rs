//! Chooses the steps of a walk.

use petrace_contract::Stop;
use petrace_model::TransitionId;

use super::style::{Heading, Steering, Style};
use crate::temporal::compass::Course;
use crate::temporal::ctl::certain_zero::Checker;
use crate::temporal::ctl::certain_zero::tools::Target;
use crate::temporal::ctl::formula::{Formula, NodeId, Until};
use crate::temporal::manner::Chooser;
use crate::walk::{Counting, Pilot as _};
use crate::{ConditionId, Semantics};

/// The most doublings of a stride, which keeps sources from flooding the counts.
const LONGEST_STRIDE: u32 = 32;

enum Guide {
    Nothing,
    Plans(Course),
    /// With the distance to the aim.
    Descent(ConditionId, u64),
    Stubborn(ConditionId),
    Counts(Counting),
    /// What is left of the steps, the last first.
    Replay(Vec<(TransitionId, u64)>),
}

pub struct Pilot<Label> {
    style: Style,
    chooser: Chooser<Label>,
    guide: Guide,
    /// Until it is first reached.
    aim: Option<ConditionId>,
    /// The last label chosen, and how many more times it should fire.
    stride: Option<(Label, u64)>,
    /// Whether the chooser has been asked at the current marking.
    has_asked: bool,
}

impl<Label: Clone> Pilot<Label> {
    /// Hears that the chosen label has fired for good.
    pub fn moved(&mut self, transition: TransitionId, times: u64) {
        self.has_asked = false;
        self.stride.iter_mut().for_each(|stride| stride.1 = stride.1.saturating_sub(times));
        if let Guide::Counts(counting) = &mut self.guide {
            counting.moved(transition, times, 0);
        }
    }

    /// Hears that the walk has moved to another marking of the same orbit.
    pub fn jumped(&mut self) {
        self.has_asked = false;
    }

    /// Whether the step just tried leads no further from the aim, or need not. `must` takes it anyway.
    pub fn approves(&mut self, semantics: &mut impl Semantics, must: bool) -> Result<bool, Stop> {
        let Guide::Descent(aim, distance) = &mut self.guide else { return Ok(true) };
        let new = semantics.distance(*aim)?;
        let approves = must || new <= *distance;
        *distance = if approves { new } else { *distance };
        Ok(approves)
    }

    /// Whether the aim holds for the first time.
    pub fn has_arrived(&mut self, semantics: &mut impl Semantics) -> Result<bool, Stop> {
        let has_arrived = self.aim.map_or(Ok(false), |aim| semantics.holds(aim))?;
        self.aim = self.aim.filter(|_| !has_arrived);
        Ok(has_arrived)
    }
}

impl<S: Semantics> Checker<'_, '_, '_, S> {
    pub(super) fn pilot(&mut self, node: NodeId, until: Until, style: Style) -> Pilot<S::Label> {
        let target = match style.heading {
            Heading::Deadlock if !self.session.knowledge().deadlock_free => {
                Target::Deadlock(if until.weak { until.hold } else { until.goal })
            }
            _ => Target::Sketch(if until.goal == Formula::FALSE { until.hold } else { until.goal }),
        };
        let is_aimed = matches!(style.steering, Steering::Plans | Steering::Descent | Steering::Stubborn);
        let aim = is_aimed.then(|| self.tools.aim(target, self.formulas, self.graph)).flatten();
        let tools = &mut *self.tools;
        let guide = match (style.steering, aim) {
            (Steering::Plans, Some(aim)) => {
                tools.compass.vary();
                Guide::Plans(Course::new(aim, 0))
            }
            (Steering::Descent, Some(aim)) => Guide::Descent(aim, u64::MAX),
            (Steering::Stubborn, Some(aim)) => Guide::Stubborn(aim),
            (Steering::Counts, _)
                if let Some(counts) = tools.random.choice(tools.foresight.suggestions(node)) =>
            {
                Guide::Counts(Counting::new(counts, &mut tools.random))
            }
            (Steering::Replay, _) if let Some(success) = tools.successes.get(&node) => {
                Guide::Replay(success.steps.iter().rev().copied().collect())
            }
            _ => Guide::Nothing,
        };
        let mut chooser = Chooser::new();
        chooser.change_ways(&mut tools.random);
        Pilot { style, chooser, guide, aim, stride: None, has_asked: false }
    }

    /// An enabled label, and how often to fire it. `is_retry` says that the last one was taken back.
    pub(super) fn choose(
        &mut self,
        pilot: &mut Pilot<S::Label>,
        is_retry: bool,
    ) -> Result<Option<(S::Label, u64)>, Stop> {
        let goes_on = match &pilot.stride {
            Some((label, 1..)) if !is_retry => self.graph.semantics().is_enabled(label)?,
            _ => false,
        };
        if !goes_on {
            pilot.stride = self.guided(&mut pilot.guide, pilot.style, is_retry)?;
        }
        if pilot.stride.is_none() && !matches!(pilot.guide, Guide::Replay(_)) {
            let (semantics, random) = (self.graph.semantics(), &mut self.tools.random);
            let is_retry = std::mem::replace(&mut pilot.has_asked, true);
            let label =
                pilot.chooser.choose(pilot.style.manner, is_retry, semantics, random, self.session)?;
            pilot.stride = label.map(|label| (label, self.stride(pilot.style)));
        }
        Ok(pilot.stride.clone())
    }

    fn stride(&mut self, style: Style) -> u64 {
        let random = &mut self.tools.random;
        if random.u8(..) < style.bulk { 1 << random.u32(..2 * LONGEST_STRIDE).min(LONGEST_STRIDE) } else { 1 }
    }

    fn guided(
        &mut self,
        guide: &mut Guide,
        style: Style,
        is_retry: bool,
    ) -> Result<Option<(S::Label, u64)>, Stop> {
        let (semantics, tools) = (self.graph.semantics(), &mut *self.tools);
        Ok(match guide {
            Guide::Nothing | Guide::Descent(..) => None,
            Guide::Replay(steps) => {
                let mut next = None;
                while next.is_none()
                    && let Some((transition, times)) = steps.pop()
                {
                    next =
                        semantics.enabled_label(transition, &mut tools.random)?.map(|label| (label, times));
                }
                next
            }
            _ if is_retry && tools.random.bool() => None,
            Guide::Plans(course) => tools.compass.steer(course, semantics, self.session)?.map(|label| {
                let more = if style.bulk > 0 { course.take_wish(semantics.transition(&label)) } else { 0 };
                (label, more.saturating_add(1).min(1 << LONGEST_STRIDE))
            }),
            Guide::Counts(counting) => {
                let chosen = counting.choose(semantics, &mut tools.random)?;
                self.session.work(counting.take_work() / 4)?;
                chosen.map(|chosen| (chosen.label, chosen.times))
            }
            Guide::Stubborn(aim) => {
                let labels = self.stubborn_labels(*aim)?;
                self.tools.random.choice(labels).map(|label| (label, self.stride(style)))
            }
        })
    }
}
