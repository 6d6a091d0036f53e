//! Conditions, evaluated incrementally.
//!
//! Every atom compares a *counter* with a limit: a sum of tokens, or how many of some transitions are enabled.
//! A condition is a tree of gates without negations, each of which counts the operands that it still misses.
//! A move updates the counters that it touches, and the tree only where an atom flips.

use std::sync::Arc;

use index_vec::{IndexVec, index_vec};
use itertools::Itertools;
use petrace_model::{Coefficient, Condition, HashMap, PlaceId, Sum, TransitionId};
use smallvec::SmallVec;

index_vec::define_index_type! {
    /// A watched condition. They are numbered from zero, in the order watched.
    pub struct ConditionId = u32;
}

index_vec::define_index_type! {
    /// A watched sum, or any other quantity that an atom compares.
    pub struct CounterId = u32;
}

index_vec::define_index_type! {
    pub struct GateId = u32;
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Quantity {
    Tokens(Sum),
    /// How many of these are enabled. Sorted, each once.
    Enabled(Vec<TransitionId>),
}

#[derive(Clone, Debug)]
pub enum Gate {
    All(Box<[GateId]>),
    Any(Box<[GateId]>),
    AtMost(CounterId, i128),
    Above(CounterId, i128),
}

#[derive(Clone, Copy, Debug)]
enum Output {
    Gate(GateId),
    /// A condition that [`Monitor::next_reached`] has yet to report, and has not queued.
    Unreported(ConditionId),
    Nothing,
}

#[derive(Clone, Copy, Debug)]
struct Signal {
    /// The gate holds when this is zero or less.
    missing: i32,
    output: Output,
}

#[derive(Clone, Debug)]
struct Counter {
    value: i128,
    /// No atom flips while the value stays within `calm_from..=calm_to`.
    calm_from: i128,
    calm_to: i128,
    atoms: SmallVec<[GateId; 2]>,
    quantity: Arc<Quantity>,
}

#[derive(Clone, Debug, Default)]
struct Circuit {
    counters: IndexVec<CounterId, Counter>,
    gates: IndexVec<GateId, Gate>,
    signals: IndexVec<GateId, Signal>,
    roots: IndexVec<ConditionId, GateId>,
    /// Unreported conditions that have held, if only in the middle of a move.
    risen: Vec<ConditionId>,
}

#[derive(Clone, Debug)]
pub struct Monitor {
    circuit: Circuit,
    known: HashMap<Arc<Quantity>, CounterId>,
    by_place: IndexVec<PlaceId, Vec<(CounterId, Coefficient)>>,
    by_transition: IndexVec<TransitionId, Vec<CounterId>>,
}

impl Monitor {
    pub fn new(places: usize, transitions: usize) -> Self {
        Self {
            circuit: Circuit::default(),
            known: HashMap::default(),
            by_place: index_vec![Vec::new(); places],
            by_transition: index_vec![Vec::new(); transitions],
        }
    }

    /// One more number that sums may name as if it were a place.
    pub fn add_place(&mut self) -> PlaceId {
        self.by_place.push(Vec::new())
    }

    pub fn clear(&mut self) {
        for counter in std::mem::take(&mut self.circuit).counters {
            match &*counter.quantity {
                Quantity::Tokens(sum) => sum.places.iter().for_each(|term| self.by_place[term.0].clear()),
                Quantity::Enabled(all) => all.iter().for_each(|&each| self.by_transition[each].clear()),
            }
        }
        self.known.clear();
    }

    /// Starts to follow a condition. `measure` gives the present value of a quantity.
    pub fn watch(&mut self, condition: &Condition, measure: &dyn Fn(&Quantity) -> i128) -> ConditionId {
        let root = self.compile(condition, true, measure);
        let id = self.circuit.roots.push(root);
        self.circuit.risen.push(id);
        id
    }

    /// Starts to follow a quantity, unless it is followed already.
    pub fn count(&mut self, quantity: Quantity, measure: &dyn Fn(&Quantity) -> i128) -> CounterId {
        if let Some(&id) = self.known.get(&quantity) {
            return id;
        }
        let id = self.circuit.counters.next_idx();
        match &quantity {
            Quantity::Tokens(sum) => {
                sum.places.iter().for_each(|&(place, factor)| self.by_place[place].push((id, factor)));
            }
            Quantity::Enabled(all) => all.iter().for_each(|&each| self.by_transition[each].push(id)),
        }
        let (value, quantity) = (measure(&quantity), Arc::new(quantity));
        self.known.insert(quantity.clone(), id);
        let atoms = SmallVec::new();
        self.circuit.counters.push(Counter {
            value,
            calm_from: i128::MIN,
            calm_to: i128::MAX,
            atoms,
            quantity,
        })
    }

    /// A gate that holds when the condition's truth is `wanted`.
    fn compile(
        &mut self,
        condition: &Condition,
        wanted: bool,
        measure: &dyn Fn(&Quantity) -> i128,
    ) -> GateId {
        let (quantity, limit, at_most) = match condition {
            Condition::Not(inner) => return self.compile(inner, !wanted, measure),
            Condition::Constant(value) => return self.circuit.junction(Box::default(), *value == wanted),
            Condition::And(operands) | Condition::Or(operands) => {
                let operands =
                    operands.iter().map(|operand| self.compile(operand, wanted, measure)).collect();
                return self.circuit.junction(operands, matches!(condition, Condition::And(_)) == wanted);
            }
            Condition::AtMost(sum, limit) => (Quantity::Tokens(sum.clone()), *limit, wanted),
            Condition::Fireable(all) => {
                (Quantity::Enabled(all.iter().copied().sorted().dedup().collect()), 0, !wanted)
            }
            Condition::Deadlock => (Quantity::Enabled(self.by_transition.indices().collect()), 0, wanted),
        };
        let counter = self.count(quantity, measure);
        self.circuit
            .atom(counter, if at_most { Gate::AtMost(counter, limit) } else { Gate::Above(counter, limit) })
    }

    #[inline]
    pub fn tokens_changed(&mut self, place: PlaceId, change: i128) {
        for &(counter, factor) in &self.by_place[place] {
            self.circuit.add(counter, change * i128::from(factor));
        }
    }

    /// `change` is 1 for a transition that has become enabled, and -1 for one that no longer is.
    #[inline]
    pub fn enabling_changed(&mut self, transition: TransitionId, change: i128) {
        for &counter in &self.by_transition[transition] {
            self.circuit.add(counter, change);
        }
    }

    /// A condition that holds now, and has never been returned before.
    #[inline]
    pub fn next_reached(&mut self) -> Option<ConditionId> {
        while let Some(condition) = self.circuit.risen.pop() {
            if self.holds(condition) {
                return Some(condition);
            }
            self.circuit.signals[self.circuit.roots[condition]].output = Output::Unreported(condition);
        }
        None
    }

    #[inline]
    pub fn holds(&self, condition: ConditionId) -> bool {
        self.gate_holds(self.root(condition))
    }

    #[inline]
    pub fn value(&self, counter: CounterId) -> i128 {
        self.circuit.counters[counter].value
    }

    #[inline]
    pub fn quantity(&self, counter: CounterId) -> &Quantity {
        &self.circuit.counters[counter].quantity
    }

    #[inline]
    pub fn root(&self, condition: ConditionId) -> GateId {
        self.circuit.roots[condition]
    }

    #[inline]
    pub fn gate(&self, gate: GateId) -> &Gate {
        &self.circuit.gates[gate]
    }

    #[inline]
    pub fn gate_holds(&self, gate: GateId) -> bool {
        self.circuit.signals[gate].missing <= 0
    }
}

impl Circuit {
    fn junction(&mut self, operands: Box<[GateId]>, needs_all: bool) -> GateId {
        let id = self.gates.next_idx();
        let mut missing = if needs_all { operands.len() as i32 } else { 1 };
        for &operand in &operands {
            self.signals[operand].output = Output::Gate(id);
            missing -= i32::from(self.signals[operand].missing <= 0);
        }
        self.signals.push(Signal { missing, output: Output::Nothing });
        self.gates.push(if needs_all { Gate::All(operands) } else { Gate::Any(operands) })
    }

    fn atom(&mut self, counter: CounterId, gate: Gate) -> GateId {
        self.signals.push(Signal { missing: 1, output: Output::Nothing });
        let id = self.gates.push(gate);
        self.counters[counter].atoms.push(id);
        self.compare(counter, id);
        id
    }

    #[inline]
    fn add(&mut self, id: CounterId, change: i128) {
        let counter = &mut self.counters[id];
        counter.value += change;
        if counter.value < counter.calm_from || counter.value > counter.calm_to {
            self.compare_all(id);
        }
    }

    fn compare_all(&mut self, id: CounterId) {
        (self.counters[id].calm_from, self.counters[id].calm_to) = (i128::MIN, i128::MAX);
        for position in 0..self.counters[id].atoms.len() {
            self.compare(id, self.counters[id].atoms[position]);
        }
    }

    #[inline]
    fn compare(&mut self, id: CounterId, atom: GateId) {
        let (Gate::AtMost(_, limit) | Gate::Above(_, limit)) = self.gates[atom] else { return };
        let counter = &mut self.counters[id];
        let above = counter.value > limit;
        if above {
            counter.calm_from = counter.calm_from.max(limit + 1);
        } else {
            counter.calm_to = counter.calm_to.min(limit);
        }
        let holds = above == matches!(self.gates[atom], Gate::Above(..));
        if holds != (self.signals[atom].missing <= 0) {
            self.propagate(atom, holds);
        }
    }

    /// Tells a gate that an input has become `holds`, and so on up while gates flip.
    #[inline]
    fn propagate(&mut self, mut gate: GateId, holds: bool) {
        let (change, just_flipped) = if holds { (-1, 0) } else { (1, 1) };
        loop {
            let signal = &mut self.signals[gate];
            signal.missing += change;
            match signal.output {
                Output::Gate(parent) if signal.missing == just_flipped => gate = parent,
                Output::Unreported(condition) if signal.missing <= 0 => {
                    signal.output = Output::Nothing;
                    return self.risen.push(condition);
                }
                _ => return,
            }
        }
    }
}
