//! The search for the ways in which a spontaneous transition can fire, with all those that it calls.
//!
//! It backtracks over two kinds of goal: an input or test arc picks a token, and a downlink picks a transition
//! with a fitting uplink. Arcs come first, so that a recursion which takes tokens ends. Calls are served in the
//! order in which they arose, as far as their targets are known. A variable that stays unknown disables the firing.

use std::ops::{ControlFlow, Range};

use super::instance::System;
use super::unification::{self, CellId, Frame, Terms};
use super::{ChannelId, Fault, InscribedArc, Instance, InstanceId, ReferenceNet, Token};
use crate::{ArcKind, TemplateId, TransitionId};

/// A chain that takes in more transitions than this counts as endless.
const MOST_OCCURRENCES: usize = 1000;

/// A transition of an instance.
pub type Occurrence = (InstanceId, TransitionId);

/// Transitions that fire together. The instances that they create are numbered after those of the marking.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Joint {
    /// The spontaneous one first.
    pub occurrences: Vec<Occurrence>,
    /// The variables of each in turn.
    pub values: Vec<Token>,
}

#[derive(Clone, Copy)]
struct Demand<'n> {
    instance: InstanceId,
    arc: &'n InscribedArc,
    token: CellId,
}

struct Call {
    target: CellId,
    channel: ChannelId,
    arguments: Range<usize>,
    is_served: bool,
}

#[derive(Clone, Copy)]
enum Goal {
    /// The first demand that has no token.
    Demand,
    Call(usize, InstanceId),
}

#[derive(Clone, Copy, Default)]
struct Mark {
    terms: unification::Mark,
    occurrences: u32,
    demands: u32,
    picked: u32,
    inhibitors: u32,
    calls: u32,
    served: u32,
    created: u32,
}

struct Choice {
    goal: Goal,
    untried: Range<usize>,
    mark: Mark,
}

pub(super) struct Search<'n> {
    net: &'n ReferenceNet,
    pub terms: Terms,
    joint: Joint,
    frames: Vec<Frame>,
    demands: Vec<Demand<'n>>,
    /// For the first demands, the position of the token among those of the instance.
    picked: Vec<usize>,
    inhibitors: Vec<Demand<'n>>,
    calls: Vec<Call>,
    served: Vec<usize>,
    created: Vec<TemplateId>,
    choices: Vec<Choice>,
}

impl<'n> Search<'n> {
    pub fn new(net: &'n ReferenceNet) -> Self {
        let (terms, joint, frames, demands, picked, inhibitors, calls, served, created, choices) =
            Default::default();
        Self { net, terms, joint, frames, demands, picked, inhibitors, calls, served, created, choices }
    }

    /// Shows `found` each firing that `start` begins, until it has had enough.
    pub fn run(
        &mut self,
        system: System,
        start: Occurrence,
        found: &mut dyn FnMut(&Joint) -> ControlFlow<()>,
    ) -> Result<ControlFlow<()>, Fault> {
        self.go_back(Mark::default());
        self.choices.clear();
        let mut is_possible = self.enter(system, start, 0..0)?;
        loop {
            if is_possible && self.terms.calculate()? {
                match self.next_goal(system) {
                    Some((goal, untried)) => self.choices.push(Choice { goal, untried, mark: self.mark() }),
                    None if self.is_complete(system)? && found(&self.joint).is_break() => {
                        return Ok(ControlFlow::Break(()));
                    }
                    None => {}
                }
            }
            let (goal, alternative, mark) = loop {
                let Some(choice) = self.choices.last_mut() else { return Ok(ControlFlow::Continue(())) };
                match choice.untried.next() {
                    Some(alternative) => break (choice.goal, alternative, choice.mark),
                    None => _ = self.choices.pop(),
                }
            };
            self.go_back(mark);
            self.terms.spend(1 + (self.calls.len() + self.picked.len()) / 4)?;
            is_possible = match goal {
                Goal::Demand => self.pick(system, alternative),
                Goal::Call(call, target) => self.serve(system, call, target, alternative)?,
            };
        }
    }

    #[inline]
    fn mark(&self) -> Mark {
        Mark {
            terms: self.terms.mark(),
            occurrences: self.frames.len() as u32,
            demands: self.demands.len() as u32,
            picked: self.picked.len() as u32,
            inhibitors: self.inhibitors.len() as u32,
            calls: self.calls.len() as u32,
            served: self.served.len() as u32,
            created: self.created.len() as u32,
        }
    }

    #[inline]
    fn go_back(&mut self, mark: Mark) {
        self.terms.go_back(mark.terms);
        for &call in &self.served[mark.served as usize..] {
            self.calls[call].is_served = false;
        }
        self.served.truncate(mark.served as usize);
        self.calls.truncate(mark.calls as usize);
        self.frames.truncate(mark.occurrences as usize);
        self.joint.occurrences.truncate(mark.occurrences as usize);
        self.demands.truncate(mark.demands as usize);
        self.picked.truncate(mark.picked as usize);
        self.inhibitors.truncate(mark.inhibitors as usize);
        self.created.truncate(mark.created as usize);
    }

    #[inline]
    fn instance<'a>(&self, system: System<'a>, id: InstanceId) -> &'a Instance
    where
        'n: 'a,
    {
        match id.index().checked_sub(system.markings.len()) {
            None => system.instance(id),
            Some(fresh) => &self.net.templates[self.created[fresh]].blank,
        }
    }

    /// Adds an occurrence, which is called with these arguments.
    fn enter(
        &mut self,
        system: System,
        (instance, id): Occurrence,
        arguments: Range<usize>,
    ) -> Result<bool, Fault> {
        let transition = &self.net.transitions[id];
        let parameters = transition.uplink.as_ref().map_or(&[][..], |link| &link.arguments);
        if parameters.len() != arguments.len() {
            return Ok(false);
        } else if self.frames.len() >= MOST_OCCURRENCES {
            return Err(Fault::Endless(id));
        }
        let terms = &mut self.terms;
        terms.spend(2 + transition.variables.len() + transition.arcs.len() + transition.downlinks.len())?;
        let frame = terms.frame(instance, transition.variables.len());
        self.frames.push(frame);
        self.joint.occurrences.push((instance, id));
        let mut fits = true;
        for (parameter, argument) in parameters.iter().zip(arguments) {
            let parameter = terms.build(parameter, frame);
            fits = fits && terms.unify(parameter, terms.part(argument), 0)?;
        }
        for &(variable, template) in &transition.creations {
            let fresh = Token::Instance(InstanceId::new(system.markings.len() + self.created.len()));
            self.created.push(template);
            fits = fits && terms.match_token(frame.first_variable + variable.index(), &fresh);
        }
        for (left, right) in &transition.equations {
            let (left, right) = (terms.build(left, frame), terms.build(right, frame));
            fits = fits && terms.unify(left, right, 0)?;
        }
        if !fits {
            return Ok(false);
        }
        for arc in &transition.arcs {
            let demand = Demand { instance, arc, token: terms.build(&arc.token, frame) };
            match arc.kind {
                ArcKind::Input | ArcKind::Read => self.demands.push(demand),
                ArcKind::Inhibitor => self.inhibitors.push(demand),
                ArcKind::Output | ArcKind::Reset => {}
            }
        }
        for (target, link) in &transition.downlinks {
            let (target, arguments) = (terms.build(target, frame), terms.build_all(&link.arguments, frame));
            self.calls.push(Call { target, channel: link.channel, arguments, is_served: false });
        }
        Ok(true)
    }

    /// With its alternatives. A call that nobody can answer comes before all else, since it ends the branch.
    #[inline]
    fn next_goal(&self, system: System) -> Option<(Goal, Range<usize>)> {
        let mut first_call = None;
        for (position, call) in self.calls.iter().enumerate().filter(|each| !each.1.is_served) {
            let Some(target) = self.terms.instance(call.target) else { continue };
            let offers = self.instance(system, target).offers(call.channel).len();
            if offers == 0 {
                return Some((Goal::Call(position, target), 0..0));
            }
            first_call.get_or_insert((Goal::Call(position, target), 0..offers));
        }
        let demand = self.demands.get(self.picked.len());
        demand
            .map(|each| (Goal::Demand, self.instance(system, each.instance).span(each.arc.place)))
            .or(first_call)
    }

    #[inline]
    fn pick(&mut self, system: System, position: usize) -> bool {
        let demand = self.demands[self.picked.len()];
        let held = &self.instance(system, demand.instance).tokens[position];
        if !self.terms.match_token(demand.token, &held.token) {
            return false;
        }
        self.picked.push(position);
        let (mut taken, mut tested) = (0_u128, 0);
        for (rival, &picked) in self.demands.iter().zip(&self.picked) {
            match rival.arc.kind {
                _ if picked != position || rival.instance != demand.instance => {}
                ArcKind::Input => taken += u128::from(rival.arc.weight),
                _ => tested = tested.max(rival.arc.weight),
            }
        }
        taken + u128::from(tested) <= held.count.into()
    }

    fn serve(
        &mut self,
        system: System,
        call: usize,
        target: InstanceId,
        offer: usize,
    ) -> Result<bool, Fault> {
        let transition = self.instance(system, target).offers(self.calls[call].channel)[offer].1;
        self.calls[call].is_served = true;
        self.served.push(call);
        self.enter(system, (target, transition), self.calls[call].arguments.clone())
    }

    /// With no goal left: whether everything is known and nothing inhibits. It fills in the values.
    fn is_complete(&mut self, system: System) -> Result<bool, Fault> {
        if self.served.len() < self.calls.len() || !self.terms.is_all_calculated() {
            return Ok(false);
        }
        self.joint.values.clear();
        for (frame, &(_, transition)) in self.frames.iter().zip(&self.joint.occurrences) {
            for (id, variable) in self.net.transitions[transition].variables.iter_enumerated() {
                match self.terms.value(frame.first_variable + id.index(), 0)? {
                    Some(token) if variable.declared.is_none_or(|declared| declared.admits(&token)) => {
                        self.joint.values.push(token);
                    }
                    _ => return Ok(false),
                }
            }
        }
        self.terms.spend(self.joint.values.len() + self.inhibitors.len())?;
        for position in 0..self.inhibitors.len() {
            let Demand { instance, arc, token } = self.inhibitors[position];
            let instance = self.instance(system, instance);
            if self.terms.value(token, 0)?.is_none_or(|token| instance.count(arc.place, &token) >= arc.weight)
            {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
