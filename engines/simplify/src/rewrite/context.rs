//! Atoms, decided or normalised by what is known of the net and assumed of the marking at hand.
//!
//! A comparison in normal form has no place whose count is fixed, coefficients without a common divisor, and
//! a positive first coefficient. So comparisons of one sum, however they were written, meet in one interval.

use num_integer::Integer;
use petrace_model::{Coefficient, Condition, HashMap, HashSet, Observer, PlaceId, Sum, Tokens, TransitionId};
use petrace_toolbox::linear::Range;

use super::Known;

/// How to take back one assumption.
enum Undo {
    Place(PlaceId, Range),
    Sum(Sum, Range),
    Disabled(TransitionId),
    Enabled,
    Deadlock(Option<bool>),
}

pub struct Context<'a> {
    known: &'a dyn Known,
    places: HashMap<PlaceId, Range>,
    sums: HashMap<Sum, Range>,
    disabled: HashSet<TransitionId>,
    /// Each of these sorted lists has an enabled member.
    enabled: Vec<Vec<TransitionId>>,
    deadlock: Option<bool>,
    trail: Vec<Undo>,
}

impl<'a> Context<'a> {
    pub fn new(known: &'a dyn Known) -> Self {
        Self {
            known,
            places: HashMap::default(),
            sums: HashMap::default(),
            disabled: HashSet::default(),
            enabled: Vec::new(),
            deadlock: known.deadlock(),
            trail: Vec::new(),
        }
    }

    /// Runs `body`, and takes back whatever it assumed.
    pub fn scoped<T>(&mut self, body: impl FnOnce(&mut Self) -> T) -> T {
        let depth = self.trail.len();
        let result = body(self);
        for undo in self.trail.drain(depth..).rev() {
            match undo {
                Undo::Place(place, interval) => _ = self.places.insert(place, interval),
                Undo::Sum(sum, interval) => _ = self.sums.insert(sum, interval),
                Undo::Disabled(transition) => _ = self.disabled.remove(&transition),
                Undo::Enabled => _ = self.enabled.pop(),
                Undo::Deadlock(truth) => self.deadlock = truth,
            }
        }
        result
    }

    /// Assumes that the condition has this truth, as far as that fixes the truth of its atoms.
    pub fn assume(&mut self, condition: &Condition, truth: bool) {
        match (condition, truth) {
            (Condition::Not(inner), _) => self.assume(inner, !truth),
            (Condition::And(operands), true) | (Condition::Or(operands), false) => {
                operands.iter().for_each(|operand| self.assume(operand, truth));
            }
            (Condition::AtMost(sum, limit), true) => {
                self.narrow(sum, Range { least: None, most: Some(*limit) })
            }
            (Condition::AtMost(sum, limit), false) => {
                self.narrow(sum, Range { least: limit.checked_add(1), most: None });
            }
            (Condition::Fireable(transitions), true) => {
                self.enabled.push(transitions.clone());
                self.trail.push(Undo::Enabled);
                self.assume(&Condition::Deadlock, false);
            }
            (Condition::Fireable(transitions), false) => {
                let new = transitions.iter().filter(|&&transition| self.disabled.insert(transition));
                self.trail.extend(new.copied().map(Undo::Disabled));
            }
            (Condition::Deadlock, _) => self.trail.push(Undo::Deadlock(self.deadlock.replace(truth))),
            (Condition::Constant(_) | Condition::And(_) | Condition::Or(_), _) => {}
        }
    }

    fn narrow(&mut self, sum: &Sum, to: Range) {
        let narrow = |interval: &mut Range| std::mem::replace(interval, interval.meet(to));
        self.trail.push(match (&sum.places[..], &sum.colours[..], &sum.observers[..]) {
            (&[(place, 1)], [], []) => Undo::Place(place, narrow(self.places.entry(place).or_default())),
            _ => Undo::Sum(sum.clone(), narrow(self.sums.entry(sum.clone()).or_default())),
        });
    }

    fn place_interval(&self, place: PlaceId) -> Range {
        let range = self.known.range(place);
        let most = (range.most < Tokens::MAX || range.least == range.most).then_some(range.most.into());
        let known = Range { least: Some(range.least.into()), most };
        self.places.get(&place).map_or(known, |assumed| known.meet(*assumed))
    }

    pub fn interval(&self, sum: &Sum) -> Range {
        let whole = sum.places.iter().map(|&(place, factor)| (factor, self.place_interval(place)));
        let one_colour = |place| Range { least: Some(0), ..self.place_interval(place) };
        let colours = sum.colours.iter().map(|&(place, _, factor)| (factor, one_colour(place)));
        let observed = sum.observers.iter().map(|(observer, factor)| {
            let is_truth = matches!(observer, Observer::Proposition(_) | Observer::RunTimeError);
            (*factor, Range { least: Some(0), most: is_truth.then_some(1) })
        });
        let zero = Range { least: Some(0), most: Some(0) };
        let by_terms = whole
            .chain(colours)
            .chain(observed)
            .fold(zero, |total, (factor, term)| total.plus(factor.into(), term));
        self.sums.get(sum).map_or(by_terms, |assumed| by_terms.meet(*assumed))
    }

    /// The sum without the places whose count is fixed, and what those add to it.
    pub fn split_constants(&self, sum: &Sum) -> (Sum, i128) {
        let (mut varying, mut offset) = (sum.clone(), 0i128);
        varying.places.retain(|&(place, factor)| {
            let tokens = self.place_interval(place).only_value();
            let total = tokens.and_then(|tokens| offset.checked_add(tokens.checked_mul(factor.into())?));
            offset = total.unwrap_or(offset);
            total.is_none()
        });
        (varying, offset)
    }

    /// A constant, an atom in normal form, or the negation of one.
    pub fn atom(&self, atom: &Condition) -> Condition {
        match atom {
            Condition::AtMost(sum, limit) => self.comparison(sum, *limit),
            Condition::Fireable(transitions) => self.fireable(transitions),
            Condition::Deadlock => self.deadlock.map_or(Condition::Deadlock, Condition::Constant),
            other => other.clone(),
        }
    }

    fn comparison(&self, sum: &Sum, limit: i128) -> Condition {
        let (mut sum, offset) = self.split_constants(sum);
        // No sum reaches the ends of an `i128`, so saturating keeps the comparison's truth.
        let mut limit = limit.saturating_sub(offset);
        let Some(first) = factors(&mut sum).next().copied() else { return Condition::Constant(0 <= limit) };
        let divisor = factors(&mut sum).fold(0, |divisor, factor| divisor.gcd(factor)).max(1);
        factors(&mut sum).for_each(|factor| *factor /= divisor * first.signum());
        limit = limit.div_euclid(divisor.into());
        if first < 0 {
            limit = !limit; // -sum <= limit is the opposite of sum <= -limit - 1.
        }
        let atom = match self.interval(&sum) {
            Range { most: Some(most), .. } if most <= limit => Condition::Constant(true),
            Range { least: Some(least), .. } if least > limit => Condition::Constant(false),
            _ => Condition::AtMost(sum, limit),
        };
        if first < 0 { !atom } else { atom }
    }

    fn fireable(&self, transitions: &[TransitionId]) -> Condition {
        if self.deadlock == Some(true) {
            return Condition::Constant(false);
        }
        let is_disabled = |each: &TransitionId| self.disabled.contains(each) || self.known.is_dead(*each);
        let is_covered = |each: &TransitionId| is_disabled(each) || transitions.binary_search(each).is_ok();
        if self.enabled.iter().any(|one_of| one_of.iter().all(is_covered)) {
            return Condition::Constant(true);
        }
        Condition::fireable(transitions.iter().copied().filter(|each| !is_disabled(each)))
    }
}

fn factors(sum: &mut Sum) -> impl Iterator<Item = &mut Coefficient> {
    let places = sum.places.iter_mut().map(|term| &mut term.1);
    let colours = sum.colours.iter_mut().map(|term| &mut term.2);
    places
        .chain(colours)
        .chain(sum.observers.iter_mut().map(|term| &mut term.1))
        .filter(|factor| **factor != 0)
}
