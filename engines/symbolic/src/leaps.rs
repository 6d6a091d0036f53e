//! Acceleration: many firings in one step, for places that are split into digits.
//!
//! A transition that fires 2^k times leaves the lowest k digits alone, so it belongs to a level far down the
//! diagram. There, saturation explores the net as if it had 2^k times fewer tokens, and each digit above only
//! has to fill in the gaps. A transition that takes a scarce resource cannot be repeated like this, but a
//! cycle that gives the resource back can.
//!
//! Each leap is a firing sequence of the net, and is enabled only where that is. So leaps add no marking.

use std::collections::VecDeque;

use index_vec::{IndexVec, index_vec};
use itertools::{EitherOrBoth, Itertools};
use petrace_model::{Connection, HashSet, PlaceId, Tokens, Window};

use crate::diagram::Effect;
use crate::order::Digits;
use crate::rules::Rules;

const LONGEST_CYCLE: usize = 12;
/// For each transition, how many sequences that begin with it are looked at, and how many cycles are kept.
const MOST_SEQUENCES: usize = 128;
const MOST_CYCLES: usize = 2;

/// What a firing sequence asks and does, sorted by place.
type Sequence = Vec<Effect>;

pub fn leaps(rules: &Rules, digits: &Digits) -> Vec<Sequence> {
    let steps = rules.changing().filter(|step| step.iter().all(|effect| !effect.change.reset)).collect_vec();
    let mut changers: IndexVec<PlaceId, Vec<&[Effect]>> = index_vec![Vec::new(); digits.is_split.len()];
    for &step in &steps {
        unbalanced(step, digits).for_each(|effect| changers[effect.change.place].push(step));
    }
    let cycles = steps.iter().flat_map(|step| cycles(step, &changers, digits)).unique();
    let doublings = |cycle: Sequence| {
        let doubled = std::iter::successors(Some(cycle), |leap| twice(leap, digits));
        doubled.take(digits.count).skip(1)
    };
    cycles.filter(|cycle| cycle.iter().any(|effect| effect.change.changes())).flat_map(doublings).collect()
}

/// The changes to places that are not split.
fn unbalanced<'a>(sequence: &'a [Effect], digits: &Digits) -> impl Iterator<Item = &'a Effect> {
    sequence.iter().filter(|effect| effect.change.changes() && !digits.is_split[effect.change.place])
}

/// The shortest sequences that begin with `first`, and change only split places.
fn cycles(first: &[Effect], changers: &IndexVec<PlaceId, Vec<&[Effect]>>, digits: &Digits) -> Vec<Sequence> {
    let (mut pending, mut seen) = (VecDeque::from([(first.to_vec(), 1)]), HashSet::default());
    let mut found = Vec::new();
    while let Some((sequence, length)) = pending.pop_front().filter(|_| found.len() < MOST_CYCLES) {
        // Follow the tokens that the sequence has put, before looking for those that it took.
        let Some(open) = unbalanced(&sequence, digits).max_by_key(|effect| effect.change.effect()) else {
            found.extend(sequence.iter().any(|effect| effect.change.changes()).then_some(sequence));
            continue;
        };
        let undoes = |effect: &Effect| {
            effect.change.place == open.change.place
                && effect.change.effect().signum() == -open.change.effect().signum()
        };
        let candidates = changers[open.change.place].iter().filter(|step| step.iter().any(undoes));
        for longer in candidates.take(MOST_SEQUENCES).filter_map(|step| concatenate(&sequence, step)) {
            if length < LONGEST_CYCLE && seen.len() < MOST_SEQUENCES && seen.insert(longer.clone()) {
                pending.push_back((longer, length + 1));
            }
        }
    }
    found
}

/// `None` if no marking enables it, or a number grows too large.
fn concatenate(first: &[Effect], second: &[Effect]) -> Option<Sequence> {
    let by_place = first.iter().merge_join_by(second, |one, other| one.change.place.cmp(&other.change.place));
    let join = |pair: EitherOrBoth<&Effect>| {
        let EitherOrBoth::Both(first, second) = pair else { return Some(*pair.into_left()) };
        let before = |tokens: Tokens| i128::from(tokens) - first.change.effect();
        let least = before(second.window.least).max(first.window.least.into());
        let most = match second.window.most {
            Tokens::MAX => first.window.most.into(),
            most => before(most).min(first.window.most.into()),
        };
        effect(first.change.place, least, most, first.change.effect() + second.change.effect())
    };
    by_place.map(join).collect()
}

/// A leap that goes twice as far. It asks twice as much of each split place, which is enough for both halves,
/// and spares a look at one more digit.
fn twice(leap: &[Effect], digits: &Digits) -> Option<Sequence> {
    let double = |&half: &Effect| {
        let Effect { window, change } = half;
        if !digits.is_split[change.place] {
            return Some(half);
        }
        let least = 2 * i128::from(window.least);
        let most = match window.most {
            Tokens::MAX => window.most.into(),
            most => i128::from(most) - change.effect().max(0),
        };
        effect(change.place, least, most, 2 * change.effect())
    };
    leap.iter().map(double).collect()
}

fn effect(place: PlaceId, least: i128, most: i128, change: i128) -> Option<Effect> {
    let window = Window { least: least.try_into().ok()?, most: most.try_into().ok()? };
    let (take, put) = ((-change).max(0).try_into().ok()?, change.max(0).try_into().ok()?);
    (!window.is_empty())
        .then_some(Effect { window, change: Connection { take, put, ..Connection::to(place) } })
}
