//! Watched conditions and sums.
//!
//! The monitor knows only whole places, so each single colour that a question names is shown to it as a place
//! of its own. It hears of changes only when a condition is asked for.

use index_vec::{IndexVec, index_vec};
use itertools::Itertools;
use petrace_contract::Stop;
use petrace_model::{Coefficient, Condition, PlaceId, Query, Question, Sum, TransitionId};
use petrace_toolbox::firing::{Monitor, Quantity};

use super::bag::Marking;
use super::compile::{Colour, Program};
use super::enabling::Enabling;
use crate::{ConditionId, CounterId};

/// A place's total, or one of its colours.
type Gauge = (PlaceId, Option<Colour>);

pub struct Watch<'a> {
    program: &'a Program<'a>,
    monitor: Monitor,
    named: Vec<(PlaceId, Colour)>,
    /// What the monitor has been told of its places.
    tokens: IndexVec<PlaceId, i128>,
    /// What it has been told of the transitions that it watches.
    enabled: IndexVec<TransitionId, Option<bool>>,
    changed_places: Vec<PlaceId>,
    has_changed: IndexVec<PlaceId, bool>,
    sums: IndexVec<CounterId, Vec<(Gauge, Coefficient)>>,
    /// Whether a watched condition names a colour that no question does.
    is_blind: bool,
}

/// The single colours that the questions speak of, sorted.
pub fn named_colours(program: &Program, questions: &[Question]) -> Vec<(PlaceId, Colour)> {
    let mut sums = Vec::new();
    for Question { query, .. } in questions {
        if let Query::Bound(sum) = query {
            sums.push(sum);
        }
        for atom in query.conditions().into_iter().flat_map(Condition::atoms) {
            if let Condition::AtMost(sum, _) = atom {
                sums.push(sum);
            }
        }
    }
    let terms = sums.into_iter().flat_map(|sum| &sum.colours);
    terms.map(|(place, colour, _)| (*place, program.shapes[*place].rank(colour))).sorted().dedup().collect()
}

impl<'a> Watch<'a> {
    pub fn new(program: &'a Program<'a>, questions: &[Question]) -> Self {
        let named = named_colours(program, questions);
        let (places, transitions) = (program.shapes.len(), program.rules.len());
        Self {
            program,
            monitor: Monitor::new(places + named.len(), transitions),
            tokens: index_vec![0; places + named.len()],
            named,
            enabled: index_vec![None; transitions],
            changed_places: program.shapes.indices().collect(),
            has_changed: index_vec![true; places],
            sums: IndexVec::new(),
            is_blind: false,
        }
    }

    #[inline]
    pub fn note_change(&mut self, place: PlaceId) {
        if !std::mem::replace(&mut self.has_changed[place], true) {
            self.changed_places.push(place);
        }
    }

    pub fn condition(&mut self, condition: &Condition, enabling: &mut Enabling) -> ConditionId {
        let mut watch_enabling = |transition: TransitionId| {
            self.enabled[transition].get_or_insert(false);
            enabling.unsettle(transition);
        };
        for atom in condition.atoms() {
            match atom {
                Condition::Fireable(transitions) => transitions.iter().copied().for_each(&mut watch_enabling),
                Condition::Deadlock => self.program.rules.indices().for_each(&mut watch_enabling),
                _ => {}
            }
        }
        let translated = condition.try_map_atoms(&mut |atom| match atom {
            Condition::AtMost(sum, limit) => {
                self.translate(sum).map(|sum| Condition::AtMost(sum, *limit)).ok_or(())
            }
            other => Ok(other.clone()),
        });
        self.is_blind |= translated.is_err();
        self.monitor.watch(&translated.unwrap_or(Condition::Constant(false)), &|quantity| match quantity {
            Quantity::Tokens(sum) => {
                sum.places.iter().map(|term| self.tokens[term.0] * i128::from(term.1)).sum()
            }
            Quantity::Enabled(all) => {
                all.iter().filter(|&&each| self.enabled[each] == Some(true)).count() as i128
            }
        })
    }

    /// The same sum over the monitor's places.
    fn translate(&self, sum: &Sum) -> Option<Sum> {
        let mut places = sum.places.clone();
        for (place, colour, factor) in &sum.colours {
            let position =
                self.named.binary_search(&(*place, self.program.shapes[*place].rank(colour))).ok()?;
            places.push((self.program.shapes.next_idx() + position, *factor));
        }
        Some(Sum { places, ..Sum::default() })
    }

    pub fn sum(&mut self, sum: &Sum) -> CounterId {
        let wholes = sum.places.iter().map(|&(place, factor)| ((place, None), factor));
        let singles = (sum.colours.iter()).map(|(place, colour, factor)| {
            ((*place, Some(self.program.shapes[*place].rank(colour))), *factor)
        });
        self.sums.push(wholes.chain(singles).collect())
    }

    #[inline]
    pub fn value(&self, sum: CounterId, marking: &Marking) -> i128 {
        self.sums[sum].iter().map(|&(gauge, factor)| read(gauge, marking) * i128::from(factor)).sum()
    }

    pub fn clear(&mut self) {
        self.monitor.clear();
        self.enabled.raw.fill(None);
        self.sums.clear();
        self.is_blind = false;
    }

    /// The monitor, brought up to date.
    #[inline]
    pub fn monitor(&mut self, marking: &Marking, enabling: &mut Enabling) -> Result<&mut Monitor, Stop> {
        if self.is_blind {
            return Err(Stop::declined("a condition names a colour that no question does"));
        }
        while let Some(place) = self.changed_places.pop() {
            self.has_changed[place] = false;
            self.tell(place, marking[place].total());
            let first = self.named.partition_point(|named| named.0 < place);
            for position in first..self.named.partition_point(|named| named.0 <= place) {
                let count = marking[place].count(self.named[position].1);
                self.tell(marking.next_idx() + position, count.into());
            }
        }
        while let Some(transition) = enabling.next_unsettled() {
            let Some(told) = &mut self.enabled[transition] else { continue };
            let is_enabled =
                enabling.is_enabled(transition, marking).inspect_err(|_| enabling.unsettle(transition))?;
            if std::mem::replace(told, is_enabled) != is_enabled {
                self.monitor.enabling_changed(transition, if is_enabled { 1 } else { -1 });
            }
        }
        Ok(&mut self.monitor)
    }

    #[inline]
    fn tell(&mut self, place: PlaceId, tokens: i128) {
        self.monitor.tokens_changed(place, tokens - std::mem::replace(&mut self.tokens[place], tokens));
    }
}

#[inline]
fn read((place, colour): Gauge, marking: &Marking) -> i128 {
    colour.map_or(marking[place].total(), |colour| marking[place].count(colour).into())
}
