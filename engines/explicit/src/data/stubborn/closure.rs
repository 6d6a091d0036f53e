//! Growing one stubborn set until it is closed.

use std::rc::Rc;

use petrace_model::{PlaceId, TransitionId};
use petrace_toolbox::firing::{Gate, Quantity};

use super::classes::{Catalogue, ClassId, Party, PartyId};
use super::goals::{Goal, Influences, Move};
use crate::StubbornSet;
use crate::data::compile::{Role, Step, Touches};
use crate::data::heap::{Datum, NOTHING};
use crate::data::instances::{Instances, Label, Truth};
use crate::data::machine::Machine;
use crate::data::watch::Watch;
use crate::data::{Failure, join};
use crate::pt::Direction::{Down, Up};

/// Going backwards through a counter could take in all its values, one by one.
const MOST_WORK_FOR_A_SET: u64 = 1 << 13;

/// What a closure keeps from one set to the next, so as not to allocate.
#[derive(Default)]
pub struct Tables {
    stamp: u64,
    /// For each enabled label, the last set that it was in.
    stamps: Vec<u64>,
    members: Vec<usize>,
    /// Each with the moves that help it, and the last set that it was in.
    goals: Vec<(Goal, Rc<[Move]>, u64)>,
    /// No enabled member may undo one of these.
    unspoilt: Option<Rc<[Move]>>,
    pending_goals: Vec<Goal>,
    pending_parties: Vec<PartyId>,
    pending_classes: Vec<ClassId>,
    seed: usize,
    /// The set is given up once it has this many enabled members.
    limit: usize,
}

pub struct Closure<'a, 'net> {
    pub touches: &'a Touches,
    pub catalogue: &'a mut Catalogue,
    pub influences: &'a mut Influences,
    pub tables: &'a mut Tables,
    /// Sorted by transition and key.
    pub enabled: &'a [Label],
    pub watch: &'a Watch,
    pub machine: &'a mut Machine<'net>,
    pub instances: &'a mut Instances,
    pub seeks_errors: bool,
}

impl Closure<'_, '_> {
    pub fn prepare(&mut self, goals: &[Goal], unspoilt: Option<Goal>) -> Result<(), Failure> {
        self.tables.stamps.resize(self.enabled.len(), 0);
        self.tables.unspoilt = unspoilt.map(|goal| self.helping(goal)).transpose()?;
        self.tables.goals.clear();
        for &goal in goals {
            let moves = self.helping(goal)?;
            self.tables.goals.push((goal, moves, 0));
        }
        Ok(())
    }

    fn helping(&mut self, goal: Goal) -> Result<Rc<[Move]>, Failure> {
        self.catalogue.work += 1;
        self.influences.helping(goal, self.watch, self.touches, self.machine)
    }

    /// Starts a set that is of use only if it has fewer enabled members than the limit.
    pub fn start(&mut self, limit: usize) {
        let tables = &mut *self.tables;
        (tables.stamp, tables.seed, tables.limit) = (tables.stamp + 1, 0, limit);
        tables.members.clear();
        tables.pending_goals.clear();
        tables.pending_parties.clear();
        tables.pending_classes.clear();
    }

    pub fn add_seed(&mut self, seed: usize, is_key: bool) -> Result<(), Failure> {
        self.tables.seed = seed;
        self.tables.add_member(seed);
        if is_key { self.add_disabling(seed) } else { Ok(()) }
    }

    /// Closes the set, and makes it the `best` unless it is given up.
    pub fn finish(&mut self, has_every_goal: bool, best: &mut StubbornSet) -> Result<(), Failure> {
        let Tables { goals, pending_goals, stamp, .. } = self.tables;
        for goal in goals.iter_mut().filter(|_| has_every_goal) {
            goal.2 = *stamp;
            pending_goals.push(goal.0);
        }
        let (mut closed, deadline) = (0, self.catalogue.work + MOST_WORK_FOR_A_SET);
        while self.tables.members.len() < self.tables.limit && self.catalogue.work < deadline {
            self.catalogue.work += 1;
            if let Some(&member) = self.tables.members.get(closed) {
                closed += 1;
                self.add_conflicting(member)?;
            } else if let Some(class) = self.tables.pending_classes.pop() {
                self.explain(class)?;
            } else if let Some(party) = self.tables.pending_parties.pop() {
                for position in self.catalogue.classes_of(party, self.touches, self.machine)? {
                    self.add_class(self.catalogue.members[position]);
                }
            } else if let Some(goal) = self.tables.pending_goals.pop() {
                self.add_necessary(goal)?;
            } else {
                let Tables { members, goals, stamp, .. } = self.tables;
                best.members.clone_from(members);
                best.postpones = self.seeks_errors || goals.iter().any(|goal| goal.2 != *stamp);
                break;
            }
        }
        Ok(())
    }

    fn add_class(&mut self, id: ClassId) {
        if std::mem::replace(&mut self.catalogue.classes[id].stamp, self.tables.stamp) != self.tables.stamp {
            self.tables.pending_classes.push(id);
        }
    }

    fn add(&mut self, place: PlaceId, sketch: Datum, role: Role) {
        let party = self.catalogue.party(place, sketch, role, self.machine);
        self.tables.add_party(party, self.catalogue);
    }

    /// Adds all that an enabled member could disable: bindings, their errors, and goals.
    fn add_conflicting(&mut self, member: usize) -> Result<(), Failure> {
        let label = &self.enabled[member];
        for position in self.instances.effects_of(label, self.machine)? {
            let effect = self.instances.effect(position);
            for at in 0..self.instances.changes(effect).len() {
                let (place, [colour, change]) = (effect.place, self.instances.changes(effect)[at]);
                let direction = if change > 0 { Up } else { Down };
                self.add(place, colour, Role::Fears(direction));
                if self.seeks_errors && self.machine.program.capacities[place].is_some() {
                    self.add(place, colour, Role::Moves(Up));
                }
                self.catalogue.work += 1 + self.tables.goals.len() as u64 / 4;
                self.tables.note_move(Move { place, colour, direction });
            }
        }
        if self.seeks_errors && self.touches.by_transition[label.transition].inhibitor_can_err {
            self.instances.load(label, self.machine);
            add_inhibitors(label.transition, true, self.touches, self.catalogue, self.tables, self.machine)?;
        }
        Ok(())
    }

    /// Adds all that could disable an enabled label.
    fn add_disabling(&mut self, position: usize) -> Result<(), Failure> {
        let label = &self.enabled[position];
        self.instances.load(label, self.machine);
        let id = self.instances.find(label.transition, self.machine)?;
        self.instances.has_erring_output(id, self.machine)?;
        for (cells, direction) in [(self.instances.inputs(id), Down), (self.instances.ceilings(id), Up)] {
            for cell in cells {
                let party =
                    self.catalogue.party(cell.place, cell.colour, Role::Moves(direction), self.machine);
                self.tables.add_party(party, self.catalogue);
            }
        }
        add_inhibitors(label.transition, true, self.touches, self.catalogue, self.tables, self.machine)
    }

    /// Adds bindings of which one must fire before the goal, which does not hold, can.
    fn add_necessary(&mut self, goal: Goal) -> Result<(), Failure> {
        let monitor = self.watch.last_monitor();
        let enabled_ones = |counter| match monitor.quantity(counter) {
            Quantity::Enabled(transitions) => Some(transitions),
            Quantity::Tokens(_) => None,
        };
        match if let Goal::Gate(gate) = goal { Some(monitor.gate(gate)) } else { None } {
            Some(Gate::Any(operands)) => {
                self.tables.pending_goals.extend(operands.iter().copied().map(Goal::Gate))
            }
            Some(Gate::All(operands)) => {
                let mut cheapest = None;
                for &operand in operands.iter().filter(|&&operand| !monitor.gate_holds(operand)) {
                    let cost = match *monitor.gate(operand) {
                        Gate::AtMost(counter, _) if enabled_ones(counter).is_some() => 0,
                        _ => self.helping(Goal::Gate(operand))?.len(),
                    };
                    cheapest = cheapest.into_iter().chain([(cost, operand)]).min();
                }
                self.tables.pending_goals.extend(cheapest.map(|(_, operand)| Goal::Gate(operand)));
            }
            Some(&Gate::Above(counter, _)) if let Some(transitions) = enabled_ones(counter) => {
                for &transition in transitions {
                    self.machine.variables.raw.fill(NOTHING);
                    let class = self.catalogue.class(transition, self.touches, self.machine)?;
                    self.add_class(class);
                }
            }
            Some(&Gate::AtMost(counter, _)) if let Some(transitions) = enabled_ones(counter) => {
                let mut candidates = self.tables.members.iter().copied().chain(0..self.enabled.len());
                let key = candidates
                    .find(|&each| transitions.binary_search(&self.enabled[each].transition).is_ok());
                self.add_disabling(key.ok_or(Failure::IllTyped)?)?;
            }
            _ => self
                .helping(goal)?
                .iter()
                .for_each(|each| self.add(each.place, each.colour, Role::Moves(each.direction))),
        }
        Ok(())
    }

    /// Finds the enabled bindings of a class, and adds for each other one all that could remove one reason why it
    /// is not. An input that no token agrees with is a reason for them all. Otherwise an input splits the class:
    /// into the bindings that lack its token, and a smaller class for each token that is there.
    fn explain(&mut self, class: ClassId) -> Result<(), Failure> {
        let Some(inputs) = self.catalogue.classes[class].inputs.clone() else { return Ok(()) };
        let mut scapegoat = None;
        for party in inputs.clone() {
            let party = self.catalogue.suppliers[party];
            if !self.is_supplied(party) {
                match self.cost(party)? {
                    0 => return Ok(()),
                    cost => scapegoat = scapegoat.into_iter().chain([(cost, party)]).min(),
                }
            }
        }
        if let Some((_, party)) = scapegoat {
            self.tables.add_party(party, self.catalogue);
            return Ok(());
        }

        let (transition, touches) = (self.catalogue.classes[class].transition, self.touches);
        let mut split = None;
        for (position, &touch) in inputs.zip(&touches.by_transition[transition].inputs) {
            let party = self.catalogue.suppliers[position];
            if self.catalogue.parties[party].has_holes {
                self.catalogue.load(class, self.machine);
                if touches.all[touch].pattern.binds(&self.machine.variables.raw) {
                    split = split.into_iter().chain([(self.cost(party)?, party, touch)]).min();
                }
            }
        }
        let Some((_, party, touch)) = split else { return self.explain_each(class) };
        self.tables.add_party(party, self.catalogue);
        let (touch, sketch) = (&touches.all[touch], self.catalogue.parties[party].sketch);
        for at in 0..self.machine.bags.entries(touch.place).len() {
            let colour = self.machine.bags.entries(touch.place)[at][0];
            if self.machine.agree(touch.place, sketch, colour) {
                self.catalogue.load(class, self.machine);
                let Machine { variables, heap, program, .. } = self.machine;
                if touch.pattern.matches(colour, &mut variables.raw, heap, program.net) {
                    let smaller = self.catalogue.class(transition, touches, self.machine)?;
                    self.add_class(smaller);
                }
            }
        }
        Ok(())
    }

    /// Whether a token is there that agrees with the party's sketch.
    fn is_supplied(&mut self, party: PartyId) -> bool {
        let Party { place, sketch, has_holes, .. } = self.catalogue.parties[party];
        let entries = self.machine.bags.entries(place);
        self.catalogue.work += if has_holes { entries.len() as u64 / 4 } else { 0 };
        match has_holes {
            true => entries.iter().any(|entry| self.machine.agree(place, sketch, entry[0])),
            false => self.machine.bags.count(place, sketch) > 0,
        }
    }

    /// How many classes the party would add.
    fn cost(&mut self, party: PartyId) -> Result<usize, Failure> {
        if self.catalogue.parties[party].stamp == self.tables.stamp {
            return Ok(0);
        }
        let members = self.catalogue.classes_of(party, self.touches, self.machine)?;
        let Catalogue { members: all, classes, .. } = &*self.catalogue;
        Ok(all[members].iter().filter(|&&class| classes[class].stamp != self.tables.stamp).count())
    }

    /// For a class that has left only picked and free variables unbound.
    fn explain_each(&mut self, class: ClassId) -> Result<(), Failure> {
        let Self { touches, catalogue, tables, enabled, machine, instances, .. } = self;
        let transition = catalogue.classes[class].transition;
        let rule = &machine.program.rules[transition];
        catalogue.load(class, machine);
        let picks = &rule.steps[rule.steps.partition_point(|step| matches!(step, Step::Scan { .. }))..];
        join::candidates(picks, machine, &mut |machine, _| {
            catalogue.work += 2;
            let id = instances.find(transition, machine)?;
            let key = (transition, instances.label(id).key);
            if let Ok(position) = enabled.binary_search_by_key(&key, |label| (label.transition, label.key)) {
                tables.add_member(position);
                return Ok(());
            }
            let missing =
                instances.inputs(id).iter().find(|input| input.is_missing(&machine.bags, &machine.heap));
            let reason = if let Some(&input) = missing {
                Some((input, Up))
            } else if instances.guard(id, machine)? == Truth::False {
                None
            } else if rule.inhibitor.as_ref().map_or(Ok(Some(0)), |term| machine.evaluate(term))? != Some(0) {
                return add_inhibitors(transition, false, touches, catalogue, tables, machine);
            } else if instances.has_erring_input(id) || instances.has_erring_output(id, machine)? {
                None
            } else {
                instances
                    .ceilings(id)
                    .iter()
                    .find(|ceiling| ceiling.is_exceeded(&machine.bags))
                    .map(|&cell| (cell, Down))
            };
            if let Some((cell, direction)) = reason {
                let party = catalogue.party(cell.place, cell.colour, Role::Moves(direction), machine);
                tables.add_party(party, catalogue);
            }
            Ok(())
        })
    }
}

/// Adds all that could make the inhibitor of the machine's binding come to have this truth.
fn add_inhibitors(
    transition: TransitionId,
    truth: bool,
    touches: &Touches,
    catalogue: &mut Catalogue,
    tables: &mut Tables,
    machine: &mut Machine,
) -> Result<(), Failure> {
    for &(touch, inhibiting) in &touches.by_transition[transition].inhibitors {
        let (touch, way) = (&touches.all[touch], if truth { inhibiting } else { inhibiting.opposite() });
        let sketch = touch.sketch(machine)?;
        let party = catalogue.party(touch.place, sketch, Role::Moves(way), machine);
        tables.add_party(party, catalogue);
    }
    Ok(())
}

impl Tables {
    fn add_member(&mut self, position: usize) {
        if std::mem::replace(&mut self.stamps[position], self.stamp) != self.stamp {
            self.members.push(position);
            // The set of an earlier seed would be part of this one, or nearly.
            if position < self.seed {
                self.limit = 0;
            }
        }
    }

    fn add_party(&mut self, party: PartyId, catalogue: &mut Catalogue) {
        if std::mem::replace(&mut catalogue.parties[party].stamp, self.stamp) != self.stamp {
            self.pending_parties.push(party);
        }
    }

    /// Takes in the goals that an enabled member's move could undo.
    fn note_move(&mut self, made: Move) {
        let undoes = |helping: &[Move]| {
            let at_the_place = helping[helping.partition_point(|each| each.place < made.place)..].iter();
            at_the_place
                .take_while(|each| each.place == made.place)
                .any(|each| each.direction != made.direction && [NOTHING, made.colour].contains(&each.colour))
        };
        if self.unspoilt.as_deref().is_some_and(undoes) {
            self.limit = 0;
        }
        for (goal, helping, stamp) in &mut self.goals {
            if *stamp != self.stamp && undoes(helping) {
                *stamp = self.stamp;
                self.pending_goals.push(*goal);
            }
        }
    }
}
