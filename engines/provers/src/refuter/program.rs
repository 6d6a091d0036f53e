//! The state equation as a linear program, in which each limit remembers the assumption that set it.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::rc::Rc;

use index_vec::IndexVec;
use itertools::Itertools;
use petrace_certificate::{Arcs, Formula, Multipliers, Terms};
use petrace_model::{HashMap, Overflow, PlaceId, TransitionId};
use petrace_toolbox::linear::{Identity, Range, Simplex, Status, Variable};

use super::{Level, Levels};

/// The sums of earlier goals slow the later ones down. With more than this, the program is built afresh.
const MOST_SUMS_KEPT: usize = 32;
const LARGEST_FACTOR_OF_A_CUT: i64 = 1 << 16;

/// A formula over the program's variables.
#[derive(Clone)]
pub enum Node {
    /// The range is open on one side.
    Limit(Variable, Range),
    All(Rc<[Node]>),
    Any(Rc<[Node]>),
}

/// The assumptions behind a variable's range. A side that has none is open, or says that a count is not negative.
#[derive(Clone, Copy, Default)]
struct Causes {
    least: Option<Level>,
    most: Option<Level>,
}

pub struct Program {
    simplex: Simplex,
    pub tokens: IndexVec<PlaceId, Variable>,
    pub firings: IndexVec<TransitionId, Variable>,
    /// What each variable equals. It is empty for the constants, and for what resets lose.
    terms: IndexVec<Variable, Terms>,
    causes: IndexVec<Variable, Causes>,
    zero: Variable,
    /// The first factor of each is positive.
    sums: HashMap<Terms, Variable>,
    /// What each restriction replaced.
    trail: Vec<(Variable, Range, Causes)>,
    work: Cell<u64>,
}

impl Program {
    pub fn new(arcs: &Arcs) -> Result<Self, Overflow> {
        let (tokens, firings, terms, causes, sums, trail, work) = Default::default();
        let (simplex, zero) = (Simplex::new(0), Variable::new(0));
        let mut program = Self { simplex, tokens, firings, terms, causes, zero, sums, trail, work };
        program.zero = program.add(None, Terms::of(&[], &[], 0), Range::exactly(0));
        let one = program.add(None, Terms::of(&[], &[], 0), Range::exactly(1));
        for transition in arcs.net.transitions.indices() {
            let count = program.add(None, Terms::of(&[], &[transition], 1), Range::at_least(0));
            program.firings.push(count);
        }
        for (place, connections) in arcs.of_place.iter_enumerated() {
            let mut row = vec![(one, i128::from(arcs.net.places[place].initial))];
            row.extend(connections.iter().map(|&(each, arc)| (program.firings[each], arc.effect())));
            if connections.iter().any(|each| each.1.reset) {
                row.push((program.add(None, Terms::of(&[], &[], 0), Range::at_least(0)), -1));
            }
            let narrow = |(variable, factor): (Variable, i128)| match i64::try_from(factor) {
                Ok(i64::MIN) | Err(_) => Err(Overflow),
                Ok(factor) => Ok((variable, factor)),
            };
            let row: Vec<_> = row.into_iter().filter(|term| term.1 != 0).map(narrow).try_collect()?;
            let count = program.add(Some(&row), Terms::of(&[place], &[], 1), Range::at_least(0));
            program.tokens.push(count);
        }
        Ok(program)
    }

    fn add(&mut self, row: Option<&[(Variable, i64)]>, terms: Terms, range: Range) -> Variable {
        let variable = match row {
            Some(row) => self.simplex.add_sum(row),
            None => self.simplex.add_variable(),
        };
        self.simplex.set_range(variable, range);
        self.causes.push(Causes::default());
        self.terms.push(terms)
    }

    /// Drops every assumption. No node may be used afterwards.
    pub fn reset(&mut self, arcs: &Arcs) -> Result<(), Overflow> {
        if self.sums.len() > MOST_SUMS_KEPT {
            *self = Self::new(arcs)?;
        }
        self.retract(0);
        self.restart();
        Ok(())
    }

    pub fn restart(&mut self) {
        self.simplex.restart();
    }

    pub fn solve(&mut self, steps: u64) -> Status {
        self.simplex.solve(self.simplex.work + steps)
    }

    fn count(&self, steps: usize) {
        self.work.set(self.work.get() + steps as u64);
    }

    /// The steps taken since the last call.
    pub fn take_work(&mut self) -> u64 {
        self.work.take() + std::mem::take(&mut self.simplex.work)
    }

    pub fn compile(&mut self, formula: &Formula) -> Result<Node, Overflow> {
        self.count(64);
        Ok(match formula {
            Formula::All(operands) => Node::All(operands.iter().map(|it| self.compile(it)).try_collect()?),
            Formula::Any(operands) => Node::Any(operands.iter().map(|it| self.compile(it)).try_collect()?),
            Formula::AtMost(terms, limit) if terms.factors().next().is_some_and(i64::is_negative) => {
                let least = limit.checked_neg().ok_or(Overflow)?;
                Node::Limit(self.variable(&terms.negated()?), Range::at_least(least))
            }
            Formula::AtMost(terms, limit) => Node::Limit(self.variable(terms), Range::at_most(*limit)),
        })
    }

    fn variable(&mut self, terms: &Terms) -> Variable {
        let tokens = terms.tokens.iter().map(|(&place, &factor)| (self.tokens[place], factor));
        let firings = terms.firings.iter().map(|(&transition, &factor)| (self.firings[transition], factor));
        let row = tokens.chain(firings).collect_vec();
        self.count(16 * row.len());
        match (&row[..], self.sums.get(terms)) {
            ([], _) => self.zero,
            (&[(variable, 1)], _) | (_, Some(&variable)) => variable,
            _ => {
                let least = terms.factors().all(i64::is_positive).then_some(0);
                let sum = self.add(Some(&row), terms.clone(), Range { least, most: None });
                self.sums.insert(terms.clone(), sum);
                sum
            }
        }
    }

    /// The inverse of [`Self::compile`].
    pub fn formula(&self, node: &Node) -> Formula {
        match *node {
            Node::All(ref operands) => Formula::All(operands.iter().map(|it| self.formula(it)).collect()),
            Node::Any(ref operands) => Formula::Any(operands.iter().map(|it| self.formula(it)).collect()),
            Node::Limit(variable, Range { least: Some(least), .. }) => {
                Formula::AtMost(self.signed(variable, true), -least)
            }
            Node::Limit(variable, Range { most, .. }) => {
                Formula::AtMost(self.signed(variable, false), most.unwrap_or(i128::MAX))
            }
        }
    }

    fn signed(&self, variable: Variable, negated: bool) -> Terms {
        let terms = &self.terms[variable];
        self.count(64 + 16 * terms.factors().count());
        negated.then(|| terms.negated().ok()).flatten().unwrap_or_else(|| terms.clone())
    }

    pub fn restrictions(&self) -> usize {
        self.trail.len()
    }

    pub fn restrict(&mut self, variable: Variable, range: Range, level: Level) {
        let (old, causes) = (self.simplex.range(variable), &mut self.causes[variable]);
        let new = old.meet(range);
        if new != old {
            self.trail.push((variable, old, *causes));
            *if new.least == old.least { &mut causes.most } else { &mut causes.least } = Some(level);
            self.simplex.set_range(variable, new);
        }
    }

    /// Keeps only the first so many restrictions.
    pub fn retract(&mut self, kept: usize) {
        for (variable, range, causes) in self.trail.drain(kept..).rev() {
            self.simplex.set_range(variable, range);
            self.causes[variable] = causes;
        }
    }

    /// As a clash sees it.
    pub fn contradicts(&self, node: &Node) -> bool {
        self.count(2);
        match node {
            Node::Limit(variable, range) => {
                let known = self.simplex.range(*variable);
                Range { least: known.least, ..*range }.is_empty()
                    || Range { most: known.most, ..*range }.is_empty()
            }
            Node::All(operands) => operands.iter().any(|operand| self.contradicts(operand)),
            Node::Any(operands) => operands.iter().all(|operand| self.contradicts(operand)),
        }
    }

    /// Adds the assumptions that it contradicts.
    pub fn blame(&self, node: &Node, levels: &mut Levels) {
        match node {
            Node::Limit(variable, range) if range.most.is_some() => {
                levels.extend(self.causes[*variable].least)
            }
            Node::Limit(variable, _) => levels.extend(self.causes[*variable].most),
            Node::All(operands) => operands
                .iter()
                .filter(|it| self.contradicts(it))
                .take(1)
                .for_each(|it| self.blame(it, levels)),
            Node::Any(operands) => operands.iter().for_each(|operand| self.blame(operand, levels)),
        }
    }

    pub fn entails(&self, node: &Node) -> bool {
        match node {
            Node::Limit(variable, range) => {
                let known = self.simplex.range(*variable);
                known.meet(*range) == known
            }
            Node::All(operands) => operands.iter().all(|operand| self.entails(operand)),
            Node::Any(operands) => operands.iter().any(|operand| self.entails(operand)),
        }
    }

    /// How far the point is from satisfying it; zero if it does.
    pub fn distance(&self, node: &Node) -> f64 {
        self.count(2);
        match node {
            Node::Limit(variable, Range { least, most }) => {
                let value = self.simplex.value(*variable);
                let below = least.map_or(0.0, |least| least as f64 - value);
                let excess = below.max(most.map_or(0.0, |most| value - most as f64));
                if excess > self.tolerance() { excess } else { 0.0 }
            }
            Node::All(operands) => operands.iter().fold(0.0, |sum, operand| sum + self.distance(operand)),
            Node::Any(operands) => operands.iter().map(|it| self.distance(it)).fold(f64::INFINITY, f64::min),
        }
    }

    fn tolerance(&self) -> f64 {
        10.0 * self.simplex.tolerance()
    }

    pub fn is_positive(&self, variable: Variable) -> bool {
        self.simplex.value(variable) > self.tolerance()
    }

    fn is_whole(&self, value: f64) -> bool {
        (value - value.round()).abs() <= self.tolerance()
    }

    /// A limit that the point violates, as it does the opposite one. `None` if the point is whole.
    pub fn rounding(&mut self, turn: usize) -> Option<Formula> {
        let unknowns = self.tokens.iter().chain(&self.firings).copied();
        let mut fractional = unknowns.filter(|&each| !self.is_whole(self.simplex.value(each))).collect_vec();
        let (first, turn) = (*fractional.first()?, turn % fractional.len());
        fractional.rotate_left(turn);
        let cut = fractional.into_iter().take(4).find_map(|basic| self.indivisible(basic));
        let (terms, value) = cut.unwrap_or_else(|| (self.terms[first].clone(), self.simplex.value(first)));
        Some(Formula::AtMost(terms, value.floor() as i128))
    }

    /// A sum that the variable's row of the tableau fixes at a fraction, with that value.
    fn indivisible(&mut self, basic: Variable) -> Option<(Terms, f64)> {
        let mut row = self.simplex.tableau_row(basic)?;
        row.retain(|term| self.simplex.range(term.0).only_value().is_none());
        let divisor = row.iter().fold(0, |divisor, term| num_integer::gcd(divisor, term.1));
        let (mut terms, mut value) = (Terms::of(&[], &[], 0), 0.0);
        for (variable, weight) in row {
            let small = |factor: &i64| (-LARGEST_FACTOR_OF_A_CUT..LARGEST_FACTOR_OF_A_CUT).contains(factor);
            let factor = i64::try_from(weight / divisor).ok().filter(small)?;
            let own = Some(&self.terms[variable]).filter(|own| own.factors().next().is_some())?;
            own.factors().all(|each| small(&each)).then_some(())?;
            own.tokens.iter().for_each(|(&id, each)| *terms.tokens.entry(id).or_default() += each * factor);
            own.firings.iter().for_each(|(&id, each)| *terms.firings.entry(id).or_default() += each * factor);
            value += factor as f64 * self.simplex.value(variable);
        }
        terms.tokens.retain(|_, factor| *factor != 0);
        terms.firings.retain(|_, factor| *factor != 0);
        (!self.is_whole(value)).then_some((terms, value))
    }

    /// From a sum that is zero by definition, but positive within the ranges. The multiplier of a place's row is
    /// all the weight that its tokens have in that sum.
    pub fn multipliers(&self, identity: &Identity) -> Result<(Multipliers, Levels), Overflow> {
        let (mut equation, mut assumed, mut levels) = (BTreeMap::new(), Vec::new(), Levels::new());
        for &(variable, weight) in identity {
            for (&place, &factor) in &self.terms[variable].tokens {
                let total: &mut i128 = equation.entry(place).or_default();
                *total = weight
                    .checked_mul(factor.into())
                    .and_then(|it| it.checked_add(*total))
                    .ok_or(Overflow)?;
            }
            let Causes { least, most } = self.causes[variable];
            if let Some(level) = if weight > 0 { least } else { most } {
                assumed.push((weight.unsigned_abs(), self.signed(variable, weight > 0)));
                levels.insert(level);
            }
        }
        equation.retain(|_, multiplier| *multiplier != 0);
        Ok((Multipliers { equation, assumed }, levels))
    }
}
